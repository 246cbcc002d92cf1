//! Controls, as a partition of the people into cells of those who are alike.

use std::iter::zip;
use std::ops::Range;

use crate::data::shuffle::mix;
use crate::linalg::Row;
use crate::statistics::{bands, numbered};
use crate::tuning::BANDS;

/// The values of each of `features`, which rise, in every one of `rows`.
pub(crate) fn column_values(rows: &[Row<'_>], features: &[usize]) -> Vec<Vec<f64>> {
    let mut columns = vec![vec![0.0; rows.len()]; features.len()];
    for (i, row) in rows.iter().enumerate() {
        match row.dense() {
            Some(values) => zip(&mut columns, features).for_each(|(own, &j)| own[i] = values[j]),
            None => row.for_each(|j, x| {
                if let Ok(at) = features.binary_search(&j) {
                    columns[at][i] = x;
                }
            }),
        }
    }
    columns
}

/// Whether there are at most two distinct values.
pub(crate) fn is_flag(values: &[f64]) -> bool {
    let other = values.iter().find(|x| **x != values[0]);
    other.is_none_or(|other| values.iter().all(|x| *x == values[0] || x == other))
}

/// Each row's cell in the crossing of these `controls`, and the number of cells. Numbers are cut into bands, so
/// that about √n people share a cell.
pub(crate) fn cells(rows: &[Row<'_>], controls: &[Range<usize>]) -> (Vec<usize>, usize) {
    let (mut keys, mut numbers) = (vec![0_u64; rows.len()], Vec::new());
    let features: Vec<usize> = controls.iter().cloned().flatten().collect();
    // A few at a time, since a category may have thousands of indicators.
    let runs = features.chunk_by(|a, b| a + 1 == *b);
    for features in runs.flat_map(|run| run.chunks(64)) {
        for (&j, values) in zip(features, column_values(rows, features)) {
            let level = |x: f64| mix((x + 0.0).to_bits() ^ mix(j as u64));
            match is_flag(&values) {
                true => zip(&mut keys, values).for_each(|(key, x)| *key ^= level(x)),
                false => numbers.push(values),
            }
        }
    }
    let (mut cells, mut count) = numbered(keys.iter());
    let room = (rows.len() as f64).sqrt() / count as f64;
    let each = (room.powf(1.0 / numbers.len().max(1) as f64) as usize).max(BANDS);
    for values in numbers {
        (cells, count) = numbered(cells.iter().zip(bands(&values, each)));
    }
    (cells, count)
}
