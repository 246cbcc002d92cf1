//! The methods that are compared, and what one fit of each yields.

use std::time::Instant;

use clap::ValueEnum;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use sulearn::{LossName, ModelName, Options};
use sulearn_table::internal::Study;

use crate::baselines::{self, Baseline, Matrix, Training};
use crate::data::{Rows, Trial};
use crate::{Result, score};

/// The grid of the authors' code.
const LAMBDAS: [f64; 3] = [1e-1, 1e-4, 1e-7];

/// The table's columns, in order, and two variants that only the plots use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Method {
    Squared,
    DoubleHinge,
    Logistic,
    SquaredAuto,
    DoubleHingeAuto,
    LogisticAuto,
    Likelihood,
    Majority,
    Supervised,
    Km,
    CopKm,
    Itml,
    Seraph,
    #[value(name = "3smic")]
    Smic,
    Dimc,
    Imsat,
    /// The default fit with the Gaussian model.
    #[value(skip)]
    Gaussian,
    /// The squared loss at one small λ, as the error bound has it.
    #[value(skip)]
    Unregularised,
}

/// What one fit achieved on the test rows.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// Clusterings are scored up to swapping the classes, and the rest as they stand.
    pub accuracy: f64,
    pub seconds: f64,
    /// The error's code, if the library declined to fit. Then every prediction is class 1.
    pub refused: Option<String>,
    /// Kept for [`Method::Unregularised`] only.
    pub coefficients: Option<Vec<f64>>,
}

impl Method {
    pub fn name(self) -> String {
        match self.to_possible_value() {
            Some(value) => value.get_name().to_owned(),
            None => format!("{self:?}").to_lowercase(),
        }
    }

    pub fn baseline(self) -> Option<Baseline> {
        Some(match self {
            Self::Km => baselines::km::cluster,
            Self::CopKm => baselines::cop_km::cluster,
            Self::Itml => baselines::itml::cluster,
            Self::Seraph => baselines::seraph::cluster,
            Self::Smic => baselines::smic::cluster,
            Self::Dimc => baselines::dimc::cluster,
            Self::Imsat => baselines::imsat::cluster,
            _ => return None,
        })
    }

    pub fn options(self, study: &Study) -> Options {
        let mut options = Options::default();
        options.seed = study.seed;
        options.assess = false;
        options.loss = match self {
            Self::Squared | Self::SquaredAuto | Self::Unregularised => Some(LossName::Squared),
            Self::DoubleHinge | Self::DoubleHingeAuto => Some(LossName::DoubleHinge),
            Self::Logistic | Self::LogisticAuto => Some(LossName::Logistic),
            _ => None,
        };
        options.lambdas = match self {
            Self::Unregularised => vec![1e-7],
            _ => options.loss.map_or(Vec::new(), |_| LAMBDAS.into()),
        };
        if let Self::Squared | Self::DoubleHinge | Self::Logistic | Self::Unregularised = self {
            options.prior = study.shares.first().copied();
        }
        if self == Self::Gaussian {
            options.model = ModelName::Gaussian;
        }
        options
    }

    pub fn run(self, trial: &Trial, study: &Study) -> Result<Outcome> {
        let start = Instant::now();
        let mut outcome = Outcome::default();
        let predicted = self.predict(trial, study, &mut outcome)?;
        outcome.seconds = start.elapsed().as_secs_f64();
        outcome.accuracy = score::accuracy(&predicted, &trial.test.labels);
        if self.baseline().is_some() {
            outcome.accuracy = score::up_to_swap(outcome.accuracy);
        }
        Ok(outcome)
    }

    fn predict(self, trial: &Trial, study: &Study, outcome: &mut Outcome) -> Result<Vec<bool>> {
        let constant = vec![true; trial.test.labels.len()];
        let classifier = match (self, self.baseline()) {
            (_, Some(baseline)) => return cluster(baseline, trial, study),
            (Self::Majority, _) => return Ok(constant),
            (Self::Supervised, _) => {
                let rows = trial.revealed();
                sulearn::fit_labeled(rows.points(), &rows.labels, &self.options(study))?
            }
            _ => match sulearn::fit(&trial.sample(), &self.options(study)) {
                // Dropping such trials would flatter the method.
                Err(error) if matches!(error.code(), "prior-not-identified" | "not-certified") => {
                    outcome.refused = Some(error.code().to_owned());
                    return Ok(constant);
                }
                fit => fit?.classifier,
            },
        };
        if self == Self::Unregularised {
            outcome.coefficients = classifier.coefficients();
        }
        Ok(classifier.predict(trial.test.points())?)
    }
}

/// Runs a baseline on the same scaled features as the library's estimators get.
fn cluster(baseline: Baseline, trial: &Trial, study: &Study) -> Result<Vec<bool>> {
    // The scaling depends on the unlabeled points alone, so the cheapest fit will do.
    let mut options = Method::Squared.options(study);
    options.lambdas = vec![1.0];
    let scaling = sulearn::fit(&trial.sample(), &options)?.classifier.scaling;
    let scaled = |rows: &Rows| {
        Matrix::from_fn(rows.dim, rows.labels.len(), |k, i| {
            (rows.values[i * rows.dim + k] - scaling.center[k]) * scaling.factor[k]
        })
    };
    let data = Training {
        unlabeled: scaled(&trial.unlabeled),
        members: scaled(&trial.members),
    };
    let rng = &mut ChaCha8Rng::seed_from_u64(study.seed);
    Ok(baseline(&data, &scaled(&trial.test), rng))
}
