//! One simulated study, from its files to its verdict.

use sulearn::{Options, Verdict};

use crate::study::draw::Study;
use crate::study::evaluate::evaluate;
use crate::study::labels::Labeling;
use crate::study::simulate::Pilot;
use crate::{Data, PairSet, ReadOptions, Result, Training};

/// The errors that say only that a study was too small.
const TOO_SMALL: [&str; 3] = ["too-few-points", "too-few-pairs", "prior-not-identified"];

/// How one study turned out.
pub(super) struct Outcome {
    /// On held-out rows, under the best naming.
    pub accuracy: f64,
    /// That of the widest share's interval.
    pub width: f64,
    /// `None` if it was too small to fit.
    pub verdict: Option<Verdict>,
}

/// What the studies of one plan have in common.
pub(super) struct Trials<'a> {
    pilot: &'a Pilot,
    reading: ReadOptions,
    training: Training<'a>,
    options: &'a Options,
    majority: f64,
}

impl<'a> Trials<'a> {
    pub(super) fn new(
        pilot: &'a Pilot,
        data: &Data,
        training: Training<'a>,
        options: &'a Options,
        shares: &[f64],
    ) -> Self {
        // The files are plain, so only what says what cells mean is passed on.
        let of_label = format!("{}=", pilot.label);
        let missing = (data.options.missing.iter()).filter(|text| !text.starts_with(&of_label));
        let reading = ReadOptions {
            missing: missing.cloned().collect(),
            date_order: data.options.date_order,
            header: data.indices().is_none().then_some(true),
            separator: data.indices().is_none().then_some(b','),
            ..ReadOptions::default()
        };
        Self {
            pilot,
            reading,
            training,
            options,
            majority: shares.iter().copied().fold(0.0, f64::max),
        }
    }

    pub(super) fn run(&self, study: &Study) -> Result<Outcome> {
        match self.fit(study) {
            // Leaving such studies out would flatter their size.
            Err(error) if TOO_SMALL.contains(&error.code()) => Ok(Outcome {
                accuracy: self.majority,
                width: 1.0,
                verdict: None,
            }),
            outcome => outcome,
        }
    }

    fn fit(&self, study: &Study) -> Result<Outcome> {
        self.options.monitor.poll("", 0, 0)?;
        let files = self.pilot.draw(study, true)?;
        let open = |bytes| Data::from_bytes("a simulated study", bytes, &self.reading);
        let training = Training {
            similar: Some(PairSet::Positions(&files.draw.similar)),
            ..self.training.clone()
        };
        let mut options = self.options.clone();
        options.seed = study.seed;
        let (model, summary) = crate::fit(&open(files.data)?, &training, &options)?;
        let labeling = Labeling {
            column: Some(files.label),
            classes: None,
        };
        let found = summary.report.assessment;
        let widths = (found.iter().flat_map(|found| &found.shares))
            .map(|of| of.interval[1] - of.interval[0]);
        Ok(Outcome {
            accuracy: evaluate(&model, &open(files.test)?, &labeling)?.accuracy_up_to_swap,
            width: widths.reduce(f64::max).unwrap_or(1.0),
            verdict: model.verdict(),
        })
    }
}
