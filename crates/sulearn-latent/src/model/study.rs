//! From a sample to people and their links.

use std::collections::HashMap;

use rayon::prelude::*;

use super::identity::first_copies;
use super::{Graph, Kind, Link, Sets};
use crate::data::{Relation, shuffle};
use crate::linalg::Row;
use crate::options::MOST_CLASSES;
use crate::statistics::{bands, numbered};
use crate::tuning::{BANDS, FEW};
use crate::{Design, Error, Options, Result, Sample};

/// People stand in an order that depends on their values and the seed alone, with the linked ones first.
pub(crate) struct Study<'a> {
    pub sample: Sample<'a>,
    pub rows: Vec<Row<'a>>,
    /// Who each point is: the unlabeled ones, then members that are points of their own.
    pub person_of: Vec<usize>,
    /// Each person's first point.
    pub point_of: Vec<usize>,
    /// The pairs as they were given, by point.
    pub pairs: Vec<([usize; 2], Kind)>,
    pub graph: Graph,
    /// Whether pair members are draws of their own, rather than rows of the table.
    pub has_own_members: bool,
}

impl<'a> Study<'a> {
    pub fn new(sample: &Sample<'a>, options: &Options) -> Result<Self> {
        let stage = options.monitor.stage("linking", 0);
        sample.check_shape()?;
        sample.check_finite()?;
        check_labels(sample, MOST_CLASSES)?;
        let (mut points, mut pairs) = (sample.unlabeled.to_vec(), Vec::new());
        for (relation, kind) in Relation::BOTH
            .into_iter()
            .zip([Kind::Similar, Kind::Dissimilar])
        {
            let (given, first) = (sample.pairs(relation), points.len());
            points.extend(
                given
                    .members()
                    .into_iter()
                    .flat_map(|members| members.rows()),
            );
            let own = (first..points.len()).step_by(2).map(|a| [a, a + 1]);
            pairs.extend(
                given
                    .positions()
                    .iter()
                    .copied()
                    .chain(own)
                    .map(|pair| (pair, kind)),
            );
        }
        if u32::try_from(points.len()).is_err() {
            return Err(Error::TooLarge {
                what: "points",
                size: points.len(),
                limit: u32::MAX as usize,
            });
        }
        let keys = shuffle::keys(&points, 1, options.seed);
        stage.poll()?;
        let mut point_of = shuffle::order(&keys);
        let first = first_copies(&points, &keys, &point_of, sample.unlabeled.len());
        point_of.retain(|&point| first[point] == point);

        stage.poll()?;
        let (about, mut leaders) = (sample.about, HashMap::new());
        let grouped = (about.groups.iter().enumerate())
            .filter_map(|(row, group)| Some([*leaders.entry((*group)?).or_insert(row), row]));
        let grouped: Vec<[usize; 2]> = grouped.collect();
        let joined = pairs.iter().map(|(pair, _)| pair).chain(&grouped);
        let mut place = vec![0; points.len()];
        (point_of.iter().enumerate()).for_each(|(at, &point)| place[point] = at);
        let roots = Sets::roots(
            point_of.len(),
            joined.map(|pair| pair.map(|point| place[first[point]])),
        );
        let mut sizes = vec![0; roots.len()];
        roots.iter().for_each(|&root| sizes[root] += 1);
        let mut is_linked: Vec<bool> = (0..points.len())
            .map(|point| sizes[roots[place[point]]] > 1)
            .collect();
        let told = || {
            about
                .known
                .iter()
                .enumerate()
                .filter_map(|(row, label)| Some((row, (*label)?)))
        };
        told().for_each(|(row, _)| is_linked[first[row]] = true);
        // A small component's people stand together, for the cache. Any first so many people are still a random part.
        point_of.sort_by_cached_key(|&point| {
            let (own, root) = (place[point], roots[place[point]]);
            let key = if sizes[root] <= FEW { root } else { own } as u64;
            if is_linked[point] {
                (0, shuffle::mix(key))
            } else {
                (1, key)
            }
        });
        let mut person_of = vec![0; points.len()];
        point_of
            .iter()
            .enumerate()
            .for_each(|(i, &point)| person_of[point] = i);
        (0..points.len()).for_each(|point| person_of[point] = person_of[first[point]]);

        stage.poll()?;
        let mut known = vec![None; point_of.partition_point(|&point| is_linked[point])];
        told()
            .rev()
            .for_each(|(row, label)| known[person_of[row]] = Some(label as u8));
        let people = |pair: &[usize; 2]| pair.map(|point| person_of[point]);
        let groups = Sets::roots(
            known.len(),
            grouped.iter().map(people).filter(|[a, b]| a != b),
        );
        let (links, layers) = links(
            sample,
            pairs.iter().map(|(pair, kind)| (people(pair), *kind)),
            &groups,
        );
        let rows = point_of.iter().map(|&point| points[point]).collect();
        stage.poll()?;
        let graph = Graph::new(&known, links, layers);
        stage.poll()?;
        let has_own_members = point_of
            .iter()
            .any(|&point| point >= sample.unlabeled.len());
        let mut study = Self {
            sample: *sample,
            rows,
            person_of,
            point_of,
            pairs,
            graph,
            has_own_members,
        };
        study.graph.factors = study.factors();
        Ok(study)
    }

