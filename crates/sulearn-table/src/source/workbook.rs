//! One sheet of an .xlsx workbook, as typed cells.

use std::io::{self, BufReader, Read};
use std::ops::Range;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use sulearn::Monitor;
use zip::read::ZipReadOptions;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::bytes::{Bytes, spool};
use super::layout::{Line, SAMPLE_ROWS};
use super::{Data, ReadOptions, Source};
use crate::cell::{Cell, OwnedCell};
use crate::limits::{COLUMNS, WORKBOOK_BYTES, check, check_grid, past_the_format};
use crate::words::{counted, quoted, quoted_list};
use crate::{Error, Remarks, Result};

/// So many lone cells, after so many empty rows, were typed by accident.
const MOST_STRAYS: usize = 5;
const FAR_ROWS: usize = 20;
const EMPTY: OwnedCell = OwnedCell::Value(Cell::EMPTY);

type Workbook = Xlsx<BufReader<Bytes>>;

/// A row that holds something, with its number from 1.
pub(super) struct SheetRow {
    pub line: usize,
    pub cells: Vec<OwnedCell>,
}

#[derive(Default)]
struct Sheet {
    name: String,
    rows: Vec<SheetRow>,
    /// The columns that hold something. Once it is read, each row has just those.
    columns: Range<usize>,
    /// The row and column of each formula with no stored value.
    uncomputed: Vec<(u32, u32)>,
}

fn damaged(error: impl std::fmt::Display) -> Error {
    let message = format!("it is not a readable .xlsx workbook ({error}); save it as CSV");
    Error::input("unsupported-format", message)
}

impl Data<'_> {
    /// Reads the sheet that the options name, or else the first visible one with more than one column.
    pub(super) fn from_workbook(file: &str, bytes: &Bytes, options: &ReadOptions) -> Result<Self> {
        let bytes = unpacked(bytes, &options.monitor)?;
        let mut workbook = Xlsx::new(BufReader::new(bytes)).map_err(damaged)?;
        let wanted = wanted_sheets(&workbook, options.sheet.as_deref())?;
        let mut sheet = Sheet::survey(&mut workbook, &wanted[0], &options.monitor)?;
        for name in &wanted[1..] {
            if sheet.columns.len() > 1 {
                break;
            }
            let other = Sheet::survey(&mut workbook, name, &options.monitor)?;
            sheet = std::cmp::max_by_key(other, sheet, |sheet| sheet.columns.len());
        }
        sheet.read_rows(&mut workbook, &options.monitor)?;
        let remarks = sheet.tidy(&mut workbook)?;

        let line = |row: &SheetRow| Line::new(row.line, row.cells.iter().map(OwnedCell::cell));
        let lines: Vec<_> = sheet.rows.iter().take(SAMPLE_ROWS).map(line).collect();
        let file = format!("{file}, sheet {}", quoted(&sheet.name));
        let data = Self::laid_out(Source::Sheet(sheet.rows.into()), &lines, options);
        let mut data = data.map_err(|error| error.in_file(&file))?;
        data.remarks.include("", remarks);
        data.sheet = Some((sheet.name, (wanted.len() > 1).then_some("sheet")));
        data.file = Some(file);
        Ok(data)
    }
}

/// The workbook with its parts unpacked, in a temporary file. The sizes that a zip file states may
/// be false, and spreadsheets write the two headers of a part with differences that calamine refuses.
fn unpacked(bytes: &Bytes, monitor: &Monitor) -> Result<Bytes> {
    let mut archive = ZipArchive::new(BufReader::new(bytes.clone())).map_err(damaged)?;
    let (mut copy, mut left) = (ZipWriter::new(spool()), WORKBOOK_BYTES);
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let oversized = || past_the_format(format!("{} GiB, once it unpacks", WORKBOOK_BYTES >> 30));
    for index in 0..archive.len() {
        let lenient = ZipReadOptions::new().enforce_header_consistency(false);
        let mut part = (archive.by_index_with_options(index, lenient)).map_err(damaged)?;
        left.checked_sub(part.size()).ok_or_else(oversized)?;
        (copy.start_file(part.name().map_err(damaged)?, stored)).map_err(damaged)?;
        while let size @ 1.. =
            io::copy(&mut (&mut part).take(1 << 22), &mut copy).map_err(damaged)?
        {
            left = left.checked_sub(size).ok_or_else(oversized)?;
            monitor.poll("reading", 0, 1)?;
        }
    }
    Bytes::new(copy.finish().map_err(damaged)?)
}

/// The sheet of this name, or else the visible ones. There is at least one.
fn wanted_sheets(workbook: &Workbook, name: Option<&str>) -> Result<Vec<String>> {
    let sheets = workbook.sheets_metadata().iter();
    let sheets = sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let wanted = sheets.clone().filter(|sheet| match name {
        Some(name) => sheet.name.to_lowercase() == name.to_lowercase(),
        None => sheet.visible == SheetVisible::Visible,
    });
    let wanted: Vec<_> = wanted.map(|sheet| sheet.name.clone()).collect();
    if wanted.is_empty() {
        let all = quoted_list(sheets.map(|sheet| &sheet.name));
        let message = format!("there is no such sheet; name one of {all}");
        return Err(Error::input("unknown-sheet", message));
    }
    Ok(wanted)
}

