//! The prior in closed form (section 7), for similar pairs of the random design.
//!
//! If a score g has class means that differ by Δ, then mean_S g − mean_U g = π(1 − π)·m·Δ/π_S and
//! Cov_S(g(x), g(x′)) = (π(1 − π)·Δ/π_S)², so |m| is their ratio after a square root.
//! `sulearn::fit` estimates the prior from who is paired with whom instead, which is more accurate.

use crate::error::check_overflow;
use crate::risk::check_scores;
use crate::{Error, Result};

/// Noise can push the estimate of |m| past 1.
const MAX_IMBALANCE: f64 = 0.98;

/// The larger class's share, from the scores of pair members (0 and 1 are a pair, and so on) and of U.
/// The score must have been chosen on other data.
pub fn from_scores(similar: &[f64], unlabeled: &[f64]) -> Result<f64> {
    check_scores(similar, &[], unlabeled)?;
    // Clause 7.2.
    let (mean_s, mean_u) = (mean(similar), mean(unlabeled));
    let product = |g: &[f64]| (g[0] - mean_s) * (g[1] - mean_s);
    let covariance = mean(&Vec::from_iter(similar.chunks_exact(2).map(product)));
    let shift = (mean_s - mean_u).abs();
    check_overflow("scores", &[covariance, shift])?;
    if covariance <= 0.0 {
        return Err(Error::PriorNotIdentified);
    }
    Ok((1.0 + (shift / covariance.sqrt()).min(MAX_IMBALANCE)) / 2.0)
}

/// Taken about the first value, so that the mean of equal values is exact.
fn mean(values: &[f64]) -> f64 {
    values[0] + values.iter().map(|x| x - values[0]).sum::<f64>() / values.len() as f64
}
