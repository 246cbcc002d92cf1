//! Constrained k-means (Wagstaff, Cardie, Rogers and Schrödl, 2001), with must-links only.
//!
//! Linked points move as a group. A group costs its size times the squared distance from its mean
//! to the centre, plus a constant. So this is k-means with each point at its group's mean, and the order
//! of the points does not matter.

use rand_chacha::ChaCha8Rng;

use super::{Matrix, Training, km::Centres};

pub fn cluster(data: &Training, test: &Matrix, rng: &mut ChaCha8Rng) -> Vec<bool> {
    Centres::fit(&pooled(&data.points(), &data.links()), rng).assign(test)
}

/// For each point, the mean of its group.
fn pooled(points: &Matrix, links: &[[usize; 2]]) -> Matrix {
    let groups = components(points.ncols(), links);
    let mean = |group: &usize| {
        let members = Vec::from_iter((0..groups.len()).filter(|&i| groups[i] == *group));
        points.select_columns(&members).column_mean()
    };
    Matrix::from_columns(&Vec::from_iter(groups.iter().map(mean)))
}

/// For each of `n` points, the one that stands for its group under the transitive closure of the links.
fn components(n: usize, links: &[[usize; 2]]) -> Vec<usize> {
    let mut groups: Vec<usize> = (0..n).collect();
    for link in links {
        let [kept, merged] = link.map(|i| groups[i]);
        let members = groups.iter_mut().filter(|group| **group == merged);
        members.for_each(|group| *group = kept);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use super::*;

    #[test]
    fn links_are_closed_transitively() {
        assert_eq!(components(6, &[[0, 2], [4, 5], [2, 5]]), [0, 1, 0, 3, 0, 0]);
    }

    #[test]
    fn links_overrule_the_cheapest_split() {
        // The corners of a 2.2 × 2 rectangle: k-means cuts the long sides, which the links forbid.
        let corners = Matrix::from_vec(2, 4, vec![0.0, 0.0, 2.2, 0.0, 0.0, 2.0, 2.2, 2.0]);
        let data = paired(&corners);
        let linked = cluster(&data, &corners, &mut rng());
        let free = super::super::km::cluster(&data, &corners, &mut rng());
        assert_eq!(agreement(&linked, &[true, true, false, false]), 1.0);
        assert_eq!(agreement(&free, &[true, false, true, false]), 1.0);
    }

    #[test]
    fn agrees_with_active_semi_supervised_clustering() {
        let case = fixture("cop-km");
        let means = pooled(&case.matrix("points"), &case.get::<Vec<_>>("links"));
        let labels = Centres::fit(&means, &mut rng()).assign(&means);
        assert_eq!(agreement(&labels, &case.get::<Vec<bool>>("labels")), 1.0);
    }
}
