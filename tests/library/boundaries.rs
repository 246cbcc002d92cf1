//! Edges of the losses, the risks and the certificate that no conformance vector can reach.

use approx::assert_relative_eq;
use sulearn::loss::{ConvexLoss, DoubleHinge, Logistic, SmoothLoss, Squared};
use sulearn::solver::{self, Problem, Solution, Solver};
use sulearn::{Points, Result, risk};

/// Answers with one weight, whatever the problem.
struct Fixed(f64);

impl Solver<Squared> for Fixed {
    fn name(&self) -> &str {
        "fixed"
    }

    fn solve(&self, _: &Squared, _: &Problem<'_>) -> Result<Solution> {
        Ok(Solution::new(vec![self.0]))
    }
}

/// With φ = 1 and λ = ½: J(w) = ¼ − v·w/2 + w²/2, least at w = v/2, and the gap is (w − v/2)².
fn problem(ones: &[f64], v: f64) -> Problem<'_> {
    Problem::new(Points::new(ones, 1).unwrap(), &[v], 0.5).unwrap()
}

#[test]
fn an_answer_is_certified_up_to_the_tolerance_and_no_further() {
    // J* is −¼ for the first, so its bound is absolute, and −199.75 for the second.
    for (v, allowed) in [(2.0, 1e-6), (40.0, 199.75e-6)] {
        let with_gap =
            |gap: f64| solver::solve(&Squared, &Fixed(v / 2.0 + gap.sqrt()), &problem(&[1.0], v));
        let certificate = with_gap(0.99 * allowed).unwrap().certificate;
        assert_relative_eq!(certificate.relative_gap(), 0.99e-6, max_relative = 1e-5);
        assert_eq!(
            with_gap(1.01 * allowed).unwrap_err().code(),
            "not-certified"
        );
    }
}

#[test]
fn an_objective_or_gap_that_is_not_finite_certifies_nothing() {
    for weight in [f64::NAN, f64::INFINITY, 1e200] {
        let refusal = solver::solve(&Squared, &Fixed(weight), &problem(&[1.0], 2.0));
        assert_eq!(refusal.unwrap_err().code(), "not-certified");
    }
    let sound = problem(&[1.0], 2.0)
        .certify(&Squared, &Solution::new(vec![1.0]))
        .unwrap();
    for (objective, gap) in [(f64::NEG_INFINITY, 1.0), (f64::NAN, 0.0), (1.0, f64::NAN)] {
        let mut certificate = sound;
        (certificate.objective, certificate.gap) = (objective, gap);
        assert_eq!(certificate.relative_gap(), f64::INFINITY);
    }
}

#[test]
fn the_certificate_sums_over_every_block_of_rows() {
    // At w = 3 and v = 2, the slope 1 gives each row a gap of ¼ and the column one of 9/4.
    let ones = vec![1.0; 1 << 15];
    let solution = Solution::new(vec![3.0]).with_slopes(ones.clone());
    let certificate = problem(&ones, 2.0).certify(&Squared, &solution).unwrap();
    assert_relative_eq!(certificate.objective, 1.75, max_relative = 1e-12);
    // The gap is a bound, so it lies above that by its allowance for rounding: a few ε for each row.
    let allowance = 4.0 * ones.len() as f64 * f64::EPSILON;
    assert!((2.5..2.5 * (1.0 + allowance)).contains(&certificate.gap));
}

#[test]
fn the_logistic_curvature_keeps_its_digits_in_the_tails() {
    for z in [-50.0, 50.0] {
        assert_relative_eq!(
            Logistic.curvature(z) / (-50.0_f64).exp(),
            1.0,
            epsilon = 1e-12
        );
    }
}

#[test]
fn the_double_hinge_takes_the_flat_slope_at_its_kinks() {
    assert_eq!([DoubleHinge.slope(-1.0), DoubleHinge.slope(1.0)], [0.0; 2]);
}

#[test]
fn a_risk_needs_each_sample_that_it_names() {
    let (pair, none): (&[f64], &[f64]) = (&[1.0, 2.0], &[]);
    for risk in [risk::su, risk::du, risk::sd] {
        assert_eq!(
            risk(&Squared, 0.7, pair, none).unwrap_err().code(),
            "empty-data"
        );
        assert_eq!(
            risk(&Squared, 0.7, none, pair).unwrap_err().code(),
            "empty-data"
        );
    }
    assert_eq!(
        risk::pn(&Squared, &[], &[]).unwrap_err().code(),
        "empty-data"
    );
}

#[test]
fn a_risk_that_overflows_is_an_error() {
    assert_eq!(
        risk::pn(&Squared, &[1e200], &[true]).unwrap_err().code(),
        "too-large"
    );
    assert_eq!(
        risk::su(&Squared, 0.7, &[1e200, 0.0], &[0.0])
            .unwrap_err()
            .code(),
        "too-large"
    );
}
