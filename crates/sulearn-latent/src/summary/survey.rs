//! Design-based means within domains, and Rubin's rules to join them over the draws.
//!
//! A mean is Q = Σ w·v/Σ w. Its linearised variance U sums e = w·(v − Q)/Σ w within each sampling unit, and is the
//! spread of those sums within strata. Over M draws of the classes, the variance is Ū + (1 + 1/M)·B, where B is that of
//! Q between the draws (Rubin, 1987). So where the pairs fix every class, the interval is a direct question's.

use rayon::prelude::*;

use crate::linalg::Matrix;
use crate::model::Study;
use crate::statistics::{greatest, some_of, variance};
use crate::tuning::CHAINS;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Respondent {
    /// The stratum, and the unit within it.
    unit: [usize; 2],
    pub point: usize,
    pub person: usize,
    pub weight: f64,
}

/// The population's points of positive weight, in order of their units.
pub(crate) struct Survey(pub Vec<Respondent>);

impl Survey {
    /// `units` holds each point's stratum and unit.
    pub fn new(study: &Study<'_>, units: &[[usize; 2]]) -> Self {
        let weights = Vec::from_iter((0..units.len()).map(|point| study.weight(point)));
        let largest = greatest(&weights);
        let respondent = |point: usize| Respondent {
            unit: units[point],
            point,
            person: study.person_of[point],
            weight: weights[point] / largest,
        };
        let mut all: Vec<Respondent> = (0..units.len()).map(respondent).collect();
        all.retain(|own| own.weight > 0.0);
        all.sort_unstable_by_key(|own| (own.unit, own.person));
        Self(all)
    }

    /// About `most` of them. Each is kept with a chance that follows their weight, so that the rest are worth as many.
    pub fn thinned(&self, most: usize) -> Self {
        if self.0.len() <= most {
            return Self(self.0.clone());
        }
        let step = self.0.iter().map(|own| own.weight).sum::<f64>() / most as f64;
        let mut passed = 0.5_f64;
        let keep = |own: &Respondent| {
            let before = passed.floor();
            passed += own.weight / step;
            let weight = passed.floor() - before;
            (weight > 0.0).then_some(Respondent { weight, ..*own })
        };
        Self(self.0.iter().filter_map(keep).collect())
    }

    /// The weighted mean of everyone's row of `values`.
    pub fn mean(&self, values: &Matrix) -> Vec<f64> {
        let value = |at: usize, j| values[(self.0[at].person, j)];
        self.whole(values.columns()).means(value).0.into_values()
    }

    /// Everyone as one domain.
    pub(super) fn whole(&self, width: usize) -> Domains<'_, impl Fn(usize) -> Option<usize>> {
        self.divided(1, width, |_| Some(0))
    }

    pub(super) fn divided<D>(&self, count: usize, width: usize, of: D) -> Domains<'_, D> {
        Domains {
            survey: self,
            count,
            width,
            of,
        }
    }
}

/// The respondents, divided into `count` domains, each with `width` values.
pub(super) struct Domains<'s, D> {
    survey: &'s Survey,
    count: usize,
    width: usize,
    /// The domain of the respondent at each place.
    of: D,
}

impl<D: Fn(usize) -> Option<usize>> Domains<'_, D> {
    /// Q, a row for each domain, and each domain's weight.
    pub fn means(&self, value: impl Fn(usize, usize) -> f64) -> (Matrix, Vec<f64>) {
        let (mut sums, mut totals) = (Matrix::zeros(self.count, self.width), vec![0.0; self.count]);
        for (at, own) in self.survey.0.iter().enumerate() {
            if let Some(domain) = (self.of)(at) {
                totals[domain] += own.weight;
                for (j, sum) in sums.row_mut(domain).iter_mut().enumerate() {
                    *sum += own.weight * value(at, j);
                }
            }
        }
        let mean = |domain: usize, j| sums[(domain, j)] / totals[domain].max(1e-300);
        (Matrix::from_fn(self.count, self.width, mean), totals)
    }

    /// U, and each domain's degrees of freedom: its units less its strata.
    pub fn variances(&self, value: impl Fn(usize, usize) -> f64) -> (Matrix, Vec<usize>) {
        let ((means, totals), width) = (self.means(&value), self.width);
        let (mut variances, mut freedom) = (Matrix::zeros(self.count, width), vec![0; self.count]);
        let (mut within, mut touched, mut at) = (Matrix::zeros(self.count, width), Vec::new(), 0);
        for stratum in self.survey.0.chunk_by(|a, b| a.unit[0] == b.unit[0]) {
            let mut sums = Matrix::zeros(self.count, width);
            let mut squares = Matrix::zeros(self.count, width);
            let (mut units, mut own_units) = (0.0, vec![0_usize; self.count]);
            for unit in stratum.chunk_by(|a, b| a.unit == b.unit) {
                for (place, own) in (at..).zip(unit) {
                    let Some(domain) = (self.of)(place) else {
                        continue;
                    };
                    let part = own.weight / totals[domain];
                    for j in 0..width {
                        within[(domain, j)] += part * (value(place, j) - means[(domain, j)]);
                    }
                    if !touched.contains(&domain) {
                        touched.push(domain);
                    }
                }
                for domain in touched.drain(..) {
                    own_units[domain] += 1;
                    for j in 0..width {
                        let total = std::mem::take(&mut within[(domain, j)]);
                        sums[(domain, j)] += total;
                        squares[(domain, j)] += total * total;
                    }
                }
                (at, units) = (at + unit.len(), units + 1.0);
            }
            for domain in (0..self.count).filter(|&domain| own_units[domain] > 0) {
                freedom[domain] += own_units[domain] - 1;
                for j in 0..width {
                    // A stratum of one unit is set against the overall mean, which errs on the wide side.
                    let (sum, square) = (sums[(domain, j)], squares[(domain, j)]);
                    let spread = (units * square - sum * sum).max(0.0) / (units - 1.0);
                    variances[(domain, j)] += if units > 1.0 { spread } else { square };
                }
            }
        }
        (variances, freedom)
    }
}

/// Rubin's total variance, from Q in each draw and the mean of U.
pub(super) fn total_variance(
    means: impl ExactSizeIterator<Item = f64> + Clone,
    within: f64,
) -> f64 {
    within + (1.0 + 1.0 / means.len() as f64) * variance(means)
}

/// The mean of U, which varies so little between the `draws` that a few are enough; and the degrees of freedom.
pub(super) fn within(
    draws: &[Vec<u8>],
    variances: impl Fn(&Vec<u8>) -> (Matrix, Vec<usize>) + Sync + Send,
) -> (Matrix, Vec<usize>) {
    let some: Vec<_> = some_of(draws, CHAINS).collect();
    let mut all: Vec<_> = some.into_par_iter().map(variances).collect();
    let (count, (first, freedom)) = (all.len() as f64, all.remove(0));
    let total = all.iter().fold(first, |sum, own| sum.plus(1.0, &own.0));
    (total.map(|sum| sum / count), freedom)
}

#[test]
fn the_variance_is_that_of_the_cluster_means() {
    // Three clusters of two, whose means are 1, ½ and 0: the variance of their mean is ¼ / 3.
    let respondent = |point| Respondent {
        unit: [0, point / 2],
        point,
        person: point,
        weight: 1.0,
    };
    let survey = Survey((0..6).map(respondent).collect());
    let (variances, freedom) = survey.whole(1).variances(|at, _| f64::from(at < 3));
    assert!((variances[(0, 0)] - 1.0 / 12.0).abs() < 1e-15 && freedom == [2]);
}
