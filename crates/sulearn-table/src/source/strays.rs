//! Lines below the header that are no rows of data: blank ones, and notes under the table.

use crate::cell::number::is_number;
use crate::error::Place;

/// A longer run of lone cells is taken for data.
const MOST_NOTES: usize = 50;

/// The text of a record's first cell, roughly, if it has no other.
#[inline]
pub(super) fn lone_text(record: &[u8], separator: u8) -> Option<&str> {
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

/// A row that was passed over and may have been counted, and the number of rows above it.
type Gap = (Place, usize);

/// What a pass has met.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scanned {
    pub rows: usize,
    /// The blank rows that have data below them.
    pub(super) blank: usize,
    /// The first of those that has cells, and so may be a respondent's.
    pub(super) gap: Option<Gap>,
    /// The same two, for the blank rows since the last row of data.
    pending_blank: usize,
    pending_gap: Option<Gap>,
    /// The latest rows, which are notes unless data follow.
    pub(super) notes: usize,
}

impl Scanned {
    pub(crate) fn first_gap(&self) -> Option<Gap> {
        self.gap.filter(|&(_, above)| above < self.rows)
    }

    pub(super) fn add_blank(&mut self, count: usize, gap: Option<Gap>) {
        self.pending_blank += count;
        self.pending_gap = self.pending_gap.or(gap);
    }

    /// `lone` is the text of a row that has only its first cell, and `short` says that it even
    /// lacks the other cells' separators.
    #[inline]
    pub(super) fn add_row(&mut self, lone: Option<&str>, short: bool, width: usize) {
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
            self.gap = self.gap.or(self.pending_gap.take());
        }
    }
}
