//! Finding the rows of a table, in order, and gathering them into blocks.

use super::delimited::is_blank;
use super::layout::is_comment;
use super::records::Records;
use super::strays::{Scanned, lone_text};
use super::text::Decoded;
use super::workbook::SheetRow;
use super::{Batches, Block, Column, Data, Source, libsvm};
use crate::Result;
use crate::cell::Cell;
use crate::error::Place;

const BLOCK_CELLS: usize = 1 << 16;
const BLOCK_ROWS: usize = 1 << 13;
const BLOCK_BYTES: usize = 1 << 22;
/// Wide rows come in batches no shorter than this, since each column of a batch has a fixed cost.
const BATCH_ROWS: usize = 64;

/// The blocks of a table, in order. It ends after an error.
pub(crate) struct Blocks<'a> {
    data: &'a Data<'a>,
    records: Option<Records<Decoded>>,
    batches: Option<Batches>,
    block_rows: usize,
    /// The next row of a source that is no text.
    next: usize,
    /// The end of such a source, or the length of a text.
    end: usize,
    /// The rows above the window that are still to be passed over.
    unwanted: usize,
    pub(super) scanned: Scanned,
    ended: bool,
}

impl<'a> Blocks<'a> {
    /// `width` is the number of values that each row will be turned into.
    pub(crate) fn new(data: &'a Data<'a>, width: usize) -> Result<Self> {
        // Scoring a block of sparse rows takes a pass over the weights, which more rows share.
        let cells = BLOCK_CELLS * if data.is_sparse() { 8 } else { 1 };
        let block_rows = (cells / width.max(data.cells_per_row()).max(1)).clamp(4, BLOCK_ROWS);
        let first = data.window.start;
        let unwanted = data.body.map_or(0, |_| first);
        Ok(Self {
            data,
            records: (data.text()).map(|text| Records::new(text.read(), data.separator())),
            batches: match &data.source {
                Source::Batches(open) => Some(open(first, block_rows.max(BATCH_ROWS))?),
                _ => None,
            },
            block_rows,
            next: first - unwanted,
            end: match &data.source {
                Source::Delimited(text, _) | Source::Libsvm(text) => text.bytes.len as usize,
                Source::Sheet(rows) => rows.len(),
                _ => first + data.rows.unwrap_or(0),
            },
            unwanted,
            scanned: Scanned::default(),
            ended: false,
        })
    }

    /// Reports progress, and fails if the user has cancelled.
    pub(super) fn poll(&self) -> Result<()> {
        let done = self.records.as_ref().map_or(self.next, |text| text.bytes);
        let monitor = &self.data.options.monitor;
        Ok(monitor.poll("reading", done.min(self.end), self.end)?)
    }

    fn fill(&mut self, block: &mut Block) -> Result<()> {
        if block.first > 0 {
            self.poll()?;
        }
        let mut most = self.block_rows;
        if let Some(batches) = &mut self.batches {
            block.batch = batches.next().transpose()?.unwrap_or_default();
            most = block.batch.first().map_or(0, Column::len);
        }
        // A block stays open while its last rows may yet prove to be notes.
        while block.len() < most && block.text.len() < BLOCK_BYTES || self.scanned.notes > 0 {
            if !self.advance(block)? {
                self.ended = true;
                block.rows.truncate(block.len() - self.scanned.notes);
                break;
            } else if let Some((place, _)) = block.rows.pop_if(|_| self.unwanted > 0) {
                self.unwanted -= 1;
                self.scanned.gap.get_or_insert((place, 0));
            }
        }
        block.rows.truncate(self.data.window.len() - block.first);
        Ok(())
    }

    /// Adds the source's next line to the block, if that is a row. Returns false at the end.
    fn advance(&mut self, block: &mut Block) -> Result<bool> {
        if let Some(records) = &mut self.records {
            let Some((line, record)) = records.next()? else {
                return Ok(false);
            };
            if is_row(line, record, block, &mut self.scanned) {
                if block.text.is_empty() {
                    let expected = (record.len() + record.len() / 8) * self.block_rows;
                    block.text.reserve(expected.min(BLOCK_BYTES));
                }
                let span = block.text.len()..block.text.len() + record.len();
                block.text.extend_from_slice(record);
                block.rows.push((Place::Line(line), span));
            }
            return Ok(true);
        }
        let at = self.next;
        self.next += 1;
        let (place, at) = match &self.data.source {
            _ if at >= self.end => return Ok(false),
            Source::Sheet(rows) if rows[at].line < self.data.first_line() => return Ok(true),
            Source::Sheet(rows) => (self.sheet_row(&rows[..=at], block), at),
            Source::Batches(_) => (Place::Row(at + 1), block.len()),
            _ if self.data.file.is_some() => (Place::Row(at + 1), at),
            _ => (Place::Position(at), at),
        };
        block.rows.push((place, at..at + 1));
        Ok(true)
    }

    /// Takes note of the last of these rows, and of any empty ones before it.
    fn sheet_row(&mut self, rows: &[SheetRow], block: &Block) -> Place {
        let (row, above) = (&rows[rows.len() - 1], block.first + block.len());
        let previous = rows.iter().nth_back(1).map_or(0, |row| row.line);
        let expected = self.data.first_line().max(previous + 1);
        if row.line > expected {
            let gap = (Place::Line(expected), above);
            self.scanned.add_blank(row.line - expected, Some(gap));
        }
        let is_lone = row.cells[1..].iter().all(|own| own.cell().is_empty());
        let lone = match row.cells[0].cell() {
            Cell::Text(text) if is_lone && above > 0 => Some(text),
            _ => None,
        };
        self.scanned.add_row(lone, false, self.data.names.len());
        Place::Line(row.line)
    }
}

/// Whether a record is the next row of this block. `scanned` takes note of it either way.
#[inline]
fn is_row(line: usize, record: &[u8], block: &Block, scanned: &mut Scanned) -> bool {
    let Some(separator) = block.data.separator() else {
        return libsvm::is_row(record);
    };
    let (width, above) = (block.data.names.len(), block.first + block.len());
    let has_cells = || separator != b' ' && record.contains(&separator);
    if line < block.data.first_line() || width > 1 && is_comment(record) && !has_cells() {
        return false;
    } else if is_blank(record, separator) {
        let gap = (width == 1 || has_cells()).then_some((Place::Line(line), above));
        scanned.add_blank(1, gap);
        return false;
    }
    let lone = lone_text(record, separator).filter(|_| above > 0);
    scanned.add_row(lone, lone.is_some() && !has_cells(), width);
    true
}

impl<'a> Iterator for Blocks<'a> {
    type Item = Result<Block<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut block = Block {
            data: self.data,
            first: self.scanned.rows,
            text: Vec::new(),
            batch: Vec::new(),
            rows: Vec::new(),
        };
        let is_wanted = !self.ended && block.first < self.data.window.len();
        let filled = is_wanted.then(|| self.fill(&mut block))?;
        self.ended |= filled.is_err() || block.len() == 0;
        self.scanned.rows += block.len();
        (filled.is_err() || block.len() > 0).then(|| filled.map(|()| block))
    }
}
