//! Fitting.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use sulearn::{Estimator, ModelName, Options, Sample, Sums};
use sulearn_table::{ReadOptions, Training, Weights, internal};

use crate::call::{Caller, Watch, as_parameter, parse, raise, run};
use crate::links::Links;
use crate::model::{Array, Model};
use crate::sums::Subsample;
use crate::table::Table;

/// The estimator's parameters: those that the library and the table crate read as JSON, and the rest.
#[derive(FromPyObject)]
pub struct Settings {
    json: String,
    pub threads: usize,
    models: Vec<String>,
    missing: Vec<String>,
    date_order: String,
    as_is: Vec<String>,
    keep_totals: bool,
}

/// The data of a fit.
#[derive(FromPyObject)]
pub struct Inputs<'py> {
    table: Table<'py>,
    links: Links<'py>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    like: Option<Bound<'py, Model>>,
    sums: Option<String>,
    subsample: Option<Bound<'py, Subsample>>,
}

/// The same, as the table crate takes them. Both of its monitors report to the `watch`.
pub struct Call<'a> {
    pub options: Options,
    pub training: Training<'a>,
    pub reading: ReadOptions,
    pub watch: Arc<Watch>,
    models: Vec<ModelName>,
}

impl Settings {
    pub fn call<'a>(&self) -> PyResult<Call<'a>> {
        let shared = internal::Settings::new(parse(&self.json)?).map_err(raise)?;
        let models = self.models.iter().map(|name| name.parse().map_err(raise));
        let mut call = Call {
            options: shared.options,
            training: shared.training,
            reading: ReadOptions::default(),
            watch: Arc::default(),
            models: models.collect::<PyResult<_>>()?,
        };
        call.options.model = call.models[0];
        call.options.monitor = call.watch.monitor();
        call.reading.monitor = call.watch.monitor();
        call.reading.missing = self.missing.clone();
        call.reading.as_is = self.as_is.clone();
        call.reading.keep_totals = self.keep_totals;
        if self.date_order != "auto" {
            call.reading.date_order = Some(parse(&format!("{:?}", self.date_order))?);
        }
        Ok(call)
    }
}

/// Whether these settings ask for the paper's estimator.
#[pyfunction]
pub fn is_unbiased(settings: Settings) -> PyResult<bool> {
    Ok(settings.call()?.options.chosen_estimator() == Estimator::Unbiased)
}

/// Whether these settings can be fitted from sums.
#[pyfunction]
pub fn can_stream(settings: Settings) -> PyResult<bool> {
    let options = settings.call()?.options;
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

/// With a `learner`, the model teaches it, and the verdict is on it.
#[pyfunction]
pub fn fit<'py>(
    py: Python<'py>,
    settings: Settings,
    inputs: Inputs<'_>,
    learner: Option<Py<PyAny>>,
) -> PyResult<Fitted<'py>> {
    let call = settings.call()?;
    let data = inputs.table.open(&call.reading)?;
    let points = inputs.links.points(&call.reading)?;
    let sums: Option<Sums> = inputs.sums.as_deref().map(parse).transpose()?;
    let mut training = call.training;
    inputs.links.add_to(&mut training, &points)?;
    if let Some(weights) = &inputs.weights {
        training.weights = Some(Weights::Values(weights.as_slice()?));
    }
    training.sums = sums.as_ref();
    training.subsample = inputs.subsample.as_ref().map(|part| &part.get().0);
    training.like = inputs.like.as_ref().map(|earlier| &earlier.get().0);
    let (model, summary) = run(py, settings.threads, &call.watch, |caller| {
        let Some(learner) = learner.map(Arc::new) else {
            return sulearn_table::fit(&data, &training, &call.options);
        };
        let learn = |weights: &[f64], asked: &[usize]| lesson(caller, &learner, weights, asked);
        let teach = |sample: &Sample, options: &Options| {
            sulearn::teach(sample, options, &call.models, &learn)
        };
        let mut training = training;
        training.teach = Some(&teach);
        sulearn_table::fit(&data, &training, &call.options)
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
        let found: PyReadonlyArray1<f64> = learner.bind(py).call1(arrays)?.extract()?;
        Ok(found.as_array().to_vec())
    })
}
