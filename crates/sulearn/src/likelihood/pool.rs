//! The sample as a graph: each person once, and each pair as a link between two of them.

use std::collections::{HashMap, HashSet};

use crate::data::Relation;
use crate::data::shuffle::{self, FOLDS, mix};
use crate::linalg::Row;
use crate::{Error, Result, Sample};

/// A pair. In the nominated design `a` named `b`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Link {
    pub a: usize,
    pub b: usize,
    pub relation: Relation,
}

/// Where unlabeled rows never coincide, equal values mean one person, whichever file they are in.
fn people_by_value(keys: &[u64]) -> Option<HashMap<u64, usize>> {
    const ENOUGH_TO_TELL: usize = 100;
    let people: HashMap<u64, usize> = keys.iter().copied().zip(0..).collect();
    (keys.len() >= ENOUGH_TO_TELL && people.len() == keys.len()).then_some(people)
}

/// People, in an order that depends on their values and the seed alone.
#[derive(Debug, Clone)]
pub(crate) struct Pool<'a> {
    pub rows: Vec<Row<'a>>,
    /// nᵢ: how many draws each person stands for.
    pub draws: Vec<f64>,
    /// Survey weights that carry the table, from which pairs were formed, to the population.
    pub to_population: Vec<f64>,
    /// Distinct pairs of two different people, in random order.
    pub links: Vec<Link>,
    /// Whether pair members are draws of their own, rather than rows of the table. In the random
    /// design they over-represent the larger class.
    pub separate_members: bool,
    /// Kish's effective size of the unlabeled sample.
    pub effective_rows: f64,
    /// Each person's position among the unlabeled points, if they have one.
    pub positions: Vec<Option<usize>>,
    pub self_pairs: usize,
    pub repeated_pairs: usize,
}

