use approx::assert_relative_eq;

use super::*;
use crate::solver::linear_system::krylov_solution;
use crate::{Error, Monitor};

const ROWS: [f64; 8] = [1.0, 2.0, -3.0, 0.5, 0.0, 4.0, 2.0, -1.5];
const V: [f64; 2] = [3.0, -5.0];
const W: [f64; 2] = [0.5, -3.0];
/// The mean of φ·φᵀ.
const G: [f64; 4] = [3.5, -0.625, -0.625, 5.625];

fn problem() -> Problem<'static> {
    Problem::new(Points::new(&ROWS, 2).unwrap(), &V, 0.75).unwrap()
}

fn rows_of(problem: &Problem<'_>) -> Vec<f64> {
    let mut values = Vec::new();
    problem.for_each_row(|_, phi| values.extend(phi));
    values
}

#[test]
fn a_solver_reads_what_was_given() {
    let problem = problem();
    assert_eq!((problem.rows(), problem.dim()), (4, 2));
    assert_eq!((problem.lambda(), problem.label_mean()), (0.75, &V[..]));
    assert_eq!(problem.row_weights(), [0.25; 4]);
    assert_eq!(rows_of(&problem), ROWS);
    assert_eq!(problem.at(7.0).lambda(), 7.0);
}

#[test]
fn the_parts_of_the_objective_are_those_of_clause_5_2() {
    let problem = problem();
    assert_eq!(problem.scores(&W), [-5.5, -3.0, -12.0, 5.5]);
    assert_eq!(problem.penalty(&W), 0.375 * 9.25 - 16.5 / 2.0);
    assert_eq!(problem.sum_rows(|i| [1.0, 2.0, 4.0, 8.0][i]), 3.75);
    assert_eq!(problem.gap_of(&V), 34.0 / 1.5);
    // Σ q·a·φ = (−4.5, −4.5)/4.
    let gradient = problem.gradient(&W, &[0.5, 3.0, -1.0, 2.0]);
    assert_eq!(gradient, [0.375 - 1.5 - 1.125, -2.25 + 2.5 - 1.125]);
}

#[test]
fn the_linear_system_is_that_of_clause_5_3() {
    let problem = problem();
    assert_eq!(problem.gram().unwrap(), G);
    let sums = Problem::from_sums(Matrix::new(2, 2, G.into()), V.into());
    assert_eq!(sums.gram().unwrap(), G);
    // G·w = (3.625, −17.1875), and 2λw = (0.75, −4.5).
    let gram = problem.gram_matrix().unwrap();
    assert_eq!(problem.residual(gram, &W), [-1.375, 16.6875]);
    // Cramer's rule, on G + 1.5·I.
    let expected = [3.0 * 7.125 - 0.625 * 5.0, 0.625 * 3.0 - 25.0].map(|x| x / 35.234375);
    let w = krylov_solution(gram, &problem).unwrap().unwrap();
    assert_relative_eq!(&w[..], &expected[..], epsilon = 1e-12);
}

#[test]
fn the_reach_is_found_unless_it_is_known() {
    assert_eq!(problem().reach(), [3.0, 4.0]);
    let problem = problem();
    problem.know_reach(&[5.0, 6.0]);
    assert_eq!(problem.reach(), [5.0, 6.0]);
}

#[test]
fn a_selection_keeps_its_rows_weights_and_forgets_the_rest() {
    let mut problem = problem();
    assert_eq!(problem.warm_start(), None);
    problem.q = Arc::new(vec![0.125, 0.25, 0.5, 0.125]);
    problem.start = Some(Start::new(W.into(), Vec::new()));
    assert_eq!(problem.warm_start(), Some(&W[..]));
    assert_eq!(problem.reach(), [3.0, 4.0]);
    let part = problem.select(&[3, 1]);
    assert_eq!(rows_of(&part), [2.0, -1.5, -3.0, 0.5]);
    assert_eq!(part.row_weights(), [0.125, 0.25]);
    assert_eq!(part.lambda(), 0.75);
    assert_eq!((part.label_mean(), part.warm_start()), (&V[..], None));
    assert_eq!(part.reach(), [3.0, 1.5]);
}

#[test]
fn long_problems_are_visited_summed_and_thinned() {
    let values: Vec<f64> = (0..10_000).map(f64::from).collect();
    let problem = Problem::new(Points::new(&values, 1).unwrap(), &[1.0], 1.0).unwrap();
    assert_relative_eq!(problem.sum_rows(|i| values[i]), 4999.5, epsilon = 1e-8);
    let mut visited: Vec<f64> = Vec::new();
    problem.visit_rows(|_, phi| visited.extend(phi)).unwrap();
    assert_eq!(values, visited);

    let part = problem.thinned(100);
    assert_relative_eq!(part.row_weights(), &[0.01; 100][..], epsilon = 1e-15);
    let kept = rows_of(&part);
    let runs = kept.iter().map(|&x| x as usize / 100);
    assert!(runs.eq(0..100), "one from each run");
    assert!(kept.iter().any(|x| x % 100.0 != kept[0]), "no fixed stride");
}

#[test]
fn a_cancelled_fit_stops_at_the_next_poll() {
    let mut problem = problem();
    assert_eq!(problem.poll(), Ok(()));
    problem.stage = Monitor::new(|_, _, _| false).stage("", 1);
    assert_eq!(problem.poll(), Err(Error::Cancelled));
    let part = problem.select(&[0]);
    assert_eq!(part.visit_rows(|_, _| ()), Err(Error::Cancelled));
}
