//! The short way through a record as programs write it, with quotes only around whole cells and none inside.
//!
//! Cells need no copy, and a number is cut and parsed in one step.

use crate::cell::Cell;

/// Adds the cells of `record` until there are `most`, or gives up at a quote that needs undoing.
/// In the `numeric` columns, a finite number with a decimal point comes parsed.
pub(super) fn cut<'a>(
    record: &'a str,
    separator: u8,
    numeric: &[bool],
    most: usize,
    cells: &mut Vec<Cell<'a>>,
) -> Option<()> {
    let (bytes, mut at) = (record.as_bytes(), 0);
    let is_end = |at: usize| bytes.get(at).is_none_or(|&byte| byte == separator);
    let could_be_in_a_number = separator.is_ascii_alphanumeric() || b".+-".contains(&separator);
    let numeric = if could_be_in_a_number { &[] } else { numeric };
    while at <= bytes.len() && cells.len() < most {
        while bytes.get(at) == Some(&b' ') {
            at += 1;
        }
        let rest = &bytes[at..];
        if numeric.get(cells.len()) == Some(&true)
            && let Ok((number, len)) = fast_float2::parse_partial::<f64, _>(rest)
            && number.is_finite()
            && is_end(at + len)
        {
            cells.push(Cell::Number(number));
            at += len + 1;
            continue;
        }
        let (text, end) = if let [b'"', inside @ ..] = rest {
            let close = at + 1 + memchr::memchr(b'"', inside)?;
            (&record[at + 1..close], close + 1)
        } else {
            let len = rest.iter().position(|&b| b == separator || b == b'"');
            let end = at + len.unwrap_or(rest.len());
            (&record[at..end], end)
        };
        is_end(end).then_some(())?;
        cells.push(Cell::Text(text.trim_ascii()));
        at = end + 1;
    }
    Some(())
}

/// Whether each quote of a line opens a cell or closes it, so that the line is a whole record.
pub(super) fn is_whole(line: &[u8], separator: u8) -> bool {
    let mut quotes = memchr::memchr_iter(b'"', line);
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|&byte| byte == separator);
    while let Some(open) = quotes.next() {
        let is_closed = (quotes.next()).is_some_and(|close| is_edge(line.get(close + 1)));
        if !(is_closed && is_edge(line[..open].last())) {
            return false;
        }
    }
    true
}

#[test]
fn parses_only_whole_finite_numbers_in_numeric_columns() {
    let mut cells = Vec::new();
    let numeric = [true, true, false, true, true, true, true];
    cut("-1.5, 2e3,007,1x,nan,1e999,", b',', &numeric, 9, &mut cells).unwrap();
    let expected = r#"[Number(-1.5), Number(2000.0), Text("007"), Text("1x"), Text("nan"), Text("1e999"), Text("")]"#;
    assert_eq!(format!("{cells:?}"), expected);
    cells.clear();
    cut("1.5", b'.', &numeric, 9, &mut cells).unwrap();
    assert_eq!(format!("{cells:?}"), r#"[Text("1"), Text("5")]"#);
}
