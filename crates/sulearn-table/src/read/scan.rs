//! A pass over the rows of a table, in blocks that threads work on side by side.
//!
//! Only a few blocks are in memory at a time. They are cut by a count of rows and their results are
//! merged in order, so nothing depends on the number of threads.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::cell::Cell;
use super::data::{Column, Data, Source};
use super::delimited::is_blank;
use super::records::Records;
use super::{libsvm, plain};
use crate::error::Place;
use crate::words::counted;
use crate::{Error, Result};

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
    source: &'a Source<'a>,
    first: usize,
    len: usize,
    /// A file's records, one after another, with the line and the end of each.
    pub(super) text: Vec<u8>,
    ends: Vec<(usize, usize)>,
}

/// What a whole pass met.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Scanned {
    pub rows: usize,
    /// Blank rows that have data below them.
    blank: usize,
}

impl Block<'_> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The line and text of each row of a file.
    pub(crate) fn records(&self) -> impl Iterator<Item = (usize, &[u8])> {
        self.ends.iter().scan(0, |start, &(line, end)| {
            Some((line, &self.text[std::mem::replace(start, end)..end]))
        })
    }

    /// Calls `visit` with each row's values if every cell of the block is a plain number. Otherwise it
    /// gives up, perhaps after some rows.
    pub(crate) fn for_each_plain_row(&self, mut visit: impl FnMut(&[f64])) -> Option<()> {
        let Source::Delimited(_, dialect) = self.source else {
            return None;
        };
        let mut row = vec![0.0; dialect.width];
        self.records().try_for_each(|(_, record)| {
            plain::parse_row(record, dialect.separator, &mut row).map(|()| visit(&row))
        })
    }

    /// Visits each row. An error is given the row's place.
    pub(crate) fn for_each_row(&self, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let mut cells = Vec::new();
        let mut records = self.records();
        for index in self.first..self.first + self.len {
            let (place, record) = match records.next() {
                Some((line, record)) => (Place::Line(line), record),
                None => (Place::Position(index), &[][..]),
            };
            cells.clear();
            let filled = match self.source {
                Source::Delimited(_, dialect) => dialect.cells(record, &mut cells),
                Source::Libsvm(_, indices) => indices.cells(record, &mut cells),
                Source::Columns(columns) => {
                    cells.extend(columns.iter().map(|column| cell_at(column, index)));
                    Ok(())
                }
                Source::Matrix(points) => {
                    cells.extend(points.row(index).iter().map(|&x| Cell::Number(x)));
                    Ok(())
                }
            };
            let cells = &cells[..];
            (filled.and_then(|()| {
                visit(Row {
                    index,
                    place,
                    ends_block: index + 1 == self.first + self.len,
                    cells,
                })
            }))
            .map_err(|e| e.at(place))?;
        }
        Ok(())
    }
}

fn cell_at(column: &Column, index: usize) -> Cell<'_> {
    match column {
        Column::Numbers(values) => Cell::Number(values[index]),
        Column::Text(texts) => Cell::Text(texts[index].as_deref().unwrap_or("").as_bytes()),
    }
}

/// The blocks of a table, in order. It ends after an error.
pub(super) struct Blocks<'a> {
    source: &'a Source<'a>,
    records: Option<Records<Box<dyn Read + Send>>>,
    block_rows: usize,
    scanned: Scanned,
    trailing_blanks: usize,
    failed: bool,
    /// Progress, in stored bytes of a file or rows in memory.
    done: Arc<AtomicU64>,
    total: u64,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(data: &'a Data<'a>, width: usize) -> Result<Self> {
        let file = match &data.source {
            Source::Delimited(bytes, dialect) => Some((bytes, Some(dialect.separator))),
            Source::Libsvm(bytes, _) => Some((bytes, None)),
            Source::Columns(_) | Source::Matrix(_) => None,
        };
        let (records, done, total) = match file {
            Some((bytes, separator)) => {
                let (text, consumed) = bytes.text()?;
                (Some(Records::new(text, separator)), consumed, bytes.len())
            }
            None => (None, Arc::default(), data.rows.unwrap_or(0) as u64),
        };
        Ok(Self {
            source: &data.source,
            records,
            block_rows: (BLOCK_CELLS / width.max(1)).clamp(4, BLOCK_ROWS),
            scanned: Scanned::default(),
            trailing_blanks: 0,
            failed: false,
            done,
            total,
        })
    }

    fn fill(&mut self, block: &mut Block) -> Result<()> {
        let Some(records) = &mut self.records else {
            block.len = self.block_rows.min(self.total as usize - block.first);
            self.done.fetch_add(block.len as u64, Ordering::Relaxed);
            return Ok(());
        };
        while block.len < self.block_rows && block.text.len() < BLOCK_BYTES {
            let Some((line, record)) = records.next()? else {
                break;
            };
            match self.source {
                Source::Delimited(_, dialect) if !dialect.is_in_body(line, record) => continue,
                Source::Delimited(_, dialect) if is_blank(record, dialect.separator) => {
                    self.trailing_blanks += 1;
                    continue;
                }
                Source::Libsvm(..) if !libsvm::is_row(record) => continue,
                _ => self.scanned.blank += std::mem::take(&mut self.trailing_blanks),
            }
            if block.len == 0 {
                let expected = (record.len() + record.len() / 8) * self.block_rows;
                block.text.reserve(expected.min(BLOCK_BYTES));
            }
            block.text.extend_from_slice(record);
            block.ends.push((line, block.text.len()));
            block.len += 1;
        }
        Ok(())
    }
}

