//! The numbers of one column, summed up in a single pass.

use itertools::Itertools;

/// How many distinct values are counted at each end: enough for some codes, and the answers beside them.
const END_VALUES: usize = 12;
/// From here on, every number is whole.
const WHOLE: f64 = (1_u64 << 52) as f64;

/// The figures that every number changes.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Running {
    count: usize,
    sum: f64,
    /// What rounding took from `sum`. With it, the mean doesn't depend on the order of the rows.
    lost: f64,
    /// The sum of squared distances from `first`.
    squares: f64,
    first: f64,
    last: f64,
    pub has_fractions: bool,
    /// Whether some value was no greater than the one before.
    pub falls: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Numbers {
    pub running: Running,
    /// The count of each whole number from −9 to 9.
    small: [u32; 19],
    /// Of the other values, the least and the greatest distinct ones, rising, with their counts.
    ends: Vec<(f64, usize)>,
    /// A value between these two is at neither end.
    middle: [f64; 2],
}

impl Numbers {
    /// Adds all but the NaNs. The running figures stay in registers, which matters for a long table.
    #[inline]
    pub(crate) fn extend(&mut self, values: impl IntoIterator<Item = f64>) {
        let mut own = self.running;
        for value in values.into_iter().filter(|value| !value.is_nan()) {
            if own.count == 0 {
                own.first = value;
                own.last = f64::NEG_INFINITY;
            }
            // Knuth's two-sum.
            let added = (own.sum + value) - own.sum;
            own.lost += (own.sum - ((own.sum + value) - added)) + (value - added);
            own.sum += value;
            own.count += 1;
            own.squares += (value - own.first).powi(2);
            own.falls |= value <= std::mem::replace(&mut own.last, value);
            // Adding 2⁵² rounds away any fraction, and costs less than a cast.
            let size = value.abs();
            let is_whole = (size + WHOLE) - WHOLE == size || size >= WHOLE;
            own.has_fractions |= !is_whole;
            if is_whole && size <= 9.0 {
                let count = &mut self.small[(value + 9.0) as usize];
                *count = count.saturating_add(1);
            } else if value <= self.middle[0] || value >= self.middle[1] {
                self.add_to_ends(value);
            }
        }
        self.running = own;
    }

    #[cold]
    fn add_to_ends(&mut self, value: f64) {
        let at = self.ends.partition_point(|(other, _)| *other < value);
        match self.ends.get_mut(at) {
            Some((other, count)) if *other == value => *count += 1,
            _ => self.ends.insert(at, (value, 1)),
        }
        if self.ends.len() > 2 * END_VALUES {
            self.ends.remove(END_VALUES);
            self.middle = [self.ends[END_VALUES - 1].0, self.ends[END_VALUES].0];
        }
    }

    /// Adds the zeros that sparse rows left out.
    pub(crate) fn add_zeros(&mut self, count: usize) {
        if count > 0 {
            self.small[9] = self.small[9].saturating_add(count.try_into().unwrap_or(u32::MAX));
            self.running.squares += count as f64 * self.running.first.powi(2);
            self.running.falls |= count > 1;
            self.running.count += count;
        }
    }

    /// Distinct values with their counts, rising: all those at either end, and the small whole ones.
    pub(crate) fn values(&self) -> Vec<(f64, usize)> {
        let small = (-9..).zip(self.small).filter(|&(_, count)| count > 0);
        let small = small.map(|(x, count)| (f64::from(x), count as usize));
        (small.merge_by(self.ends.iter().copied(), |a, b| a.0 < b.0)).collect()
    }

    /// The least and the greatest value.
    pub(crate) fn range(&self) -> Option<(f64, f64)> {
        let values = self.values();
        Some((values.first()?.0, values.last()?.0))
    }

    pub(crate) fn count(&self) -> usize {
        self.running.count
    }

    pub(crate) fn zeros(&self) -> usize {
        self.small[9] as usize
    }

    pub(crate) fn sum(&self) -> f64 {
        self.running.sum + self.running.lost
    }

    /// The standard deviation.
    pub(crate) fn spread(&self) -> f64 {
        let Running { squares, first, .. } = self.running;
        let variance = squares / self.count() as f64 - (self.mean() - first).powi(2);
        variance.max(0.0).sqrt()
    }

    pub(crate) fn mean(&self) -> f64 {
        let (low, high) = self.range().unwrap_or((f64::MIN, f64::MAX));
        match self.sum() / self.count() as f64 {
            mean if mean.is_finite() => mean.clamp(low, high),
            _ => low / 2.0 + high / 2.0,
        }
    }
}
