//! Whether the chains agree: split R-hat (Gelman and Rubin, 1992), and effective draws by batch means.

use super::{Draw, Trace};
use crate::Convergence;
use crate::linalg::Matrix;
use crate::statistics::{counts, mean, normalised, variance};
use crate::tuning::ENOUGH;

/// The worst over the classes' shares in a population of which these people are a sample.
pub(crate) fn convergence(traces: &[&Trace], k: usize) -> Convergence {
    let by_class = |half: &[Draw]| {
        let shares = |draw: &Draw| normalised(counts(&draw.classes, k, 0.0));
        Matrix::new(half.len(), k, half.iter().flat_map(shares).collect()).transpose()
    };
    let length = traces[0].draws.len() / 2;
    let halves = traces.iter().flat_map(|own| own.draws.chunks_exact(length));
    let halves: Vec<Matrix> = halves.map(by_class).collect();
    // Chains that differ by a fraction of a point agree well enough, however many people there are.
    let people = traces[0].draws[0].classes.len().min(ENOUGH / 3);
    let of_class = |c| of_halves(&Vec::from_iter(halves.iter().map(|own| own.row(c))), people);
    let worse = |a: Convergence, b: Convergence| Convergence {
        rhat: a.rhat.max(b.rhat),
        effective_draws: a.effective_draws.min(b.effective_draws),
    };
    (1..k).map(of_class).fold(of_class(0), worse)
}

/// A draw of the population's share is one of the sample's share plus sampling error, which adds to the variance
/// within each chain. So chains that differ in a few people are not said to disagree.
fn of_halves(halves: &[&[f64]], people: usize) -> Convergence {
    let means = halves.iter().map(|half| mean(half.iter().copied()));
    let (share, between) = (mean(means.clone()), variance(means));
    let sampling = (share * (1.0 - share) + 1.0 / people as f64) / people as f64;
    let within = mean(halves.iter().map(|half| variance(half.iter().copied()))) + sampling;
    let draws = (halves.len() * halves[0].len()) as f64;
    Convergence {
        rhat: (1.0 + between / within).sqrt(),
        effective_draws: (halves.len() as f64 * (within + between) / between).min(draws),
    }
}

#[test]
fn chains_at_different_shares_disagree_and_are_worth_one_draw_each() {
    let apart = of_halves(&[&[0.6; 50], &[0.6; 50], &[0.7; 50], &[0.7; 50]], 1000);
    // The means have the variance 0.01/3, and a sample of 1,000 has 0.65 × 0.35/1000.
    assert!((apart.rhat - (1.0 + 0.01 / 3.0 / 0.0002275_f64).sqrt()).abs() < 0.01);
    assert!(apart.effective_draws < 4.5);
    let together = of_halves(&[&[0.6; 50], &[0.601; 50]], 1000);
    assert!(together.rhat < 1.01 && together.effective_draws == 100.0);
}
