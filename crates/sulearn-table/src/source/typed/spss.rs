//! SPSS system files, by `ambers`.

use std::io::Cursor;
use std::ops::RangeInclusive;

use ambers::{Measure, MissingSpec, SpssMetadata, Value};
use encoding_rs::Encoding;
use itertools::Itertools;
use memchr::memmem;

use super::{Codebook, Format, arrow, check_shape, is_all_labelled};
use crate::cell::{Code, DAY_SECONDS, canonical};
use crate::limits::check_grid;
use crate::source::text::undecodable;
use crate::words::printable;
use crate::{Column, Data, Error, ReadOptions, Result};

const BATCH_ROWS: usize = 1 << 10;
/// How many of the values in a range of missing ones are kept, to be known in other files too.
const KEPT_CODES: usize = 50;
/// SPSS counts from 14 October 1582.
const EPOCH_SECONDS: f64 = -141_428.0 * DAY_SECONDS;
const HEADER_BYTES: usize = 176;

fn damaged(error: impl std::fmt::Display) -> Error {
    Format::Spss.refusal(error)
}

/// Has the file name another encoding, since ambers takes none from its caller.
fn relabel(contents: &mut Vec<u8>, encoding: &'static Encoding) -> Result<()> {
    let opening = [7, 20, 1].map(i32::to_le_bytes).concat();
    let stated = memmem::find(contents, &opening).and_then(|at| {
        let length = u32::from_le_bytes(*contents.get(at + 12..)?.first_chunk()?) as usize;
        Some((at, contents.get(at + 16..)?.get(..length)?))
    });
    let (at, length) = match stated {
        Some((_, name)) if Encoding::for_label(name) == Some(encoding) => return Ok(()),
        // Its parts are found by their offsets, which must not move.
        _ if contents.starts_with(b"$FL3") => {
            return Err(damaged("a .zsav keeps the encoding that it names"));
        }
        Some((at, name)) => (at, 16 + name.len()),
        None => (HEADER_BYTES.min(contents.len()), 0),
    };
    let name = encoding.name().as_bytes();
    let record = [&opening[..], &(name.len() as u32).to_le_bytes(), name].concat();
    contents.splice(at..at + length, record);
    Ok(())
}

pub(super) fn read(
    mut contents: Vec<u8>,
    encoding: Option<&'static Encoding>,
    options: &ReadOptions,
) -> Result<Data<'static>> {
    // ambers takes the numbers of any file for little-endian.
    if contents.get(64..67) == Some(&[0; 3]) {
        return Err(damaged("it was written on a big-endian machine"));
    }
    encoding.map_or(Ok(()), |encoding| relabel(&mut contents, encoding))?;
    let scanner = ambers::scan_sav_from_reader(Cursor::new(&contents), BATCH_ROWS);
    let mut scanner = scanner.map_err(damaged)?;
    let about = scanner.metadata().clone();
    let stated = about.number_rows.and_then(|rows| u64::try_from(rows).ok());
    check_shape(about.variable_names.len(), stated.unwrap_or(0))?;
    let mut columns = vec![Column::Numbers(Vec::new()); about.variable_names.len()];
    let (mut rows, mut bytes) = (0, 0);
    while let Some(batch) = scanner.next_batch().map_err(damaged)? {
        (options.monitor).poll("reading", rows, rows.max(stated.unwrap_or(0) as usize))?;
        rows += batch.num_rows();
        bytes += batch.get_array_memory_size();
        let cells = rows * columns.len();
        check_grid(cells, bytes.saturating_sub(32 * cells))?;
        for (column, array) in columns.iter_mut().zip(batch.columns()) {
            let more = arrow::column(array).ok_or_else(|| damaged("a type is unknown"))?;
            match (column, more) {
                (Column::Text(all), Column::Text(more)) => all.extend(more),
                (Column::Numbers(all), Column::Numbers(more))
                | (Column::Dates(all), Column::Dates(more))
                | (Column::Durations(all), Column::Durations(more)) => all.extend(more),
                (empty, first) => *empty = first,
            }
        }
    }
    if stated.is_some_and(|stated| stated != rows as u64) {
        return Err(damaged("it does not have the rows that it states"));
    }
    let codebooks: Vec<_> = (about.variable_names.iter().zip(&mut columns))
        .map(|(name, column)| codebook(&about, name, column))
        .collect();
    let has_replacements = || memmem::find(&contents, "\u{fffd}".as_bytes()).is_some();
    if lost_letters(&columns, &codebooks) && !has_replacements() {
        return Err(undecodable(&about.file_encoding));
    }
    let columns = about.variable_names.into_iter().zip(columns).collect();
    let mut data = Data::from_columns(columns, options)?.described(codebooks);
    for finding in &scanner.metadata().warnings {
        data.remarks.note(printable(finding, 200));
    }
    Ok(data)
}

