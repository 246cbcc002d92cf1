//! The linear model's coefficients with standard errors, from a refit whose penalty only offsets its bias.
//!
//! The classifier's own weights are shrunk, which helps it to predict but would bias an interval. With no penalty
//! at all they would be too large, and where the classes are far apart, infinite.

use std::ops::Range;

use super::held_out::HeldOut;
use super::jackknife::{Units, variances};
use super::objective::{Objective, parameters};
use super::training::Training;
use crate::linalg::{Matrix, Row, dot, squared_norm};
use crate::model::Scaling;
use crate::statistics::{Z_95, student_factor};
use crate::tuning::likelihood::calibration::{FINE, MOST_COEFFICIENTS, PAIRS_PER_COEFFICIENT};
use crate::{Coefficient, Result};

/// π²/3.
const LOGISTIC_VARIANCE: f64 = std::f64::consts::PI * std::f64::consts::PI / 3.0;

/// There are none if the pairs are too few for so many. `weights` are calibrated, and on centred features.
pub(super) fn coefficients(
    training: &Training<'_>,
    scaling: &Scaling,
    held_out: &HeldOut,
    weights: &Matrix,
    strata: &[usize],
    columns: &[Range<usize>],
) -> Result<Vec<Coefficient>> {
    let (classes, graph, best) = (held_out.classes, &training.graph, &held_out.accounts[0]);
    let (width, count) = (classes.width(), training.variances.len() * classes.width());
    if scaling.unit_length
        || count > MOST_COEFFICIENTS
        || (count * PAIRS_PER_COEFFICIENT) as f64 > graph.pairs()
    {
        return Ok(Vec::new());
    }
    // Jeffreys' prior falls about as the scores' spread to the power −(p + 2)/2. This ridge pulls as hard at the
    // held-out scores' spread, so like Firth's it takes out the likelihood's bias away from 0.
    let (features, logits) = (
        training.variances.len() as f64,
        classes.width().min(2) as f64,
    );
    let slopes = Matrix::new(
        width,
        width,
        held_out.calibration.values()[..width * width].to_vec(),
    );
    let scores = Matrix::new(graph.len(), width, held_out.scores.clone()).product(&slopes);
    let variance =
        squared_norm(scores.values()) / scores.values().len() as f64 + LOGISTIC_VARIANCE / logits;
    let unit = training.variances.iter().sum::<f64>() / features;
    let objective = Objective {
        graph,
        features: &training.features,
        variances: training.variances,
        classes,
        design: best.account.design,
        precision: (unit * (features + 2.0) / 2.0 / variance).max(f64::MIN_POSITIVE),
        knee: f64::INFINITY,
        arbitrary: Some(best.account.arbitrary()),
    };
    // Labels number the classes in their own order, which the likelihood needs.
    let unordered = crate::linalg::inverse(&held_out.order);
    let start = parameters(
        classes.reordered(weights.values(), &unordered),
        classes,
        best.account.usual_rho(),
    );
    let x = objective.climb(start, FINE, &training.stage)?.x;
    let categories: Vec<_> = (columns.iter())
        .filter_map(|column| Some((column, level_shares(&graph.rows, column)?)))
        .collect();
    let estimates = |x: &[f64]| {
        let mut found = classes.reordered(&x[..count], &held_out.order);
        // Raising all of a category's levels would only move the constant, so each is set against their mean.
        for (levels, shares) in &categories {
            for class in 0..width {
                let own = |j: usize| found[j * width + class] * scaling.factor[j];
                let mean = dot(
                    &(levels.start..levels.end).map(own).collect::<Vec<_>>(),
                    shares,
                );
                (levels.start..levels.end)
                    .for_each(|j| found[j * width + class] -= mean / scaling.factor[j]);
            }
        }
        found
    };
    let units = Units::new(graph, strata);
    let variances = variances(
        &objective,
        &x,
        &units,
        &estimates,
        &|_| Vec::new(),
        &training.stage,
    )?;
    let reach = Z_95 * student_factor(units.freedom(graph.degrees().into_iter().enumerate()));
    let coefficient = |(at, (estimate, variance)): (usize, (f64, f64))| {
        let (feature, class) = (at / width, at % width);
        let (estimate, standard_error) = (
            estimate * scaling.factor[feature],
            variance.sqrt() * scaling.factor[feature],
        );
        let interval = [
            estimate - reach * standard_error,
            estimate + reach * standard_error,
        ];
        let is_known =
            training.variances[feature] > 0.0 && interval.iter().all(|end| end.is_finite());
        is_known.then_some(Coefficient {
            feature,
            class,
            estimate,
            standard_error,
            interval,
        })
    };
    Ok(estimates(&x)
        .into_iter()
        .zip(variances)
        .enumerate()
        .filter_map(coefficient)
        .collect())
}

/// The share of `rows` at each level, if these `features` are indicators of which each row has one.
fn level_shares(rows: &[Row<'_>], features: &Range<usize>) -> Option<Vec<f64>> {
    let mut shares = vec![0.0; Some(features.len()).filter(|&levels| levels > 1)?];
    for row in rows {
        let mut own = row.non_zeros().filter(|(j, _)| features.contains(j));
        let (Some((level, 1.0)), None) = (own.next(), own.next()) else {
            return None;
        };
        shares[level - features.start] += 1.0 / rows.len() as f64;
    }
    Some(shares)
}
