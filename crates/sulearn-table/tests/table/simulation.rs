//! Simulated studies follow their designs, and hide the label.

use std::collections::HashSet;

use sulearn_table::internal::{Form, PilotOptions, Study, simulate};

use crate::support::*;

fn labels(rows: usize) -> Vec<bool> {
    (0..rows).map(|row| row % 5 < 2).collect()
}

/// Five standard errors: a false alarm about once in two million checks.
#[track_caller]
fn assert_share(outcomes: impl Iterator<Item = bool>, expected: f64) {
    let outcomes: Vec<_> = outcomes.collect();
    let n = outcomes.len() as f64;
    let found = outcomes.iter().filter(|&&outcome| outcome).count() as f64 / n;
    let error = (expected * (1.0 - expected) / n).sqrt();
    assert!(
        (found - expected).abs() <= 5.0 * error,
        "{found} is not {expected}"
    );
}

#[test]
fn draws_have_the_shares_of_their_design() {
    let labels = labels(2000);
    for (nominated, similar_share, dissimilar_share) in
        [(false, 0.49 / 0.58, 0.5), (true, 0.7, 0.7)]
    {
        let mut study = Study::default();
        (study.nominated, study.shares, study.form) = (nominated, vec![0.7], Form::Points);
        (study.pairs, study.dissimilar, study.unlabeled, study.test) =
            (4000, 4000, Some(4000), 4000);
        let draw = study.draw(&labels).unwrap();
        assert_share(draw.unlabeled.iter().map(|&row| labels[row]), 0.7);
        assert_share(draw.test.iter().map(|&row| labels[row]), 0.7);
        assert_share(draw.similar.iter().map(|&[a, _]| labels[a]), similar_share);
        assert_share(
            draw.dissimilar.iter().map(|&[a, _]| labels[a]),
            dissimilar_share,
        );
        assert!(
            draw.similar
                .iter()
                .all(|&[a, b]| a != b && labels[a] == labels[b])
        );
        assert!(draw.dissimilar.iter().all(|&[a, b]| labels[a] != labels[b]));

        let test: HashSet<_> = draw.test.iter().collect();
        let pairs = [draw.similar, draw.dissimilar].concat();
        assert!(
            !pairs
                .iter()
                .flatten()
                .chain(&draw.unlabeled)
                .any(|row| test.contains(row))
        );

        study.arbitrary = 0.5;
        let mixed = study.draw(&labels).unwrap().similar;
        assert_share(
            mixed.iter().map(|&[a, b]| labels[a] != labels[b]),
            0.5 * 0.42,
        );
    }
}

#[test]
fn three_classes_and_a_shared_trait_have_the_chances_of_their_design() {
    let classes: Vec<_> = (0..3000).map(|row| row % 3).collect();
    let levels: Vec<_> = (0..3000).map(|row| row % 4).collect();
    // Two people at random are both of class k with the chance π_k², and these add up to 0.38.
    for (nominated, firsts) in [
        (false, [0.25, 0.09, 0.04].map(|p| p / 0.38)),
        (true, [0.5, 0.3, 0.2]),
    ] {
        let mut study = Study::default();
        (study.nominated, study.shares, study.form) = (nominated, vec![0.5, 0.3], Form::Points);
        (study.pairs, study.dissimilar, study.matched) = (4000, 500, 0.6);
        let draw = study.draw_from(&classes, &levels).unwrap();
        for (class, share) in firsts.into_iter().enumerate() {
            assert_share(
                draw.similar.iter().map(|&[a, _]| classes[a] == class),
                share,
            );
        }
        assert!(draw.similar.iter().all(|&[a, b]| classes[a] == classes[b]));
        assert!(
            draw.dissimilar
                .iter()
                .all(|&[a, b]| classes[a] != classes[b])
        );
        let alike = draw.similar.iter().map(|&[a, b]| levels[a] == levels[b]);
        assert_share(alike, 0.6 + 0.4 / 4.0);
    }
}

#[test]
fn rows_are_not_reused_while_a_class_lasts() {
    let labels = labels(1000);
    let mut study = Study::default();
    (study.pairs, study.unlabeled, study.form) = (100, Some(200), Form::Points);
    let draw = study.draw(&labels).unwrap();
    let used: HashSet<_> = draw
        .similar
        .iter()
        .flatten()
        .chain(&draw.unlabeled)
        .collect();
    assert_eq!(used.len(), 400);
    assert_eq!(study.draw(&labels).unwrap(), draw);
    study.seed = 1;
    assert_ne!(study.draw(&labels).unwrap(), draw);
}

#[test]
fn by_default_every_row_is_kept_and_a_prior_keeps_as_many_as_it_can() {
    let labels = labels(1000);
    let mut study = Study::default();
    study.pairs = 50;
    assert_eq!(
        study.draw(&labels).unwrap().unlabeled,
        (0..1000).collect::<Vec<_>>()
    );
    study.shares = vec![0.8];
    let draw = study.draw(&labels).unwrap();
    let positives = draw.unlabeled.iter().filter(|&&row| labels[row]).count();
    assert_eq!((positives, draw.unlabeled.len()), (400, 500));
    let label = |position: usize| labels[draw.unlabeled[position]];
    assert!(draw.similar.iter().all(|&[a, b]| label(a) == label(b)));
}

#[test]
fn impossible_studies_are_refused() {
    let mut study = Study::default();
    assert_refused(
        study.draw(&[true, true, false]),
        "too-few-points",
        None,
        &[],
    );
    study.arbitrary = f64::NAN;
    assert_refused(study.draw(&labels(10)), "invalid-option", None, &[]);
    (study.arbitrary, study.shares) = (0.0, vec![1.0]);
    assert_refused(study.draw(&labels(10)), "invalid-prior", None, &[]);
}

#[test]
fn the_files_hold_the_rows_without_the_label() {
    let mut study = Study::default();
    study.pairs = 1;
    let text =
        |file: &Option<(String, Vec<u8>)>| String::from_utf8(file.clone().unwrap().1).unwrap();

    let table = open("x;class;c\n1.234,5;a;=p\n2;b;q\n;a;\n4;;q\n5;b;q\n");
    let files = simulate(&table, &PilotOptions::default(), &study).unwrap();
    assert_eq!(text(&files.files[0]), "x,c\n1234.5,'=p\n2,q\n,?\n5,q\n");
    assert_eq!(
        text(&files.files[3]),
        "x,c,class\n1234.5,'=p,a\n2,q,b\n,?,a\n5,q,b\n"
    );
    let pair = text(&files.files[1]);
    assert!(
        ["1,3\n", "3,1\n", "2,4\n", "4,2\n"]
            .iter()
            .any(|line| pair.ends_with(line))
    );

    let sparse = open("-1 1:2\n+1 2:3\n-1 2:1\n+1 2:4\n");
    let files = simulate(&sparse, &PilotOptions::default(), &study).unwrap();
    assert_eq!(text(&files.files[0]), "0 1:2 2:0\n0 2:3\n0 2:1\n0 2:4\n");
    assert_eq!(files.classes, ["1", "-1"]);
}
