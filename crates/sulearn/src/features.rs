//! The feature matrix Φ, and its products.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use nalgebra::DMatrix;

use crate::kernels::{self, BLOCK, RUN, add_rows, dot_rows, vectorised};
use crate::parallel::{grain, reduce, reduce_into};
use crate::scaling::Scaling;

/// Rows that a pass reads twice in a row, while they are still in the nearest cache.
const STRIP: usize = 16;

/// Rows φᵢ, borrowed from the caller so that neither scaling nor a fold copies the data.
#[derive(Debug, Clone)]
pub(crate) struct Features<'a> {
    rows: Arc<Vec<&'a [f64]>>,
    /// φᵢ is row i scaled and then, if `dim` has room for it, the constant 1.
    scaling: Cow<'a, Scaling>,
    dim: usize,
}

/// What a pass gathers from the rows besides their weighted sum.
pub(crate) trait Tally: Default + Send {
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
        Self {
            rows: Arc::new(values.chunks_exact(dim).collect()),
            scaling: Cow::Owned(Scaling::identity(dim)),
            dim,
        }
    }

    /// The rows scaled, and followed by the constant.
    pub fn scaled(rows: Vec<&'a [f64]>, scaling: &'a Scaling) -> Self {
        Self {
            rows: Arc::new(rows),
            scaling: Cow::Borrowed(scaling),
            dim: scaling.dim() + 1,
        }
    }

    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        Self {
            rows: Arc::new(indices.into_iter().map(|i| self.rows[i]).collect()),
            ..self.clone()
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn dim(&self) -> usize {
        self.dim
    }

    /// Calls `visit(i, φᵢ)` for each row in `range`. The products below are tested against this.
    pub fn for_each(&self, range: Range<usize>, mut visit: impl FnMut(usize, &[f64])) {
        let mut phi = vec![1.0; self.dim];
        for i in range {
            self.scaling.apply(self.rows[i], &mut phi);
            visit(i, &phi);
        }
    }

    /// Weights and a constant that score xᵢ − centre as `w` scores φᵢ, so that rows need only be centred.
    fn on_centred_rows(&self, w: &[f64]) -> (Vec<f64>, f64) {
        let factor = &self.scaling.factor;
        let scaled = w.iter().zip(factor).map(|(w, factor)| w * factor);
        (
            scaled.collect(),
            w.get(factor.len()).copied().unwrap_or(0.0),
        )
    }

    /// For each of several w, the sum of `total(rows, their scores)` over short runs of rows, in one pass.
    pub fn score_each(
        &self,
        each: &[&[f64]],
        total: impl Fn(Range<usize>, &mut [f64]) -> f64 + Sync,
    ) -> Vec<f64> {
        let (each, centre): (Vec<_>, _) = (
            each.iter().map(|w| self.on_centred_rows(w)).collect(),
            &self.scaling.center,
        );
        let leaf = |range: Range<usize>| {
            let (mut sums, mut columns) = (vec![0.0; each.len()], vec![[0.0; RUN]; centre.len()]);
            for start in range.clone().step_by(RUN) {
                let run = start..range.end.min(start + RUN);
                for (k, i) in run.clone().enumerate() {
                    kernels::prefetch(self.rows.get(i + STRIP..=i + STRIP).unwrap_or_default());
                    for ((column, x), centre) in columns.iter_mut().zip(self.rows[i]).zip(centre) {
                        column[k] = x - centre;
                    }
                }
                for (sum, (w, constant)) in sums.iter_mut().zip(&each) {
                    let mut z = kernels::combine_columns(&columns, w, *constant);
                    *sum += total(run.clone(), &mut z[..run.len()]);
                }
            }
            sums
        };
        reduce(self.len(), grain(self.dim) / 2, leaf, kernels::add)
    }

    /// One pass over the rows. Calls `row(i, zᵢ, out[i], tally)`, with z = Φ·w or else 0, and returns
    /// the tally and Σ aᵢ·φᵢ, where aᵢ is what the call returned.
    pub fn pass<X: Send, T: Tally>(
        &self,
        w: Option<&[f64]>,
        out: &mut [X],
        row: impl Fn(usize, f64, &mut X, &mut T) -> f64 + Sync,
    ) -> (T, Vec<f64>) {
        let Scaling { center, factor } = &*self.scaling;
        let (scaled_w, constant) = w.map(|w| self.on_centred_rows(w)).unzip();
        let constant = constant.unwrap_or(0.0);
        let beyond_cache = self.len() * self.dim > 1 << 21;
        let leaf = |range: Range<usize>, out: &mut [X]| {
            let (mut tally, mut sum, mut total) = (T::default(), vec![0.0; self.dim], 0.0);
            let (mut z, mut a) = ([0.0; STRIP], [0.0; STRIP]);
            for (start, out) in range.step_by(STRIP).zip(out.chunks_mut(STRIP)) {
                let rows = &self.rows[start..start + out.len()];
                if beyond_cache {
                    kernels::prefetch(
                        self.rows
                            .get(start + STRIP..start + 2 * STRIP)
                            .unwrap_or_default(),
                    );
                }
                if let Some(w) = &scaled_w {
                    dot_rows(rows, center, w, &mut z);
                }
                for (k, out) in out.iter_mut().enumerate() {
                    a[k] = row(start + k, z[k] + constant, out, &mut tally);
                    total += a[k];
                }
                if a[..rows.len()].iter().any(|&a| a != 0.0) {
                    add_rows(rows, center, &a[..rows.len()], &mut sum);
                }
            }
            sum[center.len()..].fill(total);
            (tally, sum)
        };
        let (tally, mut sum) = reduce_into(out, grain(self.dim), leaf, |a, b| {
            (a.0.merge(b.0), kernels::add(a.1, b.1))
        });
        sum.iter_mut()
            .zip(factor)
            .for_each(|(sum, factor)| *sum *= factor);
        (tally, sum)
    }

    /// Φ·w.
    pub fn scores(&self, w: &[f64]) -> Vec<f64> {
        let mut scores = vec![0.0; self.len()];
        self.pass(Some(w), &mut scores, |_, z, score, ()| {
            *score = z;
            0.0
        });
        scores
    }

    /// Σ a(i)·φᵢ.
    pub fn combine(&self, a: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
        self.pass(None, &mut vec![(); self.len()], |i, _, (), ()| a(i))
            .1
    }

    /// Σ weight(i)·φᵢ·φᵢᵀ, for weights that are not negative.
    pub fn gram(&self, weight: impl Fn(usize) -> f64 + Sync) -> DMatrix<f64> {
        let leaf = |range: Range<usize>| {
            let mut gram = DMatrix::zeros(self.dim, self.dim);
            let mut block = vec![0.0; BLOCK.min(range.len()) * self.dim];
            for start in range.clone().step_by(BLOCK) {
                let roots: Vec<f64> = (start..range.end.min(start + BLOCK))
                    .map(|i| weight(i).sqrt())
                    .collect();
                let filled = self.fill(start, &roots, &mut block);

                kernels::add_gram(&mut gram, &block[..filled * self.dim]);
            }
            gram
        };
        let mut gram = reduce(
            self.len(),
            gram_grain(self.len(), self.dim),
            leaf,
            |a, b| a + b,
        );
        gram.fill_upper_triangle_with_lower_triangle();
        gram
    }

    /// Writes multiples[k]·φ(start + k) to `block`, leaving out those that are next to 0. Returns how many it wrote.
    fn fill(&self, start: usize, multiples: &[f64], block: &mut [f64]) -> usize {
        let Scaling { center, factor } = &*self.scaling;
        vectorised(
            #[inline(always)]
            || {
                let mut filled = 0;
                // Smaller rows add nothing that rounding would keep, and their squares are slow subnormals.
                for (x, &multiple) in self.rows[start..]
                    .iter()
                    .zip(multiples)
                    .filter(|(_, m)| **m > 1e-100)
                {
                    let slot = &mut block[filled * self.dim..][..self.dim];
                    slot[self.dim - 1] = multiple;
                    for ((out, x), (center, factor)) in
                        slot.iter_mut().zip(*x).zip(center.iter().zip(factor))
                    {
                        *out = (x - center) * factor * multiple;
                    }
                    filled += 1;
                }
                filled
            },
        )
    }
}

