//! One Markov chain: its state, a sweep through the moves, and what it keeps.

use std::iter::zip;

use super::blocks::{Blocks, Pass, Size};
use super::links::Links;
use super::regression::Regression;
use super::{Degrees, Draw, Offsets, Softmax, Trace, Worths, arbitrary, dependence};
use crate::Result;
use crate::linalg::{Matrix, axpy, ln_each};
use crate::model::{Graph, Kind, Tiles};
use crate::monitor::Stage;
use crate::start::{Gains, calibrated, from_links, from_partners};
use crate::statistics::{Rng, counts, normalised, pick_each};
use crate::tuning::{
    ARBITRARY, CLEAR_SIGNAL, FEW, MANY, PRIOR_LINKS, SMALL, TOP_DEGREE, WRONG_LABELS,
};

/// What the chains of one model share.
#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub tiles: &'a Tiles,
    /// Some of the unlabeled points, if the members may have been drawn apart from them by the random design.
    pub unlabeled: Option<&'a Tiles>,
    pub k: usize,
    /// The precisions that the weights' prior may have for each link. None means that it is learned.
    pub penalties: &'a [f64],
    /// Whether the regression is fitted to the start and then held, as a real network needs.
    pub holds_regression: bool,
    pub stage: &'a Stage,
}

impl<'a> Settings<'a> {
    /// With a free regression, in which unlabeled points have no say.
    pub fn new(tiles: &'a Tiles, k: usize, penalties: &'a [f64], stage: &'a Stage) -> Self {
        Self {
            tiles,
            unlabeled: None,
            k,
            penalties,
            holds_regression: false,
            stage,
        }
    }
}

pub(crate) struct Chain<'a> {
    links: Links<'a>,
    blocks: Blocks,
    /// Absent where η is given.
    regression: Option<(Regression<'a>, Offsets)>,
    /// Whether the regression stays as it settled on the start.
    is_held: bool,
    sweeps: usize,
    eta: Vec<f64>,
    field: Vec<f64>,
    /// The shares that a given η assumes.
    given: Option<Vec<f64>>,
    prior_of_rho: [f64; 2],
    pub trace: Trace,
    rng: Rng,
    stage: &'a Stage,
}

impl<'a> Chain<'a> {
    /// A chain of the whole model, which starts from these `classes`.
    pub fn new(
        graph: &'a Graph,
        settings: Settings<'a>,
        mut classes: Vec<u8>,
        mut rng: Rng,
    ) -> Self {
        join_groups(graph, &mut classes);
        let shares = normalised(counts(&classes, settings.k, 1.0));
        let regression = Regression::new(graph, settings, &classes, &mut rng);
        let mut chain = Self::of(graph, classes, &shares, ARBITRARY, rng, settings.stage);
        let eta = regression.softmax.of_first(settings.tiles, graph.len());
        (chain.eta, chain.is_held) = (eta.into_values(), settings.holds_regression);
        chain.regression = Some((regression, Offsets::new(graph, settings.k)));
        arbitrary::settle(&mut chain.links, ARBITRARY);
        chain
    }

    /// A chain in which `eta` is given, with the `shares` that it assumes. `rho` is what a fit found, if that is known.
    pub fn given(
        graph: &'a Graph,
        eta: &Matrix,
        shares: &[f64],
        rho: Option<f64>,
        mut rng: Rng,
        stage: &'a Stage,
    ) -> Result<Self> {
        let gains = Gains::of_some(graph, eta, MANY);
        // A dense network freezes near its start, so it gets the best that the columns can give.
        let mut classes = if graph.is_network() {
            from_partners(graph, eta, stage)?
        } else if gains.best() < CLEAR_SIGNAL && graph.is_looped() {
            from_links(graph, eta, &mut rng, stage)?
        } else {
            pick_each(eta.values(), eta.columns(), &mut rng)
        };
        join_groups(graph, &mut classes);
        // Where the columns contradict many links, these are not like the fit's.
        let least =
            Some(gains.least_rho()).filter(|&least| graph.links.len() >= FEW && least > SMALL);
        let rho = least.map_or(rho, |least| Some(least.max(rho.unwrap_or(0.0))));
        let [arbitrary, sound] = rho.map_or([0.0; 2], |rho| [rho, 1.0 - rho]);
        let [a, b] = [
            arbitrary * PRIOR_LINKS + ARBITRARY[0],
            sound * PRIOR_LINKS + ARBITRARY[1],
        ];
        let mut chain = Self::of(graph, classes, shares, [a, b], rng, stage);
        // At a lower ρ the chain would freeze before the classes had settled.
        chain.links.set_rho(SMALL.max(a / (a + b)));
        (chain.eta, chain.given) = (eta.values().to_vec(), Some(shares.to_vec()));
        Ok(chain)
    }

