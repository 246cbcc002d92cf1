//! Random draws, and the few distributions that intervals and checks need.

use std::collections::HashMap;
use std::hash::Hash;

use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, Gamma, StandardNormal};
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};

use crate::data::shuffle::mix;
use crate::linalg::{Matrix, multiply};

/// A generator whose output is the same on every platform.
pub(crate) type Rng = rand::rngs::Xoshiro256PlusPlus;

/// The generator of one task. Each has its own, so that results do not depend on the threads.
pub(crate) fn generator(seed: u64, task: &str, number: usize) -> Rng {
    let name = task
        .bytes()
        .fold(mix(seed), |key, byte| mix(key ^ u64::from(byte)));
    Rng::seed_from_u64(name ^ mix(number as u64))
}

pub(crate) fn normal(rng: &mut Rng) -> f64 {
    StandardNormal.sample(rng)
}

/// A draw of rate 1, which is never 0.
pub(crate) fn gamma(shape: f64, rng: &mut Rng) -> f64 {
    let drawn = Gamma::new(shape, 1.0).map_or(0.0, |gamma| gamma.sample(rng));
    drawn.max(1e-12)
}

pub(crate) fn dirichlet(shapes: impl Iterator<Item = f64>, rng: &mut Rng) -> Vec<f64> {
    normalised(shapes.map(|shape| gamma(shape, rng)))
}

/// A matrix of standard normal draws.
pub(crate) fn normals(rows: usize, columns: usize, rng: &mut Rng) -> Matrix {
    Matrix::zeros(rows, columns).map(|_| normal(rng))
}

/// Divides by the sum, and returns it.
#[inline(always)]
pub(crate) fn normalise(weights: &mut [f64]) -> f64 {
    let total: f64 = weights.iter().sum();
    let scale = 1.0 / total.max(f64::MIN_POSITIVE);
    weights.iter_mut().for_each(|weight| *weight *= scale);
    total
}

pub(crate) fn normalised(weights: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut weights = Vec::from_iter(weights);
    normalise(&mut weights);
    weights
}

/// Multiplies each class's odds by a factor.
#[inline(always)]
pub(crate) fn tilt(probabilities: &mut [f64], factors: &[f64]) {
    multiply(probabilities, factors);
    normalise(probabilities);
}

#[inline(always)]
pub(crate) fn greatest(values: &[f64]) -> f64 {
    let greater = |top, &x: &f64| if x > top { x } else { top };
    values.iter().fold(f64::MIN, greater)
}

/// y += a·x, for rows so short that choosing vector instructions would cost more than it saves.
#[inline(always)]
pub(crate) fn add_short(y: &mut [f64], a: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x);
}

/// Turns log-weights into probabilities.
#[inline(always)]
pub(crate) fn softmax(logs: &mut [f64]) {
    let top = greatest(logs);
    for x in logs.iter_mut() {
        // The exponential is most of a sweep's cost, and these two cases are most of its calls.
        *x = match *x - top {
            0.0 => 1.0,
            ..-30.0 => 0.0,
            below => below.exp(),
        };
    }
    normalise(logs);
}

/// One draw from these probabilities.
#[inline(always)]
pub(crate) fn pick(probabilities: &[f64], rng: &mut Rng) -> usize {
    pick_by(probabilities, rng.random())
}

/// A class for each row of `k` probabilities.
pub(crate) fn pick_each(probabilities: &[f64], k: usize, rng: &mut Rng) -> Vec<u8> {
    let rows = probabilities.chunks_exact(k);
    rows.map(|row| pick(row, rng) as u8).collect()
}

/// The draw that a uniform number from 0 to 1 gives.
#[inline(always)]
pub(crate) fn pick_by(probabilities: &[f64], mut left: f64) -> usize {
    let mut passed = 0;
    for p in &probabilities[..probabilities.len() - 1] {
        left -= p;
        passed += usize::from(left >= 0.0);
    }
    passed
}

/// The mean, which is 0 of nothing.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        (values.into_iter()).fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    sum / f64::max(count, 1.0)
}

/// The unbiased sample variance.
pub(crate) fn variance(values: impl IntoIterator<Item = f64> + Clone) -> f64 {
    let (centre, count) = (mean(values.clone()), values.clone().into_iter().count());
    let squares = values.into_iter().map(|x| (x - centre).powi(2));
    squares.sum::<f64>() / (count.max(2) - 1) as f64
}

/// How many of the `classes` are each of `k`, with the `prior` count added.
pub(crate) fn counts(classes: &[u8], k: usize, prior: f64) -> Vec<f64> {
    let mut counts = vec![0_u32; k];
    classes.iter().for_each(|&own| counts[own as usize] += 1);
    counts.iter().map(|&n| f64::from(n) + prior).collect()
}

/// Calls each class c `names[c]`.
pub(crate) fn rename(classes: &mut [u8], names: &[usize]) {
    for class in classes {
        *class = names[*class as usize] as u8;
    }
}

