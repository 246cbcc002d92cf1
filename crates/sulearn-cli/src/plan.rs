//! `sulearn plan`.

use std::path::{Path, PathBuf};

use clap::{Arg, arg};
use sulearn::{ModelName, Options};
use sulearn_table::internal::{Output, Planning, plan};
use sulearn_table::{Data, ReadOptions, Result};

use crate::arguments::{names, reading};
use crate::console;

const EXAMPLES: &str = "\
It simulates studies of each size, and fits and evaluates each. Beside the width of each
interval are those of a direct question, randomised response and a list experiment.

Examples:
  sulearn plan --share 0.7 --accuracy 0.9
  sulearn plan --share 0.5,0.3,0.2 --accuracy 0.85 --arbitrary 0.2 --matched 0.8 --plot plan.svg
  sulearn plan --share 0.8 --accuracy 0.85 --silent 0.1,0.6 --outside 0.3 --known 0.05
  sulearn plan pilot.csv --label vote --people 300,600,1200 --pairs-per-person 0.5,1,2 --shared town";

const PAGE: &str = "<!DOCTYPE html><meta charset=\"utf-8\"><title>sulearn plan</title>";

/// The library's settings for the studies' fits.
fn method() -> [Arg; 2] {
    let models = names(ModelName::ALL, ModelName::as_str);
    let options = [
        arg!(--model <MODEL> "The model to fit [default: linear]").value_parser(models),
        arg!(--seed <N> "Fixes the draws [default: 0]"),
    ];
    options.map(|option| option.help_heading("The studies"))
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, next_line_help = true, args = method())]
pub struct Arguments {
    /// Labelled rows like those of the study; without them, give --share and --accuracy
    #[arg(required_unless_present = "accuracy")]
    pilot: Option<PathBuf>,

    /// Draw the results too, as an .svg or .html file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten, next_help_heading = "The studies")]
    planning: Planning,
    #[command(flatten)]
    reading: ReadOptions,
}

/// What goes before the picture in a file of this name.
fn preamble(path: &Path) -> Result<&'static str> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let remedy = "give --plot a name that ends in .svg or .html";
    match extension.to_str() {
        Some("svg") => Ok(""),
        Some("html" | "htm") => Ok(PAGE),
        _ => Err(console::bad_output(path, remedy)),
    }
}

impl Arguments {
    pub fn run(self, mut options: Options) -> Result<()> {
        let inputs = Vec::from_iter(self.pilot.as_deref());
        let open =
            |path: &Path| -> Result<_> { Ok((preamble(path)?, Output::new(path, &inputs)?)) };
        let plot = self.plot.as_deref().map(open).transpose()?;

        let mut found = console::with_progress(|monitor| {
            let reading = reading(&self.reading, self.planning.pilot.columns(), &monitor);
            options.monitor = monitor;
            let pilot = self.pilot.as_ref().map(|path| Data::open(path, &reading));
            plan(pilot.transpose()?.as_ref(), self.planning, &options)
        })?;
        if let Some((preamble, mut output)) = plot {
            output.write((preamble.to_owned() + &found.to_svg()).as_bytes())?;
            Output::commit([output])?;
        }
        found.remarks = console::remark(found.remarks);
        console::print_either(self.json, &found.to_json(), &found)
    }
}
