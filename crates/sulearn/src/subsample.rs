//! Which rows of a long table a fit keeps: all that are named, and a random sample of the others.

use serde::Serialize;
use sulearn_core::data::shuffle::mix;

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
/// Every fit that cannot hold its rows draws them this way. For data that lie elsewhere, fetch the rows at
/// [`positions`](Self::positions), and give `sulearn_table::Training` the subsample with them.
#[derive(Debug, Clone)]
pub struct Subsample {
    /// The named rows that are still to come, falling.
    named: Vec<usize>,
    capacity: usize,
    /// With no more others than this, all are kept.
    small: usize,
    /// A row's lot is a hash of this and its position. Those with the least are kept, so batches have no say in it.
    seed: u64,
    cutoff: u64,
    positions: Vec<usize>,
    /// For each row that is kept, its lot and whether it is named.
    lots: Vec<(u64, bool)>,
    counts: Sampled,
}

/// How many rows were kept.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Sampled {
    pub named: usize,
    /// Of the rows that nothing names, those kept and all.
    pub others: usize,
    pub of: usize,
}

impl Subsample {
    /// Draws from a table of so many `rows`, each of which stores so many `columns`. `named` are
    /// positions from 0, in any order and with any repeats; those past the last row are passed over.
    pub fn new(rows: usize, columns: usize, named: Vec<usize>, seed: u64) -> Self {
        Self::for_likelihood(columns, named, seed).drawn_from(rows)
    }

    /// The positions of the rows to fit on, from 0 and rising.
    pub fn positions(&self) -> &[usize] {
        &self.positions
    }
}

/// For the other sulearn crates, which draw as they read.
#[doc(hidden)]
impl Subsample {
    /// Offers it so many rows, and no more.
    pub fn drawn_from(mut self, rows: usize) -> Self {
        for _ in 0..rows {
            self.offer();
            self.thin(false);
        }
        self.thin(true);
        self
    }

    /// One that has yet to be offered its rows.
    pub fn for_likelihood(columns: usize, named: Vec<usize>, seed: u64) -> Self {
        let capacity = (SAMPLED_CELLS / columns.max(1)).clamp(LEAST_OTHERS, MOST_OTHERS);
        Self {
            small: capacity.max(SMALL_CELLS / columns.max(1)),
            ..Self::with_capacity(capacity, named, seed)
        }
    }

    pub fn with_capacity(capacity: usize, mut named: Vec<usize>, seed: u64) -> Self {
        named.sort_unstable_by(|a, b| b.cmp(a));
        named.dedup();
        named.shrink_to_fit();
        Self {
            named,
            capacity,
            small: capacity,
            seed: mix(seed),
            cutoff: u64::MAX,
            positions: Vec::new(),
            lots: Vec::new(),
            counts: Sampled::default(),
        }
    }

    /// The number of rows in the whole table.
    pub fn rows(&self) -> usize {
        self.counts.named + self.counts.of
    }

    /// Whether the next row is kept, for now.
    pub fn offer(&mut self) -> bool {
        let position = self.rows();
        let lot = mix(self.seed ^ position as u64);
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
    pub fn thin(&mut self, at_the_end: bool) -> Option<Vec<bool>> {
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
    pub fn sampled(&self) -> Option<Sampled> {
        Some(self.counts).filter(|counts| counts.others < counts.of)
    }

    /// How many rows of the table each kept row stands for.
    pub fn stands_for(&self) -> Vec<f64> {
        let expansion = self.counts.of as f64 / self.counts.others.max(1) as f64;
        let count = |&(_, is_named): &(u64, bool)| if is_named { 1.0 } else { expansion };
        self.lots.iter().map(count).collect()
    }

    /// Marks the rows that their lots alone would keep, which are a random sample of the whole table.
    pub fn by_lot(&self) -> Vec<bool> {
        self.lots.iter().map(|own| own.0 <= self.cutoff).collect()
    }

    /// Whether the row at this place among those kept was named.
    pub fn is_named(&self, place: usize) -> bool {
        self.lots[place].1
    }

    /// Where a named row is among those kept.
    pub fn place(&self, row: usize) -> usize {
        self.positions.partition_point(|&other| other < row)
    }
}

/// Keeps the rows of `items` that are marked. Each mark stands for as many items, which may be none.
#[doc(hidden)]
pub fn retain<T: Copy>(items: &mut Vec<T>, marks: &[bool]) {
    let width = items.len() / marks.len().max(1);
    let (mut from, mut to) = (0, 0);
    for run in marks.chunk_by(|a, b| a == b) {
        let len = run.len() * width;
        if run[0] {
            items.copy_within(from..from + len, to);
            to += len;
        }
        from += len;
    }
    items.truncate(to);
}
