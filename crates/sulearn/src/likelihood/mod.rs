//! The pair likelihood: our extension, which uses who is paired with whom.
//!
//! A fit has three steps: find a [`direction`] under a penalty; [`calibrate`] its scale and offset on
//! held-out scores; and read the [`share`] from that calibration's profile.

mod calibrate;
mod direction;
mod evidence;
mod lbfgs;
mod objective;
pub(crate) mod pool;
mod search;
mod share;
#[cfg(test)]
mod tests;

use std::time::Instant;

pub(crate) use evidence::{Evidence, HeldOut};

use crate::assessment::{Scores, assess};
use crate::linalg::{Row, dot};
use crate::loss::sigmoid;
use crate::model::{Builtin, Linear, Model, Scaling};
use crate::parallel::in_pool;
use crate::unbiased::descending;
use crate::{Classifier, Design, Error, Estimator, Fit, Options, Report, Result, Sample};
use calibrate::Calibrator;
use direction::{Setting, Training};
use evidence::with_training;

/// Makes the models to choose among, given the people and their scaling.
pub(crate) type Candidates<'c, M> = dyn Fn(&[Row<'_>], &Scaling) -> Result<Vec<M>> + Sync + 'c;

pub(crate) fn builtin(
    options: &Options,
) -> impl Fn(&[Row<'_>], &Scaling) -> Result<Vec<Builtin>> + Sync {
    |rows, scaling| Builtin::candidates(options.model, rows, scaling, options.seed)
}

/// The pair likelihood, for any model. For the built-in ones by name, see [`fit`](crate::fit()).
///
/// It needs no prior, works at an even split and under both designs, and gives probabilities.
/// It is not convex, so its answer has no certificate of global optimality.
#[derive(Debug, Clone)]
pub struct Likelihood<M = Linear> {
    model: M,
}

impl<M: Model + Clone + Send> Likelihood<M> {
    /// The estimator for this feature map.
    pub fn new(model: M) -> Self {
        Self { model }
    }

    /// Fits as [`fit`](crate::fit()) does, with this model in place of the one that `options` name.
    pub fn fit(&self, sample: &Sample<'_>, options: &Options) -> Result<Fit<M>> {
        let options = Options {
            estimator: Some(Estimator::Likelihood),
            ..options.clone()
        };
        options.validate()?;
        in_pool(|| fit(sample, &options, &|_, _| Ok(vec![self.model.clone()])))
    }
}

pub(crate) fn fit<M: Model + Clone + Send>(
    sample: &Sample<'_>,
    options: &Options,
    candidates: &Candidates<'_, M>,
) -> Result<Fit<M>> {
    let evidence = Evidence::gather(sample, options, candidates)?;
    let (started, stage) = (Instant::now(), options.monitor.stage("solving", 1));
    let (lambda, prior, weights) = with_training(
        &evidence.pool,
        &evidence.model,
        &evidence.scaling,
        &stage,
        |training, mean| {
            let (lambda, prior, mut weights) = match &evidence.held_out {
                Some(held_out) => (
                    held_out.setting.lambda,
                    options.prior.unwrap_or(held_out.share),
                    refit(training, held_out)?,
                ),
                None => fit_without_folds(training, options)?,
            };
            weights[mean.len()] -= dot(&weights[..mean.len()], mean);
            Ok((lambda, prior, weights))
        },
    )?;
    let classifier = Classifier {
        scaling: evidence.scaling.clone(),
        model: evidence.model.clone(),
        weights,
        log_odds: true,
    };
    let classifier = classifier
        .checked()
        .map_err(|_| Error::Overflow { what: "values" })?;
    let solve_seconds = started.elapsed().as_secs_f64();
    stage.advance()?;

    let (mut warnings, scores) = (
        Vec::new(),
        classifier.score_rows(evidence.pool.rows.clone())?,
    );
    let assessment = Some(assess(
        &evidence,
        Scores::Likelihood(&scores),
        options,
        &mut warnings,
    ));
    let report = Report {
        estimator: Estimator::Likelihood,
        lambda,
        prior,
        loss: None,
        solver: None,
        objective: None,
        gap: None,
        assessment,
        warnings,
        solve_seconds,
    };
    Ok(Fit { classifier, report })
}

/// The direction from all the pairs, with the scale and offset that held-out scores gave.
fn refit(training: &Training<'_>, held_out: &HeldOut) -> Result<Vec<f64>> {
    let found = training.fit(held_out.setting, std::slice::from_ref(&held_out.start))?;
    Ok(calibrated(
        training.standard_weights(&found, &held_out.scores),
        &held_out.calibration,
    ))
}

/// With too few pairs to hold any out, a single λ can still be fitted, and calibrated on its own pairs.
fn fit_without_folds(training: &Training<'_>, options: &Options) -> Result<(f64, f64, Vec<f64>)> {
    let [lambda] = descending(&options.lambdas, &[])[..] else {
        return Err(training.pool.too_few_pairs());
    };
    if training.pool.links.is_empty() {
        return Err(Error::Empty {
            what: "pairs of two different points",
        });
    }
    let design = options.design.unwrap_or(Design::Random);
    let found = training.fit(
        Setting {
            design,
            lambda,
            sparse: false,
        },
        &training.starts()?,
    )?;
    let mut scores = training.standard_scores(&found);
    let mut best = Calibrator {
        pool: &training.pool,
        scores: &scores,
        design,
        noisy: false,
        stage: &training.stage,
    }
    .best()?;
    if share::is_misnamed(sigmoid(best.log_odds), options.prior) {
        best = best.mirrored();
        scores.iter_mut().for_each(|g| *g = -*g);
    }
    let prior = options
        .prior
        .unwrap_or(sigmoid(best.log_odds).clamp(0.5, 0.99));
    let calibrator = Calibrator {
        pool: &training.pool,
        scores: &scores,
        design,
        noisy: false,
        stage: &training.stage,
    };
    let calibration = calibrator.tempered(&best, 1.0, share::logit(prior));
    Ok((
        lambda,
        prior,
        calibrated(training.standard_weights(&found, &scores), &calibration),
    ))
}

fn calibrated(mut weights: Vec<f64>, calibration: &calibrate::Calibration) -> Vec<f64> {
    weights.iter_mut().for_each(|w| *w *= calibration.scale());
    let constant = weights.len() - 1;
    weights[constant] += calibration.offset();
    weights
}
