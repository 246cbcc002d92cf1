//! Simulated people whose classes are known, and their pairs.

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;
use sulearn::Options;
use sulearn_table::{Column, Data, Model, OwnPairs, PairSet, Summary, Training};

use crate::support::*;

/// What the classes are called where rows tell. The largest is not the first in the alphabet.
pub const PARTIES: [&str; 3] = ["red", "blue", "green"];

pub struct Population {
    pub classes: Vec<usize>,
    pub columns: Vec<(String, Column)>,
    pub rng: ChaCha8Rng,
}

impl Population {
    /// Column `q{k}` is higher by `gap` standard deviations in class k, and `noise` tells nothing.
    pub fn new(classes: Vec<usize>, gap: f64, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut normal = || (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
        let count = classes.iter().max().unwrap() + 1;
        let column = |k: usize| {
            let values: Vec<_> = (classes.iter())
                .map(|&class| normal() + gap * f64::from(class == k))
                .collect();
            numbers(
                &if k < count {
                    format!("q{k}")
                } else {
                    "noise".into()
                },
                &values,
            )
        };
        let columns = (0..=count).map(column).collect();
        Self {
            classes,
            columns,
            rng,
        }
    }

    /// 600 people, whose classes repeat `pattern`.
    pub fn repeating(pattern: &[usize], gap: f64, seed: u64) -> Self {
        Self::new(
            pattern.iter().copied().cycle().take(600).collect(),
            gap,
            seed,
        )
    }

    /// Adds a column of text, which `cell` gives from a row and its class.
    pub fn with(mut self, name: &str, cell: impl Fn(usize, usize) -> String) -> Self {
        let cells: Vec<_> = self
            .classes
            .iter()
            .enumerate()
            .map(|(row, &class)| cell(row, class))
            .collect();
        self.columns.push(texts(
            name,
            &cells.iter().map(String::as_str).collect::<Vec<_>>(),
        ));
        self
    }

    /// Distinct pairs, in each of which somebody names another whom `fits` allows.
    pub fn pairs_where(
        &mut self,
        count: usize,
        fits: impl Fn(&[usize], usize, usize) -> bool,
    ) -> Vec<[usize; 2]> {
        let (rows, mut seen, mut pairs) = (self.classes.len(), BTreeSet::new(), Vec::new());
        while pairs.len() < count {
            let a = self.rng.random_range(0..rows);
            let mut others = std::iter::repeat_with(|| self.rng.random_range(0..rows));
            let b = others
                .find(|&b| a != b && fits(&self.classes, a, b))
                .unwrap();
            if seen.insert([a.min(b), a.max(b)]) {
                pairs.push([a, b]);
            }
        }
        pairs
    }

    pub fn pairs(&mut self, count: usize) -> Vec<[usize; 2]> {
        self.pairs_where(count, |classes, a, b| classes[a] == classes[b])
    }

    pub fn data(&self) -> Data<'static> {
        in_memory(self.columns.clone())
    }

    /// Fits the default estimator.
    pub fn fit<'a>(
        &self,
        pairs: &'a [[usize; 2]],
        adjust: impl FnOnce(&mut Training<'a>, &mut Options),
    ) -> Fitted {
        let (mut training, mut options) = (Training::default(), Options::default());
        training.similar = (!pairs.is_empty()).then_some(PairSet::Positions(pairs));
        adjust(&mut training, &mut options);
        sulearn_table::fit(&self.data(), &training, &options)
    }

    /// The share of rows in their own class, where the classes are numbered by size.
    pub fn accuracy(&self, model: &Model, own: &OwnPairs) -> f64 {
        let found = model.classify(&self.data(), own).unwrap().classes;
        found
            .iter()
            .zip(&self.classes)
            .filter(|(a, b)| a == b)
            .count() as f64
            / found.len() as f64
    }
}

pub fn object(summary: &Summary) -> Value {
    json(&summary.to_json())
}

pub fn codes(summary: &Summary) -> Vec<&str> {
    summary
        .warnings()
        .iter()
        .map(|warning| &warning.code[..])
        .collect()
}

/// The option and the value of the last remedy of a warning that must be there.
#[track_caller]
pub fn remedy(summary: &Summary, code: &str) -> (&'static str, String) {
    let found = summary
        .warnings()
        .iter()
        .find(|warning| warning.code == code);
    let remedy = found.and_then(|warning| warning.remedies().last());
    let remedy = remedy.unwrap_or_else(|| panic!("no remedy for {code}: {:?}", summary.warnings()));
    (remedy.option, remedy.value.clone().unwrap())
}

/// The entries of a list in the JSON that have this value in this field.
pub fn having<'a>(list: &'a Value, field: &str, value: &str) -> Vec<&'a Value> {
    list.as_array()
        .unwrap()
        .iter()
        .filter(|entry| entry[field] == value)
        .collect()
}

pub fn interval(entry: &Value) -> std::ops::RangeInclusive<f64> {
    entry["interval"][0].as_f64().unwrap()..=entry["interval"][1].as_f64().unwrap()
}
