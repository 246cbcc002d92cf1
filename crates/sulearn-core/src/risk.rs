//! Estimates of the risk E[ℓ(y·f(x))], from the scores f(x) of a sample: section 3 of the
//! specification.
//!
//! With e and o the even and odd parts of ℓ, the risk is E[e(f)] + E[y·o(f)]. Each estimate here is
//! a sum over parts of the sample of `even`·mean e(f) + `odd`·mean o(f); only the coefficients differ.
//! Scores of pairs list both members of every pair (clause 1.3), and `prior` is π. An estimate can be
//! negative, and is never clipped (clause 3.4).

use crate::data::{Relation, UNLABELED, check_counts};
use crate::error::{check_any, check_len, check_overflow, check_uneven_prior};
use crate::loss::{ConvexLoss, Loss};
use crate::{Points, Result};

/// R_PN, the supervised risk (clause 3.1): the mean of ℓ(y·f), where `true` stands for y = +1.
pub fn pn(loss: &(impl Loss + ?Sized), scores: &[f64], labels: &[bool]) -> Result<f64> {
    check_len("labels", scores.len(), labels.len())?;
    check_any("labeled points", scores.len())?;
    Points::new(scores, 1)?.check_finite("scores")?;
    let labeled = scores.iter().zip(labels);
    let losses = labeled.map(|(&f, &y)| loss.value(if y { f } else { -f }));
    finite(losses.sum::<f64>() / scores.len() as f64)
}

/// R_SU, the paper's risk, from similar pairs and unlabeled points (clause 3.2):
/// π_S·mean_S[ℓ(f) − ℓ(−f)]/m + mean_U[π·ℓ(−f) − (1 − π)·ℓ(f)]/m, with m = 2π − 1.
pub fn su(
    loss: &(impl Loss + ?Sized),
    prior: f64,
    similar: &[f64],
    unlabeled: &[f64],
) -> Result<f64> {
    sdu(loss, prior, similar, &[], unlabeled)
}

/// R_DU, from dissimilar pairs and unlabeled points (clause 3.5).
pub fn du(
    loss: &(impl Loss + ?Sized),
    prior: f64,
    dissimilar: &[f64],
    unlabeled: &[f64],
) -> Result<f64> {
    sdu(loss, prior, &[], dissimilar, unlabeled)
}

/// R_SD, from similar and dissimilar pairs (clause 3.6).
pub fn sd(
    loss: &(impl Loss + ?Sized),
    prior: f64,
    similar: &[f64],
    dissimilar: &[f64],
) -> Result<f64> {
    check_any(Relation::Similar.pairs(), similar.len())?;
    check_any(Relation::Dissimilar.pairs(), dissimilar.len())?;
    sdu(loss, prior, similar, dissimilar, &[])
}

/// R_SDU, the convex mix of [`su`], [`du`] and [`sd`] that suits the three sample sizes (clause 3.7).
/// One group may be empty, which gives the risk of the other two.
pub fn sdu(
    loss: &(impl Loss + ?Sized),
    prior: f64,
    similar: &[f64],
    dissimilar: &[f64],
    unlabeled: &[f64],
) -> Result<f64> {
    let parts = checked_parts(prior, similar, dissimilar, unlabeled)?;
    let present = parts.into_iter().filter(|(scores, _)| !scores.is_empty());
    let means = present.map(|(scores, term)| {
        scores.iter().map(|&f| term.value(loss, f)).sum::<f64>() / scores.len() as f64
    });
    finite(means.sum())
}

