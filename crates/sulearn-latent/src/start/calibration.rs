//! The scale and the offsets of a start's scores, by the composite likelihood.
//!
//! k-means cuts one cloud in the middle, whatever the classes' shares. Where people have a link or two, a chain takes
//! hundreds of sweeps to put that right, since the drawn classes follow the weights and the weights follow them.

use super::Gains;
use crate::linalg::Matrix;
use crate::model::{Graph, Tiles};
use crate::sampler::Softmax;
use crate::tuning::MANY;

/// Climbs by a compass search on the logarithm of the scale, and on each row's constant. Also returns ρ there.
pub(crate) fn calibrated(graph: &Graph, tiles: &Tiles, mut softmax: Softmax) -> (Softmax, f64) {
    let (rows, constant) = (softmax.weights.rows(), tiles.dim - 1);
    let height = |softmax: &Softmax| {
        let eta = softmax.of_first(tiles, graph.len());
        let (gain, rho) = Gains::of_some(graph, &eta, MANY / 3).with_prior();
        let shares = eta.combine(&vec![1.0; graph.len()]);
        // Dirichlet(2, …, 2) on the shares, so that one lucky pair makes no class.
        (
            gain + shares.iter().map(|share| share.ln()).sum::<f64>(),
            rho,
        )
    };
    let mut best = height(&softmax);
    for step in [1.0, 1.0, 1.0, 0.5, 0.5, 0.25, 0.25] {
        for axis in 0..=rows {
            for step in [-step, step] {
                let moved = |row: usize, j: usize| match softmax.weights[(row, j)] {
                    w if axis == rows => w * (step / 2.0_f64).exp(),
                    w if j == constant => {
                        w + step * (f64::from(row == axis) - f64::from(rows > 1) / rows as f64)
                    }
                    w => w,
                };
                let tried = Softmax {
                    weights: Matrix::from_fn(rows, tiles.dim, moved),
                    floor: softmax.floor.clone(),
                };
                let found = height(&tried);
                // A sharper score must earn more than luck gives, since it is judged on the links that it was fitted to.
                if found.0 > best.0 + f64::from(axis == rows && step > 0.0) {
                    (softmax, best) = (tried, found);
                    break;
                }
            }
        }
    }
    (softmax, best.1)
}

#[test]
fn an_even_cut_moves_to_the_classes_shares() {
    use crate::statistics::{generator, mean, normal};
    // A fifth of the pairs are of the second class, and the start cuts at the median.
    let rng = &mut generator(0, "test", 0);
    let z: Vec<f64> = (0..4000)
        .map(|i| normal(rng) + if i < 800 { -1.8 } else { 0.2 })
        .collect();
    let (graph, tiles) = (
        crate::testing::similar(
            4000,
            &(0..2000).map(|i| [2 * i, 2 * i + 1]).collect::<Vec<_>>(),
        ),
        Tiles::new(&z, 4000),
    );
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
