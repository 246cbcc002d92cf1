//! The paper's estimator: minimise the unbiased risk plus (λ/2)‖w‖², and certify the answer.
//!
//! | File | Clauses of the specification |
//! | --- | --- |
//! | `supervision` | 1.2 to 1.6: the groups U, S and D, each with its term in the risk |
//! | `objective` | 5.2: the qᵢ and v that a solver is handed |
//! | `selection` | 8.1 to 8.3: the folds, and the λ that they choose |
//! | `training` | 5.1: all of these in order |
//! | `sums` | 5.6 |

mod objective;
mod selection;
mod sums;
mod supervision;
mod training;

pub use sums::Sums;
pub use supervision::Supervision;

use crate::loss::ConvexLoss;
use crate::model::{Linear, Model};
use crate::solver::{Certificate, Export, Solver};
use crate::tuning::selection::LAMBDAS;
use crate::{Classifier, Monitor, Result, Rows, Sample, Scale};

/// The unbiased estimator, for any loss, solver and model. For the built-in ones by name, see `sulearn::fit`.
///
/// A loss that breaks ℓ(z) − ℓ(−z) = −z does not compile, and neither does a solver that cannot take the loss.
#[derive(Debug, Clone)]
pub struct Unbiased<L, S, M = Linear> {
    loss: L,
    solver: S,
    model: M,
    scale: Scale,
    lambdas: Vec<f64>,
    seed: u64,
    monitor: Monitor,
    export: bool,
}

/// A certified classifier, and how its λ was chosen.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct UnbiasedFit<M = Linear> {
    /// The classifier.
    pub classifier: Classifier<M>,
    /// The λ used.
    pub lambda: f64,
    /// The objective, and how far from its minimum it can be.
    pub certificate: Certificate,
    /// Each λ tried, largest first, with its held-out risk: none if a fold could not be certified.
    pub validation: Vec<(f64, Option<f64>)>,
    /// The final problem and its answer, after [`Unbiased::with_export`].
    pub export: Option<Export>,
    /// The time of the final fit, from features to weights.
    pub solve_seconds: f64,
}

impl<L: ConvexLoss, S: Solver<L>> Unbiased<L, S> {
    /// A linear model on standard scaling, with λ cross-validated over 10, 1, …, 1e-5.
    pub fn new(loss: L, solver: S) -> Self {
        Self {
            loss,
            solver,
            model: Linear,
            scale: Scale::Standard,
            lambdas: LAMBDAS.into(),
            seed: 0,
            monitor: Monitor::default(),
            export: false,
        }
    }
}

impl<L: ConvexLoss, S: Solver<L>, M: Model + Clone + Send> Unbiased<L, S, M> {
    /// Sets the feature map.
    pub fn with_model<N: Model + Clone + Send>(self, model: N) -> Unbiased<L, S, N> {
        Unbiased {
            model,
            loss: self.loss,
            solver: self.solver,
            scale: self.scale,
            lambdas: self.lambdas,
            seed: self.seed,
            monitor: self.monitor,
            export: self.export,
        }
    }

    /// Sets how columns are scaled.
    #[must_use]
    pub fn with_scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// One λ is used as it is; several are cross-validated; none means the default grid.
    #[must_use]
    pub fn with_lambdas(self, lambdas: &[f64]) -> Self {
        let lambdas = descending(lambdas, &LAMBDAS);
        Self { lambdas, ..self }
    }

    /// Sets the seed of the folds.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets who hears of progress.
    #[must_use]
    pub fn with_monitor(self, monitor: Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// Sets whether a fit keeps its final problem and answer, for the proved checker of the specification.
    #[must_use]
    pub fn with_export(self, export: bool) -> Self {
        Self { export, ..self }
    }

    /// Fits on pairs, where `prior` is the share of class +1. λ is chosen by the held-out 0-1 risk.
    pub fn fit(&self, sample: &Sample<'_>, prior: f64) -> Result<UnbiasedFit<M>> {
        let data = Supervision::from_pairs(sample, prior)?;
        self.train(&data, self.model.clone())
            .map_err(|error| sample.explain(error))
    }

    /// Fits on labels, where `true` is class +1. λ is chosen by the held-out loss.
    pub fn fit_labeled<'a>(
        &self,
        points: impl Into<Rows<'a>>,
        labels: &[bool],
    ) -> Result<UnbiasedFit<M>> {
        let data = Supervision::from_labels(points.into(), labels)?;
        self.train(&data, self.model.clone())
    }

    /// Fits on soft labels: each point's probability of class +1, with any row weights. λ is chosen by the held-out loss.
    pub fn fit_probabilities<'a>(
        &self,
        points: impl Into<Rows<'a>>,
        probabilities: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<UnbiasedFit<M>> {
        let points = points.into();
        points.check_finite("labeled points")?;
        let (rows, dim) = (points.to_vec(), points.dim());
        let data = Supervision::from_rows_and_probabilities(rows, dim, probabilities, weights)?;
        self.train(&data, self.model.clone())
    }
}

/// The distinct `lambdas`, largest first, or `default` if there are none.
pub fn descending(lambdas: &[f64], default: &[f64]) -> Vec<f64> {
    let mut lambdas = if lambdas.is_empty() { default } else { lambdas }.to_vec();
    lambdas.sort_by(|a, b| b.total_cmp(a));
    lambdas.dedup();
    lambdas
}
