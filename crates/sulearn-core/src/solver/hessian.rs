//! H = λI + Σ cᵢ·φᵢ·φᵢᵀ, for weights cᵢ ≥ 0, held with no matrix.

use super::Problem;
use crate::Result;
use crate::linalg::{axpy, conjugate_gradients};

pub(super) struct ImplicitHessian<'p> {
    problem: &'p Problem<'p>,
    c: Vec<f64>,
    /// The preconditioner.
    scale: Vec<f64>,
}

impl<'p> ImplicitHessian<'p> {
    pub fn new(problem: &'p Problem<'p>, c: Vec<f64>) -> Self {
        let mut scale = problem.features.gram_diagonal(&c);
        // With more columns than rows, most eigenvalues are exactly λ, and any scaling would spread them out.
        if scale.iter().filter(|&&sum| sum > 0.0).count() > problem.rows() {
            scale.fill(1.0);
        }
        scale
            .iter_mut()
            .for_each(|sum| *sum = 1.0 / (sum.max(0.0) + problem.lambda));
        Self { problem, c, scale }
    }

    /// H·x.
    pub fn times(&self, x: &[f64]) -> Vec<f64> {
        let mut image = self.problem.features.gram_times(&self.c, x);
        axpy(&mut image, self.problem.lambda, x);
        image
    }

    /// H⁻¹·b by conjugate gradients, and whether `enough(x, b − H·x)` came to hold within `steps`.
    pub fn solve(
        &self,
        b: Vec<f64>,
        steps: usize,
        enough: impl Fn(&[f64], &[f64]) -> bool,
    ) -> Result<(Vec<f64>, bool)> {
        let stage = &self.problem.stage;
        conjugate_gradients(|x| self.times(x), &self.scale, b, steps, enough, stage)
    }
}
