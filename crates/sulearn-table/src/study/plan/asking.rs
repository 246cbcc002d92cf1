//! How wide a share's 95% interval would be under the usual ways of asking a sensitive question.

use serde::Serializer;

const Z_95: f64 = 1.959_963_984_540_054;

/// Randomised response: the chance that a die asks for the truth. Otherwise it forces yes or no, equally often.
pub(super) const TRUTH_CHANCE: f64 = 2.0 / 3.0;
/// List experiment: the harmless items, each true of half the people, independently of the rest.
pub(super) const LIST_ITEMS: f64 = 3.0;

pub(super) const WAYS: [&str; 3] = ["direct question", "randomised response", "list experiment"];
pub(super) const IN_WORDS: [&str; 3] = [
    "Direct question: everybody answers, and truthfully.",
    "Randomised response: a die asks for the truth two times in three, and else forces yes or no.",
    "List experiment: three harmless items, each true of half the people; half get the real item too.",
];

/// For each of the [`WAYS`], the width for the least certain of these shares, from 0 to 1.
pub(super) fn widths(people: usize, shares: &[f64]) -> [f64; 3] {
    // Each way gives n times the variance of its estimate of a share p.
    let binomial = |p: f64| p * (1.0 - p);
    let randomised =
        |p: f64| binomial(TRUTH_CHANCE * p + (1.0 - TRUTH_CHANCE) / 2.0) / TRUTH_CHANCE.powi(2);
    // The difference between the mean counts of two halves.
    let listed = |p: f64| 2.0 * (2.0 * LIST_ITEMS * binomial(0.5) + binomial(p));
    let variances: [&dyn Fn(f64) -> f64; 3] = [&binomial, &randomised, &listed];
    variances.map(|variance| {
        let greatest = shares.iter().map(|&p| variance(p)).fold(0.0, f64::max);
        (2.0 * Z_95 * (greatest / people as f64).sqrt()).min(1.0)
    })
}

pub(super) fn by_name<S: Serializer>(widths: &[f64; 3], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(WAYS.map(|way| way.replace(' ', "_")).iter().zip(widths))
}

#[test]
fn the_widths_are_those_of_simulated_surveys() {
    use rand::{RngExt, SeedableRng};
    let (people, rng) = (200, &mut rand_chacha::ChaCha8Rng::seed_from_u64(1));
    let mut squares = [0.0; 3];
    for _ in 0..2000 {
        let mut errors = [-0.3; 3];
        for person in 0..people {
            let truth = f64::from(rng.random_bool(0.3));
            let said = [0.0, 1.0, truth, truth, truth, truth][rng.random_range(0..6)];
            let count = f64::from(rng.random_range(0..8_u8).count_ones());
            let listed = [count + truth, -count][person % 2];
            let own = [truth, (said - 1.0 / 6.0) * 1.5, 2.0 * listed];
            (0..3).for_each(|way| errors[way] += own[way] / people as f64);
        }
        (0..3).for_each(|way| squares[way] += errors[way] * errors[way] / 2000.0);
    }
    // A standard deviation from 2,000 surveys is good to 1.6%.
    for (found, square) in widths(people, &[0.7, 0.3]).into_iter().zip(squares) {
        assert!((found / (3.92 * f64::sqrt(square)) - 1.0).abs() < 0.05);
    }
}
