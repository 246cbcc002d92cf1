//! Turning the rows of one table into features.

use std::collections::HashMap;

use super::binding::Binding;
use super::encoding::{Encoding, Kind};
use super::spellings::Spellings;
use super::tally::{self, Tally};
use super::totals;
use crate::cell::spelling::{Mark, Spelling, Value};
use crate::cell::{Cell, loose_level};
use crate::source::{Block, Data, Row, Scanned};
use crate::{Remarks, Result};

/// Finds the level of a cell.
#[derive(Default)]
struct Levels<'a> {
    exact: HashMap<&'a str, usize>,
    /// `None` where two levels have the same loose form.
    loose: HashMap<String, Option<usize>>,
    missing: Option<usize>,
}

impl<'a> Levels<'a> {
    fn new(kind: &'a Kind) -> Self {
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
    levels: Vec<Levels<'a>>,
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
        let levels = encoding.columns.iter().map(|c| Levels::new(&c.kind));
        Self {
            encoding,
            binding,
            spellings,
            levels: levels.collect(),
        }
    }

    /// A pass over the table. For each block, `finish` gets its features and what `aside` took from
    /// each of its rows, on any thread; `merge` gets the results in order. Rows for which `aside`
    /// gives `None` are skipped.
    pub(crate) fn scan<A, T: Send>(
        &self,
        aside: impl Fn(&Row) -> Result<Option<A>> + Sync,
        finish: impl Fn(Vec<f64>, Vec<A>) -> Result<T> + Sync,
        mut merge: impl FnMut(T) -> Result<()>,
    ) -> Result<(Remarks, Scanned)> {
        let (data, dim) = (&self.binding.data, self.encoding.dim());
        let mut totals = vec![Tally::default(); self.levels.len()];
        let work = |block: &Block| {
            let mut tallies = vec![Tally::default(); self.levels.len()];
            let (mut features, mut asides) = (Vec::with_capacity(block.len() * dim), Vec::new());
            block.for_each_row(|row| {
                if let Some(taken) = aside(&row)? {
                    asides.push(taken);

                    self.encode(&row, &mut features, &mut tallies)?;
                }
                Ok(())
            })?;
            Ok((finish(features, asides)?, tallies))
        };
        let scanned = data.scan_widened(dim, work, |(result, tallies)| {
            (totals.iter_mut().zip(tallies)).for_each(|(total, tally)| total.merge(tally));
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

    fn encode(&self, row: &Row, features: &mut Vec<f64>, tallies: &mut [Tally]) -> Result<()> {
        for (at, (column, tally)) in self.encoding.columns.iter().zip(tallies).enumerate() {
            let source = self.binding.columns[at];
            let cell = source.map_or(Cell::EMPTY, |source| row.cells[source]);
            let spelling = self.spellings.of(source.unwrap_or(0));
            match &column.kind {
                Kind::Empty => features.push(0.0),
                Kind::Number { fill } => features.push(
                    match spelling
                        .read(cell, &mut |mark| tally.has_percent |= mark == Mark::Percent)
                    {
                        Value::Number(value) => {
                            tally.add(value, column, row.place);
                            value
                        }
                        Value::Missing | Value::Na => {
                            tally.missing += 1;
                            *fill
                        }
                        Value::NonFinite => return Err(super::non_finite(&column.name, cell)),
                        Value::Ambiguous => return Err(super::ambiguous_date(&column.name, cell)),
                        Value::Word => return Err(super::stray_word(&column.name, &cell.text())),
                    },
                ),
                Kind::Category { shares, .. } => {
                    let first = column.kind.implied_levels();
                    match self.levels[at].of(cell, spelling, tally) {
                        Some(own) => {
                            features.extend((first..shares.len()).map(|l| f64::from(l == own)));
                        }
                        None => features.extend_from_slice(&shares[first..]),
                    }
                }
            }
        }
        Ok(())
    }
}
