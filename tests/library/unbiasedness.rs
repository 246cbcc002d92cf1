//! The SU, DU, SD and SDU risks against the supervised risk (clause 3.3), on two Gaussian classes.
//!
//! Each case draws the means, covariances, dimension, prior, sample sizes, loss and classifier, and makes
//! one t-test at the level `FALSE_ALARMS` / `CASES`. So for a random seed, a test would reject a correct
//! estimator with a probability of at most about `FALSE_ALARMS`.

use nalgebra::{DMatrix, DVector};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, TestError, TestRunner};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use statrs::distribution::{Continuous, ContinuousCDF, Normal, StudentsT};
use statrs::statistics::Statistics;
use sulearn::loss::{DoubleHinge, Hinge, Logistic, Loss, Squared, ZeroOne};
use sulearn::risk;

use crate::support::{linear_scores, mean, seeded};

const FALSE_ALARMS: f64 = 1e-3;
const CASES: u32 = 40;
/// The t-test is exact only for normal estimates. This many keep it near its level for skewed ones too.
const SAMPLES: usize = 500;
const LOSSES: [&dyn Loss; 5] = [&Squared, &DoubleHinge, &Logistic, &Hinge, &ZeroOne];

/// N(mean, root·rootᵀ).
#[derive(Debug, Clone)]
struct Gaussian {
    mean: DVector<f64>,
    root: DMatrix<f64>,
}

impl Gaussian {
    fn draw(&self, rng: &mut ChaCha8Rng) -> Vec<f64> {
        let mut x = self.mean.as_slice().to_vec();
        for column in self.root.as_slice().chunks(x.len()) {
            let noise: f64 = rng.sample(StandardNormal);
            (0..x.len()).for_each(|j| x[j] += column[j] * noise);
        }
        x
    }
}

#[derive(Debug, Clone)]
struct Case {
    /// Class +1, then class −1.
    classes: [Gaussian; 2],
    prior: f64,
    /// n_S, n_D and n_U.
    sizes: [usize; 3],
    loss: usize,
    /// The classifier is f(x) = w·x + constant.
    w: DVector<f64>,
    constant: f64,
    seed: u64,
}

/// Every covariance has a triangular root with a positive diagonal.
fn gaussian(dim: usize) -> impl Strategy<Value = Gaussian> {
    let parts = (
        vec(-1.5..1.5, dim),
        vec(-1.0..1.0, dim * dim),
        vec(0.3..1.5, dim),
    );
    parts.prop_map(move |(mean, entries, diagonal)| {
        let mut root = DMatrix::from_vec(dim, dim, entries).lower_triangle();
        root.set_diagonal(&DVector::from_vec(diagonal));
        let mean = DVector::from_vec(mean);
        Gaussian { mean, root }
    })
}

fn cases() -> impl Strategy<Value = Case> {
    let classes_and_w = (1..=6_usize).prop_flat_map(|dim| {
        let weight = prop_oneof![-1.0..-0.1, 0.1..1.0];
        ([gaussian(dim), gaussian(dim)], vec(weight, dim))
    });
    let prior = prop_oneof![0.05..0.45, 0.55..0.95];
    let sizes = [1..=10_usize, 1..=10, 1..=20];
    let rest = (prior, sizes, 0..LOSSES.len(), -1.0..1.0, any::<u64>());
    (classes_and_w, rest).prop_map(
        |((classes, w), (prior, sizes, loss, constant, seed))| Case {
            classes,
            prior,
            sizes,
            loss,
            w: DVector::from_vec(w),
            constant,
            seed,
        },
    )
}

/// The scores of one sample.
struct Scores {
    similar: Vec<f64>,
    dissimilar: Vec<f64>,
    unlabeled: Vec<f64>,
    labels: Vec<bool>,
}

impl Case {
    /// E[ℓ(y·f)] by the midpoint rule, out to eight standard deviations. No cell straddles 0.
    fn true_risk(&self) -> f64 {
        let class_risk = |y: f64, class: &Gaussian| {
            // In each class, f is normal.
            let centre = self.w.dot(&class.mean) + self.constant;
            let spread = class.root.tr_mul(&self.w).norm();
            let (margin, step) = (Normal::new(y * centre, spread).unwrap(), spread / 100.0);
            let middle = (y * centre / step).round();
            (-800..800)
                .map(|k| (middle + f64::from(k) + 0.5) * step)
                .map(|z| LOSSES[self.loss].value(z) * margin.pdf(z) * step)
                .sum::<f64>()
        };
        let [positive, negative] = &self.classes;
        self.prior * class_risk(1.0, positive) + (1.0 - self.prior) * class_risk(-1.0, negative)
    }

