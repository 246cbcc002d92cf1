//! `sulearn fit`.

use std::path::{Path, PathBuf};

use clap::{ArgAction, ArgGroup};
use itertools::chain;
use serde::Serialize;
use sulearn::{Design, Estimator, LossName, ModelName, Monitor, Scale, SolverName};
use sulearn_table::internal::Settings;
use sulearn_table::{Data, Model, PairSet, ReadOptions, Result, Summary};

use crate::arguments::{names, reading, require_one_stdin};
use crate::console;
use crate::pairs::RowPairs;
use crate::saving::Saving;

const EXAMPLE: &str = "\
Example:
  sulearn fit people.csv --id id --pairs pairs.csv -o model.json

`sulearn fit --help` shows every option.";

const EXAMPLES: &str = "\
Examples:
  sulearn fit people.csv --id id --pairs pairs.csv -o model.json
  sulearn fit people.xlsx --id id --pairs pairs.csv --missing -99 --weight wt \\
      --known 017=agrees --known 230=disagrees -o model.json --report report.html
  sulearn fit survey.sav --id id --pairs-from friend1,friend2 --unknown-ids skip -o model.json
  sulearn fit people.csv --id id --pairs pairs.csv --control town --known-column told \\
      --n-classes auto --by region -o model.json --save-rows rows.csv --draws 20
  sulearn fit data.libsvm --similar similar.libsvm --loss double-hinge --prior 0.7 -o model.json";

/// What `-h` shows.
const USUAL: &str =
    "data pairs pairs_from id ignore n_classes known_column weight by output report save_rows json";

/// Leaves the other options to `--help`.
pub fn with_short_help(command: clap::Command) -> clap::Command {
    command.mut_args(|argument| {
        let is_usual = USUAL.split(' ').any(|name| argument.get_id() == name);
        argument.hide_short_help(!is_usual)
    })
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLE, after_long_help = EXAMPLES)]
#[command(override_usage = "sulearn fit <DATA> --pairs <FILE> -o <MODEL> [OPTIONS]")]
#[command(group(ArgGroup::new("any-pairs").required(true).multiple(true).args([
    "pairs", "pairs_from", "group", "dissimilar_pairs", "similar", "dissimilar",
])))]
pub struct Arguments {
    /// The unlabeled rows: CSV, LIBSVM, .xlsx, .sav, .dta, .parquet, or - for standard input
    data: PathBuf,

    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    saving: Saving,

    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,

    /// Fail on any warning, and write nothing
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    reading: ReadOptions,
}

/// What becomes [`Settings`], by the names of its fields, and the files that go with them.
#[derive(clap::Args, Serialize)]
struct Choices {
    #[command(flatten)]
    #[serde(flatten)]
    rows: RowPairs,

    /// Pairs that share a class, as points with DATA's columns: rows 1 and 2, then 3 and 4, ...
    #[arg(long, value_name = "FILE", conflicts_with_all = ["pairs", "pairs_from"])]
    #[serde(skip)]
    similar: Option<PathBuf>,

    /// Pairs known to differ, in the form of --similar
    #[arg(long, value_name = "FILE", conflicts_with = "dissimilar_pairs")]
    #[serde(skip)]
    dissimilar: Option<PathBuf>,

    /// A column of the file of pairs that says how strong or sure each is, on any scale
    #[arg(long, value_name = "COLUMN")]
    pair_weight: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    columns: Columns,
    #[command(flatten)]
    #[serde(flatten)]
    method: Method,
}

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Columns and classes")]
struct Columns {
    /// Columns to leave out
    #[arg(long, value_name = "COLUMNS")]
    ignore: Vec<String>,

    /// Columns whose numbers are codes of categories
    #[arg(long, value_name = "COLUMNS")]
    categorical: Vec<String>,

    /// Save no level or extreme that fewer rows have [default: 5]
    #[arg(long, value_name = "N")]
    min_count: Option<usize>,

    /// The number of classes, or auto [default: 2]
    #[arg(long, value_name = "K", allow_hyphen_values = true)]
    n_classes: Option<String>,

    /// Number and name the classes as this earlier model does
    #[arg(long, value_name = "MODEL")]
    #[serde(skip)]
    like: Option<PathBuf>,

    /// What partners share anyway, such as a town. Only agreement beyond these columns counts [default: auto]
    #[arg(long, value_name = "auto|none|COLUMNS")]
    control: Vec<String>,

    /// A row whose class is known. It names the classes and checks the fit, but doesn't enter it; repeatable
    #[arg(long, value_name = "ID=NAME", value_parser = known_row, allow_hyphen_values = true)]
    known: Vec<(String, String)>,

    /// The column of survey weights
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,

    /// The column of the sample's strata, for the intervals
    #[arg(long, value_name = "COLUMN")]
    strata: Option<String>,

    /// The column of its clusters (primary sampling units), for the intervals
    #[arg(long, value_name = "COLUMN")]
    cluster: Option<String>,

