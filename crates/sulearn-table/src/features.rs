//! Rows of features in memory, dense or sparse.

use std::ops::Range;

use sulearn::{Points, Rows, SparsePoints};

use crate::Result;
use crate::limits::{append, check_matrix};

/// Rows no wider than this are always dense.
const NARROW: usize = 64;
/// Wider ones are sparse if they fill at most this share of their columns.
const SPARSE_SHARE: f64 = 0.125;

/// Whether rows of `dim` columns, of which they fill so many, are best stored without their zeros.
pub(crate) fn is_sparse(filled: f64, dim: usize) -> bool {
    dim > NARROW && filled <= SPARSE_SHARE * dim as f64
}

/// The values that row `i` stores, with their columns. Any other column holds 0.
#[inline]
pub(crate) fn stored<'a>(rows: Rows<'a>, i: usize) -> impl Iterator<Item = (usize, f64)> + use<'a> {
    let (columns, values) = rows.stored(i);
    let column = move |at: usize| columns.map_or(at, |columns| columns[at] as usize);
    (values.iter().enumerate()).map(move |(at, &value)| (column(at), value))
}

/// It is filled a row at a time, by rising columns.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Features {
    dim: usize,
    len: usize,
    /// The stored values, row after row.
    pub values: Vec<f64>,
    /// Where each sparse row starts, and where the last ends. Both are empty if rows are dense.
    offsets: Vec<usize>,
    columns: Vec<u32>,
}

impl Features {
    pub(crate) fn new(dim: usize, sparse: bool) -> Self {
        Self {
            dim,
            offsets: vec![0; usize::from(sparse)],
            ..Self::default()
        }
    }

    /// No rows, stored as these are, with room for so many dense ones.
    pub(crate) fn emptied(&self, room: usize) -> Self {
        let mut empty = Self::new(self.dim, self.is_sparse());
        (empty.values).reserve(if self.is_sparse() { 0 } else { room * self.dim });
        empty
    }

    /// A copy of the `chosen` ones among `rows`, however they are stored.
    pub(crate) fn of(rows: Rows, chosen: impl IntoIterator<Item = usize>, sparse: bool) -> Self {
        let mut copy = Self::new(rows.dim(), sparse);
        for i in chosen {
            stored(rows, i).for_each(|(feature, value)| copy.push(feature, value));
            copy.end_row();
        }
        copy
    }

    pub(crate) fn is_sparse(&self) -> bool {
        !self.offsets.is_empty()
    }

    pub(crate) fn dim(&self) -> usize {
        self.dim
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The open row, if rows are dense.
    #[inline]
    pub(crate) fn dense_row(&mut self) -> &mut [f64] {
        let start = self.len * self.dim;
        if self.values.len() == start {
            self.values.resize(start + self.dim, 0.0);
        }
        &mut self.values[start..]
    }

    /// Sets a feature of the open row. Those passed over are 0.
    #[inline(always)]
    pub(crate) fn push(&mut self, feature: usize, value: f64) {
        if !self.is_sparse() {
            self.dense_row()[feature] = value;
        } else if value != 0.0 {
            self.columns.push(feature as u32);
            self.values.push(value);
        }
    }

    pub(crate) fn end_row(&mut self) {
        self.len += 1;
        match self.is_sparse() {
            true => self.offsets.push(self.values.len()),
            false => self.values.resize(self.len * self.dim, 0.0),
        }
    }

    /// Adds all of `more`, or explains that they cannot be held.
    pub(crate) fn append(&mut self, more: &Self) -> Result<()> {
        if self.is_sparse() != more.is_sparse() {
            return self.append(&Self::of(more.rows()?, 0..more.len, self.is_sparse()));
        }
        let start = self.values.len();
        self.len += more.len;
        let width = (start + more.values.len()).div_ceil(self.len.max(1));
        check_matrix(self.len, width)?;
        (self.offsets).extend(more.offsets.iter().skip(1).map(|end| start + end));
        append(&mut self.columns, &more.columns)?;
        append(&mut self.values, &more.values)
    }

    /// Drops the rows, and keeps their room.
    pub(crate) fn clear(&mut self) {
        self.retain(&[]);
    }

    fn span(&self, row: usize) -> Range<usize> {
        match self.is_sparse() {
            true => self.offsets[row]..self.offsets[row + 1],
            false => row * self.dim..(row + 1) * self.dim,
        }
    }

    /// Keeps the rows that are marked, in place.
    pub(crate) fn retain(&mut self, marks: &[bool]) {
        let mut end = 0;
        self.len = 0;
        for row in (0..marks.len()).filter(|&row| marks[row]) {
            let span = self.span(row);
            self.values.copy_within(span.clone(), end);
            self.len += 1;
            if self.is_sparse() {
                self.columns.copy_within(span.clone(), end);
                self.offsets[self.len] = end + span.len();
            }
            end += span.len();
        }
        self.values.truncate(end);
        self.columns.truncate(end);
        self.offsets.truncate(self.len + 1);
    }

    /// Visits each stored value with its feature, and may change it.
    #[inline]
    pub(crate) fn for_each_stored(&mut self, mut visit: impl FnMut(usize, &mut f64)) {
        if self.is_sparse() {
            (self.columns.iter().zip(&mut self.values)).for_each(|(&j, x)| visit(j as usize, x));
        } else {
            for row in self.values.chunks_exact_mut(self.dim) {
                row.iter_mut().enumerate().for_each(|(j, x)| visit(j, x));
            }
        }
    }

    /// Visits each feature of sparse rows that has values, with those in the rows' order. A counting sort
    /// costs less than reaching for a feature's own memory once for each value.
    pub(crate) fn for_each_column(&self, mut visit: impl FnMut(usize, &[f64])) {
        let mut next = vec![0_u32; self.dim + 1];
        self.columns.iter().for_each(|&j| next[j as usize + 1] += 1);
        (1..=self.dim).for_each(|j| next[j] += next[j - 1]);
        let mut sorted = vec![0.0; self.values.len()];
        for (&j, &value) in self.columns.iter().zip(&self.values) {
            sorted[next[j as usize] as usize] = value;
            next[j as usize] += 1;
        }
        let mut start = 0;
        for (j, &end) in next[..self.dim].iter().enumerate() {
            if end as usize > start {
                visit(j, &sorted[start..end as usize]);
                start = end as usize;
            }
        }
    }

    /// The library's view of them.
    pub(crate) fn rows(&self) -> Result<Rows<'_>> {
        Ok(match self.is_sparse() {
            true => SparsePoints::new(&self.offsets, &self.columns, &self.values, self.dim)?.into(),
            false => Points::new(&self.values, self.dim)?.into(),
        })
    }
}
