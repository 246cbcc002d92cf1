//! The label shift from the linked people to those in no pair.
//!
//! Let Δ be the difference in the classes' shares. The two groups' means of η differ by t ~ Normal(M·Δ, V), where M
//! holds the classes' means of η among the linked (Lipton, Wang and Smola, 2018). η tells apart the people whom it was
//! fitted to better than it does new ones, so those means are held out, unless the unpaired had a say in η too.
//!
//! The prior of the unpaired people's shares is a mixture of Dirichlet laws, each taken as normal, and weighed by how the
//! classes differ in degree. They are the linked people's in the nominated design, follow from those in the random one,
//! or else lie about them at each α of [`POOLING`].

use std::iter::zip;

use nalgebra::{DMatrix, DVector};

use crate::Design;
use crate::linalg::{Matrix, axpy, dot, squared_norm, sum};
use crate::model::{Graph, Kind, Study};
use crate::sampler::{Degrees, Draw};
use crate::statistics::{Rng, add_short, counts, normal, normalised, pick, softmax};
use crate::tuning::{ENOUGH, POOLING};

pub(super) struct Shift {
    /// The shares among the linked.
    shares: Vec<f64>,
    /// t, M and V, without the last class.
    difference: DVector<f64>,
    response: DMatrix<f64>,
    noise: DMatrix<f64>,
    parts: Vec<Part>,
}

/// One part of the prior: Dirichlet(α·expected).
struct Part {
    design: Option<Design>,
    log_weight: f64,
    expected: Vec<f64>,
    alpha: f64,
}

/// The weighted mean of the rows of `eta`, without the last class, and its covariance.
fn mean_of(eta: &Matrix, weights: &[f64]) -> (DVector<f64>, DMatrix<f64>) {
    let (free, weights) = (eta.columns() - 1, normalised(weights.to_vec()));
    let (mean, some) = (eta.combine(&weights), eta.rows().min(ENOUGH));
    let centred = Matrix::from_fn(some, free, |i, class| eta[(i, class)] - mean[class]);
    let squares = centred.inner(&centred);
    let scale = squared_norm(&weights) / some.max(1) as f64;
    let covariance = |a, b| scale * squares[(a, b)] + 1e-12 * f64::from(a == b);
    let mean = DVector::from_column_slice(&mean[..free]);
    (mean, DMatrix::from_fn(free, free, covariance))
}

/// M, from some people's `eta` and their `classes`.
pub(super) fn response(eta: &Matrix, classes: &[u8]) -> DMatrix<f64> {
    // Each class has half a person more, of the mean η, so that none is empty.
    let (k, usual) = (eta.columns(), normalised(eta.column_sums()));
    let (mut sums, sizes) = (
        Matrix::from_fn(k, k, |_, j| usual[j] / 2.0),
        counts(classes, k, 0.5),
    );
    for (eta, &class) in zip(eta.each_row(), classes) {
        add_short(sums.row_mut(class as usize), 1.0, eta);
    }
    let mean = |class: usize, of| sums[(class, of)] / sizes[class];
    DMatrix::from_fn(k - 1, k - 1, |of, class| mean(class, of) - mean(k - 1, of))
}

