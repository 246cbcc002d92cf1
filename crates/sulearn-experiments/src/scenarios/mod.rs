//! The default estimator under several scenarios.

mod summary;
mod tally;

use sulearn_table::internal::{Form, Study};

use crate::data::{Dataset, paper_study};
use crate::method::Method;
use crate::runner::{self, Job, Runner};
use crate::{Result, text};
use tally::Tally;

/// A variation on the paper's study.
struct Scenario {
    name: &'static str,
    about: &'static str,
    prior: f64,
    nominated: bool,
    arbitrary: f64,
    method: Method,
}

const RANDOM: Scenario = Scenario {
    name: "random",
    about: "prior 0.7, random design",
    prior: 0.7,
    nominated: false,
    arbitrary: 0.0,
    method: Method::Assessed,
};

#[rustfmt::skip]
const SCENARIOS: [Scenario; 8] = [
    RANDOM,
    Scenario { name: "nominated", about: "prior 0.7, nominated design", nominated: true, ..RANDOM },
    Scenario { name: "prior-0.5", about: "scored up to swapping the classes", prior: 0.5, ..RANDOM },
    Scenario { name: "prior-0.55", about: "scored up to swapping the classes", prior: 0.55, ..RANDOM },
    Scenario { name: "prior-0.85", about: "random design", prior: 0.85, ..RANDOM },
    Scenario { name: "arbitrary", about: "30% of pairs drawn regardless of class", arbitrary: 0.3, ..RANDOM },
    Scenario { name: "null", about: "all pairs drawn regardless of class", arbitrary: 1.0, ..RANDOM },
    Scenario { name: "gaussian", about: "the Gaussian model", method: Method::Gaussian, ..RANDOM },
];

const SPEED: &str = "speed";
/// Speed is measured on the data set whose width is nearest to this.
const SPEED_COLUMNS: usize = 123;
/// The data set that needs the Gaussian model.
const CURVED: &str = "banana";

pub fn is_scenario(name: &str) -> bool {
    name == SPEED || SCENARIOS.iter().any(|scenario| scenario.name == name)
}

impl Scenario {
    fn study(&self, form: Form) -> Study {
        let mut study = paper_study();
        study.shares = vec![self.prior];
        study.nominated = self.nominated;
        study.arbitrary = self.arbitrary;
        study.form = form;
        study
    }
}

pub fn run(runner: &Runner, sets: &[Dataset], only: &[String], rows: bool) -> Result<String> {
    let form = if rows { Form::Rows } else { Form::Points };
    let wanted = |name: &str| only.is_empty() || only.iter().any(|only| only == name);
    let cases: Vec<(&Scenario, &Dataset)> = (SCENARIOS.iter())
        .filter(|scenario| wanted(scenario.name))
        .flat_map(|scenario| sets.iter().map(move |set| (scenario, set)))
        .filter(|(scenario, set)| scenario.method != Method::Gaussian || set.name == CURVED)
        .collect();
    let jobs = |method: fn(&Scenario) -> Option<Method>| -> Vec<Job> {
        let job = |&(scenario, set): &(&Scenario, _)| {
            Some(Job {
                set,
                study: scenario.study(form),
                method: method(scenario)?,
            })
        };
        cases.iter().filter_map(job).collect()
    };
    let ours = runner.run(&jobs(|scenario| Some(scenario.method)))?;
    let mut supervised = runner
        .run(&jobs(|s| {
            (s.arbitrary == 0.0).then_some(Method::Supervised)
        }))?
        .into_iter();
    let tallies: Vec<Tally> = (cases.iter().zip(ours))
        .map(|(&(scenario, set), outcomes)| {
            let supervised = if scenario.arbitrary == 0.0 {
                supervised.next()
            } else {
                None
            };
            Tally::new(
                scenario,
                &set.name,
                &outcomes,
                &supervised.unwrap_or_default(),
            )
        })
        .collect();

    let pairs = if rows {
        "name unlabeled rows"
    } else {
        "are separate points"
    };
    let mut output = format!(
        "{} trials; pairs {pairs}; figures in percent.\n{}",
        runner.trials,
        tally::LEGEND
    );
    for group in tallies.chunk_by(|a, b| a.scenario.name == b.scenario.name) {
        let Scenario { name, about, .. } = group[0].scenario;
        output += &format!("\n{name}: {about}\n\n{}", tally::table(group));
    }
    let mut rows = summary::rows(&tallies);
    if wanted(SPEED) {
        let set = sets
            .iter()
            .min_by_key(|set| set.rows.dim.abs_diff(SPEED_COLUMNS))
            .expect("a data set");
        for (method, model) in [(Method::Assessed, "linear"), (Method::Gaussian, "Gaussian")] {
            let (columns, threads) = (set.rows.dim, runner.threads);
            let what = format!("Seconds for a {model} fit, {columns} columns, {threads} threads");
            rows.push(summary::row(&what, seconds(runner, set, method, form)?));
        }
    }
    Ok(format!("{output}\nSummary\n\n{}", text::table(&rows)))
}

/// The median time of up to five fits, each alone on all the threads, and never from the cache.
fn seconds(runner: &Runner, set: &Dataset, method: Method, form: Form) -> Result<f64> {
    let pool = runner::pool(runner.threads)?;
    let mut study = RANDOM.study(form);
    let mut times = Vec::new();
    for trial in 0..runner.trials.min(5) {
        study.seed = runner.seed.wrapping_add(trial);
        let trial = set.draw(&study)?;
        times.push(pool.install(|| method.run(&trial, &study))?.seconds);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}
