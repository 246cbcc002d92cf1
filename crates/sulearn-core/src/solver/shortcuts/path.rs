//! Solving one problem at several λ, each from a start that the earlier solutions predict.

use super::span::Span;
use crate::error::check_len;
use crate::linalg::{axpy, difference, dot, squared_norm};
use crate::loss::ConvexLoss;
use crate::solver::{Certified, Problem, Solver, Start};
use crate::{Error, Result};

/// Solves `problem` at each λ in turn, largest first. One λ may fail alone (clause 8.2).
/// Only the last answer keeps its slopes, since there is one for each row.
pub(crate) fn solve_path<L: ConvexLoss>(
    loss: &L,
    solver: &(impl Solver<L> + ?Sized),
    problem: &Problem<'_>,
    lambdas: &[f64],
) -> Result<Vec<Result<Certified>>> {
    let span = Span::of(problem)?;
    let (mut whole, mut reduced) = (problem.clone(), span.reduce(problem));
    reduced.path_length = lambdas.len();
    let mut path = Vec::new();
    // The last two solutions, each after its λ.
    let mut earlier = Vec::<(f64, Start)>::new();
    for &lambda in lambdas {
        problem.poll()?;
        (whole.lambda, reduced.lambda) = (lambda, lambda);
        reduced.start = predict(&mut earlier, lambda).or(reduced.start.take());
        let answer = solver.solve(loss, &reduced).and_then(|mut solution| {
            let u = solution.weights;
            check_len("weights from the solver", reduced.dim(), u.len())?;
            solution.weights = span.point(&u);
            whole.poll()?;
            let certificate = whole.certify(loss, &solution)?;
            let certificate = certificate.accept(solver.name(), lambda)?;
            let miss =
                (reduced.warm_start()).map_or_else(|| u.clone(), |from| difference(&u, from));
            let mut solved = Start::new(u, miss);
            solved.slopes = solution.slopes;
            earlier.drain(..earlier.len().saturating_sub(1));
            earlier.push((lambda, solved));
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
        last.slopes = earlier.pop().and_then(|(_, solved)| solved.slopes);
    }
    Ok(path)
}

/// A secant step along the line through the last two solutions, which needs no rows: at a solution,
/// the risk's gradient is −λw. It is exact both where w settles and where it grows like 1/λ.
fn predict(earlier: &mut [(f64, Start)], lambda: f64) -> Option<Start> {
    let ((at_last, last), rest) = earlier.split_last_mut()?;
    let slopes = last.slopes.take();
    let mut start = Start {
        slopes,
        ..last.clone()
    };
    if let Some((at_before, before)) = rest.last() {
        let line = difference(&last.weights, &before.weights);
        let along = dot(&last.weights, &line);
        let curvature = at_before * dot(&before.weights, &line) - *at_last * along;
        let t = (*at_last - lambda) * along / (curvature.max(0.0) + lambda * squared_norm(&line));
        // Rounding can suggest any step, but w grows no faster than 1/λ.
        let most = (1.0 / lambda - 1.0 / *at_last) / (1.0 / *at_last - 1.0 / at_before);
        if t > 0.0 {
            axpy(&mut start.weights, t.min(most), &line);
        }
    }
    Some(start)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// The guess at λ = 0.01, from the solutions `w(λ)` at 1 and 0.1.
    fn guess(w: impl Fn(f64) -> Vec<f64>) -> Vec<f64> {
        let mut earlier = [1.0, 0.1].map(|lambda| (lambda, Start::new(w(lambda), Vec::new())));
        predict(&mut earlier, 0.01).unwrap().weights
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