impl Shift {
    /// `paired` holds η for the first of the linked people.
    pub fn new(
        study: &Study<'_>,
        draw: &Draw,
        (paired, response): (&Matrix, DMatrix<f64>),
        (unpaired, weights): (&Matrix, &[f64]),
    ) -> Self {
        let (graph, k) = (&study.graph, paired.columns());
        let own = mean_of(paired, &vec![1.0; paired.rows()]);
        let theirs = mean_of(unpaired, weights);
        let shares = normalised(counts(&draw.classes[..paired.rows()], k, 0.5));
        let degrees = Degrees::count(graph, &draw.classes, k);
        let part = |design, log_weight, expected: &[f64], alpha| Part {
            design,
            log_weight,
            expected: expected.to_vec(),
            alpha,
        };
        let pooled = zip(degrees.pooling(&degrees.shares()), POOLING);
        let mut parts = Vec::from_iter(pooled.map(|(own, alpha)| part(None, own, &shares, alpha)));

        let mut evidence = parts[0].log_weight;
        // Dissimilar pairs favour the small classes under either design.
        if !graph.layers.contains(&Kind::Dissimilar) {
            let (weight, population) = random_design(&degrees, graph, draw);
            // A silent class would explain the degrees as well as the random design does.
            evidence = evidence.max(weight - (POOLING.len() as f64).ln());
            // Where pairs name rows, the unpaired are what the population has left.
            let ratio = match study.has_own_members {
                true => 0.0,
                false => graph.len() as f64 / sum(weights),
            };
            let left = |(all, linked): (&f64, &f64)| (all + ratio * (all - linked)).max(0.0);
            let expected = normalised(zip(&population, &shares).map(left));
            let alpha = 2.0 * graph.len() as f64 / (1.0 + ratio).powi(2);
            parts.push(part(Some(Design::Nominated), 0.0, &shares, f64::INFINITY));
            parts.push(part(Some(Design::Random), weight, &expected, alpha));
        }
        // Where the classes do differ in degree, one may keep silent, and then the unpaired may have any shares.
        if evidence > 0.0 {
            parts[0] = part(None, evidence, &vec![1.0 / k as f64; k], k as f64);
        }
        Self {
            shares,
            difference: theirs.0 - own.0,
            response,
            noise: own.1 + theirs.1,
            parts,
        }
    }

    /// Draws the factor by which each class's odds shift.
    pub fn draw(mut self, design: Option<Design>, rng: &mut Rng) -> Vec<f64> {
        (self.parts).retain(|part| part.design.zip(design).is_none_or(|(a, b)| a == b));
        let (shares, free, m) = (&self.shares, self.shares.len() - 1, &self.response);
        let weigh = |part: &Part| {
            let centre = DVector::from_fn(free, |class, _| part.expected[class] - shares[class]);
            let about = if part.design.is_some() {
                shares
            } else {
                &part.expected
            };
            let covariance = |a: usize, b: usize| about[a] * (f64::from(a == b) - about[b]);
            let prior = DMatrix::from_fn(free, free, covariance) / (part.alpha + 1.0);
            let total = (m * &prior * m.transpose() + &self.noise).cholesky()?;
            let surprise = &self.difference - m * &centre;
            let misfit = surprise.dot(&total.solve(&surprise)) + total.ln_determinant();
            let gain = total.solve(&(m * &prior)).transpose();
            let centre = centre + &gain * surprise;
            Some((
                part.log_weight - misfit / 2.0,
                centre,
                &prior - gain * m * &prior,
            ))
        };
        let Some(weighed) = self.parts.iter().map(weigh).collect::<Option<Vec<_>>>() else {
            return vec![1.0; free + 1];
        };
        let mut chances: Vec<f64> = weighed.iter().map(|part| part.0).collect();
        softmax(&mut chances);
        let (_, centre, covariance) = &weighed[pick(&chances, rng)];
        let noise = DVector::from_fn(free, |_, _| normal(rng));
        let factor = covariance.clone().cholesky();
        let change = factor.map_or(centre.clone(), |factor| centre + factor.l() * noise);
        let changes = change.iter().copied().chain([-change.sum()]);
        Vec::from_iter(zip(changes, shares).map(|(change, share)| (1.0 + change / share).max(0.01)))
    }
}

/// The share ρ of arbitrary links in the random design, where the model finds the share `found`. The model draws their
/// ends from all link `ends`, but that design draws them from the population's `shares`.
pub(super) fn arbitrary_at_random(found: f64, ends: &[f64], shares: &[f64]) -> f64 {
    (found * (1.0 - squared_norm(ends)) / (1.0 - squared_norm(shares)).max(1e-9)).clamp(0.0, 1.0)
}

/// The rate t = ρ + (1 − ρ)·π/Σπ² at which each class is paired in the random design.
pub(super) fn rates(found: f64, ends: &[f64], shares: &[f64]) -> Vec<f64> {
    let rho = arbitrary_at_random(found, ends, shares);
    let rate = |share: &f64| rho + (1.0 - rho) * share / squared_norm(shares);
    shares.iter().map(rate).collect()
}

