//! The objectives as functions of scores, for scorers and for other people's optimisers.

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use sulearn::loss::{ConvexLoss, DoubleHinge, Logistic, Squared, ZeroOne};
use sulearn::{Column, LossName, Options, Pairing as Borrowing, Pairs, Sample, SparsePoints, risk};

use crate::call::raise;
use crate::model::Array;
use crate::table::Sparse;

/// The unbiased estimate of the error rate, from whichever kinds of points there are.
#[pyfunction]
pub fn zero_one_risk(
    prior: f64,
    similar: Vec<f64>,
    dissimilar: Vec<f64>,
    unlabeled: Vec<f64>,
) -> PyResult<f64> {
    risk::sdu(&ZeroOne, prior, &similar, &dissimilar, &unlabeled).map_err(raise)
}

/// The unbiased risk and its gradient. `parts` are the places among the `scores` of the similar members, the
/// dissimilar ones and the unlabeled points, which the caller has checked.
#[pyfunction]
pub fn unbiased_risk<'py>(
    py: Python<'py>,
    loss: &str,
    prior: f64,
    scores: PyReadonlyArray1<'_, f64>,
    parts: [PyReadonlyArray1<'_, usize>; 3],
) -> PyResult<(f64, Array<'py>)> {
    fn at(
        loss: &impl ConvexLoss,
        prior: f64,
        [s, d, u]: &[Vec<f64>; 3],
    ) -> sulearn::Result<(f64, [Vec<f64>; 3])> {
        let value = risk::sdu(loss, prior, s, d, u)?;
        Ok((value, risk::gradient(loss, prior, s, d, u)?))
    }
    let scores = scores.as_slice()?;
    let parts = parts.each_ref().map(|part| part.as_array());
    let own = parts.map(|part| part.iter().map(|&i| scores[i]).collect());
    let found = match loss.parse().map_err(raise)? {
        LossName::Squared => at(&Squared, prior, &own),
        LossName::DoubleHinge => at(&DoubleHinge, prior, &own),
        _ => at(&Logistic, prior, &own),
    };
    let (value, slopes) = found.map_err(raise)?;
    let mut gradient = vec![0.0; scores.len()];
    (parts.iter().flatten().zip(slopes.iter().flatten())).for_each(|(&i, d)| gradient[i] += d);
    Ok((value, PyArray1::from_vec(py, gradient)))
}

/// What a [`sulearn::Pairing`] borrows.
struct Owned {
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
    pairs: [Vec<[usize; 2]>; 2],
    groups: Vec<Option<usize>>,
}

self_cell::self_cell!(
    struct Cell {
        owner: Owned,
        #[covariant]
        dependent: Borrowing,
    }
);

/// The pair likelihood of rows, which are read once and scored many times.
#[pyclass(frozen, module = "sulearn._native")]
pub struct Pairing(Cell);

#[pymethods]
impl Pairing {
    /// The first column of the `rows` tells them apart, and the rest are controls of these `widths`.
    /// A row's group is negative if it has none.
    #[new]
    fn new(
        rows: Sparse<'_>,
        widths: Vec<usize>,
        pairs: [PyReadonlyArray2<'_, usize>; 2],
        groups: Vec<i64>,
        design: &str,
    ) -> PyResult<Self> {
        let mut options = Options::default();
        let mut end = 1;
        options.design = Some(design.parse().map_err(raise)?);
        options.columns.push(Column::new("row", 0..end));
        for width in widths {
            options.controls.push(options.columns.len());
            (options.columns).push(Column::new("control", end..end + width));
            end += width;
        }
        let [similar, dissimilar] = pairs.each_ref().map(|pairs| pairs.as_slice());
        let owned = Owned {
            offsets: rows.offsets.to_vec()?,
            columns: rows.columns.to_vec()?,
            values: rows.values.to_vec()?,
            pairs: [similar?, dissimilar?].map(|pairs| pairs.as_chunks().0.to_vec()),
            groups: (groups.into_iter().map(|group| group.try_into().ok())).collect(),
        };
        let cell = Cell::try_new(owned, |own| {
            let points = SparsePoints::new(&own.offsets, &own.columns, &own.values, rows.width)?;
            let sample = Sample::new(points)
                .with_similar(Pairs::Rows(&own.pairs[0]))
                .with_dissimilar(Pairs::Rows(&own.pairs[1]))
                .with_groups(&own.groups);
            Borrowing::new(&sample, &options)
        });
        cell.map(Self).map_err(raise)
    }

    /// The log-likelihood for each pair, over that of unrelated pairs, and its gradient.
    fn log_likelihood<'py>(
        &self,
        py: Python<'py>,
        scores: PyReadonlyArray1<'_, f64>,
        classes: usize,
    ) -> PyResult<(f64, Array<'py>)> {
        let (pairing, scores) = (self.0.borrow_dependent(), scores.as_slice()?);
        let found = py.detach(|| pairing.log_likelihood(scores, classes));
        let (value, gradient) = found.map_err(raise)?;
        Ok((value, PyArray1::from_vec(py, gradient)))
    }
}
