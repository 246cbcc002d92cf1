//! The gate on accuracy: what the docs claim, held against a few seeded draws of the same simulations.
//!
//! Each claim says that something happens in at least some share of the draws. It fails only if so few would happen
//! by chance less than once in a thousand times. So a change that keeps every claim true, and only moves the random
//! numbers, fails the whole gate less than three times in a hundred.

use std::ops::RangeInclusive;

use rayon::prelude::*;
use statrs::distribution::{Binomial, DiscreteCDF};

use super::{Condition, classes, designs, selection, trust};
use crate::record::Record;

const FALSE_ALARMS: f64 = 1e-3;

struct Draws(Vec<Record>);

/// So many `draws` of each case whose name holds one of the `names`.
fn draw(mut condition: Condition, names: &[&str], draws: u64) -> Draws {
    let cases = &mut condition.cases;
    cases.retain(|case| names.iter().any(|name| case.name.contains(name)));
    assert!(cases.len() >= names.len(), "a case is gone");
    // Each case has seeds of its own, so that the draws are independent.
    let seeded = |(case, at): (_, u64)| (0..draws).map(move |draw| (case, 1000 * at + draw));
    let fits = Vec::from_iter(cases.iter().zip(0..).flat_map(seeded));
    let records = fits.par_iter().map(|(case, seed)| (case.draw)(*seed));
    Draws(records.map(Result::unwrap).collect())
}

impl Draws {
    /// Claims that a figure lies in a range at this rate. A draw that lacks the figure counts against it.
    fn within(self, figure: &str, range: RangeInclusive<f64>, rate: f64) -> Self {
        let values = Vec::from_iter(self.0.iter().map(|record| record.get(figure)));
        let held = values.iter().flatten().filter(|x| range.contains(x));
        let binomial = Binomial::new(rate, values.len() as u64).unwrap();
        let is_plausible = binomial.cdf(held.count() as u64) >= FALSE_ALARMS;
        assert!(is_plausible, "{figure} is not in {range:?}: {values:.1?}");
        self
    }

    fn yes(self, figure: &str, rate: f64) -> Self {
        self.within(figure, 100.0..=100.0, rate)
    }

    fn no(self, figure: &str, rate: f64) -> Self {
        self.within(figure, 0.0..=0.0, rate)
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
    draw(selection::naming(), &cases, 12)
        .yes("covered", 0.95)
        .yes("reliable", 0.98)
        .within("width", 5.0..=7.5, 0.98)
        .within("accuracy", 93.0..=100.0, 0.98);
}

#[test]
fn a_class_that_is_silent_or_full_of_hubs_keeps_its_share() {
    draw(selection::naming(), &["silent", "four times"], 6)
        .yes("covered", 0.95)
        .within("bias", -5.0..=5.0, 0.99);
}

#[test]
fn a_shared_trait_is_controlled_unaided_and_is_no_signal_by_itself() {
    draw(selection::naming(), &["town"], 6)
        .within("controls", 1.0..=1.0, 0.98)
        .within("accuracy", 93.0..=100.0, 0.98);
    let cases = ["control town", "control sex and age"];
    draw(trust::only_control(), &cases, 4).yes("no-signal", 0.95);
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
    draw(trust::misleading(), &cases, 3).no("misleads", 0.99);
    // The groups' own habits leave one draw in five with no signal.
    draw(trust::misleading(), &["threads as groups"], 12).within("accuracy", 65.0..=100.0, 0.75);
}

#[test]
fn a_sample_that_is_not_typical_is_never_reliable_and_wrong() {
    draw(selection::selection(), &["extreme", "snowball"], 3).no("reliable", 0.98);
}

#[test]
fn several_classes_are_counted_and_their_shares_covered() {
    draw(classes::coverage(), &["3 classes, strong"], 4)
        .yes("covered", 0.95)
        .yes("reliable", 0.95);
    draw(classes::coverage(), &["5 classes"], 4).yes("covered", 0.95);
    draw(classes::auto(), &["4 classes"], 4).yes("found", 0.95);
}

#[test]
fn pairs_alone_show_classes_unless_they_are_arbitrary() {
    draw(classes::plain(), &["all arbitrary"], 12).yes("no-signal", 0.98);
    draw(classes::plain(), &["each, 20% arbitrary"], 4).within("with pairs", 97.0..=100.0, 0.95);
}

#[test]
fn intervals_allow_for_clusters_and_subgroups() {
    draw(designs::designs(), &["20 clusters"], 8)
        .yes("covered", 0.95)
        .within("width", 11.0..=25.0, 0.98);
    draw(designs::subgroups(), &["2 classes, moderate"], 8)
        .yes("wave covered", 0.95)
        .yes("answer covered", 0.92);
}
