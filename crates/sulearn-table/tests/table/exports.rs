//! Further rows of a header, and rows that are no respondents.

use sulearn_table::{PairSet, ReadOptions, Summary};

use crate::support::*;

fn rows(count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| row(at) + "\n").collect()
}

fn answers() -> String {
    rows(40, |at| {
        format!(
            "r{at},{},{},{}",
            1 + at % 5,
            20 + at * 7 % 31,
            ["Yes", "No"][at % 2]
        )
    })
}

fn count(summary: &Summary) -> u64 {
    json(&summary.to_json())["rows"].as_u64().unwrap()
}

#[test]
fn further_rows_of_a_header_are_no_respondents() {
    let (clean, _) = fit_file(format!("id,q1,age,q2\n{}", answers())).unwrap();
    let import = r#""{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}",x,x"#;
    for extra in [
        format!("Response ID,How safe?,Your age,Did you vote?\n{import}"),
        "Response ID,How safe?,Your age,Did you vote?".into(),
        ",points,years,".into(),
        ",,(years),".into(),
        ",Response,Open-Ended Response,Response".into(),
        "Person,Safety,Age,Voted\n,1-5,years,".into(),
    ] {
        let (model, summary) = fit_file(format!("id,q1,age,q2\n{extra}\n{}", answers())).unwrap();
        assert_eq!((model, count(&summary)), (clean.clone(), 40), "{extra}");
    }
    let words = rows(40, |at| {
        format!("{},{}", ["Yes", "No"][at % 2], ["a", "b", "c"][at % 3])
    });
    assert_eq!(
        count(
            &fit_file(format!("q1,q2\nVoted?,Which ward?\n{words}"))
                .unwrap()
                .1
        ),
        40
    );
    // A respondent with one rare answer, or who refused throughout, is none of these.
    assert_eq!(
        count(&fit_file(format!("q1,q2\nMaybe,a\n{words}")).unwrap().1),
        41
    );
    let refusal = fit_file(format!("id,q1,age,q2\nr99,refused,unknown,\n{}", answers()));
    assert_refused(
        refusal,
        "not-a-number",
        Some(2),
        &["--missing", "--header_rows"],
    );
}

#[test]
fn a_question_above_several_columns_names_each() {
    let (model, _) = fit_file(format!(
        "id,Rate the park,,Voted\n,Safe,Clean,Response\n{}",
        answers()
    ))
    .unwrap();
    assert_eq!(
        model.features(),
        ["Rate the park: Safe", "Rate the park: Clean", "Voted=Yes"]
    );
}

#[test]
fn the_count_of_header_rows_can_be_given() {
    for (above, given, expected) in [
        ("id,q1,age,q2\n0,1,2,3\n", 2, 40),
        ("Wave two\nid,q1,age,q2\n", 2, 40),
        ("", 0, 40),
    ] {
        let mut options = ReadOptions::default();
        options.header_rows = Some(given);
        let data = open_with(above.to_owned() + &answers(), &options).unwrap();
        assert_eq!(
            count(&fit_with(&data, |_| {}).unwrap().1),
            expected,
            "{above}"
        );
    }
}

#[test]
fn repeated_names_are_told_apart_by_number() {
    let data = open("done,x,done\n1,5,7\n0,2,9\n1,1,8\n");
    assert_refused(fit_with(&data, |_| {}), "duplicate-column", None, &["1, 3"]);
    let (model, _) = fit_with(&data, |t| t.ignore = vec!["1".into()]).unwrap();
    assert_eq!(model.features(), ["x", "done #3"]);
    assert_eq!(encoded(&model)[1]["fill"], 8.0);
    assert_eq!(model.scores(&data).unwrap().0.len(), 3);
}

