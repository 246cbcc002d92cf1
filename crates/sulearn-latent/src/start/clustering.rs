//! Classes to start from: clusters in the embedding.

use std::iter::zip;

use rayon::prelude::*;

use super::embedding::{Embedding, smoothed};
use super::k_means::{Clustering, k_means};
use crate::Result;
use crate::linalg::{Matrix, axpy, best, first_greatest, matching, squared_norm};
use crate::model::{Graph, Tiles};
use crate::monitor::Stage;
use crate::options::MOST_CLASSES;
use crate::statistics::{Rng, generator, normal, rename};
use crate::tuning::RUNS;

/// How one start reads the embedding.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Start {
    /// Z is divided by its variances to this power, so ½ whitens it.
    pub(super) whitening: f64,
    /// Whether it keeps two directions more than the K − 1 in which K classes can differ.
    is_wide: bool,
    pub(super) reading: Reading,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Plain,
    /// The links then have the last word, which finds classes that the columns hardly show.
    Linked,
    /// Only the columns in which partners are clearly alike are read, which finds a few among many.
    Selective,
    /// Large clusters then draw in the people near them, which finds classes of unequal sizes.
    Uneven,
}

impl Start {
    const fn new(whitening: f64, is_wide: bool, reading: Reading) -> Self {
        Self {
            whitening,
            is_wide,
            reading,
        }
    }

    pub const LINKED: Self = Self::new(0.25, false, Reading::Linked);
    pub const SELECTIVE: Self = Self::new(0.0, false, Reading::Selective);
    pub const USUAL: [Self; 4] = [
        Self::new(0.5, false, Reading::Plain),
        Self::LINKED,
        Self::new(0.25, true, Reading::Plain),
        Self::new(0.0, true, Reading::Uneven),
    ];
    pub const OF_NETWORKS: [Self; 4] = [
        Self::new(0.0, false, Reading::Uneven),
        Self::new(0.25, false, Reading::Uneven),
        Self::new(0.0, true, Reading::Uneven),
        Self::new(0.25, true, Reading::Uneven),
    ];
}

/// The consensus of many runs, and that of each run of every start, which show how sure it is.
pub(crate) struct Vote {
    pub classes: Vec<u8>,
    pub replicates: Vec<Vec<u8>>,
}

impl Embedding<'_> {
    /// So many `runs` of k-means, each with a class for everyone. Known rows name the classes.
    fn runs(&self, start: Start, k: usize, runs: usize, rng: &mut Rng) -> Vec<Clustering> {
        let directions = if start.is_wide { k + 1 } else { k - 1 };
        let mut points = self.points(start, directions);
        let is_uneven = start.reading == Reading::Uneven && points.columns() > 1;
        if is_uneven || k > 2 && points.columns() > 1 {
            for point in points.each_row_mut() {
                let length = squared_norm(point).sqrt() + 1e-12;
                point.iter_mut().for_each(|x| *x /= length);
            }
        }
        let known = Vec::from_iter(self.people.iter().map(|&i| self.graph.people[i].known));
        // One kind of start begins from the known rows.
        let is_seeded = start.is_wide && start.whitening > 0.0;
        let seeds = if is_seeded { &known[..] } else { &[] };
        let run = |_| {
            let found = k_means(&points, k, seeds, is_uneven, rng);
            let labelled = zip(&found.classes, &known).filter_map(|(&a, &b)| Some((a, b?)));
            let (names, mut classes) = (best_names(labelled, k), vec![0; self.graph.len()]);
            for (&i, class) in zip(&self.people, found.classes) {
                classes[i] = names[class as usize] as u8;
            }
            Clustering { classes, ..found }
        };
        (0..runs).map(run).collect()
    }

    /// Has so many `runs` of each of the `starts` vote. On a real network, no score tells the good runs from the bad.
    pub fn vote(&self, starts: &[Start], k: usize, runs: usize, seed: u64) -> Vote {
        let runs_of = |(number, &start): (usize, &Start)| {
            let runs = self.runs(start, k, runs, &mut generator(seed, "vote", number));
            runs.into_iter().map(|run| run.classes).collect()
        };
        let all: Vec<Vec<Vec<u8>>> = starts.par_iter().enumerate().map(runs_of).collect();
        let classes = consensus(&all.concat(), k);
        let replicate = |at: usize| {
            let mut voters: Vec<_> = all.iter().map(|runs| runs[at].clone()).collect();
            voters.push(classes.clone());
            aligned(&consensus(&voters, k), &classes, k)
        };
        let replicates = (0..runs).map(replicate).collect();
        Vote {
            classes,
            replicates,
        }
    }

    /// The tightest of a few runs.
    pub fn start(&self, start: Start, k: usize, rng: &mut Rng) -> Vec<u8> {
        best(self.runs(start, k, RUNS, rng), |run| -run.cost).classes
    }
}

