//! Parquet files, by `parquet`. Each pass decodes a few rows at a time, and none is held.

use std::io::{BufReader, Read};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::Fields;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::file::reader::{ChunkReader, Length};

use super::{Format, arrow};
use crate::limits::{COLUMNS, PARQUET_CELLS, TYPED_FILE_BYTES, check, past_the_format};
use crate::source::bytes::Bytes;
use crate::source::{Batches, Codebook, Source};
use crate::words::quoted_list;
use crate::{Column, Data, Error, ReadOptions, Result};

fn damaged(error: impl std::fmt::Display) -> Error {
    Format::Parquet.refusal(error)
}

impl Length for Bytes {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for Bytes {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        let mut reader = self.clone();
        reader.position = start;
        Ok(BufReader::new(reader))
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<bytes::Bytes> {
        // A damaged file may state any length, and a short read is then an error.
        let mut bytes = vec![0; length.min(self.len as usize + 1)];
        self.get_read(start)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

/// Each column with its name, or `None` for one that holds lists. Those of a struct are `outer.inner`.
fn flattened(prefix: &str, fields: &Fields, arrays: &[ArrayRef]) -> Vec<(String, Option<Column>)> {
    let mut all = Vec::new();
    for (field, array) in fields.iter().zip(arrays) {
        let name = format!("{prefix}{}", field.name());
        match array.as_struct_opt() {
            Some(inner) => all.extend(flattened(&(name + "."), inner.fields(), inner.columns())),
            None => all.push((name, arrow::column(array))),
        }
    }
    all
}

/// The number of rows that the file states, unless it is too large.
fn count_rows(about: &ArrowReaderMetadata) -> Result<usize> {
    let groups = about.metadata().row_groups();
    let width = about.parquet_schema().num_columns();
    check(width, COLUMNS, "columns")?;
    let rows = groups.iter().map(|group| group.num_rows() as u64);
    let rows = rows.fold(0, u64::saturating_add);
    let mut sizes = groups.iter().map(|group| group.total_byte_size() as u64);
    if rows.saturating_mul(width as u64) > PARQUET_CELLS || sizes.any(|n| n > TYPED_FILE_BYTES) {
        let group = TYPED_FILE_BYTES >> 30;
        let limit = format!("{PARQUET_CELLS} cells, or {group} GiB in a row group");
        return Err(past_the_format(limit));
    }
    Ok(rows as usize)
}

/// A pass from the row `first`, with `size` rows in a batch.
fn batches(
    bytes: &Bytes,
    about: &ArrowReaderMetadata,
    first: usize,
    size: usize,
) -> Result<Batches> {
    let schema = about.parquet_schema();
    let flat = (0..schema.num_columns()).filter(|&leaf| schema.column(leaf).max_rep_level() == 0);
    let mut builder =
        ParquetRecordBatchReaderBuilder::new_with_metadata(bytes.clone(), about.clone())
            .with_projection(ProjectionMask::leaves(schema, flat))
            .with_batch_size(size);
    if first > 0 {
        builder = builder.with_offset(first);
    }
    let mut reader = Format::Parquet.guarded(|| builder.build().map_err(damaged))?;
    let mut left = count_rows(about)? - first;
    let mut next = move || match reader.next().transpose().map_err(damaged)? {
        Some(batch) if batch.num_rows() <= left => {
            left -= batch.num_rows();
            let columns = flattened("", batch.schema().fields(), batch.columns()).into_iter();
            Ok(Some(columns.filter_map(|(_, column)| column).collect()))
        }
        None if left == 0 => Ok(None),
        _ => Err(damaged("it does not have the rows that it states")),
    };
    let next = move || Format::Parquet.guarded(&mut next).transpose();
    Ok(Box::new(std::iter::from_fn(next)))
}

pub(super) fn read(bytes: &Bytes, options: &ReadOptions) -> Result<Data<'static>> {
    let about = ArrowReaderMetadata::load(bytes, Default::default()).map_err(damaged)?;
    let rows = count_rows(&about)?;
    let schema = about.schema().clone();
    let pandas = (schema.metadata().get("pandas")).and_then(|text| text.parse().ok());
    let pandas: serde_json::Value = pandas.unwrap_or_default();
    let indices = pandas["index_columns"].as_array().into_iter().flatten();
    let empty = RecordBatch::new_empty(schema.clone());
    let (mut names, mut codebooks, mut lists) = (Vec::new(), Vec::new(), Vec::new());
    for (name, column) in flattened("", schema.fields(), empty.columns()) {
        let Some(column) = column else {
            lists.push(name);
            continue;
        };
        let is_unnamed = name.starts_with("__index_level_");
        codebooks.push(Codebook {
            categorical: matches!(column, Column::Categories(_)),
            is_index: is_unnamed || indices.clone().any(|index| *index == name),
            ..Codebook::default()
        });
        names.push(if is_unnamed { String::new() } else { name });
    }
    let bytes = bytes.clone();
    let source = Source::Batches(Arc::new(move |first, n| batches(&bytes, &about, first, n)));
    let mut data = Data::new(source, names.len(), Some(names), Some(rows), options)?;
    if !lists.is_empty() {
        let lists = quoted_list(lists);
        (data.remarks).note(format!("left out the columns that hold lists: {lists}"));
    }
    Ok(data.described(codebooks))
}
