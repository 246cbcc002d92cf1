//! Learning a [`Scaling`]: standard (clause 4.2), or tf-idf for word counts.

use super::words::{Words, words};
use crate::linalg::{Moments, Row, Scaling};
use crate::{Error, Result, Scale};

impl Scale {
    /// The scale that is meant for these rows, which is never `Auto`.
    #[doc(hidden)]
    pub fn resolve(self, rows: &[Row<'_>], dim: usize) -> Self {
        match self {
            Self::Auto if words(rows, dim).is_some() => Self::TfIdf,
            Self::Auto => Self::Standard,
            named => named,
        }
    }
}

impl Scaling {
    /// The scaling of `rows`. A value that is not finite shows as an overflow.
    pub fn learn(
        scale: Scale,
        rows: &[Row<'_>],
        weights: Option<&[f64]>,
        dim: usize,
    ) -> Result<Self> {
        match scale.resolve(rows, dim) {
            Scale::TfIdf => Self::tf_idf(rows, weights, dim),
            scale => Ok(Self::from_moments(scale, &Moments::of(rows, weights, dim)?)),
        }
    }

    /// The scaling where only moments are at hand: none if that is asked for, and otherwise standard.
    pub fn from_moments(scale: Scale, moments: &Moments) -> Self {
        let dim = moments.mean.len();
        if scale == Scale::None {
            return Self::identity(dim);
        }
        Self {
            center: moments.mean.clone(),
            factor: (0..dim).map(|j| 1.0 / spread(moments, j)).collect(),
            unit_length: false,
        }
    }

    /// idf = 1 + ln((1 + n)/(1 + df)), where df of the n rows fill the column. Weights count as if their mean were 1.
    /// Words that are weighted already are only brought to unit length.
    fn tf_idf(rows: &[Row<'_>], weights: Option<&[f64]>, dim: usize) -> Result<Self> {
        let weight = |i: usize| weights.map_or(1.0, |weights| weights[i]);
        let n = (0..rows.len()).filter(|&i| weight(i) > 0.0).count() as f64;
        let mean_weight = (0..rows.len()).map(weight).sum::<f64>() / n;
        let (mut df, mut finite) = (vec![0.0; dim], true);
        for (i, row) in rows.iter().enumerate() {
            let share = weight(i) / mean_weight;
            row.for_each(|j, x| {
                df[j] += share;
                finite &= x.is_finite();
            });
        }
        if !finite {
            return Err(Error::Overflow { what: "values" });
        }
        let has_idf = words(rows, dim) == Some(Words::Weighted);
        let rarity = |df: f64| ((1.0 + n) / (1.0 + df)).ln();
        let idf = |df| if has_idf { 1.0 } else { 1.0 + rarity(df) };
        Ok(Self {
            center: vec![0.0; dim],
            factor: df.into_iter().map(idf).collect(),
            unit_length: true,
        })
    }

    /// The kind of scaling that this is.
    pub fn scale(&self) -> Scale {
        if self.unit_length {
            Scale::TfIdf
        } else if *self == Self::identity(self.dim()) {
            Scale::None
        } else {
            Scale::Standard
        }
    }
}

/// The divisor of clause 4.2.
fn spread(moments: &Moments, j: usize) -> f64 {
    let (min, mean, max) = (moments.min[j], moments.mean[j], moments.max[j]);
    let variance = moments.squares[j] / moments.weight;
    // The variance reaches this bound only when every value is the least or the greatest.
    let two_valued = variance >= (max - mean) * (mean - min) * (1.0 - 1e-9);
    // Unit variance would blow up a rare indicator.
    let spread = if two_valued {
        (max - min) / 2.0
    } else {
        variance.sqrt()
    };
    // A column that varies by rounding alone is constant.
    if spread > (4.0 * f64::EPSILON * mean.abs()).max(1e-150) {
        spread
    } else {
        1.0
    }
}
