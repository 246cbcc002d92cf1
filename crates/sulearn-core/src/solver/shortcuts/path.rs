//! Solving one problem at several λ, each from a start that the earlier solutions predict.

use super::span::Span;
use crate::error::check_len;
use crate::linalg::{axpy, difference, dot, squared_norm};
use crate::loss::ConvexLoss;
use crate::solver::{Certified, Problem, Solver, Start};
use crate::{Error, Result};

/// A solution on the path, and how far from its start it lay.
struct Solved {
    lambda: f64,
    w: Vec<f64>,
    miss: Vec<f64>,
}

/// Solves `problem` at each λ in turn, largest first. One λ may fail alone (clause 8.2).
/// Only the last answer keeps its slopes, since there is one for each row.
pub(crate) fn solve_path<L: ConvexLoss>(
    loss: &L,
    solver: &(impl Solver<L> + ?Sized),
    problem: &Problem<'_>,
    lambdas: &[f64],
) -> Result<Vec<Result<Certified>>> {
    let span = Span::of(problem)?;
    let mut whole = problem.clone();
    let mut reduced = (span.as_ref()).map_or_else(|| problem.clone(), |span| span.reduce(problem));
    reduced.path_length = lambdas.len();
    let mut path = Vec::new();
    let mut earlier = Vec::<Solved>::new();
    let mut slopes = None;
    for &lambda in lambdas {
        problem.poll()?;
        (whole.lambda, reduced.lambda) = (lambda, lambda);
        if let Some(mut start) = predict(&earlier, lambda) {
            start.slopes = slopes.take();
            reduced.start = Some(start);
        }
        let answer = solver.solve(loss, &reduced).and_then(|mut solution| {
            let w = solution.weights.clone();
            check_len("weights from the solver", reduced.dim(), w.len())?;
            if let Some(span) = &span {
                solution.weights = span.basis.point(&w);
            }
            whole.poll()?;
            let certificate = whole.certify(loss, &solution)?;
            let certificate = certificate.accept(solver.name(), lambda)?;
            let start = reduced.warm_start();
            let miss = start.map_or_else(|| w.clone(), |start| difference(&w, start));
            earlier.drain(..earlier.len().saturating_sub(1));
            earlier.push(Solved { lambda, w, miss });
            slopes = solution.slopes;
            Ok(Certified {
                weights: solution.weights,
                certificate,
                slopes: None,
            })
        });
        match answer {
            Ok(_) | Err(Error::NotCertified { .. }) => path.push(answer),
            Err(error) => return Err(error),
        }
        problem.stage.advance()?;
    }
    if let Some(Ok(last)) = path.last_mut() {
        last.slopes = slopes;
    }
    Ok(path)
}

/// A secant step along the line through the last two solutions, which needs no rows: at a solution,
/// the risk's gradient is −λw. It is exact both where w settles and where it grows like 1/λ.
fn predict(earlier: &[Solved], lambda: f64) -> Option<Start> {
    let last = earlier.last()?;
    let mut weights = last.w.clone();
    if let [.., before, _] = earlier {
        let line = difference(&last.w, &before.w);
        let curvature = before.lambda * dot(&before.w, &line) - last.lambda * dot(&last.w, &line);
        let descent = (last.lambda - lambda) * dot(&last.w, &line);
        let t = descent / (curvature.max(0.0) + lambda * squared_norm(&line));
        // Rounding can suggest any step, but w grows no faster than 1/λ.
        let most = (1.0 / lambda - 1.0 / last.lambda) / (1.0 / last.lambda - 1.0 / before.lambda);
        if t > 0.0 {
            axpy(&mut weights, t.min(most), &line);
        }
    }
    Some(Start::new(weights, last.miss.clone()))
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// The guess at λ = 0.01, from the solutions `w(λ)` at 1 and 0.1.
    fn guess(w: impl Fn(f64) -> Vec<f64>) -> Vec<f64> {
        let solved = |lambda| Solved {
            lambda,
            w: w(lambda),
            miss: Vec::new(),
        };
        predict(&[solved(1.0), solved(0.1)], 0.01).unwrap().weights
    }

    #[test]
    fn predicts_a_quadratic_risk_and_a_linear_one_exactly() {
        // The risk h‖w‖²/2 − u·w has its solution at u/(h + λ).
        for h in [3.0, 0.0] {
            let w = |lambda: f64| vec![2.0 / (h + lambda), -1.0 / (h + lambda)];
            assert_relative_eq!(guess(w)[..], w(0.01)[..], max_relative = 1e-12);
        }
    }

    #[test]
    fn stays_where_the_solutions_have_stopped() {
        assert_eq!(guess(|_| vec![1.0, 0.0]), [1.0, 0.0]);
    }
}
