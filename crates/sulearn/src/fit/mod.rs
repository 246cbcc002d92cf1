//! Fitting by name: the one place where the estimator, prior, loss and solver are chosen.

mod likelihood;
mod pairing;
mod stream;
mod sums;
mod teaching;

pub use likelihood::Likelihood;
pub use pairing::{Pairing, Posterior};
pub use stream::Stream;
pub use sums::fit_sums;
pub use teaching::{Learner, teach};

use crate::assessment::assess;
use crate::likelihood::Study;
use crate::loss::{ConvexLoss, DoubleHinge, Logistic, Squared};
use crate::model::Builtin;
use crate::parallel::in_pool;
use crate::solver::{InteriorPoint, LinearSystem, Newton, Solver};
use crate::unbiased::supervision::Supervision;
use crate::{
    Classifier, Error, Estimator, Fit, LossName, ModelName, Options, Report, Result, Rows, Sample,
    Scale, SolverName, Unbiased, UnbiasedFit, Warning,
};

/// An estimated prior stays this far from ½, where the unbiased risk is undefined.
const LEAST_MAJORITY: f64 = 0.51;

/// Fits a classifier to pairs and unlabeled points, on the current rayon pool.
pub fn fit(sample: &Sample<'_>, options: &Options) -> Result<Fit> {
    options.validate()?;
    in_pool(|| match options.chosen_estimator() {
        Estimator::Likelihood => likelihood::fit(sample, options, &likelihood::builtin(options)),
        Estimator::Unbiased => fit_unbiased(Some(sample), options, |prior| {
            train_on_pairs(sample, prior, options)
        }),
    })
}

/// Fits a classifier to labels, where `true` is class +1: the yardstick for a fit without them.
///
/// The loss is logistic unless another is named. The estimator, prior and design are not used.
pub fn fit_labeled<'a>(
    points: impl Into<Rows<'a>>,
    labels: &[bool],
    options: &Options,
) -> Result<Classifier> {
    let backend = options.backend(LossName::Logistic)?;
    let data = Supervision::from_labels(points.into(), labels)?;
    let classifier = in_pool(|| train(&data, backend, options))?.classifier;
    Ok(Classifier {
        log_odds: backend.0 == LossName::Logistic,
        ..classifier
    })
}

/// Settles the prior, has `train` fit at it, and judges the result on `sample`.
pub(crate) fn fit_unbiased(
    sample: Option<&Sample<'_>>,
    options: &Options,
    train: impl FnOnce(f64) -> Result<UnbiasedFit<Builtin>>,
) -> Result<Fit> {
    let (loss, solver) = options.backend(LossName::Squared)?;
    // The pair likelihood is our best estimate of the share, and our only test of the pairs.
    let scale = if options.scale == Scale::TfIdf {
        Scale::TfIdf
    } else {
        Scale::Auto
    };
    let checking = Options {
        lambdas: Vec::new(),
        scale,
        ..options.clone()
    };
    if sample.is_some_and(|sample| !sample.about.groups.is_empty()) {
        return Err(Error::option(
            "the unbiased estimator needs pairs drawn at random, and not groups: use the likelihood estimator, with no loss or solver",
        ));
    }
    let sample = sample.filter(|_| options.assess || options.prior.is_none());
    let study = sample
        .map(|sample| Study::new(sample, &checking))
        .transpose()?;
    let gather = || {
        study
            .as_ref()
            .map(|study| study.fit(&checking, &likelihood::builtin(&checking)))
            .transpose()
    };
    let (prior, evidence) = match (options.prior, &study) {
        (Some(prior), _) => (prior, None),
        (None, Some(study)) if !study.everyone.is_foldable() => {
            return Err(Error::PriorNotIdentified);
        }
        (None, _) => {
            let evidence = gather()?.ok_or_else(|| {
                Error::option("sums alone cannot estimate the prior: give it, or a subsample")
            })?;
            (
                evidence.held_out.shares[0].share.max(LEAST_MAJORITY),
                Some(evidence),
            )
        }
    };
    let fitted = train(prior)?;
    let skipped = fitted.validation.iter().filter(|(_, risk)| risk.is_none());
    let mut warnings: Vec<Warning> = skipped
        .map(|(lambda, _)| {
            let message = format!("lambda = {lambda:e} was left out, because {solver} could not certify it in every fold");
            Warning::new("lambda-skipped", message)
        })
        .collect();
    let mut assessment = None;
    if let Some(study) = study.as_ref().filter(|_| options.assess) {
        let evidence = match evidence {
            None if study.everyone.is_foldable() => gather()?,
            evidence => evidence,
        };
        let (found, more) = assess(study, evidence.as_ref(), &fitted.classifier, options)?;
        assessment = Some(found);
        warnings.extend(more);
    }
    let report = Report {
        estimator: Estimator::Unbiased,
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
    })
}

