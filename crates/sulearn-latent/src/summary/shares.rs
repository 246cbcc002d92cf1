//! The classes' shares, in all and within subgroups. An interval is Wilson's, at the size of sample that would have
//! the same variance (Korn and Graubard, 1998).

use rayon::prelude::*;

use super::survey::{Domains, some, total_variance};
use super::{Imputation, Survey};
use crate::linalg::Matrix;
use crate::model::Study;
use crate::statistics::{mean, student, variance, wilson};
use crate::tuning::{CROWD, FEW, SMALL};
use crate::{Estimate, Share, Subgroup};

/// The shares in each of some domains: their posterior means, their draws, and their variances in a few draws.
struct Found {
    means: Matrix,
    totals: Vec<f64>,
    draws: Vec<Matrix>,
    within: Vec<(Matrix, Vec<usize>)>,
}

impl Found {
    fn new(
        survey: &Survey,
        imputation: &Imputation,
        count: usize,
        of: impl Fn(usize) -> Option<usize> + Sync,
    ) -> Self {
        let (width, person) = (imputation.probabilities.columns(), |at: usize| {
            survey.0[at].person
        });
        let domains = Domains {
            survey,
            count,
            width,
            of,
        };
        let (means, totals) =
            domains.means(|at, class| imputation.probabilities[(person(at), class)]);
        let is_of =
            |draw: &[u8], at: usize, class: usize| f64::from(draw[person(at)] as usize == class);
        let draws = imputation
            .draws
            .par_iter()
            .map(|draw| domains.means(|at, class| is_of(draw, at, class)).0)
            .collect();
        let within = some(&imputation.draws)
            .map(|draw| domains.variances(|at, class| is_of(draw, at, class)))
            .collect();
        Self {
            means,
            totals,
            draws,
            within,
        }
    }

    fn sampling_variance(&self, at: (usize, usize)) -> f64 {
        mean(self.within.iter().map(|(variances, _)| variances[at]))
    }

    fn shares(&self, domain: usize) -> Vec<Share> {
        let freedom = self.within[0].1[domain];
        let (t, units) = (student(freedom), (freedom + 1) as f64);
        let share = |class: usize| {
            let (at, share) = ((domain, class), self.means[(domain, class)].clamp(0.0, 1.0));
            let total = total_variance(
                self.draws.iter().map(|means| means[at]),
                [self.sampling_variance(at)].into_iter(),
            );
            // Where all are of one class, the variance says nothing and the size is the number of units.
            let size = (share * (1.0 - share) + 1e-9) / (total + 1e-9 / units);
            Share {
                share,
                interval: wilson(share, size, t),
            }
        };
        (0..self.means.columns()).map(share).collect()
    }

    /// A level's shares less those of the other levels together. The two are sampled independently.
    fn differences(&self, level: usize) -> Vec<Estimate> {
        let others = || (0..self.totals.len()).filter(move |&other| other != level);
        let rest = others().map(|other| self.totals[other]).sum::<f64>();
        let t = student(self.within[0].1[level]);
        let of_class = |class: usize| {
            let difference = |means: &Matrix| {
                means[(level, class)]
                    - others()
                        .map(|other| self.totals[other] / rest * means[(other, class)])
                        .sum::<f64>()
            };
            let theirs: f64 = others()
                .map(|other| {
                    (self.totals[other] / rest).powi(2) * self.sampling_variance((other, class))
                })
                .sum();
            let total = self.sampling_variance((level, class))
                + theirs
                + variance(self.draws.iter().map(difference));
            let estimate = difference(&self.means);
            Estimate {
                estimate,
                interval: [-t, t].map(|t| (estimate + t * total.sqrt()).clamp(-1.0, 1.0)),
            }
        };
        (0..self.means.columns()).map(of_class).collect()
    }
}

pub(crate) fn shares(survey: &Survey, imputation: &Imputation) -> Vec<Share> {
    Found::new(survey, imputation, 1, |_| Some(0)).shares(0)
}

/// The curve of a normal likelihood on the logit scale, with this interval.
pub(crate) fn share_profile(share: &Share) -> Vec<[f64; 2]> {
    let logit = |share: f64| ((share + 1e-6) / (1.0 - share + 1e-6)).ln();
    let [low, high] = share.interval.map(logit);
    let point = |z: f64| {
        [
            1.0 / (1.0 + (-(low + high) / 2.0 - z * (high - low) / 3.92).exp()),
            (-z * z / 2.0).exp(),
        ]
    };
    (-40..=40)
        .map(|step| point(f64::from(step) / 10.0))
        .collect()
}

/// Every level of every subgroup. Without an `imputation`, none has shares.
pub(crate) fn subgroups(
    study: &Study<'_>,
    survey: &Survey,
    imputation: Option<&Imputation>,
) -> Vec<Subgroup> {
    let mut all = Vec::new();
    for (column, levels) in study.sample.about.subgroups.iter().enumerate() {
        let count = levels.iter().flatten().max().map_or(0, |last| last + 1);
        let (mut rows, mut seen) = (vec![0.0; count], vec![0; count]);
        levels.iter().enumerate().for_each(|(point, level)| {
            level
                .iter()
                .for_each(|&level| rows[level] += study.stands_for(point))
        });
        let level_at = |at: usize| levels.get(survey.0[at].point).copied().flatten();
        (0..survey.0.len())
            .filter_map(level_at)
            .for_each(|level| seen[level] += 1);
        let found = imputation.map(|imputation| {
            (
                Found::new(survey, imputation, count, level_at),
                survey.mean(&imputation.probabilities),
            )
        });
        for level in (0..count).filter(|&level| rows[level] > 0.0) {
            let (shares, differences) = Default::default();
            let mut own = Subgroup {
                column,
                level,
                rows: rows[level].round() as usize,
                shares,
                differences,
                is_withheld: false,
            };
            if let Some((found, overall)) = found.as_ref().filter(|_| seen[level] >= FEW) {
                own.is_withheld = found
                    .means
                    .row(level)
                    .iter()
                    .zip(overall)
                    .any(|(&share, &usual)| gives_away(share, usual, rows[level]));
                if !own.is_withheld {
                    own.shares = found.shares(level);
                    own.differences = if seen.iter().sum::<usize>() - seen[level] >= FEW {
                        found.differences(level)
                    } else {
                        Vec::new()
                    };
                }
            }
            all.push(own);
        }
        // A difference from the other levels would tell what a withheld one's share is.
        if all
            .iter()
            .any(|own| own.column == column && own.is_withheld)
        {
            all.iter_mut()
                .filter(|own| own.column == column)
                .for_each(|own| own.differences.clear());
        }
    }
    all
}

/// Whether a class's `share` of a level's `rows` tells each member's class, and more surely than the `usual` share does.
fn gives_away(share: f64, usual: f64, rows: f64) -> bool {
    (1.0 - share) * rows < CROWD || 1.0 - share < SMALL.min(1.0 - usual) / 2.0
}

#[test]
fn a_level_of_nearly_one_class_gives_its_members_away() {
    assert!(gives_away(0.9, 0.6, 40.0) && gives_away(0.97, 0.6, 1000.0));
    assert!(!gives_away(0.9, 0.6, 100.0) && !gives_away(0.97, 0.96, 1000.0));
}
