//! Tables that would give a wrong result as they stand are set right and noted, or refused.

use sulearn_table::{Column, Data, Model, ReadOptions};

use crate::support::*;

/// A table with a sound column `x`, and a column `c` that goes through these cells again and again.
fn cycling(cells: &[impl std::fmt::Display]) -> String {
    let lines = (0..120).map(|row| format!("{},{}\n", row % 7, cells[row % cells.len()]));
    format!("x,c\n{}", lines.collect::<String>())
}

fn as_is(table: &str, column: &str) -> Data<'static> {
    let mut options = ReadOptions::default();
    options.as_is = vec![column.into()];
    open_with(table, &options).unwrap()
}

/// What a gap in the column `c` is filled with, which is its mean.
fn fill(model: &Model) -> f64 {
    encoded(model)[1]["fill"].as_f64().unwrap()
}

#[test]
fn refusal_codes_are_missing_answers() {
    let ages: Vec<i32> = (18..70).chain(75..81).collect();
    for (answers, codes) in [
        (&[1, 2, 3, 4, 5, 3][..], &[8, 9][..]),
        (&[1, 2, 3, 4, 5, 6, 7], &[9]),
        (&[1, 2, 3, 4, 5], &[-9, -8, -1]),
        (&[0, 1, 0, 1], &[9]),
        (&[-2, -1, 0, 1, 2], &[-9, 9]),
        (&[0, 5, 10], &[77, 88]),
        (&[1200, 3400, 560], &[-999_999_999]),
        (&[1200, 3400, 560], &[-99, 9_999_998]),
        (&ages, &[99, 99]),
    ] {
        let cells = |code: fn(&i32) -> String| -> Vec<_> {
            answers
                .iter()
                .map(i32::to_string)
                .chain(codes.iter().map(code))
                .collect()
        };
        let (coded, blank) = (
            cycling(&cells(i32::to_string)),
            cycling(&cells(|_| String::new())),
        );
        let ((model, summary), (expected, _)) =
            (fit_file(&coded).unwrap(), fit_file(&blank).unwrap());
        assert_eq!(model.classifier(), expected.classifier(), "{codes:?}");
        assert!(noted(&summary, "codes of a missing answer"));
        let scores = expected.scores(&open(&blank)).unwrap().0;
        assert_eq!(model.scores(&open(&coded)).unwrap().0, scores);
        let (kept, _) = fit_with(&as_is(&coded, "c"), |_| {}).unwrap();
        assert_ne!(kept.classifier(), expected.classifier());
    }
}

#[test]
fn answers_that_look_like_codes_are_kept() {
    let bell = [-1, 0, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5];
    let percents: Vec<i32> = (0..100).rev().collect();
    for answers in [
        &[1, 2, 3, 4, 5, 6, 7, 8, 9][..],
        &[-1, 0, 1, 1],
        &[-1, 1, 1, 1],
        &[-2, -1, 1, 2, 2, 2, 1],
        &[1, 3, 5, 7, 9],
        &[3, 4, 5, 6, 8],
        &[1, 2, 4, 8],
        &[0, 1, 2, 3, 7],
        &[1, -99],
        &bell,
        &percents,
    ] {
        assert!(
            !noted(&fit_file(cycling(answers)).unwrap().1, "codes"),
            "{answers:?}"
        );
    }
}

#[test]
fn a_top_code_is_kept_and_named() {
    // Most have no gain, the tail reaches 40,000, and two rows have 99999.
    let gains = |last: [i32; 2]| {
        let tail = [500, 900, 1500, 2200, 3100, 4400, 7000, 15_000, 40_000];
        cycling(&[&[0; 109][..], &tail, &last].concat())
    };
    let table = gains([99_999; 2]);
    let (model, summary) = fit_file(&table).unwrap();
    assert_close(&[fill(&model)], &[(74_600.0 + 199_998.0) / 120.0]);
    let message = warning(summary.warnings(), "top-code").unwrap();
    assert!(message.contains("has 99999") && message.contains("c=99999"));
    let (scores, _) = model.scores(&open("x,c\n1,99999\n1,\n")).unwrap();
    assert_ne!(scores[0], scores[1]);
    let (_, summary) = fit_with(&as_is(&table, "c"), |_| {}).unwrap();
    assert_eq!(summary.warnings(), []);

    // A family of codes, or a code that is wider than any answer, is a refusal.
    for codes in [[99_998, 99_999], [999_999; 2]] {
        let (model, summary) = fit_file(gains(codes)).unwrap();
        assert_close(&[fill(&model)], &[74_600.0 / 118.0]);
        assert_eq!(summary.warnings(), []);
    }
}

#[test]
fn codes_and_far_values_that_the_fit_never_saw_are_missing() {
    let (model, _) = fit_file(cycling(&[1, 2, 3, 4, 5])).unwrap();
    let table = "x,c\n1,NA\n1,9\n1,-99\n1,44\n1,5\n";
    let (scores, remarks) = model.scores(&open(table)).unwrap();
    assert_eq!(scores[..4], [scores[0]; 4]);
    assert_ne!(scores[4], scores[0]);
    assert!(
        warning(&remarks.warnings, "out-of-range")
            .unwrap()
            .contains("1 row (line 5)")
    );
    // The mean is 3, so 9 lies three times as far from it as 5 does.
    let (kept, remarks) = model.scores(&as_is(table, "c")).unwrap();
    assert_close(&[kept[1] - kept[0]], &[3.0 * (kept[4] - kept[0])]);
    assert_eq!(remarks.warnings, []);

    // Amounts spread so widely that −99 lies near them, and it is still no amount.
    let (amounts, _) = fit_file(cycling(&[0.5, 1800.25, 45_000.0])).unwrap();
    let (scores, remarks) = amounts.scores(&open("x,c\n1,\n1,-99\n")).unwrap();
    assert_eq!((scores[0], remarks.warnings), (scores[1], Vec::new()));

    let rescaled = model.scores(&open(cycling(&[100, 200, 300])));
    assert_refused(
        rescaled,
        "out-of-range",
        None,
        &["another scale", "--as_is c"],
    );
}

