//! The chains whose draws are kept.

use std::iter::zip;

use rayon::prelude::*;
use sulearn_core::model::Model;

use crate::model::{Study, Tiles};
use crate::sampler::{Chain, Draw, Settings, convergence};
use crate::search::Search;
use crate::statistics::{generator, mean, pick_each};
use crate::summary::Sampled;
use crate::tuning::{CHAINS, CONVERGED, ENOUGH, MANY, SWEEPS, WARM_UP};
use crate::{Convergence, Options, Result};

/// A chain of all the linked people.
///
/// In a sparse graph the regression needs more sweeps than a large one can afford. A `guide` then samples it on the
/// part that was searched, and everyone's classes follow each few of its draws.
struct Run<'a> {
    chain: Chain<'a>,
    guide: Option<Chain<'a>>,
}

impl<'a> Run<'a> {
    /// Starts from the classes of the fold with this `number`.
    fn new<M>(
        study: &'a Study<'_>,
        search: &'a Search<M>,
        settings: Settings<'a>,
        number: usize,
        seed: u64,
    ) -> Result<Self> {
        let (graph, validation) = (&study.graph, &search.validation);
        let is_part = search.kept.len() < graph.len();
        let (mut start, mut guide) = (validation.folds[number].clone(), None);
        if is_part && graph.is_sparse() {
            let (tiles, rng) = (&search.tiles, generator(seed, "guide", number));
            let settings = Settings { tiles, ..settings };
            let chain = guide.insert(Chain::new(&search.graph, settings, start.classes, rng));
            chain.calibrate()?;
            chain.warm_up(WARM_UP)?;
            start = last_of(chain, 1)?;
        }
        let mut rng = generator(seed, "chain", number);
        let eta = start.softmax.of_first(settings.tiles, graph.len());
        let mut classes = pick_each(eta.values(), settings.k, &mut rng);
        let searched = validation.held.get(number).unwrap_or(&start.classes);
        zip(&search.kept, searched).for_each(|(&i, &class)| classes[i] = class);
        let mut chain = Chain::new(graph, settings, classes, rng);
        if is_part {
            chain.follow(start.softmax, start.arbitrary_share)?;
        } else if graph.is_sparse() && graph.len() > ENOUGH {
            chain.calibrate()?;
        }
        Ok(Self { chain, guide })
    }

    fn run(&mut self, sweeps: usize) -> Result<()> {
        let Some(guide) = &mut self.guide else {
            return self.chain.run(sweeps);
        };
        (0..sweeps).try_for_each(|_| {
            self.chain.hold(last_of(guide, WARM_UP / 3)?.softmax);
            self.chain.run(1)
        })
    }
}

/// The draw after so many more `sweeps`.
fn last_of(chain: &mut Chain<'_>, sweeps: usize) -> Result<Draw> {
    chain.run(sweeps)?;
    let mut trace = std::mem::take(&mut chain.trace);
    Ok(trace.draws.swap_remove(sweeps - 1))
}

/// Runs a chain from each fold's classes, and runs them on if they do not agree at first.
pub(crate) fn run_chains<M: Model>(
    study: &Study<'_>,
    search: &Search<M>,
    tiles: [Tiles; 2],
    options: &Options,
) -> Result<(Sampled, Convergence)> {
    let (people, k) = (study.graph.len(), search.validation.k);
    let is_held = !search.validation.held.is_empty();
    let affordable = (SWEEPS.0 / people).clamp(SWEEPS.1[0], SWEEPS.1[1]);
    let (warm_up, sweeps) = match is_held {
        true => (WARM_UP / 4, affordable / 2),
        false => (WARM_UP.min(affordable * 2 / 3), affordable),
    };
    let sweeps = sweeps.max(options.draws.div_ceil(CHAINS));
    let stage = (options.monitor).stage("sampling", CHAINS * (warm_up + sweeps));
    let penalties = search.basis.penalties(&options.lambdas);
    let mut settings = Settings::new(&tiles[0], k, &penalties, &stage);
    settings.unlabeled = study.may_be_random(options).then_some(&search.unpaired);
    settings.holds_regression = is_held;
    let runs = (0..CHAINS).into_par_iter().map(|number| {
        let mut run = Run::new(study, search, settings, number, options.seed)?;
        let sweeps = if run.guide.is_some() { 0 } else { warm_up };
        run.chain.warm_up(sweeps).map(|()| run)
    });
    let mut runs = runs.collect::<Result<Vec<_>>>()?;
    // All must sample one posterior.
    let dependence = mean(runs.iter().map(|run| run.chain.dependence()));
    (runs.iter_mut()).for_each(|run| run.chain.set_dependence(dependence));
    let most = match people {
        ..=MANY => (3 * sweeps).max(SWEEPS.1[1]),
        _ => 2 * sweeps,
    };
    let found = loop {
        runs.par_iter_mut().try_for_each(|run| run.run(sweeps))?;
        let traces: Vec<_> = runs.iter().map(|run| &run.chain.trace).collect();
        let found = convergence(&traces, k);
        // Held chains differ by their starts, which no sweeps would mend.
        if found.rhat <= CONVERGED || is_held || traces[0].draws.len() >= most {
            break found;
        }
    };
    let traces = runs.into_iter().map(|run| run.chain.trace).collect();
    Ok((Sampled { traces, tiles }, found))
}
