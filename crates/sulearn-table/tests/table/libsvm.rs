//! LIBSVM files.

use sulearn_table::PairSet;
use sulearn_table::internal::{Labeled, Labeling};

use crate::support::*;

const DENSE: &str = "0.5,0,2\n0,-1,0\n0,0,0\n3,0,1\n";

#[test]
fn every_spelling_gives_the_dense_table() {
    let expected = fit_file(DENSE).unwrap().0;
    for contents in [
        "+1 1:0.5 3:2\n-1 2:-1\n-1\n+1 1:3 3:1\n",
        "+1 0:0.5 2:2\n-1 1:-1\n-1\n+1 0:3 2:1\n",
        "# made by a script\r\n1 qid:4 3:2 1:.5 # first\r\n\r\n0\t2:-1e0\r\n0 \r\n1 3:1 1:3",
        "1:0.5 3:2\n2:-1\n0\n1:3 3:1\n",
        // Other labels change nothing.
        "7 1:0.5 3:2\n8 2:-1\n9\n7 1:3 3:1\n",
    ] {
        let (model, _) = fit_file(contents).unwrap();
        assert_eq!(model.classifier(), expected.classifier(), "{contents}");
    }
}

#[test]
fn the_first_index_is_decided_at_fit() {
    let from_one = fit_file("1 1:1 2:2\n1 2:5\n1 1:-3\n").unwrap().0;
    let from_zero = fit_file("1 0:1 1:2\n1 1:5\n1 0:-3\n").unwrap().0;
    let w = from_one.classifier().coefficients().unwrap();
    assert_close(
        &from_one.scores(&open("0 1:1\n")).unwrap().0,
        &[w[0] + w[2]],
    );
    assert_close(
        &from_zero.scores(&open("0 1:1\n")).unwrap().0,
        &[w[1] + w[2]],
    );
    assert_refused(
        from_one.scores(&open("0 0:1\n")),
        "index-base",
        None,
        &["index 0"],
    );

    let (scores, remarks) = from_one.scores(&open("0 2:1 9:4\n")).unwrap();
    assert_close(&scores, &[w[1] + w[2]]);
    assert!(warning(&remarks.warnings, "unseen-features").is_some());
}

#[test]
fn pair_members_may_use_indices_that_the_data_lack() {
    let fit = |data: &str, members: &str| {
        let members = open(members);
        fit_with(&open(data), |t| t.similar = Some(PairSet::Points(&members)))
            .unwrap()
            .0
    };
    let sparse = fit("0 1:1\n0 1:2\n0 1:-1\n", "0 0:4\n0 1:1 2:3\n");
    let dense = fit("0,1,0\n0,2,0\n0,-1,0\n", "4,0,0\n0,1,3\n");
    assert_eq!(sparse.classifier(), dense.classifier());
}

#[test]
fn faults_name_their_line() {
    for (line, code) in [
        ("1 1:x", "invalid-libsvm"),
        ("1 x:1", "invalid-libsvm"),
        ("1 -1:1", "invalid-libsvm"),
        ("1 1:1 1:2", "invalid-libsvm"),
        ("1 1:nan", "non-finite"),
        ("1 4000000000:1", "too-large"),
        ("1 99999999999999999999999:1", "too-large"),
    ] {
        assert_refused(
            fit_file(format!("1 1:1\r\n\r\n{line}\r\n")),
            code,
            Some(3),
            &[],
        );
        assert_refused(fit_file(format!("{line}\n1 1:1\n")), code, Some(1), &[]);
    }
}

#[test]
fn labelled_files_load_as_a_dense_matrix() {
    let data = open(gzip(b"-1 2:5\n+1 1:2\n-1\n"));
    let labeled = Labeled::read(&data, &Labeling::default()).unwrap();
    assert_eq!(
        (labeled.dim, labeled.values),
        (2, vec![0.0, 5.0, 2.0, 0.0, 0.0, 0.0])
    );
    assert_eq!(labeled.labels, [false, true, false]);
}
