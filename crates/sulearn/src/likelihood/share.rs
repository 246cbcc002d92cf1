//! The share of class +1 and its interval, from the profile likelihood of held-out scores.

use rayon::prelude::*;

use super::calibrate::{Calibration, Calibrator};
use super::pool::Pool;
use crate::linalg::axpy;
use crate::loss::sigmoid;
use crate::monitor::Stage;
use crate::{Design, Result};

/// Shares are considered from 1% to 99%, as log-odds.
const MAX_LOG_ODDS: f64 = 4.6;
/// The profile is followed until the log-likelihood has fallen this far.
const DEPTH: f64 = 7.0;
const BINS: usize = 1000;

/// The prior odds against many pairs being arbitrary, as a logarithm.
const NOISY_HANDICAP: f64 = 4.0;
/// The standard error allowed for the logistic form being wrong, over the share of people left in doubt.
const MISFIT: f64 = 0.25;

/// One account of how the pairs arose, with its best calibration at each share tried, rising.
pub(super) struct Account {
    pub design: Design,
    pub noisy: bool,
    profile: Vec<Calibration>,
}

pub(super) struct Share {
    pub estimate: f64,
    pub interval: [f64; 2],
    /// Points (share, relative likelihood), with every allowance of the interval included.
    pub curve: Vec<[f64; 2]>,
    /// The likeliest account, and its log-likelihood over that of unrelated pairs.
    pub account: Account,
    pub gain: f64,
    /// The log-likelihood of the nominated design over the random one, where both were tried.
    pub nominated_margin: Option<f64>,
}

impl Share {
    /// Every account has its say, in proportion to how well it explains the pairs.
    pub fn estimate(
        pool: &Pool<'_>,
        scores: &[f64],
        designs: &[Design],
        stage: &Stage,
    ) -> Result<Self> {
        // A person in k pairs has one class, not k independent ones, though each partner is new evidence of it.
        let recurrence = pool.degrees().iter().map(|k| k * k).sum::<usize>() as f64
            / (2 * pool.links.len()) as f64;
        let temperature = recurrence.sqrt();
        let accounts = |&design| {
            [false, true].map(|noisy| Calibrator {
                pool,
                scores,
                design,
                noisy,
                stage,
            })
        };
        let calibrators: Vec<Calibrator<'_>> = designs.iter().flat_map(accounts).collect();
        let peaks: Vec<Calibration> = calibrators
            .par_iter()
            .map(Calibrator::best)
            .collect::<Result<_>>()?;
        let credit = |k: usize| {
            peaks[k].gain / temperature
                - if calibrators[k].noisy {
                    NOISY_HANDICAP
                } else {
                    0.0
                }
        };
        let mut ranked: Vec<usize> = (0..peaks.len()).collect();
        ranked.sort_by(|&a, &b| credit(b).total_cmp(&credit(a)));
        let best_of = |design| {
            ranked
                .iter()
                .find(|&&k| calibrators[k].design == design)
                .map(|&k| credit(k))
        };
        let nominated_margin = best_of(Design::Nominated)
            .zip(best_of(Design::Random))
            .map(|(a, b)| a - b);
        // The sound account of each design stands just before its noisy one.
        let (first, sound) = (
            ranked[0],
            ranked[0] - usize::from(calibrators[ranked[0]].noisy),
        );
        ranked.retain(|&k| k == first || credit(k) > credit(first) - DEPTH);

        let trace = |&k: &usize| profile(&calibrators[k], peaks[k], temperature);
        let mut profiles: Vec<Vec<Calibration>> =
            ranked.par_iter().map(trace).collect::<Result<_>>()?;
        let mut mixture = vec![0.0; BINS];
        for (&k, profile) in ranked.iter().zip(&profiles) {
            axpy(
                &mut mixture,
                (credit(k) - credit(first)).exp(),
                &density(profile, temperature),
            );
        }
        // Class +1 is whichever is larger, so the estimate is the mean of the larger share.
        let side = if mean(&mixture, |share| share) < 0.5 {
            -1.0
        } else {
            1.0
        };
        let estimate = 0.5 + side * mean(&mixture, |share| (share - 0.5).abs());

        // The logistic form is an assumption, but it decides the class only of those whom the scores leave in doubt.
        let doubt = |g: &f64| sigmoid(-(peaks[sound].scale() * g + peaks[sound].offset()).abs());
        let sound_doubt = scores
            .iter()
            .zip(pool.population())
            .map(|(g, c)| c * doubt(g))
            .sum::<f64>()
            / pool.population().sum::<f64>();
        let mut variance = (MISFIT * sound_doubt).powi(2);
        if !pool.separate_members {
            // Pairs from the table speak of the table, which is itself a sample.
            variance += estimate * (1.0 - estimate) / pool.effective_rows;
        }
        let density = blurred(&mixture, variance.sqrt());
        let interval = [
            quantile(&density, 0.025).min(estimate),
            quantile(&density, 0.975).max(estimate),
        ];
        let top = density.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let curve = (2..BINS)
            .step_by(5)
            .map(|k| [centre(k), (density[k] / top * 1e4).round() / 1e4])
            .collect();
        let Calibrator { design, noisy, .. } = calibrators[first];
        let account = Account {
            design,
            noisy,
            profile: profiles.swap_remove(0),
        };
        Ok(Self {
            estimate,
            interval,
            curve,
            account,
            gain: peaks[first].gain,
            nominated_margin,
        })
    }

