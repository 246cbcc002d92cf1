//! What ties rows to one another or to a class, as Python hands it over.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use sulearn_table::{Column, Data, PairSet, PerRow, ReadOptions, Training};

use crate::table::{Table, column};

#[derive(FromPyObject)]
pub struct Links<'py> {
    similar: Option<Pairs<'py>>,
    dissimilar: Option<Pairs<'py>>,
    weights: [Option<PyReadonlyArray1<'py, f64>>; 2],
    #[pyo3(from_py_with = column)]
    groups: Option<Column>,
    #[pyo3(from_py_with = column)]
    known_classes: Option<Column>,
}

#[derive(FromPyObject)]
enum Pairs<'py> {
    Positions(PyReadonlyArray2<'py, usize>),
    Points(Table<'py>),
    Ids(Vec<[String; 2]>),
}

impl Links<'_> {
    /// The members of the similar and the dissimilar pairs, where they are points of their own.
    pub fn points(&self, options: &ReadOptions) -> PyResult<[Option<Data<'_>>; 2]> {
        let [similar, dissimilar] = [&self.similar, &self.dissimilar].map(|pairs| match pairs {
            Some(Pairs::Points(table)) => table.open(options).map(Some),
            _ => Ok(None),
        });
        Ok([similar?, dissimilar?])
    }

    /// Adds these links, with their `points`, to the `training`.
    pub fn add_to<'a>(
        &'a self,
        training: &mut Training<'a>,
        points: &'a [Option<Data>; 2],
    ) -> PyResult<()> {
        let pairs = |given: &'a Option<Pairs>, points: &'a Option<Data>| -> PyResult<_> {
            Ok(match given {
                Some(Pairs::Positions(rows)) => {
                    Some(PairSet::Positions(rows.as_slice()?.as_chunks().0))
                }
                Some(Pairs::Ids(ids)) => Some(PairSet::Ids(ids)),
                _ => points.as_ref().map(PairSet::Points),
            })
        };
        training.similar = pairs(&self.similar, &points[0])?;
        training.dissimilar = pairs(&self.dissimilar, &points[1])?;
        for (weights, given) in training.pair_weights.iter_mut().zip(&self.weights) {
            *weights = given.as_ref().map(|own| own.as_slice()).transpose()?;
        }
        let values = |given: &'a Option<Column>| given.as_ref().map(PerRow::Values);
        training.group = values(&self.groups).or(training.group.take());
        training.known_column = values(&self.known_classes).or(training.known_column.take());
        Ok(())
    }
}
