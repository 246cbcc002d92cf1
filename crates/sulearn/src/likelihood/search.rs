//! Chooses λ and the design by the likelihood of out-of-fold scores.

use rayon::prelude::*;

use super::calibrate::{Calibration, Calibrator};
use super::direction::{Parameters, Setting, Training, agreement, centre_and_spread};
use crate::data::shuffle::FOLDS;
use crate::{Design, Result};

/// Steps of half a decade that the default search may take each way.
const MAX_STEPS: i32 = 10;

/// The sparse penalty is tried from this many columns.
const SPARSE_COLUMNS: usize = 12;
/// The log-likelihood by which a rival must beat the usual setting.
const MARGIN: f64 = 2.0;

/// One setting, tried on every fold.
#[derive(Clone)]
pub(super) struct Trial {
    pub setting: Setting,
    /// What each fold found.
    pub fits: Vec<Parameters>,
    /// Each person's standard score, from the fold that left them out.
    pub scores: Vec<f64>,
    pub calibration: Calibration,
}

pub(super) struct Folds<'a> {
    whole: &'a Training<'a>,
    fold_of: Vec<usize>,
    /// Each fold's training set, and starts found on that alone.
    parts: Vec<(Training<'a>, Vec<Parameters>)>,
}

impl<'a> Folds<'a> {
    /// With a `start`, every fold begins there.
    pub fn new(whole: &'a Training<'a>, start: Option<&Parameters>) -> Result<Self> {
        let fold_of = whole.pool.folds();
        let part = |k| {
            let training = whole.without(|i| fold_of[i] == k);
            let starts =
                start.map_or_else(|| training.starts(), |start| Ok(vec![start.clone()]))?;
            Ok((training, starts))
        };
        let parts = (0..FOLDS)
            .into_par_iter()
            .map(part)
            .collect::<Result<_>>()?;
        Ok(Self {
            whole,
            fold_of,
            parts,
        })
    }

    /// The best trial of `lambdas`, or with none, of a search that may also try the sparse penalty.
    pub fn search(&self, designs: &[Design], lambdas: &[f64], on_columns: bool) -> Result<Trial> {
        let ridge = |&design: &Design| {
            let setting = |lambda| Setting {
                design,
                lambda,
                sparse: false,
            };
            if lambdas.is_empty() {
                return self.walk(design, false, self.typical_rung());
            }
            let trials = lambdas
                .iter()
                .map(|&lambda| self.trial(setting(lambda), None));
            Ok(best(trials.collect::<Result<_>>()?, |trial| trial))
        };
        let mut trials: Vec<Trial> = designs.par_iter().map(ridge).collect::<Result<_>>()?;
        // On weak signal the random design's direction is the safer: it also uses who is in a pair at all.
        let lead = |trial: &Trial| {
            trial.calibration.gain
                - if trial.setting.design == Design::Random {
                    0.0
                } else {
                    MARGIN
                }
        };
        trials.sort_by(|a, b| lead(b).total_cmp(&lead(a)));
        let dense = trials.swap_remove(0);
        if !(lambdas.is_empty() && on_columns && self.whole.variances.len() >= SPARSE_COLUMNS) {
            return Ok(dense);
        }
        let sparse = self.walk(dense.setting.design, true, self.typical_rung() + 2)?;
        Ok(
            if sparse.calibration.gain > dense.calibration.gain + MARGIN {
                sparse
            } else {
                dense
            },
        )
    }

    /// The rung of a λ that suits these features and pairs.
    fn typical_rung(&self) -> i32 {
        let variances = self.whole.variances;
        let size =
            (variances.iter().sum::<f64>() / (variances.len() as f64).sqrt()).clamp(1e-100, 1e100);
        (2.0 * (5.0 * size / self.whole.pool.links.len() as f64).log10()).round() as i32
    }

