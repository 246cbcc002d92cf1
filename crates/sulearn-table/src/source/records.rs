//! The records of a text file, and their cells. One thread finds where records end, so that others can cut them.
//!
//! Only a record with quotes goes through `csv_core`, which takes several times as long as a search for separators.

use std::io::Read;
use std::mem::{replace, take};

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use itertools::Itertools;
use memchr::{memchr, memchr_iter, memchr2, memchr2_iter, memchr3};
use wide::u8x16;

use super::text::{Decoded, Text, utf8};
use crate::cell::Cell;
use crate::error::{Error, Place, Result};
use crate::limits::{COLUMNS, LINE_BYTES, check, too_large};

const READ_BYTES: usize = 1 << 16;

pub(super) struct Records {
    reader: Decoded,
    /// For lines that leave a quote open, and may go on below. Without it, a record is a line.
    fields: Option<Fields>,
    buffer: Vec<u8>,
    start: usize,
    /// The numbers of lines and of bytes that have been read.
    lines: usize,
    pub bytes: usize,
    exhausted: bool,
}

impl Records {
    pub(super) fn new(text: &Text, separator: Option<u8>) -> Self {
        Self {
            reader: text.read(),
            fields: separator.map(Fields::new),
            buffer: Vec::new(),
            start: 0,
            lines: 0,
            bytes: 0,
            exhausted: false,
        }
    }

    /// The next record, without its line end, and its first line.
    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<(usize, &[u8])>> {
        let line = self.lines + 1;
        let (len, breaks) = loop {
            let left = self.buffer.len() - self.start;
            // A line end may be two bytes.
            let is_whole = |len: usize, is_last| (is_last || len + 1 < left) && len <= LINE_BYTES;
            match self.measure() {
                _ if left == 0 && self.exhausted => return Ok(None),
                Some((len, breaks)) if is_whole(len, self.exhausted) => break (len, breaks),
                _ if !self.exhausted && left <= LINE_BYTES => self.refill()?,
                None => return Err(unclosed_quote().at(Place::Line(line))),
                Some(_) => return Err(too_long().at(Place::Line(line))),
            }
        };
        let (record, rest) = self.buffer[self.start..].split_at(len);
        self.start += len + rest.len().min(1 + usize::from(rest.starts_with(b"\r\n")));
        self.lines = line + breaks;
        Ok(Some((line, record)))
    }

    /// The length of the first record at hand and its line breaks, unless it leaves a quote open.
    #[inline]
    fn measure(&mut self) -> Option<(usize, usize)> {
        let rest = &self.buffer[self.start..];
        if let Some(end) = memchr3(b'\n', b'\r', b'"', rest).filter(|&at| rest[at] != b'"') {
            return Some((end, 0));
        }
        let line = &rest[..memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        let Some(fields) = self.fields.as_mut().filter(|_| has_odd_quotes(line)) else {
            return Some((line.len(), 0));
        };
        let (len, cells) = fields.cut(rest, COLUMNS + 1)?;
        let record = &rest[..len];
        let is_stray = len > line.len() && swallows_rows(record, cells, fields.separator);
        let ends = memchr2_iter(b'\n', b'\r', record);
        let breaks = ends.filter(|&at| !record[at..].starts_with(b"\r\n"));
        (!is_stray).then(|| (len.max(line.len()), breaks.count()))
    }

    fn refill(&mut self) -> Result<()> {
        self.buffer.drain(..take(&mut self.start));
        // Doubling keeps the repeated search through a long record linear.
        let wanted = self.buffer.len().max(READ_BYTES);
        self.buffer.reserve(wanted);
        let mut limited = self.reader.by_ref().take(wanted as u64);
        let count = (limited.read_to_end(&mut self.buffer)).map_err(Error::reading)?;
        self.bytes += count;
        self.exhausted = count < wanted;
        Ok(())
    }
}

fn too_long() -> Error {
    let limit = format!("the limit of {} MiB", LINE_BYTES >> 20);
    let message = format!("the line is longer than {limit}; check that this is a table");
    too_large(message)
}

fn unclosed_quote() -> Error {
    let message = "a cell opens a quote and doesn't close it, and would swallow the lines below; close \
                   the quote or remove it, and double any quote inside a quoted cell";
    Error::input("unclosed-quote", message)
}

fn has_odd_quotes(text: &[u8]) -> bool {
    memchr_iter(b'"', text).count() % 2 == 1
}

/// Whether a record of several lines is the work of a stray quote: each line would be a whole row
/// of as many cells, or a quote is left over. In prose, a space follows a comma.
fn swallows_rows(record: &[u8], cells: usize, separator: u8) -> bool {
    let is_row = |line: &[u8]| {
        let cuts = memchr_iter(separator, line).filter(|at| line.get(at + 1) != Some(&b' '));
        line.is_empty() || cuts.count() + 1 == cells
    };
    cells > 1 && record.split(|byte| b"\r\n".contains(byte)).all(is_row) || has_odd_quotes(record)
}

/// Whether a record has nothing in any cell.
#[inline]
pub(super) fn is_blank(record: &[u8], separator: u8) -> bool {
    let is_filler = |&byte: &u8| byte == separator || matches!(byte, b' ' | b'\t' | b'"' | 0x1a);
    record.iter().all(is_filler)
}

/// Cuts records into cells.
pub(super) struct Fields {
    reader: Reader,
    /// A space stands for any run of spaces.
    separator: u8,
    /// The cells of the last record with quotes, one after another.
    text: Vec<u8>,
    /// The end of each cell of the last record.
    ends: Vec<usize>,
}

impl Fields {
    pub(super) fn new(separator: u8) -> Self {
        Self {
            reader: ReaderBuilder::new().delimiter(separator).build(),
            separator,
            text: Vec::new(),
            ends: Vec::new(),
        }
    }

