//! 3SMIC (Calandriello, Niu and Sugiyama, 2014): semi-supervised information-maximisation clustering.
//!
//! K is the locally scaled Gaussian kernel on each point's t nearest neighbours, with 1 at the
//! must-links. M marks the must-links and the diagonal. The two leading eigenvectors of
//! K[(I + γM)² + I]K, cut to their positive parts, are the clusters' unnormalised posteriors.
//! t and γ maximise the mutual information less the share of broken links.

use nalgebra::DVector;
use rand_chacha::ChaCha8Rng;

use super::{Matrix, Training, eigen, lsmi::Lsmi, nth, squared_distances};

const NEIGHBOURS: [usize; 3] = [4, 7, 10];
const GAMMAS: [f64; 3] = [0.01, 1.0, 100.0];

pub fn cluster(data: &Training, test: &Matrix, rng: &mut ChaCha8Rng) -> Vec<bool> {
    let (points, links) = (data.points(), data.links());
    let distances = squared_distances(&points, &points);
    let lsmi = Lsmi::new(&distances);
    let graphs = NEIGHBOURS.map(|t| Graph::new(&distances, t, &links));
    let (_, graph, posteriors) = (graphs.iter())
        .flat_map(|graph| GAMMAS.map(|gamma| (graph, gamma)))
        .map(|(graph, gamma)| {
            let posteriors = graph.posteriors(gamma, rng);
            let labels = larger(&posteriors);
            let broken = links.iter().filter(|&&[i, j]| labels[i] != labels[j]);
            let merit = lsmi.estimate(&labels) - broken.count() as f64 / links.len() as f64;
            (merit, graph, posteriors)
        })
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .expect("there is at least one setting");

    // Unseen points follow through the kernel, each posterior rescaled to its size on the graph.
    let to_test = neighbourhoods(&squared_distances(&points, test), graph.t, &graph.scales);
    let growth = |p: &DVector<f64>| p.norm() / multiply(&graph.kernel, p).norm();
    larger(&posteriors.map(|p| multiply(&to_test, &p) * growth(&p)))
}

/// The entries of each row that are not zero.
type Sparse = Vec<Vec<(usize, f64)>>;

struct Graph<'a> {
    t: usize,
    /// Each point's squared distance to its t-th neighbour.
    scales: Vec<f64>,
    kernel: Sparse,
    links: &'a [[usize; 2]],
}

impl<'a> Graph<'a> {
    fn new(distances: &Matrix, t: usize, links: &'a [[usize; 2]]) -> Self {
        // A point is its own nearest neighbour, so it takes t + 1 to count t others.
        let scales = Vec::from_iter(distances.column_iter().map(|d| nth(d.as_slice(), t)));
        let mut kernel = neighbourhoods(distances, t + 1, &scales);
        for (i, j) in links.iter().flat_map(|&[i, j]| [(i, j), (j, i)]) {
            kernel[i].retain(|entry| entry.0 != j);
            kernel[i].push((j, 1.0));
        }
        Self {
            t,
            scales,
            kernel,
            links,
        }
    }

    fn eigenvectors(&self, gamma: f64, rng: &mut ChaCha8Rng) -> [DVector<f64>; 2] {
        let boost = |x: &DVector<f64>| {
            let mut y = x * (1.0 + gamma);
            for &[i, j] in self.links {
                y[i] += gamma * x[j];
                y[j] += gamma * x[i];
            }
            y
        };
        let apply = |x: &DVector<f64>| {
            let kx = multiply(&self.kernel, x);
            multiply(&self.kernel, &(boost(&boost(&kx)) + kx))
        };
        eigen::top_two(&apply, self.kernel.len(), rng)
    }

    /// The eigenvectors with positive sums, scaled so that their positive parts sum to 1.
    fn posteriors(&self, gamma: f64, rng: &mut ChaCha8Rng) -> [DVector<f64>; 2] {
        self.eigenvectors(gamma, rng).map(|phi| {
            let phi = &phi * phi.sum().signum();
            &phi / phi.map(|x| x.max(0.0)).sum()
        })
    }
}

/// The kernel from each column's point to those rows' points that are among its `count` nearest, or
/// that have it within their own `scales`.
fn neighbourhoods(distances: &Matrix, count: usize, scales: &[f64]) -> Sparse {
    let row = |distances: &[f64]| {
        let own = nth(distances, count - 1);
        (distances.iter().zip(scales).enumerate())
            .filter(|&(_, (&d, &scale))| d <= own.max(scale) * (1.0 + 1e-9))
            .map(|(j, (&d, &scale))| match d {
                // Copies of one point can have a scale of zero.
                0.0 => (j, 1.0),
                _ => (j, (-d / (2.0 * (own * scale).sqrt())).exp()),
            })
            .collect()
    };
    distances.column_iter().map(|d| row(d.as_slice())).collect()
}

fn multiply(matrix: &Sparse, x: &DVector<f64>) -> DVector<f64> {
    let entry = |i: usize, _| matrix[i].iter().map(|&(j, value)| value * x[j]).sum();
    DVector::from_fn(matrix.len(), entry)
}

fn larger([first, second]: &[DVector<f64>; 2]) -> Vec<bool> {
    let both = first.iter().zip(second);
    both.map(|(a, &b)| b > a.max(0.0)).collect()
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use super::*;

    #[test]
    fn the_sparse_eigenvectors_are_those_of_the_dense_formula() {
        let data = ROUND.training(30, &mut rng());
        let (x, links, n, t, gamma) = (data.points(), data.links(), 90, 4, 0.7);
        let distance = |i: usize, j: usize| (x.column(i) - x.column(j)).norm();
        let sigma = |i: usize| {
            let mut others: Vec<f64> = (0..n).filter(|&j| j != i).map(|j| distance(i, j)).collect();
            others.sort_by(f64::total_cmp);
            others[t - 1]
        };
        let sigma: Vec<f64> = (0..n).map(sigma).collect();
        let m = Matrix::from_fn(n, n, |i, j| {
            f64::from(i == j || links.contains(&[i.min(j), i.max(j)]))
        });
        let k = Matrix::from_fn(n, n, |i, j| {
            let near = distance(i, j) <= sigma[i].max(sigma[j]);
            let gaussian = (-distance(i, j).powi(2) / (2.0 * sigma[i] * sigma[j])).exp();
            m[(i, j)].max(f64::from(near) * gaussian)
        });
        let identity = Matrix::identity(n, n);
        let boost = &identity + m * gamma;
        let expected = eigen::top_eigenvectors(&k * (&boost * &boost + identity) * &k);

        let ours =
            Graph::new(&squared_distances(&x, &x), t, &links).eigenvectors(gamma, &mut rng());
        for (ours, expected) in ours.iter().zip(expected) {
            approx::assert_relative_eq!(ours.dot(&expected).abs(), 1.0, epsilon = 1e-9);
        }
    }
}
