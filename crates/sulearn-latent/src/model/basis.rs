//! The map from a row to z: scaled, mapped by the model, centred, and cut to its principal components if wide.

use itertools::{Itertools, izip};
use rayon::prelude::*;
use sulearn_core::model::{Model, Scaling, checked_dim, map_rows};

use super::{Graph, LANES, Tiles};
use crate::Result;
use crate::linalg::{Features, Gathered, Matrix, Row, axpy, squared_norm};
use crate::monitor::Stage;
use crate::statistics::{Rng, gather, greatest, mean, normals, some_of, threshold};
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
        let among = rows.get(..graph.len()).filter(|_| dim <= NARROW);
        let some: Vec<_> = some_of(among.unwrap_or(rows), MANY).copied().collect();
        let mut basis = Self {
            scaling: scaling.clone(),
            model,
            axes: Matrix::default(),
            features: None,
        };
        // A few telling columns among many would be lost, so they stay as they are. Words tell together.
        let is_plain = basis.is_linear();
        (basis.axes, basis.features) = basis.with_features(&some, |phi| {
            let (centred, mean, variances) = phi.centred()?;
            let least = 1e-12 * greatest(&variances).max(1.0);
            let varied: Vec<usize> = (0..dim).filter(|&j| variances[j] > least).collect();
            let features = Some(varied).filter(|varied| varied.len() <= NARROW);
            let ((principal, total), kept) = match features.clone() {
                Some(varied) => ((Matrix::default(), 0.0), varied),
                None => {
                    let kept = is_plain.then(|| telling(graph, rows, scaling));
                    (
                        principal_axes(&centred, rng, stage)?,
                        kept.unwrap_or_default(),
                    )
                }
            };
            let rank = principal.columns();
            let axis = |j: usize, at: usize| match at.checked_sub(rank) {
                Some(at) => f64::from(kept[at] == j),
                None => principal[(j, at)],
            };
            let mut axes = Matrix::from_fn(dim + 1, rank + kept.len(), axis);
            let centre = axes.combine(&mean);
            axpy(axes.row_mut(dim), -1.0, &centre);
            // One scale for all, so that the prior treats the features as the model and the scaling do.
            let total = total + gather(&variances, &kept).iter().sum::<f64>();
            let scale = (axes.columns() as f64 / total).sqrt();
            Ok((axes.map(|x| scale * x), features))
        })?;
        Ok(basis)
    }

    /// Whether the scores are linear in the columns as they were given.
    pub fn is_linear(&self) -> bool {
        self.model.is_identity() && !self.scaling.unit_length
    }

    fn with_features<T>(
        &self,
        rows: &[Row<'_>],
        work: impl FnOnce(&Features<'_>) -> Result<T>,
    ) -> Result<T> {
        if !self.model.is_identity() {
            let dim = self.model.dim(self.scaling.dim())?;
            let values = map_rows(&self.model, &self.scaling, rows)?;
            let unscaled = Scaling::identity(dim);
            return work(&Features::scaled(Row::all(&values, dim), &unscaled));
        }
        // Words are mostly zeros, however they are stored.
        if self.scaling.unit_length && rows.iter().any(|row| row.dense().is_some()) {
            let sparse = Gathered::sparse(rows, |row, entries| {
                row.for_each(|j, x| entries.push((j as u32, x)))
            });
            return work(&Features::scaled(sparse.rows(), &self.scaling));
        }
        work(&Features::scaled(rows.to_vec(), &self.scaling))
    }

    /// z for each row of `phi`, row after row.
    fn project(&self, phi: &Features<'_>) -> Vec<f64> {
        let features = match &self.features {
            // A few features of very many are quicker to reach through the sparse product.
            Some(own) if own.is_empty() || phi.dim() <= 2 * NARROW => own,
            _ => return phi.scores_many(self.axes.values(), self.axes.columns()),
        };
        let slopes = (0..).zip(features).map(|(at, &j)| self.axes[(j, at)]);
        let (slopes, constants) = (slopes.collect_vec(), self.axes.row(phi.dim() - 1));
        let mut z = Vec::with_capacity(phi.len() * features.len());
        phi.for_each(0..phi.len(), |_, phi| {
            let terms = izip!(features, &slopes, constants);
            z.extend(terms.map(|(&j, slope, constant)| slope * phi[j] + constant));
        });
        z
    }

    pub fn tiles(&self, rows: &[Row<'_>], stage: &Stage) -> Result<Tiles> {
        // Each batch first rescales the axes, so it must hold far more values than they do.
        let batch = self.axes.rows().next_multiple_of(4 * LANES);
        let (dim, len) = (self.axes.columns() + 1, rows.len());
        let mut values = vec![[0.0; LANES]; len.div_ceil(LANES) * dim];
        let batches = values.par_chunks_mut(batch / LANES * dim);
        (batches.zip(rows.par_chunks(batch))).try_for_each(|(out, rows)| {
            let z = self.with_features(rows, |phi| Ok(self.project(phi)))?;
            out.copy_from_slice(&Tiles::new(&z, rows.len()).values);
            stage.poll()
        })?;
        Ok(Tiles { values, dim, len })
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
        let penalty = |lambda: &f64| (lambda * stretch).clamp(1e-12, 1e12);
        lambdas.iter().map(penalty).collect()
    }
}

/// Partners' correlation in each of `dim` centred columns, in standard errors. `row` writes a person's values.
pub(crate) fn likeness(graph: &Graph, dim: usize, row: impl Fn(usize, &mut [f64])) -> Vec<f64> {
    let [mut a, mut b, mut sums, mut squares] = [(); 4].map(|()| vec![0.0; dim]);
    for link in some_of(&graph.links, ENOUGH) {
        row(link.a as usize, &mut a);
        row(link.b as usize, &mut b);
        let sign = graph.kind(link).sign();
        for (sum, square, a, b) in izip!(&mut sums, &mut squares, &a, &b) {
            (*sum, *square) = (*sum + sign * a * b, *square + (a * b).powi(2));
        }
    }
    // Each column has a few links of typical size more, so that a rare flag's many equal products pass for nothing.
    let typical = mean(squares.iter().copied()) / FEW as f64;
    let z = |j: usize| sums[j] / (squares[j] + typical + 1e-100).sqrt();
    (0..dim).map(z).collect()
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
        let rank = axes.columns();
        Matrix::new(rows, rank, centred.scores_many(axes.values(), rank))
    };
    let axes_of = |scores: &Matrix| {
        let rank = scores.columns();
        let mut axes = Matrix::new(dim, rank, centred.combine_many(scores.values(), rank));
        axes.row_mut(dim - 1).fill(0.0);
        stage.poll().map(|()| axes)
    };
    let mut axes = axes_of(&normals(rows, RANK, rng))?;
    for _ in 0..2 {
        axes = axes_of(&orthonormal(&scores(&axes)))?;
    }
    let axes = orthonormal(&axes);
    let found = scores(&axes);
    let (squares, turn) = found.inner(&found).symmetric_eigen();
    let variance = squares.iter().sum::<f64>() / rows as f64;
    Ok((axes.product(&turn), variance))
}

/// An orthonormal basis of the span of the columns of `tall`.
pub(crate) fn orthonormal(tall: &Matrix) -> Matrix {
    let (squares, turn) = tall.inner(tall).symmetric_eigen();
    let rank = squares.partition_point(|square| *square > 1e-14 * squares[0] + 1e-200);
    let scales = squares[..rank].iter().map(|square| square.sqrt().recip());
    tall.product(&turn.scaled(&scales.collect_vec()))
}
