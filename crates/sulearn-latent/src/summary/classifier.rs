//! The classifier that is saved: the posterior mean of W, calibrated for new rows of the population.

use sulearn_core::model::{Classes, Model};

use super::{Imputation, Sampled, Survey};
use crate::linalg::{Matrix, first_greatest};
use crate::model::{Basis, Study};
use crate::sampler::Softmax;
use crate::statistics::{normalised, softmax};
use crate::tuning::{ENOUGH, WARM_UP};
use crate::{Classifier, Error, Result, Scale};

/// The chance that someone of each class is put in it, where each of `people` is put in one of `classes`.
pub(crate) fn recalls(posterior: &Matrix, people: &[usize], classes: &[usize]) -> Vec<f64> {
    // Half a person more of each class is put in any, so that no recall is certain.
    let k = posterior.columns();
    let (mut found, mut sizes) = (vec![0.5 / k as f64; k], vec![0.5; k]);
    for (&i, &class) in people.iter().zip(classes) {
        found[class] += posterior[(i, class)];
        sizes
            .iter_mut()
            .zip(posterior.row(i))
            .for_each(|(size, p)| *size += p);
    }
    found
        .iter()
        .zip(sizes)
        .map(|(found, size)| found / size)
        .collect()
}

/// The classifier that gives everyone the `shares`.
pub(crate) fn flat_classifier<M: Model + Clone>(
    basis: &Basis<M>,
    dim: usize,
    shares: &[f64],
    scale: Scale,
) -> Result<Classifier<M>> {
    let classes = Classes(shares.len());
    let mut weights = Matrix::zeros(classes.width(), dim);
    classes
        .scores(|class| shares[class].ln())
        .enumerate()
        .for_each(|(row, constant)| weights[(row, dim - 1)] = constant);
    of_weights(basis, &weights, classes, scale)
}

/// The scores are stretched until the mean confidence is the held-out `accuracy`, and shifted until the mean
/// probabilities are the population's shares, or those of the `prior`.
pub(crate) fn classifier<M: Model + Clone>(
    (study, survey, imputation): (&Study<'_>, &Survey, &Imputation),
    (basis, sampled): (&Basis<M>, &Sampled),
    accuracy: f64,
    prior: Option<f64>,
    scale: Scale,
) -> Result<Classifier<M>> {
    let (k, survey) = (imputation.probabilities.columns(), survey.thinned(ENOUGH));
    let (classes, dim) = (Classes(k), sampled.tiles[0].dim);
    let draws = sampled.traces.iter().flat_map(|trace| &trace.draws);
    let mean = Softmax::mean(&draws.map(|draw| &draw.softmax).collect::<Vec<_>>()).weights;
    let scores = of_weights(basis, &mean, classes, scale)?
        .score_rows(survey.0.iter().map(|own| study.rows[own.person]).collect())?;

    let weights = normalised(survey.0.iter().map(|own| own.weight).collect());
    let target = prior.map_or_else(
        || survey.mean(&imputation.probabilities),
        |prior| vec![prior, 1.0 - prior],
    );
    let (mut stretch, mut shifts, mut eta) = (1.0_f64, vec![0.0; k], vec![0.0; k]);
    for _ in 0..WARM_UP {
        let (mut shares, mut curvatures, mut confidence) = (vec![0.0; k], vec![0.0; k], 0.0);
        for (scores, weight) in scores.chunks_exact(classes.width()).zip(&weights) {
            eta.iter_mut().enumerate().for_each(|(class, eta)| {
                *eta = stretch * classes.logit(scores, class) + shifts[class]
            });
            softmax(&mut eta);
            confidence += weight * eta[first_greatest(eta.iter().copied())];
            for (class, eta) in eta.iter().enumerate() {
                shares[class] += weight * eta;
                curvatures[class] += 2.0 * weight * eta * (1.0 - eta);
            }
        }
        // A standard normal prior holds the shift where a gap between the classes would leave it free.
        let pull = 1.0 / weights.len() as f64;
        (0..k).for_each(|c| {
            shifts[c] += ((target[c] - shares[c] - pull * shifts[c]) / (curvatures[c] + pull))
                .clamp(-1.0, 1.0)
        });
        stretch = (stretch
            * ((1.0 - confidence).max(0.0) / (1.0 - accuracy))
                .sqrt()
                .clamp(0.5, 2.0))
        .min(1.0);
    }
    let shifts: Vec<f64> = classes.scores(|class| shifts[class]).collect();
    let calibrated =
        |row: usize, j: usize| stretch * mean[(row, j)] + f64::from(j == dim - 1) * shifts[row];
    of_weights(
        basis,
        &Matrix::from_fn(mean.rows(), dim, calibrated),
        classes,
        scale,
    )
}

/// The classifier with these `weights` on z. The linear model is always sampled on standardised columns.
fn of_weights<M: Model + Clone>(
    basis: &Basis<M>,
    weights: &Matrix,
    classes: Classes,
    scale: Scale,
) -> Result<Classifier<M>> {
    let mut scaling = basis.scaling.clone();
    let mut runs: Vec<_> = (0..weights.rows())
        .map(|row| basis.on_features(weights.row(row)))
        .collect();
    if scale == Scale::None && basis.model.is_identity() {
        runs = runs.iter().filter_map(|run| scaling.unscale(run)).collect();
        scaling = sulearn_core::model::Scaling::identity(scaling.dim());
    }
    let classifier = Classifier {
        scaling,
        model: basis.model.clone(),
        weights: runs.concat(),
        log_odds: true,
        classes,
    };
    classifier
        .checked()
        .map_err(|_| Error::Overflow { what: "values" })
}
