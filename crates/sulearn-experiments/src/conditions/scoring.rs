//! Holding a fit against the hidden classes.

use std::time::Instant;

use sulearn::{Assessment, Classifier, Options, Pairing, Rows, Sample, Share, Verdict};
use sulearn_table::internal::Confusion;

use super::record::Record;
use crate::score::mean;
use crate::{Error, Result};

/// A fit misleads if it is `reliable` and falls this far short of the accuracy that it states.
const MISLEADING: f64 = 0.10;
/// An interval this wide says too little to count as covering.
const TOO_WIDE: f64 = 0.5;

/// A fit, and how it did.
pub struct Scored {
    pub classifier: Classifier,
    pub found: Assessment,
    /// The fit's own probabilities for its rows.
    pub posterior: Vec<f64>,
    /// The true class of each of the fit's, under the best naming.
    pub naming: Vec<usize>,
    pub accuracy: f64,
    pub record: Record,
}

/// The rows that a fit is scored on.
#[derive(Clone, Copy)]
pub struct Truth<'a> {
    pub rows: Rows<'a>,
    /// Each row's class, or `None` if it is not to count.
    pub classes: &'a [Option<usize>],
}

impl Truth<'_> {
    fn confusion(&self, k: usize, guesses: &[usize]) -> Confusion {
        let labels = self.classes.iter().flatten().max().map_or(0, |l| l + 1);
        let mut confusion = Confusion::new(k.max(labels));
        for (&guess, class) in guesses.iter().zip(self.classes) {
            class.iter().for_each(|&class| confusion.add(guess, class));
        }
        confusion
    }
}

pub fn options(classes: usize, seed: u64) -> Options {
    let mut options = Options::default();
    (options.n_classes, options.seed) = (Some(classes), seed);
    options
}

pub fn greatest(values: &[f64]) -> usize {
    let better = |best: usize, at: usize| if values[at] > values[best] { at } else { best };
    (0..values.len()).fold(0, better)
}

impl Scored {
    /// Fits, and records the verdict, the stated and the true accuracy, and the time.
    pub fn new(sample: &Sample, options: &Options, truth: Truth) -> Result<Self> {
        let (started, mut record) = (Instant::now(), Record::default());
        let fit = sulearn::fit(sample, options)?;
        record.add("seconds", started.elapsed().as_secs_f64());
        let found = (fit.report.assessment)
            .ok_or_else(|| Error::other("the fit has no verdict".to_owned()))?;
        let classifier = fit.classifier;
        let confusion = truth.confusion(classifier.n_classes(), &classifier.classify(truth.rows)?);
        let naming = confusion.best_naming();
        let accuracy = confusion.accuracy(&naming);

        record.percent("accuracy", accuracy);
        for &verdict in Verdict::ALL {
            record.percent(verdict.as_str(), found.verdict == verdict);
        }
        let promise = found
            .accuracy
            .filter(|_| found.verdict == Verdict::Reliable);
        record.percent(
            "misleads",
            promise.is_some_and(|promise| promise - accuracy > MISLEADING),
        );
        (promise.iter()).for_each(|promise| record.percent("overstates", promise - accuracy));
        (found.accuracy.iter()).for_each(|&stated| record.percent("says", stated));
        let warnings = &fit.report.warnings;
        record.percent("warns", !warnings.is_empty());
        let has_traits = warnings.iter().any(|w| w.code == "several-traits");
        record.percent("several-traits", has_traits);
        record.percent("arbitrary", found.arbitrary_share);
        record.add("controls", found.controls.len() as f64);
        (found.convergence.iter())
            .for_each(|own| record.add("effective draws", own.effective_draws));
        Ok(Self {
            classifier,
            found,
            posterior: fit.posterior.map_or(Vec::new(), |own| own.probabilities),
            naming,
            accuracy,
            record,
        })
    }

    /// Records how well the sample's own rows, which `truth` holds, are classed with their pairs.
    pub fn add_own_pairs(
        &mut self,
        sample: &Sample,
        options: &Options,
        truth: Truth,
    ) -> Result<()> {
        let k = self.classifier.n_classes();
        let scores = self.classifier.scores(truth.rows)?;
        let mut eta = self.classifier.probabilities(&scores).unwrap_or_default();
        let shares: Vec<f64> = self.found.shares.iter().map(|of| of.share).collect();
        let mut options = options.clone();
        options.controls = self.found.controls.clone();
        let mut with_pairs = match self.found.verdict {
            Verdict::NoSignal => eta.clone(),
            _ => {
                let rho = Some(self.found.arbitrary_share);
                Pairing::new(sample, &options)?
                    .posterior(&eta, &shares, rho)?
                    .probabilities
            }
        };
        for probabilities in [&mut eta, &mut with_pairs] {
            sulearn::allow_for_doubt(probabilities, k, self.found.doubt);
        }
        let record = &mut self.record;
        for (names, probabilities) in [
            (["by columns", "their confidence"], &eta),
            (["with pairs", "confidence"], &with_pairs),
            (["posterior", "its confidence"], &self.posterior),
        ] {
            let guesses: Vec<usize> = probabilities.chunks_exact(k).map(greatest).collect();
            let counted = probabilities
                .chunks_exact(k)
                .zip(truth.classes)
                .filter(|(_, c)| c.is_some());
            record.percent(names[0], truth.confusion(k, &guesses).best_accuracy());
            record.percent(names[1], mean(counted.map(|(p, _)| p[greatest(p)])));
        }
        if let Some(stated) = self.found.accuracy_with_pairs {
            record.percent("says with pairs", stated);
        }
        Ok(())
    }

    /// Records the coverage and width of `shares`, one for each of the fit's classes, under names
    /// that begin with `prefix`. `truth` has one for each true class.
    pub fn add_shares(&mut self, prefix: &str, shares: &[Share], truth: &[f64]) {
        // Of two shares, one is the other's complement.
        let count = if truth.len() == 2 { 1 } else { truth.len() };
        for (class, &own) in self
            .naming
            .iter()
            .enumerate()
            .filter(|(_, own)| **own < count)
        {
            let mut add = |name: &str, value: f64| {
                self.record.percent(&format!("{prefix}{name}"), value);
            };
            let share = shares.get(class);
            let share = share.filter(|of| of.interval[1] - of.interval[0] < TOO_WIDE);
            add("counted", share.is_some().into());
            if let Some(&Share {
                share,
                interval: [low, high],
                ..
            }) = share
            {
                add("covered", (low..=high).contains(&truth[own]).into());
                add("width", high - low);
                if own == 0 {
                    add("bias", share - truth[own]);
                }
            }
        }
    }

    /// The same for the shares in the whole population.
    pub fn add_overall_shares(&mut self, truth: &[f64]) {
        self.add_shares("", &self.found.shares.clone(), truth);
    }
}
