//! LIBSVM text: on each line a label, then `index:value` for the features that are not zero.

use fixedbitset::FixedBitSet;

use super::delimited::SAMPLE_BYTES;
use super::records::Records;
use super::text::{Text, utf8};
use super::{Block, Data, ReadOptions, Source};
use crate::cell::{Cell, Decimal, parse_plain};
use crate::limits::{INDICES, too_large};
use crate::words::quoted;
use crate::{Error, Result};

impl Data<'_> {
    /// Makes a pass for the indices in use, so that nothing is allocated for the others.
    pub(super) fn from_libsvm(text: Text, options: &ReadOptions) -> Result<Self> {
        let mut data = Self::new(Source::Libsvm(text), 0, None, None, options)?;
        let mut filled = FixedBitSet::new();
        let mut stored = 0;
        let work = |block: &Block| {
            let mut listed = Vec::with_capacity(block.text.len() / 4);
            for (place, span) in &block.rows {
                let visited = for_each_entry(&block.text[span.clone()], |index, _| {
                    listed.push(index);
                    Ok(())
                });
                visited.map_err(|error| error.at(*place))?;
            }
            Ok(listed)
        };
        let scanned = data.scan(work, |listed| {
            stored += listed.len();
            (listed.iter()).for_each(|&index| filled.grow_and_insert(index as usize));
            Ok(())
        })?;
        data.require_rows(&scanned)?;
        data.rows = Some(scanned.rows);
        // Indices count from 1, unless a 0 is seen.
        let most = usize::from(!filled.contains(0));
        let first = options.first_index.unwrap_or(most);
        if first > most {
            let message = format!("its indices cannot count from {first}");
            return Err(Error::input("index-base", message).remedy("give {first_index=0}"));
        }
        data.with_listing(stored, first..filled.len().max(1), filled)
    }
}

/// A record's entries, by rising index. Returns its label.
pub(super) fn parse<'a>(record: &'a [u8], entries: &mut Vec<(u32, f64)>) -> Result<Cell<'a>> {
    entries.clear();
    for_each_entry(record, |index, text| {
        let value = match parse_plain(text, Decimal::Point) {
            Some(value) if value.is_finite() => value,
            found => return Err(faulty_value(index, text, found.is_some())),
        };
        entries.push((index, value));
        Ok(())
    })?;
    if !entries.is_sorted_by(|a, b| a.0 < b.0) {
        entries.sort_by_key(|&(index, _)| index);
        if let Some(twice) = entries.windows(2).find(|two| two[0].0 == two[1].0) {
            let message = format!("index {} is given twice; keep one value", twice[0].0);
            return Err(Error::input("invalid-libsvm", message));
        }
    }
    utf8(label(record).unwrap_or_default()).map(Cell::Text)
}

/// A record without its comment.
fn content(record: &[u8]) -> &[u8] {
    record[..memchr::memchr(b'#', record).unwrap_or(record.len())].trim_ascii()
}

fn words(record: &[u8]) -> impl Iterator<Item = &[u8]> {
    (content(record).split(u8::is_ascii_whitespace)).filter(|word| !word.is_empty())
}

/// Whether a line holds a row, rather than a comment or nothing.
pub(super) fn is_row(record: &[u8]) -> bool {
    !matches!(record.trim_ascii_start(), [] | [b'#', ..])
}

fn label(record: &[u8]) -> Option<&[u8]> {
    words(record).next().filter(|word| !word.contains(&b':'))
}

/// Visits each index of a record, with the text of its value.
#[inline]
fn for_each_entry(record: &[u8], mut visit: impl FnMut(u32, &[u8]) -> Result<()>) -> Result<()> {
    let mut rest = &content(record)[label(record).map_or(0, <[_]>::len)..];
    while let entry @ [_, ..] = rest.trim_ascii_start() {
        let (mut digits, mut index) = (0, 0);
        while let Some(digit @ b'0'..=b'9') = entry.get(digits).filter(|_| digits < 16) {
            index = 10 * index + u64::from(digit - b'0');
            digits += 1;
        }
        let end = entry[digits..].iter().position(u8::is_ascii_whitespace);
        let word;
        (word, rest) = entry.split_at(end.map_or(entry.len(), |end| digits + end));
        match &word[digits..] {
            [b':', value @ ..] if digits > 0 && index <= INDICES as u64 => {
                visit(index as u32, value)?
            }
            _ if word.starts_with(b"qid:") => {}
            _ => return Err(faulty_entry(word)),
        }
    }
    Ok(())
}

fn is_entry(word: &[u8]) -> bool {
    let digits = word.iter().take_while(|b| b.is_ascii_digit()).count();
    digits > 0 && word.get(digits) == Some(&b':')
}

#[cold]
fn faulty_entry(word: &[u8]) -> Error {
    let shown = quoted(&String::from_utf8_lossy(word));
    if is_entry(word) {
        return too_large(format!(
            "the index of {shown} is above the limit of {INDICES} columns; number the features \
             consecutively"
        ));
    }
    let message = format!("{shown} is not index:value, as in 3:0.5");
    Error::input("invalid-libsvm", message)
}

#[cold]
fn faulty_value(index: u32, text: &[u8], is_number: bool) -> Error {
    let text = quoted(&String::from_utf8_lossy(text));
    let message = format!("the value {text} at index {index} is not a finite number; correct it");
    match is_number {
        true => Error::input("non-finite", message),
        false => Error::input("invalid-libsvm", message),
    }
}

/// Whether the first lines of a file are LIBSVM rather than a table: no row begins as a table's
/// would, until one has a feature.
pub(super) fn is_libsvm(text: &Text) -> bool {
    let mut records = Records::new(text, None);
    while let (..=SAMPLE_BYTES, Ok(Some((_, record)))) = (records.bytes, records.next()) {
        let first = words(record).next().unwrap_or_default();
        let next = words(record).nth(usize::from(label(record).is_some()));
        if first.contains(&b',') || first.contains(&b';') {
            return false;
        } else if next.is_some_and(|word| word.starts_with(b"qid:") || is_entry(word)) {
            return true;
        } else if !first.is_empty() && parse_plain(first, Decimal::Point).is_none() {
            return false;
        }
    }
    false
}
