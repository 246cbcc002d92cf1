//! The rows' survey weights.

use super::Training;
use crate::cell::{Spelling, Value};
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

pub(super) enum Weigher<'a> {
    Unweighted,
    /// With its name as messages show it.
    Column(usize, String, Box<Spelling>),
    Values(&'a [f64]),
}

fn invalid(finding: String) -> Error {
    let message = format!("the weight {finding}; give a number, 0 or more");
    Error::input("invalid-weight", message)
}

impl<'a> Weigher<'a> {
    pub(super) fn new(training: &Training<'a>, column: Option<usize>, table: &Profiler) -> Self {
        let spelling = |at| Box::new(table.spellings.of(at).clone());
        match (&training.weights, column) {
            (Some(Weights::Values(values)), _) => Self::Values(values),
            (_, Some(at)) => Self::Column(at, table.data.quoted(at), spelling(at)),
            _ => Self::Unweighted,
        }
    }

    /// Empty, unless they were given as values.
    pub(super) fn values(&self) -> &'a [f64] {
        match self {
            Self::Values(values) => values,
            _ => &[],
        }
    }

    pub(super) fn weight(&self, row: &Row) -> Result<Option<f64>> {
        let Self::Column(column, name, spelling) = self else {
            return Ok(self.values().get(row.index).copied());
        };
        let cell = row.cell(*column);
        match spelling.value(cell) {
            Value::Number(weight) if weight >= 0.0 => Ok(Some(weight)),
            _ => Err(invalid(format!(
                "in column {name} is {}",
                quoted(&cell.text())
            ))),
        }
    }

    /// Checks weights that were given as values.
    pub(super) fn check(&self, rows: usize) -> Result<()> {
        let weights = self.values();
        if matches!(self, Self::Values(_)) && weights.len() != rows {
            let message = format!("there are {} weights for {rows} rows", weights.len());
            return Err(Error::input("dimension-mismatch", message));
        }
        match weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
            Some(at) => Err(invalid(format!("is {}", weights[at])).at(Place::Position(at))),
            None => Ok(()),
        }
    }
}
