//! The figures that sum up the scenarios.

use super::tally::Tally;
use crate::score::mean;
use crate::{published, text};

/// A data set has strong signal if labels give this accuracy at prior 0.7.
const STRONG: f64 = 90.0;
const SHARES: &[&str] = &["prior-0.55", "random", "prior-0.85"];
const CLEAN: &[&str] = &[
    "random",
    "nominated",
    "prior-0.5",
    "prior-0.55",
    "prior-0.85",
];

/// The header and rows of the summary. A figure whose scenarios did not run is a dash.
pub(super) fn rows(tallies: &[Tally]) -> Vec<Vec<String>> {
    let base = |set: &str| {
        tallies
            .iter()
            .find(|t| t.scenario.name == "random" && t.set == set)
    };
    let strong = |t: &Tally| base(t.set).is_some_and(|base| base.supervised >= STRONG);
    let over = |scenarios: &[&str], f: &dyn Fn(&Tally) -> Option<f64>| {
        mean(
            tallies
                .iter()
                .filter(|t| scenarios.contains(&t.scenario.name))
                .filter_map(f),
        )
    };
    let behind = |scenario| over(&[scenario], &|t| Some(t.supervised - t.accuracy));
    let above: Vec<bool> = (tallies.iter().filter(|t| t.scenario.name == "random"))
        .filter_map(|t| Some(t.accuracy > published::best(t.set)?))
        .collect();
    let above = format!(
        "{} of {}",
        above.iter().filter(|&&above| above).count(),
        above.len()
    );
    vec![
        ["What", "Measured"].map(String::from).into(),
        row(
            "Mean accuracy, prior 0.7 not given",
            over(&["random"], &|t| Some(t.accuracy)),
        ),
        ["Rows above the best published entry", &above]
            .map(String::from)
            .into(),
        row(
            "Points behind labels, nominated design",
            behind("nominated"),
        ),
        row(
            "Points behind labels, prior 0.5, up to swapping",
            behind("prior-0.5"),
        ),
        row("Points behind labels, prior 0.85", behind("prior-0.85")),
        row(
            "Accuracy on banana, Gaussian model",
            over(&["gaussian"], &|t| Some(t.accuracy)),
        ),
        row(
            "Points lost to 30% arbitrary pairs",
            over(&["arbitrary"], &|t| {
                Some(base(t.set)?.accuracy - t.accuracy)
            }),
        ),
        row(
            "Error of the share, strong signal",
            over(SHARES, &|t| strong(t).then_some(t.error)),
        ),
        row(
            "Width of its interval, strong signal",
            over(SHARES, &|t| strong(t).then_some(t.width)),
        ),
        row(
            "Coverage of its interval, all sets",
            over(SHARES, &|t| Some(t.covered)),
        ),
        row(
            "`no-signal` when all pairs are arbitrary",
            over(&["null"], &|t| Some(t.no_signal)),
        ),
        row(
            "`reliable` when all pairs are arbitrary",
            over(&["null"], &|t| Some(t.reliable)),
        ),
        row(
            "`reliable` with strong signal",
            over(CLEAN, &|t| strong(t).then_some(t.reliable)),
        ),
    ]
}

pub fn row(what: &str, value: f64) -> Vec<String> {
    vec![what.into(), text::figure(value, 2)]
}
