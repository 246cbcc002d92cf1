//! Models: f(x) = w·φ(x), linear in the weights w (section 4 of the specification).
//!
//! A [`Model`] sees scaled columns, and the library appends the constant 1 to its features.

mod classes;
mod gaussian;
mod scaling;
mod words;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

#[doc(hidden)]
pub use classes::Classes;
pub use gaussian::Gaussian;

use crate::error::{check_any, check_len};
#[doc(hidden)]
pub use crate::linalg::Scaling;
use crate::linalg::{BLOCK, Row};
use crate::tuning::size::SMALL_TABLE;
use crate::{ModelName, Points, Result, Rows, SparsePoints};

/// A feature map.
pub trait Model: Sync {
    /// The number of features for points of `inputs` columns, without the constant.
    /// An error says that the model cannot take such points.
    fn dim(&self, inputs: usize) -> Result<usize>;

    /// Writes the features of each point, row after row. A point's features depend on it alone.
    fn map(&self, points: Points<'_>, features: &mut [f64]);

    /// The same for points that are each `origin` plus a sparse row, as sparse points are once they are scaled.
    /// By default the zeros are filled in, a few rows at a time.
    fn map_sparse(
        &self,
        origin: &[f64],
        points: SparsePoints<'_>,
        features: &mut [f64],
    ) -> Result<()> {
        map_filled(self, origin, points, features)
    }

    /// Whether the features are the columns themselves, so that they need not be stored.
    fn is_identity(&self) -> bool {
        false
    }
}

/// φ(x) = (x, 1).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Linear;

impl Model for Linear {
    fn dim(&self, inputs: usize) -> Result<usize> {
        Ok(inputs)
    }

    fn map(&self, points: Points<'_>, features: &mut [f64]) {
        features.copy_from_slice(points.values());
    }

    fn is_identity(&self) -> bool {
        true
    }
}

/// One of the models that can be chosen by name, and saved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Builtin {
    /// [`Linear`].
    Linear,
    /// [`Gaussian`].
    Gaussian(Gaussian),
}

impl Builtin {
    /// The model's name.
    pub fn name(&self) -> ModelName {
        match self {
            Self::Linear => ModelName::Linear,
            Self::Gaussian(_) => ModelName::Gaussian,
        }
    }

    /// The models to choose among on held-out data, the smoothest first.
    #[doc(hidden)]
    pub fn candidates(
        name: ModelName,
        rows: &[Row<'_>],
        scaling: &Scaling,
        seed: u64,
    ) -> Result<Vec<Self>> {
        if name == ModelName::Linear {
            return Ok(vec![Self::Linear]);
        }
        let widths = Gaussian::candidates(rows, scaling, seed)?;
        Ok(widths.into_iter().map(Self::Gaussian).collect())
    }

    fn inner(&self) -> &dyn Model {
        match self {
            Self::Linear => &Linear,
            Self::Gaussian(gaussian) => gaussian,
        }
    }
}

impl Model for Builtin {
    fn dim(&self, inputs: usize) -> Result<usize> {
        self.inner().dim(inputs)
    }

    fn map(&self, points: Points<'_>, features: &mut [f64]) {
        self.inner().map(points, features);
    }

    fn map_sparse(
        &self,
        origin: &[f64],
        points: SparsePoints<'_>,
        features: &mut [f64],
    ) -> Result<()> {
        self.inner().map_sparse(origin, points, features)
    }

    fn is_identity(&self) -> bool {
        self.inner().is_identity()
    }
}

/// The candidate to take where nothing can be held out. There must be one.
#[doc(hidden)]
pub fn middle<M>(mut candidates: Vec<M>) -> M {
    candidates.swap_remove((candidates.len() - 1) / 2)
}

/// The number of features, which must not be 0.
#[doc(hidden)]
pub fn checked_dim(model: &dyn Model, inputs: usize) -> Result<usize> {
    let dim = model.dim(inputs)?;
    check_any("features in the model", dim).map(|()| dim)
}

/// The features of `rows`, without the constant, row after row.
#[doc(hidden)]
pub fn map_rows(model: &dyn Model, scaling: &Scaling, rows: &[Row<'_>]) -> Result<Vec<f64>> {
    let (inputs, dim) = (scaling.dim(), checked_dim(model, scaling.dim())?);
    let mut features = vec![0.0; rows.len() * dim];
    let is_sparse = rows.iter().any(|row| row.dense().is_none());
    let origin = is_sparse.then(|| scaling.origin());
    let blocks = features.par_chunks_mut(BLOCK * dim);
    (blocks.zip(rows.par_chunks(BLOCK))).try_for_each(|(features, rows)| {
        if let Some(origin) = &origin {
            let beyond = scaling.beyond_origin(rows);
            return model.map_sparse(origin, beyond.points(inputs)?, features);
        }
        let mut scaled = vec![0.0; rows.len() * inputs];
        for (out, &x) in scaled.chunks_exact_mut(inputs).zip(rows) {
            scaling.apply(x, out);
        }
        model.map(Points::new(&scaled, inputs)?, features);
        Ok(())
    })?;
    Ok(features)
}

/// [`Model::map_sparse`] by way of [`Model::map`].
fn map_filled(
    model: &(impl Model + ?Sized),
    origin: &[f64],
    points: SparsePoints<'_>,
    features: &mut [f64],
) -> Result<()> {
    let (points, inputs) = (Rows::from(points), origin.len());
    check_len("columns", inputs, points.dim())?;
    let (dim, height) = (model.dim(inputs)?, (SMALL_TABLE / inputs).max(1));
    check_len("features", points.len() * dim, features.len())?;
    for start in (0..points.len()).step_by(height) {
        let end = points.len().min(start + height);
        let mut filled = origin.repeat(end - start);
        for (i, out) in (start..end).zip(filled.chunks_exact_mut(inputs)) {
            points.row(i).for_each(|j, x| out[j] += x);
        }
        let out = &mut features[start * dim..end * dim];
        model.map(Points::new(&filled, inputs)?, out);
    }
    Ok(())
}
