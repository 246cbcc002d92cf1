//! The people that a plan draws its studies from, and one study from its draw to its verdict.

use std::collections::HashMap;

use itertools::{Itertools, chain};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sulearn::{Column, Options, Pairs, Sample, Verdict};

use super::Planning;
use crate::features::{Features, stored};
use crate::fit::encode;
use crate::study::draw::Study;
use crate::study::naming::Confusion;
use crate::study::pilot::Pilot;
use crate::{Data, Error, Remarks, Result, Training};

pub(super) struct People {
    pub features: Features,
    pub classes: Vec<usize>,
    /// Of the shared trait, if there is one.
    pub levels: Vec<usize>,
    /// Of the classes.
    pub names: Vec<String>,
    /// With the features' columns, and any control.
    pub options: Options,
    pub remarks: Remarks,
}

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

impl People {
    /// The labelled rows of a table, with their columns as `fit` reads them.
    pub(super) fn of_pilot(data: &Data, planning: &Planning, options: &Options) -> Result<Self> {
        let pilot = Pilot::new(data, &planning.pilot)?;
        let (rows, classes, levels) = pilot.read(|row| row.index)?;
        let label = pilot.labels.column.map(|_| &pilot.labels.name);
        let control = (planning.pilot.shared.iter()).filter(|_| !planning.no_control);
        let mut training = Training {
            ignore: Vec::from_iter(chain!(&planning.ignore, &planning.pilot.id, label).cloned()),
            categorical: planning.categorical.clone(),
            control: control.cloned().collect(),
            ..Training::default()
        };
        training.categorical.retain(|name| Some(name) != label);
        let (all, options, read) = encode(data, &training, options)?;
        let mut remarks = pilot.remarks;
        remarks.warnings = read.warnings;
        Ok(Self {
            features: Features::of(all.rows()?, rows, all.is_sparse()),
            classes,
            levels,
            names: pilot.labels.values,
            options,
            remarks,
        })
    }

    /// Draws a study, fits it, and tests the fit.
    pub(super) fn try_out(
        &self,
        study: &Study,
        planning: &Planning,
        mut options: Options,
    ) -> Result<Outcome> {
        // A study that is too small to fit counts as this. Leaving it out would flatter its size.
        let mut outcome = Outcome {
            accuracy: study.shares.iter().copied().fold(0.0, f64::max),
            width: 1.0,
            pairs: 0,
            verdict: None,
        };
        options.monitor.poll("", 0, 0)?;
        options.seed = study.seed;
        let classes = &self.classes;
        let Some(draw) = unless_too_small(study.draw_from(classes, &self.levels))? else {
            return Ok(outcome);
        };

        // What is lost or learned in the field, once people and their partners are drawn.
        let rng = &mut ChaCha8Rng::seed_from_u64(study.seed);
        rng.set_stream(1);
        let drawn = draw.unlabeled.iter().map(|&row| classes[row]);
        let is_silent = |class: usize| rng.random_bool(planning.silent[class]);
        let is_silent = drawn.clone().map(is_silent).collect_vec();
        let tells = |class| rng.random_bool(planning.known).then_some(class);
        let known = drawn.map(tells).collect_vec();
        let mut pairs = draw.similar;
        pairs.retain(|&[a, b]| !is_silent[a] && !rng.random_bool(planning.outside) && a != b);
        outcome.pairs = pairs.len();
        if pairs.is_empty() {
            return Ok(outcome);
        }

        let copies = (draw.unlabeled.iter().counts().into_values()).fold(1, usize::max);
        let dim = self.features.dim();
        (options.columns).extend((copies > 1).then(|| Column::new("(copy)", dim..dim + 1)));
        let rare = self.rare_levels(&draw.unlabeled)?;
        let table = self.table(&draw.unlabeled, &rare, copies, rng)?;
        let mut sample = Sample::new(table.rows()?).with_similar(Pairs::Rows(&pairs));
        if known.iter().any(Option::is_some) {
            sample = sample.with_known(&known);
        }
        let fit = sulearn::fit(&sample, &options).map_err(Error::from);
        let Some(fit) = unless_too_small(fit)? else {
            return Ok(outcome);
        };

        let test = self.table(&draw.test, &rare, copies, rng)?;
        let guesses = fit.classifier.classify(test.rows()?)?;
        let mut confusion = Confusion::new(self.names.len());
        (guesses.iter().zip(draw.test))
            .for_each(|(&class, row)| confusion.add(class, classes[row]));
        let found = fit.report.assessment.expect("a plan asks for the verdict");
        let widths = (found.shares.iter()).map(|of| of.interval[1] - of.interval[0]);
        outcome.accuracy = confusion.best_accuracy();
        outcome.width = widths.fold(0.0, f64::max);
        outcome.verdict = Some(found.verdict);
        Ok(outcome)
    }

    /// Marks the features of the levels that `fit` would pool in a study of these `rows`, which spares a control's.
    fn rare_levels(&self, rows: &[usize]) -> Result<Vec<bool>> {
        let all = self.features.rows()?;
        let filled = rows.iter().flat_map(|&row| stored(all, row));
        let mut counts = vec![0; all.dim()];
        filled.for_each(|(feature, value)| counts[feature] += usize::from(value != 0.0));
        let least = Training::default().least_count(rows.len());
        let mut rare = Vec::new();
        for (at, column) in self.options.columns.iter().enumerate() {
            let is_pooled = column.features.len() > 1 && !self.options.controls.contains(&at);
            let counts = &counts[column.features.clone()];
            rare.extend(counts.iter().map(|&count| is_pooled && count < least));
        }
        Ok(rare)
    }

    /// The features of these `rows`, but for the `rare` ones. A fit counts equal rows as one person, so if a row has
    /// several `copies`, a further column counts through them, from a start that has nothing to do with its class.
    fn table(
        &self,
        rows: &[usize],
        rare: &[bool],
        copies: usize,
        rng: &mut ChaCha8Rng,
    ) -> Result<Features> {
        let all = self.features.rows()?;
        let dim = all.dim();
        let mut table = Features::new(dim + usize::from(copies > 1), self.features.is_sparse());
        let mut counts = HashMap::new();
        for &row in rows {
            let kept = stored(all, row).filter(|&(feature, _)| !rare[feature]);
            kept.for_each(|(feature, value)| table.push(feature, value));
            if copies > 1 {
                let count = counts.entry(row).or_insert(rng.random_range(0..copies));
                *count += 1;
                table.push(dim, (*count % copies) as f64);
            }
            table.end_row();
        }
        Ok(table)
    }
}

/// Passes over the errors that say only that a study was too small.
fn unless_too_small<T>(result: Result<T>) -> Result<Option<T>> {
    match result.as_ref().map_err(Error::code) {
        Err("too-few-points" | "too-few-pairs" | "prior-not-identified") => Ok(None),
        _ => result.map(Some),
    }
}
