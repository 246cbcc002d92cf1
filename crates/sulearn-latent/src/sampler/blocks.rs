//! The move of the classes: each block of people draws, under its exact conditional, how far to shift its classes.
//!
//! A block is one person or group, or a cluster of Swendsen and Wang (1987) with Higdon's (1998) partial decoupling:
//! a link that holds is bonded with the chance 1 − ρ^ω, and the rest of its factor stays in the conditional.
//! A cyclic shift keeps every link within the block as it was. Clusters move where links are too sure for one
//! person to, and single people move where the graph is so dense that a cluster is a whole class.

use std::iter::zip;
use std::mem::replace;

use rand::RngExt;

use super::links::Links;
use crate::model::{Graph, Kind, Sets};
use crate::options::MOST_CLASSES;
use crate::statistics::{Rng, pick_by, softmax};

const NONE: u32 = u32::MAX;

/// A slot and class that the block touches. Under the shift s, these ends count for the class + s.
#[derive(Clone, Copy)]
struct Entry {
    slot: usize,
    class: usize,
    /// The block's own ends, and those of them that hold within the block.
    ends: f64,
    inside: f64,
}

/// Working space, kept between sweeps.
#[derive(Default)]
pub(super) struct Blocks {
    sets: Sets,
    /// Each person's block, named by its first member, and the next member of that block.
    first: Vec<u32>,
    next: Vec<u32>,
    /// Each slot and class's place among the entries.
    places: Vec<u32>,
    entries: Vec<Entry>,
    /// For each entry and shift: the ends that would hold across the block's border, and J.
    across: Vec<[f64; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Size {
    People,
    Clusters,
    /// Whole components, which puts right one whose classes have settled the wrong way round.
    Components,
}

/// What a pass reads besides the links, and what it adds to.
pub(super) struct Pass<'p> {
    /// The logarithm of all else that bears on each person's class.
    pub field: &'p [f64],
    pub blocks: Size,
    /// Each person's conditional probabilities are added to these, times their part.
    pub sums: &'p mut [f64],
    /// The part of someone with at most two links, and with more. A single person with no part is passed over.
    pub parts: [f64; 2],
}

impl Pass<'_> {
    #[inline(always)]
    fn part(&self, graph: &Graph, i: usize) -> f64 {
        self.parts[usize::from(graph.people[i].degree > 2)]
    }
}

impl Blocks {
    pub fn redraw(&mut self, links: &mut Links<'_>, mut pass: Pass<'_>, rng: &mut Rng) {
        // −ln ρ for the layers that bond. Of more than two classes, a dissimilar pair says too little to need it.
        let strength = |(kind, rho): (&Kind, &f64)| match kind {
            Kind::Similar if pass.blocks == Size::Clusters => -rho.ln(),
            Kind::Dissimilar if pass.blocks == Size::Clusters && links.k == 2 => -rho.ln(),
            _ => 0.0,
        };
        let strengths: Vec<f64> = zip(&links.graph.layers, &links.rho).map(strength).collect();
        self.form(links, pass.blocks, &strengths, rng);
        self.places.resize(links.ends.len(), NONE);
        for first in 0..links.graph.len() {
            let is_single = self.next[first] == NONE && pass.blocks == Size::People;
            match links.k {
                _ if self.first[first] as usize != first => {}
                _ if is_single && pass.part(links.graph, first) == 0.0 => {}
                2 => self.shift::<2>(2, first, links, &strengths, &mut pass, rng),
                3 => self.shift::<3>(3, first, links, &strengths, &mut pass, rng),
                k => self.shift::<MOST_CLASSES>(k, first, links, &strengths, &mut pass, rng),
            }
        }
    }

    fn form(&mut self, links: &Links<'_>, size: Size, strengths: &[f64], rng: &mut Rng) {
        let graph = links.graph;
        self.sets.reset(graph.len());
        if graph.layers.contains(&Kind::Group) || size != Size::People {
            for link in &graph.links {
                let (layer, weight) = (link.layer as usize, links.weight(link));
                let unbonded = || match weight {
                    1.0 => links.rho[layer],
                    _ => (-weight * strengths[layer]).exp(),
                };
                if size == Size::Components
                    || graph.kind(link) == Kind::Group
                    || strengths[layer] > 0.0
                        && links.holds(link)
                        && rng.random::<f64>() > unbonded()
                {
                    self.sets.join(link.a as usize, link.b as usize);
                }
            }
        }
        self.first.clear();
        (self.first).extend((0..graph.len()).map(|i| self.sets.root(i) as u32));
        self.next.clear();
        self.next.resize(graph.len(), NONE);
        for i in (0..graph.len()).rev() {
            if self.first[i] as usize != i {
                self.next[i] = replace(&mut self.next[self.first[i] as usize], i as u32);
            }
        }
    }

