//! A solver plug-in for sulearn. It hands the [`Qp`] to OSQP, and keeps it iterating until its answer is certified.

use std::sync::Arc;

use osqp::{CscMatrix, Settings, Status};

use sulearn_core::Result;
use sulearn_core::loss::QpLoss;
use sulearn_core::solver::{Problem, Qp, Solution, Solver, SparseMatrix};

/// OSQP's "no bound".
const UNBOUNDED: f64 = 1e30;
/// Iterations between certificates.
const ROUND: u32 = 500;
/// ADMM can stall under any one step size ρ, so these are tried in turn, each for so many rounds.
/// `None` is OSQP's own adaptive one.
const STEP_SIZES: [(Option<f64>, usize); 7] = [
    (None, 40),
    (Some(0.3), 60),
    (Some(0.03), 60),
    (Some(3e-3), 60),
    (Some(3.0), 60),
    (Some(3e-4), 60),
    (None, 400),
];
/// Iterations times the entries of A, after which it gives up: about a minute.
const MAX_WORK: u64 = 30_000_000_000;

/// OSQP, a general first-order QP solver. It may fail below λ = 1e-4, or beyond a few thousand rows.
#[derive(Debug, Clone, Copy, Default)]
pub struct Osqp;

impl<L: QpLoss> Solver<L> for Osqp {
    fn name(&self) -> &str {
        "osqp"
    }

    fn solve(&self, loss: &L, problem: &Problem<'_>) -> Result<Solution> {
        let qp = Arc::new(Qp::new(loss, problem)?.scaled(problem.rows() as f64));
        let rounds = STEP_SIZES
            .into_iter()
            .flat_map(|(rho, rounds)| (0..rounds).map(move |round| (rho, round)));
        let mut running = None;
        let attempts = rounds.map(|(rho, round)| {
            let (data, earlier) = (qp.clone(), running.take());
            let (osqp, found) = problem.watched(move || {
                let mut osqp = match round {
                    0 => set_up(&data, rho),
                    _ => earlier,
                };
                let found = osqp.as_mut().and_then(iterate);
                (osqp, found)
            })?;
            running = osqp;
            Ok(found.and_then(|(x, y)| qp.solution(loss, problem, &x, &y).ok()))
        });
        let round_work = u64::from(ROUND) * (qp.a.values.len() + qp.p.values.len()) as u64;
        problem.best_attempt(loss, attempts.take(1 + (MAX_WORK / round_work) as usize))
    }
}

/// The primal and dual iterates after one more round.
fn iterate(osqp: &mut osqp::Problem) -> Option<(Vec<f64>, Vec<f64>)> {
    match osqp.solve() {
        Status::Solved(found)
        | Status::SolvedInaccurate(found)
        | Status::MaxIterationsReached(found) => Some((found.x().to_vec(), found.y().to_vec())),
        _ => None,
    }
}

fn set_up(qp: &Qp, rho: Option<f64>) -> Option<osqp::Problem> {
    // OSQP prints to standard output when its factorisation breaks down, so it never sees such data.
    let mut values = qp.p.values.iter().chain(&qp.q).chain(&qp.a.values);
    if !values.all(|x| x.abs() < 1e20) {
        return None;
    }

    let settings = Settings::default()
        .verbose(false)
        .max_iter(ROUND)
        .eps_abs(1e-11)
        .eps_rel(1e-11)
        // The program is feasible and bounded, however far away its optimum lies.
        .eps_prim_inf(1e-30)
        .eps_dual_inf(1e-30)
        // Its equilibration slows it on scaled features, and does not save it on others.
        .scaling(None)
        .rho(rho.unwrap_or(0.1))
        .adaptive_rho(rho.is_none())
        // By default this is set by the clock, and answers vary from run to run.
        .adaptive_rho_interval(Some(50));
    let lower = vec![-UNBOUNDED; qp.b.len()];
    osqp::Problem::new(csc(&qp.p), &qp.q, csc(&qp.a), &lower, &qp.b, &settings).ok()
}

fn csc(matrix: &SparseMatrix) -> CscMatrix<'_> {
    CscMatrix {
        nrows: matrix.rows,
        ncols: matrix.columns(),
        indptr: (&matrix.column_starts).into(),
        indices: (&matrix.row_indices).into(),
        data: (&matrix.values).into(),
    }
}
