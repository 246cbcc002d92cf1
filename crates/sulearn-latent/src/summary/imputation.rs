//! Everyone's class, in each of the draws that are kept. People in no pair are scored for these draws alone.

use std::iter::zip;

use itertools::iproduct;
use rayon::prelude::*;
use sulearn_core::model::Model;

use super::shift::{Shift, arbitrary_at_random, rates, response};
use crate::linalg::{Matrix, add, axpy, dot, inverse};
use crate::model::{Graph, Kind, Study, Tiles};
use crate::monitor::Stage;
use crate::sampler::{Draw, Trace};
use crate::search::Search;
use crate::statistics::{
    add_short, gather, generator, mean, normalise, pick, pick_each, rename, tilt,
};
use crate::tuning::{CHAINS, ENOUGH, FEW};
use crate::{Options, Posterior, Result};

/// What the chains drew of the linked people.
pub(crate) struct Sampled {
    pub traces: Vec<Trace>,
    /// Of the linked people, and of the others.
    pub tiles: [Tiles; 2],
}

impl Sampled {
    pub fn renumber(&mut self, order: &[usize]) {
        let draws = self.traces.iter_mut().flat_map(|trace| &mut trace.draws);
        draws.for_each(|draw| draw.renumber(order));
    }
}

pub(crate) struct Imputation {
    /// A row for each person.
    pub probabilities: Matrix,
    pub draws: Vec<Vec<u8>>,
    pub arbitrary_share: f64,
    /// The chance that each pair holds, as they were given.
    pairs: Vec<f64>,
}

/// A quarter of the draws, or at least so many, in an order in which any first few are far apart.
fn kept(traces: &[Trace], least: usize) -> Vec<&Draw> {
    let mut sweeps: Vec<usize> = (0..traces[0].draws.len()).collect();
    sweeps.sort_by_key(|sweep| sweep.reverse_bits());
    let count = sweeps.len().min(ENOUGH / FEW * 2).max(least).max(FEW);
    let all = iproduct!(sweeps.into_iter().rev(), traces).take(count);
    all.map(|(sweep, trace)| &trace.draws[sweep]).collect()
}

impl Imputation {
    /// Where nothing can be said of anyone, each has the `shares`.
    pub fn flat(study: &Study<'_>, shares: &[f64], options: &Options) -> Self {
        let draw = |number| {
            let rng = &mut generator(options.seed, "imputation", number);
            study.rows.iter().map(|_| pick(shares, rng) as u8).collect()
        };
        let probabilities = Matrix::from_fn(study.rows.len(), shares.len(), |_, c| shares[c]);
        let pairs = pairs(study, &[], &probabilities);
        Self {
            probabilities,
            draws: (0..options.draws.max(FEW)).map(draw).collect(),
            arbitrary_share: 1.0,
            pairs,
        }
    }

    /// Of the linked people alone.
    pub fn of_linked(study: &Study<'_>, traces: &[Trace], k: usize, options: &Options) -> Self {
        let (all, kept) = (Trace::pooled(traces), kept(traces, options.draws));
        let probabilities = Trace::mean(traces, k, |trace| &trace.posterior);
        Self {
            draws: kept.iter().map(|draw| draw.classes.clone()).collect(),
            arbitrary_share: mean(all.iter().map(|draw| draw.arbitrary_share)),
            pairs: pairs(study, &all, &probabilities),
            probabilities,
        }
    }

    /// Adds the others, of whom `eta(number)` gives the probabilities in that draw.
    pub fn extend(
        mut self,
        seed: u64,
        eta: impl Fn(usize) -> Result<Vec<f64>> + Sync,
    ) -> Result<Self> {
        let (k, count) = (self.probabilities.columns(), self.draws.len());
        let size = count.div_ceil(CHAINS);
        // In fixed batches, so that the sums do not depend on the threads.
        let of_batch = |(batch, draws): (usize, &mut [Vec<u8>])| {
            let mut sum = Vec::new();
            for (number, draw) in (batch * size..).zip(draws) {
                let (eta, rng) = (eta(number)?, &mut generator(seed, "imputation", number));
                draw.extend(pick_each(&eta, k, rng));
                sum.resize(eta.len(), 0.0);
                axpy(&mut sum, 1.0 / count as f64, &eta);
            }
            Ok(sum)
        };
        let batches = self.draws.par_chunks_mut(size).enumerate().map(of_batch);
        let batches = batches.collect::<Result<Vec<_>>>()?;
        let mut all = self.probabilities.into_values();
        all.extend(batches.into_iter().reduce(add).unwrap_or_default());
        self.probabilities = Matrix::new(all.len() / k, k, all);
        Ok(self)
    }

