//! Drawing rows class by class.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// A position, with chances in proportion to the `weights`. A single one uses no random number.
pub(super) fn pick(weights: impl Iterator<Item = f64>, rng: &mut ChaCha8Rng) -> usize {
    let weights: Vec<f64> = weights.collect();
    let last = weights.len() - 1;
    let chance = |at: usize| weights[at] / weights[at..].iter().sum::<f64>();
    (0..last)
        .find(|&at| rng.random_bool(chance(at)))
        .unwrap_or(last)
}

/// One urn of rows per class. An urn is refilled only when it is empty.
pub(super) struct Urns {
    rows: Vec<Vec<usize>>,
    /// `rows[class][..left[class]]` are still in the urn.
    left: Vec<usize>,
    /// How often each class is drawn, if not as often as it has rows.
    shares: Option<Vec<f64>>,
}

impl Urns {
    pub(super) fn new(rows: Vec<Vec<usize>>, shares: Option<Vec<f64>>) -> Self {
        let left = rows.iter().map(Vec::len).collect();
        Self { rows, left, shares }
    }

    pub(super) fn shares(&self) -> Vec<f64> {
        let total = self.rows.iter().map(Vec::len).sum::<usize>() as f64;
        let own = || self.rows.iter().map(|rows| rows.len() as f64 / total);
        self.shares.clone().unwrap_or_else(|| own().collect())
    }

    /// Full urns for each level, in which rows have the same chances as here.
    pub(super) fn split(&self, levels: &[usize]) -> Vec<Self> {
        let count = levels.iter().max().map_or(0, |last| last + 1);
        let mut parts = vec![vec![Vec::new(); self.rows.len()]; count];
        for (class, rows) in self.rows.iter().enumerate().filter(|_| count > 0) {
            (rows.iter()).for_each(|&row| parts[levels[row]][class].push(row));
        }
        let shares = self.shares();
        let urns = |part: Vec<Vec<usize>>| {
            let own = (part.iter().zip(&self.rows).zip(&shares))
                .map(|((some, all), share)| share * some.len() as f64 / all.len() as f64);
            let own = own.collect();
            Self::new(part, Some(own))
        };
        parts.into_iter().map(urns).collect()
    }

    /// `afresh` puts the rows back first.
    pub(super) fn take(&mut self, class: usize, afresh: bool, rng: &mut ChaCha8Rng) -> usize {
        let (rows, left) = (&mut self.rows[class], &mut self.left[class]);
        if *left == 0 || afresh {
            *left = rows.len();
        }
        let chosen = rng.random_range(0..*left);
        *left -= 1;
        rows.swap(chosen, *left);
        rows[*left]
    }

    /// A row of the class, whether or not it has had its turn.
    pub(super) fn any(&self, class: usize, rng: &mut ChaCha8Rng) -> usize {
        self.rows[class][rng.random_range(0..self.rows[class].len())]
    }

    /// A row of any of these classes, if they have one.
    pub(super) fn take_among(
        &mut self,
        classes: &[usize],
        afresh: bool,
        rng: &mut ChaCha8Rng,
    ) -> Option<usize> {
        let shares = self.shares();
        let mut classes = classes.to_vec();
        classes.retain(|&class| !self.rows[class].is_empty());
        classes.first()?;
        let class = classes[pick(classes.iter().map(|&class| shares[class]), rng)];
        Some(self.take(class, afresh, rng))
    }

    pub(super) fn singles(&mut self, count: usize, rng: &mut ChaCha8Rng) -> Vec<usize> {
        let draw_one = |_| {
            if self.left.iter().all(|&left| left == 0) {
                self.left = self.rows.iter().map(Vec::len).collect();
            }
            let class = match &self.shares {
                Some(shares) => pick(shares.iter().copied(), rng),
                // Following what is left makes every remaining row equally likely.
                None => pick(self.left.iter().map(|&left| left as f64), rng),
            };
            self.take(class, false, rng)
        };
        (0..count).map(draw_one).collect()
    }

    /// The largest set of distinct rows that has the shares, in the data's order.
    pub(super) fn as_many_as_possible(&mut self, rng: &mut ChaCha8Rng) -> Vec<usize> {
        let shares = self.shares();
        let totals = (self.rows.iter().zip(&shares)).map(|(rows, share)| rows.len() as f64 / share);
        let total = totals.fold(f64::INFINITY, f64::min);
        let mut rows = Vec::new();
        // The last class first, which fixes what a seed draws.
        for (class, share) in shares.into_iter().enumerate().rev() {
            let count = (total * share).round() as usize;
            rows.extend((0..count).map(|_| self.take(class, false, rng)));
        }
        rows.sort_unstable();
        rows
    }
}
