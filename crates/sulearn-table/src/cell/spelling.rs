//! What a cell means in its column: a number, a word, or nothing.

use std::borrow::Cow;

use super::date::{self, EPOCH_1904};
use super::{Cell, Code, DateOrder, Decimal, Labels, Moment, canonical, number};

/// What a cell holds, to a reader who expects a number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Value {
    Number(f64),
    Missing,
    /// `NA`, which is missing among numbers, and a level among words.
    Na,
    NonFinite,
    /// A date whose day and month could be either way round.
    Ambiguous,
    Word,
}

/// How a cell said what it holds, if not plainly.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Mark {
    Percent,
    Currency(String),
    Date,
    Time,
    /// By this declared spelling of a missing value.
    Declared(String),
}

/// How one column spells numbers and missing values.
#[derive(Debug, Clone, Default)]
pub(crate) struct Spelling {
    pub decimal: Decimal,
    pub date_order: Option<DateOrder>,
    /// Whether 50% is 0.5 rather than 50. `None` takes the number that the cell holds.
    pub fractions: Option<bool>,
    /// Whether days that count from 1904 are moved to the usual epoch.
    pub one_epoch: bool,
    pub labels: Labels,
    /// Whether a numeral that is a label stands for that label's code.
    pub by_label: bool,
    /// Whether `TRUE` and `FALSE` are 1 and 0.
    pub reads_truth: bool,
    /// The word that may follow a number, such as `kg`.
    pub suffix: Option<String>,
    /// With any number that each spells, so that `-99` also stands for `-99.0`.
    pub missing: Vec<(String, Option<f64>)>,
}

/// `value` times a power of ten, as if it had been typed so.
fn shifted(value: f64, power: i32) -> f64 {
    format!("{value}e{power}").parse().unwrap_or(value)
}

impl Spelling {
    /// Takes these texts for missing values too.
    pub(crate) fn declare_missing(&mut self, texts: &[String]) {
        for text in texts.iter().map(|text| canonical(text)) {
            let number = number::parse(&text, Decimal::Point);
            let number = number.or_else(|| number::parse(&text, self.decimal));
            self.missing.push((text, number));
        }
    }

    /// The usual spelling, with these further texts for a missing value.
    pub(crate) fn with_missing(texts: &[String]) -> Self {
        let mut spelling = Self::default();
        spelling.declare_missing(texts);
        spelling
    }

    /// Whether a text is an empty cell, `NA` or the like.
    pub(crate) fn is_missing(&self, text: &str) -> bool {
        matches!(self.value(Cell::Text(text)), Value::Missing | Value::Na)
    }

    #[inline]
    pub(crate) fn value(&self, cell: Cell) -> Value {
        self.read(cell).0
    }

    /// What a cell holds, and how it said so.
    #[inline]
    pub(crate) fn read(&self, cell: Cell) -> (Value, Option<Mark>) {
        match cell.plain_number(self.decimal).filter(|x| x.is_finite()) {
            Some(x) if self.by_label => {
                let code = self.labels.number(&x.to_string()).unwrap_or(x);
                self.number(code, code, None)
            }
            Some(x) => self.number(x, x, None),
            None => self.read_unusual(cell),
        }
    }

    /// `value`, unless the number as it is `written` was declared missing.
    #[inline]
    fn number(&self, written: f64, value: f64, mark: Option<Mark>) -> (Value, Option<Mark>) {
        match self.missing.iter().find(|(_, code)| *code == Some(written)) {
            Some((text, _)) => (Value::Missing, Some(Mark::Declared(text.clone()))),
            None if value.is_finite() => (Value::Number(value), mark),
            None => (Value::NonFinite, mark),
        }
    }

    fn read_unusual(&self, cell: Cell) -> (Value, Option<Mark>) {
        let text = cell.text();
        let spells = |word: &str| word.eq_ignore_ascii_case(&text);
        if let Some((declared, _)) = self.missing.iter().find(|(word, _)| spells(word)) {
            return (Value::Missing, Some(Mark::Declared(declared.clone())));
        }
        let percent = Some(Mark::Percent);
        let bare = (self.suffix.as_ref()).and_then(|unit| text.strip_suffix(unit));
        match cell {
            _ if ["", "?", "n/a", "#n/a"].into_iter().any(spells) => (Value::Missing, None),
            Cell::Fraction(x) if self.fractions == Some(false) => {
                self.number(x, shifted(x, 2), percent)
            }
            Cell::Fraction(x) => self.number(x, x, percent),
            Cell::Date(days, true) if self.one_epoch => {
                self.number(days, days + EPOCH_1904, Some(Mark::Date))
            }
            Cell::Date(days, _) => self.number(days, days, Some(Mark::Date)),
            _ if let Some(code) = self.labels.number(&text) => self.number(code, code, None),
            _ if spells("na") => (Value::Na, None),
            _ if self.reads_truth && (spells("true") || spells("false")) => {
                (Value::Number(spells("true").into()), None)
            }
            _ => match number::parse_signed(bare.map_or(&text, str::trim_end), self.decimal) {
                Some((x, mark)) if mark == percent && self.fractions == Some(true) => {
                    self.number(x, shifted(x, -2), mark)
                }
                Some((x, mark)) => self.number(x, x, mark),
                None => self.moment(&text),
            },
        }
    }

    fn moment(&self, text: &str) -> (Value, Option<Mark>) {
        let days = match date::parse(text) {
            None => None,
            Some(Moment::Time(days)) => return (Value::Number(days), Some(Mark::Time)),
            Some(Moment::Date([dmy, mdy])) => match self.date_order {
                Some(DateOrder::Dmy) => dmy,
                Some(DateOrder::Mdy) => mdy,
                None if dmy.or(mdy) != mdy.or(dmy) => return (Value::Ambiguous, None),
                None => dmy.or(mdy),
            },
        };
        let value = days.map_or(Value::Word, Value::Number);
        (value, days.and(Some(Mark::Date)))
    }

    /// A cell as the level of a category, or `None` if it is missing.
    pub(crate) fn level<'a>(&self, cell: Cell<'a>) -> Option<Cow<'a, str>> {
        let (text, labels) = (cell.text(), &self.labels);
        let number = match self.read(cell) {
            (Value::Missing, _) => return None,
            (Value::Number(_), Some(Mark::Date | Mark::Time)) => return Some(text),
            (Value::Number(number), _) => number,
            _ => return Some(labels.level(&text).map_or(text, Cow::Owned)),
        };
        let by_code = (!labels.is_empty()).then(|| labels.level(&Code::Number(number).text()));
        Some(match by_code.flatten().or_else(|| labels.level(&text)) {
            // Which of its codes a shared label stands for, nobody can tell.
            _ if labels.is_shared(&text) && labels.label(&text).is_none() => text,
            Some(level) => level.into(),
            // Programs write the code 3 as 3.0 or +3, but 003 is a code of its own.
            None if number.fract() == 0.0
                && number.abs() < 1e15
                && text.contains(['.', ',', '+']) =>
            {
                number.to_string().into()
            }
            None if self.decimal == Decimal::Comma => text.replace(',', ".").into(),
            None => text,
        })
    }
}
