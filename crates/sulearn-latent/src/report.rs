//! What a fit says about itself.

use serde::{Deserialize, Serialize};

use crate::names::{Design, Estimator, LossName, SolverName, Verdict};
use crate::{
    ClassCount, Classifier, Coefficient, Convergence, KnownRows, Posterior, Profile, Share,
    SharedColumn, Subgroup,
};
use sulearn_core::model::Builtin;

/// A classifier with its report.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Fit<M = Builtin> {
    /// The classifier.
    pub classifier: Classifier<M>,
    /// How it was fitted, and whether to trust it.
    pub report: Report,
    /// What the likelihood infers of each row and pair. It points to people, so keep it as safe as the data.
    pub posterior: Option<Posterior>,
}

/// The settings that a fit used, and what it found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The estimator.
    pub estimator: Estimator,
    /// The penalty λ. For the sampled classifier, the typical precision of a weight's prior over the number of pairs.
    pub lambda: f64,
    /// The share of class +1, given or estimated.
    pub prior: f64,
    /// The loss, for a convex fit.
    pub loss: Option<LossName>,
    /// The solver, for a convex fit.
    pub solver: Option<SolverName>,
    /// J(w), for a convex fit.
    pub objective: Option<f64>,
    /// A bound on J(w) − J*, for a convex fit.
    pub gap: Option<f64>,
    /// What held-out pairs say. Absent only where it was not asked for, or only sums were given.
    pub assessment: Option<Assessment>,
    /// What the user should know.
    pub warnings: Vec<Warning>,
    /// The time of the final fit, from features to weights.
    #[serde(default)]
    pub solve_seconds: f64,
}

/// What held-out pairs say of the classes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Assessment {
    /// How the pairs were collected, given or inferred.
    pub design: Design,
    /// The share of class +1 in the population that the data suggest, even where a prior was given.
    pub share: f64,
    /// A 95% interval for that share.
    pub prior_interval: [f64; 2],
    /// Whether to trust the fit.
    pub verdict: Verdict,
    /// Why, in plain words.
    pub reasons: Vec<String>,
    /// The expected accuracy on new points, where the data support an estimate.
    pub accuracy: Option<f64>,
    /// The estimated share of pairs that were formed regardless of class.
    pub arbitrary_share: f64,
    /// How held-out pairs were classed; absent when there are too few to hold any out.
    pub agreement: Option<Agreement>,
    /// The evidence on the share: points (share, likelihood relative to the best).
    pub share_profile: Vec<[f64; 2]>,
    /// Each class's share: the largest first, unless a prior says otherwise. The first is `share`.
    #[serde(default)]
    pub shares: Vec<Share>,
    /// The shares in each level of each subgroup that was asked for.
    #[serde(default)]
    pub subgroups: Vec<Subgroup>,
    /// For the linear likelihood, where there is clear signal and each has enough pairs.
    #[serde(default)]
    pub coefficients: Vec<Coefficient>,
    /// How alike partners are in each column that varies, up to a thousand features.
    #[serde(default)]
    pub shared_columns: Vec<SharedColumn>,
    /// What known rows say, if there are any.
    #[serde(default)]
    pub known: Option<KnownRows>,
    /// The evidence for each number of classes, where that was chosen.
    #[serde(default)]
    pub class_counts: Vec<ClassCount>,
    /// The expected accuracy on the table's own rows once their pairs are used too, by [`Pairing`](crate::Pairing).
    #[serde(default)]
    pub accuracy_with_pairs: Option<f64>,
    /// The controls that were used, given or found, as places in [`Options::columns`](crate::Options::columns).
    #[serde(default)]
    pub controls: Vec<usize>,
    /// The features that differ most between the classes, the greatest effect first.
    #[serde(default)]
    pub profiles: Vec<Profile>,
    /// Absent where there was no signal to sample.
    #[serde(default)]
    pub convergence: Option<Convergence>,
    /// The chance that these classes are not the ones that are meant, which is 0 unless a check finds a rival to them.
    /// [`Fit::posterior`] allows for it, and [`allow_for_doubt`](crate::allow_for_doubt) does so for other probabilities.
    #[serde(default)]
    pub doubt: f64,
}

/// How often held-out pairs were classed as they say: alike if similar, apart if dissimilar.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The number of distinct pairs.
    pub pairs: usize,
    /// The share classed as they say.
    pub observed: f64,
    /// The share expected if partners were matched at random.
    pub chance: f64,
    /// The correlation of partners' held-out scores, in standard errors.
    pub z: f64,
}

/// Something that did not stop the fit, but may spoil it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Warning {
    /// A stable name for the kind of warning.
    pub code: String,
    /// What was found, and what to do. It names no row.
    pub message: String,
    /// The unlabeled point concerned, from 0.
    #[serde(skip)]
    pub row: Option<usize>,
}

impl Warning {
    /// A warning about no particular row.
    pub(crate) fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            message: message.into(),
            row: None,
        }
    }
}
