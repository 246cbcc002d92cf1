//! How wide a share's 95% interval would be under the usual ways of asking a sensitive question.

use serde::Serialize;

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

/// The width for the least certain share, from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(super) struct Widths {
    direct_question: f64,
    randomised_response: f64,
    list_experiment: f64,
}

impl Widths {
    pub(super) fn new(people: usize, shares: &[f64]) -> Self {
        // Each design gives n times the variance of its estimate of a share p.
        let width = |variance: &dyn Fn(f64) -> f64| {
            let greatest = shares.iter().map(|&p| variance(p)).fold(0.0, f64::max);
            (2.0 * Z_95 * (greatest / people as f64).sqrt()).min(1.0)
        };
        let binomial = |p: f64| p * (1.0 - p);
        Self {
            direct_question: width(&binomial),
            randomised_response: width(&|p| {
                binomial(TRUTH_CHANCE * p + (1.0 - TRUTH_CHANCE) / 2.0) / TRUTH_CHANCE.powi(2)
            }),
            // The difference between the mean counts of two halves.
            list_experiment: width(&|p| 2.0 * (2.0 * LIST_ITEMS * binomial(0.5) + binomial(p))),
        }
    }

    /// In the order of [`WAYS`].
    pub(super) fn all(self) -> [f64; 3] {
        [
            self.direct_question,
            self.randomised_response,
            self.list_experiment,
        ]
    }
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
    let found = Widths::new(people, &[0.7, 0.3]);
    // A standard deviation from 2,000 surveys is good to 1.6%.
    for (found, square) in found.all().into_iter().zip(squares) {
        assert!((found / (3.92 * f64::sqrt(square)) - 1.0).abs() < 0.05);
    }
}
