//! Cross-validation of one model. Each fold of the people is held out of a chain that has a start of its own, so
//! that its links are predicted by a fit that never saw them. With no signal a chain drifts to a split of its own
//! making, so this comes before any result is read.

use rayon::prelude::*;

use super::pilot::Pilot;
use crate::linalg::{Matrix, first_greatest};
use crate::model::Graph;
use crate::sampler::{Draw, Membership, Settings, Worths};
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

impl Validation {
    /// Holds out each fold from a start of the same kind as that of the `lead`.
    pub(super) fn of_lead(
        graph: &Graph,
        settings: Settings<'_>,
        (lead, starter): (&Pilot, &Starter<'_>),
        worths: &Worths,
        seed: u64,
    ) -> Result<Self> {
        let (k, classes) = (settings.k, &lead.last.classes);
        // Classes that only the links support count only if the links fit the model.
        let trusts_links =
            !settings.holds_regression && !graph.is_network() && lead.dependence < SMALL / 2.0;
        // A fold's pilot starts from the classes that `start` finds among the rest.
        let hold_out = |fold: usize, start: &dyn Fn(&Graph, &mut Rng) -> Result<Vec<u8>>| {
            let is_out = |i: usize| graph.fold(i, CHAINS) == fold;
            let unlabeled = settings
                .unlabeled
                .map(|all| [false, true].map(|out| all.part(|i| (i % CHAINS == fold) == out)));
            let settings = Settings {
                unlabeled: unlabeled.as_ref().map(|[rest, _]| rest),
                ..settings
            };
            let (rest, mut rng) = (graph.without(is_out), generator(seed, "fold", fold));
            let mut pilot = Pilot::new(&rest, settings, start(&rest, &mut rng)?, rng)?;

            let people = (0..graph.len()).filter(|&i| is_out(i));
            let by_columns = pilot.by_columns(graph, people.clone(), worths);
            let gain = if trusts_links {
                pilot.by_links(graph, people.clone(), worths)
            } else {
                by_columns
            };
            let membership = unlabeled.as_ref().map_or(0.0, |[_, out]| {
                let shares = normalised(pilot.eta.combine(&vec![1.0; graph.len()]));
                Membership::held_out(
                    [&settings.tiles.part(is_out), out],
                    &pilot.softmax,
                    &shares,
                    pilot.last.arbitrary_share,
                )
            });
            let (order, likeness) = pilot.match_with(lead);
            pilot.renumber(&order);
            // So that a chain can start from this draw.
            people.for_each(|i| pilot.last.classes[i] = classes[i]);
            Ok(Fold {
                pilot,
                gain,
                by_columns,
                membership,
                likeness,
            })
        };
        let alone = |rest: &Graph, rng: &mut Rng| {
            Ok(starter(
                &Embedding::new(rest, settings.tiles, settings.stage)?,
                rng,
            ))
        };
        let mut folds = (0..CHAINS)
            .into_par_iter()
            .map(|fold| hold_out(fold, &alone))
            .collect::<Result<Vec<Fold>>>()?;

        // The lead has seen every link, so a fold may follow it only once the signal is shown.
        let mut rivals = 0;
        if total(&folds, |fold| fold.gain).max(total(&folds, |fold| fold.by_columns)) >= SIGNAL {
            let dissenting = folds
                .par_iter_mut()
                .enumerate()
                .filter(|(_, fold)| fold.likeness.iter().any(|&own| own < SAME_SPLIT));
            let follow = |(at, fold): (usize, &mut Fold)| {
                let own = std::mem::replace(fold, hold_out(at, &|_, _| Ok(classes.clone()))?);
                Ok(usize::from(
                    mean(own.likeness) < SAME_SPLIT
                        && own.gain.best() > (1.0 - SMALL) * fold.gain.best(),
                ))
            };
            rivals = dissenting.map(follow).sum::<Result<usize>>()?;
        }
        let by_columns = total(&folds, |fold| fold.by_columns);
        let has_rival = 2 * rivals >= CHAINS;
        Ok(Self {
            k,
            // Links that allow several splits say nothing of which is meant.
            gain: if has_rival {
                by_columns
            } else {
                by_columns.max(total(&folds, |fold| fold.gain))
            },
            by_columns,
            held_out: Matrix::from_fn(graph.len(), k, |i, class| {
                folds[graph.fold(i, CHAINS)].pilot.eta[(i, class)]
            }),
            dependence: lead.dependence,
            classes: lead.last.classes.clone(),
            held: Vec::new(),
            folds: folds.into_iter().map(|fold| fold.pilot.last).collect(),
            has_rival,
        })
    }

    /// Numbers the held-out classes so that class c is the one that was `order[c]`.
    pub fn renumber(&mut self, order: &[usize]) {
        self.held_out = Matrix::from_fn(self.held_out.rows(), self.k, |i, class| {
            self.held_out[(i, order[class])]
        });
    }

    /// Whether the known rows, each held out, leave no doubt that these are their classes.
    pub fn is_borne_out(&self, graph: &Graph) -> bool {
        let known = graph
            .people
            .iter()
            .enumerate()
            .filter_map(|(i, person)| Some((i, person.known?)));
        let agree: Vec<f64> = known
            .map(|(i, label)| f64::from(likeliest(&self.held_out, i) == label as usize))
            .collect();
        !agree.is_empty()
            && wilson(
                mean(agree.iter().copied()),
                agree.len() as f64,
                student(usize::MAX),
            )[0] >= RELIABLE_ACCURACY
    }

    /// How often held-out probabilities `eta` class partners as their link says.
    pub fn agreement(&self, graph: &Graph, eta: &Matrix) -> Agreement {
        let strangers = Strangers::new(graph, eta);
        let classes: Vec<usize> = (0..graph.len()).map(|i| likeliest(eta, i)).collect();
        let classed = Strangers::new(
            graph,
            &Matrix::from_fn(graph.len(), self.k, |i, class| {
                f64::from(classes[i] == class)
            }),
        );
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
            z: self_normalised(excesses.into_iter()),
        }
    }

    /// The composite gain of held-out probabilities `eta`.
    pub fn gain_of(&self, graph: &Graph, eta: &Matrix) -> f64 {
        Gains::of_people(
            graph,
            eta,
            0..graph.len(),
            &Worths::new(graph, self.dependence),
        )
        .best()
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

fn likeliest(probabilities: &Matrix, i: usize) -> usize {
    first_greatest(probabilities.row(i).iter().copied())
}
