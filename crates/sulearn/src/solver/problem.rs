//! The problem that every solver sees.

use std::sync::Arc;

use super::Start;
use crate::error::{check_lambda, check_len};
use crate::linalg::{Features, dot, squared_norm};
use crate::monitor::Stage;
use crate::parallel::reduce;
use crate::{Error, Points, Result};

/// Minimise J(w) = Σ cᵢ·e(w·φᵢ) − v·w/2 + (λ/2)‖w‖².
///
/// The loss supplies e, the model the rows φᵢ, and the supervision only the label mean v. The row
/// weights cᵢ are positive and sum to 1. With far more features than rows, a solver is handed the
/// same problem in the coordinates of the rows' span.
#[derive(Debug, Clone)]
pub struct Problem<'a> {
    pub(crate) features: Features<'a>,
    pub(crate) row_weights: Arc<Vec<f64>>,
    pub(crate) label_mean: Vec<f64>,
    pub(crate) lambda: f64,
    /// The relative gap at which our solvers stop.
    pub(crate) aim: f64,
    pub(crate) start: Option<Start>,
    pub(crate) stage: Stage,
}

impl<'a> Problem<'a> {
    /// The problem on these rows φᵢ, equally weighted. No constant is appended.
    pub fn new(features: Points<'a>, label_mean: &[f64], lambda: f64) -> Result<Self> {
        check_lambda(lambda)?;
        check_len("values in the label mean", features.dim(), label_mean.len())?;
        if features.is_empty() {
            return Err(Error::Empty { what: "rows" });
        }
        features.check_finite("features")?;
        Points::new(label_mean, features.dim())?.check_finite("label mean")?;
        Ok(Self {
            features: Features::plain(features.values(), features.dim()),
            row_weights: Arc::new(vec![1.0 / features.len() as f64; features.len()]),
            label_mean: label_mean.to_vec(),
            lambda,
            aim: super::AIM,
            start: None,
            stage: Stage::default(),
        })
    }

    /// n, the number of rows.
    pub fn rows(&self) -> usize {
        self.features.len()
    }

    /// d, the number of weights.
    pub fn dim(&self) -> usize {
        self.features.dim()
    }

    /// λ.
    pub fn lambda(&self) -> f64 {
        self.lambda
    }

    /// v.
    pub fn label_mean(&self) -> &[f64] {
        &self.label_mean
    }

    /// The cᵢ.
    pub fn row_weights(&self) -> &[f64] {
        &self.row_weights
    }

    /// Calls `visit(i, φᵢ)` for each row in order.
    pub fn for_each_row(&self, visit: impl FnMut(usize, &[f64])) {
        self.features.for_each(0..self.rows(), visit);
    }

    /// zᵢ = w·φᵢ for each row. Panics unless `w` has [`dim`](Self::dim) values.
    pub fn scores(&self, w: &[f64]) -> Vec<f64> {
        assert_eq!(w.len(), self.dim(), "one weight for each feature");
        self.features.scores(w)
    }

    /// λw − v/2 + Σ cᵢ·aᵢ·φᵢ, which is ∇J(w) when aᵢ = e′(zᵢ). Panics on a wrong length.
    pub fn gradient(&self, w: &[f64], slopes: &[f64]) -> Vec<f64> {
        assert_eq!(
            (w.len(), slopes.len()),
            (self.dim(), self.rows()),
            "one weight a feature, one slope a row"
        );
        self.plus_penalty_gradient(
            self.features.combine(|i| self.row_weights[i] * slopes[i]),
            w,
        )
    }

    /// The solution of a neighbouring problem, if there is one to start from.
    pub fn warm_start(&self) -> Option<&[f64]> {
        self.start.as_ref().map(|start| &start.weights[..])
    }

    /// An error if the fit was cancelled. A long solver calls this between iterations.
    pub fn poll(&self) -> Result<()> {
        self.stage.poll()
    }

    pub(crate) fn at(&self, lambda: f64) -> Self {
        Self {
            lambda,
            ..self.clone()
        }
    }

    /// The same problem with only these `rows` in its sum, at the weights that they have now.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            features: self.features.select(rows.iter().copied()),
            row_weights: Arc::new(rows.iter().map(|&i| self.row_weights[i]).collect()),
            ..self.clone()
        }
    }

    /// One row in every `step`, standing in for all of them.
    pub(crate) fn thinned(&self, step: usize) -> Self {
        // A row at random from each run, since sorted or periodic data would defeat a fixed stride.
        let rows: Vec<usize> = (0..self.rows() / step)
            .map(|k| k * step + crate::data::shuffle::mix(k as u64) as usize % step)
            .collect();
        let mut part = self.select(&rows);
        let total = part.sum_rows(|_| 1.0);
        Arc::make_mut(&mut part.row_weights)
            .iter_mut()
            .for_each(|c| *c /= total);
        part
    }

    /// Σ cᵢ·term(i).
    pub(crate) fn sum_rows(&self, term: impl Fn(usize) -> f64 + Sync) -> f64 {
        reduce(
            self.rows(),
            4096,
            |rows| rows.map(|i| self.row_weights[i] * term(i)).sum(),
            |a: f64, b| a + b,
        )
    }

    /// The part of J that does not depend on the rows: (λ/2)‖w‖² − v·w/2.
    pub(crate) fn penalty(&self, w: &[f64]) -> f64 {
        (self.lambda * squared_norm(w) - dot(&self.label_mean, w)) / 2.0
    }

    /// `sum` + λw − v/2.
    pub(crate) fn plus_penalty_gradient(&self, mut sum: Vec<f64>, w: &[f64]) -> Vec<f64> {
        for ((sum, w), v) in sum.iter_mut().zip(w).zip(&self.label_mean) {
            *sum += self.lambda * w - v / 2.0;
        }
        sum
    }
}
