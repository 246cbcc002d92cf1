//! Cutting a record of delimited text into cells: at each separator, or by `csv_core` if it has quotes.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use memchr::{memchr, memchr_iter};

use super::text::utf8;
use crate::cell::Cell;
use crate::limits::{COLUMNS, check};
use crate::{Error, Result};

pub(super) struct Fields {
    reader: Reader,
    /// A space stands for any run of spaces.
    pub separator: u8,
    /// The cells of the last record with quotes, one after another, and the end of each.
    text: Vec<u8>,
    ends: Vec<usize>,
    /// The number of cells in the last record, which the next is likely to have too.
    width: usize,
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
            width: 0,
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

    /// The cells of one whole record, up to the column `end`.
    pub(super) fn cells<'a>(&'a mut self, record: &'a [u8], end: usize) -> Result<Vec<Cell<'a>>> {
        let (separator, most) = (self.separator, end.min(COLUMNS + 1));
        let is_spaced = separator == b' ';
        let mut cells = Vec::with_capacity(self.width);
        let mut push = |text: &'a str| {
            if !(is_spaced && text.is_empty()) {
                cells.push(Cell::Text(text.trim_ascii()));
            }
            cells.len() < most
        };
        let mut start = 0;
        if memchr(b'"', record).is_none() {
            let text = utf8(record)?;
            let mut ends = memchr_iter(separator, record).chain([record.len()]);
            ends.all(|end| push(&text[std::mem::replace(&mut start, end + 1)..end]));
        } else {
            let cut = self.cut(record, if is_spaced { usize::MAX } else { most });
            for &end in &self.ends[..cut.ok_or_else(unclosed_quote)?.1] {
                let text = utf8(&self.text[std::mem::replace(&mut start, end)..end])?;
                if !push(without_padded_quotes(text)) {
                    break;
                }
            }
        }
        if cells.len() > COLUMNS {
            check(
                memchr_iter(separator, record).count() + 1,
                COLUMNS,
                "columns",
            )?;
        }
        self.width = cells.len();
        Ok(cells)
    }
}

/// Quotes after a space, as in `1, "a"`, are still around the cell.
fn without_padded_quotes(cell: &str) -> &str {
    let inside = || cell.trim_ascii().strip_prefix('"')?.strip_suffix('"');
    (cell.starts_with(' ').then(inside).flatten()).unwrap_or(cell)
}
