//! `sulearn evaluate`, and the inputs that it shares with `sulearn predict`.

use std::path::{Path, PathBuf};

use sulearn::Monitor;
use sulearn_table::internal::{Labeling, evaluate};
use sulearn_table::{Data, Model, Result};

use crate::arguments::require_one_stdin;
use crate::console;

#[derive(clap::Args)]
pub struct Inputs {
    /// A model that `fit` saved
    model: PathBuf,

    /// Rows with the model's columns, in any order; - is standard input
    data: PathBuf,

    #[command(flatten)]
    pub reading: sulearn_table::ReadOptions,
}

impl Inputs {
    pub fn paths(&self) -> [&Path; 2] {
        [&self.model, &self.data]
    }

    /// `columns` are further ones that the user has named.
    pub fn open<'a>(
        &self,
        columns: impl IntoIterator<Item = &'a String>,
        monitor: &Monitor,
    ) -> Result<(Model, Data<'static>)> {
        require_one_stdin(&self.paths())?;
        let model = Model::load(&self.model)?;
        let mut names = model.columns().unwrap_or_default();
        names.extend(columns.into_iter().cloned());
        let reading = crate::arguments::reading(&self.reading, &names, monitor);
        Ok((model, Data::open(&self.data, &reading)?))
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sulearn evaluate model.json test.libsvm
  sulearn evaluate model.json survey.csv --label vote --classes Y,N --json")]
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
        let mut evaluation = console::with_progress(|monitor| {
            let (model, data) = self.inputs.open(&self.labels.column, &monitor)?;
            evaluate(&model, &data, &self.labels)
        })?;
        evaluation.remarks = console::remark(evaluation.remarks);
        console::print_either(self.json, &evaluation, &evaluation)
    }
}
