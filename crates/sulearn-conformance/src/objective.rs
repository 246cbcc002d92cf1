//! The unreduced objective of a `fit` request (clause 5.1), by which fits are judged.

use serde::Deserialize;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Loss {
    Squared,
    Logistic,
    DoubleHinge,
}

impl Loss {
    fn at(self, z: f64) -> f64 {
        match self {
            Self::Squared => (z - 1.0).powi(2) / 4.0,
            Self::Logistic => (-z).max(0.0) + (-z.abs()).exp().ln_1p(),
            Self::DoubleHinge => (-z).max(0.0).max((1.0 - z) / 2.0),
        }
    }
}

#[derive(Deserialize)]
pub struct Objective {
    loss: Loss,
    prior: f64,
    lambda: f64,
    #[serde(default)]
    unlabeled: Vec<Vec<f64>>,
    #[serde(default)]
    similar: Vec<Vec<f64>>,
    #[serde(default)]
    dissimilar: Vec<Vec<f64>>,
    #[serde(default)]
    similar_rows: Vec<[usize; 2]>,
    #[serde(default)]
    dissimilar_rows: Vec<[usize; 2]>,
    survey_weights: Option<Vec<f64>>,
    scale: Option<String>,
}

/// Values, each with its weight.
type Group = Vec<(f64, f64)>;

fn mean(group: &Group, g: impl Fn(f64) -> f64) -> f64 {
    let sum: f64 = group.iter().map(|&(x, weight)| weight * g(x)).sum();
    sum / group.iter().map(|(_, weight)| weight).sum::<f64>()
}

impl Objective {
    pub fn columns(&self) -> usize {
        let points = [&self.unlabeled, &self.similar, &self.dissimilar];
        points.into_iter().flatten().next().map_or(0, Vec::len)
    }

    /// J at the weights of an answer: one for each column, then the constant's.
    pub fn at(&self, w: &[f64]) -> f64 {
        let idf = (self.scale.as_deref() == Some("tf-idf")).then(|| self.idf(w.len() - 1));
        let f = |x: &[f64]| {
            let x = idf.as_ref().map_or(x.to_vec(), |idf| tf_idf(x, idf));
            x.iter().chain([&1.0]).zip(w).map(|(x, w)| x * w).sum()
        };
        let [s, d, u] = self.groups(f);
        // The penalty acts on the weights of the scaled columns (clause 4.2). Those are
        // centred, so the constant's weight is the mean score.
        let penalised = match self.scale.as_deref() {
            Some("standard") => (0..w.len() - 1)
                .map(|j| w[j] * divisor(&self.reference(|x| x[j])))
                .chain([mean(&self.reference(f), |f| f)])
                .collect(),
            _ => w.to_vec(),
        };
        self.risk(&s, &d, &u) + self.lambda / 2.0 * penalised.iter().map(|w| w * w).sum::<f64>()
    }

    /// Each column's factor (clause 4.4).
    fn idf(&self, columns: usize) -> Vec<f64> {
        let of_column = |j: usize| {
            let filled = self.reference(|x| f64::from(x[j] != 0.0));
            let n = filled.len() as f64;
            1.0 + ((1.0 + n) / (1.0 + n * mean(&filled, |x| x))).ln()
        };
        (0..columns).map(of_column).collect()
    }

    /// The values of `g` on S, D and U (clauses 1.3 to 1.6).
    fn groups(&self, g: impl Fn(&[f64]) -> f64) -> [Group; 3] {
        let weight = |i: usize| self.survey_weights.as_ref().map_or(1.0, |w| w[i]);
        let rows = self.unlabeled.iter().enumerate();
        let u: Group = rows.map(|(i, x)| (g(x), weight(i))).collect();
        let members = |points: &[Vec<f64>], rows: &[[usize; 2]]| -> Group {
            let named = |&[i, j]: &[usize; 2]| [i, j].map(|k| (u[k].0, u[i].1 * u[j].1));
            let own = points.iter().map(|x| (g(x), 1.0));
            own.chain(rows.iter().flat_map(named)).collect()
        };
        let s = members(&self.similar, &self.similar_rows);
        let d = members(&self.dissimilar, &self.dissimilar_rows);
        [s, d, u].map(|group| group.into_iter().filter(|item| item.1 > 0.0).collect())
    }

    /// The values of `g` on the points from which scaling is learned.
    fn reference(&self, g: impl Fn(&[f64]) -> f64) -> Group {
        let [s, d, u] = self.groups(g);
        if u.is_empty() { [s, d].concat() } else { u }
    }

    /// Clauses 3.2 and 3.5 to 3.7.
    fn risk(&self, s: &Group, d: &Group, u: &Group) -> f64 {
        let pi = self.prior;
        let pi_s = pi * pi + (1.0 - pi) * (1.0 - pi);
        let pi_d = 1.0 - pi_s;
        let l = |z: f64| (pi * self.loss.at(z) - (1.0 - pi) * self.loss.at(-z)) / (2.0 * pi - 1.0);
        let su = || pi_s * mean(s, |f| l(f) - l(-f)) + mean(u, |f| l(-f));
        let du = || pi_d * mean(d, |f| l(-f) - l(f)) + mean(u, l);
        if d.is_empty() {
            return su();
        }
        if s.is_empty() {
            return du();
        }
        let sd = pi_s * mean(s, l) + pi_d * mean(d, |f| l(-f));
        if u.is_empty() {
            return sd;
        }
        let (a, b) = (pi_s * pi_s / s.len() as f64, pi_d * pi_d / d.len() as f64);
        let c = (b - a) / (a + b + 1.0 / u.len() as f64);
        c.abs() * if c >= 0.0 { su() } else { du() } + (1.0 - c.abs()) * sd
    }
}

fn tf_idf(x: &[f64], idf: &[f64]) -> Vec<f64> {
    let weighted = x.iter().zip(idf).map(|(x, idf)| x * idf);
    let length = weighted.clone().fold(f64::MIN_POSITIVE, f64::hypot);
    weighted.map(|x| x / length).collect()
}

fn divisor(column: &Group) -> f64 {
    let mut values: Vec<f64> = column.iter().map(|&(x, _)| x).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    match values[..] {
        [_] => 1.0,
        [low, high] => (high - low) / 2.0,
        _ => {
            let centre = mean(column, |x| x);
            mean(column, |x| (x - centre).powi(2)).sqrt()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::{self, Expect};

    #[test]
    fn agrees_with_the_oracle_at_every_minimum() {
        let mut checked = 0;
        for case in suite::cases() {
            if let Expect::Minimum { objective, weights } = case.expect {
                let ours = Objective::deserialize(&case.request).unwrap().at(&weights);
                // The judge's own rounding must take little of the tolerance.
                let allowed = case.tolerance / 100.0 * objective.abs().max(1.0);
                assert!((ours - objective).abs() < allowed, "{}: {ours}", case.id);
                checked += 1;
            }
        }
        assert!(checked > 50);
    }
}
