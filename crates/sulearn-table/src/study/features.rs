//! A table as `fit` encodes it, held in memory, for work that fits it many times.

use sulearn::{LossName, Options, Rows};

use crate::cell::Cell;
use crate::columns::encoder::Encoder;
use crate::source::Block;
use crate::{Data, Model, PairSet, Result, Summary, Training, features};

/// Encoded rows, of which only the non-zeros are stored.
#[derive(Debug, Clone, PartialEq)]
pub struct Features {
    /// The table's columns, and the features of each.
    pub columns: Vec<sulearn::Column>,
    values: features::Features,
}

impl Features {
    /// Encodes all columns but those to `ignore`.
    pub fn read(data: &Data, ignore: &[String]) -> Result<Self> {
        let empty = features::Features::new(data.names.len(), true);
        if data.indices().is_some() {
            let columns = Vec::new();
            let mut values = empty.clone();
            let work = |block: &Block| {
                let mut more = empty.clone();
                block.for_each_row(|row| {
                    for (column, cell) in row.cells.stored() {
                        if let Cell::Number(value) = cell {
                            more.push(column, value);
                        }
                    }
                    more.end_row();
                    Ok(())
                })?;
                Ok(more)
            };
            data.scan(work, |more| values.append(&more))?;
            return Ok(Self { columns, values });
        }
        let training = Training {
            ignore: ignore.to_vec(),
            ..Training::default()
        };
        let encoding = first_look(data, &training)?.0.file.encoding;
        let mut dim = 0;
        let columns = encoding.columns.iter().map(|column| {
            dim += column.kind.width();
            sulearn::Column::new(&column.name, dim - column.kind.width()..dim)
        });
        let columns = columns.collect();
        let mut values = features::Features::new(encoding.dim(), true);
        Encoder::new(&encoding, data, None)?.scan(
            |_| Ok(Some(())),
            |more, _| Ok(more),
            |more| values.append(&more),
        )?;
        Ok(Self { columns, values })
    }

    /// The rows, as the library takes them.
    pub fn rows(&self) -> Result<Rows<'_>> {
        self.values.rows()
    }
}

/// The cheapest fit there is. Its encoding, errors and remarks depend on the table alone.
pub(super) fn first_look(data: &Data, training: &Training) -> Result<(Model, Summary)> {
    let training = Training {
        similar: Some(PairSet::Positions(&[[0, 1]])),
        ..training.clone()
    };
    let mut options = Options::default();
    options.loss = Some(LossName::Squared);
    options.prior = Some(0.7);
    options.lambdas = vec![1e3];
    options.assess = false;
    crate::fit(data, &training, &options)
}

/// The text of each cell of a column, or of the column at this position if it has no such name.
pub fn texts(data: &Data, name: &str, position: usize) -> Result<Vec<String>> {
    let column = match data.find(name) {
        None if position < data.names.len() => position,
        _ => data.column("label", name)?,
    };
    data.collect(|row| Ok(Some(row.cells[column].text().into_owned())))
}
