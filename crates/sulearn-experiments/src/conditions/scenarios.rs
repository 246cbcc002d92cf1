//! The default estimator in variations of the paper's study.

use sulearn::{ModelName, Verdict};
use sulearn_table::internal::Form;

use super::record::Column::{Fine, Mean};
use super::record::{Condition, Record};
use super::scoring::{Scored, Truth, options};
use crate::Result;
use crate::data::{Dataset, paper_study};
use crate::method::Method;
use crate::runner::{Runner, Task};

struct Scenario {
    name: &'static str,
    prior: f64,
    nominated: bool,
    arbitrary: f64,
    model: ModelName,
}

const RANDOM: Scenario = Scenario {
    name: "random",
    prior: 0.7,
    nominated: false,
    arbitrary: 0.0,
    model: ModelName::Linear,
};

#[rustfmt::skip]
const SCENARIOS: [Scenario; 8] = [
    RANDOM,
    Scenario { name: "nominated", nominated: true, ..RANDOM },
    Scenario { name: "prior-0.5", prior: 0.5, ..RANDOM },
    Scenario { name: "prior-0.55", prior: 0.55, ..RANDOM },
    Scenario { name: "prior-0.85", prior: 0.85, ..RANDOM },
    Scenario { name: "arbitrary", arbitrary: 0.3, ..RANDOM },
    Scenario { name: "null", arbitrary: 1.0, ..RANDOM },
    Scenario { name: "gaussian", model: ModelName::Gaussian, ..RANDOM },
];

pub fn is_scenario(name: &str) -> bool {
    SCENARIOS.iter().any(|scenario| scenario.name == name)
}

impl Scenario {
    fn draw(&self, set: &Dataset, form: Form, seed: u64) -> Result<Record> {
        let mut study = paper_study();
        (study.shares, study.form, study.seed) = (vec![self.prior], form, seed);
        (study.nominated, study.arbitrary) = (self.nominated, self.arbitrary);
        let trial = set.draw(&study)?;
        let classes: Vec<_> = trial
            .test
            .labels
            .iter()
            .map(|&label| Some(usize::from(!label)))
            .collect();
        let truth = Truth {
            rows: trial.test.points().into(),
            classes: &classes,
        };
        let mut options = options(2, seed);
        options.model = self.model;
        let Scored {
            found, mut record, ..
        } = Scored::new(&trial.sample(), &options, truth)?;
        record.percent("labels", Method::Supervised.run(&trial, &study)?.accuracy);
        let [low, high] = found.prior_interval;
        record.percent("covered", (low..=high).contains(&self.prior));
        if found.verdict != Verdict::NoSignal {
            record.percent("error", (found.share - self.prior).abs());
            record.percent("width", high - low);
        }
        Ok(record)
    }
}

/// Runs the scenarios in `only`, or all. Pairs name `rows`, or else are separate points.
pub fn scenarios(runner: &Runner, sets: &[Dataset], only: &[String], rows: bool) -> Result<String> {
    let form = if rows { Form::Rows } else { Form::Points };
    let mut tables = Vec::new();
    for scenario in SCENARIOS
        .iter()
        .filter(|own| only.is_empty() || only.iter().any(|name| name == own.name))
    {
        let Scenario {
            name,
            prior,
            arbitrary,
            ..
        } = scenario;
        let case = |at: usize| {
            let settings = format!("{name} {rows} {}", sets[at].digest);
            Task::new(&sets[at].name, settings, move |seed| {
                scenario.draw(&sets[at], form, seed)
            })
        };
        let condition = Condition {
            about: &format!(
                "{name}: the prior is {prior}, and a share {arbitrary} of the pairs is arbitrary. Accuracy is on test rows, up to \
                 swapping.\n\"labels\" is logistic regression with the labels. The share's error and width are over the fits with signal."
            ),
            columns: &[
                Mean("accuracy"),
                Mean("labels"),
                Mean("error"),
                Mean("width"),
                Mean("covered"),
                Mean("reliable"),
                Mean("no-signal"),
                Fine("seconds"),
            ],
            cases: (0..sets.len()).map(case).collect(),
            is_pooled: true,
        };
        tables.push(condition.run(runner)?);
    }
    Ok(tables.join("\n"))
}
