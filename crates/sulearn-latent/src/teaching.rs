//! Training somebody else's classifier on the posterior, and judging it as ours is judged.

use sulearn_core::model::Builtin;
use sulearn_core::parallel::in_pool;

use crate::checks::{Judged, assess};
use crate::data::shuffle::FOLDS;
use crate::error::check_len;
use crate::fit::{Inference, builtin, for_likelihood};
use crate::linalg::{Matrix, first_greatest};
use crate::tuning::SIGNAL;
use crate::{Error, Fit, Options, Result, Sample, Verdict};

/// A classifier to [`teach`]: `learner(weights, asked)` trains a fresh one, and returns its probabilities at the
/// points `asked`.
///
/// Points count from 0: the unlabeled ones, then members that are points of their own, the similar ones first.
/// Point i is an example of class c with weight `weights[i·K + c]`. All of a held-out point's weights are 0.
pub type Learner<'l> = dyn Fn(&[f64], &[usize]) -> Result<Vec<f64>> + Sync + 'l;

/// Fits the likelihood as a teacher, and trains the `learner` on each point's posterior given its own pairs.
///
/// The learner's first call trains the classifier to keep. If the options ask for an assessment, each of five more
/// holds out a fifth of the linked people, and the accuracy, verdict and warnings are then the learner's. The rest of
/// the result is the teacher's.
///
/// The teacher's `models` are tried in turn until one is reliable, and held-out pairs choose among those tried.
pub fn teach(
    sample: &Sample<'_>,
    options: &Options,
    models: &[sulearn_core::ModelName],
    learner: &Learner<'_>,
) -> Result<Fit> {
    let options = for_likelihood(options)?;
    in_pool(|| {
        let (teacher, mut fit) = teacher(sample, &options, models)?;
        let study = &teacher.study;
        let search = &teacher.search;
        let lesson = teacher.lesson();
        let k = teacher.shares.len();
        let train = |lesson: &[f64], people: &[usize]| {
            let found = learner(
                lesson,
                &people
                    .iter()
                    .map(|&i| study.point_of[i])
                    .collect::<Vec<_>>(),
            )?;
            check_len("probabilities", people.len() * k, found.len())?;
            match found.iter().all(|p| (0.0..=1.001).contains(p)) {
                true => Ok(Matrix::new(people.len(), k, found)),
                false => Err(Error::option(
                    "the classifier's probabilities must lie from 0 to 1",
                )),
            }
        };
        let learned = train(&lesson, &(0..study.rows.len()).collect::<Vec<_>>())?;
        if !options.assess || !teacher.has_signal() {
            return Ok(fit);
        }

        let mut held_out = Matrix::zeros(search.kept.len(), k);
        for fold in 0..FOLDS {
            let places: Vec<usize> = (0..search.kept.len())
                .filter(|&at| search.graph.fold(at, FOLDS) == fold)
                .collect();
            let people: Vec<usize> = places.iter().map(|&at| search.kept[at]).collect();
            let mut rest = lesson.clone();
            (rest.chunks_mut(k).zip(&study.person_of))
                .filter(|(_, i)| people.binary_search(i).is_ok())
                .for_each(|(own, _)| own.fill(0.0));
            if !people.is_empty() {
                let found = train(&rest, &people)?;
                places
                    .iter()
                    .enumerate()
                    .for_each(|(row, &at)| held_out.row_mut(at).copy_from_slice(found.row(row)));
            }
        }
        let classes = |people: &[usize]| {
            Ok(people
                .iter()
                .map(|&i| first_greatest(learned.row(i).iter().copied()))
                .collect())
        };
        let (mut found, warnings) = assess(
            &teacher,
            &Judged {
                classes: &classes,
                held_out: Some(&held_out),
            },
            &options,
        )?;
        if search.validation.gain_of(&search.graph, &held_out) < SIGNAL {
            (found.verdict, found.accuracy) = (Verdict::NoSignal, None);
            found.reasons = vec!["The pairs follow classes, but the trained classifier tells held-out partners from strangers no better than chance.".into()];
        }
        // Both describe the teacher alone.
        (found.accuracy_with_pairs, found.coefficients) = (None, Vec::new());
        (fit.report.assessment, fit.report.warnings) = (Some(found), warnings);
        Ok(fit)
    })
}

fn teacher<'a>(
    sample: &Sample<'a>,
    options: &Options,
    models: &[sulearn_core::ModelName],
) -> Result<(Inference<'a, Builtin>, Fit)> {
    let mut best: Option<(Inference<'a, Builtin>, Fit)> = None;
    for &model in models {
        let options = Options {
            model,
            ..options.clone()
        };
        let inference = Inference::new(sample, &options, &builtin(&options))?;
        let fit = inference.conclude(&options)?;
        let is_reliable = fit
            .report
            .assessment
            .as_ref()
            .is_some_and(|found| found.verdict == Verdict::Reliable);
        if best.as_ref().is_none_or(|best| {
            inference.search.validation.by_columns > best.0.search.validation.by_columns
        }) {
            best = Some((inference, fit));
        }
        if is_reliable {
            break;
        }
    }
    best.ok_or_else(|| Error::option("the teacher needs a model: name at least one"))
}

impl<M> Inference<'_, M> {
    /// Each point's weight as an example of each class: its posterior, times its survey weight.
    pub(crate) fn lesson(&self) -> Vec<f64> {
        let (study, k) = (&self.study, self.shares.len());
        let rows = study.sample.unlabeled.len();
        let mut weights: Vec<f64> = study
            .person_of
            .iter()
            .flat_map(|&i| self.imputation.probabilities.row(i))
            .copied()
            .collect();
        let (unlabeled, members) = weights.split_at_mut(rows * k);
        let mean: f64 = (0..rows).map(|row| study.weight(row) / rows as f64).sum();
        unlabeled
            .iter_mut()
            .enumerate()
            .for_each(|(at, own)| *own *= study.weight(at / k) / mean);
        // Separate members may over-represent a class, so they are weighted back to the population.
        let total: f64 = members.iter().sum();
        for (class, share) in self.shares.iter().enumerate() {
            let scale = share.share * total
                / members
                    .iter()
                    .skip(class)
                    .step_by(k)
                    .sum::<f64>()
                    .max(1e-100);
            members
                .iter_mut()
                .skip(class)
                .step_by(k)
                .for_each(|own| *own *= scale);
        }
        weights
    }
}
