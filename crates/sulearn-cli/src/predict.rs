//! `sulearn predict`.

use std::path::{Path, PathBuf};

use serde_json::json;
use sulearn_table::internal::{Output, Settings, predict};
use sulearn_table::{OwnPairs, PairSet, Result};

use crate::apply::Inputs;
use crate::arguments::{merged, require_one_stdin};
use crate::console;
use crate::pairs::RowPairs;

#[derive(clap::Args)]
#[command(
    next_line_help = true,
    after_help = "\
The output is CSV in the order of DATA. Two classes give id, class, score and, from the likelihood,
the probability of class 1; a score of 0 or more is class 1. More give id, class, and
probability_NAME for each class.

Pairs and groups name rows of this DATA. Each row is then classed by its partners as well as by its
own columns, which is more accurate.

Examples:
  sulearn predict model.json people.csv
  sulearn predict model.json people.csv --pairs pairs.csv -o classes.csv
  sulearn predict model.json new-wave.xlsx --group household -o classes.csv"
)]
pub struct Arguments {
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The column of ids [default: the one given to `fit`, else row numbers]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,

    /// The class of some rows, empty for the rest. Their pairs pass it on
    #[arg(long, value_name = "COLUMN")]
    known_column: Option<String>,

    /// Fail on any warning, and write nothing
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    pairs: RowPairs,
}

impl Arguments {
    pub fn run(&self) -> Result<()> {
        let inputs = Vec::from_iter(self.pairs.paths().chain(self.inputs.paths()));
        require_one_stdin(&inputs)?;
        let mut output = Output::new(self.output.as_deref().unwrap_or(Path::new("-")), &inputs)?;
        let remarks = console::with_progress(|monitor| {
            let columns = self.id.iter().chain(&self.known_column);
            let (model, data) =
                (self.inputs).open(columns.chain(self.pairs.columns()), &monitor)?;
            let reading = crate::arguments::reading(&self.inputs.reading, [], &monitor);
            let lists = self.pairs.open(&reading)?;

            let columns = json!({"id": self.id, "known_column": self.known_column});
            let settings = Settings::new(merged([columns, json!(self.pairs)]))?;
            let mut own = OwnPairs::from(settings.training);
            own.similar = lists[0].as_ref().map(PairSet::Listed);
            own.dissimilar = lists[1].as_ref().map(PairSet::Listed);
            predict(&model, &data, &own, &mut output)
        })?;
        let remarks = console::remark(remarks);
        console::enforce(self.strict, &remarks.warnings)?;
        Output::commit([output])
    }
}
