//! One simulated study, from its files to its verdict.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sulearn::{Options, Verdict};

use super::Planning;
use crate::study::draw::Study;
use crate::study::evaluate::evaluate;
use crate::study::labels::Labeling;
use crate::study::simulate::Pilot;
use crate::{Column, Data, PairSet, PerRow, ReadOptions, Result, Training};

/// The errors that say only that a study was too small.
const TOO_SMALL: [&str; 3] = ["too-few-points", "too-few-pairs", "prior-not-identified"];

/// How one study turned out.
pub(super) struct Outcome {
    /// On held-out rows, under the best naming.
    pub accuracy: f64,
    /// That of the widest share's interval.
    pub width: f64,
    /// The pairs that were not lost.
    pub pairs: usize,
    /// `None` if it was too small to fit.
    pub verdict: Option<Verdict>,
}

/// What the studies of one plan have in common.
pub(super) struct Trials<'a> {
    pub data: &'a Data<'a>,
    pub pilot: &'a Pilot,
    pub planning: &'a Planning,
    pub training: Training<'a>,
}

impl Trials<'_> {
    pub(super) fn run(&self, study: &Study, options: &Options) -> Result<Outcome> {
        // A study that is too small to fit counts as this. Leaving it out would flatter its size.
        let mut outcome = Outcome {
            accuracy: study.shares.iter().copied().fold(0.0, f64::max),
            width: 1.0,
            pairs: 0,
            verdict: None,
        };
        match self.fit(study, options.clone(), &mut outcome) {
            Err(error) if outcome.pairs == 0 && error.code() == "empty-data" => Ok(outcome),
            Err(error) if !TOO_SMALL.contains(&error.code()) => Err(error),
            _ => Ok(outcome),
        }
    }

    fn fit(&self, study: &Study, mut options: Options, outcome: &mut Outcome) -> Result<()> {
        options.monitor.poll("", 0, 0)?;
        options.seed = study.seed;
        let files = self.pilot.draw(study, true)?;

        // What is lost or learned in the field, once people and their partners are drawn.
        let Planning {
            silent,
            outside,
            known,
            ..
        } = self.planning;
        let rng = &mut ChaCha8Rng::seed_from_u64(study.seed);
        rng.set_stream(1);
        let classes = (files.draw.unlabeled.iter()).map(|&row| self.pilot.class_of(row));
        let is_silent: Vec<_> =
            (classes.clone().map(|class| rng.random_bool(silent[class]))).collect();
        let told = classes.map(|class| {
            rng.random_bool(*known)
                .then(|| files.classes[class].clone())
        });
        let told: Vec<_> = told.collect();
        let mut pairs = files.draw.similar;
        pairs.retain(|&[ego, _]| !is_silent[ego] && !rng.random_bool(*outside));
        outcome.pairs = pairs.len();

        let told = told
            .iter()
            .any(Option::is_some)
            .then_some(Column::Text(told));
        let training = Training {
            similar: Some(PairSet::Positions(&pairs)),
            known_column: told.as_ref().map(PerRow::Values),
            ..self.training.clone()
        };
        let (model, summary) = crate::fit(&self.open(files.data, &options)?, &training, &options)?;
        let labeling = Labeling {
            column: Some(files.label),
            classes: None,
        };
        let test = self.open(files.test, &options)?;
        outcome.accuracy = evaluate(&model, &test, &labeling)?.accuracy_up_to_swap;
        let shares = summary.report.assessment.iter().flat_map(|of| &of.shares);
        let widths = shares.map(|of| of.interval[1] - of.interval[0]);
        outcome.width = widths.reduce(f64::max).unwrap_or(1.0);
        outcome.verdict = model.verdict();
        Ok(())
    }

    /// The files are plain, so only what says what the pilot's cells mean is passed on.
    fn open(&self, file: Vec<u8>, options: &Options) -> Result<Data<'static>> {
        let is_csv = self.data.indices().is_none();
        let mut reading = ReadOptions {
            missing: self.data.options.missing.clone(),
            date_order: self.data.options.date_order,
            header: is_csv.then_some(true),
            separator: is_csv.then_some(b','),
            monitor: options.monitor.clone(),
            ..ReadOptions::default()
        };
        let of_label = format!("{}=", self.pilot.label);
        reading.missing.retain(|text| !text.starts_with(&of_label));
        Data::from_bytes("a simulated study", file, &reading)
    }
}
