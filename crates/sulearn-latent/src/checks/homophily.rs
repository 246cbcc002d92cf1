//! Residual homophily, column by column. Given a draw of the classes and the controls, partners' columns should be
//! uncorrelated. What is left of their covariance is given as a share of the column's whole variance.

use std::iter::zip;
use std::ops::Range;

use itertools::Itertools;

use rayon::prelude::*;

use crate::SharedColumn;
use crate::linalg::{Matrix, Row, dot, squared_norm};
use crate::model::{Graph, column_values, is_flag};
use crate::statistics::{bands, gather, mean, remove_means, self_normalised, some_of, threshold};
use crate::tuning::{
    BANDS, ENOUGH, FALSE_ALARMS, FEW, MOST_SHARED, NARROW, RESTATED, RIDGE, SMALL,
};

/// Two people, with the sign of the correlation that their link implies.
pub(super) type Signed = ([usize; 2], f64);

/// Some of the links, and their people with one draw of their classes.
pub(crate) struct Partners<'a> {
    graph: &'a Graph,
    pub(super) people: Vec<usize>,
    /// By place among `people`.
    pub(super) links: Vec<Signed>,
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
    pub fn of(values: &Matrix, links: &[Signed]) -> Self {
        let product = |&([a, b], sign): &Signed| {
            let both = zip(values.row(a), values.row(b));
            sign * both.map(|(a, b)| a * b).sum::<f64>()
        };
        let products: Vec<f64> = links.iter().map(product).collect();
        Self {
            covariance: mean(products.iter().copied()),
            z: self_normalised(products),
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
        let links = some_of(&graph.links, ENOUGH).map(|own| (own.people(), graph.kind(own).sign()));
        Self::of(graph, classes, k, links.collect())
    }

    pub(super) fn of(
        graph: &'a Graph,
        classes: &'a [u8],
        k: usize,
        mut links: Vec<Signed>,
    ) -> Self {
        let people = links.iter().flat_map(|(pair, _)| *pair);
        let people = people.sorted_unstable().dedup().collect_vec();
        for (pair, _) in &mut links {
            *pair = pair.map(|i| people.partition_point(|&earlier| earlier < i));
        }
        Self {
            graph,
            people,
            links,
            classes,
            k,
        }
    }

    pub(super) fn beyond_controls(&self, mut values: Matrix) -> Matrix {
        self.graph.remove_cell_means(&mut values, &self.people);
        values
    }

    /// What the classes and the controls leave of `values`, by backfitting.
    pub(super) fn beyond_classes(&self, mut values: Matrix) -> Matrix {
        let class = |at: usize| self.classes[self.people[at]] as usize;
        for _ in 0..if self.graph.cells > 1 { 3 } else { 1 } {
            remove_means(&mut values, class, self.k);
            values = self.beyond_controls(values);
        }
        values
    }

    /// Examines the columns that vary, up to a thousand features and the categories first.
    pub(super) fn examine(&self, rows: &[Row<'_>], columns: &[Range<usize>]) -> Vec<Examined> {
        let (rows, mut features) = (gather(rows, &self.people), Vec::new());
        for own in columns.iter().sorted_by_key(|own| own.len() < 2) {
            if features.len() + own.len() <= ENOUGH / 3 {
                features.extend(own.clone());
            }
        }
        features.sort_unstable();
        features.dedup();
        let values = column_values(&rows, &features);
        let examine = |(column, range): (usize, &Range<usize>)| {
            let first = features.binary_search(&range.start).ok()?;
            let own = values.get(first..first + range.len())?;
            let whole = standardised(own, rows.len())?;
            let is_category = own.iter().all(|values| is_flag(values));
            let observed = Likeness::of(&whole, &self.links).covariance;
            let values = self.beyond_controls(whole);
            let left = self.beyond_classes(values.clone());
            let likeness = Likeness::of(&left, &self.links);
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
        let is_telling = |own: &&Examined| own.explained >= RESTATED / 2.0;
        let telling = examined.iter().filter(is_telling).count();
        for at in 0..examined.len() {
            if examined[at].is_restated {
                let whole = Likeness::of(&examined[at].values, &self.links);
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
        let others = most_alike_first(examined).filter(|&other| other != at);
        let others = others.map(|other| &examined[other].values);
        let features = others.flat_map(|own| (0..own.columns()).map(move |j| (own, j)));
        let (features, own) = (features.take(NARROW).collect_vec(), &examined[at].values);
        let value = |i, j: usize| features[j].0[(i, features[j].1)];
        let others = Matrix::from_fn(own.rows(), features.len(), value);
        // Ridge regression, along the principal axes.
        let (squares, axes) = others.inner(&others).symmetric_eigen();
        let ridge = RIDGE * own.rows() as f64;
        let shrunk = squares.iter().map(|own| 1.0 / (own + ridge)).collect_vec();
        let slopes = (axes.scaled(&shrunk)).product(&axes.inner(&others.inner(own)));
        Likeness::of(&others.product(&slopes).plus(-1.0, own), &self.links)
    }

    /// Whether partners are alike in a number even within its quartiles.
    fn matches_closely(&self, values: &Matrix) -> bool {
        let (quartiles, mut left) = (bands(values.transpose().row(0), BANDS), values.clone());
        remove_means(&mut left, |at| quartiles[at], BANDS);
        Likeness::of(&left, &self.links).covariance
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
        let is_suspect = |own: &Examined| own.shared.is_suspect || own.stands_alone && !bear_out;
        let suspects = most_alike_first(&examined).filter(|&at| is_suspect(&examined[at]));
        let suspects = suspects.take(FEW).collect_vec().into_par_iter();
        let own = suspects.map(|at| (&examined[at], self.on_its_own(&examined, at)));
        let mut own: Vec<(&Examined, Likeness)> = own.collect();
        // One that both the classes and the other columns mostly explain only reflects the classes.
        own.retain(|(column, own)| {
            let (observed, expected) = (column.shared.observed.abs(), column.shared.expected.abs());
            let is_its_own = 2.0 * own.covariance.max(observed - expected) > observed;
            columns.len() > 1 && own.is_clear(columns.len()) && (column.stands_alone || is_its_own)
        });
        let shares_all = own.iter().filter(|(own, _)| !own.is_category).count() > MOST_SHARED;
        // A number that marks a further class is shared too, but only as coarsely as the class is.
        let is_coarse = |own: &Examined| !own.is_category && !self.matches_closely(&own.values);
        if own.iter().any(|(own, _)| is_coarse(own)) && has_more_classes() {
            own.retain(|(own, _)| !is_coarse(own));
        }
        own.retain(|(own, _)| own.is_category || !shares_all);
        let most = (own.iter()).max_by(|a, b| a.1.covariance.total_cmp(&b.1.covariance));
        (most.map(|(own, _)| own.shared.column), shares_all)
    }
}

/// The places of the columns, by partners' falling correlation in them.
fn most_alike_first(examined: &[Examined]) -> impl Iterator<Item = usize> {
    let size = |at: usize| examined[at].shared.observed.abs();
    (0..examined.len()).sorted_by(|&a, &b| size(b).total_cmp(&size(a)))
}

/// The levels of a category that many people have, and at least two.
fn common_levels(flags: &[Vec<f64>]) -> usize {
    let share = |flag: &Vec<f64>| mean(flag.iter().map(|x| f64::from(*x != 0.0)));
    let common = flags.iter().filter(|flag| share(flag) >= SMALL / 2.0);
    common.count().max(2)
}

/// A column's features, centred and at a whole variance of 1, if they vary. Flags keep their spreads relative to each
/// other, so that a rare level has little say.
fn standardised(features: &[Vec<f64>], people: usize) -> Option<Matrix> {
    let largest = |own: &Vec<f64>| own.iter().map(|x| x.abs()).fold(1e-300, f64::max);
    let largest: Vec<f64> = features.iter().map(largest).collect();
    let mut values = Matrix::from_fn(people, features.len(), |i, j| features[j][i] / largest[j]);
    remove_means(&mut values, |_| 0, 1);
    let variances = values.map(|x| x * x / people as f64).column_sums();
    let unit = |(&variance, own): (&f64, &Vec<f64>)| match variance {
        ..1e-24 => 0.0,
        _ if is_flag(own) => 1.0,
        _ => 1.0 / variance,
    };
    let units: Vec<f64> = zip(&variances, features).map(unit).collect();
    let total = Some(dot(&variances, &units)).filter(|&total| total > 0.0)?;
    Some(values.scaled(&units.iter().map(|unit| (unit / total).sqrt()).collect_vec()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::normal;
    use crate::testing::{couples, rng};

    /// The controls that are found where partners share the class, which three columns reflect, and a town.
    fn found(classes_follow: usize, bear_out: bool) -> Option<usize> {
        let (rng, of) = (&mut rng(), |i: usize, which: usize| ((i / 2) >> which) % 2);
        let mut noise = |which| if which == 0 { 0.4 * normal(rng) } else { 0.0 };
        let row = |i| [0, 0, 0, 1].map(|which| of(i, which) as f64 + noise(which));
        let values: Vec<f64> = (0..800).flat_map(row).collect();
        let classes: Vec<u8> = (0..800).map(|i| of(i, classes_follow) as u8).collect();
        let (graph, rows, columns) = (couples(800), Row::all(&values, 4), [0..1, 1..2, 2..3, 3..4]);
        let partners = Partners::new(&graph, &classes, 2);
        partners.to_control(&rows, &columns, bear_out, || false).0
    }

    #[test]
    fn the_town_is_controlled_whichever_trait_the_classes_follow_unless_known_rows_mean_it() {
        let controls = [found(0, false), found(1, false), found(1, true)];
        assert_eq!(controls, [Some(3), Some(3), None]);
    }
}
