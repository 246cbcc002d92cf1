//! Tables held in memory, for the demo and the experiments, which fit them many times.

use sulearn::{Column, Options, Points, Rows};

use super::labels::{Labeling, Labels};
use crate::cell::Cell;
use crate::fit::encode;
use crate::limits::check_matrix;
use crate::{Data, Result, Training, features};

/// Encoded rows, of which only the non-zeros are stored.
#[derive(Debug, Clone, PartialEq)]
pub struct Features {
    /// The table's columns, and the features of each.
    pub columns: Vec<Column>,
    values: features::Features,
}

impl Features {
    /// Encodes all columns but those to `ignore`, as `fit` does. A LIBSVM file is taken as it stands.
    pub fn read(data: &Data, ignore: &[String]) -> Result<Self> {
        if data.indices().is_none() {
            let training = Training {
                ignore: ignore.to_vec(),
                ..Training::default()
            };
            let (values, options, _) = encode(data, &training, &Options::default())?;
            return Ok(Self {
                columns: options.columns,
                values: features::Features::of(values.rows()?, 0..values.len(), true),
            });
        }
        let number = |(column, cell): (usize, Cell)| match cell {
            Cell::Number(value) => Some((column, value)),
            _ => None,
        };
        let rows = data.collect(|row| Ok(Some(Vec::from_iter(row.stored().filter_map(number)))))?;
        let mut values = features::Features::new(data.names.len(), true);
        for row in rows {
            (row.into_iter()).for_each(|(column, value)| values.push(column, value));
            values.end_row();
        }
        let columns = Vec::new();
        Ok(Self { columns, values })
    }

    /// The rows, as the library takes them.
    pub fn rows(&self) -> Result<Rows<'_>> {
        self.values.rows()
    }
}

/// The text of each cell of a column, or of the column at this position if it has no such name.
pub fn texts(data: &Data, name: &str, position: usize) -> Result<Vec<String>> {
    let column = match data.find(name) {
        None if position < data.names.len() => position,
        _ => data.column("label", name)?,
    };
    data.collect(|row| Ok(Some(row.cell(column).text().into_owned())))
}

/// Labelled data as a dense matrix.
#[derive(Debug, Clone, PartialEq)]
pub struct Labeled {
    /// The features, row after row.
    pub values: Vec<f64>,
    /// The number of features in a row.
    pub dim: usize,
    /// Whether each row has the positive label: 1 against −1 or 0, and otherwise the commoner.
    pub labels: Vec<bool>,
}

impl Labeled {
    /// The [`Features`] of the rows that have one of two labels.
    pub fn read(data: &Data, labeling: &Labeling) -> Result<Self> {
        let labels = Labels::new(data, labeling, &[], 2)?;
        let kept = data.collect(|row| Ok(labels.of(&row).map(|class| (row.index, class == 0))))?;
        let (rows, is_positive): (Vec<_>, _) = kept.into_iter().unzip();
        let all = Features::read(data, &[labels.name])?.values;
        check_matrix(rows.len(), all.dim()).map_err(|error| data.blame(error))?;
        Ok(Self {
            values: features::Features::of(all.rows()?, rows, false).values,
            dim: all.dim(),
            labels: is_positive,
        })
    }

    /// The features, as the library takes them. Panics if there are no columns, which reading refuses.
    pub fn points(&self) -> Points<'_> {
        Points::new(&self.values, self.dim).expect("there are columns")
    }

    /// These rows, in this order.
    pub fn select(&self, rows: &[usize]) -> Self {
        let values: Vec<_> = rows.iter().map(|&row| self.points().row(row)).collect();
        Self {
            values: values.concat(),
            dim: self.dim,
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
        }
    }
}
