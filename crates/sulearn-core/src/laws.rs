//! Checks of what types cannot show, for authors of a loss, a model or a solver to call from a test.

use crate::data::shuffle::mix;
use crate::loss::{ConvexLoss, Loss, QpLoss, SmoothLoss};
use crate::model::{Model, checked_dim};
use crate::solver::{Problem, Solver, solve};
use crate::{Error, Points};

/// A law that does not hold, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{law}: broken {place}")]
#[non_exhaustive]
pub struct Violation {
    /// The law.
    pub law: &'static str,
    /// Where it broke.
    pub place: String,
}

type Outcome = Result<(), Violation>;

fn require(holds: bool, law: &'static str, place: &str) -> Outcome {
    let place = place.to_owned();
    holds.then_some(()).ok_or(Violation { law, place })
}

/// ℓ(z) − ℓ(−z) = −z (clause 2.2). A [`ConvexLoss`] has it by construction; this tells whether another
/// loss could be one.
pub fn check_identity(loss: &(impl Loss + ?Sized)) -> Outcome {
    for_margins("l(z) - l(-z) = -z", |z| {
        close(loss.value(z) - loss.value(-z), -z)
    })
}

/// e is even and convex, `slope` is a subgradient e′, and `conjugate` is e* (clause 2.3).
pub fn check_loss(loss: &impl ConvexLoss) -> Outcome {
    for_margins("e(z) = e(-z)", |z| close(loss.even(z), loss.even(-z)))?;
    for_margins("e lies above its tangent at z", |z| {
        margins().all(|u| at_least(loss.even(u), loss.even(z) + loss.slope(z) * (u - z)))
    })?;
    for_margins("e(z) + e*(a) = a z at a = e'(z)", |z| {
        let a = loss.slope(z);
        close(loss.even(z) + loss.conjugate(a), a * z)
    })?;
    // The gap of clause 6.1 is sound only if this holds at every slope, those outside the domain included.
    for_margins("e(u) + e*(a) >= a u at a = z/8", |z| {
        margins().all(|u| at_least(loss.even(u) + loss.conjugate(z / 8.0), z / 8.0 * u))
    })
}

/// [`check_loss`], and `curvature` is the derivative of `slope`.
pub fn check_smooth_loss(loss: &impl SmoothLoss) -> Outcome {
    const STEP: f64 = 1e-6;
    check_loss(loss)?;
    for_margins("e''(z) is the derivative of e'(z)", |z| {
        let difference = (loss.slope(z + STEP) - loss.slope(z - STEP)) / (2.0 * STEP);
        (difference - loss.curvature(z)).abs() <= 1e-5 * (1.0 + difference.abs())
    })
}

/// [`check_loss`], and the quadratic term and the pieces add up to e, as clause 5.4 needs.
pub fn check_qp_loss(loss: &impl QpLoss) -> Outcome {
    check_loss(loss)?;
    for_margins("e(z) = q z^2 + the largest piece", |z| {
        let pieces = loss.pieces().iter().map(|piece| piece.at(z));
        let top = pieces.fold(f64::NEG_INFINITY, f64::max);
        loss.quadratic() >= 0.0 && close(loss.even(z), loss.quadratic() * z * z + top)
    })
}

/// On `points`, the model is a map φ(x), as in section 4: it writes every feature, each is finite, and
/// none depends on the other points.
pub fn check_model(model: &impl Model, points: Points<'_>) -> Outcome {
    let refused = |error: Error| Violation {
        law: "the model takes these points",
        place: format!("({error})"),
    };
    let dim = checked_dim(model, points.dim()).map_err(refused)?;
    let features = |points: Points<'_>| {
        let mut features = vec![f64::NAN; points.len() * dim];
        model.map(points, &mut features);
        features
    };
    let together = features(points);
    for (i, (x, phi)) in points.rows().zip(together.chunks_exact(dim)).enumerate() {
        let at = &format!("at point {i}");
        let is_finite = phi.iter().all(|value| value.is_finite());
        require(is_finite, "every feature is written, and finite", at)?;
        let point = Points::new(x, points.dim()).map_err(refused)?;
        let is_alike = features(point).iter().zip(phi).all(|(a, b)| close(*a, *b));
        require(is_alike, "a point's features depend on it alone", at)?;
        let is_true = !model.is_identity() || x == phi;
        require(is_true, "an identity model returns the columns", at)?;
    }
    Ok(())
}

/// At each λ, the solver's answers are certified (clause 6.2), and the same twice over, on small problems
/// that are plain, degenerate (constant and collinear columns) and wide (clause 6.3).
pub fn check_solver<L: ConvexLoss>(
    loss: &L,
    solver: &(impl Solver<L> + ?Sized),
    lambdas: &[f64],
) -> Outcome {
    let uniform = |k: usize| (mix(k as u64) >> 11) as f64 / (1_u64 << 52) as f64 - 1.0;
    for (shape, rows, dim) in [("plain", 60, 4), ("degenerate", 40, 6), ("wide", 8, 20)] {
        let mut features: Vec<f64> = (0..rows * dim).map(uniform).collect();
        for phi in features.chunks_exact_mut(dim) {
            phi[dim - 1] = 1.0;
            if shape == "degenerate" {
                (phi[1], phi[2], phi[3]) = (phi[0], 0.0, 1.0);
            }
        }
        let v: Vec<f64> = (0..dim).map(|j| 0.2 * uniform(rows * dim + j)).collect();
        for &lambda in lambdas {
            let answer = || {
                let problem = Problem::new(Points::new(&features, dim)?, &v, lambda)?;
                solve(loss, solver, &problem)
            };
            let at = format!("on the {shape} problem at lambda = {lambda:e}");
            let first = answer();
            if let Err(error) = &first {
                require(false, "answers are certified", &format!("{at}: {error}"))?;
            }
            let law = "the same problem gives the same answer";
            require(answer() == first, law, &at)?;
        }
    }
    Ok(())
}

/// Eighths, which hit the usual kinks exactly, and points between and far beyond them.
fn margins() -> impl Iterator<Item = f64> {
    let eighths = (-40..=40).map(|k| f64::from(k) / 8.0);
    eighths.clone().chain(eighths.map(|z| z * z * z * 0.31))
}

fn for_margins(law: &'static str, holds: impl Fn(f64) -> bool) -> Outcome {
    margins().try_for_each(|z| require(holds(z), law, &format!("at z = {z}")))
}

fn at_least(a: f64, b: f64) -> bool {
    a >= b - 1e-9 * (1.0 + b.abs())
}

fn close(a: f64, b: f64) -> bool {
    at_least(a, b) && at_least(b, a)
}
