//! `sulearn simulate`.

use std::path::PathBuf;

use itertools::{Itertools, chain};
use serde_json::json;
use sulearn_table::internal::{Output, PilotOptions, Simulated, Study, simulate, table};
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

/// Those of [`Simulated::files`].
type Paths = [Option<String>; 4];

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
        let paths = self.write(&simulated)?;
        let commands = self.commands(&simulated, &paths);
        let mut text = self.describe(&simulated, &paths) + "\nNext:\n";
        for words in &commands {
            text += &format!("  {}\n", words.iter().map(|word| for_shell(word)).join(" "));
        }
        let result = json!({
            "data": paths[0], "similar": paths[1], "dissimilar": paths[2], "test": paths[3],
            "label": label, "classes": classes, "rows": simulated.rows,
            "fit": commands[0], "evaluate": commands[1],
        });
        console::remark(simulated.remarks);
        console::print_either(self.json, &result, text)
    }

    fn write(&self, simulated: &Simulated) -> Result<Paths> {
        let made = std::fs::create_dir_all(&self.output);
        made.map_err(|error| bad_output(&self.output, format!("cannot make the folder: {error}")))?;
        let (mut outputs, mut paths) = (Vec::new(), Paths::default());
        for (file, shown) in simulated.files.iter().zip(&mut paths) {
            let Some((name, contents)) = file else {
                continue;
            };
            let path = self.output.join(name);
            let output = outputs.push_mut(Output::new(&path, &[&self.data])?);
            output.write(contents)?;
            *shown = Some(path.display().to_string());
        }
        Output::commit(outputs).map(|()| paths)
    }

    /// The arguments of the `fit` and the `evaluate` to run next.
    fn commands(&self, simulated: &Simulated, paths: &Paths) -> [Vec<String>; 2] {
        let [data, similar, dissimilar, test] = paths.clone();
        let model = self.output.join("model.json").display().to_string();
        let k = simulated.classes.len();
        // Only a fit of two classes takes a prior.
        let prior = self.study.shares.first().filter(|_| k == 2);
        let order = json!(self.reading.date_order);
        let own = [
            (self.study.form.options()[0], similar),
            (self.study.form.options()[1], dissimilar),
            ("id", self.pilot.id.clone()),
            ("prior", prior.map(f64::to_string)),
            ("n-classes", (k > 2).then(|| k.to_string())),
            ("control", self.pilot.shared.clone()),
            ("date-order", order.as_str().map(String::from)),
        ];
        let missing = (self.reading.missing.iter()).map(|text| ("missing", Some(text.clone())));
        let as_is = (self.reading.as_is.iter()).map(|names| ("as-is", Some(names.clone())));
        let flag = |(option, value): (&str, Option<String>)| Some([format!("--{option}"), value?]);
        let options = chain!(own, missing, as_is).filter_map(flag).flatten();
        let two = |words: [&str; 2]| words.map(String::from);
        let fit = chain!(two(["sulearn", "fit"]), data, options, two(["-o", &model]));
        let mut evaluate = chain!(two(["sulearn", "evaluate"]), [model], test).collect_vec();
        if !simulated.libsvm {
            evaluate.extend(two(["--label", &simulated.label]));
        }
        [fit.collect(), evaluate]
    }

    fn describe(&self, simulated: &Simulated, paths: &Paths) -> String {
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
        let contents = [
            format!("{} rows without their labels", simulated.rows),
            format!("{} similar pairs", self.study.pairs),
            format!("{} dissimilar pairs", self.study.dissimilar),
            match self.study.test {
                0 => "the same rows with their labels".to_owned(),
                count => format!("{count} held-out rows with their labels"),
            },
        ];
        let row = |(path, what): (&Option<String>, _)| Some(vec![path.clone()?, what]);
        text + &table(2, &paths.iter().zip(contents).filter_map(row).collect_vec())
    }
}
