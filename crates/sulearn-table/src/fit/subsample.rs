//! Which rows of a long table a fit keeps: all that are named, and a random sample of the others.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::Serialize;

use crate::words::counted;
use crate::{Error, Result};

/// The likelihood only averages over rows that nothing names, and takes no more of them than this.
const MOST_OTHERS: usize = 100_000;
/// Of wide rows fewer are drawn, to hold about this many numbers. The least fix a share to a third of a point.
const SAMPLED_CELLS: usize = 10_000_000;
const LEAST_OTHERS: usize = 20_000;
/// While the other rows hold no more numbers than this (32 MiB), all are kept.
const SMALL_CELLS: usize = 1 << 22;

/// The rows of a long table that the pair likelihood needs: those that pairs, groups or known labels
/// name, and a random sample of the others.
///
/// [`fit`](crate::fit()) draws one itself as it reads a file. For data that lie elsewhere, fetch the rows
/// at [`positions`](Self::positions), and fit those with [`Training::subsample`](crate::Training::subsample).
#[derive(Debug, Clone)]
pub struct Subsample {
    /// The named rows that are still to come, falling.
    named: Vec<usize>,
    capacity: usize,
    /// With no more others than this, all are kept.
    small: usize,
    /// Row i draws the i-th lot. Those with the least are kept, so batches have no say in it.
    rng: ChaCha8Rng,
    cutoff: u64,
    positions: Vec<usize>,
    /// For each row that is kept, its lot and whether it is named.
    lots: Vec<(u64, bool)>,
    counts: Sampled,
}

/// How many rows were kept.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Sampled {
    pub named: usize,
    /// Of the rows that nothing names, those kept and all.
    pub others: usize,
    pub of: usize,
}

impl Sampled {
    pub(crate) fn note(&self) -> String {
        let others = format!("a random {} of", counted(self.others, "row"));
        match self.named {
            0 => format!("sampled {others} the {}", counted(self.of, "row")),
            named => format!(
                "kept the {} that pairs, groups or labels name, and sampled {others} the {}",
                counted(named, "row"),
                counted(self.of, "other")
            ),
        }
    }
}

impl Subsample {
    /// Draws from a table of so many `rows`, each of which stores so many `columns`. `named` are
    /// positions from 0, in any order and with any repeats; those past the last row are passed over.
    pub fn new(rows: usize, columns: usize, named: Vec<usize>, seed: u64) -> Self {
        let mut subsample = Self::for_likelihood(columns, named, seed);
        for _ in 0..rows {
            subsample.offer();
            subsample.thin(false);
        }
        subsample.thin(true);
        subsample
    }

    /// The positions of the rows to fit on, from 0 and rising.
    pub fn positions(&self) -> &[usize] {
        &self.positions
    }

    /// One that has yet to be offered its rows.
    pub(super) fn for_likelihood(columns: usize, named: Vec<usize>, seed: u64) -> Self {
        let capacity = (SAMPLED_CELLS / columns.max(1)).clamp(LEAST_OTHERS, MOST_OTHERS);
        Self {
            small: capacity.max(SMALL_CELLS / columns.max(1)),
            ..Self::with_capacity(capacity, named, seed)
        }
    }

    pub(super) fn with_capacity(capacity: usize, mut named: Vec<usize>, seed: u64) -> Self {
        named.par_sort_unstable_by(|a, b| b.cmp(a));
        named.dedup();
        named.shrink_to_fit();
        Self {
            named,
            capacity,
            small: capacity,
            rng: ChaCha8Rng::seed_from_u64(seed),
            cutoff: u64::MAX,
            positions: Vec::new(),
            lots: Vec::new(),
            counts: Sampled::default(),
        }
    }

    /// The number of rows in the whole table.
    pub(super) fn rows(&self) -> usize {
        self.counts.named + self.counts.of
    }

    /// Whether the next row is kept, for now.
    pub(super) fn offer(&mut self) -> bool {
        let (position, lot) = (self.rows(), self.rng.random());
        let is_named = self.named.pop_if(|row| *row == position).is_some();
        let is_kept = is_named || lot <= self.cutoff;
        if is_kept {
            self.positions.push(position);
            self.lots.push((lot, is_named));
        }
        self.counts.named += usize::from(is_named);
        self.counts.others += usize::from(is_kept && !is_named);
        self.counts.of += usize::from(!is_named);
        is_kept
    }

    /// Drops rows if there are well over enough or, at the end, any too many. Marks those that stay.
    pub(super) fn thin(&mut self, at_the_end: bool) -> Option<Vec<bool>> {
        let slack = if at_the_end { 0 } else { self.capacity / 4 };
        if self.counts.of <= self.small || self.counts.others <= self.capacity + slack {
            return None;
        }
        let others = self.lots.iter().filter(|(_, is_named)| !is_named);
        let mut lots: Vec<u64> = others.map(|&(lot, _)| lot).collect();
        self.cutoff = *lots.select_nth_unstable(self.capacity - 1).1;
        let stays = |&(lot, is_named): &(u64, bool)| is_named || lot <= self.cutoff;
        let marks: Vec<bool> = self.lots.iter().map(stays).collect();
        retain(&mut self.positions, &marks);
        retain(&mut self.lots, &marks);
        self.counts.others = self.lots.len() - self.counts.named;
        Some(marks)
    }

    /// The counts, unless every row was kept.
    pub(super) fn sampled(&self) -> Option<Sampled> {
        Some(self.counts).filter(|counts| counts.others < counts.of)
    }

    /// How many rows of the table each kept row stands for.
    pub(super) fn stands_for(&self) -> Vec<f64> {
        let expansion = self.counts.of as f64 / self.counts.others.max(1) as f64;
        let count = |&(_, is_named): &(u64, bool)| if is_named { 1.0 } else { expansion };
        self.lots.iter().map(count).collect()
    }

    /// Marks the rows that their lots alone would keep, which are a random sample of the whole table.
    pub(super) fn by_lot(&self) -> Vec<bool> {
        self.lots
            .iter()
            .map(|&(lot, _)| lot <= self.cutoff)
            .collect()
    }

    /// Refuses so many `rows`, of which these are `named`, if they cannot be the ones that it asked for.
    pub(super) fn check(&self, rows: usize, named: &[usize]) -> Result<()> {
        let is_drawn = |row: &&usize| self.sampled().is_some() && !self.lots[**row].1;
        if rows != self.positions.len() {
            let message = format!(
                "the subsample has {}, but the data have {rows}; give the rows at its positions",
                counted(self.positions.len(), "row")
            );
            Err(Error::input("dimension-mismatch", message))
        } else if let Some(&row) = named.iter().find(is_drawn) {
            let message = format!(
                "a pair, group or label names position {} of the whole table; name it to the subsample too",
                self.positions[row]
            );
            Err(Error::input("invalid-option", message))
        } else {
            Ok(())
        }
    }

    /// Where a named row is among those kept.
    pub(super) fn place(&self, row: usize) -> usize {
        self.positions.partition_point(|&other| other < row)
    }
}

/// Keeps the items that are marked.
pub(super) fn retain<T>(items: &mut Vec<T>, marks: &[bool]) {
    let mut marks = marks.iter();
    items.retain(|_| marks.next() == Some(&true));
}
