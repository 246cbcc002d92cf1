//! The problem that every solver sees: the reduced form of clause 5.2.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use crate::data::shuffle::mix;
use crate::error::{check_any, check_lambda, check_len};
use crate::linalg::{BLOCK, Features, Lanczos, Matrix, dot, squared_norm};
use crate::monitor::Stage;
use crate::parallel::reduce;
use crate::tuning::solver::AIM;
use crate::{Points, Result};

/// Minimise J(w) = Σ qᵢ·e(w·φᵢ) − v·w/2 + (λ/2)‖w‖².
///
/// The loss supplies e, the model the rows φᵢ, and the supervision only the label mean v. The row
/// weights qᵢ are positive and sum to 1. With far more features than rows, a solver is handed the
/// same problem in the coordinates of the rows' span.
#[derive(Debug, Clone)]
pub struct Problem<'a> {
    pub(crate) features: Features<'a>,
    pub(crate) q: Arc<Vec<f64>>,
    pub(crate) v: Vec<f64>,
    pub(crate) lambda: f64,
    /// The relative gap at which our solvers stop.
    pub(crate) aim: f64,
    pub(crate) start: Option<Start>,
    /// The number of λ at which it is being solved.
    pub(super) path_length: usize,
    pub(super) shared: Arc<Shared>,
    pub(crate) stage: Stage,
}

/// A guess at the solution.
#[derive(Debug, Clone)]
pub(crate) struct Start {
    pub weights: Vec<f64>,
    /// How far a like guess was from its solution.
    pub miss: Vec<f64>,
    /// The slopes of a neighbouring solution on the same rows.
    pub slopes: Option<Vec<f64>>,
}

impl Start {
    pub fn new(weights: Vec<f64>, miss: Vec<f64>) -> Self {
        Self {
            weights,
            miss,
            slopes: None,
        }
    }
}

/// What is the same at every λ, and so is found once, when it is first needed.
#[derive(Debug, Default)]
pub(super) struct Shared {
    pub gram: OnceLock<Matrix>,
    reach: OnceLock<Vec<f64>>,
    /// The Krylov space of G and v.
    pub krylov: Mutex<Option<Lanczos>>,
}

impl<'a> Problem<'a> {
    /// The problem on these rows φᵢ, equally weighted. No constant is appended.
    pub fn new(features: Points<'a>, label_mean: &[f64], lambda: f64) -> Result<Self> {
        check_lambda(lambda)?;
        check_len("values in the label mean", features.dim(), label_mean.len())?;
        check_any("rows", features.len())?;
        features.check_finite("features")?;
        Points::new(label_mean, features.dim())?.check_finite("label mean")?;
        let q = vec![1.0 / features.len() as f64; features.len()];
        let features = Features::plain(features.values(), features.dim());
        Ok(Self::from_rows(features, q, label_mean.to_vec()).at(lambda))
    }

    /// The problem at λ = 1.
    pub(crate) fn from_rows(features: Features<'a>, q: Vec<f64>, v: Vec<f64>) -> Self {
        Self {
            features,
            q: Arc::new(q),
            v,
            lambda: 1.0,
            aim: AIM,
            start: None,
            path_length: 1,
            shared: Arc::default(),
            stage: Stage::default(),
        }
    }

    /// The same for the squared loss, with G in place of the rows.
    pub(crate) fn from_sums(gram: Matrix, v: Vec<f64>) -> Self {
        let problem = Self::from_rows(Features::plain(&[], v.len()), Vec::new(), v);
        problem.shared.gram.get_or_init(|| gram);
        problem
    }

    /// Gives the features' [reach](Features::reach), which saves the certificate a pass.
    pub(crate) fn know_reach(&self, reach: &[f64]) {
        self.shared.reach.get_or_init(|| reach.to_vec());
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
        &self.v
    }

    /// The qᵢ.
    pub fn row_weights(&self) -> &[f64] {
        &self.q
    }

