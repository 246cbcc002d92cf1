//! What the model does for a convex fit: it gives the paper's estimator a prior, gives any other loss and solver the
//! posterior to learn from, and judges the result.

use sulearn_core::model::Builtin;
use sulearn_core::{Supervision, UnbiasedFit};

use crate::checks::{Judged, assess};
use crate::data::{Relation, shuffle::FOLDS};
use crate::fit::{Inference, builtin};
use crate::statistics::gather;
use crate::{Error, Estimator, Fit, LossName, Options, Report, Result, Sample, Scale, Warning};

/// An estimated prior stays this far from ½, where the unbiased risk is undefined.
const LEAST_MAJORITY: f64 = 0.51;

/// The posterior under its own prior and scaling: λ and the scale belong to the convex fit.
fn infer<'a>(sample: &Sample<'a>, options: &Options) -> Result<Inference<'a, Builtin>> {
    let mut options = options.clone();
    if options.scale != Scale::TfIdf {
        options.scale = Scale::Auto;
    }
    options.find_controls &= options.chosen_estimator() == Estimator::Likelihood;
    // A single λ lets the fit go on with too few pairs to check it.
    let [similar, dissimilar] = Relation::BOTH.map(|relation| sample.pairs(relation).len());
    options.lambdas = Vec::from_iter((similar + dissimilar < FOLDS).then_some(1.0));
    builtin(sample, &options)
}

/// Settles the prior, has `train` fit the paper's estimator at it, and judges the result on `sample`.
#[doc(hidden)]
pub fn fit_unbiased(
    sample: Option<&Sample<'_>>,
    options: &Options,
    train: impl FnOnce(f64) -> Result<UnbiasedFit<Builtin>>,
) -> Result<Fit> {
    if sample.is_some_and(|sample| !sample.about.groups.is_empty()) {
        return Err(Error::option(
            "the unbiased estimator needs pairs drawn at random, and not groups: use the likelihood estimator, with no loss or solver",
        ));
    }
    let Some(prior) = options.prior else {
        let no_points = "sums alone cannot estimate the prior: give it, or a subsample";
        let inference = infer(sample.ok_or(Error::option(no_points))?, options)?;
        if !inference.is_checked() {
            return Err(Error::PriorNotIdentified);
        }
        // With no signal nothing tells the share, and the mean of the larger of two is ¾.
        let share = inference.has_signal().then(|| inference.prevalence[0]);
        let most = 1.0 - 1.0 / (FOLDS + inference.study.rows.len()) as f64;
        let prior = share.unwrap_or(0.75).clamp(LEAST_MAJORITY, most);
        let judge = options.assess.then_some(&inference);
        return conclude(train(prior)?, prior, judge, options);
    };
    let (fitted, sample) = (train(prior)?, sample.filter(|_| options.assess));
    let inference = sample.map(|sample| infer(sample, options)).transpose()?;
    conclude(fitted, prior, inference.as_ref(), options)
}

/// Has `train` fit to each point's posterior probability of class +1, and judges the result.
#[doc(hidden)]
pub fn fit_to_posterior(
    sample: &Sample<'_>,
    options: &Options,
    train: impl FnOnce(&Supervision<'_>) -> Result<UnbiasedFit<Builtin>>,
) -> Result<Fit> {
    let inference = infer(sample, options)?;
    let (study, lesson) = (&inference.study, inference.lesson());
    let of_point = |own: &[f64]| (own[0] + own[1], own[0] / (own[0] + own[1]).max(1e-300));
    let (weights, first): (Vec<f64>, Vec<f64>) = lesson.chunks(2).map(of_point).unzip();
    let rows = gather(&study.rows, &study.person_of);
    let data = Supervision::from_rows_and_probabilities(rows, sample.dim(), &first, Some(&weights));
    let prior = options.prior.unwrap_or(inference.prevalence[0]);
    let mut fit = conclude(train(&data?)?, prior, Some(&inference), options)?;
    fit.classifier.log_odds = fit.report.loss == Some(LossName::Logistic);
    fit.posterior = Some(inference.posterior(&fit.report, options));
    Ok(fit)
}

fn conclude(
    fitted: UnbiasedFit<Builtin>,
    prior: f64,
    inference: Option<&Inference<'_, Builtin>>,
    options: &Options,
) -> Result<Fit> {
    let (loss, solver) = options.backend(LossName::Squared)?;
    let (mut assessment, mut warnings) = (None, Vec::new());
    for (lambda, _) in fitted.validation.iter().filter(|(_, risk)| risk.is_none()) {
        let message = format!(
            "lambda = {lambda:e} was left out, because {solver} could not certify it in every fold"
        );
        warnings.push(Warning::new("lambda-skipped", message));
    }
    if let Some(fit) = inference {
        let judged = Judged {
            classes: &|people| fit.classes(&fitted.classifier, people),
            held_out: None,
        };
        let (found, more) = assess(fit, &judged, options)?;
        assessment = Some(found);
        warnings.extend(more);
    }
    let report = Report {
        estimator: options.chosen_estimator(),
        lambda: fitted.lambda,
        prior,
        loss: Some(loss),
        solver: Some(solver),
        objective: Some(fitted.certificate.objective),
        gap: Some(fitted.certificate.gap),
        assessment,
        warnings,
        solve_seconds: fitted.solve_seconds,
    };
    Ok(Fit {
        classifier: fitted.classifier,
        report,
        posterior: None,
    })
}
