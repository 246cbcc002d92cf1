//! The user's columns, each of which may be several features.

use std::ops::Range;

use itertools::Itertools;

use crate::{Error, Options, Result, Scale};

/// Messages name at most this many columns.
const MOST_NAMED: usize = 5;

/// One column of the user's table, such as a category that became one indicator for each level.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Column {
    /// What messages call it.
    pub name: String,
    /// Its positions in a point.
    pub features: Range<usize>,
}

impl Column {
    /// The column of this name, which is these positions in a point.
    pub fn new(name: impl Into<String>, features: Range<usize>) -> Self {
        let name = name.into();
        Self { name, features }
    }
}

impl Options {
    /// The positions of each column in a point of `dim` values.
    pub(crate) fn column_ranges(&self, dim: usize) -> Result<Vec<Range<usize>>> {
        let ranges: Vec<_> = match self.columns[..] {
            [] => (0..dim).map(|j| j..j + 1).collect(),
            ref named => named.iter().map(|own| own.features.clone()).collect(),
        };
        let count = ranges.len();
        let fault = if let Some(at) = ranges.iter().find(|at| at.start > at.end || at.end > dim) {
            format!("a column has the positions {at:?}, but points have {dim} values")
        } else if let Some(control) = self.controls.iter().find(|&&control| control >= count) {
            format!("a control is column {control}, but columns run from 0 to below {count}")
        } else {
            return Ok(ranges);
        };
        Err(Error::option(fault))
    }

    /// The same, but empty for single words, which are never examined or controlled.
    pub(crate) fn examined_ranges(&self, dim: usize, scale: Scale) -> Result<Vec<Range<usize>>> {
        let is_word = |own: &Range<usize>| scale == Scale::TfIdf && own.len() < 2;
        let examined = |own| if is_word(&own) { 0..0 } else { own };
        Ok(self.column_ranges(dim)?.into_iter().map(examined).collect())
    }

    pub(crate) fn names_of_columns(&self, columns: &[usize]) -> String {
        let name = |&c: &usize| match self.columns.get(c) {
            Some(column) => format!("\"{}\"", column.name),
            None => format!("column {}", c + 1),
        };
        let mut names: Vec<String> = columns.iter().take(MOST_NAMED).map(name).collect();
        if columns.len() > MOST_NAMED {
            names.push(format!("{} more", columns.len() - MOST_NAMED));
        }
        match names.split_last() {
            Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
            _ => names.concat(),
        }
    }

    /// The names of the columns that hold these `features`, which rise.
    pub(crate) fn names_of_features(&self, features: &[usize]) -> String {
        let holder = |j: &usize| self.columns.iter().position(|of| of.features.contains(j));
        let columns = features.iter().map(|j| holder(j).unwrap_or(*j));
        self.names_of_columns(&columns.dedup().collect_vec())
    }
}
