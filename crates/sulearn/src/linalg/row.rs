//! One point, dense or sparse.

/// A borrowed point. Two rows are equal if they hold the same values, however they are stored.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Row<'a> {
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

/// A copy of scattered rows, laid together so that passes over them are quick. It is sparse if they are mostly 0.
pub(crate) struct Gathered {
    /// Where each row starts, and where the last one ends.
    offsets: Vec<usize>,
    columns: Option<Vec<u32>>,
    values: Vec<f64>,
}

impl Gathered {
    /// A sparse product costs about this many times as much as a dense one, for each value that it reads.
    const SPARSE_COST: usize = 8;

    /// The copy, unless it would hold more than `most` values.
    pub fn of(rows: &[Row<'_>], dim: usize, most: usize) -> Option<Self> {
        let (cells, mut filled) = (rows.len().saturating_mul(dim), 0);
        let room = most.min(cells / Self::SPARSE_COST);
        let sparse = rows.iter().all(|row| {
            filled += row.stored().iter().filter(|x| **x != 0.0).count();
            filled <= room
        });
        if sparse && u32::try_from(dim).is_ok() {
            let mut offsets = vec![0];
            let (mut columns, mut values) =
                (Vec::with_capacity(filled), Vec::with_capacity(filled));
            for row in rows {
                row.for_each(|j, x| {
                    columns.push(j as u32);
                    values.push(x);
                });
                offsets.push(values.len());
            }
            return Some(Self {
                offsets,
                columns: Some(columns),
                values,
            });
        }
        (cells <= most).then(|| Self::dense(rows, dim))
    }

    /// A dense copy.
    pub fn dense(rows: &[Row<'_>], dim: usize) -> Self {
        let mut values = vec![0.0; rows.len() * dim];
        for (out, row) in values.chunks_exact_mut(dim).zip(rows) {
            row.for_each_stored(|j, x| out[j] = x);
        }
        let offsets = (0..=rows.len()).map(|i| i * dim).collect();
        Self {
            offsets,
            columns: None,
            values,
        }
    }

    pub fn rows(&self) -> Vec<Row<'_>> {
        let row = |ends: &[usize]| {
            let values = &self.values[ends[0]..ends[1]];
            match &self.columns {
                Some(columns) => Row::Sparse(&columns[ends[0]..ends[1]], values),
                None => Row::Dense(values),
            }
        };
        self.offsets.windows(2).map(row).collect()
    }
}