    /// G = Σ qᵢ·φᵢ·φᵢᵀ, row after row. It is summed once, whatever the number of λ.
    pub fn gram(&self) -> Result<&[f64]> {
        Ok(self.gram_matrix()?.values())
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

    /// λw − v/2 + Σ qᵢ·aᵢ·φᵢ, which is ∇J(w) when aᵢ = e′(zᵢ). Panics on a wrong length.
    pub fn gradient(&self, w: &[f64], slopes: &[f64]) -> Vec<f64> {
        assert_eq!(w.len(), self.dim(), "one weight for each feature");
        assert_eq!(slopes.len(), self.rows(), "one slope for each row");
        self.plus_penalty_gradient(self.features.combine(|i| self.q[i] * slopes[i]), w)
    }

    /// The solution of a neighbouring problem, if there is one to start from.
    pub fn warm_start(&self) -> Option<&[f64]> {
        self.start.as_ref().map(|start| &start.weights[..])
    }

    /// An error if the fit was cancelled. A long solver calls this between iterations.
    pub fn poll(&self) -> Result<()> {
        self.stage.poll()
    }

    /// [`Self::for_each_row`], with polls.
    pub(super) fn visit_rows(&self, mut visit: impl FnMut(usize, &[f64])) -> Result<()> {
        for start in (0..self.rows()).step_by(BLOCK) {
            self.poll()?;
            let block = start..self.rows().min(start + BLOCK);
            self.features.for_each(block, &mut visit);
        }
        Ok(())
    }

    pub(super) fn gram_matrix(&self) -> Result<&Matrix> {
        if let Some(gram) = self.shared.gram.get() {
            return Ok(gram);
        }
        let gram = self.features.gram(|i| self.q[i], &self.stage)?;
        Ok(self.shared.gram.get_or_init(|| gram))
    }

    /// v − (G + 2λI)·w, which for the squared loss is −2∇J(w).
    pub(super) fn residual(&self, gram: &Matrix, w: &[f64]) -> Vec<f64> {
        let entry = |j: usize| self.v[j] - dot(gram.row(j), w) - 2.0 * self.lambda * w[j];
        (0..self.dim()).map(entry).collect()
    }

    pub(super) fn reach(&self) -> &[f64] {
        self.shared.reach.get_or_init(|| self.features.reach())
    }

    pub(crate) fn at(self, lambda: f64) -> Self {
        Self { lambda, ..self }
    }

    /// The same problem on other rows, with no start.
    pub(super) fn with_rows(&self, features: Features<'a>, q: Arc<Vec<f64>>) -> Self {
        Self {
            features,
            q,
            v: self.v.clone(),
            start: None,
            shared: Arc::default(),
            stage: self.stage.clone(),
            ..*self
        }
    }

    /// The same problem with only these `rows` in its sum, at the weights that they have now.
    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let q = Arc::new(rows.iter().map(|&i| self.q[i]).collect());
        self.with_rows(self.features.select(rows.iter().copied()), q)
    }

    /// One row in every `step`, standing in for all of them.
    pub(super) fn thinned(&self, step: usize) -> Self {
        // A row at random from each run, since sorted or periodic data would defeat a fixed stride.
        let of_run = |k: usize| k * step + mix(k as u64) as usize % step;
        let mut part = self.select(&Vec::from_iter((0..self.rows() / step).map(of_run)));
        let total = part.sum_rows(|_| 1.0);
        part.q = Arc::new(part.q.iter().map(|q| q / total).collect());
        part
    }

    /// Σ qᵢ·term(i).
    pub(crate) fn sum_rows(&self, term: impl Fn(usize) -> f64 + Sync) -> f64 {
        let leaf = |rows: Range<usize>| rows.map(|i| self.q[i] * term(i)).sum();
        reduce(self.rows(), 4096, leaf, |a: f64, b| a + b)
    }

    /// The part of J that does not depend on the rows: (λ/2)‖w‖² − v·w/2.
    pub(crate) fn penalty(&self, w: &[f64]) -> f64 {
        (self.lambda * squared_norm(w) - dot(&self.v, w)) / 2.0
    }

    /// ‖r‖²/(2λ), which is the gap's second term (clause 6.1).
    pub(super) fn gap_of(&self, r: &[f64]) -> f64 {
        squared_norm(r) / (2.0 * self.lambda)
    }

    /// `sum` + λw − v/2.
    pub(crate) fn plus_penalty_gradient(&self, mut sum: Vec<f64>, w: &[f64]) -> Vec<f64> {
        for ((sum, w), v) in sum.iter_mut().zip(w).zip(&self.v) {
            *sum += self.lambda * w - v / 2.0;
        }
        sum
    }
}

#[cfg(test)]
mod tests;
