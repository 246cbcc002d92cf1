//! A short chain, and what it makes of the links.

use std::iter::zip;

use crate::Result;
use crate::linalg::{Matrix, matching};
use crate::model::Graph;
use crate::sampler::{Chain, Draw, Settings, Softmax, Trace, Worths, told};
use crate::start::{Gains, Strangers};
use crate::statistics::{Rng, greatest, mean, remove_means};
use crate::tuning::{SWEEPS, WARM_UP};

pub(super) struct Pilot {
    /// Everyone's probabilities, with their links and by their columns alone.
    pub posterior: Matrix,
    pub eta: Matrix,
    /// The mean of the regression.
    pub softmax: Softmax,
    pub last: Draw,
    pub dependence: f64,
}

impl Pilot {
    pub fn new(graph: &Graph, settings: Settings<'_>, classes: Vec<u8>, rng: Rng) -> Result<Self> {
        let mut chain = Chain::new(graph, settings, classes, rng);
        // A held regression leaves only the classes to settle.
        let affordable = (SWEEPS.0 / 2 / graph.len()).clamp(WARM_UP / 4, WARM_UP / 2);
        let is_held = settings.holds_regression;
        let sweeps = if is_held { 1 } else { affordable };
        if !is_held && graph.is_sparse() {
            chain.calibrate()?;
        }
        chain.warm_up(sweeps)?;
        chain.run(sweeps)?;
        let traces = std::slice::from_ref(&chain.trace);
        Ok(Self {
            posterior: Trace::mean(traces, settings.k, |trace| &trace.posterior),
            eta: Trace::mean(traces, settings.k, |trace| &trace.eta),
            softmax: Softmax::mean(&Trace::pooled(traces)),
            last: chain.trace.draws.swap_remove(sweeps - 1),
            dependence: chain.dependence(),
        })
    }

    /// The log-likelihood ratio of the links of some `people`. All of a person's links are taken together, and their
    /// partners are classed by their own links too.
    pub fn by_links(&self, graph: &Graph, people: &[usize], worths: &Worths) -> Gains {
        let (strangers, mut gains) = (Strangers::new(graph, &self.posterior), Gains::default());
        let mut joint = vec![0.0; self.eta.columns()];
        for &i in people {
            gains.add(|rho| {
                zip(&mut joint, self.eta.row(i)).for_each(|(joint, eta)| *joint = eta.ln());
                for link in graph.links_of(i) {
                    let ratios = strangers.ratios(&link, self.posterior.row(link.b as usize));
                    for (joint, ratio) in zip(&mut joint, ratios) {
                        *joint += worths.of(&link) * (rho + (1.0 - rho) * ratio).ln();
                    }
                }
                let top = greatest(&joint);
                (top + joint.iter().map(|own| (own - top).exp()).sum::<f64>().ln()) / 2.0
            });
        }
        gains
    }

    /// What a start is chosen by. The links alone favour any split of a sparse graph, and the communities of a dense one.
    pub fn worth(&self, graph: &Graph, worths: &Worths) -> f64 {
        let everyone = Vec::from_iter(0..graph.len());
        Gains::of_people(graph, &self.eta, &everyone, worths).best() + self.by_labels(graph)
    }

    /// The log-likelihood ratio of the known labels, by the columns.
    fn by_labels(&self, graph: &Graph) -> f64 {
        let k = self.eta.columns();
        let term = |i, label, class| self.eta[(i, class)] * told(label, class, k);
        let chance = |i, label| (0..k).map(|class| term(i, label, class)).sum::<f64>();
        let usual = |label| mean(graph.known().map(|(i, _)| chance(i, label)));
        let usual: Vec<f64> = (0..k as u8).map(usual).collect();
        let gain = |(i, label)| (chance(i, label) / usual[label as usize]).ln();
        graph.known().map(gain).sum()
    }

    /// Which of its classes each of `other`'s is, and their correlations.
    pub fn match_with(&self, other: &Self) -> (Vec<usize>, Vec<f64>) {
        let [own, theirs] = [self, other].map(|pilot| {
            let mut centred = pilot.posterior.clone();
            remove_means(&mut centred, |_| 0, 1);
            centred
        });
        let k = own.columns();
        let products = theirs.inner(&own);
        let squares = [theirs.inner(&theirs), own.inner(&own)];
        let correlations = Matrix::from_fn(k, k, |a, b| {
            products[(a, b)] / (squares[0][(a, a)] * squares[1][(b, b)] + 1e-100).sqrt()
        });
        let order = matching(&correlations);
        let found = (0..k).map(|a| correlations[(a, order[a])]).collect();
        (order, found)
    }

    /// Numbers the classes so that class c is the one that was `order[c]`.
    pub fn renumber(&mut self, order: &[usize]) {
        (self.posterior, self.eta) = (self.posterior.select(order), self.eta.select(order));
        self.softmax.renumber(order);
        self.last.renumber(order);
    }
}
