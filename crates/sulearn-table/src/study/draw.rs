//! Hiding labels: which rows of labelled data become unlabeled points, pairs and test rows.

use std::collections::HashSet;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::urns::{Urns, pick};
use crate::{Error, Result};

/// The most rows or pairs of one kind that a study may ask for.
const MAX_DRAWS: usize = 100_000_000;
/// Shares that are typed as whole percentages add up to within this of 1.
const ROUNDING: f64 = 0.0101;
/// The rows that a class needs for a quarter of it to be held out.
pub(super) const LEAST_TO_SPLIT: usize = 4;
/// How often a pair is drawn again to avoid a self-pair or a repeat, which tiny classes force.
const ATTEMPTS: usize = 20;

/// Where the members of pairs come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum)]
pub enum Form {
    /// They are unlabeled rows
    #[default]
    Rows,
    /// They are further points, as in the paper
    Points,
}

impl Form {
    /// The options of `fit` that take the similar and the dissimilar pairs, after which their files are named.
    pub fn options(self) -> [&'static str; 2] {
        match self {
            Self::Rows => ["pairs", "dissimilar-pairs"],
            Self::Points => ["similar", "dissimilar"],
        }
    }
}

/// A study to simulate. Start from the default and set what differs.
// The fields' comments are also the command's help.
#[derive(Debug, Clone, PartialEq, Default, clap::Args)]
#[command(next_help_heading = "The study")]
#[non_exhaustive]
pub struct Study {
    /// The number of similar pairs
    #[arg(long, value_name = "N")]
    pub pairs: usize,
    /// The number of dissimilar pairs
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub dissimilar: usize,
    /// Whether one row names another, or two are drawn at random and kept if they agree
    #[arg(long = "design", value_name = "DESIGN", action = clap::ArgAction::Set, default_value = "random")]
    #[arg(value_parser = PossibleValuesParser::new(["random", "nominated"]).map(|name| name == "nominated"))]
    pub nominated: bool,
    /// Resample every draw to these shares, of which the last may be left out. Label 1 comes first
    /// against -1 or 0; otherwise the order is that of --classes, or by size
    #[arg(long = "prior", value_name = "P,...", value_delimiter = ',')]
    #[arg(allow_hyphen_values = true)]
    pub shares: Vec<f64>,
    /// The number of unlabeled rows (by default as many as possible, in order)
    #[arg(long, value_name = "N")]
    pub unlabeled: Option<usize>,
    /// Test on N rows from a held-out quarter of each class or, with 0, on the unlabeled rows
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub test: usize,
    /// Where the members of pairs come from
    #[arg(long, default_value = "rows")]
    pub form: Form,
    /// Fixes the draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The chance that a pair is drawn regardless of class.
    #[arg(skip)]
    pub arbitrary: f64,
    /// The chance that a partner also has the first member's level of a shared trait.
    #[arg(skip)]
    pub matched: f64,
    /// Whether each member is drawn afresh, so that some rows are in several pairs and others in
    /// none. Otherwise every row of a class has its turn before any has another.
    #[arg(skip)]
    pub afresh: bool,
    /// Whether only the partner is drawn afresh, as when everyone in turn names somebody.
    #[arg(skip)]
    pub free_choice: bool,
}

/// One draw of a [`Study`]. Rows count from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Draw {
    /// The rows of the labelled data that are the unlabeled sample.
    pub unlabeled: Vec<usize>,
    /// Similar pairs: positions among the unlabeled rows or, as [`Form::Points`], rows of the labelled data.
    pub similar: Vec<[usize; 2]>,
    /// Dissimilar pairs, likewise.
    pub dissimilar: Vec<[usize; 2]>,
    /// The rows of the labelled data to test on. None of them is used in training.
    pub test: Vec<usize>,
}

impl Study {
    /// Draws the study from data with two labels, of which `true` is the first class.
    pub fn draw(&self, labels: &[bool]) -> Result<Draw> {
        let classes: Vec<_> = labels.iter().map(|&label| usize::from(!label)).collect();
        self.draw_from(&classes, &[])
    }

    /// Draws the study from rows of these `classes`, without replacement while a class lasts. `levels` are the
    /// rows' in any trait that partners may share too. Both count from 0.
    ///
    /// The test rows and the unlabeled points don't depend on how the pairs are drawn.
    pub fn draw_from(&self, classes: &[usize], levels: &[usize]) -> Result<Draw> {
        self.validate()?;
        if self.matched > 0.0 && levels.is_empty() {
            let error = Error::option("partners are to share a trait");
            return Err(error.remedy("name its column with {shared}"));
        }
        let k = classes.iter().max().map_or(0, |last| last + 1).max(2);
        let shares = all_shares(&self.shares, k)?;
        let rng = &mut ChaCha8Rng::seed_from_u64(self.seed);
        let least = if self.test > 0 { LEAST_TO_SPLIT } else { 2 };
        let mut training = by_class(k, classes.iter().copied(), least, "the data")?;

        let mut test = Vec::new();
        if self.test > 0 {
            let mut held_out = vec![Vec::new(); k];
            // The last class first, which fixes what a seed draws.
            for (rows, held) in training.iter_mut().zip(&mut held_out).rev() {
                rows.shuffle(rng);
                *held = rows.split_off(rows.len() - rows.len() / 4);
            }
            test = Urns::new(held_out, shares.clone()).singles(self.test, rng);
        }

        let mut urns = Urns::new(training, shares);
        let unlabeled = match self.unlabeled {
            Some(count) => urns.singles(count, rng),
            None => urns.as_many_as_possible(rng),
        };
        let mut levels = levels.to_vec();
        if self.form == Form::Rows {
            let drawn = unlabeled.iter().map(|&row| classes[row]);
            urns = Urns::new(by_class(k, drawn, 2, "the unlabeled sample")?, None);
            levels = (unlabeled.iter().filter_map(|&row| levels.get(row).copied())).collect();
        }

        let mut pairing = Pairing {
            study: self,
            alike: urns.split(&levels),
            urns,
            levels,
            seen: HashSet::new(),
        };
        let mut pairs = |similar, count| (0..count).map(|_| pairing.next(similar, rng)).collect();
        Ok(Draw {
            similar: pairs(true, self.pairs),
            dissimilar: pairs(false, self.dissimilar),
            unlabeled,
            test,
        })
    }

