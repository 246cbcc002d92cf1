//! The paper's table: the accuracy of each method on each data set.

use anyhow::Result;
use serde::Serialize;
use statrs::statistics::Statistics;

use crate::data::{Directory, Trial, paper_study};
use crate::method::{METHODS, Method};
use crate::record::{markdown, standard_error, values};
use crate::runner::{Runner, Settings, case};

#[derive(clap::Args)]
pub struct Table {
    #[command(flatten)]
    data: Directory,
    /// Run only these methods
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = METHODS.map(|of| of.0))]
    methods: Vec<String>,
    /// Print a list of {dataset, method, mean, standard_error, refused}
    #[arg(long)]
    json: bool,
}

/// One entry of the table, in percent.
#[derive(Serialize)]
struct Entry<'a> {
    dataset: &'a str,
    method: &'a str,
    mean: f64,
    standard_error: f64,
    /// The trials in which the library declined to fit.
    refused: usize,
    #[serde(skip)]
    is_clustering: bool,
}

impl Table {
    pub fn run(&self, settings: &Settings) -> Result<String> {
        let files = self.data.files(".libsvm")?;
        let sets = files.read()?;
        let mut methods = METHODS.to_vec();
        methods.retain(|of| self.methods.is_empty() || self.methods.contains(&of.0.into()));
        let grid = || (sets.iter()).flat_map(|set| methods.iter().map(move |method| (set, method)));
        // A trial's draw does not depend on the method.
        let cases = Vec::from_iter(grid().map(|((dataset, set), (name, method))| {
            let draw = |seed| method.run(&Trial::draw(set, paper_study(seed))?);
            case(format!("{dataset}, {name}"), draw)
        }));
        let records = Runner::new(settings, &files)?.repeat("table", &cases)?;
        let mut entries = Vec::new();
        for (((dataset, _), (name, method)), records) in grid().zip(&records) {
            let is_clustering = matches!(method, Method::Clustering(_));
            let figure = ["accuracy", "up to swapping"][usize::from(is_clustering)];
            let accuracies = &values(records, figure);
            entries.push(Entry {
                dataset,
                method: name,
                mean: accuracies.mean(),
                standard_error: standard_error(accuracies),
                refused: values(records, "refused").len(),
                is_clustering,
            });
        }
        if self.json {
            return Ok(serde_json::to_string_pretty(&entries)? + "\n");
        }

        let mut output = format!(
            "Test accuracy in percent over {} trials: mean (standard error) [published mean].\n",
            settings.trials
        );
        let (clusterings, classifiers): (Vec<_>, _) =
            entries.iter().partition(|of| of.is_clustering);
        output += &section("Classifiers, scored as they stand", &classifiers);
        output += &section("Clusterings, scored up to swapping", &clusterings);
        for entry in entries.iter().filter(|entry| entry.refused > 0) {
            output += &format!(
                "\n{}, {}: the fit was refused in {} trials, which score as `majority` does.\n",
                entry.dataset, entry.method, entry.refused
            );
        }
        Ok(output)
    }
}

/// A row for each data set, and one of the means. It is empty if there are no entries.
fn section(title: &str, entries: &[&Entry]) -> String {
    let sets = Vec::from_iter(entries.chunk_by(|a, b| a.dataset == b.dataset));
    let Some(first) = sets.first() else {
        return String::new();
    };
    let names = sets.iter().map(|set| set[0].dataset);
    let names = ["data"].into_iter().chain(names).chain(["mean"]);
    let mut rows = Vec::from_iter(names.map(|name| vec![name.to_owned()]));
    let beside = |theirs: Option<f64>| theirs.map_or(String::new(), |x| format!(" [{x:.1}]"));
    for (at, Entry { method, .. }) in first.iter().enumerate() {
        let column = || sets.iter().map(|set| set[at]);
        let theirs = |entry: &Entry| published(entry.dataset, method);
        rows[0].push(method.to_string());
        for (row, entry) in rows[1..].iter_mut().zip(column()) {
            let ours = format!("{:.1} ({:.1})", entry.mean, entry.standard_error);
            row.push(ours + &beside(theirs(entry)));
        }
        let ours = format!("{:.1}", column().map(|entry| entry.mean).mean());
        let theirs: Option<Vec<f64>> = column().map(theirs).collect();
        rows[sets.len() + 1].push(ours + &beside(theirs.map(Statistics::mean)));
    }
    format!("\n{title}:\n\n{}", markdown(&rows))
}

/// The mean accuracy in the table of the authors' ICML 2018 slides, in percent, if it has one.
fn published(dataset: &str, method: &str) -> Option<f64> {
    let lines = include_str!("../published.csv").lines();
    let mut rows = lines.map(|line| line.split(','));
    let column = rows.next()?.position(|name| name == method)?;
    let mut row = rows.find(|row| row.clone().next() == Some(dataset))?;
    row.nth(column)?.parse().ok()
}

#[test]
fn published_entries_are_found_by_name() {
    assert_eq!(published("adult", "double-hinge"), Some(84.5));
    assert_eq!(published("w8a", "seraph"), None);
    assert_eq!(published("w8a", "3smic"), Some(60.5));
    assert_eq!(published("iris", "3smic"), None);
}
