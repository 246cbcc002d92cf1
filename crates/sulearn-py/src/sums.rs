//! Data on a cluster: the library's accumulator, which travels as JSON, and the rows to fetch.

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use sulearn::Sums;

use crate::call::{Array, Call, parse, raise};
use crate::inputs::{Floats, points};

fn write(sums: &Sums) -> String {
    serde_json::to_string(sums).expect("sums are plain data")
}

/// The sums of rows whose role is 0 (unlabeled), 1 (similar) or −1 (dissimilar).
#[pyfunction]
pub fn sum_rows(
    py: Python<'_>,
    rows: PyReadonlyArray2<'_, f64>,
    role: i8,
    weights: Option<Floats<'_>>,
) -> PyResult<String> {
    let rows = points(&rows)?;
    let weights = weights.as_ref().map(|own| own.as_slice()).transpose()?;
    // The cluster decides how many partitions run at once.
    Call::new(r#"{"threads": 1}"#)?.run(py, |_| {
        let mut sums = Sums::new(rows.dim());
        match role {
            0 => sums.add_unlabeled(rows, weights),
            1.. => sums.add_similar(rows),
            ..0 => sums.add_dissimilar(rows),
        }?;
        Ok(write(&sums))
    })
}

#[pyfunction]
pub fn merge_sums(first: &str, second: &str) -> PyResult<String> {
    let mut sums: Sums = parse(first)?;
    sums.merge(&parse(second)?).map_err(raise)?;
    Ok(write(&sums))
}

/// The rows of a long table that the likelihood needs: those that are `named`, and a sample of the rest.
#[pyclass(frozen, module = "sulearn._native")]
pub struct Subsample(pub sulearn_table::Subsample);

#[pymethods]
impl Subsample {
    #[new]
    fn new(rows: usize, columns: usize, named: PyReadonlyArray1<'_, usize>, seed: u64) -> Self {
        let named = named.as_array().to_vec();
        Self(sulearn_table::Subsample::new(rows, columns, named, seed))
    }

    fn positions<'py>(&self, py: Python<'py>) -> Array<'py, usize> {
        PyArray1::from_slice(py, self.0.positions())
    }
}
