//! Least-squares mutual information between points and their cluster labels, for 3SMIC's choices.
//!
//! The ratio r(x, y) = p(x, y) / (p(x) p(y)) is fitted by Gaussian kernels at the centres of label y.
//! Then SMI ≈ E_{p(x,y)} r − ½ E_{p(x)p(y)} r² − ½, which is ½ for two clusters that x determines.

use nalgebra::DVector;

use super::{Matrix, positive_quantile};

const CENTRES: usize = 100;
/// Squared kernel widths, as multiples of the median squared distance.
const WIDTHS: [f64; 3] = [1.0 / 16.0, 0.25, 1.0];
const RIDGES: [f64; 3] = [1e-5, 1e-3, 1e-1];

pub struct Lsmi {
    centres: Vec<usize>,
    /// The points that fit, and those that score.
    halves: [Vec<usize>; 2],
    /// For each width and half: the kernel, centres by points, and the mean of k·kᵀ.
    kernels: [[(Matrix, Matrix); 2]; WIDTHS.len()],
}

impl Lsmi {
    /// From the squared distances between all points.
    pub fn new(distances: &Matrix) -> Self {
        let n = distances.ncols();
        let centres: Vec<usize> = (0..n).step_by(n.div_ceil(CENTRES)).collect();
        let to_centres = distances.select_rows(&centres);
        let median = positive_quantile(&to_centres, 0.5);
        // Two at a time, so that a pair stays whole.
        let halves = [0, 1].map(|side| Vec::from_iter((0..n).filter(|i| i / 2 % 2 == side)));
        let kernel = |width: f64, points: &[usize]| {
            let distances = to_centres.select_columns(points);
            let kernel = distances.map(|d| (-d / (2.0 * width * median)).exp());
            let gram = &kernel * kernel.transpose() / points.len() as f64;
            (kernel, gram)
        };
        Self {
            kernels: WIDTHS.map(|width| halves.each_ref().map(|half| kernel(width, half))),
            centres,
            halves,
        }
    }

    /// The best held-out estimate over the widths and ridges.
    pub fn estimate(&self, labels: &[bool]) -> f64 {
        let mut totals = [[-0.5; RIDGES.len()]; WIDTHS.len()];
        for label in [false, true] {
            let is_own = |&l: &usize| labels[self.centres[l]] == label;
            let own = Vec::from_iter((0..self.centres.len()).filter(is_own));
            for (totals, kernels) in totals.iter_mut().zip(&self.kernels) {
                // H = p(y) E[k kᵀ] and h = E[k · 1(y)], for the kernels k at this label's centres.
                let [(big_h, h), (held_big_h, held_h)] = [0, 1].map(|side| {
                    let (kernel, gram) = &kernels[side];
                    let half = &self.halves[side];
                    let mass =
                        |i: usize, _| f64::from(labels[half[i]] == label) / half.len() as f64;
                    let mass = DVector::from_fn(half.len(), mass);
                    let big_h = gram.select_rows(&own).select_columns(&own) * mass.sum();
                    (big_h, (kernel * mass).select_rows(&own))
                });
                for (total, ridge) in totals.iter_mut().zip(RIDGES) {
                    let ridged = &big_h + Matrix::identity(own.len(), own.len()) * ridge;
                    let theta = ridged.cholesky().expect("a ridged Gram matrix").solve(&h);
                    *total += theta.dot(&held_h) - 0.5 * theta.dot(&(&held_big_h * &theta));
                }
            }
        }
        totals.into_iter().flatten().fold(f64::MIN, f64::max)
    }
}

#[test]
fn is_a_half_for_separate_clusters_and_zero_for_arbitrary_labels() {
    use super::testing::{ROUND, rng};
    use rand::RngExt;

    let mut rng = rng();
    let (points, labels) = ROUND.labeled(300, &mut rng);
    let lsmi = Lsmi::new(&super::squared_distances(&points, &points));
    let arbitrary: Vec<bool> = labels.iter().map(|_| rng.random()).collect();
    assert!((lsmi.estimate(&labels) - 0.5).abs() < 0.05);
    assert!(lsmi.estimate(&arbitrary).abs() < 0.05);
    assert!(lsmi.estimate(&vec![true; 300]).abs() < 0.05);
}
