//! `sulearn simulate`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use sulearn::Design;
use sulearn_table::internal::{
    Form, Labeling, Output, Partners, Parts, Simulated, Study, simulate,
};
use sulearn_table::{Data, Error, Result};

use crate::arguments::Names;
use crate::console::{self, bad_output, for_shell};

const EXAMPLES: &str = "\
It prints the `fit` and `evaluate` commands to run next.

Examples:
  sulearn simulate survey.csv --label vote --classes Y,N --pairs 500 --design nominated -o study
  sulearn simulate survey.csv --label party --pairs 1000 --shared town -o study
  sulearn simulate data.libsvm --prior 0.7 --pairs 500 --unlabeled 500 --test 1000 \\
      --form points -o study";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, next_line_help = true)]
pub struct Arguments {
    /// Labelled rows: CSV, LIBSVM, .xlsx, .sav, .dta or .parquet; - is standard input
    data: PathBuf,

    /// The folder to write to; it is made if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    #[command(flatten)]
    labels: Labeling,

    /// The column of ids, by which pairs then name rows [default: row numbers]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,

    /// Print the files and commands as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    plan: Plan,
    #[command(flatten)]
    reading: sulearn_table::ReadOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The study")]
struct Plan {
    /// The number of similar pairs
    #[arg(long, value_name = "N")]
    pairs: usize,

    /// The number of dissimilar pairs
    #[arg(long, value_name = "N", default_value_t = 0)]
    dissimilar: usize,

    /// Two rows drawn at random and kept if they agree, or one row naming another
    #[arg(long, default_value = "random", value_parser = Names::of(Design::ALL, Design::as_str))]
    design: String,

    /// Resample so that the positive label has this share: 1 against -1 or 0, else the first of
    /// --classes, else the commoner label. More labels take a share each, in that order
    #[arg(long, value_name = "P,...", value_delimiter = ',')]
    #[arg(allow_hyphen_values = true)]
    prior: Vec<f64>,

    /// Fail unless there are so many labels [default: as many as there are]
    #[arg(long, value_name = "K")]
    n_classes: Option<usize>,

    /// The number of unlabeled rows [default: all]
    #[arg(long, value_name = "N")]
    unlabeled: Option<usize>,

    /// Test on N rows from a held-out quarter [default: on the unlabeled rows themselves]
    #[arg(long, value_name = "N")]
    test: Option<usize>,

    #[command(flatten)]
    partners: Partners,

    /// Whether pairs name unlabeled rows, or are further points as in the paper
    #[arg(long, default_value = "rows")]
    #[arg(value_parser = PossibleValuesParser::new(["rows", "points"])
        .map(|form| if form == "points" { Form::Points } else { Form::Rows }))]
    form: Form,

    /// Fixes the draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Plan {
    fn study(&self) -> Result<Study> {
        if self.pairs == 0 && self.dissimilar == 0 {
            let message = "a study needs pairs; give --pairs above 0";
            return Err(Error::coded("invalid-option", message));
        }
        let mut study = Study::default();
        study.nominated = self.design.parse::<Design>()? == Design::Nominated;
        study.pairs = self.pairs;
        study.dissimilar = self.dissimilar;
        study.unlabeled = self.unlabeled;
        study.test = self.test.unwrap_or(0);
        study.shares = self.prior.clone();
        study.arbitrary = self.partners.arbitrary;
        study.matched = self.partners.matched();
        study.form = self.form;
        study.seed = self.seed;
        Ok(study)
    }

    /// What the options of `fit` that take the similar and the dissimilar pairs are called, and so are their files.
    fn pair_names(&self) -> [&'static str; 2] {
        match self.form {
            Form::Rows => ["pairs", "dissimilar-pairs"],
            Form::Points => ["similar", "dissimilar"],
        }
    }
}

/// The paths of the table, the similar pairs, the dissimilar pairs and the test rows, where they were written.
type Paths = [Option<String>; 4];

impl Arguments {
    pub fn run(&self) -> Result<()> {
        let study = self.plan.study()?;
        let simulated = console::with_progress(|monitor| {
            let names = self.labels.column.iter().chain(&self.id);
            let names = names.chain(&self.plan.partners.shared);
            let data = Data::open(
                &self.data,
                &crate::arguments::reading(&self.reading, names, &monitor),
            )?;
            let id = self.id.as_deref();
            let shared = self.plan.partners.shared.as_deref();
            simulate(&data, &self.labels, Parts { id, shared }, &study)
        })?;
        let Simulated { label, classes, .. } = &simulated;
        if let Some(k) = self.plan.n_classes.filter(|&k| k != classes.len()) {
            let found = format!("column {label:?} has {} labels", classes.len());
            let message = format!("{found}, and not {k}; give the ones to keep to --classes");
            return Err(Error::coded("invalid-labels", message));
        }
        let paths = self.write(&simulated)?;
        console::remark(simulated.remarks.clone());
        let commands = self.commands(&simulated, &paths);
        let written = json!({
            "data": paths[0], "similar": paths[1], "dissimilar": paths[2], "test": paths[3],
            "label": label, "classes": classes, "rows": simulated.draw.unlabeled.len(),
            "fit": commands[0], "evaluate": commands[1],
        });
        let mut text = self.describe(&simulated, &paths) + "\nNext:\n";
        for words in &commands {
            let words: Vec<_> = words.iter().map(|word| for_shell(word)).collect();
            text += &format!("  {}\n", words.join(" "));
        }
        console::print_either(self.json, &written, text)
    }

