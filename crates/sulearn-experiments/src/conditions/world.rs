//! A simulated survey, whose true shares and coefficients are known exactly.
//!
//! People give some answers that tell the classes apart, and have a sex, an age, an income and a town
//! that lean a little with the class. Two more columns are pure noise.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Exp1, StandardNormal};
use sulearn::{Column, Options, Points, Sample};
use sulearn_table::internal::{Population, Study};

use super::scoring::{self, Scored, Truth};
use crate::Result;

/// The distance between two classes' mean answers, in standard deviations. With labels, a tidy world
/// of two classes is then classed about 94% and 87% rightly.
pub const STRONG: f64 = 3.0;
pub const MODERATE: f64 = 2.0;

pub const TOWNS: usize = 6;
pub const WAVES: usize = 3;
const REGIONS: usize = 5;
const TEST_ROWS: usize = 1000;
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

pub fn normal(rng: &mut ChaCha8Rng) -> f64 {
    StandardNormal.sample(rng)
}

/// A generator that is independent of the one from which a [`Study`] of this seed draws.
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

    fn answers(&self) -> usize {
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

    fn shares_within(&self, level: usize, count: usize, lean: f64) -> Vec<f64> {
        let joint = |(class, share): (usize, &f64)| share * self.levels(class, count, lean)[level];
        normalised(self.shares.iter().enumerate().map(joint))
    }

    pub fn share_of_wave(&self, wave: usize) -> f64 {
        let joint =
            |(class, share): (usize, &f64)| share * self.levels(class, WAVES, WAVE_LEAN)[wave];
        self.shares.iter().enumerate().map(joint).sum()
    }

    pub fn shares_in_wave(&self, wave: usize) -> Vec<f64> {
        self.shares_within(wave, WAVES, WAVE_LEAN)
    }

    pub fn shares_in_sex(&self, sex: usize) -> Vec<f64> {
        self.shares_within(sex, 2, SEX_LEAN)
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

    pub fn person(&self, rng: &mut ChaCha8Rng) -> Person {
        self.member(choose(&self.shares, rng), rng)
    }

    pub fn people(&self, count: usize, rng: &mut ChaCha8Rng) -> Vec<Person> {
        (0..count).map(|_| self.person(rng)).collect()
    }

    /// New people to score a fit on.
    pub fn test(&self, rng: &mut ChaCha8Rng) -> Table {
        Table::of(&self.people(TEST_ROWS, rng))
    }

    /// The default options, with this world's columns and number of classes.
    pub fn options(&self, controls: &[&str], seed: u64) -> Options {
        let mut options = scoring::options(self.classes(), seed);
        let traits = TRAITS.map(|(name, width)| (name.to_owned(), width));
        let answers = (1..=self.answers()).map(|answer| (format!("answer{answer}"), 1));
        let mut end = 0;
        for (at, (name, width)) in traits.into_iter().chain(answers).enumerate() {
            (options.controls).extend(controls.contains(&name.as_str()).then_some(at));
            options.columns.push(Column::new(name, end..end + width));
            end += width;
        }
        options
    }
}

/// People as the library takes them, and their hidden classes.
pub struct Table {
    values: Vec<f64>,
    classes: Vec<Option<usize>>,
}

impl Table {
    pub fn of(people: &[Person]) -> Self {
        let rows: Vec<&[f64]> = people.iter().map(|person| &person.features[..]).collect();
        Self {
            values: rows.concat(),
            classes: people.iter().map(|person| Some(person.class)).collect(),
        }
    }

    pub fn points(&self) -> Result<Points<'_>> {
        let dim = self.values.len() / self.classes.len();
        Ok(Points::new(&self.values, dim)?)
    }

    pub fn sample<'a>(&'a self, pairs: &'a [[usize; 2]]) -> Result<Sample<'a>> {
        Ok(Sample::new(self.points()?).with_similar(sulearn::Pairs::Rows(pairs)))
    }

    /// Fits the sample, and scores the fit on these people.
    pub fn score(&self, sample: &Sample, options: &Options) -> Result<Scored> {
        let truth = Truth {
            rows: self.points()?.into(),
            classes: &self.classes,
        };
        Scored::new(sample, options, truth)
    }
}

/// So many nominations, each by a random row of a random partner, so that some rows are in none.
pub fn nominations(pairs: usize, arbitrary: f64, seed: u64) -> Study {
    let mut study = Study::default();
    (study.nominated, study.afresh) = (true, true);
    (study.pairs, study.arbitrary, study.seed) = (pairs, arbitrary, seed);
    study
}

/// The study's pairs among all these people, who have these `levels` of a shared trait, if any.
pub fn pairs(study: &Study, people: &[Person], levels: &[usize]) -> Result<Vec<[usize; 2]>> {
    let classes: Vec<usize> = people.iter().map(|person| person.class).collect();
    let classes = &classes;
    Ok(study.draw_from(Population { classes, levels })?.similar)
}

#[test]
fn the_stated_coefficients_and_subgroup_shares_are_those_of_the_people() {
    let world = World::new(&[0.7, 0.3], MODERATE, false);
    let people = world.people(20_000, &mut generator(0));
    let table = Table::of(&people);
    let labels: Vec<bool> = people.iter().map(|person| person.class == 0).collect();
    let mut options = Options::default();
    options.lambdas = vec![1e-6];
    let fitted = sulearn::fit_labeled(table.points().unwrap(), &labels, &options).unwrap();
    let (first, second) = (world.coefficients(0), world.coefficients(1));
    for (j, found) in fitted.coefficients().unwrap()[..first.len()]
        .iter()
        .enumerate()
    {
        // Four standard errors of a flag's coefficient, and of the others in units of their spread.
        let allowed = match j {
            1 => 0.1 / AGE.1,
            2 => 0.1 / INCOME,
            FIRST_ANSWER.. => 0.1,
            _ => 0.2,
        };
        assert!((found - (first[j] - second[j])).abs() < allowed, "{j}");
    }
    for wave in 0..WAVES {
        let within = people.iter().filter(|person| person.wave == wave);
        let share = crate::score::mean(within.map(|person| f64::from(person.class == 0)));
        assert!((share - world.shares_in_wave(wave)[0]).abs() < 0.025);
    }
}
