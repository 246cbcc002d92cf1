//! What the unit tests share.

use crate::linalg::Matrix;
use crate::model::{Graph, Kind, Link};
use crate::sampler::Softmax;
use crate::statistics::{Rng, generator};

pub(crate) fn rng() -> Rng {
    generator(0, "test", 0)
}

/// So many people, with these similar pairs.
pub(crate) fn similar(people: usize, pairs: impl Iterator<Item = [usize; 2]>) -> Graph {
    let mut links: Vec<Link> = pairs.map(|pair| Link::new(pair, 0)).collect();
    links.sort_unstable();
    Graph::new(&vec![None; people], links, vec![Kind::Similar])
}

/// So many people, each paired with the next or the last.
pub(crate) fn couples(people: usize) -> Graph {
    similar(people, (0..people / 2).map(|i| [2 * i, 2 * i + 1]))
}

/// Two classes with these log-odds, and no floor.
pub(crate) fn logistic(weights: &[f64]) -> Softmax {
    let (weights, floor) = (Matrix::new(1, weights.len(), weights.into()), vec![0.0; 2]);
    Softmax { weights, floor }
}
