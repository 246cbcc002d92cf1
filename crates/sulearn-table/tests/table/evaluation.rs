//! Matching classes to labels.

use serde_json::Value;
use sulearn_table::Result;
use sulearn_table::internal::{Evaluation, Labeling};

use crate::support::*;

/// The model classes the first three rows as "for" and the rest as "against".
fn evaluate(labels: [&str; 5], labeling: &Labeling) -> Result<Evaluation> {
    let row = |(label, age): (&&str, i32)| format!("{label},{age},south,no\n");
    let rows: String = labels.iter().zip([70, 70, 70, 20, 20]).map(row).collect();
    sulearn_table::internal::evaluate(
        &linear_model(),
        &open(format!("vote,age,home_region,smoker\n{rows}")),
        labeling,
    )
}

#[test]
fn names_and_signs_fix_the_matching_and_nothing_else_does() {
    for (labels, matching, accuracy, swapped) in [
        (
            ["for", "for", "against", "against", "against"],
            "name",
            0.8,
            false,
        ),
        (
            ["Against", "Against", "For", "For", "For"],
            "name",
            0.2,
            true,
        ),
        (["+1", "1.0", "1", "-1", "1"], "sign", 0.8, false),
        (["0", "0", "0", "1", "1"], "sign", 0.0, true),
        (["-1", "-1", "-1", "-1", "-1"], "sign", 0.4, true),
        (["a", "a", "b", "b", "b"], "agreement", 0.8, false),
        (["b", "b", "b", "b", "a"], "agreement", 0.8, false),
    ] {
        let found = evaluate(labels, &Labeling::default()).unwrap();
        assert_eq!(
            (found.accuracy, found.swapped),
            (accuracy, swapped),
            "{labels:?}"
        );
        assert_close(
            &[found.accuracy_up_to_swap],
            &[f64::max(accuracy, 1.0 - accuracy)],
        );
        assert_eq!(
            serde_json::to_value(&found).unwrap()["matching"],
            Value::from(matching)
        );
        assert_eq!(found.to_string().contains("classes look swapped"), swapped);
    }
}

#[test]
fn other_labels_are_left_out_only_on_request() {
    let labels = ["Y", "U", "", "N", "Y"];
    assert_refused(
        evaluate(labels, &Labeling::default()),
        "invalid-labels",
        None,
        &["\"U\" (1)", "--classes"],
    );
    let mut labeling = Labeling::default();
    labeling.classes = vec!["Y".into(), "N".into()];
    let found = evaluate(labels, &labeling).unwrap();
    assert_eq!(
        (found.rows, found.accuracy, found.majority),
        (3, 2.0 / 3.0, 2.0 / 3.0)
    );
    assert!(found.remarks.notes[0].contains("2 rows"));
}

#[test]
fn a_label_that_the_model_reads_is_reported() {
    let mut labeling = Labeling::default();
    labeling.column = Some("smoker".into());
    let found = evaluate(["a"; 5], &labeling).unwrap();
    assert!(warning(&found.remarks.warnings, "label-is-feature").is_some());
}
