//! The greatest of some values, and the best matching of rows to columns.

use super::Matrix;

pub fn first_greatest(values: impl IntoIterator<Item = f64>) -> usize {
    let better = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    let places = values.into_iter().enumerate();
    places.fold((0, f64::NEG_INFINITY), better).0
}

/// For each row of the square matrix `worth`, a column of its own, such that the total is greatest.
/// A worth that is not finite counts as 0.
pub fn matching(worth: &Matrix) -> Vec<usize> {
    let (k, finite) = (worth.rows(), |&x: &f64| if x.is_finite() { x } else { 0.0 });
    let found = lsap::solve(k, k, &worth.values().iter().map(finite).collect(), true);
    found.map_or_else(|_| (0..k).collect(), |(_, columns)| columns)
}

/// The matching of `k` rows of `k` values. It is for `sulearn-table`, and no part of the interface.
#[doc(hidden)]
pub fn best_matching(k: usize, worth: Vec<f64>) -> Vec<usize> {
    matching(&Matrix::new(k, k, worth))
}

pub fn inverse(order: &[usize]) -> Vec<usize> {
    let mut inverse = vec![0; order.len()];
    (0..order.len()).for_each(|k| inverse[order[k]] = k);
    inverse
}

/// The first item of the greatest worth. There must be one.
pub fn best<T>(mut items: Vec<T>, worth: impl Fn(&T) -> f64) -> T {
    items.swap_remove(first_greatest(items.iter().map(worth)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_matching_is_the_best_of_all_orders() {
        for phase in 1..40 {
            let worth = Matrix::from_fn(4, 4, |i, j| {
                ((phase * (7 * i * i + 3 * j + i * j + 1)) as f64).sin()
            });
            let total = |order: &[usize]| (0..4).map(|i| worth[(i, order[i])]).sum::<f64>();
            let orders = (0..256).map(|code| [0, 2, 4, 6].map(|shift| code >> shift & 3));
            let orders = orders.filter(|order| (0..4).all(|j| order.contains(&j)));
            let best = orders.map(|order| total(&order)).fold(f64::MIN, f64::max);
            assert!((total(&matching(&worth)) - best).abs() < 1e-12);
        }
    }
}
