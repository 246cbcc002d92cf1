//! The duality gap (clause 6.1) and the accuracy that it certifies (clause 6.2). For any slopes aᵢ in the
//! domain of e*, with zᵢ = w·φᵢ and r = λw − v/2 + Σ qᵢ·aᵢ·φᵢ:
//!
//! ```text
//! J(w) − J* ≤ Σ qᵢ·(e(zᵢ) + e*(aᵢ) − aᵢ·zᵢ) + ‖r‖²/(2λ)
//! ```
//!
//! That holds of exact z and r, so bounds on their rounding are added. If each score is within δ, a row's term
//! is within δ·(|aᵢ| + e′(|zᵢ| + δ)), since e is even and convex. Where those bounds are what keeps the gap open,
//! the sums are taken again with twice the digits.

use std::iter::zip;

use super::{Problem, Solution};
use crate::error::check_len;
use crate::linalg::{
    Compensated, Matrix, Tally, dot, gamma, gamma_of_dot, squared_norm, vectorised,
};
use crate::loss::ConvexLoss;
use crate::tuning::size::SMALL_TABLE;
use crate::tuning::solver::{AIM, CELLS_PER_VALUE};
use crate::{Error, Result};

/// An answer is certified when its gap is at most this times max(1, |J|).
pub const TOLERANCE: f64 = 1e-6;

/// How far from the optimum an answer can be.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Certificate {
    /// J(w).
    pub objective: f64,
    /// A bound on J(w) − J*.
    pub gap: f64,
}

impl Certificate {
    /// The gap over max(1, |J|); infinite if either is not finite. J can be as large as 1/λ.
    pub fn relative_gap(&self) -> f64 {
        if self.objective.is_finite() && self.gap.is_finite() {
            self.gap / self.objective.abs().max(1.0)
        } else {
            f64::INFINITY
        }
    }

    pub(crate) fn accept(self, solver: &str, lambda: f64) -> Result<Self> {
        match self.relative_gap() {
            gap if gap <= TOLERANCE => Ok(self),
            gap => Err(Error::NotCertified {
                solver: solver.into(),
                lambda,
                gap,
            }),
        }
    }
}

/// How sums are taken.
#[derive(Clone, Copy, PartialEq)]
enum Precision {
    Working,
    Doubled,
}

/// A certificate, and what its gap would be if nothing were rounded.
struct Bound {
    certificate: Certificate,
    bare_gap: f64,
}

/// What the gap needs of the rows.
#[derive(Default)]
struct RowSums {
    /// Σ qᵢ·e(zᵢ).
    even: f64,
    /// The gap's first term,
    slack: f64,
    /// and the same sum of its parts' sizes.
    size: f64,
    /// Σ qᵢ·|aᵢ|.
    slopes: f64,
    /// The greatest |zᵢ|.
    farthest: f64,
}

impl RowSums {
    fn add(&mut self, loss: &impl ConvexLoss, q: f64, z: f64, a: f64) {
        let (e, conjugate) = (loss.even(z.abs()), loss.conjugate(a));
        self.even += q * e;
        // Never negative but for rounding or a wrong conjugate, and neither may shrink the gap.
        self.slack += q * (e + conjugate - a * z).abs();
        self.size += q * (e.abs() + conjugate.abs() + (a * z).abs());
        self.slopes += q * a.abs();
        self.farthest = self.farthest.max(z.abs());
    }
}

impl Tally for RowSums {
    fn merge(self, other: Self) -> Self {
        Self {
            even: self.even + other.even,
            slack: self.slack + other.slack,
            size: self.size + other.size,
            slopes: self.slopes + other.slopes,
            farthest: self.farthest.max(other.farthest),
        }
    }
}

