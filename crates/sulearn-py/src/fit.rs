//! Fitting, and sizing a study.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use sulearn::{Estimator, ModelName, Options, Sample};

use crate::call::{Array, Call, as_parameter, parse, raise};
use crate::inputs::{Floats, Inputs, Table};
use crate::model::Model;

/// Whether these settings ask for the paper's estimator.
#[pyfunction]
pub fn is_unbiased(settings: &str) -> PyResult<bool> {
    Ok(Call::new(settings)?.settings.options.chosen_estimator() == Estimator::Unbiased)
}

/// Whether these settings can be fitted from sums.
#[pyfunction]
pub fn can_stream(settings: &str) -> PyResult<bool> {
    let options = Call::new(settings)?.settings.options;
    sulearn::validate(&options).map_err(raise)?;
    Ok(options.can_stream())
}

/// The report as JSON, text, HTML and files.
type Report = (String, String, String, Vec<(String, Option<String>)>);
/// The rows' probabilities and drawn classes, and the pairs' rows and probabilities. Each list is flat.
type Posterior<'py> = (Array<'py>, Array<'py, u8>, Array<'py, usize>, Array<'py>);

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
) -> PyResult<(Model, Report, Posterior<'py>)> {
    let call = Call::new(settings)?;
    let models = &[call.settings.options.model, ModelName::Gaussian][..1 + usize::from(may_curve)];
    let (model, summary) = inputs.with(&call, |data, training| {
        call.run(py, |caller| {
            let teach = learner.as_ref().map(|learner| {
                let learn = move |weights: &[f64], asked: &[usize]| {
                    let (weights, asked) = (weights.to_vec(), asked.to_vec());
                    caller.ask(move |py| {
                        let lesson = (weights.into_pyarray(py), asked.into_pyarray(py));
                        let found: Floats = learner.bind(py).call1(lesson)?.extract()?;
                        Ok(found.as_array().to_vec())
                    })
                };
                move |sample: &Sample, options: &Options| {
                    sulearn::teach(sample, options, models, &learn)
                }
            });
            let mut training = training;
            training.like = like.map(|earlier| &earlier.0);
            training.teach = teach.as_ref().map(|teach| teach as _);
            sulearn_table::fit(data, &training, &call.settings.options)
        })
    })?;
    let summary = summary.worded(as_parameter);
    let (json, text) = (summary.to_json(), summary.to_string());
    let report = (json, text, summary.to_html(), summary.to_files());
    let none = sulearn::Posterior::default();
    let posterior = summary.posterior().unwrap_or(&none);
    let posterior = (
        PyArray1::from_slice(py, &posterior.probabilities),
        PyArray1::from_vec(py, posterior.draws.concat()),
        PyArray1::from_vec(py, summary.paired_rows().concat().into_flattened()),
        PyArray1::from_slice(py, &posterior.pairs),
    );
    Ok((Model(model), report, posterior))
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
    let options = &call.settings.options;
    let work = |_: &_| sulearn_table::internal::plan(pilot.as_ref(), planning, options);
    let mut found = call.run(py, work)?;
    found.remarks = found.remarks.worded(as_parameter);
    let json = found.to_json().to_string();
    Ok([json, found.to_string(), found.to_svg()])
}
