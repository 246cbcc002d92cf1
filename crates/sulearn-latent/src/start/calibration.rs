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
        let prior: f64 = eta
            .combine(&vec![1.0; graph.len()])
            .into_iter()
            .map(f64::ln)
            .sum();
        (gain + prior, rho)
    };
    let mut best = height(&softmax);
    for step in [1.0, 1.0, 1.0, 0.5, 0.5, 0.25, 0.25] {
        let direction = steepest(graph, tiles, &softmax);
        for steps in [[[0.0, -step], [0.0, step]], [[-step, 0.0], [step, 0.0]]] {
            for [sharper, shift] in steps {
                let weights = Matrix::from_fn(direction.len(), tiles.dim, |row, j| {
                    let shift = if j + 1 == tiles.dim {
                        shift * direction[row]
                    } else {
                        0.0
                    };
                    softmax.weights[(row, j)] * f64::exp(sharper / 2.0) + shift
                });
                let tried = Softmax {
                    weights,
                    floor: softmax.floor.clone(),
                };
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
    let slopes = Matrix::new(
        people,
        rows,
        Classes(rows).back(eta.values(), slopes.values()),
    );
    let sums = slopes.combine(&vec![1.0; people]);
    let greatest = sums
        .iter()
        .fold(1e-100, |greatest: f64, sum| greatest.max(sum.abs()));
    sums.iter().map(|sum| sum / greatest).collect()
}

#[test]
fn an_even_cut_moves_to_the_classes_shares() {
    use crate::statistics::{generator, mean, normal};
    // A fifth of the pairs are of the second class, and the start cuts at the median.
    let rng = &mut generator(0, "test", 0);
    let z: Vec<f64> = (0..4000)
        .map(|i| normal(rng) + if i < 800 { -1.8 } else { 0.2 })
        .collect();
    let graph = crate::testing::similar(
        4000,
        &(0..2000).map(|i| [2 * i, 2 * i + 1]).collect::<Vec<_>>(),
    );
    let tiles = Tiles::new(&z, 4000);
    let mut eta = vec![0.0; 8000];
    calibrated(
        &graph,
        &tiles,
        Softmax {
            weights: Matrix::new(1, 2, vec![5.0, 0.0]),
            floor: vec![0.0; 2],
        },
    )
    .0
    .probabilities(&tiles, &mut eta);
    assert!((mean(eta.into_iter().step_by(2)) - 0.8).abs() < 0.06);
}
