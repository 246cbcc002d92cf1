//! The paper's own signal: how the members of pairs differ from the unlabeled points.
//!
//! In the random design a class is paired in proportion to its share π, so its share m of the members is not π. An
//! unlabeled point's density is then r(x) = Σ η(k | x)·π(k)/m(k) times a member's, and a point is unlabeled with the
//! odds c·r(x), where c is the ratio of their numbers, as in a case-control study. That says far more of
//! W than the few pairs of a small class do. In the nominated design r is 1. Which design holds is drawn in each sweep.

use std::iter::zip;

use rand::RngExt;

use super::softmax::{Softmax, UNMARKED, sum_of_logs, widened};
use crate::linalg::Matrix;
use crate::model::{LANES, Lanes, Tiles};
use crate::statistics::{Rng, counts, normalised};
use crate::summary::population;

pub(crate) struct Membership<'a> {
    /// The members, and the unlabeled points.
    tiles: [&'a Tiles; 2],
    /// c, and π/m for each class.
    odds: f32,
    ratios: Vec<f32>,
}

impl<'a> Membership<'a> {
    /// The random design, for so many `members` with these `shares` of the classes, where the model finds `rho`.
    fn new(tiles: [&'a Tiles; 2], members: f64, shares: &[f64], rho: f64) -> Self {
        let ratios = zip(population(rho, shares), shares).map(|(pi, m)| (pi / m) as f32);
        Self {
            tiles,
            odds: (tiles[1].len as f64 / members) as f32,
            ratios: ratios.collect(),
        }
    }

    /// The log-likelihood ratio of the random design to the nominated one.
    fn gain(&self, softmax: &Softmax, marks: &[[u8; LANES]]) -> f64 {
        let (odds, unlabeled) = (f64::from(self.odds), self.tiles[1].len as f64);
        self.log_likelihood(softmax, marks).0 + (unlabeled / odds + unlabeled) * odds.ln_1p()
    }

    /// Draws the design, given the regression, the members' classes in `marks`, and ρ. It is `None` if nominated.
    pub fn draw(
        tiles: [&'a Tiles; 2],
        softmax: &Softmax,
        marks: &[[u8; LANES]],
        rho: f64,
        rng: &mut Rng,
    ) -> Option<Self> {
        let mut classes = marks.concat();
        classes.retain(|&mark| mark != UNMARKED);
        let shares = normalised(counts(&classes, softmax.floor.len(), 0.5));
        let random = Self::new(tiles, classes.len().max(1) as f64, &shares, rho);
        (rng.random::<f64>() * (1.0 + (-random.gain(softmax, marks)).exp()) < 1.0).then_some(random)
    }

    /// The gain on members and unlabeled points that a regression never saw.
    pub fn held_out(tiles: [&'a Tiles; 2], softmax: &Softmax, shares: &[f64], rho: f64) -> f64 {
        let marks = vec![[0; LANES]; tiles[0].len.div_ceil(LANES)];
        Self::new(tiles, tiles[0].len.max(1) as f64, shares, rho).gain(softmax, &marks)
    }

    /// Σ ln r over the unlabeled points less Σ ln(1 + c·r) over all, and its gradient in W.
    pub fn log_likelihood(&self, softmax: &Softmax, marks: &[[u8; LANES]]) -> (f64, Matrix) {
        let keep = softmax.logistic_part() as f32;
        let of_floor = zip(&softmax.floor, &self.ratios).map(|(&own, ratio)| own as f32 * ratio);
        let of_floor: f32 = of_floor.sum();
        let (mut value, mut sums) = (0.0, vec![0.0; softmax.weights.values().len()]);
        for (tiles, is_unlabeled) in self.tiles.into_iter().zip([false, true]) {
            let people = [marks.len() * LANES, tiles.len][usize::from(is_unlabeled)];
            softmax.for_each_tile(
                tiles,
                people,
                #[inline(always)]
                |at, tile, values| {
                    let mut mean: Lanes = [0.0; LANES];
                    for (own, ratio) in values.iter().zip(&self.ratios) {
                        (0..LANES).for_each(|lane| mean[lane] += own[lane] * ratio);
                    }
                    let (mut terms, mut slopes) = ([1.0; LANES], [0.0; LANES]);
                    for lane in 0..LANES.min(tiles.len - at * LANES) {
                        let r = of_floor + keep * mean[lane];
                        let total = 1.0 + self.odds * r;
                        if is_unlabeled {
                            (terms[lane], slopes[lane]) = (r / total, 1.0 / (r * total));
                        } else if marks[at][lane] != UNMARKED {
                            (terms[lane], slopes[lane]) = (1.0 / total, -self.odds / total);
                        }
                    }
                    value += sum_of_logs(&terms);
                    let rows = &mut values[..softmax.weights.rows()];
                    for (own, ratio) in rows.iter_mut().zip(&self.ratios) {
                        (0..LANES).for_each(|i| own[i] *= keep * slopes[i] * (ratio - mean[i]));
                    }
                    Tiles::add(tile, rows, &mut sums);
                },
            );
        }
        (value, widened(&sums, self.tiles[0].dim))
    }
}

#[test]
fn the_likelihood_is_that_of_who_is_unlabeled_and_its_gradient_is_its_slope() {
    // One member at z = 1 and one unlabeled point at z = −1, with c = 1.
    let tiles = [Tiles::new(&[1.0], 1), Tiles::new(&[-1.0], 1)];
    let membership = Membership {
        tiles: tiles.each_ref(),
        odds: 1.0,
        ratios: vec![0.8, 2.0],
    };
    let exact = |w: f64| {
        let r = |score: f64| 2.0 - 1.2 / (1.0 + (-score).exp());
        (r(-w) / (1.0 + r(-w)) / (1.0 + r(w))).ln()
    };
    let softmax = crate::testing::logistic(&[0.7, 0.0]);
    let (value, gradient) = membership.log_likelihood(&softmax, &[[0; LANES]]);
    assert!((value - exact(0.7)).abs() < 1e-5);
    assert!((gradient[(0, 0)] - (exact(0.7001) - exact(0.6999)) / 0.0002).abs() < 1e-5);
}
