//! The methods that are compared, and what one fit of each yields.

use std::time::Instant;

use clap::ValueEnum;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use sulearn::{Assessment, Classifier, Estimator, Fit, LossName, ModelName, Options};
use sulearn_table::internal::Study;

use crate::baselines::{self, Baseline, Matrix, Training};
use crate::data::{Rows, Trial};
use crate::{Result, score};

/// The grid of the authors' code.
const LAMBDAS: [f64; 3] = [1e-1, 1e-4, 1e-7];

/// The table's columns, in order, and three variants that only the other commands use.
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
    /// The default fit with its verdict.
    #[value(skip)]
    Assessed,
    /// The same with the Gaussian model.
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
    pub assessment: Option<Assessment>,
    /// Kept for [`Method::Unregularised`] only.
    pub coefficients: Option<Vec<f64>>,
}

impl Method {
    pub fn name(self) -> String {
        let value = self.to_possible_value();
        value.map_or_else(
            || format!("{self:?}").to_lowercase(),
            |value| value.get_name().to_owned(),
        )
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
        options.assess = matches!(self, Self::Assessed | Self::Gaussian);
        options.loss = match self {
            Self::Squared | Self::SquaredAuto | Self::Unregularised => Some(LossName::Squared),
            Self::DoubleHinge | Self::DoubleHingeAuto => Some(LossName::DoubleHinge),
            Self::Logistic | Self::LogisticAuto => Some(LossName::Logistic),
            _ => None,
        };
        if options.loss.is_some() {
            options.estimator = Some(Estimator::Unbiased);
            options.lambdas = if self == Self::Unregularised {
                vec![1e-7]
            } else {
                LAMBDAS.to_vec()
            };
        }
        if matches!(
            self,
            Self::Squared | Self::DoubleHinge | Self::Logistic | Self::Unregularised
        ) {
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

    fn fit(self, trial: &Trial, study: &Study) -> sulearn::Result<Fit> {
        let mut options = self.options(study);
        if options.loss.is_none() || options.prior.is_some() {
            return sulearn::fit(&trial.sample(), &options);
        }
        options.prior = trial.estimated_prior.get().copied();
        let fit = sulearn::fit(&trial.sample(), &options)?;
        trial.estimated_prior.get_or_init(|| fit.report.prior);
        Ok(fit)
    }

    fn predict(self, trial: &Trial, study: &Study, outcome: &mut Outcome) -> Result<Vec<bool>> {
        let constant = vec![true; trial.test.labels.len()];
        let classes = |classifier: &Classifier| {
            Ok(classifier
                .scores(trial.test.points())?
                .iter()
                .map(|&score| score >= 0.0)
                .collect())
        };
        if let Some(baseline) = self.baseline() {
            return cluster(baseline, trial, study);
        }
        match self {
            Self::Majority => Ok(constant),
            Self::Supervised => {
                let rows = trial.revealed();
                classes(&sulearn::fit_labeled(
                    rows.points(),
                    &rows.labels,
                    &self.options(study),
                )?)
            }
            _ => match self.fit(trial, study) {
                Ok(fit) => {
                    outcome.assessment = fit.report.assessment;
                    if self == Self::Unregularised {
                        outcome.coefficients = fit.classifier.coefficients();
                    }
                    classes(&fit.classifier)
                }
                // Dropping such trials would flatter the method.
                Err(error) if matches!(error.code(), "prior-not-identified" | "not-certified") => {
                    outcome.refused = Some(error.code().to_owned());
                    Ok(constant)
                }
                Err(error) => Err(error.into()),
            },
        }
    }
}

/// Runs a baseline on the same scaled features as the library's estimators get.
fn cluster(baseline: Baseline, trial: &Trial, study: &Study) -> Result<Vec<bool>> {
    let Scaling { center, factor } = Scaling::learn(trial, study)?;
    let scaled = |rows: &Rows| {
        Matrix::from_fn(rows.dim, rows.labels.len(), |k, i| {
            (rows.values[i * rows.dim + k] - center[k]) * factor[k]
        })
    };
    let data = Training {
        unlabeled: scaled(&trial.unlabeled),
        members: scaled(&trial.members),
    };
    Ok(baseline(
        &data,
        &scaled(&trial.test),
        &mut ChaCha8Rng::seed_from_u64(study.seed),
    ))
}

/// A classifier's scaling, as the model file holds it.
#[derive(Deserialize)]
struct Scaling {
    center: Vec<f64>,
    factor: Vec<f64>,
}

impl Scaling {
    /// It depends on the unlabeled points alone, so the cheapest fit will do.
    fn learn(trial: &Trial, study: &Study) -> Result<Self> {
        let mut options = Method::Squared.options(study);
        options.lambdas = vec![1.0];
        let classifier = serde_json::json!(sulearn::fit(&trial.sample(), &options)?.classifier);
        Ok(Self::deserialize(&classifier["scaling"]).expect("the model file's format is fixed"))
    }
}
