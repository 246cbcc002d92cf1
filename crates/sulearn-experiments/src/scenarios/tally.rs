//! What the trials of one scenario on one data set add up to.

use sulearn::{Assessment, Design, Verdict};

use super::Scenario;
use crate::method::Outcome;
use crate::score::{mean, up_to_swap};
use crate::text;

pub const LEGEND: &str = "\
labels: the accuracy of logistic regression with the labels of the same training points.
error, bias, width, covered: the estimated share and its 95% interval, against the prior.
reliable, doubtful, no-signal, nominated: how many trials gave that verdict or chose that design.
claimed, actual: estimated and test accuracy, over the trials that gave an estimate.
seconds: one fit on one thread.
";

/// Means over the trials, in percent; NaN where no trial gave the figure.
pub(super) struct Tally<'a> {
    pub scenario: &'a Scenario,
    pub set: &'a str,
    pub accuracy: f64,
    pub supervised: f64,
    pub error: f64,
    bias: f64,
    pub width: f64,
    pub covered: f64,
    pub reliable: f64,
    doubtful: f64,
    pub no_signal: f64,
    nominated: f64,
    claimed: f64,
    actual: f64,
    refused: f64,
    seconds: f64,
    trials: usize,
}

impl<'a> Tally<'a> {
    pub fn new(
        scenario: &'a Scenario,
        set: &'a str,
        outcomes: &[Outcome],
        supervised: &[Outcome],
    ) -> Self {
        let prior = scenario.prior;
        // Near an even split, pairs cannot tell which class is the larger.
        let accuracy = |o: &Outcome| {
            if prior < 0.6 {
                up_to_swap(o.accuracy)
            } else {
                o.accuracy
            }
        };
        let percent =
            |f: &dyn Fn(&Outcome) -> Option<f64>| 100.0 * mean(outcomes.iter().filter_map(f));
        let assessed = |f: &dyn Fn(&Assessment) -> f64| percent(&|o| o.assessment.as_ref().map(f));
        // A refused fit counts against every rate.
        let rate = |f: &dyn Fn(&Assessment) -> bool| {
            percent(&|o| Some(f64::from(o.assessment.as_ref().is_some_and(f))))
        };
        let claim = |o: &Outcome| o.assessment.as_ref()?.accuracy;
        Self {
            scenario,
            set,
            accuracy: percent(&|o| Some(accuracy(o))),
            supervised: 100.0 * mean(supervised.iter().map(|o| o.accuracy)),
            error: assessed(&|a| (a.share - prior).abs()),
            bias: assessed(&|a| a.share - prior),
            width: assessed(&|a| a.prior_interval[1] - a.prior_interval[0]),
            covered: rate(&|a| a.prior_interval[0] <= prior && prior <= a.prior_interval[1]),
            reliable: rate(&|a| a.verdict == Verdict::Reliable),
            doubtful: rate(&|a| a.verdict == Verdict::Doubtful),
            no_signal: rate(&|a| a.verdict == Verdict::NoSignal),
            nominated: rate(&|a| a.design == Design::Nominated),
            claimed: percent(&claim),
            actual: percent(&|o| claim(o).map(|_| accuracy(o))),
            refused: percent(&|o| Some(f64::from(o.refused.is_some()))),
            seconds: mean(outcomes.iter().map(|o| o.seconds)),
            trials: outcomes.len(),
        }
    }

    fn count(&self, percent: f64) -> f64 {
        percent * self.trials as f64 / 100.0
    }
}

/// A column's name, decimals and figure.
type Column = (&'static str, usize, fn(&Tally) -> f64);

const COLUMNS: [Column; 14] = [
    ("accuracy", 1, |t| t.accuracy),
    ("labels", 1, |t| t.supervised),
    ("error", 1, |t| t.error),
    ("bias", 1, |t| t.bias),
    ("width", 1, |t| t.width),
    ("covered", 0, |t| t.covered),
    ("reliable", 0, |t| t.count(t.reliable)),
    ("doubtful", 0, |t| t.count(t.doubtful)),
    ("no-signal", 0, |t| t.count(t.no_signal)),
    ("refused", 0, |t| t.count(t.refused)),
    ("nominated", 0, |t| t.count(t.nominated)),
    ("claimed", 1, |t| t.claimed),
    ("actual", 1, |t| t.actual),
    ("seconds", 2, |t| t.seconds),
];

/// One row for each data set, and their mean.
pub(super) fn table(tallies: &[Tally]) -> String {
    let row = |name: &str, cell: &dyn Fn(Column) -> String| {
        [name.to_owned()]
            .into_iter()
            .chain(COLUMNS.map(cell))
            .collect()
    };
    let mut rows = vec![row("data", &|column| column.0.into())];
    rows.extend(
        tallies
            .iter()
            .map(|t| row(t.set, &|(_, decimals, f)| text::figure(f(t), decimals))),
    );
    rows.push(row("mean", &|(_, decimals, f)| {
        text::figure(
            mean(tallies.iter().map(f).filter(|x| !x.is_nan())),
            decimals.max(1),
        )
    }));
    text::table(&rows)
}
