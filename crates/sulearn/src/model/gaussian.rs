//! The Gaussian-kernel model, on a fixed number of centres so that its cost is linear in the rows.
//!
//! With kⱼ(x) = exp(−‖x − cⱼ‖²/(2σ²)) and K the kernel matrix of the centres, φ(x) = W·k(x), where
//! W·K·Wᵀ = I. Then ‖w‖ is the kernel's own norm of f, however the centres crowd together.

use serde::{Deserialize, Serialize};

use super::{Linear, Model, map_rows};
use crate::data::shuffle;
use crate::error::check_len;
use crate::linalg::{Matrix, Row, Scaling, products};
use crate::{Error, Points, Result};

const CENTRES: usize = 100;
/// Widths to try, as multiples of the median distance between centres.
const WIDTHS: [f64; 4] = [2.0, 1.0, 0.5, 0.25];
/// Directions of K below this share of its largest eigenvalue hold mostly rounding error.
const RANK_CUTOFF: f64 = 1e-10;

/// Whitened Gaussian kernels around fixed centres.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gaussian {
    width: f64,
    centres: Vec<Vec<f64>>,
    /// The rows of W.
    whitening: Vec<Vec<f64>>,
}

impl Gaussian {
    /// Kernels of width σ around `centres`, both in the units of the scaled columns.
    pub fn new(centres: Points<'_>, width: f64) -> Result<Self> {
        centres.check_finite("centres")?;
        let mut model = Self {
            width,
            centres: centres.rows().map(<[f64]>::to_vec).collect(),
            whitening: Vec::new(),
        };
        model.check_kernel(centres.dim())?;
        let kernel = Matrix::new(centres.len(), centres.len(), model.kernels(centres));
        let (values, vectors) = kernel.symmetric_eigen();
        let rank = values.partition_point(|value| *value > RANK_CUTOFF * values[0]);
        let whitened = |j: usize| {
            (0..values.len())
                .map(|i| vectors[(i, j)] / values[j].sqrt())
                .collect()
        };
        model.whitening = (0..rank).map(whitened).collect();
        Ok(model)
    }

    /// σ.
    pub fn width(&self) -> f64 {
        self.width
    }

    /// One model for each width, on distinct rows drawn at random.
    pub(crate) fn candidates(rows: &[Row<'_>], scaling: &Scaling, seed: u64) -> Result<Vec<Self>> {
        let mut order = shuffle::order(&shuffle::keys(rows, 1, shuffle::mix(seed)));
        order.dedup_by_key(|i| rows[*i]);
        let chosen: Vec<Row<'_>> = order.into_iter().take(CENTRES).map(|i| rows[i]).collect();
        let scaled = map_rows(&Linear, scaling, &chosen)?;
        let centres = Points::new(&scaled, scaling.dim())?;
        let mut distances: Vec<f64> = (centres.rows().enumerate())
            .flat_map(|(i, a)| {
                centres
                    .rows()
                    .take(i)
                    .map(move |b| squared_distance(a, b).sqrt())
            })
            .collect();
        distances.sort_by(f64::total_cmp);
        let median = distances
            .get(distances.len() / 2)
            .map_or(1.0, |median| median.clamp(1e-100, 1e100));
        WIDTHS
            .iter()
            .map(|factor| Self::new(centres, factor * median))
            .collect()
    }

    /// k(x) for each point.
    fn kernels(&self, points: Points<'_>) -> Vec<f64> {
        let rate = -0.5 / (self.width * self.width);
        let row = |x| {
            self.centres
                .iter()
                .map(move |centre| (rate * squared_distance(x, centre)).exp())
        };
        points.rows().flat_map(row).collect()
    }

    fn check_kernel(&self, inputs: usize) -> Result<()> {
        if !(1e-150..1e150).contains(&self.width) {
            return Err(Error::option(format!(
                "the kernel width is {}: give a finite number above 0",
                self.width
            )));
        } else if self.centres.is_empty() {
            return Err(Error::Empty {
                what: "kernel centres",
            });
        }
        self.centres
            .iter()
            .try_for_each(|centre| check_len("columns in each centre", inputs, centre.len()))
    }
}

impl Model for Gaussian {
    fn dim(&self, inputs: usize) -> Result<usize> {
        self.check_kernel(inputs)?;
        let check = |row: &Vec<f64>| {
            check_len(
                "values in each row of the whitening",
                self.centres.len(),
                row.len(),
            )
        };
        self.whitening.iter().try_for_each(check)?;
        Ok(self.whitening.len())
    }

    fn map(&self, points: Points<'_>, features: &mut [f64]) {
        products(
            &self.whitening.concat(),
            &self.kernels(points),
            self.centres.len(),
            features,
        );
    }
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
