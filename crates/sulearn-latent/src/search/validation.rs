//! Cross-validation of one model. Each fold of the people is held out of a chain that has a start of its own, so
//! that its links are predicted by a fit that never saw them. With no signal a chain drifts to a split of its own
//! making, so this comes before any result is read.

use rayon::prelude::*;

use super::pilot::Pilot;
use super::starts::Trial;
use crate::linalg::Matrix;
use crate::model::{Graph, Tiles};
use crate::sampler::{Draw, Membership, Worths};
use crate::start::{Embedding, Gains, Strangers};
use crate::statistics::{Rng, generator, mean, normalised, self_normalised, student, wilson};
use crate::tuning::{CHAINS, RELIABLE_ACCURACY, SAME_SPLIT, SIGNAL, SMALL};
use crate::{Agreement, Result};

/// How a chain finds its first classes in an embedding.
pub(super) type Starter<'s> = dyn Fn(&Embedding<'_>, &mut Rng) -> Vec<u8> + Sync + 's;

pub(crate) struct Validation {
    pub k: usize,
    /// The log-likelihood of held-out links over that of unrelated ones: in all, and by the columns alone.
    pub gain: f64,
    pub by_columns: f64,
    /// Everyone's probabilities by their columns, from the fold that held them out.
    pub held_out: Matrix,
    /// The best start's draw of the classes, whose numbers all else here follows; and each fold's draw.
    pub classes: Vec<u8>,
    pub folds: Vec<Draw>,
    /// The starts, if the regression is held to them. Each chain takes one, so the posterior shows how they differ.
    pub held: Vec<Vec<u8>>,
    pub dependence: f64,
    /// Whether another split was found that predicts the links about as well.
    pub has_rival: bool,
}

impl Trial<'_> {
    /// Holds out each fold from a start of the same kind as that of the `lead`.
    pub fn of_lead(self, lead: &Pilot, starter: &Starter, worths: &Worths) -> Result<Validation> {
        let (graph, settings, classes) = (self.graph, self.settings, &lead.last.classes);
        // Classes that only the links support count only if the links fit the model.
        let trusts_links =
            !settings.holds_regression && !graph.is_network() && lead.dependence < SMALL / 2.0;
        // A fold's pilot starts from the classes that `start` finds among the rest.
        let hold_out = |fold: usize, start: &dyn Fn(&Graph, &mut Rng) -> Result<Vec<u8>>| {
            let is_out = |i: usize| graph.fold(i, CHAINS) == fold;
            let parts =
                |all: &Tiles| [false, true].map(|out| all.part(|i| (i % CHAINS == fold) == out));
            let (unlabeled, mut settings) = (settings.unlabeled.map(parts), settings);
            settings.unlabeled = unlabeled.as_ref().map(|[rest, _]| rest);
            let (rest, mut rng) = (graph.without(is_out), generator(self.seed, "fold", fold));
            let mut pilot = Pilot::new(&rest, settings, start(&rest, &mut rng)?, rng)?;

            let people: Vec<usize> = (0..graph.len()).filter(|&i| is_out(i)).collect();
            let by_columns = Gains::of_people(graph, &pilot.eta, &people, worths);
            let by_links = trusts_links.then(|| pilot.by_links(graph, &people, worths));
            let membership = unlabeled.as_ref().map_or(0.0, |[_, out]| {
                let (shares, rho) = (
                    normalised(pilot.eta.column_sums()),
                    pilot.last.arbitrary_share,
                );
                let members = settings.tiles.part(is_out);
                Membership::held_out([&members, out], &pilot.softmax, &shares, rho)
            });
            let (order, likeness) = pilot.match_with(lead);
            pilot.renumber(&order);
            // So that a chain can start from this draw.
            (people.iter()).for_each(|&i| pilot.last.classes[i] = classes[i]);
            Ok(Fold {
                pilot,
                gain: by_links.unwrap_or(by_columns),
                by_columns,
                membership,
                likeness,
            })
        };
        let alone = |rest: &Graph, rng: &mut Rng| {
            Embedding::new(rest, settings.tiles, settings.stage).map(|own| starter(&own, rng))
        };
        let folds = (0..CHAINS).into_par_iter().map(|at| hold_out(at, &alone));
        let mut folds = folds.collect::<Result<Vec<Fold>>>()?;

        // The lead has seen every link, so a fold may follow it only once the signal is shown.
        let mut rivals = 0;
        if total(&folds, |fold| fold.gain).max(total(&folds, |fold| fold.by_columns)) >= SIGNAL {
            let all = folds.par_iter_mut().enumerate();
            let follow = |(at, fold): (usize, &mut Fold)| {
                let own = std::mem::replace(fold, hold_out(at, &|_, _| Ok(classes.clone()))?);
                let is_as_good = own.gain.best() > (1.0 - SMALL) * fold.gain.best();
                Ok(usize::from(is_as_good && mean(own.likeness) < SAME_SPLIT))
            };
            let dissenting = all.filter(|(_, fold)| are_apart(&fold.likeness));
            rivals = dissenting.map(follow).sum::<Result<usize>>()?;
        }
        let by_columns = total(&folds, |fold| fold.by_columns);
        let has_rival = 2 * rivals >= CHAINS;
        // Links that allow several splits say nothing of which is meant.
        let by_links = (!has_rival).then(|| total(&folds, |fold| fold.gain));
        let held_out = |i, class| folds[graph.fold(i, CHAINS)].pilot.eta[(i, class)];
        Ok(Validation {
            k: settings.k,
            gain: by_links.map_or(by_columns, |gain| gain.max(by_columns)),
            by_columns,
            held_out: Matrix::from_fn(graph.len(), settings.k, held_out),
            dependence: lead.dependence,
            classes: lead.last.classes.clone(),
            held: Vec::new(),
            folds: folds.into_iter().map(|fold| fold.pilot.last).collect(),
            has_rival,
        })
    }
}

