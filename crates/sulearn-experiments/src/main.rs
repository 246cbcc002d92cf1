//! The experiments of Bao, Niu and Sugiyama (2018), and the measurements of our own estimator.
//!
//! Every figure comes from tasks that are repeated over seeds. Labels reach the scoring only.

mod baselines;
mod cache;
mod conditions;
mod data;
mod method;
mod plots;
mod published;
mod runner;
mod score;
mod table;
mod text;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use method::Method;
use runner::Runner;

/// Reproduces the experiments of "Classification from Pairwise Similarity and Unlabeled Data".
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    run: runner::Settings,
}

#[derive(Subcommand)]
enum Command {
    /// Print the accuracy of every method on every data set
    Table {
        /// A directory of labelled *.libsvm or *.libsvm.gz files
        dir: PathBuf,
        /// Run only these data sets
        #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
        only: Vec<String>,
        /// Run only these methods
        #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
        methods: Vec<Method>,
        /// Print a list of {dataset, method, mean, standard_error, refused}
        #[arg(long)]
        json: bool,
    },
    /// Print the default estimator's accuracy, share and verdict in variations of the paper's study
    Scenarios {
        /// A directory of labelled *.libsvm or *.libsvm.gz files
        dir: PathBuf,
        /// Run only these data sets and scenarios: random, nominated, prior-0.5, prior-0.55,
        /// prior-0.85, arbitrary, null, gaussian
        #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
        only: Vec<String>,
        /// Let pairs name rows of the unlabeled sample, instead of further points
        #[arg(long)]
        rows: bool,
    },
    /// Print how verdicts and intervals hold up on simulated surveys
    Simulated {
        /// Run only these conditions
        #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
        only: Vec<conditions::Simulated>,
        /// Run only the rows whose names hold this text
        #[arg(long, value_name = "TEXT", default_value = "")]
        case: String,
    },
    /// Print verdicts and accuracy on real networks
    Networks(conditions::Networks),
    /// Print the share's interval and what own pairs add, for several ways of naming partners
    OwnPairs {
        /// Run only the ways of naming partners whose names hold this text
        #[arg(long, value_name = "TEXT", default_value = "")]
        case: String,
        /// A directory of labelled *.libsvm or *.libsvm.gz files
        dir: PathBuf,
        /// Run only these data sets
        #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
        only: Vec<String>,
    },
    /// Print accuracy on labelled tables of any number of classes, with simulated pairs
    Surveys {
        /// A directory of *.csv or *.csv.gz files with a column `label`; a column `id` is left out
        dir: PathBuf,
        /// Run only these tables
        #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
        only: Vec<String>,
    },
    /// Draw the figures as SVG files, from synthetic data
    Plots {
        /// The directory to write to
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
    },
}

/// Why the command stopped.
#[derive(Debug)]
struct Error {
    message: String,
    /// Whether the usage or the data are at fault.
    input: bool,
}

type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn input(message: String) -> Self {
        Self {
            message,
            input: true,
        }
    }

    fn other(message: String) -> Self {
        Self {
            message,
            input: false,
        }
    }
}

impl From<sulearn::Error> for Error {
    fn from(error: sulearn::Error) -> Self {
        Self {
            message: error.to_string(),
            input: error.is_input(),
        }
    }
}

impl From<sulearn_table::Error> for Error {
    fn from(error: sulearn_table::Error) -> Self {
        Self {
            message: error.to_string(),
            input: error.is_input(),
        }
    }
}

fn run(Cli { command, run }: Cli) -> Result<()> {
    let output = match command {
        Command::Table {
            dir,
            only,
            methods,
            json,
        } => {
            let sets = data::load(&dir, &only)?;
            table::run(&Runner::new(run, Some(&dir))?, &sets, &methods, json)?
        }
        Command::Scenarios { dir, only, rows } => {
            let (chosen, names): (Vec<_>, Vec<_>) = only
                .into_iter()
                .partition(|name| conditions::is_scenario(name));
            let sets = data::load(&dir, &names)?;
            conditions::scenarios(&Runner::new(run, Some(&dir))?, &sets, &chosen, rows)?
        }
        Command::Simulated { only, case } => {
            conditions::simulated(&Runner::new(run, None)?, &only, &case)?
        }
        Command::Networks(networks) => networks.run(&Runner::new(run, Some(&networks.dir))?)?,
        Command::OwnPairs { dir, only, case } => {
            let sets = data::load(&dir, &only)?;
            conditions::own_pairs(&Runner::new(run, Some(&dir))?, &sets, &case)?
        }
        Command::Surveys { dir, only } => {
            conditions::surveys(&Runner::new(run, Some(&dir))?, &dir, &only)?
        }
        Command::Plots { output } => plots::run(&Runner::new(run, None)?, &output)?,
    };
    match std::io::stdout().write_all(output.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::other(format!("cannot print the results: {error}")))
        }
        _ => Ok(()),
    }
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error { message, input }) => {
            eprintln!("error: {message}");
            ExitCode::from(if input { 2 } else { 1 })
        }
    }
}
