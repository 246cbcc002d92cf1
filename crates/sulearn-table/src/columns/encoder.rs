//! Turning the rows of one table into features, by an encoding that is already known.

use super::codes::is_code;
use super::draft::{ALL_NUMBERS, Drafter, NO_NUMBERS, Slot, Word, resolve};
use super::levels::{Found, Index};
use super::tally::{self, Tally};
use super::{Encoding, Expansion, Kind, Spellings, Unit, mixed_currencies, no_number};
use crate::cell::{Mark, Spelling, Value};
use crate::features::Features;
use crate::source::{Block, Data, Row, Scanned};
use crate::{Remarks, Result};

/// A table, where in it an encoding's columns are, and how they are read. [`Encoder::new`] finds all that.
pub(crate) struct Encoder<'a> {
    pub encoding: &'a Encoding,
    pub data: Data<'a>,
    /// For each encoded column. One that was empty in training need not be there.
    pub columns: Vec<Option<usize>>,
    pub id: Option<usize>,
    pub spellings: Spellings,
    /// Whether a number that is out of bounds counts as missing, or only draws a warning.
    pub repairs: bool,
}

impl Encoder<'_> {
    /// A pass over the table. For each block, `finish` gets its features and what `aside` took from
    /// each of its rows, on any thread; `merge` gets the results in order. Rows for which `aside`
    /// gives `None` are skipped.
    pub(crate) fn scan<A, T: Send>(
        &self,
        aside: impl Fn(&Row) -> Result<Option<A>> + Sync,
        finish: impl Fn(Features, Vec<A>) -> Result<T> + Sync,
        mut merge: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<(Remarks, Scanned)> {
        let (data, columns) = (&self.data, &self.encoding.columns);
        let marked = data.as_is();
        let as_is = |at: usize| self.columns[at].is_none_or(|column| marked[column]);
        let levels = Vec::from_iter(columns.iter().map(|column| Index::new(&column.kind)));
        let slots = Vec::from_iter(0..columns.len());
        let drafter = Drafter::new(data, slots.iter().map(|&at| self.slot(at, as_is(at))));
        let expansion = Expansion::new(self.encoding, &slots, slots.len(), data.is_sparse());
        let work = |block: &Block| {
            let (mut features, words, asides) = drafter.draft(block, &aside)?;
            let (mut values, mut tallies) = (Vec::new(), Vec::new());
            for word in &words {
                let mut tally = Tally::default();
                values.push(match &levels[word.slot] {
                    Some(levels) => self.level(word, levels, &mut tally),
                    None => (self.number(word, as_is(word.slot), &mut tally))
                        .map_err(|error| error.at(word.place))?,
                });
                tallies.push((word.slot, tally));
            }
            if !values.is_empty() {
                resolve(&mut features, |_, word| values[word]);
            }
            if !expansion.is_identity || features.is_sparse() != expansion.empty.is_sparse() {
                features = expansion.expand(&features, 0..features.len())?;
            }
            Ok((features.len(), tallies, finish(features, asides)?))
        };
        let mut totals = vec![Tally::default(); slots.len()];
        let mut rows = 0;
        let width = expansion.empty.dim() * usize::from(!expansion.empty.is_sparse());
        let scanned = data.scan_widened(width, work, |(count, tallies, result)| {
            rows += count;
            (tallies.into_iter()).for_each(|(slot, tally)| totals[slot].merge(tally));
            merge(result)
        })?;
        data.require_rows(&scanned)?;

        let mut remarks = data.remarks(&scanned);
        remarks.include("", self.spellings.remarks.clone());
        let found = tally::remarks(columns, &totals, rows, self.repairs);
        remarks.include("", found.map_err(|error| data.blame(error))?);
        Ok((remarks, scanned))
    }

    fn spelling(&self, at: usize) -> &Spelling {
        self.spellings.of(self.columns[at].unwrap_or(0))
    }

    /// The numbers that need no second look are those within a column's limits. Percentages all get
    /// one, in case they come as fractions.
    fn slot(&self, at: usize, as_is: bool) -> Slot<'_> {
        let column = &self.encoding.columns[at];
        let plain = match column.kind {
            Kind::Category { .. } => NO_NUMBERS,
            _ if as_is => ALL_NUMBERS,
            _ if column.reading.unit == Some(Unit::Percent) => NO_NUMBERS,
            _ => column.reading.limits().unwrap_or(ALL_NUMBERS),
        };
        Slot::new(self.columns[at], self.spelling(at), plain)
    }

    /// The value of a word in a category.
    fn level(&self, word: &Word, levels: &Index, tally: &mut Tally) -> f64 {
        let found = levels.find(word.cell.cell(), self.spelling(word.slot));
        tally.missing = word.count * usize::from(found == Found::Missing);
        tally.unlisted = word.count * usize::from(found == Found::Unlisted);
        levels.value(found)
    }

    /// The value of a word in any other column.
    fn number(&self, word: &Word, as_is: bool, tally: &mut Tally) -> Result<f64> {
        let column = &self.encoding.columns[word.slot];
        let Kind::Number { fill } = column.kind else {
            return Ok(0.0);
        };
        let (value, mark) = self.spelling(word.slot).read(word.cell.cell());
        if let (Some(Mark::Currency(found)), Some(own)) = (&mark, &column.reading.currency)
            && found != own
            && !as_is
        {
            return Err(mixed_currencies(&column.name, [own, found]));
        }
        tally.has_percent = mark == Some(Mark::Percent);
        match (value, column.reading.limits().filter(|_| !as_is)) {
            (Value::Number(value), None) => Ok(value),
            (Value::Number(value), Some([low, high])) => {
                let is_outside = value < low || value > high;
                let is_missing = is_outside && self.repairs && column.reading.bounds.is_some();
                tally.largest = value.abs();
                if is_missing && is_code(value) {
                    tally.codes = word.count;
                } else if is_outside {
                    (tally.outside, tally.first_outside) = (word.count, vec![word.place]);
                }
                Ok(if is_missing { fill } else { value })
            }
            (Value::Missing | Value::Na, _) => {
                tally.missing = word.count;
                Ok(fill)
            }
            _ => Err(no_number(&column.name, &word.cell.cell().text(), value)),
        }
    }
}
