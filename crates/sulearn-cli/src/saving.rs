//! What `fit` writes: all of it or, if anything fails, none.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use sulearn::{Estimator, Options};
use sulearn_table::internal::{Output, write_model, write_pairs, write_rows};
use sulearn_table::{Data, Error, Model, Result, Summary};

use crate::console::bad_output;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Saving {
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

    /// Write a report with plots, as one HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Write each row's class and probabilities, as CSV
    #[arg(long, value_name = "FILE")]
    pub save_rows: Option<PathBuf>,

    /// Add M joint draws of everyone's class to --save-rows, for multiple imputation
    #[arg(long, value_name = "M", requires = "save_rows")]
    pub draws: Option<usize>,

    /// Write each pair's probability of holding, as CSV
    #[arg(long, value_name = "FILE")]
    save_pairs: Option<PathBuf>,

    /// Write each table of the report as CSV, and each plot as SVG, in a folder that is made if need be
    #[arg(long, value_name = "DIR")]
    save_tables: Option<PathBuf>,
}

impl Saving {
    /// What is to be saved in a file of its own, and where.
    fn files(&self) -> impl Iterator<Item = (&str, &PathBuf)> {
        let paths = [
            Some(&self.output),
            self.report.as_ref(),
            self.save_rows.as_ref(),
            self.save_pairs.as_ref(),
        ];
        let all = ["model", "report", "rows", "pairs"].into_iter().zip(paths);
        all.filter_map(|(what, path)| Some((what, path?)))
    }

    /// Checks before the fit that all can be written, and gives the output of each of the files.
    pub fn open(&self, inputs: &[&Path], options: &Options) -> Result<Vec<Output>> {
        let needs_posterior = self.save_rows.is_some() || self.save_pairs.is_some();
        if needs_posterior && options.chosen_estimator() == Estimator::Unbiased {
            let message = "the unbiased estimator has no posterior to save; leave out --save-rows and --save-pairs, or give --estimator likelihood";
            return Err(Error::coded("no-probabilities", message));
        }
        let mut outputs = Vec::new();
        for (_, path) in self.files() {
            outputs.push(apart(path, inputs, &outputs)?);
        }
        if let Some(folder) = &self.save_tables {
            let probe = match (folder.is_dir(), folder.exists()) {
                (true, _) => folder.join("methods.txt"),
                (_, true) => return Err(bad_output(folder, "it is a file, and not a folder")),
                // Where a file could be made, so can the folder.
                _ => folder.components().collect(),
            };
            apart(&probe, inputs, &outputs)?;
        }
        Ok(outputs)
    }

    /// Writes everything, and says what it wrote.
    pub fn write(
        &self,
        mut outputs: Vec<Output>,
        inputs: &[&Path],
        (data, model, summary): (&Data, &Model, &Summary),
    ) -> Result<String> {
        for ((what, _), file) in self.files().zip(&mut outputs) {
            match what {
                "model" => write_model(model, file),
                "report" => file.write(summary.to_html().as_bytes()),
                "rows" => write_rows(summary, data, self.draws.unwrap_or(0), file),
                _ => write_pairs(summary, data, file),
            }?;
        }
        let mut stale = Vec::new();
        if let Some(folder) = &self.save_tables {
            let failed =
                |error| Error::coded("write-failed", format!("{}: {error}", folder.display()));
            fs::create_dir_all(folder).map_err(failed)?;
            for (name, text) in summary.to_files() {
                let mut output = apart(&folder.join(&name), inputs, &outputs)?;
                if let Some(text) = text {
                    output.write(text.as_bytes())?;
                    outputs.push(output);
                } else if folder.join(&name).exists() {
                    stale.push(name);
                }
            }
        }
        Output::commit(outputs)?;

        let tables = self.save_tables.iter().map(|folder| ("tables", folder));
        let said = |(what, path): (&str, &PathBuf)| format!("the {what} to {}", path.display());
        let mut said = format!(
            "Saved {}\n",
            self.files().chain(tables).map(said).join(", ")
        );
        if !stale.is_empty() {
            let stale = stale.join(", ");
            said += &format!("These files in that folder are not of this fit: {stale}\n");
        }
        Ok(said)
    }
}

/// An output that is none of the `inputs`, and none of the `others`.
fn apart(path: &Path, inputs: &[&Path], others: &[Output]) -> Result<Output> {
    if path == Path::new("-") {
        let message = "standard output is for the summary; name a file to write to";
        return Err(Error::coded("invalid-output", message));
    }
    let output = Output::new(path, inputs)?;
    (others.iter()).try_for_each(|other| output.require_apart(other))?;
    Ok(output)
}
