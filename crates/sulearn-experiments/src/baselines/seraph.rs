//! SERAPH (Niu, Dai, Yamada and Sugiyama, 2012), then k-means in the learned metric.
//!
//! Two points that differ by v are similar with probability p = sigmoid(η − vᵀAv). Minimise
//!
//! ```text
//! −Σ_S ln p  +  μ n_S · mean entropy(p)  +  λ tr A        over A ⪰ 0,
//! ```
//!
//! with the mean over all pairs of unlabeled points. We write A = LᵀL and descend in L, which
//! saves an eigendecomposition per step.

use rand_chacha::ChaCha8Rng;

use super::{Bernoulli, Matrix, Training, km, lbfgs, squared_distances};

const ETA: f64 = 1.0;
const LAMBDA: f64 = 1.0;
/// Without dissimilar pairs A = 0 is a local minimum, and at μ = 1 it is usually the best one. It
/// clusters nothing, so we take the first μ that ends elsewhere.
const MUS: [f64; 3] = [1.0, 10.0, 100.0];
const STEPS: usize = 100;

pub fn cluster(data: &Training, test: &Matrix, rng: &mut ChaCha8Rng) -> Vec<bool> {
    let spread = |map: &Matrix| {
        let mapped = map * &data.unlabeled;
        squared_distances(&mapped, &mapped).mean()
    };
    let identity = Matrix::identity(data.dim(), data.dim());
    // Far beyond η the entropy is flat, so start with distances of a few η.
    let start = &identity * (4.0 * ETA / spread(&identity).max(1e-12)).sqrt();
    let map = (MUS.iter())
        .map(|&mu| lbfgs::minimise(objective(data, mu), start.clone(), STEPS).0)
        .find(|map| spread(map) > 0.1 * ETA)
        .unwrap_or(identity);
    km::cluster_mapped(&map, data, test, rng)
}

fn objective(data: &Training, mu: f64) -> impl Fn(&Matrix) -> (f64, Matrix) {
    let differences = data.differences();
    let (differences_t, unlabeled_t) = (differences.transpose(), data.unlabeled.transpose());
    let n = data.unlabeled.ncols();
    let weight = mu * data.pairs() as f64 / (n * (n - 1) / 2) as f64;
    move |map| {
        let mut value = LAMBDA * map.norm_squared();

        let mut pulls = map * &differences;
        for mut v in pulls.column_iter_mut() {
            let similar = Bernoulli::new(ETA - v.norm_squared());
            value -= similar.ln_p;
            v *= 1.0 - similar.p;
        }

        // Σ c_ij v vᵀ over pairs is X (diag(c·1) − c) Xᵀ, where c_ij is the slope in the distance.
        let mapped = map * &data.unlabeled;
        let mut laplacian = squared_distances(&mapped, &mapped);
        let mut degrees = vec![0.0; n];
        for j in 0..n {
            for i in 0..j {
                let z = ETA - laplacian[(i, j)];
                let Bernoulli { p, entropy, .. } = Bernoulli::new(z);
                value += weight * entropy;
                let c = weight * z * p * (1.0 - p);
                laplacian[(i, j)] = -c;
                degrees[i] += c;
                degrees[j] += c;
            }
        }
        laplacian.fill_lower_triangle_with_upper_triangle();
        laplacian.set_partial_diagonal(degrees.into_iter());

        let gradient = pulls * &differences_t + mapped * laplacian * &unlabeled_t + map * LAMBDA;
        (value, gradient * 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use super::*;

    #[test]
    fn the_objective_is_the_formula_and_descent_lowers_it() {
        let data = ROUND.training(12, &mut rng());
        let map = normal(3, 3, &mut rng()) * 0.2;
        let p = |x: &Matrix, i: usize, j: usize| {
            1.0 / (1.0 + ((&map * (x.column(i) - x.column(j))).norm_squared() - 1.0).exp())
        };
        let likelihood: f64 = (0..12)
            .map(|c| p(&data.members, 2 * c, 2 * c + 1).ln())
            .sum();
        let negentropy: f64 = (0..12)
            .flat_map(|j| (0..j).map(move |i| (i, j)))
            .map(|(i, j)| p(&data.unlabeled, i, j))
            .map(|p| p * p.ln() + (1.0 - p) * (1.0 - p).ln())
            .sum();
        let gain = likelihood + 10.0 * 12.0 / 66.0 * negentropy - (map.transpose() * &map).trace();

        let f = objective(&data, 10.0);
        approx::assert_relative_eq!(f(&map).0, -gain, max_relative = 1e-10);
        check_gradient(&f, &map);
        assert!(lbfgs::minimise(f, map, STEPS).1 < -gain);
    }
}
