//! The feature matrix Φ, and its products with a vector.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::{BLOCK, Moments, Row, Scaling, add, dense, dot, multiply, sparse, vectorised};
use crate::Result;
use crate::parallel::{grain, reduce_into};

/// Rows that a pass reads twice in a row, while they are still in the nearest cache.
pub(super) const STRIP: usize = 16;

/// Rows φᵢ, borrowed from the caller so that neither scaling nor a fold copies the data.
#[derive(Debug, Clone)]
pub struct Features<'a> {
    pub(super) rows: Arc<Vec<Row<'a>>>,
    /// φᵢ is row i scaled and then, if `dim` has room for it, the constant 1.
    pub(super) scaling: Cow<'a, Scaling>,
    /// The scaling's r for each row, unless all are 1.
    r: Option<Arc<Vec<f64>>>,
    /// Dense rows are centred as they are read, so a large offset costs no digits. Otherwise products
    /// read only stored values, and the centre is taken from their result.
    pub(super) centres_each_row: bool,
    /// The number of values in `rows`.
    stored: usize,
    dim: usize,
}

/// What a pass gathers from the rows besides their weighted sum.
pub trait Tally: Default + Send {
    fn merge(self, other: Self) -> Self;
}

impl Tally for () {
    fn merge(self, (): Self) {}
}

impl Tally for [f64; 2] {
    fn merge(self, other: Self) -> Self {
        [self[0] + other[0], self[1] + other[1]]
    }
}

impl<'a> Features<'a> {
    /// The rows as they are.
    pub fn plain(values: &'a [f64], dim: usize) -> Self {
        let scaling = Cow::Owned(Scaling::identity(dim));
        Self::new(Row::all(values, dim), scaling, dim)
    }

    /// The rows scaled, and followed by the constant.
    pub fn scaled(rows: Vec<Row<'a>>, scaling: &'a Scaling) -> Self {
        Self::new(rows, Cow::Borrowed(scaling), scaling.dim() + 1)
    }

