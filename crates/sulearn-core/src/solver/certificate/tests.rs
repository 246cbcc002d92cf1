//! The gap on numbers that doubles hold exactly. At an exact minimiser it is nothing but the allowance for
//! rounding, which these tests hold to the stated bounds. That the bounds suffice is tested against exact
//! arithmetic, in the library's tests.

use approx::assert_relative_eq;

use super::*;
use crate::linalg::{Features, Gathered, Row, Scaling};
use crate::loss::{DoubleHinge, Squared};
use crate::{Monitor, Points};

const PRECISIONS: [Precision; 2] = [Precision::Working, Precision::Doubled];
/// The first two columns are equal, so that opposite weights on them cancel.
const ROWS: [[f64; 3]; 4] = [
    [1.0, 1.0, 0.5],
    [-0.5, -0.5, 1.5],
    [3.0, 3.0, -1.0],
    [0.25, 0.25, 1.0],
];
const REACH: [f64; 3] = [3.0, 3.0, 1.5];

fn two_to(power: i32) -> f64 {
    2_f64.powi(power)
}

fn problem<'a>(rows: &'a [f64], v: &[f64], lambda: f64) -> Problem<'a> {
    Problem::new(Points::new(rows, v.len()).unwrap(), v, lambda).unwrap()
}

fn over_columns(term: impl Fn(usize) -> f64) -> f64 {
    (0..3).map(term).sum()
}

#[track_caller]
fn assert_same(found: f64, expected: f64) {
    assert_relative_eq!(found, expected, epsilon = 0.0, max_relative = 3e-15);
}

#[test]
fn the_gap_is_relative_to_the_objective_and_accepted_up_to_the_tolerance() {
    let certificate = |objective, gap| Certificate { objective, gap };
    let relative = [-4.0, 0.25, f64::INFINITY].map(|j| certificate(j, 2.0).relative_gap());
    assert_eq!(relative, [0.5, 2.0, f64::INFINITY]);
    let is_accepted = |gap| certificate(1.0, gap).accept("", 1.0).is_ok();
    assert!(is_accepted(TOLERANCE) && !is_accepted(TOLERANCE.next_up()));
}

#[test]
fn the_smaller_gap_of_clause_6_1_is_reported() {
    // z = (3, −0.75), so e = (1.5, 0.5), and J = 1 − 3·1.5/2 + 0.75·1.5²/2.
    let problem = problem(&[2.0, -0.5], &[3.0], 0.75);
    let own = Solution::new(vec![1.5]);
    // Its own slopes (0.5, 0) close the rows' term, and leave r = 1.125 − 1.5 + 0.5.
    // With (0.25, −0.5), r is 0, and the rows give (0.5 + 0.125)/2.
    // With (0.5, 0.125), r is 0.09375, and the rows give 0.21875/2.
    let at_own = 0.125 * 0.125 / 1.5;
    for precision in PRECISIONS {
        let given = |a: [f64; 2]| {
            let bound = problem.bound_from_rows(&DoubleHinge, &[1.5], |i, _| a[i], precision);
            bound.unwrap().bare_gap
        };
        assert_same(given([0.25, -0.5]), 0.3125);
        assert_same(given([0.5, 0.125]), 0.109375 + 0.09375 * 0.09375 / 1.5);
    }
    let found = problem.certify(&DoubleHinge, &own.with_slopes(vec![0.25, -0.5]));
    assert_eq!(found.as_ref().unwrap().objective, -0.40625);
    assert_relative_eq!(found.unwrap().gap, at_own, epsilon = 1e-13);
}

