//! Tables, and what ties their rows to one another or to a class, as Python hands them over.

use std::collections::HashMap;

use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use sulearn::{Points, SparsePoints, Sums};
use sulearn_table::{Column, Data, PairSet, PerRow, ReadOptions, Training, Weights};

use crate::call::{Call, parse, raise};
use crate::sums::Subsample;

pub type Floats<'py> = PyReadonlyArray1<'py, f64>;
/// Compressed sparse rows: offsets, columns, values and the width.
pub type Sparse<'py> = (
    PyReadonlyArray1<'py, usize>,
    PyReadonlyArray1<'py, u32>,
    Floats<'py>,
    usize,
);

#[derive(FromPyObject)]
pub struct Table<'py> {
    names: Option<Vec<String>>,
    body: Body<'py>,
}

#[derive(FromPyObject)]
enum Body<'py> {
    Matrix(PyReadonlyArray2<'py, f64>),
    Sparse(Sparse<'py>),
    Columns(Vec<Bound<'py, PyAny>>),
}

/// One column, which comes as a dict of its kind and its values, unless it is `None`.
fn column(cells: &Bound<'_, PyAny>) -> PyResult<Option<Column>> {
    let items = cells.extract::<Option<HashMap<String, Bound<PyAny>>>>()?;
    let Some((kind, values)) = items.into_iter().flatten().next() else {
        return Ok(None);
    };
    let numbers = || values.extract().map(|own: Floats| own.as_array().to_vec());
    Ok(Some(match kind.as_str() {
        "levels" => Column::Categories(values.extract()?),
        "text" => Column::Text(values.extract()?),
        "dates" => Column::Dates(numbers()?),
        "durations" => Column::Durations(numbers()?),
        _ => Column::Numbers(numbers()?),
    }))
}

/// A view of a matrix, which must be in row-major order.
pub fn points<'a>(matrix: &'a PyReadonlyArray2<'_, f64>) -> PyResult<Points<'a>> {
    // `as_slice` would also take column-major order.
    assert!(matrix.is_c_contiguous());
    Points::new(matrix.as_slice()?, matrix.shape()[1]).map_err(raise)
}

impl Table<'_> {
    /// A matrix stays in Python's own memory.
    pub fn open(&self, options: &ReadOptions) -> PyResult<Data<'_>> {
        let names = self.names.clone();
        let data = match &self.body {
            Body::Matrix(matrix) => Data::from_matrix(points(matrix)?, names, options),
            Body::Sparse((offsets, columns, values, width)) => {
                let (offsets, columns) = (offsets.as_slice()?, columns.as_slice()?);
                let points = SparsePoints::new(offsets, columns, values.as_slice()?, *width);
                Data::sparse(points.map_err(raise)?, names, options)
            }
            Body::Columns(columns) => {
                let mut named = Vec::new();
                for (name, cells) in names.into_iter().flatten().zip(columns) {
                    cells.py().check_signals()?;
                    named.extend(column(cells)?.map(|column| (name, column)));
                }
                Data::from_columns(named, options)
            }
        };
        data.map_err(raise)
    }
}

#[derive(FromPyObject)]
enum Pairs<'py> {
    Positions(PyReadonlyArray2<'py, usize>),
    Points(Table<'py>),
    Ids(Vec<[String; 2]>),
}

/// A table and its supervision. Of each two, the first is for the similar pairs.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Inputs<'py> {
    table: Table<'py>,
    pairs: [Option<Pairs<'py>>; 2],
    pair_weights: [Option<Floats<'py>>; 2],
    #[pyo3(from_py_with = column)]
    groups: Option<Column>,
    #[pyo3(from_py_with = column)]
    known_classes: Option<Column>,
    sample_weight: Option<Floats<'py>>,
    sums: Option<String>,
    subsample: Option<Bound<'py, Subsample>>,
}

fn slice<'a>(values: &'a Option<Floats>) -> PyResult<Option<&'a [f64]>> {
    Ok(values.as_ref().map(|own| own.as_slice()).transpose()?)
}

impl Inputs<'_> {
    /// Gives `work` the table, and the `call`'s training with this supervision added.
    pub fn with<T>(
        &self,
        call: &Call,
        work: impl FnOnce(&Data, Training) -> PyResult<T>,
    ) -> PyResult<T> {
        let data = self.table.open(&call.reading)?;
        let sums: Option<Sums> = self.sums.as_deref().map(parse).transpose()?;
        let mut members = [None, None];
        let mut sets = [None, None];
        for ((pairs, members), set) in self.pairs.iter().zip(&mut members).zip(&mut sets) {
            *set = Some(match pairs {
                Some(Pairs::Positions(rows)) => PairSet::Positions(rows.as_slice()?.as_chunks().0),
                Some(Pairs::Points(table)) => {
                    PairSet::Points(members.insert(table.open(&call.reading)?))
                }
                Some(Pairs::Ids(ids)) => PairSet::Ids(ids),
                None => continue,
            });
        }
        let mut training = call.settings.training.clone();
        [training.similar, training.dissimilar] = sets;
        training.pair_weights = [slice(&self.pair_weights[0])?, slice(&self.pair_weights[1])?];
        training.group = (self.groups.as_ref().map(PerRow::Values)).or(training.group);
        training.known_column =
            (self.known_classes.as_ref().map(PerRow::Values)).or(training.known_column);
        training.weights = (slice(&self.sample_weight)?.map(Weights::Values)).or(training.weights);
        training.sums = sums.as_ref();
        training.subsample = self.subsample.as_ref().map(|part| &part.get().0);
        work(&data, training)
    }
}
