//! Everyone's class, and the counts on which the links' likelihood depends.
//!
//! A link has the geometric mean of its two ends' factors, ρ + (1 − ρ)·[it holds]/c, to the power of its weight ω.
//! With H the weight of the ends that hold in a slot and class, the log-likelihood is Σ H·J + Σ ω·ln ρ, where
//! J = ½·ln(1 + (1 − ρ)/(ρ·c)). The chance c follows from the class's share of the slot's ends.

use itertools::izip;

use super::Worths;
use crate::model::{Graph, Kind, Link};
use crate::tuning::PRIOR_ENDS;

/// A group's ρ, which is 0 but for the logarithms.
const NEVER: f64 = 1e-30;

pub(super) struct Links<'a> {
    pub graph: &'a Graph,
    pub k: usize,
    pub classes: Vec<u8>,
    pub worths: Worths,
    /// For each layer.
    pub rho: Vec<f64>,
    /// For each slot and class: its ends with the prior's, those that hold, and J.
    pub ends: Vec<f64>,
    pub holding: Vec<f64>,
    pub couplings: Vec<f64>,
    /// For each slot.
    pub slots: Vec<Slot>,
    shares: Vec<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    kind: Kind,
    /// Its ends with the prior's, and that times (1 − ρ)/ρ.
    total: f64,
    odds: f64,
}

impl Slot {
    /// J, for a class with so many `ends`.
    #[inline(always)]
    pub fn coupling(&self, ends: f64) -> f64 {
        0.5 * (1.0 + self.odds / self.strangers(ends).max(1e-9)).ln()
    }

    /// The ends with which a link would hold.
    #[inline(always)]
    fn strangers(&self, ends: f64) -> f64 {
        match self.kind {
            Kind::Dissimilar => self.total - ends,
            _ => ends,
        }
    }

    /// J once the class's `ends` have grown by `more`, given its `coupling` now. A small change needs no logarithm.
    #[inline(always)]
    pub fn moved(&self, coupling: f64, ends: f64, more: f64) -> f64 {
        let (strangers, change) = (self.strangers(ends), self.kind.sign() * more);
        if change.abs() > 0.02 * strangers {
            return self.coupling(ends + more);
        }
        // ½·ln(1 + x) by its series, to within 10⁻⁹.
        let x = -self.odds * change / ((strangers + change) * (strangers + self.odds));
        coupling + x * (0.5 - x * (0.25 - x * (1.0 / 6.0 - x * 0.125)))
    }

    pub fn at(self, rho: f64) -> Self {
        let odds = self.total * (1.0 - rho) / rho;
        Self { odds, ..self }
    }
}

impl<'a> Links<'a> {
    pub fn new(graph: &'a Graph, classes: Vec<u8>, shares: &[f64], worths: Worths) -> Self {
        let mut links = Self {
            graph,
            k: shares.len(),
            classes,
            worths,
            rho: vec![NEVER; graph.layers.len()],
            ends: Vec::new(),
            holding: Vec::new(),
            couplings: Vec::new(),
            slots: Vec::new(),
            shares: shares.to_vec(),
        };
        links.count();
        links
    }

    #[inline(always)]
    pub fn weight(&self, link: &Link) -> f64 {
        match self.graph.kind(link) {
            Kind::Group => 1.0,
            _ => self.worths.of(link),
        }
    }

    #[inline(always)]
    pub fn holds(&self, link: &Link) -> bool {
        let [a, b] = link.people().map(|i| self.classes[i]);
        self.graph.kind(link).holds(a, b)
    }

    /// Counts afresh, as is needed once the worths change.
    pub fn count(&mut self) {
        let (graph, k) = (self.graph, self.k);
        let prior = |share: &f64| share * PRIOR_ENDS / graph.cells as f64;
        let prior: Vec<f64> = self.shares.iter().map(prior).collect();
        (self.ends, self.holding) = (prior.repeat(graph.slots()), vec![0.0; graph.slots() * k]);
        for link in &graph.links {
            let (weight, holds) = (self.weight(link), f64::from(self.holds(link)));
            for i in [link.a, link.b] {
                let at = graph.slot(i, link.layer) * k + self.classes[i as usize] as usize;
                self.ends[at] += weight;
                self.holding[at] += weight * holds;
            }
        }
        let slot = |(ends, &kind): (&[f64], &Kind)| {
            let (total, odds) = (ends.iter().sum(), 0.0);
            Slot { kind, total, odds }
        };
        let kinds = graph.layers.iter().cycle();
        self.slots = self.ends.chunks(k).zip(kinds).map(slot).collect();
        self.couple();
    }

    /// Sets ρ in every layer that can be arbitrary.
    pub fn set_rho(&mut self, rho: f64) {
        self.open_layers().for_each(|layer| self.rho[layer] = rho);
        self.couple();
    }

    /// The layers that can be arbitrary.
    pub fn open_layers(&self) -> impl Iterator<Item = usize> + use<'a> {
        let layers = &self.graph.layers;
        (0..layers.len()).filter(|&layer| layers[layer] != Kind::Group)
    }

    pub fn slots_of(&self, layer: usize) -> impl Iterator<Item = usize> {
        (layer..self.slots.len()).step_by(self.rho.len())
    }

    /// Finds J afresh, as is needed once ρ changes.
    pub fn couple(&mut self) {
        self.couplings.clear();
        let rho = self.rho.iter().cycle();
        for (slot, &rho, ends) in izip!(&mut self.slots, rho, self.ends.chunks(self.k)) {
            *slot = slot.at(rho);
            (self.couplings).extend(ends.iter().map(|&ends| slot.coupling(ends)));
        }
    }

    /// Σ ω over a layer.
    pub fn size(&self, layer: usize) -> f64 {
        let totals = self.slots_of(layer).map(|at| self.slots[at].total);
        (totals.sum::<f64>() - PRIOR_ENDS).max(0.0) / 2.0
    }

    /// The mean of ρ over the links that can be arbitrary.
    pub fn arbitrary_share(&self) -> f64 {
        let (mut total, mut arbitrary) = (1e-9, 0.0);
        for layer in self.open_layers() {
            total += self.size(layer);
            arbitrary += self.size(layer) * self.rho[layer];
        }
        arbitrary / total
    }
}
