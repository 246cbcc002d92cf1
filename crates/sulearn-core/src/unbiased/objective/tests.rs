//! Every route to the problem, against clause 5.2 summed point by point.

use approx::assert_relative_eq;

use super::*;
use crate::{Pairs, Points, Sample};

const SIMILAR: [[usize; 2]; 6] = [[0, 3], [1, 2], [4, 5], [6, 0], [2, 7], [8, 1]];
const DISSIMILAR: [[usize; 2]; 2] = [[3, 8], [5, 1]];
const WEIGHTS: [f64; 9] = [1.0, 2.5, 0.5, 4.0, 1.5, 3.0, 0.25, 2.0, 3.5];

fn table() -> Vec<f64> {
    Vec::from_iter((0..18).map(|k| 3.0 * f64::from(k * k).sin() + 1.0))
}

fn supervision<'a>(table: &'a [f64], dissimilar: &'a [[usize; 2]]) -> Supervision<'a> {
    let sample = Sample::new(Points::new(table, 2).unwrap())
        .with_weights(&WEIGHTS)
        .with_similar(Pairs::Rows(&SIMILAR))
        .with_dissimilar(Pairs::Rows(dissimilar));
    Supervision::from_pairs(&sample, 0.7).unwrap()
}

/// Checks v and G, and returns the number of rows that have a weight.
fn check(
    problem: &Problem<'_>,
    data: &Supervision<'_>,
    scaling: &Scaling,
    kept: impl Fn(usize, usize) -> bool,
) -> usize {
    let (mut v, mut gram, mut averaged) = ([0.0; 3], [0.0; 9], 0);
    for (p, part) in data.parts.iter().enumerate() {
        let rows = || (0..part.rows.len()).filter(|&i| kept(p, i));
        let total: f64 = rows().map(|i| part.weight(i)).sum();
        for i in rows() {
            let scaled =
                |j: usize| (part.rows[i].stored()[j] - scaling.center[j]) * scaling.factor[j];
            let (phi, share) = ([scaled(0), scaled(1), 1.0], part.weight(i) / total);
            (0..3).for_each(|j| v[j] += part.term.odd * share * phi[j]);
            (0..9).for_each(|k| gram[k] += part.term.even * share * phi[k / 3] * phi[k % 3]);
            averaged += usize::from(part.term.even > 0.0);
        }
    }
    assert_relative_eq!(problem.label_mean(), &v[..], epsilon = 1e-12);
    assert_relative_eq!(problem.gram().unwrap(), &gram[..], epsilon = 1e-12);
    averaged
}

#[test]
fn rows_moments_and_sums_give_the_same_problem_without_any_fold() {
    let (table, stage) = (table(), Stage::default());
    for dissimilar in [&DISSIMILAR[..], &[]] {
        let data = supervision(&table, dissimilar);
        let scaling = data.scaling(Scale::Standard).unwrap();
        let folds = data.folds(0).unwrap();
        for (used, held_out) in [(None, None), (Some(&folds), None), (Some(&folds), Some(3))] {
            let of_rows = Objective::from_rows(&data, used, scaling.clone(), &stage).unwrap();
            let of = |sums| Objective::from_moments(&data, used, Scale::Standard, sums).unwrap();
            let is_kept = |p: usize, i: usize| Some(folds[p][i].into()) != held_out;
            for (objective, has_rows) in
                [(of_rows, true), (of(None), true), (of(Some(&stage)), false)]
            {
                let problem = objective.problem(held_out);
                let rows = check(&problem, &data, &scaling, is_kept);
                assert_eq!(problem.rows(), if has_rows { rows } else { 0 });
            }
        }

        // The groups' sums are enough by themselves.
        let sums = |part: &Part<'_>| {
            let moments = Moments::of_dense(&part.rows, part.weights.as_deref(), 2, Some(&stage));
            (part.term, moments.unwrap())
        };
        let problem = problem_from_sums(data.parts.iter().map(sums).collect(), &scaling);
        check(&problem, &data, &scaling, |_, _| true);
    }
}

#[test]
fn only_the_averaged_groups_give_a_scatter_and_a_reach() {
    let sample = Sample::new(Points::new(&[1.0, -3.0, 2.0], 1).unwrap())
        .with_similar(Pairs::Points(Points::new(&[50.0, 4.0], 1).unwrap()));
    let data = Supervision::from_pairs(&sample, 0.7).unwrap();
    let stage = Stage::default();
    let objective = Objective::from_moments(&data, None, Scale::None, Some(&stage)).unwrap();
    assert_eq!(objective.reach, Some(vec![3.0, 1.0]));
    let groups = objective.sums.unwrap().into_iter();
    assert!(groups.map(|pieces| pieces[0].scatter.len()).eq([1, 0]));
}
