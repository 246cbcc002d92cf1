//! Products that read only a row's stored values, with `K` columns of weights or sums at once.

use std::array::from_fn;

use super::{Row, vectorised};

/// Writes rᵢ·xᵢᵀ·W to the rows of `z`.
pub(super) fn dot_rows<const K: usize>(
    rows: &[Row<'_>],
    r: &[f64],
    w: &[[f64; K]],
    z: &mut [[f64; K]],
) {
    vectorised(
        #[inline(always)]
        || {
            for ((row, r), z) in rows.iter().zip(r).zip(z) {
                let mut sums = [0.0; K];
                row.for_each_stored(
                    #[inline(always)]
                    |j, x| sums = from_fn(|c| sums[c] + x * w[j][c]),
                );
                *z = from_fn(|c| r * sums[c]);
            }
        },
    );
}

/// Adds Σ rᵢ·xᵢ·aᵢᵀ to `sum`.
pub(super) fn add_rows<const K: usize>(
    rows: &[Row<'_>],
    r: &[f64],
    a: &[[f64; K]],
    sum: &mut [[f64; K]],
) {
    vectorised(
        #[inline(always)]
        || {
            for ((row, r), a) in rows.iter().zip(r).zip(a).filter(|(_, a)| **a != [0.0; K]) {
                let a: [f64; K] = from_fn(|c| r * a[c]);
                row.for_each_stored(
                    #[inline(always)]
                    |j, x| sum[j] = from_fn(|c| sum[j][c] + x * a[c]),
                );
            }
        },
    );
}
