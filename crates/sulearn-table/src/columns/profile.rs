//! What one column holds, gathered in a single pass and in bounded memory.

use indexmap::IndexMap;

use super::draft::{Word, token};
use super::numbers::Numbers;
use crate::cell::{Mark, Spelling, Value, is_number};
use crate::error::Place;
use crate::limits::LEVELS;

/// No file can make the search among them long.
const MOST_MARKS: usize = 200;
/// More distinct numbers than this, each with a word beside it, are measurements rather than categories.
const MANY_MEASURES: usize = 10;

/// What a cell that is no plain number means to a profile.
#[derive(Debug, Clone)]
pub(super) struct Meaning {
    pub value: Value,
    mark: Option<Mark>,
    /// Empty for a number or a gap.
    pub text: String,
    pub place: Place,
}

impl Meaning {
    pub(super) fn new(word: &Word, spelling: &Spelling, is_category: bool) -> Self {
        let cell = word.cell.cell();
        let (value, mark, text) = match spelling.read(cell) {
            (Value::Missing, mark) => (Value::Missing, mark, None),
            _ if is_category => (Value::Word, None, spelling.level(cell)),
            (value @ Value::Number(_), mark) => (value, mark, None),
            (value, mark) => (value, mark, Some(cell.text())),
        };
        Self {
            value,
            mark,
            text: text.unwrap_or_default().into(),
            place: word.place,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Profile {
    pub numbers: Numbers,
    /// In sparse rows, how many of those numbers were not 0.
    pub listed: usize,
    pub missing: usize,
    /// Cells that say `NA`, which count among `levels` too.
    pub na: usize,
    /// Cells that are neither numbers nor missing.
    pub words: usize,
    /// Those of them that are dates in need of an order.
    ambiguous: usize,
    pub(super) first_word: Option<Box<Meaning>>,
    /// The count of each text. Numbers are among them only if the column is known to hold categories.
    pub levels: IndexMap<String, usize, ahash::RandomState>,
    /// Set when there were too many levels to keep: whether nearly all cells differed until then.
    pub overflow: Option<bool>,
    /// The different marks of its cells.
    pub marks: Vec<Mark>,
}

/// What follows the number in a cell such as `70 kg`, if it is such a cell.
fn unit_of(level: &str) -> Option<&str> {
    let number = level.trim_end_matches(|c: char| c.is_alphabetic() || " /°²".contains(c));
    is_number(number).then(|| &level[number.len()..])
}

impl Profile {
    /// Adds a word that `count` cells hold. Returns its number, which is still to be added; or else the
    /// token 0 for a gap, and the token of its place among the levels, from 1, for a text.
    pub(super) fn add(&mut self, mut word: Meaning, count: usize) -> f64 {
        let is_new = |mark: &Mark| self.marks.len() < MOST_MARKS && !self.marks.contains(mark);
        self.marks.extend(word.mark.take().filter(is_new));
        match word.value {
            Value::Number(number) => return number,
            Value::Missing => self.missing += count,
            Value::Na => self.na += count,
            value => {
                self.words += count;
                self.ambiguous += count * usize::from(value == Value::Ambiguous);
                self.first_word.get_or_insert_with(|| word.clone().into());
            }
        }
        if self.overflow.is_some() || word.value == Value::Missing {
            return token(0);
        }
        let entry = self.levels.entry(word.text);
        let place = entry.index() + 1;
        *entry.or_default() += count;
        if self.levels.len() > LEVELS {
            self.overflow = Some(self.is_nearly_all_distinct());
            self.levels = IndexMap::default();
        }
        token(place)
    }

    /// Adds the zeros that so many sparse rows left out.
    pub(super) fn add_zeros(&mut self, rows: usize) {
        self.listed = self.numbers.count();
        (self.numbers).add_zeros(rows - (self.listed + self.missing + self.na + self.words));
    }

    /// The cells that are missing. Among words, `NA` is a level.
    pub(crate) fn gaps(&self) -> usize {
        self.missing + if self.words == 0 { self.na } else { 0 }
    }

    /// Whether its words look like ids or free text.
    pub(super) fn is_nearly_all_distinct(&self) -> bool {
        let distinct = self.levels.len();
        (self.overflow).unwrap_or(distinct >= 5 && distinct * 10 >= self.words * 9)
    }

    fn texts_but_na(&self) -> impl Iterator<Item = &String> {
        (self.levels.keys()).filter(|level| !level.eq_ignore_ascii_case("na"))
    }

    /// Whether its words are all `inf` or `NaN`, or mostly dates that lack an order.
    pub(super) fn has_only_faulty_numbers(&self) -> bool {
        let are_floats = self.texts_but_na().all(|text| text.parse::<f64>().is_ok());
        2 * self.ambiguous > self.words || self.overflow.is_none() && are_floats
    }

    /// The unit that all of its words have, if they are measurements.
    pub(super) fn common_unit(&self) -> Option<&str> {
        let mut units = self.texts_but_na().map(|text| unit_of(text).map(str::trim));
        let first = units.next()?.filter(|unit| !unit.is_empty())?;
        let is_many = self.levels.len() > MANY_MEASURES || self.numbers.count() > self.words;
        (is_many && units.all(|unit| unit == Some(first))).then_some(first)
    }

    /// Whether most of its many levels are numbers, with or without a unit. Codes such as 7B are not.
    pub(super) fn is_mostly_measures(&self) -> bool {
        let units = self.levels.keys().filter_map(|level| unit_of(level));
        let measures = units.filter(|unit| !unit.starts_with(char::is_uppercase));
        measures.count() >= (MANY_MEASURES + 1).max(self.levels.len().div_ceil(2))
    }

    pub(super) fn currencies(&self) -> impl Iterator<Item = &String> {
        self.marks.iter().filter_map(|mark| match mark {
            Mark::Currency(name) => Some(name),
            _ => None,
        })
    }
}
