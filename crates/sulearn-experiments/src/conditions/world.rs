//! A simulated population, whose true shares and coefficients are known exactly.
//!
//! People give some answers that tell the classes apart, and have a sex, an age, an income and a town
//! that lean a little with the class. Two more columns are pure noise.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Exp1, StandardNormal};
use sulearn::{Column, Options};

use super::scoring::options;

/// The distance between two classes' mean answers, in standard deviations. With labels, a tidy world
/// of two classes is then classed about 94% and 87% rightly.
pub const STRONG: f64 = 3.0;
pub const MODERATE: f64 = 2.0;

pub const TOWNS: usize = 6;
pub const WAVES: usize = 3;
const REGIONS: usize = 5;
/// How far each trait leans with the class.
const SEX_LEAN: f64 = 0.3;
const AGE_LEAN: f64 = 0.15;
const INCOME_LEAN: f64 = 0.1;
const TOWN_LEAN: f64 = 0.3;
const WAVE_LEAN: f64 = 0.6;
const AGE: (f64, f64) = (48.0, 12.0);
const INCOME: f64 = 30_000.0;

/// The columns before the answers, with their widths.
const TRAITS: [(&str, usize); 6] = [
    ("sex", 1),
    ("age", 1),
    ("income", 1),
    ("town", TOWNS),
    ("noise", 1),
    ("region", REGIONS),
];
pub const FIRST_TOWN: usize = 3;
pub const FIRST_ANSWER: usize = 4 + TOWNS + REGIONS;

#[derive(Debug, Clone)]
pub struct World {
    pub shares: Vec<f64>,
    pub signal: f64,
    /// Whether no logistic curve is exact: answers then share a response style, spread differently in
    /// each class and drift with the other traits, and every second one is on a five-point scale.
    pub is_messy: bool,
}

#[derive(Debug, Clone)]
pub struct Person {
    pub class: usize,
    pub features: Vec<f64>,
    pub town: usize,
    /// No column holds it, and it bears on the class beyond all of them.
    pub wave: usize,
    /// One of two. No column holds it, but in a messy world it colours the answers.
    pub circle: usize,
}

impl Person {
    pub fn answers(&mut self) -> &mut [f64] {
        &mut self.features[FIRST_ANSWER..]
    }

    /// The same person, whose answers are shifted by the `habits` of their group.
    pub fn with_habits(mut self, habits: &[f64]) -> Self {
        let answers = self.answers().iter_mut();
        answers.zip(habits).for_each(|(x, habit)| *x += habit);
        self
    }
}

pub fn normal(rng: &mut ChaCha8Rng) -> f64 {
    StandardNormal.sample(rng)
}

/// A generator that is independent of the one from which a `Study` of this seed draws.
pub fn generator(seed: u64) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(1);
    rng
}

pub fn choose(chances: &[f64], rng: &mut ChaCha8Rng) -> usize {
    let mut left = rng.random::<f64>() * chances.iter().sum::<f64>();
    let is_hit = |chance: &f64| {
        left -= chance;
        left < 0.0
    };
    chances.iter().position(is_hit).unwrap_or(0)
}

/// `count` values from 1 down to −1.
fn ladder(at: usize, count: usize) -> f64 {
    1.0 - 2.0 * at as f64 / (count - 1) as f64
}

fn normalised(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let values: Vec<f64> = values.collect();
    let total: f64 = values.iter().sum();
    values.into_iter().map(|value| value / total).collect()
}

impl World {
    pub fn new(shares: &[f64], signal: f64, is_messy: bool) -> Self {
        Self {
            shares: normalised(shares.iter().copied()),
            signal,
            is_messy,
        }
    }

    pub fn classes(&self) -> usize {
        self.shares.len()
    }

    pub fn answers(&self) -> usize {
        6_usize.next_multiple_of(self.classes())
    }

    fn lean(&self, class: usize) -> f64 {
        ladder(class, self.classes())
    }

    /// Each class scores high on its own answers.
    fn mean_answer(&self, class: usize, answer: usize) -> f64 {
        let own = (self.answers() / self.classes()) as f64;
        f64::from(answer % self.classes() == class) * self.signal / (2.0 * own).sqrt()
    }

    /// The chance of each level of a trait, within a class.
    fn levels(&self, class: usize, count: usize, lean: f64) -> Vec<f64> {
        normalised((0..count).map(|level| (lean * self.lean(class) * ladder(level, count)).exp()))
    }

    /// The chance of each class together with this level.
    fn joint(&self, level: usize, count: usize, lean: f64) -> impl Iterator<Item = f64> {
        let classes = self.shares.iter().enumerate();
        classes.map(move |(class, share)| share * self.levels(class, count, lean)[level])
    }

    pub fn share_of_wave(&self, wave: usize) -> f64 {
        self.joint(wave, WAVES, WAVE_LEAN).sum()
    }

