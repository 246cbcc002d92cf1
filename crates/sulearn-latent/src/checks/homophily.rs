//! Residual homophily, column by column. Given a draw of the classes and the controls, partners' columns should be
//! uncorrelated. What is left of their covariance is given as a share of the column's whole variance.

use std::ops::Range;

use rayon::prelude::*;

use crate::SharedColumn;
use crate::linalg::{Matrix, Row, dot, squared_norm};
use crate::model::{Graph, column_values, is_flag};
use crate::statistics::{bands, remove_means, self_normalised, spread, threshold};
use crate::tuning::{BANDS, ENOUGH, FALSE_ALARMS, MOST_SHARED, NARROW, RESTATED, RIDGE, SMALL};

/// Some of the links, and their people with one draw of their classes.
pub(crate) struct Partners<'a> {
    graph: &'a Graph,
    pub(super) people: Vec<usize>,
    /// By place among `people`, with the sign of the correlation that each implies.
    pub(super) links: Vec<([usize; 2], f64)>,
    classes: &'a [u8],
    k: usize,
}

/// Partners' covariance in some values, summed over the columns, and that in standard errors.
#[derive(Debug, Clone, Copy)]
pub(super) struct Likeness {
    pub covariance: f64,
    pub z: f64,
}

impl Likeness {
    pub fn of<'l>(values: &Matrix, links: impl Iterator<Item = &'l ([usize; 2], f64)>) -> Self {
        let product = |([a, b], sign): &([usize; 2], f64)| {
            sign * values
                .row(*a)
                .iter()
                .zip(values.row(*b))
                .map(|(a, b)| a * b)
                .sum::<f64>()
        };
        let products: Vec<f64> = links.map(product).collect();
        Self {
            covariance: products.iter().sum::<f64>() / products.len().max(1) as f64,
            z: self_normalised(products.into_iter()),
        }
    }

    /// Whether it is large enough to matter, and too large for chance in any of so many `tests`.
    pub fn is_clear(self, tests: usize) -> bool {
        self.covariance >= SMALL && self.z >= threshold(FALSE_ALARMS, tests)
    }
}

pub(super) struct Examined {
    pub shared: SharedColumn,
    /// Whether the column is a category that the classes all but determine, with levels enough to tell most of them.
    pub is_restated: bool,
    /// Whether, besides, the other columns do not predict it, so that it may be made a control.
    stands_alone: bool,
    is_category: bool,
    /// The share of its variance that the classes explain.
    explained: f64,
    /// Its values beyond the controls, at a whole variance of 1.
    values: Matrix,
}

impl<'a> Partners<'a> {
    pub fn new(graph: &'a Graph, classes: &'a [u8], k: usize) -> Self {
        let links = spread(graph.links.len(), ENOUGH).map(|at| &graph.links[at]);
        Self::of(
            graph,
            classes,
            k,
            links
                .map(|link| (link.people(), graph.kind(link).sign()))
                .collect(),
        )
    }

    pub(super) fn of(
        graph: &'a Graph,
        classes: &'a [u8],
        k: usize,
        mut links: Vec<([usize; 2], f64)>,
    ) -> Self {
        let mut people: Vec<usize> = links.iter().flat_map(|(pair, _)| *pair).collect();
        people.sort_unstable();
        people.dedup();
        links.iter_mut().for_each(|(pair, _)| {
            *pair = pair.map(|i| people.partition_point(|&earlier| earlier < i))
        });
        Self {
            graph,
            people,
            links,
            classes,
            k,
        }
    }

    pub(super) fn beyond_controls(&self, mut values: Matrix) -> Matrix {
        remove_means(
            &mut values,
            |at| self.graph.people[self.people[at]].cell as usize,
            self.graph.cells,
        );
        values
    }

    /// What the classes and the controls leave of `values`, by backfitting.
    pub(super) fn beyond_classes(&self, mut values: Matrix) -> Matrix {
        for _ in 0..if self.graph.cells > 1 { 3 } else { 1 } {
            remove_means(
                &mut values,
                |at| self.classes[self.people[at]] as usize,
                self.k,
            );
            values = self.beyond_controls(values);
        }
        values
    }

