//! Finding rows by their ids, without holding every id in memory.

use std::collections::{HashMap, HashSet};

use super::duplicates::Hashes;
use crate::cell::{Decimal, Spelling, hash, parse, unambiguous};
use crate::columns::Spellings;
use crate::source::{Data, Row};
use crate::words::{is_among, quoted, shown};
use crate::{Error, Result};

const BY_ID: &str = "to name rows by id, give {id}";

/// A way to say which row is meant.
#[derive(Debug, Clone, PartialEq, Eq, serde::Deserialize)]
#[serde(untagged, expecting = "a row's id as text, or its position")]
#[non_exhaustive]
pub enum RowName {
    /// A value of the column of ids or, if there is no such column, a row number from 1.
    Id(String),
    /// A position from 0.
    Position(usize),
}

impl RowName {
    pub(super) fn id(&self) -> Option<&str> {
        match self {
            Self::Id(id) => Some(id),
            Self::Position(_) => None,
        }
    }
}

/// What to do with a pair that names somebody who is not in the table.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum UnknownIds {
    /// Refuse the pairs.
    #[default]
    Error,
    /// Pass over such pairs, and count them.
    Skip,
}

/// The integer that a tool wrote as `54.0` or `1e+05`. `007` is an id of its own.
fn as_integer(id: &str) -> Option<String> {
    let digits = id.strip_prefix('-').unwrap_or(id).as_bytes();
    let is_padded = matches!(digits, [b'0', b'0'..=b'9', ..]);
    if !id.contains(['.', ',', '+']) || !digits.first()?.is_ascii_digit() || is_padded {
        return None;
    }
    // 1,000 may be a thousand, but 1,0 is one.
    let id = (id.strip_suffix(",0").or(id.strip_suffix(",00"))).unwrap_or(id);
    let value = (id.parse().ok()).filter(|x: &f64| x.fract() == 0.0 && x.abs() < 1e15)?;
    // A spreadsheet shows a long id as 1.18E+11, and has then lost the rest of it.
    let is_cut = value >= 1e11 && id.find('E').is_some_and(|shown| shown < 12);
    (!is_cut).then(|| value.to_string())
}

/// The rows of the ids that pairs and known rows name.
pub(super) struct Directory<'d> {
    data: &'d Data<'d>,
    /// The column of ids, unless rows go by their numbers.
    column: Option<usize>,
    found: HashMap<String, usize, ahash::RandomState>,
    /// Those of them that are integers in another spelling, by the integer.
    respelled: HashMap<String, Option<usize>>,
    /// All of them with their digits left out, and the length of the longest.
    patterns: HashMap<String, usize>,
    /// The number of rows, if it was needed.
    rows: Option<usize>,
    spelling: Spelling,
}

fn pattern(id: &str) -> String {
    id.replace(|c: char| c.is_ascii_digit(), "")
}

