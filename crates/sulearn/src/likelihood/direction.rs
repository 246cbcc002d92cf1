//! Maximises (log-likelihood)/(pairs) − (λ/2)‖w‖² over w, the offset and θ.
//!
//! The problem is not convex, so it descends from two starts and keeps the better. Only the direction
//! of w is used: the penalty biases the scale and the offset, which [`calibrate`](super::calibrate) refits.

use super::lbfgs::{Minimum, minimise};
use super::objective::{Nuisance, evaluate};
use super::pool::Pool;
use crate::data::shuffle::mix;
use crate::linalg::{Features, axpy, dot, squared_norm};
use crate::monitor::Stage;
use crate::{Design, Result};

/// Weights, then the offset, then θ.
pub(super) type Parameters = Vec<f64>;

/// The share of pairs taken to be arbitrary while the direction is found. It bounds the harm of any one pair.
const RHO: f64 = 0.1;
/// Where the sparse penalty turns from quadratic to linear, in standard deviations of the ridge's prior.
const KNEE: f64 = 0.3;

/// What the search chooses.
#[derive(Debug, Clone, Copy)]
pub(super) struct Setting {
    pub design: Design,
    pub lambda: f64,
    /// Whether large weights pay only in proportion, which suits a few telling columns among many.
    pub sparse: bool,
}

/// People with their features, which are centred and end with the constant.
pub(super) struct Training<'a> {
    pub pool: Pool<'a>,
    pub features: Features<'a>,
    /// The variance of each feature but the constant.
    pub variances: &'a [f64],
    pub stage: Stage,
}

