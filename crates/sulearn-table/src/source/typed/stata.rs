//! Stata data sets, by `dta`.

use std::io::Cursor;

use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::long_string_table::LongStringTable;
use dta::stata::dta::value::Value;
use dta::stata::dta::value_label_table::ValueLabelTable;
use dta::stata::temporal::TemporalKind;
use encoding_rs::Encoding;

use super::{Codebook, Format, Table, moment, single};
use crate::cell::date::DAY_SECONDS;
use crate::cell::{Cell, canonical};
use crate::limits::check_columns;
use crate::{Error, Result};

/// Stata counts from 1960.
const EPOCH_SECONDS: f64 = -3653.0 * DAY_SECONDS;

fn damaged(error: impl std::fmt::Display) -> Error {
    Format::Stata.refusal(error)
}

/// Files from before Stata 14 don't name their `encoding`, and are taken as Windows-1252 without one.
pub(super) fn read(contents: &[u8], encoding: Option<&'static Encoding>) -> Result<Table> {
    let reader = encoding
        .into_iter()
        .fold(DtaReader::new(), DtaReader::encoding);
    let opened = reader
        .from_reader(Cursor::new(contents))
        .read_header()
        .map_err(damaged)?;
    check_columns(opened.header().variable_count() as usize)?;
    let mut notes = opened.read_schema().map_err(damaged)?;
    notes.skip_to_end().map_err(damaged)?;
    let mut records = notes.into_record_reader().map_err(damaged)?;
    let (variables, read_as) = (records.schema().variables().to_vec(), records.encoding());
    let names = variables.iter().map(|variable| variable.name().to_owned());
    let mut table = Table::new(names.collect(), records.header().observation_count())?;
    let kinds: Vec<_> = variables
        .iter()
        .map(|v| TemporalKind::from_format(v.format()))
        .collect();

    // Long strings and labels are stored after the rows.
    let mut long = Vec::new();
    while let Some(record) = records.read_record().map_err(damaged)? {
        let row = table.push_row()?;
        for (column, (value, kind)) in record.values().iter().zip(&kinds).enumerate() {
            if let Value::LongStringRef(reference) = value {
                long.push((row, column, *reference));
            }
            table.grid.set(row, column, cell(value, *kind))?;
        }
    }
    let (mut strings, mut labels) = (LongStringTable::for_reading(), ValueLabelTable::new());
    let mut reader = records.into_long_string_reader().map_err(damaged)?;
    reader.read_remaining_into(&mut strings).map_err(damaged)?;
    let mut reader = reader.into_value_label_reader().map_err(damaged)?;
    reader.read_remaining_into(&mut labels).map_err(damaged)?;
    for (row, column, reference) in long {
        if let Some(text) = strings
            .get(&reference)
            .as_ref()
            .and_then(|found| found.data_str(read_as))
        {
            table.grid.set(row, column, Cell::Text(&text))?;
        }
    }
    for (column, variable) in variables.iter().enumerate() {
        let entries = labels
            .get(variable.value_label_name())
            .map_or(&[][..], |set| set.entries());
        let mut codebook = Codebook {
            label: canonical(variable.label()),
            ..Codebook::default()
        };
        for entry in entries {
            // The greatest codes are those of `.` and of `.a` to `.z`.
            match canonical(entry.label()) {
                label if entry.value() > i32::MAX - 27 => codebook.missing.push(label),
                label => codebook.values.push((entry.value().into(), label)),
            }
        }
        table.describe(column, codebook, false);
    }
    if encoding.is_none() && read_as != encoding_rs::UTF_8 && !table.grid.is_ascii() {
        (table.remarks).guessed(format!("read the text as {}", read_as.name()), "encoding");
    }
    Ok(table)
}

fn cell<'a>(value: &'a Value, kind: Option<TemporalKind>) -> Cell<'a> {
    let number = match value {
        Value::Byte(value) => value.present().map(f64::from),
        Value::Int(value) => value.present().map(f64::from),
        Value::Long(value) => value.present().map(f64::from),
        Value::Float(value) if kind.is_none() => {
            return value.present().map_or(Cell::EMPTY, single);
        }
        Value::Float(value) => value.present().map(f64::from),
        Value::Double(value) => value.present(),
        Value::String(text) => return Cell::Text(text),
        Value::LongStringRef(_) => None,
    };
    number.map_or(Cell::EMPTY, |number| match kind {
        Some(TemporalKind::Date) => moment(EPOCH_SECONDS + number * DAY_SECONDS),
        Some(TemporalKind::DateTime | TemporalKind::DateTimeLeap) => {
            moment(EPOCH_SECONDS + number / 1e3)
        }
        _ => Cell::Number(number),
    })
}
