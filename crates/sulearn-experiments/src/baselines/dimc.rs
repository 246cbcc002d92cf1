//! DirtyIMC (Chiang, Hsieh and Dhillon, 2015), then k-means on the completed similarity matrix.
//!
//! Minimise ½ Σ (1 − x_iᵀ M x_j − N_ij)² + λ_M ‖M‖_* + λ_N ‖N‖_*, where the sum is over both orders of
//! every similar pair and ‖·‖_* is the nuclear norm.
//!
//! No two pairs share a point, so the least ‖N‖_* is Σ |N_ij| over the observed entries. Minimising
//! over N then turns the square into Huber's loss with threshold λ_N. We write M = PPᵀ − QQᵀ, whose
//! least ‖P‖² + ‖Q‖² is ‖M‖_*, and descend in P and Q.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{Matrix, Training, km, lbfgs, root};

const LAMBDA_M: f64 = 0.01;
const LAMBDA_N: f64 = 0.01;
const STEPS: usize = 500;

pub fn cluster(data: &Training, test: &Matrix, rng: &mut ChaCha8Rng) -> Vec<bool> {
    let (m, _) = complete(data, rng);
    km::cluster_mapped(&embedding(&m, &data.unlabeled), data, test, rng)
}

/// M and its objective.
fn complete(data: &Training, rng: &mut ChaCha8Rng) -> (Matrix, f64) {
    // With n_S linear measurements, some minimiser has a rank r with r(r + 1)/2 ≤ n_S.
    let rank = data.dim().min((2 * data.pairs()).isqrt() + 1);
    let size = 0.1 / (data.dim() as f64).sqrt();
    let start = Matrix::from_fn(2 * rank, data.dim(), |_, _| rng.random_range(-size..size));
    let (factors, value) = lbfgs::minimise(objective(data), start, STEPS);
    let (p, q) = (factors.rows(0, rank), factors.rows(rank, rank));
    (p.transpose() * p - q.transpose() * q, value)
}

/// The objective, as a function of Pᵀ stacked on Qᵀ.
fn objective(data: &Training) -> impl Fn(&Matrix) -> (f64, Matrix) {
    let members_t = data.members.transpose();
    move |factors| {
        let rank = factors.nrows() / 2;
        let mut value = LAMBDA_M * factors.norm_squared();
        let images = factors * &data.members;
        let mut signed = images.clone();
        signed.rows_mut(rank, rank).neg_mut();
        let mut slopes = Matrix::zeros(2 * rank, images.ncols());
        for [i, j] in data.links() {
            let residual = images.column(i).dot(&signed.column(j)) - 1.0;
            let clipped = residual.clamp(-LAMBDA_N, LAMBDA_N);
            value += clipped * (2.0 * residual - clipped);
            slopes.set_column(i, &(signed.column(j) * (2.0 * clipped)));
            slopes.set_column(j, &(signed.column(i) * (2.0 * clipped)));
        }
        (value, slopes * &members_t + factors * (2.0 * LAMBDA_M))
    }
}

/// The linear map that sends `points` to the two top eigenvectors of their completed matrix XᵀMX,
/// and so extends these to unseen points. N is zero outside the pairs.
fn embedding(m: &Matrix, points: &Matrix) -> Matrix {
    // With XXᵀ = RRᵀ, RᵀMR has the same eigenvalues e. Its eigenvector z gives XᵀMRz / e.
    let r = root(points * points.transpose());
    let mr = m * &r;
    let eigen = (r.transpose() * &mr).symmetric_eigen();
    let e = &eigen.eigenvalues;
    let mut order: Vec<usize> = (0..e.len()).filter(|&k| e[k] > 1e-4 * e.amax()).collect();
    order.sort_by(|&a, &b| e[b].total_cmp(&e[a]));
    let mut map = Matrix::zeros(2, points.nrows());
    for (mut row, k) in map.row_iter_mut().zip(order) {
        row.tr_copy_from(&(&mr * eigen.eigenvectors.column(k) / e[k]));
    }
    map
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use super::*;

    #[test]
    fn the_gradient_is_right() {
        let data = ROUND.training(12, &mut rng());
        check_gradient(&objective(&data), &(normal(4, 3, &mut rng()) * 0.3));
    }

    #[test]
    fn reaches_the_optimum_that_cvxpy_finds_for_the_unreduced_problem() {
        let case = fixture("dimc");
        let (m, value) = complete(&paired(&case.matrix("members")), &mut rng());
        approx::assert_relative_eq!(value, case.get("objective"), max_relative = 1e-5);
        assert!((m - case.matrix("m")).amax() < 1e-2);
    }

    #[test]
    fn the_embedding_gives_the_top_eigenvectors() {
        let mut rng = rng();
        let (points, half) = (normal(4, 15, &mut rng), normal(4, 4, &mut rng));
        let m = &half * half.transpose() - Matrix::identity(4, 4);
        let embedded = embedding(&m, &points) * &points;
        let expected = crate::baselines::eigen::top_eigenvectors(points.transpose() * m * &points);
        for (ours, expected) in embedded.row_iter().zip(expected) {
            approx::assert_relative_eq!(ours.tr_dot(&expected).abs(), 1.0, epsilon = 1e-9);
            approx::assert_relative_eq!(ours.norm(), 1.0, epsilon = 1e-9);
        }
    }
}
