//! The problem as a quadratic program, for general solvers: clause 5.4, for any loss that has one.

use super::{Problem, Solution};
use crate::Result;
use crate::error::{check_any, check_len};
use crate::linalg::axpy;
use crate::loss::{Piece, QpLoss};

/// Minimise xᵀPx/2 + q·x subject to A·x ≤ b, where x = (w, t). The objective is J, up to a constant.
///
/// There is one slack for each row, held above each piece of the loss: αₖ·w·φᵢ − tᵢ ≤ −βₖ is constraint
/// i·K + k. Every slack has a positive cost, so the program is bounded. A loss of one piece needs none.
#[derive(Debug, Clone, PartialEq)]
pub struct Qp {
    /// The upper triangle of P.
    pub p: SparseMatrix,
    /// q.
    pub q: Vec<f64>,
    /// A.
    pub a: SparseMatrix,
    /// b.
    pub b: Vec<f64>,
}

/// A matrix in compressed sparse columns.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SparseMatrix {
    /// The number of rows.
    pub rows: usize,
    /// Where each column starts in `row_indices` and `values`, and where the last one ends.
    pub column_starts: Vec<usize>,
    /// The row of each value, rising within a column.
    pub row_indices: Vec<usize>,
    /// The values that are not 0.
    pub values: Vec<f64>,
}

impl SparseMatrix {
    /// From (row, column, value), with no repeats and with each column's rows rising. Panics on a column past the last.
    pub fn new(rows: usize, columns: usize, mut entries: Vec<(usize, usize, f64)>) -> Self {
        entries.retain(|entry| entry.2 != 0.0);
        assert!(entries.iter().all(|entry| entry.1 < columns));
        entries.sort_by_key(|entry| entry.1);
        let start = |column| entries.partition_point(|entry| entry.1 < column);
        Self {
            rows,
            column_starts: (0..=columns).map(start).collect(),
            row_indices: entries.iter().map(|entry| entry.0).collect(),
            values: entries.iter().map(|entry| entry.2).collect(),
        }
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.column_starts.len() - 1
    }
}

impl Qp {
    /// Encodes `problem`.
    pub fn new(loss: &(impl QpLoss + ?Sized), problem: &Problem<'_>) -> Result<Self> {
        let (dim, row_weights) = (problem.dim(), problem.row_weights());
        let mut q: Vec<f64> = problem.label_mean().iter().map(|v| -v / 2.0).collect();
        let (mut a, mut b) = (Vec::new(), Vec::new());
        check_any("pieces in the loss", loss.pieces().len())?;
        match loss.pieces() {
            [only] => {
                let mean = problem.features.combine(|i| row_weights[i]);
                axpy(&mut q, only.slope, &mean);
            }
            pieces => problem.try_for_each_row(|i, phi| {
                q.push(row_weights[i]);
                for piece in pieces {
                    let entries = (0..dim).map(|j| (b.len(), j, piece.slope * phi[j]));
                    a.extend(entries.filter(|entry| entry.2 != 0.0));
                    a.push((b.len(), dim + i, -1.0));
                    b.push(-piece.intercept);
                }
            })?,
        }
        let curvature = 2.0 * loss.quadratic();
        let p = if curvature == 0.0 {
            (0..dim).map(|j| (j, j, problem.lambda())).collect()
        } else {
            let weight = |i: usize| curvature * row_weights[i];
            let mut p = problem.features.gram(weight, &problem.stage)?;
            (0..dim).for_each(|j| p[(j, j)] += problem.lambda());
            let upper = (0..dim).flat_map(|j| (0..=j).map(move |i| (i, j)));
            upper.map(|(i, j)| (i, j, p[(i, j)])).collect()
        };
        let p = SparseMatrix::new(q.len(), q.len(), p);
        let a = SparseMatrix::new(b.len(), q.len(), a);
        Ok(Self { p, q, a, b })
    }

    /// Reads weights and slopes from x and from the constraints' multipliers, in any positive units.
    pub fn solution(
        &self,
        loss: &(impl QpLoss + ?Sized),
        problem: &Problem<'_>,
        x: &[f64],
        multipliers: &[f64],
    ) -> Result<Solution> {
        check_len("variables from the solver", self.q.len(), x.len())?;
        let found = multipliers.len();
        check_len("multipliers from the solver", self.b.len(), found)?;
        let solution = Solution::new(x[..problem.dim()].to_vec());
        if self.b.is_empty() {
            return Ok(solution);
        }
        let scores = problem.scores(&solution.weights);
        let rows = std::iter::zip(scores, multipliers.chunks_exact(loss.pieces().len()));
        let slopes = rows.map(|(z, y)| 2.0 * loss.quadratic() * z + mean_slope(loss.pieces(), y));
        Ok(solution.with_slopes(slopes.collect()))
    }

    /// Multiplies the objective by `factor`, which leaves the solution where it is.
    #[must_use]
    pub fn scaled(mut self, factor: f64) -> Self {
        (self.p.values.iter_mut().chain(&mut self.q)).for_each(|x| *x *= factor);
        self
    }
}

/// The y-weighted mean of the pieces' slopes, kept within them so that the conjugate is finite.
pub(super) fn mean_slope(pieces: &[Piece], y: &[f64]) -> f64 {
    let (mut sum, mut total) = (0.0, f64::MIN_POSITIVE);
    let (mut low, mut high) = (f64::MAX, f64::MIN);
    for (piece, y) in pieces.iter().zip(y) {
        sum += y.max(0.0) * piece.slope;
        total += y.max(0.0);
        (low, high) = (low.min(piece.slope), high.max(piece.slope));
    }
    (sum / total).max(low).min(high)
}
