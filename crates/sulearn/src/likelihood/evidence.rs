//! What held-out people say: the best model, design and λ, and then the share and the probabilities.

use rayon::prelude::*;

use super::Candidates;
use super::calibrate::{Calibration, Calibrator};
use super::direction::{Parameters, Setting, Training};
use super::pool::Pool;
use super::search::{Folds, Trial, best};
use super::share::{Share, is_misnamed, logit};
use crate::linalg::{Features, Gathered, Row};
use crate::loss::sigmoid;
use crate::model::{Model, Scaling, checked_dim, map_rows, middle};
use crate::monitor::Stage;
use crate::unbiased::descending;
use crate::{Design, Error, Estimator, Options, Result, Sample};

/// Unlabeled points outside every pair serve only to average η, so more than these add nothing.
pub(super) const MAX_OTHERS: usize = 100_000;
/// The search runs on at most this many pairs, and twice as many other points.
const SEARCH_PAIRS: usize = 3_000;

/// Up to this many values are copied together, since passes over rows scattered in a large table are slow.
const MAX_GATHERED: usize = 1 << 22;
/// A gain that the best of the settings tried can show on pairs with no signal.
const LUCK: f64 = 6.0;

pub(crate) struct Evidence<'a, M> {
    pub pool: Pool<'a>,
    pub scaling: Scaling,
    pub model: M,
    /// Absent when there are too few pairs to hold any out.
    pub held_out: Option<HeldOut>,
}

pub(crate) struct HeldOut {
    pub design: Design,
    pub(super) setting: Setting,
    /// The log-likelihood of the nominated design over the random one, where the design was not given.
    pub nominated_margin: Option<f64>,
    /// Each person's standard score, from a model that never saw them.
    pub scores: Vec<f64>,
    /// The log-likelihood over that of unrelated pairs, at the best share.
    pub gain: f64,
    /// The calibration at the share in use: the given prior, or else the estimate.
    pub calibration: Calibration,
    pub share: f64,
    pub interval: [f64; 2],
    pub curve: Vec<[f64; 2]>,
    pub(super) start: Parameters,
}

impl<'a, M: Model + Clone + Send> Evidence<'a, M> {
    pub fn gather(
        sample: &Sample<'a>,
        options: &Options,
        candidates: &Candidates<'_, M>,
    ) -> Result<Self> {
        let pool = Pool::new(sample, options.seed, MAX_OTHERS)?;
        if pool.len() == 0 {
            return Err(Error::Empty {
                what: "pairs of two different points",
            });
        }
        let scaling = Scaling::learn(options.scale, &pool.rows, None, sample.dim())?;
        let models = candidates(&pool.rows, &scaling)?;
        if !pool.is_foldable() {
            let model = middle(models);
            return Ok(Self {
                pool,
                scaling,
                model,
                held_out: None,
            });
        }

        let designs = options
            .design
            .map_or(Design::ALL.to_vec(), |design| vec![design]);
        // A search takes about eight trials for each design, and as many again for the sparse penalty.
        let stage = options
            .monitor
            .stage("holding out pairs", 8 * (models.len() * designs.len() + 1));
        let (few, lambdas) = (
            pool.thinned(SEARCH_PAIRS, 2 * SEARCH_PAIRS),
            descending(&options.lambdas, &[]),
        );
        let search = |model: M| {
            let trial = with_training(&few, &model, &scaling, &stage, |training, _| {
                Folds::new(training, None)?.search(&designs, &lambdas, model.is_identity())
            })?;
            Ok((trial, model))
        };
        let (mut trial, model) = best(
            models
                .into_par_iter()
                .map(search)
                .collect::<Result<Vec<_>>>()?,
            |found| &found.0,
        );

        // A check on a given prior can do with the part that was searched. An estimate uses every pair.
        let only_a_check =
            options.chosen_estimator() == Estimator::Unbiased && options.prior.is_some();
        let pool = if few.len() == pool.len() && few.links.len() == pool.links.len() || only_a_check
        {
            few
        } else {
            // The penalty is a prior on w, so it weighs less against more pairs.
            let shrink = if lambdas.is_empty() {
                few.links.len() as f64 / pool.links.len() as f64
            } else {
                1.0
            };
            trial = with_training(&pool, &model, &scaling, &stage, |training, _| {
                Folds::new(training, Some(&trial.fits[0]))?.trial(
                    Setting {
                        lambda: trial.setting.lambda * shrink,
                        ..trial.setting
                    },
                    None,
                )
            })?;
            pool
        };
        let held_out = HeldOut::new(&pool, trial, &designs, options.prior, &stage)?;

        Ok(Self {
            pool,
            scaling,
            model,
            held_out: Some(held_out),
        })
    }
}

