//! One problem, many solvers, and a certificate that trusts none of them (sections 5 and 6 of the specification).
//!
//! | Solver | Takes |
//! | --- | --- |
//! | [`LinearSystem`] | squared |
//! | [`Newton`] | any [`SmoothLoss`](crate::loss::SmoothLoss) |
//! | [`InteriorPoint`] | any [`PiecewiseLinear`](crate::loss::PiecewiseLinear) loss |
//!
//! The crates `sulearn-clarabel` and `sulearn-osqp` add two general solvers.

mod backend;
mod certificate;
mod contract;
mod export;
mod hessian;
mod interior_point;
mod linear_system;
mod newton;
mod problem;
mod qp;
mod shortcuts;

pub use certificate::{Certificate, TOLERANCE};
pub use contract::{Certified, Reads, Solution, Solver};
pub use export::Export;
pub use interior_point::InteriorPoint;
pub use linear_system::LinearSystem;
pub use newton::Newton;
pub use problem::Problem;
pub use qp::{Qp, SparseMatrix};

use crate::Result;
use crate::loss::ConvexLoss;
use crate::parallel::in_pool;
pub(crate) use problem::Start;
pub(crate) use shortcuts::path::solve_path;

/// Solves `problem`, and certifies the answer or refuses it.
pub fn solve<L: ConvexLoss>(
    loss: &L,
    solver: &(impl Solver<L> + ?Sized),
    problem: &Problem<'_>,
) -> Result<Certified> {
    in_pool(|| solve_path(loss, solver, problem, &[problem.lambda()]))?.swap_remove(0)
}
