//! Clause 5.2. Minimises J(w) = Σ qᵢ·e(w·φᵢ) − v·w/2 + (λ/2)‖w‖² for a smooth e, by Newton's method:
//!
//! ```text
//! (λI + Σ qᵢ·e″(zᵢ)·φᵢ·φᵢᵀ)·Δw = −∇J(w)
//! ```
//!
//! The gap at aᵢ = e′(zᵢ) is ‖∇J‖²/(2λ), which is the stopping rule. Where factorisations are dear,
//! [`ascent`](super::shortcuts::ascent) goes first; where they are too large, conjugate gradients find Δw.

use super::hessian::{Factorisation, ImplicitHessian};
use super::shortcuts::ascent::{ascend, smooth_step};
use super::{Problem, Solution, Solver};
use crate::Result;
use crate::linalg::{axpy, difference, dot, squared_norm};
use crate::loss::SmoothLoss;
use crate::tuning::ascent::PASSES_BEFORE_NEWTON;
use crate::tuning::newton::*;

/// Newton's method with a line search, for smooth losses.
#[derive(Debug, Clone, Copy, Default)]
pub struct Newton;

impl<L: SmoothLoss> Solver<L> for Newton {
    fn name(&self) -> &str {
        "newton"
    }

    fn solve(&self, loss: &L, problem: &Problem<'_>) -> Result<Solution> {
        let zero = vec![0.0; problem.dim()];
        let step = |z, a, h| smooth_step(loss, z, a, h);
        let ascended = ascend(loss, problem, PASSES_BEFORE_NEWTON, step)?;
        let start = match (ascended, problem.warm_start()) {
            (Some((gap, found)), _) if gap <= problem.aim => return Ok(found),
            (Some((gap, found)), _) if gap <= SKETCH_AIM => found.weights,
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
            let easier = (problem.clone()).at(problem.lambda * 10_f64.powf(f64::from(k) / 2.0));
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

/// The best point within `steps` steps, and whether its relative gap is within `aim`.
fn descend(
    loss: &impl SmoothLoss,
    problem: &Problem<'_>,
    w: Vec<f64>,
    aim: f64,
    steps: usize,
) -> Result<(Vec<f64>, bool)> {
    let sketch = sketch(problem);
    let mut trusted = sketch.as_ref();
    let mut now = Iterate::at(loss, problem, w);
    let mut best = (now.gap, now.w.clone());
    let mut kept = None;
    for _ in 0..steps {
        problem.poll()?;
        if now.is_within(aim, loss, problem) {
            return Ok((now.w, true));
        }
        let inverse = match (trusted, kept.take()) {
            (Some(_), Some(kept)) => Some(kept),
            (Some(part), None) => inverse_hessian(loss, part, &part.scores(&now.w))?,
            (None, _) => inverse_hessian(loss, problem, &now.z)?,
        };
        let Some(inverse) = inverse else { break };
        let dw = inverse(now.gradient.iter().map(|g| -g).collect())?;
        let Some(next) = now.step(&dw, loss, problem) else {
            break;
        };
        if next.gap > now.gap / SLOW_STEP {
            trusted = None;
        } else if next.gap < now.gap / FAST_STEP {
            kept = Some(inverse);
        }
        now = next;
        if now.gap < best.0 {
            best = (now.gap, now.w.clone());
        }
    }
    Ok((best.1, false))
}

type Inverse<'p> = Box<dyn Fn(Vec<f64>) -> Result<Vec<f64>> + 'p>;

/// The map from −∇J to Δw at the scores `z`, unless the Hessian cannot be factorised.
fn inverse_hessian<'p>(
    loss: &impl SmoothLoss,
    problem: &'p Problem<'p>,
    z: &[f64],
) -> Result<Option<Inverse<'p>>> {
    let weight = |i: usize| problem.q[i] * loss.curvature(z[i]);
    if problem.factorisation() != Factorisation::TooLarge {
        let factor = problem.factorise(weight)?;
        return Ok(factor.map(|factor| Box::new(move |b| Ok(factor.solve(b))) as Inverse));
    }
    let hessian = ImplicitHessian::new(problem, weight);
    Ok(Some(Box::new(move |b| {
        let allowed = INEXACTNESS.powi(2) * squared_norm(&b);
        let enough = |_: &[f64], left: &[f64]| squared_norm(left) <= allowed;
        Ok(hessian.solve(b, CONJUGATE_STEPS, enough)?.0)
    })))
}

/// A point, with what one pass over the rows tells of it.
struct Iterate {
    w: Vec<f64>,
    z: Vec<f64>,
    gradient: Vec<f64>,
    gap: f64,
}

impl Iterate {
    fn at(loss: &impl SmoothLoss, problem: &Problem<'_>, w: Vec<f64>) -> Self {
        let mut z = vec![0.0; problem.rows()];
        let ((), sum) = problem.features.pass(Some(&w), &mut z, |i, z, kept, ()| {
            *kept = z;
            problem.q[i] * loss.slope(z)
        });
        let gradient = problem.plus_penalty_gradient(sum, &w);
        let gap = problem.gap_of(&gradient);
        Self {
            w,
            z,
            gradient,
            gap,
        }
    }

    fn is_within(&self, aim: f64, loss: &impl SmoothLoss, problem: &Problem<'_>) -> bool {
        // J is at most J(0) at any useful point and at least the penalty, so most calls need no pass.
        let penalty = problem.penalty(&self.w);
        let objective = || penalty + problem.sum_rows(|i| loss.even(self.z[i]));
        let within = |size: f64| self.gap <= aim * size;
        within(1.0) || within(penalty.abs() + loss.even(0.0).abs()) && within(objective().abs())
    }

    /// The full step if it lands near the line's minimum, and otherwise that minimum.
    fn step(&self, dw: &[f64], loss: &impl SmoothLoss, problem: &Problem<'_>) -> Option<Self> {
        let along = |t: f64| {
            let mut w = self.w.clone();
            axpy(&mut w, t, dw);
            Self::at(loss, problem, w)
        };
        let descent = -dot(&self.gradient, dw);
        if !descent.is_normal() || descent < 0.0 {
            return None;
        }
        let full = along(1.0);
        let landing = dot(&full.gradient, dw);
        // A small slope past the minimum may hide a rise, unless the whole gradient has shrunk too.
        if landing.abs() <= 0.25 * descent && (landing <= 0.0 || full.gap < self.gap / 4.0) {
            return Some(full);
        }
        let dz = difference(&full.z, &self.z);
        let linear = problem.lambda * dot(&self.w, dw) - dot(&problem.v, dw) / 2.0;
        let quadratic = problem.lambda * squared_norm(dw);
        let of_rows = |t: f64| problem.sum_rows(|i| loss.slope(self.z[i] + t * dz[i]) * dz[i]);
        line_minimum(|t| linear + t * quadratic + of_rows(t), descent, landing).map(along)
    }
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
        let is_secant = round % 3 < 2 && secant > 0.0 && secant < 1.0;
        let t = low.0 + if is_secant { secant } else { 0.5 } * (high.0 - low.0);
        match slope(t) {
            here @ ..=0.0 => low = (t, here),
            here => high = (t, here),
        }
    }
    (low.0 > 0.0).then_some(low.0)
}
