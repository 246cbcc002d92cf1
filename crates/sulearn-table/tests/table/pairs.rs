//! Ids, pairs in each form, and known rows.

use sulearn_table::{Data, PairSet, ReadOptions, RowName};

use crate::support::*;

const PEOPLE: &str = "id,x\n7,3\n007,-4\n12,1\n8,2\n9,-5\n";

fn fit_pairs(pairs: impl AsRef<[u8]>, by_id: bool) -> Fitted {
    let pairs = Data::from_bytes(
        "pairs.csv",
        pairs.as_ref().to_vec(),
        &ReadOptions::default(),
    )?;
    fit_with(&open(PEOPLE), |training| {
        training.similar = Some(PairSet::Listed(&pairs));
        match by_id {
            true => training.id = Some("id".into()),
            false => training.ignore = vec!["id".into()],
        }
    })
}

#[test]
fn every_form_of_pairs_gives_the_same_fit() {
    let by = |pairs: PairSet| {
        let fitted = fit_with(&open(PEOPLE), |t| {
            (t.id, t.similar) = (Some("id".into()), Some(pairs))
        });
        fitted.unwrap().0.classifier().weights().to_vec()
    };
    // mean φφᵀ + 2λI = [[12, −0.6], [−0.6, 2]] and v = (2·⅝·(−1.5, 1) − (−0.6, 1))/½ = (−2.55, 0.5).
    let expected = [
        (2.0 * -2.55 + 0.6 * 0.5) / 23.64,
        (0.6 * -2.55 + 12.0 * 0.5) / 23.64,
    ];
    assert_close(&by(PairSet::Positions(&[[1, 4], [2, 3]])), &expected);
    let ids = [["007", "9"], ["12", "8"]].map(|pair| pair.map(String::from));
    assert_close(&by(PairSet::Ids(&ids)), &expected);
    assert_close(&by(PairSet::Points(&open("x\n-4\n-5\n1\n2\n"))), &expected);
    for (contents, by_id) in [
        ("007,9\n12,8\n", true),
        ("id1,id2\n007,9\n12,8\n", true),
        (
            "\u{feff}Who agrees;\r\n\r\n\"a\";\"b\"\r\n\"007\"; 9\r\n;\r\n12;8",
            true,
        ),
        (",a,b\n0,007,9\n1,12,8\n", true),
        ("2,5\n3,4\n", false),
        ("first\tsecond\n2\t5\n3\t4\n", false),
        ("# a b\n2.0e+00 5.0e+00\n3.0e+00 4.0e+00\n", false),
    ] {
        let (model, _) = fit_pairs(contents, by_id).unwrap_or_else(|e| panic!("{contents}: {e}"));
        assert_close(model.classifier().weights(), &expected);
    }
}

#[test]
fn faulty_pairs_name_their_file_and_line() {
    for (contents, by_id, code, line, word) in [
        (
            "a,b\r\n\r\n7,8\r\n07,9\r\n",
            true,
            "unknown-id",
            Some(4),
            "\"07\"",
        ),
        // A first line of unknown ids is no header.
        ("55,56\n7,8\n", true, "unknown-id", Some(1), "\"55\""),
        ("1,2\n1,6\n", false, "id-out-of-range", Some(2), "5 rows"),
        ("0,1\n1,2\n", false, "id-out-of-range", Some(1), "from 1"),
        ("1,2\nr1,r2\n", false, "unknown-id", Some(2), "--id"),
        ("a,b\n1,\n3,NA\n,2\n", false, "empty-data", None, "no pair"),
        (
            "a,b,same\n1,2,1\n3,4,0\n",
            false,
            "invalid-pairs",
            None,
            "3 columns",
        ),
        ("a,b\n", false, "empty-data", None, "no pairs"),
    ] {
        assert_refused(fit_pairs(contents, by_id), code, line, &["pairs.csv", word]);
    }
    let odd = open("x\n1\n2\n3\n");
    let result = fit_with(&open("x\n1\n2\n"), |t| {
        t.similar = Some(PairSet::Points(&odd))
    });
    assert_refused(result, "dimension-mismatch", None, &["3 rows"]);
}

