//! The formats that declare their own names and types, each read by its own crate into a grid.

// The helpers serve whichever formats are built.
#![cfg_attr(
    not(all(feature = "parquet", feature = "spss", feature = "stata")),
    allow(unused)
)]

#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "spss")]
mod spss;
#[cfg(feature = "stata")]
mod stata;

use std::collections::{BTreeMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use encoding_rs::Encoding;

use super::Codebook;
use super::bytes::{Bytes, first_bytes};
use super::grid::Grid;
use crate::cell::Cell;
use crate::cell::date::{DAY_SECONDS, UNIX_EPOCH};
use crate::limits::{TYPED_FILE_BYTES, check_columns, check_grid, too_large};
use crate::words::printable;
use crate::{Error, Remarks, Result};

#[derive(Default)]
pub(super) struct Table {
    pub names: Vec<String>,
    pub grid: Grid,
    pub codebooks: BTreeMap<usize, Codebook>,
    pub remarks: Remarks,
}

#[derive(Clone, Copy)]
pub(super) enum Format {
    Parquet,
    Spss,
    Stata,
}

impl Format {
    /// The format of a file that begins so.
    pub(super) fn of(start: &[u8]) -> Option<Self> {
        match start {
            [b'P', b'A', b'R', b'1', ..32, ..] => Some(Self::Parquet),
            [b'$', b'F', b'L', b'2' | b'3', ..] => Some(Self::Spss),
            // Before Stata 13: the release, the byte order, and a 1.
            [102..=115, 0..=2, 1, ..] => Some(Self::Stata),
            _ => start.starts_with(b"<stata_dta>").then_some(Self::Stata),
        }
    }

    /// The error for a file that is not read, with a line that converts it.
    pub(super) fn refusal(self, reason: impl std::fmt::Display) -> Error {
        let (name, function) = match self {
            Self::Parquet => ("Parquet", "parquet"),
            Self::Spss => ("SPSS", "spss"),
            Self::Stata => ("Stata", "stata"),
        };
        let message = format!(
            "this {name} file cannot be read ({}); if it is sound, convert it in Python: \
             pandas.read_{function}(FILE).to_csv(\"data.csv\", index=False)",
            printable(&reason.to_string(), 200)
        );
        Error::input("unsupported-format", message)
    }

    pub(super) fn read(self, bytes: &Bytes, encoding: Option<&'static Encoding>) -> Result<Table> {
        if bytes.len() > TYPED_FILE_BYTES {
            let limit = TYPED_FILE_BYTES >> 30;
            return Err(too_large(format!(
                "it is past this format's limit of {limit} GiB; save it as CSV"
            )));
        }
        let contents = first_bytes(&mut bytes.clone(), bytes.len() as usize)?;
        let read = || match self {
            #[cfg(feature = "parquet")]
            Self::Parquet => parquet::read(contents),
            #[cfg(feature = "spss")]
            Self::Spss => spss::read(&contents),
            #[cfg(feature = "stata")]
            Self::Stata => stata::read(&contents, encoding),
            #[allow(unreachable_patterns)]
            _ => Err(self.refusal("this build leaves the format out")),
        };
        // These crates panic on some damaged files.
        catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(self.refusal("it is damaged")))
    }
}

impl Table {
    /// Refuses at once a table that says it is too large.
    fn new(names: Vec<String>, stated_rows: u64) -> Result<Self> {
        check_columns(names.len())?;
        if names.is_empty() {
            return Err(Error::input("empty-data", "there are no columns"));
        }
        let rows = usize::try_from(stated_rows).unwrap_or(usize::MAX);
        check_grid(rows.saturating_mul(names.len()), 0)?;
        Ok(Self {
            grid: Grid::new(names.len()),
            names,
            ..Self::default()
        })
    }

    fn push_row(&mut self) -> Result<usize> {
        self.grid.push_row(self.grid.lines.len() + 1)
    }

    /// Keeps a column's codebook. It holds categories if every answer has a label, unless `ordered`.
    fn describe(&mut self, column: usize, mut codebook: Codebook, ordered: bool) {
        let missing = codebook.missing.iter().filter_map(|code| code.parse().ok());
        let codes = missing.chain(codebook.values.iter().map(|(code, _)| *code));
        let key = |code: f64| (code + 0.0).to_bits();
        let codes: HashSet<_> = codes.map(key).collect();
        let is_labelled = |row: usize| match self.grid.cell(row, column) {
            Cell::Number(x) if !x.is_nan() => codes.contains(&key(x)),
            other => other.is_empty(),
        };
        codebook.categorical =
            !ordered && !codebook.values.is_empty() && (0..self.grid.lines.len()).all(is_labelled);
        codebook
            .values
            .retain(|(code, label)| code.is_finite() && !label.is_empty());
        if codebook != Codebook::default() {
            self.codebooks.insert(column, codebook);
        }
    }
}

/// The number that a single-precision one prints as, which is what its CSV would hold.
fn single(value: f32) -> Cell<'static> {
    Cell::Number(value.to_string().parse().unwrap_or(f64::NAN))
}

/// A moment, given in seconds since 1970.
fn moment(seconds: f64) -> Cell<'static> {
    Cell::Date {
        days: UNIX_EPOCH + seconds / DAY_SECONDS,
        since_1904: false,
    }
}