#[test]
fn a_row_of_totals_is_known_by_its_values() {
    // The sums are 120 and 1,393, and the means 3 and 34.8.
    let (header, body) = ("id,q1,age,q2\n", answers());
    let (model, summary) = fit_file(format!("{header}{body}")).unwrap();
    assert!(!noted(&summary, "totals"));
    for (table, line) in [
        (format!("{header}{body}合計,120,1393,\n"), 42),
        (format!("{header}{body},,1393,\n"), 42),
        (
            format!("{header}{body}Итого,120,1393,\nСреднее,3,34.8,\n"),
            42,
        ),
        (format!("{header}Alle,120,1393,\n{body}"), 2),
    ] {
        let (fitted, summary) = fit_file(&table).unwrap();
        assert_eq!(fitted, model);
        assert!(noted(
            &summary,
            &format!("totals or means, from line {line};")
        ));
        assert_eq!(model.scores(&open(&table)).unwrap().0.len(), 40);
    }
    let wide = rows(7, |at| {
        format!("{},{},{}", at * at, at * at * at, 100 * (at % 2))
    });
    let (_, summary) = fit_file(format!("a,b,c\n{wide}13,63,42.86\n")).unwrap();
    assert_eq!(count(&summary), 7);
}

#[test]
fn notes_below_the_table_are_passed_over_but_respondents_are_not() {
    for (ending, expected) in [
        ("\nProvisional\n", 40),
        ("Source: the town hall,,,\n* estimated,,,\n", 40),
        (",,,\n\"Weighted by age, sex and ward\",,,\n", 40),
        ("Exported on Monday\n", 40),
        ("Ann Lee,,,\n", 41),
        ("\nr40,,,\nr41,1,30,No\n", 42),
    ] {
        let (_, summary) = fit_file(format!("id,q1,age,q2\n{}{ending}", answers())).unwrap();
        assert_eq!(count(&summary), expected, "{ending}");
    }
    let cut = fit_file(format!("id,q1,age,q2\n{}r4", answers()));
    assert_refused(cut, "ragged-row", Some(42), &[]);
}

#[test]
fn row_numbers_below_an_empty_row_are_ambiguous() {
    let by_number = |table: &str, pairs: &str| {
        let pairs = open(pairs);
        fit_with(&open(table), |t| t.similar = Some(PairSet::Listed(&pairs)))
    };
    for table in ["a,b\n1,2\n3,5\n,\n4,4\n", "a\n1\n3\n\n4\n"] {
        assert_refused(by_number(table, "1,3\n"), "ambiguous-row", Some(4), &["NA"]);
        let (model, _) = by_number(table, "1,2\n").unwrap();
        assert_eq!(model.scores(&open(table)).unwrap().0.len(), 3);
    }
    assert_eq!(
        count(&by_number("a,b\n1,2\n3,5\nNA,\n4,4\n", "1,4\n").unwrap().1),
        4
    );
    assert_eq!(
        count(&by_number("a,b\n1,2\n\n3,5\n\n4,4\n", "1,3\n").unwrap().1),
        3
    );
}

#[cfg(feature = "parquet")]
#[test]
fn row_numbers_below_a_first_row_of_totals_are_ambiguous_in_parquet_too() {
    use arrow_array::{ArrayRef, Float64Array, RecordBatch};

    let values = [2100.0, 100.0, 600.0, 300.0, 200.0, 500.0, 400.0];
    let column: ArrayRef = std::sync::Arc::new(Float64Array::from(values.to_vec()));
    let batch = RecordBatch::try_from_iter([("x", column)]).unwrap();
    let mut writer = parquet::arrow::ArrowWriter::try_new(vec![], batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    let (data, pairs) = (open(writer.into_inner().unwrap()), open("2,3\n"));
    let by_number = fit_with(&data, |t| t.similar = Some(PairSet::Listed(&pairs)));
    assert_refused(by_number, "ambiguous-row", None, &["row 1", "--id"]);
    assert_eq!(count(&fit_with(&data, |_| {}).unwrap().1), 6);
}
