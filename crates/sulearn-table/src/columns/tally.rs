//! What the cells of a table to score were like, and how that compares with the fit.

use super::encoding::{Encoded, Kind, Unit};
use super::numbers::Numbers;
use crate::error::Place;
use crate::words::{brief, counted, listed, quoted};
use crate::{Remarks, Remedy, Warning};

/// How many rows, and how many columns, are named as out of range.
const NAMED: usize = 5;

/// One column's cells.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub missing: usize,
    /// Cells that were no known level.
    pub unseen: usize,
    pub numbers: Numbers,
    pub has_percent: bool,
    /// The count of values past the column's limits, and the first of them.
    outside: usize,
    first_outside: Vec<(Place, f64)>,
}

impl Tally {
    pub(super) fn add_outside(&mut self, value: f64, place: Place) {
        self.outside += 1;
        if self.outside <= NAMED {
            self.first_outside.push((place, value));
        }
    }

    pub(super) fn merge(&mut self, later: Self) {
        self.missing += later.missing;
        self.unseen += later.unseen;
        self.numbers.merge(later.numbers);
        self.has_percent |= later.has_percent;
        self.outside += later.outside;
        self.first_outside.extend(later.first_outside);
        self.first_outside.truncate(NAMED);
    }

    fn out_of_range(&self, column: &Encoded) -> Option<Warning> {
        let name = quoted(&column.name);
        let (Some(seen), Some(&(_, first))) = (&column.reading.seen, self.first_outside.first())
        else {
            let message = format!(
                "column {name} is about 100 times too large or too small; write its percentages as the fit had them"
            );
            return self
                .is_on_another_scale(column)
                .then(|| Warning::new("out-of-range", message));
        };
        let shown = |value: f64| column.reading.shown(value).unwrap_or_else(|| brief(value));
        let cells = self
            .first_outside
            .iter()
            .map(|&(place, value)| format!("{} at {place}", shown(value)));
        let message = format!(
            "column {name} ran from {} to {} in the fit, and lies far outside that in {}: {}{}",
            shown(seen.range[0]),
            shown(seen.range[1]),
            counted(self.outside, "row"),
            listed(cells),
            if self.outside > NAMED { ", …" } else { "" }
        );
        let advice = "check its units, or give {} if that stands for a missing value";
        let remedy = Remedy::new(advice, "missing").with(&format!("{}={first}", column.name));
        Some(Warning::new("out-of-range", message).remedy(remedy))
    }

    /// Whether percentages came as fractions, or the reverse, with no mark to convert them by.
    fn is_on_another_scale(&self, column: &Encoded) -> bool {
        let (low, high) = self.numbers.range();
        let (Kind::Number { fill }, true) = (&column.kind, self.numbers.count >= 10) else {
            return false;
        };
        match &column.reading.seen {
            Some(seen) => {
                let (now, then) = (high.max(-low), seen.range[1].max(-seen.range[0]));
                column.reading.unit == Some(Unit::Percent)
                    && !self.has_percent
                    && 0.0 < now
                    && now <= 1.0
                    && then > 20.0 * now
            }
            // Release 1's models hold only the mean.
            None => {
                let ratio = self.numbers.mean() / fill;
                self.has_percent && low >= 0.0 && (30.0..300.0).contains(&ratio.max(1.0 / ratio))
            }
        }
    }
}

pub(super) fn remarks(columns: &[Encoded], tallies: &[Tally]) -> Remarks {
    let mut remarks = Remarks::default();
    let names = || columns.iter().map(|column| &column.name[..]);
    (remarks.notes).extend(missing_note(names().zip(tallies.iter().map(|t| t.missing))));
    if let Some((total, columns)) = by_column(names().zip(tallies.iter().map(|t| t.unseen))) {
        let message = format!(
            "{} held a category unseen or too rare in the fit, and counted as average: {columns}",
            counted(total, "cell")
        );
        (remarks.warnings).push(Warning::new("unseen-category", message));
    }
    let mut outside = (tallies.iter().zip(columns))
        .filter_map(|(tally, c)| Some((tally.out_of_range(c)?, &c.name)));
    (remarks.warnings).extend(outside.by_ref().take(NAMED).map(|(warning, _)| warning));
    let further = listed(outside.map(|(_, name)| quoted(name)));
    if !further.is_empty() {
        let message =
            format!("these columns too have values far outside what the fit saw: {further}");
        remarks.warnings.push(Warning::new("out-of-range", message));
    }
    remarks
}

/// A sentence on the missing cells of these columns, if there are any.
pub(crate) fn missing_note<'a>(counts: impl Iterator<Item = (&'a str, usize)>) -> Option<String> {
    let (total, columns) = by_column(counts)?;
    Some(format!(
        "imputed {}: {columns}",
        counted(total, "missing cell")
    ))
}

fn by_column<'a>(counts: impl Iterator<Item = (&'a str, usize)>) -> Option<(usize, String)> {
    let mut counts: Vec<_> = counts.filter(|&(_, count)| count > 0).collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let total = counts.iter().map(|(_, count)| count).sum();
    let each = counts
        .iter()
        .map(|(name, n)| format!("{n} in {}", quoted(name)));
    (total > 0).then(|| (total, listed(each)))
}
