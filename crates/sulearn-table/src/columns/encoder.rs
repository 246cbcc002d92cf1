//! Turning the rows of one table into features.

use std::collections::HashMap;

use super::binding::Binding;
use super::encoding::{Encoded, Encoding, Kind};
use super::spellings::Spellings;
use super::tally::{self, Tally};
use super::totals;
use super::walk::{BySlot, Walk, reads_zero};
use crate::cell::spelling::{Mark, Spelling, Value};
use crate::cell::{Cell, loose_level};
use crate::error::Place;
use crate::features::Features;
use crate::source::{Block, Data, Row, Scanned};
use crate::{Remarks, Result};

/// Finds the level of a cell.
#[derive(Default)]
pub(super) struct Levels<'a> {
    exact: HashMap<&'a str, usize>,
    /// `None` where two levels have the same loose form.
    loose: HashMap<String, Option<usize>>,
    pub missing: Option<usize>,
}

impl<'a> Levels<'a> {
    pub(super) fn new(kind: &'a Kind) -> Self {
        let mut index = Self::default();
        if let Kind::Category { levels, .. } = kind {
            for (at, level) in levels.iter().enumerate() {
                let Some(level) = level else {
                    index.missing = Some(at);
                    continue;
                };
                index.exact.insert(level, at);
                let entry = index.loose.entry(loose_level(level));
                entry.and_modify(|one| *one = None).or_insert(Some(at));
            }
        }
        index
    }

    fn find(&self, level: &str) -> Option<usize> {
        let loosely = || *self.loose.get(&loose_level(level))?;
        self.exact.get(level).copied().or_else(loosely)
    }

    /// The level of a text that the fit met.
    pub(super) fn of_text(&self, text: &str, spelling: &Spelling) -> Option<usize> {
        (self.find(text)).or_else(|| self.of(Cell::Text(text), spelling, &mut Tally::default()))
    }

    fn of(&self, cell: Cell, spelling: &Spelling, tally: &mut Tally) -> Option<usize> {
        if let Some(level) = spelling.level(cell) {
            // The fit may have seen a code where this file has its label too.
            let found = self.find(&level).or_else(|| self.find(&cell.text()));
            if found.is_some() || spelling.value(cell) != Value::Na {
                tally.unseen += usize::from(found.is_none());
                return found;
            }
        }
        tally.missing += 1;
        self.missing
    }
}

pub(crate) struct Encoder<'a> {
    encoding: &'a Encoding,
    pub binding: Binding<'a>,
    spellings: Spellings,
    walk: Walk,
    /// For each encoded column, its first feature and any levels.
    targets: Vec<(usize, Option<Box<Levels<'a>>>)>,
}

impl<'a> Encoder<'a> {
    /// An encoder for a table other than the training table; see [`Binding::new`].
    pub(crate) fn new(
        encoding: &'a Encoding,
        data: &Data<'a>,
        extra: Option<usize>,
    ) -> Result<Self> {
        let binding = Binding::new(encoding, data, extra)?;
        let spellings = Spellings::bound(&binding.data, encoding, &binding.columns)?;
        Ok(Self::bound(encoding, binding, spellings))
    }

    pub(crate) fn bound(
        encoding: &'a Encoding,
        binding: Binding<'a>,
        spellings: Spellings,
    ) -> Self {
        let needs_zeros = |slot: usize, source: usize| {
            let column = &encoding.columns[slot];
            column.kind.indicated().is_some()
                || column.reading.excludes(0.0)
                || !reads_zero(spellings.of(source))
        };
        let targets = encoding
            .columns
            .iter()
            .scan(0, |end, Encoded { kind, .. }| {
                let levels = kind.indicated().map(|_| Box::new(Levels::new(kind)));
                Some((std::mem::replace(end, *end + kind.width()), levels))
            });
        Self {
            encoding,
            walk: Walk::new(&binding.data, binding.columns.clone(), needs_zeros),
            binding,
            spellings,
            targets: targets.collect(),
        }
    }

