//! Classes to start from: clusters in the embedding.

use rayon::prelude::*;

use super::embedding::{Embedding, smoothed};
use super::k_means::{Clustering, k_means};
use crate::Result;
use crate::linalg::{Matrix, axpy, best, first_greatest, matching, squared_norm};
use crate::model::{Graph, Tiles};
use crate::monitor::Stage;
use crate::options::MOST_CLASSES;
use crate::statistics::{Rng, generator, normal};
use crate::tuning::RUNS;

/// How one start reads the embedding.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Start {
    /// Z is divided by its variances to this power, so ½ whitens it.
    pub(super) whitening: f64,
    /// Whether it keeps two directions more than the K − 1 in which K classes can differ.
    pub(super) is_wide: bool,
    /// Whether the links then have the last word, which finds classes that the columns hardly show.
    pub(super) follows_links: bool,
    /// Whether it reads only the columns in which partners are clearly alike, which finds a few among many.
    pub(super) is_selective: bool,
    /// Whether large clusters then draw in the people near them, which finds classes of unequal sizes.
    is_uneven: bool,
}

impl Start {
    const fn new(whitening: f64, is_wide: bool, is_uneven: bool) -> Self {
        Self {
            whitening,
            is_wide,
            follows_links: false,
            is_selective: false,
            is_uneven,
        }
    }

    pub const LINKED: Self = Self {
        follows_links: true,
        ..Self::new(0.25, false, false)
    };
    pub const SELECTIVE: Self = Self {
        is_selective: true,
        ..Self::new(0.0, false, false)
    };
    pub const USUAL: [Self; 4] = [
        Self::new(0.5, false, false),
        Self::LINKED,
        Self::new(0.25, true, false),
        Self::new(0.0, true, true),
    ];
    pub const OF_NETWORKS: [Self; 4] = [
        Self::new(0.0, false, true),
        Self::new(0.25, false, true),
        Self::new(0.0, true, true),
        Self::new(0.25, true, true),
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
        let are_unit = points.columns() > 1 && (k > 2 || start.is_uneven);
        for i in (0..points.rows()).filter(|_| are_unit) {
            let length = squared_norm(points.row(i)).sqrt() + 1e-12;
            points.row_mut(i).iter_mut().for_each(|x| *x /= length);
        }
        let known: Vec<Option<u8>> = self
            .people
            .iter()
            .map(|&i| self.graph.people[i].known)
            .collect();
        // One kind of start begins from the known rows.
        let seeds = if start.is_wide && start.whitening > 0.0 {
            &known[..]
        } else {
            &[]
        };
        let run = |_| {
            let found = k_means(&points, k, seeds, are_unit && start.is_uneven, rng);
            let labelled = found
                .classes
                .iter()
                .zip(&known)
                .filter_map(|(&class, label)| Some((class, (*label)?)));
            let (names, mut classes) = (best_names(labelled, k), vec![0; self.graph.len()]);
            (self.people.iter().zip(found.classes))
                .for_each(|(&i, class)| classes[i] = names[class as usize] as u8);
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
            let voters: Vec<_> = all
                .iter()
                .map(|runs| &runs[at])
                .chain([&classes])
                .cloned()
                .collect();
            aligned(&consensus(&voters, k), &classes, k)
        };
        Vote {
            replicates: (0..runs).map(replicate).collect(),
            classes,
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
    let names = best_names(classes.iter().copied().zip(like.iter().copied()), k);
    classes
        .iter()
        .map(|&class| names[class as usize] as u8)
        .collect()
}

/// Each person's commonest class over several `runs`, which are first numbered like the most typical of them.
fn consensus(runs: &[Vec<u8>], k: usize) -> Vec<u8> {
    let agreement = |one: &&Vec<u8>| {
        let with = |other: &Vec<u8>| {
            aligned(other, one, k)
                .iter()
                .zip(*one)
                .filter(|(a, b)| a == b)
                .count()
        };
        runs.iter().map(with).sum::<usize>() as f64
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
    let excesses: Vec<f32> = eta
        .values()
        .iter()
        .zip(shares.iter().cycle())
        .map(excess)
        .collect();
    let greatest = |own: &[f32]| first_greatest(own.iter().copied().map(f64::from)) as u8;
    Ok(smoothed(graph, &excesses, k, stage)?
        .chunks(k)
        .map(greatest)
        .collect())
}

/// The classes that the links suggest, numbered as the probabilities `eta` best allow.
pub(crate) fn from_links(
    graph: &Graph,
    eta: &Matrix,
    rng: &mut Rng,
    stage: &Stage,
) -> Result<Vec<u8>> {
    let k = eta.columns();
    let noisy: Vec<f64> = eta.values().iter().map(|eta| eta + normal(rng)).collect();
    let classes = Embedding::new(graph, &Tiles::new(&noisy, graph.len()), stage)?.start(
        Start::LINKED,
        k,
        rng,
    );
    let mut agreement = Matrix::zeros(k, k);
    for (i, &class) in classes.iter().enumerate() {
        axpy(agreement.row_mut(class as usize), 1.0, eta.row(i));
    }
    let names = matching(&agreement);
    Ok(classes
        .into_iter()
        .map(|class| names[class as usize] as u8)
        .collect())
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
