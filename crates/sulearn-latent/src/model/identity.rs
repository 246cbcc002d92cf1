//! Whether equal values mean one person.
//!
//! Answers to a few questions coincide by chance, and then half of the questions coincide far more
//! often. Copies of a row do not: they differ from other rows in either half.

use std::collections::HashSet;

use crate::data::shuffle::mix;
use crate::linalg::Row;
use crate::tuning::{DISTINCT_BY_HALF, FEW};

/// For each of `points`, the first that is the same person. `order` sorts their `keys`, and keeps ties rising.
/// The first `in_table` are the unlabeled points.
pub(super) fn first_copies(
    points: &[Row<'_>],
    keys: &[u64],
    order: &[usize],
    in_table: usize,
) -> Vec<usize> {
    let themselves = || (0..points.len()).collect::<Vec<usize>>();
    let mut first = themselves();
    for run in order.chunk_by(|&a, &b| keys[a] == keys[b]) {
        (run[1..].iter().filter(|&&i| points[i] == points[run[0]]))
            .for_each(|&i| first[i] = run[0]);
    }
    let distinct: Vec<usize> = (0..points.len()).filter(|&i| first[i] == i).collect();
    let table_is_distinct =
        in_table >= FEW && distinct.partition_point(|&i| i < in_table) == in_table;
    let tells_apart = |half: usize| {
        let key = |&i: &usize| {
            let own = points[i].non_zeros().filter(|(j, _)| j % 2 == half);
            let fold = |key, (j, x): (usize, f64)| mix(key ^ x.to_bits()).wrapping_add(j as u64);
            own.fold(0, fold)
        };
        let halves = distinct.iter().map(key).collect::<HashSet<u64>>().len();
        halves as f64 >= DISTINCT_BY_HALF * distinct.len() as f64
    };
    let are_copies = distinct.len() == points.len()
        || table_is_distinct
        || distinct.len() >= FEW && tells_apart(0) && tells_apart(1);
    if are_copies { first } else { themselves() }
}
