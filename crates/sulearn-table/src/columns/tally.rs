//! What the cells of a table to score were like, and how that compares with the fit.

use itertools::Itertools;

use super::codes::is_code;
use super::encoding::{Encoded, Kind, Seen, Unit};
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
    codes: usize,
    outside: usize,
    first_outside: Vec<Place>,
}

impl Tally {
    pub(super) fn add_outside(&mut self, value: f64, count: usize, first: Place, is_missing: bool) {
        if is_missing && is_code(value) {
            self.codes += count;
        } else {
            self.outside += count;
            self.first_outside.push(first);
        }
    }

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

    /// A warning of single values that are out of range, or an error if the whole column is.
    fn out_of_range(
        &self,
        column: &Encoded,
        rows: usize,
        repairs: bool,
    ) -> Result<Option<Warning>> {
        let (reading, numbers) = (&column.reading, rows - self.missing);
        let Some(Seen { range, .. }) = reading.seen else {
            return Ok(None);
        };
        let are_fractions = reading.unit == Some(Unit::Percent)
            && !self.has_percent
            && numbers >= 10
            && (f64::MIN_POSITIVE..=1.0).contains(&self.largest)
            && range[1] > 20.0 * self.largest;
        // The dates of a later wave are all new, and no mistake.
        let is_mostly =
            self.outside >= NAMED.max(numbers / 2 + 1) && reading.unit != Some(Unit::Date);
        let finding = if are_fractions || is_mostly {
            "is on another scale here; convert it to the fit's units".to_owned()
        } else if self.outside > 0 {
            let (rows, places) = (counted(self.outside, "row"), &self.first_outside);
            let more = if self.outside > places.len() {
                ", …"
            } else {
                ""
            };
            format!(
                "is far outside that in {rows} ({}{more})",
                places.iter().join(", ")
            )
        } else {
            return Ok(None);
        };
        let [low, high] = range.map(|x| reading.shown(x).unwrap_or_else(|| brief(x)));
        let name = quoted(&column.name);
        let message =
            format!("column {name} lay between {low} and {high} in the fit, and {finding}");
        let as_is = ("give {as_is} to score it as it stands", &column.name);
        if !repairs || reading.bounds.is_none() {
            Ok(Some(Warning::new("out-of-range", message)))
        } else if are_fractions || is_mostly {
            Err(Error::input("out-of-range", message).remedy(as_is))
        } else {
            let message = message + ", where it counts as missing";
            Ok(Some(Warning::new("out-of-range", message).remedy(as_is)))
        }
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
    let cells = |count: &dyn Fn(&Encoded, &Tally) -> usize| {
        let counts = columns
            .iter()
            .zip(tallies)
            .map(|(column, tally)| count(column, tally));
        by_column(columns, counts, "cell")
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
    let (mut named, mut further) = (Vec::new(), Vec::new());
    for (tally, column) in tallies.iter().zip(columns) {
        match tally.out_of_range(column, rows, repairs)? {
            Some(_) if named.len() == NAMED => further.push(&column.name),
            warning => named.extend(warning),
        }
    }
    remarks.warnings.extend(named);
    if !further.is_empty() {
        let names = quoted_list(further);
        let message =
            format!("these columns too have values far outside what the fit saw: {names}");
        remarks.warn("out-of-range", message);
    }
    Ok(remarks)
}

/// A sentence on the missing cells of these columns, if there are any.
pub(crate) fn missing_note(
    columns: &[Encoded],
    counts: impl Iterator<Item = usize>,
) -> Option<String> {
    let (cells, columns) = by_column(columns, counts, "missing cell")?;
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