    fn of(
        graph: &'a Graph,
        classes: Vec<u8>,
        shares: &[f64],
        prior_of_rho: [f64; 2],
        rng: Rng,
        stage: &'a Stage,
    ) -> Self {
        let found = (graph.has_triangles()).then(|| dependence(graph, &classes, shares.len()));
        let worths = Worths::new(graph, found.unwrap_or(0.0));
        Self {
            links: Links::new(graph, classes, shares, worths),
            blocks: Blocks::default(),
            regression: None,
            is_held: false,
            sweeps: 0,
            eta: Vec::new(),
            field: Vec::new(),
            given: None,
            prior_of_rho,
            trace: Trace::default(),
            rng,
            stage,
        }
    }

    /// Moves the regression to the scale and offsets that the links prefer.
    pub fn calibrate(&mut self) -> Result<()> {
        let Some((Regression { tiles, softmax, .. }, _)) = &self.regression else {
            return Ok(());
        };
        let (softmax, rho) = calibrated(self.links.graph, tiles, softmax.clone());
        self.follow(softmax, rho)
    }

    /// Sets the regression and ρ, and has the classes follow before either moves again.
    pub fn follow(&mut self, softmax: Softmax, rho: f64) -> Result<()> {
        let was_held = self.is_held;
        self.hold(softmax);
        if let Some((regression, _)) = &mut self.regression {
            regression.adopt(&mut self.rng);
        }
        self.links.set_rho(rho.clamp(SMALL * SMALL, 1.0 - SMALL));
        (0..3).try_for_each(|_| self.sweep(true, true))?;
        self.is_held = was_held;
        Ok(())
    }

    /// Sets the regression, which then stays as it is.
    pub fn hold(&mut self, softmax: Softmax) {
        if let Some((regression, _)) = &mut self.regression {
            softmax.probabilities(regression.tiles, &mut self.eta);
            regression.softmax = softmax;
        }
        self.is_held = true;
    }

    /// Sweeps that are not kept, and during which the moves and the dependence adapt.
    pub fn warm_up(&mut self, sweeps: usize) -> Result<()> {
        for sweep in 0..sweeps {
            // Classes drawn one by one make every link look arbitrary, so a given ρ and shares stay until they have settled.
            let is_settling = self.given.is_some() && 2 * sweep < sweeps;
            self.sweep(true, is_settling)?;
            if (sweeps - sweep) % 12 == 4 && !self.is_held {
                self.regression.iter_mut().for_each(|own| own.0.measure());
            }
            // Someone who is classed wrongly fails all their links, which looks like dependence until the classes settle.
            if (sweeps - sweep) % 4 == 1 && (2 * sweep >= sweeps || self.dependence() > 0.0) {
                let links = &self.links;
                self.set_dependence(dependence(links.graph, &links.classes, links.k));
            }
        }
        self.trace = Trace::default();
        Ok(())
    }

    pub fn dependence(&self) -> f64 {
        self.links.worths.dependence
    }

    pub fn set_dependence(&mut self, dependence: f64) {
        if dependence != self.dependence() {
            self.links.worths = Worths::new(self.links.graph, dependence);
            self.links.count();
        }
    }

