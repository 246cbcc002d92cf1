//! What the model does for a convex fit: it gives the paper's estimator a prior, gives any other loss and solver the
//! posterior to learn from, and judges the result.

use sulearn_core::model::Builtin;
use sulearn_core::{Supervision, UnbiasedFit};

use crate::checks::{Judged, assess};
use crate::data::shuffle::FOLDS;
use crate::fit::{Inference, builtin};
use crate::{Error, Estimator, Fit, LossName, Options, Report, Result, Sample, Scale, Warning};

/// An estimated prior stays this far from ½, where the unbiased risk is undefined.
const LEAST_MAJORITY: f64 = 0.51;

/// The posterior under its own prior and scaling: λ and the scale belong to the convex fit.
fn infer<'a>(sample: &Sample<'a>, options: &Options) -> Result<Inference<'a, Builtin>> {
    let scale = if options.scale == Scale::TfIdf {
        Scale::TfIdf
    } else {
        Scale::Auto
    };
    let find_controls =
        options.find_controls && options.chosen_estimator() == Estimator::Likelihood;
    // A single λ lets the fit go on with too few pairs to check it.
    let lambdas = if sample.pairs(crate::data::Relation::Similar).len()
        + sample.pairs(crate::data::Relation::Dissimilar).len()
        < FOLDS
    {
        vec![1.0]
    } else {
        Vec::new()
    };
    let options = Options {
        lambdas,
        scale,
        find_controls,
        ..options.clone()
    };
    Inference::new(sample, &options, &builtin(&options))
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
    let (prior, inference) = match (options.prior, sample) {
        (Some(prior), _) => (prior, None),
        (None, None) => {
            return Err(Error::option(
                "sums alone cannot estimate the prior: give it, or a subsample",
            ));
        }
        (None, Some(sample)) => {
            let inference = Some(infer(sample, options)?)
                .filter(Inference::is_checked)
                .ok_or(Error::PriorNotIdentified)?;
            // With no signal nothing tells the share, and the mean of the larger of two is ¾.
            let share = if inference.has_signal() {
                inference.shares[0].share
            } else {
                0.75
            };
            (
                share.clamp(
                    LEAST_MAJORITY,
                    1.0 - 1.0 / (FOLDS + inference.study.rows.len()) as f64,
                ),
                Some(inference),
            )
        }
    };
    let fitted = train(prior)?;
    let inference = match (inference, sample.filter(|_| options.assess)) {
        (None, Some(sample)) => Some(infer(sample, options)?),
        (inference, sample) => inference.filter(|_| sample.is_some()),
    };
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
    let (weights, first): (Vec<f64>, Vec<f64>) = lesson
        .chunks(2)
        .map(|own| (own[0] + own[1], own[0] / (own[0] + own[1]).max(1e-300)))
        .unzip();
    let rows: Vec<_> = study.person_of.iter().map(|&i| study.rows[i]).collect();
    let fitted = train(&Supervision::from_rows_and_probabilities(
        rows,
        sample.dim(),
        &first,
        Some(&weights),
    )?)?;
    let mut fit = conclude(
        fitted,
        options.prior.unwrap_or(inference.shares[0].share),
        Some(&inference),
        options,
    )?;
    fit.classifier.log_odds = fit.report.loss == Some(LossName::Logistic);
    Ok(Fit {
        posterior: Some(inference.posterior(&fit.report, options)),
        ..fit
    })
}

fn conclude(
    fitted: UnbiasedFit<Builtin>,
    prior: f64,
    inference: Option<&Inference<'_, Builtin>>,
    options: &Options,
) -> Result<Fit> {
    let (loss, solver) = options.backend(LossName::Squared)?;
    let skipped = |(lambda, _): &(f64, _)| {
        Warning::new(
            "lambda-skipped",
            format!(
                "lambda = {lambda:e} was left out, because {solver} could not certify it in every fold"
            ),
        )
    };
    let mut warnings: Vec<Warning> = fitted
        .validation
        .iter()
        .filter(|(_, risk)| risk.is_none())
        .map(skipped)
        .collect();
    let judge = |fit: &Inference<'_, Builtin>| {
        assess(
            fit,
            &Judged {
                classes: &|people| fit.classes(&fitted.classifier, people),
                held_out: None,
            },
            options,
        )
    };
    let (assessment, more) = inference.map(judge).transpose()?.unzip();
    warnings.extend(more.into_iter().flatten());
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