impl Training<'_> {
    pub fn without(&self, excluded: impl Fn(usize) -> bool) -> Self {
        let people: Vec<usize> = (0..self.pool.len()).filter(|&i| !excluded(i)).collect();
        let features = self.features.select(people.iter().copied());
        Self {
            pool: self.pool.subset(people, usize::MAX),
            features,
            variances: self.variances,
            stage: self.stage.clone(),
        }
    }

    pub fn scores(&self, parameters: &[f64]) -> Vec<f64> {
        self.features.scores(&parameters[..self.features.dim()])
    }

    /// The best of the descents from `starts`.
    pub fn fit(&self, setting: Setting, starts: &[Parameters]) -> Result<Parameters> {
        let weights = self
            .variances
            .iter()
            .map(|variance| 1.0 / (0.25 * variance + setting.lambda));
        let inverse_curvature: Vec<f64> = weights.chain([4.0, 4.0]).collect();

        let objective = |x: &[f64]| self.objective(setting, x);
        let mut best = Minimum {
            x: starts[0].clone(),
            value: f64::INFINITY,
        };
        for start in starts {
            let found = minimise(
                &objective,
                start.clone(),
                &inverse_curvature,
                1e-6,
                &self.stage,
            )?;
            if found.value < best.value {
                best = found;
            }
        }
        Ok(best.x)
    }

    /// The negated objective, and its gradient.
    pub(super) fn objective(&self, setting: Setting, x: &[f64]) -> (f64, Vec<f64>) {
        let Setting {
            design,
            lambda,
            sparse,
        } = setting;
        let (dim, per_pair) = (
            self.variances.len(),
            -1.0 / self.pool.links.len().max(1) as f64,
        );
        let at = evaluate(
            &self.pool,
            &self.scores(x),
            Nuisance {
                design,
                theta: x[dim + 1],
                rho: RHO,
            },
            None,
        );
        let mut gradient = self.features.combine(|i| per_pair * at.d_scores[i]);
        // Each weight costs w²/(1 + √(1 + (w/knee)²)), which is w²/2 when there is no knee.
        let knee = if sparse {
            KNEE * (-per_pair / lambda).sqrt()
        } else {
            f64::INFINITY
        };
        let mut penalty = 0.0;
        for (g, w) in gradient.iter_mut().zip(&x[..dim]) {
            let root = (1.0 + (w / knee).powi(2)).sqrt();
            *g += lambda * w / root;
            penalty += w * w / (1.0 + root);
        }
        gradient.push(per_pair * at.d_theta);
        (per_pair * at.gain + lambda * penalty, gradient)
    }

    /// The direction on which partners agree most, and the one in which members differ from the rest.
    pub fn starts(&self) -> Result<Vec<Parameters>> {
        let mut signs = vec![0.0; self.pool.len()];
        for link in &self.pool.links {
            signs[link.a] += link.relation.sign();
            signs[link.b] += link.relation.sign();
        }
        let rate =
            signs.iter().sum::<f64>() / self.pool.draws.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let shift = self
            .features
            .combine(|i| signs[i] - rate * self.pool.draws[i]);
        let shift = self
            .ridged()
            .iter()
            .zip(shift)
            .map(|(inverse, shift)| inverse * shift)
            .collect();
        Ok([self.canonical()?, shift]
            .map(|w| self.start_along(w))
            .into())
    }

    /// The top generalised eigenvector of the partners' cross-covariance against the ridged covariance,
    /// found by maximising their ratio, so that no d × d matrix is formed.
    fn canonical(&self) -> Result<Vec<f64>> {
        let inverse = self.ridged();
        // Irregular signs, so that no pattern among the columns makes the start orthogonal to the answer.
        let sign = |j: usize| {
            if mix(j as u64).is_multiple_of(2) {
                1.0
            } else {
                -1.0
            }
        };
        let norm = (self.variances.len() as f64).sqrt();
        let start = inverse
            .iter()
            .enumerate()
            .map(|(j, h)| sign(j) * h.sqrt() / norm)
            .collect();
        Ok(minimise(
            &|w| self.negated_correlation(w),
            start,
            &inverse,
            1e-5,
            &self.stage,
        )?
        .x)
    }

    /// Minus the ridged correlation of partners' scores, and its gradient.
    pub(super) fn negated_correlation(&self, w: &[f64]) -> (f64, Vec<f64>) {
        let (people, pairs) = (
            self.pool.len().max(1) as f64,
            self.pool.links.len().max(1) as f64,
        );
        let ridge = self.ridge();

        let mut g = self.features.scores(w);
        let mean = g.iter().sum::<f64>() / people;
        g.iter_mut().for_each(|g| *g -= mean);
        let (mut partners, mut cross) = (vec![0.0; g.len()], 0.0);
        for link in &self.pool.links {
            let sign = link.relation.sign() / pairs;
            partners[link.a] += sign * g[link.b];
            partners[link.b] += sign * g[link.a];
            cross += sign * g[link.a] * g[link.b];
        }
        let spread = squared_norm(&g) / people + ridge * squared_norm(w);
        let (value, centre) = (cross / spread, partners.iter().sum::<f64>() / people);
        let mut gradient = self
            .features
            .combine(|i| (2.0 * value * g[i] / people - partners[i] + centre) / spread);
        axpy(&mut gradient, 2.0 * value * ridge / spread, w);
        (-value, gradient)
    }

    /// Grows with the columns per pair, as the noise in the cross-covariance does.
    fn ridge(&self) -> f64 {
        let total: f64 = self.variances.iter().sum();
        (2.0 * total / self.pool.links.len().max(1) as f64).max(1e-100)
    }

    /// 1/(variance + ridge) for each feature, and 0 for the constant.
    fn ridged(&self) -> Vec<f64> {
        let ridge = self.ridge();
        self.variances
            .iter()
            .map(|variance| 1.0 / (variance + ridge))
            .chain([0.0])
            .collect()
    }

    /// `w`, scaled so that its scores are neither flat nor saturated.
    fn start_along(&self, mut w: Vec<f64>) -> Parameters {
        let (_, spread) = centre_and_spread(&self.features.scores(&w));
        w.iter_mut().for_each(|w| *w *= 1.5 / spread);
        w.push(0.0);
        w
    }

    /// The parameters' scores, with mean 0 and mean absolute value 1.
    pub fn standard_scores(&self, parameters: &[f64]) -> Vec<f64> {
        let scores = self.scores(parameters);
        let (centre, spread) = centre_and_spread(&scores);
        scores.into_iter().map(|f| (f - centre) / spread).collect()
    }

    /// The weights and offset that give [`Self::standard_scores`], with the sign that agrees with `like`.
    pub fn standard_weights(&self, parameters: &[f64], like: &[f64]) -> Vec<f64> {
        let (centre, spread) = centre_and_spread(&self.scores(parameters));
        let sign = 1.0_f64.copysign(agreement(&self.standard_scores(parameters), like));
        let mut weights = parameters[..self.features.dim()].to_vec();
        weights[self.variances.len()] -= centre;
        weights.into_iter().map(|w| sign * w / spread).collect()
    }
}

/// The mean, and the mean absolute deviation, which is infinite where the scores are all but equal.
pub(super) fn centre_and_spread(scores: &[f64]) -> (f64, f64) {
    let count = scores.len().max(1) as f64;
    let centre = scores.iter().sum::<f64>() / count;
    let spread = scores.iter().map(|f| (f - centre).abs()).sum::<f64>() / count;
    (
        centre,
        if spread > (1e-12 * centre.abs()).max(1e-150) {
            spread
        } else {
            f64::INFINITY
        },
    )
}

/// Positive when two sets of standard scores order people alike. Outliers have no more say than others.
pub(super) fn agreement(a: &[f64], b: &[f64]) -> f64 {
    let bounded = |scores: &[f64]| {
        scores
            .iter()
            .map(|g| g.clamp(-2.0, 2.0))
            .collect::<Vec<f64>>()
    };
    dot(&bounded(a), &bounded(b))
}
