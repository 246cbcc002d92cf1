//! A bounded random sample of streamed rows, kept to describe the fit afterwards.

use std::collections::HashMap;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The most numbers that are kept, unless rows are so wide that too few would be.
const CELLS: usize = 1 << 19;
const LEAST_ROWS: usize = 100;

pub(super) struct Preview {
    dim: usize,
    pub values: Vec<f64>,
    pub weights: Vec<f64>,
    /// The number of rows pushed.
    seen: usize,
    /// A row is kept if its lot has this many leading zeros.
    level: u32,
    lots: Vec<u64>,
    rng: ChaCha8Rng,
    /// The features of the known rows, which are always kept.
    known: HashMap<usize, Vec<f64>>,
}

impl Preview {
    pub(super) fn new(dim: usize, known_rows: &[usize]) -> Self {
        Self {
            dim,
            values: Vec::new(),
            weights: Vec::new(),
            seen: 0,
            level: 0,
            lots: Vec::new(),
            rng: ChaCha8Rng::seed_from_u64(0),
            known: known_rows.iter().map(|&row| (row, Vec::new())).collect(),
        }
    }

    /// `weights` is empty if there are none.
    pub(super) fn push(&mut self, values: &[f64], weights: &[f64]) {
        for (at, row) in values.chunks_exact(self.dim).enumerate() {
            if let Some(known) = self.known.get_mut(&self.seen) {
                *known = row.to_vec();
            }
            let lot: u64 = self.rng.random();
            if lot.leading_zeros() >= self.level {
                self.lots.push(lot);
                self.values.extend_from_slice(row);
                self.weights.push(weights.get(at).copied().unwrap_or(1.0));
                if self.values.len() > CELLS && self.lots.len() > 2 * LEAST_ROWS {
                    self.halve();
                }
            }
            self.seen += 1;
        }
    }

    fn halve(&mut self) {
        self.level += 1;
        let (dim, mut kept) = (self.dim, 0);
        for at in 0..self.lots.len() {
            if self.lots[at].leading_zeros() >= self.level {
                self.values
                    .copy_within(at * dim..(at + 1) * dim, kept * dim);
                (self.lots[kept], self.weights[kept]) = (self.lots[at], self.weights[at]);
                kept += 1;
            }
        }
        self.values.truncate(kept * dim);
        self.lots.truncate(kept);
        self.weights.truncate(kept);
    }

    /// The features of a known row, if it was pushed.
    pub(super) fn known(&self, row: usize) -> Option<&[f64]> {
        self.known
            .get(&row)
            .map(Vec::as_slice)
            .filter(|features| !features.is_empty())
    }
}
