//! Holding a fit against the hidden classes.

use std::time::Instant;

use anyhow::{Context, Result};
use statrs::statistics::Statistics;
use sulearn::{Assessment, Classifier, Options, Pairing, Pairs, Points, Rows, Sample, Verdict};
use sulearn_table::internal::Confusion;

use crate::record::Record;

/// A fit misleads if it is `reliable` and falls this far short of the accuracy that it states.
const MISLEADING: f64 = 0.10;
/// An interval this wide says too little to count as covering.
const TOO_WIDE: f64 = 0.5;

/// Dense rows, and their hidden classes.
pub struct Table {
    pub values: Vec<f64>,
    pub classes: Vec<usize>,
}

impl Table {
    pub fn points(&self) -> Points<'_> {
        let dim = self.values.len() / self.classes.len();
        Points::new(&self.values, dim).expect("the rows are of one length")
    }

    pub fn truth(&self) -> Truth<'_> {
        Truth::new(self.points(), self.classes.iter().copied())
    }
}

/// The rows that a fit is scored on.
pub struct Truth<'a> {
    pub rows: Rows<'a>,
    /// Each row's class, or `None` if it is not to count.
    pub classes: Vec<Option<usize>>,
}

impl<'a> Truth<'a> {
    pub fn new(rows: impl Into<Rows<'a>>, classes: impl Iterator<Item = usize>) -> Self {
        Self {
            rows: rows.into(),
            classes: classes.map(Some).collect(),
        }
    }

    /// These same rows, with pairs among them.
    pub fn sample(&self, pairs: &'a [[usize; 2]]) -> Sample<'a> {
        Sample::new(self.rows).with_similar(Pairs::Rows(pairs))
    }

    fn confusion(&self, k: usize, guesses: &[usize]) -> Confusion {
        let labels = self.classes.iter().flatten().max().map_or(0, |l| l + 1);
        let mut confusion = Confusion::new(k.max(labels));
        for (&guess, class) in guesses.iter().zip(&self.classes) {
            class.iter().for_each(|&class| confusion.add(guess, class));
        }
        confusion
    }
}

pub fn options(classes: usize, seed: u64) -> Options {
    let mut options = Options::default();
    options.n_classes = Some(classes);
    options.seed = seed;
    options
}

/// The position of the first of the greatest values.
pub fn greatest(values: &[f64]) -> usize {
    let better = |best: usize, at: usize| if values[at] > values[best] { at } else { best };
    (0..values.len()).fold(0, better)
}

/// A fit, and how it did.
pub struct Scored {
    pub classifier: Classifier,
    pub found: Assessment,
    /// The fit's own probabilities for its rows.
    posterior: Vec<f64>,
    /// The true class of each of the fit's, under the best naming.
    pub naming: Vec<usize>,
    pub accuracy: f64,
    pub record: Record,
}

impl From<Scored> for Record {
    fn from(fit: Scored) -> Self {
        fit.record
    }
}

impl Scored {
    /// Fits, and records the verdict, the stated and the true accuracy, and the time.
    pub fn new(sample: &Sample, options: &Options, truth: &Truth) -> Result<Self> {
        let mut record = Record::default();
        let started = Instant::now();
        let fit = sulearn::fit(sample, options)?;
        record.add("seconds", started.elapsed().as_secs_f64());
        let found = fit.report.assessment.context("the fit has no verdict")?;
        let classifier = fit.classifier;
        let confusion = truth.confusion(classifier.n_classes(), &classifier.classify(truth.rows)?);
        let naming = confusion.best_naming();
        let accuracy = confusion.accuracy(&naming);

        record.percent("accuracy", accuracy);
        for &verdict in Verdict::ALL {
            record.percent(verdict.as_str(), found.verdict == verdict);
        }
        let is_reliable = found.verdict == Verdict::Reliable;
        let warns = !fit.report.warnings.is_empty();
        record.percent("warns", warns);
        record.percent("reliable, no warning", is_reliable && !warns);
        let promise = found.accuracy.filter(|_| is_reliable);
        let excess = promise.map(|says| says - accuracy);
        record.percent("misleads", excess > Some(MISLEADING));
        excess.inspect(|&excess| record.percent("overstates", excess));
        found.accuracy.inspect(|&says| record.percent("says", says));
        record.add("controls", found.controls.len() as f64);
        if let Some(convergence) = &found.convergence {
            record.add("effective draws", convergence.effective_draws);
        }
        Ok(Self {
            classifier,
            found,
            posterior: fit.posterior.map_or(Vec::new(), |own| own.probabilities),
            naming,
            accuracy,
            record,
        })
    }

