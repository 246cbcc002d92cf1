//! The draws of W, in the features' own units.

use std::ops::Range;

use sulearn_core::model::Model;

use super::{Sampled, Survey};
use crate::Coefficient;
use crate::fit::Inference;
use crate::linalg::{Row, dot, multiply};
use crate::model::Study;
use crate::sampler::{Draw, Trace};
use crate::statistics::{mean, student, variance};
use crate::tuning::{MANY, NARROW, PAIRS_PER_CLASS};

/// There are none unless the scores are linear in the columns, and there are enough links for each.
pub(crate) fn coefficients<M: Model>(
    fit: &Inference<M>,
    columns: &[Range<usize>],
) -> Vec<Coefficient> {
    let (study, basis) = (&fit.study, &fit.search.basis);
    let (Some(sampled), Some(features)) = (&fit.sampled, &basis.features) else {
        return Vec::new();
    };
    let draws = Trace::pooled(&sampled.traces);
    let width = draws[0].softmax.weights.rows();
    let room = NARROW.min(study.graph.links.len() / PAIRS_PER_CLASS);
    if !basis.is_linear() || features.len() * width > room {
        return Vec::new();
    }
    let linked = &study.rows[..study.graph.len().min(MANY)];
    let category = |column: &Range<usize>| Some((column.clone(), level_shares(linked, column)?));
    let categories: Vec<_> = columns.iter().filter_map(category).collect();
    let (effects, t) = design_effects(study, &fit.survey, sampled);
    let mut all = Vec::new();
    for class in 0..width {
        let own_units = |draw: &&Draw| {
            let mut own = basis.on_features(draw.softmax.weights.row(class));
            multiply(&mut own, &basis.scaling.factor);
            // Raising all of a category's levels would only move the constant, so each is set against their mean.
            for (levels, shares) in &categories {
                let mean = dot(&own[levels.clone()], shares);
                own[levels.clone()].iter_mut().for_each(|w| *w -= mean);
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
    let (eta, z) = (
        draw.softmax.of_first(tiles, people),
        tiles.first_rows(people),
    );
    let mut linked = Survey(survey.0.clone());
    linked.0.retain(|own| own.person < people);
    linked.0.iter_mut().for_each(|own| own.weight = 1.0);
    let score = |at: usize, j: usize| {
        let i = linked.0[at].person;
        (f64::from(draw.classes[i] == 0) - eta[(i, 0)]) * z[(i, j)]
    };
    let (clustered, freedom) = linked.whole(z.columns()).variances(score);
    let size = linked.0.len();
    let simple = |j| variance((0..size).map(|at| score(at, j))) / size as f64;
    let effects = (0..z.columns()).map(|j| (clustered[(0, j)] / simple(j)).max(1.0));
    (effects.collect(), student(freedom[0]))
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
