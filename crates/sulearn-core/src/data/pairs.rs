//! Pairs, as points (clause 1.3) or as rows of U (clause 1.4).

use super::{Points, Rows};
use crate::{Error, Result};

/// Pairs of points, by position or by value.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Pairs<'a> {
    /// Positions in the unlabeled points, from 0.
    Rows(&'a [[usize; 2]]),
    /// Points of their own: 0 and 1 are a pair, then 2 and 3, and so on.
    Points(Points<'a>),
    /// The same, dense or sparse: `Pairs::Members(points.into())`.
    Members(Rows<'a>),
}

impl<'a> Pairs<'a> {
    #[doc(hidden)]
    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.positions().len() + self.members().map_or(0, |members| members.len() / 2)
    }

    /// The pairs that name rows of U: none, if they are points of their own.
    #[doc(hidden)]
    pub fn positions(&self) -> &'a [[usize; 2]] {
        match *self {
            Self::Rows(pairs) => pairs,
            _ => &[],
        }
    }

    /// The members, if they are points of their own.
    #[doc(hidden)]
    pub fn members(&self) -> Option<Rows<'a>> {
        match *self {
            Self::Rows(_) => None,
            Self::Points(members) => Some(members.into()),
            Self::Members(members) => Some(members),
        }
    }
}

/// What a pair says of its members' classes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(hidden)]
pub enum Relation {
    Similar,
    Dissimilar,
}

impl Relation {
    pub const BOTH: [Self; 2] = [Self::Similar, Self::Dissimilar];

    pub fn pairs(self) -> &'static str {
        ["similar pairs", "dissimilar pairs"][self as usize]
    }

    pub fn members(self) -> &'static str {
        ["similar points", "dissimilar points"][self as usize]
    }

    /// y·y′ for such a pair.
    pub fn sign(self) -> f64 {
        [1.0, -1.0][self as usize]
    }

    pub fn check_even(self, members: usize) -> Result<()> {
        let what = self.members();
        match members % 2 {
            0 => Ok(()),
            _ => Err(Error::UnpairedMember { what, members }),
        }
    }

    pub fn check_rows(self, pairs: &[[usize; 2]], rows: usize) -> Result<()> {
        let ids = pairs.as_flattened();
        match ids.iter().position(|&row| row >= rows) {
            Some(at) => Err(Error::IdOutOfRange {
                what: self.pairs(),
                pair: at / 2,
                row: ids[at],
                rows,
            }),
            None => Ok(()),
        }
    }
}
