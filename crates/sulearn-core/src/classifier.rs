//! A fitted classifier: scaling, model and weights, which give scores (section 4) and classes (clause 9.1).

use serde::{Deserialize, Deserializer, Serialize};

use crate::error::{check_len, check_overflow};
use crate::linalg::{BLOCK, Features, Matrix, Row};
use crate::loss::sigmoid;
use crate::model::{Builtin, Classes, Model, Scaling, checked_dim, map_rows};
use crate::{Error, Points, Result, Rows, Scale};

/// f(x) = w·φ(scaled x). A score of 0 or more predicts class +1.
///
/// With more than two classes, each has its own w and score, and the greatest wins. Classes count from 0.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Classifier<M = Builtin> {
    #[doc(hidden)]
    pub scaling: Scaling,
    #[doc(hidden)]
    pub model: M,
    #[doc(hidden)]
    pub weights: Vec<f64>,
    /// Whether f is the log-odds of class +1.
    #[doc(hidden)]
    pub log_odds: bool,
    #[serde(skip_serializing_if = "Classes::are_two")]
    #[doc(hidden)]
    pub classes: Classes,
}

impl<M: Model> Classifier<M> {
    /// A classifier of two classes, whose scores are no log-odds.
    pub(crate) fn fitted(scaling: Scaling, model: M, weights: Vec<f64>) -> Self {
        Self {
            scaling,
            model,
            weights,
            log_odds: false,
            classes: Classes(2),
        }
    }

    /// A classifier on unscaled columns, from one weight for each feature and then the constant's.
    pub fn new(model: M, inputs: usize, weights: Vec<f64>) -> Result<Self> {
        Self::fitted(Scaling::identity(inputs), model, weights).checked()
    }

    /// The number of columns that it takes.
    pub fn dim(&self) -> usize {
        self.scaling.dim()
    }

    /// The number of classes.
    pub fn n_classes(&self) -> usize {
        self.classes.0
    }

    /// How it scales the columns. This is never [`Scale::Auto`], but what that chose.
    pub fn scale(&self) -> Scale {
        self.scaling.scale()
    }

    /// The feature map.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// w: one weight for each feature of the scaled columns, then the constant's. More than two classes
    /// have one such run each, here and in [`Self::coefficients`].
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// For a linear model: one weight for each column in its own units, then the constant.
    /// There are none under [`Scale::TfIdf`], whose scores are not linear in the columns.
    pub fn coefficients(&self) -> Option<Vec<f64>> {
        let runs = (self.weights).chunks_exact(self.weights.len() / self.classes.width());
        let runs = runs.map(|w| self.model.is_identity().then(|| self.scaling.unscale(w))?);
        Some(runs.collect::<Option<Vec<_>>>()?.concat())
    }

    /// f(x) for each point. More than two classes have one score each, point after point.
    pub fn scores<'a>(&self, points: impl Into<Rows<'a>>) -> Result<Vec<f64>> {
        let points = points.into();
        check_len("columns", self.dim(), points.dim())?;
        let scores = self.score_rows(points.to_vec())?;
        // A kernel maps an infinite value to 0, so finite scores do not vouch for the points.
        let finite = check_overflow("scores", &scores);
        if finite.is_err() || !self.model.is_identity() {
            points.check_finite("points")?;
        }
        finite.map(|()| scores)
    }

    /// For each point, whether its class is +1: of more than two, the first.
    pub fn predict<'a>(&self, points: impl Into<Rows<'a>>) -> Result<Vec<bool>> {
        Ok(self.classify(points)?.iter().map(|&k| k == 0).collect())
    }

    /// Each point's class, from 0. Of two, 0 is +1.
    pub fn classify<'a>(&self, points: impl Into<Rows<'a>>) -> Result<Vec<usize>> {
        Ok(self.classes.likeliest(&self.scores(points)?))
    }

    /// The probability of class +1 at a score, where there are two classes and the estimator gives one.
    pub fn probability(&self, score: f64) -> Option<f64> {
        (self.log_odds && self.classes.are_two()).then(|| sigmoid(score))
    }

    /// The probability of each class, point after point, from their [`scores`](Self::scores), where the
    /// estimator gives them. None is below about 10⁻¹³.
    pub fn probabilities(&self, scores: &[f64]) -> Option<Vec<f64>> {
        self.log_odds.then(|| self.classes.probabilities(scores))
    }

    #[doc(hidden)]
    pub fn score_rows(&self, rows: Vec<Row<'_>>) -> Result<Vec<f64>> {
        let width = self.classes.width();
        let dim = self.weights.len() / width - 1;
        let w = Matrix::new(width, dim + 1, self.weights.clone()).transpose();
        if self.model.is_identity() {
            return Ok(Features::scaled(rows, &self.scaling).scores_many(w.values(), width));
        }
        let identity = Scaling::identity(dim);
        let mut scores = Vec::with_capacity(rows.len() * width);
        for rows in rows.chunks(64 * BLOCK) {
            let features = map_rows(&self.model, &self.scaling, rows)?;
            let features = Features::scaled(Row::all(&features, dim), &identity);
            scores.extend(features.scores_many(w.values(), width));
        }
        Ok(scores)
    }

    #[doc(hidden)]
    pub fn checked(self) -> Result<Self> {
        if self.classes.0 < 2 {
            return Err(Error::option("a classifier needs two classes or more"));
        }
        let Scaling { center, factor, .. } = &self.scaling;
        Points::new(center, self.dim())?.check_finite("scaling's centres")?;
        check_len("scaling factors", self.dim(), factor.len())?;
        Points::new(factor, self.dim())?.check_finite("scaling's factors")?;
        let run = checked_dim(&self.model, self.dim())? + 1;
        let expected = run.saturating_mul(self.classes.width());
        check_len("weights", expected, self.weights.len())?;
        Points::new(&self.weights, self.weights.len())?.check_finite("weights")?;
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Classifier {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(remote = "Classifier")]
        struct Unchecked {
            scaling: Scaling,
            model: Builtin,
            weights: Vec<f64>,
            log_odds: bool,
            #[serde(default)]
            classes: Classes,
        }
        let classifier = Unchecked::deserialize(deserializer)?;
        classifier.checked().map_err(serde::de::Error::custom)
    }
}
