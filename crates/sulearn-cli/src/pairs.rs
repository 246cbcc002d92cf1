//! The arguments that name rows of DATA and tie them together, which `fit` and `predict` share.

use std::path::{Path, PathBuf};

use clap::{Arg, arg};
use itertools::chain;
use sulearn_table::{Data, ReadOptions, Result};

/// The library's settings that tie rows together.
fn ties() -> [Arg; 5] {
    [
        arg!(--id <COLUMN> "The column of ids. `predict` takes the fit's by default"),
        arg!(--"pairs-from" <COLUMNS> ... "Columns in which each row names its partners"),
        arg!(--group <COLUMN> "A column of DATA in which rows with one value, such as a household, share a class"),
        arg!(--"unknown-ids" <ACTION> "What to do with partners who are not in DATA [default: error]")
            .value_parser(["error", "skip"]),
        arg!(--"known-column" <COLUMN> "The class of some rows, empty for the rest")
            .long_help("The class of some rows, empty for the rest. Their pairs pass it on. In a fit it also names the classes, and checks them"),
    ]
}

#[derive(clap::Args)]
#[command(next_help_heading = "Pairs", args = ties())]
pub struct RowPairs {
    /// Pairs that share a class, two ids a line
    ///
    /// A line may also hold an ego and several alters. Ids are values of --id, else row numbers of DATA from 1
    #[arg(long, value_name = "FILE")]
    pairs: Option<PathBuf>,

    /// Pairs known to differ, in the form of --pairs
    #[arg(long, value_name = "FILE")]
    dissimilar_pairs: Option<PathBuf>,

    /// The sheet of --pairs, if that is a workbook [default: the first with a table]
    #[arg(long, value_name = "NAME", requires = "pairs")]
    pairs_sheet: Option<String>,

    /// The sheet of --dissimilar-pairs
    #[arg(long, value_name = "NAME", requires = "dissimilar_pairs")]
    dissimilar_pairs_sheet: Option<String>,
}

impl RowPairs {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        chain(self.pairs.as_deref(), self.dissimilar_pairs.as_deref())
    }

    /// The lists of similar and of dissimilar pairs. They share only their encoding with DATA's `reading`.
    pub fn open(&self, reading: &ReadOptions) -> Result<[Option<Data<'static>>; 2]> {
        let open = |path: &Option<PathBuf>, sheet: &Option<String>| {
            let mut list = ReadOptions::default();
            list.encoding = reading.encoding.clone();
            list.sheet = sheet.clone();
            list.monitor = reading.monitor.clone();
            (path.as_ref().map(|path| Data::open(path, &list))).transpose()
        };
        Ok([
            open(&self.pairs, &self.pairs_sheet)?,
            open(&self.dissimilar_pairs, &self.dissimilar_pairs_sheet)?,
        ])
    }
}
