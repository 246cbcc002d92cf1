//! Real tables of any number of classes: networks, which have pairs of their own, and surveys, which are given some.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rand::seq::SliceRandom;
use statrs::statistics::Statistics;
use sulearn::Options;
use sulearn_table::internal::{Features, texts};

use super::Condition;
use super::scoring::{Scored, Truth, greatest, options};
use super::survey::nominations;
use super::world::generator;
use crate::data::{Directory, open};
use crate::runner::{Runner, Settings, case};

/// A table and its hidden classes.
struct Labelled {
    features: Features,
    classes: Vec<usize>,
    k: usize,
}

impl Labelled {
    /// The labels are the column `label` of the file `truth`.
    fn read(data: &Path, ignore: &[String], truth: &Path) -> Result<Self> {
        let labels = texts(&open(truth)?, "label", 0)?;
        let features = Features::read(&open(data)?, ignore)?;
        let [count, rows] = [labels.len(), features.rows()?.len()];
        let place = truth.display();
        ensure!(count == rows, "{place}: {count} labels for {rows} rows");
        let names = Vec::from_iter(BTreeSet::from_iter(&labels));
        let class = |label| names.partition_point(|name| *name < label);
        Ok(Self {
            features,
            classes: labels.iter().map(class).collect(),
            k: names.len(),
        })
    }

    fn truth(&self) -> Result<Truth<'_>> {
        let rows = self.features.rows()?;
        Ok(Truth::new(rows, self.classes.iter().copied()))
    }

    fn options(&self, k: usize, seed: u64) -> Options {
        let mut options = options(k, seed);
        options.columns = self.features.columns.clone();
        options
    }

    /// The accuracy on its own rows of logistic regression with the labels, each class against the rest.
    fn with_labels(&self) -> Result<f64> {
        let rows = self.features.rows()?;
        let mut scores = Vec::new();
        for class in 0..self.k {
            let labels: Vec<bool> = self.classes.iter().map(|&own| own == class).collect();
            scores.push(sulearn::fit_labeled(rows, &labels, &Options::default())?.scores(rows)?);
        }
        let guess = |row: usize| greatest(&Vec::from_iter(scores.iter().map(|of| of[row])));
        let is_right = |row: usize| f64::from(guess(row) == self.classes[row]);
        Ok((0..rows.len()).map(is_right).mean())
    }
}

#[derive(clap::Args)]
pub struct Networks {
    #[command(flatten)]
    data: Directory,
    /// The number of classes to ask for [default: as many as there are labels]
    #[arg(long, value_name = "K")]
    n_classes: Option<usize>,
    /// Columns that partners share anyway
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    control: Vec<String>,
    /// Reveal so many random rows of each class, and score the others
    #[arg(long, value_name = "N", default_value_t = 0)]
    known: usize,
}

/// The folder's file of one of these names, plain or gzipped.
fn file(folder: &Path, names: &[&str]) -> Result<PathBuf> {
    let both = |name| [folder.join(name), folder.join(format!("{name}.gz"))];
    let found = names.iter().flat_map(both).find(|path| path.is_file());
    found.with_context(|| format!("{}: there is no {}", folder.display(), names.join(" or ")))
}

fn read_pairs(path: &Path) -> Result<Vec<[usize; 2]>> {
    let data = open(path)?;
    let position = |text: String| {
        let position = text.parse().ok().and_then(|n: usize| n.checked_sub(1));
        position.with_context(|| format!("{}: {text:?} is no row number", path.display()))
    };
    let pairs = std::iter::zip(texts(&data, "a", 0)?, texts(&data, "b", 1)?);
    pairs
        .map(|(a, b)| Ok([position(a)?, position(b)?]))
        .collect()
}

impl Networks {
    pub fn run(&self, settings: &Settings) -> Result<String> {
        let files = self.data.find("folders with a pairs.csv", |path| {
            file(path, &["pairs.csv"]).ok()?;
            Some(path.file_name()?.to_string_lossy().into_owned())
        })?;
        let mut cases = Vec::new();
        for (name, folder) in &files.paths {
            let data = file(folder, &["data.csv", "data.libsvm"])?;
            let table = Labelled::read(&data, &[], &file(folder, &["truth.csv"])?)?;
            let pairs = read_pairs(&file(folder, &["pairs.csv"])?)?;
            let k = self.n_classes.unwrap_or(table.k);
            let draw = move |seed| self.fit(&table, &pairs, table.options(k, seed));
            cases.push(case(format!("{name}, {k} classes"), draw));
        }
        let condition = Condition {
            about: &format!(
                "Accuracy on the table's own rows under the best naming, by features and with own pairs.\n\
                 \"says\" is the stated accuracy, where there is one. Controls given: {:?}. Known rows of each class: {}.",
                self.control, self.known
            ),
            header: "reliable | no-signal | controls | says | accuracy (range) | their confidence | with pairs (range) | \
                     confidence | posterior | seconds",
            cases,
        };
        condition.run(&Runner::new(settings, &files)?)
    }

    fn fit(&self, table: &Labelled, pairs: &[[usize; 2]], mut options: Options) -> Result<Scored> {
        for name in &self.control {
            let at = options.columns.iter().position(|c| c.name == *name);
            (options.controls).push(at.with_context(|| format!("there is no column {name}"))?);
        }
        let mut truth = table.truth()?;
        let mut known = vec![None; if self.known > 0 { truth.rows.len() } else { 0 }];
        let mut order: Vec<usize> = (0..known.len()).collect();
        order.shuffle(&mut generator(options.seed));
        for class in 0..table.k {
            let own = order.iter().filter(|&&row| table.classes[row] == class);
            (own.take(self.known)).for_each(|&row| known[row] = truth.classes[row].take());
        }
        let sample = truth.sample(pairs);
        let fit = Scored::new(&sample.with_known(&known), &options, &truth)?;
        // The fit has said which of its classes each label is.
        let labels = fit.found.known.as_ref().map_or(&[][..], |of| &of.labels);
        let class_of = |label: &Option<usize>| label.and(labels.iter().position(|of| of == label));
        let known: Vec<_> = known.iter().map(class_of).collect();
        fit.with_own_pairs(&sample.with_known(&known), &options, &truth)
    }
}

pub fn surveys(directory: &Directory, settings: &Settings) -> Result<String> {
    let files = directory.files(".csv")?;
    let mut cases = Vec::new();
    for (name, path) in &files.paths {
        let has_id = texts(&open(path)?, "id", usize::MAX).is_ok();
        let ignore = ["label", "id"].map(String::from);
        let table = Labelled::read(path, &ignore[..1 + usize::from(has_id)], path)?;
        let with_labels = table.with_labels()?;
        cases.push(case(format!("{name}, {} classes", table.k), move |seed| {
            let study = nominations(table.classes.len(), 0.0, seed);
            let pairs = study.draw_from(&table.classes, &[])?.similar;
            let options = table.options(table.k, seed);
            let mut fit = Scored::on_own_rows(&table.truth()?, &pairs, &options)?;
            fit.record.percent("labels", with_labels);
            Ok(fit)
        }));
    }
    let condition = Condition {
        about: "As many nominated pairs as rows. Accuracy is on the table's own rows under the best naming.\n\
                \"labels\" is logistic regression with the labels of those rows.",
        header: "labels | accuracy (range) | with pairs (range) | confidence | reliable | seconds",
        cases,
    };
    condition.run(&Runner::new(settings, &files)?)
}
