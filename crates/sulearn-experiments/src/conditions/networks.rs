//! Real networks, each a folder with its rows, its pairs and the true classes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rand::seq::SliceRandom;
use sulearn::{Pairs, Sample};
use sulearn_table::internal::{Features, texts};
use sulearn_table::{Data, ReadOptions};

use super::record::Column::{Fine, Mean, WithRange};
use super::record::{Condition, Record};
use super::scoring::{Scored, Truth, options};
use super::world::generator;
use crate::data::{digest, find};
use crate::runner::{Runner, Task};
use crate::{Error, Result};

#[derive(Debug, clap::Args)]
pub struct Networks {
    /// A directory with a folder for each network: data.csv or data.libsvm, pairs.csv (row numbers
    /// from 1) and truth.csv (a label for each row), each plain or gzipped
    pub dir: PathBuf,
    /// Run only these networks
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    only: Vec<String>,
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

/// A table and its hidden classes.
pub struct Labelled {
    pub features: Features,
    pub classes: Vec<usize>,
    pub k: usize,
    pub digest: u64,
}

pub fn open(path: &Path) -> Result<Data<'static>> {
    Ok(Data::open(path, &ReadOptions::default())?)
}

impl Labelled {
    /// The labels are the column `label` of the file `truth`.
    pub fn read(data: &Path, ignore: &[String], truth: &Path) -> Result<Self> {
        let labels = texts(&open(truth)?, "label", 0)?;
        let names = Vec::from_iter(BTreeSet::from_iter(&labels));
        let features = Features::read(&open(data)?, ignore)?;
        let rows = features.rows()?.len();
        if rows != labels.len() {
            let (truth, labels) = (truth.display(), labels.len());
            let message = format!("{truth}: there are {labels} labels for {rows} rows");
            return Err(Error::input(message));
        }
        Ok(Self {
            features,
            classes: (labels
                .iter()
                .map(|l| names.partition_point(|name| *name < l)))
            .collect(),
            k: names.len(),
            digest: digest(data)? ^ digest(truth)?.rotate_left(1),
        })
    }
}

fn file(folder: &Path, names: &[&str]) -> Option<PathBuf> {
    let both = |name| [folder.join(name), folder.join(format!("{name}.gz"))];
    names.iter().flat_map(both).find(|path| path.is_file())
}

fn read_pairs(path: &Path) -> Result<Vec<[usize; 2]>> {
    let data = open(path)?;
    let position = |text: &String| {
        let fault = || Error::input(format!("{}: {text:?} is no row number", path.display()));
        (text.parse().ok().and_then(|n: usize| n.checked_sub(1))).ok_or_else(fault)
    };
    let (first, second) = (texts(&data, "a", 0)?, texts(&data, "b", 1)?);
    (first
        .iter()
        .zip(&second)
        .map(|(a, b)| Ok([position(a)?, position(b)?])))
    .collect()
}

impl Networks {
    pub fn run(&self, runner: &Runner) -> Result<String> {
        let is_network = |path: &Path| {
            file(path, &["pairs.csv"])?;
            Some(path.file_name()?.to_string_lossy().into_owned())
        };
        let mut cases = Vec::new();
        for (name, folder) in find(
            &self.dir,
            &self.only,
            "folders with a pairs.csv",
            is_network,
        )? {
            let part = |names: &[&str]| {
                let (folder_name, wanted) = (folder.display(), names.join(" or "));
                file(&folder, names)
                    .ok_or_else(|| Error::input(format!("{folder_name}: there is no {wanted}")))
            };
            let (data, truth) = (part(&["data.csv", "data.libsvm"])?, part(&["truth.csv"])?);
            let (table, path) = (Labelled::read(&data, &[], &truth)?, part(&["pairs.csv"])?);
            let (pairs, k) = (read_pairs(&path)?, self.n_classes.unwrap_or(table.k));
            let settings = (table.digest, digest(&path)?, &self.control, self.known);
            let (name, settings) = (format!("{name}, {k} classes"), format!("{settings:?}"));
            cases.push(Task::new(name, settings, move |seed| {
                self.fit(&table, &pairs, k, seed)
            }));
        }
        let condition = Condition {
            about: "Accuracy on the table's own rows under the best naming, by features and with own pairs: \
                    mean (least–greatest).\n\"says\" is the stated accuracy, where there is one.",
            columns: &[
                Mean("reliable"),
                Mean("no-signal"),
                Mean("controls"),
                Mean("says"),
                WithRange("accuracy"),
                Mean("their confidence"),
                WithRange("with pairs"),
                Mean("confidence"),
                Mean("posterior"),
                Fine("seconds"),
            ],
            cases,
            is_pooled: false,
        };
        condition.run(runner)
    }

    fn fit(&self, table: &Labelled, pairs: &[[usize; 2]], k: usize, seed: u64) -> Result<Record> {
        let mut options = options(k, seed);
        options.columns = table.features.columns.clone();
        for name in &self.control {
            let at = options.columns.iter().position(|c| c.name == *name);
            let at = at.ok_or_else(|| Error::input(format!("there is no column {name}")))?;
            options.controls.push(at);
        }
        let mut hidden: Vec<_> = table.classes.iter().copied().map(Some).collect();
        let mut known = vec![None; if self.known > 0 { hidden.len() } else { 0 }];
        let mut order: Vec<usize> = (0..known.len()).collect();
        order.shuffle(&mut generator(seed));
        for class in 0..table.k {
            let own = order.iter().filter(|&&row| table.classes[row] == class);
            (own.take(self.known)).for_each(|&row| known[row] = hidden[row].take());
        }
        let truth = Truth {
            rows: table.features.rows()?,
            classes: &hidden,
        };
        let sample = Sample::new(truth.rows).with_similar(Pairs::Rows(pairs));
        let mut fit = Scored::new(&sample.with_known(&known), &options, truth)?;
        // The fit has said which of its classes each label is.
        let labels = fit.found.known.as_ref().map_or(&[][..], |of| &of.labels);
        let class_of = |label: &Option<usize>| label.and(labels.iter().position(|of| of == label));
        let known: Vec<_> = known.iter().map(class_of).collect();
        fit.add_own_pairs(&sample.with_known(&known), &options, truth)?;
        Ok(fit.record)
    }
}