#[test]
fn a_pair_cannot_be_both_similar_and_dissimilar() {
    let (similar, dissimilar) = (open("1,2\n3,4\n"), open("a,b\n1,5\n4,3\n"));
    let result = fit_with(&open(PEOPLE), |training| {
        training.similar = Some(PairSet::Listed(&similar));
        training.dissimilar = Some(PairSet::Listed(&dissimilar));
    });
    assert_refused(result, "contradictory-pair", Some(3), &["line 2"]);
}

#[test]
fn every_row_needs_an_id_of_its_own() {
    let by_id = |contents: String| fit_with(&open(contents), |t| t.id = Some("id".into()));
    let many: String = (0..20_000)
        .map(|row| format!("p{row},{}\n", row % 7))
        .collect();
    assert_refused(
        by_id(format!("id,x\n{many}p3,1\n")),
        "duplicate-id",
        Some(20_002),
        &["p3", "line 5"],
    );
    assert_refused(by_id("id,x\na,1\n,2\n".into()), "missing-id", Some(3), &[]);
}

/// With the first two rows as the pair, rows with a large x are class 1.
fn with_known(known: &[(&str, &str)]) -> Fitted {
    fit_with(&open("id,x\nann,3\nbob,2\ncy,1\ndee,-6\n"), |training| {
        training.id = Some("id".into());
        let entry = |&(id, name): &(&str, &str)| (RowName::Id(id.into()), name.to_owned());
        training.known = known.iter().map(entry).collect();
    })
}

#[test]
fn known_rows_name_the_classes() {
    for (known, classes) in [
        (&[("ann", "high"), ("dee", "low")][..], ["high", "low"]),
        (&[("dee", "a"), ("cy", "z")], ["z", "a"]),
        (&[("dee", "low")], ["not low", "low"]),
    ] {
        let (model, summary) = with_known(known).unwrap();
        assert_eq!(model.classes().unwrap(), &classes);
        assert_eq!(warning(summary.warnings(), "known-contradicted"), None);
    }
    assert_refused(
        with_known(&[("eve", "a")]),
        "unknown-id",
        None,
        &["known rows", "eve"],
    );
    assert_refused(
        with_known(&[("ann", "a"), ("ann", "b")]),
        "invalid-option",
        None,
        &["both"],
    );
    assert_refused(
        with_known(&[("ann", "a"), ("bob", "b"), ("cy", "c")]),
        "invalid-option",
        None,
        &[],
    );
}

#[test]
fn a_contradicted_row_is_named_on_the_terminal_only() {
    let (model, summary) = with_known(&[("ann", "high"), ("bob", "low"), ("dee", "low")]).unwrap();
    assert_eq!(model.classes().unwrap(), &["high", "low"]);
    let found = summary
        .warnings()
        .iter()
        .filter(|w| w.code == "known-contradicted");
    assert_eq!(
        found.map(|w| w.id.as_deref()).collect::<Vec<_>>(),
        [Some("bob")]
    );
    assert!(summary.to_html().contains("contradicts"));
    assert!(!(summary.to_html() + &model.to_json()).contains("bob"));
}

#[test]
fn two_spellings_of_one_integer_are_two_ids() {
    let data = open("id,x\n3,1\n3.0,2\n4,5\n5,9\n");
    let fit = |id: &str| {
        let pairs = [[id, "4.0"].map(String::from)];
        let fitted = fit_with(&data, |t| {
            (t.id, t.similar) = (Some("id".into()), Some(PairSet::Ids(&pairs)))
        });
        fitted.unwrap().0
    };
    assert_ne!(fit("3").classifier(), fit("3.0").classifier());
}
