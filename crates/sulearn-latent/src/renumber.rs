//! Giving a fit's classes other numbers, such as those of an earlier fit.

use crate::linalg::{Matrix, inverse};
use crate::sampler::reordered;
use crate::statistics::rename;
use crate::{Error, Fit, Result};

impl<M> Fit<M> {
    /// The same fit, in which class c is the one that was `order[c]`. Reasons and warnings keep their words.
    pub fn renumbered(mut self, order: &[usize]) -> Result<Self> {
        let (k, width) = (self.classifier.classes.0, self.classifier.classes.width());
        if k != order.len() || (0..k).any(|class| !order.contains(&class)) {
            let fault = format!("the new order must name each of the {k} classes once");
            return Err(Error::option(fault));
        }
        let (place, is_swapped) = (inverse(order), k == 2 && order[0] == 1);
        let weights = self.classifier.weights;
        let weights = Matrix::new(width, weights.len() / width, weights);
        self.classifier.weights = reordered(&weights, order).into_values();
        if is_swapped {
            self.report.prior = 1.0 - self.report.prior;
        }
        if let Some(posterior) = &mut self.posterior {
            (posterior.probabilities.chunks_mut(k)).for_each(|own| permute(own, order));
            (posterior.draws.iter_mut()).for_each(|draw| rename(draw, &place));
        }
        let Some(found) = &mut self.report.assessment else {
            return Ok(self);
        };
        permute(&mut found.shares, order);
        (found.share, found.prior_interval) = (found.shares[0].share, found.shares[0].interval);
        if k > 2 {
            self.report.prior = found.share;
        }
        if !found.share_profile.is_empty() {
            found.share_profile = crate::summary::share_profile(&found.shares[0]);
        }
        for own in &mut found.subgroups {
            permute(&mut own.shares, order);
            permute(&mut own.differences, order);
        }
        (found.profiles.iter_mut()).for_each(|own| permute(&mut own.means, order));
        (found.known.iter_mut()).for_each(|own| permute(&mut own.labels, order));
        for own in &mut found.coefficients {
            let [low, high] = own.interval;
            match is_swapped {
                true => (own.estimate, own.interval) = (-own.estimate, [-high, -low]),
                false => own.class = place[own.class],
            }
        }
        (found.coefficients).sort_by_key(|own| (own.feature, own.class));
        Ok(self)
    }
}

/// There may be no `items`.
fn permute<T: Copy>(items: &mut [T], order: &[usize]) {
    let old = items.to_vec();
    std::iter::zip(items, order).for_each(|(item, &class)| *item = old[class]);
}
