//! Coordinate ascent on the dual of clause 6.1, for problems whose d × d systems are dear or too large.
//!
//! Slopes a give the weights w = (v/2 − Σ qᵢ·aᵢ·φᵢ)/λ, at which the gap's second term is 0. Raising one aᵢ by Δ
//! lowers that row's score by hᵢ·Δ, where hᵢ = qᵢ·‖φᵢ‖²/λ. So the best aᵢ, given the others, solves
//!
//! ```text
//! aᵢ + Δ = e′(zᵢ − hᵢ·Δ)
//! ```
//!
//! A step costs one row's stored values. Rows that stay where they are, as most do, are set aside between checks.

use crate::Result;
use crate::data::shuffle::mix;
use crate::linalg::Running;
use crate::loss::{ConvexLoss, Piece, SmoothLoss};
use crate::solver::hessian::Factorisation;
use crate::solver::{Problem, Solution};
use crate::tuning::ascent::{FACTORISATIONS, PASSES_PER_CHECK, SPENT, STEP_ACCURACY, STILL};
use crate::tuning::solver::ROWS_PER_POLL;

/// Ascends until the problem's aim is met, or it has cost a few factorisations, or else `most_passes`. It does
/// not try where those are cheap. `step(z, a, h)` gives a row's new slope. It returns the least relative gap, and
/// the answer that has it.
pub(in crate::solver) fn ascend(
    loss: &impl ConvexLoss,
    problem: &Problem<'_>,
    most_passes: f64,
    step: impl Fn(f64, f64, f64) -> f64,
) -> Result<Option<(f64, Solution)>> {
    let passes = match problem.factorisation() {
        Factorisation::Cheap => return Ok(None),
        Factorisation::Dear(passes) => FACTORISATIONS * passes,
        Factorisation::TooLarge => most_passes,
    };
    let (n, q, lambda) = (problem.rows(), &problem.q, problem.lambda);
    let mut running = Running::new(&problem.features);
    let h = Vec::from_iter((0..n).map(|i| q[i] * running.squared_length(i) / lambda));
    let slopes = |scores: Vec<f64>| scores.into_iter().map(|z| loss.slope(z)).collect();
    let mut a = match &problem.start {
        Some(start) => {
            (start.slopes.clone()).unwrap_or_else(|| slopes(problem.scores(&start.weights)))
        }
        None => vec![loss.slope(0.0); n],
    };
    let mut best = None::<(f64, Solution)>;
    let mut visits = 0;
    let mut draws = 0;
    loop {
        problem.poll()?;
        // From the slopes afresh, so that the steps' rounding does not build up.
        let mut w = problem.gradient(&vec![0.0; problem.dim()], &a);
        w.iter_mut().for_each(|w| *w /= -lambda);
        problem.poll()?;
        let z = problem.scores(&w);
        let even = problem.sum_rows(|i| loss.even(z[i]));
        let slack = even + problem.sum_rows(|i| loss.conjugate(a[i]) - a[i] * z[i]);
        let gap = slack / (even + problem.penalty(&w)).abs().max(1.0);
        running.reset(&w);
        if best.as_ref().is_none_or(|best| gap < best.0) {
            best = Some((gap, Solution::new(w).with_slopes(a.clone())));
        }
        visits += n;
        let moves = |&i: &usize| (step(z[i], a[i], h[i]) - a[i]).abs() > STILL;
        let mut active: Vec<usize> = (0..n).filter(moves).collect();
        let is_spent = active.is_empty() || visits as f64 > passes * n as f64;
        if gap <= problem.aim || !gap.is_finite() || is_spent {
            return Ok(best);
        }

        let next_check = visits + PASSES_PER_CHECK * n;
        let mut first_gain = None;
        while visits < next_check {
            // A fixed order can be far slower than a random one.
            for k in (1..active.len()).rev() {
                draws += 1;
                active.swap(k, mix(draws) as usize % (k + 1));
            }
            let mut gain = 0.0;
            let mut kept = 0;
            for k in 0..active.len() {
                if (visits + k) % ROWS_PER_POLL == 0 {
                    problem.poll()?;
                }
                running.expect(active[(k + LOOK_AHEAD).min(active.len() - 1)]);
                let i = active[k];
                let slope = step(running.score(i), a[i], h[i]);
                let change = slope - a[i];
                if change.abs() > STILL {
                    running.add(i, -q[i] * change / lambda);
                    gain += q[i] * h[i] * change * change;
                    (a[i], active[kept], kept) = (slope, i, kept + 1);
                }
            }
            visits += active.len();
            active.truncate(kept);
            if gain <= SPENT * *first_gain.get_or_insert(gain) || gain.is_nan() {
                break;
            }
        }
    }
}

/// Steps that it takes for a row to arrive from memory.
const LOOK_AHEAD: usize = 3;

/// The step for a smooth loss: Newton's method, within a bracket, on the new score t = z − h·(e′(t) − a).
pub(in crate::solver) fn smooth_step(loss: &impl SmoothLoss, z: f64, a: f64, h: f64) -> f64 {
    // The slope has the sign of the score, so the root lies between 0 and the score without this row.
    let without = z + h * a;
    let (mut low, mut high) = (without.min(0.0), without.max(0.0));
    let mut t = z.max(low).min(high);
    let mut slope = a;
    for _ in 0..f64::MANTISSA_DIGITS {
        slope = loss.slope(t);
        let excess = t - z + h * (slope - a);
        if excess.abs() <= STEP_ACCURACY * (t - z).abs() + f64::EPSILON * (h + t.abs()) {
            break;
        }
        *(if excess > 0.0 { &mut high } else { &mut low }) = t;
        let newton = t - excess / (1.0 + h * loss.curvature(t));
        let is_inside = low < newton && newton <= high || newton == without;
        t = if is_inside {
            newton
        } else {
            low.midpoint(high)
        };
    }
    slope
}

/// The step for a piecewise-linear loss, from its least slope, and then each kink with the slope after it.
pub(in crate::solver) fn kinked_step(pieces: &[Piece]) -> impl Fn(f64, f64, f64) -> f64 + use<> {
    let order = |a: &&Piece, b: &&Piece| {
        (a.slope.total_cmp(&b.slope)).then(b.intercept.total_cmp(&a.intercept))
    };
    let mut top = pieces.iter().min_by(order).unwrap_or(&pieces[0]);
    let least = top.slope;
    let crossing = |a: &Piece, b: &Piece| (a.intercept - b.intercept) / (b.slope - a.slope);
    let mut kinks = Vec::new();
    while let Some(next) = (pieces.iter().filter(|next| next.slope > top.slope))
        .min_by(|a, b| crossing(top, a).total_cmp(&crossing(top, b)))
    {
        kinks.push((crossing(top, next), next.slope));
        top = next;
    }
    move |z, a, h| {
        let towards = |&(kink, after): &(f64, f64)| (a + (z - kink) / h).min(after);
        kinks.iter().map(towards).fold(least, f64::max)
    }
}
