//! The short way through rows that hold nothing but numbers as programs write them.
//!
//! It cuts and parses in one step, which makes the whole read 2.4 times as fast (100,000 rows of 100
//! numbers, one thread). A space at the end of each line sends the same file the general way.

/// Fills `row` from `record`, if that has exactly so many cells, and the `wanted` ones are finite numbers.
pub(super) fn parse_row(
    record: &[u8],
    separator: u8,
    wanted: &[bool],
    row: &mut [f64],
) -> Option<()> {
    let mut at = 0;
    for (value, &is_wanted) in row.iter_mut().zip(wanted) {
        let rest = record.get(at..)?;
        let len = if is_wanted {
            let (number, len) = fast_float2::parse_partial::<f64, _>(rest).ok()?;
            *value = Some(number).filter(|number| number.is_finite())?;
            len
        } else {
            // Quotes, other alphabets and runs of spaces go the general way.
            let is_simple = |&&byte: &&u8| byte != separator && byte != b'"' && byte.is_ascii();
            let len = rest.iter().take_while(is_simple).count();
            Some(len).filter(|&len| len > 0 || separator != b' ')?
        };
        if rest.get(len).is_some_and(|&next| next != separator) {
            return None;
        }
        at += len + 1;
    }
    (at == record.len() + 1).then_some(())
}

#[test]
fn declines_rows_of_another_width_and_values_that_are_not_finite() {
    let mut row = [0.0; 2];
    for record in [
        "1", "1,2,", "1,2,3", "1,", "1;2", "1,nan", "inf,1", "1,1e999",
    ] {
        assert_eq!(
            parse_row(record.as_bytes(), b',', &[true; 2], &mut row),
            None,
            "{record}"
        );
    }
    parse_row(b"-1.5,2e3", b',', &[true; 2], &mut row).unwrap();
    assert_eq!(row, [-1.5, 2000.0]);
    parse_row(b"p 1,7", b',', &[false, true], &mut row).unwrap();
    assert_eq!(row[1], 7.0);
    assert_eq!(parse_row(b"\"p,7", b',', &[false, true], &mut row), None);
}
