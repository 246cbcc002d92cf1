//! Sparse rows on just the columns that they use, so that work on weights follows the non-zeros too.

use super::{Gathered, Row, Scaling};
use crate::tuning::size::{FAR_CENTRE, SPARSE_COST, VALUES_PER_COLUMN};

/// A renumbering of the columns that leaves out those whose feature is 0 in every row.
pub struct Compact {
    /// The old number of each column that is kept, rising.
    kept: Vec<usize>,
    /// The new number of each old column that is kept.
    position: Vec<u32>,
    /// Columns so far from 0 that they are centred in the copy, where that costs no digits; and their centres.
    far: Vec<(usize, f64)>,
    /// What scales the copies as the old scaling did the rows.
    pub scaling: Scaling,
}

impl Compact {
    /// The renumbering, where it repays the copy.
    pub fn of<'a>(rows: impl Iterator<Item = Row<'a>>, scaling: &Scaling) -> Option<Self> {
        let Scaling { center, factor, .. } = scaling;
        let dim = u32::try_from(scaling.dim()).ok()? as usize;
        let mut used: Vec<bool> = center.iter().map(|&center| center != 0.0).collect();
        let (mut stored, mut filled) = (0, 0);
        for row in rows {
            stored += row.stored().len();
            row.for_each(|j, _| (used[j], filled) = (true, filled + 1));
        }
        let kept: Vec<usize> = (0..dim).filter(|&j| used[j]).collect();
        let is_far = |j: usize| (center[j] * factor[j]).abs() > FAR_CENTRE;
        let far = kept.iter().filter(|&&j| is_far(j));
        let far: Vec<_> = far.map(|&j| (j, center[j])).collect();
        let mostly_unused = 2 * kept.len() < dim && filled < VALUES_PER_COLUMN * dim;
        if kept.is_empty() || !(mostly_unused || SPARSE_COST * filled < stored || !far.is_empty()) {
            return None;
        }
        let mut position = vec![0; dim];
        (0..).zip(&kept).for_each(|(new, &old)| position[old] = new);
        let left = |&j: &usize| if is_far(j) { 0.0 } else { center[j] };
        let scaling = Scaling {
            center: kept.iter().map(left).collect(),
            factor: kept.iter().map(|&j| factor[j]).collect(),
            ..*scaling
        };
        Some(Self {
            kept,
            position,
            far,
            scaling,
        })
    }

    /// Some of the rows that this was made for, in the new columns.
    pub fn copy(&self, rows: &[Row<'_>]) -> Gathered {
        Gathered::sparse(rows, |row, entries| {
            row.for_each(|j, x| entries.push((self.position[j], x)));
            for &(j, center) in &self.far {
                match entries.binary_search_by_key(&self.position[j], |entry| entry.0) {
                    Ok(at) => entries[at].1 -= center,
                    Err(at) => entries.insert(at, (self.position[j], -center)),
                }
            }
        })
    }

    /// Weights on the old columns, then the constant's, from those on the new.
    pub fn expand(&self, weights: &[f64]) -> Vec<f64> {
        let mut all = vec![0.0; self.position.len()];
        (self.kept.iter().zip(weights)).for_each(|(&j, &w)| all[j] = w);
        all.extend(&weights[self.kept.len()..]);
        all
    }
}
