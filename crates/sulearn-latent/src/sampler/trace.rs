//! What a chain has kept since its warm-up.

use super::{Offsets, Softmax};
use crate::linalg::{Matrix, add, inverse};
use crate::statistics::rename;

#[derive(Clone, Default)]
pub(crate) struct Trace {
    pub draws: Vec<Draw>,
    /// Sums over the draws, person after person: of the conditional probabilities (Rao–Blackwell), and of η.
    pub posterior: Vec<f64>,
    pub eta: Vec<f64>,
}

#[derive(Clone, Default)]
pub(crate) struct Draw {
    pub classes: Vec<u8>,
    pub arbitrary_share: f64,
    /// The regression, the typical variance of its weights' prior, and the offsets.
    pub softmax: Softmax,
    pub scale: f64,
    pub offsets: Offsets,
}

impl Draw {
    /// Numbers the classes so that class c is the one that was `order[c]`. The offsets are dropped.
    pub fn renumber(&mut self, order: &[usize]) {
        rename(&mut self.classes, &inverse(order));
        self.softmax.renumber(order);
        self.offsets = Offsets::default();
    }
}

impl Trace {
    /// The draws of all the `traces`.
    pub fn pooled(traces: &[Self]) -> Vec<&Draw> {
        traces.iter().flat_map(|trace| &trace.draws).collect()
    }

    /// The means over the `traces` of one of their sums, a row for each person.
    pub fn mean(traces: &[Self], k: usize, sums: fn(&Self) -> &[f64]) -> Matrix {
        let mut total = (traces[1..].iter().map(sums)).fold(sums(&traces[0]).to_vec(), add);
        let draws: usize = traces.iter().map(|trace| trace.draws.len()).sum();
        total.iter_mut().for_each(|sum| *sum /= draws as f64);
        Matrix::new(total.len() / k, k, total)
    }
}
