//! Stata data sets, by `dta`.

use std::io::{self, Read};

use chrono::NaiveDate;
use dta::stata::dta::byte_order::ByteOrder;
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::long_string_table::LongStringTable;
use dta::stata::dta::release::Release;
use dta::stata::dta::value::Value;
use dta::stata::dta::value_label_table::ValueLabelTable;
use dta::stata::dta::variable_type::VariableType;
use dta::stata::temporal::TemporalKind;
use encoding_rs::Encoding;

use super::{Codebook, Format, check_shape, is_all_labelled, single};
use crate::cell::{Code, DAY_SECONDS, canonical};
use crate::limits::check_grid;
use crate::source::text::undecodable;
use crate::{Column, Data, Error, ReadOptions, Result};

/// Stata counts from 1960.
const EPOCH_SECONDS: f64 = -3653.0 * DAY_SECONDS;

/// A value label counts as this many cells towards the limit.
const LABEL_CELLS: usize = 32;

fn damaged(error: impl std::fmt::Display) -> Error {
    match error.to_string() {
        text if text.to_lowercase().contains("encoding") => undecodable("in the encoding assumed"),
        text => Format::Stata.refusal(text),
    }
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
        let name = match release {
            _ if is_recent => 129,
            _ if release >= Release::V110 => 33,
            _ => 9,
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
            let tail = (tail.get(length as usize..))
                .ok_or_else(|| damaged("a part of it is cut short"))?;
            rest = tail.get(after..).unwrap_or_default();
        }
        Ok(())
    }
}

