//! Numbers as people write them.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// The mark between the whole part of a number and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decimal {
    /// As in `1,234.5`.
    Point,
    /// As in `1.234,5`.
    Comma,
}

/// A number as programs write it, which is nearly every cell of a large file.
#[inline]
pub(crate) fn parse_plain(bytes: &[u8], decimal: Decimal) -> Option<f64> {
    if decimal == Decimal::Comma && bytes.contains(&b'.') {
        return None;
    }
    fast_float2::parse(bytes).ok()
}

/// A number that may have grouped digits, an accountant's minus, a currency or a percent sign.
pub(crate) fn parse(text: &str, decimal: Decimal) -> Option<f64> {
    if let Some(value) = parse_plain(text.as_bytes(), decimal) {
        return Some(value);
    }
    if !text.chars().any(char::is_numeric) {
        return None;
    }
    // Compatibility forms are full-width digits and no-break spaces, but also ² and ½.
    let narrow = |c: char| match c {
        '\u{2212}' => '-',
        '\u{2019}' => '\'',
        '\u{a0}' | '\u{202f}' | '\u{ff01}'..='\u{ff5e}' => c.nfkc().next().unwrap_or(c),
        other => other,
    };
    let text: String = text.chars().map(narrow).collect();
    let text = without_unit(&text);
    let negated = (text.strip_prefix('-'))
        .or_else(|| text.strip_suffix('-'))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let magnitude = negated.unwrap_or_else(|| text.strip_prefix('+').unwrap_or(text));
    let value = parse_magnitude(without_unit(magnitude), decimal)?;
    Some(if negated.is_some() { -value } else { value })
}

/// Whether text is a number under either decimal mark.
pub(crate) fn is_number(text: &str) -> bool {
    [Decimal::Point, Decimal::Comma]
        .into_iter()
        .any(|mark| parse(text, mark).is_some())
}

fn without_unit(text: &str) -> &str {
    const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
    let bare = (text.strip_prefix(CURRENCIES))
        .or_else(|| text.strip_suffix(CURRENCIES))
        .or_else(|| text.strip_suffix('%'));
    bare.unwrap_or(text).trim()
}

fn parse_magnitude(text: &str, decimal: Decimal) -> Option<f64> {
    let (mark, grouping) = match decimal {
        Decimal::Point => ('.', [',', ' ', '\'']),
        Decimal::Comma => (',', ['.', ' ', '\'']),
    };
    let (whole, rest) = text.split_at(text.find([mark, 'e', 'E']).unwrap_or(text.len()));
    let groups: Vec<_> = whole.split(grouping).collect();
    let well_grouped = match &groups[..] {
        [first, middle @ .., last] => {
            // Groups of two are the Indian 12,34,567.
            let size = middle.first().map_or(3, |group| group.len());
            (size == 3 || size == 2 && whole.contains(','))
                && (1..=size).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| group.len() == size)
                && last.len() == 3
        }
        _ => true,
    };
    let digits = groups.concat();
    if !well_grouped || !digits.bytes().all(|b| b.is_ascii_digit()) || rest.contains(grouping) {
        return None;
    }
    fast_float2::parse(digits + &rest.replace(mark, ".")).ok()
}
