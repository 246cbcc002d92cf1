//! A fitted model.

use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyType;
use sulearn_table::OwnPairs;

use crate::call::{Array, Call, as_parameter, raise};
use crate::inputs::Inputs;

/// Each row's class, its scores and its probabilities, and the warnings as JSON.
type Classified<'py> = (Array<'py, usize>, Array<'py>, Array<'py>, String);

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

    /// The classes' names and shares, and the features' names and any coefficients.
    fn describe(&self) -> (Vec<String>, Vec<f64>, Vec<String>, Option<Vec<f64>>) {
        let (model, weights) = (&self.0, self.0.classifier().coefficients());
        let (classes, features) = (model.class_names(), model.features());
        (classes, model.shares(), features, weights)
    }

    fn gives_probabilities(&self) -> bool {
        self.0.gives_probabilities()
    }

    fn classify<'py>(
        &self,
        py: Python<'py>,
        settings: &str,
        inputs: Inputs<'_>,
    ) -> PyResult<Classified<'py>> {
        let call = Call::new(settings)?;
        let found = inputs.with(&call, |data, training| {
            let mut own = OwnPairs::from(training);
            // The model knows its column of ids, which rows with no pairs need not have.
            own.id = None;
            call.run(py, |_| self.0.classify(data, &own))
        })?;
        Ok((
            PyArray1::from_vec(py, found.classes),
            PyArray1::from_vec(py, found.scores),
            PyArray1::from_vec(py, found.probabilities.unwrap_or_default()),
            serde_json::json!(found.remarks.worded(as_parameter).warnings).to_string(),
        ))
    }
}