    /// Cuts the first record of `input`, or the `most` first of its cells. Returns the bytes read,
    /// without a line end, and the number of cells; or `None` if the input ends inside quotes.
    fn cut(&mut self, input: &[u8], most: usize) -> Option<(usize, usize)> {
        let most = most.min(input.len() + 1);
        self.text.resize(self.text.len().max(input.len() + 1), 0);
        self.ends.resize(self.ends.len().max(most), 0);
        let (reader, text, ends) = (&mut self.reader, &mut self.text, &mut self.ends[..most]);
        reader.reset();
        match reader.read_record(input, text, ends) {
            (ReadRecordResult::InputEmpty, read, written, count) => {
                let last = reader.read_record(b"\n", &mut text[written..], &mut ends[count..]);
                (last.0 != ReadRecordResult::InputEmpty).then_some((read, count + last.3))
            }
            (_, read, _, count) => Some((read.saturating_sub(1), count)),
        }
    }

    /// Finds the ends of at least the `most` first cells of a record without quotes. Cells are too
    /// short for a search of their own, so 64 bytes are compared at a time.
    fn find_separators(&mut self, record: &[u8], most: usize) {
        let separator = u8x16::splat(self.separator);
        let (chunks, rest) = record.as_chunks::<64>();
        let mut last = [!self.separator; 64];
        last[..rest.len()].copy_from_slice(rest);
        last[rest.len()] = self.separator;
        self.ends.clear();
        for (at, chunk) in chunks.iter().chain([&last]).enumerate() {
            let mask =
                |part: &[u8; 16]| u64::from(u8x16::from(*part).simd_eq(separator).to_bitmask());
            let parts = chunk.as_chunks().0.iter().rev();
            let mut found = parts.fold(0, |found, part| found << 16 | mask(part));
            while found != 0 {
                self.ends.push(64 * at + found.trailing_zeros() as usize);
                found &= found - 1;
            }
            if self.ends.len() >= most {
                return self.ends.truncate(most);
            }
        }
    }

    /// The cells of one whole record, up to the column `end`.
    pub(super) fn cells<'a>(&'a mut self, record: &'a [u8], end: usize) -> Result<Vec<Cell<'a>>> {
        let (is_spaced, end) = (self.separator == b' ', end.min(COLUMNS + 1));
        let most = if is_spaced { usize::MAX } else { end };
        let mut start = 0;
        let mut cells: Vec<_> = if memchr(b'"', record).is_none() {
            self.find_separators(record, most);
            let text = utf8(record)?;
            let cell = |&end: &usize| Cell::Text(&text[replace(&mut start, end + 1)..end]);
            self.ends.iter().map(cell).collect()
        } else {
            let (_, count) = self.cut(record, most).ok_or_else(unclosed_quote)?;
            let text = |&end: &usize| utf8(&self.text[replace(&mut start, end)..end]);
            let texts = self.ends[..count].iter().map(text);
            texts.map_ok(without_padded_quotes).try_collect()?
        };
        if is_spaced {
            cells.retain(|cell| *cell != Cell::EMPTY);
            cells.truncate(end);
        }
        if cells.len() > COLUMNS {
            let count = memchr_iter(self.separator, record).count() + 1;
            check(count, COLUMNS, "columns")?;
        }
        Ok(cells)
    }
}

/// Quotes after a space, as in `1, "a"`, are still around the cell.
fn without_padded_quotes(text: &str) -> Cell<'_> {
    let inside = || text.trim_ascii().strip_prefix('"')?.strip_suffix('"');
    Cell::Text((text.starts_with(' ').then(inside).flatten()).unwrap_or(text))
}
