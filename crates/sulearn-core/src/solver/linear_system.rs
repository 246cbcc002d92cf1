//! Clause 5.3. Minimises J(w) = (wᵀGw + 1)/4 − v·w/2 + (λ/2)‖w‖², where G = Σ qᵢ·φᵢ·φᵢᵀ,
//! by solving (G + 2λI)·w = v. With r the residual, the gap is ‖r‖²/(8λ).

use std::sync::PoisonError;

use super::hessian::{Factorisation, ImplicitHessian};
use super::{Problem, Reads, Solution, Solver};
use crate::Result;
use crate::linalg::{Lanczos, Matrix, Ridge, add, difference, dot, squared_norm};
use crate::loss::Squared;
use crate::tuning::solver::{AIM, EXACT_AIM, KRYLOV_LAMBDAS, MAX_PASSES, MAX_REFINEMENTS};

/// The closed form for the squared loss.
#[derive(Debug, Clone, Copy, Default)]
pub struct LinearSystem;

impl Solver<Squared> for LinearSystem {
    fn name(&self) -> &str {
        "linear-system"
    }

    fn reads(&self) -> Reads<Squared> {
        Reads::SUMS
    }

    fn solve(&self, _: &Squared, problem: &Problem<'_>) -> Result<Solution> {
        if let Some(w) = without_gram(problem)? {
            return Ok(Solution::new(w));
        }
        let gram = problem.gram_matrix()?;
        if problem.path_length >= KRYLOV_LAMBDAS
            && let Some(w) = krylov_solution(gram, problem)?
            && let solution = Solution::new(w)
            && problem.certify(&Squared, &solution)?.relative_gap() <= problem.aim
        {
            return Ok(solution);
        }
        factorised(gram, problem).map(Solution::new)
    }
}

/// The solution, if it lies in the Krylov space that every λ shares.
pub(super) fn krylov_solution(gram: &Matrix, problem: &Problem<'_>) -> Result<Option<Vec<f64>>> {
    let mut space = (problem.shared.krylov.lock()).unwrap_or_else(PoisonError::into_inner);
    let space = space.get_or_insert_with(|| Lanczos::new(&problem.v));
    space.solve(gram, problem.lambda, &problem.stage)
}

/// Cholesky, refined while the residual falls.
fn factorised(gram: &Matrix, problem: &Problem<'_>) -> Result<Vec<f64>> {
    let mut w = vec![0.0; problem.dim()];
    let Some(factor) = Ridge::factorise(gram, 2.0 * problem.lambda, &problem.stage)? else {
        return Ok(w);
    };
    let mut residual = problem.v.clone();
    for step in 0..MAX_REFINEMENTS {
        problem.poll()?;
        let before = squared_norm(&residual);
        let next = add(factor.solve(residual), &w);
        residual = problem.residual(gram, &next);
        if step > 0 && squared_norm(&residual) >= 0.9 * before {
            break;
        }
        w = next;
    }
    Ok(w)
}

/// Conjugate gradients on the rows, where G is too large, or where they finish for less than it would cost.
fn without_gram(problem: &Problem<'_>) -> Result<Option<Vec<f64>>> {
    if problem.shared.gram.get().is_some() {
        return Ok(None);
    }
    let (passes, last_resort) = match problem.factorisation() {
        Factorisation::TooLarge => (MAX_PASSES, true),
        Factorisation::Dear(passes) if problem.features.is_sparse() => (passes, false),
        _ => return Ok(None),
    };
    // Half of the system, since e″ = ½. Its residual is −∇J.
    let hessian = ImplicitHessian::new(problem, |i| problem.q[i] / 2.0);
    let start = (problem.warm_start()).map_or_else(|| vec![0.0; problem.dim()], Vec::from);
    problem.poll()?;
    let half_v: Vec<f64> = problem.v.iter().map(|v| v / 2.0).collect();
    let descent = difference(&half_v, &hessian.times(&start));
    let at_start = 0.25 - (dot(&half_v, &start) + dot(&descent, &start)) / 2.0;
    let is_final = problem.aim <= AIM;
    let aim = if is_final { EXACT_AIM } else { problem.aim };
    let enough = |step: &[f64], residual: &[f64]| {
        let objective = at_start - dot(&descent, step) / 2.0;
        problem.gap_of(residual) <= aim * objective.abs().max(1.0)
    };
    let (step, converged) = hessian.solve(descent.clone(), passes as usize, enough)?;
    Ok((converged || last_resort).then(|| add(step, &start)))
}
