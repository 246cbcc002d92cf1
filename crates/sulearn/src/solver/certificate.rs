//! The duality gap. For any slopes aᵢ in the domain of e*, with zᵢ = w·φᵢ:
//!
//! ```text
//! J(w) − J* ≤ Σ cᵢ·(e(zᵢ) + e*(aᵢ) − aᵢ·zᵢ) + ‖λw − v/2 + Σ cᵢ·aᵢ·φᵢ‖² / (2λ)
//! ```

use super::{Problem, Solution};
use crate::error::check_len;
use crate::linalg::squared_norm;
use crate::loss::ConvexLoss;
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

impl Problem<'_> {
    /// The objective and gap at `solution`. Its own slopes and the subgradients at w are both tried,
    /// since each is loose at times.
    pub fn certify(&self, loss: &impl ConvexLoss, solution: &Solution) -> Result<Certificate> {
        let w = &solution.weights;
        check_len("weights from the solver", self.dim(), w.len())?;
        let mut best = self.bound(loss, w, |_, z| loss.slope(z));
        if let Some(slopes) = &solution.slopes {
            check_len("slopes from the solver", self.rows(), slopes.len())?;
            best.gap = best.gap.min(self.bound(loss, w, |i, _| slopes[i]).gap);
        }
        Ok(best)
    }

    fn bound(
        &self,
        loss: &impl ConvexLoss,
        w: &[f64],
        slope: impl Fn(usize, f64) -> f64 + Sync,
    ) -> Certificate {
        let ([even, slack], sum) = self.features.pass(
            Some(w),
            &mut vec![(); self.rows()],
            |i, z, (), sums: &mut [f64; 2]| {
                let (c, e, a) = (self.row_weights[i], loss.even(z.abs()), slope(i, z));
                sums[0] += c * e;
                // Never negative but for rounding or a wrong conjugate, and neither may shrink the gap.
                sums[1] += c * (e + loss.conjugate(a) - a * z).abs();
                c * a
            },
        );
        let residual = self.plus_penalty_gradient(sum, w);
        Certificate {
            objective: even + self.penalty(w),
            gap: slack + squared_norm(&residual) / (2.0 * self.lambda),
        }
    }
}