/// The population's shares π in the random design, where a class's share of the link `ends` is π·t.
pub(crate) fn population(found: f64, ends: &[f64]) -> Vec<f64> {
    let closer = |pi: Vec<f64>, _| {
        let rates = rates(found, ends, &pi);
        normalised((0..pi.len()).map(|c| (pi[c] * ends[c] / rates[c]).sqrt()))
    };
    (0..10).fold(ends.to_vec(), closer)
}

/// In the random design, a class's share among people with d links is proportional to a·tᵈ for some a. Returns the
/// log-likelihood of that over equal shares, and the population's shares π that the design implies.
fn random_design(degrees: &Degrees, graph: &Graph, draw: &Draw) -> (f64, Vec<f64>) {
    let (overall, rho) = (degrees.shares(), draw.arbitrary_share);
    let (k, mut ends) = (overall.len(), vec![0.5; overall.len()]);
    (graph.people.iter().zip(&draw.classes))
        .for_each(|(person, &class)| ends[class as usize] += f64::from(person.degree));
    let ends = normalised(ends);
    let population = population(rho, &ends);
    let rates = rates(rho, &ends, &population);
    let within = |a: &[f64], bin: usize| {
        normalised((0..k).map(|c| a[c] * rates[c].powi(Graph::degree_of_bin(bin) as i32)))
    };
    let closer = |a: Vec<f64>, _| {
        let mut fitted = vec![1e-9; k];
        (degrees.bins()).for_each(|(bin, _, size)| axpy(&mut fitted, size, &within(&a, bin)));
        normalised((0..k).map(|c| a[c] * overall[c] / fitted[c]))
    };
    let a = (0..10).fold(overall.clone(), closer);
    let of_bin = |(bin, counts, _): (usize, &[f64], f64)| {
        let logs =
            zip(within(&a, bin), &overall).map(|(own, usual)| (own / usual).max(1e-100).ln());
        dot(counts, &Vec::from_iter(logs))
    };
    (degrees.bins().map(of_bin).sum(), population)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::mean;
    use crate::{Pairs, Points, Sample};

    /// The mean shift of the first class's odds. It is 84.5% of 2,000 members, and this `share` of as many others.
    /// η is ½ ± `signal`.
    fn shifted(share: f64, signal: f64, design: Option<Design>) -> f64 {
        let x: Vec<f64> = (0..4000).map(f64::from).collect();
        let [table, members] =
            [&x[..2000], &x[2000..]].map(|values| Points::new(values, 1).unwrap());
        let sample = Sample::new(table).with_similar(Pairs::Points(members));
        let study = Study::new(&sample, &crate::Options::default()).unwrap();
        let eta = |share: f64| {
            let is_own = |i, class| ((i as f64) < 2000.0 * share) == (class == 0);
            Matrix::from_fn(2000, 2, |i, c| {
                0.5 + if is_own(i, c) { signal } else { -signal }
            })
        };
        let draw = Draw {
            classes: (0..2000).map(|i| u8::from(i >= 1690)).collect(),
            ..Draw::default()
        };
        let shift = || {
            Shift::new(
                &study,
                &draw,
                (&eta(0.845), response(&eta(0.845), &draw.classes)),
                (&eta(share), &[1.0; 2000]),
            )
        };
        let rng = &mut crate::testing::rng();
        mean((0..200).map(|_| shift().draw(design, rng)[0]))
    }

    #[test]
    fn the_shift_is_that_of_the_shares_or_else_the_design_s() {
        for share in [0.845, 0.7, 0.3] {
            let found = shifted(share, 0.4, None);
            assert!((found - share / 0.845).abs() < 0.01, "{share}");
        }
        // 0.7²/(0.7² + 0.3²) is 0.845. With columns that say nothing, the design has over half of the weight.
        let found = shifted(0.3, 0.0, Some(Design::Random));
        assert!((0.7 / 0.845..(1.0 + 0.7 / 0.845) / 2.0).contains(&found));
        assert!((shifted(0.3, 0.0, Some(Design::Nominated)) - 1.0).abs() < 0.02);
    }
}
