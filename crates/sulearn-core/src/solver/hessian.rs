//! H = λI + Σ cᵢ·φᵢ·φᵢᵀ, for weights cᵢ ≥ 0. What its factorisation would cost decides between that and an iteration.

use super::Problem;
use crate::Result;
use crate::linalg::{Ridge, axpy, conjugate_gradients};
use crate::tuning::size::{MAX_SQUARE, SMALL_SQUARE, SPARSE_COST, SQUARE_OVER_ROWS};
use crate::tuning::solver::{CHEAP_FACTORISATION, PRODUCT_SPEED};

/// The cost of forming and factorising H.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Factorisation {
    Cheap,
    /// It takes as long as this many passes over the rows.
    Dear(f64),
    /// The matrix would be far larger than the rows.
    TooLarge,
}

impl Problem<'_> {
    pub(super) fn factorisation(&self) -> Factorisation {
        let [n, d, stored] =
            [self.rows(), self.dim(), self.features.mean_stored()].map(|k| k as f64);
        let fits = self.dim() <= SMALL_SQUARE || d * d <= SQUARE_OVER_ROWS as f64 * n * stored;
        let sparse_pass = SPARSE_COST as f64 * (n * stored + d) / 2.0;
        let (gram, pass) = match self.features.is_sparse() {
            true => (n * stored * stored, sparse_pass),
            false => (n * d * d / PRODUCT_SPEED, n * d),
        };
        match (gram + d.powi(3) / 3.0 / PRODUCT_SPEED) / pass {
            _ if !fits || self.dim() > MAX_SQUARE => Factorisation::TooLarge,
            passes if passes < CHEAP_FACTORISATION => Factorisation::Cheap,
            passes => Factorisation::Dear(passes),
        }
    }

    /// The factor of H, unless rounding leaves it none.
    pub(super) fn factorise(&self, c: impl Fn(usize) -> f64 + Sync) -> Result<Option<Ridge>> {
        let gram = self.features.gram(c, &self.stage)?;
        Ridge::factorise(&gram, self.lambda, &self.stage)
    }
}

/// H, held with no matrix.
pub(super) struct ImplicitHessian<'p> {
    problem: &'p Problem<'p>,
    c: Vec<f64>,
    /// The preconditioner.
    scale: Vec<f64>,
}

impl<'p> ImplicitHessian<'p> {
    pub fn new(problem: &'p Problem<'p>, c: impl Fn(usize) -> f64) -> Self {
        let c = Vec::from_iter((0..problem.rows()).map(c));
        let mut scale = problem.features.gram_diagonal(&c);
        // With more columns than rows, most eigenvalues are exactly λ, and any scaling would spread them out.
        if scale.iter().filter(|&&sum| sum > 0.0).count() > problem.rows() {
            scale.fill(1.0);
        }
        for sum in &mut scale {
            *sum = 1.0 / (sum.max(0.0) + problem.lambda);
        }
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