    /// Examines the columns that vary, up to a thousand features and the categories first.
    pub(super) fn examine(&self, rows: &[Row<'_>], columns: &[Range<usize>]) -> Vec<Examined> {
        let rows: Vec<Row<'_>> = self.people.iter().map(|&i| rows[i]).collect();
        let mut chosen: Vec<&Range<usize>> = columns.iter().collect();
        let mut room = ENOUGH / 3;
        chosen.sort_by_key(|own| own.len() < 2);
        chosen.retain(|own| {
            room.checked_sub(own.len())
                .map(|left| room = left)
                .is_some()
        });
        let mut features: Vec<usize> = chosen.into_iter().cloned().flatten().collect();
        features.sort_unstable();
        features.dedup();
        let values = column_values(&rows, &features);
        let examine = |(column, range): (usize, &Range<usize>)| {
            let first = features.binary_search(&range.start).ok()?;
            let own = values.get(first..first + range.len())?;
            let whole = standardised(own, rows.len())?;
            let is_category = own.iter().all(|values| is_flag(values));
            let observed = Likeness::of(&whole, self.links.iter()).covariance;
            let values = self.beyond_controls(whole);
            let left = self.beyond_classes(values.clone());
            let likeness = Likeness::of(&left, self.links.iter());
            let sign = self.links.iter().map(|link| link.1).sum::<f64>().signum();
            let explained =
                (squared_norm(values.values()) - squared_norm(left.values())) / rows.len() as f64;
            let expected = sign * (observed - likeness.covariance);
            let shared = SharedColumn {
                column,
                observed: sign * observed,
                expected,
                z: likeness.z,
                is_suspect: likeness.is_clear(columns.len()),
            };
            Some(Examined {
                shared,
                is_restated: is_category
                    && explained >= RESTATED
                    && 2 * common_levels(own) > self.k,
                stands_alone: false,
                is_category,
                explained,
                values,
            })
        };
        let mut examined: Vec<Examined> =
            columns.par_iter().enumerate().filter_map(examine).collect();
        // Classes that the other columns bear out do not merely restate this one. In a network, where partners share
        // much, it takes two that each say about half as much to lift the doubt.
        let telling = examined
            .iter()
            .filter(|own| own.explained >= RESTATED / 2.0)
            .count();
        for at in 0..examined.len() {
            if examined[at].is_restated {
                let whole = Likeness::of(&examined[at].values, self.links.iter());
                let own = self.on_its_own(&examined, at);
                examined[at].stands_alone =
                    own.is_clear(columns.len()) && own.covariance > whole.covariance / 2.0;
                examined[at].is_restated =
                    examined[at].stands_alone || telling < 3 && self.graph.is_network();
            }
        }
        examined
    }

    /// Partners' likeness in the part of a column that the other columns do not predict. A column that only reflects a
    /// trait has little, since others reflect that trait too. One that partners share for its own sake keeps most.
    fn on_its_own(&self, examined: &[Examined], at: usize) -> Likeness {
        let mut others: Vec<&Examined> = examined
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != at)
            .map(|(_, own)| own)
            .collect();
        others.sort_by(|a, b| b.shared.observed.abs().total_cmp(&a.shared.observed.abs()));
        let features: Vec<_> = others
            .iter()
            .flat_map(|own| (0..own.values.columns()).map(|j| (&own.values, j)))
            .take(NARROW)
            .collect();
        let own = &examined[at].values;
        let others = Matrix::from_fn(self.people.len(), features.len(), |i, j| {
            features[j].0[(i, features[j].1)]
        });
        let (squares, axes) = others.inner(&others).symmetric_eigen();
        let ridge = RIDGE * self.people.len() as f64;
        let (turned, along) = (others.product(&axes), axes.inner(&others.inner(own)));
        let slopes = Matrix::from_fn(own.columns(), squares.len(), |j, axis| {
            along[(axis, j)] / (squares[axis] + ridge)
        });
        Likeness::of(
            &Matrix::from_fn(own.rows(), own.columns(), |i, j| {
                own[(i, j)] - dot(turned.row(i), slopes.row(j))
            }),
            self.links.iter(),
        )
    }

    /// Whether partners are alike in a number even within its quartiles.
    fn matches_closely(&self, values: &Matrix) -> bool {
        let (quartiles, mut left) = (bands(values.transpose().row(0), BANDS), values.clone());
        remove_means(&mut left, |at| quartiles[at], BANDS);
        Likeness::of(&left, self.links.iter()).covariance
            >= 2.0 * SMALL * squared_norm(left.values()) / left.rows() as f64
    }

