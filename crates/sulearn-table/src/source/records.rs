//! Finding where records end, so that other threads can cut them, and counting physical lines.

use std::io::Read;

use memchr::{memchr_iter, memchr2, memchr2_iter, memchr3};

use super::fields::{Fields, unclosed_quote};
use crate::error::Place;
use crate::limits::{COLUMNS, LINE_BYTES, too_large};
use crate::{Error, Result};

const READ_BYTES: usize = 1 << 16;

pub(super) struct Records<R> {
    reader: R,
    /// For lines that leave a quote open, and may go on below. Without it, a record is a line.
    fields: Option<Fields>,
    buffer: Vec<u8>,
    start: usize,
    /// The numbers of lines and of bytes that have been read.
    lines: usize,
    pub bytes: usize,
    exhausted: bool,
}

impl<R: Read> Records<R> {
    pub(super) fn new(reader: R, separator: Option<u8>) -> Self {
        Self {
            reader,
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
            let (found, left) = (self.measure(), self.buffer.len() - self.start);
            // A line end may be two bytes.
            let is_whole = |len: usize| (self.exhausted || len + 1 < left) && len <= LINE_BYTES;
            match found {
                _ if left == 0 && self.exhausted => return Ok(None),
                Some((len, breaks)) if is_whole(len) => break (len, breaks),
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
        let is_stray = len > line.len() && swallows_rows(&rest[..len], cells, fields.separator);
        (!is_stray).then(|| (len.max(line.len()), line_breaks(&rest[..len])))
    }

    fn refill(&mut self) -> Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.start));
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

pub(super) fn line_breaks(bytes: &[u8]) -> usize {
    let ends_line = |&at: &usize| !bytes[at..].starts_with(b"\r\n");
    memchr2_iter(b'\n', b'\r', bytes).filter(ends_line).count()
}
