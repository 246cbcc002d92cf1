//! Turning the rows of one table into features, by an encoding that is already known.

use super::binding::Binding;
use super::draft::{ALL_NUMBERS, Drafter, NO_NUMBERS, Slot, Word, resolve};
use super::encoding::{Encoding, Kind, Unit};
use super::expansion::Expansion;
use super::levels::{Found, Index};
use super::tally::{self, Tally};
use super::{mixed_currencies, no_number};
use crate::cell::spelling::{Mark, Value};
use crate::features::Features;
use crate::source::{Block, Data, Row, Scanned};
use crate::{Remarks, Result};

pub(crate) struct Encoder<'a> {
    encoding: &'a Encoding,
    pub binding: Binding<'a>,
    /// For each encoded column, any levels, and whether it is to be scored as it stands.
    columns: Vec<(Option<Box<Index<'a>>>, bool)>,
    /// Whether a number that is out of bounds counts as missing, or only draws a warning.
    pub repairs: bool,
}

impl<'a> Encoder<'a> {
    /// An encoder for a table other than the training table; see [`Binding::new`].
    pub(crate) fn new(
        encoding: &'a Encoding,
        data: &Data<'a>,
        extra: Option<usize>,
    ) -> Result<Self> {
        Ok(Self::bound(encoding, Binding::new(encoding, data, extra)?))
    }

    pub(crate) fn bound(encoding: &'a Encoding, binding: Binding<'a>) -> Self {
        let as_is = binding.data.as_is();
        let columns = (encoding.columns.iter().zip(&binding.columns)).map(|(column, source)| {
            let levels = Index::new(&column.kind).map(Box::new);
            (levels, source.is_none_or(|source| as_is[source]))
        });
        Self {
            encoding,
            columns: columns.collect(),
            binding,
            repairs: true,
        }
    }

    /// A pass over the table. For each block, `finish` gets its features and what `aside` took from
    /// each of its rows, on any thread; `merge` gets the results in order. Rows for which `aside`
    /// gives `None` are skipped.
    pub(crate) fn scan<A, T: Send>(
        &self,
        aside: impl Fn(&Row) -> Result<Option<A>> + Sync,
        finish: impl Fn(Features, Vec<A>) -> Result<T> + Sync,
        mut merge: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<(Remarks, Scanned)> {
        let (data, slots) = (&self.binding.data, Vec::from_iter(0..self.columns.len()));
        let drafter = Drafter::new(data, slots.iter().map(|&at| self.slot(at)).collect());
        let drafts = Features::new(slots.len(), data.is_sparse());
        let expansion = Expansion::new(self.encoding, &slots, &drafts);
        let work = |block: &Block| {
            let (mut features, words, asides) = drafter.draft(block, &aside)?;
            let (mut values, mut tallies) = (Vec::new(), Vec::new());
            for (word, &count) in &words.0 {
                let (value, tally) = self.interpret(word, count).map_err(|e| e.at(word.place))?;
                values.push(value);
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
        let (mut rows, mut totals) = (0, vec![Tally::default(); slots.len()]);
        let width = expansion.empty.dim() * usize::from(!expansion.empty.is_sparse());
        let scanned = data.scan_widened(width, work, |(count, tallies, result)| {
            rows += count;
            (tallies.into_iter()).for_each(|(slot, tally)| totals[slot].merge(tally));
            merge(result)
        })?;
        data.require_rows(&scanned)?;

        let mut remarks = data.remarks(&scanned);
        remarks.include("", self.binding.spellings.remarks.clone());
        let found = tally::remarks(&self.encoding.columns, &totals, rows, self.repairs);
        remarks.include("", found.map_err(|error| data.blame(error))?);
        Ok((remarks, scanned))
    }

    /// The numbers that need no second look are those within a column's limits. Percentages all get
    /// one, in case they come as fractions.
    fn slot(&self, at: usize) -> Slot<'_> {
        let reading = &self.encoding.columns[at].reading;
        let plain = match self.columns[at] {
            (Some(_), _) => NO_NUMBERS,
            (_, true) => ALL_NUMBERS,
            _ if reading.unit == Some(Unit::Percent) => NO_NUMBERS,
            _ => reading.limits().unwrap_or(ALL_NUMBERS),
        };
        Slot::new(self.binding.columns[at], self.binding.spelling(at), plain)
    }

    /// The value of a word, and the tally of the `count` cells that hold it.
    fn interpret(&self, word: &Word, count: usize) -> Result<(f64, Tally)> {
        let column = &self.encoding.columns[word.slot];
        let (levels, as_is) = &self.columns[word.slot];
        let (cell, spelling) = (word.cell.cell(), self.binding.spelling(word.slot));
        let (mut tally, reading) = (Tally::default(), &column.reading);
        if let Some(levels) = levels {
            let found = levels.find(cell, spelling);
            tally.missing = count * usize::from(found == Found::Missing);
            tally.unlisted = count * usize::from(found == Found::Unlisted);
            return Ok((levels.value(found), tally));
        }
        let Kind::Number { fill } = column.kind else {
            return Ok((0.0, tally));
        };
        let (value, mark) = spelling.read(cell);
        tally.has_percent = mark == Some(Mark::Percent);
        if let (Some(Mark::Currency(found)), Some(own), false) = (&mark, &reading.currency, as_is)
            && found != own
        {
            return Err(mixed_currencies(&column.name, [own, found]));
        }
        let value = match value {
            Value::Number(value) if *as_is || reading.limits().is_none() => value,
            Value::Number(value) => {
                let is_missing =
                    self.repairs && reading.bounds.is_some() && reading.excludes(value);
                tally.largest = value.abs();
                if reading.excludes(value) {
                    tally.add_outside(value, count, word.place, is_missing);
                }
                if is_missing { fill } else { value }
            }
            Value::Missing | Value::Na => {
                tally.missing = count;
                fill
            }
            other => return Err(no_number(&column.name, &cell.text(), other)),
        };
        Ok((value, tally))
    }
}
