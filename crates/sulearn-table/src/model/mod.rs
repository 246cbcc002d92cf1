//! The saved model: how to read the columns, what the classes are called, and the classifier.

pub(crate) mod predict;

use std::path::Path;

use serde::{Deserialize, Serialize};
use sulearn::{Classifier, Estimator, Report, Scale, Verdict};

use crate::columns::encoding::Encoding;
use crate::internal::Output;
use crate::limits::{MODEL_BYTES, too_large};
use crate::source::bytes::{Bytes, first_bytes};
use crate::source::text::Text;
use crate::{Error, Result};

const FORMAT: &str = "sulearn-model";
/// The newest version that is read.
const VERSION: u64 = 2;

/// A fitted model. It holds no ids, and no rows except the centres of a Gaussian model.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub(crate) file: ModelFile,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelFile {
    format: String,
    version: u64,
    /// The names of class 1 and class −1.
    pub classes: Option<[String; 2]>,
    fit: Provenance,
    pub encoding: Encoding,
    pub classifier: Classifier,
}

impl ModelFile {
    /// The least version whose readers score it rightly.
    fn needed_version(&self) -> u64 {
        // A reader of version 1 would take a column's own codes for a missing value as numbers.
        let has_own_codes = self
            .encoding
            .columns
            .iter()
            .any(|column| !column.reading.missing.is_empty());
        // Nor would it bring rows to unit length.
        if has_own_codes || self.classifier.scale() == Scale::TfIdf {
            2
        } else {
            1
        }
    }
}

/// What the fit found. Scores don't depend on it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Provenance {
    estimator: Estimator,
    lambda: f64,
    prior: f64,
    prior_interval: Option<[f64; 2]>,
    verdict: Option<Verdict>,
}

/// What every version of the file begins with.
#[derive(Deserialize)]
struct Preamble {
    format: String,
    version: u64,
}

fn invalid(fault: impl std::fmt::Display) -> Error {
    let fault = crate::words::printable(&fault.to_string(), 200);
    let message =
        format!("it is damaged, or not a sulearn model ({fault}); give a file that `fit` wrote");
    Error::input("invalid-model", message)
}

fn newer(version: u64) -> Error {
    let message = format!(
        "the model needs parts of version {version} of the format that this sulearn doesn't know; install a newer sulearn"
    );
    Error::input("unsupported-version", message)
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes > MODEL_BYTES {
        let limit = MODEL_BYTES >> 20;
        return Err(too_large(format!(
            "the model is larger than the limit of {limit} MiB"
        )));
    }
    Ok(())
}

impl Model {
    pub(crate) fn new(
        encoding: Encoding,
        classes: Option<[String; 2]>,
        classifier: Classifier,
        report: &Report,
    ) -> Self {
        let assessment = report.assessment.as_ref();
        let fit = Provenance {
            estimator: report.estimator,
            lambda: report.lambda,
            prior: report.prior,
            prior_interval: assessment.map(|found| found.prior_interval),
            verdict: assessment.map(|found| found.verdict),
        };
        let mut file = ModelFile {
            format: FORMAT.to_owned(),
            version: 0,
            classes,
            fit,
            encoding,
            classifier,
        };
        file.version = file.needed_version();
        Self { file }
    }

    /// Reads the text of a model file.
    pub fn from_json(text: &str) -> Result<Self> {
        check_size(text.len())?;
        let text = text.trim_start_matches('\u{feff}');
        let Preamble { format, version } = serde_json::from_str(text).map_err(invalid)?;
        if format != FORMAT || version == 0 {
            return Err(invalid("its format or version is unknown"));
        }
        if version > VERSION {
            return Err(newer(version));
        }
        let file: ModelFile = serde_json::from_str(text).map_err(invalid)?;
        // Files have the least version that will do, so this one holds something unknown.
        if version > file.needed_version() {
            return Err(newer(version));
        }
        let is_share = |share: f64| (0.0..=1.0).contains(&share);
        let Provenance {
            lambda,
            prior,
            prior_interval,
            ..
        } = file.fit;
        let mut shares = prior_interval.into_iter().flatten().chain([prior]);
        if let Some(fault) = file.encoding.fault() {
            Err(invalid(fault))
        } else if file.encoding.dim() != file.classifier.dim() {
            Err(invalid("its columns don't match its weights"))
        } else if file.classes.as_ref().is_some_and(|[a, b]| a == b) {
            Err(invalid("its classes have the same name"))
        } else if !shares.all(is_share) || lambda <= 0.0 {
            Err(invalid("its prior or lambda is out of range"))
        } else {
            Ok(Self { file })
        }
    }

    /// The text of the model file. Reading it back gives an equal model, bit for bit.
    pub fn to_json(&self) -> String {
        let text = serde_json::to_string_pretty(&self.file);
        text.expect("a model has only strings as keys") + "\n"
    }

    /// Reads a model file.
    pub fn load(path: &Path) -> Result<Self> {
        let read = || {
            let bytes = Bytes::open(path)?;
            check_size(usize::try_from(bytes.len()).unwrap_or(usize::MAX))?;
            let text = first_bytes(&mut Text::new(bytes, None)?.read()?.0, MODEL_BYTES + 1)?;
            check_size(text.len())?;
            Self::from_json(std::str::from_utf8(&text).map_err(invalid)?)
        };
        read().map_err(|error| error.in_file(path.display()))
    }

    /// Writes a model file, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        let mut output = Output::new(path, &[])?;
        write_model(self, &mut output)?;
        Output::commit([output])
    }

    /// The classifier, which takes encoded features.
    pub fn classifier(&self) -> &Classifier {
        &self.file.classifier
    }

    /// The names of class 1 and class −1, if known rows gave them any.
    pub fn classes(&self) -> Option<&[String; 2]> {
        self.file.classes.as_ref()
    }

    /// What class 1 and class −1 are called in output.
    pub(crate) fn class_names(&self) -> [&str; 2] {
        (self.classes()).map_or(["1", "-1"], |names| names.each_ref().map(String::as_str))
    }

    /// The names of the columns that it reads, or `None` if the training data had no names.
    pub fn columns(&self) -> Option<Vec<String>> {
        let Encoding { named, columns, .. } = &self.file.encoding;
        named.then(|| columns.iter().map(|c| c.name.clone()).collect())
    }

    /// The name of each feature: a column's name, or `column=level`.
    pub fn features(&self) -> Vec<String> {
        self.file.encoding.feature_names()
    }

    /// The share of class 1, as given or estimated.
    pub fn prior(&self) -> f64 {
        self.file.fit.prior
    }

    /// A 95% interval for the share of class 1.
    pub fn prior_interval(&self) -> Option<[f64; 2]> {
        self.file.fit.prior_interval
    }

    /// How far held-out pairs supported the fit.
    pub fn verdict(&self) -> Option<Verdict> {
        self.file.fit.verdict
    }
}

/// Writes the model to an output, which has yet to be committed.
pub fn write_model(model: &Model, output: &mut Output) -> Result<()> {
    let text = model.to_json();
    check_size(text.len())?;
    output.write(text.as_bytes())
}
