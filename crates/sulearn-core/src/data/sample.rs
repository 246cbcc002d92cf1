//! A whole sample: U, S and D, with survey weights (clauses 1.2 to 1.6).

use super::{Pairs, Relation, Rows};
use crate::error::{check_any, check_len};
use crate::linalg::Row;
use crate::{Error, Result};

#[doc(hidden)]
pub const UNLABELED: &str = "unlabeled points";

/// Training data: unlabeled points, with similar pairs, dissimilar pairs or both.
///
/// With both kinds of pair given as points, there may be no unlabeled points.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sample<'a> {
    #[doc(hidden)]
    pub unlabeled: Rows<'a>,
    #[doc(hidden)]
    pub weights: Option<&'a [f64]>,
    pairs: [Pairs<'a>; 2],
}

impl<'a> Sample<'a> {
    /// A sample with no pairs yet.
    pub fn new(unlabeled: impl Into<Rows<'a>>) -> Self {
        Self {
            unlabeled: unlabeled.into(),
            weights: None,
            pairs: [Pairs::Rows(&[]); 2],
        }
    }

    /// Sets the pairs known to share a class.
    #[must_use]
    pub fn with_similar(self, pairs: Pairs<'a>) -> Self {
        self.with_pairs(Relation::Similar, pairs)
    }

    /// Sets the pairs known to differ in class.
    #[must_use]
    pub fn with_dissimilar(self, pairs: Pairs<'a>) -> Self {
        self.with_pairs(Relation::Dissimilar, pairs)
    }

    /// Sets survey weights, one for each unlabeled point. Only their ratios matter.
    #[must_use]
    pub fn with_weights(mut self, weights: &'a [f64]) -> Self {
        self.weights = Some(weights);
        self
    }

    #[doc(hidden)]
    pub fn with_pairs(mut self, relation: Relation, pairs: Pairs<'a>) -> Self {
        self.pairs[relation as usize] = pairs;
        self
    }

    #[doc(hidden)]
    pub fn pairs(&self, relation: Relation) -> Pairs<'a> {
        self.pairs[relation as usize]
    }

    #[doc(hidden)]
    pub fn dim(&self) -> usize {
        self.unlabeled.dim()
    }

    /// Both members of every pair, in order.
    #[doc(hidden)]
    pub fn members(&self, relation: Relation) -> Vec<Row<'a>> {
        let pairs = self.pairs(relation);
        let named = pairs.positions().as_flattened().iter();
        match pairs.members() {
            Some(members) => members.to_vec(),
            None => named.map(|&i| self.unlabeled.row(i)).collect(),
        }
    }

    /// Checks all but the values, which [`Self::explain`] looks at only once a sum has gone wrong. The caller may have
    /// `more_similar` pairs in some other form.
    #[doc(hidden)]
    pub fn check_shape_with(&self, more_similar: usize) -> Result<()> {
        // Rows named in an empty table are a symptom, so that fault comes first.
        if self.pairs.iter().any(|pairs| pairs.members().is_none()) {
            check_any(UNLABELED, self.unlabeled.len())?;
        }
        for (relation, pairs) in Relation::BOTH.into_iter().zip(self.pairs) {
            relation.check_rows(pairs.positions(), self.unlabeled.len())?;
            if let Some(members) = pairs.members().filter(|members| !members.is_empty()) {
                check_len("columns in each pair member", self.dim(), members.dim())?;
                relation.check_even(members.len())?;
            }
        }
        let [similar, dissimilar] = self.pairs.map(|pairs| pairs.len());
        check_counts(self.unlabeled.len(), [similar + more_similar, dissimilar])?;
        if let Some(weights) = self.weights {
            check_weights(weights, self.unlabeled.len())?;
            if let Some(weight @ 0.0) = weights.iter().copied().reduce(f64::max) {
                return Err(Error::InvalidWeight { row: 0, weight });
            }
        }
        Ok(())
    }

    #[doc(hidden)]
    pub fn check_finite(&self) -> Result<()> {
        self.unlabeled.check_finite(UNLABELED)?;
        for (relation, pairs) in Relation::BOTH.into_iter().zip(self.pairs) {
            (pairs.members()).map_or(Ok(()), |members| members.check_finite(relation.members()))?;
        }
        Ok(())
    }

    /// Traces a sum that is not finite to the value that caused it, if one did.
    #[doc(hidden)]
    pub fn explain(&self, error: Error) -> Error {
        match error {
            Error::Overflow { .. } => self.check_finite().err().unwrap_or(error),
            _ => error,
        }
    }
}

/// Any two of U, S and D are enough.
#[doc(hidden)]
pub fn check_counts(unlabeled: usize, [similar, dissimilar]: [usize; 2]) -> Result<()> {
    check_any(UNLABELED, unlabeled + similar.min(dissimilar))?;
    check_any("pairs", similar + dissimilar)
}

#[doc(hidden)]
pub fn check_weights(weights: &[f64], rows: usize) -> Result<()> {
    check_len("weights", rows, weights.len())?;
    let mut each = weights.iter().copied().enumerate();
    match each.find(|(_, weight)| !(0.0..f64::INFINITY).contains(weight)) {
        Some((row, weight)) => Err(Error::InvalidWeight { row, weight }),
        None => Ok(()),
    }
}
