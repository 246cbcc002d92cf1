//! Which starts are tried, and which of them leads.

use rand::RngExt;
use rayon::prelude::*;

use super::pilot::Pilot;
use super::validation::{Validation, are_apart};
use crate::Result;
use crate::linalg::{difference, first_greatest};
use crate::model::{Graph, Tiles};
use crate::sampler::{Settings, Worths, dependence};
use crate::start::{Embedding, Start, Vote};
use crate::statistics::{Rng, generator, mean};
use crate::tuning::{CLEAR_SIGNAL, CLOSE, FEW, RUNS, SAME_SPLIT, SIGNAL, SMALL};

/// One model, on the people who are searched.
#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub graph: &'a Graph,
    pub settings: Settings<'a>,
    pub seed: u64,
}

impl Trial<'_> {
    /// `unpaired` holds some of the people in no pair.
    pub fn validate(self, unpaired: &Tiles) -> Result<Validation> {
        let Settings { tiles, k, .. } = self.settings;
        let embedding = Embedding::new(self.graph, tiles, self.settings.stage)?;
        if let Some(found) = self.of_network(&embedding)? {
            return Ok(found);
        }
        let found = self.of_best_start(&embedding)?;
        if found.gain >= CLEAR_SIGNAL || k > 2 || unpaired.len < FEW {
            return Ok(found);
        }
        // In the random design a small class has few pairs, but it shows in how the unpaired differ from the paired.
        let contrast = difference(&unpaired.mean(), &tiles.mean());
        let starter = |embedding: &Embedding<'_>, _: &mut Rng| embedding.farthest_along(&contrast);
        let lead = self.pilot(embedding.farthest_along(&contrast), "contrast", 0)?;
        let other = self.of_lead(&lead, &starter, &Worths::new(self.graph, found.dependence))?;
        let is_better = other.gain > found.gain.max(0.0) + SIGNAL;
        Ok(if is_better { other } else { found })
    }

    fn pilot(self, classes: Vec<u8>, task: &str, number: usize) -> Result<Pilot> {
        let rng = generator(self.seed, task, number);
        Pilot::new(self.graph, self.settings, classes, rng)
    }

    /// Where partners know and repeat each other, even weighed links would draw the regression on to communities. It is
    /// then held to its start: the consensus of the columns' runs or that of the links', whichever the columns bear out.
    fn of_network(mut self, embedding: &Embedding<'_>) -> Result<Option<Validation>> {
        let (graph, k) = (self.graph, self.settings.k);
        if !graph.has_triangles() {
            return Ok(None);
        }
        let kinds = [&Start::OF_NETWORKS[..], &[Start::LINKED]];
        let votes = kinds.map(|starts| embedding.vote(starts, k, RUNS, self.seed));
        let is_independent = |vote: &Vote| dependence(graph, &vote.classes, k) < SMALL / 2.0;
        if votes.iter().any(is_independent) {
            return Ok(None);
        }
        self.settings.holds_regression = true;
        let pilot = |vote: &Vote| self.pilot(vote.classes.clone(), "pilot", 0);
        let mut pilots = votes.par_iter().map(pilot).collect::<Result<Vec<_>>>()?;
        let worths = Worths::new(graph, pilots[0].dependence);
        // The columns' own split is the likelier to be meant, so that of the links must do clearly better.
        let [of_columns, of_links] = [0, 1].map(|at| pilots[at].worth(graph, &worths).max(0.0));
        let first = usize::from(CLOSE * of_links > of_columns);
        let is_rivalled =
            of_links > CLOSE * of_columns && mean(pilots[1].match_with(&pilots[0]).1) < SAME_SPLIT;

        pilots[first].last.classes.clone_from(&votes[first].classes);
        let starter = |embedding: &Embedding<'_>, rng: &mut Rng| {
            embedding.vote(kinds[first], k, 1, rng.random()).classes
        };
        let mut found = self.of_lead(&pilots[first], &starter, &worths)?;
        found.held.clone_from(&votes[first].replicates);
        found.has_rival |= is_rivalled;
        Ok(Some(found))
    }

    fn of_best_start(self, embedding: &Embedding<'_>) -> Result<Validation> {
        let (graph, k) = (self.graph, self.settings.k);
        let selective = (self.settings.tiles.dim > FEW).then_some(Start::SELECTIVE);
        let starts: Vec<Start> = Start::USUAL.into_iter().chain(selective).collect();
        let pilots = (0..starts.len()).into_par_iter().map(|at| {
            let rng = &mut generator(self.seed, "start", at);
            self.pilot(embedding.start(starts[at], k, rng), "pilot", at)
        });
        let pilots = pilots.collect::<Result<Vec<_>>>()?;
        let worths = Worths::new(graph, mean(pilots.iter().map(|pilot| pilot.dependence)));
        let worth = |pilot: &Pilot| pilot.worth(graph, &worths);
        let first = first_greatest(pilots.par_iter().map(worth).collect::<Vec<_>>());
        let validate = |at: usize| {
            let starter = |own: &Embedding<'_>, rng: &mut Rng| own.start(starts[at], k, rng);
            self.of_lead(&pilots[at], &starter, &worths)
        };
        let mut found = validate(first)?;

        // Two starts can lose on their own links and still be right, so held-out links judge them: the selective one, since
        // many columns fit any split, and that of the links, where they have loops and the columns say little.
        for (at, &start) in starts.iter().enumerate().filter(|(at, _)| *at != first) {
            let links_may_win = graph.is_looped() && found.by_columns < CLEAR_SIGNAL;
            let differs = || are_apart(&pilots[at].match_with(&pilots[first]).1);
            if start == Start::SELECTIVE && (found.gain < CLEAR_SIGNAL || differs())
                || start == Start::LINKED && links_may_win
            {
                let other = validate(at)?;
                if other.gain > found.gain + SIGNAL {
                    found = other;
                }
            }
        }
        Ok(found)
    }
}
