//! The likelihood against its plain formula, and its gradients against finite differences.

use approx::assert_abs_diff_eq;

use super::calibrate::Calibrator;
use super::direction::Setting;
use super::evidence::with_training;
use super::objective::{Nuisance, Pin, evaluate};
use super::pool::Pool;
use crate::data::Relation;
use crate::model::{Linear, Scaling};
use crate::monitor::Stage;
use crate::{Design, Pairs, Points, Sample};

fn wave(n: usize, phase: f64) -> Vec<f64> {
    (0..n)
        .map(|k| 1.5 * (phase * (k * k + 1) as f64).sin())
        .collect()
}

/// Runs `check` under each design, on weighted pools whose pairs name rows and are points of their own.
fn for_each_case(check: impl Fn(&Pool<'_>, Design)) {
    let (u, s, d) = (wave(24, 1.0), wave(20, 2.0), wave(12, 3.0));
    let weights: Vec<f64> = (0..12).map(|i| 0.5 + f64::from(i % 3)).collect();
    let points = |values| Points::new(values, 2).unwrap();
    let table = Sample::new(points(&u)).with_weights(&weights);
    let by_rows = table
        .with_similar(Pairs::Rows(&[[0, 1], [1, 2], [5, 9]]))
        .with_dissimilar(Pairs::Rows(&[[3, 1], [4, 7]]));
    let by_points = table
        .with_similar(Pairs::Points(points(&s)))
        .with_dissimilar(Pairs::Points(points(&d)));
    for sample in [by_rows, by_points] {
        Design::ALL
            .iter()
            .for_each(|&design| check(&Pool::new(&sample, 0, 100).unwrap(), design));
    }
}

fn assert_gradient(f: impl Fn(&[f64]) -> (f64, Vec<f64>), x: &[f64]) {
    for (j, derivative) in f(x).1.into_iter().enumerate() {
        let at = |step: f64| {
            let mut moved = x.to_vec();
            moved[j] += step;
            f(&moved).0
        };
        assert_abs_diff_eq!(derivative, (at(1e-5) - at(-1e-5)) / 2e-5, epsilon = 1e-6);
    }
}

#[test]
fn the_gain_is_the_plain_formula() {
    for_each_case(|pool, design| {
        let (scores, theta) = (
            wave(pool.len(), 4.0),
            if pool.separate_members { 0.4 } else { 0.0 },
        );
        let eta: Vec<f64> = scores.iter().map(|f| 1.0 / (1.0 + (-f).exp())).collect();
        let mass: Vec<f64> = eta
            .iter()
            .zip(&pool.draws)
            .map(|(eta, n)| n / (1.0 - eta + f64::exp(theta) * eta))
            .collect();
        let (total, draws): (f64, f64) = (mass.iter().sum(), pool.draws.iter().sum());
        let pi = mass
            .iter()
            .zip(&eta)
            .map(|(mass, eta)| mass * eta)
            .sum::<f64>()
            / total;
        let people: f64 = mass
            .iter()
            .zip(&pool.draws)
            .map(|(mass, n)| n * (mass / total * draws / n).ln())
            .sum();
        let ratio = |link: &super::pool::Link| {
            design.pair_ratio(
                link.relation == Relation::Similar,
                [eta[link.a], eta[link.b]],
                pi,
                0.2,
            )
        };
        let pairs: f64 = pool.links.iter().map(|link| ratio(link).ln()).sum();
        assert_abs_diff_eq!(
            evaluate(
                pool,
                &scores,
                Nuisance {
                    design,
                    theta,
                    rho: 0.2
                },
                None
            )
            .gain,
            people + pairs,
            epsilon = 1e-12
        );
    });
}

#[test]
fn the_direction_gradient_matches_finite_differences() {
    for_each_case(|pool, design| {
        let check = |training: &super::direction::Training<'_>, _: &[f64]| {
            for sparse in [false, true] {
                assert_gradient(
                    |x| {
                        training.objective(
                            Setting {
                                design,
                                lambda: 0.3,
                                sparse,
                            },
                            x,
                        )
                    },
                    &[0.8, -0.5, 0.4, 0.3],
                );
            }
            assert_gradient(|w| training.negated_correlation(w), &[0.8, -0.5, 0.0]);
            Ok(())
        };
        with_training(
            pool,
            &Linear,
            &Scaling::identity(2),
            &Stage::default(),
            check,
        )
        .unwrap();
    });
}

#[test]
fn the_calibration_gradient_matches_finite_differences() {
    for_each_case(|pool, design| {
        for (noisy, pin) in [
            (true, None),
            (
                false,
                Some(Pin {
                    log_odds: 1.0,
                    stiffness: 7.0,
                }),
            ),
        ] {
            let calibrator = Calibrator {
                pool,
                scores: &wave(pool.len(), 4.0),
                design,
                noisy,
                stage: &Stage::default(),
            };
            let objective = |x: &[f64]| {
                let (value, gradient, _) = calibrator.objective(x, pin);
                (value, gradient.to_vec())
            };
            assert_gradient(objective, &[0.3, 0.6, -0.2, -1.5]);
        }
    });
}
