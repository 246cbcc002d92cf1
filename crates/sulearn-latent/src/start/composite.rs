//! The composite likelihood, which treats each link as if its people were in no other.
//!
//! Seen from a, a link has the ratio r = Σ ηₐ(k)·h_b(k)/c(k) to one with a stranger. Here h is η for a similar link and
//! 1 − η for a dissimilar one, and c is the mean of h over the strangers. So r has the mean 1 if partners are unrelated.

use std::iter::zip;

use itertools::iproduct;

use crate::Design;
use crate::linalg::{Matrix, best, dot, ln_each};
use crate::model::{Graph, Link};
use crate::sampler::Worths;
use crate::statistics::{add_short, greatest, normalise, some_of};
use crate::tuning::{ARBITRARY, SMALL};

/// The classes' shares in each slot.
pub(crate) struct Strangers<'a> {
    graph: &'a Graph,
    pub shares: Matrix,
    sizes: Vec<f64>,
}

impl<'a> Strangers<'a> {
    /// In the nominated design, strangers are the slot's link ends.
    pub fn new(graph: &'a Graph, eta: &Matrix) -> Self {
        Self::among(graph, eta, ends(graph))
    }

    fn among(graph: &'a Graph, eta: &Matrix, members: impl Iterator<Item = [usize; 2]>) -> Self {
        let mut shares = Matrix::from_fn(graph.slots(), eta.columns(), |_, _| 1e-9);
        members.for_each(|[i, slot]| add_short(shares.row_mut(slot), 1.0, eta.row(i)));
        Self {
            graph,
            sizes: shares.each_row_mut().map(normalise).collect(),
            shares,
        }
    }

    /// h_b(k)/c(k) for each class k, where the far end of the link has the probabilities `theirs`.
    #[inline]
    pub fn ratios(&self, link: &Link, theirs: &[f64]) -> impl Iterator<Item = f64> {
        let kind = self.graph.kind(link);
        let shares = self.shares.row(self.graph.slot(link.b, link.layer));
        zip(theirs, shares).map(move |(&eta, &share)| kind.chance(eta) / kind.chance(share))
    }

    pub fn ratio(&self, link: &Link, eta: &Matrix) -> f64 {
        let [own, theirs] = link.people().map(|i| eta.row(i));
        zip(self.ratios(link, theirs), own)
            .map(|(r, eta)| r * eta)
            .sum()
    }
}

/// Each link end's person and slot.
fn ends(graph: &Graph) -> impl Iterator<Item = [usize; 2]> {
    let ends = |link: &Link| [link.a, link.b].map(|i| [i as usize, graph.slot(i, link.layer)]);
    graph.links.iter().flat_map(ends)
}

/// Log-likelihood ratios at several shares of arbitrary links, of which the best counts.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Gains([f64; 6]);

impl Gains {
    const RHO: [f64; 6] = [0.01, 0.1, 0.25, 0.45, 0.65, 0.85];

    /// Of some `links` with their weights, where `eta` holds everyone's probabilities.
    pub fn of(graph: &Graph, eta: &Matrix, links: impl Iterator<Item = (Link, f64)>) -> Self {
        let strangers = Strangers::new(graph, eta);
        let links = links.map(|(link, weight)| (strangers.ratio(&link, eta), weight));
        let (ratios, weights): (Vec<f64>, Vec<f64>) = links.unzip();
        Self(Self::RHO.map(|rho| {
            let mut terms = Vec::from_iter(ratios.iter().map(|ratio| rho + (1.0 - rho) * ratio));
            ln_each(&mut terms);
            dot(&terms, &weights)
        }))
    }

    /// Of at most so many of the links, each of weight 1.
    pub fn of_some(graph: &Graph, eta: &Matrix, most: usize) -> Self {
        let links = some_of(&graph.links, most);
        Self::of(graph, eta, links.map(|&link| (link, 1.0)))
    }

    /// Of the links of some `people`. Each end counts half.
    pub fn of_people(graph: &Graph, eta: &Matrix, people: &[usize], worths: &Worths) -> Self {
        let links = people.iter().flat_map(|&i| graph.links_of(i));
        Self::of(graph, eta, links.map(|link| (link, worths.of(&link) / 2.0)))
    }