/// The v that makes `w` the minimiser, and the gap that is then left by the rows' bounds.
fn allowance(loss: &impl ConvexLoss, w: [f64; 3], lambda: f64, doubled: bool) -> ([f64; 3], f64) {
    let z = ROWS.map(|phi| over_columns(|j| w[j] * phi[j]));
    let a = z.map(|z| loss.slope(z));
    let mean = |term: &dyn Fn(usize) -> f64| (0..4).map(term).sum::<f64>() / 4.0;
    let v = [0, 1, 2].map(|j| 2.0 * (lambda * w[j] + mean(&|i| a[i] * ROWS[i][j])));

    let farthest = z.map(f64::abs).into_iter().fold(0.0, f64::max);
    let score_size = over_columns(|j| w[j].abs() * REACH[j]);
    let (delta, of_r) = if doubled {
        let delta = gamma(1) * farthest + gamma(3).powi(2) * score_size;
        (delta, gamma(10).powi(2))
    } else {
        let features = Features::plain(ROWS.as_flattened(), 3);
        let delta = features.score_error(&w, score_size);
        (delta, features.gamma_of_pass())
    };
    let slopes = mean(&|i| a[i].abs());
    let sizes = mean(&|i| loss.even(z[i]) + loss.conjugate(a[i]).abs() + a[i] * z[i]);
    let rows =
        delta * (slopes + loss.slope(farthest + delta) + gamma(1)) + gamma(8) * (1.0 + sizes);
    let r = |j: usize| of_r * (slopes * REACH[j] + lambda * w[j].abs() + v[j].abs());
    let columns = over_columns(|j| r(j).powi(2)) / (2.0 * lambda);
    let objective = gamma(3).powi(2) * over_columns(|j| (v[j] * w[j]).abs());
    (v, (rows + columns + objective) * (1.0 + gamma(23)))
}

#[test]
fn rounding_in_the_rows_is_allowed_for() {
    fn check(loss: &impl ConvexLoss, w: [f64; 3], lambda: f64) {
        for precision in PRECISIONS {
            let (v, expected) = allowance(loss, w, lambda, precision == Precision::Doubled);
            let problem = problem(ROWS.as_flattened(), &v, lambda);
            let bound = problem.bound(loss, &Solution::new(w.into()), precision);
            assert_same(bound.unwrap().certificate.gap, expected);
        }
    }
    // Each of these lets other terms lead.
    for power in [-160, -45, 42] {
        check(&Squared, [1.5, -0.75, 0.5], two_to(power));
    }
    check(&Squared, [two_to(45), -two_to(45), 0.5], two_to(-45));
    // The farthest score is at a kink; then every score is flat, but known only roughly.
    check(&DoubleHinge, [0.5, 0.0, 0.5], 0.5);
    check(&DoubleHinge, [two_to(44), -two_to(44), 0.0], two_to(-90));
}

#[test]
fn the_gap_from_sums_is_the_gap_from_rows() {
    let rows = problem(ROWS.as_flattened(), &[0.5, -1.0, 3.0], 0.75);
    let sums = Problem::from_sums(rows.gram_matrix().unwrap().clone(), rows.v.clone()).at(0.75);
    let solution = Solution::new(vec![1.5, -0.75, 0.5]);
    for precision in PRECISIONS {
        let [a, b] = [&rows, &sums].map(|p| p.bound(&Squared, &solution, precision).unwrap());
        assert_same(a.certificate.objective, b.certificate.objective);
        assert_same(a.bare_gap, b.bare_gap);
    }
}

#[test]
fn rounding_in_the_sums_is_allowed_for() {
    let gram = Matrix::new(3, 3, vec![9.0, 1.0, -0.5, 1.0, 4.0, 0.25, -0.5, 0.25, 2.25]);
    let (w, roots): ([f64; 3], _) = ([1.5, -0.75, 0.5], [3.0, 2.0, 1.5]);
    let cases = [-20, 3, 45].map(|k| PRECISIONS.map(|precision| (two_to(k), precision)));
    for (lambda, precision) in cases.concat() {
        let v = [0, 1, 2].map(|j| dot(gram.row(j), &w) + 2.0 * lambda * w[j]);
        let of_r = match precision {
            Precision::Working => gamma_of_dot(3) + gamma(2),
            Precision::Doubled => gamma(5).powi(2),
        };
        let score_size = over_columns(|j| w[j].abs() * roots[j]);
        let r = |j: usize| roots[j] * score_size + 2.0 * lambda * w[j].abs() + v[j].abs();
        let of_gram =
            over_columns(|j| roots[j].powi(2)) * over_columns(|j| (w[j] * roots[j]).powi(2));
        let twice_r = of_r * over_columns(|j| r(j).powi(2)).sqrt() + gamma(1) * of_gram.sqrt();
        let objective = gamma(3).powi(2) * over_columns(|j| (v[j] * w[j]).abs());
        let expected = (twice_r * twice_r / (8.0 * lambda) + objective) * (1.0 + gamma(19));
        let problem = Problem::from_sums(gram.clone(), v.into()).at(lambda);
        let found = problem.bound_from_sums(&gram, &w, precision).certificate;
        assert_same(found.gap, expected);
    }
}

