//! The default estimator in variations of the paper's study.

use anyhow::Result;
use sulearn::{ModelName, Verdict};
use sulearn_table::internal::{Form, Labeled};

use super::Condition;
use super::scoring::{Scored, Truth, options};
use crate::data::{Directory, Trial, paper_study};
use crate::method::Method;
use crate::record::values;
use crate::runner::{Runner, Settings, case};

/// Each scenario's name, its prior and its share of arbitrary pairs.
const SCENARIOS: [(&str, f64, f64); 8] = [
    ("random", 0.7, 0.0),
    ("nominated", 0.7, 0.0),
    ("prior-0.5", 0.5, 0.0),
    ("prior-0.55", 0.55, 0.0),
    ("prior-0.85", 0.85, 0.0),
    ("arbitrary", 0.7, 0.3),
    ("null", 0.7, 1.0),
    ("gaussian", 0.7, 0.0),
];

#[derive(clap::Args)]
pub struct Scenarios {
    #[command(flatten)]
    data: Directory,
    /// Let pairs name rows of the unlabeled sample, instead of further points
    #[arg(long)]
    rows: bool,
}

impl Scenarios {
    pub fn run(mut self, settings: &Settings) -> Result<String> {
        let is_scenario = |name: &mut String| SCENARIOS.iter().any(|of| of.0 == name);
        let chosen = Vec::from_iter(self.data.only.extract_if(.., is_scenario));
        let files = self.data.files(".libsvm")?;
        let sets = files.read()?;
        let runner = Runner::new(settings, &files)?;
        let form = if self.rows { Form::Rows } else { Form::Points };
        let mut tables = Vec::new();
        for scenario @ (name, prior, arbitrary) in SCENARIOS {
            if !chosen.is_empty() && !chosen.contains(&name.into()) {
                continue;
            }
            let cases = (sets.iter())
                .map(|(name, set)| case(*name, move |seed| draw(set, scenario, form, seed)));
            let condition = Condition {
                about: &format!(
                    "{name}, with pairs as {form:?}: the prior is {prior}, and a share {arbitrary} of the pairs is arbitrary. \
                     Accuracy is on test rows, up to swapping.\n\
                     \"labels\" is logistic regression with the labels. The share's error and width are over the fits with signal."
                ),
                header: "accuracy | labels | error | width | covered | reliable | no-signal | seconds",
                cases: cases.collect(),
            };
            tables.push(condition.run(&runner)?);
        }
        Ok(tables.join("\n"))
    }
}

fn draw(set: &Labeled, scenario: (&str, f64, f64), form: Form, seed: u64) -> Result<Scored> {
    let (name, prior, arbitrary) = scenario;
    let mut study = paper_study(seed);
    study.shares = vec![prior];
    study.arbitrary = arbitrary;
    study.nominated = name == "nominated";
    study.form = form;
    let mut options = options(2, seed);
    if name == "gaussian" {
        options.model = ModelName::Gaussian;
    }
    let trial = Trial::draw(set, study)?;
    let classes = trial.test.labels.iter().map(|&label| usize::from(!label));
    let truth = Truth::new(trial.test.points(), classes);
    let mut fit = Scored::new(&trial.sample(), &options, &truth)?;
    let Scored { found, record, .. } = &mut fit;
    let supervised = [Method::Supervised.run(&trial)?];
    record.add("labels", values(&supervised, "accuracy")[0]);
    let [low, high] = found.prior_interval;
    record.percent("covered", (low..=high).contains(&prior));
    if found.verdict != Verdict::NoSignal {
        record.percent("error", (found.share - prior).abs());
        record.percent("width", high - low);
    }
    Ok(fit)
}
