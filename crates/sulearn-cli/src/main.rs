//! The `sulearn` command. It parses arguments and prints; the work is in `sulearn-table`.

mod adapter;
mod apply;
mod arguments;
mod console;
mod demo;
mod fit;
mod pairs;
mod plan;
mod saving;
mod simulate;

use std::io;
use std::process::ExitCode;
#[cfg(unix)]
use std::sync::{Arc, atomic::AtomicBool};

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use sulearn::SolverName;
use sulearn_table::internal::Settings;
use sulearn_table::{Error, Result};

use crate::arguments::names;

const EXAMPLES: &str = "\
Examples:
  sulearn demo
  sulearn fit people.csv --id id --pairs pairs.csv -o model.json --report report.html
  sulearn predict model.json people.csv -o classes.csv
  sulearn simulate labelled.csv --label vote --pairs 500 -o study
  sulearn plan --share 0.7 --accuracy 0.9

Exit status: 0 on success, 2 for bad usage or input, 1 for any other failure.";

/// Sorts rows into classes with no labels, from pairs of rows known to share a class.
#[derive(Parser)]
#[command(name = "sulearn", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Results don't depend on the number of threads [default: all cores]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Try both estimators on a real election survey
    Demo(demo::Arguments),
    /// Learn classes from a table and pairs of its rows
    Fit(Box<fit::Arguments>),
    /// Class the rows of a table with a saved model
    Predict(apply::Predict),
    /// Compare a model's classes with true labels
    Evaluate(apply::Evaluate),
    /// Hide the labels of labelled data and draw pairs from them, to try the method
    Simulate(simulate::Arguments),
    /// Find how many people and pairs a study needs
    Plan(Box<plan::Arguments>),
    /// Answer the conformance protocol's JSON Lines on standard input, as a reference for ports
    #[command(after_help = "Example:\n  sulearn-conformance -- sulearn adapter")]
    Adapter {
        /// The solver to judge, on the losses that it takes [default: auto]
        #[arg(long, value_parser = names(SolverName::ALL, SolverName::as_str))]
        solver: Option<String>,
    },
    /// Print a script that completes this command in a shell
    #[command(after_help = "Example:\n  source <(sulearn completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    // With a handler, a write past the limit on a file's size is an error, and not the end.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::<AtomicBool>::default()).ok();
    match parse().and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => console::fail(&error),
    }
}

/// A choice that does not exist has a code, as the library's own refusals do.
fn parse() -> Result<Cli> {
    let command = Cli::command().mut_subcommand("fit", fit::with_short_help);
    let parsed = (command.try_get_matches()).and_then(|found| Cli::from_arg_matches(&found));
    parsed.map_err(|error| match error.kind() {
        ErrorKind::InvalidValue => Error::coded(
            "invalid-option",
            error.to_string().trim_start_matches("error: ").trim_end(),
        ),
        _ => error.exit(),
    })
}

fn run(cli: Cli) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from));
    pool.build_global().map_err(|error| {
        let message = format!("cannot start threads ({error}); try --threads 1");
        Error::coded("no-threads", message)
    })?;
    match cli.command {
        Command::Demo(arguments) => arguments.run(),
        Command::Fit(arguments) => arguments.run(),
        Command::Predict(arguments) => arguments.run(),
        Command::Evaluate(arguments) => arguments.run(),
        Command::Simulate(arguments) => arguments.run(),
        Command::Plan(arguments) => arguments.run(),
        Command::Adapter { solver } => {
            let options = Settings::new(&serde_json::json!({"solver": solver}))?.options;
            sulearn::validate(&options)?;
            match adapter::serve(options.solver, io::stdin().lock(), io::stdout()) {
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                    Err(Error::coded("adapter-failed", error.to_string()))
                }
                _ => Ok(()),
            }
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sulearn", &mut script);
            console::print(String::from_utf8_lossy(&script))
        }
    }
}
