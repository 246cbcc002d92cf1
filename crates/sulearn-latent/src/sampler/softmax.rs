//! The classes given the columns: η = ε + (1 − Σε)·softmax(W·z), and the log-likelihood of drawn classes under it.

use std::array::from_fn;

use sulearn_core::model::Classes;

use super::Draw;
use crate::linalg::{Matrix, vectorised};
use crate::model::{LANES, Lanes, Tiles};
use crate::statistics::{gather, mean};

/// The mark of someone who has no say in W.
pub(super) const UNMARKED: u8 = u8::MAX;

#[derive(Debug, Clone, Default)]
pub(crate) struct Softmax {
    /// One row for each class, and they sum to 0. Two classes have one row: the log-odds of the first.
    pub weights: Matrix,
    /// ε: people whose answers do not follow their class.
    pub floor: Vec<f64>,
}

impl Softmax {
    pub fn flat(k: usize, dim: usize) -> Self {
        Self {
            weights: Matrix::zeros(Classes(k).width(), dim),
            floor: vec![0.01 / k as f64; k],
        }
    }

    /// The mean of several draws.
    pub fn mean(draws: &[&Draw]) -> Self {
        let (first, all) = (&draws[0].softmax, || draws.iter().map(|draw| &draw.softmax));
        let weight = |i, j| mean(all().map(|own| own.weights[(i, j)]));
        let floor = |class| mean(all().map(|own| own.floor[class]));
        Self {
            weights: Matrix::from_fn(first.weights.rows(), first.weights.columns(), weight),
            floor: (0..first.floor.len()).map(floor).collect(),
        }
    }

    /// 1 − Σε.
    pub fn logistic_part(&self) -> f64 {
        1.0 - self.floor.iter().sum::<f64>()
    }

    /// Numbers the classes so that class c is the one that was `order[c]`.
    pub fn renumber(&mut self, order: &[usize]) {
        (self.weights, self.floor) = (reordered(&self.weights, order), gather(&self.floor, order));
    }

    /// Calls `visit` with each tile of the first `people`, its number, and its softmax(W·z) class after class.
    #[inline(always)]
    pub(super) fn for_each_tile(
        &self,
        tiles: &Tiles,
        people: usize,
        mut visit: impl FnMut(usize, &[Lanes], &mut [Lanes]),
    ) {
        let weights: Vec<f32> = self.weights.values().iter().map(|&w| w as f32).collect();
        let mut values = vec![[0.0; LANES]; self.floor.len()];
        vectorised(
            #[inline(always)]
            || {
                for (at, tile) in tiles.first(people).enumerate() {
                    let (scores, reference) = values.split_at_mut(self.weights.rows());
                    Tiles::scores(tile, &weights, scores);
                    reference.fill([0.0; LANES]);
                    softmax(&mut values);
                    visit(at, tile, &mut values);
                }
            },
        );
    }

    /// Writes η for as many people as `eta` has room for, person after person.
    pub fn probabilities(&self, tiles: &Tiles, eta: &mut [f64]) {
        let (k, keep) = (self.floor.len(), self.logistic_part());
        self.for_each_tile(
            tiles,
            eta.len() / k,
            #[inline(always)]
            |at, _, softmax| {
                for (class, (own, floor)) in softmax.iter().zip(&self.floor).enumerate() {
                    for (eta, &own) in eta[at * LANES * k..].chunks_exact_mut(k).zip(own) {
                        eta[class] = floor + keep * f64::from(own);
                    }
                }
            },
        );
    }

    /// η for the first `people`, a row for each.
    pub fn of_first(&self, tiles: &Tiles, people: usize) -> Matrix {
        let mut eta = vec![0.0; people * self.floor.len()];
        self.probabilities(tiles, &mut eta);
        Matrix::new(people, self.floor.len(), eta)
    }

    /// Σ ln η(y) and its gradient in W. `marks` holds each tile's classes y.
    pub fn log_likelihood(&self, tiles: &Tiles, marks: &[[u8; LANES]]) -> (f64, Matrix) {
        let keep = self.logistic_part() as f32;
        let mut sums = vec![0.0; self.weights.values().len()];
        let mut value = 0.0;
        self.for_each_tile(
            tiles,
            marks.len() * LANES,
            #[inline(always)]
            |at, tile, softmax| {
                let marks = &marks[at];
                // Someone with no mark has η = 1, and no part in the gradient.
                let (mut part, mut eta) = ([0.0; LANES], [1.0; LANES]);
                for ((own, &floor), class) in softmax.iter().zip(&self.floor).zip(0..) {
                    for lane in 0..LANES {
                        let (is_theirs, share) = (marks[lane] == class, keep * own[lane]);
                        part[lane] = if is_theirs { share } else { part[lane] };
                        let whole = floor as f32 + share;
                        eta[lane] = if is_theirs { whole } else { eta[lane] };
                    }
                }
                value += sum_of_logs(&eta);
                let part: Lanes = from_fn(|lane| part[lane] / eta[lane]);
                let slopes = &mut softmax[..self.weights.rows()];
                for (own, class) in slopes.iter_mut().zip(0..) {
                    for lane in 0..LANES {
                        own[lane] = part[lane] * (f32::from(marks[lane] == class) - own[lane]);
                    }
                }
                Tiles::add(tile, slopes, &mut sums);
            },
        );
        (value, widened(&sums, tiles.dim))
    }

