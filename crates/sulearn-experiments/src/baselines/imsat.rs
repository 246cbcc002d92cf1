//! Linear IMSAT (Hu, Miyato, Tokui, Matsumoto and Sugiyama, 2017).
//!
//! A pair's other member stands in for the perturbed copy of a point. With p = sigmoid(w·x + b),
//! minimise
//!
//! ```text
//! mean_S ½[KL(p, p′) + KL(p′, p)]  +  λ (mean_U entropy(p) − entropy(mean_U p)).
//! ```

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{Bernoulli, Matrix, Training, lbfgs};

/// w = 0 has the value 0, and is a local minimum unless partners' scores can correlate by more
/// than 1 − λ/2. It clusters nothing, so we take the first λ that does better.
const LAMBDAS: [f64; 3] = [1.0, 2.0, 4.0];
const RESTARTS: usize = 5;
const STEPS: usize = 200;

pub fn cluster(data: &Training, test: &Matrix, rng: &mut ChaCha8Rng) -> Vec<bool> {
    let size = data.dim() + 1;
    let best_start = |&lambda: &f64| {
        let f = objective(data, lambda);
        let mut uniform = |_, _| rng.random_range(-1.0..1.0) / (size as f64).sqrt();
        (0..RESTARTS)
            .map(|_| lbfgs::minimise(&f, Matrix::from_fn(size, 1, &mut uniform), STEPS))
            .min_by(|a, b| a.1.total_cmp(&b.1))
    };
    let mut minima = LAMBDAS.iter().filter_map(best_start);
    let found = minima.find(|(_, value)| *value < -1e-3);
    let w = found.map_or(Matrix::zeros(size, 1), |(w, _)| w);
    let scores = with_constant(test).tr_mul(&w);
    scores.iter().map(|&z| z >= 0.0).collect()
}

fn with_constant(points: &Matrix) -> Matrix {
    points.clone().insert_row(points.nrows(), 1.0)
}

fn objective(data: &Training, lambda: f64) -> impl Fn(&Matrix) -> (f64, Matrix) {
    let points = with_constant(&data.points());
    let (n_s, n_u) = (data.pairs(), data.unlabeled.ncols());
    move |w| {
        let z = points.tr_mul(w);
        let q: Vec<Bernoulli> = z.iter().map(|&z| Bernoulli::new(z)).collect();
        let mut slopes = Matrix::zeros(z.len(), 1);
        let mut value = 0.0;

        // For Bernoulli variables, the two divergences add up to (p − p′)(z − z′).
        let weight = 0.5 / n_s as f64;
        for i in 0..2 * n_s {
            let (dp, dz) = (q[i].p - q[i ^ 1].p, z[i] - z[i ^ 1]);
            value += weight * dp * dz / 2.0;
            slopes[i] = weight * (dp + q[i].p * (1.0 - q[i].p) * dz);
        }

        let unlabeled = 2 * n_s..z.len();
        let mean = q[unlabeled.clone()].iter().map(|q| q.p).sum::<f64>() / n_u as f64;
        let mean = mean.clamp(1e-12, 1.0 - 1e-12);
        let mean_z = (mean / (1.0 - mean)).ln();
        value -= lambda * Bernoulli::new(mean_z).entropy;
        let weight = lambda / n_u as f64;
        for i in unlabeled {
            value += weight * q[i].entropy;
            slopes[i] = weight * q[i].p * (1.0 - q[i].p) * (mean_z - z[i]);
        }
        (value, &points * slopes)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use super::*;

    #[test]
    fn the_objective_is_the_formula_and_descent_lowers_it() {
        let data = ROUND.training(12, &mut rng());
        let w = normal(4, 1, &mut rng()) * 0.3;
        let probabilities = |x: &Matrix| -> Vec<f64> {
            let score = |i| (0..3).map(|k| w[k] * x[(k, i)]).sum::<f64>() + w[3];
            (0..x.ncols())
                .map(|i| 1.0 / (1.0 + (-score(i)).exp()))
                .collect()
        };
        let kl = |p: f64, q: f64| p * (p / q).ln() + (1.0 - p) * ((1.0 - p) / (1.0 - q)).ln();
        let (s, u) = (probabilities(&data.members), probabilities(&data.unlabeled));
        let within: f64 = s.chunks(2).map(|p| kl(p[0], p[1]) + kl(p[1], p[0])).sum();
        let mean = u.iter().sum::<f64>() / 12.0;
        let information = u.iter().map(|&p| kl(p, mean)).sum::<f64>() / 12.0;
        let expected = within / 24.0 - 2.0 * information;

        let f = objective(&data, 2.0);
        approx::assert_relative_eq!(f(&w).0, expected, max_relative = 1e-10);
        check_gradient(&f, &w);
        assert!(lbfgs::minimise(f, w, STEPS).1 < expected.min(0.0));
    }
}
