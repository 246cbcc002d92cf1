//! What a cell means: a number, a word, or nothing.

use std::borrow::Cow;

use super::number::{self, Decimal};
use super::{Cell, canonical};

/// What a cell holds, to a reader who expects a number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Value {
    Number(f64),
    Missing,
    /// `NA`, which is missing among numbers, and a level among words.
    Na,
    NonFinite,
    Word,
}

/// How one table spells numbers and missing values.
#[derive(Debug, Clone)]
pub(crate) struct Spelling {
    decimal: Decimal,
    missing: Vec<String>,
    /// So that `-99` also stands for `-99.0`.
    missing_numbers: Vec<f64>,
}

impl Spelling {
    pub(crate) fn new(decimal: Decimal, missing: &[String]) -> Self {
        let missing: Vec<_> = missing.iter().map(|text| canonical(text)).collect();
        let as_number = |text: &String| {
            number::parse(text, Decimal::Point).or_else(|| number::parse(text, decimal))
        };
        Self {
            decimal,
            missing_numbers: missing.iter().filter_map(as_number).collect(),
            missing,
        }
    }

    /// Whether a number as programs write it is always just that number.
    pub(crate) fn is_plain(&self) -> bool {
        self.decimal == Decimal::Point && self.missing_numbers.is_empty()
    }

    #[inline]
    pub(crate) fn value(&self, cell: Cell) -> Value {
        let plain = match cell {
            Cell::Number(value) => Some(value),
            Cell::Text(text) => number::parse_plain(text.as_bytes(), self.decimal),
        };
        match plain {
            Some(value) if value.is_finite() && self.missing_numbers.is_empty() => {
                Value::Number(value)
            }
            _ => self.unusual_value(cell, plain),
        }
    }

    fn unusual_value(&self, cell: Cell, plain: Option<f64>) -> Value {
        let number = |value: f64| match value {
            _ if self.missing_numbers.contains(&value) => Value::Missing,
            _ if value.is_finite() => Value::Number(value),
            _ => Value::NonFinite,
        };
        if let Some(value) = plain.filter(|value| value.is_finite()) {
            return number(value);
        }
        let text = cell.text();
        let spells = |word: &str| word.eq_ignore_ascii_case(&text);
        let usual = ["", "?", "n/a", "#n/a"].into_iter();
        if usual.chain(self.missing.iter().map(|s| &**s)).any(spells) {
            Value::Missing
        } else if spells("na") {
            Value::Na
        } else {
            number::parse(&text, self.decimal).map_or(Value::Word, number)
        }
    }

    /// A cell as the level of a category, or `None` if it is missing.
    pub(crate) fn level<'a>(&self, cell: Cell<'a>) -> Option<Cow<'a, str>> {
        let text = cell.text();
        match self.value(cell) {
            Value::Missing => None,
            // Programs write the code 3 as 3.0 or +3, but 003 is a code of its own.
            Value::Number(value)
                if value.fract() == 0.0 && value.abs() < 1e15 && text.contains(['.', ',', '+']) =>
            {
                Some(Cow::Owned(value.to_string()))
            }
            Value::Number(_) if self.decimal == Decimal::Comma => {
                Some(Cow::Owned(text.replace(',', ".")))
            }
            _ => Some(text),
        }
    }
}
