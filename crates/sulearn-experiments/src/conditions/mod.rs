//! What the default estimator meets in and beyond the paper's study: shared traits, dirty data, more classes
//! and survey designs.

mod classes;
mod designs;
#[cfg(test)]
mod gate;
mod naming;
mod networks;
mod own_pairs;
mod scenarios;
mod scoring;
mod selection;
mod survey;
mod trust;
mod world;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};

pub use self::networks::{Networks, surveys};
pub use self::own_pairs::OwnPairs;
pub use self::scenarios::Scenarios;
pub use self::world::normal;
use crate::data::Files;
use crate::record::{Record, cell, markdown};
use crate::runner::{Case, Runner, Settings};

/// One table: a row for each case, and one that pools them.
struct Condition<'a> {
    /// What it shows, with any setting that the cases' names leave out.
    about: &'a str,
    /// The headings of its columns, each of which says what its [`cell`]s hold.
    header: &'a str,
    cases: Vec<Case<'a>>,
}

impl Condition<'_> {
    fn run(&self, runner: &Runner) -> Result<String> {
        let records = runner.repeat(self.about, &self.cases)?;
        let headings = || self.header.split(" | ");
        let row = |name: &str, records: &[Record]| {
            let cells = headings().map(|heading| cell(records, heading));
            [name.to_owned()].into_iter().chain(cells).collect()
        };
        let header = ["case"].into_iter().chain(headings());
        let mut rows = vec![header.map(String::from).collect()];
        rows.extend((self.cases.iter().zip(&records)).map(|(case, own)| row(&case.name, own)));
        rows.push(row("all", &records.concat()));
        let units = format!(
            "{} draws a case; figures in percent.",
            runner.settings.trials
        );
        Ok(format!("{}\n{units}\n\n{}", self.about, markdown(&rows)))
    }
}

/// The conditions that need no data.
fn simulations() -> [(&'static str, Condition<'static>); 12] {
    [
        ("misleading", trust::misleading()),
        ("clean", trust::clean()),
        ("control", trust::control()),
        ("only-control", trust::only_control()),
        ("telling", trust::telling()),
        ("naming", selection::naming()),
        ("selection", selection::selection()),
        ("plain", classes::plain()),
        ("classes", classes::coverage()),
        ("auto", classes::auto()),
        ("subgroups", designs::subgroups()),
        ("designs", designs::designs()),
    ]
}

fn simulation_names() -> PossibleValuesParser {
    let summary = |about: &'static str| about.lines().next();
    let each = simulations().map(|(name, of)| PossibleValue::new(name).help(summary(of.about)));
    each.into()
}

#[derive(clap::Args)]
pub struct Simulated {
    /// Run only these conditions
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = simulation_names())]
    only: Vec<String>,
    /// Run only the rows whose names hold this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    case: String,
}

impl Simulated {
    pub fn run(&self, settings: &Settings) -> Result<String> {
        let runner = Runner::new(settings, &Files::default())?;
        let mut tables = Vec::new();
        for (name, mut condition) in simulations() {
            condition.cases.retain(|of| of.name.contains(&self.case));
            let is_chosen = self.only.is_empty() || self.only.contains(&name.into());
            if is_chosen && !condition.cases.is_empty() {
                tables.push(format!("{name}: {}", condition.run(&runner)?));
            }
        }
        ensure!(!tables.is_empty(), "no row's name holds {:?}", self.case);
        Ok(tables.join("\n"))
    }
}
