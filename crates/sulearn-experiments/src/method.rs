//! The methods that are compared, and what one fit of each yields.

use anyhow::Result;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use sulearn::LossName::{self, DoubleHinge, Logistic, Squared};
use sulearn::model::Scaling;
use sulearn::{ModelName, Options, Rows, Scale};
use sulearn_table::internal::Labeled;

use crate::baselines::{Baseline, Matrix, Training, cop_km, dimc, imsat, itml, km, seraph, smic};
use crate::data::Trial;
use crate::record::Record;

/// The grid of the authors' code.
const LAMBDAS: [f64; 3] = [1e-1, 1e-4, 1e-7];

#[derive(Clone, Copy)]
pub enum Method {
    /// The paper's estimator, with the prior given.
    Unbiased(LossName),
    /// The same, with the prior estimated.
    Auto(LossName),
    /// Our default estimator.
    Likelihood(ModelName),
    Majority,
    /// Logistic regression on the labels of the same points.
    Supervised,
    Clustering(Baseline),
}

/// The table's columns, in order.
pub const METHODS: [(&str, Method); 16] = [
    ("squared", Method::Unbiased(Squared)),
    ("double-hinge", Method::Unbiased(DoubleHinge)),
    ("logistic", Method::Unbiased(Logistic)),
    ("squared-auto", Method::Auto(Squared)),
    ("double-hinge-auto", Method::Auto(DoubleHinge)),
    ("logistic-auto", Method::Auto(Logistic)),
    ("likelihood", Method::Likelihood(ModelName::Linear)),
    ("majority", Method::Majority),
    ("supervised", Method::Supervised),
    ("km", Method::Clustering(km::cluster)),
    ("cop-km", Method::Clustering(cop_km::cluster)),
    ("itml", Method::Clustering(itml::cluster)),
    ("seraph", Method::Clustering(seraph::cluster)),
    ("3smic", Method::Clustering(smic::cluster)),
    ("dimc", Method::Clustering(dimc::cluster)),
    ("imsat", Method::Clustering(imsat::cluster)),
];

impl Method {
    pub fn options(self, trial: &Trial) -> Options {
        let mut options = Options::default();
        options.seed = trial.study.seed;
        options.assess = false;
        if let Self::Unbiased(loss) | Self::Auto(loss) = self {
            options.loss = Some(loss);
            options.lambdas = LAMBDAS.into();
        }
        match self {
            Self::Unbiased(_) => options.prior = Some(trial.study.shares[0]),
            Self::Likelihood(model) => options.model = model,
            _ => {}
        }
        options
    }

    /// Records the "accuracy" on the test rows, and the same "up to swapping" the classes. If the library
    /// "refused" to fit, every prediction is class 1.
    pub fn run(self, trial: &Trial) -> Result<Record> {
        let options = self.options(trial);
        let (test, labels) = (trial.test.points(), &trial.test.labels);
        let mut record = Record::default();
        let predicted = match self {
            Self::Majority => vec![true; labels.len()],
            Self::Clustering(baseline) => cluster(baseline, trial)?,
            Self::Supervised => {
                let rows = &trial.revealed;
                sulearn::fit_labeled(rows.points(), &rows.labels, &options)?.predict(test)?
            }
            _ => match sulearn::fit(&trial.sample(), &options) {
                // Dropping such trials would flatter the method.
                Err(error) if matches!(error.code(), "prior-not-identified" | "not-certified") => {
                    record.percent("refused", true);
                    vec![true; labels.len()]
                }
                fit => fit?.classifier.predict(test)?,
            },
        };
        let right = accuracy(&predicted, labels);
        record.percent("accuracy", right);
        record.percent("up to swapping", right.max(1.0 - right));
        Ok(record)
    }
}

/// The share of predictions that equal their label.
pub fn accuracy(predicted: &[bool], labels: &[bool]) -> f64 {
    assert_eq!(predicted.len(), labels.len());
    let right = predicted.iter().zip(labels).filter(|(a, b)| a == b);
    right.count() as f64 / labels.len() as f64
}

/// Runs a baseline on the same scaled features as the library's estimators get.
fn cluster(baseline: Baseline, trial: &Trial) -> Result<Vec<bool>> {
    let unlabeled = Rows::from(trial.unlabeled.points());
    let scaling = Scaling::learn(Scale::Auto, &unlabeled.to_vec(), None, unlabeled.dim())?;
    let scaled = |rows: &Labeled| {
        Matrix::from_fn(rows.dim, rows.labels.len(), |k, i| {
            (rows.values[i * rows.dim + k] - scaling.center[k]) * scaling.factor[k]
        })
    };
    let data = Training {
        unlabeled: scaled(&trial.unlabeled),
        members: scaled(&trial.members),
    };
    let rng = &mut ChaCha8Rng::seed_from_u64(trial.study.seed);
    Ok(baseline(&data, &scaled(&trial.test), rng))
}
