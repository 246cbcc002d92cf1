//! The formats that declare their own names and types, each read by its own crate into typed columns.

// The helpers serve whichever formats are built.
#![cfg_attr(
    not(all(feature = "parquet", feature = "spss", feature = "stata")),
    allow(unused)
)]

#[cfg(any(feature = "parquet", feature = "spss"))]
mod arrow;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "spss")]
mod spss;
#[cfg(feature = "stata")]
mod stata;

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use encoding_rs::Encoding;

use super::bytes::Bytes;
use super::{Codebook, Column, Data, ReadOptions};
use crate::limits::{COLUMNS, TYPED_FILE_BYTES, check, check_grid, past_the_format};
use crate::words::printable;
use crate::{Error, Result};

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
        let name = ["Parquet", "SPSS", "Stata"][self as usize];
        let function = name.to_lowercase();
        let message = format!(
            "this {name} file cannot be read ({}); if it is sound, convert it in Python: \
             pandas.read_{function}(FILE).to_csv(\"data.csv\", index=False)",
            printable(&reason.to_string(), 200)
        );
        Error::input("unsupported-format", message)
    }

    pub(super) fn read(
        self,
        bytes: &Bytes,
        encoding: Option<&'static Encoding>,
        options: &ReadOptions,
    ) -> Result<Data<'static>> {
        let contents = || match bytes.len {
            len @ ..=TYPED_FILE_BYTES => bytes.start(len as usize),
            _ => Err(past_the_format(format!("{} GiB", TYPED_FILE_BYTES >> 30))),
        };
        let data: Data = self.guarded(|| match self {
            #[cfg(feature = "parquet")]
            Self::Parquet => parquet::read(bytes, options),
            #[cfg(feature = "spss")]
            Self::Spss => spss::read(contents()?, encoding, options),
            #[cfg(feature = "stata")]
            Self::Stata => stata::read(&contents()?, encoding, options),
            #[allow(unreachable_patterns)]
            _ => Err(self.refusal("this build leaves the format out")),
        })?;
        match data.names[..] {
            [] => Err(Error::input("empty-data", "there are no columns")),
            _ => Ok(data),
        }
    }

    /// These crates panic on some damaged files.
    fn guarded<T>(self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(self.refusal("it is damaged")))
    }
}

/// Refuses at once a table that says it is too large to hold.
fn check_shape(columns: usize, rows: u64) -> Result<()> {
    check(columns, COLUMNS, "columns")?;
    let rows = usize::try_from(rows).unwrap_or(usize::MAX);
    check_grid(rows.saturating_mul(columns.max(1)), 0)
}

/// Whether every answer has a value label, or is declared missing.
fn is_all_labelled(column: &Column, book: &Codebook) -> bool {
    let codes = book.values.iter().map(|(code, _)| code.text());
    let codes: HashSet<_> = codes.chain(book.missing.iter().cloned()).collect();
    let mut cells = (0..column.len()).map(|row| column.cell(row));
    !book.values.is_empty() && cells.all(|cell| cell.is_empty() || codes.contains(&*cell.text()))
}

/// The number that a single-precision one prints as, which is what its CSV would hold. Whole
/// numbers stay exact, since they may be ids.
fn single(value: f32) -> f64 {
    match value.fract() == 0.0 && value.abs() < 1e15 {
        true => value.into(),
        false => value.to_string().parse().unwrap_or(f64::NAN),
    }
}