    /// The same evidence with the classes' names exchanged.
    pub fn mirrored(mut self) -> Self {
        self.account.profile = self
            .account
            .profile
            .into_iter()
            .rev()
            .map(Calibration::mirrored)
            .collect();
        Self {
            estimate: 1.0 - self.estimate,
            interval: [1.0 - self.interval[1], 1.0 - self.interval[0]],
            curve: self
                .curve
                .iter()
                .zip(self.curve.iter().rev())
                .map(|(at, from)| [at[0], from[1]])
                .collect(),
            ..self
        }
    }
}

impl Account {
    pub fn nearest(&self, log_odds: f64) -> Calibration {
        let distance = |at: &Calibration| (at.log_odds - log_odds).abs();
        self.profile.iter().fold(self.profile[0], |best, at| {
            if distance(at) < distance(&best) {
                *at
            } else {
                best
            }
        })
    }
}

/// Pairs cannot name the classes: +1 is the larger, unless the given prior is below ½.
pub(super) fn is_misnamed(share: f64, prior: Option<f64>) -> bool {
    (share < 0.5) != prior.is_some_and(|prior| prior < 0.5)
}

pub(super) fn logit(p: f64) -> f64 {
    (p / (1.0 - p)).ln()
}

fn profile(
    calibrator: &Calibrator<'_>,
    best: Calibration,
    temperature: f64,
) -> Result<Vec<Calibration>> {
    let mut profile = [
        walk(calibrator, best, -1.0, temperature)?,
        vec![best],
        walk(calibrator, best, 1.0, temperature)?,
    ]
    .concat();
    profile.sort_by(|a, b| a.log_odds.total_cmp(&b.log_odds));
    Ok(profile)
}

fn peak(profile: &[Calibration]) -> f64 {
    profile.iter().map(|at| at.gain).fold(f64::MIN, f64::max)
}

/// Follows the profile away from its maximum, in steps that each lose about one unit of log-likelihood.
fn walk(
    calibrator: &Calibrator<'_>,
    best: Calibration,
    side: f64,
    temperature: f64,
) -> Result<Vec<Calibration>> {
    let mut step = 1.5 * (temperature / calibrator.pool.links.len() as f64).sqrt();
    let (mut points, mut last, mut target) = (
        Vec::new(),
        best,
        best.log_odds.clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS),
    );
    while points.len() < 40
        && best.gain - last.gain < DEPTH * temperature
        && side * target < MAX_LOG_ODDS
    {
        target = (target + side * step.min(0.5)).clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS);
        let next = calibrator.near(target, &last)?;
        if last.gain - next.gain < 0.7 * temperature {
            step *= 1.5;
        }
        points.push(next);
        last = next;
    }
    Ok(points)
}

fn centre(bin: usize) -> f64 {
    (bin as f64 + 0.5) / BINS as f64
}

/// The likelihood of each bin of shares, interpolated in the profile.
fn density(profile: &[Calibration], temperature: f64) -> Vec<f64> {
    let top = peak(profile);
    let at_bin = |bin| {
        let log_odds = logit(centre(bin));
        let after = profile.partition_point(|at| at.log_odds < log_odds);
        let (low, high) = (profile.get(after.checked_sub(1)?)?, profile.get(after)?);
        let share = (log_odds - low.log_odds) / (high.log_odds - low.log_odds);
        Some(((low.gain + share * (high.gain - low.gain) - top) / temperature).exp())
    };
    let mut density: Vec<f64> = (0..BINS)
        .map(|bin| at_bin(bin).filter(|p| p.is_finite()).unwrap_or(0.0))
        .collect();
    if density.iter().all(|&p| p == 0.0) {
        // The whole profile lies within one bin.
        density[((sigmoid(profile[0].log_odds) * BINS as f64) as usize).min(BINS - 1)] = 1.0;
    }
    density
}

/// The density after adding a normal error of standard deviation `spread`.
fn blurred(density: &[f64], spread: f64) -> Vec<f64> {
    let width = (spread * BINS as f64).max(0.5);
    let kernel: Vec<f64> = (0..BINS)
        .map(|k| (-0.5 * (k as f64 / width).powi(2)).exp())
        .take_while(|&p| p > 1e-9)
        .collect();
    let near = |i: usize| i.saturating_sub(kernel.len().max(1) - 1)..BINS.min(i + kernel.len());
    (0..BINS)
        .map(|i| near(i).map(|j| density[j] * kernel[i.abs_diff(j)]).sum())
        .collect()
}

fn mean(density: &[f64], of: impl Fn(f64) -> f64) -> f64 {
    density
        .iter()
        .enumerate()
        .map(|(bin, p)| p * of(centre(bin)))
        .sum::<f64>()
        / density.iter().sum::<f64>()
}

/// Rounded outward to the edge of a bin.
fn quantile(density: &[f64], level: f64) -> f64 {
    let target = level * density.iter().sum::<f64>();
    let below = density.iter().scan(0.0, |sum, p| {
        *sum += p;
        Some(*sum)
    });
    let bin = below.take_while(|&sum| sum < target).count();
    (bin + usize::from(level > 0.5)).min(BINS) as f64 / BINS as f64
}
