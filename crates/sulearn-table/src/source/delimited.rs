//! Delimited text: its separator, and the first lines from which its layout is found.

use super::fields::Fields;
use super::layout::{Line, SAMPLE_ROWS, is_comment, mode};
use super::records::Records;
use crate::error::Place;
use crate::{Error, Result};

/// The separator of the file that begins with `start`, unless one is `given`, and its first lines.
pub(super) fn examine(start: &[u8], given: Option<u8>) -> Result<(u8, Vec<Line>)> {
    let declared = declared_separator(start);
    let separator = (given.or(declared)).unwrap_or_else(|| likeliest_separator(start));
    let (records, fault) = sample(start, separator);
    let (mut fields, mut lines) = (Fields::new(separator), Vec::new());
    for (number, record) in records.iter().skip(usize::from(declared.is_some())) {
        let cells = fields.cells(record, usize::MAX);
        let mut line = Line::new(*number, cells.map_err(|e| e.at(Place::Line(*number)))?);
        if separator == b' ' && record.starts_with(b"# ") && line.cells.len() > 1 {
            line.cells.remove(0);
            line.cells[0].insert_str(0, "# ");
        }
        lines.push(line);
    }
    (fault.filter(|_| lines.is_empty())).map_or(Ok((separator, lines)), Err)
}

/// The separator of a list whose lines mostly hold one id, and which so passed for one column.
pub(super) fn rare_separator(start: &[u8]) -> u8 {
    let (mut records, _) = sample(start, b',');
    records.retain(|(_, record)| !is_comment(record));
    let is_used = |byte: &u8| records.iter().any(|(_, record)| record.contains(byte));
    b"\t;,|".iter().copied().find(is_used).unwrap_or(b' ')
}

/// Whether a record has nothing in any cell.
#[inline]
pub(super) fn is_blank(record: &[u8], separator: u8) -> bool {
    let is_filler = |&byte: &u8| byte == separator || matches!(byte, b' ' | b'\t' | b'"' | 0x1a);
    record.iter().all(is_filler)
}

/// The separator of a first line such as `sep=;`, which Excel reads.
fn declared_separator(start: &[u8]) -> Option<u8> {
    let line = start.split(|byte| b"\r\n".contains(byte)).next()?;
    let (word, rest) = (line.strip_prefix(b"\"").unwrap_or(line)).split_at_checked(4)?;
    let (&separator, rest) = rest.split_first()?;
    let usable = separator.is_ascii() && separator != b'"' && is_blank(rest, separator);
    (word.eq_ignore_ascii_case(b"sep=") && usable).then_some(separator)
}

/// The first records that are not blank, and the fault that ended them, if one did.
fn sample(start: &[u8], separator: u8) -> (Vec<(usize, Vec<u8>)>, Option<Error>) {
    let mut records = Records::new(start, Some(separator));
    let mut sample = Vec::new();
    loop {
        match records.next() {
            Ok(Some((_, record))) if is_blank(record, separator) => {}
            Ok(Some((line, record))) if sample.len() < SAMPLE_ROWS => {
                sample.push((line, record.to_vec()))
            }
            end => return (sample, end.err()),
        }
    }
}

/// How many records a separator cuts into the same number of cells, and how many there are.
fn agreement(start: &[u8], separator: u8) -> (usize, usize) {
    let (mut records, _) = sample(start, separator);
    // Comments are prose, and may outnumber the rows of a short list.
    let is_prose = |record: &[u8]| record.starts_with(b"# ") || record.starts_with(b"% ");
    if !records.iter().all(|(_, record)| is_prose(record)) {
        records.retain(|(_, record)| !is_prose(record));
    }
    let mut fields = Fields::new(separator);
    // A record that cannot be cut still counts, so that its fault is the one reported.
    let width = |(_, text): &(_, Vec<u8>)| fields.cells(text, usize::MAX).map_or(2, |c| c.len());
    let widths: Vec<_> = records.iter().map(width).filter(|&w| w > 1).collect();
    let (_, count) = mode(widths.iter().copied());
    // The lines of an adjacency list differ in length, but all have the separator.
    let least = (widths.len() == records.len()).then_some(2 * widths.len() / 3 + 1);
    (count.max(least.unwrap_or(0)), records.len())
}

/// The separator that cuts the most records into the same number of cells.
fn likeliest_separator(start: &[u8]) -> u8 {
    // The last wins a tie: commas also stand in numbers and in prose.
    let scores = b",|;\t".map(|separator| (separator, agreement(start, separator)));
    let best = scores.into_iter().max_by_key(|(_, (count, _))| *count);
    let (best, (count, records)) = best.expect("there are separators");
    let (spaced, spaced_records) = agreement(start, b' ');
    if count * 3 < records && spaced * 3 >= spaced_records * 2 && spaced > count {
        let (first, _) = sample(start, b' ');
        let first = first.iter().find(|(_, record)| !is_comment(record));
        // One column of text with spaces in it has a header with none.
        if first.is_some_and(|(_, record)| record.trim_ascii().contains(&b' ')) {
            return b' ';
        }
    }
    if count * 4 < records { b',' } else { best }
}
