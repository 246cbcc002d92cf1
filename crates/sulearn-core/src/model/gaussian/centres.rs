//! The centres of the kernels, and squared distances to them.

use std::collections::BTreeMap;

use itertools::{iproduct, izip};
use serde::{Deserialize, Serialize};

use crate::error::check_len;
use crate::linalg::{Gathered, Row, difference, squared_norm};
use crate::tuning::gaussian::{CANCELLATION, CENTRES, MEMBERS};
use crate::{Points, Result, Rows};

/// Points in the units of the scaled columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Centres {
    Dense(Vec<Vec<f64>>),
    /// Each is `origin` plus one of these rows.
    Sparse {
        origin: Vec<f64>,
        #[serde(flatten)]
        rows: Gathered,
    },
}

impl Centres {
    /// Microaggregation: each of the first distinct points that is still free is averaged with its
    /// nearest free neighbours. No point is in two groups, so none can be solved for. Also returns the
    /// distances between those first points, and the usual distance of a point from its group's mean.
    pub fn microaggregated(&self, dim: usize) -> (Self, Vec<f64>, f64) {
        let rows = self.rows();
        let seeds = (0..rows.len()).filter(|&i| i == 0 || rows[i] != rows[i - 1]);
        let seeds: Vec<usize> = seeds.take(2 * CENTRES).collect();
        let squares = self.distances(&seeds.iter().map(|&i| rows[i]).collect::<Vec<_>>());
        let mut free: Vec<usize> = (0..rows.len()).collect();
        let (mut means, mut distances, mut spread) = (Vec::new(), Vec::new(), 0.0);
        for (at, squares) in squares.chunks(rows.len().max(1)).enumerate() {
            distances.extend(seeds[..at].iter().map(|&other| squares[other].sqrt()));
            let has_members = free.len() >= MEMBERS || means.is_empty();
            if means.len() < CENTRES && has_members && free.contains(&seeds[at]) {
                free.sort_by(|&i, &j| squares[i].total_cmp(&squares[j]).then(i.cmp(&j)));
                let (size, mut mean) = (MEMBERS.min(free.len()), BTreeMap::new());
                for member in free.drain(..size) {
                    // Two members lie √2 times as far from each other as from their mean.
                    spread += squares[member] / (2 * size) as f64;
                    let add = |j, x| *mean.entry(j as u32).or_insert(0.0) += x / size as f64;
                    rows[member].for_each(add);
                }
                means.push(mean);
            }
        }
        let filled = |mean: &BTreeMap<u32, f64>| {
            let value = |j| *mean.get(&j).unwrap_or(&0.0);
            (0..dim as u32).map(value).collect()
        };
        let centres = match self.origin() {
            None => Self::Dense(means.iter().map(filled).collect()),
            Some(origin) => Self::Sparse {
                origin: origin.to_vec(),
                rows: Gathered::sparse(&Vec::from_iter(&means), |mean, all| {
                    all.extend(mean.clone())
                }),
            },
        };
        let radius = (spread / means.len().max(1) as f64).sqrt();
        (centres, distances, radius)
    }

    /// The number of centres, if each has so many `inputs`.
    pub fn checked_len(&self, inputs: usize) -> Result<usize> {
        let check = |own: &Vec<f64>| check_len("columns in each centre", inputs, own.len());
        match self {
            Self::Dense(centres) => centres.iter().try_for_each(check).map(|()| centres.len()),
            Self::Sparse { origin, rows } => {
                check(origin)?;
                let rows = Rows::from(rows.points(inputs)?);
                rows.check_finite("centres").map(|()| rows.len())
            }
        }
    }

    /// The origin, if the centres are sparse.
    pub fn origin(&self) -> Option<&[f64]> {
        match self {
            Self::Dense(_) => None,
            Self::Sparse { origin, .. } => Some(origin),
        }
    }

    /// Each centre, less the origin if there is one.
    pub fn rows(&self) -> Vec<Row<'_>> {
        match self {
            Self::Dense(centres) => centres.iter().map(|centre| Row::Dense(centre)).collect(),
            Self::Sparse { rows, .. } => rows.rows(),
        }
    }

    /// ‖x − c‖² for each point and centre, point after point.
    pub fn distances_to_points(&self, points: Points<'_>) -> Vec<f64> {
        let rows = Row::all(points.values(), points.dim());
        let Some(origin) = self.origin() else {
            return self.distances(&rows);
        };
        let beyond = Gathered::sparse(&rows, |row, entries| {
            let differences = (0..).zip(difference(row.stored(), origin));
            entries.extend(differences.filter(|(_, x)| *x != 0.0));
        });
        self.distances(&beyond.rows())
    }

    /// The same for rows that are held as [`Self::rows`] are.
    pub fn distances(&self, rows: &[Row<'_>]) -> Vec<f64> {
        let centres = self.rows();
        if self.origin().is_none() {
            let pairs = iproduct!(rows, &centres);
            return pairs.map(|(&x, &c)| squared_distance(x, c)).collect();
        }
        // ‖x‖² + ‖c‖² − 2x·c. The centres' values are listed by column, so a row meets only those that it shares.
        let mut by_column = Vec::new();
        for (k, centre) in centres.iter().enumerate() {
            centre.for_each(|j, value| by_column.push((j, k, value)));
        }
        by_column.sort_by_key(|entry| entry.0);
        let length = |x: &Row<'_>| squared_norm(x.stored());
        let lengths: Vec<f64> = centres.iter().map(length).collect();
        let mut distances = vec![0.0; rows.len() * centres.len()];
        for (&x, out) in rows.iter().zip(distances.chunks_exact_mut(centres.len())) {
            x.for_each(|j, x| {
                let shared = &by_column[by_column.partition_point(|entry| entry.0 < j)..];
                for &(_, k, value) in shared.iter().take_while(|entry| entry.0 == j) {
                    out[k] -= 2.0 * x * value;
                }
            });
            let own = length(&x);
            for (distance, length, &centre) in izip!(out, &lengths, &centres) {
                *distance = *distance + own + length;
                let is_sound = *distance > CANCELLATION * (own + length);
                if !is_sound {
                    *distance = squared_distance(x, centre);
                }
            }
        }
        distances
    }
}

fn squared_distance(a: Row<'_>, b: Row<'_>) -> f64 {
    if let (Some(a), Some(b)) = (a.dense(), b.dense()) {
        // Four sums, so that the additions do not wait for each other.
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
        let mut sums = [0.0; 4];
        for (a, b) in a.iter().zip(b) {
            (0..4).for_each(|k| sums[k] += (a[k] - b[k]).powi(2));
        }
        let rest = a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).powi(2));
        return rest.chain(sums).sum();
    }
    let (mut others, mut sum) = (b.non_zeros().peekable(), 0.0);
    a.for_each(|j, mut x| {
        while let Some((k, y)) = others.next_if(|other| other.0 <= j) {
            if k == j { x -= y } else { sum += y * y }
        }
        sum += x * x;
    });
    sum + others.map(|(_, y)| y * y).sum::<f64>()
}

#[test]
fn each_centre_is_the_mean_of_five_neighbours_that_no_other_has() {
    let points = [
        0.0, 100.0, 1.0, 2.0, 101.0, 3.0, 102.0, 9.0, 103.0, 109.0, 500.0,
    ];
    let (centres, ..) = Centres::Dense(points.map(|x| vec![5.0 * x]).into()).microaggregated(1);
    assert_eq!(centres, Centres::Dense(vec![vec![15.0], vec![515.0]]));
}
