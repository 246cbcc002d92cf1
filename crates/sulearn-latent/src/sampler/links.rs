//! Everyone's class, and the counts on which the links' likelihood depends.
//!
//! A link has the geometric mean of its two ends' factors, ρ + (1 − ρ)·[it holds]/c, to the power of its weight ω.
//! With H the weight of the ends that hold in a slot and class, the log-likelihood is Σ H·J + Σ ω·ln ρ, where
//! J = ½·ln(1 + (1 − ρ)/(ρ·c)). The chance c follows from the class's share of the slot's ends.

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
    pub layer: usize,
    kind: Kind,
    /// Its ends with the prior's, and that times (1 − ρ)/ρ.
    total: f64,
    odds: f64,
}

impl Slot {
    /// J, for a class with so many `ends`.
    #[inline(always)]
    pub fn coupling(&self, ends: f64) -> f64 {
        let strangers = if self.kind == Kind::Dissimilar {
            self.total - ends
        } else {
            ends
        };
        0.5 * (1.0 + self.odds / strangers.max(1e-9)).ln()
    }

    /// J once the class's `ends` have grown by `more`, given its `coupling` now. A small change needs no logarithm.
    #[inline(always)]
    pub fn moved(&self, coupling: f64, ends: f64, more: f64) -> f64 {
        let (strangers, change) = if self.kind == Kind::Dissimilar {
            (self.total - ends, -more)
        } else {
            (ends, more)
        };
        if change.abs() > 0.02 * strangers {
            return self.coupling(ends + more);
        }
        // ½·ln(1 + x) by its series, to within 10⁻⁹.
        let x = -self.odds * change / ((strangers + change) * (strangers + self.odds));
        coupling + x * (0.5 - x * (0.25 - x * (1.0 / 6.0 - x * 0.125)))
    }

    pub fn at(self, rho: f64) -> Self {
        Self {
            odds: self.total * (1.0 - rho) / rho,
            ..self
        }
    }
}

impl<'a> Links<'a> {
    pub fn new(graph: &'a Graph, classes: Vec<u8>, shares: &[f64], worths: Worths) -> Self {
        let rho = vec![NEVER; graph.layers.len()];
        let (ends, holding, couplings, slots) = Default::default();
        let (k, shares) = (shares.len(), shares.to_vec());
        let mut links = Self {
            graph,
            k,
            classes,
            worths,
            rho,
            ends,
            holding,
            couplings,
            slots,
            shares,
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
        self.graph
            .kind(link)
            .holds(self.classes[link.a as usize], self.classes[link.b as usize])
    }

    /// Counts afresh, as is needed once the worths change.
    pub fn count(&mut self) {
        let (graph, k) = (self.graph, self.k);
        let prior: Vec<f64> = self
            .shares
            .iter()
            .map(|share| share * PRIOR_ENDS / graph.cells as f64)
            .collect();
        (self.ends, self.holding) = (prior.repeat(graph.slots()), vec![0.0; graph.slots() * k]);
        for link in &graph.links {
            let (weight, holds) = (self.weight(link), f64::from(self.holds(link)));
            for i in [link.a, link.b] {
                let at = graph.slot(i, link.layer) * k + self.classes[i as usize] as usize;
                self.ends[at] += weight;
                self.holding[at] += weight * holds;
            }
        }
        let slot = |(at, ends): (usize, &[f64])| {
            let layer = at % graph.layers.len();
            Slot {
                layer,
                kind: graph.layers[layer],
                total: ends.iter().sum(),
                odds: 0.0,
            }
        };
        self.slots = self.ends.chunks(k).enumerate().map(slot).collect();
        self.couple();
    }

    /// Sets ρ in every layer that can be arbitrary.
    pub fn set_rho(&mut self, rho: f64) {
        self.rho = self
            .graph
            .layers
            .iter()
            .map(|&kind| if kind == Kind::Group { NEVER } else { rho })
            .collect();
        self.couple();
    }

    /// Finds J afresh, as is needed once ρ changes.
    pub fn couple(&mut self) {
        self.slots
            .iter_mut()
            .for_each(|slot| *slot = slot.at(self.rho[slot.layer]));
        let slots = self.slots.iter().zip(self.ends.chunks(self.k));
        self.couplings = slots
            .flat_map(|(slot, ends)| ends.iter().map(|&ends| slot.coupling(ends)))
            .collect();
    }

    /// Σ ω over a layer.
    pub fn size(&self, layer: usize) -> f64 {
        let own = self.slots.iter().filter(|slot| slot.layer == layer);
        (own.map(|slot| slot.total).sum::<f64>() - PRIOR_ENDS).max(0.0) / 2.0
    }

    /// The mean of ρ over the links that can be arbitrary.
    pub fn arbitrary_share(&self) -> f64 {
        let layers = (0..self.rho.len()).filter(|&layer| self.graph.layers[layer] != Kind::Group);
        let sizes = layers.map(|layer| (self.size(layer), self.rho[layer]));
        let (total, arbitrary) = sizes.fold((1e-9, 0.0), |(total, sum), (size, rho)| {
            (total + size, sum + size * rho)
        });
        arbitrary / total
    }
}