/// Files from before Stata 14 don't name their `encoding`, and are taken as Windows-1252 without one.
pub(super) fn read(
    contents: &[u8],
    encoding: Option<&'static Encoding>,
    options: &ReadOptions,
) -> Result<Data<'static>> {
    let reader = (encoding.into_iter()).fold(DtaReader::new(), DtaReader::encoding);
    let rest = Rest(contents.into());
    let opened = reader.from_reader(&rest).read_header().map_err(damaged)?;
    let header = opened.header();
    check_shape(header.variable_count() as usize, header.observation_count())?;
    let (release, order) = (header.release(), header.byte_order());
    let mut notes = opened.read_schema().map_err(damaged)?;
    rest.check(Section::Notes, release, order)?;
    notes.skip_to_end().map_err(damaged)?;
    let mut records = notes.into_record_reader().map_err(damaged)?;
    let (variables, read_as) = (records.schema().variables().to_vec(), records.encoding());
    // A minus sign only aligns a column to the left.
    let kinds: Vec<_> = (variables.iter())
        .map(|variable| TemporalKind::from_format(&variable.format().replacen("%-", "%", 1)))
        .collect();
    let mut columns: Vec<_> = (variables.iter().zip(&kinds))
        .map(|(variable, kind)| match (variable.variable_type(), kind) {
            (VariableType::FixedString(_) | VariableType::LongString, _) => {
                Column::Text(Vec::new())
            }
            (_, Some(_)) => Column::Dates(Vec::new()),
            (_, None) => Column::Numbers(Vec::new()),
        })
        .collect();

    // Long strings and labels are stored after the rows.
    let (mut long, mut text) = (Vec::new(), 0);
    while let Some(record) = records.read_record().map_err(damaged)? {
        let done = contents.len() - rest.0.get().len();
        options.monitor.poll("reading", done, contents.len())?;
        for (at, value) in record.values().iter().enumerate() {
            match (&mut columns[at], value) {
                (Column::Text(texts), Value::String(own)) => texts.push(Some(own.to_string())),
                (Column::Text(texts), Value::LongStringRef(reference)) => {
                    long.push((texts.len(), at, *reference));
                    texts.push(None);
                }
                (Column::Numbers(values) | Column::Dates(values), _) => {
                    values.push(number(value, kinds[at]).unwrap_or(f64::NAN))
                }
                _ => return Err(damaged("a value has another type than its column")),
            }
        }
    }
    let (mut strings, mut labels) = (LongStringTable::for_reading(), ValueLabelTable::new());
    let mut reader = records.into_long_string_reader().map_err(damaged)?;
    rest.check(Section::LongStrings, release, order)?;
    reader.read_remaining_into(&mut strings).map_err(damaged)?;
    let mut reader = reader.into_value_label_reader().map_err(damaged)?;
    rest.check(Section::Labels, release, order)?;
    reader.read_remaining_into(&mut labels).map_err(damaged)?;
    for (row, at, reference) in long {
        if let (Some(found), Column::Text(texts)) = (strings.get(&reference), &mut columns[at]) {
            let own = (found.data_str(read_as)).ok_or_else(|| undecodable(read_as.name()))?;
            text += own.len();
            check_grid(0, text)?;
            texts[row] = Some(own.into_owned());
        }
    }
    let (mut count, mut codebooks) = (0, Vec::new());
    for (variable, column) in variables.iter().zip(&columns) {
        let set = labels.get(variable.value_label_name());
        let entries = set.map_or(&[][..], |set| set.entries());
        // Any number of columns may share one long list of labels, and each gets a copy.
        count += entries.len();
        (entries.iter()).for_each(|entry| text += entry.label().len());
        check_grid(count * LABEL_CELLS, text)?;
        let mut book = Codebook {
            label: canonical(variable.label()),
            ..Codebook::default()
        };
        for entry in entries {
            // The greatest codes are those of `.` and of `.a` to `.z`.
            let (code, label) = (entry.value(), canonical(entry.label()));
            match code > i32::MAX - 27 {
                true => book.missing.push(label),
                false => book.values.push((Code::Number(code.into()), label)),
            }
        }
        book.categorical = is_all_labelled(column, &book);
        codebooks.push(book);
    }
    let has_letters = columns.iter().any(|column| match column {
        Column::Text(all) => !all.iter().flatten().all(|text| text.is_ascii()),
        _ => false,
    });
    let names = variables.iter().map(|variable| variable.name().to_owned());
    let mut data = Data::from_columns(names.zip(columns).collect(), options)?;
    if encoding.is_none() && read_as != encoding_rs::UTF_8 && has_letters {
        (data.remarks).guessed(format!("read the text as {}", read_as.name()), "encoding");
    }
    Ok(data.described(codebooks))
}

/// A number or, under a format for dates, the seconds since 1970 at which its period begins.
fn number(value: &Value, kind: Option<TemporalKind>) -> Option<f64> {
    let number = match value {
        Value::Byte(value) => value.present()?.into(),
        Value::Int(value) => value.present()?.into(),
        Value::Long(value) => value.present()?.into(),
        Value::Float(value) => single(value.present()?),
        Value::Double(value) => value.present()?,
        Value::String(_) | Value::LongStringRef(_) => return None,
    };
    let period = |first_year: i32, per_year: i32, months: i32, days: i32| {
        let year = (number as i32).div_euclid(per_year);
        let part = (number as i32).rem_euclid(per_year);
        let start = NaiveDate::from_ymd_opt(first_year + year, (1 + part * months) as u32, 1)?;
        Some(f64::from(start.to_epoch_days() + part * days) * DAY_SECONDS)
    };
    match kind {
        None => Some(number),
        Some(TemporalKind::Date) => Some(EPOCH_SECONDS + number * DAY_SECONDS),
        Some(TemporalKind::Week) => period(1960, 52, 0, 7),
        Some(TemporalKind::Month) => period(1960, 12, 1, 0),
        Some(TemporalKind::Quarter) => period(1960, 4, 3, 0),
        Some(TemporalKind::HalfYear) => period(1960, 2, 6, 0),
        Some(TemporalKind::Year) => period(0, 1, 0, 0),
        Some(_) => Some(EPOCH_SECONDS + number / 1e3),
    }
}
