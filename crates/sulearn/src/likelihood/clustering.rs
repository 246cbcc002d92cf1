//! k-means, from greedy k-means++ centres, and merging its clusters by their links.

use crate::data::Relation;
use crate::data::shuffle::mix;
use crate::graph::Link;
use crate::linalg::Matrix;
use crate::linalg::first_greatest;
use crate::tuning::likelihood::search::{CLUSTERED_PEOPLE, CLUSTERINGS, LLOYD_STEPS, RHO};

/// The cluster of each row of `points`, from centres found among those of `people`, who stand in random order.
pub(super) fn cluster(points: &Matrix, people: &[usize], k: usize) -> Vec<usize> {
    let stride = people.len().div_ceil(CLUSTERED_PEOPLE).max(1);
    let few: Vec<&[f64]> = people
        .iter()
        .step_by(stride)
        .map(|&i| points.row(i))
        .collect();
    if few.is_empty() {
        return vec![0; points.rows()];
    }
    let mut tries: Vec<_> = (0..CLUSTERINGS.min(k as u64))
        .map(|seed| settle(&few, seeds(&few, k, seed)))
        .collect();
    let (centres, _) = tries.swap_remove(first_greatest(tries.iter().map(|(_, cost)| -cost)));
    (0..points.rows())
        .map(|i| nearest(points.row(i), &centres).0)
        .collect()
}

/// The class of each of `clusters`, once they are merged into `k`. Each step loses the least of the similar
/// links' log-likelihood, in which a link within a class of share π has the ratio (1 − ρ)/π + ρ.
pub(super) fn merge(cluster_of: &[usize], links: &[Link], clusters: usize, k: usize) -> Vec<usize> {
    let mut ends = Matrix::zeros(clusters, clusters);
    for link in links
        .iter()
        .filter(|link| link.relation == Relation::Similar)
    {
        let (a, b) = (cluster_of[link.a], cluster_of[link.b]);
        ends[(a, b)] += link.weight;
        ends[(b, a)] += link.weight;
    }
    let total: f64 = ends.values().iter().sum();
    let mut classes: Vec<Vec<usize>> = (0..clusters).map(|cluster| vec![cluster]).collect();
    let worth = |members: &[usize]| {
        let inside: f64 = members
            .iter()
            .flat_map(|&a| members.iter().map(move |&b| (a, b)))
            .map(|cell| ends[cell])
            .sum();
        let all: f64 = members.iter().flat_map(|&a| ends.row(a)).sum();
        inside * ((1.0 - RHO) / RHO * total / all.max(1e-9) + 1.0).ln()
    };
    while classes.len() > k {
        let own: Vec<f64> = classes.iter().map(|members| worth(members)).collect();
        let pairs: Vec<(usize, usize)> = (0..classes.len())
            .flat_map(|b| (0..b).map(move |a| (a, b)))
            .collect();
        let change = |&(a, b): &(usize, usize)| {
            worth(&[&classes[a][..], &classes[b]].concat()) - own[a] - own[b]
        };
        let (a, b) = pairs[first_greatest(pairs.iter().map(change))];
        let mut moved = classes.swap_remove(b);
        classes[a].append(&mut moved);
    }
    (0..clusters)
        .map(|cluster| {
            classes
                .iter()
                .position(|members| members.contains(&cluster))
                .unwrap_or(0)
        })
        .collect()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

fn nearest(x: &[f64], centres: &[Vec<f64>]) -> (usize, f64) {
    let best = first_greatest(centres.iter().map(|centre| -distance(x, centre)));
    (best, distance(x, &centres[best]))
}

/// Each centre is the best of a few points, drawn in proportion to their squared distance from the others.
fn seeds(points: &[&[f64]], k: usize, seed: u64) -> Vec<Vec<f64>> {
    let (mut state, mut centres, mut gaps) = (seed, Vec::new(), vec![1e100_f64; points.len()]);
    while centres.len() < k {
        let total: f64 = gaps.iter().sum();
        let mut draw = |_| {
            state = mix(state);
            let mut left = total * (state as f64 / u64::MAX as f64);
            let passes = |gap: &f64| {
                left -= gap;
                left <= 0.0
            };
            let centre = points[gaps.iter().position(passes).unwrap_or(0)];
            let gaps = points
                .iter()
                .zip(&gaps)
                .map(|(x, gap)| gap.min(distance(x, centre)));
            (centre, gaps.collect::<Vec<f64>>())
        };
        let mut drawn: Vec<_> = (0..2 + k.ilog2()).map(&mut draw).collect();
        let best = first_greatest(drawn.iter().map(|(_, gaps)| -gaps.iter().sum::<f64>()));
        centres.push(drawn[best].0.to_vec());
        gaps = drawn.swap_remove(best).1;
    }
    centres
}

/// Lloyd's steps. Returns the centres and the sum of squared distances.
fn settle(points: &[&[f64]], mut centres: Vec<Vec<f64>>) -> (Vec<Vec<f64>>, f64) {
    let mut cost = f64::INFINITY;
    for _ in 0..LLOYD_STEPS {
        let (mut sums, mut next) = (vec![(vec![0.0; centres[0].len()], 0.0); centres.len()], 0.0);
        for x in points {
            let (best, gap) = nearest(x, &centres);
            sums[best]
                .0
                .iter_mut()
                .zip(*x)
                .for_each(|(sum, x)| *sum += x);
            (sums[best].1, next) = (sums[best].1 + 1.0, next + gap);
        }
        for (centre, (sum, count)) in centres
            .iter_mut()
            .zip(sums)
            .filter(|(_, (_, count))| *count > 0.0)
        {
            *centre = sum.iter().map(|sum| sum / count).collect();
        }
        if next > 0.999 * std::mem::replace(&mut cost, next) {
            break;
        }
    }
    (centres, cost)
}
