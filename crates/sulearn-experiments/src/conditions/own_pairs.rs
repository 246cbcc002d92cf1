//! What a row's own pairs add, on real rows with simulated nominations.

use std::path::Path;
use std::sync::OnceLock;

use rand::{RngExt, seq::SliceRandom};
use sulearn::{Column, Options, Pairs, Points, Sample, Verdict};
use sulearn_table::internal::Population;

use super::naming::{NAMINGS, Naming};
use super::networks::{Labelled, open};
use super::record::Column::{Fine, Mean, Median, WithRange};
use super::record::{Condition, Record};
use super::scoring::{Scored, Truth, greatest, options};
use super::world::{TOWNS, generator, nominations};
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

/// 1,000 rows of a set, of which each is of the positive class with the chance 0.7.
fn on_set(set: &Dataset, naming: Naming, seed: u64) -> Result<Record> {
    let (rng, rows) = (&mut generator(seed), &set.rows);
    let mut urns = [true, false].map(|label| {
        let mut urn: Vec<usize> = (0..rows.labels.len())
            .filter(|&i| rows.labels[i] == label)
            .collect();
        urn.shuffle(rng);
        urn.into_iter().cycle()
    });
    let classes: Vec<usize> = (0..ROWS)
        .map(|_| usize::from(rng.random_bool(0.3)))
        .collect();
    let towns: Vec<usize> = (0..ROWS)
        .map(|_| {
            if naming.in_town > 0.0 {
                rng.random_range(0..TOWNS)
            } else {
                0
            }
        })
        .collect();
    let (mut values, mut options) = (Vec::new(), options(2, seed));
    for (&class, &town) in classes.iter().zip(&towns) {
        values.extend(&rows.values[urns[class].next().unwrap_or(0) * rows.dim..][..rows.dim]);
        values.extend((0..TOWNS).map(|level| f64::from(level == town)));
    }
    let columns = (0..rows.dim)
        .map(|j| j..j + 1)
        .chain(std::iter::once(rows.dim..rows.dim + TOWNS));
    options.columns = columns
        .map(|features| Column::new(format!("x{}", features.start), features))
        .collect();
    let pairs = naming.draw(&classes, &towns, rng);
    let points = Points::new(&values, rows.dim + TOWNS)?;
    let truth = Truth {
        rows: points.into(),
        classes: &classes.iter().copied().map(Some).collect::<Vec<_>>(),
    };
    let sample = Sample::new(points).with_similar(Pairs::Rows(&pairs));
    let mut fit = Scored::new(&sample, &options, truth)?;
    let mut record = Record::default();
    if fit.found.verdict != Verdict::NoSignal {
        fit.add_own_pairs(&sample, &options, truth)?;
        fit.add_overall_shares(&[0.7, 0.3]);
        record = fit.record;
    }
    record.percent("signal", fit.found.verdict != Verdict::NoSignal);
    Ok(record)
}

/// Each trial takes the next set, so the trials should be a multiple of the sets.
pub fn own_pairs(runner: &Runner, sets: &[Dataset], case: &str) -> Result<String> {
    let digests: Vec<u64> = sets.iter().map(|set| set.digest).collect();
    let of_naming = |&(name, naming): &(&str, Naming)| {
        Task::new(name, format!("{digests:?}"), move |seed| {
            on_set(&sets[seed as usize % sets.len()], naming, seed)
        })
    };
    let condition = Condition {
        about: "1,000 rows at a share of 70%, from each set in turn. All but \"signal\" are over the fits with signal. \
                Accuracy is on those rows,\nup to swapping: by columns, by `predict` with pairs, and by the fit's posterior.",
        columns: &[
            Mean("signal"),
            Median("width"),
            Mean("covered"),
            Mean("accuracy"),
            Mean("with pairs"),
            Mean("confidence"),
            Mean("posterior"),
            Mean("its confidence"),
            Mean("reliable"),
            Mean("warns"),
            Mean("effective draws"),
            Fine("seconds"),
        ],
        cases: NAMINGS
            .iter()
            .filter(|(name, _)| name.contains(case))
            .map(of_naming)
            .collect(),
        is_pooled: false,
    };
    condition.run(runner)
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
