//! Random orders and folds that depend on the seed and on what rows hold, not on where they stand.

use rayon::prelude::*;

use crate::linalg::Row;

/// The number of folds in every cross-validation.
pub const FOLDS: usize = 5;

/// SplitMix64's finaliser. Fixed here because saved seeds must keep their meaning.
pub fn mix(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// A random key for a row. That of a sparse row costs only its non-zeros, so it differs from a dense copy's.
pub fn row_key(row: Row<'_>, seed: u64) -> u64 {
    if let Some(values) = row.dense() {
        return dense_keys([values], seed)[0];
    }
    let mut hash = mix(seed);
    row.for_each(|j, x| hash = absorb(mix(hash ^ j as u64), x));
    mix(hash)
}

#[inline(always)]
fn absorb(hash: u64, x: f64) -> u64 {
    // The last bits are dropped, to ignore the rounding of whatever computed the value.
    let bits = (x + 0.0).to_bits().wrapping_add(1 << 11) >> 12;
    (hash.rotate_left(23) ^ bits).wrapping_mul(0x2545_f491_4f6c_dd1d)
}

/// The keys of dense rows of one length. A row's hash is a serial chain, so several are run side by side.
fn dense_keys<const N: usize>(rows: [&[f64]; N], seed: u64) -> [u64; N] {
    let dim = rows[0].len();
    let mut hashes = [mix(seed); N];
    let rows = rows.map(|row| &row[..dim]);
    for j in 0..dim {
        for (hash, row) in hashes.iter_mut().zip(rows) {
            *hash = absorb(*hash, row[j]);
        }
    }
    hashes.map(mix)
}

/// Keys for groups of `unit` consecutive rows, whatever the order within a group.
pub fn keys(rows: &[Row<'_>], unit: usize, seed: u64) -> Vec<u64> {
    let (fours, rest) = rows.as_chunks::<4>();
    let fours = fours.par_iter().with_min_len(256);
    let of_four = |rows: &[Row<'_>; 4]| match rows.map(Row::dense) {
        [Some(a), Some(b), Some(c), Some(d)] => dense_keys([a, b, c, d], seed),
        _ => rows.map(|row| row_key(row, seed)),
    };
    let mut keys = fours.map(of_four).collect::<Vec<_>>().into_flattened();
    keys.extend(rest.iter().map(|&row| row_key(row, seed)));
    let sum = |group: &[u64]| group.iter().fold(0, |sum: u64, key| sum.wrapping_add(*key));
    keys.chunks(unit).map(sum).collect()
}

/// Positions, sorted by their keys.
pub fn order(keys: &[u64]) -> Vec<usize> {
    let mut keyed: Vec<(u64, usize)> = keys.iter().copied().zip(0..).collect();
    keyed.par_sort_unstable();
    keyed.into_iter().map(|(_, position)| position).collect()
}

/// The fold of each row. Groups of `unit` rows stay whole, and are dealt out in turn.
pub fn folds(rows: &[Row<'_>], unit: usize, seed: u64) -> Vec<u8> {
    let mut fold = vec![0; rows.len()];
    for (rank, group) in order(&keys(rows, unit, seed)).into_iter().enumerate() {
        fold[group * unit..][..unit].fill((rank % FOLDS) as u8);
    }
    fold
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(n: usize) -> Vec<f64> {
        Vec::from_iter((0..n).flat_map(|i| [i as f64, (i * i % 7) as f64]))
    }

    #[test]
    fn order_is_a_stable_sort() {
        for n in [0, 1, 2, 1000] {
            let key = |i| [mix(i) >> 30, u64::MAX, mix(i % 300), mix(i)][i as usize % 4];
            let keys: Vec<u64> = (0..n).map(key).collect();
            let mut expected: Vec<usize> = (0..keys.len()).collect();
            expected.sort_by_key(|&i| keys[i]);
            assert_eq!(order(&keys), expected);
        }
    }

    #[test]
    fn folds_keep_pairs_whole_and_differ_in_size_by_at_most_one() {
        let fold = folds(&Row::all(&points(46), 2), 2, 1);
        assert!(fold.chunks(2).all(|pair| pair[0] == pair[1]));
        let sizes = [0, 1, 2, 3, 4].map(|k| fold.iter().filter(|&&f| f == k).count() / 2);
        assert_eq!(sizes, [5, 5, 5, 4, 4]);
    }

    #[test]
    fn folds_follow_the_seed_and_not_the_order() {
        let points = points(40);
        let mut rows = Row::all(&points, 2);
        let mut fold = folds(&rows, 2, 1);
        assert_ne!(fold, folds(&rows, 2, 2));
        rows.reverse();
        fold.reverse();
        assert_eq!(fold, folds(&rows, 2, 1));
    }
}
