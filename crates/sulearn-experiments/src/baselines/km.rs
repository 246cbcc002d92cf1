//! k-means on the unlabeled points: Lloyd's iteration from the best of several k-means++ starts.

use nalgebra::DVector;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, weighted::WeightedIndex};

use super::{Matrix, Training};

const RESTARTS: usize = 10;
const MAX_SWEEPS: usize = 300;

pub fn cluster(data: &Training, test: &Matrix, rng: &mut ChaCha8Rng) -> Vec<bool> {
    Centres::fit(&data.unlabeled, rng).assign(test)
}

/// k-means after the linear map that a metric learner has found.
pub(super) fn cluster_mapped(
    map: &Matrix,
    data: &Training,
    test: &Matrix,
    rng: &mut ChaCha8Rng,
) -> Vec<bool> {
    Centres::fit(&(map * &data.unlabeled), rng).assign(&(map * test))
}

pub(super) struct Centres([DVector<f64>; 2]);

impl Centres {
    pub fn fit(points: &Matrix, rng: &mut ChaCha8Rng) -> Self {
        let runs = (0..RESTARTS).map(|_| Self::seed(points, rng).refine(points));
        let runs = runs.map(|centres| (centres.inertia(points), centres));
        let best = runs.min_by(|a, b| a.0.total_cmp(&b.0));
        best.expect("there is at least one start").1
    }

    /// Whether each point is nearer to the second centre.
    pub fn assign(&self, points: &Matrix) -> Vec<bool> {
        let [a, b] = &self.0;
        let threshold = (b.norm_squared() - a.norm_squared()) / 2.0;
        let scores = points.tr_mul(&(b - a));
        scores.iter().map(|&z| z > threshold).collect()
    }

    fn seed(points: &Matrix, rng: &mut ChaCha8Rng) -> Self {
        // The chances are all zero when the points coincide, and then any point will do.
        let mut pick = |chances: Vec<f64>| {
            let index = WeightedIndex::new(chances).map_or(0, |choice| choice.sample(rng));
            points.column(index).into_owned()
        };
        let first = pick(vec![1.0; points.ncols()]);
        let distances = points.column_iter().map(|x| (x - &first).norm_squared());
        let second = pick(distances.collect());
        Self([first, second])
    }

    fn refine(mut self, points: &Matrix) -> Self {
        let mut labels = Vec::new();
        for _ in 0..MAX_SWEEPS {
            let next = self.assign(points);
            if next == labels {
                break;
            }
            labels = next;
            for (centre, side) in self.0.iter_mut().zip([false, true]) {
                let held = DVector::from_fn(labels.len(), |i, _| f64::from(labels[i] == side));
                if held.sum() > 0.0 {
                    *centre = points * &held / held.sum();
                }
            }
        }
        self
    }

    fn inertia(&self, points: &Matrix) -> f64 {
        (points.column_iter().zip(self.assign(points)))
            .map(|(x, side)| (x - &self.0[usize::from(side)]).norm_squared())
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use super::*;

    #[test]
    fn lloyds_iteration_lowers_the_inertia() {
        let points = fixture("km").matrix("points");
        let start = Centres::seed(&points, &mut rng());
        let before = start.inertia(&points);
        assert!(start.refine(&points).inertia(&points) < before);
    }

    #[test]
    fn agrees_with_scikit_learn() {
        let case = fixture("km");
        let points = case.matrix("points");
        let centres = Centres::fit(&points, &mut rng());
        let inertia = centres.inertia(&points);
        approx::assert_relative_eq!(inertia, case.get("inertia"), max_relative = 1e-10);
        let labels: Vec<bool> = case.get("labels");
        assert_eq!(agreement(&centres.assign(&points), &labels), 1.0);
    }
}
