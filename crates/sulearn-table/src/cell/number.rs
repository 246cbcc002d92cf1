//! Numbers as people write them.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::Mark;
use super::currency::{is_currency, named};

/// The mark between the whole part of a number and its fraction.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decimal {
    /// As in `1,234.5`.
    #[default]
    Point,
    /// As in `1.234,5`.
    Comma,
}

/// A number as programs write it, which is nearly every cell of a large file.
#[inline(always)]
pub(crate) fn parse_plain(text: &[u8], decimal: Decimal) -> Option<f64> {
    let mark = b".,"[decimal as usize];
    parse_short(text, mark).or_else(|| parse_long(text.trim_ascii(), mark))
}

#[inline(never)]
fn parse_long(text: &[u8], mark: u8) -> Option<f64> {
    (mark == b'.' || !text.contains(&b'.')).then(|| fast_float2::parse(text).ok())?
}

/// A decimal of up to eight bytes after any minus, read as one word.
///
/// Most cells of a large table are such, and a general parser mispredicts the sign and the length of each.
/// The digits and the power of ten are both exact, so their quotient is rounded correctly.
#[inline(always)]
fn parse_short(text: &[u8], mark: u8) -> Option<f64> {
    const EACH: u64 = u64::MAX / 255;
    const TENS: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
    let (minus, end) = match text {
        &[digit @ b'0'..=b'9'] => return Some(f64::from(digit - b'0')),
        _ => (usize::from(*text.first()? == b'-'), text.len()),
    };
    let len = Some(end - minus).filter(|len| (1..=8).contains(len))?;
    let four = |at: usize| Some(u64::from(u32::from_le_bytes(*text[at..].first_chunk()?)));
    let one = |at: usize| u64::from(text[at]) << (8 * (8 + at - end));
    let word = match text.last_chunk() {
        Some(last) => u64::from_le_bytes(*last),
        None if end >= 4 => four(0)? << (8 * (8 - end)) | four(end - 4)? << 32,
        None => one(0) | one(end / 2) | one(end - 1),
    };
    // A digit in each byte, with zeros before the first.
    let mut word = (word ^ (EACH * u64::from(b'0'))) & (u64::MAX << (8 * (8 - len)));
    let mut decimals = 0;
    let others = (word.wrapping_add(EACH * (0x80 - 10)) | word) & (EACH * 0x80);
    if others != 0 {
        // It must be the one mark, and the digits before it move up into its place.
        let point = others >> 7;
        let is_mark = word & (point * 255) == point * u64::from(mark ^ b'0');
        (others & (others - 1) == 0 && is_mark && len > 1).then_some(())?;
        word = (word & (point << 8).wrapping_neg()) | ((word & (point - 1)) << 8);
        decimals = 7 - others.trailing_zeros() as usize / 8;
    }
    word = (word.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    word = (word.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let digits = (word.wrapping_mul(10_000 << 32 | 1) >> 32) as u32;
    let size = f64::from(digits) / TENS[decimals];
    Some(f64::from_bits(size.to_bits() | ((minus as u64) << 63)))
}

/// A number that may have grouped digits, an accountant's minus, a currency or a percent sign.
pub(crate) fn parse(text: &str, decimal: Decimal) -> Option<f64> {
    parse_signed(text, decimal).map(|(value, _)| value)
}

/// [`parse`], with the sign.
pub(crate) fn parse_signed(text: &str, decimal: Decimal) -> Option<(f64, Option<Mark>)> {
    if let Some(value) = parse_plain(text.as_bytes(), decimal) {
        return Some((value, None));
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
    let (text, outer) = without_sign(&text)?;
    // A dash for the cents, as in 100,-, is no minus.
    let without = |cents| text.strip_suffix(cents);
    let text = [",-", ".-", ".–"].iter().find_map(without).unwrap_or(text);
    let negated = (text.strip_prefix('-'))
        .or_else(|| text.strip_suffix('-'))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let magnitude = negated.unwrap_or_else(|| text.strip_prefix('+').unwrap_or(text));
    let (magnitude, inner) = without_sign(magnitude)?;
    let size = parse_magnitude(magnitude, decimal)?;
    let value = if negated.is_some() { -size } else { size };
    Some((value, outer.or(inner)))
}

/// The number that text is under either decimal mark, if it is one. The point comes first.
pub(crate) fn parse_any(text: &str) -> Option<f64> {
    parse(text, Decimal::Point).or_else(|| parse(text, Decimal::Comma))
}

pub(crate) fn is_number(text: &str) -> bool {
    parse_any(text).is_some()
}

/// Takes a sign off either end. `None` if another word stands there.
fn without_sign(text: &str) -> Option<(&str, Option<Mark>)> {
    let is_inside = |c: char| c.is_ascii_digit() || "+-–()".contains(c);
    let (mut start, last) = (text.find(is_inside)?, text.rfind(is_inside)?);
    let end = text.ceil_char_boundary(last + 1);
    // The point of $.50 is the number's, and that of Rs.50 the abbreviation's.
    let before = text[..start].strip_suffix(['.', ',']);
    start -= usize::from(before.is_some_and(|before| !before.ends_with(char::is_alphabetic)));
    let end = end + usize::from(text[end..].starts_with(['.', ',']));
    let [head, tail] = [&text[..start], &text[end..]].map(|word| word.trim().trim_end_matches('.'));
    let number = text[start..end].trim();
    let joined = text[..start].ends_with(char::is_alphabetic);
    let is_padded = number.starts_with('0') && !number.contains(['.', ',']) && number.len() > 1;
    let fits = |word: &str| word.is_empty() || is_currency(word);
    let sign = match (head, tail) {
        ("", "") => None,
        ("", "%") | ("%", "") => Some(Mark::Percent),
        // As in the id PEN001, or the code RM-2.
        _ if joined && (number.starts_with('-') || is_padded) => return None,
        // The rand.
        ("R", "") if !joined => Some(Mark::Currency(head.to_owned())),
        _ if fits(head) && fits(tail) => Some(Mark::Currency(named(head, tail))),
        _ => return None,
    };
    Some((number, sign))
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

#[test]
fn a_short_number_is_what_the_standard_library_makes_of_it() {
    let short = |text: &str| parse_short(text.as_bytes(), b'.').map(f64::to_bits);
    let standard = |text: &str| text.parse().ok().map(f64::to_bits);
    let letters = ['0', '3', '9', '.', '-', '/', ':', 'é'];
    for (len, code) in (0..=5).flat_map(|len| (0..8_usize.pow(len)).map(move |code| (len, code))) {
        let letter = |at| letters[code / 8_usize.pow(at) % 8];
        let text: String = (0..len).map(letter).collect();
        assert_eq!(short(&text), standard(&text), "{text}");
    }
    for text in ["99999999", "-.9999999", "1234567.", "-0.123457", "8765.432"] {
        assert_eq!(short(text), standard(text), "{text}");
    }
    assert_eq!(short("123456789"), None);
    assert_eq!(parse_short(b"-12,625", b','), Some(-12.625));
}