#[test]
fn the_gap_is_rounded_up_does_not_underflow_and_allows_for_the_error_of_r() {
    let problem = problem(ROWS.as_flattened(), &[0.0; 3], 0.5);
    let bound = |slack, r, r_error| problem.finish(&[0.0; 3], 0.0, [slack, 0.0], &[r], r_error);
    let gap = |slack, r, r_error| bound(slack, r, r_error).certificate.gap;
    assert_eq!(gap(1.0, 0.0, 0.0), 1.0 + gamma(4 + 3 + 16));
    assert!(gap(0.0, 1e-200, 0.0) > 0.0);
    assert_eq!(bound(0.0, 3.0, 1.0).bare_gap, 9.0);
    assert_relative_eq!(gap(0.0, 3.0, 1.0), 16.0, epsilon = 1e-12);
}

#[test]
fn the_compensated_pass_keeps_the_digits_that_a_product_loses() {
    // (1 + 2⁻³⁰)² = 1 + 2⁻²⁹ + 2⁻⁶⁰.
    let (x, v) = (1.0 + two_to(-30), 2.0 + two_to(-28));
    let problem = Problem::from_rows(Features::plain(&[1.0], 1), vec![x], vec![v]);
    let (_, r) = problem.compensated_pass(&[0.0], &|_, _, _| x).unwrap();
    assert_eq!(r, [two_to(-60)]);
}

#[test]
fn the_sums_of_two_tasks_merge() {
    let sums = |x: f64| RowSums {
        even: x,
        slack: x + 1.0,
        size: x + 2.0,
        slopes: x + 3.0,
        farthest: x,
    };
    let all = sums(3.0).merge(sums(5.0));
    let found = [all.even, all.slack, all.size, all.slopes, all.farthest];
    assert_eq!(found, [8.0, 10.0, 12.0, 14.0, 5.0]);
}

/// On sparse rows of ones, at weights ±`big` that cancel, and with `miss` added to one entry of v.
fn takes_the_slow_pass([rows, stored]: [usize; 2], big: f64, lambda: f64, miss: f64) -> bool {
    const DIM: usize = 8192;
    let ones = Gathered::sparse(&vec![Row::Dense(&[]); rows], |_, entries| {
        entries.extend((0..stored as u32).map(|j| (j, 1.0)));
    });
    let (mut w, mut v) = (vec![0.0; DIM], vec![0.0; DIM]);
    w[..2].copy_from_slice(&[big, -big]);
    v[..3].copy_from_slice(&[2.0 * lambda * big, -2.0 * lambda * big, miss]);
    let (scaling, q) = (Scaling::identity(DIM - 1), vec![1.0 / rows as f64; rows]);
    let mut problem = Problem::from_rows(Features::scaled(ones.rows(), &scaling), q, v).at(lambda);
    // Only that pass polls.
    problem.stage = Monitor::new(|_, _, _| false).stage("", 1);
    problem.certify(&Squared, &Solution::new(w)).is_err()
}

#[test]
fn sums_are_taken_again_only_where_rounding_keeps_the_gap_open() {
    let slow = |big, lambda, miss| takes_the_slow_pass([4, 2], two_to(big), two_to(lambda), miss);
    // Here the allowance is about 1e-5.
    assert!(slow(40, -80, 0.0));
    assert!(!slow(20, -80, 0.0), "the allowance is below the aim");
    assert!(!slow(40, -60, 0.0), "the aim is relative to a large J");
    assert!(!slow(40, -80, two_to(-40)), "the gap is open anyway");
    assert!(!slow(600, -700, 0.0), "the objective overflows anyway");
}

#[test]
fn sums_are_taken_again_only_where_the_zeros_can_be_afforded() {
    let slow = |shape| takes_the_slow_pass(shape, two_to(40), two_to(-80), 0.0);
    let (rows, stored) = (CELLS_PER_VALUE * SMALL_TABLE / 8192, 8192 / CELLS_PER_VALUE);
    assert!(slow([rows, 2]) && slow([rows + 1, stored]));
    assert!(!slow([rows + 1, stored - 1]));
}
