//! The certificate against exact arithmetic, on problems where floating-point sums cancel.

use std::ops::{Add, Mul, Sub};

use num_bigint::BigInt;
use proptest::prelude::*;
use sulearn::loss::{ConvexLoss, DoubleHinge, Logistic, Squared};
use sulearn::solver::{self, InteriorPoint, Problem, Solution};
use sulearn::{LossName, SolverName};

use crate::support::{Data, exact, points, seeded};

/// integer·2^exponent. Every double is one, and so are their sums and products.
#[derive(Debug, Clone)]
struct Exact(BigInt, i64);

fn x(value: f64) -> Exact {
    assert!(value.is_finite());
    let (biased, fraction) = (
        (value.to_bits() >> 52 & 0x7ff) as i64,
        (value.to_bits() % (1 << 52)) as i64,
    );
    let size = if biased == 0 {
        2 * fraction
    } else {
        fraction + (1 << 52)
    };
    Exact(BigInt::from(size * value.signum() as i64), biased - 1075)
}

impl Add for Exact {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let least = self.1.min(other.1);
        Self(
            (self.0 << (self.1 - least)) + (other.0 << (other.1 - least)),
            least,
        )
    }
}

impl Sub for Exact {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + Self(-other.0, other.1)
    }
}

impl Mul for Exact {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 + other.1)
    }
}

impl Exact {
    fn at_least(&self, other: &Self) -> bool {
        (self.clone() - other.clone()).0 >= BigInt::ZERO
    }

    fn max(self, other: Self) -> Self {
        if self.at_least(&other) { self } else { other }
    }
}

fn total(terms: impl Iterator<Item = Exact>) -> Exact {
    terms.fold(x(0.0), Add::add)
}

fn dot(a: &[f64], b: &[f64]) -> Exact {
    total(a.iter().zip(b).map(|(&a, &b)| x(a) * x(b)))
}

fn determinant(m: &[Vec<Exact>]) -> Exact {
    let term = |j: usize| {
        let minor: Vec<_> = m[1..]
            .iter()
            .map(|row| [&row[..j], &row[j + 1..]].concat())
            .collect();
        x([1.0, -1.0][j % 2]) * m[0][j].clone() * determinant(&minor)
    };
    if m.is_empty() {
        x(1.0)
    } else {
        total((0..m.len()).map(term))
    }
}

/// Equally weighted rows of three features, and weights to certify.
#[derive(Debug, Clone)]
struct Case {
    rows: Vec<[f64; 3]>,
    v: [f64; 3],
    lambda: f64,
    w: [f64; 3],
}

impl Case {
    fn problem(&self) -> Problem<'_> {
        Problem::new(points(self.rows.as_flattened(), 3), &self.v, self.lambda).unwrap()
    }

    fn gap(&self, loss: &impl ConvexLoss) -> f64 {
        self.problem()
            .certify(loss, &Solution::new(self.w.to_vec()))
            .unwrap()
            .gap
    }

    /// With the v that makes w look optimal to plain floating-point sums, and then moved by `nudge`.
    fn seemingly_solved(mut self, loss: &impl ConvexLoss, nudge: f64) -> Self {
        let problem = self.problem();
        let slopes: Vec<f64> = problem
            .scores(&self.w)
            .into_iter()
            .map(|z| loss.slope(z))
            .collect();
        let gradient = problem.gradient(&self.w, &slopes);
        self.v = [0, 1, 2].map(|j| 2.0 * gradient[j] + nudge);
        self
    }

    fn q(&self) -> Exact {
        x(1.0 / self.rows.len() as f64)
    }

    fn objective(&self, even: fn(Exact) -> Exact, w: &[f64]) -> Exact {
        let risk = total(self.rows.iter().map(|phi| self.q() * even(dot(phi, w))));
        risk + x(0.5) * (x(self.lambda) * dot(w, w) - dot(&self.v, w))
    }

    /// With A = G + 2λI, J* = J(0) − vᵀA⁻¹v/4, and vᵀA⁻¹v = −det [A v; vᵀ 0]/det A.
    fn squared_excess_is_within(&self, w: &[f64], gap: f64) -> bool {
        let entry = |j: usize, k: usize| {
            let gram = total(self.rows.iter().map(|phi| self.q() * x(phi[j]) * x(phi[k])));
            gram + x(if j == k { 2.0 * self.lambda } else { 0.0 })
        };
        let a: Vec<Vec<Exact>> = (0..3)
            .map(|j| (0..3).map(|k| entry(j, k)).collect())
            .collect();
        let mut bordered: Vec<_> = (0..3)
            .map(|j| [&a[j][..], &[x(self.v[j])]].concat())
            .collect();
        bordered.push(self.v.into_iter().chain([0.0]).map(x).collect());
        let even = |z: Exact| x(0.25) * (z.clone() * z + x(1.0));
        let above_zero = self.objective(even, w) - self.objective(even, &[0.0; 3]);
        ((x(gap) - above_zero) * determinant(&a) + x(0.25) * determinant(&bordered))
            .at_least(&x(0.0))
    }
}

