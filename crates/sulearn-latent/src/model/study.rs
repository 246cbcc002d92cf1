//! From a sample to people and their links.

use std::collections::HashMap;
use std::iter::zip;

use itertools::Itertools;

use rayon::prelude::*;

use super::identity::first_copies;
use super::{Graph, Kind, Link, Sets};
use crate::data::{Relation, shuffle};
use crate::error::check_limit;
use crate::linalg::Row;
use crate::options::MOST_CLASSES;
use crate::statistics::{bands, gather, numbered};
use crate::tuning::{BANDS, FEW};
use crate::{Design, Options, Result, Sample};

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
        sample.about.check_labels(MOST_CLASSES)?;
        let (mut points, mut pairs) = (sample.unlabeled.to_vec(), Vec::new());
        for (relation, kind) in zip(Relation::BOTH, [Kind::Similar, Kind::Dissimilar]) {
            let (given, first) = (sample.pairs(relation), points.len());
            points.extend(given.members().into_iter().flat_map(|own| own.rows()));
            let own = (first..points.len()).step_by(2).map(|a| [a, a + 1]);
            let named = given.positions().iter().copied();
            pairs.extend(named.chain(own).map(|pair| (pair, kind)));
        }
        check_limit("points", points.len(), u32::MAX as usize)?;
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
        // Each point's person, where people stand in this order.
        let places = |point_of: &[usize]| {
            let mut place = vec![0; points.len()];
            zip(point_of, 0..).for_each(|(&point, i)| place[point] = i);
            gather(&place, &first)
        };
        let place = places(&point_of);
        let joined = joined.map(|pair| pair.map(|point| place[point]));
        let roots = Sets::roots(point_of.len(), joined);
        let mut sizes = vec![0; roots.len()];
        roots.iter().for_each(|&root| sizes[root] += 1);
        let mut is_linked: Vec<bool> = roots.iter().map(|&root| sizes[root] > 1).collect();
        let told = || (0..about.known.len()).filter_map(|row| Some((row, about.known[row]?)));
        told().for_each(|(row, _)| is_linked[place[row]] = true);
        // A small component's people stand together, for the cache. Any first so many people are still a random part.
        point_of.sort_by_cached_key(|&point| {
            let (own, root) = (place[point], roots[place[point]]);
            let key = if sizes[root] <= FEW { root } else { own } as u64;
            match is_linked[own] {
                true => (0, shuffle::mix(key)),
                false => (1, key),
            }
        });
        let person_of = places(&point_of);

        stage.poll()?;
        let mut known = vec![None; is_linked.iter().filter(|&&is| is).count()];
        (told().rev()).for_each(|(row, label)| known[person_of[row]] = Some(label as u8));
        let people = |pair: &[usize; 2]| pair.map(|point| person_of[point]);
        let grouped = grouped.iter().map(people).filter(|[a, b]| a != b);
        let given = pairs.iter().map(|(pair, kind)| (people(pair), *kind));
        let (links, layers) = links(sample, given, &Sets::roots(known.len(), grouped));
        stage.poll()?;
        let mut graph = Graph::new(&known, links, layers);
        graph.factors = factors(sample, &point_of);
        stage.poll()?;
        Ok(Self {
            sample: *sample,
            rows: gather(&points, &point_of),
            has_own_members: point_of.iter().any(|&at| at >= sample.unlabeled.len()),
            person_of,
            point_of,
            pairs,
            graph,
        })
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
        match self.sample.unlabeled.len() {
            0 => self.person_of.len(),
            rows => rows,
        }
    }

    /// The rows of a longer table that a point stands for.
    pub fn stands_for(&self, point: usize) -> f64 {
        let all = self.sample.stands_for.unwrap_or_default();
        *all.get(point).unwrap_or(&1.0)
    }

    /// A point's weight in the population.
    pub fn weight(&self, point: usize) -> f64 {
        let all = self.sample.weights.unwrap_or_default();
        *all.get(point).unwrap_or(&1.0)
    }

    /// What each person in no pair counts for beside the linked. Separate members come from the population itself,
    /// but pairs that name rows were formed in the table as it stands.
    pub fn weights_of_unpaired(&self) -> Vec<f64> {
        let weight = |&point: &usize| match self.has_own_members {
            true => self.weight(point),
            false => self.stands_for(point),
        };
        Vec::from_iter(self.point_of[self.graph.len()..].iter().map(weight))
    }
}

/// Each person's level of whatever the results are weighted or divided by. The classes may depend on these
/// beyond the features, and imputations that ignored them would pull every level toward the whole (Meng, 1994).
fn factors(sample: &Sample<'_>, point_of: &[usize]) -> Vec<Vec<usize>> {
    let (about, weights) = (sample.about, sample.weights.unwrap_or_default());
    // In single precision, so that the rounding of this ratio makes no bands.
    let own = |row: usize| (weights[row] / sample.stands_for.map_or(1.0, |of| of[row])) as f32;
    let weights: Vec<f64> = (0..weights.len()).map(|row| own(row).into()).collect();
    let unit = |row: usize| (about.strata.get(row), about.clusters[row]);
    let clusters = numbered((0..about.clusters.len()).map(unit)).0;
    let design = [bands(&weights, BANDS), about.strata.to_vec(), clusters];
    let design = design.map(|levels| levels.into_iter().map(Some).collect_vec());
    let design = design.iter().map(Vec::as_slice);
    let factors = design.chain(about.subgroups.iter().copied());
    let varied = factors.filter(|levels| !levels.iter().all_equal());
    let of_people = |levels: &[_]| numbered(point_of.iter().map(|&point| levels.get(point))).0;
    varied.map(of_people).collect()
}

/// One link for each distinct pair of two people, in a layer for its kind and the band of its weight.
/// A group is a star of links around its first member, who is named in `groups`.
fn links(
    sample: &Sample<'_>,
    pairs: impl Iterator<Item = ([usize; 2], Kind)>,
    groups: &[usize],
) -> (Vec<Link>, Vec<Kind>) {
    let banded = zip(Relation::BOTH, sample.about.pair_weights).flat_map(|(relation, weights)| {
        let mut banded = bands(weights, (weights.len() / FEW).clamp(1, BANDS));
        banded.resize(sample.pairs(relation).len(), 0);
        banded
    });
    let (mut links, mut is_used) = (Vec::new(), [false; 3 * BANDS]);
    for (([a, b], kind), band) in pairs.zip(banded) {
        if a != b && (kind == Kind::Dissimilar || groups[a] != groups[b]) {
            links.push(Link::new([a, b], kind as usize * BANDS + band));
        }
    }
    let members = (0..groups.len()).filter(|&i| groups[i] != i);
    links.extend(members.map(|i| Link::new([groups[i], i], Kind::Group as usize * BANDS)));
    links.par_sort_unstable();
    links.dedup_by_key(|link| (link.a, link.b, link.layer as usize / BANDS));

    (links.iter()).for_each(|link| is_used[link.layer as usize] = true);
    let used = is_used.iter().positions(|&is| is).collect_vec();
    for link in &mut links {
        link.layer = used.partition_point(|&layer| layer < link.layer.into()) as u8;
    }
    let kind = |layer: &usize| [Kind::Similar, Kind::Dissimilar, Kind::Group][layer / BANDS];
    (links, used.iter().map(kind).collect())
}