    /// The column to control next: the one that partners share most for their own sake, of those that they share beyond
    /// the classes or that the classes restate. Classes that known rows `bear_out` restate nothing.
    ///
    /// Also says whether partners share too many numbers to control, as when each group has its own habits in every answer.
    pub fn to_control(
        &self,
        rows: &[Row<'_>],
        columns: &[Range<usize>],
        bear_out: bool,
        has_more_classes: impl Fn() -> bool,
    ) -> (Option<usize>, bool) {
        let examined = self.examine(rows, columns);
        let mut suspects: Vec<usize> = (0..examined.len())
            .filter(|&at| examined[at].shared.is_suspect || examined[at].stands_alone && !bear_out)
            .collect();
        suspects.sort_by(|&a, &b| {
            examined[b]
                .shared
                .observed
                .abs()
                .total_cmp(&examined[a].shared.observed.abs())
        });
        let own = suspects
            .par_iter()
            .take(crate::tuning::FEW)
            .map(|&at| (&examined[at], self.on_its_own(&examined, at)));
        // One that both the classes and the other columns mostly explain only reflects the classes.
        let is_shared = |(
            Examined {
                shared,
                stands_alone,
                ..
            },
            own,
        ): &(&Examined, Likeness)| {
            let (observed, expected) = (shared.observed.abs(), shared.expected.abs());
            own.is_clear(columns.len())
                && (*stands_alone || 2.0 * own.covariance.max(observed - expected) > observed)
        };
        let mut own: Vec<_> = own
            .filter(|own| is_shared(own) && columns.len() > 1)
            .collect();
        let shares_all = own.iter().filter(|(own, _)| !own.is_category).count() > MOST_SHARED;
        // A number that marks a further class is shared too, but only as coarsely as the class is.
        let is_coarse = |own: &Examined| !own.is_category && !self.matches_closely(&own.values);
        if own.iter().any(|(own, _)| is_coarse(own)) && has_more_classes() {
            own.retain(|(own, _)| !is_coarse(own));
        }
        let open = own
            .into_iter()
            .filter(|(own, _)| own.is_category || !shares_all);
        (
            open.max_by(|a, b| a.1.covariance.total_cmp(&b.1.covariance))
                .map(|(own, _)| own.shared.column),
            shares_all,
        )
    }
}

/// The levels of a category that many people have, and at least two.
fn common_levels(flags: &[Vec<f64>]) -> usize {
    let is_common = |flag: &&Vec<f64>| {
        flag.iter().filter(|x| **x != 0.0).count() as f64 >= SMALL / 2.0 * flag.len() as f64
    };
    flags.iter().filter(is_common).count().max(2)
}

/// A column's features, centred and at a whole variance of 1, if they vary. Flags keep their spreads relative to each
/// other, so that a rare level has little say.
fn standardised(features: &[Vec<f64>], people: usize) -> Option<Matrix> {
    let largest: Vec<f64> = features
        .iter()
        .map(|values| {
            values
                .iter()
                .fold(1e-300, |largest: f64, x| largest.max(x.abs()))
        })
        .collect();
    let mut values = Matrix::from_fn(people, features.len(), |i, j| features[j][i] / largest[j]);
    remove_means(&mut values, |_| 0, 1);
    let variances = (0..features.len())
        .map(|j| (0..people).map(|i| values[(i, j)].powi(2)).sum::<f64>() / people as f64);
    let units: Vec<(f64, f64)> = variances
        .zip(features)
        .map(|(variance, own)| {
            (
                variance,
                if variance < 1e-24 {
                    0.0
                } else if is_flag(own) {
                    1.0
                } else {
                    1.0 / variance
                },
            )
        })
        .collect();
    let total = Some(
        units
            .iter()
            .map(|(variance, unit)| variance * unit)
            .sum::<f64>(),
    )
    .filter(|&total| total > 0.0)?;
    let scales: Vec<f64> = units
        .iter()
        .map(|(_, unit)| (unit / total).sqrt())
        .collect();
    Some(Matrix::from_fn(people, features.len(), |i, j| {
        values[(i, j)] * scales[j]
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::{generator, normal};
    use crate::testing::similar;

    /// The controls that are found where partners share the class, which three columns reflect, and a town.
    fn found(classes_follow: usize, bear_out: bool) -> Option<usize> {
        let (rng, of) = (&mut generator(0, "test", 0), |i: usize, which: usize| {
            ((i / 2) >> which) % 2
        });
        let row = |i: usize| {
            [0, 0, 0, 1]
                .map(|which| of(i, which) as f64 + if which == 0 { 0.4 * normal(rng) } else { 0.0 })
        };
        let values: Vec<f64> = (0..800).flat_map(row).collect();
        let classes: Vec<u8> = (0..800).map(|i| of(i, classes_follow) as u8).collect();
        let graph = similar(
            800,
            &(0..400).map(|i| [2 * i, 2 * i + 1]).collect::<Vec<_>>(),
        );
        Partners::new(&graph, &classes, 2)
            .to_control(
                &Row::all(&values, 4),
                &[0..1, 1..2, 2..3, 3..4],
                bear_out,
                || false,
            )
            .0
    }

    #[test]
    fn the_town_is_controlled_whichever_trait_the_classes_follow_unless_known_rows_mean_it() {
        assert_eq!(
            (found(0, false), found(1, false), found(1, true)),
            (Some(3), Some(3), None)
        );
    }
}
