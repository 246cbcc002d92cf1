//! A fitted classifier: scaling, model and weights, which give scores (section 4) and classes (clause 9.1).

use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize};

use crate::error::check_len;
use crate::linalg::{BLOCK, Features, Row, dot};
use crate::loss::sigmoid;
use crate::model::{Builtin, Model, Scaling, checked_dim, map_rows};
use crate::{Error, Points, Result, Rows, Scale};

/// f(x) = w·φ(scaled x). A score of 0 or more predicts class +1.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Classifier<M = Builtin> {
    pub(crate) scaling: Scaling,
    pub(crate) model: M,
    pub(crate) weights: Vec<f64>,
    /// Whether f is the log-odds of class +1.
    pub(crate) log_odds: bool,
}

impl<M: Model> Classifier<M> {
    /// A classifier on unscaled columns, from one weight for each feature and then the constant's.
    pub fn new(model: M, inputs: usize, weights: Vec<f64>) -> Result<Self> {
        Self {
            scaling: Scaling::identity(inputs),
            model,
            weights,
            log_odds: false,
        }
        .checked()
    }

    /// The number of columns that it takes.
    pub fn dim(&self) -> usize {
        self.scaling.dim()
    }

    /// How it scales the columns. This is never [`Scale::Auto`], but what that chose.
    pub fn scale(&self) -> Scale {
        self.scaling.scale()
    }

    /// The feature map.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// w: one weight for each feature of the scaled columns, then the constant's.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// For a linear model: one weight for each column in its own units, then the constant.
    /// There are none under [`Scale::TfIdf`], whose scores are not linear in the columns.
    pub fn coefficients(&self) -> Option<Vec<f64>> {
        self.model
            .is_identity()
            .then(|| self.scaling.unscale(&self.weights))?
    }

    /// f(x) for each point.
    pub fn scores<'a>(&self, points: impl Into<Rows<'a>>) -> Result<Vec<f64>> {
        let points = points.into();
        check_len("columns", self.dim(), points.dim())?;
        let scores = self.score_rows(points.rows().collect())?;
        // A kernel maps an infinite value to 0, so finite scores do not vouch for the points.
        if self.model.is_identity() && scores.iter().all(|f| f.is_finite()) {
            return Ok(scores);
        }
        points.check_finite("points")?;
        if scores.iter().all(|f| f.is_finite()) {
            Ok(scores)
        } else {
            Err(Error::Overflow { what: "scores" })
        }
    }

    /// For each point, whether its class is +1.
    pub fn predict<'a>(&self, points: impl Into<Rows<'a>>) -> Result<Vec<bool>> {
        Ok(self.scores(points)?.into_iter().map(|f| f >= 0.0).collect())
    }

    /// The probability of class +1 at a score, where the estimator gives one.
    pub fn probability(&self, score: f64) -> Option<f64> {
        self.log_odds.then(|| sigmoid(score))
    }

    pub(crate) fn score_rows(&self, rows: Vec<Row<'_>>) -> Result<Vec<f64>> {
        if self.model.is_identity() {
            return Ok(Features::scaled(rows, &self.scaling).scores(&self.weights));
        }
        let (w, constant) = self.weights.split_at(self.weights.len() - 1);
        let mut scores = vec![0.0; rows.len()];
        scores
            .par_chunks_mut(16 * BLOCK)
            .zip(rows.par_chunks(16 * BLOCK))
            .try_for_each(|(scores, rows)| {
                let features = map_rows(&self.model, &self.scaling, rows)?;
                scores
                    .iter_mut()
                    .zip(features.chunks_exact(w.len()))
                    .for_each(|(f, phi)| *f = dot(w, phi) + constant[0]);
                Ok(())
            })?;
        Ok(scores)
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let Scaling { center, factor, .. } = &self.scaling;
        Points::new(center, self.dim())?.check_finite("scaling's centres")?;
        check_len("scaling factors", self.dim(), factor.len())?;
        Points::new(factor, self.dim())?.check_finite("scaling's factors")?;
        check_len(
            "weights",
            checked_dim(&self.model, self.dim())? + 1,
            self.weights.len(),
        )?;
        Points::new(&self.weights, self.weights.len())?.check_finite("weights")?;
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Classifier {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Unchecked {
            scaling: Scaling,
            model: Builtin,
            weights: Vec<f64>,
            log_odds: bool,
        }
        let Unchecked {
            scaling,
            model,
            weights,
            log_odds,
        } = Unchecked::deserialize(deserializer)?;
        Self {
            scaling,
            model,
            weights,
            log_odds,
        }
        .checked()
        .map_err(serde::de::Error::custom)
    }
}
