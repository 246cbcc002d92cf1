//! From scores to the probabilities of K classes (clause 10.1).
//!
//! η is the softmax of a person's logits. With more than two classes the scores are the logits. With two
//! there is one score f, and the logits are (f, 0).

use serde::{Deserialize, Serialize};

use crate::linalg::{exp_each, first_greatest, softmax_each};

/// Logits further than this below the largest are as good as impossible, and would underflow a product.
const MAX_LOGIT: f64 = 30.0;

/// The number of classes, K.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Classes(pub usize);

impl Default for Classes {
    fn default() -> Self {
        Self(2)
    }
}

impl Classes {
    /// Whether there are two.
    pub fn are_two(&self) -> bool {
        self.0 == 2
    }

    /// The number of scores of one person.
    #[inline(always)]
    pub fn width(self) -> usize {
        if self.0 == 2 { 1 } else { self.0 }
    }

    /// The logit of `class`, among one person's `scores`.
    #[inline(always)]
    pub fn logit(self, scores: &[f64], class: usize) -> f64 {
        scores[..self.width()].get(class).copied().unwrap_or(0.0)
    }

    /// The scores that give these logits. Those of more than two classes sum to 0.
    pub fn scores(self, logit: impl Fn(usize) -> f64) -> impl Iterator<Item = f64> {
        let base = match self.0 {
            2 => logit(1),
            k => (0..k).map(&logit).sum::<f64>() / k as f64,
        };
        (0..self.width()).map(move |class| logit(class) - base)
    }

    /// η, person after person.
    #[inline(always)]
    pub fn probabilities(self, scores: &[f64]) -> Vec<f64> {
        let mut all = scores.to_vec();
        if !self.are_two() {
            softmax_each(&mut all, self.0, MAX_LOGIT);
            return all;
        }
        (all.iter_mut()).for_each(|f| *f = f.clamp(-MAX_LOGIT, MAX_LOGIT));
        exp_each(&mut all);
        let both = all.iter().map(|odds| {
            let second = 1.0 / (1.0 + odds);
            [odds * second, second]
        });
        both.collect::<Vec<_>>().into_flattened()
    }

    /// The gradient in the scores, from that in η: ηₖ·(∂ₖ − Σ η·∂).
    #[inline(always)]
    pub fn back(self, eta: &[f64], d_eta: &[f64]) -> Vec<f64> {
        let mut all = vec![0.0; eta.len() / self.0 * self.width()];
        let people = eta.chunks_exact(self.0).zip(d_eta.chunks_exact(self.0));
        for (out, (eta, d)) in all.chunks_exact_mut(self.width()).zip(people) {
            let mean: f64 = eta.iter().zip(d).map(|(eta, d)| eta * d).sum();
            (out.iter_mut().zip(eta.iter().zip(d)))
                .for_each(|(out, (eta, d))| *out = eta * (d - mean));
        }
        all
    }

    /// The likeliest class of each person. A tie goes to the first.
    pub fn likeliest(self, scores: &[f64]) -> Vec<usize> {
        let best = |scores| first_greatest((0..self.0).map(|class| self.logit(scores, class)));
        scores.chunks_exact(self.width()).map(best).collect()
    }

    /// Rows of scores or weights, in which class k is the one that was `order[k]`.
    pub fn reordered(self, rows: &[f64], order: &[usize]) -> Vec<f64> {
        let rows = rows.chunks_exact(self.width());
        rows.flat_map(|row| self.scores(move |class| self.logit(row, order[class])))
            .collect()
    }
}