    /// Adds a term, given its value at each ρ.
    #[inline]
    pub fn add(&mut self, mut term: impl FnMut(f64) -> f64) {
        (self.0.iter_mut().zip(Self::RHO)).for_each(|(sum, rho)| *sum += term(rho));
    }

    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] + other.0[at]))
    }

    /// The best once ρ's prior is added, and that ρ.
    pub fn with_prior(self) -> (f64, f64) {
        let [a, b] = ARBITRARY.map(|shape| shape - 1.0);
        let at = |(gain, rho): (f64, f64)| (gain + a * rho.ln() + b * (1.0 - rho).ln(), rho);
        best(zip(self.0, Self::RHO).map(at).collect(), |own| own.0)
    }

    /// The least ρ that is not clearly worse than the best.
    pub fn least_rho(self) -> f64 {
        let is_close = |gain: &f64| *gain > self.best() - 1.0;
        Self::RHO[self.0.iter().position(is_close).unwrap_or(0)]
    }

    pub fn best(self) -> f64 {
        greatest(&self.0)
    }
}

/// The mean over the links of ln(ρ + (1 − ρ)·r), where r is the mean of its two ends' and ρ is a tenth; and its
/// gradient in `eta`, which has a row for everyone, linked or not. `cells` has everyone's cell.
///
/// In the random design the strangers are everyone in the cell, and c is the chance that a link between two would hold.
pub(crate) fn log_likelihood(
    graph: &Graph,
    cells: &[usize],
    eta: &Matrix,
    design: Design,
) -> (f64, Matrix) {
    let (k, layers) = (eta.columns(), graph.layers.len());
    let in_layer = |(i, layer): (usize, usize)| [i, cells[i] * layers + layer];
    let members: Vec<[usize; 2]> = match design {
        Design::Random => iproduct!(0..eta.rows(), 0..layers).map(in_layer).collect(),
        _ => ends(graph).collect(),
    };
    let strangers = Strangers::among(graph, eta, members.iter().copied());
    let (mut value, mut slopes) = (0.0, Matrix::zeros(eta.rows(), k));
    let mut of_shares = Matrix::zeros(graph.slots(), k);
    for link in &graph.links {
        let (kind, [a, b]) = (graph.kind(link), link.people());
        // For each end and class: the people, the slot, and c.
        let terms = [(a, b), (b, a)].into_iter().flat_map(|(a, b)| {
            let slot = graph.slot(b as u32, link.layer);
            let shares = strangers.shares.row(slot);
            let any: f64 = shares.iter().map(|&share| share * kind.chance(share)).sum();
            (0..k).map(move |class| match design {
                Design::Random => (a, b, slot, class, any),
                _ => (a, b, slot, class, kind.chance(shares[class])),
            })
        });
        let term = |(a, b, _, class, c)| eta[(a, class)] * kind.chance(eta[(b, class)]) / c / 2.0;
        let ratio: f64 = terms.clone().map::<f64, _>(term).sum();
        let density = SMALL + (1.0 - SMALL) * ratio;
        value += density.ln() / graph.links.len() as f64;
        for (a, b, slot, class, c) in terms {
            let (own, theirs) = (eta[(a, class)], kind.chance(eta[(b, class)]));
            let slope = (1.0 - SMALL) / density / c / (2 * graph.links.len()) as f64;
            slopes[(a, class)] += slope * theirs;
            slopes[(b, class)] += slope * own * kind.sign();
            for (other, &share) in strangers.shares.row(slot).iter().enumerate() {
                let of_c = match design {
                    Design::Random => kind.chance(share) + share * kind.sign(),
                    _ => f64::from(other == class) * kind.sign(),
                };
                of_shares[(slot, other)] -= slope * own * theirs / c * of_c;
            }
        }
    }
    for [i, slot] in members {
        let part = 1.0 / strangers.sizes[slot];
        add_short(slopes.row_mut(i), part, of_shares.row(slot));
    }
    (value, slopes)
}