/// Rows in one task of a Gram product. Each task allocates a d × d matrix, so they are kept few.
pub(crate) fn gram_grain(rows: usize, dim: usize) -> usize {
    (rows / 8)
        .max((rows / 4).clamp(BLOCK, 4 * BLOCK))
        .max((1 << 20) / (dim * dim))
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use nalgebra::DVector;

    use super::*;

    #[test]
    fn products_match_the_plain_matrix_at_every_remainder_of_the_block_sizes() {
        let wave = |n: usize, phase: f64| {
            (0..n)
                .map(|k| (phase * (k + 1) as f64).sin())
                .collect::<Vec<f64>>()
        };
        for (n, dim) in [
            (1, 1),
            (3, 2),
            (34, 7),
            (257, 8),
            (1301, 13),
            (2500, 70),
            (300, 131),
        ] {
            let (values, a) = (wave(n * dim, 1.0), wave(n, 2.0));
            let scaling = Scaling {
                center: wave(dim, 3.0),
                factor: wave(dim, 4.0),
            };
            for features in [
                Features::plain(&values, dim),
                Features::scaled(values.chunks(dim).collect(), &scaling),
            ] {
                let mut phi = DMatrix::zeros(n, features.dim());
                features.for_each(0..n, |i, row| phi.row_mut(i).copy_from_slice(row));
                let (w, a) = (
                    DVector::from_vec(wave(features.dim(), 5.0)),
                    DVector::from_vec(a.clone()),
                );
                assert_relative_eq!(
                    DVector::from_vec(features.scores(w.as_slice())),
                    &phi * &w,
                    epsilon = 1e-10
                );
                assert_relative_eq!(
                    DVector::from_vec(features.combine(|i| a[i])),
                    phi.tr_mul(&a),
                    epsilon = 1e-10
                );
                let both = [w.as_slice(), &vec![0.0; w.len()]];
                let sums =
                    features.score_each(&both, |rows, z| kernels::dot(&a.as_slice()[rows], z));
                assert_relative_eq!(sums[..], [a.dot(&(&phi * &w)), 0.0], epsilon = 1e-8);
                let weighted = DMatrix::from_fn(n, phi.ncols(), |i, j| a[i].max(0.0) * phi[(i, j)]);
                assert_relative_eq!(
                    features.gram(|i| a[i].max(0.0)),
                    phi.tr_mul(&weighted),
                    epsilon = 1e-10
                );
            }
        }
    }
}