fn typed(value: &DataRef, percent: bool, since_1904: bool) -> OwnedCell {
    OwnedCell::new(match value {
        DataRef::Empty => return EMPTY,
        DataRef::Int(value) => Cell::Number(*value as f64),
        DataRef::Float(value) if percent => Cell::Fraction(*value),
        DataRef::Float(value) => Cell::Number(*value),
        DataRef::Bool(value) => Cell::Text(if *value { "TRUE" } else { "FALSE" }),
        // A duration or a time of day is the same in either epoch.
        DataRef::DateTime(time) if time.is_duration() || (0.0..1.0).contains(&time.as_f64()) => {
            Cell::Number(time.as_f64())
        }
        DataRef::DateTime(time) => Cell::Date(time.as_f64(), since_1904),
        DataRef::Error(error) => return OwnedCell::Text(error.to_string().into()),
        DataRef::SharedString(text) => Cell::Text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            Cell::Text(text)
        }
    })
}

/// Whether a number format multiplies by 100. A quoted or escaped sign is only printed.
fn shows_percent(format: &str) -> bool {
    let mut codes = format.split('"').step_by(2);
    codes.any(|code| code.replace("\\%", "").replace("_%", "").contains('%'))
}

impl Sheet {
    /// Makes a first pass, for all but the rows.
    fn survey(workbook: &mut Workbook, name: &str, monitor: &Monitor) -> Result<Self> {
        let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        let (mut sheet, mut first) = (Self::default(), usize::MAX);
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            let column = cell.pos.1 as usize;
            if !typed(&cell.value, false, false).cell().is_empty() {
                first = first.min(column);
                sheet.columns = first..sheet.columns.end.max(column + 1);
                check(column + 1, COLUMNS, "columns")?;
            } else if cell.formula.is_some() && cell.value == DataRef::Empty {
                sheet.uncomputed.push(cell.pos);
            }
            if column == first {
                monitor.poll("reading", 0, 1)?;
            }
        }
        sheet.name = name.to_owned();
        Ok(sheet)
    }

    fn read_rows(&mut self, workbook: &mut Workbook, monitor: &Monitor) -> Result<()> {
        let (since_1904, width) = (workbook.has_1904_epoch(), self.columns.len());
        let mut cells = (workbook.worksheet_cells_reader(&self.name)).map_err(damaged)?;
        let formats = (cells.styles().iter()).map(|style| style.number_format.as_ref());
        let percents = formats.map(|format| format.is_some_and(|f| shows_percent(&f.format_code)));
        let (percents, mut text) = (percents.collect::<Vec<_>>(), 0);
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let (row, column) = cell.get_position();
            let (line, column) = (row as usize + 1, column as usize);
            let is_percent = percents.get(style) == Some(&true);
            let own = typed(cell.get_value(), is_percent, since_1904);
            match self.rows.last() {
                _ if own.cell().is_empty() || !self.columns.contains(&column) => continue,
                Some(last) if last.line > line => return Err(damaged("cells out of order")),
                Some(last) if last.line == line => {}
                _ => {
                    monitor.poll("reading", 0, 1)?;
                    let cells = vec![EMPTY; width];
                    self.rows.push(SheetRow { line, cells });
                }
            }
            if let OwnedCell::Text(own) = &own {
                text += own.len();
            }
            let rows = self.rows.len();
            check_grid(rows * width, text)?;
            self.rows[rows - 1].cells[column - self.columns.start] = own;
        }
        Ok(())
    }

    /// Drops stray cells far below the table, and repeats merged cells in the rows that they cover.
    fn tidy(&mut self, workbook: &mut Workbook) -> Result<Remarks> {
        let (mut remarks, rows) = (Remarks::default(), &mut self.rows);
        let filled = |row: usize| rows[row].cells.iter().filter(|c| !c.cell().is_empty());
        let last = (1..rows.len()).rev().take(MOST_STRAYS);
        let lone = last.take_while(|&row| filled(row).count() == 1);
        let far = lone.filter(|&row| rows[row].line > rows[row - 1].line + FAR_ROWS);
        for SheetRow { line, .. } in rows.split_off(far.last().unwrap_or(rows.len())) {
            let note = format!("passed over a stray cell in row {line}, far below the table");
            remarks.note(note);
        }
        let mut filled = 0;
        for merged in (workbook.merge_cells_by_sheet_name(&self.name)).map_err(damaged)? {
            let (line, column) = (merged.start.0 as usize + 1, merged.start.1 as usize);
            if let Ok(top) = rows.binary_search_by_key(&line, |row| row.line)
                && self.columns.contains(&column)
            {
                let column = column - self.columns.start;
                let end = rows.partition_point(|row| row.line <= merged.end.0 as usize + 1);
                for row in top + 1..end {
                    rows[row].cells[column] = rows[top].cells[column].clone();
                    filled += 1;
                }
            }
            if filled > rows.len() * self.columns.len() {
                return Err(damaged("merged cells overlap"));
            }
        }
        if filled > 0 {
            let cells = counted(filled, "cell");
            remarks.note(format!("filled {cells} from the merged cell above"));
        }
        if let Some(&(row, column)) = self.uncomputed.first() {
            let message = format!(
                "the sheet stores no value for {}, the first in row {}, column {}, and they count as \
                 missing; open the workbook in a spreadsheet and save it",
                counted(self.uncomputed.len(), "formula"),
                row as usize + 1,
                column as usize + 1
            );
            remarks.warn("uncomputed-formula", message);
        }
        Ok(remarks)
    }
}
