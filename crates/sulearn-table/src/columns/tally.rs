//! What the cells of a table to score were like, and how that compares with the fit.

use itertools::Itertools;

use super::{Encoded, Kind, Unit};
use crate::error::Place;
use crate::words::{brief, counted, listed, quoted, quoted_list};
use crate::{Error, Remarks, Result, Warning};

/// How many rows, and how many columns, are named as out of range.
const NAMED: usize = 5;

/// Some cells of one column.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub missing: usize,
    /// Cells that were no listed level.
    pub unlisted: usize,
    pub has_percent: bool,
    /// The greatest size of a number, if the column holds percentages.
    pub largest: f64,
    /// Of the values past the column's bounds, the codes, the others, and some of those.
    pub codes: usize,
    pub outside: usize,
    pub first_outside: Vec<Place>,
}

impl Tally {
    pub(super) fn merge(&mut self, later: Self) {
        self.missing += later.missing;
        self.unlisted += later.unlisted;
        self.has_percent |= later.has_percent;
        self.largest = self.largest.max(later.largest);
        self.codes += later.codes;
        self.outside += later.outside;
        self.first_outside.extend(later.first_outside);
        self.first_outside.truncate(NAMED);
    }

    /// What the fit saw and what these `rows` hold, if they differ; and whether the whole column does.
    fn out_of_range(&self, column: &Encoded, rows: usize) -> Option<(String, bool)> {
        let (range, unit) = (column.reading.seen.as_ref()?.range, column.reading.unit);
        let numbers = rows - self.missing;
        let are_fractions = unit == Some(Unit::Percent)
            && !self.has_percent
            && numbers >= 10
            && (f64::MIN_POSITIVE..=1.0).contains(&self.largest)
            && range[1] > 20.0 * self.largest;
        // The dates of a later wave are all new, and no mistake.
        let is_mostly = self.outside >= NAMED.max(numbers / 2 + 1) && unit != Some(Unit::Date);
        let finding = if are_fractions || is_mostly {
            "is on another scale here; convert it to the fit's units".to_owned()
        } else if self.outside > 0 {
            let places = self.first_outside.iter().map(Place::to_string);
            let more = (self.outside > places.len()).then(|| "…".to_owned());
            let (rows, places) = (counted(self.outside, "row"), places.chain(more).join(", "));
            format!("is far outside that in {rows} ({places})")
        } else {
            return None;
        };
        let [low, high] = range.map(|x| column.reading.shown(x).unwrap_or_else(|| brief(x)));
        let name = quoted(&column.name);
        let seen = format!("column {name} lay between {low} and {high} in the fit");
        Some((format!("{seen}, and {finding}"), are_fractions || is_mostly))
    }

    /// The model cannot tell a level that was rare from a new one, but it knows how many to expect.
    fn rare(&self, column: &Encoded, rows: usize) -> usize {
        let Kind::Category { pooled, .. } = column.kind else {
            return 0;
        };
        let most = pooled.map_or(0.0, |share| 3.0 * share * rows as f64 + 4.0);
        self.unlisted * usize::from(self.unlisted as f64 <= most)
    }
}

/// `repairs` says that a value past its column's bounds counted as missing.
pub(super) fn remarks(
    columns: &[Encoded],
    tallies: &[Tally],
    rows: usize,
    repairs: bool,
) -> Result<Remarks> {
    let mut remarks = Remarks::default();
    let all = || columns.iter().zip(tallies);
    let cells = |count: &dyn Fn(&Encoded, &Tally) -> usize| {
        by_column(columns, all().map(|(of, own)| count(of, own)), "cell")
    };
    (remarks.notes).extend(missing_note(columns, tallies.iter().map(|own| own.missing)));
    if let Some((cells, columns)) = cells(&|_, tally| tally.codes) {
        let note = format!("took {cells} for codes of a missing answer: {columns}");
        remarks.guessed(note, "as_is");
    }
    if let Some((cells, columns)) = cells(&|column, tally| tally.rare(column, rows)) {
        remarks.note(format!("pooled {cells} with the rare levels: {columns}"));
    }
    if let Some((cells, columns)) = cells(&|column, own| own.unlisted - own.rare(column, rows)) {
        let message = format!(
            "{cells} held a level that the model doesn't know, and counted as a rare or an average one: {columns}"
        );
        remarks.warn("unseen-category", message);
    }
    let mut names = Vec::new();
    for (column, tally) in all() {
        let Some((message, is_whole)) = tally.out_of_range(column, rows) else {
            continue;
        };
        let as_is = ("give {as_is} to score it as it stands", &column.name);
        let warning = if !repairs || column.reading.bounds.is_none() {
            Warning::new("out-of-range", message)
        } else if is_whole {
            return Err(Error::input("out-of-range", message).remedy(as_is));
        } else {
            Warning::new("out-of-range", message + ", where it counts as missing").remedy(as_is)
        };
        (remarks.warnings).extend((names.len() < NAMED).then_some(warning));
        names.push(&column.name);
    }
    if names.len() > NAMED {
        let finding = "these columns too have values far outside what the fit saw";
        let names = quoted_list(&names[NAMED..]);
        remarks.warn("out-of-range", format!("{finding}: {names}"));
    }
    Ok(remarks)
}

/// A sentence on the missing cells of these columns, if there are any.
pub(super) fn missing_note(of: &[Encoded], counts: impl Iterator<Item = usize>) -> Option<String> {
    let (cells, columns) = by_column(of, counts, "missing cell")?;
    Some(format!("imputed {cells}: {columns}"))
}

/// The sum of some columns' counts of a `noun`, and the greatest of them, unless all are 0.
fn by_column(
    columns: &[Encoded],
    counts: impl Iterator<Item = usize>,
    noun: &str,
) -> Option<(String, String)> {
    let mut counts: Vec<_> = counts.zip(columns).filter(|(n, _)| *n > 0).collect();
    counts.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    let total = counts.iter().map(|(count, _)| count).sum();
    let each = |(count, column): &(usize, &Encoded)| format!("{count} in {}", quoted(&column.name));
    (total > 0).then(|| (counted(total, noun), listed(counts.iter().map(each))))
}