impl<'a> Iterator for Blocks<'a> {
    type Item = Result<Block<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let mut block = Block {
            source: self.source,
            first: self.scanned.rows,
            len: 0,
            text: Vec::new(),
            ends: Vec::new(),
        };
        if let Err(error) = self.fill(&mut block) {
            self.failed = true;
            return Some(Err(error));
        }
        self.scanned.rows += block.len;
        (block.len > 0).then_some(Ok(block))
    }
}

impl Data<'_> {
    /// Runs `work` on every block, and hands the results to `merge` in order.
    pub(crate) fn scan<T: Send>(
        &self,
        work: impl Fn(&Block) -> Result<T> + Sync,
        merge: impl FnMut(T) -> Result<()>,
    ) -> Result<Scanned> {
        self.scan_widened(self.names.len(), work, merge)
    }

    /// [`scan`](Self::scan), for work that turns each row into `width` values.
    pub(crate) fn scan_widened<T: Send>(
        &self,
        width: usize,
        work: impl Fn(&Block) -> Result<T> + Sync,
        mut merge: impl FnMut(T) -> Result<()>,
    ) -> Result<Scanned> {
        let blame = |error| self.blame(error);
        let mut blocks = Blocks::new(self, width.max(self.names.len())).map_err(blame)?;
        let at_once = (4 * rayon::current_num_threads()).min(32);
        let mut batch: Vec<_> = blocks.by_ref().take(at_once).collect();
        while !batch.is_empty() {
            let (done, total) = (blocks.done.load(Ordering::Relaxed), blocks.total);
            (self.options.monitor).poll("reading", done as usize, total as usize)?;
            let (next, results): (_, Vec<_>) = rayon::join(
                || blocks.by_ref().take(at_once).collect(),
                || batch.into_par_iter().map(|block| work(&block?)).collect(),
            );
            for result in results {
                merge(result.map_err(blame)?)?;
            }
            batch = next;
        }
        Ok(blocks.scanned)
    }

    /// A pass that turns each row into at most one item, for work that keeps them all.
    pub(crate) fn collect<T: Send>(
        &self,
        item: impl Fn(Row) -> Result<Option<T>> + Sync,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let work = |block: &Block| {
            let mut items = Vec::new();
            block.for_each_row(|row| item(row).map(|item| items.extend(item)))?;
            Ok(items)
        };
        self.scan(work, |items| {
            all.extend(items);
            Ok(())
        })?;
        Ok(all)
    }

    /// What the user should know of how the rows were read.
    pub(crate) fn notes(&self, scanned: Scanned) -> Vec<String> {
        let mut notes = self.notes.clone();
        if matches!(self.source, Source::Delimited(..)) && !self.has_header {
            notes.push("found no header, so the first row is data (--header yes overrides)".into());
        }
        if scanned.blank > 0 {
            let rows = counted(scanned.blank, "empty row");
            notes.push(format!("passed over {rows}; row numbers don't count them"));
        }
        notes
    }

    pub(crate) fn require_rows(&self, scanned: Scanned) -> Result<()> {
        match scanned.rows {
            0 => Err(self.blame(Error::input("empty-data", "there are no rows of data"))),
            _ => Ok(()),
        }
    }
}
