//! The paper's estimator: minimise the unbiased risk plus (λ/2)‖w‖², and certify the answer.

mod linear;
mod sums;
pub(crate) mod supervision;

pub use sums::Sums;

use std::time::Instant;

use rayon::prelude::*;

use crate::data::shuffle::{self, FOLDS};
use crate::error::check_lambda;
use crate::linalg::Row;
use crate::loss::ConvexLoss;
use crate::model::{Linear, Model, Scaling, checked_dim, map_rows, middle};
use crate::parallel::in_pool;
use crate::solver::{Certificate, Solver};
use crate::{Classifier, Error, Monitor, Result, Rows, Sample, Scale};
use linear::{Folds, Trainer, Trial};
use supervision::{Part, Supervision};

const DEFAULT_LAMBDAS: [f64; 7] = [1e1, 1e0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5];
/// Held-out risks closer than this differ by rounding, and count as a tie.
const TIE: f64 = 1e-12;

/// The unbiased estimator, for any loss, solver and model. For the built-in ones by name, see [`fit`](crate::fit()).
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
    pub(crate) solve_seconds: f64,
}

impl<L: ConvexLoss, S: Solver<L>> Unbiased<L, S> {
    /// A linear model on standard scaling, with λ cross-validated over 10, 1, …, 1e-5.
    pub fn new(loss: L, solver: S) -> Self {
        let lambdas = DEFAULT_LAMBDAS.into();
        Self {
            loss,
            solver,
            model: Linear,
            scale: Scale::Standard,
            lambdas,
            seed: 0,
            monitor: Monitor::default(),
        }
    }
}

