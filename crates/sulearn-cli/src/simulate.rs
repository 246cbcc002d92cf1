//! `sulearn simulate`.

use std::path::PathBuf;

use itertools::{Itertools, chain};
use serde_json::{Value, json};
use sulearn_table::internal::{Form, Output, PilotOptions, Simulated, Study, simulate};
use sulearn_table::{Data, Error, ReadOptions, Result};

use crate::arguments::reading;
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

    /// Print the files and commands as one JSON object
    #[arg(long)]
    json: bool,

    /// Fail unless there are so many labels [default: as many as there are]
    #[arg(long, value_name = "K")]
    n_classes: Option<usize>,

    #[command(flatten)]
    pilot: PilotOptions,
    #[command(flatten)]
    study: Study,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Arguments {
    pub fn run(&self) -> Result<()> {
        if self.study.pairs == 0 && self.study.dissimilar == 0 {
            let message = "a study needs pairs; give --pairs above 0";
            return Err(Error::coded("invalid-option", message));
        }
        let simulated = console::with_progress(|monitor| {
            let reading = reading(&self.reading, self.pilot.columns(), &monitor);
            simulate(&Data::open(&self.data, &reading)?, &self.pilot, &self.study)
        })?;
        let Simulated { label, classes, .. } = &simulated;
        if let Some(k) = self.n_classes.filter(|&k| k != classes.len()) {
            let found = format!("column {label:?} has {} labels", classes.len());
            let message = format!("{found}, and not {k}; give the ones to keep to --classes");
            return Err(Error::coded("invalid-labels", message));
        }
        let mut result = json!({"label": label, "classes": classes, "rows": simulated.rows});
        let files = self.write(&simulated, &mut result)?;
        let mut text = self.describe(&simulated) + &files + "\nNext:\n";
        for words in self.commands(&simulated, &result) {
            text += &format!("  {}\n", words.iter().map(|word| for_shell(word)).join(" "));
            result[&words[1]] = json!(words);
        }
        console::remark(simulated.remarks);
        console::print_either(self.json, &result, text)
    }

    /// The options of `fit` that take the similar and the dissimilar pairs, after which their files are named.
    fn pair_options(&self) -> [&str; 2] {
        match self.study.form {
            Form::Rows => ["pairs", "dissimilar-pairs"],
            Form::Points => ["similar", "dissimilar"],
        }
    }

    /// Writes the files, adds their paths to the `result`, and lists them.
    fn write(&self, simulated: &Simulated, result: &mut Value) -> Result<String> {
        let made = std::fs::create_dir_all(&self.output);
        made.map_err(|error| bad_output(&self.output, format!("cannot make the folder: {error}")))?;
        let of_rows = if simulated.libsvm { "libsvm" } else { "csv" };
        let of_pairs = ["csv", of_rows][usize::from(self.study.form == Form::Points)];
        let [similar, dissimilar] = self.pair_options().map(|name| format!("{name}.{of_pairs}"));
        let names = [
            format!("data.{of_rows}"),
            similar,
            dissimilar,
            format!("test.{of_rows}"),
        ];
        let [similar, dissimilar] = simulated.pairs.each_ref().map(Option::as_ref);
        let unlabeled = format!("{} rows without their labels", simulated.rows);
        let alike = format!("{} similar pairs", self.study.pairs);
        let apart = format!("{} dissimilar pairs", self.study.dissimilar);
        let tested = match self.study.test {
            0 => "the same rows with their labels".to_owned(),
            count => format!("{count} held-out rows with their labels"),
        };
        let files = [
            ("data", Some(&simulated.data), unlabeled),
            ("similar", similar, alike),
            ("dissimilar", dissimilar, apart),
            ("test", Some(&simulated.test), tested),
        ];
        let mut outputs = Vec::new();
        let mut listed = Vec::new();
        for (name, (key, contents, what)) in names.iter().zip(files) {
            let path = self.output.join(name);
            result[key] = json!(contents.map(|_| path.to_string_lossy()));
            let Some(contents) = contents else { continue };
            let mut output = Output::new(&path, &[&self.data])?;
            output.write(contents)?;
            outputs.push(output);
            listed.push((path.display().to_string(), what));
        }
        Output::commit(outputs)?;
        let widths = listed.iter().map(|(path, _)| path.chars().count());
        let width = widths.max().unwrap_or(0);
        let line = |(path, what): &(String, String)| format!("  {path:width$}  {what}\n");
        Ok(listed.iter().map(line).collect())
    }

    /// The arguments of the `fit` and the `evaluate` to run next, on the files at these `paths`.
    fn commands(&self, simulated: &Simulated, paths: &Value) -> [Vec<String>; 2] {
        let path = |key: &str| paths[key].as_str().map(String::from);
        let model = self.output.join("model.json").display().to_string();
        let k = simulated.classes.len();
        // Only a fit of two classes takes a prior.
        let prior = self.study.shares.first().filter(|_| k == 2);
        let order = json!(self.reading.date_order);
        let own = [
            (self.pair_options()[0], path("similar")),
            (self.pair_options()[1], path("dissimilar")),
            ("id", self.pilot.id.clone()),
            ("prior", prior.map(f64::to_string)),
            ("n-classes", (k > 2).then(|| k.to_string())),
            ("control", self.pilot.shared.clone()),
            ("date-order", order.as_str().map(String::from)),
        ];
        let missing = (self.reading.missing.iter()).map(|text| ("missing", Some(text.clone())));
        let as_is = (self.reading.as_is.iter()).map(|names| ("as-is", Some(names.clone())));
        let mut fit = vec!["sulearn".to_owned(), "fit".to_owned()];
        fit.extend(path("data"));
        for (option, value) in chain!(own, missing, as_is) {
            fit.extend(
                value
                    .into_iter()
                    .flat_map(|value| [format!("--{option}"), value]),
            );
        }
        fit.extend(["-o", &model].map(String::from));
        let mut evaluate = Vec::from(["sulearn", "evaluate", &model].map(String::from));
        evaluate.extend(path("test"));
        if !simulated.libsvm {
            evaluate.extend(["--label", &simulated.label].map(String::from));
        }
        [fit, evaluate]
    }

    fn describe(&self, simulated: &Simulated) -> String {
        let design = ["random", "nominated"][usize::from(self.study.nominated)];
        let classes = Vec::from_iter(simulated.classes.iter().map(|class| format!("{class:?}")));
        let (last, others) = classes.split_last().expect("there are two or more");
        let hidden = format!("{:?} ({} or {last})", simulated.label, others.join(", "));
        let mut text = format!("Hid {hidden} and drew {design} pairs from it.\n");
        if !self.study.shares.is_empty() {
            let share = |(class, share)| format!("{class} has the share {share}");
            let shares = classes.iter().zip(&self.study.shares).map(share).join(", ");
            text += &format!("Rows were resampled so that {shares}.\n");
        }
        if let Some(column) = &self.pilot.shared {
            let matched = format!("{:.0}%", 100.0 * self.pilot.matched());
            text += &format!("{matched} of partners were also chosen to be alike in {column:?}.\n");
        }
        text
    }
}
