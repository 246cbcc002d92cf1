//! The experiments of Bao, Niu and Sugiyama (2018), and the measurements of our own estimator.
//!
//! Every figure comes from cases that are drawn again at each seed. Labels reach the scoring only.

mod baselines;
mod cache;
mod conditions;
mod data;
mod method;
mod plots;
mod record;
mod runner;
mod table;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

/// Reproduces the experiments of "Classification from Pairwise Similarity and Unlabeled Data".
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    settings: runner::Settings,
}

#[derive(Subcommand)]
enum Command {
    /// Print the accuracy of every method on labelled *.libsvm files
    Table(table::Table),
    /// Print the default estimator's accuracy, share and verdict in variations of the paper's study
    ///
    /// DIR holds labelled *.libsvm files. --only also takes the scenarios: random, nominated, prior-0.5,
    /// prior-0.55, prior-0.85, arbitrary, null and gaussian.
    Scenarios(conditions::Scenarios),
    /// Print how verdicts and intervals hold up on simulated surveys
    Simulated(conditions::Simulated),
    /// Print verdicts and accuracy on real networks
    ///
    /// DIR holds a folder for each: data.csv or data.libsvm, pairs.csv (row numbers from 1) and truth.csv (the labels).
    Networks(conditions::Networks),
    /// Print the share's interval and what own pairs add, on labelled *.libsvm files
    OwnPairs(conditions::OwnPairs),
    /// Print accuracy on *.csv files with a column `label`, with simulated pairs; a column `id` is left out
    Surveys(data::Directory),
    /// Draw the figures as SVG files, from synthetic data
    Plots(plots::Plots),
}

fn run(Cli { command, settings }: Cli) -> Result<()> {
    let output = match command {
        Command::Table(table) => table.run(&settings),
        Command::Scenarios(scenarios) => scenarios.run(&settings),
        Command::Simulated(simulated) => simulated.run(&settings),
        Command::Networks(networks) => networks.run(&settings),
        Command::OwnPairs(own_pairs) => own_pairs.run(&settings),
        Command::Surveys(directory) => conditions::surveys(&directory, &settings),
        Command::Plots(plots) => plots.run(&settings),
    }?;
    match std::io::stdout().write_all(output.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        printed => printed.context("cannot print the results"),
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Cli::parse()) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error:#}");
    let is_input = error.downcast_ref().is_none_or(sulearn::Error::is_input)
        && (error.downcast_ref()).is_none_or(sulearn_table::Error::is_input);
    ExitCode::from(if is_input { 2 } else { 1 })
}
