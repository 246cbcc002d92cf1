//! Lloyd's k-means, from the greedy k-means++ seeds of Arthur and Vassilvitskii (2007).

use std::iter::zip;

use crate::linalg::{Matrix, best, first_greatest, squared_norm};
use crate::statistics::{Rng, normalised, pick, spread};
use crate::tuning::{ENOUGH, WARM_UP};

pub(crate) struct Clustering {
    pub classes: Vec<u8>,
    /// The sum of the squared distances to the centres.
    pub cost: f64,
}

/// One run. The points with a `known` label seed its cluster.
///
/// k-means favours clusters of one size. If they may be `uneven`, each point x then goes to the cluster of the greatest
/// x·mean·√size, which is the rounding of S2CAG (Lin and others). That needs points of unit length.
pub(super) fn k_means(
    points: &Matrix,
    k: usize,
    known: &[Option<u8>],
    uneven: bool,
    rng: &mut Rng,
) -> Clustering {
    if points.values().is_empty() {
        let classes = (0..points.rows()).map(|i| (i % k) as u8).collect();
        return Clustering { classes, cost: 0.0 };
    }
    let few: Vec<usize> = spread(points.rows(), ENOUGH).collect();
    let few = Matrix::from_fn(few.len(), points.columns(), |i, j| points[(few[i], j)]);
    let mut centres = Matrix::zeros(k, points.columns());
    let mut sizes = recentre(&mut centres, points, known.iter().copied());
    centres = seeds(&few, centres, &sizes, rng);
    for by_size in [false, true].into_iter().take(1 + usize::from(uneven)) {
        let mut before = f64::INFINITY;
        for _ in 0..WARM_UP {
            let found = assign(&few, &centres, by_size.then_some(&sizes));
            sizes = recentre(&mut centres, &few, found.classes.into_iter().map(Some));
            let tolerance = if by_size { 1e-5 } else { 1e-3 };
            if (before - found.cost).abs() < tolerance * found.cost {
                break;
            }
            before = found.cost;
        }
    }
    assign(points, &centres, uneven.then_some(&sizes))
}

/// Fills in the `centres` whose `sizes` are 0. Each is the best of a few points, drawn by squared distance.
fn seeds(points: &Matrix, mut centres: Matrix, sizes: &[f64], rng: &mut Rng) -> Matrix {
    let squares: Vec<f64> = points.each_row().map(squared_norm).collect();
    let closer = |distances: &[f64], centre: &[f64]| {
        let products = points.product(&Matrix::new(centre.len(), 1, centre.to_vec()));
        let square = squared_norm(centre);
        let own = zip(products.values(), &squares).map(|(dot, own)| own - 2.0 * dot + square);
        Vec::from_iter(zip(own, distances).map(|(own, least)| least.min(own.max(0.0))))
    };
    let mut distances = vec![1e100; points.rows()];
    for c in (0..sizes.len()).filter(|&c| sizes[c] > 0.0) {
        distances = closer(&distances, centres.row(c));
    }
    for c in (0..sizes.len()).filter(|&c| sizes[c] == 0.0) {
        let chances = normalised(distances.clone());
        let tried = (0..2 + sizes.len().ilog2()).map(|_| points.row(pick(&chances, rng)));
        let tried = tried.map(|point| (point, closer(&distances, point)));
        let (point, reduced) = best(tried.collect(), |own| -own.1.iter().sum::<f64>());
        centres.row_mut(c).copy_from_slice(point);
        distances = reduced;
    }
    centres
}

/// Puts each point with its nearest centre or, given the clusters' `sizes`, with the one that draws it most.
fn assign(points: &Matrix, centres: &Matrix, sizes: Option<&Vec<f64>>) -> Clustering {
    let halves = Vec::from_iter(centres.each_row().map(|own| squared_norm(own) / 2.0));
    let lines: Vec<[f64; 2]> = match sizes {
        Some(sizes) => sizes.iter().map(|size| [size.sqrt(), 0.0]).collect(),
        None => halves.iter().map(|half| [1.0, -half]).collect(),
    };
    let products = points.product_with_transpose(centres);
    let mut cost = squared_norm(points.values());
    let class = |i: usize| {
        let pulls = products.row(i).iter().zip(&lines);
        let c = first_greatest(pulls.map(|(product, [slope, height])| product * slope + height));
        cost -= 2.0 * (products[(i, c)] - halves[c]);
        c as u8
    };
    let classes = (0..points.rows()).map(class).collect();
    Clustering { classes, cost }
}

/// Moves each centre that has points to their mean, and returns how many each has.
fn recentre(
    centres: &mut Matrix,
    points: &Matrix,
    of: impl Iterator<Item = Option<u8>>,
) -> Vec<f64> {
    let mut sizes = vec![0.0; centres.rows()];
    for (point, c) in zip(points.each_row(), of).filter_map(|(x, c)| Some((x, c? as usize))) {
        sizes[c] += 1.0;
        let part = 1.0 / sizes[c];
        zip(centres.row_mut(c), point).for_each(|(mean, x)| *mean += part * (x - *mean));
    }
    sizes
}

#[test]
fn separate_clumps_are_found_and_known_points_number_them() {
    let points = Matrix::from_fn(90, 2, |i, j| {
        [[0.0, 0.0], [9.0, 0.0], [0.0, 9.0]][i % 3][j] + ((i * (j + 2)) as f64).sin()
    });
    let rng = &mut crate::testing::rng();
    let found = k_means(&points, 3, &[Some(2), Some(0)], false, rng);
    assert_eq!(found.classes, [2, 0, 1].repeat(30));
}
