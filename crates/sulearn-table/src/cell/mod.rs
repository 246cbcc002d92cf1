//! One cell, as every format yields it, and the forms in which its text is compared.

mod currency;
pub(crate) mod date;
mod labels;
mod number;
mod spelling;

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

pub use self::date::DateOrder;
pub(crate) use self::date::{DAY_SECONDS, Moment, UNIX_EPOCH};
pub(crate) use self::labels::{Code, Labels};
pub use self::number::Decimal;
pub(crate) use self::number::{is_number, parse, parse_any, parse_plain};
pub(crate) use self::spelling::{Mark, Spelling, Value};

/// A cell as its source holds it. What its text means is for a [`Spelling`] to say.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Cell<'a> {
    /// NaN is a missing number.
    Number(f64),
    /// A number that a workbook shows as a percentage: 0.5 for 50%.
    Fraction(f64),
    /// Days since 30 December 1899, and whether they count from 1 January 1904 instead.
    Date(f64, bool),
    Text(&'a str),
}

/// A cell that outlives its row.
#[derive(Debug, Clone)]
pub(crate) enum OwnedCell {
    Value(Cell<'static>),
    Text(Arc<str>),
}

impl OwnedCell {
    pub(crate) fn new(cell: Cell) -> Self {
        match cell {
            Cell::Number(value) => Self::Value(Cell::Number(value)),
            Cell::Fraction(value) => Self::Value(Cell::Fraction(value)),
            Cell::Date(days, since_1904) => Self::Value(Cell::Date(days, since_1904)),
            Cell::Text(text) => Self::Text(text.into()),
        }
    }

    #[inline]
    pub(crate) fn cell(&self) -> Cell<'_> {
        match self {
            Self::Value(cell) => *cell,
            Self::Text(text) => Cell::Text(text),
        }
    }
}

/// Whether a spreadsheet would take this text for a formula.
pub(crate) fn starts_formula(text: &str) -> bool {
    text.starts_with(['=', '+', '-', '@', '\t', '\r'])
}

impl<'a> Cell<'a> {
    pub(crate) const EMPTY: Self = Self::Text("");

    /// The text as it was typed, without the space around it.
    pub(crate) fn typed(self) -> Cow<'a, str> {
        match self {
            Self::Number(value) if value.is_nan() => Cow::Borrowed(""),
            Self::Number(value) | Self::Fraction(value) => Cow::Owned(value.to_string()),
            Self::Date(days, true) => Self::Date(days + date::EPOCH_1904, false).typed(),
            Self::Date(days, _) => date::moment(days).unwrap_or(days.to_string()).into(),
            Self::Text(text) => Cow::Borrowed(trim(text)),
        }
    }

    /// The text in the one form that ids, names and levels are compared in.
    pub(crate) fn text(self) -> Cow<'a, str> {
        let typed = self.typed();
        if typed.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && !typed.contains("  ") {
            return typed;
        }
        Cow::Owned(typed.split_whitespace().join(" ").nfc().collect())
    }

    /// Its number, if it holds one as programs write them.
    #[inline(always)]
    pub(crate) fn plain_number(self, decimal: Decimal) -> Option<f64> {
        match self {
            Self::Number(value) => Some(value),
            Self::Text(text) => parse_plain(text.as_bytes(), decimal),
            Self::Fraction(_) | Self::Date(..) => None,
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        match self {
            Self::Number(value) => value.is_nan(),
            Self::Fraction(_) | Self::Date(..) => false,
            Self::Text(text) => trim(text).is_empty(),
        }
    }
}

/// [`Cell::text`] of text that comes from an option.
pub(crate) fn canonical(text: &str) -> String {
    Cell::Text(text).text().into_owned()
}

/// A hash of a text that is the same in every run.
pub(crate) fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}

fn trim(text: &str) -> &str {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\u{feff}');
    // The apostrophe with which we, and spreadsheets, keep text from being a formula.
    let unguarded = text.strip_prefix('\'').filter(|rest| starts_formula(rest));
    unguarded.unwrap_or(text)
}

/// What remains of a level when case, width, curly marks and a final full stop are set aside.
pub(crate) fn loose_level(text: &str) -> String {
    if text.is_ascii() {
        return text.trim_end_matches('.').to_ascii_lowercase();
    }
    let straight = |c| match c {
        '\u{2018}' | '\u{2019}' => '\'',
        '\u{2013}' | '\u{2014}' => '-',
        other => other,
    };
    let text: String = text.nfkc().map(straight).collect();
    text.trim_end_matches('.').to_lowercase()
}

/// What the spellings of one level share, in whichever format: `TRUE` is 1, and a date is its day.
pub(crate) fn level_key(level: &str) -> String {
    match (&loose_level(level)[..], date::parse(level)) {
        ("true", _) => "1".to_owned(),
        ("false", _) => "0".to_owned(),
        (_, Some(Moment::Date([Some(a), Some(b)]))) if a == b => a.to_string(),
        (_, Some(Moment::Date([Some(days), None] | [None, Some(days)]))) => days.to_string(),
        (loose, _) => loose.to_owned(),
    }
}

/// What remains of a column's name when the marks between its words are set aside too.
pub(crate) fn loose_name(name: &str) -> String {
    loose_level(name).replace([' ', '_', '-', '.'], "")
}

/// The place of each of these keys, or `None` for one that comes more than once.
pub(crate) fn unambiguous(
    keys: impl Iterator<Item = (String, usize)>,
) -> HashMap<String, Option<usize>> {
    let places = keys.map(|(key, place)| (key, Some(place)));
    places.into_grouping_map().reduce(|_, _, _| None)
}
