//! Our re-implementations of the clustering methods that the paper compares with.
//!
//! Each learns two clusters from the training points and then assigns unseen ones. Matrices hold
//! one point per column.

pub mod cop_km;
pub mod dimc;
mod eigen;
pub mod imsat;
pub mod itml;
pub mod km;
mod lbfgs;
mod lsmi;
pub mod seraph;
pub mod smic;
#[cfg(test)]
mod testing;

use nalgebra::DMatrix;
use rand_chacha::ChaCha8Rng;

/// A baseline: from training data and test points to the cluster of each test point.
pub type Baseline = fn(&Training, &Matrix, &mut ChaCha8Rng) -> Vec<bool>;

pub type Matrix = DMatrix<f64>;

/// All that a baseline may learn from.
pub struct Training {
    pub unlabeled: Matrix,
    /// Columns 0 and 1 are a similar pair, then 2 and 3, and so on.
    pub members: Matrix,
}

impl Training {
    fn dim(&self) -> usize {
        self.unlabeled.nrows()
    }

    fn pairs(&self) -> usize {
        self.members.ncols() / 2
    }

    /// x − x′ for each pair.
    fn differences(&self) -> Matrix {
        Matrix::from_fn(self.dim(), self.pairs(), |k, c| {
            self.members[(k, 2 * c)] - self.members[(k, 2 * c + 1)]
        })
    }

    /// The pairs' members, then the unlabeled points.
    fn points(&self) -> Matrix {
        let values = [self.members.as_slice(), self.unlabeled.as_slice()].concat();
        Matrix::from_vec(self.dim(), values.len() / self.dim(), values)
    }

    /// The pairs, as columns of [`Self::points`].
    fn links(&self) -> Vec<[usize; 2]> {
        (0..self.pairs()).map(|c| [2 * c, 2 * c + 1]).collect()
    }
}

/// ‖a_i − b_j‖² at (i, j).
fn squared_distances(a: &Matrix, b: &Matrix) -> Matrix {
    let norms = |x: &Matrix| -> Vec<f64> { x.column_iter().map(|c| c.norm_squared()).collect() };
    let (norms_a, norms_b) = (norms(a), norms(b));
    let mut distances = a.transpose() * b;
    for (mut column, norm_b) in distances.column_iter_mut().zip(norms_b) {
        for (entry, norm_a) in column.as_mut_slice().iter_mut().zip(&norms_a) {
            let distance = norm_a + norm_b - 2.0 * *entry;
            // Copies of one point must be exactly zero apart, whatever the rounding.
            let rounding = 1e-12 * (norm_a + norm_b);
            *entry = if distance > rounding { distance } else { 0.0 };
        }
    }
    distances
}

/// An R with R·Rᵀ = `square`, which is positive semidefinite.
fn root(square: Matrix) -> Matrix {
    let eigen = square.symmetric_eigen();
    eigen.eigenvectors * Matrix::from_diagonal(&eigen.eigenvalues.map(|e| e.max(0.0).sqrt()))
}

/// A quantile of the distances that are not zero; 1 if all are.
fn positive_quantile(distances: &Matrix, level: f64) -> f64 {
    let positive: Vec<f64> = distances.iter().copied().filter(|&d| d > 0.0).collect();
    match positive.len() {
        0 => 1.0,
        count => nth(&positive, (level * (count - 1) as f64) as usize),
    }
}

/// The value of that rank, counted from 0.
fn nth(values: &[f64], rank: usize) -> f64 {
    let rank = rank.min(values.len() - 1);
    let mut values = values.to_vec();
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// A Bernoulli variable with log-odds z.
struct Bernoulli {
    p: f64,
    ln_p: f64,
    entropy: f64,
}

impl Bernoulli {
    fn new(z: f64) -> Self {
        let tail = (-z.abs()).exp();
        let p = if z >= 0.0 { 1.0 } else { tail } / (1.0 + tail);
        let ln_p = z.min(0.0) - tail.ln_1p();
        let entropy = (1.0 - p) * z - ln_p;
        Self { p, ln_p, entropy }
    }
}