    fn new(rows: Vec<Row<'a>>, scaling: Cow<'a, Scaling>, dim: usize) -> Self {
        let r = scaling.unit_length.then(|| {
            let rows = rows.par_iter().with_min_len(BLOCK);
            Arc::new(rows.map(|&x| scaling.multiple(x)).collect())
        });
        Self {
            centres_each_row: r.is_none() && rows.iter().all(|row| row.dense().is_some()),
            stored: rows.iter().map(|row| row.stored().len()).sum(),
            rows: Arc::new(rows),
            scaling,
            r,
            dim,
        }
    }

    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let indices: Vec<usize> = indices.into_iter().collect();
        let rows: Vec<Row<'a>> = indices.iter().map(|&i| self.rows[i]).collect();
        Self {
            stored: rows.iter().map(|row| row.stored().len()).sum(),
            rows: Arc::new(rows),
            r: (self.r.as_ref()).map(|r| Arc::new(indices.iter().map(|&i| r[i]).collect())),
            ..self.clone()
        }
    }

    /// These features less their mean; then that mean, and each feature's variance. The constant stays
    /// as it is, and is in neither list.
    pub fn centred(&self) -> Result<(Self, Vec<f64>, Vec<f64>)> {
        let Scaling { center, factor, .. } = &*self.scaling;
        let moments = match &self.r {
            Some(r) => Moments::of_non_zeros(&self.rows, |i| r[i], None, center.len()),
            None => Moments::of(&self.rows, None, center.len()),
        }?;
        let column = |j: usize| {
            let variance = moments.squares[j].max(0.0) / moments.weight.max(1.0);
            (
                (moments.mean[j] - center[j]) * factor[j],
                variance * factor[j] * factor[j],
            )
        };
        let (mean, variances) = (0..center.len()).map(column).unzip();
        let mut centred = self.clone();
        centred.scaling.to_mut().center = moments.mean;
        Ok((centred, mean, variances))
    }

    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The values that a product reads in a row, on average.
    pub fn mean_stored(&self) -> usize {
        self.stored.div_ceil(self.len().max(1))
    }

    /// Calls `visit(i, φᵢ)` for each row in `range`. The products are tested against this.
    pub fn for_each(&self, range: Range<usize>, mut visit: impl FnMut(usize, &[f64])) {
        let mut phi = vec![1.0; self.dim];
        for i in range {
            self.fill(i, &[1.0], &mut phi);
            visit(i, &phi);
        }
    }

    /// One pass over the rows. Calls `row(i, zᵢ, out[i], tally)`, with z = Φ·w or else 0, and returns
    /// the tally and Σ aᵢ·φᵢ, where aᵢ is what the call returned.
    pub fn pass<X: Send, T: Tally>(
        &self,
        w: Option<&[f64]>,
        out: &mut [X],
        row: impl Fn(usize, f64, &mut X, &mut T) -> f64 + Sync,
    ) -> (T, Vec<f64>) {
        let inputs = self.scaling.dim();
        let on_rows = w.map(|w| self.on_rows(w, 1));
        let leaf = |range: Range<usize>, out: &mut [X]| {
            let (mut tally, mut sum, mut total) = (T::default(), vec![0.0; inputs + 1], 0.0);
            let (mut z, mut a) = ([0.0; STRIP], [0.0; STRIP]);
            for (start, out) in range.step_by(STRIP).zip(out.chunks_mut(STRIP)) {
                let (z, a) = (&mut z[..out.len()], &mut a[..out.len()]);
                self.look_ahead(start);
                if let Some((w, constant)) = &on_rows {
                    self.score_strip(start, w, constant[0], z);
                }
                for (k, out) in out.iter_mut().enumerate() {
                    a[k] = row(start + k, z[k], out, &mut tally);
                    total += a[k];
                }
                if a.iter().any(|&a| a != 0.0) {
                    self.add_strip(start, a, &mut sum);
                }
            }
            sum[inputs] = total;
            (tally, sum)
        };
        let (tally, sum) = reduce_into(out, self.sum_grain(), leaf, |a, b| {
            (a.0.merge(b.0), add(a.1, b.1))
        });
        (tally, self.on_features(sum, 1))
    }

    /// Φ·w.
    pub fn scores(&self, w: &[f64]) -> Vec<f64> {
        let ((w, constant), mut scores) = (self.on_rows(w, 1), vec![0.0; self.len()]);
        let leaf = |range: Range<usize>, z: &mut [f64]| {
            for (start, z) in range.step_by(STRIP).zip(z.chunks_mut(STRIP)) {
                self.look_ahead(start);
                self.score_strip(start, &w, constant[0], z);
            }
        };
        reduce_into(&mut scores, grain(self.mean_stored()), leaf, |(), ()| ());
        scores
    }

    /// Σ a(i)·φᵢ.
    pub fn combine(&self, a: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
        self.pass(None, &mut vec![(); self.len()], |i, _, (), ()| a(i))
            .1
    }

    #[inline]
    fn look_ahead(&self, start: usize) {
        // Fewer values than this stay in cache.
        if self.stored > 1 << 21 {
            let soon = self.rows.get(start + STRIP..start + 2 * STRIP);
            dense::prefetch(soon.unwrap_or_default());
        }
    }

    fn score_strip(&self, start: usize, w: &[f64], constant: f64, z: &mut [f64]) {
        let (rows, r) = self.strip(start, z.len());
        if self.centres_each_row {
            dense::dot_rows(rows, &self.scaling.center, w, z);
        } else {
            sparse::dot_rows::<1>(rows, r, w.as_chunks().0, z.as_chunks_mut().0);
        }
        z.iter_mut().for_each(|z| *z += constant);
    }

    fn add_strip(&self, start: usize, a: &[f64], sum: &mut [f64]) {
        let (rows, r) = self.strip(start, a.len());
        if self.centres_each_row {
            dense::add_rows(rows, &self.scaling.center, a, sum);
        } else {
            sparse::add_rows::<1>(rows, r, a.as_chunks().0, sum.as_chunks_mut().0);
        }
    }

    /// The r of row i.
    #[inline(always)]
    pub(super) fn multiple(&self, i: usize) -> f64 {
        self.r.as_ref().map_or(1.0, |r| r[i])
    }

    /// Up to a block of rows, and the r of each.
    #[inline(always)]
    pub(super) fn strip(&self, start: usize, len: usize) -> (&[Row<'a>], &[f64]) {
        let r = self.r.as_ref().map_or(&[1.0; BLOCK][..], |r| &r[start..]);
        (&self.rows[start..][..len], &r[..len])
    }

    /// The centre that products take from their result. There is none if rows are centred as they are read.
    pub(super) fn deferred_center(&self) -> &[f64] {
        let center = &self.scaling.center;
        if self.centres_each_row { &[] } else { center }
    }

    /// Rows in one task of a sum of rows. Each task allocates a whole sum, so it must read many times as much.
    pub(super) fn sum_grain(&self) -> usize {
        let stored = self.mean_stored();
        grain(stored).max(16 * self.dim / (stored + 1))
    }

    /// Weights and constants that score the rows, as products read them, as the `k` columns of `w` score φ.
    pub(super) fn on_rows(&self, w: &[f64], k: usize) -> (Vec<f64>, Vec<f64>) {
        let (factor, center) = (&self.scaling.factor, self.deferred_center());
        let (w, constants) = w.split_at(factor.len() * k);
        let (mut w, mut constants) = (w.to_vec(), constants.to_vec());
        constants.resize(k, 0.0);
        if k == 1 {
            multiply(&mut w, factor);
            constants[0] -= dot(&w[..center.len()], center);
            return (w, constants);
        }
        for (j, w) in w.chunks_exact_mut(k).enumerate() {
            let center = center.get(j).unwrap_or(&0.0);
            for (w, constant) in w.iter_mut().zip(&mut constants) {
                *w *= factor[j];
                *constant -= *w * center;
            }
        }
        (w, constants)
    }

    /// Φᵀ·a, from the same sum over the rows as products read them, followed by the `k` totals of a.
    pub(super) fn on_features(&self, mut sum: Vec<f64>, k: usize) -> Vec<f64> {
        let (factor, center) = (&self.scaling.factor, self.deferred_center());
        let (sums, totals) = sum.split_at_mut(factor.len() * k);
        for (j, sums) in sums.chunks_exact_mut(k).enumerate() {
            let center = center.get(j).unwrap_or(&0.0);
            for (sum, total) in sums.iter_mut().zip(&*totals) {
                *sum = (*sum - total * center) * factor[j];
            }
        }
        sum.truncate(self.dim * k);
        sum
    }

    /// Writes times[k]·φ(start + k) to `block`, leaving out those that are next to 0. Returns how many it wrote.
    pub(super) fn fill(&self, start: usize, times: &[f64], block: &mut [f64]) -> usize {
        vectorised(
            #[inline(always)]
            || {
                let mut filled = 0;
                // Smaller rows add nothing that rounding would keep, and their squares are slow subnormals.
                for (i, &times) in (start..).zip(times).filter(|(_, t)| **t > 1e-100) {
                    let slot = &mut block[filled * self.dim..][..self.dim];
                    slot[self.dim - 1] = times;
                    self.scaling
                        .write(self.rows[i], self.multiple(i), times, slot);
                    filled += 1;
                }
                filled
            },
        )
    }
}
