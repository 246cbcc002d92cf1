use super::*;
use crate::Points;
use crate::linalg::Gathered;

const U: [f64; 4] = [1.0, 2.0, 4.0, 9.0];

fn points(values: &[f64]) -> Points<'_> {
    Points::new(values, 1).unwrap()
}

fn values(rows: &[Row<'_>]) -> Vec<f64> {
    rows.iter().map(|row| row.stored()[0]).collect()
}

/// The row of weight 0 takes the second pair with it.
fn weighted() -> Supervision<'static> {
    let sample = Sample::new(points(&U))
        .with_weights(&[2.0, 8.0, 0.0, 6.0])
        .with_similar(Pairs::Rows(&[[0, 3], [1, 2], [1, 3]]));
    Supervision::from_pairs(&sample, 0.75).unwrap()
}

fn pairs_alone(dissimilar: &[f64]) -> Supervision<'_> {
    let sample = Sample::new(points(&[]))
        .with_similar(Pairs::Points(points(&U[..2])))
        .with_dissimilar(Pairs::Points(points(dissimilar)));
    Supervision::from_pairs(&sample, 0.75).unwrap()
}

fn terms(data: &Supervision<'_>) -> Vec<[f64; 2]> {
    Vec::from_iter(data.parts.iter().map(|of| [of.term.even, of.term.odd]))
}

#[test]
fn survey_weights_follow_clause_1_6() {
    let data = weighted();
    let (u, s) = (&data.parts[0], &data.parts[1]);
    let rows = Vec::from_iter(data.rows());
    assert_eq!(values(&rows), [1.0, 2.0, 9.0, 1.0, 9.0, 2.0, 9.0]);
    assert_eq!(u.weights, Some(vec![0.25, 1.0, 0.75]));
    assert_eq!(s.weights, Some(vec![0.1875, 0.1875, 0.75, 0.75]));
    assert_eq!((u.total_weight(), s.weight(2)), (2.0, 0.75));
    // m = ½ and π_S = ⅝, and for SU only the rows of U are averaged.
    assert_eq!(terms(&data), [[1.0, -2.0], [0.0, 2.5]]);
    assert_eq!((data.problem_rows(), data.is_labeled()), (3, false));
}

#[test]
fn pairs_of_no_weight_are_no_pairs() {
    let sample = Sample::new(points(&U))
        .with_weights(&[1.0, 0.0, 1.0, 1.0])
        .with_similar(Pairs::Rows(&[[0, 1]]));
    let code = Supervision::from_pairs(&sample, 0.75).unwrap_err().code();
    assert_eq!(code, "empty-data");
}

#[test]
fn scaling_is_learned_on_u_or_else_on_every_member() {
    let (data, alone) = (weighted(), pairs_alone(&U[2..]));
    assert_eq!(values(&data.reference_rows()), [1.0, 2.0, 9.0]);
    assert_eq!(values(&alone.reference_rows()), U);
    for (data, centre) in [(data, 4.5), (alone, 4.0)] {
        let scaling = data.scaling(Scale::Standard).unwrap();
        approx::assert_relative_eq!(scaling.center[0], centre, epsilon = 1e-14);
    }
}

#[test]
fn labels_give_each_class_its_share() {
    let data = Supervision::from_labels(points(&U).into(), &[true, false, true, true]).unwrap();
    assert_eq!(values(&data.parts[0].rows), [1.0, 4.0, 9.0]);
    assert_eq!(values(&data.parts[1].rows), [2.0]);
    assert_eq!(terms(&data), [[0.75, 0.75], [0.25, -0.25]]);
    assert_eq!(data.parts[0].total_weight(), 3.0);
    assert_eq!((data.is_labeled(), data.reference()), (true, 2));
}

#[test]
fn a_split_deals_each_row_with_its_weight() {
    let pieces = weighted().parts[0].split(2, |i| i % 2);
    let dealt = |k: usize| [values(&pieces[k].rows), pieces[k].weights.clone().unwrap()];
    assert_eq!(dealt(0), [[1.0, 9.0], [0.25, 0.75]]);
    assert_eq!((dealt(1), pieces.len()), ([vec![2.0], vec![1.0]], 2));
}

#[test]
fn other_rows_keep_the_supervision() {
    let data = weighted();
    let sparse = Gathered::sparse(&data.parts[1].rows, |_, entries| entries.push((0, 7.0)));
    let other = data.with_rows([data.parts[0].rows.clone(), sparse.rows()].into_iter(), 1);
    assert_eq!(values(&other.parts[1].rows), [7.0; 4]);
    assert_eq!(other.parts[1].weights, data.parts[1].weights);
    assert_eq!((data.is_dense(), other.is_dense()), (true, false));
}

#[test]
fn values_that_are_not_finite_are_found_among_the_pairs() {
    let sample = Sample::new(points(&U)).with_similar(Pairs::Points(points(&[1.0, f64::NAN])));
    let data = Supervision::from_pairs(&sample, 0.75).unwrap();
    assert!(data.check_sums().is_err());
    assert!(weighted().check_sums().is_ok());
}

#[test]
fn a_soft_label_is_the_mean_of_y() {
    let of = |p: &[f64]| Supervision::from_rows_and_probabilities(Row::all(&U, 1), 1, p, None);
    let data = of(&[0.0, 0.25, 0.875, 1.0]).unwrap();
    let labels = [0, 1, 2, 3].map(|i| data.parts[0].label(i));
    assert_eq!(labels, [-1.0, -0.5, 0.75, 1.0]);
    assert_eq!(
        of(&[0.0, 1.5, 0.5, 1.0]).unwrap_err().code(),
        "invalid-option"
    );
}
