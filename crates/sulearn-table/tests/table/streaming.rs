//! A long file is streamed, and gives the fit that memory gives.

use sulearn::{Monitor, Pairs, Points, Sample};
use sulearn_table::{PairSet, ReadOptions, RowName, Training, Weights};

use crate::support::*;

const ROWS: usize = 22_000;
const LEVELS: usize = 198;
const PAIRS: [[usize; 2]; 3] = [[0, 21_999], [5, 12_000], [21_990, 7]];

/// Each row's number and level, and the matrix of 4.4 million features that they stand for.
fn rows() -> (Vec<(f64, usize)>, Vec<f64>) {
    let rows: Vec<_> = (0..ROWS)
        .map(|i| ((i * i % 101) as f64 - 50.0, i * 7 % LEVELS))
        .collect();
    let features = |&(x, level): &(f64, usize)| {
        std::iter::once(x).chain((0..LEVELS).map(move |own| f64::from(own == level)))
    };
    let matrix = rows.iter().flat_map(features).collect();
    (rows, matrix)
}

#[test]
fn a_table_with_categories_ids_and_weights() {
    let (rows, matrix) = rows();
    let weights: Vec<_> = (0..ROWS).map(|row| (1 + row % 3) as f64).collect();
    let line = |(row, (x, level)): (usize, &(f64, usize))| {
        format!("p{row},{x},l{level:03},{}\n", weights[row])
    };
    let data = open(format!(
        "id,x,c,w\n{}",
        rows.iter().enumerate().map(line).collect::<String>()
    ));
    let ids = PAIRS.map(|pair| pair.map(|row| format!("p{row}")));
    let (model, summary) = fit_with(&data, |training| {
        (training.id, training.similar) = (Some("id".into()), Some(PairSet::Ids(&ids)));
        training.weights = Some(Weights::Column("w".into()));
        training.known = vec![(RowName::Id("p21000".into()), "named".into())];
    })
    .unwrap();
    assert_eq!(json(&summary.to_json())["streamed"], true);

    let points = Points::new(&matrix, 1 + LEVELS).unwrap();
    let sample = Sample::new(points)
        .with_similar(Pairs::Rows(&PAIRS))
        .with_weights(&weights);
    let expected = sulearn::fit(&sample, &plain_options()).unwrap().classifier;
    assert_close(model.classifier().weights(), expected.weights());
    let known_score = expected.scores(points).unwrap()[21_000];
    assert_eq!(
        model.classes().unwrap()[usize::from(known_score < 0.0)],
        "named"
    );
}

#[test]
fn known_rows_reach_the_verdict_of_a_stream() {
    // Seven rows in ten are of the first class, in runs that pairs stay within. The other columns are empty.
    let is_first = |row: usize| row / 2 % 10 < 7;
    let line = |row: usize| {
        let x = if is_first(row) { 2.0 } else { -2.0 } + ((row * row) as f64).sin();
        format!("0 1:{x:.4} {}:0\n", 1 + LEVELS)
    };
    let data = open((0..ROWS).map(line).collect::<String>());
    // As in the random design, few pairs are of the second class.
    let firsts = (0..1200).step_by(2).filter(|&row| row / 2 % 10 < 8);
    let pairs: Vec<_> = firsts.map(|row| [row, row + 1]).collect();
    let fit = |is_said_first: &dyn Fn(usize) -> bool| {
        let (mut training, mut options) = (Training::default(), plain_options());
        let name = |row| if is_said_first(row) { "b" } else { "a" };
        training.known = (ROWS - 40..ROWS)
            .map(|row| (RowName::Position(row), name(row).into()))
            .collect();
        (training.similar, options.assess) = (Some(PairSet::Positions(&pairs)), true);
        let (model, summary) = sulearn_table::fit(&data, &training, &options).unwrap();
        let object = json(&summary.to_json());
        assert!(object["streamed"] == true && object["known"]["rows"] == 40);
        let disagree = warning(summary.warnings(), "known-disagree").is_some();
        let agree = object["known"]["agree"].as_u64().unwrap();
        (model.classes().cloned(), agree, disagree)
    };
    assert_eq!(
        fit(&is_first),
        (Some(["b", "a"].map(String::from)), 40, false)
    );
    assert_eq!(fit(&|row| row % 2 == 0), (None, 20, true));
}

#[test]
fn a_column_of_known_classes_is_not_lost_to_a_stream() {
    let line = |(row, (x, level)): (usize, &(f64, usize))| {
        format!(
            "{x},l{level:03},{}\n",
            if row == 21_000 { "named" } else { "" }
        )
    };
    let data = open(format!(
        "x,c,told\n{}",
        rows().0.iter().enumerate().map(line).collect::<String>()
    ));
    let (model, summary) = fit_with(&data, |training| {
        training.known_column = Some("told".into())
    })
    .unwrap();
    assert_eq!(json(&summary.to_json())["streamed"], false);
    assert!(model.class_names().contains(&"named".to_owned()));
}

#[test]
fn plain_numbers_with_pair_members_of_their_own() {
    let (rows, matrix) = rows();
    let line = |(x, level): &(f64, usize)| format!("0 1:{x} {}:1\n", level + 2);
    let file = |rows: &[(f64, usize)]| open(rows.iter().map(line).collect::<String>());
    let (similar, dissimilar) = (file(&rows[..700]), file(&rows[700..1000]));
    let (model, summary) = fit_with(&file(&rows), |training| {
        training.similar = Some(PairSet::Points(&similar));
        training.dissimilar = Some(PairSet::Points(&dissimilar));
    })
    .unwrap();
    assert_eq!(json(&summary.to_json())["streamed"], true);

    let dim = 1 + LEVELS;
    let points = |from: usize, to: usize| Points::new(&matrix[from * dim..to * dim], dim).unwrap();
    let sample = Sample::new(points(0, ROWS))
        .with_similar(Pairs::Points(points(0, 700)))
        .with_dissimilar(Pairs::Points(points(700, 1000)));
    let expected = sulearn::fit(&sample, &plain_options()).unwrap().classifier;
    assert_close(model.classifier().weights(), expected.weights());
}

#[test]
fn a_gap_in_a_late_block_gets_the_mean_of_the_whole_column() {
    let rows = |last: &str| format!("x\n{}{}{last}\n", "1\n".repeat(10_000), "4\n".repeat(5_000));
    let (with_gap, filled) = (
        fit_file(rows("?")).unwrap().0,
        fit_file(rows("2")).unwrap().0,
    );
    assert_eq!(with_gap.classifier(), filled.classifier());
}

#[test]
fn reading_can_be_cancelled() {
    let mut options = ReadOptions::default();
    options.monitor = Monitor::new(|stage, _, _| stage != "reading");
    // Opening reads the rows only to look for totals.
    let opened = open_with("x\n1\n2\n", &options);
    assert_eq!(opened.err().unwrap().code(), "cancelled");
    options.keep_totals = true;
    let result = fit_with(&open_with("x\n1\n2\n", &options).unwrap(), |_| {});
    assert_eq!(result.unwrap_err().code(), "cancelled");
}