    /// The information about one row of W in the marked people, as if the classes shared it equally.
    pub fn information(&self, tiles: &Tiles, marks: &[[u8; LANES]]) -> Matrix {
        let divisor = (self.floor.len() - 1).max(2) as f32;
        let mut sums = vec![0.0; tiles.dim * tiles.dim];
        let mut weighted = vec![[0.0; LANES]; tiles.dim];
        self.for_each_tile(
            tiles,
            marks.len() * LANES,
            #[inline(always)]
            |at, tile, softmax| {
                let spread: Lanes = from_fn(|lane| {
                    let squares: f32 = softmax.iter().map(|own| own[lane] * own[lane]).sum();
                    f32::from(marks[at][lane] != UNMARKED) * (1.0 - squares).max(0.0) / divisor
                });
                for (weighted, z) in weighted.iter_mut().zip(tile) {
                    (0..LANES).for_each(|lane| weighted[lane] = spread[lane] * z[lane]);
                }
                Tiles::add(tile, &weighted, &mut sums);
            },
        );
        widened(&sums, tiles.dim)
    }
}

/// The same `weights`, where class c is the one that was `order[c]`.
pub(crate) fn reordered(weights: &Matrix, order: &[usize]) -> Matrix {
    let by_feature = Classes(order.len()).reordered(weights.transpose().values(), order);
    Matrix::new(weights.columns(), weights.rows(), by_feature).transpose()
}

/// Turns each person's scores into probabilities. None is under e⁻³⁰ of the greatest, so that no product is subnormal.
#[inline(always)]
fn softmax(scores: &mut [Lanes]) {
    let greater = |a: f32, b: f32| if a > b { a } else { b };
    let (mut top, mut total) = (scores[0], [0.0; LANES]);
    for own in &scores[1..] {
        (0..LANES).for_each(|lane| top[lane] = greater(own[lane], top[lane]));
    }
    for own in scores.iter_mut() {
        for lane in 0..LANES {
            own[lane] = exp(greater(own[lane] - top[lane], -30.0));
            total[lane] += own[lane];
        }
    }
    total.iter_mut().for_each(|total| *total = 1.0 / *total);
    for own in scores {
        (0..LANES).for_each(|lane| own[lane] *= total[lane]);
    }
}

/// eˣ = 2ⁿ·eʳ with |r| ≤ ½·ln 2, in a form that vectorises. Its relative error is under 2·10⁻⁶ from −30 to 0.
#[inline(always)]
fn exp(x: f32) -> f32 {
    use std::f32::consts::{LN_2, LOG2_E};
    // Adding this rounds a small number to a whole one, which then stands in the last bits.
    const SHIFT: f32 = (3 << 22) as f32;
    let shifted = x * LOG2_E + SHIFT;
    let r = x - (shifted - SHIFT) * LN_2;
    let tail = 1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0));
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * tail)));
    f32::from_bits(shifted.to_bits().wrapping_add(127) << 23) * series
}

/// Σ ln η. The product of sixteen cannot underflow, so it takes one logarithm.
#[inline(always)]
pub(super) fn sum_of_logs(eta: &Lanes) -> f64 {
    let mut products = [1.0; LANES / 16];
    for run in eta.chunks_exact(LANES / 16) {
        (products.iter_mut().zip(run)).for_each(|(product, &eta)| *product *= f64::from(eta));
    }
    products.into_iter().map(f64::ln).sum()
}

pub(super) fn widened(sums: &[f32], dim: usize) -> Matrix {
    Matrix::from_fn(sums.len() / dim, dim, |i, j| f64::from(sums[i * dim + j]))
}

#[test]
fn the_exponential_matches_the_standard_library() {
    for x in (0..=3000).map(|step| step as f32 / -100.0) {
        assert!((exp(x) / x.exp() - 1.0).abs() < 2e-6, "{x}");
    }
}
