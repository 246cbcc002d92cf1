//! Fitting, and sizing a study.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use sulearn::{Estimator, ModelName, Options, Sample};

use crate::call::{Array, Call, Caller, as_parameter, parse, raise};
use crate::inputs::{Floats, Inputs, Table};
use crate::model::Model;

/// Whether these settings ask for the paper's estimator.
#[pyfunction]
pub fn is_unbiased(settings: &str) -> PyResult<bool> {
    Ok(Call::new(settings)?.options.chosen_estimator() == Estimator::Unbiased)
}

/// Whether these settings can be fitted from sums.
#[pyfunction]
pub fn can_stream(settings: &str) -> PyResult<bool> {
    let options = Call::new(settings)?.options;
    sulearn::validate(&options).map_err(raise)?;
    Ok(options.can_stream())
}

/// What a fit gives. Lists of rows and pairs are flat.
#[derive(IntoPyObject)]
pub struct Fitted<'py> {
    model: Model,
    json: String,
    text: String,
    html: String,
    files: Vec<(String, Option<String>)>,
    probabilities: Array<'py>,
    draws: Array<'py, u8>,
    pairs: Array<'py, usize>,
    pair_probabilities: Array<'py>,
}

/// With a `learner`, the model teaches it, and the verdict is on it. If the teacher `may_curve`, the Gaussian
/// model is tried too.
#[pyfunction]
pub fn fit<'py>(
    py: Python<'py>,
    settings: &str,
    inputs: Inputs<'_>,
    like: Option<&Model>,
    learner: Option<Py<PyAny>>,
    may_curve: bool,
) -> PyResult<Fitted<'py>> {
    let call = Call::new(settings)?;
    let models = [call.options.model, ModelName::Gaussian];
    let models = &models[..1 + usize::from(may_curve)];
    let (model, summary) = inputs.with(&call, |data, training| {
        call.run(py, |caller| {
            let learner = learner.map(Arc::new);
            let teach = learner.as_ref().map(|learner| {
                let learn =
                    |weights: &[f64], asked: &[usize]| lesson(caller, learner, weights, asked);
                move |sample: &Sample, options: &Options| {
                    sulearn::teach(sample, options, models, &learn)
                }
            });
            let mut training = training;
            training.like = like.map(|earlier| &earlier.0);
            training.teach = teach.as_ref().map(|teach| teach as _);
            sulearn_table::fit(data, &training, &call.options)
        })
    })?;
    let summary = summary.worded(as_parameter);
    let none = sulearn::Posterior::default();
    let posterior = summary.posterior().unwrap_or(&none);
    Ok(Fitted {
        model: Model(model),
        json: summary.to_json(),
        text: summary.to_string(),
        html: summary.to_html(),
        files: summary.to_files(),
        probabilities: PyArray1::from_slice(py, &posterior.probabilities),
        draws: PyArray1::from_vec(py, posterior.draws.concat()),
        pairs: PyArray1::from_vec(py, summary.paired_rows().concat().into_flattened()),
        pair_probabilities: PyArray1::from_slice(py, &posterior.pairs),
    })
}

/// Has Python train the `learner` on these `weights`, and gives its probabilities for the rows that are `asked`.
fn lesson<T>(
    caller: &Caller<T>,
    learner: &Arc<Py<PyAny>>,
    weights: &[f64],
    asked: &[usize],
) -> sulearn::Result<Vec<f64>> {
    let learner = learner.clone();
    let arrays = (weights.to_vec(), asked.to_vec());
    caller.ask(move |py| {
        let arrays = (arrays.0.into_pyarray(py), arrays.1.into_pyarray(py));
        let found: Floats = learner.bind(py).call1(arrays)?.extract()?;
        Ok(found.as_array().to_vec())
    })
}

/// The plan as JSON, text and SVG.
#[pyfunction]
pub fn plan(
    py: Python<'_>,
    settings: &str,
    studies: &str,
    pilot: Option<Table<'_>>,
) -> PyResult<[String; 3]> {
    let (call, planning) = (Call::new(settings)?, parse(studies)?);
    let pilot = (pilot.as_ref().map(|table| table.open(&call.reading))).transpose()?;
    let work = |_: &_| sulearn_table::internal::plan(pilot.as_ref(), planning, &call.options);
    let mut found = call.run(py, work)?;
    found.remarks = found.remarks.worded(as_parameter);
    Ok([
        found.to_json().to_string(),
        found.to_string(),
        found.to_svg(),
    ])
}
