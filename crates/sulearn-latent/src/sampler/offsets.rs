//! The move of the offsets: what a person's stratum, cluster, weight or subgroup adds to the log-odds of each class.
//!
//! They are random effects, Normal(0, 1/τ) with one τ ~ Gamma(1, rate ¼) for each factor, and each level takes a
//! Metropolis–Hastings step from Newton's proposal. The regression does not see them, so that asking for a subgroup leaves its meaning as it is.

use rand::RngExt;

use crate::linalg::{Matrix, multiply, squared_norm};
use crate::model::Graph;
use crate::statistics::{Rng, gamma, normal, tilt};

/// For each factor, a row for each level: the exponentials of its offsets.
#[derive(Debug, Clone, Default)]
pub(crate) struct Offsets(Vec<(Matrix, f64)>);

impl Offsets {
    pub fn new(graph: &Graph, k: usize) -> Self {
        let levels = |factor: &Vec<usize>| factor.iter().max().map_or(0, |last| last + 1);
        let flat = |factor| (Matrix::from_fn(levels(factor), k, |_, _| 1.0), 4.0);
        Self(graph.factors.iter().map(flat).collect())
    }

    /// Applies the offsets to `eta`, whose first person is `from`.
    pub fn apply(&self, graph: &Graph, from: usize, eta: &mut [f64]) {
        for ((odds, _), levels) in self.0.iter().zip(&graph.factors) {
            tilt_each(eta, odds, &levels[from..]);
        }
    }

    /// Applies the offsets to the linked people's `eta`, and redraws them on the way. While `adapting`, any step
    /// uphill is taken, since far from the mode the way back is too unlikely for the exact rule.
    pub fn redraw(
        &mut self,
        graph: &Graph,
        classes: &[u8],
        eta: &mut [f64],
        adapting: bool,
        rng: &mut Rng,
    ) {
        self.apply(graph, 0, eta);
        for ((odds, precision), levels) in self.0.iter_mut().zip(&graph.factors) {
            let (count, k) = (odds.rows(), odds.columns());
            let old = odds.map(|odds| odds.ln());
            let here = Local::new(&old, *precision, eta, levels, classes);
            let noise = (here.curvatures).map(|curvature| normal(rng) / curvature.sqrt());
            let new = noise.plus(1.0, &here.centres);
            let mut changes = new.clone().plus(-1.0, &old).map(|change| change.exp());
            let mut moved = eta.to_vec();
            tilt_each(&mut moved, &changes, levels);
            let there = Local::new(&new, *precision, &moved, levels, classes);
            for level in 0..count {
                let rise = there.heights[level] - here.heights[level];
                let asymmetry = there.proposes(&old, level) - here.proposes(&new, level);
                if !(rng.random::<f64>().ln() < rise + asymmetry || adapting && rise > 0.0) {
                    changes.row_mut(level).fill(1.0);
                }
                multiply(odds.row_mut(level), changes.row(level));
            }
            tilt_each(eta, &changes, levels);
            let squares: f64 = odds.values().iter().map(|odds| odds.ln().powi(2)).sum();
            // τ is cut off at ½. Where the columns leave no doubt, offsets are free to wander until they overrule them.
            let drawn = gamma(1.0 + (count * k) as f64 / 2.0, rng) / (0.25 + squares / 2.0);
            *precision = if drawn >= 0.5 { drawn } else { *precision };
        }
    }
}

/// Each level's log-posterior at some offsets, and the normal proposal from there.
struct Local {
    heights: Vec<f64>,
    centres: Matrix,
    curvatures: Matrix,
}

impl Local {
    fn new(offsets: &Matrix, tau: f64, eta: &[f64], levels: &[usize], classes: &[u8]) -> Self {
        let (count, k) = (offsets.rows(), offsets.columns());
        let prior = |own: &[f64]| -tau * squared_norm(own) / 2.0;
        let mut heights: Vec<f64> = offsets.each_row().map(prior).collect();
        let (mut slopes, mut curvatures) = (offsets.map(|own| -tau * own), offsets.map(|_| tau));
        for ((eta, &level), &own) in eta.chunks_exact(k).zip(levels).zip(classes) {
            heights[level] += eta[own as usize].max(1e-300).ln();
            slopes[(level, own as usize)] += 1.0;
            for (class, eta) in eta.iter().enumerate() {
                slopes[(level, class)] -= eta;
                // Newton's step for each class alone would move the odds between them k/(k − 1) times too far.
                curvatures[(level, class)] += eta * (1.0 - eta) * k as f64 / (k - 1) as f64;
            }
        }
        let step = |i, j| (slopes[(i, j)] / curvatures[(i, j)]).clamp(-1.0, 1.0);
        Self {
            heights,
            centres: Matrix::from_fn(count, k, step).plus(1.0, offsets),
            curvatures,
        }
    }

    /// The log-density of proposing a level's row of `offsets`.
    fn proposes(&self, offsets: &Matrix, level: usize) -> f64 {
        let term = |at| {
            let (gap, curvature) = (offsets[at] - self.centres[at], self.curvatures[at]);
            (curvature.ln() - curvature * gap.powi(2)) / 2.0
        };
        (0..offsets.columns()).map(|j| term((level, j))).sum()
    }
}

fn tilt_each(eta: &mut [f64], odds: &Matrix, levels: &[usize]) {
    for (eta, &level) in eta.chunks_exact_mut(odds.columns()).zip(levels) {
        tilt(eta, odds.row(level));
    }
}

#[test]
fn a_level_takes_the_share_of_its_own_people() {
    use crate::statistics::{mean, variance};
    // The columns say ½ of everyone, but 80% of the first level's 400 people are of the first class.
    let mut graph = Graph::new(&[Some(0); 800], Vec::new(), Vec::new());
    graph.factors = vec![(0..800).map(|i| i / 400).collect()];
    let class = |i| u8::from(!(i < 320 || (400..480).contains(&i)));
    let classes: Vec<u8> = (0..800).map(class).collect();
    let (mut offsets, rng) = (Offsets::new(&graph, 2), &mut crate::testing::rng());
    let mut draw = |sweep: usize| {
        let mut eta = [0.5; 1600];
        offsets.redraw(&graph, &classes, &mut eta, sweep < 10, rng);
        eta[0]
    };
    let shares: Vec<f64> = (0..1000).map(&mut draw).skip(10).collect();
    assert!((mean(shares.iter().copied()) - 0.8).abs() < 0.01);
    assert!((variance(shares.iter().copied()) / (0.8 * 0.2 / 400.0) - 1.0).abs() < 0.25);
}
