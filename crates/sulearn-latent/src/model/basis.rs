//! The map from a row to z: scaled, mapped by the model, centred, and cut to its principal components if wide.

use rayon::prelude::*;
use sulearn_core::model::{Model, Scaling, checked_dim, map_rows};

use super::{Graph, LANES, Tiles};
use crate::Result;
use crate::linalg::{Features, Gathered, Matrix, Row, squared_norm};
use crate::monitor::Stage;
use crate::statistics::{Rng, mean, normal, spread, threshold};
use crate::tuning::{ENOUGH, FALSE_ALARMS, FEW, MANY, NARROW, RANK};

/// The models to choose among, given the rows and their scaling.
pub(crate) type Candidates<'c, M> = dyn Fn(&[Row<'_>], &Scaling) -> Result<Vec<M>> + Sync + 'c;

pub(crate) struct Basis<M> {
    pub scaling: Scaling,
    pub model: M,
    /// z = (φ, 1)·axes.
    axes: Matrix,
    /// The feature that each coordinate of z is, unless they are principal components.
    pub features: Option<Vec<usize>>,
}

impl<M: Model> Basis<M> {
    /// A feature that does not vary among the linked people can get no weight, and is left out. Principal axes are
    /// everyone's, since rows spread further along axes of their own.
    pub fn new(
        model: M,
        scaling: &Scaling,
        (graph, rows): (&Graph, &[Row<'_>]),
        rng: &mut Rng,
        stage: &Stage,
    ) -> Result<Self> {
        let dim = checked_dim(&model, scaling.dim())?;
        let some = spread(
            if dim > NARROW {
                rows.len()
            } else {
                graph.len()
            },
            MANY,
        );
        let some: Vec<Row<'_>> = some.map(|i| rows[i]).collect();
        let mut basis = Self {
            scaling: scaling.clone(),
            model,
            axes: Matrix::zeros(0, 0),
            features: None,
        };
        (basis.axes, basis.features) = basis.with_features(&some, |phi| {
            let (centred, mean, variances) = phi.centred()?;
            let largest = variances.iter().copied().fold(0.0, f64::max);
            let varied: Vec<usize> = (0..dim)
                .filter(|&j| variances[j] > 1e-12 * largest.max(1.0))
                .collect();
            let (axes, total) = match varied.len() {
                ..=NARROW => (
                    Matrix::from_fn(dim + 1, varied.len(), |j, at| f64::from(varied[at] == j)),
                    variances.iter().sum(),
                ),
                _ => {
                    let (axes, total) = principal_axes(&centred, rng, stage)?;
                    // A few telling columns among many would be lost, so they stay as they are. Words tell together.
                    let is_plain = basis.model.is_identity() && !scaling.unit_length;
                    let kept = if is_plain {
                        telling(graph, rows, scaling)
                    } else {
                        Vec::new()
                    };
                    let rank = axes.columns();
                    let axis = |j: usize, at: usize| {
                        if at < rank {
                            axes[(j, at)]
                        } else {
                            f64::from(kept[at - rank] == j)
                        }
                    };
                    (
                        Matrix::from_fn(dim + 1, rank + kept.len(), axis),
                        total + kept.iter().map(|&j| variances[j]).sum::<f64>(),
                    )
                }
            };
            // One scale for all, so that the prior treats the features as the model and the scaling do.
            let (scale, centre) = ((axes.columns() as f64 / total).sqrt(), axes.combine(&mean));
            let scaled =
                |j: usize, at: usize| scale * if j < dim { axes[(j, at)] } else { -centre[at] };
            Ok((
                Matrix::from_fn(dim + 1, axes.columns(), scaled),
                (varied.len() <= NARROW).then_some(varied),
            ))
        })?;
        Ok(basis)
    }

    fn with_features<T>(
        &self,
        rows: &[Row<'_>],
        work: impl FnOnce(&Features<'_>) -> Result<T>,
    ) -> Result<T> {
        // Words are mostly zeros, however they are stored.
        if self.model.is_identity()
            && self.scaling.unit_length
            && rows.iter().any(|row| row.dense().is_some())
        {
            let sparse = Gathered::sparse(rows, |row, entries| {
                row.for_each(|j, x| entries.push((j as u32, x)))
            });
            return work(&Features::scaled(sparse.rows(), &self.scaling));
        }
        if self.model.is_identity() {
            return work(&Features::scaled(rows.to_vec(), &self.scaling));
        }
        let dim = self.model.dim(self.scaling.dim())?;
        let values = map_rows(&self.model, &self.scaling, rows)?;
        work(&Features::scaled(
            Row::all(&values, dim),
            &Scaling::identity(dim),
        ))
    }

    /// z for each row of `phi`, row after row.
    fn project(&self, phi: &Features<'_>) -> Vec<f64> {
        // A few features of very many are quicker to reach through the sparse product.
        let Some(features) = self
            .features
            .as_ref()
            .filter(|own| own.is_empty() || phi.dim() <= 2 * NARROW)
        else {
            return phi.scores_many(self.axes.values(), self.axes.columns());
        };
        let slopes: Vec<f64> = (0..)
            .zip(features)
            .map(|(at, &j)| self.axes[(j, at)])
            .collect();
        let constants = self.axes.row(phi.dim() - 1);
        let mut z = Vec::with_capacity(phi.len() * features.len());
        phi.for_each(0..phi.len(), |_, phi| {
            z.extend(
                (features.iter().zip(&slopes).zip(constants))
                    .map(|((&j, slope), constant)| slope * phi[j] + constant),
            );
        });
        z
    }

    pub fn tiles(&self, rows: &[Row<'_>], stage: &Stage) -> Result<Tiles> {
        // Each batch first rescales the axes, so it must hold far more values than they do.
        let rank = self.axes.columns();
        let batch = self.axes.rows().next_multiple_of(4 * LANES);
        let mut values = vec![[0.0; LANES]; rows.len().div_ceil(LANES) * (rank + 1)];
        (values
            .par_chunks_mut(batch / LANES * (rank + 1))
            .zip(rows.par_chunks(batch)))
        .try_for_each(|(out, rows)| {
            let project = |phi: &Features<'_>| Ok(self.project(phi));
            out.copy_from_slice(
                &Tiles::new(&self.with_features(rows, project)?, rows.len()).values,
            );
            stage.poll()
        })?;
        Ok(Tiles {
            values,
            dim: rank + 1,
            len: rows.len(),
        })
    }

    /// The weights on (φ, 1) that score as `w` does on (z, 1).
    pub fn on_features(&self, w: &[f64]) -> Vec<f64> {
        let rank = self.axes.columns();
        let mut weights = self.axes.times(&w[..self.axes.columns()]);
        weights[self.axes.rows() - 1] += w[rank];
        weights
    }

    /// The penalties on the weights of z that are these `lambdas` on the weights of φ.
    pub fn penalties(&self, lambdas: &[f64]) -> Vec<f64> {
        let on_phi = &self.axes.values()[..(self.axes.rows() - 1) * self.axes.columns()];
        let stretch = squared_norm(on_phi).max(1e-100) / self.axes.columns().max(1) as f64;
        lambdas
            .iter()
            .map(|lambda| (lambda * stretch).clamp(1e-12, 1e12))
            .collect()
    }
}

/// Partners' correlation in each of `dim` centred columns, in standard errors. `row` writes a person's values.
pub(crate) fn likeness(graph: &Graph, dim: usize, row: impl Fn(usize, &mut [f64])) -> Vec<f64> {
    let [mut a, mut b, mut sums, mut squares] = [(); 4].map(|()| vec![0.0; dim]);
    for link in spread(graph.links.len(), ENOUGH).map(|at| &graph.links[at]) {
        row(link.a as usize, &mut a);
        row(link.b as usize, &mut b);
        let sign = graph.kind(link).sign();
        for ((sum, square), (a, b)) in sums.iter_mut().zip(&mut squares).zip(a.iter().zip(&b)) {
            (*sum, *square) = (*sum + sign * a * b, *square + (a * b).powi(2));
        }
    }
    // Each column has a few links of typical size more, so that a rare flag's many equal products pass for nothing.
    let typical = mean(squares.iter().copied()) / FEW as f64;
    sums.iter()
        .zip(squares)
        .map(|(sum, square)| sum / (square + typical + 1e-100).sqrt())
        .collect()
}

/// The columns in which partners are most alike, of those in which they are so beyond chance.
fn telling(graph: &Graph, rows: &[Row<'_>], scaling: &Scaling) -> Vec<usize> {
    let alike = likeness(graph, scaling.dim(), |i, out| scaling.apply(rows[i], out));
    let enough = threshold(FALSE_ALARMS, alike.len());
    let mut columns: Vec<usize> = (0..alike.len()).filter(|&j| alike[j] > enough).collect();
    columns.sort_by(|&a, &b| alike[b].total_cmp(&alike[a]));
    columns.truncate(NARROW - RANK);
    columns
}

/// The leading principal axes of `centred` features, and the variance along them, by randomised subspace
/// iteration (Halko, Martinsson and Tropp, 2011).
fn principal_axes(centred: &Features<'_>, rng: &mut Rng, stage: &Stage) -> Result<(Matrix, f64)> {
    let (rows, dim) = (centred.len(), centred.dim());
    let scores = |axes: &Matrix| {
        Matrix::new(
            rows,
            axes.columns(),
            centred.scores_many(axes.values(), axes.columns()),
        )
    };
    let axes_of = |scores: &Matrix| {
        let mut axes = Matrix::new(
            dim,
            scores.columns(),
            centred.combine_many(scores.values(), scores.columns()),
        );
        axes.row_mut(dim - 1).fill(0.0);
        stage.poll().map(|()| axes)
    };
    let mut axes = axes_of(&Matrix::new(
        rows,
        RANK,
        (0..rows * RANK).map(|_| normal(rng)).collect(),
    ))?;
    for _ in 0..2 {
        axes = axes_of(&orthonormal(&scores(&axes)))?;
    }
    let axes = orthonormal(&axes);
    let found = scores(&axes);
    let (squares, turn) = found.inner(&found).symmetric_eigen();
    Ok((
        axes.product(&turn),
        squares.iter().sum::<f64>() / rows as f64,
    ))
}

/// An orthonormal basis of the span of the columns of `tall`.
pub(crate) fn orthonormal(tall: &Matrix) -> Matrix {
    let (squares, turn) = tall.inner(tall).symmetric_eigen();
    let rank = squares.partition_point(|square| *square > 1e-14 * squares[0] + 1e-200);
    tall.product(&Matrix::from_fn(tall.columns(), rank, |i, j| {
        turn[(i, j)] / squares[j].sqrt()
    }))
}
