//! Limits on input, far above real use. Each is checked before the memory is taken.

use rayon::prelude::*;

use crate::{Error, Result};

/// Columns of a table.
pub(crate) const COLUMNS: usize = 100_000;
/// Features after encoding, and the columns that a sparse source fills.
pub(crate) const FEATURES: usize = 1 << 22;
/// The greatest index of a sparse source.
pub(crate) const INDICES: usize = 1 << 27;
/// Distinct values of a text column.
pub(crate) const LEVELS: usize = 100_000;
/// Bytes in a line, or in a record whose quotes hold line breaks.
pub(crate) const LINE_BYTES: usize = 16 << 20;
/// Numbers in a feature matrix that is held in memory.
pub(crate) const MATRIX_CELLS: usize = 1 << 31;
/// Bytes that any gzip file may unpack to.
pub(crate) const FREE_UNPACKED_BYTES: u64 = 32 << 20;
/// Beyond that, how many times its packed size it may unpack to.
pub(crate) const UNPACKED_RATIO: u64 = 500;
/// Bytes that a workbook may unpack to.
pub(crate) const WORKBOOK_BYTES: u64 = 1 << 30;
/// Cells in a Parquet file.
#[cfg(feature = "parquet")]
pub(crate) const PARQUET_CELLS: u64 = 1 << 34;
/// Bytes in an SPSS or Stata file, or unpacked in a row group of a Parquet file.
pub(crate) const TYPED_FILE_BYTES: u64 = 2 << 30;
/// Cells, and bytes of text, in a table that is held as typed cells.
const GRID_CELLS: usize = 1 << 27;
const GRID_BYTES: usize = 1 << 30;
/// Bytes in a model file.
pub(crate) const MODEL_BYTES: usize = 1 << 30;

pub(crate) fn too_large(message: impl Into<String>) -> Error {
    Error::input("too-large", message)
}

/// Refuses a `count` of things, such as columns, that is past their `limit`.
pub(crate) fn check(count: usize, limit: usize, things: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    let message = format!("{count} {things} are more than the limit of {limit}; use fewer");
    Err(too_large(message))
}

/// The error for a file that has more of something than its format's `limit`, such as "2 GiB".
pub(crate) fn past_the_format(limit: String) -> Error {
    let message = format!("it is past this format's limit of {limit}; save it as CSV");
    too_large(message)
}

pub(crate) fn check_grid(cells: usize, text: usize) -> Result<()> {
    if cells <= GRID_CELLS && text <= GRID_BYTES {
        return Ok(());
    }
    let limit = format!("{GRID_CELLS} cells or {} GiB of text", GRID_BYTES >> 30);
    Err(past_the_format(limit))
}

const STREAMING: &str = "use fewer, or {loss=squared}, which streams long files";

pub(crate) fn check_matrix(rows: usize, dim: usize) -> Result<()> {
    if rows.saturating_mul(dim) <= MATRIX_CELLS {
        return Ok(());
    }
    let limit = format!("the limit of {MATRIX_CELLS} numbers in memory");
    let message = format!("{rows} rows of {dim} features are more than {limit}");
    Err(too_large(message).remedy(STREAMING))
}

/// Appends rows to a matrix, or explains that it cannot be held.
pub(crate) fn append<T: Copy + Send + Sync>(matrix: &mut Vec<T>, rows: &[T]) -> Result<()> {
    if matrix.capacity() - matrix.len() < rows.len() {
        // Doubling would ask for twice the address space that the matrix needs.
        let extra = rows.len().max(matrix.len() / 8);
        matrix
            .try_reserve_exact(extra)
            .map_err(|_| too_large("the features don't fit in memory").remedy(STREAMING))?;
    }
    // The first touch of fresh pages costs more than the copy, so the threads share it.
    matrix.par_extend(rows.par_iter().with_min_len(1 << 14).copied());
    Ok(())
}