/// The derivative of [`sdu`] in each score of `similar`, `dissimilar` and `unlabeled`, in that order, for an optimiser
/// of your own. At a kink of the loss it is a subgradient.
pub fn gradient(
    loss: &(impl ConvexLoss + ?Sized),
    prior: f64,
    similar: &[f64],
    dissimilar: &[f64],
    unlabeled: &[f64],
) -> Result<[Vec<f64>; 3]> {
    let parts = checked_parts(prior, similar, dissimilar, unlabeled)?;
    // Clause 2.3: o(f) = −f/2.
    let [u, s, d] = parts.map(|(scores, Term { even, odd })| {
        let slope = |&f| finite((even * loss.slope(f) - odd / 2.0) / scores.len() as f64);
        scores.iter().map(slope).collect::<Result<Vec<_>>>()
    });
    Ok([s?, d?, u?])
}

/// U, S and D, each with its term.
fn checked_parts<'a>(
    prior: f64,
    similar: &'a [f64],
    dissimilar: &'a [f64],
    unlabeled: &'a [f64],
) -> Result<[(&'a [f64], Term); 3]> {
    check_uneven_prior(prior)?;
    check_scores(similar, dissimilar, unlabeled)?;
    let [u, s, d] = Term::unbiased(prior, [unlabeled.len(), similar.len(), dissimilar.len()]);
    Ok([(unlabeled, u), (similar, s), (dissimilar, d)])
}

/// Pairs are whole, two of the three groups are there, and every score is finite.
pub(crate) fn check_scores(similar: &[f64], dissimilar: &[f64], unlabeled: &[f64]) -> Result<()> {
    Relation::Similar.check_even(similar.len())?;
    Relation::Dissimilar.check_even(dissimilar.len())?;
    check_counts(unlabeled.len(), [similar.len(), dissimilar.len()])?;
    Points::new(unlabeled, 1)?.check_finite(UNLABELED)?;
    Points::new(similar, 1)?.check_finite(Relation::Similar.members())?;
    Points::new(dissimilar, 1)?.check_finite(Relation::Dissimilar.members())
}

/// The coefficients with which one part of a sample enters the risk.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Term {
    pub even: f64,
    pub odd: f64,
}

impl Term {
    /// The terms of U, S and D, given the number of points in each: n_U, 2·n_S and 2·n_D. The `even`
    /// are the groups' shares of the rows' weight in clause 5.2, and the `odd` make up its v.
    ///
    /// Since p = π_S·p_S + π_D·p_D, every c gives an unbiased estimate of m·E[y·o]:
    /// (1 + c)·π_S·mean_S o − (1 − c)·π_D·mean_D o − c·mean_U o. SU is c = 1, SD is 0 and DU is −1.
    pub fn unbiased(pi: f64, [n_u, members_s, members_d]: [usize; 3]) -> [Self; 3] {
        // Clause 1.1.
        let m = 2.0 * pi - 1.0;
        let pi_d = 2.0 * pi * (1.0 - pi);
        let pi_s = 1.0 - pi_d;
        let c = match (n_u, members_s, members_d) {
            (_, _, 0) => 1.0,
            (_, 0, _) => -1.0,
            (0, _, _) => 0.0,
            _ => {
                // Clause 3.7: the least variance, if every point adds as much as any other.
                let a = pi_s * pi_s / members_s as f64;
                let b = pi_d * pi_d / members_d as f64;
                (b - a) / (a + b + 1.0 / n_u as f64)
            }
        };
        let sd = 1.0 - c.abs();
        [
            Self {
                even: c.abs(),
                odd: -c / m,
            },
            Self {
                even: sd * pi_s,
                odd: (1.0 + c) * pi_s / m,
            },
            Self {
                even: sd * pi_d,
                odd: -(1.0 - c) * pi_d / m,
            },
        ]
    }

    /// `even`·e(f) + `odd`·o(f).
    pub fn value(&self, loss: &(impl Loss + ?Sized), f: f64) -> f64 {
        let (right, wrong) = (loss.value(f), loss.value(-f));
        (self.even * (right + wrong) + self.odd * (right - wrong)) / 2.0
    }
}

