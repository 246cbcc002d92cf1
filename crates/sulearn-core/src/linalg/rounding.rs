//! How far rounding can move the products, and a sum that all but avoids it.
//!
//! A sum in which no term passes through more than k operations is off by at most γ(k) times the sum of
//! its terms' sizes, in any order.

use super::{Features, Scaling};

/// A bound on the relative error of `operations` roundings, with a factor of 2 to spare.
pub fn gamma(operations: usize) -> f64 {
    operations as f64 * f64::EPSILON
}

/// γ for [`dot`](super::dot) on `len` values: it adds in 8 lanes, and then adds those and what is left over.
pub fn gamma_of_dot(len: usize) -> f64 {
    gamma(len.min(len / 8 + 12) + 2)
}

/// A sum of k products that keeps each rounding error apart. It is off by at most γ(1) of its value, plus γ(k)² times
/// the sum of the products' sizes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Compensated {
    sum: f64,
    errors: f64,
}

impl Compensated {
    #[inline(always)]
    pub fn dot(a: &[f64], b: &[f64]) -> Self {
        (a.iter().zip(b)).fold(Self::default(), |sum, (&a, &b)| sum.plus(a, b))
    }

    /// self + a·b.
    #[inline(always)]
    pub fn plus(self, a: f64, b: f64) -> Self {
        let product = a * b;
        let sum = self.sum + product;
        let added = sum - self.sum;
        let lost = (self.sum - (sum - added)) + (product - added);
        Self {
            sum,
            errors: self.errors + (lost + a.mul_add(b, -product)),
        }
    }

    pub fn value(self) -> f64 {
        self.sum + self.errors
    }
}

impl Features<'_> {
    /// For each feature, a bound on the terms that one row adds to a product, and so on |φᵢⱼ| too.
    pub fn reach(&self) -> Vec<f64> {
        let Scaling { center, factor, .. } = &*self.scaling;
        let mut reach = vec![0.0_f64; center.len()];
        for (i, row) in self.rows.iter().enumerate() {
            let r = self.multiple(i);
            if self.centres_each_row {
                row.for_each_stored(|j, x| reach[j] = reach[j].max((x - center[j]).abs()));
            } else {
                row.for_each_stored(|j, x| reach[j] = reach[j].max((r * x).abs()));
            }
        }
        for (j, reach) in reach.iter_mut().enumerate() {
            let apart = self.deferred_center().get(j).map_or(0.0, |x| x.abs());
            *reach = (*reach + apart) * factor[j].abs();
        }
        reach.resize(self.dim(), 1.0);
        reach
    }

    /// A bound on the error of each score of `w`, given Σ |wⱼ|·reachⱼ as `size`.
    pub fn score_error(&self, w: &[f64], size: f64) -> f64 {
        if self.centres_each_row {
            return gamma(self.dim() + 8) * size;
        }
        let longest = self.rows.iter().map(|row| row.stored().len()).max();
        let at_origin: f64 = (w.iter().zip(self.scaling.origin()))
            .map(|(w, o)| (w * o).abs())
            .sum();
        gamma(longest.unwrap_or(0) + 8) * size + gamma_of_dot(self.dim()) * at_origin
    }

    /// γ for the sum of a [pass](Self::pass): one task's rows, and then the merging of tasks.
    pub fn gamma_of_pass(&self) -> f64 {
        gamma(self.sum_grain().min(self.len()) + self.len().max(1).ilog2() as usize + 12)
    }
}
