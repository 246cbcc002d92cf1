//! Putting users' text and counts into messages.

/// Text that is safe to show on a terminal, cut to `longest` characters.
pub(crate) fn printable(text: &str, longest: usize) -> String {
    let harmless = |c: char| if c.is_control() { '\u{fffd}' } else { c };
    let mut shown: String = text.chars().take(longest).map(harmless).collect();
    if text.chars().nth(longest).is_some() {
        shown.push('…');
    }
    shown
}

/// A name or a cell, as messages show it.
pub(crate) fn shown(text: &str) -> String {
    printable(text, 60)
}

pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", shown(text))
}

/// The first few of `items`, and how many more there are.
pub(crate) fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let first = items.by_ref().take(8).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

/// The same, for names or cells.
pub(crate) fn quoted_list<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> String {
    listed(texts.into_iter().map(|text| quoted(text.as_ref())))
}

/// Whether a word is in a list that has spaces between its words.
pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// As in "1 row" and "1,200 rows".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A number to about three significant digits.
pub(crate) fn rounded(value: f64) -> String {
    let size = value.abs();
    if size == 0.0 {
        "0".to_owned()
    } else if (1e-4..1e12).contains(&size) {
        let decimals = (2.0 - size.log10().floor()).max(0.0) as usize;
        format!("{value:.decimals$}")
    } else {
        format!("{value:.2e}")
    }
}

/// A setting, to at most three significant digits.
pub(crate) fn brief(value: f64) -> String {
    let short = format!("{value:.2e}").parse().unwrap_or(value);
    crate::output::exact(short)
}
