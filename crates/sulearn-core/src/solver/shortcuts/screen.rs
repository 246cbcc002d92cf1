//! Screening for a piecewise-linear e. A row whose score is far from every kink stays on one piece, so
//! qᵢ·e(zᵢ) = qᵢ·(α·zᵢ + β) is linear in w, and moves into v. Only the rows near a kink are left to solve for.
//!
//! A piece is never above e, so the smaller problem is a lower bound. Its solution solves the whole
//! problem if no screened row has left its piece.

use crate::Result;
use crate::linalg::axpy;
use crate::loss::Piece;
use crate::solver::{Problem, Solution, Start};
use crate::tuning::screen::{BAND, FEW_STRAYS, GROWTH, MAX_TRIES, MOST_KEPT};

/// Solves `problem` from `start`, unless too few rows can be screened. `solve(part, w, band)` must solve `part`,
/// with slopes, from a `w` whose scores may be off by `band`, or else give up.
pub(in crate::solver) fn solve_screened(
    pieces: &[Piece],
    problem: &Problem<'_>,
    start: &Start,
    solve: impl Fn(&Problem<'_>, &[f64], f64) -> Result<Option<Solution>>,
) -> Result<Option<Solution>> {
    let size = |z: Vec<f64>| problem.sum_rows(|i| z[i] * z[i]).sqrt();
    let mut band = BAND * size(problem.scores(&start.miss));
    let (mut w, mut z) = (start.weights.clone(), problem.scores(&start.weights));
    let mut kept = vec![false; problem.rows()];
    for _ in 0..MAX_TRIES {
        let (top, room): (Vec<&Piece>, Vec<f64>) = z.iter().map(|&z| locate(pieces, z)).unzip();
        // Up to d rows lie on kinks at the optimum, however good the start.
        let least = (problem.dim() / 2).min(problem.rows() - 1);
        band = band.max(*room.clone().select_nth_unstable_by(least, f64::total_cmp).1);
        std::iter::zip(&mut kept, room).for_each(|(kept, room)| *kept |= room <= band);
        let rows: Vec<usize> = (0..problem.rows()).filter(|&i| kept[i]).collect();
        if rows.is_empty() || rows.len() as f64 > MOST_KEPT * problem.rows() as f64 {
            break;
        }

        let mut slopes: Vec<f64> = top.iter().map(|piece| piece.slope).collect();
        rows.iter().for_each(|&i| slopes[i] = 0.0);
        let mut part = problem.select(&rows);
        let linear = problem.features.combine(|i| problem.q[i] * slopes[i]);
        axpy(&mut part.v, -2.0, &linear);
        // The screened intercepts are part of |J|, to which the aim is relative.
        let intercepts = problem.sum_rows(|i| if kept[i] { 0.0 } else { top[i].intercept });
        part.aim /= 1.0 + intercepts.abs();
        let Some(found) = solve(&part, &w, band)? else {
            break;
        };

        let moved = problem.scores(&found.weights);
        let has_left = |i: usize| pieces.iter().any(|p| p.at(moved[i]) > top[i].at(moved[i]));
        let strays = Vec::from_iter((0..problem.rows()).filter(|&i| !kept[i] && has_left(i)));
        if strays.is_empty() {
            let solved = rows.iter().zip(found.slopes.iter().flatten());
            solved.for_each(|(&i, &a)| slopes[i] = a);
            return Ok(Some(Solution::new(found.weights).with_slopes(slopes)));
        } else if (strays.len() as f64) < FEW_STRAYS * rows.len() as f64 {
            strays.iter().for_each(|&i| kept[i] = true);
            (w, z) = (found.weights, moved);
        } else {
            band *= GROWTH;
        }
    }
    Ok(None)
}

/// The piece that is greatest at `z`, and how far `z` can move before another is.
fn locate(pieces: &[Piece], z: f64) -> (&Piece, f64) {
    let higher = |top: &&Piece, other: &&Piece| top.at(z).total_cmp(&other.at(z));
    let top = pieces.iter().max_by(higher).unwrap_or(&pieces[0]);
    // Parallel pieces give ∞ or NaN, and `min` passes over both.
    let room = |other: &Piece| (top.at(z) - other.at(z)) / (top.slope - other.slope).abs();
    (top, pieces.iter().map(room).fold(f64::INFINITY, f64::min))
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::Points;
    use crate::loss::{DoubleHinge, QpLoss};
    use crate::solver::{InteriorPoint, Solver, solve};

    const ROWS: usize = 2000;

    /// Screens from a start that is off by `error` and claims to be off by `claimed`. Checks the answer on the
    /// whole problem, and returns the size of each part that it took.
    fn sizes(error: f64, claimed: f64) -> Option<Vec<usize>> {
        let row = |i: usize| [2.0 * (i as f64).sin(), (0.37 * i as f64).cos(), 1.0];
        let features: Vec<f64> = (0..ROWS).flat_map(row).collect();
        let features = Points::new(&features, 3).unwrap();
        let problem = Problem::new(features, &[0.9, 0.1, 0.2], 1e-3).unwrap();
        let best = solve(&DoubleHinge, &InteriorPoint, &problem).unwrap();
        let weights = best.weights.iter().map(|w| w + error).collect();
        let start = Start::new(weights, vec![claimed; 3]);
        let sizes = RefCell::new(Vec::new());
        let found = solve_screened(DoubleHinge.pieces(), &problem, &start, |part, _, _| {
            sizes.borrow_mut().push(part.rows());
            InteriorPoint.solve(&DoubleHinge, part).map(Some)
        });
        let certificate = problem.certify(&DoubleHinge, &found.unwrap()?).unwrap();
        assert!(certificate.relative_gap() <= 2.0 * problem.aim);
        Some(sizes.into_inner())
    }

    #[test]
    fn a_good_start_leaves_one_small_problem() {
        assert!(matches!(sizes(0.005, 0.005).unwrap()[..], [rows] if rows < ROWS / 10));
    }

    #[test]
    fn a_start_that_overrates_itself_is_found_out() {
        for (error, claimed) in [(0.02, 0.002), (0.1, 0.002), (0.01, 0.0)] {
            assert!(sizes(error, claimed).unwrap().len() > 1, "{error}");
        }
    }

    #[test]
    fn a_vague_or_wild_start_is_given_up() {
        assert_eq!(sizes(0.005, 10.0), None);
        assert_eq!(sizes(5.0, 1e-9), None);
    }
}