impl Problem<'_> {
    /// The objective and gap at `solution`. Its own slopes and the subgradients at w are both tried,
    /// since each is loose at times.
    ///
    /// The gap allows for rounding, given that the loss's own functions are right to a few units in the last place.
    /// A problem that holds only [sums](super::Reads::SUMS) is that of the squared loss.
    pub fn certify(&self, loss: &impl ConvexLoss, solution: &Solution) -> Result<Certificate> {
        let found = solution.weights.len();
        check_len("weights from the solver", self.dim(), found)?;
        let bound = self.bound(loss, solution, Precision::Working)?;
        let (certificate, bare_gap) = (bound.certificate, bound.bare_gap);
        let size = certificate.objective.abs().max(1.0);
        let mostly_rounding = certificate.gap - bare_gap > bare_gap.max(AIM * size);
        let affordable = self.dim() <= CELLS_PER_VALUE * self.features.mean_stored()
            || self.rows().saturating_mul(self.dim()) <= CELLS_PER_VALUE * SMALL_TABLE;
        if mostly_rounding && affordable {
            return Ok(self.bound(loss, solution, Precision::Doubled)?.certificate);
        }
        Ok(certificate)
    }

    fn bound(
        &self,
        loss: &impl ConvexLoss,
        solution: &Solution,
        precision: Precision,
    ) -> Result<Bound> {
        let w = &solution.weights;
        if self.rows() == 0 {
            return Ok(self.bound_from_sums(self.gram_matrix()?, w, precision));
        }
        let mut best = self.bound_from_rows(loss, w, |_, z| loss.slope(z), precision)?;
        if let Some(slopes) = &solution.slopes {
            check_len("slopes from the solver", self.rows(), slopes.len())?;
            let other = self.bound_from_rows(loss, w, |i, _| slopes[i], precision)?;
            best.certificate.gap = best.certificate.gap.min(other.certificate.gap);
            best.bare_gap = best.bare_gap.min(other.bare_gap);
        }
        Ok(best)
    }

    fn bound_from_rows(
        &self,
        loss: &impl ConvexLoss,
        w: &[f64],
        slope: impl Fn(usize, f64) -> f64 + Sync,
        precision: Precision,
    ) -> Result<Bound> {
        let (features, reach) = (&self.features, self.reach());
        let row = |i: usize, z: f64, sums: &mut RowSums| {
            let a = slope(i, z);
            sums.add(loss, self.q[i], z, a);
            a
        };
        let score_size = sum_of_sizes(w, reach);
        let (sums, r, delta, gamma_of_r) = if precision == Precision::Working {
            let weight = |i: usize, z, _: &mut (), sums: &mut _| self.q[i] * row(i, z, sums);
            let (sums, pull) = features.pass(Some(w), &mut vec![(); self.rows()], weight);
            let r = self.plus_penalty_gradient(pull, w);
            let delta = features.score_error(w, score_size);
            (sums, r, delta, features.gamma_of_pass())
        } else {
            let (sums, r) = self.compensated_pass(w, &row)?;
            let delta = gamma(1) * sums.farthest + gamma(self.dim()).powi(2) * score_size;
            (sums, r, delta, gamma(2 * self.rows() + 2).powi(2))
        };
        let terms =
            |j: usize| sums.slopes * reach[j] + (self.lambda * w[j]).abs() + self.v[j].abs();
        let r_error = length((0..self.dim()).map(|j| gamma_of_r * terms(j)));
        let steepest = loss.slope(sums.farthest + delta).abs() + gamma(1);
        let row_error = delta * (sums.slopes + steepest) + gamma(8) * (1.0 + sums.size);
        let objective = sums.even + (self.lambda * squared_norm(w) - self.pull_of_labels(w)) / 2.0;
        Ok(self.finish(w, objective, [sums.slack, row_error], &r, r_error))
    }

    /// The rows' sums, and r.
    fn compensated_pass(
        &self,
        w: &[f64],
        row: &dyn Fn(usize, f64, &mut RowSums) -> f64,
    ) -> Result<(RowSums, Vec<f64>)> {
        let penalty = |(&w, &v)| Compensated::default().plus(self.lambda, w).plus(-0.5, v);
        let mut r: Vec<Compensated> = w.iter().zip(&self.v).map(penalty).collect();
        let mut sums = RowSums::default();
        self.visit_rows(|i, phi| {
            let a = row(i, Compensated::dot(w, phi).value(), &mut sums);
            let product = self.q[i] * a;
            let lost = self.q[i].mul_add(a, -product);
            zip(&mut r, phi).for_each(|(r, &x)| *r = r.plus(product, x).plus(lost, x));
        })?;
        Ok((sums, r.into_iter().map(Compensated::value).collect()))
    }

    /// The squared loss. With aᵢ = zᵢ/2 the gap's first term vanishes, and r = (G·w + 2λw − v)/2 needs only G.
    /// G is taken as given, but for an error in the last place of each entry, where |Gⱼₖ| ≤ √(Gⱼⱼ·Gₖₖ).
    fn bound_from_sums(&self, gram: &Matrix, w: &[f64], precision: Precision) -> Bound {
        let columns = 0..self.dim();
        let (twice_r, gamma_of_r) = if precision == Precision::Working {
            (self.residual(gram, w), gamma_of_dot(self.dim()) + gamma(2))
        } else {
            let entry = |j: usize| {
                let sum = Compensated::dot(gram.row(j), w).plus(2.0 * self.lambda, w[j]);
                -sum.plus(-1.0, self.v[j]).value()
            };
            let twice_r = columns.clone().map(entry).collect();
            (twice_r, gamma(self.dim() + 2).powi(2))
        };
        let roots: Vec<f64> = columns.clone().map(|j| gram[(j, j)].abs().sqrt()).collect();
        let score_size = sum_of_sizes(w, &roots);
        let terms =
            |j: usize| roots[j] * score_size + 2.0 * (self.lambda * w[j]).abs() + self.v[j].abs();
        let of_gram = gamma(1)
            * length(roots.iter().copied())
            * length(w.iter().zip(&roots).map(|(w, g)| w * g));
        let r_error = (length(columns.map(|j| gamma_of_r * terms(j))) + of_gram) / 2.0;
        let r: Vec<f64> = twice_r.iter().map(|r| -r / 2.0).collect();
        // J, with G·w = v + 2r − 2λw.
        let objective = (1.0 - self.pull_of_labels(w)) / 4.0 + dot(&r, w) / 2.0;
        self.finish(w, objective, [0.0; 2], &r, r_error)
    }

    /// v·w. The tolerance is relative to J, so cancellation here must not inflate J.
    fn pull_of_labels(&self, w: &[f64]) -> f64 {
        vectorised(
            #[inline(always)]
            || Compensated::dot(&self.v, w).value(),
        )
    }

    /// Puts together the rows' term and r, each with the bound on its error.
    fn finish(
        &self,
        w: &[f64],
        objective: f64,
        [slack, slack_error]: [f64; 2],
        r: &[f64],
        r_error: f64,
    ) -> Bound {
        let objective_error = gamma(self.dim()).powi(2) * sum_of_sizes(w, &self.v);
        // Squares can underflow.
        let r_length = (squared_norm(r) + f64::MIN_POSITIVE).sqrt();
        let column_term = |length: f64| length * length / (2.0 * self.lambda);
        let gap = slack + slack_error + column_term(r_length + r_error) + objective_error;
        Bound {
            certificate: Certificate {
                objective,
                // The sums of terms that are not negative, the gap's own among them.
                gap: gap * (1.0 + gamma(self.rows() + self.dim() + 16)),
            },
            bare_gap: slack + column_term(r_length),
        }
    }
}

/// Σ |aⱼ·bⱼ|.
fn sum_of_sizes(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a * b).abs()).sum()
}

fn length(values: impl Iterator<Item = f64>) -> f64 {
    values.map(|x| x * x).sum::<f64>().sqrt()
}

#[cfg(test)]
mod tests;
