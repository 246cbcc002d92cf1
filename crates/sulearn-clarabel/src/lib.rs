//! A solver plug-in for sulearn. It hands the problem to Clarabel: as a [`Qp`] or, for the logistic loss, with exponential cones.
//!
//! There e(z) = ln(exp(z/2) + exp(−z/2)) ≤ t becomes u₊ + u₋ ≤ 1 with exp(±z/2 − t) ≤ u±, in the
//! variables (w, z, t, u₊, u₋).

use std::sync::Arc;

use clarabel::algebra::CscMatrix;
use clarabel::solver::SupportedConeT::{self, ExponentialConeT, NonnegativeConeT, ZeroConeT};
use clarabel::solver::{DefaultInfo, DefaultSettings, DefaultSolver, IPSolver};

use sulearn_core::Result;
use sulearn_core::loss::{ConicForm, ConicLoss, ConvexLoss};
use sulearn_core::solver::{Problem, Qp, Solution, Solver, SparseMatrix};

/// Clarabel, a general conic interior-point solver.
#[derive(Debug, Clone, Copy, Default)]
pub struct Clarabel;

/// Clarabel's default regularisation of 1e-8 swamps a small λ, and it then reports success far from
/// the optimum. No one setting suits every problem, so these are tried until one is certified. Each gives the
/// regularisation, whether to equilibrate, and the longest step as a share of the way to the boundary.
const ATTEMPTS: [(f64, bool, f64); 5] = [
    (1e-14, false, 0.99),
    (1e-12, true, 0.99),
    (1e-10, false, 0.9),
    (1e-12, false, 0.8),
    (1e-8, true, 0.8),
];

impl<L: ConicLoss> Solver<L> for Clarabel {
    fn name(&self) -> &str {
        "clarabel"
    }

    fn solve(&self, loss: &L, problem: &Problem<'_>) -> Result<Solution> {
        let pieces = match loss.form() {
            ConicForm::Quadratic(pieces) => pieces,
            ConicForm::Logistic => return solve_logistic(loss, problem),
        };
        // Times n, each slack costs about 1, which is the scale that Clarabel's constants assume.
        let qp = Qp::new(pieces, problem)?.scaled(problem.rows() as f64);
        let cones = vec![NonnegativeConeT(qp.b.len())];
        let read = |x: &[f64], y: &[f64]| qp.solution(pieces, problem, x, y).ok();
        solve_conic(loss, problem, &qp, cones, read)
    }
}

fn solve_logistic(loss: &impl ConvexLoss, problem: &Problem<'_>) -> Result<Solution> {
    let (n, dim) = (problem.rows(), problem.dim());
    let scale = n as f64;
    let mut q = Vec::from_iter(problem.label_mean().iter().map(|v| -scale * v / 2.0));
    let (mut a, mut b, mut cones) = (Vec::new(), Vec::new(), Vec::new());
    problem.try_for_each_row(|i, phi| {
        let (row, [z, t, up, down]) = (b.len(), [0, 1, 2, 3].map(|k| q.len() + k));
        q.extend([0.0, scale * problem.row_weights()[i], 0.0, 0.0]);
        a.extend(phi.iter().enumerate().map(|(j, &x)| (row, j, x)));
        a.extend([(row, z, -1.0), (row + 1, up, 1.0), (row + 1, down, 1.0)]);
        a.extend([(row + 2, z, -0.5), (row + 2, t, 1.0), (row + 4, up, -1.0)]);
        a.extend([(row + 5, z, 0.5), (row + 5, t, 1.0), (row + 7, down, -1.0)]);
        b.extend([0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0]);
        cones.extend([ZeroConeT(1), NonnegativeConeT(1)]);
        cones.extend([ExponentialConeT(), ExponentialConeT()]);
    })?;
    let penalty = (0..dim).map(|j| (j, j, scale * problem.lambda()));
    let p = SparseMatrix::new(q.len(), q.len(), penalty.collect());
    let a = SparseMatrix::new(b.len(), q.len(), a);
    solve_conic(loss, problem, &Qp { p, q, a, b }, cones, |x, y| {
        // The multiplier of z = w·φ is the row's cost times its slope.
        let slope = |i: usize| (y[8 * i] / (scale * problem.row_weights()[i])).clamp(-0.5, 0.5);
        Some(Solution::new(x[..dim].to_vec()).with_slopes((0..n).map(slope).collect()))
    })
}

/// Minimises xᵀPx/2 + q·x with b − A·x in the cones. It will `read` the primal and dual iterates, whatever Clarabel
/// says of them.
fn solve_conic(
    loss: &impl ConvexLoss,
    problem: &Problem<'_>,
    Qp { p, q, a, b }: &Qp,
    cones: Vec<SupportedConeT<f64>>,
    read: impl Fn(&[f64], &[f64]) -> Option<Solution>,
) -> Result<Solution> {
    // Clarabel checks nothing, and panics once its own products overflow.
    let is_safe = (p.values.iter().chain(q).chain(&a.values)).all(|x| x.abs() < 1e50);
    let csc = |m: &SparseMatrix| {
        let (starts, indices) = (m.column_starts.clone(), m.row_indices.clone());
        CscMatrix::new(m.rows, m.columns(), starts, indices, m.values.clone())
    };
    let program = Arc::new((csc(p), q.clone(), csc(a), b.clone(), cones));
    let attempt = |(regularisation, equilibrate, step)| {
        let settings = DefaultSettings {
            verbose: false,
            equilibrate_enable: equilibrate,
            static_regularization_constant: regularisation,
            max_step_fraction: step,
            tol_gap_abs: 1e-9,
            tol_gap_rel: 1e-9,
            tol_feas: 1e-10,
            // The program is feasible and bounded, however far away its optimum lies.
            tol_infeas_abs: 0.0,
            tol_infeas_rel: 0.0,
            reduced_tol_infeas_abs: 0.0,
            reduced_tol_infeas_rel: 0.0,
            ..DefaultSettings::default()
        };
        // Once this call has been cancelled and has returned, Clarabel stops at its next iteration.
        let waiting = Arc::new(());
        let (caller, program) = (Arc::downgrade(&waiting), program.clone());
        let found = problem.watched(move || {
            let (p, q, a, b, cones) = &*program;
            let mut solver = DefaultSolver::new(p, q, a, b, cones, settings).ok()?;
            solver.set_termination_callback(move |_: &DefaultInfo<f64>| caller.strong_count() == 0);
            solver.solve();
            Some((solver.solution.x, solver.solution.z))
        })?;
        Ok(found.and_then(|(x, y)| read(&x, &y)))
    };
    problem.best_attempt(loss, ATTEMPTS.into_iter().filter(|_| is_safe).map(attempt))
}