    fn write(&self, simulated: &Simulated) -> Result<Paths> {
        let made = std::fs::create_dir_all(&self.output);
        made.map_err(|error| bad_output(&self.output, format!("cannot make the folder: {error}")))?;
        let of_rows = if simulated.libsvm { "libsvm" } else { "csv" };
        let of_pairs = ["csv", of_rows][usize::from(self.plan.form == Form::Points)];
        let [similar, dissimilar] = self.plan.pair_names();
        let files = [
            ("data", of_rows, Some(&simulated.data)),
            (similar, of_pairs, simulated.similar.as_ref()),
            (dissimilar, of_pairs, simulated.dissimilar.as_ref()),
            ("test", of_rows, Some(&simulated.test)),
        ];
        let mut paths = Paths::default();
        let mut outputs = Vec::new();
        for (shown, (name, extension, contents)) in paths.iter_mut().zip(files) {
            let Some(contents) = contents else { continue };
            let path = self.output.join(name).with_extension(extension);
            let mut output = Output::new(&path, &[&self.data])?;
            output.write(contents)?;
            outputs.push(output);
            *shown = Some(path.display().to_string());
        }
        Output::commit(outputs).map(|()| paths)
    }

    /// The arguments of the `fit` and the `evaluate` to run next.
    fn commands(&self, simulated: &Simulated, paths: &Paths) -> [Vec<String>; 2] {
        let [data, similar, dissimilar, test] = paths.each_ref().map(Option::as_deref);
        let model = self.output.join("model.json").display().to_string();
        // Only a fit of two classes takes a prior.
        let (prior, n_classes) = match simulated.classes.len() {
            2 => (self.plan.prior.first().map(f64::to_string), None),
            k => (None, Some(k.to_string())),
        };
        let options = [
            (self.plan.pair_names()[0], similar),
            (self.plan.pair_names()[1], dissimilar),
            ("id", self.id.as_deref()),
            ("prior", prior.as_deref()),
            ("n-classes", n_classes.as_deref()),
            ("control", self.plan.partners.shared.as_deref()),
        ];
        let given = (options.into_iter()).filter_map(|(option, value)| Some((option, value?)));
        let mut fit = Vec::from(["sulearn", "fit", data.unwrap_or_default()].map(String::from));
        let reading = &self.reading;
        let missing = reading.missing.iter().map(|text| ("missing", &text[..]));
        let as_is = reading.as_is.iter().map(|names| ("as-is", &names[..]));
        let order = json!(reading.date_order);
        let order = order.as_str().map(|order| ("date-order", order));
        for (option, value) in given.chain(missing).chain(as_is).chain(order) {
            fit.extend([format!("--{option}"), value.to_owned()]);
        }
        fit.extend(["-o", &model].map(String::from));
        let mut evaluate = vec!["sulearn", "evaluate", &model, test.unwrap_or_default()];
        if !simulated.libsvm {
            evaluate.extend(["--label", &simulated.label]);
        }
        [fit, evaluate.into_iter().map(String::from).collect()]
    }

    fn describe(&self, simulated: &Simulated, paths: &Paths) -> String {
        let plan @ Plan { design, .. } = &self.plan;
        let classes = Vec::from_iter(simulated.classes.iter().map(|class| format!("{class:?}")));
        let (last, others) = classes.split_last().expect("there are two or more");
        let hidden = format!("{:?} ({} or {last})", simulated.label, others.join(", "));
        let mut text = format!("Hid {hidden} and drew {design} pairs from it.\n");
        let share = |(class, share)| format!("{class} has the share {share}");
        let shares: Vec<_> = classes.iter().zip(&plan.prior).map(share).collect();
        if !shares.is_empty() {
            text += &format!("Rows were resampled so that {}.\n", shares.join(", "));
        }
        if let Some(column) = &plan.partners.shared {
            let matched = format!("{:.0}%", 100.0 * plan.partners.matched());
            text += &format!("{matched} of partners were also chosen to be alike in {column:?}.\n");
        }
        let contents = [
            format!(
                "{} rows without their labels",
                simulated.draw.unlabeled.len()
            ),
            format!("{} similar pairs", plan.pairs),
            format!("{} dissimilar pairs", plan.dissimilar),
            match plan.test {
                Some(count @ 1..) => format!("{count} held-out rows with their labels"),
                _ => "the same rows with their labels".to_owned(),
            },
        ];
        let widths = paths.iter().flatten().map(|path| path.chars().count());
        let width = widths.max().unwrap_or(0);
        for (path, what) in paths.iter().zip(contents) {
            text.extend(path.iter().map(|path| format!("  {path:width$}  {what}\n")));
        }
        text
    }
}
