//! The gate on accuracy: what the docs claim, held against a few seeded draws of the same simulations.
//!
//! Each claim says that something happens in at least some share of the draws. It fails only if so few would happen
//! by chance less than once in a thousand times. So a change that keeps every claim true, and only moves the random
//! numbers, fails the whole gate less than three times in a hundred.

use rayon::prelude::*;
use statrs::distribution::{Binomial, DiscreteCDF};

use super::record::{Condition, Record};
use super::{classes, designs, plain, selection, trust};

const FALSE_ALARMS: f64 = 1e-3;

/// A figure, the range in which it lies, and how often it is claimed to. A draw that lacks the figure counts against it.
type Claim = (&'static str, std::ops::RangeInclusive<f64>, f64);

fn yes(figure: &'static str, rate: f64) -> Claim {
    (figure, 100.0..=100.0, rate)
}

/// Holds the `claims` against so many `draws` of each case whose name holds one of `cases`.
fn hold(condition: Condition<'_>, cases: &[&str], draws: u64, claims: &[Claim]) {
    let tasks = condition
        .cases
        .iter()
        .filter(|task| cases.iter().any(|case| task.name.contains(case)));
    // Each case has seeds of its own, so that the draws are independent.
    let jobs: Vec<_> = (tasks
        .zip(0..)
        .flat_map(|(task, at)| (0..draws).map(move |draw| (task, 1000 * at + draw))))
    .collect();
    assert!(jobs.len() >= cases.len() * draws as usize, "a case is gone");
    let records: Vec<Record> = jobs
        .par_iter()
        .map(|(task, seed)| (task.run)(*seed).unwrap())
        .collect();
    for (figure, range, rate) in claims {
        let values: Vec<Option<f64>> = records
            .iter()
            .map(|record| record.values(figure).next())
            .collect();
        let held = values
            .iter()
            .flatten()
            .filter(|value| range.contains(value))
            .count();
        let chance = Binomial::new(*rate, values.len() as u64)
            .unwrap()
            .cdf(held as u64);
        assert!(
            chance >= FALSE_ALARMS,
            "{figure} is in {range:?} in {held} draws of {values:.1?}"
        );
    }
}

#[test]
fn clean_and_arbitrary_pairs_of_both_designs_give_a_direct_question_s_interval() {
    let cases = [
        "everyone names one",
        "15% arbitrary",
        "35% name one",
        "random design",
        "realistic",
    ];
    let claims = [
        yes("covered", 0.95),
        yes("reliable", 0.98),
        ("width", 5.0..=7.5, 0.98),
        ("accuracy", 93.0..=100.0, 0.98),
    ];
    hold(selection::naming(), &cases, 12, &claims);
}

#[test]
fn a_class_that_is_silent_or_full_of_hubs_keeps_its_share() {
    hold(
        selection::naming(),
        &["silent", "four times"],
        6,
        &[yes("covered", 0.95), ("bias", -5.0..=5.0, 0.99)],
    );
}

#[test]
fn a_shared_trait_is_controlled_unaided_and_is_no_signal_by_itself() {
    hold(
        selection::naming(),
        &["town"],
        6,
        &[
            ("controls", 1.0..=1.0, 0.98),
            ("accuracy", 93.0..=100.0, 0.98),
        ],
    );
    hold(
        trust::only_control(),
        &["control town", "control sex and age"],
        4,
        &[yes("no-signal", 0.95)],
    );
}

#[test]
fn groups_copies_and_shared_traits_do_not_mislead() {
    let cases = [
        "sex 90%, class 20%",
        "age 90%",
        "threads as cliques",
        "threads with no signal",
        "duplicate rows",
    ];
    hold(
        trust::misleading(),
        &cases,
        3,
        &[("misleads", 0.0..=0.0, 0.99)],
    );
    hold(
        trust::misleading(),
        &["threads as groups"],
        // The groups' own habits leave one draw in five with no signal.
        12,
        &[("accuracy", 65.0..=100.0, 0.75)],
    );
}

#[test]
fn a_sample_that_is_not_typical_is_never_reliable_and_wrong() {
    hold(
        selection::selection(),
        &["extreme", "snowball"],
        3,
        &[("reliable", 0.0..=0.0, 0.98)],
    );
}

#[test]
fn several_classes_are_counted_and_their_shares_covered() {
    hold(
        classes::coverage(),
        &["3 classes, strong"],
        4,
        &[yes("covered", 0.95), yes("reliable", 0.95)],
    );
    hold(
        classes::coverage(),
        &["5 classes"],
        4,
        &[yes("covered", 0.95)],
    );
    hold(classes::auto(), &["4 classes"], 4, &[yes("found", 0.95)]);
}

#[test]
fn pairs_alone_show_classes_unless_they_are_arbitrary() {
    hold(
        plain::plain(),
        &["all arbitrary"],
        12,
        &[yes("no-signal", 0.98)],
    );
    hold(
        plain::plain(),
        &["each, 20% arbitrary"],
        4,
        &[("with pairs", 97.0..=100.0, 0.95)],
    );
}

#[test]
fn intervals_allow_for_clusters_and_subgroups() {
    hold(
        designs::designs(),
        &["20 clusters"],
        8,
        &[yes("covered", 0.95), ("width", 11.0..=25.0, 0.98)],
    );
    hold(
        designs::subgroups(),
        &["2 classes, moderate"],
        8,
        &[yes("wave covered", 0.95), yes("answer covered", 0.92)],
    );
}
