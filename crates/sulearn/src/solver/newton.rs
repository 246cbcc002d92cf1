//! Minimises J(w) = Σ cᵢ·e(w·φᵢ) − v·w/2 + (λ/2)‖w‖² for a smooth e, by Newton's method:
//!
//! ```text
//! (λI + Σ cᵢ·e″(zᵢ)·φᵢ·φᵢᵀ)·Δw = −∇J(w)
//! ```
//!
//! The gap at aᵢ = e′(zᵢ) is ‖∇J‖²/(2λ), which is the stopping rule.

use super::{Problem, Solution, Solver};
use crate::Result;
use crate::linalg::{Ridge, axpy, difference, dot, squared_norm};
use crate::loss::SmoothLoss;

const MAX_STEPS: usize = 200;
/// Steps allowed for going straight at λ, before following a path from larger ones.
const DIRECT_STEPS: usize = 25;
/// Steps allowed for finding a start on a subsample.
const SKETCH_STEPS: usize = 8;
/// With this many rows for each weight, a subsample gives a Hessian that is nearly as good.
const ROWS_PER_WEIGHT: usize = 150;

/// Newton's method with a line search, for smooth losses.
#[derive(Debug, Clone, Copy, Default)]
pub struct Newton;

impl<L: SmoothLoss> Solver<L> for Newton {
    fn name(&self) -> &str {
        "newton"
    }

    fn solve(&self, loss: &L, problem: &Problem<'_>) -> Result<Solution> {
        let zero = vec![0.0; problem.dim()];
        let start = match problem.warm_start() {
            Some(start) => start.to_vec(),
            None => sketched_start(loss, problem)?.unwrap_or_else(|| zero.clone()),
        };
        let (w, converged) = descend(loss, problem, start, problem.aim, DIRECT_STEPS)?;
        if converged {
            return Ok(Solution::new(w));
        }
        // Where ‖w‖ grows like 1/λ the loss is all but kinked, and Newton needs a start close by.
        let mut w = zero;
        let decades = (-problem.lambda.log10()).clamp(0.0, 16.0) as i32;
        for k in (1..=2 * decades).rev() {
            let easier = problem.at(problem.lambda * 10_f64.powf(f64::from(k) / 2.0));
            w = descend(loss, &easier, w, 1e-5, MAX_STEPS)?.0;
        }
        Ok(Solution::new(
            descend(loss, problem, w, problem.aim, MAX_STEPS)?.0,
        ))
    }
}

/// A subsample to take Hessians and a start from, where there are rows to spare.
fn sketch<'a>(problem: &Problem<'a>) -> Option<Problem<'a>> {
    let stride = problem.rows() / (ROWS_PER_WEIGHT * problem.dim());
    (stride > 1).then(|| problem.thinned(stride))
}

/// A rough solution of the subsample, if there is one and it is quickly found.
fn sketched_start(loss: &impl SmoothLoss, problem: &Problem<'_>) -> Result<Option<Vec<f64>>> {
    let Some(part) = sketch(problem) else {
        return Ok(None);
    };
    let (w, converged) = descend(loss, &part, vec![0.0; part.dim()], 1e-3, SKETCH_STEPS)?;
    Ok(converged.then_some(w))
}

/// A point, with what one pass over the rows tells of it.
struct Iterate {
    w: Vec<f64>,
    z: Vec<f64>,
    gradient: Vec<f64>,
}

impl Iterate {
    fn at(loss: &impl SmoothLoss, problem: &Problem<'_>, w: Vec<f64>) -> Self {
        let mut z = vec![0.0; problem.rows()];
        let ((), sum) = problem.features.pass(Some(&w), &mut z, |i, z, kept, ()| {
            *kept = z;
            problem.row_weights[i] * loss.slope(z)
        });
        Self {
            gradient: problem.plus_penalty_gradient(sum, &w),
            w,
            z,
        }
    }

    fn gap(&self, problem: &Problem<'_>) -> f64 {
        squared_norm(&self.gradient) / (2.0 * problem.lambda)
    }

    fn is_within(&self, aim: f64, loss: &impl SmoothLoss, problem: &Problem<'_>) -> bool {
        // J is at most J(0) at any useful point and at least the penalty, so most calls need no pass.
        let (gap, penalty) = (self.gap(problem), problem.penalty(&self.w));
        let objective = || penalty + problem.sum_rows(|i| loss.even(self.z[i]));
        gap <= aim
            || (gap <= aim * (penalty.abs() + loss.even(0.0).abs())
                && gap <= aim * objective().abs())
    }
}

