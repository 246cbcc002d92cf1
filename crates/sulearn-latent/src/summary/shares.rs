//! The classes' shares, in all and within subgroups. An interval is Wilson's, at the size of sample that would have
//! the same variance (Korn and Graubard, 1998).

use std::iter::zip;

use rayon::prelude::*;

use super::survey::{total_variance, within};
use super::{Imputation, Survey};
use crate::linalg::Matrix;
use crate::model::Study;
use crate::statistics::{normalised, student, variance, wilson};
use crate::tuning::{CROWD, FEW, SMALL};
use crate::{Estimate, Share, Subgroup};

/// The shares in each of some domains: their posterior means, their draws, and their sampling variances.
struct Found {
    means: Matrix,
    totals: Vec<f64>,
    draws: Vec<Matrix>,
    within: Matrix,
    freedom: Vec<usize>,
}

impl Found {
    fn new(
        survey: &Survey,
        imputation: &Imputation,
        count: usize,
        of: impl Fn(usize) -> Option<usize> + Sync,
    ) -> Self {
        let (posterior, draws) = (&imputation.probabilities, &imputation.draws);
        let domains = survey.divided(count, posterior.columns(), of);
        let (means, totals) = domains.means(|at, c| posterior[(survey.0[at].person, c)]);
        let is_of = |draw: &[u8], at: usize, c| f64::from(draw[survey.0[at].person] as usize == c);
        let of_draw = |draw: &Vec<u8>| domains.means(|at, c| is_of(draw, at, c)).0;
        let (within, freedom) = within(draws, |own| domains.variances(|at, c| is_of(own, at, c)));
        Self {
            means,
            totals,
            draws: draws.par_iter().map(of_draw).collect(),
            within,
            freedom,
        }
    }

    fn shares(&self, domain: usize) -> Vec<Share> {
        let freedom = self.freedom[domain];
        let (t, units) = (student(freedom), (freedom + 1) as f64);
        let share = |class: usize| {
            let (at, share) = ((domain, class), self.means[(domain, class)].clamp(0.0, 1.0));
            let total = total_variance(self.draws.iter().map(|means| means[at]), self.within[at]);
            // Where all are of one class, the variance says nothing and the size is the number of units.
            let size = (share * (1.0 - share) + 1e-9) / (total + 1e-9 / units);
            let interval = wilson(share, size, t);
            Share { share, interval }
        };
        (0..self.means.columns()).map(share).collect()
    }

    /// A level's shares less those of the other levels together. The two are sampled independently.
    fn differences(&self, level: usize) -> Vec<Estimate> {
        let mut weights = self.totals.clone();
        weights[level] = 0.0;
        let mut contrast = Vec::from_iter(normalised(weights).iter().map(|part| -part));
        contrast[level] = 1.0;
        let squares: Vec<f64> = contrast.iter().map(|part| part * part).collect();
        let (means, within) = (self.means.combine(&contrast), self.within.combine(&squares));
        let draws = Vec::from_iter(self.draws.iter().map(|own| own.combine(&contrast)));
        let t = student(self.freedom[level]);
        let of_class = |c: usize| {
            let error = (within[c] + variance(draws.iter().map(|own| own[c]))).sqrt();
            Estimate {
                estimate: means[c],
                interval: [-t, t].map(|t| (means[c] + t * error).clamp(-1.0, 1.0)),
            }
        };
        (0..means.len()).map(of_class).collect()
    }
}

pub(crate) fn shares(survey: &Survey, imputation: &Imputation) -> Vec<Share> {
    Found::new(survey, imputation, 1, |_| Some(0)).shares(0)
}

/// The curve of a normal likelihood on the logit scale, with this interval.
pub(crate) fn share_profile(share: &Share) -> Vec<[f64; 2]> {
    let logit = |share: f64| ((share + 1e-6) / (1.0 - share + 1e-6)).ln();
    let [low, high] = share.interval.map(logit);
    let share = |z: f64| 1.0 / (1.0 + (-(low + high) / 2.0 - z * (high - low) / 3.92).exp());
    let scores = (-40..=40).map(|step| f64::from(step) / 10.0);
    scores.map(|z| [share(z), (-z * z / 2.0).exp()]).collect()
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
        for (point, level) in levels.iter().enumerate() {
            (level.iter()).for_each(|&level| rows[level] += study.stands_for(point));
        }
        let level_at = |at: usize| levels.get(survey.0[at].point).copied().flatten();
        ((0..survey.0.len()).filter_map(level_at)).for_each(|level| seen[level] += 1);
        let found = imputation.map(|own| Found::new(survey, own, count, level_at));
        let overall = imputation.map_or(Vec::new(), |own| survey.mean(&own.probabilities));
        let shown = |level: usize| found.as_ref().filter(|_| seen[level] >= FEW);
        let is_withheld = |level: usize| {
            let shares = shown(level).map_or(&[][..], |found| found.means.row(level));
            zip(shares, &overall).any(|(&share, &usual)| gives_away(share, usual, rows[level]))
        };
        // A difference from the other levels would tell what a withheld one's share is.
        let (is_any_withheld, total) = ((0..count).any(is_withheld), seen.iter().sum::<usize>());
        for level in (0..count).filter(|&level| rows[level] > 0.0) {
            let found = shown(level).filter(|_| !is_withheld(level));
            let compared = found.filter(|_| !is_any_withheld && total - seen[level] >= FEW);
            all.push(Subgroup {
                column,
                level,
                rows: rows[level].round() as usize,
                shares: found.map_or(Vec::new(), |found| found.shares(level)),
                differences: compared.map_or(Vec::new(), |found| found.differences(level)),
                is_withheld: is_withheld(level),
            });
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
