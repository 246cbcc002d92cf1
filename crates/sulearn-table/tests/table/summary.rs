//! What a fit says of itself.

use sulearn_table::RowName;

use crate::population::*;
use crate::support::*;

#[test]
fn profiles_describe_the_classes_and_not_the_predicted_ones() {
    // A quarter of the first class own their home, and three quarters of the second. The classifier leans on that
    // column, so its predicted classes differ in it by far more.
    let owns =
        |row: usize, class: usize| ["n", "y"][usize::from(row / 3 % 4 <= 2 * class)].to_owned();
    let mut people = Population::repeating(&[0, 0, 1], 0.7, 3).with("owner", owns);
    let pairs = people.pairs(1200);
    let found = object(&people.fit(&pairs, |_, _| {}).unwrap().1);
    let owners = having(&found["profiles"], "column", "owner")[0];
    assert!(owners["level"] == "y" && owners["effect"].as_f64().unwrap() < 0.0);
    for (class, truth) in [0.25, 0.75].into_iter().enumerate() {
        let [low, high] = [0, 1].map(|end| owners["intervals"][class][end].as_f64().unwrap());
        assert!(low < truth && truth < high && high - low < 0.2, "{owners}");
    }
}

#[test]
fn the_predicted_share_is_that_of_the_rows() {
    let (_, summary) = fit_with(&open("x,c\n6,a\n4,a\n5,b\n-15,b\n"), |_| {}).unwrap();
    assert_eq!(json(&summary.to_json())["predicted_share"], 0.75);
}

#[test]
fn users_text_stays_text() {
    let level = |row: usize, class: usize| {
        ["=<b>", "<i>\u{1b}[2J"][usize::from(row / 3 % 4 <= 2 * class)].to_owned()
    };
    let mut people = Population::repeating(&[0, 0, 1], 1.0, 3).with("<script>x", level);
    let pairs = people.pairs(600);
    let (_, summary) = people
        .fit(&pairs, |training, _| {
            training.known = vec![(RowName::Position(0), "\"><img src=x>".into())];
            training.by = vec!["<script>x".into()];
        })
        .unwrap();
    let files = summary.to_files();
    let file = |name: &str| {
        files
            .iter()
            .find(|file| file.0 == name)
            .unwrap()
            .1
            .clone()
            .unwrap()
    };
    for page in [summary.to_html(), file("subgroups.svg")] {
        for (raw, escaped) in [
            ("<script", "&lt;script&gt;x"),
            ("<i>", "&lt;i&gt;"),
            ("<img", "&quot;&gt;&lt;img"),
        ] {
            assert!(!page.contains(raw) && page.contains(escaped), "{raw}");
        }
    }
    assert!(file("subgroups.csv").contains(",'=<b>,"));
    assert!(!summary.to_string().contains('\u{1b}'));
}

#[cfg(feature = "spss")]
#[test]
fn the_methods_mention_a_weight_that_the_file_declares() {
    let mut bytes = include_bytes!("samples/survey.sav").to_vec();
    let is_said = |bytes: &[u8]| {
        let (_, summary) = fit_with(&open(bytes), |t| t.id = Some("id".into())).unwrap();
        json(&summary.to_json())["methods"]
            .to_string()
            .contains("survey weights")
    };
    assert!(!is_said(&bytes));
    // The header gives the weight's place among the variables, from 1.
    bytes[76] = 2;
    assert!(is_said(&bytes));
}