impl Validation {
    /// Whether the known rows, each held out, leave no doubt that these are their classes.
    pub fn is_borne_out(&self, graph: &Graph) -> bool {
        let (classes, rows) = (self.held_out.argmax(), graph.known().count());
        let agrees = |(i, label): (usize, u8)| f64::from(classes[i] == label as usize);
        let share = mean(graph.known().map(agrees));
        rows > 0 && wilson(share, rows as f64, student(usize::MAX))[0] >= RELIABLE_ACCURACY
    }

    /// How often held-out probabilities `eta` class partners as their link says.
    pub fn agreement(&self, graph: &Graph, eta: &Matrix) -> Agreement {
        let (strangers, classes) = (Strangers::new(graph, eta), eta.argmax());
        let classed = Matrix::from_fn(graph.len(), self.k, |i, c| f64::from(classes[i] == c));
        let classed = Strangers::new(graph, &classed);
        let (mut observed, mut chance, mut excesses) = (0.0, 0.0, Vec::new());
        for link in &graph.links {
            let (kind, [a, b]) = (graph.kind(link), link.people());
            observed += kind.chance(f64::from(classes[a] == classes[b]));
            chance += kind.chance(classed.shares[(graph.slot(link.b, link.layer), classes[a])]);
            excesses.push(strangers.ratio(link, eta) - 1.0);
        }
        let pairs = graph.links.len();
        Agreement {
            pairs,
            observed: observed / pairs as f64,
            chance: chance / pairs as f64,
            z: self_normalised(excesses),
        }
    }

    /// The composite gain of held-out probabilities `eta`.
    pub fn gain_of(&self, graph: &Graph, eta: &Matrix) -> f64 {
        let worths = Worths::new(graph, self.dependence);
        Gains::of_people(graph, eta, &Vec::from_iter(0..graph.len()), &worths).best()
    }
}

struct Fold {
    pilot: Pilot,
    gain: Gains,
    by_columns: Gains,
    membership: f64,
    /// Each class's correlation with the lead's.
    likeness: Vec<f64>,
}

/// The links' gain, with that of the members if the random design does better than the nominated one.
fn total(folds: &[Fold], gains: impl Fn(&Fold) -> Gains) -> f64 {
    let of_links = folds.iter().map(gains).fold(Gains::default(), Gains::plus);
    let of_members: f64 = folds.iter().map(|fold| fold.membership).sum();
    of_links.best() + of_members.max(0.0)
}

/// Whether two splits differ, given each class's correlation between them.
pub(super) fn are_apart(likeness: &[f64]) -> bool {
    likeness.iter().any(|&own| own < SAME_SPLIT)
}
