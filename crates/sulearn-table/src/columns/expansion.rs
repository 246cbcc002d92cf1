//! From one value for each column to features. A category's value is the number of its level, or NaN
//! for the average of its levels.

use std::ops::Range;

use super::{Encoding, Kind};
use crate::Result;
use crate::features::{Features, is_sparse, stored};

pub(crate) struct Expansion<'a> {
    /// For each slot that gives features, the first of those and its kind.
    targets: Vec<Option<(usize, &'a Kind)>>,
    /// No features, stored as they are to be.
    pub empty: Features,
    /// Whether each slot is one feature, so that rows need no expanding.
    pub is_identity: bool,
}

impl<'a> Expansion<'a> {
    /// For drafts of this `width`, which may be `sparse`, with the encoded columns at these `slots`.
    pub(crate) fn new(encoding: &'a Encoding, slots: &[usize], width: usize, sparse: bool) -> Self {
        let mut targets = vec![None; width];
        for ((features, column), &slot) in encoding.spans().zip(slots) {
            targets[slot] = (column.kind != Kind::Empty).then_some((features.start, &column.kind));
        }
        let dim = encoding.dim();
        Self {
            is_identity: (targets.iter()).all(|own| matches!(own, Some((_, Kind::Number { .. })))),
            targets,
            empty: Features::new(dim, sparse || is_sparse(slots.len() as f64, dim)),
        }
    }

    pub(crate) fn expand(&self, drafts: &Features, rows: Range<usize>) -> Result<Features> {
        let drafts = drafts.rows()?;
        let mut features = self.empty.emptied(rows.len());
        for row in rows {
            for (slot, value) in stored(drafts, row) {
                match self.targets[slot] {
                    Some((first, kind @ Kind::Category { shares, .. })) => {
                        let implied = kind.implied_levels();
                        if value.is_nan() {
                            let means = (first..).zip(&shares[implied..]);
                            means.for_each(|(feature, &mean)| features.push(feature, mean));
                        } else if let Some(level) = (value as usize).checked_sub(implied) {
                            features.push(first + level, 1.0);
                        }
                    }
                    Some((feature, _)) => features.push(feature, value),
                    None => {}
                }
            }
            features.end_row();
        }
        Ok(features)
    }
}
