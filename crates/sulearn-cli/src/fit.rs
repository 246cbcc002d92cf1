//! `sulearn fit`.

use std::path::PathBuf;

use clap::{Arg, ArgGroup, arg, builder::ArgPredicate};
use itertools::chain;
use sulearn::{Design, Estimator, LossName, ModelName, Monitor, Scale, SolverName};
use sulearn_table::internal::Settings;
use sulearn_table::{Data, Model, PairSet, ReadOptions, Result, RowName, Summary};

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
    "data pairs pairs-from id ignore n-classes known-column weight by output report save_rows json";
const COLUMNS: &str = "Columns and classes";
const METHOD: &str = "Method";

/// Leaves the other options to `--help`.
pub fn with_short_help(command: clap::Command) -> clap::Command {
    command.mut_args(|argument| {
        let is_usual = USUAL.split(' ').any(|name| argument.get_id() == name);
        argument.hide_short_help(!is_usual)
    })
}

/// The library's settings that give columns their parts.
fn columns() -> [Arg; 9] {
    let options = [
        arg!(--ignore <COLUMNS> ... "Columns to leave out"),
        arg!(--categorical <COLUMNS> ... "Columns whose numbers are codes of categories"),
        arg!(--"min-count" <N> "Save no level or extreme that fewer rows have [default: 5]"),
        arg!(--"n-classes" <K> "The number of classes, or auto [default: 2, or that of --like]")
            .default_value_if("like", ArgPredicate::IsPresent, "auto")
            .allow_hyphen_values(true),
        arg!(--control <"auto|none|COLUMNS"> ...
            "What partners share anyway, such as a town. Only agreement beyond these columns counts [default: auto]"),
        arg!(--weight <COLUMN> "The column of survey weights"),
        arg!(--strata <COLUMN> "The column of the sample's strata, for the intervals"),
        arg!(--cluster <COLUMN> "The column of its clusters (primary sampling units), for the intervals"),
        arg!(--by <COLUMN> ... "Also give the shares in each level of this column, which --ignore may leave out; repeatable"),
    ];
    options.map(|option| option.help_heading(COLUMNS))
}

/// Those that say how to fit.
fn method() -> [Arg; 9] {
    let options = [
        arg!(--estimator <ESTIMATOR> "`unbiased` is the paper's, and is implied by --loss or --solver alone [default: likelihood]")
            .value_parser(names(Estimator::ALL, Estimator::as_str)),
        arg!(--loss <LOSS> "The loss of a convex fit: the paper's or, with --estimator likelihood, one to the posterior [default: squared]")
            .value_parser(names(LossName::ALL, LossName::as_str)),
        arg!(--solver <SOLVER> "The solver of that fit [default: auto]")
            .value_parser(names(SolverName::ALL, SolverName::as_str)),
        arg!(--prior <"P|auto"> "The share of class 1. When it is estimated, class 1 is the larger class [default: auto]")
            .allow_hyphen_values(true),
        arg!(lambdas: --lambda <"L[,L...]"> ... "The penalty. One value is used as it is; several are cross-validated [default: a grid]")
            .value_delimiter(',')
            .allow_hyphen_values(true),
        arg!(--model <MODEL> "`gaussian` can draw a curved boundary [default: linear]")
            .value_parser(names(ModelName::ALL, ModelName::as_str)),
        arg!(--scale <SCALE> "How columns are scaled; it is learned here and kept in the model [default: auto]")
            .value_parser(names(Scale::ALL, Scale::as_str)),
        arg!(--design <DESIGN> "How the pairs were collected: two drawn at random, or one naming another [default: auto]")
            .value_parser(names(Design::ALL, Design::as_str)),
        arg!(--seed <N> "Fixes the folds, the sampler and any subsample [default: 0]"),
    ];
    options.map(|option| option.help_heading(METHOD))
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLE, after_long_help = EXAMPLES, args = columns(), args = method())]
#[command(arg = arg!(--"pair-weight" <COLUMN>
    "A column of the file of pairs that says how strong or sure each is, on any scale").help_heading("Pairs"))]
#[command(override_usage = "sulearn fit <DATA> --pairs <FILE> -o <MODEL> [OPTIONS]")]
#[command(group(ArgGroup::new("any-pairs").required(true).multiple(true).args([
    "pairs", "pairs-from", "group", "dissimilar_pairs", "similar", "dissimilar",
])))]
pub struct Arguments {
    /// The unlabeled rows: CSV, LIBSVM, .xlsx, .sav, .dta, .parquet, or - for standard input
    data: PathBuf,

    #[command(flatten)]
    rows: RowPairs,

    /// Pairs that share a class, as points with DATA's columns: rows 1 and 2, then 3 and 4, ...
    #[arg(long, value_name = "FILE", conflicts_with_all = ["pairs", "pairs-from"])]
    similar: Option<PathBuf>,

    /// Pairs known to differ, in the form of --similar
    #[arg(long, value_name = "FILE", conflicts_with = "dissimilar_pairs")]
    dissimilar: Option<PathBuf>,

    /// A row whose class is known. It names the classes and checks the fit, but doesn't enter it; repeatable
    #[arg(long, value_name = "ID=NAME", value_parser = known_row, allow_hyphen_values = true)]
    #[arg(help_heading = COLUMNS, display_order = 99)]
    known: Vec<(RowName, String)>,

    /// Number and name the classes as this earlier model does
    #[arg(long, value_name = "MODEL", help_heading = COLUMNS, display_order = 99)]
    like: Option<PathBuf>,

    /// Skip the verdict, the intervals, the profiles and the coefficients
    #[arg(long, help_heading = METHOD, display_order = 99)]
    no_verdict: bool,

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

fn known_row(text: &str) -> std::result::Result<(RowName, String), &'static str> {
    let (id, name) = (text.split_once('=')).ok_or("give an id, =, and the name of its class")?;
    Ok((RowName::Id(id.to_owned()), name.to_owned()))
}

impl Arguments {
    pub fn run(&self, mut settings: Settings) -> Result<()> {
        let saving = &self.saving;
        settings.options.assess = !self.no_verdict;
        settings.options.draws = saving.draws.unwrap_or(settings.options.draws);
        settings.training.known = self.known.clone();
        settings.training.every_row = saving.save_rows.is_some();
        sulearn::validate(&settings.options)?;
        // The earlier model is not among them, since a refit may well replace it.
        let tables = chain!([&self.data], &self.similar, &self.dissimilar);
        let inputs = Vec::from_iter(chain(tables.map(PathBuf::as_path), self.rows.paths()));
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
        let reading = reading(&self.reading, settings.columns(), &monitor);
        let like = self.like.as_deref().map(Model::load).transpose()?;
        let data = Data::open(&self.data, &reading)?;
        let lists = self.rows.open(&reading)?;
        // A file of points shares DATA's layout.
        let open = |path: &Option<PathBuf>| path.as_ref().map(|path| Data::open(path, &reading));
        let similar = open(&self.similar).transpose()?;
        let dissimilar = open(&self.dissimilar).transpose()?;

        let (mut options, mut training) = (settings.options, settings.training);
        let listed = |relation: usize| lists[relation].as_ref().map(PairSet::Listed);
        training.similar = listed(0).or(similar.as_ref().map(PairSet::Points));
        training.dissimilar = listed(1).or(dissimilar.as_ref().map(PairSet::Points));
        training.like = like.as_ref();
        options.monitor = monitor;
        let (model, summary) = sulearn_table::fit(&data, &training, &options)?;
        Ok((data, model, summary))
    }
}
