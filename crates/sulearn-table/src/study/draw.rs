//! Hiding labels: which rows of labelled data become unlabeled points, pairs and test rows.

use std::collections::HashSet;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Error, Result};

/// The most rows or pairs of one kind that a study may ask for.
const MAX_DRAWS: usize = 100_000_000;
/// How often a pair is drawn again to avoid a self-pair or a repeat, which tiny classes force.
const ATTEMPTS: usize = 20;

/// Where the members of pairs come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Form {
    /// They are unlabeled rows, named by their positions in [`Draw::unlabeled`].
    #[default]
    Rows,
    /// They are further draws, as in the paper, named by their rows in the labelled data.
    Points,
}

/// A study to simulate. Start from the default and set what differs.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Study {
    /// Whether a random person names a partner. Otherwise two are drawn at random, and kept if
    /// their classes are as the pair says.
    pub nominated: bool,
    /// The share of the `true` class in every draw, test rows included. `None` keeps the data's.
    pub prior: Option<f64>,
    /// The number of similar pairs.
    pub pairs: usize,
    /// The number of dissimilar pairs.
    pub dissimilar: usize,
    /// The number of unlabeled points. `None` takes every training row in order or, with a prior,
    /// as many as have that share.
    pub unlabeled: Option<usize>,
    /// The number of test rows. If there are any, a quarter of each class is held out for them.
    pub test: usize,
    /// The chance that a pair is drawn regardless of class.
    pub arbitrary: f64,
    /// Where the members of pairs come from.
    pub form: Form,
    /// The seed of every random choice.
    pub seed: u64,
}

/// One draw of a [`Study`]. Rows count from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Draw {
    /// The rows of the labelled data that are the unlabeled sample.
    pub unlabeled: Vec<usize>,
    /// Similar pairs; see [`Form`] for what their numbers index.
    pub similar: Vec<[usize; 2]>,
    /// Dissimilar pairs, likewise.
    pub dissimilar: Vec<[usize; 2]>,
    /// The rows of the labelled data to test on. None of them is used in training.
    pub test: Vec<usize>,
}

impl Study {
    /// Draws the study from data with these labels, without replacement while a class lasts.
    ///
    /// The test rows and the unlabeled points don't depend on how the pairs are drawn.
    pub fn draw(&self, labels: &[bool]) -> Result<Draw> {
        self.validate()?;
        let rng = &mut ChaCha8Rng::seed_from_u64(self.seed);
        let mut training = by_class(labels.iter().copied());
        require_both(&training, if self.test > 0 { 4 } else { 2 }, "the data")?;

        let mut test = Vec::new();
        if self.test > 0 {
            let held_out = training.each_mut().map(|rows| {
                rows.shuffle(rng);
                rows.split_off(rows.len() - rows.len() / 4)
            });
            test = Urns::new(held_out, self.prior).singles(self.test, rng);
        }

        let mut urns = Urns::new(training, self.prior);
        let unlabeled = match self.unlabeled {
            Some(count) => urns.singles(count, rng),
            None => urns.as_many_as_possible(rng),
        };
        if self.form == Form::Rows {
            let positions = by_class(unlabeled.iter().map(|&row| labels[row]));
            require_both(&positions, 2, "the unlabeled sample")?;
            urns = Urns::new(positions, None);
        }

        let mut seen = HashSet::new();
        let similar = self.draw_pairs(true, &mut urns, &mut seen, rng);
        let dissimilar = self.draw_pairs(false, &mut urns, &mut seen, rng);
        Ok(Draw {
            unlabeled,
            similar,
            dissimilar,
            test,
        })
    }

    fn validate(&self) -> Result<()> {
        if let Some(prior) = self.prior.filter(|p| !(*p > 0.0 && *p < 1.0)) {
            let message = format!("the prior is {prior}; give a share between 0 and 1");
            return Err(Error::input("invalid-prior", message));
        }
        if !(0.0..=1.0).contains(&self.arbitrary) {
            let share = self.arbitrary;
            let message = format!("the share of arbitrary pairs is {share}; give 0 to 1");
            return Err(Error::input("invalid-option", message));
        }
        let unlabeled = self.unlabeled.unwrap_or(0);
        let counts = [self.pairs, self.dissimilar, self.test, unlabeled];
        if counts.iter().any(|&count| count > MAX_DRAWS) {
            let message = format!("a study draws at most {MAX_DRAWS} rows or pairs of each kind");
            return Err(Error::input("too-large", message));
        }
        Ok(())
    }

