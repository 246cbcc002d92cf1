//! Each class's mean of the features that differ most between the classes.

use rayon::prelude::*;

use super::survey::{Domains, some, total_variance};
use super::{Imputation, Survey};
use crate::linalg::{Matrix, Row, axpy};
use crate::model::{Study, column_values};
use crate::statistics::{student, threshold};
use crate::tuning::{ENOUGH, FEW, NARROW};
use crate::{Estimate, Profile};

pub(crate) fn profiles(
    study: &Study<'_>,
    survey: &Survey,
    imputation: &Imputation,
) -> Vec<Profile> {
    let survey = &survey.thinned(2 * ENOUGH);
    let k = imputation.probabilities.columns();
    let dim = study.sample.dim();
    let rows: Vec<Row<'_>> = survey.0.iter().map(|own| study.rows[own.person]).collect();
    let shares = survey.mean(&imputation.probabilities);
    let total = survey.0.iter().map(|own| own.weight).sum::<f64>();

    // One pass over the non-zeros gives every feature's posterior means, and its spread.
    let (mut sums, mut squares) = (Matrix::zeros(dim, k), vec![0.0; dim]);
    for (own, row) in survey.0.iter().zip(&rows) {
        let (part, probabilities) = (own.weight / total, imputation.probabilities.row(own.person));
        row.for_each(|j, x| {
            sums.row_mut(j)
                .iter_mut()
                .zip(probabilities)
                .for_each(|(sum, p)| *sum += part * p * x);
            squares[j] += part * x * x;
        });
    }
    let (overall, mean) = (sums.times(&vec![1.0; k]), |j: usize, class: usize| {
        sums[(j, class)] / shares[class].max(1e-100)
    });
    axpy(
        &mut squares,
        -1.0,
        &overall.iter().map(|mean| mean * mean).collect::<Vec<_>>(),
    );
    let mut features: Vec<usize> = (0..dim)
        .filter(|&j| squares[j].is_finite() && squares[j] > 1e-12 * overall[j].powi(2))
        .collect();
    let enough = threshold(0.05, features.len() * (k - 1));
    let explained: Vec<f64> = (0..dim)
        .map(|j| {
            (0..k)
                .map(|class| shares[class] * (mean(j, class) - overall[j]).powi(2))
                .sum::<f64>()
                / squares[j]
        })
        .collect();
    features.sort_by(|&a, &b| explained[b].total_cmp(&explained[a]));
    features.truncate(NARROW);
    features.sort_unstable();

    let columns = column_values(&rows, &features);
    let values = Matrix::from_fn(rows.len(), features.len(), |at, j| {
        columns[j][at] - overall[features[j]]
    });
    let value = |at: usize, j: usize| values[(at, j)];
    let domains = |draw: &Vec<u8>| {
        let classes: Vec<u8> = survey.0.iter().map(|own| draw[own.person]).collect();
        Domains {
            survey,
            count: k,
            width: features.len(),
            of: move |at: usize| Some(classes[at] as usize),
        }
    };
    let draws: Vec<Matrix> = imputation
        .draws
        .par_iter()
        .take(FEW)
        .map(|draw| domains(draw).means(value).0)
        .collect();
    let within: Vec<_> = some(&imputation.draws)
        .collect::<Vec<_>>()
        .into_par_iter()
        .map(|draw| domains(draw).variances(value))
        .collect();
    let quantiles: Vec<f64> = within[0]
        .1
        .iter()
        .map(|&freedom| student(freedom))
        .collect();
    let profile = |(at, &j): (usize, &usize)| {
        let error = |class: usize| {
            total_variance(
                draws.iter().map(|means| means[(class, at)]),
                within.iter().map(|own| own.0[(class, at)]),
            )
            .sqrt()
        };
        let estimate = |class: usize| Estimate {
            estimate: mean(j, class),
            interval: [-1.0, 1.0]
                .map(|side| mean(j, class) + side * quantiles[class] * error(class)),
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
