//! The map x ↦ (r·x − center)·factor, column by column. Learning it is the job of `model`.

use serde::{Deserialize, Serialize};

use super::{Gathered, Row, dot, multiply, vectorised};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    pub center: Vec<f64>,
    pub factor: Vec<f64>,
    /// Whether r is 1/‖x·factor‖, rather than 1. A row of zeros stays as it is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unit_length: bool,
}

impl Scaling {
    pub fn identity(dim: usize) -> Self {
        Self {
            center: vec![0.0; dim],
            factor: vec![1.0; dim],
            unit_length: false,
        }
    }

    pub fn dim(&self) -> usize {
        self.center.len()
    }

    /// A row of zeros, scaled.
    pub fn origin(&self) -> Vec<f64> {
        (self.center.iter().zip(&self.factor))
            .map(|(center, factor)| -center * factor)
            .collect()
    }

    /// The scaled `rows` less the [origin](Self::origin), which leaves them sparse.
    pub fn beyond_origin(&self, rows: &[Row<'_>]) -> Gathered {
        Gathered::sparse(rows, |row, entries| {
            let r = self.multiple(row);
            row.for_each(|j, x| entries.push((j as u32, r * x * self.factor[j])));
        })
    }

    /// r.
    pub(super) fn multiple(&self, x: Row<'_>) -> f64 {
        if !self.unit_length {
            return 1.0;
        }
        let squares_in = |per_unit: f64| {
            let mut squares = 0.0;
            x.for_each_stored(|j, x| squares += (x * per_unit * self.factor[j]).powi(2));
            squares
        };
        let squares = squares_in(1.0);
        if squares.is_normal() {
            return 1.0 / squares.sqrt();
        }
        // The squares overflowed or vanished, which they do not in units of the largest value.
        let sizes = x.stored().iter().map(|x| x.abs());
        let per_unit = 1.0 / sizes.fold(f64::MIN_POSITIVE, f64::max);
        match squares_in(per_unit) {
            0.0 => 1.0,
            squares => per_unit / squares.sqrt(),
        }
    }

    /// Writes the scaled `x` to the start of `out`.
    pub fn apply(&self, x: Row<'_>, out: &mut [f64]) {
        vectorised(
            #[inline(always)]
            || self.write(x, self.multiple(x), 1.0, out),
        );
    }

    /// Writes `times` the scaled `x`, given its `r`.
    #[inline(always)]
    pub(super) fn write(&self, x: Row<'_>, r: f64, times: f64, out: &mut [f64]) {
        let Self { center, factor, .. } = self;
        let columns = out.iter_mut().zip(center.iter().zip(factor));
        if let Some(x) = x.dense() {
            for ((out, (center, factor)), x) in columns.zip(x) {
                *out = (r * x - center) * factor * times;
            }
        } else {
            columns.for_each(|(out, (center, factor))| *out = -center * factor * times);
            x.for_each_stored(|j, x| out[j] = (r * x - center[j]) * factor[j] * times);
        }
    }

    /// The weights on unscaled columns, then the constant, that score as `weights` do on scaled ones
    /// (clause 4.2). There are none if rows are brought to unit length, which is not linear.
    pub fn unscale(&self, weights: &[f64]) -> Option<Vec<f64>> {
        let mut plain = weights[..self.dim()].to_vec();
        multiply(&mut plain, &self.factor);
        plain.push(weights[self.dim()] - dot(&plain, &self.center));
        (!self.unit_length).then_some(plain)
    }
}
