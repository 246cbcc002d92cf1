//! The assessment: every check's findings, and the verdict that follows from them.

use itertools::{Itertools, izip};
use sulearn_core::model::Model;

use super::findings::percent;
use super::{Finding, Partners, known, pairs, traits};
use crate::fit::Inference;
use crate::linalg::{Matrix, dot, first_greatest};
use crate::statistics::{gather, greatest};
use crate::summary::{coefficients, profiles, recalls, share_profile, subgroups};
use crate::tuning::{
    CLEAR_SIGNAL, CONVERGED, DOUBT, ENOUGH, RELIABLE_ACCURACY, RELIABLE_ERRORS, RELIABLE_WIDTH,
    SIGNAL, SMALL,
};
use crate::{Assessment, Design, Estimator, Options, Result, SharedColumn, Verdict, Warning};

/// The classifier that is judged.
pub(crate) struct Judged<'j> {
    /// The class that it gives to each of some people.
    pub classes: &'j (dyn Fn(&[usize]) -> Result<Vec<usize>> + Sync),
    /// Its probabilities for the people who were searched, each from a fit that held them out. Without those, it is
    /// judged on the people that it saw, and counts as no better than the sampled classifier.
    pub held_out: Option<&'j Matrix>,
}

pub(crate) fn assess<M: Model>(
    fit: &Inference<'_, M>,
    judged: &Judged<'_>,
    options: &Options,
) -> Result<(Assessment, Vec<Warning>)> {
    let (study, search, imputation) = (&fit.study, &fit.search, &fit.imputation);
    let (shares, validation, has_signal) = (&fit.shares, &search.validation, fit.has_signal());
    let is_unbiased = options.chosen_estimator() == Estimator::Unbiased;
    let stage = options.monitor.stage("checking", 1);
    let classes = match judged.held_out {
        Some(eta) => eta.argmax(),
        None => (judged.classes)(&search.kept)?,
    };
    let mut recalls = recalls(&imputation.probabilities, &search.kept, &classes);
    // Two estimators may each take another of two even classes for the larger.
    let interval = shares[0].interval;
    let may_be_swapped = shares.len() == 2 && (interval[0]..=interval[1]).contains(&0.5);
    if is_unbiased && may_be_swapped && dot(&recalls, &fit.prevalence) < 0.5 {
        recalls.iter_mut().for_each(|own| *own = 1.0 - *own);
    }
    let accuracy =
        dot(&recalls, &fit.prevalence).min(judged.held_out.map_or(fit.accuracy, |_| 1.0));

    let mut findings = pairs::check(study);
    let (known, disagreement) =
        known::check(&known_rows(fit, judged, &classes, is_unbiased)?, &recalls).unzip();
    findings.extend(disagreement.flatten());
    let naming = known.as_ref().filter(|known| known.settle_names);
    let is_borne_out = naming.is_some_and(|known| known.interval[0] >= RELIABLE_ACCURACY);
    let (shared_columns, of_traits) = other_traits(fit, is_borne_out, options)?;
    findings.extend(unlike(fit));
    let (for_random, at_random) = imputation.for_random_design(&study.graph, &fit.prevalence);
    let (design, arbitrary_share) = match (options.design, for_random) {
        (Some(Design::Random), _) | (None, 0.0..) => (Design::Random, at_random),
        _ => (Design::Nominated, imputation.arbitrary_share),
    };
    let is_design_clear = options.design.is_some() || for_random < -SIGNAL / 2.0;
    if is_unbiased && design == Design::Nominated && is_design_clear {
        findings.push(Finding::LooksNominated);
    }
    let some = Vec::from_iter(fit.survey.thinned(ENOUGH).0.iter().map(|own| own.person));
    if (has_signal || is_unbiased) && (judged.classes)(&some)?.iter().all_equal() {
        findings.push(Finding::OneClass);
    }
    if has_signal {
        findings.extend(of_traits.into_iter().chain(of_shares(fit, options.prior)));
        let is_unsettled = may_be_swapped && naming.is_none();
        findings.extend(is_unsettled.then_some(Finding::MayBeSwapped(interval)));
    }
    // What a check holds against the fit would make a promise of accuracy mislead.
    let is_trusted = has_signal && findings.iter().all(|own| own.doubt(options).is_none());
    let has_rival = has_signal && !is_borne_out && findings.iter().any(Finding::is_rival);
    let majority = greatest(&fit.prevalence);
    let is_poor =
        accuracy < RELIABLE_ACCURACY || 1.0 - accuracy > RELIABLE_ERRORS * (1.0 - majority);
    findings.extend((has_signal && is_poor).then_some(Finding::Inaccurate { accuracy, majority }));

    let doubts = Vec::from_iter(findings.iter().filter_map(|own| own.doubt(options)));
    let verdict = match (fit.is_checked(), has_signal) {
        (true, false) => Verdict::NoSignal,
        (true, true) if doubts.is_empty() => Verdict::Reliable,
        _ => Verdict::Doubtful,
    };
    let held_out = judged.held_out.unwrap_or(&validation.held_out);
    let sureness = || {
        let sureness = imputation.probabilities.each_row().map(greatest).collect();
        fit.survey.mean(&Matrix::new(study.rows.len(), 1, sureness))[0]
    };
    let mut found = Assessment {
        design,
        share: shares[0].share,
        prior_interval: interval,
        verdict,
        reasons: Vec::new(),
        accuracy: is_trusted.then_some(accuracy),
        arbitrary_share,
        agreement: (fit.is_checked()).then(|| validation.agreement(&search.graph, held_out)),
        share_profile: Vec::new(),
        shares: shares.clone(),
        subgroups: subgroups(study, &fit.survey, has_signal.then_some(imputation)),
        coefficients: Vec::new(),
        shared_columns,
        known,
        class_counts: search.counts.clone(),
        accuracy_with_pairs: (is_trusted && !is_unbiased && !study.has_own_members).then(sureness),
        controls: search.controls.clone(),
        profiles: Vec::new(),
        convergence: fit.convergence,
        doubt: DOUBT * f64::from(has_rival && !is_unbiased),
    };
    if has_signal {
        (found.share_profile, found.profiles) = (share_profile(&shares[0]), profiles(fit));
    }
    let is_sampled = validation.held.is_empty() && !is_unbiased && !options.is_convex();
    if is_sampled && validation.gain >= CLEAR_SIGNAL {
        found.coefficients = coefficients(fit, &options.column_ranges(study.sample.dim())?);
    }
    found.reasons = reasons(fit, &found, doubts, options);
    let warnings = findings.iter().filter_map(|own| own.warning(options));
    stage.advance().map(|()| (found, warnings.collect()))
}

