//! Clause 5.2. Minimises J(w) = Σ qᵢ·e(w·φᵢ) − v·w/2 + (λ/2)‖w‖² for a smooth e, by Newton's method:
//!
//! ```text
//! (λI + Σ qᵢ·e″(zᵢ)·φᵢ·φᵢᵀ)·Δw = −∇J(w)
//! ```
//!
//! The gap at aᵢ = e′(zᵢ) is ‖∇J‖²/(2λ), which is the stopping rule. Where factorisations are dear,
//! [`ascent`](super::shortcuts::ascent) goes first; where they are too large, conjugate gradients find Δw.

use super::effort::Factorisation;
use super::hessian::ImplicitHessian;
use super::shortcuts::ascent::{ascend, smooth_step};
use super::{Problem, Solution, Solver};
use crate::Result;
use crate::linalg::{Ridge, axpy, difference, dot, squared_norm};
use crate::loss::SmoothLoss;
use crate::tuning::ascent::PASSES_BEFORE_NEWTON;
use crate::tuning::newton::{
    CONJUGATE_STEPS, DIRECT_STEPS, FAST_STEP, INEXACTNESS, MAX_STEPS, PATH_AIM, ROWS_PER_WEIGHT,
    SKETCH_AIM, SKETCH_STEPS, SLOW_STEP,
};

/// Newton's method with a line search, for smooth losses.
#[derive(Debug, Clone, Copy, Default)]
pub struct Newton;

impl<L: SmoothLoss> Solver<L> for Newton {
    fn name(&self) -> &str {
        "newton"
    }

    fn solve(&self, loss: &L, problem: &Problem<'_>) -> Result<Solution> {
        let zero = vec![0.0; problem.dim()];
        let ascended = ascend(loss, problem, PASSES_BEFORE_NEWTON, |z, a, h| {
            smooth_step(loss, z, a, h)
        })?;
        let start = match (ascended, problem.warm_start()) {
            (Some(found), _) if found.gap <= problem.aim => return Ok(found.solution),
            (Some(found), _) if found.gap <= SKETCH_AIM => found.solution.weights,
            (_, Some(start)) => start.to_vec(),
            (_, None) => sketched_start(loss, problem)?.unwrap_or_else(|| zero.clone()),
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
            w = descend(loss, &easier, w, PATH_AIM, MAX_STEPS)?.0;
        }
        let (w, _) = descend(loss, problem, w, problem.aim, MAX_STEPS)?;
        Ok(Solution::new(w))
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
    let (w, converged) = descend(loss, &part, vec![0.0; part.dim()], SKETCH_AIM, SKETCH_STEPS)?;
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
            problem.q[i] * loss.slope(z)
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
        let gap = self.gap(problem);
        let penalty = problem.penalty(&self.w);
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
    let sketch = sketch(problem);
    let mut sketched = true;
    let mut now = Iterate::at(loss, problem, w);
    let mut best = (now.gap(problem), now.w.clone());
    let mut kept = None;
    for _ in 0..steps {
        problem.poll()?;
        if now.is_within(aim, loss, problem) {
            return Ok((now.w, true));
        }
        let hessian = match (sketch.as_ref().filter(|_| sketched), kept.take()) {
            (Some(_), Some(kept)) => Some(kept),
            (Some(part), None) => Hessian::at(loss, part, &part.scores(&now.w))?,
            (None, _) => Hessian::at(loss, problem, &now.z)?,
        };
        let Some(hessian) = hessian else { break };
        let Some(next) = step(loss, problem, &now, &hessian.direction(&now.gradient)?) else {
            break;
        };
        if next.gap(problem) > now.gap(problem) / SLOW_STEP {
            sketched = false;
        } else if next.gap(problem) < now.gap(problem) / FAST_STEP {
            kept = Some(hessian);
        }
        now = next;
        if now.gap(problem) < best.0 {
            best = (now.gap(problem), now.w.clone());
        }
    }
    Ok((best.1, false))
}

/// ∇²J, as a factor where there is room for one.
enum Hessian<'p> {
    Factored(Ridge),
    Implicit(ImplicitHessian<'p>),
}

impl<'p> Hessian<'p> {
    /// The Hessian at the scores `z`, unless it cannot be factorised.
    fn at(loss: &impl SmoothLoss, problem: &'p Problem<'p>, z: &[f64]) -> Result<Option<Self>> {
        let weight = |i: usize| problem.q[i] * loss.curvature(z[i]);
        if Factorisation::of(problem) == Factorisation::TooLarge {
            let weights = (0..problem.rows()).map(weight).collect();
            return Ok(Some(Self::Implicit(ImplicitHessian::new(problem, weights))));
        }
        let gram = problem.features.gram(weight, &problem.stage)?;
        Ok(Ridge::factorise(&gram, problem.lambda, &problem.stage)?.map(Self::Factored))
    }

    /// Δw.
    fn direction(&self, gradient: &[f64]) -> Result<Vec<f64>> {
        let descent = gradient.iter().map(|g| -g).collect();
        match self {
            Self::Factored(factor) => Ok(factor.solve(descent)),
            Self::Implicit(hessian) => {
                let allowed = INEXACTNESS.powi(2) * squared_norm(gradient);
                let enough = |_: &[f64], left: &[f64]| squared_norm(left) <= allowed;
                Ok(hessian.solve(descent, CONJUGATE_STEPS, enough)?.0)
            }
        }
    }
}

/// The full step if it lands near the line's minimum, and otherwise that minimum.
fn step(
    loss: &impl SmoothLoss,
    problem: &Problem<'_>,
    now: &Iterate,
    dw: &[f64],
) -> Option<Iterate> {
    let along = |t: f64| {
        let mut w = now.w.clone();
        axpy(&mut w, t, dw);
        Iterate::at(loss, problem, w)
    };
    let descent = -dot(&now.gradient, dw);
    if !descent.is_normal() || descent < 0.0 {
        return None;
    }
    let full = along(1.0);
    let landing = dot(&full.gradient, dw);
    // A small slope past the minimum may hide a rise, unless the whole gradient has shrunk too.
    if landing.abs() <= 0.25 * descent
        && (landing <= 0.0 || full.gap(problem) < now.gap(problem) / 4.0)
    {
        return Some(full);
    }
    let dz = difference(&full.z, &now.z);
    let linear = problem.lambda * dot(&now.w, dw) - dot(&problem.v, dw) / 2.0;
    let quadratic = problem.lambda * squared_norm(dw);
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
