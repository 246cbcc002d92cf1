//! What the default estimator meets in and beyond the paper's study: shared traits, dirty data, more classes
//! and survey designs.

mod classes;
mod designs;
#[cfg(test)]
mod gate;
mod naming;
mod networks;
mod own_pairs;
mod plain;
mod record;
mod scenarios;
mod scoring;
mod selection;
mod trust;
mod world;

use clap::ValueEnum;

pub use self::networks::Networks;
pub use self::own_pairs::{own_pairs, surveys};
pub use self::scenarios::{is_scenario, scenarios};
use crate::runner::Runner;
use crate::{Error, Result};

/// The conditions that need no data.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Simulated {
    /// How often `reliable` is wrong, over shared traits, typos, groups and duplicates
    Misleading,
    /// How often clean pairs with strong signal are `reliable`
    Clean,
    /// What a shared trait costs, with and without a control
    Control,
    /// The verdict when partners share only the control
    OnlyControl,
    /// The bias of the share when one class tells more readily
    Telling,
    /// The share's interval for several ways of naming partners
    Naming,
    /// How often `reliable` is wrong when those who are paired are not typical
    Selection,
    /// Plain classes in unusual tables, and classes that only the pairs show
    Plain,
    /// The shares' intervals with three to five classes
    Classes,
    /// Choosing the number of classes
    Auto,
    /// Intervals for subgroups and coefficients, and how often noise is listed
    Subgroups,
    /// Intervals under weights, strata and clusters
    Designs,
}

/// Runs the conditions in `only`, or all, and of each the cases whose names hold `case`.
pub fn simulated(runner: &Runner, only: &[Simulated], case: &str) -> Result<String> {
    let mut tables = Vec::new();
    for which in Simulated::value_variants() {
        let mut condition = match which {
            _ if !only.is_empty() && !only.contains(which) => continue,
            Simulated::Misleading => trust::misleading(),
            Simulated::Clean => trust::clean(),
            Simulated::Control => trust::control(),
            Simulated::OnlyControl => trust::only_control(),
            Simulated::Telling => trust::telling(),
            Simulated::Naming => selection::naming(),
            Simulated::Selection => selection::selection(),
            Simulated::Plain => plain::plain(),
            Simulated::Classes => classes::coverage(),
            Simulated::Auto => classes::auto(),
            Simulated::Subgroups => designs::subgroups(),
            Simulated::Designs => designs::designs(),
        };
        condition.cases.retain(|task| task.name.contains(case));
        if !condition.cases.is_empty() {
            tables.push(condition.run(runner)?);
        }
    }
    if tables.is_empty() {
        return Err(Error::input(format!("no row's name holds {case:?}")));
    }
    Ok(tables.join("\n"))
}
