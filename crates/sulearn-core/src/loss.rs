//! Margin losses ℓ(z), where z = y·f(x): section 2 of the specification.
//!
//! Any [`Loss`] can be evaluated. Training needs ℓ convex and ℓ(z) − ℓ(−z) = −z (clause 2.2),
//! which holds exactly when ℓ(z) = e(|z|) − z/2 (clause 2.3). So a [`ConvexLoss`] supplies only e, and
//! cannot break the identity. What types cannot show, [`laws`](crate::laws) checks.

/// Any margin loss: enough to evaluate a risk, never enough to train.
pub trait Loss {
    /// ℓ(z).
    fn value(&self, z: f64) -> f64;
}

/// A loss that can be trained, given by its even part e(z) = (ℓ(z) + ℓ(−z))/2 (clause 2.3).
#[diagnostic::on_unimplemented(
    message = "`{Self}` can be evaluated, but not trained",
    note = "training needs a convex loss with l(z) - l(-z) = -z: use `Squared`, `DoubleHinge` or `Logistic`"
)]
pub trait ConvexLoss: Sync {
    /// e(z), which must be even and convex.
    fn even(&self, z: f64) -> f64;

    /// e′(z), or any subgradient at a kink.
    fn slope(&self, z: f64) -> f64;

    /// e*(a) = sup over z of a·z − e(z). Infinite where a is steeper than every slope of e.
    fn conjugate(&self, a: f64) -> f64;
}

impl<L: ConvexLoss> Loss for L {
    fn value(&self, z: f64) -> f64 {
        self.even(z.abs()) - z / 2.0
    }
}

/// A loss whose even part has two derivatives.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not smooth, so Newton's method cannot take it"
)]
pub trait SmoothLoss: ConvexLoss {
    /// e″(z).
    fn curvature(&self, z: f64) -> f64;
}

/// The line z ↦ slope·z + intercept.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Piece {
    /// α, the line's slope.
    pub slope: f64,
    /// β, its value at 0.
    pub intercept: f64,
}

impl Piece {
    pub(crate) fn at(&self, z: f64) -> f64 {
        self.slope * z + self.intercept
    }
}

/// A loss with e(z) = q·z² + max over k of (αₖ·z + βₖ), so that training is a quadratic program
/// like that of clause 5.4.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not piecewise linear-quadratic, so it has no QP"
)]
pub trait QpLoss: ConvexLoss {
    /// q ≥ 0.
    fn quadratic(&self) -> f64 {
        0.0
    }

    /// The lines (αₖ, βₖ); at least one.
    fn pieces(&self) -> &[Piece];
}

/// A [`QpLoss`] with q = 0.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not piecewise linear, so the structured interior point cannot take it"
)]
pub trait PiecewiseLinear: QpLoss {}

/// A loss that a conic solver can take: every [`QpLoss`], and [`Logistic`].
#[diagnostic::on_unimplemented(message = "`{Self}` has no conic form: implement `QpLoss` for it")]
pub trait ConicLoss: ConvexLoss {
    /// Which cones describe e.
    fn form(&self) -> ConicForm<'_>;
}

/// The shape of a [`ConicLoss`].
pub enum ConicForm<'a> {
    /// Training is a quadratic program.
    Quadratic(&'a dyn QpLoss),
    /// e(z) = ln(exp(z/2) + exp(−z/2)), which takes two exponential cones for each row.
    Logistic,
}

impl<L: QpLoss> ConicLoss for L {
    fn form(&self) -> ConicForm<'_> {
        ConicForm::Quadratic(self)
    }
}

impl ConicLoss for Logistic {
    fn form(&self) -> ConicForm<'_> {
        ConicForm::Logistic
    }
}

/// ℓ(z) = (z − 1)²/4, so e(z) = (z² + 1)/4 (clauses 2.1 and 2.3).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Squared;

impl ConvexLoss for Squared {
    fn even(&self, z: f64) -> f64 {
        (z * z + 1.0) / 4.0
    }

    fn slope(&self, z: f64) -> f64 {
        z / 2.0
    }

    fn conjugate(&self, a: f64) -> f64 {
        a * a - 0.25
    }
}

impl SmoothLoss for Squared {
    fn curvature(&self, _: f64) -> f64 {
        0.5
    }
}

impl QpLoss for Squared {
    fn quadratic(&self) -> f64 {
        0.25
    }

    fn pieces(&self) -> &[Piece] {
        &[Piece {
            slope: 0.0,
            intercept: 0.25,
        }]
    }
}

/// ℓ(z) = ln(1 + exp(−z)), so e(z) = ln(2·cosh(z/2)) (clauses 2.1 and 2.3).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Logistic;

impl ConvexLoss for Logistic {
    fn even(&self, z: f64) -> f64 {
        // A form that cannot overflow (clause 2.4).
        z.abs() / 2.0 + (1.0 + (-z.abs()).exp()).ln()
    }

