//! The draws of W, in the features' own units.

use std::ops::Range;

use sulearn_core::model::Model;

use super::survey::Domains;
use super::{Sampled, Survey};
use crate::Coefficient;
use crate::linalg::{Matrix, Row, dot};
use crate::model::{Basis, Study};
use crate::statistics::{mean, student, variance};
use crate::tuning::{MANY, NARROW, PAIRS_PER_CLASS};

/// There are none unless the scores are linear in the columns, and there are enough links for each.
pub(crate) fn coefficients<M: Model>(
    study: &Study<'_>,
    survey: &Survey,
    basis: &Basis<M>,
    sampled: &Sampled,
    columns: &[Range<usize>],
) -> Vec<Coefficient> {
    let draws: Vec<_> = sampled
        .traces
        .iter()
        .flat_map(|trace| &trace.draws)
        .map(|draw| &draw.softmax.weights)
        .collect();
    let width = draws[0].rows();
    let is_linear = basis.model.is_identity() && !basis.scaling.unit_length;
    let is_enough = |features: &&Vec<usize>| {
        features.len() * width <= NARROW.min(study.graph.links.len() / PAIRS_PER_CLASS)
    };
    let Some(features) = basis
        .features
        .as_ref()
        .filter(|_| is_linear)
        .filter(is_enough)
    else {
        return Vec::new();
    };
    let linked = &study.rows[..study.graph.len().min(MANY)];
    let categories: Vec<_> = columns
        .iter()
        .filter_map(|column| Some((column, level_shares(linked, column)?)))
        .collect();
    let (effects, t) = design_effects(study, survey, sampled);
    let mut all = Vec::new();
    for class in 0..width {
        let own_units = |weights: &&Matrix| {
            let mut own: Vec<f64> = basis
                .on_features(weights.row(class))
                .iter()
                .zip(&basis.scaling.factor)
                .map(|(w, factor)| w * factor)
                .collect();
            // Raising all of a category's levels would only move the constant, so each is set against their mean.
            for (levels, shares) in &categories {
                let (own, mean) = (&mut own[levels.start..levels.end], |own: &[f64]| {
                    dot(own, shares)
                });
                let mean = mean(own);
                own.iter_mut().for_each(|w| *w -= mean);
            }
            own
        };
        let draws: Vec<Vec<f64>> = draws.iter().map(own_units).collect();
        for (at, &feature) in features.iter().enumerate() {
            let own = draws.iter().map(|draw| draw[feature]);
            let estimate = mean(own.clone());
            let standard_error = (effects[at] * variance(own)).sqrt();
            all.push(Coefficient {
                feature,
                class,
                estimate,
                standard_error,
                interval: [-t, t].map(|t| estimate + t * standard_error),
            });
        }
    }
    all.sort_by_key(|own| own.feature);
    all
}

/// The factor by which clusters raise the variance of each feature's score Σ (y − η)·z, if they do; and Student's quantile.
fn design_effects(study: &Study<'_>, survey: &Survey, sampled: &Sampled) -> (Vec<f64>, f64) {
    let (tiles, draw) = (&sampled.tiles[0], &sampled.traces[0].draws[0]);
    if study.sample.about.clusters.is_empty() {
        return (vec![1.0; tiles.dim], student(usize::MAX));
    }
    let people = tiles.len.min(MANY);
    let eta = draw.softmax.of_first(tiles, people);
    let z = tiles.rows(&(0..people).collect::<Vec<_>>());
    let mut linked = Survey(
        survey
            .0
            .iter()
            .filter(|own| own.person < people)
            .copied()
            .collect(),
    );
    linked.0.iter_mut().for_each(|own| own.weight = 1.0);
    let score = |at: usize, j: usize| {
        let i = linked.0[at].person;
        (f64::from(draw.classes[i] == 0) - eta[(i, 0)]) * z[(i, j)]
    };
    let (clustered, freedom) = Domains {
        survey: &linked,
        count: 1,
        width: z.columns(),
        of: |_| Some(0),
    }
    .variances(score);
    let simple =
        |j: usize| variance((0..linked.0.len()).map(|at| score(at, j))) / linked.0.len() as f64;
    (
        (0..z.columns())
            .map(|j| (clustered[(0, j)] / simple(j)).max(1.0))
            .collect(),
        student(freedom[0]),
    )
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
