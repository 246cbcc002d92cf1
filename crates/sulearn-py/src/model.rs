//! A fitted model.

use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyType;
use sulearn_table::OwnPairs;

use crate::call::{as_parameter, raise, run};
use crate::fit::Settings;
use crate::links::Links;
use crate::table::Table;

pub type Array<'py, T = f64> = Bound<'py, PyArray1<T>>;
type Classified<'py> = (
    Array<'py, usize>,
    Array<'py>,
    Array<'py>,
    Vec<(String, String)>,
);

#[pyclass(frozen, module = "sulearn._native")]
pub struct Model(pub sulearn_table::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        Ok(Self(sulearn_table::Model::from_json(json).map_err(raise)?))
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

    fn class_names(&self) -> Vec<String> {
        self.0.class_names()
    }

    fn shares(&self) -> Vec<f64> {
        self.0.shares()
    }

    fn gives_probabilities(&self) -> bool {
        self.0.gives_probabilities()
    }

    /// Each row's class, its scores and its probabilities, and each warning's code and message.
    fn classify<'py>(
        &self,
        py: Python<'py>,
        settings: Settings,
        table: Table<'_>,
        links: Links<'_>,
    ) -> PyResult<Classified<'py>> {
        let call = settings.call()?;
        let data = table.open(&call.reading)?;
        let mut training = call.training;
        links.add_to(&mut training, &[None, None])?;
        let mut own = OwnPairs::from(training);
        // The model knows its column of ids, which rows with no pairs need not have.
        own.id = None;
        let classify = |_: &_| self.0.classify(&data, &own);
        let found = run(py, settings.threads, &call.watch, classify)?;
        let warnings = found.remarks.worded(as_parameter).warnings;
        Ok((
            PyArray1::from_vec(py, found.classes),
            PyArray1::from_vec(py, found.scores),
            PyArray1::from_vec(py, found.probabilities.unwrap_or_default()),
            (warnings.iter().map(|w| (w.code.clone(), w.to_string()))).collect(),
        ))
    }
}