impl<'d> Directory<'d> {
    /// Finds the `wanted` ids, and checks that every row has an id of its own.
    pub(super) fn new<'a>(
        data: &'d Data<'d>,
        column: Option<usize>,
        mut wanted: impl Iterator<Item = &'a str>,
        unknown: UnknownIds,
    ) -> Result<Self> {
        let mut directory = Self {
            data,
            column,
            found: HashMap::default(),
            respelled: HashMap::new(),
            patterns: HashMap::new(),
            rows: None,
            spelling: Spellings::declared(data).common,
        };
        match column {
            Some(column) => directory.find(column, wanted.collect())?,
            None if unknown == UnknownIds::Skip || wanted.any(|id| id == "0") => {
                directory.rows = Some(directory.count_rows()?);
            }
            None => {}
        }
        Ok(directory)
    }

    fn find(&mut self, column: usize, wanted: HashSet<&str, ahash::RandomState>) -> Result<()> {
        let integers: HashSet<_> = wanted.iter().filter_map(|id| as_integer(id)).collect();
        let is_wanted = |id: &str| wanted.contains(id) || integers.contains(id);
        let data = self.data;
        let mut hashes = Hashes::new();
        let look_up = |row: Row| {
            let id = row.cell(column).text();
            if id.is_empty() {
                let message = format!(
                    "the id in column {} is empty; give every row one, and remove any row of totals",
                    data.quoted(column)
                );
                return Err(Error::input("missing-id", message));
            }
            let is_found = is_wanted(&id) || as_integer(&id).is_some_and(|own| is_wanted(&own));
            Ok([(hash(&id), is_found.then(|| (id.into_owned(), row.index)))])
        };
        let scanned = data.for_each(column + 1, look_up, |(hash, found)| {
            self.found.extend(found);
            hashes.add(hash)
        })?;
        data.require_rows(&scanned)?;
        self.rows = Some(scanned.rows);
        hashes.refuse_duplicates(data, column)?;
        let respelled = |(id, row): (&String, &usize)| Some((as_integer(id)?, *row));
        self.respelled = unambiguous(self.found.iter().filter_map(respelled));
        for id in self.found.keys() {
            let longest = self.patterns.entry(pattern(id)).or_default();
            *longest = id.len().max(*longest);
        }
        Ok(())
    }

    pub(super) fn poll(&self, done: usize, total: usize) -> Result<()> {
        Ok(self.data.options.monitor.poll("reading", done, total)?)
    }

    pub(super) fn has_ids(&self) -> bool {
        self.column.is_some()
    }

    /// The number of rows, if rows go by their numbers and some pair has a 0.
    pub(super) fn numbered_rows(&self) -> Option<usize> {
        self.rows.filter(|_| !self.has_ids())
    }

    /// The number of the table's rows, which may take a pass.
    pub(super) fn count_rows(&self) -> Result<usize> {
        (self.rows).map_or_else(|| Ok(self.data.scan(|_| Ok(()), Ok)?.rows), Ok)
    }

    pub(super) fn get(&self, id: &str) -> Option<usize> {
        if !self.has_ids() {
            let row = whole_number(id).filter(|&number| number >= 1.0)? as usize - 1;
            return self.rows.is_none_or(|rows| row < rows).then_some(row);
        }
        self.found.get(id).copied().or_else(|| {
            let integer = as_integer(id).unwrap_or_else(|| id.to_owned());
            (self.found.get(&integer).copied()).or_else(|| *self.respelled.get(&integer)?)
        })
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.get(id).is_some()
    }

    /// Whether it is blank or spells a missing value, and is no row's id.
    pub(super) fn is_nobody(&self, id: &str) -> bool {
        let is_null = is_among("nan none null <na> . -", &id.to_ascii_lowercase());
        (is_null || self.spelling.is_missing(id)) && !self.has(id)
    }

    /// Whether it shows that pairs don't count rows from 1.
    pub(super) fn is_misnumbered(&self, id: &str) -> bool {
        !self.has_ids() && whole_number(id).is_none_or(|number| number < 1.0)
    }

    /// Whether this could be the name of a row, rather than of a column in a file of pairs.
    pub(super) fn could_name_a_row(&self, id: &str) -> bool {
        let is_like_others = || self.patterns.get(&pattern(id)) >= Some(&id.len());
        self.has(id)
            || id.parse().is_ok_and(f64::is_finite)
            || id.contains(|c: char| c.is_ascii_digit()) && is_like_others()
    }

    /// The error for an id that no row has.
    pub(super) fn unknown(&self, id: &str) -> Error {
        let unknown = |message| Error::input("unknown-id", message);
        match (self.column, whole_number(id)) {
            (Some(column), number) => {
                let (id, name) = (quoted(id), self.data.quoted(column));
                let hint = number.map_or("", |_| " (ids are text, so 007 is not 7)");
                unknown(format!("no row has the id {id} in column {name}{hint}"))
            }
            (_, Some(row @ 1.0..)) => past_the_end(row as usize - 1, self.rows.unwrap_or(0), true),
            (_, Some(_)) => {
                let advice = "number rows from 1, and delete any header of numbers";
                let message = format!("there is no row {}; {advice}", shown(id));
                Error::input("id-out-of-range", message)
            }
            (_, None) => unknown(format!("{} is not a row number", quoted(id))).remedy(BY_ID),
        }
    }

    /// The id of a row that was named.
    pub(super) fn id(&self, row: usize) -> Option<String> {
        match self.column {
            Some(_) => (self.found.iter().find(|(_, at)| **at == row)).map(|(id, _)| id.clone()),
            None => Some((row + 1).to_string()),
        }
    }
}

fn whole_number(text: &str) -> Option<f64> {
    let number = parse(text, Decimal::Point).or_else(|| as_integer(text)?.parse().ok());
    number.filter(|number| number.fract() == 0.0)
}

/// The error for a row past the last, which was given as a number from 1 or else as a position.
pub(super) fn past_the_end(row: usize, rows: usize, numbered: bool) -> Error {
    if numbered {
        let message = format!("there is no row {}, as the data have {rows} rows", row + 1);
        Error::input("id-out-of-range", message).remedy(BY_ID)
    } else {
        let message = format!("there is no position {row} among {rows} rows, counted from 0");
        Error::input("id-out-of-range", message)
    }
}