    fn slope(&self, z: f64) -> f64 {
        // This is tanh(z/2)/2.
        sigmoid(z) - 0.5
    }

    fn conjugate(&self, a: f64) -> f64 {
        let p_ln_p = |p: f64| if p == 0.0 { 0.0 } else { p * p.ln() };
        if a.abs() <= 0.5 {
            p_ln_p(0.5 + a) + p_ln_p(0.5 - a)
        } else {
            f64::INFINITY
        }
    }
}

impl SmoothLoss for Logistic {
    fn curvature(&self, z: f64) -> f64 {
        let tail = sigmoid(-z.abs());
        tail * (1.0 - tail)
    }
}

/// ℓ(z) = max(−z, 0, (1 − z)/2), so e(z) = max(1, |z|)/2 (clauses 2.1 and 2.3).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct DoubleHinge;

impl ConvexLoss for DoubleHinge {
    fn even(&self, z: f64) -> f64 {
        z.abs().max(1.0) / 2.0
    }

    fn slope(&self, z: f64) -> f64 {
        if z.abs() > 1.0 {
            0.5_f64.copysign(z)
        } else {
            0.0
        }
    }

    fn conjugate(&self, a: f64) -> f64 {
        if a.abs() <= 0.5 {
            a.abs() - 0.5
        } else {
            f64::INFINITY
        }
    }
}

impl QpLoss for DoubleHinge {
    fn pieces(&self) -> &[Piece] {
        &[
            Piece {
                slope: -0.5,
                intercept: 0.0,
            },
            Piece {
                slope: 0.0,
                intercept: 0.5,
            },
            Piece {
                slope: 0.5,
                intercept: 0.0,
            },
        ]
    }
}

impl PiecewiseLinear for DoubleHinge {}

/// ℓ(z) = max(0, 1 − z) (clause 2.1). Its SU risk is not convex, so it can only be evaluated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Hinge;

impl Loss for Hinge {
    fn value(&self, z: f64) -> f64 {
        (1.0 - z).max(0.0)
    }
}

/// ℓ(z) = (1 − sign z)/2, which is ½ at 0 (clause 2.1). It can only be evaluated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ZeroOne;

impl Loss for ZeroOne {
    fn value(&self, z: f64) -> f64 {
        if z == 0.0 {
            0.5
        } else {
            (1.0 - z.signum()) / 2.0
        }
    }
}

/// η of clause 10.1.
#[doc(hidden)]
pub fn sigmoid(z: f64) -> f64 {
    1.0 / (1.0 + (-z).exp())
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::laws::{check_identity, check_qp_loss, check_smooth_loss};

    #[test]
    fn values_are_those_of_clause_2_1() {
        let margins = [-3.0, -0.5, -0.0, 0.0, 0.5, 3.0];
        let at = |loss: &dyn Loss| margins.map(|z| loss.value(z));
        assert_eq!(at(&Squared), [4.0, 0.5625, 0.25, 0.25, 0.0625, 1.0]);
        assert_eq!(at(&DoubleHinge), [3.0, 0.75, 0.5, 0.5, 0.25, 0.0]);
        assert_eq!(at(&Hinge), [4.0, 1.5, 1.0, 1.0, 0.5, 0.0]);
        assert_eq!(at(&ZeroOne), [1.0, 1.0, 0.5, 0.5, 0.0, 0.0]);
        assert_relative_eq!(Logistic.value(-4_f64.ln()), 5_f64.ln(), epsilon = 1e-15);
    }

    #[test]
    fn trainable_losses_obey_the_laws() {
        check_smooth_loss(&Squared).unwrap();
        check_qp_loss(&Squared).unwrap();
        check_smooth_loss(&Logistic).unwrap();
        check_qp_loss(&DoubleHinge).unwrap();
        check_identity(&DoubleHinge).unwrap();
    }

    #[test]
    fn hinge_and_zero_one_break_the_identity() {
        assert!(check_identity(&Hinge).is_err());
        assert!(check_identity(&ZeroOne).is_err());
    }

    #[test]
    fn the_double_hinge_is_flat_at_its_kinks() {
        assert_eq!([-1.0, 1.0].map(|z| DoubleHinge.slope(z)), [0.0, 0.0]);
    }

    #[test]
    fn logistic_does_not_overflow() {
        assert_eq!([Logistic.value(-1e6), Logistic.value(1e6)], [1e6, 0.0]);
        assert_eq!([Logistic.slope(-1e6), Logistic.slope(1e6)], [-0.5, 0.5]);
        assert_eq!(Logistic.conjugate(0.5), 0.0);
        assert_eq!(Logistic.conjugate(0.51), f64::INFINITY);
    }

    #[test]
    fn logistic_curvature_keeps_its_digits_in_both_tails() {
        for z in [-50.0, 50.0] {
            let ratio = Logistic.curvature(z) / (-50_f64).exp();
            assert_relative_eq!(ratio, 1.0, epsilon = 1e-12);
        }
    }
}
