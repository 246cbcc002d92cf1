//! Residual homophily in any direction of the columns: another trait that no one column names, or a further class.

use super::homophily::{Likeness, Partners, Signed};
use crate::linalg::Matrix;
use crate::model::{Graph, Tiles};
use crate::statistics::{add_short, mean};
use crate::tuning::{FEW, LASTING, RIDGE, RIVAL_TRAIT, SMALL};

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
    let scale = |square: &f64| (z.rows() as f64 / (square.max(0.0) + ridge)).sqrt();
    axes.scaled(&Vec::from_iter(squares.iter().take(FEW).map(scale)))
}

/// The unit direction in which the partners of these `links` are most alike.
fn strongest(values: &Matrix, links: &[Signed]) -> Matrix {
    let mut partners = Matrix::zeros(values.rows(), values.columns());
    for &([a, b], sign) in links {
        add_short(partners.row_mut(a), sign, values.row(b));
        add_short(partners.row_mut(b), sign, values.row(a));
    }
    values.inner(&partners).symmetric_eigen().1.select(&[0])
}

/// Partners' likeness in the strongest direction. Each half of the links is judged in the direction of the other's.
fn cross_fitted(values: &Matrix, links: &[Signed]) -> Likeness {
    let halves = [0, 1].map(|first| Vec::from_iter(links.iter().copied().skip(first).step_by(2)));
    let along = |half: usize| values.product(&strongest(values, &halves[half]));
    let [a, b] = [0, 1].map(|half| Likeness::of(&along(half), &halves[1 - half]));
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
    let far = graph.second_neighbours().map(|pair| (pair, 1.0));
    let far = Partners::of(graph, classes, k, far.collect());
    let whitening = whitening(&near.beyond_controls(tiles.rows(&near.people)));
    let [(whole, left), (_, far_left)] = [&near, &far].map(|partners| {
        let whole = partners.beyond_controls(tiles.rows(&partners.people).product(&whitening));
        (whole.clone(), partners.beyond_classes(whole))
    });
    let explained = whole.clone().plus(-1.0, &left);
    let own = Likeness::of(&explained, &near.links);
    let other = cross_fitted(&left, &near.links);
    let [of_other, of_classes] = [&left, &explained].map(|own| strongest(own, &near.links));
    let further = Likeness::of(&far_left.product(&of_other), &far.links);
    let along = Likeness::of(&whole.product(&of_classes), &near.links);
    let (is_there, least) = (other.is_clear(1), other.covariance * (1.0 - 2.0 / other.z));
    let lasts = further.is_clear(1) && further.covariance >= LASTING * other.covariance;
    Trait {
        is_there,
        is_rival: is_there && least >= RIVAL_TRAIT * own.covariance / (k - 1) as f64,
        is_stronger: is_there && other.covariance >= own.covariance,
        is_as_strong: is_there && other.covariance + SMALL / 2.0 >= along.covariance,
        is_class: is_there && lasts,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::normal;
    use crate::testing::{rng, similar};

    /// Chains of twenty, each of one class. The second column is correlated so much from each person to the next.
    fn found(correlation: f64) -> [bool; 3] {
        let (rng, mut carried) = (&mut rng(), 0.0);
        let classes: Vec<u8> = (0..2000).map(|i| (i / 20 % 2) as u8).collect();
        let row = |i: usize| {
            let kept = f64::from(!i.is_multiple_of(20)) * correlation;
            carried = kept * carried + (1.0 - kept * kept).sqrt() * normal(rng);
            let first = 3.0 * f64::from(classes[i]) + normal(rng);
            [first, carried + 0.3 * normal(rng)]
        };
        let tiles = Tiles::new(&(0..2000).flat_map(row).collect::<Vec<_>>(), 2000);
        let graph = similar(2000, (1..2000).filter(|i| i % 20 > 0).map(|i| [i - 1, i]));
        let own = other_trait(&graph, &tiles, &classes, 2);
        [own.is_there, own.is_rival, own.is_class]
    }

    #[test]
    fn a_trait_is_there_then_a_rival_and_then_a_class_as_it_lasts() {
        for (strength, correlation) in [0.0, 0.25, 0.6, 1.0].into_iter().enumerate() {
            assert_eq!(found(correlation), [0, 1, 2].map(|step| step < strength));
        }
    }
}