    /// Fits the rows of `truth` with pairs among them, and scores them by their columns and with those pairs.
    pub fn on_own_rows(truth: &Truth, pairs: &[[usize; 2]], options: &Options) -> Result<Self> {
        let sample = truth.sample(pairs);
        Self::new(&sample, options, truth)?.with_own_pairs(&sample, options, truth)
    }

    /// Records how well the sample's own rows, which `truth` holds, are classed with their pairs.
    pub fn with_own_pairs(
        mut self,
        sample: &Sample,
        options: &Options,
        truth: &Truth,
    ) -> Result<Self> {
        let k = self.classifier.n_classes();
        let scores = self.classifier.scores(truth.rows)?;
        let mut eta = self.classifier.probabilities(&scores).unwrap_or_default();
        let mut with_pairs = eta.clone();
        if self.found.verdict != Verdict::NoSignal {
            let mut options = options.clone();
            options.controls = self.found.controls.clone();
            let shares: Vec<f64> = self.found.shares.iter().map(|of| of.share).collect();
            let rho = Some(self.found.arbitrary_share);
            let posterior = Pairing::new(sample, &options)?.posterior(&eta, &shares, rho)?;
            with_pairs = posterior.probabilities;
        }
        for probabilities in [&mut eta, &mut with_pairs] {
            sulearn::allow_for_doubt(probabilities, k, self.found.doubt);
        }
        for (right, confidence, probabilities) in [
            ("by columns", "their confidence", &eta),
            ("with pairs", "confidence", &with_pairs),
            ("posterior", "its confidence", &self.posterior),
        ] {
            let rows = probabilities.chunks_exact(k);
            let confusion = truth.confusion(k, &Vec::from_iter(rows.clone().map(greatest)));
            self.record.percent(right, confusion.best_accuracy());
            let counted = rows.zip(&truth.classes).filter(|row| row.1.is_some());
            let highest = counted.map(|(p, _)| p[greatest(p)]);
            self.record.percent(confidence, highest.mean());
        }
        Ok(self)
    }

    /// Records the coverage and width of the `shares` of the fit's classes, under names that begin with `prefix`.
    /// `truth` has one for each true class.
    pub fn add_shares(&mut self, prefix: &str, shares: &[sulearn::Share], truth: &[f64]) {
        // Of two shares, one is the other's complement.
        let count = if truth.len() == 2 { 1 } else { truth.len() };
        let mut add = |name: &str, value| self.record.percent(&format!("{prefix}{name}"), value);
        for (class, &own) in self.naming.iter().enumerate().filter(|of| *of.1 < count) {
            let found = shares.get(class);
            let found = found.filter(|of| of.interval[1] - of.interval[0] < TOO_WIDE);
            add("counted", f64::from(found.is_some()));
            let Some(found) = found else { continue };
            let [low, high] = found.interval;
            add("covered", (low..=high).contains(&truth[own]).into());
            add("width", high - low);
            if own == 0 {
                add("bias", found.share - truth[own]);
            }
        }
    }

    /// The same for the shares in the whole population.
    pub fn with_shares(mut self, truth: &[f64]) -> Self {
        self.add_shares("", &self.found.shares.clone(), truth);
        self
    }
}
