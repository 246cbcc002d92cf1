//! Whether the people in no pair are a mixture of the classes that the linked people show.
//!
//! If they are, the mean of any function of their columns is Σ θₖ·(its mean in class k) for one set of shares θ.

use nalgebra::{DMatrix, DVector};

use crate::linalg::{Matrix, squared_norm};
use crate::model::Tiles;
use crate::sampler::Draw;
use crate::statistics::{greatest, mean, normalised, threshold, variance};
use crate::tuning::{ENOUGH, FALSE_ALARMS, FEW, UNLIKE};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Unlike {
    /// The coordinates of z whose mean or spread is off.
    pub coordinates: Vec<usize>,
    /// Whether the unpaired are harder or easier to class, as when only people of firm views were paired.
    pub is_in_doubt: bool,
}

impl Unlike {
    /// `tiles` are of the linked people and of the others, who have these `weights`.
    pub fn new(tiles: [&Tiles; 2], draw: &Draw, weights: &[f64]) -> Self {
        let (k, dim) = (draw.softmax.floor.len(), tiles[0].dim - 1);
        let sizes = tiles.map(|own| own.len.min(ENOUGH));
        if sizes.iter().any(|&size| size < FEW) {
            return Self::default();
        }
        // The functions: z, |z|, and how sure the class is.
        let [paired, unpaired] = [0, 1].map(|side| {
            let z = tiles[side].first_rows(sizes[side]);
            let eta = draw.softmax.of_first(tiles[side], sizes[side]);
            Matrix::from_fn(2 * dim + 1, sizes[side], |j, i| match j {
                _ if j < dim => z[(i, j)],
                _ if j < 2 * dim => z[(i, j - dim)].abs(),
                _ => greatest(eta.row(i)),
            })
        });
        let (weights, functions) = (normalised(weights[..sizes[1]].to_vec()), 2 * dim + 1);
        let pooled = |j| mean([&paired, &unpaired].map(|own| variance(own.row(j).iter().copied())));
        let spreads: Vec<f64> = (0..functions).map(|j| (pooled(j) + 1e-4).sqrt()).collect();
        let classes = draw.classes[..sizes[0]].iter();
        let members = |c| normalised(classes.clone().map(|&own| f64::from(own == c as u8) + 1e-9));
        let means: Vec<_> = (0..k).map(|class| paired.times(&members(class))).collect();
        let theirs = unpaired.times(&weights);

        // θ by least squares, on the functions in units of their spread.
        let beyond_last = |own: &[f64], j: usize| (own[j] - means[k - 1][j]) / spreads[j];
        let slopes = DMatrix::from_fn(functions, k - 1, |j, class| beyond_last(&means[class], j));
        let target = DVector::from_fn(functions, |j, _| beyond_last(&theirs, j));
        let squares = slopes.tr_mul(&slopes) + DMatrix::identity(k - 1, k - 1) * 1e-6;
        let Some(factor) = squares.cholesky() else {
            return Self::default();
        };
        let shares = factor.solve(&slopes.tr_mul(&target));
        let noise =
            |(c, share): (usize, f64)| share.clamp(0.0, 1.0).powi(2) * squared_norm(&members(c));
        let all = shares.iter().copied().chain([1.0 - shares.sum()]);
        let error = (all.enumerate().map(noise).sum::<f64>() + squared_norm(&weights)).sqrt();
        let left = target - slopes * shares;
        let enough = UNLIKE.max(threshold(FALSE_ALARMS, functions) * error);
        let is_off = |j: usize| left[j].abs() > enough;
        Self {
            coordinates: (0..dim).filter(|&j| is_off(j) || is_off(dim + j)).collect(),
            is_in_doubt: is_off(2 * dim),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::normal;
    use crate::testing::{logistic, rng};

    /// The first column tells the classes apart, and the second is noise. The unpaired are 20% of the first class.
    fn found(paired: fn([f64; 2]) -> [f64; 2]) -> Unlike {
        let rng = &mut rng();
        let mut person =
            |is_first: bool| [if is_first { 1.0 } else { -1.0 } + normal(rng), normal(rng)];
        let linked: Vec<f64> = (0..1000).flat_map(|i| paired(person(i % 2 == 0))).collect();
        let others: Vec<f64> = (0..1000).flat_map(|i| person(i % 5 == 0)).collect();
        let draw = Draw {
            classes: [0, 1].repeat(500),
            softmax: logistic(&[2.0, 0.0, 0.0]),
            ..Draw::default()
        };
        let tiles = [linked, others].map(|rows| Tiles::new(&rows, 1000));
        Unlike::new(tiles.each_ref(), &draw, &[1.0; 1000])
    }

    #[test]
    fn other_shares_pass_but_selection_by_a_column_does_not() {
        assert_eq!(found(|row| row), Unlike::default());
        let moved = found(|[x, noise]| [x, noise + 1.0]);
        assert!(moved.coordinates == [1] && !moved.is_in_doubt);
        assert!(found(|[x, noise]| [x + x.signum(), noise]).is_in_doubt);
    }
}