/// Takes from each row of `values` the mean of the rows with its `level`.
pub(crate) fn remove_means(values: &mut Matrix, level: impl Fn(usize) -> usize, levels: usize) {
    let (mut sums, mut sizes) = (Matrix::zeros(levels, values.columns()), vec![0.0; levels]);
    for (i, row) in values.each_row().enumerate() {
        sizes[level(i)] += 1.0;
        add_short(sums.row_mut(level(i)), 1.0, row);
    }
    for (i, row) in values.each_row_mut().enumerate() {
        add_short(row, -1.0 / sizes[level(i)], sums.row(level(i)));
    }
}

/// The |z| that any of `tests` passes by chance with at most this probability (Bonferroni).
pub(crate) fn threshold(chance: f64, tests: usize) -> f64 {
    -Normal::standard().inverse_cdf(chance / (2 * tests.max(1)) as f64)
}

/// The quantile of Student's t that leaves 2.5% above it.
pub(crate) fn student(freedom: usize) -> f64 {
    StudentsT::new(0.0, 1.0, freedom.clamp(1, 10_000) as f64)
        .map_or(f64::INFINITY, |t| t.inverse_cdf(0.975))
}

/// Wilson's (1927) interval for a proportion `found` in `size` draws, at the quantile `t`.
pub(crate) fn wilson(found: f64, size: f64, t: f64) -> [f64; 2] {
    let pull = t * t / size;
    let reach = (pull * (found * (1.0 - found)).max(0.0) + pull * pull / 4.0).sqrt();
    [-reach, reach].map(|reach| ((found + pull / 2.0 + reach) / (1.0 + pull)).clamp(0.0, 1.0))
}

/// P(X ≤ successes), where X is binomial.
pub(crate) fn binomial_cdf(successes: usize, trials: usize, chance: f64) -> f64 {
    Binomial::new(chance.clamp(0.0, 1.0), trials as u64).map_or(1.0, |x| x.cdf(successes as u64))
}

/// Σ x/√Σ x², which is about standard normal if the x are uncorrelated with mean 0, whatever their tails.
pub(crate) fn self_normalised(terms: impl IntoIterator<Item = f64>) -> f64 {
    let add = |(sum, squares), x| (sum + x, squares + x * x);
    match terms.into_iter().fold((0.0, 0.0), add) {
        (sum, squares @ 1e-20..) => sum / f64::sqrt(squares),
        _ => 0.0,
    }
}

/// Each value's band, from 0, among about `count` of equal size. Ties stay whole.
pub(crate) fn bands(values: &[f64], count: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let ties = || order.chunk_by(|&a, &b| values[a] == values[b]);
    let (is_few, mut bands, mut passed) = (ties().count() <= count, vec![0; values.len()], 0);
    for (rank, tied) in ties().enumerate() {
        let middle = (2 * passed + tied.len()) * count / (2 * values.len());
        let band = if is_few { rank } else { middle };
        tied.iter().for_each(|&i| bands[i] = band);
        passed += tied.len();
    }
    bands
}

/// Numbers the distinct `keys` from 0, as they come. Also returns how many there are.
pub(crate) fn numbered<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> (Vec<usize>, usize) {
    let mut seen = HashMap::new();
    let number = |key| {
        let next = seen.len();
        *seen.entry(key).or_insert(next)
    };
    (keys.map(number).collect(), seen.len())
}

/// The items at these `places`.
pub(crate) fn gather<T: Clone>(items: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&at| items[at].clone()).collect()
}

/// At most `most` of the items, evenly spread.
pub(crate) fn some_of<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> + Clone {
    spread(items.len(), most).map(|at| &items[at])
}

/// At most `most` of the numbers below `count`, evenly spread.
pub(crate) fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count.min(most)).map(move |at| at * count / count.min(most))
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn values_match_tables_and_closed_forms() {
        assert_abs_diff_eq!(threshold(0.05, 5), 2.5758, epsilon = 1e-4);
        assert_abs_diff_eq!(student(1), 12.706, epsilon = 1e-3);
        assert_abs_diff_eq!(student(10), 2.228, epsilon = 1e-3);
        // With no success in n trials, Wilson's upper end is z²/(n + z²).
        assert_abs_diff_eq!(wilson(0.0, 20.0, 2.0)[1], 4.0 / 24.0, epsilon = 1e-12);
        assert_abs_diff_eq!(binomial_cdf(1, 4, 0.5), 5.0 / 16.0, epsilon = 1e-12);
    }

    #[test]
    fn bands_keep_ties_whole_and_give_few_values_one_each() {
        let of = |values: [u8; 6], count| bands(&values.map(f64::from), count);
        assert_eq!(of([5, 1, 1, 1, 9, 7], 2), [1, 0, 0, 0, 1, 1]);
        assert_eq!(of([1, 1, 1, 1, 2, 3], 3), [0, 0, 0, 0, 1, 2]);
    }
}
