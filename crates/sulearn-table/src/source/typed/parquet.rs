//! Parquet files, by `parquet`, a column at a time.

use parquet::basic::{LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;

use super::{Format, Table, moment, single};
use crate::cell::Cell;
use crate::cell::date::DAY_SECONDS;
use crate::limits::{TYPED_FILE_BYTES, too_large};
use crate::words::{listed, quoted};
use crate::{Error, Result};

/// Longer integers are kept as text, since they may be ids.
const EXACT: u64 = 1 << 53;

fn damaged(error: impl std::fmt::Display) -> Error {
    Format::Parquet.refusal(error)
}

pub(super) fn read(contents: Vec<u8>) -> Result<Table> {
    let file = SerializedFileReader::new(bytes::Bytes::from(contents)).map_err(damaged)?;
    let (about, groups) = (
        file.metadata().file_metadata(),
        file.metadata().row_groups(),
    );
    let total = |size: fn(&_) -> i64| {
        groups
            .iter()
            .fold(0, |sum: u64, g| sum.saturating_add(size(g) as u64))
    };
    if total(|group| group.total_byte_size()) > TYPED_FILE_BYTES {
        let limit = TYPED_FILE_BYTES >> 30;
        return Err(too_large(format!(
            "it unpacks to more than the limit of {limit} GiB; save it as CSV"
        )));
    }
    let all = about.schema_descr().columns().iter().enumerate();
    let (flat, lists): (Vec<_>, Vec<_>) = all.partition(|(_, column)| column.max_rep_level() == 0);
    let name = |(_, column): &(usize, &ColumnDescPtr)| match column.path().string() {
        // pandas' own row numbers.
        name if name.starts_with("__index_level_") => String::new(),
        name => name,
    };
    let mut table = Table::new(
        flat.iter().map(name).collect(),
        total(|group| group.num_rows()),
    )?;
    if !lists.is_empty() {
        let names = listed(
            lists
                .iter()
                .map(|(_, column)| quoted(&column.path().parts()[0])),
        );
        (table.remarks.notes).push(format!("left out the columns that hold lists: {names}"));
    }
    for (at, group) in groups.iter().enumerate() {
        // Before room is made for them.
        let is_whole = |&(leaf, _): &(usize, _)| {
            (group.columns().get(leaf)).is_some_and(|c| c.num_values() == group.num_rows())
        };
        if !flat.iter().all(is_whole) {
            return Err(damaged("it does not have the rows that it states"));
        }
        let (reader, first) = (
            file.get_row_group(at).map_err(damaged)?,
            table.grid.lines.len(),
        );
        (0..group.num_rows()).try_for_each(|_| table.push_row().map(drop))?;
        for (column, &(leaf, kind)) in flat.iter().enumerate() {
            let mut chunk = Chunk {
                table: &mut table,
                kind,
                first,
                column,
            };
            chunk.read(reader.get_column_reader(leaf).map_err(damaged)?)?;
        }
    }
    Ok(table)
}

/// One column of the group of rows that ends the table so far.
struct Chunk<'a> {
    table: &'a mut Table,
    kind: &'a ColumnDescPtr,
    first: usize,
    column: usize,
}

impl Chunk<'_> {
    fn read(&mut self, reader: ColumnReader) -> Result<()> {
        let kind = self.kind;
        let bytes = |value: ByteArray| Field::convert_byte_array(kind, value).map_err(damaged);
        match reader {
            ColumnReader::BoolColumnReader(r) => self.fill(r, |x| Ok(Field::Bool(x))),
            ColumnReader::Int32ColumnReader(r) => self.fill(r, |x| {
                Ok(time(kind, x.into()).unwrap_or_else(|| Field::convert_int32(kind, x)))
            }),
            ColumnReader::Int64ColumnReader(r) => self.fill(r, |x| {
                Ok(time(kind, x).unwrap_or_else(|| Field::convert_int64(kind, x)))
            }),
            ColumnReader::Int96ColumnReader(r) => {
                self.fill(r, |x| Ok(Field::convert_int96(kind, x)))
            }
            ColumnReader::FloatColumnReader(r) => self.fill(r, |x| Ok(Field::Float(x))),
            ColumnReader::DoubleColumnReader(r) => self.fill(r, |x| Ok(Field::Double(x))),
            ColumnReader::ByteArrayColumnReader(r) => self.fill(r, bytes),
            ColumnReader::FixedLenByteArrayColumnReader(r) => self.fill(r, |x| bytes(x.into())),
        }
    }

    fn fill<T: DataType>(
        &mut self,
        mut reader: ColumnReaderImpl<T>,
        field: impl Fn(T::T) -> Result<Field>,
    ) -> Result<()> {
        let rows = self.first..self.table.grid.lines.len();
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        let read = reader.read_records(rows.len(), Some(&mut levels), None, &mut values);
        if read.map_err(damaged)?.0 != rows.len() {
            return Err(damaged("a column is cut short"));
        }
        // Nulls have no value, and a lower level. A column that allows none has no levels.
        let full = self.kind.max_def_level();
        let present = rows.filter(|row| {
            levels
                .get(row - self.first)
                .is_none_or(|&level| level == full)
        });
        for (row, value) in present.zip(values) {
            let (field, mut text) = (field(value)?, String::new());
            self.table
                .grid
                .set(row, self.column, cell(&field, &mut text))?;
        }
        Ok(())
    }
}

/// A time in any unit, with or without a zone. The crate's own conversion knows only some.
fn time(kind: &ColumnDescPtr, value: i64) -> Option<Field> {
    let micros = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => value.saturating_mul(1000),
        TimeUnit::MICROS => value,
        TimeUnit::NANOS => value / 1000,
    };
    match kind.logical_type_ref()? {
        LogicalType::Timestamp(time) => Some(Field::TimestampMicros(micros(&time.unit))),
        LogicalType::Time(time) => Some(Field::TimeMicros(micros(&time.unit))),
        _ => None,
    }
}

/// `text` is room for what has to be spelled out.
fn cell<'a>(field: &'a Field, text: &'a mut String) -> Cell<'a> {
    match *field {
        Field::Null => Cell::EMPTY,
        Field::Int(x) => Cell::Number(x.into()),
        Field::Long(x) if x.unsigned_abs() < EXACT => Cell::Number(x as f64),
        Field::Float(x) => single(x),
        Field::Double(x) => Cell::Number(x),
        Field::Str(ref words) => Cell::Text(words),
        Field::Date(days) => moment(f64::from(days) * DAY_SECONDS),
        Field::TimestampMillis(x) => moment(x as f64 / 1e3),
        Field::TimestampMicros(x) => moment(x as f64 / 1e6),
        Field::TimeMillis(x) => Cell::Number(f64::from(x) / 1e3 / DAY_SECONDS),
        Field::TimeMicros(x) => Cell::Number(x as f64 / 1e6 / DAY_SECONDS),
        Field::Bytes(ref bytes) if let Ok(words) = bytes.as_utf8() => Cell::Text(words),
        // Truth values, decimals and the other integers print as a CSV file would hold them.
        _ => {
            *text = field.to_string();
            Cell::Text(text)
        }
    }
}
