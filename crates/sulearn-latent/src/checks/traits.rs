//! Residual homophily in any direction of the columns: another trait that no one column names, or a further class.

use super::homophily::{Likeness, Partners};
use crate::linalg::Matrix;
use crate::model::{Graph, Tiles};
use crate::statistics::mean;
use crate::tuning::{ENOUGH, FEW, LASTING, RIDGE, RIVAL_TRAIT, SMALL};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Trait {
    pub is_there: bool,
    /// Whether partners share it so strongly that it might have been found in place of the classes.
    pub is_rival: bool,
    /// Whether they share it more than all the classes together.
    pub is_stronger: bool,
    /// Whether they are about as alike in it as in the direction of the classes.
    pub is_as_strong: bool,
    /// Whether it passes whole along chains of pairs, as a class does. Other traits fade.
    pub is_class: bool,
}

/// The leading principal components of z beyond the controls, as a map that whitens them.
fn whitening(z: &Matrix) -> Matrix {
    let (squares, axes) = z.inner(z).symmetric_eigen();
    let ridge = RIDGE * mean(squares.iter().copied()) + 1e-9;
    Matrix::from_fn(z.columns(), z.columns().min(FEW), |i, j| {
        axes[(i, j)] * (z.rows() as f64 / (squares[j].max(0.0) + ridge)).sqrt()
    })
}

/// The unit direction in which the partners of these `links` are most alike.
fn strongest<'l>(values: &Matrix, links: impl Iterator<Item = &'l ([usize; 2], f64)>) -> Matrix {
    let mut partners = Matrix::zeros(values.rows(), values.columns());
    for (a, b, sign) in links.flat_map(|&([a, b], sign)| [(a, b, sign), (b, a, sign)]) {
        partners
            .row_mut(a)
            .iter_mut()
            .zip(values.row(b))
            .for_each(|(sum, x)| *sum += sign * x);
    }
    let axes = values.inner(&partners).symmetric_eigen().1;
    Matrix::from_fn(axes.rows(), 1, |i, _| axes[(i, 0)])
}

/// Partners' likeness in the strongest direction. Each half of the links is judged in the direction of the other's.
fn cross_fitted(values: &Matrix, links: &[([usize; 2], f64)]) -> Likeness {
    let half = |first: usize| links.iter().skip(first).step_by(2);
    let [a, b] = [0, 1].map(|first| {
        Likeness::of(
            &values.product(&strongest(values, half(first))),
            half(1 - first),
        )
    });
    Likeness {
        covariance: (a.covariance + b.covariance) / 2.0,
        z: (a.z + b.z) / std::f64::consts::SQRT_2,
    }
}

pub(crate) fn other_trait(graph: &Graph, tiles: &Tiles, classes: &[u8], k: usize) -> Trait {
    if tiles.dim < 2 {
        return Trait::default();
    }
    let near = Partners::new(graph, classes, k);
    let far = Partners::of(
        graph,
        classes,
        k,
        graph
            .second_neighbours(ENOUGH)
            .into_iter()
            .map(|pair| (pair, 1.0))
            .collect(),
    );
    let whitening = whitening(&near.beyond_controls(tiles.rows(&near.people)));
    let [(whole, left), (_, far_left)] = [&near, &far].map(|partners| {
        let whole = partners.beyond_controls(tiles.rows(&partners.people).product(&whitening));
        (whole.clone(), partners.beyond_classes(whole))
    });
    let explained = Matrix::from_fn(whole.rows(), whole.columns(), |i, j| {
        whole[(i, j)] - left[(i, j)]
    });
    let own = Likeness::of(&explained, near.links.iter());
    let other = cross_fitted(&left, &near.links);
    let direction = strongest(&left, near.links.iter());
    let further = Likeness::of(&far_left.product(&direction), far.links.iter());
    let along = Likeness::of(
        &whole.product(&strongest(&explained, near.links.iter())),
        near.links.iter(),
    );
    let is_there = other.is_clear(1);
    Trait {
        is_there,
        is_rival: is_there
            && other.covariance * (1.0 - 2.0 / other.z)
                >= RIVAL_TRAIT * own.covariance / (k - 1) as f64,
        is_stronger: is_there && other.covariance >= own.covariance,
        is_as_strong: is_there && other.covariance + SMALL / 2.0 >= along.covariance,
        is_class: is_there
            && further.is_clear(1)
            && further.covariance >= LASTING * other.covariance,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::{generator, normal};
    use crate::testing::similar;

    /// Chains of twenty, each of one class. The second column is correlated so much from each person to the next.
    fn found(correlation: f64) -> Trait {
        let (rng, mut carried) = (&mut generator(0, "test", 0), 0.0);
        let classes: Vec<u8> = (0..2000).map(|i| (i / 20 % 2) as u8).collect();
        let row = |i: usize| {
            let kept = if i.is_multiple_of(20) {
                0.0
            } else {
                correlation
            };
            carried = kept * carried + (1.0 - kept * kept).sqrt() * normal(rng);
            [
                3.0 * f64::from(classes[i]) + normal(rng),
                carried + 0.3 * normal(rng),
            ]
        };
        let tiles = Tiles::new(&(0..2000).flat_map(row).collect::<Vec<_>>(), 2000);
        other_trait(
            &similar(
                2000,
                &(1..2000)
                    .filter(|i| i % 20 > 0)
                    .map(|i| [i - 1, i])
                    .collect::<Vec<_>>(),
            ),
            &tiles,
            &classes,
            2,
        )
    }

    #[test]
    fn a_trait_is_there_then_a_rival_and_then_a_class_as_it_lasts() {
        let strength = |own: Trait| {
            [own.is_there, own.is_rival, own.is_class]
                .iter()
                .filter(|is| **is)
                .count()
        };
        assert_eq!(
            [0.0, 0.25, 0.6, 1.0].map(|correlation| strength(found(correlation))),
            [0, 1, 2, 3]
        );
    }
}
