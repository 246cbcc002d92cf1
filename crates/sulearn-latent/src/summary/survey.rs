//! Design-based means within domains, and Rubin's rules to join them over the draws.
//!
//! A mean is Q = Σ w·v/Σ w. Its linearised variance U sums e = w·(v − Q)/Σ w within each sampling unit, and is the
//! spread of those sums within strata. Over M draws of the classes, the variance is Ū + (1 + 1/M)·B, where B is that of
//! Q between the draws (Rubin, 1987). So where the pairs fix every class, the interval is a direct question's.

use crate::linalg::Matrix;
use crate::model::{Study, Units};
use crate::statistics::{mean, spread, variance};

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
    pub fn new(study: &Study<'_>, units: &Units) -> Self {
        let largest = (0..study.population())
            .map(|point| study.weight(point))
            .fold(0.0, f64::max);
        let respondent = |(point, &unit)| Respondent {
            unit,
            point,
            person: study.person_of[point],
            weight: study.weight(point) / largest,
        };
        let mut all: Vec<Respondent> = units
            .of_point
            .iter()
            .enumerate()
            .map(respondent)
            .filter(|own| own.weight > 0.0)
            .collect();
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
            (passed.floor() > before).then(|| Respondent {
                weight: passed.floor() - before,
                ..*own
            })
        };
        Self(self.0.iter().filter_map(keep).collect())
    }

    /// The weighted mean of everyone's row of `values`.
    pub fn mean(&self, values: &Matrix) -> Vec<f64> {
        let everyone = Domains {
            survey: self,
            count: 1,
            width: values.columns(),
            of: |_| Some(0),
        };
        everyone
            .means(|at, j| values[(self.0[at].person, j)])
            .0
            .into_values()
    }
}

/// The respondents, divided into `count` domains, each with `width` values.
pub(super) struct Domains<'s, D> {
    pub survey: &'s Survey,
    pub count: usize,
    pub width: usize,
    /// The domain of the respondent at each place.
    pub of: D,
}

impl<D: Fn(usize) -> Option<usize>> Domains<'_, D> {
    /// Q, a row for each domain, and each domain's weight.
    pub fn means(&self, value: impl Fn(usize, usize) -> f64) -> (Matrix, Vec<f64>) {
        let (mut sums, mut totals) = (Matrix::zeros(self.count, self.width), vec![0.0; self.count]);
        for (at, own) in self.survey.0.iter().enumerate() {
            if let Some(domain) = (self.of)(at) {
                totals[domain] += own.weight;
                sums.row_mut(domain)
                    .iter_mut()
                    .enumerate()
                    .for_each(|(j, sum)| *sum += own.weight * value(at, j));
            }
        }
        (
            Matrix::from_fn(self.count, self.width, |domain, j| {
                sums[(domain, j)] / totals[domain].max(1e-300)
            }),
            totals,
        )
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
                for (place, domain) in
                    (at..at + unit.len()).filter_map(|place| Some((place, (self.of)(place)?)))
                {
                    let part = self.survey.0[place].weight / totals[domain];
                    (0..width).for_each(|j| {
                        within[(domain, j)] += part * (value(place, j) - means[(domain, j)])
                    });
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
            for (domain, own) in own_units
                .into_iter()
                .enumerate()
                .filter(|(_, own)| *own > 0)
            {
                freedom[domain] += own - 1;
                for j in 0..width {
                    // A stratum of one unit is set against the overall mean, which errs on the wide side.
                    let (sum, square) = (sums[(domain, j)], squares[(domain, j)]);
                    variances[(domain, j)] += if units > 1.0 {
                        (units * square - sum * sum).max(0.0) / (units - 1.0)
                    } else {
                        square
                    };
                }
            }
        }
        (variances, freedom)
    }
}

/// Rubin's total variance, from Q in each draw and U in some.
pub(super) fn total_variance(
    means: impl ExactSizeIterator<Item = f64> + Clone,
    within: impl Iterator<Item = f64>,
) -> f64 {
    mean(within) + (1.0 + 1.0 / means.len() as f64) * variance(means)
}

/// The draws on which U is found. It varies little between them.
pub(super) fn some(draws: &[Vec<u8>]) -> impl Iterator<Item = &Vec<u8>> {
    spread(draws.len(), crate::tuning::CHAINS).map(|at| &draws[at])
}

#[test]
fn the_variance_is_that_of_the_cluster_means() {
    // Three clusters of two, whose means are 1, ½ and 0: the variance of their mean is ¼ / 3.
    let survey = Survey(
        (0..6)
            .map(|point| Respondent {
                unit: [0, point / 2],
                point,
                person: point,
                weight: 1.0,
            })
            .collect(),
    );
    let (variances, freedom) = Domains {
        survey: &survey,
        count: 1,
        width: 1,
        of: |_| Some(0),
    }
    .variances(|at, _| f64::from(at < 3));
    assert!((variances[(0, 0)] - 1.0 / 12.0).abs() < 1e-15 && freedom == [2]);
}
