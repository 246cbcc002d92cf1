//! Training somebody else's classifier on the posterior, and judging it as ours is judged.

use std::iter::zip;

use sulearn_core::model::Builtin;
use sulearn_core::parallel::in_pool;

use crate::checks::{Judged, assess};
use crate::data::shuffle::FOLDS;
use crate::error::check_len;
use crate::fit::{Inference, builtin, for_likelihood};
use crate::linalg::{Matrix, multiply, sum};
use crate::statistics::gather;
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
        let (study, search) = (&teacher.study, &teacher.search);
        let (lesson, k) = (teacher.lesson(), teacher.shares.len());
        let train = |lesson: &[f64], people: &[usize]| {
            let found = learner(lesson, &gather(&study.point_of, people))?;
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
            let is_out = |&at: &usize| search.graph.fold(at, FOLDS) == fold;
            let places: Vec<usize> = (0..search.kept.len()).filter(is_out).collect();
            let (people, mut rest) = (gather(&search.kept, &places), lesson.clone());
            for (own, i) in zip(rest.chunks_mut(k), &study.person_of) {
                if people.binary_search(i).is_ok() {
                    own.fill(0.0);
                }
            }
            if !people.is_empty() {
                for (at, found) in zip(places, train(&rest, &people)?.each_row()) {
                    held_out.row_mut(at).copy_from_slice(found);
                }
            }
        }
        let classes = learned.argmax();
        let judged = Judged {
            classes: &|people| Ok(gather(&classes, people)),
            held_out: Some(&held_out),
        };
        let (mut found, warnings) = assess(&teacher, &judged, &options)?;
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
    let mut options = options.clone();
    for &model in models {
        options.model = model;
        let inference = builtin(sample, &options)?;
        let fit = inference.conclude(&options)?;
        let verdict = fit.report.assessment.as_ref().map(|found| found.verdict);
        let gain = |own: &Inference<'_, _>| own.search.validation.by_columns;
        if (best.as_ref()).is_none_or(|best| gain(&inference) > gain(&best.0)) {
            best = Some((inference, fit));
        }
        if verdict == Some(Verdict::Reliable) {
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
        let posterior = |&i: &usize| self.imputation.probabilities.row(i);
        let mut weights = Vec::from_iter(study.person_of.iter().flat_map(posterior).copied());
        let (unlabeled, members) = weights.split_at_mut(rows * k);
        let mean: f64 = (0..rows).map(|row| study.weight(row) / rows as f64).sum();
        zip(unlabeled, 0..).for_each(|(own, at)| *own *= study.weight(at / k) / mean);
        // Separate members may over-represent a class, so they are weighted back to the population.
        let sums = Matrix::new(members.len() / k, k, members.to_vec()).column_sums();
        let scale = |c: usize| self.prevalence[c] * sum(&sums) / sums[c].max(1e-100);
        let scales: Vec<f64> = (0..k).map(scale).collect();
        members.chunks_mut(k).for_each(|own| multiply(own, &scales));
        weights
    }
}