    pub(super) fn validate(&self) -> Result<()> {
        for (share, what) in [
            (self.arbitrary, "arbitrary pairs"),
            (self.matched, "partners who share the trait"),
        ] {
            if !(0.0..=1.0).contains(&share) {
                let message = format!("the share of {what} is {share}; give 0 to 1");
                return Err(Error::option(message));
            }
        }
        let unlabeled = self.unlabeled.unwrap_or(0);
        let counts = [self.pairs, self.dissimilar, self.test, unlabeled];
        if counts.iter().any(|&count| count > MAX_DRAWS) {
            let message = format!("a study draws at most {MAX_DRAWS} rows or pairs of each kind");
            return Err(Error::input("too-large", message));
        }
        Ok(())
    }
}

/// The shares of all `k` classes, if any are given.
pub(super) fn all_shares(given: &[f64], k: usize) -> Result<Option<Vec<f64>>> {
    let refuse = |message: String| Err(Error::input("invalid-prior", message));
    if let Some(share) = given.iter().find(|p| !(**p > 0.0 && **p < 1.0)) {
        let message = format!("the prior is {share}; give a share between 0 and 1");
        return refuse(message);
    }
    let total: f64 = given.iter().sum();
    match given.len() {
        0 => Ok(None),
        count if count + 1 == k && total < 1.0 - 1e-9 => Ok(Some([given, &[1.0 - total]].concat())),
        count if count == k && (total - 1.0).abs() < ROUNDING => {
            Ok(Some(given.iter().map(|share| share / total).collect()))
        }
        count if count == k || count + 1 == k => refuse(format!(
            "the shares add up to {total:.2}; give one for each of the {k} classes, adding up to 1"
        )),
        _ => refuse(format!(
            "there are {k} classes; give a share for each of them, with commas between"
        )),
    }
}

/// Draws one pair after another.
struct Pairing<'a> {
    study: &'a Study,
    urns: Urns,
    /// The rows of each level of the shared trait.
    alike: Vec<Urns>,
    levels: Vec<usize>,
    seen: HashSet<[usize; 2]>,
}

impl Pairing<'_> {
    fn next(&mut self, similar: bool, rng: &mut ChaCha8Rng) -> [usize; 2] {
        let study = self.study;
        let shares = self.urns.shares();
        let is_arbitrary = rng.random_bool(study.arbitrary);
        let first = match (study.nominated || is_arbitrary, similar) {
            (true, _) => pick(shares.iter().copied(), rng),
            (false, true) => pick(shares.iter().map(|p| p * p), rng),
            (false, false) => pick(shares.iter().map(|p| p * (1.0 - p)), rng),
        };
        let allowed: Vec<usize> = (0..shares.len())
            .filter(|&class| is_arbitrary || (class == first) == similar)
            .collect();
        let second = allowed[pick(allowed.iter().map(|&class| shares[class]), rng)];
        let is_matched = !self.alike.is_empty() && rng.random_bool(study.matched);

        let mut pair = [0; 2];
        for _ in 0..ATTEMPTS {
            let a = self.urns.take(first, study.afresh, rng);
            let alike = is_matched.then(|| &mut self.alike[self.levels[a]]);
            // Somebody with nobody like them has a partner from elsewhere.
            let b = (alike.and_then(|urns| {
                urns.take_among(&allowed, study.afresh || study.free_choice, rng)
            }))
            .filter(|&b| b != a)
            .unwrap_or_else(|| match study.free_choice {
                true => self.urns.any(second, rng),
                false => self.urns.take(second, study.afresh, rng),
            });
            pair = [a, b];
            if a != b && self.seen.insert([a.min(b), a.max(b)]) {
                break;
            }
        }
        pair
    }
}

/// The positions of each of `k` classes, which must have at `least` so many rows in `what` they are of.
pub(super) fn by_class(
    k: usize,
    classes: impl IntoIterator<Item = usize>,
    least: usize,
    what: &str,
) -> Result<Vec<Vec<usize>>> {
    let mut rows = vec![Vec::new(); k];
    for (row, class) in classes.into_iter().enumerate() {
        rows[class].push(row);
    }
    let fewest = rows.iter().map(Vec::len).min().unwrap_or(0);
    if fewest < least {
        let message = format!(
            "each class needs at least {least} rows in {what}, and one has {fewest}; use more rows"
        );
        return Err(Error::input("too-few-points", message));
    }
    Ok(rows)
}
