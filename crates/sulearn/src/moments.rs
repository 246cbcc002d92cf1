//! Weighted means and centred second moments, which merge without loss of accuracy.

use std::ops::Range;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::features::gram_grain;
use crate::kernels::{self, BLOCK, ColumnSums, GROUP, axpy};
use crate::parallel::reduce;
use crate::{Error, Result};

/// The widest d × d matrix that is ever allocated: 2 GiB.
const MAX_SQUARE: usize = 1 << 14;

/// An error unless a square matrix with a side of `size` may be allocated.
pub(crate) fn check_square(what: &'static str, size: usize) -> Result<()> {
    if size > MAX_SQUARE {
        return Err(Error::TooLarge {
            what,
            size,
            limit: MAX_SQUARE,
        });
    }
    Ok(())
}

/// A summary of weighted points. Everything is taken about the mean, so a large offset costs no digits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Moments {
    /// Points of positive weight.
    pub count: usize,
    pub weight: f64,
    pub mean: Vec<f64>,
    pub min: Vec<f64>,
    pub max: Vec<f64>,
    /// Σ c·(x − mean)², for each column.
    pub squares: Vec<f64>,
    /// Σ c·(x − mean)(x − mean)ᵀ, row after row; empty unless it was asked for.
    pub scatter: Vec<f64>,
}

impl Moments {
    pub fn empty(dim: usize) -> Self {
        let zeros = vec![0.0; dim];
        Self {
            count: 0,
            weight: 0.0,
            mean: zeros.clone(),
            min: zeros.clone(),
            max: zeros.clone(),
            squares: zeros,
            scatter: Vec::new(),
        }
    }

    /// Summarises `rows` in one pass. A value that is not finite shows as [`Error::Overflow`].
    pub fn of(
        rows: &[&[f64]],
        weights: Option<&[f64]>,
        dim: usize,
        with_scatter: bool,
    ) -> Result<Self> {
        if with_scatter {
            check_square("columns", dim)?;
        }
        let leaf = |range: Range<usize>| match weights {
            Some(c) => {
                let (rows, roots): (Vec<_>, Vec<_>) = range
                    .filter(|&i| c[i] > 0.0)
                    .map(|i| (rows[i], c[i].sqrt()))
                    .unzip();
                Self::scan(&rows, &roots, dim, with_scatter)
            }
            None => Self::scan(
                &rows[range.clone()],
                &vec![1.0; range.len()],
                dim,
                with_scatter,
            ),
        };
        reduce(rows.len(), gram_grain(rows.len(), dim), leaf, |a, b| {
            a.merged(&b)
        })
        .finite()
    }

    /// `roots` are the square roots of the rows' weights, which are positive.
    fn scan(rows: &[&[f64]], roots: &[f64], dim: usize, with_scatter: bool) -> Self {
        if rows.is_empty() {
            return Self::empty(dim);
        }
        let mut columns = ColumnSums::new(typical_point(rows, roots));
        let (side, block_rows) = if with_scatter {
            (dim, BLOCK)
        } else {
            (0, GROUP)
        };
        let mut gram = DMatrix::zeros(side, side);
        let mut block = vec![0.0; block_rows.min(rows.len().next_multiple_of(GROUP)) * dim];
        for start in (0..rows.len()).step_by(block_rows) {
            let end = rows.len().min(start + block_rows);
            for (first, out) in (start..end)
                .step_by(GROUP)
                .zip(block.chunks_exact_mut(GROUP * dim))
            {
                kernels::prefetch(
                    rows.get(first + 2 * GROUP..first + 3 * GROUP)
                        .unwrap_or_default(),
                );
                let group = first..end.min(first + GROUP);
                columns.add(&rows[group.clone()], &roots[group], out);
            }
            if with_scatter {
                kernels::add_gram(&mut gram, &block[..(end - start) * dim]);
            }
        }
        gram.fill_upper_triangle_with_lower_triangle();
        let (
            ColumnSums {
                shift,
                min,
                max,
                sum,
                squares,
            },
            weight,
        ) = (columns, kernels::squared_norm(roots));
        let offset: Vec<f64> = sum.iter().map(|s| s / weight).collect();
        let mut moments = Self {
            count: rows.len(),
            weight,
            mean: shift,
            min,
            max,
            squares,
            scatter: gram.data.into(),
        };
        axpy(&mut moments.mean, 1.0, &offset);
        moments.add_outer(-weight, &offset);
        moments
    }

    /// The moments of both sets of points together (Chan, Golub and LeVeque's update).
    pub fn merged(mut self, other: &Self) -> Self {
        if other.count == 0 {
            return self;
        } else if self.count == 0 {
            return other.clone();
        }
        let share = other.weight / (self.weight + other.weight);
        let delta = kernels::difference(&other.mean, &self.mean);
        self.scatter.truncate(other.scatter.len());
        axpy(&mut self.scatter, 1.0, &other.scatter);
        axpy(&mut self.squares, 1.0, &other.squares);
        self.add_outer(self.weight * share, &delta);
        axpy(&mut self.mean, share, &delta);
        self.min
            .iter_mut()
            .zip(&other.min)
            .for_each(|(a, b)| *a = a.min(*b));
        self.max
            .iter_mut()
            .zip(&other.max)
            .for_each(|(a, b)| *a = a.max(*b));
        self.count = self.count.saturating_add(other.count);
        self.weight += other.weight;
        self
    }

    pub fn total<'a>(dim: usize, parts: impl IntoIterator<Item = &'a Self>) -> Self {
        parts.into_iter().fold(Self::empty(dim), Self::merged)
    }

    pub fn finite(self) -> Result<Self> {
        if self.weight.is_finite() && self.mean.iter().chain(&self.squares).all(|x| x.is_finite()) {
            Ok(self)
        } else {
            Err(Error::Overflow { what: "values" })
        }
    }

    /// Adds c·δ·δᵀ to the second moments.
    fn add_outer(&mut self, c: f64, delta: &[f64]) {
        self.squares
            .iter_mut()
            .zip(delta)
            .for_each(|(s, d)| *s += c * d * d);
        for (row, d) in self.scatter.chunks_exact_mut(delta.len()).zip(delta) {
            axpy(row, c * d, delta);
        }
    }
}

/// The mean of a few rows, to take sums about. It is exact for a constant column.
fn typical_point(rows: &[&[f64]], roots: &[f64]) -> Vec<f64> {
    let weights: Vec<f64> = roots.iter().take(32).map(|root| root * root).collect();
    let (mut sum, total) = (vec![0.0; rows[0].len()], weights.iter().sum::<f64>());
    kernels::add_rows(&rows[..weights.len()], rows[0], &weights, &mut sum);
    rows[0]
        .iter()
        .zip(sum)
        .map(|(first, sum)| first + sum / total)
        .collect()
}