    /// A pass over the table. For each block, `finish` gets its features and what `aside` took from
    /// each of its rows, on any thread; `merge` gets the results in order. Rows for which `aside`
    /// gives `None` are skipped.
    pub(crate) fn scan<A, T: Send>(
        &self,
        aside: impl Fn(&Row) -> Result<Option<A>> + Sync,
        finish: impl Fn(Features, Vec<A>) -> Result<T> + Sync,
        mut merge: impl FnMut(T) -> Result<()>,
    ) -> Result<(Remarks, Scanned)> {
        let (data, dim) = (&self.binding.data, self.encoding.dim());
        let is_sparse = data.is_sparse() || self.encoding.is_sparse();
        let mut totals = vec![Tally::default(); self.targets.len()];
        let work = |block: &Block| {
            let (mut tallies, mut asides) = (self.walk.by_slot(), Vec::new());
            let mut features = Features::new(dim, is_sparse).with_room(block.len());
            block.for_each_row(|row| {
                if let Some(taken) = aside(&row)? {
                    asides.push(taken);
                    self.walk.visit(&row, |slot, cell| {
                        self.encode(slot, cell, row.place, &mut features, &mut tallies)
                    })?;
                    features.end_row();
                }
                Ok(())
            })?;
            Ok((finish(features, asides)?, tallies))
        };
        let width = if is_sparse { 0 } else { dim };
        let scanned = data.scan_widened(width, work, |(result, tallies)| {
            (tallies.into_entries()).for_each(|(slot, tally)| totals[slot].merge(tally));
            merge(result)
        })?;
        data.require_rows(&scanned)?;

        let mut remarks = data.remarks(&scanned);
        remarks.include("", self.spellings.remarks.clone());
        remarks.warnings.extend_from_slice(&self.binding.warnings);
        remarks.include("", tally::remarks(&self.encoding.columns, &totals));
        let sources = self.binding.columns.iter().zip(&totals);
        let columns: Vec<_> = sources
            .filter_map(|(at, total)| Some(((*at)?, &total.numbers)))
            .collect();
        let is_used = |row: &Row| matches!(aside(row), Ok(Some(_)));
        (remarks.warnings).extend(totals::warning(
            data,
            &scanned,
            &self.spellings,
            &columns,
            is_used,
        ));
        Ok((remarks, scanned))
    }

    #[inline]
    fn encode(
        &self,
        slot: usize,
        cell: Cell,
        place: Place,
        features: &mut Features,
        tallies: &mut BySlot<Tally>,
    ) -> Result<()> {
        let (column, (first, levels)) = (&self.encoding.columns[slot], &self.targets[slot]);
        let spelling = self.spellings.of(self.binding.columns[slot].unwrap_or(0));
        if let Some(levels) = levels {
            let level = levels.of(cell, spelling, tallies.at(slot));
            column.kind.push_level(level, *first, features);
        }
        let Kind::Number { fill } = column.kind else {
            return Ok(());
        };
        let value = match spelling.read(cell, &mut |mark| {
            tallies.at(slot).has_percent |= mark == Mark::Percent
        }) {
            Value::Number(value) => {
                // The sums serve to find totals and percentages, which sparse rows don't have.
                if !self.walk.is_sparse() {
                    tallies.at(slot).numbers.add(value);
                }
                if column.reading.excludes(value) {
                    tallies.at(slot).add_outside(value, place);
                }
                value
            }
            Value::Missing | Value::Na => {
                tallies.at(slot).missing += 1;
                fill
            }
            Value::NonFinite => return Err(super::non_finite(&column.name, cell)),
            Value::Ambiguous => return Err(super::ambiguous_date(&column.name, cell)),
            Value::Word => return Err(super::stray_word(&column.name, &cell.text())),
        };
        features.push(*first, value);
        Ok(())
    }
}
