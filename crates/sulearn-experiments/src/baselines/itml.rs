//! ITML (Davis, Kulis, Jain, Sra and Dhillon, 2007), then k-means in the learned metric.
//!
//! Minimise D(A, I) + γ Σ_c D(s_c, u) subject to v_cᵀ A v_c ≤ s_c, where D is the LogDet divergence,
//! v_c = x − x′ for pair c, and u is the squared distance that similar points should keep within.
//! The method projects on one constraint at a time, with a dual variable y_c for each.

use nalgebra::DVector;
use rand_chacha::ChaCha8Rng;

use super::{Matrix, Training, km, positive_quantile, root, squared_distances};

const GAMMA: f64 = 1.0;
/// u is this quantile of the squared distances between unlabeled points.
const BOUND_QUANTILE: f64 = 0.05;
const TOLERANCE: f64 = 1e-3;
const MAX_SWEEPS: usize = 1000;

pub fn cluster(data: &Training, test: &Matrix, rng: &mut ChaCha8Rng) -> Vec<bool> {
    let distances = squared_distances(&data.unlabeled, &data.unlabeled);
    let bound = positive_quantile(&distances, BOUND_QUANTILE);
    let map = root(metric(&data.differences(), bound, TOLERANCE)).transpose();
    km::cluster_mapped(&map, data, test, rng)
}

/// A, once a sweep changes the duals by less than `tolerance` of their sum.
fn metric(differences: &Matrix, bound: f64, tolerance: f64) -> Matrix {
    let (dim, pairs) = differences.shape();
    let mut a = Matrix::identity(dim, dim);
    let mut av = DVector::zeros(dim);
    let mut duals = vec![0.0; pairs];
    for _ in 0..MAX_SWEEPS {
        let mut change = 0.0;
        for (v, dual) in differences.column_iter().zip(&mut duals) {
            av.fill(0.0);
            // Differences of indicator columns are mostly zero.
            for (k, &v_k) in v.iter().enumerate().filter(|(_, v_k)| **v_k != 0.0) {
                av.axpy(v_k, &a.column(k), 1.0);
            }
            let p = v.dot(&av);
            let inverse_slack = 1.0 / bound - *dual / GAMMA;
            let h = (GAMMA / (GAMMA + 1.0) * (1.0 / p - inverse_slack)).min(*dual);
            if p > 0.0 && h != 0.0 {
                *dual -= h;
                change += h.abs();
                a.ger(h / (1.0 - h * p), &av, &av, 1.0);
            }
        }
        if change <= tolerance * duals.iter().sum::<f64>() {
            break;
        }
    }
    a
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use super::*;

    #[test]
    fn agrees_with_metric_learn() {
        let case = fixture("itml");
        let a = metric(&case.matrix("differences"), case.get("bound"), 1e-12);
        assert!((a - case.matrix("metric")).amax() < 1e-8);
    }

    #[test]
    fn no_nearby_metric_has_a_lower_objective() {
        let case = fixture("itml");
        let (differences, bound): (_, f64) = (case.matrix("differences"), case.get("bound"));
        let objective = |a: &Matrix| {
            let ratios = differences
                .column_iter()
                .map(|v| (v.dot(&(a * v)) / bound).max(1.0));
            a.trace() - a.determinant().ln() + GAMMA * ratios.map(|r| r - r.ln()).sum::<f64>()
        };
        let a = metric(&differences, bound, 1e-12);
        let dim = a.nrows();
        assert!(objective(&a) < objective(&Matrix::identity(dim, dim)));
        let mut rng = rng();
        for _ in 0..50 {
            let step = normal(dim, dim, &mut rng) * 1e-4;
            assert!(objective(&a) < objective(&(&a + &step + step.transpose())));
        }
    }
}
