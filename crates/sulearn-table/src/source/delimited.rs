//! Delimited text: its separator, and the first lines from which its layout is found.

use super::layout::{Line, SAMPLE_ROWS, mode};
use super::records::{Fields, Records, is_blank};
use super::text::Text;
use crate::error::{Place, Result};
use crate::limits::LINE_BYTES;

/// Long lines are sampled only until there are so many of them, with so many bytes.
const LEAST_LINES: usize = 20;
pub(super) const SAMPLE_BYTES: usize = 1 << 17;

/// Reads the first `lines` that are not blank. Those above a fault are kept.
pub(super) fn sample(text: &Text, separator: u8, lines: &mut Vec<Line>) -> Result<()> {
    let mut records = Records::new(text, Some(separator));
    let mut fields = Fields::new(separator);
    while lines.len() < SAMPLE_ROWS
        && (lines.len() < LEAST_LINES || records.bytes <= SAMPLE_BYTES)
        && records.bytes <= 2 * LINE_BYTES
        && let Some((number, record)) = records.next()?
    {
        if is_blank(record, separator) || number == 1 && declared_separator(record).is_some() {
            continue;
        }
        let cells = fields.cells(record, usize::MAX);
        let mut line = Line::new(number, cells.map_err(|e| e.at(Place::Line(number)))?);
        if separator == b' ' && record.starts_with(b"# ") && line.cells.len() > 1 {
            line.cells.remove(0);
            line.cells[0].insert_str(0, "# ");
        }
        lines.push(line);
    }
    Ok(())
}

/// The separator of a first line such as `sep=;`, which Excel reads.
pub(super) fn declared_separator(start: &[u8]) -> Option<u8> {
    let line = start.split(|byte| b"\r\n".contains(byte)).next()?;
    let (word, rest) = (line.strip_prefix(b"\"").unwrap_or(line)).split_at_checked(4)?;
    let (&separator, rest) = rest.split_first()?;
    let usable = separator.is_ascii() && separator != b'"' && is_blank(rest, separator);
    (word.eq_ignore_ascii_case(b"sep=") && usable).then_some(separator)
}

/// How many cells a separator makes of each of the first lines. Comments are prose, and don't count.
fn widths(text: &Text, separator: u8) -> Vec<usize> {
    let mut lines = Vec::new();
    // A record that cannot be cut still counts, so that its fault is the one reported.
    let faulty = sample(text, separator, &mut lines).is_err().then_some(2);
    let is_prose = |line: &Line| matches!(line.cell(0).split(' ').next(), Some("#" | "%"));
    if !lines.iter().all(is_prose) {
        lines.retain(|line| !is_prose(line));
    }
    (lines.iter().map(|line| line.cells.len()).chain(faulty)).collect()
}

/// How many lines have the commonest of these widths, if that is more than one cell.
fn agreement(widths: &[usize]) -> usize {
    let (_, count) = mode(widths.iter().copied().filter(|&width| width > 1));
    // The lines of an adjacency list differ in length, but all have the separator.
    let least = (!widths.contains(&1)).then_some(2 * widths.len() / 3 + 1);
    count.max(least.unwrap_or(0))
}

/// The separator that cuts the most records into the same number of cells.
pub(super) fn likeliest_separator(text: &Text) -> u8 {
    // The last wins a tie: commas also stand in numbers and in prose.
    let all = b",|;\t".iter().map(|&own| (own, widths(text, own)));
    let best = all.max_by_key(|(_, widths)| agreement(widths));
    let (best, by_best) = best.expect("there are separators");
    let count = agreement(&by_best);
    if 3 * count < by_best.len() {
        let spaced = widths(text, b' ');
        // One column of text with spaces in it has a header with none.
        let is_table = 3 * agreement(&spaced) >= 2 * spaced.len() && spaced.first() > Some(&1);
        if is_table && agreement(&spaced) > count {
            return b' ';
        }
    }
    let is_rare = 4 * count < by_best.len();
    if is_rare { b',' } else { best }
}

/// The separator of a list whose lines mostly hold one id, and which so passed for one column.
pub(super) fn rare_separator(text: &Text) -> u8 {
    let is_used = |&separator: &u8| widths(text, separator).iter().any(|&width| width > 1);
    b"\t;,|".iter().copied().find(is_used).unwrap_or(b' ')
}