/// The names for some classes under which they most often equal the labels that they are `paired` with.
fn best_names(paired: impl Iterator<Item = (u8, u8)>, k: usize) -> Vec<usize> {
    let mut counts = Matrix::zeros(k, k);
    paired.for_each(|(class, label)| counts[(class as usize, label as usize)] += 1.0);
    matching(&counts)
}

/// The same `classes`, numbered to be most `like` some others.
fn aligned(classes: &[u8], like: &[u8], k: usize) -> Vec<u8> {
    let names = best_names(zip(classes, like).map(|(&a, &b)| (a, b)), k);
    let mut classes = classes.to_vec();
    rename(&mut classes, &names);
    classes
}

/// Each person's commonest class over several `runs`, which are first numbered like the most typical of them.
fn consensus(runs: &[Vec<u8>], k: usize) -> Vec<u8> {
    let agreement = |one: &&Vec<u8>| {
        let both = runs.iter().flat_map(|run| zip(aligned(run, one, k), *one));
        both.filter(|(a, b)| a == *b).count() as f64
    };
    let vote = |lead: Vec<u8>, _| {
        let runs: Vec<Vec<u8>> = runs.iter().map(|run| aligned(run, &lead, k)).collect();
        let commonest = |i: usize| {
            // The lead breaks ties.
            let mut votes = [0.0; MOST_CLASSES];
            votes[lead[i] as usize] = 0.5;
            runs.iter().for_each(|run| votes[run[i] as usize] += 1.0);
            first_greatest(votes.into_iter().take(k)) as u8
        };
        (0..lead.len()).map(commonest).collect()
    };
    (0..2).fold(best(runs.iter().collect(), agreement).clone(), vote)
}

/// Each person's class by the probabilities `eta` of those around them: the one that stands out most, in its own spread.
pub(crate) fn from_partners(graph: &Graph, eta: &Matrix, stage: &Stage) -> Result<Vec<u8>> {
    let k = eta.columns();
    let shares = eta.combine(&vec![1.0 / graph.len() as f64; graph.len()]);
    let excess = |(eta, share): (&f64, &f64)| ((eta - share) / (share + 1e-9).sqrt()) as f32;
    let excesses = Vec::from_iter(zip(eta.values(), shares.iter().cycle()).map(excess));
    let greatest = |own: &[f32]| first_greatest(own.iter().copied().map(f64::from)) as u8;
    let around = smoothed(graph, &excesses, k, stage)?;
    Ok(around.chunks(k).map(greatest).collect())
}

/// The classes that the links suggest, numbered as the probabilities `eta` best allow.
pub(crate) fn from_links(
    graph: &Graph,
    eta: &Matrix,
    rng: &mut Rng,
    stage: &Stage,
) -> Result<Vec<u8>> {
    let k = eta.columns();
    let noisy = Tiles::new(eta.map(|eta| eta + normal(rng)).values(), graph.len());
    let mut classes = Embedding::new(graph, &noisy, stage)?.start(Start::LINKED, k, rng);
    let mut agreement = Matrix::zeros(k, k);
    for (&class, eta) in zip(&classes, eta.each_row()) {
        axpy(agreement.row_mut(class as usize), 1.0, eta);
    }
    rename(&mut classes, &matching(&agreement));
    Ok(classes)
}

#[test]
fn the_consensus_outvotes_each_runs_slip_however_the_runs_number_their_classes() {
    // Three classes of three. Each run has one person wrong, and its own numbers.
    let runs = [
        vec![1, 0, 0, 1, 1, 1, 2, 2, 2],
        vec![2, 2, 2, 0, 1, 0, 1, 1, 1],
        vec![1, 1, 1, 2, 2, 2, 0, 0, 1],
    ];
    let truth = [0, 0, 0, 1, 1, 1, 2, 2, 2];
    assert_eq!(aligned(&consensus(&runs, 3), &truth, 3), truth);
}
