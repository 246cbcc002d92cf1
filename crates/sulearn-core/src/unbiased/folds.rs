//! The folds of clause 8.1.

use rayon::prelude::*;

use super::supervision::{Part, Supervision};
use crate::data::UNLABELED;
use crate::data::shuffle::{self, FOLDS};
use crate::{Error, Result};

/// The fold of each row of each group.
pub(super) struct Folds(Vec<Vec<u8>>);

impl Folds {
    pub fn new(data: &Supervision<'_>, seed: u64) -> Result<Self> {
        Self::check(data)?;
        let deal = |part: &Part<'_>| shuffle::folds(&part.rows, part.unit, seed);
        Ok(Self(data.parts.par_iter().map(deal).collect()))
    }

    pub fn of(&self, group: usize, row: usize) -> usize {
        self.0[group][row].into()
    }

    /// Every fold needs some of the data, and every training set some of each group.
    pub fn check(data: &Supervision<'_>) -> Result<()> {
        let pairs = data.parts.iter().filter(|part| part.unit == 2);
        let most_pairs = pairs
            .max_by_key(|part| part.rows.len())
            .map(|part| part.what);
        for part in data.parts.iter().rev() {
            let what = part.what;
            let is_main = what == UNLABELED || Some(what) == most_pairs;
            let needed = if is_main { FOLDS } else { 2 };
            let found = part.rows.len() / part.unit;
            if found < needed {
                return Err(Error::TooFew {
                    what,
                    found,
                    needed,
                });
            }
        }
        Ok(())
    }
}
