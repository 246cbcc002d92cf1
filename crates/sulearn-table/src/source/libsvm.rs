//! LIBSVM text: on each line a label, then `index:value` for the features that are not zero.

use super::records::Records;
use super::text::{Text, as_str};
use super::{Block, Data, ReadOptions, Source};
use crate::cell::Cell;
use crate::limits::{COLUMNS, check_columns, too_large};
use crate::words::quoted;
use crate::{Error, Result};

/// Which indices a file's features have: `first..end`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Indices {
    pub first: usize,
    pub end: usize,
}

impl Indices {
    /// Indices count from 1, until a 0 is seen.
    pub(super) const NONE: Self = Self { first: 1, end: 1 };

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            first: self.first.min(other.first),
            end: self.end.max(other.end),
        }
    }

    /// The indices that one record uses.
    pub(super) fn of(record: &[u8]) -> Result<Self> {
        entries(record).try_fold(Self::NONE, |indices, entry| {
            let first = entry?.0;
            Ok(indices.union(Self {
                first,
                end: first + 1,
            }))
        })
    }

    /// A record as one cell for each of these indices, and then the label.
    pub(super) fn cells(self, record: &[u8]) -> Result<Vec<Cell<'_>>> {
        // Features that the record gives are marked by a value, and the rest filled in afterwards.
        let mut cells = Vec::with_capacity(self.end - self.first + 1);
        cells.resize(self.end - self.first, Cell::EMPTY);
        for entry in entries(record) {
            let (index, text) = entry?;
            let value = parse_value(index, text)?;
            let Some(cell) = (index.checked_sub(self.first)).and_then(|at| cells.get_mut(at))
            else {
                continue;
            };
            if let Cell::Number(_) = std::mem::replace(cell, Cell::Number(value)) {
                let message = format!("index {index} is given twice; keep one value");
                return Err(Error::input("invalid-libsvm", message));
            }
        }
        for cell in cells.iter_mut().filter(|c| matches!(c, Cell::Text(_))) {
            *cell = Cell::Number(0.0);
        }
        cells.push(Cell::Text(as_str(label(record).unwrap_or_default())?));
        Ok(cells)
    }
}

impl Data<'_> {
    /// Makes a pass for the range of indices, so that nothing is allocated for an absurd one.
    pub(super) fn from_libsvm(text: Text, options: &ReadOptions) -> Result<Self> {
        let mut indices = Indices::NONE;
        let mut data = Self::new(Source::Libsvm(text, indices), 0, None, None, options)?;
        let work = |block: &Block| {
            block
                .records()
                .try_fold(Indices::NONE, |all, (place, record)| {
                    Ok(all.union(Indices::of(record).map_err(|error| error.at(place))?))
                })
        };
        let scanned = data.scan(work, |found| {
            indices = indices.union(found);
            Ok(())
        })?;
        data.require_rows(&scanned)?;
        check_columns(indices.end - indices.first)?;
        data.rows = Some(scanned.rows);
        Ok(data.with_indices(indices))
    }

    /// The indices of a LIBSVM file.
    pub(crate) fn indices(&self) -> Option<Indices> {
        match self.source {
            Source::Libsvm(_, indices) => Some(indices),
            _ => None,
        }
    }

    /// A LIBSVM file seen through other indices; any other data as it is.
    pub(crate) fn with_indices(&self, indices: Indices) -> Self {
        let mut data = self.clone();
        if let Source::Libsvm(_, own) = &mut data.source {
            *own = indices;
            data.names = (indices.first..indices.end)
                .map(|i| i.to_string())
                .collect();
        }
        data
    }
}

fn words(record: &[u8]) -> impl Iterator<Item = &[u8]> {
    let content = &record[..memchr::memchr(b'#', record).unwrap_or(record.len())];
    (content.split(u8::is_ascii_whitespace)).filter(|word| !word.is_empty())
}

/// Whether a line holds a row, rather than a comment or nothing.
pub(super) fn is_row(record: &[u8]) -> bool {
    words(record).next().is_some()
}

fn label(record: &[u8]) -> Option<&[u8]> {
    words(record).next().filter(|word| !word.contains(&b':'))
}

/// Each index of a record, with the text of its value.
fn entries(record: &[u8]) -> impl Iterator<Item = Result<(usize, &[u8])>> {
    let features = words(record).skip(usize::from(label(record).is_some()));
    features.filter(|w| !w.starts_with(b"qid:")).map(|word| {
        let shown = || quoted(&String::from_utf8_lossy(word));
        let Some((digits, value)) = split_entry(word) else {
            let message = format!("{} is not index:value, as in 3:0.5", shown());
            return Err(Error::input("invalid-libsvm", message));
        };
        let index = digits.iter().fold(0usize, |index, digit| {
            (index.saturating_mul(10)).saturating_add(usize::from(digit - b'0'))
        });
        if index > COLUMNS {
            return Err(too_large(format!(
                "the index of {} is above the limit of {COLUMNS} columns; number the features \
                 consecutively",
                shown()
            )));
        }
        Ok((index, value))
    })
}

fn split_entry(word: &[u8]) -> Option<(&[u8], &[u8])> {
    let len = word.iter().take_while(|b| b.is_ascii_digit()).count();
    let value = word[len..].strip_prefix(b":")?;
    (len > 0).then_some((&word[..len], value))
}

fn parse_value(index: usize, text: &[u8]) -> Result<f64> {
    let (code, kind) = match fast_float2::parse::<f64, _>(text) {
        Ok(value) if value.is_finite() => return Ok(value),
        Ok(_) => ("non-finite", "finite number"),
        Err(_) => ("invalid-libsvm", "number"),
    };
    let text = quoted(&String::from_utf8_lossy(text));
    let message = format!("the value {text} at index {index} is not a {kind}; correct it");
    Err(Error::input(code, message))
}

/// Whether the first lines of a file are LIBSVM rather than a table: no row begins as a table's
/// would, until one has a feature.
pub(super) fn is_libsvm(start: &[u8]) -> bool {
    let mut records = Records::new(start, None);
    while let Ok(Some((_, record))) = records.next() {
        let (label, first) = (label(record), words(record).next().unwrap_or_default());
        let next = words(record).nth(usize::from(label.is_some()));
        if first.contains(&b',') || first.contains(&b';') {
            return false;
        } else if next.is_some_and(|word| word.starts_with(b"qid:") || split_entry(word).is_some())
        {
            return true;
        } else if !first.is_empty() && fast_float2::parse::<f64, _>(first).is_err() {
            return false;
        }
    }
    false
}
