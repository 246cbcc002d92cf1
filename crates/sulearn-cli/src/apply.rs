//! `sulearn predict` and `sulearn evaluate`, which apply a saved model.

use std::path::{Path, PathBuf};

use sulearn::Monitor;
use sulearn_table::internal::{Output, evaluate, predict};
use sulearn_table::{Data, Model};

use crate::arguments::{Labels, Reading, require_one_stdin};
use crate::console::{self, Result};

#[derive(clap::Args)]
struct Inputs {
    /// A model that `fit` saved
    model: PathBuf,

    /// Rows with the model's columns, in any order; - is standard input
    data: PathBuf,

    #[command(flatten)]
    reading: Reading,
}

impl Inputs {
    fn paths(&self) -> [&Path; 2] {
        [&self.model, &self.data]
    }

    /// `column` is a further one that the user has named.
    fn open(&self, column: &Option<String>, monitor: &Monitor) -> Result<(Model, Data<'static>)> {
        require_one_stdin(&self.paths())?;
        let model = Model::load(&self.model)?;
        let names = model.columns().unwrap_or_default();
        let reading = self.reading.options(names.iter().chain(column), monitor);
        Ok((model, Data::open(&self.data, &reading)?))
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
The output is CSV in the order of DATA: id, class, score and, from the likelihood, the probability
of class 1. A score of 0 or more is class 1.

Examples:
  sulearn predict model.json people.csv
  sulearn predict model.json new-wave.xlsx -o classes.csv")]
pub struct Predict {
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The column of ids [default: the one given to `fit`, else row numbers]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,

    /// Fail on any warning, and write nothing
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    inputs: Inputs,
}

impl Predict {
    pub fn run(&self) -> Result<()> {
        let path = self.output.as_deref().unwrap_or(Path::new("-"));
        let mut output = Output::new(path, &self.inputs.paths())?;
        let remarks = console::with_progress(|monitor| -> Result<_> {
            let (model, data) = self.inputs.open(&self.id, &monitor)?;
            Ok(predict(&model, &data, self.id.as_deref(), &mut output)?)
        })?;
        let remarks = console::remark(remarks);
        console::enforce(self.strict, &remarks.warnings)?;
        Ok(Output::commit([output])?)
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sulearn evaluate model.json test.libsvm
  sulearn evaluate model.json survey.csv --label vote --classes Y,N --json")]
pub struct Evaluate {
    #[command(flatten)]
    labels: Labels,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    inputs: Inputs,
}

impl Evaluate {
    pub fn run(&self) -> Result<()> {
        let mut evaluation = console::with_progress(|monitor| -> Result<_> {
            let (model, data) = self.inputs.open(&self.labels.label, &monitor)?;
            Ok(evaluate(&model, &data, &self.labels.labeling())?)
        })?;
        evaluation.remarks = console::remark(evaluation.remarks);
        if self.json {
            console::print_json(&evaluation)
        } else {
            console::print(evaluation)
        }
    }
}
