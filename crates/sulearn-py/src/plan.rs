//! Sizing a study.

use pyo3::prelude::*;
use sulearn_table::internal::{self, Basis, Labeling, Pairs, Planning};

use crate::call::{as_parameter, raise, run};
use crate::fit::Settings;
use crate::table::Table;

/// The arguments of `plan` that a fit does not have.
#[derive(FromPyObject)]
pub struct Studies {
    shares: Vec<f64>,
    accuracy: f64,
    columns: usize,
    label: Option<String>,
    classes: Option<Vec<String>>,
    people: Vec<usize>,
    pairs_per_person: Vec<f64>,
    pairs: Option<Vec<usize>>,
    arbitrary: f64,
    shared: Option<String>,
    matched: f64,
    control: bool,
    draws: usize,
}

/// The plan as JSON, text and SVG.
#[pyfunction]
pub fn plan(
    py: Python<'_>,
    settings: Settings,
    studies: Studies,
    mut pilot: Option<Table<'_>>,
) -> PyResult<(String, String, String)> {
    let mut options = settings.options().map_err(raise)?;
    let (mut planning, mut labeling) = (Planning::default(), Labeling::default());
    (labeling.column, labeling.classes) = (studies.label, studies.classes);
    (planning.people, planning.draws) = (studies.people, studies.draws);
    let per_person = Pairs::PerPerson(studies.pairs_per_person);
    planning.pairs = studies.pairs.map_or(per_person, Pairs::Total);
    // It says how pairs are drawn. The fits infer it, as a user's would.
    planning.design = options.design.take().unwrap_or(planning.design);
    (planning.shares, planning.arbitrary) = (studies.shares, studies.arbitrary);
    (planning.shared, planning.matched) = (studies.shared, studies.matched);
    planning.control = studies.control;
    let training = settings.training().map_err(raise)?;
    (planning.id, planning.ignore) = (training.id, training.ignore);
    planning.categorical = training.categorical;

    let (accuracy, columns) = (studies.accuracy, studies.columns);
    let rows = pilot.as_mut().map(Table::rows).transpose()?;
    let mut found = run(py, settings.threads, |monitor, _| {
        let reading = settings.reading(monitor.clone())?;
        options.monitor = monitor;
        let data = rows.map(|rows| rows.into_data(&reading)).transpose()?;
        let basis = match &data {
            Some(data) => Basis::Pilot(data, &labeling),
            None => Basis::Assumed { accuracy, columns },
        };
        internal::plan(basis, &planning, &options)
    })?;
    found.remarks = found.remarks.worded(as_parameter);
    let json = serde_json::to_string(&found).expect("a plan is plain data");
    Ok((json, found.to_string(), found.to_svg()))
}
