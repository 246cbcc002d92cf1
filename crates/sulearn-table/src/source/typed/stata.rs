//! Stata data sets, by `dta`.

use std::io::{self, Read};

use dta::stata::dta::byte_order::ByteOrder;
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::long_string_table::LongStringTable;
use dta::stata::dta::release::Release;
use dta::stata::dta::value::Value;
use dta::stata::dta::value_label_table::ValueLabelTable;
use dta::stata::temporal::TemporalKind;
use encoding_rs::Encoding;

use super::{Codebook, Format, Table, moment, single};
use crate::cell::date::DAY_SECONDS;
use crate::cell::{Cell, canonical};
use crate::limits::{check_columns, check_grid};
use crate::{Error, Result};

/// Stata counts from 1960.
const EPOCH_SECONDS: f64 = -3653.0 * DAY_SECONDS;

/// A value label counts as this many cells towards the limit.
const LABEL_CELLS: usize = 32;

fn damaged(error: impl std::fmt::Display) -> Error {
    Format::Stata.refusal(error)
}

/// What is left of the file, which can be looked at while the crate reads it.
struct Rest<'a>(std::cell::Cell<&'a [u8]>);

impl Read for &Rest<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut rest = self.0.get();
        let count = rest.read(buffer);
        self.0.set(rest);
        count
    }
}

/// The sections whose entries state their own lengths.
#[derive(Clone, Copy)]
enum Section {
    Notes,
    LongStrings,
    Labels,
}

impl Rest<'_> {
    /// Refuses an entry of the next section that is longer than the file. The crate would first
    /// clear that much memory, up to 4 GiB.
    fn check(&self, section: Section, release: Release, order: ByteOrder) -> Result<()> {
        let (is_xml, is_recent) = (release.is_xml_like(), release > Release::V117);
        let name = if is_recent {
            129
        } else if release >= Release::V110 {
            33
        } else {
            9
        };
        // What opens the section and an entry, and an entry's other bytes before and after its length.
        let (opening, tag, before, after): (&[u8], &[u8], _, _) = match section {
            Section::Notes if is_xml => (b"<characteristics>", b"<ch>", 0, 5),
            Section::Notes if release >= Release::V110 => (b"", b"", 1, 0),
            Section::LongStrings if is_xml => {
                (b"<strls>", b"GSO", if is_recent { 13 } else { 9 }, 0)
            }
            Section::Labels if is_xml => (b"<value_labels>", b"<lbl>", 0, name + 9),
            Section::Labels if release >= Release::V108 => (b"", b"", 0, name + 3),
            _ => return Ok(()),
        };
        let mut rest = self.0.get().strip_prefix(opening).unwrap_or_default();
        while let Some(entry) = rest.strip_prefix(tag)
            // Old notes end with one of the kind 0.
            && !(before == 1 && entry.starts_with(&[0]))
            && let Some((&length, tail)) = entry.get(before..).and_then(<[u8]>::split_first_chunk)
        {
            let length = match order {
                ByteOrder::BigEndian => u32::from_be_bytes(length),
                ByteOrder::LittleEndian => u32::from_le_bytes(length),
            };
            let tail = tail
                .get(length as usize..)
                .ok_or_else(|| damaged("a part of it is cut short"))?;
            rest = tail.get(after..).unwrap_or_default();
        }
        Ok(())
    }
}

/// Files from before Stata 14 don't name their `encoding`, and are taken as Windows-1252 without one.
pub(super) fn read(contents: &[u8], encoding: Option<&'static Encoding>) -> Result<Table> {
    let reader = encoding
        .into_iter()
        .fold(DtaReader::new(), DtaReader::encoding);
    let rest = Rest(contents.into());
    let opened = reader.from_reader(&rest).read_header().map_err(damaged)?;
    check_columns(opened.header().variable_count() as usize)?;
    let (release, order) = (opened.header().release(), opened.header().byte_order());
    let mut notes = opened.read_schema().map_err(damaged)?;
    rest.check(Section::Notes, release, order)?;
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
    rest.check(Section::LongStrings, release, order)?;
    reader.read_remaining_into(&mut strings).map_err(damaged)?;
    let mut reader = reader.into_value_label_reader().map_err(damaged)?;
    rest.check(Section::Labels, release, order)?;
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
    let (mut count, mut text) = (0, 0);
    for (column, variable) in variables.iter().enumerate() {
        let entries = labels
            .get(variable.value_label_name())
            .map_or(&[][..], |set| set.entries());
        // Any number of columns may share one long list of labels, and each gets a copy.
        count += entries.len();
        text += entries
            .iter()
            .map(|entry| entry.label().len())
            .sum::<usize>();
        check_grid(count * LABEL_CELLS, text)?;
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
