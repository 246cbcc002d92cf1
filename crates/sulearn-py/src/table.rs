//! Tables as Python hands them over.

use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use sulearn::{Points, SparsePoints};
use sulearn_table::{Column, Data, ReadOptions};

use crate::call::raise;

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

/// Compressed sparse rows.
#[derive(FromPyObject)]
pub struct Sparse<'py> {
    pub offsets: PyReadonlyArray1<'py, usize>,
    pub columns: PyReadonlyArray1<'py, u32>,
    pub values: PyReadonlyArray1<'py, f64>,
    pub width: usize,
}

#[derive(FromPyObject)]
enum Cells<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Text(Vec<Option<String>>),
    Categories {
        levels: Vec<Option<String>>,
    },
    Seconds {
        seconds: PyReadonlyArray1<'py, f64>,
        are_dates: bool,
    },
}

/// One column, unless it is `None`.
pub fn column(cells: &Bound<'_, PyAny>) -> PyResult<Option<Column>> {
    let copy = |values: PyReadonlyArray1<f64>| values.as_array().to_vec();
    Ok(cells.extract::<Option<Cells>>()?.map(|cells| match cells {
        Cells::Numbers(values) => Column::Numbers(copy(values)),
        Cells::Text(values) => Column::Text(values),
        Cells::Categories { levels } => Column::Categories(levels),
        Cells::Seconds { seconds, are_dates } if are_dates => Column::Dates(copy(seconds)),
        Cells::Seconds { seconds, .. } => Column::Durations(copy(seconds)),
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
            Body::Sparse(of) => {
                let (offsets, columns) = (of.offsets.as_slice()?, of.columns.as_slice()?);
                let points = SparsePoints::new(offsets, columns, of.values.as_slice()?, of.width);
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