    /// Samples of the random design, just as clause 1.5 defines it.
    fn samples(&self) -> impl Iterator<Item = Scores> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let [n_s, n_d, n_u] = self.sizes;
        let w = [self.w.as_slice(), &[self.constant]].concat();
        (0..SAMPLES).map(move |_| {
            let mut class = || rng.random_bool(self.prior);
            let [similar, dissimilar] = [(true, n_s), (false, n_d)].map(|(agree, n)| {
                let drawn = std::iter::repeat_with(|| [class(), class()]);
                let kept = drawn.filter(|[y, other]| (y == other) == agree);
                kept.take(n).flatten().collect::<Vec<bool>>()
            });
            let labels: Vec<bool> = (0..n_u).map(|_| class()).collect();
            let mut score = |&y: &bool| {
                let x = self.classes[usize::from(!y)].draw(&mut rng);
                linear_scores(&w, &x)[0]
            };
            Scores {
                similar: similar.iter().map(&mut score).collect(),
                dissimilar: dissimilar.iter().map(&mut score).collect(),
                unlabeled: labels.iter().map(&mut score).collect(),
                labels,
            }
        })
    }
}

/// Why the estimator's mean is found to differ from the true risk, if it is.
fn bias(estimator: impl Fn(&dyn Loss, f64, &Scores) -> sulearn::Result<f64>) -> Option<String> {
    let level = FALSE_ALARMS / f64::from(CASES);
    let critical = StudentsT::new(0.0, 1.0, SAMPLES as f64 - 1.0)
        .unwrap()
        .inverse_cdf(1.0 - level / 2.0);
    // Shrinking would make further tests, and find nothing simpler.
    let config = Config {
        max_shrink_iters: 0,
        ..seeded(CASES)
    };
    let outcome = TestRunner::new(config).run(&cases(), |case| {
        let estimate = |scores| estimator(LOSSES[case.loss], case.prior, &scores).unwrap();
        let estimates: Vec<f64> = case.samples().map(estimate).collect();
        // A rare cost may be met too seldom to show in the spread, so allow for three such points.
        let points = (SAMPLES * case.sizes.iter().min().unwrap()) as f64;
        let unseen = 3.0 / (points * (2.0 * case.prior - 1.0));
        let error = ((&estimates).std_dev() / (SAMPLES as f64).sqrt()).hypot(unseen);
        let t = (estimates.mean() - case.true_risk()) / error;
        prop_assert!(t.abs() <= critical, "biased: t = {t}");
        Ok(())
    });
    outcome.err().as_ref().map(TestError::to_string)
}

#[test]
fn the_pn_risk_is_unbiased() {
    assert_eq!(bias(|l, _, s| risk::pn(l, &s.unlabeled, &s.labels)), None);
}

#[test]
fn the_su_risk_is_unbiased() {
    let su = bias(|l, pi, s| risk::su(l, pi, &s.similar, &s.unlabeled));
    assert_eq!(su, None);
}

#[test]
fn the_du_risk_is_unbiased() {
    let du = bias(|l, pi, s| risk::du(l, pi, &s.dissimilar, &s.unlabeled));
    assert_eq!(du, None);
}

#[test]
fn the_sd_risk_is_unbiased() {
    let sd = bias(|l, pi, s| risk::sd(l, pi, &s.similar, &s.dissimilar));
    assert_eq!(sd, None);
}

#[test]
fn the_sdu_risk_is_unbiased() {
    let sdu = bias(|l, pi, s| risk::sdu(l, pi, &s.similar, &s.dissimilar, &s.unlabeled));
    assert_eq!(sdu, None);
}

#[test]
fn a_wrong_coefficient_is_rejected() {
    // Clause 3.2 written out, with any coefficient in the place of π_S.
    let with = |pi_s: fn(f64) -> f64| {
        bias(|l, pi, s| {
            let similar = mean(s.similar.iter().map(|&f| l.value(f) - l.value(-f)));
            let corrected = |&f: &f64| pi * l.value(-f) - (1.0 - pi) * l.value(f);
            let unlabeled = mean(s.unlabeled.iter().map(corrected));
            Ok((pi_s(pi) * similar + unlabeled) / (2.0 * pi - 1.0))
        })
    };
    assert_eq!(with(|pi| pi * pi + (1.0 - pi) * (1.0 - pi)), None);
    let wrong = [
        with(|pi| pi.max(1.0 - pi)),
        with(|pi| 1.05 * (pi * pi + (1.0 - pi) * (1.0 - pi))),
        // Nominated members are distributed as U is.
        bias(|l, pi, s| risk::su(l, pi, &s.unlabeled.repeat(2), &s.unlabeled)),
    ];
    for reason in wrong {
        assert!(reason.is_some_and(|reason| reason.contains("biased: t =")));
    }
}
