//! SPSS system files, by `ambers`.

use std::io::Cursor;

use ambers::{Measure, MissingSpec, SpssMetadata, Value};
use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, DurationMicrosecondType, Float64Type, TimestampMicrosecondType,
};
use arrow_array::{Array, ArrayRef};

use super::{Codebook, Format, Table, moment};
use crate::cell::date::DAY_SECONDS;
use crate::cell::{Cell, canonical};
use crate::words::{printable, quoted};
use crate::{Error, Result};

const BATCH_ROWS: usize = 1 << 10;
/// How many of the values in a range of missing ones are kept, to be known in other files too.
const KEPT_CODES: usize = 50;

fn damaged(error: impl std::fmt::Display) -> Error {
    Format::Spss.refusal(error)
}

pub(super) fn read(contents: &[u8]) -> Result<Table> {
    // ambers takes the numbers of any file for little-endian.
    if contents.get(64..67) == Some(&[0; 3]) {
        return Err(damaged("it was written on a big-endian machine"));
    }
    let mut scanner =
        ambers::scan_sav_from_reader(Cursor::new(contents), BATCH_ROWS).map_err(damaged)?;
    let about = scanner.metadata().clone();
    let stated = about.number_rows.and_then(|rows| u64::try_from(rows).ok());
    let mut table = Table::new(about.variable_names.clone(), stated.unwrap_or(0))?;
    while let Some(batch) = scanner.next_batch().map_err(damaged)? {
        for at in 0..batch.num_rows() {
            let row = table.push_row()?;
            for (column, array) in batch.columns().iter().enumerate() {
                table.grid.set(row, column, cell(array, at))?;
            }
        }
    }
    if stated.is_some_and(|rows| rows != table.grid.lines.len() as u64) {
        return Err(damaged("it does not have the rows that it states"));
    }
    for (column, name) in about.variable_names.iter().enumerate() {
        let codebook = codebook(&about, name, &mut table, column)?;
        table.describe(
            column,
            codebook,
            about.measure(name) == Some(Measure::Ordinal),
        );
    }
    let findings = scanner.metadata().warnings.iter();
    (table.remarks.notes).extend(findings.map(|finding| printable(finding, 200)));
    if let Some(name) = &about.weight_variable {
        let note = format!(
            "the file names {} as its weight, which counts only if given as one",
            quoted(name)
        );
        table.remarks.notes.push(note);
    }
    Ok(table)
}

fn cell(array: &ArrayRef, at: usize) -> Cell<'_> {
    if array.is_null(at) {
        Cell::EMPTY
    } else if let Some(numbers) = array.as_primitive_opt::<Float64Type>() {
        Cell::Number(numbers.value(at))
    } else if let Some(days) = array.as_primitive_opt::<Date32Type>() {
        moment(f64::from(days.value(at)) * DAY_SECONDS)
    } else if let Some(micros) = array.as_primitive_opt::<TimestampMicrosecondType>() {
        moment(micros.value(at) as f64 / 1e6)
    } else if let Some(micros) = array.as_primitive_opt::<DurationMicrosecondType>() {
        Cell::Number(micros.value(at) as f64 / 1e6 / DAY_SECONDS)
    } else {
        Cell::Text(array.as_string_view().value(at))
    }
}

/// A range of missing values becomes the codes in it that are labelled or used.
fn codebook(
    about: &SpssMetadata,
    name: &str,
    table: &mut Table,
    column: usize,
) -> Result<Codebook> {
    let numeric = |(code, label): (&Value, &String)| match code {
        Value::Numeric(code) => Some((*code, canonical(label))),
        Value::String(_) => None,
    };
    let mut codebook = Codebook {
        label: canonical(about.label(name).unwrap_or("")),
        values: about
            .value_labels(name)
            .into_iter()
            .flatten()
            .filter_map(numeric)
            .collect(),
        ..Codebook::default()
    };
    for declared in about
        .variable_missing_values
        .get(name)
        .into_iter()
        .flatten()
    {
        let range = match declared {
            MissingSpec::StringValue(text) => {
                codebook.missing.push(canonical(text));
                continue;
            }
            MissingSpec::Value(code) => {
                codebook.missing.push(code.to_string());
                continue;
            }
            MissingSpec::Range { lo, hi } => *lo..=*hi,
        };
        let labelled = codebook.values.iter().map(|(code, _)| *code);
        let mut codes: Vec<_> = labelled.filter(|code| range.contains(code)).collect();
        for row in 0..table.grid.lines.len() {
            if let Cell::Number(code) = table.grid.cell(row, column)
                && range.contains(&code)
            {
                if codes.len() < KEPT_CODES && !codes.contains(&code) {
                    codes.push(code);
                }
                table.grid.set(row, column, Cell::EMPTY)?;
            }
        }
        codebook.missing.extend(codes.iter().map(f64::to_string));
    }
    Ok(codebook)
}
