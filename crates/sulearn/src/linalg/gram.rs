//! The weighted Gram matrix of the features.

use std::ops::Range;

use super::{BLOCK, Features, Matrix};
use crate::parallel::reduce;
use crate::{Error, Result};

/// The widest d × d matrix that is ever allocated: 2 GiB.
const MAX_SQUARE: usize = 1 << 14;

/// An error unless a square matrix with a side of `size` may be allocated.
pub(crate) fn check_square(what: &'static str, size: usize) -> Result<()> {
    if size > MAX_SQUARE {
        return Err(Error::TooLarge {
            what,
            size,
            limit: MAX_SQUARE,
        });
    }
    Ok(())
}

impl Features<'_> {
    /// Σ weight(i)·φᵢ·φᵢᵀ, for weights that are not negative.
    pub fn gram(&self, weight: impl Fn(usize) -> f64 + Sync) -> Matrix {
        let leaf = |range: Range<usize>| {
            let mut gram = Matrix::zeros(self.dim(), self.dim());
            let mut block = vec![0.0; BLOCK.min(range.len()) * self.dim()];
            for start in range.clone().step_by(BLOCK) {
                let roots: Vec<f64> = (start..range.end.min(start + BLOCK))
                    .map(|i| weight(i).sqrt())
                    .collect();
                let filled = self.fill(start, &roots, &mut block);
                gram.add_gram(&block[..filled * self.dim()]);
            }
            gram
        };
        let mut gram = reduce(
            self.len(),
            gram_grain(self.len(), self.dim()),
            leaf,
            |a, b| a.plus(&b),
        );
        gram.mirror();
        gram
    }
}

/// Rows in one task of a Gram product. Each task allocates a d × d matrix, so they are kept few.
pub(crate) fn gram_grain(rows: usize, dim: usize) -> usize {
    (rows / 8)
        .max((rows / 4).clamp(BLOCK, 4 * BLOCK))
        .max((1 << 20) / (dim * dim))
}
