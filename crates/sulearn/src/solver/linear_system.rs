//! Minimises J(w) = (wᵀGw + 1)/4 − v·w/2 + (λ/2)‖w‖², where G = Σ cᵢ·φᵢ·φᵢᵀ,
//! by solving (G + 2λI)·w = v.

use super::lanczos::Lanczos;
use super::{Certificate, Certified, Problem, Solution, Solver};
use crate::Result;
use crate::linalg::{Matrix, Ridge, axpy, dot, squared_norm};
use crate::loss::Squared;

const NAME: &str = "linear-system";
const MAX_REFINEMENTS: usize = 30;

/// The closed form for the squared loss.
#[derive(Debug, Clone, Copy, Default)]
pub struct LinearSystem;

/// Cannot be named outside this crate, which keeps [`Solver::needs_only_sums`] out of its interface.
#[derive(Debug)]
pub struct Private;

impl Solver<Squared> for LinearSystem {
    fn name(&self) -> &str {
        NAME
    }

    fn solve(&self, _: &Squared, problem: &Problem<'_>) -> Result<Solution> {
        let gram = problem.features.gram(|i| problem.row_weights[i]);
        let system = Quadratic {
            gram,
            label_mean: problem.label_mean.clone(),
        };
        Ok(Solution::new(system.minimise(problem.lambda)))
    }

    fn needs_only_sums(&self, _: Private) -> bool {
        true
    }
}

/// The squared-loss problem, which needs no rows once G and v are known.
pub(crate) struct Quadratic {
    pub gram: Matrix,
    pub label_mean: Vec<f64>,
}

impl Quadratic {
    /// Solves and certifies.
    pub fn solve(&self, lambda: f64) -> Result<Certified> {
        self.certify(lambda, self.minimise(lambda))
    }

    /// The same at each λ, with a factorisation only where one Krylov space does not serve.
    pub fn solve_each(&self, lambdas: &[f64]) -> impl Iterator<Item = Result<Certified>> {
        let least = lambdas.iter().copied().fold(f64::INFINITY, f64::min);
        let shared = (lambdas.len() > 2).then(|| Lanczos::new(&self.gram, &self.label_mean, least));
        lambdas.iter().map(move |&lambda| {
            let found = shared.as_ref().and_then(|shared| shared.solve(lambda));
            let certified = found.and_then(|w| self.certify(lambda, w).ok());
            certified.map_or_else(|| self.solve(lambda), Ok)
        })
    }

    /// With aᵢ = zᵢ/2 the gap's first term vanishes, and its second needs only G.
    fn certify(&self, lambda: f64, weights: Vec<f64>) -> Result<Certified> {
        let residual = self.residual(lambda, &weights);
        let certificate = Certificate {
            objective: (1.0 - dot(&self.label_mean, &weights) - dot(&residual, &weights)) / 4.0,
            gap: (squared_norm(&residual).sqrt() + self.rounding(&weights)).powi(2)
                / (8.0 * lambda),
        };
        Ok(Certified {
            weights,
            certificate: certificate.accept(NAME, lambda)?,
        })
    }

    /// Cholesky, refined while the residual falls.
    fn minimise(&self, lambda: f64) -> Vec<f64> {
        let mut w = vec![0.0; self.label_mean.len()];
        let Some(factor) = Ridge::new(self.gram.clone(), 2.0 * lambda) else {
            return w;
        };
        let mut residual = self.label_mean.clone();
        for step in 0..MAX_REFINEMENTS {
            let before = squared_norm(&residual);
            let mut next = factor.solve(residual);
            axpy(&mut next, 1.0, &w);
            residual = self.residual(lambda, &next);
            if step > 0 && squared_norm(&residual) >= 0.9 * before {
                break;
            }
            w = next;
        }
        w
    }

    /// v − (G + 2λI)·w, which is −2∇J(w).
    fn residual(&self, lambda: f64, w: &[f64]) -> Vec<f64> {
        let rows = self.gram.values().chunks_exact(w.len());
        rows.zip(w)
            .zip(&self.label_mean)
            .map(|((row, own), v)| v - dot(row, w) - 2.0 * lambda * own)
            .collect()
    }

    /// How far the rounding of G itself can move G·w, given |Gⱼₖ| ≤ √(Gⱼⱼ·Gₖₖ).
    fn rounding(&self, w: &[f64]) -> f64 {
        let reach: f64 = self
            .gram
            .diagonal()
            .iter()
            .zip(w)
            .map(|(g, w)| g.abs() * w * w)
            .sum();
        f64::EPSILON * (self.gram.diagonal().iter().sum::<f64>().abs() * reach).sqrt()
    }
}
