//! Which rows are alike in a trait that simulated partners share.

use std::collections::HashMap;

use crate::cell::Cell;
use crate::cell::spelling::{Spelling, Value};

/// More distinct numbers than this are cut into so many bands of equal size.
const BANDS: usize = 20;

/// One row's value of the trait.
pub(super) enum Level {
    Missing,
    Number(f64),
    Word(String),
}

impl Level {
    pub(super) fn of(cell: Cell, spelling: &Spelling) -> Self {
        match (spelling.value(cell), spelling.level(cell)) {
            (Value::Number(number), _) => Self::Number(number + 0.0),
            (_, Some(word)) => Self::Word(word.into_owned()),
            (_, None) => Self::Missing,
        }
    }
}

/// A number for each row, from 0, that rows who are alike have in common.
pub(super) fn numbered<'a>(levels: impl Iterator<Item = &'a Level> + Clone) -> Vec<usize> {
    let number = |level: &Level| match *level {
        Level::Number(number) => Some(number),
        _ => None,
    };
    let mut numbers: Vec<f64> = levels.clone().filter_map(number).collect();
    numbers.sort_by(f64::total_cmp);
    let is_banded = numbers.chunk_by(|a, b| a == b).count() > BANDS;
    let key = |level: &'a Level| match level {
        Level::Missing => (None, None),
        Level::Word(word) => (None, Some(word)),
        Level::Number(number) => match numbers.partition_point(|other| other < number) {
            rank if is_banded => (Some(rank * BANDS / numbers.len()), None),
            rank => (Some(rank), None),
        },
    };
    let mut seen = HashMap::new();
    let numbered = levels.map(key).map(|key| {
        let next = seen.len();
        *seen.entry(key).or_insert(next)
    });
    numbered.collect()
}
