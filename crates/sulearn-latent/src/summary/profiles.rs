//! Each class's mean of the features that differ most between the classes.

use rayon::prelude::*;

use super::survey::{total_variance, within};
use crate::fit::Inference;
use crate::linalg::{Matrix, Row};
use crate::model::column_values;
use crate::statistics::{add_short, student, threshold};
use crate::tuning::{ENOUGH, FEW, NARROW};
use crate::{Estimate, Profile};

pub(crate) fn profiles<M>(fit: &Inference<M>) -> Vec<Profile> {
    let (posterior, draws) = (&fit.imputation.probabilities, &fit.imputation.draws);
    let (k, dim) = (posterior.columns(), fit.study.sample.dim());
    let survey = &fit.survey.thinned(2 * ENOUGH);
    let rows: Vec<Row<'_>> = Vec::from_iter(survey.0.iter().map(|own| fit.study.rows[own.person]));
    let shares = survey.mean(posterior);
    let total = survey.0.iter().map(|own| own.weight).sum::<f64>();

    // One pass over the non-zeros gives every feature's posterior means, and its spread.
    let (mut sums, mut squares) = (Matrix::zeros(dim, k), vec![0.0; dim]);
    for (own, row) in survey.0.iter().zip(&rows) {
        let (part, probabilities) = (own.weight / total, posterior.row(own.person));
        row.for_each(|j, x| {
            add_short(sums.row_mut(j), part * x, probabilities);
            squares[j] += part * x * x;
        });
    }
    let overall = sums.times(&vec![1.0; k]);
    let mean = |j: usize, class: usize| sums[(j, class)] / shares[class].max(1e-100);
    (0..dim).for_each(|j| squares[j] -= overall[j].powi(2));
    let varies = |&j: &usize| squares[j].is_finite() && squares[j] > 1e-12 * overall[j].powi(2);
    let mut features: Vec<usize> = (0..dim).filter(varies).collect();
    let enough = threshold(0.05, features.len() * (k - 1));
    let part = |j, c: usize| shares[c] * (mean(j, c) - overall[j]).powi(2) / squares[j];
    let explained: Vec<f64> = (0..dim).map(|j| (0..k).map(|c| part(j, c)).sum()).collect();
    features.sort_by(|&a, &b| explained[b].total_cmp(&explained[a]));
    features.truncate(NARROW);
    features.sort_unstable();

    let (columns, width) = (column_values(&rows, &features), features.len());
    let centred = |at: usize, j: usize| columns[j][at] - overall[features[j]];
    let values = Matrix::from_fn(rows.len(), width, centred);
    let value = |at: usize, j: usize| values[(at, j)];
    let domains = |draw: &Vec<u8>| {
        let classes: Vec<u8> = survey.0.iter().map(|own| draw[own.person]).collect();
        survey.divided(k, width, move |at: usize| Some(classes[at] as usize))
    };
    let (within, freedom) = within(draws, |draw| domains(draw).variances(value));
    let draws = draws.par_iter().take(FEW);
    let draws: Vec<Matrix> = draws.map(|draw| domains(draw).means(value).0).collect();
    let quantiles: Vec<f64> = freedom.into_iter().map(student).collect();
    let profile = |(at, &j): (usize, &usize)| {
        let error =
            |c| total_variance(draws.iter().map(|own| own[(c, at)]), within[(c, at)]).sqrt();
        let estimate = |c: usize| Estimate {
            estimate: mean(j, c),
            interval: [-1.0, 1.0].map(|side| mean(j, c) + side * quantiles[c] * error(c)),
        };
        // A rare flag may not vary within a class, so no error counts as less than that of a random part.
        let z = |class: usize| {
            let least = squares[j] / (shares[class] * rows.len() as f64);
            (mean(j, class) - overall[j]).abs()
                / (error(class).powi(2).max(least) * (1.0 - shares[class])).sqrt()
        };
        let [least, most] = [f64::min, f64::max]
            .map(|further| (0..k).map(|class| mean(j, class)).fold(overall[j], further));
        Profile {
            feature: j,
            means: (0..k).map(estimate).collect(),
            effect: (most - least) / squares[j].sqrt(),
            stands_out: (0..k).any(|class| z(class) > enough),
        }
    };
    let mut all: Vec<Profile> = features.iter().enumerate().map(profile).collect();
    all.sort_by(|a, b| b.effect.total_cmp(&a.effect));
    all
}
