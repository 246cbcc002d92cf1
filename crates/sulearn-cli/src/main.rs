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
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, arg};
use sulearn::SolverName;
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
    #[command(arg = arg!(--solver <SOLVER> "The solver to judge, on the losses that it takes [default: auto]")
        .value_parser(names(SolverName::ALL, SolverName::as_str)))]
    Adapter,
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
    run().map_or_else(|error| console::fail(&error), |()| ExitCode::SUCCESS)
}

/// A choice that does not exist has a code, as the library's own refusals do.
fn refusal(error: clap::Error) -> Error {
    if error.kind() != ErrorKind::InvalidValue {
        error.exit()
    }
    let message = error.to_string();
    let message = message.trim_start_matches("error: ").trim_end();
    Error::coded("invalid-option", message)
}

fn run() -> Result<()> {
    let all = Cli::command().mut_subcommand("fit", fit::with_short_help);
    let given = all.clone().try_get_matches().map_err(refusal)?;
    let cli = Cli::from_arg_matches(&given).map_err(refusal)?;
    let (name, given) = given.subcommand().expect("one is required");
    let settings = arguments::settings(all.find_subcommand(name).expect("it was found"), given)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from));
    pool.build_global().map_err(|error| {
        let message = format!("cannot start threads ({error}); try --threads 1");
        Error::coded("no-threads", message)
    })?;
    match cli.command {
        Command::Demo(arguments) => arguments.run(),
        Command::Fit(arguments) => arguments.run(settings),
        Command::Predict(arguments) => arguments.run(settings),
        Command::Evaluate(arguments) => arguments.run(),
        Command::Simulate(arguments) => arguments.run(),
        Command::Plan(arguments) => arguments.run(settings.options),
        Command::Adapter => {
            sulearn::validate(&settings.options)?;
            match adapter::serve(settings.options.solver, io::stdin().lock(), io::stdout()) {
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
