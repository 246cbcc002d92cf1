//! Whether the people in no pair are a mixture of the classes that the linked people show.
//!
//! If they are, the mean of any function of their columns is Σ θₖ·(its mean in class k) for one set of shares θ.

use nalgebra::{DMatrix, DVector};

use crate::linalg::Matrix;
use crate::model::Tiles;
use crate::sampler::Draw;
use crate::statistics::{mean, normalised, threshold, variance};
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
        let k = draw.softmax.floor.len();
        let dim = tiles[0].dim - 1;
        let sizes = tiles.map(|own| own.len.min(ENOUGH));
        if sizes.iter().any(|&size| size < FEW) {
            return Self::default();
        }
        // The functions: z, |z|, and how sure the class is.
        let [paired, unpaired] = [0, 1].map(|side| {
            let z = tiles[side].rows(&(0..sizes[side]).collect::<Vec<_>>());
            let eta = draw.softmax.of_first(tiles[side], sizes[side]);
            let sure = |i: usize| eta.row(i).iter().copied().fold(0.0, f64::max);
            Matrix::from_fn(2 * dim + 1, sizes[side], |j, i| {
                if j < dim {
                    z[(i, j)]
                } else if j < 2 * dim {
                    z[(i, j - dim)].abs()
                } else {
                    sure(i)
                }
            })
        });
        let (weights, functions) = (normalised(weights[..sizes[1]].to_vec()), 2 * dim + 1);
        let spreads: Vec<f64> = (0..functions)
            .map(|j| {
                (mean([&paired, &unpaired].map(|own| variance(own.row(j).iter().copied()))) + 1e-4)
                    .sqrt()
            })
            .collect();
        let members = |class: usize| {
            normalised(
                draw.classes[..sizes[0]]
                    .iter()
                    .map(|&own| f64::from(own as usize == class) + 1e-9)
                    .collect(),
            )
        };
        let means: Vec<_> = (0..k).map(|class| paired.times(&members(class))).collect();
        let theirs = unpaired.times(&weights);

        // θ by least squares, on the functions in units of their spread.
        let slopes = DMatrix::from_fn(functions, k - 1, |j, class| {
            (means[class][j] - means[k - 1][j]) / spreads[j]
        });
        let target = DVector::from_fn(functions, |j, _| (theirs[j] - means[k - 1][j]) / spreads[j]);
        let squares = slopes.transpose() * &slopes + DMatrix::identity(k - 1, k - 1) * 1e-6;
        let Some(shares) = squares
            .cholesky()
            .map(|factor| factor.solve(&(slopes.transpose() * &target)))
        else {
            return Self::default();
        };
        let shares_with_last = shares
            .iter()
            .copied()
            .chain([1.0 - shares.sum()])
            .enumerate();
        let of_linked: f64 = shares_with_last
            .map(|(class, share)| {
                share.clamp(0.0, 1.0).powi(2) * crate::linalg::squared_norm(&members(class))
            })
            .sum();
        let left = target - slopes * shares;
        let error = (of_linked + crate::linalg::squared_norm(&weights)).sqrt();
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
    use crate::sampler::{Offsets, Softmax};
    use crate::statistics::{generator, normal};

    /// The first column tells the classes apart, and the second is noise. The unpaired are 20% of the first class.
    fn found(paired: fn([f64; 2]) -> [f64; 2]) -> Unlike {
        let rng = &mut generator(0, "test", 0);
        let mut person =
            |is_first: bool| [if is_first { 1.0 } else { -1.0 } + normal(rng), normal(rng)];
        let linked: Vec<f64> = (0..1000).flat_map(|i| paired(person(i % 2 == 0))).collect();
        let others: Vec<f64> = (0..1000).flat_map(|i| person(i % 5 == 0)).collect();
        let softmax = Softmax {
            weights: Matrix::new(1, 3, vec![2.0, 0.0, 0.0]),
            floor: vec![0.0; 2],
        };
        let draw = Draw {
            classes: [0, 1].repeat(500),
            arbitrary_share: 0.0,
            softmax,
            scale: 1.0,
            offsets: Offsets::default(),
        };
        Unlike::new(
            [&Tiles::new(&linked, 1000), &Tiles::new(&others, 1000)],
            &draw,
            &[1.0; 1000],
        )
    }

    #[test]
    fn other_shares_pass_but_selection_by_a_column_does_not() {
        assert_eq!(found(|row| row), Unlike::default());
        assert_eq!(
            found(|[x, noise]| [x, noise + 1.0]),
            Unlike {
                coordinates: vec![1],
                is_in_doubt: false
            }
        );
        assert!(found(|[x, noise]| [x + x.signum(), noise]).is_in_doubt);
    }
}