    /// Of everyone. If the unpaired `may_be_selected` by their columns, half of the draws shift nothing.
    pub fn new<M: Model>(
        study: &Study<'_>,
        search: &Search<M>,
        sampled: &Sampled,
        may_be_selected: bool,
        options: &Options,
        stage: &Stage,
    ) -> Result<Self> {
        let (graph, k) = (&study.graph, search.validation.k);
        let [linked, others] = &sampled.tiles;
        let draws = kept(&sampled.traces, options.draws);
        let weights = study.weights_of_unpaired();
        Self::of_linked(study, &sampled.traces, k, options).extend(options.seed, |number| {
            if others.len == 0 {
                return Ok(Vec::new());
            }
            let (draw, rng) = (draws[number], &mut generator(options.seed, "shift", number));
            let eta = |tiles: &Tiles, from: usize, people: usize| {
                let mut eta = vec![0.0; people * k];
                draw.softmax.probabilities(tiles, &mut eta);
                draw.offsets.apply(graph, from, &mut eta);
                Matrix::new(people, k, eta)
            };
            let paired = eta(linked, 0, linked.len.min(others.len.max(ENOUGH)));
            let unpaired = eta(others, graph.len(), others.len);
            let response = if study.may_be_random(options) {
                response(&paired, &draw.classes[..paired.rows()])
            } else {
                let some = paired.rows().min(search.kept.len());
                let mut eta = search.validation.held_out.values()[..some * k].to_vec();
                draw.offsets.apply(&search.graph, 0, &mut eta);
                let classes = gather(&draw.classes, &search.kept[..some]);
                response(&Matrix::new(some, k, eta), &classes)
            };
            let shift = Shift::new(study, draw, (&paired, response), (&unpaired, &weights));
            let odds = shift.draw(options.design, rng);
            let mut eta = unpaired.into_values();
            if !may_be_selected || (number / CHAINS).is_multiple_of(2) {
                eta.chunks_exact_mut(k).for_each(|eta| tilt(eta, &odds));
            }
            stage.poll().map(|()| eta)
        })
    }

    /// The log-likelihood ratio of the random design to the nominated one, in which all classes are paired alike; and
    /// the share of arbitrary links under the random design. `shares` are the population's.
    pub fn for_random_design(&self, graph: &Graph, shares: &[f64]) -> (f64, f64) {
        let mut ends = vec![0.0; shares.len()];
        for i in graph.pairs(Kind::Similar).flatten() {
            add_short(&mut ends, 1.0, self.probabilities.row(i));
        }
        let (links, found) = (normalise(&mut ends) / 2.0, self.arbitrary_share);
        if links == 0.0 {
            return (0.0, found);
        }
        let mut logs = rates(found, &ends, shares);
        logs.iter_mut().for_each(|own| *own = own.max(1e-100).ln());
        let arbitrary = arbitrary_at_random(found, &ends, shares);
        (links * dot(&ends, &logs), arbitrary)
    }

    /// Numbers the classes so that class c is the one that was `order[c]`.
    pub fn renumber(&mut self, order: &[usize]) {
        self.probabilities = self.probabilities.select(order);
        let names = inverse(order);
        self.draws.iter_mut().for_each(|draw| rename(draw, &names));
    }

    /// The same by row.
    pub fn posterior(&self, study: &Study<'_>) -> Posterior {
        let rows = &study.person_of[..study.sample.unlabeled.len()];
        let probabilities = rows.iter().flat_map(|&i| self.probabilities.row(i));
        let draws = self.draws.par_iter().map(|draw| gather(draw, rows));
        Posterior {
            probabilities: probabilities.map(|p| p.min(1.0)).collect(),
            draws: draws.collect(),
            pairs: self.pairs.clone(),
            arbitrary_share: self.arbitrary_share,
        }
    }
}

/// The share of the `draws` in which each pair holds. The product of the marginal `probabilities` counts as one more,
/// which ranks the pairs that held in all.
fn pairs(study: &Study<'_>, draws: &[&Draw], probabilities: &Matrix) -> Vec<f64> {
    let count = draws.len();
    let of_person = |i| draws.iter().map(move |draw| draw.classes[i]);
    let by_person: Vec<u8> = (0..study.graph.len()).flat_map(of_person).collect();
    let chance = |(pair, kind): &([usize; 2], Kind)| {
        let [a, b] = pair.map(|point| study.person_of[point]);
        if a == b {
            return kind.chance(1.0);
        }
        let both = zip(&by_person[a * count..][..count], &by_person[b * count..]);
        let same: u32 = both.map(|(a, b)| u32::from(a == b)).sum();
        let same = f64::from(same) + dot(probabilities.row(a), probabilities.row(b));
        kind.chance(same / (count + 1) as f64).clamp(0.0, 1.0)
    };
    study.pairs.par_iter().map(chance).collect()
}