impl<L: ConvexLoss, S: Solver<L>, M: Model + Clone + Send> Unbiased<L, S, M> {
    /// Sets the feature map.
    pub fn with_model<N: Model + Clone + Send>(self, model: N) -> Unbiased<L, S, N> {
        let Self {
            loss,
            solver,
            scale,
            lambdas,
            seed,
            monitor,
            ..
        } = self;
        Unbiased {
            loss,
            solver,
            model,
            scale,
            lambdas,
            seed,
            monitor,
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
        Self {
            lambdas: descending(lambdas, &DEFAULT_LAMBDAS),
            ..self
        }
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
        self.train(
            &Supervision::from_labels(points.into(), labels)?,
            self.model.clone(),
        )
    }

    pub(crate) fn train<N: Model + Clone + Send>(
        &self,
        data: &Supervision<'_>,
        model: N,
    ) -> Result<UnbiasedFit<N>> {
        in_pool(|| {
            if !model.is_identity() {
                return self.train_mapped(data, |_| Ok(vec![model]));
            }
            let folds = self.folds(data, 1)?;
            let started = Instant::now();
            let trainer = Trainer::new(&self.loss, &self.solver, data, self.scale, folds.as_ref())?;
            let summed = started.elapsed();
            let stage = self
                .monitor
                .stage("cross-validating", FOLDS * self.lambdas.len());
            let trials = folds.map(|folds| trainer.cross_validate(&folds, &self.lambdas, &stage));
            let trials = trials.transpose()?.unwrap_or_default();
            self.finish(
                &trainer,
                trials,
                trainer.scaling.clone(),
                model,
                Instant::now() - summed,
            )
        })
    }

    /// Chooses among the `candidates` for the learned scaling, by storing the features of each in turn.
    pub(crate) fn train_mapped<N: Model + Clone>(
        &self,
        data: &Supervision<'_>,
        candidates: impl FnOnce(&Scaling) -> Result<Vec<N>>,
    ) -> Result<UnbiasedFit<N>> {
        for part in &data.parts[data.reference..] {
            part.moments(data.dim, false)?;
        }
        let scaling = data.scaling(self.scale)?;
        let mut models = candidates(&scaling)?;
        if self.lambdas.len() == 1 && data.check_foldable().is_err() {
            models = vec![middle(models)];
        }
        let (mut chosen, mut trials) = (0, Vec::new());
        if let Some(folds) = self.folds(data, models.len())? {
            let stage = self.monitor.stage(
                "cross-validating",
                FOLDS * self.lambdas.len() * models.len(),
            );
            for (index, model) in models.iter().enumerate() {
                let tried = with_features(data, model, &scaling, |mapped| {
                    let trainer =
                        Trainer::new(&self.loss, &self.solver, mapped, Scale::None, Some(&folds))?;
                    trainer.cross_validate(&folds, &self.lambdas, &stage)
                })?;
                if index == 0 || least_risk(&tried) < least_risk(&trials) - TIE {
                    (chosen, trials) = (index, tried);
                }
            }
        }
        let (model, started) = (models.swap_remove(chosen), Instant::now());
        with_features(data, &model, &scaling, |mapped| {
            let trainer = Trainer::new(&self.loss, &self.solver, mapped, Scale::None, None)?;
            self.finish(&trainer, trials, scaling.clone(), model.clone(), started)
        })
    }

    /// Folds, if there is anything to choose.
    fn folds(&self, data: &Supervision<'_>, models: usize) -> Result<Option<Folds>> {
        self.lambdas.iter().copied().try_for_each(check_lambda)?;
        if models * self.lambdas.len() == 1 {
            return Ok(None);
        }
        data.check_foldable()?;
        Ok(Some(
            data.parts
                .par_iter()
                .map(|part| shuffle::folds(&part.rows, part.unit, self.seed))
                .collect(),
        ))
    }

    /// The final fit, at the largest λ that has the least held-out risk.
    fn finish<N>(
        &self,
        trainer: &Trainer<'_, L, S>,
        mut trials: Vec<Result<Trial>>,
        scaling: Scaling,
        model: N,
        started: Instant,
    ) -> Result<UnbiasedFit<N>> {
        let risks = trials
            .iter()
            .map(|trial| trial.as_ref().ok().map(|trial| trial.risk));
        let validation: Vec<_> = self.lambdas.iter().copied().zip(risks).collect();
        let least = least_risk(&trials);
        let best = validation
            .iter()
            .position(|(_, risk)| risk.is_some_and(|risk| risk <= least + TIE))
            .unwrap_or(0);
        let start = if trials.is_empty() {
            None
        } else {
            Some(trials.swap_remove(best)?.start)
        };
        let lambda = self.lambdas[best];
        let certified = trainer.fit(lambda, start, &self.monitor.stage("solving", 1))?;
        Ok(UnbiasedFit {
            classifier: Classifier {
                scaling,
                model,
                weights: certified.weights,
                log_odds: false,
            },
            lambda,
            certificate: certified.certificate,
            validation,
            solve_seconds: started.elapsed().as_secs_f64(),
        })
    }
}

/// The distinct `lambdas`, largest first, or `default` if there are none.
pub(crate) fn descending(lambdas: &[f64], default: &[f64]) -> Vec<f64> {
    let mut lambdas = if lambdas.is_empty() { default } else { lambdas }.to_vec();
    lambdas.sort_by(|a, b| b.total_cmp(a));
    lambdas.dedup();
    lambdas
}

fn least_risk(trials: &[Result<Trial>]) -> f64 {
    trials
        .iter()
        .flatten()
        .map(|trial| trial.risk)
        .fold(f64::INFINITY, f64::min)
}

/// Runs `work` on the same supervision, with each row replaced by its features.
fn with_features<T>(
    data: &Supervision<'_>,
    model: &dyn Model,
    scaling: &Scaling,
    work: impl FnOnce(&Supervision<'_>) -> Result<T>,
) -> Result<T> {
    let dim = checked_dim(model, data.dim)?;
    let stored: Vec<Vec<f64>> = data
        .parts
        .iter()
        .map(|part| map_rows(model, scaling, &part.rows))
        .collect::<Result<_>>()?;
    if stored.iter().flatten().any(|x| !x.is_finite()) {
        return Err(Error::Overflow {
            what: "model's features",
        });
    }
    let parts = data.parts.iter().zip(&stored).map(|(part, features)| Part {
        rows: Row::all(features, dim),
        weights: part.weights.clone(),
        ..*part
    });
    work(&Supervision {
        parts: parts.collect(),
        dim,
        ..*data
    })
}
