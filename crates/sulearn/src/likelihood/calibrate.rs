//! Maximises the likelihood of f = scale·g + offset over the scale, the offset, θ and ρ, for fixed scores g.
//!
//! The scores are held out, so these few parameters need next to no penalty, and the maximum says how
//! good the scores are.

use super::lbfgs::minimise;
use super::objective::{Evaluation, Nuisance, Pin, evaluate};
use super::pool::Pool;
use crate::linalg::dot;
use crate::loss::sigmoid;
use crate::monitor::Stage;
use crate::{Design, Result};

/// The pull of a pinned share, for each pair: some fifty times the likelihood's own curvature.
const STIFFNESS: f64 = 10.0;

/// A weak normal prior on the scale and offset, which separable scores would send to infinity.
const PRECISION: f64 = 1e-3;
/// Priors ρᵃ·(1 − ρ)ᵇ. Weak scores with sound pairs look much like sharp scores with arbitrary ones,
/// so the two accounts are kept apart: in one ρ is next to 0, and in the other it is free.
const SOUND_PAIRS: [f64; 2] = [0.1, 200.0];
const NOISY_PAIRS: [f64; 2] = [1.0, 4.0];

/// Held-out scores of a pool, under one design.
#[derive(Clone, Copy)]
pub(super) struct Calibrator<'a> {
    pub pool: &'a Pool<'a>,
    pub scores: &'a [f64],
    pub design: Design,
    /// Whether many pairs may be arbitrary.
    pub noisy: bool,
    pub stage: &'a Stage,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Calibration {
    /// ln(scale), the offset, θ and logit ρ.
    x: [f64; 4],
    /// The log-likelihood over that of unrelated pairs, less the weak priors.
    pub gain: f64,
    /// The share of class +1, as log-odds.
    pub log_odds: f64,
}

impl Calibration {
    pub fn scale(&self) -> f64 {
        self.x[0].exp()
    }

    pub fn offset(&self) -> f64 {
        self.x[1]
    }

    pub fn theta(&self) -> f64 {
        self.x[2]
    }

    pub fn rho(&self) -> f64 {
        sigmoid(self.x[3])
    }

    /// The same fit for negated scores, with the classes' names exchanged.
    pub fn mirrored(self) -> Self {
        let [scale, offset, theta, rho] = self.x;
        Self {
            x: [scale, -offset, -theta, rho],
            log_odds: -self.log_odds,
            ..self
        }
    }
}

impl Calibrator<'_> {
    /// The best calibration, from a start on each side of an even split.
    pub fn best(&self) -> Result<Calibration> {
        let [a, b] = [1.0, -1.0].map(|offset| {
            self.descend(
                [0.5, offset, 0.0, if self.noisy { -2.5 } else { -7.0 }],
                None,
            )
        });
        let (a, b) = (a?, b?);
        Ok(if b.gain > a.gain { b } else { a })
    }

    /// The best calibration whose share is near `log_odds`. It is exactly the best for the share that it has.
    pub fn near(&self, log_odds: f64, from: &Calibration) -> Result<Calibration> {
        self.descend(
            from.x,
            Some(Pin {
                log_odds,
                stiffness: STIFFNESS * self.pairs(),
            }),
        )
    }

    /// `from` with its scale multiplied by `factor`, and the offset that then gives the share `log_odds`.
    pub fn tempered(&self, from: &Calibration, factor: f64, log_odds: f64) -> Calibration {
        let mut x = from.x;
        (x[0], x[2]) = (x[0] + factor.ln(), x[2] * factor);
        let (mut low, mut high) = (-40.0 - 10.0 * x[0].exp(), 40.0 + 10.0 * x[0].exp());
        for _ in 0..40 {
            x[1] = (low + high) / 2.0;
            let miss = self.objective(&x, None).2.log_odds - log_odds;
            if miss < 0.0 { low = x[1] } else { high = x[1] }
        }
        Calibration {
            x,
            log_odds,
            ..*from
        }
    }

    fn pairs(&self) -> f64 {
        self.pool.links.len().max(1) as f64
    }

    fn descend(&self, start: [f64; 4], pin: Option<Pin>) -> Result<Calibration> {
        let objective = |x: &[f64]| {
            let (value, gradient, _) = self.objective(x, pin);
            (
                value / self.pairs(),
                gradient.iter().map(|g| g / self.pairs()).collect(),
            )
        };
        let stiff = if pin.is_some() { 0.5 } else { 5.0 };
        let found = minimise(
            &objective,
            start.into(),
            &[5.0, stiff, stiff, 50.0],
            1e-4 / self.pairs(),
            self.stage,
        )?;
        let (value, _, at) = self.objective(&found.x, pin);
        Ok(Calibration {
            x: std::array::from_fn(|k| found.x[k]),
            gain: at.pull - value,
            log_odds: at.log_odds,
        })
    }

    /// The negated objective and its gradient.
    pub(super) fn objective(&self, x: &[f64], pin: Option<Pin>) -> (f64, [f64; 4], Evaluation) {
        let (scale, offset, rho) = (x[0].exp(), x[1], sigmoid(x[3]));
        let scores: Vec<f64> = self.scores.iter().map(|g| scale * g + offset).collect();
        let at = evaluate(
            self.pool,
            &scores,
            Nuisance {
                design: self.design,
                theta: x[2],
                rho,
            },
            pin,
        );

        let (precision, [alpha, beta]) = (
            PRECISION,
            if self.noisy { NOISY_PAIRS } else { SOUND_PAIRS },
        );
        let mode = alpha / (alpha + beta);
        let prior = precision * (scale * scale + offset * offset) / 2.0
            - alpha * (rho / mode).ln()
            - beta * ((1.0 - rho) / (1.0 - mode)).ln();
        let gradient = [
            scale * (precision * scale - dot(&at.d_scores, self.scores)),
            precision * offset - at.d_scores.iter().sum::<f64>(),
            -at.d_theta,
            beta * rho - alpha * (1.0 - rho) - at.d_rho * rho * (1.0 - rho),
        ];
        (prior + at.pull - at.gain, gradient, at)
    }
}
