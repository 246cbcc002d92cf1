//! The matrix Z that the weights act on, laid out for vector instructions. Single precision doubles their speed.

use std::iter::zip;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use crate::linalg::Matrix;

/// People in one tile.
pub(crate) const LANES: usize = 256;

/// People in one cache line. Rows and tiles are turned into each other so many at a time.
const LINE: usize = 16;
/// People whose sums fit in the registers together.
const RUN: usize = 64;

/// One value for each person of a tile.
pub(crate) type Lanes = [f32; LANES];

/// Tile after tile, each feature's values for its people. The last feature is the constant, and padding is 0.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tiles {
    pub values: Vec<Lanes>,
    /// The features, with the constant.
    pub dim: usize,
    pub len: usize,
}

impl Tiles {
    /// The tiles of `len` rows, which lack the constant.
    pub fn new(rows: &[f64], len: usize) -> Self {
        let dim = rows.len() / len.max(1) + 1;
        let mut values = vec![[0.0; LANES]; len.div_ceil(LANES) * dim];
        // An absurd value that no fence caught must not overflow a product.
        let value = |i: usize, j: usize| rows[i * (dim - 1) + j].clamp(-1e6, 1e6) as f32;
        for first in (0..len).step_by(LINE) {
            let people = first..len.min(first + LINE);
            for (j, lanes) in values[first / LANES * dim..][..dim].iter_mut().enumerate() {
                for (z, i) in lanes[first % LANES..].iter_mut().zip(people.clone()) {
                    *z = if j + 1 < dim { value(i, j) } else { 1.0 };
                }
            }
        }
        Self { values, dim, len }
    }

    /// The tiles that hold the first `people`.
    #[inline(always)]
    pub fn first(&self, people: usize) -> std::slice::ChunksExact<'_, Lanes> {
        self.values[..people.min(self.len).div_ceil(LANES) * self.dim].chunks_exact(self.dim)
    }

    /// These people's rows, without the constant.
    pub fn rows(&self, people: &[usize]) -> Matrix {
        let width = self.dim - 1;
        let mut rows = vec![0.0; people.len() * width];
        for (people, rows) in zip(people.chunks(LINE), rows.chunks_mut(LINE * width.max(1))) {
            for j in 0..width {
                for (at, i) in people.iter().enumerate() {
                    rows[at * width + j] = self.values[i / LANES * self.dim + j][i % LANES].into();
                }
            }
        }
        Matrix::new(people.len(), width, rows)
    }

    /// The rows of at most the first so many `people`.
    pub fn first_rows(&self, people: usize) -> Matrix {
        self.rows(&Vec::from_iter(0..people.min(self.len)))
    }

    /// The people who are `chosen`.
    pub fn part(&self, chosen: impl Fn(usize) -> bool) -> Self {
        let people: Vec<usize> = (0..self.len).filter(|&i| chosen(i)).collect();
        let mut part = Self::new(self.rows(&people).values(), people.len());
        part.dim = self.dim;
        part
    }

    /// The mean row, without the constant.
    pub fn mean(&self) -> Vec<f64> {
        let of_feature = |j: usize| {
            let values = self.values.iter().skip(j).step_by(self.dim).flatten();
            values.map(|&z| f64::from(z)).sum::<f64>() / self.len as f64
        };
        (0..self.dim - 1).map(of_feature).collect()
    }

    /// Writes w·z for the people of a tile, for each row w of `weights`. One row takes a plain loop, which is three
    /// times as fast as the general product.
    #[inline(always)]
    pub fn scores(tile: &[Lanes], weights: &[f32], scores: &mut [Lanes]) {
        if let [scores] = scores {
            for (at, scores) in scores.as_chunks_mut::<RUN>().0.iter_mut().enumerate() {
                let mut sums = [0.0; RUN];
                for (z, w) in tile.iter().zip(weights) {
                    let z = &z.as_chunks::<RUN>().0[at];
                    (0..RUN).for_each(|lane| sums[lane] += w * z[lane]);
                }
                *scores = sums;
            }
            return;
        }
        let weights = MatRef::from_column_major_slice(weights, tile.len(), scores.len());
        let scores =
            MatMut::from_column_major_slice_mut(scores.as_flattened_mut(), LANES, weights.ncols());
        matmul(scores, Accum::Replace, view(tile), weights, 1.0, Par::Seq);
    }

    /// Adds Σ aᵢ·zᵢ over a tile's people to a row of `sums`, for each a of `factors`.
    #[inline(always)]
    pub fn add(tile: &[Lanes], factors: &[Lanes], sums: &mut [f32]) {
        if let [factors] = factors {
            for (sum, z) in sums.iter_mut().zip(tile) {
                let mut parts = [0.0; 16];
                for (a, z) in zip(factors.as_chunks::<16>().0, z.as_chunks::<16>().0) {
                    (0..16).for_each(|lane| parts[lane] += a[lane] * z[lane]);
                }
                let quarter = |at| (parts[at] + parts[at + 8]) + (parts[at + 4] + parts[at + 12]);
                *sum += (0..4).map(quarter).sum::<f32>();
            }
            return;
        }
        let sums = MatMut::from_column_major_slice_mut(sums, tile.len(), factors.len());
        let (tile, factors) = (view(tile).transpose(), view(factors));
        matmul(sums, Accum::Add, tile, factors, 1.0, Par::Seq);
    }
}

fn view(columns: &[Lanes]) -> MatRef<'_, f32> {
    MatRef::from_column_major_slice(columns.as_flattened(), LANES, columns.len())
}
