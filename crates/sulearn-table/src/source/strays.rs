//! Lines below the header that are no rows of data: blank ones, comments, and notes under the table.

use super::layout::is_comment;
use super::records::is_blank;
use super::workbook::SheetRow;
use super::{Block, libsvm};
use crate::cell::{Cell, is_number};
use crate::error::Place;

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
    pub(super) gap: Option<(Place, usize)>,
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
    pub(super) fn add_record(&mut self, line: usize, record: &[u8], block: &Block) -> bool {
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
    pub(super) fn add_sheet_row(&mut self, rows: &[SheetRow], at: usize, block: &Block) -> Place {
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