/// Whether the decoder replaced bytes. SPSS cuts long text in the middle of a letter, so a last
/// letter may be lost where other letters show that the encoding is right.
fn lost_letters(columns: &[Column], codebooks: &[Codebook]) -> bool {
    let cells = columns.iter().flat_map(|column| match column {
        Column::Text(texts) => &texts[..],
        _ => &[],
    });
    let labels = codebooks.iter().flat_map(|book| &book.values);
    let (mut is_cut, mut has_letters) = (false, false);
    for text in cells.flatten().chain(labels.map(|(_, label)| label)) {
        let whole = text.strip_suffix('\u{fffd}').unwrap_or(text);
        if whole.contains('\u{fffd}') {
            return true;
        }
        is_cut |= whole.len() < text.len();
        has_letters |= !whole.is_ascii();
    }
    is_cut && !has_letters
}

/// Empties the column's cells that are declared missing. A range of such values becomes the codes
/// in it that are labelled or used.
fn codebook(about: &SpssMetadata, name: &str, column: &mut Column) -> Codebook {
    let entry = |(code, label): (&Value, &String)| match code {
        Value::Numeric(code) => (Code::Number(*code), canonical(label)),
        Value::String(code) => (Code::Text(canonical(code)), canonical(label)),
    };
    let labels = about.value_labels(name).into_iter().flatten();
    let mut book = Codebook {
        label: canonical(about.label(name).unwrap_or("")),
        values: labels.map(entry).collect(),
        is_weight: about.weight_variable.as_deref() == Some(name),
        ..Codebook::default()
    };
    let declared = about.variable_missing_values.get(name);
    for declared in declared.into_iter().flatten() {
        let range = match declared {
            MissingSpec::StringValue(text) => {
                book.missing.push(canonical(text));
                continue;
            }
            MissingSpec::Value(code) => *code..=*code,
            MissingSpec::Range { lo, hi } => *lo..=*hi,
        };
        let mut spellings = empty_cells(column, &range);
        if let Column::Numbers(_) = column {
            let is_inside = |code: &&Code| matches!(code, Code::Number(x) if range.contains(x));
            let labelled = book.values.iter().map(|(code, _)| code).filter(is_inside);
            book.missing.extend(labelled.map(Code::text));
            spellings.extend((range.start() == range.end()).then(|| range.start().to_string()));
        }
        spellings.retain(|spelling| !book.missing.contains(spelling));
        (book.missing).extend(spellings.into_iter().sorted().dedup().take(KEPT_CODES));
    }
    let is_ordinal = about.measure(name) == Some(Measure::Ordinal);
    book.categorical = !is_ordinal && is_all_labelled(column, &book);
    book
}

/// Empties the cells whose values, as SPSS stores them, lie in a range. Returns what they held.
fn empty_cells(column: &mut Column, range: &RangeInclusive<f64>) -> Vec<String> {
    let whole = column.clone();
    let (values, epoch) = match column {
        Column::Numbers(values) | Column::Durations(values) => (values, 0.0),
        Column::Dates(values) => (values, EPOCH_SECONDS),
        _ => return Vec::new(),
    };
    let inside = (values.iter_mut().enumerate()).filter(|(_, x)| range.contains(&(**x - epoch)));
    let empty = |(row, value): (usize, &mut f64)| {
        *value = f64::NAN;
        whole.cell(row).typed().into_owned()
    };
    inside.map(empty).collect()
}
