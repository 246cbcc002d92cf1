//! Drawing outlying values in, so that a few typos or a heavy tail cannot capture the fit.

use std::iter::zip;

use rayon::prelude::*;

use super::column_values;
use crate::linalg::Row;
use crate::statistics::some_of;
use crate::tuning::{ENOUGH, FENCE};

/// Copies of the rows that had a value beyond its column's fences, with that value on the fence.
#[derive(Default)]
pub(crate) struct Winsorised(Vec<(usize, Vec<f64>)>);

impl Winsorised {
    pub fn new(rows: &[Row<'_>], dim: usize) -> Self {
        let few: Vec<Row<'_>> = some_of(rows, ENOUGH / 3).copied().collect();
        let mut filled = vec![false; dim];
        (few.iter()).for_each(|row| row.for_each(|j, _| filled[j] = true));
        let features: Vec<usize> = (0..dim).filter(|&j| filled[j]).collect();
        let columns = (features.par_chunks(256)).flat_map_iter(|own| column_values(&few, own));
        let (found, mut all) = (columns.map(fences).collect::<Vec<_>>(), vec![UNFENCED; dim]);
        zip(features, found).for_each(|(j, fences)| all[j] = fences);
        // A 0 stays, so that the result does not depend on the storage.
        let drawn_in =
            |[low, high]: [f64; 2], x: f64| if x == 0.0 { x } else { x.max(low).min(high) };
        let copy = |(i, row): (usize, &Row<'_>)| {
            let values = row.stored().iter().enumerate().map(|(at, &x)| match row {
                Row::Dense(_) => drawn_in(all[at], x),
                Row::Sparse(columns, _) => drawn_in(all[columns[at] as usize], x),
            });
            let both = zip(values.clone(), row.stored());
            let is_same = both.fold(true, |same, (new, old)| same & (new == *old));
            (!is_same).then(|| (i, values.collect()))
        };
        Self(rows.par_iter().enumerate().filter_map(copy).collect())
    }

    /// The same `rows`, with the copies in their places.
    pub fn rows<'a>(&'a self, rows: &[Row<'a>]) -> Vec<Row<'a>> {
        let mut rows = rows.to_vec();
        for (i, values) in &self.0 {
            rows[*i] = match rows[*i] {
                Row::Dense(_) => Row::Dense(values),
                Row::Sparse(columns, _) => Row::Sparse(columns, values),
            };
        }
        rows
    }
}

const UNFENCED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// The middle 80% of the values, widened on each side. Where that is one value, the others' middle joins it.
fn fences(mut values: Vec<f64>) -> [f64; 2] {
    let middle = |values: &mut [f64]| {
        let outside = values.len() / 10;
        [outside, values.len() - 1 - outside]
            .map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1)
    };
    let [mut low, mut high] = middle(&mut values);
    if low == high {
        values.retain(|x| *x != low);
        if values.is_empty() {
            return UNFENCED;
        }
        let [least, most] = middle(&mut values);
        (low, high) = (low.min(least), high.max(most));
    }
    match FENCE * (high - low) {
        reach if reach.is_finite() => [low - reach, high + reach],
        _ => UNFENCED,
    }
}
