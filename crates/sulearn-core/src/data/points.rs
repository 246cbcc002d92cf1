//! Points (clause 1.2), stored densely or sparsely.

use crate::error::{check_any, check_len, check_limit};
use crate::linalg::Row;
use crate::{Error, Result};

/// A row-major matrix with one point in each row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Points<'a> {
    values: &'a [f64],
    dim: usize,
}

impl<'a> Points<'a> {
    /// Views `values` as rows of `dim` columns. There may be no rows.
    pub fn new(values: &'a [f64], dim: usize) -> Result<Self> {
        check_any("columns", dim)?;
        if let found @ 1.. = values.len() % dim {
            check_len("values in the last row", dim, found)?;
        }
        Ok(Self { values, dim })
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.values.len() / self.dim
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of columns.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// Point `i`. Like indexing, this panics if there is no such point.
    pub fn row(&self, i: usize) -> &'a [f64] {
        &self.values[i * self.dim..][..self.dim]
    }

    /// The points in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &'a [f64]> + use<'a> {
        self.values.chunks_exact(self.dim)
    }

    /// All values, row after row.
    pub fn values(&self) -> &'a [f64] {
        self.values
    }

    #[doc(hidden)]
    pub fn check_finite(&self, what: &'static str) -> Result<()> {
        match self.values.iter().position(|x| !x.is_finite()) {
            Some(at) => Err(Error::NonFinite {
                what,
                row: at / self.dim,
                column: at % self.dim,
            }),
            None => Ok(()),
        }
    }
}

/// Points in compressed sparse rows (CSR). A column that a row does not list holds 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SparsePoints<'a> {
    offsets: &'a [usize],
    columns: &'a [u32],
    values: &'a [f64],
    dim: usize,
}

impl<'a> SparsePoints<'a> {
    /// Views rows of `dim` columns. Row i has the `columns` and `values` from `offsets[i]` up to
    /// `offsets[i + 1]`, so there is one offset more than there are rows. A row's columns count from 0, and rise.
    pub fn new(
        offsets: &'a [usize],
        columns: &'a [u32],
        values: &'a [f64],
        dim: usize,
    ) -> Result<Self> {
        check_any("columns", dim)?;
        check_any("row offsets", offsets.len())?;
        check_limit("columns", dim, u32::MAX as usize)?;
        let numbers = "column numbers, one for each value";
        check_len(numbers, values.len(), columns.len())?;
        for (row, ends) in offsets.windows(2).enumerate() {
            let fault = match columns.get(ends[0]..ends[1]) {
                None => {
                    "has offsets that fall, or pass the last value: give where each row starts, then where the last ends"
                }
                Some(listed) if !listed.is_sorted_by(|a, b| a < b) => {
                    "has columns that do not rise: sort them, and merge repeats"
                }
                Some([.., last]) if *last as usize >= dim => {
                    "names a column past the last: count columns from 0"
                }
                Some(_) => continue,
            };
            return Err(Error::InvalidSparseRow { row, fault });
        }
        Ok(Self {
            offsets,
            columns,
            values,
            dim,
        })
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns.
    pub fn dim(&self) -> usize {
        self.dim
    }

    pub(super) fn row(&self, i: usize) -> Row<'a> {
        let stored = self.offsets[i]..self.offsets[i + 1];
        Row::Sparse(&self.columns[stored.clone()], &self.values[stored])
    }
}
