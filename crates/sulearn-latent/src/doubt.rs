//! Allowing for the chance δ that the classes found are not the ones that are meant, in which case nothing is known.
//!
//! However many pairs agree on a row's class, they cannot lift this doubt, so it is applied last.

use rand::RngExt;

use crate::Posterior;
use crate::statistics::generator;

/// Turns each probability p of one of so many `classes` K into (1 − δ)·p + δ/K, where δ is a fit's
/// [`doubt`](crate::Assessment::doubt). Each row's likeliest class stays the same.
pub fn allow_for_doubt(probabilities: &mut [f64], classes: usize, doubt: f64) {
    for p in probabilities {
        *p += doubt * (1.0 / classes as f64 - *p);
    }
}

/// The same for a `posterior`, in which a share δ of the draws, evenly spread, become classes at random.
pub(crate) fn hedged(mut posterior: Posterior, classes: usize, doubt: f64, seed: u64) -> Posterior {
    allow_for_doubt(&mut posterior.probabilities, classes, doubt);
    for (number, draw) in posterior.draws.iter_mut().enumerate() {
        if ((number as f64 + 0.5) * doubt).fract() < doubt {
            let rng = &mut generator(seed, "doubt", number);
            draw.fill_with(|| rng.random_range(0..classes as u8));
        }
    }
    posterior
}

#[test]
fn the_draws_follow_the_hedged_probabilities() {
    // Everyone is surely of the first of two classes, so a doubt of ⅓ leaves ⅔ + ⅙.
    let sure = Posterior {
        probabilities: [1.0, 0.0].repeat(500),
        draws: vec![vec![0; 500]; 30],
        ..Posterior::default()
    };
    let found = hedged(sure, 2, 1.0 / 3.0, 0);
    assert!((found.probabilities[0] - 5.0 / 6.0).abs() < 1e-12);
    let second = crate::statistics::mean(found.draws.concat().into_iter().map(f64::from));
    assert!((second - 1.0 / 6.0).abs() < 0.01);
}
