//! Sizing a study.

use pyo3::prelude::*;
use sulearn_table::internal;

use crate::call::{as_parameter, parse, run};
use crate::fit::Settings;
use crate::table::Table;

/// The plan as JSON, text and SVG.
#[pyfunction]
pub fn plan(
    py: Python<'_>,
    settings: Settings,
    studies: &str,
    pilot: Option<Table<'_>>,
) -> PyResult<(String, String, String)> {
    let planning = parse(studies)?;
    let call = settings.call()?;
    let pilot = pilot
        .as_ref()
        .map(|table| table.open(&call.reading))
        .transpose()?;
    let work = |_: &_| internal::plan(pilot.as_ref(), planning, &call.options);
    let mut found = run(py, settings.threads, &call.watch, work)?;
    found.remarks = found.remarks.worded(as_parameter);
    Ok((
        found.to_json().to_string(),
        found.to_string(),
        found.to_svg(),
    ))
}
