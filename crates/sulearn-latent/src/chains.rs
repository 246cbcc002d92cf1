//! The chains whose draws are kept.

use rayon::prelude::*;
use sulearn_core::model::Model;

use crate::model::{Study, Tiles};
use crate::sampler::{Chain, Draw, Settings, convergence};
use crate::search::Search;
use crate::statistics::{generator, mean, pick};
use crate::summary::Sampled;
use crate::tuning::{CONVERGED, ENOUGH, MANY, SWEEPS, WARM_UP};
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
            let settings = Settings {
                tiles: &search.tiles,
                ..settings
            };
            let chain = guide.insert(Chain::new(
                &search.graph,
                settings,
                start.classes,
                generator(seed, "guide", number),
            ));
            chain.calibrate(&search.tiles)?;
            chain.warm_up(WARM_UP)?;
            start = last_of(chain, 1)?;
        }
        let mut rng = generator(seed, "chain", number);
        let eta = start.softmax.of_first(settings.tiles, graph.len());
        let mut classes: Vec<u8> = (0..graph.len())
            .map(|i| pick(eta.row(i), &mut rng) as u8)
            .collect();
        for (&i, &class) in search
            .kept
            .iter()
            .zip(validation.held.get(number).unwrap_or(&start.classes))
        {
            classes[i] = class;
        }
        let mut chain = Chain::new(graph, settings, classes, rng);
        if is_part {
            chain.follow(start.softmax, start.arbitrary_share, settings.tiles)?;
        } else if graph.is_sparse() && graph.len() > ENOUGH {
            chain.calibrate(settings.tiles)?;
        }
        Ok(Self { chain, guide })
    }

    fn run(&mut self, sweeps: usize, tiles: &Tiles) -> Result<()> {
        let Some(guide) = &mut self.guide else {
            return self.chain.run(sweeps);
        };
        (0..sweeps).try_for_each(|_| {
            self.chain.hold(last_of(guide, WARM_UP / 3)?.softmax, tiles);
            self.chain.run(1)
        })
    }
}

/// The draw after so many more `sweeps`.
fn last_of(chain: &mut Chain<'_>, sweeps: usize) -> Result<Draw> {
    chain.run(sweeps)?;
    Ok(std::mem::take(&mut chain.trace)
        .draws
        .swap_remove(sweeps - 1))
}

/// Runs a chain from each fold's classes, and runs them on if they do not agree at first.
pub(crate) fn run_chains<M: Model>(
    study: &Study<'_>,
    search: &Search<M>,
    tiles: [Tiles; 2],
    options: &Options,
) -> Result<(Sampled, Convergence)> {
    let graph = &study.graph;
    let k = search.validation.k;
    let count = search.validation.folds.len();
    let is_held = !search.validation.held.is_empty();
    let affordable = (SWEEPS.0 / graph.len()).clamp(SWEEPS.1[0], SWEEPS.1[1]);
    let warm_up = if is_held {
        WARM_UP / 4
    } else {
        WARM_UP.min(affordable * 2 / 3)
    };
    let sweeps = (affordable / if is_held { 2 } else { 1 }).max(options.draws.div_ceil(count));
    let stage = options
        .monitor
        .stage("sampling", count * (warm_up + sweeps));
    let settings = Settings {
        tiles: &tiles[0],
        unlabeled: study.may_be_random(options).then_some(&search.unpaired),
        k,
        penalties: &search.basis.penalties(&options.lambdas),
        holds_regression: is_held,
        stage: &stage,
    };
    let start = |number: usize| {
        let mut run = Run::new(study, search, settings, number, options.seed)?;
        run.chain
            .warm_up(if run.guide.is_some() { 0 } else { warm_up })
            .map(|()| run)
    };
    let mut runs = (0..count)
        .into_par_iter()
        .map(start)
        .collect::<Result<Vec<_>>>()?;
    // All must sample one posterior.
    let dependence = mean(runs.iter().map(|run| run.chain.dependence));
    runs.iter_mut()
        .for_each(|run| run.chain.set_dependence(dependence));
    let most = if graph.len() > MANY {
        2 * sweeps
    } else {
        (3 * sweeps).max(SWEEPS.1[1])
    };
    let found = loop {
        runs.par_iter_mut()
            .try_for_each(|run| run.run(sweeps, &tiles[0]))?;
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