    #[inline(always)]
    fn entry(&mut self, slot: usize, class: usize, k: usize) -> usize {
        let place = &mut self.places[slot * k + class];
        if *place == NONE {
            *place = self.entries.len() as u32;
            self.entries.push(Entry {
                slot,
                class,
                ends: 0.0,
                inside: 0.0,
            });
            self.across.extend((0..k).map(|_| [0.0; 2]));
        }
        *place as usize
    }

    /// Redraws the block of `first`. Small numbers of classes `k` get code of their own, with `ROOM` = `k`.
    #[inline(always)]
    fn shift<const ROOM: usize>(
        &mut self,
        k: usize,
        first: usize,
        links: &mut Links<'_>,
        strengths: &[f64],
        pass: &mut Pass<'_>,
        rng: &mut Rng,
    ) {
        let (graph, mut room) = (links.graph, [0.0; ROOM]);
        let gains = &mut room[..k];
        let wrap = |class: usize| if class >= k { class - k } else { class };
        let is_alone = self.next[first] == NONE;
        let mut member = first;
        while member != NONE as usize {
            let class = links.classes[member] as usize;
            let field = &pass.field[member * k..][..k];
            (0..k).for_each(|s| gains[s] += field[wrap(class + s)]);
            let mut last = (u8::MAX, 0);
            for link in graph.links_of(member) {
                let weight = links.weight(&link);
                let theirs = links.classes[link.b as usize] as usize;
                let slot = graph.slot(link.a, link.layer);
                if link.layer != last.0 {
                    last = (link.layer, self.entry(slot, class, k));
                }
                let own = last.1;
                self.entries[own].ends += weight;
                if !is_alone && self.first[link.b as usize] as usize == first {
                    self.entries[own].inside += weight * f64::from(links.holds(&link));
                    continue;
                }
                let meeting = wrap(theirs + k - class);
                let is_dissimilar = graph.kind(&link) == Kind::Dissimilar;
                let far_slot = graph.slot(link.b, link.layer);
                let strength = strengths[link.layer as usize];
                if !is_dissimilar && far_slot == slot {
                    self.across[own * k + meeting][0] += 2.0 * weight;
                    gains[meeting] -= weight * strength;
                    continue;
                }
                for s in (0..k).filter(|&s| (s == meeting) != is_dissimilar) {
                    let far = self.entry(far_slot, wrap(theirs + k - s), k);
                    self.across[own * k + s][0] += weight;
                    self.across[far * k + s][0] += weight;
                    gains[s] -= weight * strength;
                }
            }
            member = self.next[member] as usize;
        }

        // Take the block out of the counts, weigh each way of putting it back, and put it back.
        for (entry, across) in self.entries.iter().zip(self.across.chunks_exact_mut(k)) {
            let at = entry.slot * k + entry.class;
            across[0][1] = links.couplings[at];
            links.couplings[at] =
                links.slots[entry.slot].moved(across[0][1], links.ends[at], -entry.ends);
            links.ends[at] -= entry.ends;
            links.holding[at] -= entry.inside + across[0][0];
        }
        for (entry, across) in self.entries.iter().zip(self.across.chunks_exact_mut(k)) {
            for (s, ([across, with], gain)) in across.iter_mut().zip(&mut *gains).enumerate() {
                let at = entry.slot * k + wrap(entry.class + s);
                if s > 0 {
                    let slot = &links.slots[entry.slot];
                    *with = slot.moved(links.couplings[at], links.ends[at], entry.ends);
                }
                *gain += links.holding[at] * (*with - links.couplings[at])
                    + (entry.inside + *across) * *with;
            }
        }
        softmax(gains);
        // The probabilities lie round a circle, and the state moves about half-way round it. That keeps the conditional
        // as an independent draw does, but stays put less often.
        let turned = gains[0] * rng.random::<f64>() + 0.25 + 0.5 * rng.random::<f64>();
        let s = pick_by(gains, turned - f64::from(turned >= 1.0));
        for (entry, across) in self.entries.iter().zip(self.across.chunks_exact(k)) {
            let at = entry.slot * k + wrap(entry.class + s);
            (links.ends[at], links.couplings[at]) = (links.ends[at] + entry.ends, across[s][1]);
            links.holding[at] += entry.inside + across[s][0];
            self.places[entry.slot * k + entry.class] = NONE;
        }
        self.entries.clear();
        self.across.clear();

        member = first;
        while member != NONE as usize {
            let (class, part) = (links.classes[member] as usize, pass.part(graph, member));
            let sums = &mut pass.sums[member * k..][..k];
            (0..k).for_each(|s| sums[wrap(class + s)] += part * gains[s]);
            links.classes[member] = wrap(class + s) as u8;
            member = self.next[member] as usize;
        }
    }
}
