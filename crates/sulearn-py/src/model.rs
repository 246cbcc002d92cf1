//! A fitted model, and the risk of its scores.

use std::path::PathBuf;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyType;
use sulearn::loss::ZeroOne;
use sulearn::risk;
use sulearn_table::ReadOptions;

use crate::call::{as_parameter, raise, run};
use crate::table::Table;

type Array<'py> = Bound<'py, PyArray1<f64>>;

#[pyclass(frozen, module = "sulearn._native")]
pub struct Model(pub sulearn_table::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        sulearn_table::Model::from_json(json)
            .map(Self)
            .map_err(raise)
    }

    /// A pickle holds the model file, which later versions will still read.
    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.to_json(),))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        sulearn_table::Model::load(&path).map(Self).map_err(raise)
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(&path).map_err(raise)
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn features(&self) -> Vec<String> {
        self.0.features()
    }

    fn coefficients(&self) -> Option<Vec<f64>> {
        self.0.classifier().coefficients()
    }

    /// The scores, and each warning's code and message.
    fn scores<'py>(
        &self,
        py: Python<'py>,
        mut table: Table<'_>,
        threads: usize,
        date_order: Option<&str>,
    ) -> PyResult<(Array<'py>, Vec<(String, String)>)> {
        let rows = table.rows()?;
        let (scores, remarks) = run(py, threads, |monitor| {
            let mut reading = ReadOptions::default();
            (reading.monitor, reading.date_order) =
                (monitor, date_order.map(str::parse).transpose()?);
            self.0.scores(&rows.into_data(&reading)?)
        })?;
        let remarks = remarks.worded(as_parameter);
        let warnings = remarks
            .warnings
            .iter()
            .map(|w| (w.code.clone(), w.to_string()));
        Ok((PyArray1::from_vec(py, scores), warnings.collect()))
    }

    fn gives_probabilities(&self) -> bool {
        self.0.classifier().probability(0.0).is_some()
    }

    fn probabilities<'py>(&self, py: Python<'py>, scores: PyReadonlyArray1<'_, f64>) -> Array<'py> {
        let probability = |&score| self.0.classifier().probability(score);
        PyArray1::from_iter(py, scores.as_array().iter().filter_map(probability))
    }
}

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