    /// Sweeps that are kept.
    pub fn run(&mut self, sweeps: usize) -> Result<()> {
        for _ in 0..sweeps {
            self.sweep(false, false)?;
            let mut draw = Draw {
                classes: self.links.classes.clone(),
                arbitrary_share: self.links.arbitrary_share(),
                ..Draw::default()
            };
            if let Some((regression, offsets)) = &self.regression {
                (draw.softmax, draw.scale) = (regression.softmax.clone(), regression.scale);
                draw.offsets = offsets.clone();
            }
            self.trace.draws.push(draw);
        }
        Ok(())
    }

    /// Sets the logarithm of all that bears on each person's class but their links.
    fn redraw_field(&mut self, adapting: bool, is_settling: bool) {
        let (links, eta, field, rng) = (&self.links, &mut self.eta, &mut self.field, &mut self.rng);
        let (graph, k) = (links.graph, links.k);
        if let Some((regression, _)) = self.regression.as_mut().filter(|_| !self.is_held) {
            regression.redraw_design(links.arbitrary_share(), rng);
            regression.redraw(graph, &links.classes, eta, adapting, rng);
        }
        field.clone_from(eta);
        if let Some((_, offsets)) = &mut self.regression {
            self.trace.eta.resize(eta.len(), 0.0);
            axpy(&mut self.trace.eta, 1.0, eta);
            offsets.redraw(graph, &links.classes, field, adapting, rng);
        }
        let counted = if is_settling { &[] } else { &links.classes[..] };
        let by_degree = Degrees::count(graph, counted, k).redraw(self.given.as_deref(), rng);
        for (field, person) in field.chunks_exact_mut(k).zip(&graph.people) {
            let factors = by_degree.row(person.bin as usize);
            zip(&mut *field, factors).for_each(|(own, factor)| *own = *own * factor + 1e-200);
            if let Some(label) = person.known {
                (0..k).for_each(|class| field[class] *= told(label, class, k));
            }
        }
        ln_each(field);
    }

    fn sweep(&mut self, adapting: bool, is_settling: bool) -> Result<()> {
        self.redraw_field(adapting, is_settling);
        self.trace.posterior.resize(self.eta.len(), 0.0);
        self.sweeps += 1;
        let graph = self.links.graph;
        // In a dense graph a cluster is a whole class, so that move is made only now and then.
        let has_clusters =
            graph.links.len() <= TOP_DEGREE * graph.len() || self.sweeps.is_multiple_of(4);
        // A person's own conditional says little where one or two links decide it.
        let passes: &[(Size, [f64; 2])] = match has_clusters {
            false => &[(Size::People, [1.0; 2])],
            true if adapting && !graph.is_sparse() => {
                &[(Size::People, [1.0; 2]), (Size::Clusters, [0.0; 2])]
            }
            true => &[(Size::People, [0.0, 0.5]), (Size::Clusters, [1.0, 0.5])],
        };
        let turns_components = is_settling && has_clusters && self.given.is_some();
        let last = turns_components.then_some((Size::Components, [0.0; 2]));
        for (blocks, parts) in passes.iter().copied().chain(last) {
            let pass = Pass {
                field: &self.field,
                blocks,
                sums: &mut self.trace.posterior,
                parts,
            };
            self.blocks.redraw(&mut self.links, pass, &mut self.rng);
        }
        if !is_settling {
            arbitrary::redraw(&mut self.links, self.prior_of_rho, &mut self.rng);
        }
        self.stage.advance()
    }
}

/// The chance that someone of this `class` is known by this `label`.
pub(crate) fn told(label: u8, class: usize, k: usize) -> f64 {
    (1.0 - WRONG_LABELS) * f64::from(label as usize == class) + WRONG_LABELS / k as f64
}

/// Gives each group the class of its first member.
fn join_groups(graph: &Graph, classes: &mut [u8]) {
    for [first, member] in graph.pairs(Kind::Group) {
        classes[member] = classes[first];
    }
}
