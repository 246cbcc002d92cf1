//! Solving (G + λI)·x = b for a positive semidefinite G.

use faer::linalg::solvers::{Llt, Solve};
use faer::{MatMut, Side};

use super::Matrix;

/// The Cholesky factor of G + λI.
pub(crate) struct Ridge(Llt<f64>);

impl Ridge {
    /// Where rounding makes the matrix indefinite, its diagonal grows by the least relative amount
    /// that mends it. Callers iterate on true residuals, so that costs steps but not accuracy.
    pub fn new(mut gram: Matrix, lambda: f64) -> Option<Self> {
        let diagonal = gram.diagonal();
        [0.0, 1e-15, 1e-14, 1e-13, 1e-11, 1e-8]
            .into_iter()
            .find_map(|jitter| {
                for (j, g) in diagonal.iter().enumerate() {
                    gram[(j, j)] = (g + lambda) * (1.0 + jitter);
                }
                gram.view().transpose().llt(Side::Lower).ok().map(Self)
            })
    }

    /// (G + λI)⁻¹·b.
    pub fn solve(&self, mut b: Vec<f64>) -> Vec<f64> {
        let dim = b.len();
        self.0
            .solve_in_place(MatMut::from_column_major_slice_mut(&mut b, dim, 1));
        b
    }
}
