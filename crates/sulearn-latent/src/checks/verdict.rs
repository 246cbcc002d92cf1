//! The assessment: every check's findings, and the verdict that follows from them.

use sulearn_core::model::Model;

use super::findings::percent;
use super::{Finding, Partners, known, pairs, traits};
use crate::fit::Inference;
use crate::linalg::{Matrix, dot, first_greatest};
use crate::summary::{coefficients, profiles, recalls, share_profile, subgroups};
use crate::tuning::{
    CLEAR_SIGNAL, CONVERGED, DOUBT, RELIABLE_ACCURACY, RELIABLE_ERRORS, RELIABLE_WIDTH, SIGNAL,
    SMALL,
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
    let Inference {
        study,
        search,
        survey,
        imputation,
        shares,
        ..
    } = fit;
    let k = shares.len();
    let is_unbiased = options.chosen_estimator() == Estimator::Unbiased;
    let point_shares = shares.iter().map(|own| own.share).collect::<Vec<_>>();
    let stage = options.monitor.stage("checking", 1);
    let classes = match judged.held_out {
        Some(eta) => (0..eta.rows())
            .map(|i| first_greatest(eta.row(i).iter().copied()))
            .collect(),
        None => (judged.classes)(&search.kept)?,
    };
    let mut recalls = recalls(&imputation.probabilities, &search.kept, &classes);
    // Two estimators may each take another of two even classes for the larger.
    let may_be_swapped = k == 2 && (shares[0].interval[0]..=shares[0].interval[1]).contains(&0.5);
    if is_unbiased && may_be_swapped && dot(&recalls, &point_shares) < 0.5 {
        recalls
            .iter_mut()
            .for_each(|recall| *recall = 1.0 - *recall);
    }
    let accuracy = dot(&recalls, &point_shares).min(if judged.held_out.is_some() {
        1.0
    } else {
        fit.accuracy
    });

    let mut findings = pairs::check(study);
    let (known, disagreement) =
        known::check(&known_rows(fit, judged, &classes, is_unbiased)?, &recalls).unzip();
    findings.extend(disagreement.flatten());
    let is_named = known.as_ref().is_some_and(|known| known.settle_names);
    let is_borne_out = is_named
        && known
            .as_ref()
            .is_some_and(|known| known.interval[0] >= RELIABLE_ACCURACY);
    let (shared_columns, of_traits) = other_traits(fit, is_borne_out, options)?;
    findings.extend(unlike(fit));
    let (for_random, arbitrary_at_random) =
        imputation.for_random_design(&study.graph, &point_shares);
    let design = options.design.unwrap_or(if for_random >= 0.0 {
        Design::Random
    } else {
        Design::Nominated
    });
    if is_unbiased
        && design == Design::Nominated
        && (options.design.is_some() || for_random < -SIGNAL / 2.0)
    {
        findings.push(Finding::LooksNominated);
    }
    let some: Vec<usize> = survey
        .thinned(crate::tuning::ENOUGH)
        .0
        .iter()
        .map(|own| own.person)
        .collect();
    if (fit.has_signal() || is_unbiased)
        && (judged.classes)(&some)?
            .windows(2)
            .all(|pair| pair[0] == pair[1])
    {
        findings.push(Finding::OneClass);
    }
    if fit.has_signal() {
        findings.extend(of_traits);
        findings.extend(of_shares(fit, options.prior));
        findings.extend(
            (may_be_swapped && !is_named).then_some(Finding::MayBeSwapped(shares[0].interval)),
        );
    }
    // What a check holds against the fit would make a promise of accuracy mislead.
    let is_trusted = fit.has_signal()
        && findings
            .iter()
            .all(|finding| finding.doubt(options).is_none());
    let has_rival = fit.has_signal() && !is_borne_out && findings.iter().any(Finding::is_rival);
    let majority = point_shares.iter().copied().fold(0.0, f64::max);
    if fit.has_signal()
        && (accuracy < RELIABLE_ACCURACY || 1.0 - accuracy > RELIABLE_ERRORS * (1.0 - majority))
    {
        findings.push(Finding::Inaccurate { accuracy, majority });
    }

    let agreement = fit.is_checked().then(|| {
        search.validation.agreement(
            &search.graph,
            judged.held_out.unwrap_or(&search.validation.held_out),
        )
    });
    let doubts: Vec<String> = findings
        .iter()
        .filter_map(|finding| finding.doubt(options))
        .collect();
    let verdict = match (fit.is_checked(), fit.has_signal()) {
        (true, false) => Verdict::NoSignal,
        (true, true) if doubts.is_empty() => Verdict::Reliable,
        _ => Verdict::Doubtful,
    };
    let profiles = if fit.has_signal() {
        profiles(study, survey, imputation)
    } else {
        Vec::new()
    };
    let columns = options.column_ranges(study.sample.dim())?;
    let is_clear = search.validation.gain >= CLEAR_SIGNAL
        && search.validation.held.is_empty()
        && !is_unbiased
        && !options.is_convex();
    let sureness = Matrix::from_fn(study.rows.len(), 1, |i, _| {
        imputation
            .probabilities
            .row(i)
            .iter()
            .copied()
            .fold(0.0, f64::max)
    });
    let mut found = Assessment {
        design,
        share: shares[0].share,
        prior_interval: shares[0].interval,
        verdict,
        reasons: Vec::new(),
        accuracy: is_trusted.then_some(accuracy),
        arbitrary_share: if design == Design::Random {
            arbitrary_at_random
        } else {
            imputation.arbitrary_share
        },
        agreement,
        share_profile: if fit.has_signal() {
            share_profile(&shares[0])
        } else {
            Vec::new()
        },
        shares: shares.clone(),
        subgroups: subgroups(study, survey, fit.has_signal().then_some(imputation)),
        coefficients: fit
            .sampled
            .as_ref()
            .filter(|_| is_clear)
            .map_or(Vec::new(), |sampled| {
                coefficients(study, survey, &search.basis, sampled, &columns)
            }),
        shared_columns,
        known,
        class_counts: search.counts.clone(),
        accuracy_with_pairs: (is_trusted && !is_unbiased && !study.has_own_members)
            .then(|| survey.mean(&sureness)[0]),
        controls: search.controls.clone(),
        profiles,
        convergence: fit.convergence,
        doubt: if has_rival && !is_unbiased {
            DOUBT
        } else {
            0.0
        },
    };
    found.reasons = reasons(fit, &found, doubts, options);
    stage.advance()?;
    Ok((
        found,
        findings
            .iter()
            .filter_map(|finding| finding.warning(options))
            .collect(),
    ))
}

