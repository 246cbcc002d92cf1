//! Cutting a record of delimited text into cells: at each separator, or by `csv_core` if it has quotes.

use std::mem::replace;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use itertools::Itertools;
use memchr::{memchr, memchr_iter};
use wide::u8x16;

use super::text::utf8;
use crate::cell::Cell;
use crate::limits::{COLUMNS, check};
use crate::{Error, Result};

pub(super) struct Fields {
    reader: Reader,
    /// A space stands for any run of spaces.
    pub separator: u8,
    /// The cells of the last record with quotes, one after another.
    text: Vec<u8>,
    /// The end of each cell of the last record.
    ends: Vec<usize>,
}

pub(super) fn unclosed_quote() -> Error {
    let message = "a cell opens a quote and doesn't close it, and would swallow the lines below; close \
                   the quote or remove it, and double any quote inside a quoted cell";
    Error::input("unclosed-quote", message)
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
    pub(super) fn cut(&mut self, input: &[u8], most: usize) -> Option<(usize, usize)> {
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
