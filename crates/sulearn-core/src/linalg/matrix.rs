//! Small dense matrices.

use std::ops::{Index, IndexMut};

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::{axpy, dot, first_greatest};
use crate::Result;
use crate::monitor::Stage;

/// Rows in one block of a matrix product: the block stays in cache, and the product runs near its peak.
pub const BLOCK: usize = 256;

/// A row-major matrix, indexed by (row, column).
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

impl Matrix {
    /// From `values`, row after row.
    pub fn new(rows: usize, columns: usize, values: Vec<f64>) -> Self {
        assert_eq!(values.len(), rows * columns, "one value for each cell");
        Self {
            rows,
            columns,
            values,
        }
    }

    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::new(rows, columns, vec![0.0; rows * columns])
    }

    pub fn from_fn(rows: usize, columns: usize, value: impl Fn(usize, usize) -> f64) -> Self {
        let mut all = Self::zeros(rows, columns);
        for (i, row) in all.each_row_mut().enumerate() {
            (row.iter_mut().enumerate()).for_each(|(j, cell)| *cell = value(i, j));
        }
        all
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All values, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn into_values(self) -> Vec<f64> {
        self.values
    }

    #[inline]
    pub fn row(&self, i: usize) -> &[f64] {
        &self.values[i * self.columns..][..self.columns]
    }

    #[inline]
    pub fn row_mut(&mut self, i: usize) -> &mut [f64] {
        &mut self.values[i * self.columns..][..self.columns]
    }

    pub fn each_row(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        (0..self.rows).map(|i| self.row(i))
    }

    pub fn each_row_mut(&mut self) -> impl Iterator<Item = &mut [f64]> {
        self.values.chunks_exact_mut(self.columns.max(1))
    }

    pub fn map(&self, of: impl FnMut(&f64) -> f64) -> Self {
        let values = self.values.iter().map(of).collect();
        Self { values, ..*self }
    }

    /// The matrix of these `columns`, in their order.
    pub fn select(&self, columns: &[usize]) -> Self {
        Self::from_fn(self.rows, columns.len(), |i, j| self[(i, columns[j])])
    }

    /// The first columns, one for each of `scales`, and multiplied by it.
    pub fn scaled(&self, scales: &[f64]) -> Self {
        Self::from_fn(self.rows, scales.len(), |i, j| self[(i, j)] * scales[j])
    }

    pub fn column_sums(&self) -> Vec<f64> {
        self.combine(&vec![1.0; self.rows])
    }

    /// The column in which each row is greatest.
    pub fn argmax(&self) -> Vec<usize> {
        let column = |row: &[f64]| first_greatest(row.iter().copied());
        self.each_row().map(column).collect()
    }

    pub fn transpose(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |i, j| self[(j, i)])
    }

    /// self·other.
    pub fn product(&self, other: &Self) -> Self {
        Self::of_product(self.view(), other.view())
    }

    /// selfᵀ·other.
    pub fn inner(&self, other: &Self) -> Self {
        Self::of_product(self.view().transpose(), other.view())
    }

    /// self·otherᵀ.
    pub fn product_with_transpose(&self, other: &Self) -> Self {
        Self::of_product(self.view(), other.view().transpose())
    }

    fn of_product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Self {
        let mut out = Self::zeros(a.nrows(), b.ncols());
        matmul(out.view_mut(), Accum::Replace, a, b, 1.0, Par::Seq);
        out
    }

    /// self·x.
    pub fn times(&self, x: &[f64]) -> Vec<f64> {
        self.each_row().map(|row| dot(row, x)).collect()
    }

    /// selfᵀ·a, which is Σ aᵢ·(row i).
    pub fn combine(&self, a: &[f64]) -> Vec<f64> {
        let rows = self.view().subrows(0, a.len());
        Self::of_product(MatRef::from_row_major_slice(a, 1, a.len()), rows).values
    }

    /// self += times·other.
    pub fn add(&mut self, times: f64, other: &Self) {
        axpy(&mut self.values, times, &other.values);
    }

    /// self + times·other.
    pub fn plus(mut self, times: f64, other: &Self) -> Self {
        self.add(times, other);
        self
    }

    /// The eigenvalues of a symmetric matrix, falling, and a matrix whose **column** j is the unit
    /// eigenvector of value j. A matrix that is not finite gives NaN.
    pub fn symmetric_eigen(&self) -> (Vec<f64>, Self) {
        let n = self.rows;
        if n == 0 || self.values.iter().any(|x| !x.is_finite()) {
            return (vec![f64::NAN; n], Self::from_fn(n, n, |_, _| f64::NAN));
        }
        let eigen = DMatrix::from_row_slice(n, n, &self.values).symmetric_eigen();
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        (
            order.iter().map(|&j| eigen.eigenvalues[j]).collect(),
            Self::from_fn(n, n, |i, j| eigen.eigenvectors[(i, order[j])]),
        )
    }

    /// Adds Σ x·xᵀ over the rows x of `block` to the upper triangle.
    pub(super) fn add_gram(&mut self, block: &[f64], stage: &Stage) -> Result<()> {
        if super::dense::add_narrow_gram(block, self.rows, &mut self.values) {
            return stage.poll();
        }
        let x = MatRef::from_column_major_slice(block, self.rows, block.len() / self.rows);
        let add = |first: usize, strip: MatMut<'_, f64>| {
            let width = strip.ncols();
            let (corner, below) = strip.split_at_row_mut(first).1.split_at_row_mut(width);
            let (own, later) = x.split_at_row(first).1.split_at_row(width);
            let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            let t = own.transpose();
            triangular::matmul(corner, lower, Accum::Add, own, full, t, full, 1.0, Par::Seq);
            matmul(below, Accum::Add, later, t, 1.0, Par::Seq);
        };
        for_each_strip(self.view_mut().transpose_mut(), 4 * BLOCK, stage, add)
    }

    /// Copies the upper triangle to the lower, in bands that stay in cache.
    pub fn mirror(&mut self) {
        const BAND: usize = 32;
        let n = self.rows;
        for first in (0..n).step_by(BAND) {
            for i in first..n {
                (first..i.min(first + BAND))
                    .for_each(|j| self.values[i * n + j] = self.values[j * n + i]);
            }
        }
    }

    pub(super) fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.values, self.rows, self.columns)
    }

    pub(super) fn view_mut(&mut self) -> MatMut<'_, f64> {
        MatMut::from_row_major_slice_mut(&mut self.values, self.rows, self.columns)
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    #[inline]
    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        &self.row(i)[j]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 {
        &mut self.row_mut(i)[j]
    }
}

/// Calls `work(first column, strip)` on strips of `width` columns, in parallel, with a poll before each.
pub(super) fn for_each_strip(
    mut matrix: MatMut<'_, f64>,
    width: usize,
    stage: &Stage,
    work: impl Fn(usize, MatMut<'_, f64>) + Sync,
) -> Result<()> {
    let mut strips = Vec::new();
    while matrix.ncols() > 0 {
        let taken = width.min(matrix.ncols());
        let (strip, rest) = matrix.split_at_col_mut(taken);
        strips.push(strip);
        matrix = rest;
    }
    (strips.into_par_iter().enumerate())
        .try_for_each(|(k, strip)| stage.poll().map(|()| work(k * width, strip)))
}

/// The product of each row of `a` with each row of `b`. Those of one row of `b` lie together in `out`.
pub fn products(a: &[f64], b: &[f64], dim: usize, out: &mut [f64]) {
    let a = MatRef::from_row_major_slice(a, a.len() / dim, dim);
    let b = MatRef::from_column_major_slice(b, dim, b.len() / dim);
    let out = MatMut::from_column_major_slice_mut(out, a.nrows(), b.ncols());
    matmul(out, Accum::Replace, a, b, 1.0, Par::Seq);
}