    /// Each person's level of whatever the results are weighted or divided by. The classes may depend on these
    /// beyond the features, and imputations that ignored them would pull every level toward the whole (Meng, 1994).
    fn factors(&self) -> Vec<Vec<usize>> {
        let (about, rows) = (self.sample.about, self.sample.unlabeled.len());
        let own = |row: usize| {
            Some(self.sample.weights?[row] / self.sample.stands_for.map_or(1.0, |of| of[row]))
        };
        // In single precision, so that the rounding of that ratio makes no bands.
        let weights: Vec<f64> = (0..rows)
            .map_while(own)
            .map(|weight| f64::from(weight as f32))
            .collect();
        let clusters = numbered(
            about
                .clusters
                .iter()
                .enumerate()
                .map(|(row, of)| (about.strata.get(row), of)),
        )
        .0;
        let design = [bands(&weights, BANDS), about.strata.to_vec(), clusters];
        let design = design.map(|levels| levels.into_iter().map(Some).collect::<Vec<_>>());
        let factors = design
            .iter()
            .map(Vec::as_slice)
            .chain(about.subgroups.iter().copied());
        let varied = factors.filter(|levels| levels.iter().any(|level| *level != levels[0]));
        varied
            .map(|levels| numbered(self.point_of.iter().map(|&point| levels.get(point))).0)
            .collect()
    }

    /// Whether the pairs may be the paper's: similar pairs of separate points, drawn at random, beside an unweighted sample.
    pub fn may_be_random(&self, options: &Options) -> bool {
        self.has_own_members
            && self.graph.layers == [Kind::Similar]
            && self.sample.weights.is_none()
            && self.rows.len() >= self.graph.len() + FEW
            && options.design != Some(Design::Nominated)
    }

    /// The points that stand for the population: the table's rows or, if it has none, the pairs' members.
    pub fn population(&self) -> usize {
        Some(self.sample.unlabeled.len())
            .filter(|&rows| rows > 0)
            .unwrap_or(self.person_of.len())
    }

    /// The rows of a longer table that a point stands for.
    pub fn stands_for(&self, point: usize) -> f64 {
        self.sample
            .stands_for
            .and_then(|all| all.get(point).copied())
            .unwrap_or(1.0)
    }

    /// A point's weight in the population.
    pub fn weight(&self, point: usize) -> f64 {
        self.sample
            .weights
            .and_then(|all| all.get(point).copied())
            .unwrap_or(1.0)
    }

    /// What each person in no pair counts for beside the linked. Separate members come from the population itself,
    /// but pairs that name rows were formed in the table as it stands.
    pub fn weights_of_unpaired(&self) -> Vec<f64> {
        let weight = |&point: &usize| {
            if self.has_own_members {
                self.weight(point)
            } else {
                self.stands_for(point)
            }
        };
        self.point_of[self.graph.len()..]
            .iter()
            .map(weight)
            .collect()
    }

    /// Fails if known rows have more labels than there are `classes`.
    pub fn check_labels(&self, classes: usize) -> Result<()> {
        check_labels(&self.sample, classes)
    }
}

fn check_labels(sample: &Sample<'_>, k: usize) -> Result<()> {
    match sample.about.labels() {
        labels if labels > k => Err(Error::option(format!(
            "the known rows have {labels} labels, but there are {k} classes: ask for {labels} classes, or merge labels"
        ))),
        _ => Ok(()),
    }
}

/// One link for each distinct pair of two people, in a layer for its kind and the band of its weight.
/// A group is a star of links around its first member, who is named in `groups`.
fn links(
    sample: &Sample<'_>,
    pairs: impl Iterator<Item = ([usize; 2], Kind)>,
    groups: &[usize],
) -> (Vec<Link>, Vec<Kind>) {
    let banded = Relation::BOTH
        .into_iter()
        .zip(sample.about.pair_weights)
        .flat_map(|(relation, weights)| {
            let mut banded = bands(weights, (weights.len() / FEW).clamp(1, BANDS));
            banded.resize(sample.pairs(relation).len(), 0);
            banded
        });
    let is_news = |(([a, b], kind), _): &(([usize; 2], Kind), usize)| {
        a != b && (*kind == Kind::Dissimilar || groups[*a] != groups[*b])
    };
    let given = pairs.zip(banded).filter(is_news);
    let stars = (groups.iter().enumerate())
        .filter(|(i, first)| i != *first)
        .map(|(i, &first)| (([first, i], Kind::Group), 0));
    let mut links: Vec<Link> = given
        .chain(stars)
        .map(|((pair, kind), band)| Link::new(pair, kind as usize * BANDS + band))
        .collect();
    links.par_sort_unstable();
    links.dedup_by_key(|link| (link.a, link.b, link.layer as usize / BANDS));

    let mut is_used = [false; 3 * BANDS];
    links
        .iter()
        .for_each(|link| is_used[link.layer as usize] = true);
    let used: Vec<u8> = (0..is_used.len() as u8)
        .filter(|&layer| is_used[layer as usize])
        .collect();
    links
        .iter_mut()
        .for_each(|link| link.layer = used.partition_point(|&layer| layer < link.layer) as u8);
    let kind = |&layer: &u8| [Kind::Similar, Kind::Dissimilar, Kind::Group][layer as usize / BANDS];
    (links, used.iter().map(kind).collect())
}
