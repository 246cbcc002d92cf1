//! Which starts are tried, and which of them leads.

use rand::RngExt;
use rayon::prelude::*;

use super::pilot::Pilot;
use super::validation::Validation;
use crate::Result;
use crate::linalg::{difference, first_greatest};
use crate::model::{Graph, Tiles};
use crate::sampler::{Settings, Worths, dependence};
use crate::start::{Embedding, Start, Vote};
use crate::statistics::{Rng, generator, mean};
use crate::tuning::{CLEAR_SIGNAL, CLOSE, FEW, RUNS, SAME_SPLIT, SIGNAL, SMALL};

impl Validation {
    /// `unpaired` holds some of the people in no pair.
    pub fn new(graph: &Graph, settings: Settings<'_>, unpaired: &Tiles, seed: u64) -> Result<Self> {
        let embedding = Embedding::new(graph, settings.tiles, settings.stage)?;
        if let Some(found) = Self::of_network(graph, &embedding, settings, seed)? {
            return Ok(found);
        }
        let found = Self::of_best_start(graph, &embedding, settings, seed)?;
        if found.gain >= CLEAR_SIGNAL || settings.k > 2 || unpaired.len < FEW {
            return Ok(found);
        }
        // In the random design a small class has few pairs, but it shows in how the unpaired differ from the paired.
        let contrast = difference(&unpaired.mean(), &settings.tiles.mean());
        let starter = |embedding: &Embedding<'_>, _: &mut Rng| embedding.farthest_along(&contrast);
        let lead = Pilot::new(
            graph,
            settings,
            embedding.farthest_along(&contrast),
            generator(seed, "contrast", 0),
        )?;
        let other = Self::of_lead(
            graph,
            settings,
            (&lead, &starter),
            &Worths::new(graph, found.dependence),
            seed,
        )?;
        Ok(if other.gain > found.gain.max(0.0) + SIGNAL {
            other
        } else {
            found
        })
    }

    /// Where partners know and repeat each other, even weighed links would draw the regression on to communities. It is
    /// then held to its start: the consensus of the columns' runs or that of the links', whichever the columns bear out.
    fn of_network(
        graph: &Graph,
        embedding: &Embedding<'_>,
        settings: Settings<'_>,
        seed: u64,
    ) -> Result<Option<Self>> {
        let (k, kinds) = (settings.k, [&Start::OF_NETWORKS[..], &[Start::LINKED]]);
        if !graph.has_triangles() {
            return Ok(None);
        }
        let votes = kinds.map(|starts| embedding.vote(starts, k, RUNS, seed));
        if votes
            .iter()
            .any(|vote| dependence(graph, &vote.classes, k) < SMALL / 2.0)
        {
            return Ok(None);
        }
        let settings = Settings {
            holds_regression: true,
            ..settings
        };
        let pilot = |vote: &Vote| {
            Pilot::new(
                graph,
                settings,
                vote.classes.clone(),
                generator(seed, "pilot", 0),
            )
        };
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
        let found = Self::of_lead(graph, settings, (&pilots[first], &starter), &worths, seed)?;
        Ok(Some(Self {
            held: votes[first].replicates.clone(),
            has_rival: found.has_rival || is_rivalled,
            ..found
        }))
    }

    fn of_best_start(
        graph: &Graph,
        embedding: &Embedding<'_>,
        settings: Settings<'_>,
        seed: u64,
    ) -> Result<Self> {
        let selective = (settings.tiles.dim > FEW).then_some(Start::SELECTIVE);
        let starts: Vec<Start> = Start::USUAL.into_iter().chain(selective).collect();
        let pilot = |(number, &start): (usize, &Start)| {
            let classes = embedding.start(start, settings.k, &mut generator(seed, "start", number));
            Pilot::new(graph, settings, classes, generator(seed, "pilot", number))
        };
        let pilots = starts
            .par_iter()
            .enumerate()
            .map(pilot)
            .collect::<Result<Vec<_>>>()?;
        let worths = Worths::new(graph, mean(pilots.iter().map(|pilot| pilot.dependence)));
        let worth = |pilot: &Pilot| pilot.worth(graph, &worths);
        let first = first_greatest(pilots.par_iter().map(worth).collect::<Vec<_>>());
        let validate = |at: usize| {
            let starter = |embedding: &Embedding<'_>, rng: &mut Rng| {
                embedding.start(starts[at], settings.k, rng)
            };
            Self::of_lead(graph, settings, (&pilots[at], &starter), &worths, seed)
        };
        let mut found = validate(first)?;

        // Two starts can lose on their own links and still be right, so held-out links judge them: the selective one, since
        // many columns fit any split, and that of the links, where they have loops and the columns say little.
        for (at, &start) in starts.iter().enumerate().filter(|(at, _)| *at != first) {
            let links_may_win = graph.is_looped() && found.by_columns < CLEAR_SIGNAL;
            let agrees = || {
                pilots[at]
                    .match_with(&pilots[first])
                    .1
                    .iter()
                    .all(|&own| own >= SAME_SPLIT)
            };
            if start == Start::SELECTIVE && (found.gain < CLEAR_SIGNAL || !agrees())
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