    /// Also give the shares in each level of this column
    ///
    /// Repeatable, and --ignore may leave the column out of the fit
    #[arg(long, value_name = "COLUMN")]
    by: Vec<String>,
}

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Method")]
struct Method {
    /// `unbiased` is the paper's, and is implied by --loss or --solver alone [default: likelihood]
    #[arg(long, value_parser = names(Estimator::ALL, Estimator::as_str))]
    estimator: Option<String>,

    /// The loss of a convex fit: the paper's or, with --estimator likelihood, one to the posterior [default: squared]
    #[arg(long, value_parser = names(LossName::ALL, LossName::as_str))]
    loss: Option<String>,

    /// The solver of that fit [default: auto]
    #[arg(long, value_parser = names(SolverName::ALL, SolverName::as_str))]
    solver: Option<String>,

    /// The share of class 1. When it is estimated, class 1 is the larger class
    #[arg(long, value_name = "P|auto", default_value = "auto")]
    #[arg(allow_hyphen_values = true)]
    prior: String,

    /// The penalty. One value is used as it is; several are cross-validated [default: a grid]
    #[arg(long = "lambda", value_name = "L[,L...]", value_delimiter = ',')]
    #[arg(allow_hyphen_values = true)]
    lambdas: Vec<String>,

    /// `gaussian` can draw a curved boundary [default: linear]
    #[arg(long, value_parser = names(ModelName::ALL, ModelName::as_str))]
    model: Option<String>,

    /// How columns are scaled; it is learned here and kept in the model [default: auto]
    #[arg(long, value_parser = names(Scale::ALL, Scale::as_str))]
    scale: Option<String>,

    /// How the pairs were collected: two drawn at random, or one naming another [default: auto]
    #[arg(long, value_parser = names(Design::ALL, Design::as_str))]
    design: Option<String>,

    /// Fixes the folds, the sampler and any subsample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Skip the verdict, the intervals, the profiles and the coefficients
    #[arg(long = "no-verdict", action = ArgAction::SetFalse)]
    assess: bool,
}

fn known_row(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (id, name) = (text.split_once('=')).ok_or("give an id, =, and the name of its class")?;
    Ok((id.to_owned(), name.to_owned()))
}

impl Arguments {
    pub fn run(&self) -> Result<()> {
        let (choices, saving) = (&self.choices, &self.saving);
        let mut settings = Settings::new(choices)?;
        settings.options.draws = saving.draws.unwrap_or(settings.options.draws);
        settings.training.every_row = saving.save_rows.is_some();
        sulearn::validate(&settings.options)?;
        // The earlier model is not among them, since a refit may well replace it.
        let tables = chain!([&self.data], &choices.similar, &choices.dissimilar);
        let inputs: Vec<&Path> =
            chain(tables.map(PathBuf::as_path), choices.rows.paths()).collect();
        require_one_stdin(&inputs)?;
        let outputs = saving.open(&inputs, &settings.options)?;

        let (data, model, summary) = console::with_progress(|monitor| self.fit(settings, monitor))?;
        let summary = summary.worded(console::as_flag);
        let accepted = console::enforce(self.strict, summary.warnings());
        let saved = match accepted {
            Ok(()) => saving.write(outputs, &inputs, (&data, &model, &summary))?,
            Err(_) => String::new(),
        };
        let printed = match self.json {
            true => console::print(summary.to_json() + "\n"),
            false => console::print(format_args!("{summary}{saved}")),
        };
        console::warn(summary.warnings());
        accepted.and(printed)
    }

    fn fit(&self, settings: Settings, monitor: Monitor) -> Result<(Data<'static>, Model, Summary)> {
        let choices = &self.choices;
        let reading = reading(&self.reading, settings.columns(), &monitor);
        let like = choices
            .columns
            .like
            .as_deref()
            .map(Model::load)
            .transpose()?;
        let data = Data::open(&self.data, &reading)?;
        let lists = choices.rows.open(&reading)?;
        // A file of points shares DATA's layout.
        let open = |path: &Option<PathBuf>| path.as_ref().map(|path| Data::open(path, &reading));
        let similar = open(&choices.similar).transpose()?;
        let dissimilar = open(&choices.dissimilar).transpose()?;

        let mut options = settings.options;
        let mut training = settings.training;
        let listed = |relation: usize| lists[relation].as_ref().map(PairSet::Listed);
        training.similar = listed(0).or(similar.as_ref().map(PairSet::Points));
        training.dissimilar = listed(1).or(dissimilar.as_ref().map(PairSet::Points));
        training.like = like.as_ref();
        if like.is_some() && choices.columns.n_classes.is_none() {
            options.n_classes = None;
        }
        options.monitor = monitor;
        let (model, summary) = sulearn_table::fit(&data, &training, &options)?;
        Ok((data, model, summary))
    }
}
