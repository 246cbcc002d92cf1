//! Weights that change by one row at a time, at the cost of that row's stored values.

use rayon::prelude::*;

use super::dense::prefetch;
use super::{BLOCK, Features, Row, Scaling, squared_norm, vectorised};

/// w, kept so that scoring a row, and adding a multiple of it, touch only what the row stores.
///
/// With φᵢ = sᵢ + o, where o is φ of a row of zeros, w is u + t·o. Adding to w changes u by a sparse
/// row and t by a number. Rows that are centred as they are read have only the constant in o.
pub struct Running<'f> {
    features: &'f Features<'f>,
    /// The squared factors.
    squares: Vec<f64>,
    /// sᵢ·o and ‖φᵢ‖² for each row, and ‖o‖².
    overlaps: Vec<f64>,
    lengths: Vec<f64>,
    origin_length: f64,
    /// u times the factors, t, and w·o.
    u: Vec<f64>,
    t: f64,
    at_origin: f64,
}

impl<'f> Running<'f> {
    pub fn new(features: &'f Features<'f>) -> Self {
        let Scaling { center, factor, .. } = &*features.scaling;
        let squares: Vec<f64> = factor.iter().map(|f| f * f).collect();
        let mut origin_length = (features.dim() - factor.len()) as f64;
        if !features.centres_each_row {
            origin_length += squared_norm(&features.scaling.origin());
        }
        let measure = |(i, row): (usize, &Row<'_>)| {
            let r = features.multiple(i);
            let mut overlap = 0.0;
            let mut length = origin_length;
            if features.centres_each_row {
                row.for_each_stored(|j, x| length += (x - center[j]).powi(2) * squares[j]);
            } else {
                row.for_each_stored(|j, x| {
                    overlap -= r * x * center[j] * squares[j];
                    length += (r * x).powi(2) * squares[j];
                });
            }
            (overlap, (length + 2.0 * overlap).max(0.0))
        };
        let rows = features.rows.par_iter().with_min_len(BLOCK);
        let (overlaps, lengths) = rows.enumerate().map(measure).unzip();
        let u = vec![0.0; factor.len()];
        Self {
            features,
            squares,
            overlaps,
            lengths,
            origin_length,
            u,
            t: 0.0,
            at_origin: 0.0,
        }
    }

    /// Starts again from `w`.
    pub fn reset(&mut self, w: &[f64]) {
        let (u, constant) = self.features.on_rows(w, 1);
        self.u = u;
        self.t = 0.0;
        self.at_origin = constant[0];
    }

    /// ‖φᵢ‖².
    pub fn squared_length(&self, i: usize) -> f64 {
        self.lengths[i]
    }

    /// Says that row i is wanted soon.
    pub fn expect(&self, i: usize) {
        prefetch(&self.features.rows[i..=i]);
    }

    /// w·φᵢ.
    pub fn score(&self, i: usize) -> f64 {
        let features = self.features;
        let mut z = 0.0;
        if features.centres_each_row {
            z = centred_dot(features.rows[i].stored(), &features.scaling.center, &self.u);
        } else {
            features.rows[i].for_each_stored(|j, x| z += x * self.u[j]);
        }
        features.multiple(i) * z + self.t * self.overlaps[i] + self.at_origin
    }

    /// w += a·φᵢ.
    pub fn add(&mut self, i: usize, a: f64) {
        let (features, squares, u) = (self.features, &self.squares, &mut self.u);
        let (row, r) = (features.rows[i], features.multiple(i));
        if features.centres_each_row {
            let columns = features.scaling.center.iter().zip(squares);
            let columns = row.stored().iter().zip(columns);
            vectorised(
                #[inline(always)]
                || {
                    for (u, (x, (center, square))) in u.iter_mut().zip(columns) {
                        *u += a * (x - center) * square;
                    }
                },
            );
        } else {
            row.for_each_stored(|j, x| u[j] += a * r * x * squares[j]);
        }
        self.t += a;
        self.at_origin += a * (self.overlaps[i] + self.origin_length);
    }
}

/// (x − center)·w.
fn centred_dot(x: &[f64], center: &[f64], w: &[f64]) -> f64 {
    const LANES: usize = 16;
    vectorised(
        #[inline(always)]
        || {
            let [xs, centers, ws] = [x, center, w].map(|all| all.as_chunks::<LANES>().0);
            let mut lanes = [0.0; LANES];
            for (x, (center, w)) in xs.iter().zip(centers.iter().zip(ws)) {
                lanes = std::array::from_fn(|k| lanes[k] + (x[k] - center[k]) * w[k]);
            }
            let rest = (LANES * xs.len()..x.len()).map(|j| (x[j] - center[j]) * w[j]);
            rest.chain(lanes).sum()
        },
    )
}