/// The best point within `steps` steps, and whether its relative gap is within `aim`.
fn descend(
    loss: &impl SmoothLoss,
    problem: &Problem<'_>,
    w: Vec<f64>,
    aim: f64,
    steps: usize,
) -> Result<(Vec<f64>, bool)> {
    let mut sketch = sketch(problem);
    let mut now = Iterate::at(loss, problem, w);
    let (mut best, mut kept) = ((now.gap(problem), now.w.clone()), None);
    for _ in 0..steps {
        problem.poll()?;
        if now.is_within(aim, loss, problem) {
            return Ok((now.w, true));
        }
        let hessian = match &sketch {
            Some(part) => kept
                .take()
                .or_else(|| hessian(loss, part, &part.scores(&now.w))),
            None => hessian(loss, problem, &now.z),
        };
        let Some(next) = hessian
            .as_ref()
            .and_then(|hessian| step(loss, problem, &now, hessian))
        else {
            break;
        };
        if next.gap(problem) > now.gap(problem) / 3.0 {
            sketch = None;
        } else if next.gap(problem) < now.gap(problem) / 30.0 {
            // A new subsampled Hessian would be no closer than this one.
            kept = hessian;
        }
        now = next;
        if now.gap(problem) < best.0 {
            best = (now.gap(problem), now.w.clone());
        }
    }
    Ok((best.1, false))
}

fn hessian(loss: &impl SmoothLoss, problem: &Problem<'_>, z: &[f64]) -> Option<Ridge> {
    Ridge::new(
        problem
            .features
            .gram(|i| problem.row_weights[i] * loss.curvature(z[i])),
        problem.lambda,
    )
}

/// The full step if it lands near the line's minimum, and otherwise that minimum.
fn step(
    loss: &impl SmoothLoss,
    problem: &Problem<'_>,
    now: &Iterate,
    hessian: &Ridge,
) -> Option<Iterate> {
    let dw = hessian.solve(now.gradient.iter().map(|g| -g).collect());
    let along = |t: f64| {
        let mut w = now.w.clone();
        axpy(&mut w, t, &dw);
        Iterate::at(loss, problem, w)
    };
    let descent = -dot(&now.gradient, &dw);
    if !descent.is_normal() || descent < 0.0 {
        return None;
    }
    let full = along(1.0);
    let landing = dot(&full.gradient, &dw);
    // A small slope past the minimum may hide a rise, unless the whole gradient has shrunk too.
    if landing.abs() <= 0.25 * descent
        && (landing <= 0.0 || full.gap(problem) < now.gap(problem) / 4.0)
    {
        return Some(full);
    }
    let dz = difference(&full.z, &now.z);
    let linear = problem.lambda * dot(&now.w, &dw) - dot(&problem.label_mean, &dw) / 2.0;
    let quadratic = problem.lambda * squared_norm(&dw);
    let slope = |t: f64| {
        linear + t * quadratic + problem.sum_rows(|i| loss.slope(now.z[i] + t * dz[i]) * dz[i])
    };
    line_minimum(slope, descent, landing).map(along)
}

/// A t > 0 just short of the root of the increasing `slope`, which is −`descent` at 0 and `at_one` at 1.
fn line_minimum(slope: impl Fn(f64) -> f64, descent: f64, at_one: f64) -> Option<f64> {
    let (mut low, mut high) = ((0.0, -descent), (1.0, at_one));
    while high.1 < 0.0 && high.0 < 1e12 {
        (low, high) = (high, (2.0 * high.0, slope(2.0 * high.0)));
    }
    for round in 0..100 {
        if low.1 >= -0.05 * descent {
            break;
        }
        // Secant steps are quick on a smooth line, and bisection is sure on a kinked one.
        let secant = (low.1 + 0.025 * descent) / (low.1 - high.1);
        let share = if round % 3 < 2 && secant > 0.0 && secant < 1.0 {
            secant
        } else {
            0.5
        };
        let t = low.0 + share * (high.0 - low.0);
        let here = (t, slope(t));
        if here.1 <= 0.0 {
            low = here
        } else {
            high = here
        }
    }
    (low.0 > 0.0).then_some(low.0)
}
