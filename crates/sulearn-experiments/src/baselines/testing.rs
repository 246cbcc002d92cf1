//! Planted clusters, reference answers and checks that the baselines' tests share.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use serde::de::DeserializeOwned;

use super::{Baseline, Matrix, Training, cop_km, dimc, imsat, itml, km, seraph, smic};
use crate::method::{METHODS, Method, accuracy};

pub fn rng() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(0)
}

pub fn normal(rows: usize, columns: usize, rng: &mut ChaCha8Rng) -> Matrix {
    Matrix::from_fn(rows, columns, |_, _| rng.sample(StandardNormal))
}

/// Two equally likely Gaussians at ±1 in the first of three columns, with these deviations.
pub struct Planted([f64; 3]);

pub const ROUND: Planted = Planted([0.25, 0.25, 0.25]);
/// The second column varies more than the first, and says nothing of the class.
const NUISANCE: Planted = Planted([0.1, 2.0, 0.1]);

impl Planted {
    fn points(&self, labels: &[bool], rng: &mut ChaCha8Rng) -> Matrix {
        let noise = normal(3, labels.len(), rng);
        noise.map_with_location(|k, i, noise| {
            let mean = if labels[i] { 1.0 } else { -1.0 };
            noise * self.0[k] + if k == 0 { mean } else { 0.0 }
        })
    }

    pub fn labeled(&self, n: usize, rng: &mut ChaCha8Rng) -> (Matrix, Vec<bool>) {
        let labels: Vec<bool> = (0..n).map(|_| rng.random()).collect();
        (self.points(&labels, rng), labels)
    }

    /// `n` pairs and `n` unlabeled points.
    pub fn training(&self, n: usize, rng: &mut ChaCha8Rng) -> Training {
        let labels: Vec<bool> = (0..n).flat_map(|_| [rng.random(); 2]).collect();
        Training {
            members: self.points(&labels, rng),
            unlabeled: self.labeled(n, rng).0,
        }
    }
}

/// These points as the unlabeled ones, and two by two as the pairs.
pub fn paired(points: &Matrix) -> Training {
    Training {
        unlabeled: points.clone(),
        members: points.clone(),
    }
}

pub fn agreement(a: &[bool], b: &[bool]) -> f64 {
    let right = accuracy(a, b);
    right.max(1.0 - right)
}

/// The share of unseen points that a baseline puts in their planted cluster, over three draws.
fn recovery(baseline: Baseline, planted: &Planted) -> f64 {
    let mut rng = rng();
    let draw = |_| {
        let data = planted.training(50, &mut rng);
        let (test, labels) = planted.labeled(200, &mut rng);
        agreement(&baseline(&data, &test, &mut rng), &labels)
    };
    (0..3).map(draw).sum::<f64>() / 3.0
}

pub fn check_gradient(f: &impl Fn(&Matrix) -> (f64, Matrix), x: &Matrix) {
    let gradient = f(x).1;
    for k in 0..x.len() {
        let mut step = x * 0.0;
        step[k] = 1e-6;
        let slope = (f(&(x + &step)).0 - f(&(x - &step)).0) / 2e-6;
        approx::assert_relative_eq!(gradient[k], slope, epsilon = 1e-7, max_relative = 1e-6);
    }
}

/// A problem and a public implementation's answer, from tests/fixtures/regenerate.py.
pub struct Fixture(serde_json::Value);

pub fn fixture(name: &str) -> Fixture {
    let all = include_str!("../../tests/fixtures/baselines.json");
    Fixture(serde_json::from_str::<serde_json::Value>(all).unwrap()[name].take())
}

impl Fixture {
    pub fn get<T: DeserializeOwned>(&self, field: &str) -> T {
        T::deserialize(&self.0[field]).unwrap()
    }

    /// Each inner list becomes a column.
    pub fn matrix(&self, field: &str) -> Matrix {
        let columns: Vec<Vec<f64>> = self.get(field);
        Matrix::from_vec(columns[0].len(), columns.len(), columns.concat())
    }
}

#[test]
fn round_clusters_are_recovered() {
    let found = [km::cluster, cop_km::cluster, smic::cluster].map(|of| recovery(of, &ROUND));
    assert!(found.iter().all(|&share| share > 0.97), "{found:?}");
}

#[test]
fn a_wide_nuisance_column_misleads_k_means_but_not_those_that_learn_from_the_pairs() {
    assert!(recovery(km::cluster, &NUISANCE) < 0.65);
    let learners = [
        itml::cluster,
        seraph::cluster,
        dimc::cluster,
        imsat::cluster,
    ];
    let found = learners.map(|of| recovery(of, &NUISANCE));
    assert!(found.iter().all(|&share| share > 0.97), "{found:?}");
}

#[test]
fn every_baseline_copes_with_points_that_coincide() {
    let same = Matrix::zeros(2, 12);
    for (name, method) in METHODS {
        if let Method::Clustering(baseline) = method {
            let labels = baseline(&paired(&same), &same, &mut rng());
            assert_eq!(agreement(&labels, &[true; 12]), 1.0, "{name}");
        }
    }
}
