//! Ways in which the people of two classes name partners.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::world::{choose, normal};

#[derive(Debug, Clone, Copy)]
pub struct Naming {
    /// For each class: the chance that a person answers, and how many they then name.
    pub answers: [f64; 2],
    pub names: [usize; 2],
    /// The chance that a partner is drawn regardless of class, and from the same town.
    pub arbitrary: f64,
    pub in_town: f64,
    /// The standard deviation of the logarithm of each person's chance of being named.
    pub popularity: f64,
    /// Whether a partner of another class is dropped, as in the random design.
    pub is_random: bool,
}

pub const ONE: Naming = Naming {
    answers: [1.0; 2],
    names: [1; 2],
    arbitrary: 0.0,
    in_town: 0.0,
    popularity: 0.0,
    is_random: false,
};
pub const THREE: Naming = Naming {
    names: [3; 2],
    arbitrary: 0.2,
    ..ONE
};
const REALISTIC: Naming = Naming {
    answers: [0.6; 2],
    names: [2; 2],
    arbitrary: 0.1,
    popularity: 0.8,
    ..ONE
};

#[rustfmt::skip]
pub const NAMINGS: [(&str, Naming); 9] = [
    ("everyone names one", ONE),
    ("the same, 15% arbitrary", Naming { arbitrary: 0.15, ..ONE }),
    ("three each, 20% arbitrary", THREE),
    ("realistic", REALISTIC),
    ("35% name one", Naming { answers: [0.35; 2], ..ONE }),
    ("random design", Naming { answers: [0.86; 2], is_random: true, ..ONE }),
    ("silent minority", Naming { answers: [0.9, 0.15], ..REALISTIC }),
    ("the minority names four times as many", Naming { names: [1, 4], ..ONE }),
    ("shared town", Naming { in_town: 0.9, ..ONE }),
];

impl Naming {
    pub fn draw(self, classes: &[usize], towns: &[usize], rng: &mut ChaCha8Rng) -> Vec<[usize; 2]> {
        let everyone = 0..classes.len();
        let popularity = |_| (self.popularity * normal(rng)).exp();
        let popularity = Vec::from_iter(everyone.clone().map(popularity));
        let mut pairs = Vec::new();
        for (ego, &class) in classes.iter().enumerate() {
            if !rng.random_bool(self.answers[class]) {
                continue;
            }
            let first = pairs.len();
            for _ in 0..self.names[class] {
                let is_any = self.is_random || rng.random_bool(self.arbitrary);
                let is_near = rng.random_bool(self.in_town);
                let is_alike = |i: usize| classes[i] == class;
                let suits =
                    |i| i != ego && (is_any || is_alike(i)) && (!is_near || towns[i] == towns[ego]);
                let chance = |i| f64::from(suits(i)) * popularity[i];
                let alter = choose(&Vec::from_iter(everyone.clone().map(chance)), rng);
                let is_kept = suits(alter) && (!self.is_random || is_alike(alter));
                if is_kept && !pairs[first..].contains(&[ego, alter]) {
                    pairs.push([ego, alter]);
                }
            }
        }
        pairs
    }
}
