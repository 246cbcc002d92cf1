//! The weighted Gram matrix of the features, as a matrix or as an operator.

use std::ops::Range;

use super::{BLOCK, Features, Matrix, Scaling, axpy, dot};
use crate::Result;
use crate::error::check_limit;
use crate::monitor::Stage;
use crate::parallel::reduce;
use crate::tuning::size::{MAX_SQUARE, SPARSE_COST};

impl Features<'_> {
    /// Whether so few values are stored that products which fill in the zeros would be wasteful.
    pub fn is_sparse(&self) -> bool {
        !self.centres_each_row && SPARSE_COST * self.mean_stored() < self.dim()
    }

    /// Σ weight(i)·φᵢ·φᵢᵀ, for weights that are not negative.
    pub fn gram(&self, weight: impl Fn(usize) -> f64 + Sync, stage: &Stage) -> Result<Matrix> {
        let dim = self.dim();
        check_limit("columns", dim, MAX_SQUARE)?;
        let leaf = |range: Range<usize>| {
            let mut gram = Matrix::zeros(dim, dim);
            let mut block = vec![0.0; BLOCK.min(range.len()) * dim];
            for start in range.clone().step_by(BLOCK) {
                let rows = start..range.end.min(start + BLOCK);
                let roots: Vec<f64> = rows.map(|i| weight(i).sqrt()).collect();
                let filled = self.fill(start, &roots, &mut block);
                gram.add_gram(&block[..filled * dim], stage)?;
            }
            Ok(gram)
        };
        let mut gram = if self.is_sparse() {
            self.sparse_gram(&weight, stage)?
        } else {
            reduce(self.len(), gram_grain(self.len(), dim), leaf, |a, b| {
                stage.poll()?;
                Ok(a?.plus(1.0, &b?))
            })?
        };
        gram.mirror();
        Ok(gram)
    }

    /// The upper triangle. With φ = s + o, where o is φ of a row of zeros and μ = Σ c·s, it is
    /// Σ c·s·sᵀ + μ·oᵀ + o·μᵀ + (Σ c)·o·oᵀ.
    fn sparse_gram(&self, weight: &dyn Fn(usize) -> f64, stage: &Stage) -> Result<Matrix> {
        let dim = self.dim();
        let factor = &self.scaling.factor;
        let mut gram = Matrix::zeros(dim, dim);
        let mut mu = vec![0.0; dim];
        let mut total = 0.0;
        let mut s = Vec::new();
        for (i, row) in self.rows.iter().enumerate() {
            if i % BLOCK == 0 {
                stage.poll()?;
            }
            let (c, r) = (weight(i), self.multiple(i));
            s.clear();
            row.for_each(|j, x| s.push((j, r * x * factor[j])));
            for (first, &(j, x)) in s.iter().enumerate() {
                let sums = gram.row_mut(j);
                s[first..].iter().for_each(|&(k, y)| sums[k] += c * x * y);
                mu[j] += c * x;
            }
            total += c;
        }
        let mut origin = self.scaling.origin();
        origin.resize(dim, 1.0);
        for j in 0..dim {
            axpy(gram.row_mut(j), mu[j] + total * origin[j], &origin);
            axpy(gram.row_mut(j), origin[j], &mu);
        }
        Ok(gram)
    }

    /// The Gram matrix times `x`, in one pass and with no matrix.
    pub fn gram_times(&self, weights: &[f64], x: &[f64]) -> Vec<f64> {
        self.pass(Some(x), &mut vec![(); self.len()], |i, z, (), ()| {
            weights[i] * z
        })
        .1
    }

    /// The Gram matrix's diagonal.
    pub fn gram_diagonal(&self, weights: &[f64]) -> Vec<f64> {
        let Scaling { center, factor, .. } = &*self.scaling;
        let (mut diagonal, mut filled) = (vec![0.0; center.len()], vec![0.0; center.len()]);
        for (i, (row, c)) in self.rows.iter().zip(weights).enumerate() {
            let r = self.multiple(i);
            row.for_each_stored(|j, x| {
                diagonal[j] += c * (r * x - center[j]).powi(2);
                filled[j] += c;
            });
        }
        let total: f64 = weights.iter().sum();
        for (j, sum) in diagonal.iter_mut().enumerate() {
            *sum = (*sum + (total - filled[j]) * center[j].powi(2)) * factor[j].powi(2);
        }
        diagonal.resize(self.dim(), total);
        diagonal
    }
}

/// Rows in one task of a Gram product. Each task allocates a d × d matrix, so they are kept few.
pub(super) fn gram_grain(rows: usize, dim: usize) -> usize {
    (rows / 8)
        .max((rows / 4).clamp(BLOCK, 4 * BLOCK))
        .max((1 << 20) / dim.saturating_mul(dim))
}

/// Solves H·x = b for a positive definite H, given as `times`, by conjugate gradients from x = 0. `scale` stands
/// for H⁻¹'s diagonal. Returns x, and whether `enough(x, residual)` came to hold within `steps`.
pub fn conjugate_gradients(
    times: impl Fn(&[f64]) -> Vec<f64>,
    scale: &[f64],
    b: Vec<f64>,
    steps: usize,
    enough: impl Fn(&[f64], &[f64]) -> bool,
    stage: &Stage,
) -> Result<(Vec<f64>, bool)> {
    let [mut x, mut direction, mut scaled] = [(); 3].map(|()| vec![0.0; b.len()]);
    let mut residual = b;
    let mut before = f64::INFINITY;
    for _ in 0..steps {
        stage.poll()?;
        if enough(&x, &residual) {
            return Ok((x, true));
        }
        (scaled.iter_mut().zip(residual.iter().zip(scale))).for_each(|(y, (r, s))| *y = r * s);
        let size = dot(&residual, &scaled);
        let kept = size / before;
        (direction.iter_mut().zip(&scaled)).for_each(|(p, y)| *p = y + kept * *p);
        let image = times(&direction);
        let length = size / dot(&direction, &image);
        if !(length > 0.0 && length.is_finite()) {
            break;
        }
        axpy(&mut x, length, &direction);
        axpy(&mut residual, -length, &image);
        before = size;
    }
    Ok((x, false))
}
