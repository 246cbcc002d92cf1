//! Lines below the header that are no rows of data: blank ones, and notes under the table.

use crate::cell::number::is_number;
use crate::error::Place;

/// A longer run of lone cells is taken for data.
const MOST_NOTES: usize = 50;

/// The text of a record's first cell, roughly, if it has no other.
pub(super) fn lone_text(record: &[u8], separator: u8) -> Option<&str> {
    let last = record
        .iter()
        .rposition(|byte| *byte != separator && !b" \t\"".contains(byte))?;
    let is_lone = match &record[..=last] {
        [b'"', rest @ ..] => !rest
            .windows(2)
            .any(|two| two == [b'"', separator] || two == b"\" "),
        text => !text.contains(&separator),
    };
    is_lone
        .then(|| str::from_utf8(&record[..=last]).ok())?
        .map(|text| text.trim_start_matches('"'))
}

/// What has been passed over so far.
#[derive(Debug, Clone, Default)]
pub(super) struct Strays {
    /// Blank rows that have data below them.
    pub blank: usize,
    /// The first of those that has cells, and so may be a respondent's, with the rows above it.
    pub first_gap: Option<(Place, usize)>,
    /// The latest rows, which are notes unless data follow.
    pub notes: usize,
    /// The same, for the blank rows since the last row of data.
    pending_blank: usize,
    pending_gap: Option<(Place, usize)>,
}

impl Strays {
    pub(super) fn add_blank(&mut self, count: usize, gap: Option<(Place, usize)>) {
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
            let set_apart =
                self.pending_blank > 0 && (self.blank == 0 || words > 1) && !is_number(text);
            self.notes > 0 || set_apart || prose && width > 2 || short && words > 1
        };
        if width > 1 && self.notes < MOST_NOTES && lone.is_some_and(is_note) {
            self.notes += 1;
        } else {
            self.notes = 0;
            self.blank += std::mem::take(&mut self.pending_blank);
            self.first_gap = self.first_gap.or(self.pending_gap.take());
        }
    }
}
