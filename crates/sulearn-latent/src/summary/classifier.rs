//! The classifier that is saved: the posterior mean of W, calibrated for new rows of the population.

use sulearn_core::model::{Classes, Model, Scaling};

use crate::fit::Inference;
use crate::linalg::Matrix;
use crate::sampler::{Softmax, Trace};
use crate::statistics::{add_short, greatest, normalised, softmax};
use crate::tuning::{ENOUGH, WARM_UP};
use crate::{Classifier, Error, Result, Scale};

/// The chance that someone of each class is put in it, where each of `people` is put in one of `classes`.
pub(crate) fn recalls(posterior: &Matrix, people: &[usize], classes: &[usize]) -> Vec<f64> {
    // Half a person more of each class is put in any, so that no recall is certain.
    let k = posterior.columns();
    let (mut found, mut sizes) = (vec![0.5 / k as f64; k], vec![0.5; k]);
    for (&i, &class) in people.iter().zip(classes) {
        found[class] += posterior[(i, class)];
        add_short(&mut sizes, 1.0, posterior.row(i));
    }
    (0..k).map(|class| found[class] / sizes[class]).collect()
}

/// The scores are stretched until the mean confidence is the held-out accuracy, and shifted until the mean
/// probabilities are the population's shares, or those of the `prior`. With no signal, everyone gets the shares.
pub(crate) fn classifier<M: Model + Clone>(
    fit: &Inference<M>,
    prior: Option<f64>,
) -> Result<Classifier<M>> {
    let (k, dim) = (fit.shares.len(), fit.search.tiles.dim);
    let classes = Classes(k);
    let with_constants = |mut weights: Matrix, logits: &[f64]| {
        let rows = weights.each_row_mut().zip(classes.scores(|c| logits[c]));
        rows.for_each(|(row, constant)| row[dim - 1] += constant);
        of_weights(fit, &weights)
    };
    let Some(sampled) = &fit.sampled else {
        let logits: Vec<f64> = fit.prevalence.iter().map(|share| share.ln()).collect();
        return with_constants(Matrix::zeros(classes.width(), dim), &logits);
    };
    let mean = Softmax::mean(&Trace::pooled(&sampled.traces)).weights;
    let survey = fit.survey.thinned(ENOUGH);
    let rows = survey.0.iter().map(|own| fit.study.rows[own.person]);
    let scores = of_weights(fit, &mean)?.score_rows(rows.collect())?;

    let weights = normalised(survey.0.iter().map(|own| own.weight));
    let target = match prior {
        Some(prior) => vec![prior, 1.0 - prior],
        None => survey.mean(&fit.imputation.probabilities),
    };
    let (mut stretch, mut shifts, mut eta) = (1.0_f64, vec![0.0; k], vec![0.0; k]);
    for _ in 0..WARM_UP {
        let (mut shares, mut curvatures, mut confidence) = (vec![0.0; k], vec![0.0; k], 0.0);
        for (scores, weight) in scores.chunks_exact(classes.width()).zip(&weights) {
            (0..k).for_each(|c| eta[c] = stretch * classes.logit(scores, c) + shifts[c]);
            softmax(&mut eta);
            confidence += weight * greatest(&eta);
            for (class, eta) in eta.iter().enumerate() {
                shares[class] += weight * eta;
                curvatures[class] += 2.0 * weight * eta * (1.0 - eta);
            }
        }
        // A standard normal prior holds the shift where a gap between the classes would leave it free.
        let pull = 1.0 / weights.len() as f64;
        for (c, shift) in shifts.iter_mut().enumerate() {
            let step = (target[c] - shares[c] - pull * *shift) / (curvatures[c] + pull);
            *shift += step.clamp(-1.0, 1.0);
        }
        let doubt = (1.0 - confidence).max(0.0) / (1.0 - fit.accuracy);
        stretch = (stretch * doubt.sqrt().clamp(0.5, 2.0)).min(1.0);
    }
    with_constants(mean.map(|w| stretch * w), &shifts)
}

/// The classifier with these `weights` on z. The linear model is always sampled on standardised columns.
fn of_weights<M: Model + Clone>(fit: &Inference<M>, weights: &Matrix) -> Result<Classifier<M>> {
    let basis = &fit.search.basis;
    let mut scaling = basis.scaling.clone();
    let mut runs = Vec::from_iter(weights.each_row().map(|row| basis.on_features(row)));
    if fit.scale == Scale::None && basis.model.is_identity() {
        runs = runs.iter().filter_map(|run| scaling.unscale(run)).collect();
        scaling = Scaling::identity(scaling.dim());
    }
    let classifier = Classifier {
        scaling,
        model: basis.model.clone(),
        weights: runs.concat(),
        log_odds: true,
        classes: Classes(fit.shares.len()),
    };
    (classifier.checked()).map_err(|_| Error::Overflow { what: "values" })
}
