//! The paper's table: the accuracy of each method on each data set.

use clap::ValueEnum;
use serde::Serialize;

use crate::data::{Dataset, paper_study};
use crate::method::Method;
use crate::runner::{Job, Runner};
use crate::{Result, published, score, text};

/// One entry of the table, in percent.
#[derive(Serialize)]
struct Cell<'a> {
    dataset: &'a str,
    method: String,
    mean: f64,
    standard_error: f64,
    /// The trials in which the library declined to fit.
    refused: usize,
}

pub fn run(runner: &Runner, sets: &[Dataset], only: &[Method], json: bool) -> Result<String> {
    let mut methods = Method::value_variants().to_vec();
    methods.retain(|method| only.is_empty() || only.contains(method));
    let of_set = |set| (methods.iter()).map(move |&method| Job::new(set, paper_study(), method));
    let jobs: Vec<Job> = sets.iter().flat_map(of_set).collect();
    let mut cells = Vec::new();
    for (job, outcomes) in jobs.iter().zip(runner.run(&jobs)?) {
        let percent: Vec<f64> = outcomes.iter().map(|of| 100.0 * of.accuracy).collect();
        cells.push(Cell {
            dataset: &job.set.name,
            method: job.method.name(),
            mean: score::mean(percent.iter().copied()),
            standard_error: score::standard_error(&percent),
            refused: outcomes.iter().filter(|of| of.refused.is_some()).count(),
        });
    }
    if json {
        return Ok(serde_json::to_string_pretty(&cells).expect("plain data") + "\n");
    }

    let (clusterings, classifiers): (Vec<Method>, _) =
        methods.iter().partition(|m| m.baseline().is_some());
    let mut output = format!(
        "Test accuracy in percent over {} trials: mean (standard error) [published mean].\n",
        runner.trials
    );
    for (title, methods) in [
        ("Classifiers, scored as they stand", classifiers),
        (
            "Clusterings, scored up to swapping the classes",
            clusterings,
        ),
    ] {
        if !methods.is_empty() {
            output += &format!("\n{title}:\n\n{}", section(sets, &methods, &cells));
        }
    }
    for cell in cells.iter().filter(|cell| cell.refused > 0) {
        output += &format!(
            "\n{}, {}: the fit was refused in {} trials, which score as `majority` does.",
            cell.dataset, cell.method, cell.refused
        );
    }
    Ok(output.trim_end().to_owned() + "\n")
}

fn section(sets: &[Dataset], methods: &[Method], cells: &[Cell]) -> String {
    let names = sets.iter().map(|set| set.name.as_str());
    let names = ["data"].into_iter().chain(names).chain(["mean"]);
    let mut rows: Vec<_> = names.map(|name| vec![name.to_owned()]).collect();
    let beside = |ours: String, theirs: Option<f64>| match theirs {
        Some(theirs) => format!("{ours} [{theirs:.1}]"),
        None => ours,
    };
    for method in methods.iter().map(|method| method.name()) {
        let column: Vec<&Cell> = cells.iter().filter(|cell| cell.method == method).collect();
        let theirs = |cell: &&Cell| published::entry(cell.dataset, &cell.method);
        rows[0].push(method);
        for (row, cell) in rows[1..].iter_mut().zip(&column) {
            let ours = format!("{:.1} ({:.1})", cell.mean, cell.standard_error);
            row.push(beside(ours, theirs(cell)));
        }
        let mean = score::mean(column.iter().map(|cell| cell.mean));
        let all_theirs: Option<Vec<f64>> = column.iter().map(theirs).collect();
        rows[sets.len() + 1].push(beside(format!("{mean:.1}"), all_theirs.map(score::mean)));
    }
    text::table(&rows)
}
