//! Finding rows by their ids, without holding every id in memory.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufWriter, Read, Seek, Write};

use tempfile::SpooledTempFile;

use crate::error::Place;

use crate::cell::number::{Decimal, parse};
use crate::source::{Block, Data, Row};
use crate::words::{quoted, shown};
use crate::{Error, Remedy, Result};

/// A way to say which row is meant.
#[derive(Debug, Clone, PartialEq, Eq)]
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

/// The rows of the ids that pairs and known rows name.
pub(super) struct Directory {
    /// `None` if rows go by their numbers.
    rows: Option<HashMap<String, usize>>,
    column: String,
}

impl Directory {
    /// Finds the `wanted` ids, and checks that every row has an id of its own.
    pub(super) fn new(data: &Data, column: Option<usize>, wanted: &HashSet<&str>) -> Result<Self> {
        let Some(column) = column else {
            let column = String::new();
            return Ok(Self { rows: None, column });
        };
        let name = quoted(&data.names[column]);
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let (mut rows, mut hashes) = (HashMap::new(), Hashes::new());
        let work = |block: &Block| {
            let (mut found, mut hashes) = (Vec::new(), Vec::new());
            block.for_each_row(|row| {
                let id = row.cells[column].text();
                if id.is_empty() {
                    let message = format!("the id in column {name} is empty; give every row one");
                    return Err(Error::input("missing-id", message));
                }
                hashes.push(hasher.hash_one(&*id));
                if wanted.contains(&*id) {
                    found.push((id.into_owned(), row.index));
                }
                Ok(())
            })?;
            Ok((found, hashes))
        };
        let scanned = data.scan(work, |(found, more)| {
            rows.extend(found);
            hashes.add(&more).map_err(Error::writing)
        })?;
        data.require_rows(&scanned)?;

        let repeated = hashes.repeated().map_err(Error::writing)?;
        if !repeated.is_empty() {
            refuse_duplicates(data, column, |id| repeated.contains(&hasher.hash_one(id)))?;
        }
        let rows = Some(rows);
        Ok(Self { rows, column: name })
    }

    /// Whether this could be the name of a row, rather than of a column in a file of pairs.
    pub(super) fn could_name_a_row(&self, name: &RowName) -> bool {
        let RowName::Id(id) = name else { return true };
        let Some(rows) = &self.rows else {
            return parse(id, Decimal::Point).is_some();
        };
        let letters = |id: &str| id.replace(|c: char| c.is_ascii_digit(), "");
        let (own, has_digits) = (letters(id), id.contains(|c: char| c.is_ascii_digit()));
        rows.contains_key(id)
            || id.parse::<f64>().is_ok()
            || has_digits
                && rows
                    .keys()
                    .any(|known| letters(known) == own && known.len() >= id.len())
    }

    /// The row of a name, from 0. A number may yet lie past the last row.
    pub(super) fn row(&self, name: &RowName) -> Result<usize> {
        let id = match name {
            RowName::Position(position) => return Ok(*position),
            RowName::Id(id) => id,
        };
        let Some(rows) = &self.rows else {
            return row_number(id);
        };
        rows.get(id).copied().ok_or_else(|| {
            let (id, column) = (quoted(id), &self.column);
            let message = format!(
                "no row has the id {id} in column {column}; ids are text and must match exactly, so \
                 007 is not 7"
            );
            Error::input("unknown-id", message)
        })
    }

    /// The id of a row that was named.
    pub(super) fn id(&self, row: usize) -> Option<String> {
        match &self.rows {
            Some(rows) => (rows.iter().find(|(_, at)| **at == row)).map(|(id, _)| id.clone()),
            None => Some((row + 1).to_string()),
        }
    }
}

fn by_id() -> Remedy {
    Remedy::new("to name rows by id, give {}", "id")
}

fn row_number(text: &str) -> Result<usize> {
    match parse(text, Decimal::Point) {
        Some(number) if number.fract() == 0.0 && number >= 1.0 => Ok(number as usize - 1),
        Some(number) if number.fract() == 0.0 => {
            let message = format!("there is no row {}; rows are numbered from 1", shown(text));
            Err(Error::input("id-out-of-range", message))
        }
        _ => Err(Error::input(
            "unknown-id",
            format!("{} is not a row number", quoted(text)),
        )
        .remedy(by_id())),
    }
}

/// Refuses a row that lies past the last.
pub(super) fn check_range(name: &RowName, row: usize, rows: usize) -> Result<()> {
    let refuse = |message| Error::input("id-out-of-range", message);
    match name {
        _ if row < rows => Ok(()),
        RowName::Position(_) => Err(refuse(format!(
            "there is no position {row} among {rows} rows, counted from 0"
        ))),
        RowName::Id(id) => {
            let message = format!(
                "there is no row {}, as the data have {rows} rows",
                shown(id)
            );
            Err(refuse(message).remedy(by_id()))
        }
    }
}

fn refuse_duplicates(
    data: &Data,
    column: usize,
    is_suspect: impl Fn(&str) -> bool + Sync,
) -> Result<()> {
    let suspect = |row: Row| {
        let id = row.cells[column].text();
        Ok(is_suspect(&id).then(|| (id.into_owned(), row.place)))
    };
    let work = |block: &Block| block.collect(suspect);
    let mut seen: HashMap<String, Place> = HashMap::new();
    data.scan(work, |suspects| {
        for (id, place) in suspects {
            if let Some(first) = seen.insert(id.clone(), place) {
                let id = quoted(&id);
                let message = format!("the id {id} is also at {first}; give each row its own");
                return Err(data.blame(Error::input("duplicate-id", message).at(place)));
            }
        }
        Ok(())
    })?;
    Ok(())
}

/// The hashes of all ids, in buckets that move to disk as they grow and are searched one by one.
struct Hashes(Vec<BufWriter<SpooledTempFile>>);

impl Hashes {
    const BUCKETS: usize = 64;
    /// One true duplicate is enough, and false ones are very rare.
    const SUSPECTS: usize = 1 << 16;

    fn new() -> Self {
        let bucket = |_| BufWriter::new(tempfile::spooled_tempfile(1 << 16));
        Self((0..Self::BUCKETS).map(bucket).collect())
    }

    fn add(&mut self, hashes: &[u64]) -> std::io::Result<()> {
        hashes.iter().try_for_each(|hash| {
            self.0[(hash % Self::BUCKETS as u64) as usize].write_all(&hash.to_ne_bytes())
        })
    }

    fn repeated(self) -> std::io::Result<HashSet<u64>> {
        let mut repeated = HashSet::new();
        for bucket in self.0 {
            let (mut file, mut bytes) = (bucket.into_inner()?, Vec::new());
            file.rewind()?;
            file.read_to_end(&mut bytes)?;
            let (hashes, _) = bytes.as_chunks_mut::<8>();
            hashes.sort_unstable();
            let twins = hashes.windows(2).filter(|pair| pair[0] == pair[1]);
            repeated.extend((twins.map(|pair| u64::from_ne_bytes(pair[0]))).take(Self::SUSPECTS));
        }
        Ok(repeated)
    }
}
