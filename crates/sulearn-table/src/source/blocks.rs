//! Finding the rows of a table in order, among blank lines, comments and notes, and gathering them into blocks.

use super::layout::is_comment;
use super::records::{Records, is_blank};
use super::workbook::SheetRow;
use super::{Batches, Block, Column, Data, Source, libsvm};
use crate::cell::{Cell, is_number};
use crate::error::{Place, Result};

const BLOCK_CELLS: usize = 1 << 16;
const BLOCK_ROWS: usize = 1 << 13;
const BLOCK_BYTES: usize = 1 << 22;
/// Wide rows come in batches no shorter than this, since each column of a batch has a fixed cost.
const BATCH_ROWS: usize = 64;
/// A longer run of lone cells is taken for data.
const MOST_NOTES: usize = 50;

/// What a pass has met.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scanned {
    pub rows: usize,
    /// The blank rows that have data below them, and those since the last row of data.
    pub(super) blank: usize,
    pending_blank: usize,
    /// The first row that was passed over but may be a respondent's, and the number of rows above it.
    gap: Option<(Place, usize)>,
    /// The latest rows, which are notes unless data follow.
    pub(super) notes: usize,
}

impl Scanned {
    /// A gap that leaves the numbers of later rows in doubt.
    pub(crate) fn first_gap(&self) -> Option<(Place, usize)> {
        self.gap.filter(|&(_, above)| above < self.rows)
    }

    /// `lone` is the text of a row that has only its first cell, and `short` says that it even
    /// lacks the other cells' separators.
    #[inline]
    fn add_row(&mut self, lone: Option<&str>, short: bool, width: usize) {
        let is_note = |text: &str| {
            let words = text.split(' ').count();
            let prose = words >= 4 || text.contains(": ") || text.starts_with(['*', '©', '#']);
            let set_apart = self.pending_blank > 0 && (self.blank == 0 || words > 1);
            self.notes > 0
                || set_apart && !is_number(text)
                || prose && width > 2
                || short && words > 1
        };
        if width > 1 && self.notes < MOST_NOTES && lone.is_some_and(is_note) {
            self.notes += 1;
        } else {
            self.notes = 0;
            self.blank += std::mem::take(&mut self.pending_blank);
        }
    }

    /// Takes note of a record of text, and tells whether it is the block's next row.
    #[inline]
    fn add_record(&mut self, line: usize, record: &[u8], block: &Block) -> bool {
        let Some(separator) = block.data.separator() else {
            return libsvm::is_row(record);
        };
        let width = block.data.names.len();
        let has_cells = || separator != b' ' && record.contains(&separator);
        if line < block.data.first_line() || width > 1 && is_comment(record) && !has_cells() {
            return false;
        } else if is_blank(record, separator) {
            let gap = (width == 1 || has_cells()).then_some((Place::Line(line), block.end()));
            self.gap = self.gap.or(gap);
            self.pending_blank += 1;
            return false;
        }
        let lone = lone_text(record, separator).filter(|_| block.end() > 0);
        self.add_row(lone, lone.is_some() && !has_cells(), width);
        true
    }

    /// Takes note of a sheet's row `at`, which is the block's next, and of any empty ones above it.
    fn add_sheet_row(&mut self, rows: &[SheetRow], at: usize, block: &Block) -> Place {
        let SheetRow { line, cells } = &rows[at];
        let previous = rows[..at].last().map_or(0, |row| row.line);
        let expected = block.data.first_line().max(previous + 1);
        if *line > expected {
            self.gap.get_or_insert((Place::Line(expected), block.end()));
            self.pending_blank += line - expected;
        }
        let is_lone = block.end() > 0 && cells[1..].iter().all(|own| own.cell().is_empty());
        let lone = match cells[0].cell() {
            Cell::Text(text) if is_lone => Some(text),
            _ => None,
        };
        self.add_row(lone, false, block.data.names.len());
        Place::Line(*line)
    }
}

/// The text of a record's first cell, roughly, if it has no other.
#[inline]
fn lone_text(record: &[u8], separator: u8) -> Option<&str> {
    let is_content = |byte: &u8| *byte != separator && !b" \t\"".contains(byte);
    let content = &record[..=record.iter().rposition(is_content)?];
    let closes_quotes = |two: &[u8]| two == [b'"', separator] || two == b"\" ";
    let is_lone = match content {
        [b'"', rest @ ..] => !rest.windows(2).any(closes_quotes),
        text => !text.contains(&separator),
    };
    let text = is_lone.then(|| str::from_utf8(content))?.ok()?;
    Some(text.trim_start_matches('"'))
}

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
            scanned: Scanned {
                gap: data.dropped_first.map(|place| (place, 0)),
                ..Scanned::default()
            },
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