fn finite(risk: f64) -> Result<f64> {
    check_overflow("scores", &[risk]).map(|()| risk)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::loss::{Hinge, Logistic, Squared};

    const S: [f64; 6] = [1.5, 0.25, -0.75, -2.0, 3.0, 0.5];
    const D: [f64; 4] = [-1.25, 0.75, 2.5, -0.5];
    const U: [f64; 5] = [0.5, -3.0, 1.75, 2.0, -0.25];

    fn mean(scores: &[f64], g: impl Fn(f64) -> f64) -> f64 {
        scores.iter().map(|&f| g(f)).sum::<f64>() / scores.len() as f64
    }

    #[test]
    fn the_risks_are_those_of_section_3() {
        let l = |z: f64| (1.0 - z).max(0.0);
        // The first leans toward DU, and the second toward SU.
        for (pi, d, toward_su) in [(0.8, &D[..], false), (0.4, &D[..2], true)] {
            let (m, pi_s) = (2.0 * pi - 1.0, pi * pi + (1.0 - pi) * (1.0 - pi));
            let pi_d = 1.0 - pi_s;
            let corrected = |z: f64| (pi * l(z) - (1.0 - pi) * l(-z)) / m;
            let r_su = pi_s * mean(&S, |f| l(f) - l(-f)) / m + mean(&U, |f| corrected(-f));
            let r_du = pi_d * mean(d, |f| l(-f) - l(f)) / m + mean(&U, corrected);
            let r_sd = pi_s * mean(&S, corrected) + pi_d * mean(d, |f| corrected(-f));
            let (a, b) = (pi_s * pi_s / 6.0, pi_d * pi_d / d.len() as f64);
            let c = (b - a) / (a + b + 1.0 / 5.0);
            assert_eq!(c >= 0.0, toward_su);
            let r_sdu = c.abs() * if toward_su { r_su } else { r_du } + (1.0 - c.abs()) * r_sd;
            for (found, expected) in [
                (su(&Hinge, pi, &S, &U), r_su),
                (du(&Hinge, pi, d, &U), r_du),
                (sd(&Hinge, pi, &S, d), r_sd),
                (sdu(&Hinge, pi, &S, d, &U), r_sdu),
            ] {
                assert_relative_eq!(found.unwrap(), expected, epsilon = 1e-13);
            }
        }
    }

    #[test]
    fn half_a_pair_is_an_error() {
        assert!(su(&Hinge, 0.8, &S[..3], &U).is_err());
    }

    #[test]
    fn the_gradient_is_the_difference_quotient_of_the_risk() {
        let parts = [S.to_vec(), D.to_vec(), U.to_vec()];
        let found = gradient(&Logistic, 0.8, &S, &D, &U).unwrap();
        for (part, slopes) in found.iter().enumerate() {
            assert_eq!(slopes.len(), parts[part].len());
            for (i, &slope) in slopes.iter().enumerate() {
                let moved = |step: f64| {
                    let mut f = parts.clone();
                    f[part][i] += step;
                    sdu(&Logistic, 0.8, &f[0], &f[1], &f[2]).unwrap()
                };
                assert_relative_eq!(slope, (moved(1e-5) - moved(-1e-5)) / 2e-5, epsilon = 1e-9);
            }
        }
    }

    #[test]
    fn the_supervised_risk_is_the_mean_loss_of_the_margins() {
        // The margins are 0.5, 3, 1.75, −2 and −0.25.
        let risk = pn(&Hinge, &U, &[true, false, true, false, true]);
        assert_eq!(risk, Ok((0.5 + 3.0 + 1.25) / 5.0));
    }

    #[test]
    fn no_scores_and_an_overflow_are_errors() {
        let code = |risk: Result<f64>| risk.unwrap_err().code();
        assert_eq!(code(pn(&Hinge, &[], &[])), "empty-data");
        assert_eq!(code(sd(&Hinge, 0.7, &S, &[])), "empty-data");
        assert_eq!(code(pn(&Squared, &[1e200], &[true])), "too-large");
    }
}
