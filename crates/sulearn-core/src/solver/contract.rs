//! What a solver is asked for, and what it answers.

use std::marker::PhantomData;

use super::{Certificate, Problem};
use crate::Result;
use crate::loss::Squared;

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

    /// What it reads of a problem: by default, the rows.
    fn reads(&self) -> Reads<L> {
        Reads::ROWS
    }
}

/// What a solver for the loss `L` reads of a [`Problem`].
#[derive(Debug)]
pub struct Reads<L>(bool, PhantomData<fn(&L)>);

impl<L> Reads<L> {
    /// The rows, and anything else.
    pub const ROWS: Self = Self(false, PhantomData);

    pub(crate) fn only_sums(&self) -> bool {
        self.0
    }
}

impl Reads<Squared> {
    /// Only λ, v and [`Problem::gram`], which is all that the squared loss depends on. Such a solver may be handed
    /// a problem with no rows, whose sums were shared among folds.
    pub const SUMS: Self = Self(true, PhantomData);
}

impl<L, S: Solver<L> + ?Sized> Solver<L> for Box<S> {
    fn name(&self) -> &str {
        (**self).name()
    }

    fn solve(&self, loss: &L, problem: &Problem<'_>) -> Result<Solution> {
        (**self).solve(loss, problem)
    }

    fn reads(&self) -> Reads<L> {
        (**self).reads()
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
    pub fn with_slopes(mut self, slopes: Vec<f64>) -> Self {
        self.slopes = Some(slopes);
        self
    }
}

/// Weights within [`TOLERANCE`](super::TOLERANCE) of the optimum.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Certified {
    /// w.
    pub weights: Vec<f64>,
    /// The proof of it.
    pub certificate: Certificate,
    /// The solver's dual slopes, which that proof may rest on.
    pub slopes: Option<Vec<f64>>,
}
