//! Cutting one record of delimited text into cells, by `csv_core`.
//!
//! It is driven a cell at a time, because it would keep the spaces before a quote, and take a
//! quote that is never closed for a long cell.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::plain;
use super::text::as_str;
use crate::cell::Cell;
use crate::limits::{COLUMNS, check_columns};
use crate::{Error, Result};

pub(super) struct Fields {
    reader: Reader,
    /// A space stands for any run of spaces.
    pub separator: u8,
    /// The cells of the last record, one after another, and the end of each.
    text: Vec<u8>,
    ends: Vec<usize>,
    /// How many cells to expect.
    width: usize,
}

pub(super) fn unclosed_quote() -> Error {
    Error::input(
        "unclosed-quote",
        "a cell opens a quote and doesn't close it; close it, and double any quote inside a cell",
    )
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

    /// Cuts the first record of `input`. Returns its length without the line end, or `None` if the
    /// input ends inside quotes.
    pub(super) fn cut(&mut self, input: &[u8]) -> Result<Option<usize>> {
        self.reader.reset();
        self.ends.clear();
        self.text.resize(self.text.len().max(input.len() + 1), 0);
        let (mut at, mut len) = (0, 0);
        loop {
            at += input[at..].iter().take_while(|&&byte| byte == b' ').count();
            let (state, read, mut written) =
                self.reader.read_field(&input[at..], &mut self.text[len..]);
            let closed = matches!(state, ReadFieldResult::Field { .. }) && read > 0;
            let raw = input[at..at + read - usize::from(closed)].trim_ascii_end();
            if raw.starts_with(b"\"") {
                let quotes = |bytes: &[u8]| memchr::memchr_iter(b'"', bytes).count();
                let (typed, kept) = (quotes(raw), quotes(&self.text[len..len + written]));
                if !closed && typed % 2 == 1 && typed == 1 + 2 * kept {
                    return Ok(None);
                } else if !raw.ends_with(b"\"") || typed != 2 + 2 * kept {
                    // Across lines, this is a stray quote that has swallowed rows up to the next.
                    if memchr::memchr2(b'\n', b'\r', raw).is_some() {
                        return Err(unclosed_quote());
                    }
                    // As in `"Big" Joe`, the quotes are part of the text.
                    written = raw.len();
                    self.text[len..len + written].copy_from_slice(raw);
                }
            }
            (at, len) = (at + read, len + written);
            self.ends.push(len);
            if self.ends.len() > COLUMNS {
                check_columns(memchr::memchr_iter(self.separator, input).count() + 1)?;
            }
            if !matches!(state, ReadFieldResult::Field { record_end: false }) {
                return Ok(Some(at - usize::from(closed)));
            }
        }
    }

    /// The cells of one whole record.
    pub(super) fn cells<'a>(&'a mut self, record: &'a [u8]) -> Result<Vec<Cell<'a>>> {
        self.first_cells(record, usize::MAX, &[])
    }

    /// The same, of which those from `end` on may be left out. Plain numbers in the `numeric` columns may come parsed.
    pub(super) fn first_cells<'a>(
        &'a mut self,
        record: &'a [u8],
        end: usize,
        numeric: &[bool],
    ) -> Result<Vec<Cell<'a>>> {
        let spaced = self.separator == b' ';
        let record = if spaced { record.trim_ascii() } else { record };
        let (mut cells, most) = (Vec::with_capacity(self.width), end.min(COLUMNS + 1));
        if plain::cut(as_str(record)?, self.separator, numeric, most, &mut cells).is_some() {
            if cells.len() > COLUMNS {
                check_columns(memchr::memchr_iter(self.separator, record).count() + 1)?;
            }
            self.width = cells.len();
            return Ok(cells);
        }
        self.unquoted_cells(record)
    }

    fn unquoted_cells(&mut self, record: &[u8]) -> Result<Vec<Cell<'_>>> {
        self.cut(record)?.ok_or_else(unclosed_quote)?;
        let text = as_str(&self.text[..self.ends.last().map_or(0, |end| *end)])?;
        let mut start = 0;
        let cell =
            |&end: &usize| Cell::Text(text[std::mem::replace(&mut start, end)..end].trim_ascii());
        Ok(self.ends.iter().map(cell).collect())
    }
}

#[test]
fn the_short_way_agrees_with_the_general_one_on_every_short_record() {
    let mut taken = 0;
    for (separator, len) in [b',', b' ']
        .into_iter()
        .flat_map(|s| (1..=6).map(move |len| (s, len)))
    {
        let mut fields = Fields::new(separator);
        for code in 0..5_usize.pow(len) {
            let letter = |at: u32| ['a', ',', '"', ' ', '\t'][code / 5_usize.pow(at) % 5];
            let record: String = (0..len).map(letter).collect();
            let record = if separator == b' ' {
                record.trim_ascii()
            } else {
                &record
            };
            let (bytes, mut cells) = (record.as_bytes(), Vec::new());
            if plain::is_whole(bytes, separator) {
                assert_eq!(fields.cut(bytes).unwrap(), Some(bytes.len()), "{record:?}");
            }
            if plain::cut(record, separator, &[], usize::MAX, &mut cells).is_some() {
                let general = fields.unquoted_cells(bytes).unwrap();
                assert_eq!(format!("{cells:?}"), format!("{general:?}"), "{record:?}");
                taken += usize::from(record.contains('"'));
            }
        }
    }
    assert!(taken > 1000, "{taken}");
}
