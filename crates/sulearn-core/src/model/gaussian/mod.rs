//! The Gaussian-kernel model (clause 4.3), on a fixed number of centres so that its cost is linear in the rows.
//!
//! With kⱼ(x) = exp(−‖x − cⱼ‖²/(2σ²)) and K the kernel matrix of the centres, φ(x) = W·k(x), where
//! W·K·Wᵀ = I. Then ‖w‖ is the kernel's own norm of f, however the centres crowd together.

mod centres;

use serde::{Deserialize, Serialize};

use super::{Linear, Model, map_filled, map_rows};
use crate::data::shuffle;
use crate::error::{check_any, check_len, check_overflow};
use crate::linalg::{Matrix, Row, Scaling, products};
use crate::tuning::gaussian::{DENSE_COLUMNS, MEMBERS, POOL, RANK_CUTOFF, WIDTHS};
use crate::{Error, Points, Result, Rows, SparsePoints};
use centres::Centres;

/// Whitened Gaussian kernels around fixed centres.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gaussian {
    width: f64,
    centres: Centres,
    /// The rows of W.
    whitening: Vec<Vec<f64>>,
}

impl Gaussian {
    /// Kernels of width σ around `centres`, both in the units of the scaled columns.
    pub fn new(centres: Points<'_>, width: f64) -> Result<Self> {
        centres.check_finite("centres")?;
        let dense = Centres::Dense(centres.rows().map(<[f64]>::to_vec).collect());
        Self::around(dense, centres.dim(), width)
    }

    fn around(centres: Centres, inputs: usize, width: f64) -> Result<Self> {
        let mut model = Self {
            width,
            centres,
            whitening: Vec::new(),
        };
        let count = model.count_centres(inputs)?;
        let distances = model.centres.distances(&model.centres.rows());
        let kernel = Matrix::new(count, count, model.kernels(distances));
        let (values, vectors) = kernel.symmetric_eigen();
        let rank = values.partition_point(|value| *value > RANK_CUTOFF * values[0]);
        let whitened = |j: usize| {
            (0..count)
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

    /// One model for each width, around the means of small groups of rows.
    pub(crate) fn candidates(rows: &[Row<'_>], scaling: &Scaling, seed: u64) -> Result<Vec<Self>> {
        let order = shuffle::order(&shuffle::keys(rows, 1, shuffle::mix(seed)));
        // Equal rows are adjacent, and a common one must not fill the pool.
        let runs = order.chunk_by(|&i, &j| rows[i] == rows[j]);
        let chosen = runs.flat_map(|run| run.iter().take(MEMBERS)).take(POOL);
        let chosen: Vec<Row<'_>> = chosen.map(|&i| rows[i]).collect();
        let is_sparse = chosen.iter().all(|row| row.dense().is_none());
        let pool = if is_sparse && scaling.dim() > DENSE_COLUMNS {
            let (origin, rows) = (scaling.origin(), scaling.beyond_origin(&chosen));
            Centres::Sparse { origin, rows }
        } else {
            let scaled = map_rows(&Linear, scaling, &chosen)?;
            Centres::Dense(scaled.chunks(scaling.dim()).map(<[f64]>::to_vec).collect())
        };
        for row in pool.rows() {
            check_overflow("values", row.stored())?;
        }
        let (centres, mut distances, radius) = pool.microaggregated(scaling.dim());
        distances.sort_by(f64::total_cmp);
        let median = distances.get(distances.len() / 2);
        let median = median.map_or(1.0, |median| median.clamp(1e-100, 1e100));
        // A kernel narrower than its group tells the training rows from all others, held-out rows
        // included, and cross-validation would reward that. In many dimensions the narrowest would be.
        let width = |factor: &f64| (factor * median).max(radius.min(median));
        let model = |factor| Self::around(centres.clone(), scaling.dim(), width(factor));
        WIDTHS.iter().map(model).collect()
    }

    /// k(x), from the squared distances.
    fn kernels(&self, mut distances: Vec<f64>) -> Vec<f64> {
        let rate = -0.5 / (self.width * self.width);
        distances.iter_mut().for_each(|x| *x = (rate * *x).exp());
        distances
    }

    /// W·k(x), from the squared distances.
    fn whiten(&self, distances: Vec<f64>, features: &mut [f64]) {
        let (whitening, kernels) = (self.whitening.concat(), self.kernels(distances));
        products(&whitening, &kernels, self.centres.rows().len(), features);
    }

    /// Fails unless the kernels are sound, and take so many `inputs`.
    fn count_centres(&self, inputs: usize) -> Result<usize> {
        if !(1e-150..1e150).contains(&self.width) {
            return Err(Error::option(format!(
                "the kernel width is {}: give a finite number above 0",
                self.width
            )));
        }
        let count = self.centres.checked_len(inputs)?;
        check_any("kernel centres", count).map(|()| count)
    }
}

impl Model for Gaussian {
    fn dim(&self, inputs: usize) -> Result<usize> {
        let count = self.count_centres(inputs)?;
        for row in &self.whitening {
            check_len("values in each row of the whitening", count, row.len())?;
        }
        Ok(self.whitening.len())
    }

    fn map(&self, points: Points<'_>, features: &mut [f64]) {
        self.whiten(self.centres.distances_to_points(points), features);
    }

    fn map_sparse(
        &self,
        origin: &[f64],
        points: SparsePoints<'_>,
        features: &mut [f64],
    ) -> Result<()> {
        if self.centres.origin() != Some(origin) {
            return map_filled(self, origin, points, features);
        }
        let rows: Vec<_> = Rows::from(points).rows().collect();
        self.whiten(self.centres.distances(&rows), features);
        Ok(())
    }
}
