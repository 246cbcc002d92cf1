//! `sulearn predict` and `sulearn evaluate`, which apply a saved model.

use std::path::{Path, PathBuf};

use itertools::chain;
use sulearn::Monitor;
use sulearn_table::internal::{Labeling, Output, Settings, evaluate, predict};
use sulearn_table::{Data, Model, OwnPairs, PairSet, ReadOptions, Result};

use crate::arguments::{reading, require_one_stdin};
use crate::console;
use crate::pairs::RowPairs;

const PREDICT: &str = "\
The output is CSV in the order of DATA. Two classes give id, class, score and, from the likelihood,
the probability of class 1; a score of 0 or more is class 1. More give id, class, and
probability_NAME for each class.

Pairs and groups name rows of this DATA. Each row is then classed by its partners as well as by its
own columns, which is more accurate.

Examples:
  sulearn predict model.json people.csv
  sulearn predict model.json people.csv --pairs pairs.csv -o classes.csv
  sulearn predict model.json new-wave.xlsx --group household -o classes.csv";

const EVALUATE: &str = "\
Examples:
  sulearn evaluate model.json test.libsvm
  sulearn evaluate model.json survey.csv --label vote --classes Y,N --json";

#[derive(clap::Args)]
struct Inputs {
    /// A model that `fit` saved
    model: PathBuf,

    /// Rows with the model's columns, in any order; - is standard input
    data: PathBuf,

    #[command(flatten)]
    reading: ReadOptions,
}

impl Inputs {
    /// `columns` are further ones that the user has named.
    fn open<'a>(
        &self,
        columns: impl IntoIterator<Item = &'a String>,
        monitor: &Monitor,
    ) -> Result<(Model, Data<'static>, ReadOptions)> {
        let model = Model::load(&self.model)?;
        let mut reading = reading(&self.reading, columns, monitor);
        reading.names.extend(model.columns().unwrap_or_default());
        Ok((model, Data::open(&self.data, &reading)?, reading))
    }
}

#[derive(clap::Args)]
#[command(after_help = PREDICT, next_line_help = true)]
pub struct Predict {
    /// Where to write; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    /// Fail on any warning, and write nothing
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    pairs: RowPairs,
}

impl Predict {
    pub fn run(&self, settings: Settings) -> Result<()> {
        let Inputs { model, data, .. } = &self.inputs;
        let inputs: Vec<&Path> = chain(self.pairs.paths(), [&**model, data]).collect();
        require_one_stdin(&inputs)?;
        let mut output = Output::new(&self.output, &inputs)?;
        let remarks = console::with_progress(|monitor| {
            let (model, data, reading) = self.inputs.open(settings.columns(), &monitor)?;
            let lists = self.pairs.open(&reading)?;
            let mut own = OwnPairs::from(settings.training);
            own.similar = lists[0].as_ref().map(PairSet::Listed);
            own.dissimilar = lists[1].as_ref().map(PairSet::Listed);
            predict(&model, &data, &own, &mut output)
        })?;
        console::enforce(self.strict, &console::remark(remarks).warnings)?;
        Output::commit([output])
    }
}

#[derive(clap::Args)]
#[command(after_help = EVALUATE)]
pub struct Evaluate {
    #[command(flatten)]
    labels: Labeling,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    inputs: Inputs,
}

impl Evaluate {
    pub fn run(&self) -> Result<()> {
        require_one_stdin(&[&self.inputs.model, &self.inputs.data])?;
        let mut evaluation = console::with_progress(|monitor| {
            let (model, data, _) = self.inputs.open(&self.labels.column, &monitor)?;
            evaluate(&model, &data, &self.labels)
        })?;
        evaluation.remarks = console::remark(evaluation.remarks);
        console::print_either(self.json, &evaluation, &evaluation)
    }
}
