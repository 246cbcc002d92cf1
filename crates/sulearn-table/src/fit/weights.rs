//! The rows' survey weights.

use crate::cell::Value;
use crate::columns::Profiler;
use crate::error::Place;
use crate::source::Row;
use crate::words::quoted;
use crate::{Error, Result};

/// Survey weights.
#[derive(Debug, Clone, serde::Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Weights<'a> {
    /// The column that holds them.
    Column(String),
    /// One for each row.
    #[serde(skip)]
    Values(&'a [f64]),
}

fn invalid(finding: String) -> Error {
    let message = format!("the weight {finding}; give a number, 0 or more");
    Error::input("invalid-weight", message)
}

/// What gives a row's weight, if any: from that `column` of the `table`, or else from the `values`.
pub(super) fn weigher<'a>(
    table: &Profiler,
    column: Option<usize>,
    values: &'a [f64],
) -> impl Fn(&Row) -> Result<Option<f64>> + Sync + use<'a> {
    let column = column.map(|at| (at, table.data.quoted(at), table.spellings.of(at).clone()));
    move |row| match &column {
        None => Ok(values.get(row.index).copied()),
        Some((at, name, spelling)) => match spelling.value(row.cell(*at)) {
            Value::Number(weight) if weight >= 0.0 => Ok(Some(weight)),
            _ => Err(invalid(format!(
                "in column {name} is {}",
                quoted(&row.cell(*at).text())
            ))),
        },
    }
}

/// Checks `weights` that were given as values, for so many `rows`.
pub(super) fn check_values(weights: &[f64], rows: usize) -> Result<()> {
    if weights.len() != rows {
        let message = format!("there are {} weights for {rows} rows", weights.len());
        return Err(Error::input("dimension-mismatch", message));
    }
    match weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
        Some(at) => Err(invalid(format!("is {}", weights[at])).at(Place::Position(at))),
        None => Ok(()),
    }
}
