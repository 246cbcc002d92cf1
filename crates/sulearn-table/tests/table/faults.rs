//! A faulty file is refused, with its line and a remedy.

use sulearn_table::ReadOptions;

use crate::files::{CLEAN, workbook};
use crate::support::*;

#[test]
fn a_remedy_is_data_that_each_front_end_spells() {
    let error = fit_file("a\n1\n2\nrefused\n").unwrap_err();
    let remedies = error
        .remedies()
        .iter()
        .map(|r| (r.option, r.value.as_deref()));
    assert!(remedies.eq([("missing", Some("refused")), ("categorical", Some("a"))]));
    assert!(!error.to_string().contains("--"));
    assert!(
        error
            .worded(|_, _| None)
            .ends_with("this cell is \"refused\"")
    );
}

#[test]
fn errors_name_the_physical_line() {
    for end in ["\n", "\r\n", "\r"] {
        let with_last =
            |last: &str| fit_file(["a,b", "", "1,\"x", "y\"", "2,z", "", "3,z", last].join(end));
        assert_refused(
            with_last("4"),
            "ragged-row",
            Some(8),
            &["table.txt", "1 cell"],
        );
        assert_refused(with_last("4,z,z"), "ragged-row", Some(8), &["3 cells"]);
        assert_refused(
            with_last("four,z"),
            "not-a-number",
            Some(8),
            &["\"a\"", "four"],
        );
        assert_refused(
            with_last("inf,z"),
            "non-finite",
            Some(8),
            &["\"a\"", "--missing"],
        );
        assert_refused(
            with_last("NaN,z"),
            "non-finite",
            Some(8),
            &["--missing NaN"],
        );
        assert_refused(with_last("4,\"z"), "unclosed-quote", Some(8), &[]);
    }
}

#[test]
fn a_stray_quote_swallows_no_rows() {
    let rows = |count: usize| "1\tshed\t2\n3\tbarn\t5\n".repeat(count);
    let table = format!(
        "a\thome\tb\n{}4\t\"old mill\t1\n{}2\tpipe 12\"\t7\n{}",
        rows(5),
        rows(25),
        rows(100)
    );
    assert_refused(fit_file(&table), "unclosed-quote", Some(12), &[]);
    // An inch mark is text, and so are the lines of an address.
    let (model, _) = fit_file(table.replace("\"old mill", "\"old\nmill\"")).unwrap();
    assert_eq!(model.features()[2..4], ["home=old mill", "home=pipe 12\""]);
}

#[test]
fn bytes_that_the_encoding_lacks_merge_no_levels() {
    let mut options = ReadOptions::default();
    options.encoding = Some("shift_jis".into());
    let data = open_with(b"x,town\n1,a\n2,b\xfd\n3,b\xfe\n", &options).unwrap();
    assert_refused(
        fit_with(&data, |_| {}),
        "unreadable-file",
        Some(3),
        &["--encoding"],
    );
}

#[test]
fn lines_are_counted_across_buffers_and_blocks() {
    // With three bytes a line, some buffer ends between the CR and the LF.
    let contents = format!("a\r\n{}x\r\n", "1\r\n".repeat(70_000));
    assert_refused(fit_file(contents), "not-a-number", Some(70_002), &[]);
}

#[test]
fn faulty_layouts_are_refused() {
    assert_refused(fit_file(""), "empty-data", None, &["empty"]);
    assert_refused(fit_file("a,b\n"), "empty-data", None, &["no rows"]);
    assert_refused(
        fit_file("a,a\n1,2\n3,4\n"),
        "duplicate-column",
        None,
        &["\"a\""],
    );
    assert_refused(
        fit_file("a,b\n1,2,3\n4,5,6\n7,8,9\n"),
        "ragged-row",
        Some(2),
        &[],
    );
    assert_refused(fit_file("a\n1,5\n2,5\n3,5\n"), "ragged-row", Some(2), &[]);
    assert_refused(
        fit_file("a,b\n1,\"x\n2,y\n3,\"z\"\n"),
        "unclosed-quote",
        Some(2),
        &[],
    );
    assert_refused(
        fit_file("n,2,3\n1,2,3\n4,5,6\n"),
        "not-a-number",
        Some(1),
        &["--header yes"],
    );
    assert_refused(
        fit_file(b"PAR1\x15\0\0"),
        "unsupported-format",
        None,
        &["Parquet"],
    );
    assert_refused(
        fit_file(&workbook()[..200]),
        "unsupported-format",
        None,
        &[".xlsx"],
    );
    assert_refused(
        fit_file(&gzip(CLEAN.as_bytes())[..40]),
        "unreadable-file",
        None,
        &["cut short"],
    );
    let mut options = ReadOptions::default();
    options.sheet = Some("Other".into());
    assert_refused(
        open_with(workbook(), &options),
        "unknown-sheet",
        None,
        &["Notes", "Wave"],
    );
}
