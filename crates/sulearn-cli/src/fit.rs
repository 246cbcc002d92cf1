//! `sulearn fit`.

use std::path::{Path, PathBuf};

use clap::ArgGroup;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sulearn::{Design, Estimator, LossName, ModelName, Monitor, Options, Scale, SolverName};
use sulearn_table::internal::{Output, write_model};
use sulearn_table::{
    Data, Model, PairSet, ReadOptions, RowName, Summary, Training, UnknownIds, Weights,
};

use crate::arguments::{Names, Reading, chosen, require_one_stdin};
use crate::console::{self, Failure, Result};

const EXAMPLES: &str = "\
Examples:
  sulearn fit people.csv --id id --pairs pairs.csv -o model.json
  sulearn fit people.xlsx --id id --pairs pairs.csv --missing -99 --weight wt \\
      --known 017=agrees --known 230=disagrees -o model.json --report report.html
  sulearn fit survey.sav --id id --pairs-from friend1,friend2 --unknown-ids skip -o model.json
  sulearn fit data.libsvm --similar similar.libsvm --loss double-hinge --prior 0.7 -o model.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, next_line_help = true)]
#[command(
    override_usage = "sulearn fit <DATA> (--pairs <FILE> | --pairs-from <COLUMNS> | --similar <FILE>) -o <MODEL> [OPTIONS]"
)]
pub struct Arguments {
    /// The unlabeled rows: CSV, LIBSVM, .xlsx, .sav, .dta or .parquet; - is standard input
    data: PathBuf,

    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

    /// Also write a report with plots, as one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,

    /// Fail on any warning, and write nothing
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    pairs: PairFiles,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    method: Method,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Pairs")]
#[command(group(ArgGroup::new("any-pairs").required(true).multiple(true)))]
struct PairFiles {
    /// Pairs that share a class, two ids a line or an ego and several alters: values of --id, else row
    /// numbers of DATA from 1
    #[arg(
        long,
        value_name = "FILE",
        group = "any-pairs",
        conflicts_with = "similar"
    )]
    pairs: Option<PathBuf>,

    /// Pairs that share a class, as points with DATA's columns: rows 1 and 2, then 3 and 4, ...
    #[arg(long, value_name = "FILE", group = "any-pairs")]
    similar: Option<PathBuf>,

    /// Pairs known to differ, in the form of --pairs
    #[arg(
        long,
        value_name = "FILE",
        group = "any-pairs",
        conflicts_with = "dissimilar"
    )]
    dissimilar_pairs: Option<PathBuf>,

    /// Pairs known to differ, in the form of --similar
    #[arg(long, value_name = "FILE", group = "any-pairs")]
    dissimilar: Option<PathBuf>,

    /// Columns of DATA in which each row names partners who share its class
    #[arg(
        long,
        value_name = "COLUMN[,COLUMN...]",
        group = "any-pairs",
        conflicts_with = "similar"
    )]
    pairs_from: Vec<String>,

    /// What to do with partners who are not in DATA
    #[arg(long, value_name = "ACTION", default_value = "error")]
    #[arg(value_parser = PossibleValuesParser::new(["error", "skip"]).try_map(|name| name.parse::<UnknownIds>()))]
    unknown_ids: UnknownIds,

    /// The sheet of --pairs, if that is a workbook [default: the first with a table]
    #[arg(long, value_name = "NAME", requires = "pairs")]
    pairs_sheet: Option<String>,

    /// The sheet of --dissimilar-pairs
    #[arg(long, value_name = "NAME", requires = "dissimilar_pairs")]
    dissimilar_pairs_sheet: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Columns and classes")]
struct Columns {
    /// The column of ids
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,

    /// Columns to leave out
    #[arg(long, value_name = "COLUMN[,COLUMN...]")]
    ignore: Vec<String>,

    /// Columns whose numbers are codes of categories
    #[arg(long, value_name = "COLUMN[,COLUMN...]")]
    categorical: Vec<String>,

    /// The column of survey weights
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,

    /// A row whose class is known, to name the classes; repeatable
    #[arg(long, value_name = "ID=NAME", value_parser = known_row, allow_hyphen_values = true)]
    known: Vec<(RowName, String)>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Method")]
struct Method {
    /// `unbiased` is the paper's, and is implied by --loss or --solver [default: likelihood]
    #[arg(long, value_parser = Names::of(Estimator::ALL, Estimator::as_str))]
    estimator: Option<String>,

    /// The loss of the unbiased estimator [default: squared]
    #[arg(long, value_parser = Names::of(LossName::ALL, LossName::as_str))]
    loss: Option<String>,

    /// The solver of the unbiased estimator [default: auto]
    #[arg(long, value_parser = Names::of(SolverName::ALL, SolverName::as_str).or_auto())]
    solver: Option<String>,

    /// The share of class 1. When it is estimated, class 1 is the larger class
    #[arg(
        long,
        value_name = "P|auto",
        default_value = "auto",
        allow_hyphen_values = true
    )]
    prior: String,

    /// The penalty. One value is used as it is; several are cross-validated [default: a grid]
    #[arg(
        long,
        value_name = "L[,L...]",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    lambda: Vec<f64>,

    /// `gaussian` can draw a curved boundary [default: linear]
    #[arg(long, value_parser = Names::of(ModelName::ALL, ModelName::as_str))]
    model: Option<String>,

    /// How columns are scaled; it is learned here and kept in the model [default: auto]
    #[arg(long, value_parser = Names::of(Scale::ALL, Scale::as_str))]
    scale: Option<String>,

    /// How the pairs were collected: two drawn at random, or one naming another [default: auto]
    #[arg(long, value_parser = Names::of(Design::ALL, Design::as_str).or_auto())]
    design: Option<String>,

    /// Fixes the folds and any subsample
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
}

