//! Arguments that several commands share.

use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Command};
use itertools::{Itertools, chain};
use serde_json::{Value, json};
use sulearn::Monitor;
use sulearn_table::internal::Settings;
use sulearn_table::{Error, ReadOptions, Result};

/// The library's settings. Each is the `command`'s option of the same name, if that was `given` as text.
pub fn settings(command: &Command, given: &ArgMatches) -> Result<Settings> {
    let field = |option: &Arg| {
        let name = option.get_id().as_str();
        let texts = given.try_get_many::<String>(name).ok()??.collect_vec();
        let is_list = matches!(option.get_action(), ArgAction::Append);
        let value = if is_list {
            json!(texts)
        } else {
            json!(texts[0])
        };
        Some((name.replace('-', "_"), value))
    };
    Settings::new(Value::from_iter(command.get_arguments().filter_map(field)))
}

/// The spellings in one argument. A column that is named holds for those that follow it.
fn spellings(text: &str) -> Vec<String> {
    // A comma and a space belong to a phrase, such as "No, thanks".
    if text.contains(", ") {
        return vec![text.to_owned()];
    }
    let mut column = "";
    let spelling = |part| match str::rfind(part, '=') {
        Some(at) if part[..at].contains(char::is_alphanumeric) => {
            column = &part[..=at];
            part.to_owned()
        }
        _ => format!("{column}{part}"),
    };
    text.split(',').map(spelling).collect()
}

/// The options for reading DATA. `names` are the columns that other arguments or a model expect.
pub fn reading<'a>(
    given: &ReadOptions,
    names: impl IntoIterator<Item = &'a String>,
    monitor: &Monitor,
) -> ReadOptions {
    let mut options = given.clone();
    options.missing = Vec::from_iter(given.missing.iter().flat_map(|text| spellings(text)));
    options.names = names.into_iter().cloned().collect();
    options.monitor = monitor.clone();
    options
}

/// Takes the name of one of `all`, or auto.
pub fn names<T: Copy>(all: &[T], name: fn(T) -> &'static str) -> PossibleValuesParser {
    let offered = chain(["auto"], all.iter().copied().map(name)).unique();
    // The library says why these losses cannot be trained.
    let untrainable = ["hinge", "zero-one"].map(|loss| PossibleValue::new(loss).hide(true));
    offered.map(PossibleValue::new).chain(untrainable).into()
}

/// Refuses to read standard input for two files.
pub fn require_one_stdin(inputs: &[&Path]) -> Result<()> {
    if inputs.iter().filter(|path| path.as_os_str() == "-").count() > 1 {
        let message = "only one file can come from standard input; name the others";
        return Err(Error::coded("invalid-option", message));
    }
    Ok(())
}
