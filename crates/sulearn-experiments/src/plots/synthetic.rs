//! Synthetic populations. Studies are drawn from them as from any labelled data.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sulearn_table::internal::Labeled;

use crate::conditions::normal;

/// Classes y = ±1 with x ~ N(y μ, I), where every coordinate of μ is the same.
pub struct Gaussians {
    pub dim: usize,
    /// ‖μ‖.
    pub separation: f64,
}

impl Gaussians {
    fn coordinate(&self) -> f64 {
        self.separation / (self.dim as f64).sqrt()
    }

    pub fn population(&self, size: usize) -> Labeled {
        population(size, 1.0, |y, _| vec![y * self.coordinate(); self.dim])
    }

    /// The score of the best classifier.
    pub fn log_odds(&self, prior: f64, x: &[f64]) -> f64 {
        2.0 * self.coordinate() * x.iter().sum::<f64>() + (prior / (1.0 - prior)).ln()
    }

    /// How far the squared-loss risk of w·x + b is above that of the best linear function.
    pub fn excess_risk(&self, prior: f64, coefficients: &[f64]) -> f64 {
        let (w, b) = (&coefficients[..self.dim], coefficients[self.dim]);
        let shift = self.coordinate() * w.iter().sum::<f64>();
        let risk = w.iter().map(|w| w * w).sum::<f64>()
            + prior * (shift + b - 1.0).powi(2)
            + (1.0 - prior) * (shift - b - 1.0).powi(2);
        let label_variance = 4.0 * prior * (1.0 - prior);
        (risk - label_variance / (1.0 + label_variance * self.separation.powi(2))) / 4.0
    }
}

/// Two interleaved half circles.
pub fn moons(size: usize) -> Labeled {
    population(size, 0.3, |y, rng| {
        let (sin, cos) = rng.random_range(0.0..std::f64::consts::PI).sin_cos();
        vec![y * (2.0 * cos - 1.0), y * (2.0 * sin - 0.5)]
    })
}

/// Equally many of each class, at `centre(y)` plus Gaussian noise.
fn population(
    size: usize,
    noise: f64,
    centre: impl Fn(f64, &mut ChaCha8Rng) -> Vec<f64>,
) -> Labeled {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let mut values = Vec::new();
    for y in [1.0, -1.0].into_iter().cycle().take(size) {
        values.extend(centre(y, rng).iter().map(|x| x + noise * normal(rng)));
    }
    Labeled {
        dim: values.len() / size,
        values,
        labels: (0..size).map(|i| i % 2 == 0).collect(),
    }
}

#[test]
fn the_excess_risk_is_zero_at_the_least_squares_fit() {
    // With x ~ N(y, 1) and prior ¾: Var y = ¾, Var x = 7/4, so w = 3/7 and b = ½ − w/2 = 2/7.
    let line = Gaussians {
        dim: 1,
        separation: 1.0,
    };
    let moved = |shift: f64| line.excess_risk(0.75, &[3.0 / 7.0, 2.0 / 7.0 + shift]);
    assert!(moved(0.0).abs() < 1e-15);
    // Moving b by δ adds δ²/4.
    approx::assert_relative_eq!(moved(0.2), 0.01, epsilon = 1e-15);
}
