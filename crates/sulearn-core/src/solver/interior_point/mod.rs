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

use super::hessian::Factorisation;
use super::shortcuts::ascent::{ascend, kinked_step};
use super::shortcuts::screen::solve_screened;
use super::shortcuts::span::Span;
use super::{Problem, Solution, Solver, Start};
use crate::Result;
use crate::error::{check_any, check_limit};
use crate::linalg::squared_norm;
use crate::loss::{Piece, PiecewiseLinear};
use crate::tuning::interior_point::*;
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
        let is_too_wide =
            problem.dim() > LAST_RESORT && problem.factorisation() == Factorisation::TooLarge;
        match ascend(loss, problem, MAX_PASSES, kinked_step(pieces))? {
            Some((gap, found)) if gap <= FOLD_AIM || is_too_wide => Ok(found),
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
    let screen = |start: &Start| solve_screened(&pieces, problem, start, solve_part(pieces));
    let quick_start = match &problem.start {
        Some(start) => match screen(start)? {
            Some(solution) => return Ok(solution),
            None => Some((&start.weights, WARM_MU)),
        },
        None => (problem.rows() > TALL * problem.dim()).then_some((&zero, TALL_MU)),
    };
    if let Some((w, mu)) = quick_start
        && let path = CentralPath::new(pieces, problem, w, |size| mu * size)
        && let (solution, true) = path.follow(QUICK_ITERATIONS, Some(&screen))?
    {
        return Ok(solution);
    }
    // J can fall as far as −‖v‖²/(8λ), and μ comes down far faster than it goes up.
    let mu = (squared_norm(&problem.v) / (8.0 * problem.lambda)).max(1.0);
    let path = CentralPath::new(pieces, problem, &zero, |_| mu);
    Ok(path.follow(MAX_ITERATIONS, Some(&screen))?.0)
}

/// Solves for the rows that screening has kept, from a `w` whose scores may be off by `band`.
fn solve_part<const K: usize>(
    pieces: [Piece; K],
) -> impl Fn(&Problem<'_>, &[f64], f64) -> Result<Option<Solution>> {
    move |part, w, band| {
        let span = Span::of(part)?;
        let reduced = span.reduce(part);
        let mu = |size: f64| (BAND_MU * band).min(WARM_MU * size);
        let path = CentralPath::new(pieces, &reduced, &span.coordinates(w), mu);
        let (mut solution, done) = path.follow(QUICK_ITERATIONS, None)?;
        solution.weights = span.point(&solution.weights);
        Ok(done.then_some(solution))
    }
}
