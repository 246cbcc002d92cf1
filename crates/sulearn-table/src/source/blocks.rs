//! The rows of any source, in blocks. Those of a file are found in order, and cut by any thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::bytes::Stream;
use super::delimited::is_blank;
use super::fields::Fields;
use super::layout::is_comment;
use super::records::Records;
use super::{Data, Source, libsvm, plain};
use crate::Result;
use crate::cell::Cell;
use crate::error::Place;

const BLOCK_CELLS: usize = 1 << 16;
const BLOCK_ROWS: usize = 1 << 13;
const BLOCK_BYTES: usize = 1 << 21;

pub(crate) struct Row<'a> {
    /// From 0.
    pub index: usize,
    pub place: Place,
    /// Only such a row can be the last of the table.
    pub ends_block: bool,
    pub cells: &'a [Cell<'a>],
}

pub(crate) struct Block<'a> {
    data: &'a Data<'a>,
    first: usize,
    /// A text file's records, one after another.
    pub(crate) text: Vec<u8>,
    /// Each row's place, and the end of its record or else its index in the source.
    rows: Vec<(Place, usize)>,
}

/// What a whole pass met.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scanned {
    pub rows: usize,
    /// Blank rows that have data below them.
    pub(super) blank: usize,
}

impl Block<'_> {
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    /// The place and text of each row of a text file.
    pub(super) fn records(&self) -> impl Iterator<Item = (Place, &[u8])> {
        self.rows.iter().scan(0, |start, &(place, end)| {
            Some((place, &self.text[std::mem::replace(start, end)..end]))
        })
    }

    /// Calls `visit` with each row's values if every cell of the block is a plain number. Otherwise it
    /// gives up, perhaps after some rows.
    pub(crate) fn for_each_plain_row(&self, mut visit: impl FnMut(&[f64])) -> Option<()> {
        let Source::Delimited(_, separator) = self.data.source else {
            return None;
        };
        let mut row = vec![0.0; self.data.names.len()];
        (self.records()).try_for_each(|(_, record)| {
            plain::parse_row(record, separator, &mut row).map(|()| visit(&row))
        })
    }

    /// Visits each row. An error is given the row's place.
    pub(crate) fn for_each_row(&self, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let (mut fields, mut start) = (None, 0);
        for (offset, &(place, at)) in self.rows.iter().enumerate() {
            let mut record = || &self.text[std::mem::replace(&mut start, at)..at];
            let cells = match &self.data.source {
                Source::Delimited(_, separator) => {
                    (fields.get_or_insert_with(|| Fields::new(*separator))).cells(record())
                }
                Source::Libsvm(_, indices) => indices.cells(record()),
                Source::Sheet(grid) => Ok(grid.row(at).collect()),
                Source::Columns(columns) => Ok(columns.iter().map(|c| c.cell(at)).collect()),
                Source::Matrix(points) => {
                    Ok(points.row(at).iter().map(|&x| Cell::Number(x)).collect())
                }
            };
            let visited = cells.and_then(|mut cells| {
                (self.data.body).map_or(Ok(()), |body| body.trim(&mut cells))?;
                visit(Row {
                    index: self.first + offset,
                    place,
                    ends_block: offset + 1 == self.len(),
                    cells: &cells,
                })
            });
            visited.map_err(|error| error.at(place))?;
        }
        Ok(())
    }

    /// At most one item from each row.
    pub(crate) fn collect<T>(&self, item: impl Fn(Row) -> Result<Option<T>>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.for_each_row(|row| item(row).map(|item| items.extend(item)))?;
        Ok(items)
    }
}

/// The blocks of a table, in order. It ends after an error.
pub(crate) struct Blocks<'a> {
    data: &'a Data<'a>,
    records: Option<Records<Stream>>,
    block_rows: usize,
    pub(super) scanned: Scanned,
    trailing_blanks: usize,
    failed: bool,
    /// Progress, in stored bytes of a text file or else in rows.
    pub(super) done: Arc<AtomicU64>,
    pub(super) total: u64,
}

impl<'a> Blocks<'a> {
    /// `width` is the number of values that each row will be turned into.
    pub(crate) fn new(data: &'a Data<'a>, width: usize) -> Result<Self> {
        let mut blocks = Self {
            data,
            records: None,
            block_rows: (BLOCK_CELLS / width.max(1)).clamp(4, BLOCK_ROWS),
            scanned: Scanned::default(),
            trailing_blanks: 0,
            failed: false,
            done: Arc::default(),
            total: data.rows.unwrap_or(0) as u64,
        };
        if let Some(text) = data.text() {
            let (stream, consumed) = text.read()?;
            blocks.records = Some(Records::new(stream, data.separator()));
            (blocks.done, blocks.total) = (consumed, text.bytes.len());
        } else if let Source::Sheet(grid) = &data.source {
            blocks.total = grid.lines.len() as u64;
        }
        Ok(blocks)
    }

    /// Adds the source's next line to the block, if that is a row. Returns false at the end.
    fn advance(&mut self, block: &mut Block) -> Result<bool> {
        let first_line = self.data.body.map_or(0, |body| body.first_line);
        let Some(records) = &mut self.records else {
            let at = self.done.fetch_add(1, Ordering::Relaxed) as usize;
            match &self.data.source {
                _ if at as u64 >= self.total => return Ok(false),
                Source::Sheet(grid) if grid.lines[at] < first_line => {}
                Source::Sheet(grid) => {
                    let above = at.checked_sub(1).map_or(0, |above| grid.lines[above]);
                    self.scanned.blank += grid.lines[at] - first_line.max(above + 1);
                    block.rows.push((Place::Line(grid.lines[at]), at));
                }
                _ => block.rows.push((Place::Position(at), at)),
            }
            return Ok(true);
        };
        let Some((line, record)) = records.next()? else {
            return Ok(false);
        };
        let is_remark = |separator: u8| {
            let is_one_cell = || separator == b' ' || !record.contains(&separator);
            self.data.names.len() > 1 && is_comment(record) && is_one_cell()
        };
        match self.data.separator() {
            Some(separator) if line < first_line || is_remark(separator) => {}
            Some(separator) if is_blank(record, separator) => self.trailing_blanks += 1,
            None if !libsvm::is_row(record) => {}
            _ => {
                self.scanned.blank += std::mem::take(&mut self.trailing_blanks);
                if block.rows.is_empty() {
                    let expected = (record.len() + record.len() / 8) * self.block_rows;
                    block.text.reserve(expected.min(BLOCK_BYTES));
                }
                block.text.extend_from_slice(record);
                block.rows.push((Place::Line(line), block.text.len()));
            }
        }
        Ok(true)
    }
}

impl<'a> Iterator for Blocks<'a> {
    type Item = Result<Block<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut block = Block {
            data: self.data,
            first: self.scanned.rows,
            text: Vec::new(),
            rows: Vec::new(),
        };
        while !self.failed && block.len() < self.block_rows && block.text.len() < BLOCK_BYTES {
            match self.advance(&mut block) {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => {
                    self.failed = true;
                    return Some(Err(error));
                }
            }
        }
        self.scanned.rows += block.len();
        (block.len() > 0).then_some(Ok(block))
    }
}
