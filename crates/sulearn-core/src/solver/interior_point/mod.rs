//! Clause 5.4, for any piecewise-linear e.
//!
//! Minimises (λ/2)‖w‖² − v·w/2 + Σ qᵢ·tᵢ subject to sᵢₖ = tᵢ − αₖ·zᵢ − βₖ ≥ 0, where zᵢ = w·φᵢ.
//!
//! The multipliers yᵢₖ ≥ 0 sum to 1 in each row, and give its slope aᵢ = Σₖ yᵢₖ·αₖ. The central path has
//! sᵢₖ·yᵢₖ = μ and λw − v/2 + Σ qᵢ·aᵢ·φᵢ = 0. In a Newton step that changes each sᵢₖ·yᵢₖ by rᵢₖ, a row's
//! own unknowns can be eliminated. With Dₖ = yₖ/sₖ, and ᾱ the D-weighted mean of the αₖ:
//!
//! ```text
//! Δa = h + W·Δz      h = Σₖ (αₖ − ᾱ)·rₖ/sₖ      W = Σₖ Dₖ·(αₖ − ᾱ)²
//! (λI + Σ qᵢ·Wᵢ·φᵢ·φᵢᵀ)·Δw = −(λw − v/2 + Σ qᵢ·(aᵢ + hᵢ)·φᵢ)
//! ```
//!
//! So an iteration costs one weighted Gram matrix and one d × d factorisation, which Mehrotra's
//! predictor and corrector share. Once w is roughly known, only the rows near a kink take part: see
//! [`screen`](super::shortcuts::screen). Where factorisations are dear, [`ascent`](super::shortcuts::ascent) goes first.

mod central_path;
mod unknowns;

use super::effort::Factorisation;
use super::shortcuts::ascent::{ascend, kinked_step};
use super::shortcuts::screen::solve_screened;
use super::shortcuts::span::Span;
use super::{Problem, Solution, Solver, Start};
use crate::Result;
use crate::error::{check_any, check_limit};
use crate::linalg::squared_norm;
use crate::loss::{Piece, PiecewiseLinear};
use crate::tuning::interior_point::{
    BAND_MU, LAST_RESORT, MAX_ITERATIONS, QUICK_ITERATIONS, TALL, TALL_MU, WARM_MU,
};
use crate::tuning::solver::{FOLD_AIM, MAX_PASSES};
use central_path::CentralPath;

/// A primal-dual interior-point method that uses the problem's structure, for piecewise-linear losses.
#[derive(Debug, Clone, Copy, Default)]
pub struct InteriorPoint;

impl<L: PiecewiseLinear> Solver<L> for InteriorPoint {
    fn name(&self) -> &str {
        "interior-point"
    }

    fn solve(&self, loss: &L, problem: &Problem<'_>) -> Result<Solution> {
        let pieces = loss.pieces();
        check_any("pieces in the loss", pieces.len())?;
        check_limit("pieces in the loss", pieces.len(), 64)?;
        let can_factorise =
            problem.dim() <= LAST_RESORT || Factorisation::of(problem) != Factorisation::TooLarge;
        match ascend(loss, problem, MAX_PASSES, kinked_step(pieces))? {
            Some(found) if found.gap <= FOLD_AIM || !can_factorise => Ok(found.solution),
            // A row's pieces are held inline, so that the loops over them unroll.
            _ if pieces.len() <= 3 => solve::<3>(pieces, problem),
            _ if pieces.len() <= 8 => solve::<8>(pieces, problem),
            _ => solve::<64>(pieces, problem),
        }
    }
}

fn solve<const K: usize>(pieces: &[Piece], problem: &Problem<'_>) -> Result<Solution> {
    // Repeating a piece does not change the maximum.
    let pieces: [Piece; K] = std::array::from_fn(|k| pieces[k % pieces.len()]);
    let zero = vec![0.0; problem.dim()];
    let quick_start = match &problem.start {
        Some(start) => match screened(pieces, problem, start)? {
            Some(solution) => return Ok(solution),
            None => Some((&start.weights, WARM_MU)),
        },
        None => (problem.rows() > TALL * problem.dim()).then_some((&zero, TALL_MU)),
    };
    if let Some((w, mu)) = quick_start {
        let (solution, done) =
            follow_and_screen(pieces, problem, w, |size| mu * size, QUICK_ITERATIONS)?;
        if done {
            return Ok(solution);
        }
    }
    // J can fall as far as −‖v‖²/(8λ), and μ comes down far faster than it goes up.
    let mu = (squared_norm(&problem.v) / (8.0 * problem.lambda)).max(1.0);
    Ok(follow_and_screen(pieces, problem, &zero, |_| mu, MAX_ITERATIONS)?.0)
}

/// The solution, if the rows that `start` puts near a kink are few, and enough.
fn screened<const K: usize>(
    pieces: [Piece; K],
    problem: &Problem<'_>,
    start: &Start,
) -> Result<Option<Solution>> {
    solve_screened(&pieces, problem, start, |part, w, band| {
        let mu = |size: f64| (BAND_MU * band).min(WARM_MU * size);
        let Some(span) = Span::of(part)? else {
            let (solution, done) =
                CentralPath::new(pieces, part, w, mu).follow(QUICK_ITERATIONS)?;
            return Ok(done.then_some(solution));
        };
        let reduced = span.reduce(part);
        let u = span.basis.coordinates(w);
        let (mut solution, done) =
            CentralPath::new(pieces, &reduced, &u, mu).follow(QUICK_ITERATIONS)?;
        solution.weights = span.basis.point(&solution.weights);
        Ok(done.then_some(solution))
    })
}

/// Most iterations go to telling which rows lie on a kink. So this follows the path only until most rows plainly
/// do not, and then screens them out if it can. It says whether the gap is within the aim.
fn follow_and_screen<const K: usize>(
    pieces: [Piece; K],
    problem: &Problem<'_>,
    w: &[f64],
    mu: impl Fn(f64) -> f64,
    iterations: usize,
) -> Result<(Solution, bool)> {
    let mut path = CentralPath::new(pieces, problem, w, mu);
    let Some((start, left)) = path.approach(iterations)? else {
        return Ok((path.solution(), false));
    };
    match screened(pieces, problem, &start)? {
        Some(solution) => Ok((solution, true)),
        None => path.follow(left),
    }
}
