//! Products of Φ with several columns at once.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::dense::{RUN, combine_columns, prefetch};
use super::features::STRIP;
use super::{BLOCK, Features, Matrix, add, sparse};
use crate::parallel::{grain, reduce};

impl Features<'_> {
    /// Φ·w, where `w` is dim × `k` and the result rows × `k`, both row-major.
    pub fn scores_many(&self, w: &[f64], k: usize) -> Vec<f64> {
        assert_eq!(w.len(), self.dim() * k, "k weights for each feature");
        if k == 1 {
            return self.scores(w);
        }
        if !self.centres_each_row {
            let (w, constants) = self.on_rows(w, k);
            let mut scores = by_panels(&w, k, self.len(), |w, z| {
                (z.par_chunks_mut(BLOCK).enumerate()).for_each(|(at, z)| {
                    let (rows, r) = self.strip(at * BLOCK, z.len());
                    sparse::dot_rows(rows, r, w, z);
                });
            });
            for z in scores.chunks_exact_mut(k) {
                z.iter_mut().zip(&constants).for_each(|(z, c)| *z += c);
            }
            return scores;
        }
        let task = self.many_grain(k);
        let w = MatRef::from_row_major_slice(w, self.dim(), k);
        let mut scores = vec![0.0; self.len() * k];
        (scores.par_chunks_mut(task * k).enumerate()).for_each(|(at, z)| {
            self.for_each_block(at * task..at * task + z.len() / k, |start, phi| {
                let z = &mut z[(start - at * task) * k..][..phi.nrows() * k];
                let z = MatMut::from_row_major_slice_mut(z, phi.nrows(), k);
                matmul(z, Accum::Replace, phi, w, 1.0, Par::Seq);
            });
        });
        scores
    }

    /// Φᵀ·a, where `a` is rows × `k` and the result dim × `k`, both row-major.
    pub fn combine_many(&self, a: &[f64], k: usize) -> Vec<f64> {
        assert_eq!(a.len(), self.len() * k, "k factors for each row");
        if k == 1 {
            return self.combine(|i| a[i]);
        }
        let task = self.many_grain(k).max(self.sum_grain());
        if self.centres_each_row {
            let leaf = |range: Range<usize>| {
                let mut sum = Matrix::zeros(self.dim(), k);
                self.for_each_block(range, |start, phi| {
                    let a = &a[start * k..][..phi.nrows() * k];
                    let a = MatRef::from_row_major_slice(a, phi.nrows(), k);
                    let out = sum.view_mut();
                    matmul(out, Accum::Add, phi.transpose(), a, 1.0, Par::Seq);
                });
                sum.into_values()
            };
            return reduce(self.len(), task, leaf, add);
        }
        let mut sum = by_panels(a, k, self.scaling.dim(), |a, sum| {
            for (at, a) in a.chunks(BLOCK).enumerate() {
                let (rows, r) = self.strip(at * BLOCK, a.len());
                sparse::add_rows(rows, r, a, sum);
            }
        });
        sum.extend(a.chunks_exact(k).fold(vec![0.0; k], add));
        self.on_features(sum, k)
    }

    /// For each of several w, the sum of `total(rows, their scores)` over short runs of rows, in one pass.
    pub fn score_each(
        &self,
        each: &[&[f64]],
        total: impl Fn(Range<usize>, &mut [f64]) -> f64 + Sync,
    ) -> Vec<f64> {
        if !self.centres_each_row {
            let whole = |w: &&[f64]| total(0..self.len(), &mut self.scores(w));
            return each.iter().map(whole).collect();
        }
        let each: Vec<_> = each.iter().map(|w| self.on_rows(w, 1)).collect();
        let centre = &self.scaling.center;
        let leaf = |range: Range<usize>| {
            let (mut sums, mut columns) = (vec![0.0; each.len()], vec![[0.0; RUN]; centre.len()]);
            for start in range.clone().step_by(RUN) {
                let run = start..range.end.min(start + RUN);
                for (k, i) in run.clone().enumerate() {
                    prefetch(self.rows.get(i + STRIP..=i + STRIP).unwrap_or_default());
                    let x = self.rows[i].stored();
                    for ((column, x), centre) in columns.iter_mut().zip(x).zip(centre) {
                        column[k] = x - centre;
                    }
                }
                for (sum, (w, constant)) in sums.iter_mut().zip(&each) {
                    let mut z = combine_columns(&columns, w, constant[0]);
                    *sum += total(run.clone(), &mut z[..run.len()]);
                }
            }
            sums
        };
        reduce(self.len(), grain(self.dim()) / 2, leaf, add)
    }

    /// Rows in one task of a product with `k` columns.
    fn many_grain(&self, k: usize) -> usize {
        grain(self.mean_stored() * k.div_ceil(4)).max(BLOCK)
    }

    /// Calls `visit(i, Φ's rows from i)` on blocks that stay in cache.
    fn for_each_block(&self, range: Range<usize>, mut visit: impl FnMut(usize, MatRef<'_, f64>)) {
        let height = ((1 << 13) / self.dim()).clamp(24, BLOCK);
        let mut block = vec![0.0; height.min(range.len()) * self.dim()];
        for start in range.clone().step_by(height) {
            let rows = height.min(range.end - start);
            self.fill(start, &[1.0; BLOCK][..rows], &mut block);
            let phi = &block[..rows * self.dim()];
            visit(start, MatRef::from_row_major_slice(phi, rows, self.dim()));
        }
    }
}

/// Columns that fill one cache line.
const PANEL: usize = 8;

/// A product with `height` rows, of which `work` finds a panel from the same panel of the `k` columns of `factor`.
/// A sparse row reaches the rows of either at random, and only a panel of them fits in the cache.
fn by_panels(
    factor: &[f64],
    k: usize,
    height: usize,
    work: impl Fn(&[[f64; PANEL]], &mut [[f64; PANEL]]) + Sync,
) -> Vec<f64> {
    let product = Mutex::new(vec![0.0; height * k]);
    (0..k).into_par_iter().step_by(PANEL).for_each(|first| {
        let of_row =
            |row: &[f64]| std::array::from_fn(|c| row.get(first + c).copied().unwrap_or(0.0));
        let mut panel = vec![[0.0; PANEL]; height];
        let own: Vec<_> = factor.chunks_exact(k).map(of_row).collect();
        work(&own, &mut panel);
        let mut product = product.lock().unwrap_or_else(PoisonError::into_inner);
        let width = PANEL.min(k - first);
        for (row, part) in product.chunks_exact_mut(k).zip(panel) {
            row[first..][..width].copy_from_slice(&part[..width]);
        }
    });
    product.into_inner().unwrap_or_else(PoisonError::into_inner)
}
