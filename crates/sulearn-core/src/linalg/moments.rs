//! Weighted means and centred second moments, which merge without loss of accuracy (clause 5.6).

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::dense::{self, ColumnSums, GROUP};
use super::gram::gram_grain;
use super::{BLOCK, Matrix, Row, Scaling, axpy, difference, squared_norm};
use crate::error::check_limit;
use crate::monitor::Stage;
use crate::parallel::reduce;
use crate::tuning::size::MAX_SQUARE;
use crate::{Error, Result};

/// A summary of weighted points. Everything is taken about the mean, so a large offset costs no digits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Moments {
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
    pub fn of(rows: &[Row<'_>], weights: Option<&[f64]>, dim: usize) -> Result<Self> {
        if rows.iter().any(|row| row.dense().is_none()) {
            return Self::of_non_zeros(rows, |_| 1.0, weights, dim);
        }
        Self::of_dense(rows, weights, dim, None)
    }

    /// The same for dense rows, with their scatter if there is a stage to poll while that is summed.
    pub fn of_dense(
        rows: &[Row<'_>],
        weights: Option<&[f64]>,
        dim: usize,
        scatter: Option<&Stage>,
    ) -> Result<Self> {
        if scatter.is_some() {
            check_limit("columns", dim, MAX_SQUARE)?;
        }
        let leaf = |range: Range<usize>| match weights {
            Some(c) => {
                let (rows, roots): (Vec<_>, Vec<_>) = range
                    .filter(|&i| c[i] > 0.0)
                    .map(|i| (rows[i], c[i].sqrt()))
                    .unzip();
                Self::scan(&rows, &roots, dim, scatter)
            }
            None => Self::scan(&rows[range.clone()], &vec![1.0; range.len()], dim, scatter),
        };
        reduce(rows.len(), gram_grain(rows.len(), dim), leaf, |a, b| {
            scatter.map_or(Ok(()), Stage::poll)?;
            Ok(a?.merged(&b?))
        })?
        .finite()
    }

    /// Summarises the rows r(i)·xᵢ, with no scatter, in two passes over their non-zeros.
    pub(super) fn of_non_zeros(
        rows: &[Row<'_>],
        r: impl Fn(usize) -> f64,
        weights: Option<&[f64]>,
        dim: usize,
    ) -> Result<Self> {
        let weight = |i: usize| weights.map_or(1.0, |weights| weights[i]);
        let weighted = || {
            (0..rows.len())
                .map(|i| (i, weight(i)))
                .filter(|(_, c)| *c > 0.0)
        };
        let mut moments = Self::empty(dim);
        // For each column: the rows in which it is not 0, their weight, their sum and their range.
        let mut columns = vec![(0, 0.0, 0.0, [f64::MAX, f64::MIN]); dim];
        for (i, c) in weighted() {
            moments.count += 1;
            moments.weight += c;
            rows[i].for_each(|j, x| {
                let (count, filled, sum, [min, max]) = columns[j];
                let x = r(i) * x;
                columns[j] = (count + 1, filled + c, sum + c * x, [min.min(x), max.max(x)]);
            });
        }
        for (j, (count, filled, sum, [mut min, mut max])) in columns.into_iter().enumerate() {
            if count < moments.count.max(1) {
                (min, max) = (min.min(0.0), max.max(0.0));
            }
            // So that the mean of a constant column is exact.
            let is_constant = min == max && sum.is_finite();
            let weight = moments.weight;
            let mean = if is_constant { min } else { sum / weight };
            (moments.min[j], moments.mean[j], moments.max[j]) = (min, mean, max);
            moments.squares[j] = (weight - filled) * mean * mean;
        }
        for (i, c) in weighted() {
            rows[i].for_each(|j, x| moments.squares[j] += c * (r(i) * x - moments.mean[j]).powi(2));
        }
        moments.finite()
    }

    /// `roots` are the square roots of the rows' weights, which are positive.
    fn scan(rows: &[Row<'_>], roots: &[f64], dim: usize, scatter: Option<&Stage>) -> Result<Self> {
        if rows.is_empty() {
            return Ok(Self::empty(dim));
        }
        let mut columns = ColumnSums::new(typical_point(rows, roots));
        let (side, block_rows) = scatter.map_or((0, GROUP), |_| (dim, BLOCK));
        let mut gram = Matrix::zeros(side, side);
        let mut block = vec![0.0; block_rows.min(rows.len().next_multiple_of(GROUP)) * dim];
        for start in (0..rows.len()).step_by(block_rows) {
            let end = rows.len().min(start + block_rows);
            let outs = block.chunks_exact_mut(GROUP * dim);
            for (first, out) in (start..end).step_by(GROUP).zip(outs) {
                let soon = rows.get(first + 2 * GROUP..first + 3 * GROUP);
                dense::prefetch(soon.unwrap_or_default());
                let group = first..end.min(first + GROUP);
                columns.add(&rows[group.clone()], &roots[group], out);
            }
            if let Some(stage) = scatter {
                gram.add_gram(&block[..(end - start) * dim], stage)?;
            }
        }
        gram.mirror();
        let weight = squared_norm(roots);
        let offset: Vec<f64> = columns.sum.iter().map(|s| s / weight).collect();
        let mut moments = Self {
            count: rows.len(),
            weight,
            mean: columns.shift,
            min: columns.min,
            max: columns.max,
            squares: columns.squares,
            scatter: gram.into_values(),
        };
        axpy(&mut moments.mean, 1.0, &offset);
        moments.add_outer(-weight, &offset);
        Ok(moments)
    }

    /// The moments of both sets of points together (Chan, Golub and LeVeque's update).
    pub fn merged(mut self, other: &Self) -> Self {
        if other.count == 0 {
            return self;
        } else if self.count == 0 {
            return other.clone();
        }
        let share = other.weight / (self.weight + other.weight);
        let delta = difference(&other.mean, &self.mean);
        self.scatter.truncate(other.scatter.len());
        axpy(&mut self.scatter, 1.0, &other.scatter);
        axpy(&mut self.squares, 1.0, &other.squares);
        self.add_outer(self.weight * share, &delta);
        axpy(&mut self.mean, share, &delta);
        for j in 0..delta.len() {
            self.min[j] = self.min[j].min(other.min[j]);
            self.max[j] = self.max[j].max(other.max[j]);
        }
        self.count = self.count.saturating_add(other.count);
        self.weight += other.weight;
        self
    }

    pub fn total<'a>(dim: usize, parts: impl IntoIterator<Item = &'a Self>) -> Self {
        parts.into_iter().fold(Self::empty(dim), Self::merged)
    }

    /// The same with no scatter.
    pub fn total_by_column<'a>(dim: usize, parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let by_column = |part: &Self| Self {
            mean: part.mean.clone(),
            min: part.min.clone(),
            max: part.max.clone(),
            squares: part.squares.clone(),
            scatter: Vec::new(),
            ..*part
        };
        (parts.into_iter().map(by_column)).fold(Self::empty(dim), |total, part| total.merged(&part))
    }

    /// The greatest size of each scaled column, and then of the constant.
    pub fn reach(&self, scaling: &Scaling) -> Vec<f64> {
        let Scaling { center, factor, .. } = scaling;
        let column =
            |j: usize| (self.max[j] - center[j]).max(center[j] - self.min[j]) * factor[j].abs();
        (0..center.len()).map(column).chain([1.0]).collect()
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
        (self.squares.iter_mut().zip(delta)).for_each(|(s, d)| *s += c * d * d);
        for (row, d) in self.scatter.chunks_exact_mut(delta.len()).zip(delta) {
            axpy(row, c * d, delta);
        }
    }
}

/// The mean of a few rows, to take sums about. It is exact for a constant column.
fn typical_point(rows: &[Row<'_>], roots: &[f64]) -> Vec<f64> {
    let weights: Vec<f64> = roots.iter().take(32).map(|root| root * root).collect();
    let total: f64 = weights.iter().sum();
    let first = rows[0].stored();
    let mut sum = vec![0.0; first.len()];
    dense::add_rows(&rows[..weights.len()], first, &weights, &mut sum);
    let mean = |(x, sum): (&f64, f64)| x + sum / total;
    first.iter().zip(sum).map(mean).collect()
}
