//! The scale and the offsets of a start's scores, by the composite likelihood.
//!
//! k-means cuts one cloud in the middle, whatever the classes' shares. Where people have a link or two, a chain takes
//! hundreds of sweeps to put that right, since the drawn classes follow the weights and the weights follow them.

use sulearn_core::model::Classes;

use super::{Gains, log_likelihood};
use crate::Design;
use crate::linalg::Matrix;
use crate::model::{Graph, Tiles};
use crate::sampler::Softmax;
use crate::tuning::MANY;

/// Climbs by a compass search on the logarithm of the scale, and on the constants along their gradient. Also returns ρ there.
pub(crate) fn calibrated(graph: &Graph, tiles: &Tiles, mut softmax: Softmax) -> (Softmax, f64) {
    let height = |softmax: &Softmax| {
        let eta = softmax.of_first(tiles, graph.len());
        let (gain, rho) = Gains::of_some(graph, &eta, MANY / 3).with_prior();
        // Dirichlet(2, …, 2) on the shares, so that one lucky pair makes no class.
        let prior: f64 = eta.column_sums().into_iter().map(f64::ln).sum();
        (gain + prior, rho)
    };
    let mut best = height(&softmax);
    for step in [1.0, 1.0, 1.0, 0.5, 0.5, 0.25, 0.25] {
        let direction = steepest(graph, tiles, &softmax);
        for steps in [[[0.0, -step], [0.0, step]], [[-step, 0.0], [step, 0.0]]] {
            for [sharper, shift] in steps {
                let mut tried = softmax.clone();
                tried.weights = softmax.weights.map(|w| w * f64::exp(sharper / 2.0));
                for (weights, slope) in tried.weights.each_row_mut().zip(&direction) {
                    weights[tiles.dim - 1] += shift * slope;
                }
                let found = height(&tried);
                // A sharper score must earn more than luck gives, since it is judged on the links that it was fitted to.
                if found.0 > best.0 + f64::from(sharper > 0.0) {
                    (softmax, best) = (tried, found);
                    break;
                }
            }
        }
    }
    (softmax, best.1)
}

/// The direction in which the constants raise the composite likelihood most, with 1 as its greatest part.
fn steepest(graph: &Graph, tiles: &Tiles, softmax: &Softmax) -> Vec<f64> {
    let (rows, people) = (softmax.weights.rows(), graph.len());
    if rows == 1 {
        return vec![1.0];
    }
    let eta = softmax.of_first(tiles, people);
    let slopes = log_likelihood(graph, &[], &eta, Design::Nominated).1;
    let slopes = Classes(rows).back(eta.values(), slopes.values());
    let sums = Matrix::new(people, rows, slopes).column_sums();
    let greatest = sums.iter().map(|sum| sum.abs()).fold(1e-100, f64::max);
    sums.iter().map(|sum| sum / greatest).collect()
}

#[test]
fn an_even_cut_moves_to_the_classes_shares() {
    use crate::testing::{couples, logistic, rng};
    // A fifth of the pairs are of the second class, and the start cuts at the median.
    let rng = &mut rng();
    let z = |i| crate::statistics::normal(rng) + if i < 800 { -1.8 } else { 0.2 };
    let tiles = Tiles::new(&Vec::from_iter((0..4000).map(z)), 4000);
    let (found, _) = calibrated(&couples(4000), &tiles, logistic(&[5.0, 0.0]));
    assert!((found.of_first(&tiles, 4000).column_sums()[0] / 4000.0 - 0.8).abs() < 0.06);
}