#[test]
fn serial_numbers_and_labels_are_no_features() {
    let numbers = |number: fn(usize) -> usize| cycling(&(0..120).map(number).collect::<Vec<_>>());
    let scattered = numbers(|row| row * 7919 % 10_007);
    for table in [
        numbers(|row| 100 + 3 * row),
        numbers(|row| row * 7 % 120),
        numbers(|row| 5_000_000 + row * row),
        scattered.replace("x,c", "x,caseID"),
        cycling(&[0, 1]).replace("x,c", "x,label"),
    ] {
        let (model, summary) = fit_file(&table).unwrap();
        assert_eq!(model.features(), ["x"], "{table}");
        assert!(noted(&summary, "left out"));
        assert_eq!(
            fit_with(&as_is(&table, "2"), |_| {})
                .unwrap()
                .0
                .features()
                .len(),
            2
        );
    }
    // A table may be sorted by income.
    for table in [scattered, numbers(|row| 900 + row * row * 5)] {
        assert_eq!(fit_file(table).unwrap().0.features(), ["x", "c"]);
    }
}

#[test]
fn spellings_of_one_level_are_merged_and_units_are_read() {
    let table = cycling(&["yes", "no", "Yes", "yes", "NO.", "no"]);
    assert_eq!(fit_file(&table).unwrap().0.features(), ["x", "c=yes"]);
    assert_eq!(
        fit_with(&as_is(&table, "c"), |_| {})
            .unwrap()
            .0
            .features()
            .len(),
        5
    );
    assert_eq!(
        fit_file(cycling(&["AA", "Aa", "aa"]))
            .unwrap()
            .0
            .features()
            .len(),
        4
    );

    let weights: Vec<_> = (60..80).map(|kg| format!("{kg} kg")).collect();
    let (model, _) = fit_file(cycling(&weights)).unwrap();
    assert_eq!(encoded(&model)[1]["fill"], 69.5);
    let scores = model.scores(&open("x,c\n1,70kg\n1,70\n")).unwrap().0;
    assert_eq!(scores[0], scores[1]);
    let mixed = cycling(&weights).replace("79 kg", "174 lb");
    assert_refused(fit_file(mixed), "not-a-number", None, &["several units"]);
}

#[test]
fn totals_are_found_below_a_long_table_and_refused_in_memory() {
    // Each of 0 to 99 comes 2,000 times, and each of 0 to 7 comes 25,000 times.
    let rows: String = (0..200_000)
        .map(|row| format!("{},{}\n", row % 100, row % 8))
        .collect();
    let table = format!("a,b\n{rows}9900000,700000\n");
    let count = |fitted: Fitted| json(&fitted.unwrap().1.to_json())["rows"].take();
    assert_eq!(count(fit_file(&table)), 200_000);
    let mut options = ReadOptions::default();
    options.keep_totals = true;
    assert_eq!(
        count(fit_with(&open_with(&table, &options).unwrap(), |_| {})),
        200_001
    );

    let (ids, x) = (
        "ann bob cy dee eve fay Total"
            .split(' ')
            .collect::<Vec<_>>(),
        [31.0, 7.0, 12.0, 9.0, 4.0, 20.0, 83.0],
    );
    let frame = in_memory(vec![
        texts("id", &ids),
        ("x".into(), Column::Numbers(x.into())),
    ]);
    assert_refused(
        fit_with(&frame, |_| {}),
        "total-row",
        None,
        &["position 6", "--keep_totals"],
    );
}

#[test]
fn totals_are_found_in_a_large_gzip_file_and_below_long_quoted_cells() {
    let rows = |fitted: Fitted| json(&fitted.unwrap().1.to_json())["rows"].take();
    // Each of 0 to 99 comes 30 times. The file is stored as it is, in over 8 MiB.
    let line = |row: usize| format!("{},{}\n", row % 100, "x".repeat(3000));
    let table = format!("a,b\n{}148500,\n", (0..3000).map(line).collect::<String>());
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    std::io::Write::write_all(&mut packed, table.as_bytes()).unwrap();
    assert_eq!(rows(fit_file(packed.finish().unwrap())), 3000);

    // Nearly any place in this file is inside quotes.
    let line = |row: usize| format!("{},\"{}\"\n", row % 100, "well, yes, so\n".repeat(200));
    let table = format!("a,b\n{}14850,\n", (0..300).map(line).collect::<String>());
    assert_eq!(rows(fit_file(table)), 300);
}

#[test]
fn ticks_joined_by_spaces_are_no_thousands() {
    let (model, _) = fit_file(cycling(&[
        "101 102",
        "102",
        "101 102 201",
        "101",
        "102 201",
    ]))
    .unwrap();
    assert_eq!(encoded(&model)[1]["type"], "category");
    let (model, _) = fit_file(cycling(&["1 200", "200", "2 500", "500"])).unwrap();
    assert_eq!(encoded(&model)[1]["fill"], 1100.0);
}
