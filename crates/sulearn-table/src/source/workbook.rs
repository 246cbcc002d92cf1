//! One sheet of an .xlsx workbook, as typed cells.

use std::io::{self, BufReader, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::bytes::Bytes;
use super::grid::Grid;
use crate::cell::Cell;
use crate::limits::{WORKBOOK_BYTES, check_columns, too_large};
use crate::words::{listed, quoted};
use crate::{Error, Remedy, Result};

type Workbook = Xlsx<BufReader<Bytes>>;

pub(super) struct Sheet {
    pub grid: Grid,
    /// The sheet's name, if there were others to choose from.
    pub chosen: Option<String>,
}

fn damaged(error: impl std::fmt::Display) -> Error {
    let message = format!("it is not a readable .xlsx workbook ({error}); save it as CSV");
    Error::input("unsupported-format", message)
}

fn oversized() -> Error {
    too_large(format!(
        "the workbook unpacks to more than the limit of {} GiB; save it as CSV",
        WORKBOOK_BYTES >> 30
    ))
}

/// Reads the sheet of this name, or else the first visible one with more than one column.
pub(super) fn read(bytes: &Bytes, name: Option<&str>) -> Result<Sheet> {
    check_size(bytes)?;
    let mut workbook: Workbook = Xlsx::new(BufReader::new(bytes.clone())).map_err(damaged)?;
    let sheets = workbook.sheets_metadata().iter();
    let sheets: Vec<_> = sheets.filter(|s| s.typ == SheetType::WorkSheet).collect();
    let wanted = sheets.iter().filter(|sheet| match name {
        Some(name) => sheet.name.to_lowercase() == name.to_lowercase(),
        None => sheet.visible == SheetVisible::Visible,
    });
    let wanted: Vec<_> = wanted.map(|sheet| sheet.name.clone()).collect();
    if wanted.is_empty() {
        let all = listed(sheets.iter().map(|sheet| quoted(&sheet.name)));
        let message = format!("there is no such sheet, only {all}");
        return Err(
            Error::input("unknown-sheet", message).remedy(Remedy::new("correct {}", "sheet"))
        );
    }

    let mut chosen = (&wanted[0], 0..0);
    for name in &wanted {
        let columns = used_columns(&mut workbook, name)?;
        if columns.len() > chosen.1.len() {
            chosen = (name, columns);
        }
        if chosen.1.len() > 1 {
            break;
        }
    }
    let (name, columns) = chosen;
    Ok(Sheet {
        grid: read_grid(&mut workbook, name, columns)?,
        chosen: (wanted.len() > 1).then(|| name.clone()),
    })
}

/// Unpacks every part once without keeping it, since the sizes that a zip file states may be false.
fn check_size(bytes: &Bytes) -> Result<()> {
    let mut archive = zip::ZipArchive::new(BufReader::new(bytes.clone())).map_err(damaged)?;
    let mut left = WORKBOOK_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        if part.size() > left {
            return Err(oversized());
        }
        let size = io::copy(&mut part.take(left + 1), &mut io::sink()).map_err(damaged)?;
        left = left.checked_sub(size).ok_or_else(oversized)?;
    }
    Ok(())
}

/// Visits the row, column and value of each cell that holds something.
fn for_each_cell(
    workbook: &mut Workbook,
    sheet: &str,
    mut visit: impl FnMut(usize, usize, Cell) -> Result<()>,
) -> Result<()> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let error;
        let value = match cell.get_value() {
            DataRef::Empty => continue,
            DataRef::Int(value) => Cell::Number(*value as f64),
            DataRef::Float(value) => Cell::Number(*value),
            DataRef::Bool(value) => Cell::Text(if *value { "TRUE" } else { "FALSE" }),
            DataRef::DateTime(value) => Cell::Number(value.as_f64()),
            DataRef::Error(kind) => {
                error = kind.to_string();
                Cell::Text(&error)
            }
            DataRef::SharedString(text) => Cell::Text(text),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                Cell::Text(text)
            }
        };
        let (row, column) = cell.get_position();
        if !value.is_empty() {
            visit(row as usize, column as usize, value)?;
        }
    }
    Ok(())
}

fn used_columns(workbook: &mut Workbook, sheet: &str) -> Result<std::ops::Range<usize>> {
    let (mut first, mut end) = (usize::MAX, 0);
    for_each_cell(workbook, sheet, |_, column, _| {
        (first, end) = (first.min(column), end.max(column + 1));
        check_columns(end)
    })?;
    Ok(first.min(end)..end)
}

fn read_grid(
    workbook: &mut Workbook,
    sheet: &str,
    columns: std::ops::Range<usize>,
) -> Result<Grid> {
    let mut grid = Grid::new(columns.len());
    for_each_cell(workbook, sheet, |row, column, cell| {
        let at = match grid.lines.last() {
            Some(&last) if last > row + 1 => return Err(damaged("cells out of order")),
            Some(&last) if last == row + 1 => grid.lines.len() - 1,
            _ => grid.push_row(row + 1)?,
        };
        grid.set(at, column - columns.start, cell)
    })?;
    Ok(grid)
}