/// Rows (B, s, −B) scored by weights (c, c′, c), so that up to 17 digits cancel.
fn cancelling() -> impl Strategy<Value = Case> {
    let row = (0.0..18.0, -3.0..3.0, any::<bool>()).prop_map(|(digits, s, flipped)| {
        let large = 10_f64.powf(digits) * if flipped { -1.0 } else { 1.0 };
        [large, s, -large]
    });
    (
        prop::collection::vec(row, 1..5),
        -2.0..2.0,
        -2.0..2.0,
        -7.0..1.0,
    )
        .prop_map(|(rows, c, other, exponent)| Case {
            rows,
            v: [0.0; 3],
            lambda: 10_f64.powf(exponent),
            w: [c, other, c],
        })
}

fn nudge() -> impl Strategy<Value = f64> {
    prop_oneof![
        Just(0.0),
        (-12.0..0.0).prop_map(|exponent| 10_f64.powf(exponent))
    ]
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_squared_gap_is_never_below_the_exact_excess(case in cancelling(), nudge in nudge()) {
        let case = case.seemingly_solved(&Squared, nudge);
        prop_assert!(case.squared_excess_is_within(&case.w, case.gap(&Squared)));
    }

    #[test]
    fn no_rival_beats_the_double_hinge_by_more_than_its_gap(case in cancelling(), nudge in nudge()) {
        let case = case.seemingly_solved(&DoubleHinge, nudge);
        let even = |z: Exact| x(0.5) * x(1.0).max(z.clone()).max(x(0.0) - z);
        let floor = case.objective(even, &case.w) - x(case.gap(&DoubleHinge));
        for (k, direction) in (-8..4).flat_map(|k| [[1.0, 0.0, 1.0], [0.0, 1.0, 0.0]].map(|d| (k, d))) {
            for step in [2_f64.powi(k), -2_f64.powi(k)] {
                let rival = [0, 1, 2].map(|j| case.w[j] + step * direction[j]);
                prop_assert!(case.objective(even, &rival).at_least(&floor));
            }
        }
    }

    /// Rows whose sums are exact in doubles, so that the certificate from sums is judged on its own arithmetic.
    #[test]
    fn a_fit_from_sums_is_within_its_gap(
        cells in prop::collection::vec([-4..4, -2..2], 4), power in 0..18, exponent in -7.0..0.0,
    ) {
        let row = |[a, b]: [i32; 2]| [f64::from(a << power), f64::from((a << power) + b), 1.0];
        let rows: Vec<[f64; 3]> = cells.into_iter().map(row).collect();
        let unlabeled: Vec<f64> = rows.iter().flat_map(|phi| [phi[0], phi[1]]).collect();
        let data = Data { dim: 2, similar: unlabeled[..4].to_vec(), unlabeled, dissimilar: Vec::new() };
        // At a prior of ¾, v = 2.5·μ_S − 2·μ_U.
        let v = [0, 1, 2].map(|j| 0.75 * (rows[0][j] + rows[1][j]) - 0.5 * (rows[2][j] + rows[3][j]));
        let case = Case { rows, v, lambda: 10_f64.powf(exponent), w: [0.0; 3] };
        match sulearn::fit(&data.sample(), &exact(LossName::Squared, SolverName::LinearSystem, 0.75, case.lambda)) {
            Ok(fit) => prop_assert!(case.squared_excess_is_within(fit.classifier.weights(), fit.report.gap.unwrap())),
            Err(error) => prop_assert!(power > 8 && error.code() == "not-certified", "{error}"),
        }
    }
}

#[test]
fn a_score_that_rounds_to_nothing_is_not_taken_for_the_optimum() {
    // The score is 3, but 1e17 + 3 − 1e17 is 0 in doubles, and at a score of 0 these weights would be optimal.
    let case = Case {
        rows: vec![[1e17, 3.0, -1e17]],
        v: [2.0; 3],
        lambda: 1.0,
        w: [1.0; 3],
    };
    assert!(case.gap(&Squared) >= 2.25);
    assert!(
        !case.squared_excess_is_within(&case.w, 2.24)
            && case.squared_excess_is_within(&case.w, 2.26)
    );
    assert!(case.gap(&DoubleHinge) >= 0.99);
    assert!(case.gap(&Logistic) >= (1.5_f64).cosh().ln() - 0.01);
}

#[test]
fn large_columns_are_still_certified() {
    // The plain bound on the sum's rounding is far above the tolerance here, though the rounding itself is not.
    let rows: Vec<f64> = (0..8000)
        .flat_map(|i| [1e7 * f64::from(i).sin(), 1.0])
        .collect();
    let problem = Problem::new(points(&rows, 2), &[3e6, 0.1], 1e-5).unwrap();
    solver::solve(&Squared, &solver::Newton, &problem).unwrap();
    solver::solve(&Logistic, &solver::Newton, &problem).unwrap();
    solver::solve(&DoubleHinge, &InteriorPoint, &problem).unwrap();
}
