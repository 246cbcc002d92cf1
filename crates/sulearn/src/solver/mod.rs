//! One problem, many solvers, and a certificate that trusts none of them.
//!
//! | Solver | Takes | Needs |
//! | --- | --- | --- |
//! | [`LinearSystem`] | squared | |
//! | [`Newton`] | any [`SmoothLoss`](crate::loss::SmoothLoss) | |
//! | [`InteriorPoint`] | any [`PiecewiseLinear`](crate::loss::PiecewiseLinear) loss | |
//! | `Clarabel` | any [`QpLoss`](crate::loss::QpLoss), and logistic | the default feature `clarabel` |
//! | `Osqp` | any [`QpLoss`](crate::loss::QpLoss) | the feature `osqp`, and CMake |

mod certificate;
#[cfg(feature = "clarabel")]
mod clarabel;
mod interior_point;
mod lanczos;
pub(crate) mod linear_system;
mod newton;
#[cfg(feature = "osqp")]
mod osqp;
mod path;
mod problem;
mod qp;
mod screen;
mod span;

#[cfg(feature = "clarabel")]
pub use self::clarabel::Clarabel;
#[cfg(feature = "osqp")]
pub use self::osqp::Osqp;
pub use certificate::{Certificate, TOLERANCE};
pub use interior_point::InteriorPoint;
pub use linear_system::LinearSystem;
pub use newton::Newton;
pub use problem::Problem;
pub use qp::{Qp, SparseMatrix};

use crate::Result;
use crate::loss::ConvexLoss;
use crate::parallel::in_pool;
pub(crate) use path::{Start, solve_path};

/// The relative gap at which our solvers stop, which costs a step or two more than [`TOLERANCE`].
pub(crate) const AIM: f64 = 1e-8;
/// The same for the fits of cross-validation, whose weights nobody sees.
pub(crate) const FOLD_AIM: f64 = TOLERANCE / 2.0;

/// A way to minimise a [`Problem`] for the loss `L`.
#[diagnostic::on_unimplemented(
    message = "the solver `{Self}` cannot take the loss `{L}`",
    note = "`LinearSystem` takes `Squared`, `Newton` takes smooth losses, and `InteriorPoint` takes `DoubleHinge`"
)]
pub trait Solver<L>: Sync {
    /// The name to use in errors.
    fn name(&self) -> &str;

    /// The best answer that it can find. The caller certifies it, so it need not be a good one.
    fn solve(&self, loss: &L, problem: &Problem<'_>) -> Result<Solution>;

    /// Lets [`LinearSystem`] work from sums that are shared among folds.
    #[doc(hidden)]
    fn needs_only_sums(&self, _: linear_system::Private) -> bool {
        false
    }
}

impl<L, S: Solver<L> + ?Sized> Solver<L> for Box<S> {
    fn name(&self) -> &str {
        (**self).name()
    }

    fn solve(&self, loss: &L, problem: &Problem<'_>) -> Result<Solution> {
        (**self).solve(loss, problem)
    }

    fn needs_only_sums(&self, private: linear_system::Private) -> bool {
        (**self).needs_only_sums(private)
    }
}

/// A solver's answer, not yet certified.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// w.
    pub weights: Vec<f64>,
    /// The dual slopes aᵢ, one for each row. A loss with kinks can rarely be certified without them.
    pub slopes: Option<Vec<f64>>,
}

impl Solution {
    /// An answer with no dual slopes.
    pub fn new(weights: Vec<f64>) -> Self {
        Self {
            weights,
            slopes: None,
        }
    }

    /// Adds the dual slopes.
    #[must_use]
    pub fn with_slopes(self, slopes: Vec<f64>) -> Self {
        Self {
            slopes: Some(slopes),
            ..self
        }
    }
}

/// Weights within [`TOLERANCE`] of the optimum.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Certified {
    /// w.
    pub weights: Vec<f64>,
    /// The proof of it.
    pub certificate: Certificate,
}

/// Solves `problem`, and certifies the answer or refuses it.
pub fn solve<L: ConvexLoss>(
    loss: &L,
    solver: &(impl Solver<L> + ?Sized),
    problem: &Problem<'_>,
) -> Result<Certified> {
    in_pool(|| solve_path(loss, solver, problem, &[problem.lambda()]))?.swap_remove(0)
}

/// The best of a backend's attempts, which stop once one is certified with room to spare.
#[cfg(any(feature = "clarabel", feature = "osqp"))]
fn best_attempt(
    loss: &impl ConvexLoss,
    problem: &Problem<'_>,
    attempts: impl Iterator<Item = Option<Solution>>,
) -> Result<Solution> {
    let mut best = (f64::INFINITY, Solution::new(vec![0.0; problem.dim()]));
    for attempt in attempts {
        problem.poll()?;
        let Some(solution) = attempt else { continue };
        let gap = problem.certify(loss, &solution)?.relative_gap();
        if gap < best.0 {
            best = (gap, solution);
        }
        if best.0 <= TOLERANCE / 2.0 {
            break;
        }
    }
    Ok(best.1)
}
