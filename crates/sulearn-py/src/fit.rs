//! Fitting.

use std::str::FromStr;

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use sulearn::{Options, Sums};
use sulearn_table::{Data, PairSet, ReadOptions, RowName, Training, Weights};

use crate::call::{as_parameter, raise, run};
use crate::model::Model;
use crate::table::{Rows, Table};

/// The estimator's parameters, with `None` for "auto".
#[derive(FromPyObject)]
pub struct Settings {
    estimator: Option<String>,
    loss: Option<String>,
    solver: Option<String>,
    prior: Option<f64>,
    lambdas: Vec<f64>,
    model: String,
    scale: String,
    design: Option<String>,
    seed: u64,
    threads: usize,
    assess: bool,
    id: Option<String>,
    ignore: Vec<String>,
    categorical: Vec<String>,
    missing: Vec<String>,
    weight: Option<String>,
    pairs_from: Vec<String>,
    unknown_ids: String,
    date_order: Option<String>,
    known: Vec<(Row, String)>,
}

#[derive(FromPyObject)]
enum Row {
    Position(usize),
    Id(String),
}

#[derive(FromPyObject)]
pub enum Pairs<'py> {
    Positions(PyReadonlyArray2<'py, usize>),
    Points(Table<'py>),
    Ids(Vec<[String; 2]>),
}

/// Pairs that can cross to another thread. `P` holds separate points.
enum Held<'a, P> {
    Named(PairSet<'a>),
    Points(P),
}

impl Settings {
    fn options(&self) -> sulearn::Result<Options> {
        fn named<T: FromStr>(name: &Option<String>) -> Result<Option<T>, T::Err> {
            name.as_deref().map(str::parse).transpose()
        }
        let mut options = Options::default();
        options.estimator = named(&self.estimator)?;
        options.loss = named(&self.loss)?;
        options.solver = named(&self.solver)?;
        options.design = named(&self.design)?;
        options.model = self.model.parse()?;
        options.scale = self.scale.parse()?;
        options.prior = self.prior;
        options.lambdas = self.lambdas.clone();
        options.seed = self.seed;
        options.assess = self.assess;
        options.validate()?;
        Ok(options)
    }

    fn into_training<'a>(self) -> sulearn_table::Result<Training<'a>> {
        let known = |(row, name)| match row {
            Row::Position(position) => (RowName::Position(position), name),
            Row::Id(id) => (RowName::Id(id), name),
        };
        let mut training = Training::default();
        training.id = self.id;
        training.ignore = self.ignore;
        training.categorical = self.categorical;
        training.weights = self.weight.map(Weights::Column);
        training.known = self.known.into_iter().map(known).collect();
        (training.pairs_from, training.unknown_ids) = (self.pairs_from, self.unknown_ids.parse()?);
        Ok(training)
    }
}

impl Pairs<'_> {
    fn hold(&mut self) -> PyResult<Held<'_, Rows<'_>>> {
        Ok(match self {
            Self::Positions(rows) => {
                Held::Named(PairSet::Positions(rows.as_slice()?.as_chunks().0))
            }
            Self::Ids(ids) => Held::Named(PairSet::Ids(ids)),
            Self::Points(table) => Held::Points(table.rows()?),
        })
    }
}

impl<'a> Held<'a, Rows<'a>> {
    fn open(self, options: &ReadOptions) -> sulearn_table::Result<Held<'a, Data<'a>>> {
        Ok(match self {
            Self::Named(set) => Held::Named(set),
            Self::Points(rows) => Held::Points(rows.into_data(options)?),
        })
    }
}

impl Held<'_, Data<'_>> {
    fn set(&self) -> PairSet<'_> {
        match self {
            Self::Named(set) => *set,
            Self::Points(data) => PairSet::Points(data),
        }
    }
}

/// Whether these settings can be fitted from sums.
#[pyfunction]
pub fn can_stream(settings: Settings) -> PyResult<bool> {
    Ok(settings.options().map_err(raise)?.can_stream())
}

/// The model, and its summary as JSON, text and HTML.
#[pyfunction]
pub fn fit(
    py: Python<'_>,
    settings: Settings,
    mut table: Table<'_>,
    mut similar: Option<Pairs<'_>>,
    mut dissimilar: Option<Pairs<'_>>,
    weights: Option<PyReadonlyArray1<'_, f64>>,
    sums: Option<&str>,
) -> PyResult<(Model, String, String, String)> {
    let mut options = settings.options().map_err(raise)?;
    let rows = table.rows()?;
    let similar = similar.as_mut().map(Pairs::hold).transpose()?;
    let dissimilar = dissimilar.as_mut().map(Pairs::hold).transpose()?;
    let weights = weights
        .as_ref()
        .map(|weights| weights.as_slice())
        .transpose()?;
    let sums: Option<Sums> = sums.map(crate::sums::parse).transpose()?;
    run(py, settings.threads, |monitor| {
        let mut reading = ReadOptions::default();
        reading.missing = settings.missing.clone();
        reading.date_order = settings.date_order.as_deref().map(str::parse).transpose()?;
        (reading.monitor, options.monitor) = (monitor.clone(), monitor);
        let similar = similar.map(|pairs| pairs.open(&reading)).transpose()?;
        let dissimilar = dissimilar.map(|pairs| pairs.open(&reading)).transpose()?;

        let mut training = settings.into_training()?;
        training.similar = similar.as_ref().map(Held::set);
        training.dissimilar = dissimilar.as_ref().map(Held::set);
        training.weights = weights.map(Weights::Values).or(training.weights);
        training.sums = sums.as_ref();
        let (model, summary) = sulearn_table::fit(&rows.into_data(&reading)?, &training, &options)?;
        let summary = summary.worded(as_parameter);
        Ok((
            Model(model),
            summary.to_json(),
            summary.to_string(),
            summary.to_html(),
        ))
    })
}
