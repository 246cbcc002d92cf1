//! What a row's own pairs add, on real rows with simulated nominations.

use std::path::Path;
use std::sync::OnceLock;

use sulearn::{Options, Pairs, Sample};
use sulearn_table::internal::Population;

use super::networks::{Labelled, open};
use super::record::Column::{Fine, Mean, WithRange};
use super::record::{Condition, Record};
use super::scoring::{Scored, Truth, greatest, options};
use super::world::nominations;
use crate::Result;
use crate::data::{Dataset, find, stem};
use crate::runner::{Runner, Task};
use crate::score::mean;

const ROWS: usize = 1000;

fn fit(sample: &Sample, options: &Options, truth: Truth) -> Result<Record> {
    let mut fit = Scored::new(sample, options, truth)?;
    fit.add_own_pairs(sample, options, truth)?;
    Ok(fit.record)
}

fn on_set(set: &Dataset, pairs: usize, arbitrary: f64, seed: u64) -> Result<Record> {
    let mut study = nominations(pairs, arbitrary, seed);
    (study.shares, study.unlabeled) = (vec![0.7], Some(ROWS));
    let trial = set.draw(&study)?;
    let labels = trial.unlabeled.labels.iter();
    let truth = Truth {
        rows: trial.unlabeled.points().into(),
        classes: &labels.map(|&l| Some(usize::from(!l))).collect::<Vec<_>>(),
    };
    fit(&trial.sample(), &options(2, seed), truth)
}

pub fn own_pairs(runner: &Runner, sets: &[Dataset]) -> Result<String> {
    let table = |(pairs, arbitrary): (usize, f64)| {
        let case = |at: usize| {
            let set = &sets[at];
            let settings = format!("own pairs {} {pairs} {arbitrary}", set.digest);
            Task::new(&set.name, settings, move |s| {
                on_set(set, pairs, arbitrary, s)
            })
        };
        let about = format!(
            "{ROWS} rows at prior 0.7 and {pairs} nominated pairs, {}% of them arbitrary. Accuracy is on \
             those rows, up to swapping.",
            100.0 * arbitrary
        );
        let condition = Condition {
            about: &about,
            columns: &[
                Mean("accuracy"),
                Mean("with pairs"),
                Mean("confidence"),
                Mean("says with pairs"),
                Mean("arbitrary"),
                Mean("arbitrary with pairs"),
                Mean("reliable"),
            ],
            cases: (0..sets.len()).map(case).collect(),
            is_pooled: true,
        };
        condition.run(runner)
    };
    let tables = [(1000, 0.0), (3000, 0.3)].into_iter().map(table);
    Ok(tables.collect::<Result<Vec<_>>>()?.join("\n"))
}

/// The accuracy on its own rows of logistic regression with the labels, each class against the rest.
fn with_labels(table: &Labelled) -> Result<f64> {
    let (rows, mut scores) = (table.features.rows()?, Vec::new());
    for class in 0..table.k {
        let labels: Vec<bool> = table.classes.iter().map(|&own| own == class).collect();
        scores.push(sulearn::fit_labeled(rows, &labels, &Options::default())?.scores(rows)?);
    }
    let guess = |row: usize| greatest(&scores.iter().map(|of| of[row]).collect::<Vec<_>>());
    let classes = table.classes.iter().enumerate();
    Ok(mean(
        classes.map(|(row, &own)| f64::from(guess(row) == own)),
    ))
}

fn on_survey(table: &Labelled, seed: u64) -> Result<Record> {
    let population = Population {
        classes: &table.classes,
        levels: &[],
    };
    let draw = nominations(table.classes.len(), 0.0, seed).draw_from(population)?;
    let truth = Truth {
        rows: table.features.rows()?,
        classes: &table.classes.iter().copied().map(Some).collect::<Vec<_>>(),
    };
    let mut options = options(table.k, seed);
    options.columns = table.features.columns.clone();
    let sample = Sample::new(truth.rows).with_similar(Pairs::Rows(&draw.similar));
    fit(&sample, &options, truth)
}

pub fn surveys(runner: &Runner, dir: &Path, only: &[String]) -> Result<String> {
    let mut cases = Vec::new();
    let wanted = "files named *.csv or *.csv.gz";
    for (name, path) in find(dir, only, wanted, |path| stem(path, ".csv"))? {
        let data = open(&path)?;
        // A column that has no such name is an error.
        let has = |name: &&str| {
            *name == "label" || sulearn_table::internal::texts(&data, name, usize::MAX).is_ok()
        };
        let ignore: Vec<_> = (["label", "id"].into_iter().filter(has).map(String::from)).collect();
        let (table, labels) = (Labelled::read(&path, &ignore, &path)?, OnceLock::new());
        let (name, settings) = (format!("{name}, {} classes", table.k), table.digest);
        cases.push(Task::new(name, format!("survey {settings}"), move |seed| {
            if labels.get().is_none() {
                labels.set(with_labels(&table)?).ok();
            }
            let mut record = on_survey(&table, seed)?;
            (labels.get().iter()).for_each(|&&labels| record.percent("labels", labels));
            Ok(record)
        }));
    }
    let condition = Condition {
        about: "As many nominated pairs as rows. Accuracy on the table's own rows under the best naming: \
                mean (least–greatest).\n\"labels\" is logistic regression with the labels of those rows.",
        columns: &[
            Mean("labels"),
            WithRange("accuracy"),
            WithRange("with pairs"),
            Mean("confidence"),
            Mean("reliable"),
            Fine("seconds"),
        ],
        cases,
        is_pooled: false,
    };
    condition.run(runner)
}
