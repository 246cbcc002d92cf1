//! A table as `fit` encodes it, held in memory, for work that fits it many times.

use sulearn::{LossName, Options, Rows, SparsePoints};

use crate::cell::Cell;
use crate::columns::encoder::Encoder;
use crate::{Data, PairSet, Result, Training};

/// Encoded rows, of which only the non-zeros are stored.
#[derive(Debug, Clone, PartialEq)]
pub struct Features {
    /// The table's columns, and the features of each.
    pub columns: Vec<sulearn::Column>,
    offsets: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
    dim: usize,
}

impl Features {
    fn empty(columns: Vec<sulearn::Column>, dim: usize) -> Self {
        Self {
            columns,
            offsets: vec![0],
            indices: Vec::new(),
            values: Vec::new(),
            dim,
        }
    }

    fn push(&mut self, row: impl IntoIterator<Item = (u32, f64)>) {
        for (index, value) in row.into_iter().filter(|(_, value)| *value != 0.0) {
            self.indices.push(index);
            self.values.push(value);
        }
        self.offsets.push(self.values.len());
    }

    /// Encodes all columns but those to `ignore`.
    pub fn read(data: &Data, ignore: &[String]) -> Result<Self> {
        let width = data.names.len();
        if data.indices().is_some() {
            let entry = |(index, cell): (u32, &Cell)| match *cell {
                Cell::Number(value) if value != 0.0 => Some((index, value)),
                _ => None,
            };
            let rows: Vec<Vec<_>> = data.collect(|row| {
                Ok(Some(
                    (0..).zip(&row.cells[..width]).filter_map(entry).collect(),
                ))
            })?;
            let mut features = Self::empty(Vec::new(), width);
            rows.into_iter().for_each(|row| features.push(row));
            return Ok(features);
        }
        // The encoding depends on the table alone, so the cheapest fit will do.
        let training = Training {
            similar: Some(PairSet::Positions(&[[0, 1]])),
            ignore: ignore.to_vec(),
            ..Training::default()
        };
        let mut options = Options::default();
        (options.loss, options.prior) = (Some(LossName::Squared), Some(0.7));
        (options.lambdas, options.assess) = (vec![1.0], false);
        let encoding = crate::fit(data, &training, &options)?.0.file.encoding;
        let mut dim = 0;
        let columns = encoding.columns.iter().map(|column| {
            dim += column.kind.width();
            sulearn::Column::new(&column.name, dim - column.kind.width()..dim)
        });
        let mut features = Self::empty(columns.collect(), encoding.dim());
        Encoder::new(&encoding, data, None)?.scan(
            |_| Ok(Some(())),
            |values, _| Ok(values),
            |values| {
                for row in values.chunks_exact(dim) {
                    features.push((0..).zip(row.iter().copied()));
                }
                Ok(())
            },
        )?;
        Ok(features)
    }

    /// The rows, as the library takes them.
    pub fn rows(&self) -> Result<Rows<'_>> {
        Ok(SparsePoints::new(&self.offsets, &self.indices, &self.values, self.dim)?.into())
    }
}

/// The text of each cell of a column, or of the column at this position if it has no such name.
pub fn texts(data: &Data, name: &str, position: usize) -> Result<Vec<String>> {
    let column = match data.find(name) {
        None if position < data.names.len() => position,
        _ => data.column("label", name)?,
    };
    data.collect(|row| Ok(Some(row.cells[column].text().into_owned())))
}