impl HeldOut {
    fn new(
        pool: &Pool<'_>,
        trial: Trial,
        designs: &[Design],
        prior: Option<f64>,
        stage: &Stage,
    ) -> Result<Self> {
        let Trial {
            setting,
            mut fits,
            mut scores,
            ..
        } = trial;
        let mut share = Share::estimate(pool, &scores, designs, stage)?;
        if is_misnamed(share.estimate, prior) {
            share = share.mirrored();
            scores.iter_mut().for_each(|g| *g = -*g);
        }
        let Share {
            estimate,
            interval,
            curve,
            account,
            gain,
            nominated_margin,
        } = share;
        let (design, log_odds) = (account.design, logit(prior.unwrap_or(estimate)));
        let calibrator = Calibrator {
            pool,
            scores: &scores,
            design,
            noisy: account.noisy,
            stage,
        };
        let near = calibrator.near(log_odds, &account.nearest(log_odds))?;
        // The gain goes with the square of the scale, and some of it is luck.
        let earned = (1.0 - (LUCK / gain.max(1e-9)).powi(2)).max(0.01).sqrt();
        let calibration = calibrator.tempered(&near, earned, log_odds);
        let start = fits.swap_remove(0);
        Ok(Self {
            design,
            setting,
            nominated_margin,
            scores,
            gain,
            calibration,
            share: estimate,
            interval,
            curve,
            start,
        })
    }

    /// Each person's held-out probability of class +1.
    pub fn probabilities(&self) -> impl Iterator<Item = f64> {
        self.scores
            .iter()
            .map(|g| sigmoid(self.calibration.scale() * g + self.calibration.offset()))
    }

    /// Each person's weight in the population, summing to 1.
    pub fn masses(&self, pool: &Pool<'_>) -> Vec<f64> {
        let boost = if pool.separate_members {
            self.calibration.theta().exp()
        } else {
            1.0
        };
        let masses: Vec<f64> = pool
            .population()
            .zip(self.probabilities())
            .map(|(c, eta)| c / (1.0 - eta + boost * eta))
            .collect();
        let total = masses.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        masses.into_iter().map(|mass| mass / total).collect()
    }
}

/// Runs `work` on the pool's centred features, and hands it the mean that was taken from them.
pub(super) fn with_training<T>(
    pool: &Pool<'_>,
    model: &dyn Model,
    scaling: &Scaling,
    stage: &Stage,
    work: impl FnOnce(&Training<'_>, &[f64]) -> Result<T>,
) -> Result<T> {
    let dim = checked_dim(model, scaling.dim())?;
    let (gathered, mapped, identity);
    let (rows, scaling) = if model.is_identity() {
        gathered = Gathered::of(&pool.rows, dim, MAX_GATHERED);
        (
            gathered
                .as_ref()
                .map_or_else(|| pool.rows.clone(), Gathered::rows),
            scaling,
        )
    } else {
        (mapped, identity) = (
            map_rows(model, scaling, &pool.rows)?,
            Scaling::identity(dim),
        );
        (Row::all(&mapped, dim), &identity)
    };
    let (features, mean, variances) = Features::scaled(rows, scaling).centred()?;
    work(
        &Training {
            pool: pool.clone(),
            features,
            variances: &variances,
            stage: stage.clone(),
        },
        &mean,
    )
}
