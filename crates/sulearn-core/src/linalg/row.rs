//! One point, dense or sparse.

use serde::{Deserialize, Serialize};

use crate::{Result, SparsePoints};

/// A borrowed point. Two rows are equal if they hold the same values, however they are stored.
#[derive(Debug, Clone, Copy)]
pub enum Row<'a> {
    /// Every column's value.
    Dense(&'a [f64]),
    /// Columns, rising, and their values. The others hold 0.
    Sparse(&'a [u32], &'a [f64]),
}

impl<'a> From<&'a [f64]> for Row<'a> {
    fn from(values: &'a [f64]) -> Self {
        Self::Dense(values)
    }
}

impl<'a> Row<'a> {
    /// The rows of a row-major matrix.
    pub fn all(values: &'a [f64], dim: usize) -> Vec<Self> {
        values.chunks_exact(dim).map(Self::Dense).collect()
    }

    /// Calls `visit(column, value)` for each value that is not 0, by rising column.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize, f64)) {
        self.for_each_stored(
            #[inline(always)]
            |j, x| {
                if x != 0.0 {
                    visit(j, x);
                }
            },
        );
    }

    /// The same without the test for 0, for sums that a 0 leaves as they are.
    #[inline(always)]
    pub(super) fn for_each_stored(self, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::Dense(values) => {
                for (j, &x) in values.iter().enumerate() {
                    visit(j, x);
                }
            }
            Self::Sparse(columns, values) => {
                for (&j, &x) in columns.iter().zip(values) {
                    visit(j as usize, x);
                }
            }
        }
    }

    /// What [`Self::for_each`] visits, for a walk that may stop early.
    pub fn non_zeros(self) -> impl Iterator<Item = (usize, f64)> + use<'a> {
        let column = move |k: usize| match self {
            Self::Dense(_) => k,
            Self::Sparse(columns, _) => columns[k] as usize,
        };
        let stored = self.stored().iter().enumerate();
        stored
            .filter(|(_, x)| **x != 0.0)
            .map(move |(k, &x)| (column(k), x))
    }

    /// The values that take up memory.
    #[inline(always)]
    pub fn stored(self) -> &'a [f64] {
        let (Self::Dense(values) | Self::Sparse(_, values)) = self;
        values
    }

    /// Every column's value, if the row is stored that way.
    #[inline(always)]
    pub fn dense(self) -> Option<&'a [f64]> {
        match self {
            Self::Dense(values) => Some(values),
            Self::Sparse(..) => None,
        }
    }
}

impl PartialEq for Row<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Dense(a), Self::Dense(b)) => a == b,
            _ => self.non_zeros().eq(other.non_zeros()),
        }
    }
}

/// Sparse rows that own their values.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gathered {
    /// Where each row starts, and where the last one ends.
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl Gathered {
    /// Sparse rows with the (column, value) entries that `list` gives for each of `rows`, by rising column.
    pub fn sparse<R: Copy>(rows: &[R], list: impl Fn(R, &mut Vec<(u32, f64)>)) -> Self {
        let (mut offsets, mut entries) = (vec![0], Vec::new());
        let mut stored = (Vec::new(), Vec::new());
        for &row in rows {
            list(row, &mut entries);
            stored.extend(entries.drain(..));
            offsets.push(stored.0.len());
        }
        Self {
            offsets,
            columns: stored.0,
            values: stored.1,
        }
    }

    /// The rows as points of `dim` columns, if they are sound.
    pub fn points(&self, dim: usize) -> Result<SparsePoints<'_>> {
        SparsePoints::new(&self.offsets, &self.columns, &self.values, dim)
    }

    pub fn rows(&self) -> Vec<Row<'_>> {
        let row =
            |&[from, to]: &[usize; 2]| Row::Sparse(&self.columns[from..to], &self.values[from..to]);
        self.offsets.array_windows().map(row).collect()
    }
}
