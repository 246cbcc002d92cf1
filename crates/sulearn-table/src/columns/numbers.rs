//! The numbers of one column, summed up in a single pass.

/// Numbers that surveys use for "refused" and the like.
const CODES: [f64; 22] = [
    -9999., -999., -99., -98., -97., -88., -77., -9., -8., 77., 88., 97., 98., 99., 997., 998.,
    999., 9998., 9999., 99999., 999999., 9999999.,
];

/// The numbers of a column.
#[derive(Debug, Clone)]
pub(crate) struct Numbers {
    pub count: usize,
    sum: f64,
    /// What rounding took from `sum`. With it, the mean doesn't depend on the order of the rows.
    lost: f64,
    /// The range, without the values in `codes`.
    pub low: f64,
    pub high: f64,
    /// Those of [`CODES`] that lay outside the range when they were met.
    pub codes: Vec<f64>,
    pub whole: bool,
    /// While all are whole, the count of each from −9 to 9.
    small: [u32; 19],
    /// The sum of squared distances from `first`.
    squares: f64,
    pub rising: bool,
    first: f64,
    last: f64,
}

impl Default for Numbers {
    fn default() -> Self {
        Self {
            count: 0,
            sum: 0.0,
            lost: 0.0,
            low: f64::INFINITY,
            high: f64::NEG_INFINITY,
            codes: Vec::new(),
            whole: true,
            small: [0; 19],
            squares: 0.0,
            rising: true,
            first: f64::INFINITY,
            last: f64::NEG_INFINITY,
        }
    }
}

impl Numbers {
    #[inline]
    pub(crate) fn add(&mut self, value: f64) {
        if value < self.low || value > self.high {
            self.widen(value);
        }
        if self.whole {
            self.whole = value == (value as i64) as f64;
            if let Some(count) = self.small.get_mut((value as i64).wrapping_add(9) as usize) {
                *count = count.saturating_add(1);
            }
        }
        self.squares += (value - self.first).powi(2);
        self.rising &= value > self.last;
        self.last = value;
        self.count += 1;
        self.add_to_sum(value);
    }

    /// Adds the zeros that sparse rows left out.
    pub(crate) fn add_zeros(&mut self, count: usize) {
        let mut zeros = Self::default();
        zeros.add(0.0);
        (zeros.count, zeros.rising) = (count, false);
        zeros.small[9] = count.try_into().unwrap_or(u32::MAX);
        self.merge(zeros);
    }

    fn widen(&mut self, value: f64) {
        if self.count == 0 {
            self.first = value;
        }
        if !CODES.contains(&value) {
            (self.low, self.high) = (self.low.min(value), self.high.max(value));
        } else if !self.codes.contains(&value) {
            self.codes.push(value);
        }
    }

    /// Knuth's two-sum.
    #[inline]
    fn add_to_sum(&mut self, value: f64) {
        let sum = self.sum + value;
        let added = sum - self.sum;
        self.lost += (self.sum - (sum - added)) + (value - added);
        self.sum = sum;
    }

    pub(crate) fn merge(&mut self, later: Self) {
        if later.count == 0 {
            return;
        }
        if self.count == 0 {
            self.first = later.first;
        }
        (self.low, self.high) = (self.low.min(later.low), self.high.max(later.high));
        self.codes.retain(|code| !later.codes.contains(code));
        self.codes.extend(&later.codes);
        self.whole &= later.whole;
        (self.small.iter_mut().zip(later.small))
            .for_each(|(all, more)| *all = all.saturating_add(more));
        let (shift, count) = (later.first - self.first, later.count as f64);
        let offset = (later.sum + later.lost) / count - later.first;
        self.squares += later.squares + count * shift * (2.0 * offset + shift);
        self.rising &= later.rising && later.first > self.last;
        self.last = later.last;
        self.count += later.count;
        self.add_to_sum(later.sum);
        self.lost += later.lost;
    }

    /// The least and the greatest value.
    pub(crate) fn range(&self) -> (f64, f64) {
        let widen = |(low, high): (f64, f64), code: &f64| (low.min(*code), high.max(*code));
        self.codes.iter().fold((self.low, self.high), widen)
    }

    /// How often a whole number from −9 to 9 occurs, if all are whole.
    pub(crate) fn count_of(&self, value: i32) -> usize {
        self.small
            .get(value.wrapping_add(9) as usize)
            .map_or(0, |&count| count as usize)
    }

    pub(crate) fn sum(&self) -> f64 {
        self.sum + self.lost
    }

    /// The standard deviation.
    pub(crate) fn spread(&self) -> f64 {
        (self.squares / self.count as f64 - (self.mean() - self.first).powi(2))
            .max(0.0)
            .sqrt()
    }

    pub(crate) fn mean(&self) -> f64 {
        let (low, high) = self.range();
        match self.sum() / self.count as f64 {
            mean if mean.is_finite() => mean.clamp(low, high),
            _ => low / 2.0 + high / 2.0,
        }
    }
}