    pub fn shares_in_wave(&self, wave: usize) -> Vec<f64> {
        normalised(self.joint(wave, WAVES, WAVE_LEAN))
    }

    pub fn shares_in_sex(&self, sex: usize) -> Vec<f64> {
        normalised(self.joint(sex, 2, SEX_LEAN))
    }

    /// What each feature adds to a class's log-density, which is linear unless the world is messy.
    /// The towns' add up to 0.
    pub fn coefficients(&self, class: usize) -> Vec<f64> {
        let lean = self.lean(class);
        let mut all = vec![
            -2.0 * SEX_LEAN * lean,
            AGE_LEAN * lean / AGE.1,
            INCOME_LEAN * lean / INCOME,
        ];
        all.extend((0..TOWNS).map(|town| TOWN_LEAN * lean * ladder(town, TOWNS)));
        all.resize(FIRST_ANSWER, 0.0);
        all.extend((0..self.answers()).map(|answer| self.mean_answer(class, answer)));
        all
    }

    pub fn member(&self, class: usize, rng: &mut ChaCha8Rng) -> Person {
        let lean = self.lean(class);
        let sex = choose(&self.levels(class, 2, SEX_LEAN), rng);
        let age = normal(rng) + AGE_LEAN * lean;
        let income = Distribution::<f64>::sample(&Exp1, rng) / (1.0 - INCOME_LEAN * lean);
        let town = choose(&self.levels(class, TOWNS, TOWN_LEAN), rng);
        let (region, circle) = (rng.random_range(0..REGIONS), rng.random_range(0..2));

        let mut features = vec![sex as f64, AGE.0 + AGE.1 * age, INCOME * income];
        features.extend((0..TOWNS).map(|level| f64::from(level == town)));
        features.push(normal(rng));
        features.extend((0..REGIONS).map(|level| f64::from(level == region)));
        let style = 0.5 * normal(rng);
        for answer in 0..self.answers() {
            let (mean, error) = (self.mean_answer(class, answer), normal(rng));
            let drift = match answer % 6 {
                0 => 0.3 * age,
                1 => 0.4 * ladder(town, TOWNS),
                2 | 3 => 0.8 * ladder(circle, 2),
                _ => -0.8 * ladder(circle, 2),
            };
            let messy = mean + style + drift + (0.95 - 0.15 * lean) * error;
            features.push(match self.is_messy {
                false => mean + error,
                true if answer % 2 == 0 => messy,
                true => (2.5 + messy).round().clamp(1.0, 5.0),
            });
        }
        Person {
            class,
            features,
            town,
            wave: choose(&self.levels(class, WAVES, WAVE_LEAN), rng),
            circle,
        }
    }

    pub fn people(&self, count: usize, rng: &mut ChaCha8Rng) -> Vec<Person> {
        let person = |_| self.member(choose(&self.shares, rng), rng);
        (0..count).map(person).collect()
    }

    /// The default options, with this world's columns and number of classes.
    pub fn options(&self, seed: u64) -> Options {
        let mut options = options(self.classes(), seed);
        let traits = TRAITS.map(|(name, width)| (name.to_owned(), width));
        let answers = (1..=self.answers()).map(|answer| (format!("answer{answer}"), 1));
        let mut end = 0;
        for (name, width) in traits.into_iter().chain(answers) {
            options.columns.push(Column::new(name, end..end + width));
            end += width;
        }
        options
    }
}

#[test]
fn the_stated_coefficients_and_subgroup_shares_are_those_of_the_people() {
    use statrs::statistics::Statistics;

    let world = World::new(&[0.7, 0.3], MODERATE, false);
    let people = world.people(20_000, &mut generator(0));
    let table = super::survey::table(&people);
    let labels: Vec<bool> = people.iter().map(|person| person.class == 0).collect();
    let mut options = Options::default();
    options.lambdas = vec![1e-6];
    let fitted = sulearn::fit_labeled(table.points(), &labels, &options).unwrap();
    let found = fitted.coefficients().unwrap();
    let (first, second) = (world.coefficients(0), world.coefficients(1));
    for j in 0..first.len() {
        // Four standard errors of a flag's coefficient, and of the others in units of their spread.
        let allowed = match j {
            1 => 0.1 / AGE.1,
            2 => 0.1 / INCOME,
            FIRST_ANSWER.. => 0.1,
            _ => 0.2,
        };
        assert!((found[j] - (first[j] - second[j])).abs() < allowed, "{j}");
    }
    for wave in 0..WAVES {
        let within = people.iter().filter(|person| person.wave == wave);
        let share = within.map(|person| f64::from(person.class == 0)).mean();
        assert!((share - world.shares_in_wave(wave)[0]).abs() < 0.025);
    }
}
