//! Finding the rows of a table, in order, and gathering them into blocks.

use super::records::Records;
use super::{Batches, Block, Column, Data, Scanned, Source};
use crate::error::{Place, Result};

const BLOCK_CELLS: usize = 1 << 16;
const BLOCK_ROWS: usize = 1 << 13;
const BLOCK_BYTES: usize = 1 << 22;
/// Wide rows come in batches no shorter than this, since each column of a batch has a fixed cost.
const BATCH_ROWS: usize = 64;

/// The blocks of a table, in order. It ends after an error.
pub(crate) struct Blocks<'a> {
    data: &'a Data<'a>,
    records: Option<Records>,
    batches: Option<Batches>,
    block_rows: usize,
    /// The next row of a source and the number of its rows; or, for a text, the bytes read and their number.
    next: usize,
    end: usize,
    pub(super) scanned: Scanned,
    ended: bool,
}

impl<'a> Blocks<'a> {
    /// `width` is the number of values that each row will be turned into.
    pub(crate) fn new(data: &'a Data<'a>, width: usize) -> Result<Self> {
        // Scoring a block of sparse rows takes a pass over the weights, which more rows share.
        let cells = BLOCK_CELLS * if data.is_sparse() { 8 } else { 1 };
        let block_rows = (cells / width.max(data.cells_per_row()).max(1)).clamp(4, BLOCK_ROWS);
        let mut scanned = Scanned::default();
        scanned.gap = data.dropped_first.map(|place| (place, 0));
        Ok(Self {
            data,
            records: (data.text()).map(|text| Records::new(text, data.separator())),
            batches: match &data.source {
                Source::Batches(open) => Some(open(data.window.start, block_rows.max(BATCH_ROWS))?),
                _ => None,
            },
            block_rows,
            next: data.window.start,
            end: match &data.source {
                Source::Delimited(text, _) | Source::Libsvm(text) => text.bytes.len as usize,
                Source::Sheet(rows) => rows.len(),
                _ => data.rows.unwrap_or(0),
            },
            scanned,
            ended: false,
        })
    }

    /// Reports progress, and fails if the user has cancelled.
    pub(super) fn poll(&self) -> Result<()> {
        Ok((self.data.options.monitor).poll("reading", self.next.min(self.end), self.end)?)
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
            }
        }
        block.rows.truncate(self.data.window.len() - block.first);
        Ok(())
    }

    /// Adds the source's next line to the block, if that is a row. Returns false at the end.
    fn advance(&mut self, block: &mut Block) -> Result<bool> {
        if let Some(records) = &mut self.records {
            self.next = records.bytes;
            let Some((line, record)) = records.next()? else {
                return Ok(false);
            };
            if self.scanned.add_record(line, record, block) {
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
            Source::Sheet(rows) => (self.scanned.add_sheet_row(rows, at, block), at),
            Source::Batches(_) => (Place::Row(at + 1), block.len()),
            _ if self.data.file.is_some() => (Place::Row(at + 1), at),
            _ => (Place::Position(at), at),
        };
        block.rows.push((place, at..at + 1));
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