pub(crate) fn train_on_pairs(
    sample: &Sample<'_>,
    prior: f64,
    options: &Options,
) -> Result<UnbiasedFit<Builtin>> {
    let started = std::time::Instant::now();
    let data = Supervision::from_pairs(sample, prior)?;
    let prepared = started.elapsed().as_secs_f64();
    let mut fitted = train(&data, options.backend(LossName::Squared)?, options)
        .map_err(|error| sample.explain(error))?;
    fitted.solve_seconds += prepared;
    Ok(fitted)
}

fn train(
    data: &Supervision<'_>,
    (loss, solver): (LossName, SolverName),
    options: &Options,
) -> Result<UnbiasedFit<Builtin>> {
    #[cfg(feature = "clarabel")]
    use crate::solver::Clarabel;
    #[cfg(feature = "osqp")]
    use crate::solver::Osqp;
    use {LossName as L, SolverName as S};
    match (loss, solver) {
        (L::Squared, S::LinearSystem) => train_with(Squared, LinearSystem, data, options),
        (L::Squared, S::Newton) => train_with(Squared, Newton, data, options),
        (L::Logistic, S::Newton) => train_with(Logistic, Newton, data, options),
        (L::DoubleHinge, S::InteriorPoint) => train_with(DoubleHinge, InteriorPoint, data, options),
        #[cfg(feature = "clarabel")]
        (L::Squared, S::Clarabel) => train_with(Squared, Clarabel, data, options),
        #[cfg(feature = "clarabel")]
        (L::Logistic, S::Clarabel) => train_with(Logistic, Clarabel, data, options),
        #[cfg(feature = "clarabel")]
        (L::DoubleHinge, S::Clarabel) => train_with(DoubleHinge, Clarabel, data, options),
        #[cfg(feature = "osqp")]
        (L::Squared, S::Osqp) => train_with(Squared, Osqp, data, options),
        #[cfg(feature = "osqp")]
        (L::DoubleHinge, S::Osqp) => train_with(DoubleHinge, Osqp, data, options),
        _ => Err(Error::SolverMismatch { loss, solver }),
    }
}

fn train_with<L: ConvexLoss>(
    loss: L,
    solver: impl Solver<L> + 'static,
    data: &Supervision<'_>,
    options: &Options,
) -> Result<UnbiasedFit<Builtin>> {
    // Boxed, so that the training code is compiled once for each loss rather than for each solver too.
    let estimator = Unbiased::new(loss, Box::new(solver) as Box<dyn Solver<L>>)
        .with_scale(options.scale)
        .with_lambdas(&options.lambdas)
        .with_seed(options.seed)
        .with_monitor(options.monitor.clone());
    if options.model == ModelName::Linear {
        return estimator.train(data, Builtin::Linear);
    }
    let rows: Vec<_> = data.parts[..data.reference]
        .iter()
        .flat_map(|part| part.rows.iter().copied())
        .collect();
    estimator.train_mapped(data, |scaling| {
        Builtin::candidates(options.model, &rows, scaling, options.seed)
    })
}
