//! What one column holds, gathered in a single pass and in bounded memory.

use std::collections::HashMap;

use crate::cell::Cell;
use crate::cell::spelling::{Spelling, Value};
use crate::error::Place;
use crate::limits::LEVELS;
use crate::{Error, Remedy};

/// Numbers that surveys use for "refused" and the like.
const CODES: [f64; 22] = [
    -9999., -999., -99., -98., -97., -88., -77., -9., -8., 77., 88., 97., 98., 99., 997., 998.,
    999., 9998., 9999., 99999., 999999., 9999999.,
];

/// The numbers of a column.
#[derive(Debug, Clone)]
pub(crate) struct Numbers {
    pub count: usize,
    sum: f64,
    /// What rounding took from `sum`. With it, the mean doesn't depend on the order of the rows.
    lost: f64,
    /// The range, without the values in `codes`.
    pub low: f64,
    pub high: f64,
    /// Those of [`CODES`] that lay outside the range when they were met.
    pub codes: Vec<f64>,
    pub whole: bool,
    pub rising: bool,
    first: f64,
    last: f64,
}

impl Default for Numbers {
    fn default() -> Self {
        Self {
            count: 0,
            sum: 0.0,
            lost: 0.0,
            low: f64::INFINITY,
            high: f64::NEG_INFINITY,
            codes: Vec::new(),
            whole: true,
            rising: true,
            first: f64::INFINITY,
            last: f64::NEG_INFINITY,
        }
    }
}

impl Numbers {
    #[inline]
    pub(crate) fn add(&mut self, value: f64) {
        if value < self.low || value > self.high {
            self.widen(value);
        }
        self.whole = self.whole && value == (value as i64) as f64;
        self.rising &= value > self.last;
        self.last = value;
        self.count += 1;
        self.add_to_sum(value);
    }

    fn widen(&mut self, value: f64) {
        if self.count == 0 {
            self.first = value;
        }
        if !CODES.contains(&value) {
            (self.low, self.high) = (self.low.min(value), self.high.max(value));
        } else if !self.codes.contains(&value) {
            self.codes.push(value);
        }
    }

    /// Knuth's two-sum.
    #[inline]
    fn add_to_sum(&mut self, value: f64) {
        let sum = self.sum + value;
        let added = sum - self.sum;
        self.lost += (self.sum - (sum - added)) + (value - added);
        self.sum = sum;
    }

    fn merge(&mut self, later: Self) {
        if later.count == 0 {
            return;
        }
        if self.count == 0 {
            self.first = later.first;
        }
        (self.low, self.high) = (self.low.min(later.low), self.high.max(later.high));
        self.codes.retain(|code| !later.codes.contains(code));
        self.codes.extend(later.codes);
        self.whole &= later.whole;
        self.rising &= later.rising && later.first > self.last;
        self.last = later.last;
        self.count += later.count;
        self.add_to_sum(later.sum);
        self.lost += later.lost;
    }

    /// The least and the greatest value.
    pub(crate) fn range(&self) -> (f64, f64) {
        let widen = |(low, high): (f64, f64), code: &f64| (low.min(*code), high.max(*code));
        self.codes.iter().fold((self.low, self.high), widen)
    }

    pub(crate) fn mean(&self) -> f64 {
        let (low, high) = self.range();
        match (self.sum + self.lost) / self.count as f64 {
            mean if mean.is_finite() => mean.clamp(low, high),
            _ => low / 2.0 + high / 2.0,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Profile {
    pub numbers: Numbers,
    pub missing: usize,
    /// Cells that say `NA`, which count among `levels` too.
    pub na: usize,
    /// Cells that are neither numbers nor missing.
    pub words: usize,
    /// The count of each text. Numbers are among them only if the column is declared categorical.
    pub levels: HashMap<String, usize>,
    /// Set when there were too many levels to keep: whether nearly all cells differed until then.
    pub overflow: Option<bool>,
    /// What to say of the first word, should the column be numeric.
    pub stray: Option<Box<Error>>,
}

impl Profile {
    /// Adds a cell of a column whose type is open. Returns it if it is a number.
    #[inline]
    pub(crate) fn add(
        &mut self,
        cell: Cell,
        spelling: &Spelling,
        name: &str,
        place: Place,
    ) -> Option<f64> {
        match spelling.value(cell) {
            Value::Number(value) => {
                self.numbers.add(value);
                return Some(value);
            }
            Value::Missing => self.missing += 1,
            other => self.add_text(other, cell, name, place),
        }
        None
    }

    fn add_text(&mut self, value: Value, cell: Cell, name: &str, place: Place) {
        let text = cell.text();
        self.count_level(&text, 1);
        if value == Value::Na {
            self.na += 1;
            return;
        }
        self.words += 1;
        self.stray.get_or_insert_with(|| {
            let remedy = Remedy::new("give {} if it holds categories", "categorical").with(name);
            let error = match value {
                Value::NonFinite => super::non_finite(name, cell),
                _ => super::stray_word(name, &text).remedy(remedy),
            };
            Box::new(error.at(place))
        });
    }

    /// Adds a cell of a column that is known to hold categories.
    pub(crate) fn add_level(&mut self, cell: Cell, spelling: &Spelling) {
        match spelling.level(cell) {
            Some(level) => {
                self.words += 1;
                self.count_level(&level, 1);
            }
            None => self.missing += 1,
        }
    }

    fn count_level(&mut self, level: &str, count: usize) {
        match self.levels.get_mut(level) {
            Some(total) => *total += count,
            None => drop(self.levels.insert(level.to_owned(), count)),
        }
    }

    pub(crate) fn merge(&mut self, later: Self) {
        self.numbers.merge(later.numbers);
        self.missing += later.missing;
        self.na += later.na;
        self.words += later.words;
        self.stray = self.stray.take().or(later.stray);
        if self.overflow.is_none() {
            (later.levels.iter()).for_each(|(level, count)| self.count_level(level, *count));
            if self.levels.len() > LEVELS {
                self.overflow = Some(self.is_nearly_all_distinct());
                self.levels = HashMap::new();
            }
        }
    }

    /// Whether its words look like ids or free text.
    pub(crate) fn is_nearly_all_distinct(&self) -> bool {
        let distinct = self.levels.len();
        (self.overflow).unwrap_or(distinct >= 5 && distinct * 10 >= self.words * 9)
    }
}
