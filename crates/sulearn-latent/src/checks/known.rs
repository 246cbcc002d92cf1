//! Names the classes from known rows, and checks the fit against them.

use super::Finding;
use crate::KnownRows;
use crate::linalg::{Matrix, dot, inverse, matching};
use crate::statistics::{binomial_cdf, gather, student, wilson};
use crate::tuning::{FALSE_ALARMS, KNOWN_SLACK};

/// `rows` holds each known row's label, and the class that it gets from a fit that never saw that label.
/// `recalls` says how often the fit claims to find each class.
pub(super) fn check(rows: &[[usize; 2]], recalls: &[f64]) -> Option<(KnownRows, Option<Finding>)> {
    let (k, all) = (recalls.len(), Some(rows.len()).filter(|&rows| rows > 0)?);
    let mut counts = Matrix::zeros(k, k);
    (rows.iter()).for_each(|&[label, class]| counts[(label, class)] += 1.0);
    let class_of = matching(&counts);
    let (told, classed) = (counts.times(&vec![1.0; k]), counts.column_sums());
    let agreeing = |label: usize| counts[(label, class_of[label])] as usize;
    let agree: usize = (0..k).map(agreeing).sum();

    // Who tells depends on the class, so each row is expected to be found as often as its own class is.
    let mean = |of: &[f64]| dot(&told, &gather(of, &class_of)) / all as f64;
    let is_short = |&(agree, rows, expected): &(usize, usize, f64), tests: usize| {
        binomial_cdf(agree, rows, expected - KNOWN_SLACK) < 5.0 * FALSE_ALARMS / tests as f64
    };
    // The rows of small classes, if they were sought out, could hide that a large one is cut in two.
    let of_label = |own: usize| (agreeing(own), told[own] as usize, recalls[class_of[own]]);
    let together = Some((agree, all, mean(recalls))).filter(|own| is_short(own, 1));
    let short = together.or((0..k).map(of_label).find(|own| is_short(own, 2 * k)));
    // Any of k namings could have been the best.
    let beats_chance =
        1.0 - binomial_cdf(agree - 1, all, mean(&classed) / all as f64) < 0.05 / k as f64;
    let has_names = beats_chance || short.is_none();
    let name = |label: usize| (has_names && told[label] > 0.0).then_some(label);
    let known = KnownRows {
        rows: all,
        agree,
        interval: wilson(agree as f64 / all as f64, all as f64, student(usize::MAX)),
        labels: inverse(&class_of).into_iter().map(name).collect(),
        disagree: short.is_some(),
        settle_names: short.is_none() && (beats_chance || agree == all),
    };
    let finding = |(agree, rows, expected)| Finding::KnownDisagree {
        agree,
        rows,
        of_one_class: together.is_none(),
        expected: (beats_chance || together.is_none()).then_some(expected),
    };
    Some((known, short.map(finding)))
}

#[test]
fn known_rows_name_the_classes_or_contradict_them() {
    let of = |counts: [usize; 4]| {
        let rows = (0..4).flat_map(|cell| vec![[cell / 2, cell % 2]; counts[cell]]);
        check(&Vec::from_iter(rows), &[0.95, 0.95]).unwrap().0
    };
    let swapped = of([1, 19, 19, 1]);
    assert!(swapped.labels == [Some(1), Some(0)] && swapped.settle_names && swapped.agree == 38);
    let unrelated = of([11, 9, 10, 10]);
    assert!(unrelated.labels == [None, None] && unrelated.disagree);
    // 188 of 200 agree, but only half of the second label's.
    assert!(of([178, 2, 10, 10]).disagree);
}
