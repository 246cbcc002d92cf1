//! Everything that a caller can choose by name.

use serde::{Deserialize, Serialize};

use crate::error::{check_lambda, check_limit, check_prior, check_uneven_prior};
use crate::names::{Design, Estimator, LossName, ModelName, Scale, SolverName};
use crate::{Column, Error, Monitor, Result};

/// The most classes that a fit takes.
pub(crate) const MOST_CLASSES: usize = 30;
/// The most joint draws that a fit keeps.
const MOST_DRAWS: usize = 1000;

/// Settings for `sulearn::fit`. Start from the default and set fields; `None` means "choose for me".
///
/// The command and Python fill in this same value through serde, by its fields' names.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// By default the likelihood, unless a loss or a solver is named.
    pub estimator: Option<Estimator>,
    /// With the likelihood, naming one fits the classifier to the posterior. By default squared, or the double hinge for the interior-point solver.
    pub loss: Option<LossName>,
    /// The solver of that loss. By default the first of [`LossName::solvers`].
    pub solver: Option<SolverName>,
    /// The share of class +1. When it is estimated, +1 is the larger class.
    pub prior: Option<f64>,
    /// One λ is used as it is; several are cross-validated; none means the estimator's own grid.
    pub lambdas: Vec<f64>,
    /// The feature map.
    pub model: ModelName,
    /// How columns are scaled.
    pub scale: Scale,
    /// How the pairs were collected.
    pub design: Option<Design>,
    /// Fixes the folds, the sampler, the kernel centres and any subsample.
    pub seed: u64,
    /// Whether to give an [`Assessment`](crate::Assessment) even where the fit does not need one.
    pub assess: bool,
    /// Progress and cancellation.
    #[serde(skip)]
    pub monitor: Monitor,
    /// The number of classes, 2 by default. More need the likelihood, which can also choose it from held-out pairs.
    pub n_classes: Option<usize>,
    /// The user's columns, for controls and messages. By default each value of a point is one.
    #[serde(skip)]
    pub columns: Vec<Column>,
    /// The columns, from 0, that partners share anyway. Only agreement beyond them counts. They stay features.
    pub controls: Vec<usize>,
    /// Whether the likelihood finds such columns itself, where `controls` names none. By default it does.
    pub find_controls: bool,
    /// The least number of joint draws of the classes that [`Fit::posterior`](crate::Fit::posterior) holds.
    pub draws: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            estimator: None,
            loss: None,
            solver: None,
            prior: None,
            lambdas: Vec::new(),
            model: ModelName::default(),
            scale: Scale::default(),
            design: None,
            seed: 0,
            assess: true,
            monitor: Monitor::default(),
            n_classes: Some(2),
            columns: Vec::new(),
            controls: Vec::new(),
            find_controls: true,
            draws: 20,
        }
    }
}

impl Options {
    /// Finds every fault that does not depend on the data.
    pub fn validate(&self) -> Result<()> {
        self.lambdas.iter().copied().try_for_each(check_lambda)?;
        self.n_classes.map_or(Ok(()), check_classes)?;
        check_limit("draws", self.draws, MOST_DRAWS)?;
        let is_unbiased = self.chosen_estimator() == Estimator::Unbiased;
        let has_two = self.n_classes == Some(2);
        let fault = if is_unbiased && !has_two {
            "the unbiased estimator has two classes only: for more, use the likelihood estimator, with no loss or solver"
        } else if is_unbiased && !self.controls.is_empty() {
            "the unbiased estimator cannot allow for controls: use the likelihood estimator, with no loss or solver"
        } else if !has_two && self.prior.is_some() {
            "a prior is the share of one of two classes: leave it out, or ask for two"
        } else if !has_two && self.is_convex() {
            "a loss and a solver train a classifier of two classes only: leave them out, or ask for two"
        } else {
            self.backend(LossName::Squared)?;
            return match self.prior {
                Some(prior) if is_unbiased => check_uneven_prior(prior),
                prior => prior.map_or(Ok(()), check_prior),
            };
        };
        Err(Error::option(fault))
    }

    /// Whether the fit needs only `Sums`, so that it can run as a `Stream`.
    pub fn can_stream(&self) -> bool {
        self.chosen_estimator() == Estimator::Unbiased
            && self.model == ModelName::Linear
            && self.scale != Scale::TfIdf
            && self.backend(LossName::Squared) == Ok((LossName::Squared, SolverName::LinearSystem))
    }

    /// Whether a loss or a solver is named, so that the classifier is a certified convex fit.
    pub fn is_convex(&self) -> bool {
        self.loss.is_some() || self.solver.is_some()
    }

    /// The estimator that is meant: the one named, or else the paper's if a loss or a solver is. No other code decides this.
    pub fn chosen_estimator(&self) -> Estimator {
        let implied = self.is_convex().then_some(Estimator::Unbiased);
        self.estimator.or(implied).unwrap_or(Estimator::Likelihood)
    }

    /// The loss and its solver. With no loss named, `usual` is taken if the solver can take it.
    pub fn backend(&self, usual: LossName) -> Result<(LossName, SolverName)> {
        let suits = |loss: &LossName| self.solver.is_none_or(|s| loss.solvers().contains(&s));
        let implied = [usual].iter().chain(LossName::ALL).copied().find(suits);
        let loss = self.loss.or(implied).unwrap_or(usual);
        let solver = self.solver.unwrap_or(loss.solvers()[0]);
        let mismatch = Error::SolverMismatch { loss, solver };
        suits(&loss).then_some((loss, solver)).ok_or(mismatch)
    }
}

fn check_classes(k: usize) -> Result<()> {
    if k < 2 {
        let fault = format!("the number of classes is {k}: give 2 or more");
        return Err(Error::option(fault));
    }
    check_limit("classes", k, MOST_CLASSES)
}