fn known_row(text: &str) -> std::result::Result<(RowName, String), &'static str> {
    let (id, name) = text
        .split_once('=')
        .ok_or("give an id, =, and the name of its class")?;
    Ok((RowName::Id(id.to_owned()), name.to_owned()))
}

impl Method {
    fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        // Even `--solver auto` asks for the estimator that has solvers.
        let implied = self.solver.is_some().then_some(Estimator::Unbiased);
        options.estimator = chosen(&self.estimator)?.or(implied);
        options.loss = chosen(&self.loss)?;
        options.solver = chosen(&self.solver)?;
        options.model = chosen(&self.model)?.unwrap_or_default();
        options.scale = chosen(&self.scale)?.unwrap_or_default();
        options.design = chosen(&self.design)?;
        (options.lambdas, options.seed) = (self.lambda.clone(), self.seed);
        if self.prior != "auto" {
            let message = format!(
                "the prior is {:?}; give a share such as 0.7, or auto",
                self.prior
            );
            options.prior =
                Some((self.prior.parse()).map_err(|_| Failure::usage("invalid-prior", message))?);
        }
        options.validate()?;
        Ok(options)
    }
}

impl Arguments {
    pub fn run(&self) -> Result<()> {
        let options = self.method.options()?;
        let PairFiles {
            pairs,
            similar,
            dissimilar_pairs,
            dissimilar,
            ..
        } = &self.pairs;
        let inputs = [pairs, similar, dissimilar_pairs, dissimilar]
            .into_iter()
            .flatten();
        let inputs: Vec<&Path> = inputs.chain([&self.data]).map(PathBuf::as_path).collect();
        require_one_stdin(&inputs)?;
        let open_output = |path: &PathBuf| match path.to_str() {
            Some("-") => {
                let message = "standard output is for the summary; name a file to write to";
                Err(Failure::usage("invalid-output", message))
            }
            _ => Ok(Output::new(path, &inputs)?),
        };
        let mut saved = open_output(&self.output)?;
        let mut report = self.report.as_ref().map(open_output).transpose()?;
        report
            .iter()
            .try_for_each(|report| report.require_apart(&saved))?;

        let (model, summary) = console::with_progress(|monitor| self.fit(options, monitor))?;
        let summary = summary.worded(console::as_flag);
        let accepted = console::enforce(self.strict, summary.warnings());
        if accepted.is_ok() {
            write_model(&model, &mut saved)?;
            (report.iter_mut()).try_for_each(|page| page.write(summary.to_html().as_bytes()))?;
            Output::commit([saved].into_iter().chain(report))?;
        }
        let mut text = if self.json {
            summary.to_json() + "\n"
        } else {
            summary.to_string()
        };
        if accepted.is_ok() && !self.json {
            let report = self
                .report
                .as_ref()
                .map(|path| format!(" and the report to {}", path.display()));
            text += &format!(
                "\nSaved the model to {}{}\n",
                self.output.display(),
                report.unwrap_or_default()
            );
        }
        let printed = console::print(text);
        console::warn(summary.warnings());
        accepted.and(printed)
    }

    fn fit(&self, mut options: Options, monitor: Monitor) -> Result<(Model, Summary)> {
        let Columns {
            id,
            ignore,
            categorical,
            weight,
            known,
        } = &self.columns;
        let names = id
            .iter()
            .chain(weight)
            .chain(ignore)
            .chain(categorical)
            .chain(&self.pairs.pairs_from);
        let reading = self.reading.options(names, &monitor);
        let data = Data::open(&self.data, &reading)?;
        let open = |path: &Option<PathBuf>, reading: &ReadOptions| {
            (path.as_ref().map(|path| Data::open(path, reading))).transpose()
        };
        // A file of ids has its own layout; one of points shares DATA's.
        let files = &self.pairs;
        let list = |sheet: &Option<String>| {
            let mut list = ReadOptions::default();
            (list.encoding, list.sheet) = (reading.encoding.clone(), sheet.clone());
            list
        };
        let similar = (
            open(&files.pairs, &list(&files.pairs_sheet))?,
            open(&files.similar, &reading)?,
        );
        let dissimilar = (
            open(
                &files.dissimilar_pairs,
                &list(&files.dissimilar_pairs_sheet),
            )?,
            open(&files.dissimilar, &reading)?,
        );

        let mut training = Training::default();
        [training.similar, training.dissimilar] = [&similar, &dissimilar].map(|(ids, points)| {
            (ids.as_ref().map(PairSet::Listed)).or(points.as_ref().map(PairSet::Points))
        });
        (training.pairs_from, training.unknown_ids) = (files.pairs_from.clone(), files.unknown_ids);
        training.id = id.clone();
        training.ignore = ignore.clone();
        training.categorical = categorical.clone();
        training.weights = weight.clone().map(Weights::Column);
        training.known = known.clone();
        options.monitor = monitor;
        Ok(sulearn_table::fit(&data, &training, &options)?)
    }
}