/// Each known row's label and class. One whose label entered the fit has its held-out class, among those of the `searched`.
fn known_rows<M>(
    fit: &Inference<'_, M>,
    judged: &Judged<'_>,
    searched: &[usize],
    is_unbiased: bool,
) -> Result<Vec<[usize; 2]>> {
    let (study, about) = (&fit.study, fit.study.sample.about);
    let label = |list: &[Option<usize>], row: usize| list.get(row).copied().flatten();
    let label = |row| label(about.known, row).or(label(about.checks, row));
    let rows = 0..study.sample.unlabeled.len();
    let rows = rows.filter_map(|row| Some((label(row)?, study.person_of[row])));
    let (labels, people): (Vec<_>, Vec<_>) = rows.unzip();
    if people.is_empty() {
        return Ok(Vec::new());
    }
    let of_row = |(label, i, class)| match fit.search.kept.binary_search(i) {
        Ok(at) if !is_unbiased && study.graph.people[*i].known.is_some() => [label, searched[at]],
        _ => [label, class],
    };
    let classes = (judged.classes)(&people)?;
    Ok(izip!(labels, &people, classes).map(of_row).collect())
}

fn other_traits<M>(
    fit: &Inference<'_, M>,
    is_borne_out: bool,
    options: &Options,
) -> Result<(Vec<SharedColumn>, Vec<Finding>)> {
    let (search, k) = (&fit.search, fit.shares.len());
    let classes = gather(&fit.imputation.draws[0], &search.kept);
    let columns = options.examined_ranges(fit.study.sample.dim(), fit.scale)?;
    let rows = gather(&fit.winsorised.rows(&fit.study.rows), &search.kept);
    let examined = Partners::new(&search.graph, &classes, k).examine(&rows, &columns);
    let restated = examined.iter().find(|own| own.is_restated && !is_borne_out);
    let restated = restated.map(|own| own.shared.column);
    let mut shared: Vec<SharedColumn> = examined.into_iter().map(|own| own.shared).collect();
    for own in &mut shared {
        own.is_suspect = fit.has_signal() && (own.is_suspect || restated == Some(own.column));
    }
    let mut suspects: Vec<&SharedColumn> = shared.iter().filter(|own| own.is_suspect).collect();
    suspects.sort_by(|a, b| b.z.total_cmp(&a.z));

    let other = traits::other_trait(&search.graph, &search.tiles, &classes, k);
    // Where controls were needed and another trait is still there, or many links of a network cross the classes,
    // those are only one of several things that the pairs follow.
    let is_crossed = search.graph.is_network() && fit.imputation.arbitrary_share > 2.0 * SMALL;
    let is_tangled = !search.controls.is_empty() && (other.is_there || is_crossed);
    let is_shared = other.is_there || !suspects.is_empty();
    let of_suspects = Finding::OtherTrait(suspects.iter().map(|own| own.column).collect());
    let findings = [
        (restated.map(Finding::Restated)).or(is_shared.then_some(of_suspects)),
        (other.is_rival || is_tangled).then_some(Finding::RivalTrait),
        (other.is_class && !search.graph.is_network()).then_some(Finding::TooFewClasses(k)),
        search.validation.has_rival.then_some(Finding::RivalSplit),
    ];
    Ok((shared, findings.into_iter().flatten().collect()))
}