/// Each known row's label and class. One whose label entered the fit has its held-out class, among those of the `searched`.
fn known_rows<M>(
    fit: &Inference<'_, M>,
    judged: &Judged<'_>,
    searched: &[usize],
    is_unbiased: bool,
) -> Result<Vec<[usize; 2]>> {
    let (study, about) = (&fit.study, fit.study.sample.about);
    let label = |row: usize| {
        [about.known, about.checks]
            .iter()
            .find_map(|list| list.get(row).copied().flatten())
    };
    let (labels, people): (Vec<_>, Vec<_>) = (0..study.sample.unlabeled.len())
        .filter_map(|row| Some((label(row)?, study.person_of[row])))
        .unzip();
    let entered = |i: usize| {
        !is_unbiased
            && study
                .graph
                .people
                .get(i)
                .is_some_and(|person| person.known.is_some())
    };
    let held_out = |i: usize| {
        fit.search
            .kept
            .binary_search(&i)
            .ok()
            .filter(|_| entered(i))
            .map(|at| searched[at])
    };
    let classes = if people.is_empty() {
        Vec::new()
    } else {
        (judged.classes)(&people)?
    };
    Ok(labels
        .into_iter()
        .zip(people)
        .zip(classes)
        .map(|((label, i), class)| [label, held_out(i).unwrap_or(class)])
        .collect())
}

fn other_traits<M>(
    fit: &Inference<'_, M>,
    is_borne_out: bool,
    options: &Options,
) -> Result<(Vec<SharedColumn>, Vec<Finding>)> {
    let (search, k) = (&fit.search, fit.shares.len());
    let classes: Vec<u8> = search
        .kept
        .iter()
        .map(|&i| fit.imputation.draws[0][i])
        .collect();
    let columns = options.examined_ranges(fit.study.sample.dim(), fit.scale)?;
    let rows = fit.winsorised.rows(&fit.study.rows);
    let examined = Partners::new(&search.graph, &classes, k).examine(
        &search.kept.iter().map(|&i| rows[i]).collect::<Vec<_>>(),
        &columns,
    );
    let restated = examined
        .iter()
        .find(|own| own.is_restated && !is_borne_out)
        .map(|own| own.shared.column);
    let mut shared: Vec<SharedColumn> = examined.into_iter().map(|own| own.shared).collect();
    shared.iter_mut().for_each(|own| {
        own.is_suspect = fit.has_signal() && (own.is_suspect || restated == Some(own.column))
    });
    let mut suspects: Vec<&SharedColumn> = shared.iter().filter(|own| own.is_suspect).collect();
    suspects.sort_by(|a, b| b.z.total_cmp(&a.z));

    let other = traits::other_trait(&search.graph, &search.tiles, &classes, k);
    // Where controls were needed and another trait is still there, or many links of a network cross the classes,
    // those are only one of several things that the pairs follow.
    let is_crossed = search.graph.is_network() && fit.imputation.arbitrary_share > 2.0 * SMALL;
    let is_tangled = !search.controls.is_empty() && (other.is_there || is_crossed);
    let is_shared = other.is_there || !suspects.is_empty();
    let findings =
        [
            restated.map(Finding::Restated).or(is_shared
                .then(|| Finding::OtherTrait(suspects.iter().map(|own| own.column).collect()))),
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
        let features = basis
            .features
            .as_ref()
            .filter(|_| basis.model.is_identity());
        return Some(Finding::MembersDiffer(
            features.map_or(Vec::new(), |features| {
                unlike.coordinates.iter().map(|&j| features[j]).collect()
            }),
        ));
    }
    (unlike.is_in_doubt && fit.has_signal()).then_some(Finding::UnpairedDiffer)
}

fn of_shares<M>(fit: &Inference<'_, M>, prior: Option<f64>) -> impl Iterator<Item = Finding> {
    let width = |class: usize| fit.shares[class].interval[1] - fit.shares[class].interval[0];
    let class = first_greatest((0..fit.shares.len()).map(|class| (1e6 * width(class)).round()));
    let interval = fit.shares[0].interval;
    // A true prior falls outside the 95% interval too often for a warning, so it is widened.
    let slack = (width(0) / 2.0).max(SMALL / 4.0);
    let findings = [
        (fit.search.validation.gain < CLEAR_SIGNAL).then_some(Finding::Thin),
        (width(class) > RELIABLE_WIDTH).then_some(Finding::Imprecise {
            class,
            interval: fit.shares[class].interval,
        }),
        fit.convergence
            .filter(|own| own.rhat > CONVERGED)
            .map(|own| Finding::NotConverged(own.rhat)),
        prior
            .filter(|prior| !(interval[0] - slack..=interval[1] + slack).contains(prior))
            .map(|prior| Finding::PriorContradicted { prior, interval }),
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