impl<'a> Pool<'a> {
    /// All the pairs, and at most `max_others` of the unlabeled points that are in none.
    pub fn new(sample: &Sample<'a>, seed: u64, max_others: usize) -> Result<Self> {
        sample.check_shape()?;
        sample.check_finite()?;
        let rows: Vec<Row<'a>> = sample.unlabeled.rows().collect();
        let mut keys = shuffle::keys(&rows, 1, seed);
        let as_points = Relation::BOTH
            .into_iter()
            .filter(|&relation| sample.pairs(relation).members().is_some());
        let members: Vec<Row<'a>> = as_points
            .flat_map(|relation| sample.members(relation))
            .collect();
        let mut known = if members.is_empty() {
            None
        } else {
            people_by_value(&keys)
        };
        let in_table = |x: &Row<'_>| {
            known
                .as_ref()
                .and_then(|known| known.get(&shuffle::row_key(*x, seed)))
                .is_some_and(|&i| rows[i] == *x)
        };
        let separate_members = !members.iter().all(in_table);
        let mut pool = Self::unlabeled(sample, rows, separate_members);
        let new_draws = if separate_members { 1.0 } else { 0.0 };
        let mut seen = HashSet::new();
        for relation in Relation::BOTH {
            let pairs = match sample.pairs(relation).members() {
                None => sample.pairs(relation).positions().to_vec(),
                Some(members) => {
                    let ids: Vec<usize> = members
                        .rows()
                        .map(|x| pool.admit(x, seed, &mut keys, &mut known))
                        .collect();
                    ids.as_chunks().0.to_vec()
                }
            };
            for [a, b] in pairs {
                if a == b {
                    pool.self_pairs += 1;
                } else if !seen.insert((a.min(b), a.max(b), relation)) {
                    pool.repeated_pairs += 1;
                } else {
                    pool.links.push(Link { a, b, relation });
                    pool.draws[a] += new_draws;
                    pool.draws[b] += new_draws;
                }
            }
        }
        let key = |link: &Link| (mix(keys[link.a].wrapping_add(keys[link.b])), link.relation);
        pool.links.sort_by_key(key);
        Ok(pool
            .subset(shuffle::order(&keys), usize::MAX)
            .thinned(usize::MAX, max_others))
    }

    fn unlabeled(sample: &Sample<'a>, rows: Vec<Row<'a>>, separate_members: bool) -> Self {
        let n = rows.len();
        let largest = sample
            .weights
            .map_or(1.0, |weights| weights.iter().copied().fold(0.0, f64::max));
        let weights: Vec<f64> = (0..n)
            .map(|i| sample.weights.map_or(1.0, |c| c[i] / largest))
            .collect();
        let (sum, squares) = weights
            .iter()
            .fold((0.0, f64::MIN_POSITIVE), |(s, q), c| (s + c, q + c * c));
        let (draws, to_population) = if separate_members {
            // Separate members come from the population itself, so U must be made to look like it.
            (
                weights.iter().map(|c| c * sum / squares).collect(),
                vec![1.0; n],
            )
        } else {
            let draws = sample
                .stands_for
                .map_or_else(|| vec![1.0; n], <[f64]>::to_vec);
            let to_population = weights
                .iter()
                .zip(&draws)
                .map(|(c, draws)| c / draws)
                .collect();
            (draws, to_population)
        };
        Self {
            rows,
            draws,
            to_population,
            links: Vec::new(),
            separate_members,
            effective_rows: sum * sum / squares,
            positions: (0..n).map(Some).collect(),
            self_pairs: 0,
            repeated_pairs: 0,
        }
    }

    /// The person whom a separate pair member is.
    fn admit(
        &mut self,
        x: Row<'a>,
        seed: u64,
        keys: &mut Vec<u64>,
        known: &mut Option<HashMap<u64, usize>>,
    ) -> usize {
        let (key, new) = (shuffle::row_key(x, seed), self.rows.len());
        let id = known
            .as_mut()
            .map_or(new, |known| *known.entry(key).or_insert(new));
        if id != new && self.rows[id] == x {
            return id;
        }
        keys.push(key);
        self.rows.push(x);
        self.draws.push(0.0);
        self.to_population.push(1.0);
        self.positions.push(None);
        new
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// These people, and the links between them among the first `max_links`.
    pub fn subset(&self, people: Vec<usize>, max_links: usize) -> Self {
        let mut id = vec![None; self.len()];
        people
            .iter()
            .enumerate()
            .for_each(|(new, &old)| id[old] = Some(new));
        let link = |link: &Link| {
            Some(Link {
                a: id[link.a]?,
                b: id[link.b]?,
                ..*link
            })
        };
        Self {
            rows: people.iter().map(|&i| self.rows[i]).collect(),
            draws: people.iter().map(|&i| self.draws[i]).collect(),
            to_population: people.iter().map(|&i| self.to_population[i]).collect(),
            positions: people.iter().map(|&i| self.positions[i]).collect(),
            links: self.links.iter().take(max_links).filter_map(link).collect(),
            ..*self
        }
    }

    /// A random part of the pool, with at most this many links and unlabeled points outside them.
    pub fn thinned(&self, max_links: usize, max_others: usize) -> Self {
        let mut linked = vec![false; self.len()];
        self.links
            .iter()
            .take(max_links)
            .for_each(|link| (linked[link.a], linked[link.b]) = (true, true));
        let others: Vec<usize> = (0..self.len())
            .filter(|&i| !linked[i] && self.positions[i].is_some())
            .collect();
        let kept = others.len().min(max_others);
        let mut chosen = linked.clone();
        // Evenly spread, since equal rows stand together.
        (0..kept).for_each(|k| chosen[others[k * others.len() / kept]] = true);
        let people: Vec<usize> = (0..self.len()).filter(|&i| chosen[i]).collect();
        let mut pool = self.subset(people.clone(), max_links);
        if kept < others.len() && !self.separate_members {
            let expansion = others.len() as f64 / kept as f64;
            pool.draws
                .iter_mut()
                .zip(people)
                .filter(|(_, i)| !linked[*i])
                .for_each(|(draws, _)| *draws *= expansion);
            let (sum, squares) = pool
                .population()
                .fold((0.0, f64::MIN_POSITIVE), |(s, q), c| (s + c, q + c * c));
            pool.effective_rows = sum * sum / squares;
        }
        pool
    }

    /// Each person's weight in the population, before any correction for how members were drawn.
    pub fn population(&self) -> impl Iterator<Item = f64> {
        self.draws
            .iter()
            .zip(&self.to_population)
            .map(|(draws, c)| draws * c)
    }

    /// The number of links of each person.
    pub fn degrees(&self) -> Vec<usize> {
        let mut degrees = vec![0; self.len()];
        self.links
            .iter()
            .flat_map(|link| [link.a, link.b])
            .for_each(|i| degrees[i] += 1);
        degrees
    }

    pub fn is_foldable(&self) -> bool {
        self.links.len() >= FOLDS
    }

    /// The error for work that needs folds, where there can be none.
    pub fn too_few_pairs(&self) -> Error {
        Error::TooFewPairs {
            what: "distinct pairs",
            found: self.links.len(),
            needed: FOLDS,
        }
    }

    /// The fold of each person. A fold's model sees no link that touches it, so nobody is scored by a
    /// model that saw them. Partners are gathered in small groups first, so that few links are lost.
    pub fn folds(&self) -> Vec<usize> {
        // A group holds one class only, so large ones would unbalance the folds.
        let max_group = (self.links.len() / 50).clamp(2, 12);
        let (mut parent, mut size): (Vec<usize>, _) =
            ((0..self.len()).collect(), vec![1; self.len()]);
        let root = |parent: &[usize], mut i: usize| {
            while parent[i] != i {
                i = parent[i];
            }
            i
        };
        for link in &self.links {
            let (a, b) = (root(&parent, link.a), root(&parent, link.b));
            if a != b && size[a] + size[b] <= max_group {
                (parent[b], size[a]) = (a, size[a] + size[b]);
            }
        }
        let (mut fold, mut load) = (vec![None; self.len()], [0; FOLDS]);
        for i in self
            .links
            .iter()
            .flat_map(|link| [link.a, link.b])
            .chain(0..self.len())
        {
            let group = root(&parent, i);
            fold[i] = Some(*fold[group].get_or_insert_with(|| {
                let lightest = (0..FOLDS).min_by_key(|&k| load[k]).unwrap_or(0);
                load[lightest] += size[group];
                lightest
            }));
        }
        fold.into_iter().flatten().collect()
    }
}