/// Members that are points of their own must be like the table in every column, and rows only in those that matter.
fn unlike<M: Model>(fit: &Inference<'_, M>) -> Option<Finding> {
    let (unlike, basis) = (&fit.unlike, &fit.search.basis);
    if fit.study.has_own_members && (unlike.is_in_doubt || !unlike.coordinates.is_empty()) {
        let features = basis.features.iter().filter(|_| basis.model.is_identity());
        let named = features.flat_map(|features| gather(features, &unlike.coordinates));
        return Some(Finding::MembersDiffer(named.collect()));
    }
    (unlike.is_in_doubt && fit.has_signal()).then_some(Finding::UnpairedDiffer)
}

fn of_shares<M>(fit: &Inference<'_, M>, prior: Option<f64>) -> impl Iterator<Item = Finding> {
    let width = |class: usize| fit.shares[class].interval[1] - fit.shares[class].interval[0];
    let class = first_greatest((0..fit.shares.len()).map(|class| (1e6 * width(class)).round()));
    let interval = fit.shares[0].interval;
    // A true prior falls outside the 95% interval too often for a warning, so it is widened.
    let slack = (width(0) / 2.0).max(SMALL / 4.0);
    let is_far = |prior: &f64| !(interval[0] - slack..=interval[1] + slack).contains(prior);
    let rhat = fit.convergence.map_or(1.0, |own| own.rhat);
    let findings = [
        (fit.search.validation.gain < CLEAR_SIGNAL).then_some(Finding::Thin),
        (width(class) > RELIABLE_WIDTH).then_some(Finding::Imprecise {
            class,
            interval: fit.shares[class].interval,
        }),
        (rhat > CONVERGED).then_some(Finding::NotConverged(rhat)),
        (prior.filter(is_far)).map(|prior| Finding::PriorContradicted { prior, interval }),
    ];
    findings.into_iter().flatten()
}

fn reasons<M>(
    fit: &Inference<'_, M>,
    found: &Assessment,
    doubts: Vec<String>,
    options: &Options,
) -> Vec<String> {
    let Some(agreement) = found.agreement else {
        return vec![
            "There are too few pairs to hold any out, so nothing could be checked.".into(),
        ];
    };
    let finding = match (fit.has_signal(), fit.search.validation.by_columns < SIGNAL) {
        (true, false) => "Partners are more alike than chance allows",
        (true, true) => "The pairs fall into classes, but the columns show little of them",
        (false, false) => "Partners are alike in so many ways that no one split stands out",
        (false, true) => "Partners are no more alike than chance allows",
    };
    let (observed, chance) = (percent(agreement.observed), percent(agreement.chance));
    let mut reasons = vec![format!(
        "{finding}: {observed} of {} held-out pairs were classed as they say, against {chance} by chance.",
        agreement.pairs
    )];
    if options.controls.is_empty() && !found.controls.is_empty() {
        let names = options.names_of_columns(&found.controls);
        reasons.push(format!("Partners share {names} whatever their class, so only agreement beyond that counts. If that is the trait that you mean, turn the controls off."));
    }
    reasons.extend(fit.recruited.map(|trees| {
        format!("The people seem to have been recruited through each other, so the intervals count their {trees} separate sets as the sample.")
    }));
    match (found.verdict, found.accuracy) {
        (Verdict::NoSignal, _) => reasons.push("Either the pairs do not follow a class, or these columns and this model cannot tell the classes apart. Neither the classes nor their shares should be used.".into()),
        // Rounding must not promise certainty.
        (Verdict::Reliable, Some(accuracy)) => reasons.push(format!("About {} of new rows should be classed correctly.", percent(accuracy.min(0.99)))),
        _ => reasons.extend(doubts),
    }
    if found.doubt > 0.0 {
        reasons.push("The probabilities allow one chance in three that these are not the classes that you mean. Known rows can settle that.".into());
    }
    reasons
}
