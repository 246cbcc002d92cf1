//! Turning the rows of one table into features.

use std::collections::HashMap;

use super::binding::Binding;
use super::encoding::{Encoding, Kind};
use super::{total_place, total_row};
use crate::cell::spelling::{Spelling, Value};
use crate::cell::{Cell, loose_level};

use crate::cell::number::Decimal;
use crate::source::{Block, Data, Row};
use crate::words::{counted, listed, quoted};
use crate::{Remarks, Result, Warning};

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
}

/// For each column, how many cells were missing, and how many were no known level.
#[derive(Clone, Copy, Default)]
struct Tally {
    missing: usize,
    unseen: usize,
}

pub(crate) struct Encoder<'a> {
    encoding: &'a Encoding,
    pub binding: Binding<'a>,
    pub spelling: Spelling,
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
        let used: Vec<_> = binding.columns.iter().flatten().copied().collect();
        let decimal = binding.data.decimal(&used, encoding.decimal)?;
        let missing = [&encoding.missing[..], &data.options.missing].concat();
        let spelling = Spelling::new(decimal.unwrap_or(Decimal::Point), &missing);
        Ok(Self::bound(encoding, binding, spelling))
    }

    pub(crate) fn bound(encoding: &'a Encoding, binding: Binding<'a>, spelling: Spelling) -> Self {
        let levels = encoding.columns.iter().map(|c| Levels::new(&c.kind));
        Self {
            encoding,
            binding,
            spelling,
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
    ) -> Result<Remarks> {
        let (data, dim) = (&self.binding.data, self.encoding.dim());
        let mut totals = vec![Tally::default(); self.levels.len()];
        let work = |block: &Block| {
            let mut tallies = vec![Tally::default(); self.levels.len()];
            let (mut features, mut asides) = (Vec::with_capacity(block.len() * dim), Vec::new());
            let mut total_at = None;
            block.for_each_row(|row| {
                if let Some(taken) = aside(&row)? {
                    asides.push(taken);
                    total_at = total_place(&row);
                    self.encode(row.cells, &mut features, &mut tallies)?;
                }
                Ok(())
            })?;
            Ok((finish(features, asides)?, tallies, total_at))
        };
        let mut total_at = None;
        let scanned = data.scan_widened(dim, work, |(result, tallies, place)| {
            total_at = place;
            for (total, tally) in totals.iter_mut().zip(tallies) {
                total.missing += tally.missing;
                total.unseen += tally.unseen;
            }
            merge(result)
        })?;
        data.require_rows(&scanned)?;
        let mut remarks = self.remarks(data.remarks(&scanned), &totals);
        remarks.warnings.extend(total_at.map(total_row));
        Ok(remarks)
    }

    fn encode(&self, cells: &[Cell], features: &mut Vec<f64>, tallies: &mut [Tally]) -> Result<()> {
        for (at, (column, tally)) in self.encoding.columns.iter().zip(tallies).enumerate() {
            let cell = self.binding.columns[at].map_or(Cell::EMPTY, |source| cells[source]);
            match &column.kind {
                Kind::Empty => features.push(0.0),
                Kind::Number { fill } => features.push(match self.spelling.value(cell) {
                    Value::Number(value) => value,
                    Value::Missing | Value::Na => {
                        tally.missing += 1;
                        *fill
                    }
                    Value::NonFinite => return Err(super::non_finite(&column.name, cell)),
                    Value::Word => return Err(super::stray_word(&column.name, &cell.text())),
                }),
                Kind::Category { shares, .. } => {
                    let first = column.kind.implied_levels();
                    match self.level(&self.levels[at], cell, tally) {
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

    fn level(&self, levels: &Levels, cell: Cell, tally: &mut Tally) -> Option<usize> {
        if let Some(text) = self.spelling.level(cell) {
            let found = levels.find(&text);
            if found.is_some() || self.spelling.value(cell) != Value::Na {
                tally.unseen += usize::from(found.is_none());
                return found;
            }
        }
        tally.missing += 1;
        levels.missing
    }

    fn remarks(&self, mut remarks: Remarks, tallies: &[Tally]) -> Remarks {
        let names = || self.encoding.columns.iter().map(|column| &column.name[..]);
        remarks
            .notes
            .extend(missing_note(names().zip(tallies.iter().map(|t| t.missing))));
        remarks.warnings.extend_from_slice(&self.binding.warnings);
        if let Some((total, columns)) = by_column(names().zip(tallies.iter().map(|t| t.unseen))) {
            let message = format!(
                "{} held a category unseen or too rare in the fit, and counted as average: {columns}",
                counted(total, "cell")
            );
            remarks
                .warnings
                .push(Warning::new("unseen-category", message));
        }
        remarks
    }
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