    fn draw_pairs(
        &self,
        similar: bool,
        urns: &mut Urns,
        seen: &mut HashSet<[usize; 2]>,
        rng: &mut ChaCha8Rng,
    ) -> Vec<[usize; 2]> {
        let prior = urns.share();
        let first_is_positive = match (self.nominated, similar) {
            (true, _) => prior,
            (false, true) => prior.powi(2) / (prior.powi(2) + (1.0 - prior).powi(2)),
            (false, false) => 0.5,
        };
        let count = if similar { self.pairs } else { self.dissimilar };
        let draw_one = |_| {
            let classes = if rng.random_bool(self.arbitrary) {
                [rng.random_bool(prior), rng.random_bool(prior)]
            } else {
                let first = rng.random_bool(first_is_positive);
                [first, first == similar]
            };
            let mut pair = [0; 2];
            for _ in 0..ATTEMPTS {
                pair = classes.map(|class| urns.take(class, rng));
                let [a, b] = pair;
                if a != b && seen.insert([a.min(b), a.max(b)]) {
                    break;
                }
            }
            pair
        };
        (0..count).map(draw_one).collect()
    }
}

/// The positions of the `false` labels, then those of the `true` ones.
fn by_class(labels: impl Iterator<Item = bool>) -> [Vec<usize>; 2] {
    let mut rows = [Vec::new(), Vec::new()];
    for (row, label) in labels.enumerate() {
        rows[usize::from(label)].push(row);
    }
    rows
}

fn require_both(rows: &[Vec<usize>; 2], least: usize, what: &str) -> Result<()> {
    let fewest = rows[0].len().min(rows[1].len());
    if fewest < least {
        let message = format!(
            "each class needs at least {least} rows in {what}, and one has {fewest}; use more rows"
        );
        return Err(Error::input("too-few-points", message));
    }
    Ok(())
}

/// One urn of rows per class. An urn is refilled only when it is empty.
struct Urns {
    rows: [Vec<usize>; 2],
    /// `rows[class][..left[class]]` are still in the urn.
    left: [usize; 2],
    prior: Option<f64>,
}

impl Urns {
    fn new(rows: [Vec<usize>; 2], prior: Option<f64>) -> Self {
        let left = rows.each_ref().map(Vec::len);
        Self { rows, left, prior }
    }

    fn sizes(&self) -> [usize; 2] {
        self.rows.each_ref().map(Vec::len)
    }

    fn share(&self) -> f64 {
        self.prior.unwrap_or_else(|| positive_share(self.sizes()))
    }

    fn take(&mut self, class: bool, rng: &mut ChaCha8Rng) -> usize {
        let rows = &mut self.rows[usize::from(class)];
        let left = &mut self.left[usize::from(class)];
        if *left == 0 {
            *left = rows.len();
        }
        let chosen = rng.random_range(0..*left);
        *left -= 1;
        rows.swap(chosen, *left);
        rows[*left]
    }

    fn singles(&mut self, count: usize, rng: &mut ChaCha8Rng) -> Vec<usize> {
        let draw_one = |_| {
            if self.left == [0, 0] {
                self.left = self.sizes();
            }
            // Without a prior, following what is left makes every remaining row equally likely.
            let share = self.prior.unwrap_or_else(|| positive_share(self.left));
            let class = rng.random_bool(share);
            self.take(class, rng)
        };
        (0..count).map(draw_one).collect()
    }

    /// The largest set of distinct rows that has the share, in the data's order.
    fn as_many_as_possible(&mut self, rng: &mut ChaCha8Rng) -> Vec<usize> {
        let shares = [1.0 - self.share(), self.share()];
        let sizes = self.sizes().map(|size| size as f64);
        let total = (sizes[0] / shares[0]).min(sizes[1] / shares[1]);
        let mut rows = Vec::new();
        for (class, share) in [false, true].into_iter().zip(shares) {
            let count = (total * share).round() as usize;
            rows.extend((0..count).map(|_| self.take(class, rng)));
        }
        rows.sort_unstable();
        rows
    }
}

fn positive_share([negative, positive]: [usize; 2]) -> f64 {
    positive as f64 / (negative + positive) as f64
}