    /// The best trial on a walk each way from `centre`, which stops once the gain no longer grows.
    fn walk(&self, design: Design, sparse: bool, centre: i32) -> Result<Trial> {
        let setting = |steps: i32| Setting {
            design,
            lambda: ladder(centre + steps),
            sparse,
        };
        let first = self.trial(setting(0), None)?;
        let walk = |side: i32| {
            let (mut trials, mut record, mut misses) =
                (vec![first.clone()], first.calibration.gain, 0);
            for step in 1..=MAX_STEPS {
                let next = self.trial(setting(side * step), trials.last())?;
                // One miss may be noise, unless it is by far.
                let gain = next.calibration.gain;
                misses = if gain > record + 0.2 {
                    0
                } else {
                    misses + 1 + usize::from(gain < record - 5.0)
                };
                record = record.max(gain);
                trials.push(next);
                if misses >= 2 {
                    break;
                }
            }
            Ok(trials)
        };
        let (smoother, rougher) = rayon::join(|| walk(1), || walk(-1));
        let trials: Vec<Trial> = smoother?
            .into_iter()
            .rev()
            .chain(rougher?.into_iter().skip(1))
            .collect();

        Ok(best(trials, |trial| trial))
    }

    /// Fits every fold, starting from its fit in `from` if there is one.
    pub fn trial(&self, setting: Setting, from: Option<&Trial>) -> Result<Trial> {
        let fit = |(k, (training, starts)): (usize, &(Training<'_>, Vec<Parameters>))| {
            // Too large a λ leaves w near 0, which is stationary, and so no place to start from.
            let alive = |fit: &&Parameters| {
                (0.1..f64::MAX).contains(&centre_and_spread(&training.scores(fit)).1)
            };
            let warm = from.map(|from| &from.fits[k]).filter(alive);
            let fit = training.fit(setting, warm.map_or(starts, std::slice::from_ref))?;
            let scores = self.whole.standard_scores(&fit);
            Ok((fit, scores))
        };
        let (fits, all_scores): (Vec<_>, Vec<_>) = self
            .parts
            .par_iter()
            .enumerate()
            .map(fit)
            .collect::<Result<_>>()?;
        let scores = out_of_fold(&all_scores, &self.fold_of);
        let stage = &self.whole.stage;
        let calibration = Calibrator {
            pool: &self.whole.pool,
            scores: &scores,
            design: setting.design,
            noisy: true,
            stage,
        }
        .best()?;
        stage.advance()?;
        Ok(Trial {
            setting,
            fits,
            scores,
            calibration,
        })
    }
}

/// The ladder of λ: …, 0.1, 0.3, 1, 3, 10, …, with 1 at rung 0.
fn ladder(rung: i32) -> f64 {
    let (digit, decade) = (if rung % 2 == 0 { 1.0 } else { 3.0 }, rung.div_euclid(2));
    if decade < 0 {
        digit / 10_f64.powi(-decade)
    } else {
        digit * 10_f64.powi(decade)
    }
}

/// Takes each person's score from their own fold, once the folds agree on which class is which.
fn out_of_fold(all_scores: &[Vec<f64>], fold_of: &[usize]) -> Vec<f64> {
    let mut consensus = vec![0.0; fold_of.len()];
    let align = |scores: &Vec<f64>| {
        let sign = if agreement(scores, &consensus) < 0.0 {
            -1.0
        } else {
            1.0
        };
        crate::linalg::axpy(&mut consensus, sign / FOLDS as f64, scores);
        sign
    };
    let signs: Vec<f64> = all_scores.iter().map(align).collect();
    fold_of
        .iter()
        .enumerate()
        .map(|(i, &k)| signs[k] * all_scores[k][i])
        .collect()
}

/// The first item whose trial has the greatest gain. There must be one.
pub(super) fn best<T>(mut items: Vec<T>, trial: impl Fn(&T) -> &Trial) -> T {
    let gain = |k: usize| trial(&items[k]).calibration.gain;
    let first = (0..items.len()).fold(
        0,
        |best, k| if gain(k) > gain(best) + 1e-6 { k } else { best },
    );
    items.swap_remove(first)
}
