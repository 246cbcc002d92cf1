//! The objectives as functions of scores, for scorers and for other people's optimisers.

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;
use sulearn::loss::{ConvexLoss, DoubleHinge, Logistic, Squared, ZeroOne};
use sulearn::{Column, LossName, Options, Pairing as Borrowing, Pairs, Sample, SparsePoints, risk};

use crate::call::{Array, raise};
use crate::inputs::{Floats, Sparse};

/// The unbiased estimate of the error rate, from the scores of the similar members, the dissimilar ones and the
/// unlabeled points.
#[pyfunction]
pub fn zero_one_risk(prior: f64, scores: [Vec<f64>; 3]) -> PyResult<f64> {
    risk::sdu(&ZeroOne, prior, &scores[0], &scores[1], &scores[2]).map_err(raise)
}

/// The unbiased risk of such scores, and its slope in each of them.
#[pyfunction]
pub fn unbiased_risk<'py>(
    py: Python<'py>,
    loss: &str,
    prior: f64,
    scores: [Floats<'_>; 3],
) -> PyResult<(f64, Array<'py>)> {
    fn at(
        loss: &impl ConvexLoss,
        prior: f64,
        [s, d, u]: [&[f64]; 3],
    ) -> sulearn::Result<(f64, Vec<f64>)> {
        let value = risk::sdu(loss, prior, s, d, u)?;
        Ok((value, risk::gradient(loss, prior, s, d, u)?.concat()))
    }
    let [s, d, u] = scores.each_ref().map(|part| part.as_slice());
    let found = match loss.parse().map_err(raise)? {
        LossName::Squared => at(&Squared, prior, [s?, d?, u?]),
        LossName::DoubleHinge => at(&DoubleHinge, prior, [s?, d?, u?]),
        _ => at(&Logistic, prior, [s?, d?, u?]),
    };
    let (value, slopes) = found.map_err(raise)?;
    Ok((value, PyArray1::from_vec(py, slopes)))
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
    #[new]
    fn new(
        rows: Sparse<'_>,
        widths: Vec<usize>,
        pairs: [PyReadonlyArray2<'_, usize>; 2],
        groups: Vec<Option<usize>>,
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
        let (offsets, columns, values, _) = rows;
        let owned = Owned {
            offsets: offsets.to_vec()?,
            columns: columns.to_vec()?,
            values: values.to_vec()?,
            pairs: [similar?, dissimilar?].map(|pairs| pairs.as_chunks().0.to_vec()),
            groups,
        };
        let cell = Cell::try_new(owned, |own| {
            let points = SparsePoints::new(&own.offsets, &own.columns, &own.values, end)?;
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
        scores: Floats<'_>,
        classes: usize,
    ) -> PyResult<(f64, Array<'py>)> {
        let (pairing, scores) = (self.0.borrow_dependent(), scores.as_slice()?);
        let found = py.detach(|| pairing.log_likelihood(scores, classes));
        let (value, gradient) = found.map_err(raise)?;
        Ok((value, PyArray1::from_vec(py, gradient)))
    }
}
