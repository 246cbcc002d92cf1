//! The saved model: how to read the columns, what the classes are called, and the classifier.

pub(crate) mod own_pairs;
pub(crate) mod predict;

use std::path::Path;

use itertools::{Itertools, chain};
use serde::{Deserialize, Serialize};
use sulearn::{Classifier, Estimator, Options, Report, Scale, Verdict};

use crate::columns::{Encoded, Encoding, Kind};
use crate::internal::Output;
use crate::limits::{MODEL_BYTES, too_large};
use crate::source::bytes::{Bytes, first_bytes};
use crate::source::text::Text;
use crate::{Error, Result, Warning};

const FORMAT: &str = "sulearn-model";
/// The newest version that is read.
const VERSION: u64 = 3;

/// Nobody reads a wider model, and indents would triple its size.
const INDENTED_FEATURES: usize = 10_000;

/// A fitted model. It holds no id, no row, and no value that only a few rows have.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub(crate) file: ModelFile,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelFile {
    format: String,
    version: u64,
    /// The names that known rows gave, in the classifier's order.
    pub classes: Option<Vec<String>>,
    pub fit: Provenance,
    pub encoding: Encoding,
    pub classifier: Classifier,
}

impl ModelFile {
    /// The least version whose readers score it rightly.
    fn needed_version(&self) -> u64 {
        let any = |has: fn(&Encoded) -> bool| self.encoding.columns.iter().any(has);
        let is_pooled =
            |own: &Encoded| matches!(own.kind, Kind::Category { pooled, .. } if pooled.is_some());
        if any(is_pooled) || any(|column| column.reading.bounds.is_some()) {
            3
        } else if any(|column| !column.reading.missing.is_empty())
            || self.encoding.filled.is_some()
            || self.classifier.scale() == Scale::TfIdf
            || self.classifier.n_classes() > 2
        {
            2
        } else {
            1
        }
    }

    /// What is wrong with one that was read from a file.
    fn fault(&self) -> Option<String> {
        let (fit, classes) = (&self.fit, self.classifier.n_classes());
        let interval = fit.prior_interval.iter().flatten();
        let others = chain!(&fit.arbitrary_share, &fit.doubt, &fit.shares);
        let mut shares = chain!([&fit.prior], interval, others);
        let is_one_each = |names: &Vec<String>| names.len() == classes && names.iter().all_unique();
        let is_column = |name: &String| self.encoding.columns.iter().any(|own| own.name == *name);
        let has_probabilities = self.classifier.probabilities(&[]).is_some();
        let fault = if let Some(fault) = self.encoding.fault() {
            return Some(fault);
        } else if self.encoding.dim() != self.classifier.dim() {
            "its columns don't match its weights"
        } else if !self.classes.as_ref().is_none_or(is_one_each) {
            "its classes don't have a name each"
        } else if classes > 2 && (fit.shares.len() != classes || !has_probabilities) {
            "its classes don't have a share and a probability each"
        } else if !fit.controls.iter().all(is_column) {
            "a control is none of its columns"
        } else if !shares.all(|share| (0.0..=1.0).contains(share)) || fit.lambda <= 0.0 {
            "its prior or lambda is out of range"
        } else {
            return None;
        };
        Some(fault.to_owned())
    }
}

/// What the fit found. Scores don't depend on it, though what a row's own pairs add to them does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Provenance {
    estimator: Estimator,
    lambda: f64,
    prior: f64,
    prior_interval: Option<[f64; 2]>,
    verdict: Option<Verdict>,
    /// Each class's, if there are more than two.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    shares: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    arbitrary_share: Option<f64>,
    /// The chance that the classes are not those that are meant, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    doubt: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    controls: Vec<String>,
    /// Whether a column of known classes entered the fit. Python then gives the names the column's type.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub known_column: bool,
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
    let limit = MODEL_BYTES >> 20;
    let error = || too_large(format!("the model is larger than the limit of {limit} MiB"));
    (bytes <= MODEL_BYTES).then_some(()).ok_or_else(error)
}

impl Model {
    /// One whose classes have yet to be named.
    pub(crate) fn new(
        mut encoding: Encoding,
        classifier: Classifier,
        report: &Report,
        options: &Options,
    ) -> Self {
        if classifier.scale() == Scale::TfIdf {
            // A row is brought to unit length, so no count can weigh too much.
            (encoding.columns.iter_mut()).for_each(|column| column.reading.bounds = None);
        }
        let assessment = report.assessment.as_ref();
        let shares = assessment.iter().flat_map(|found| &found.shares);
        let shares = shares.filter(|_| classifier.n_classes() > 2);
        let judged = assessment.filter(|_| options.assess);
        let measured = assessment.filter(|found| found.agreement.is_some());
        let fit = Provenance {
            estimator: report.estimator,
            lambda: report.lambda,
            prior: report.prior,
            prior_interval: judged.map(|found| found.prior_interval),
            verdict: judged.map(|found| found.verdict),
            shares: shares.map(|found| found.share).collect(),
            arbitrary_share: measured.map(|found| found.arbitrary_share),
            doubt: judged.map(|found| found.doubt).filter(|&doubt| doubt > 0.0),
            controls: (assessment.iter().flat_map(|found| &found.controls))
                .map(|&column| encoding.columns[column].name.clone())
                .collect(),
            known_column: false,
        };
        let mut file = ModelFile {
            format: FORMAT.to_owned(),
            version: 0,
            classes: None,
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
        file.fault().map(invalid).map_or(Ok(Self { file }), Err)
    }

    /// The text of the model file. Reading it back gives an equal model, bit for bit.
    pub fn to_json(&self) -> String {
        let text = match self.file.classifier.dim() {
            ..=INDENTED_FEATURES => serde_json::to_string_pretty(&self.file),
            _ => serde_json::to_string(&self.file),
        };
        text.expect("a model has only strings as keys") + "\n"
    }

    /// Reads a model file.
    pub fn load(path: &Path) -> Result<Self> {
        let read = || {
            let bytes = Bytes::open(path)?.unpacked(&Default::default())?;
            check_size(usize::try_from(bytes.len).unwrap_or(usize::MAX))?;
            let text = first_bytes(Text::new(bytes, None)?.read(), usize::MAX)?;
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

    /// The names of class 1 and class −1, if there are two classes and known rows named them.
    pub fn classes(&self) -> Option<&[String; 2]> {
        self.file.classes.as_deref()?.try_into().ok()
    }

    /// The number of classes.
    pub fn n_classes(&self) -> usize {
        self.file.classifier.n_classes()
    }

    /// Whether known rows named the classes.
    pub fn is_named(&self) -> bool {
        self.file.classes.is_some()
    }

    /// What the classes are called in output. Unnamed ones are 1 and −1 or, if there are more, 1 to K.
    pub fn class_names(&self) -> Vec<String> {
        match (&self.file.classes, self.n_classes()) {
            (Some(names), _) => names.clone(),
            (None, 2) => vec!["1".to_owned(), "-1".to_owned()],
            (None, classes) => (1..=classes).map(|class| class.to_string()).collect(),
        }
    }

    /// Whether its scores are log-odds, to which a row's own pairs can be added.
    pub fn gives_probabilities(&self) -> bool {
        self.file.classifier.probabilities(&[]).is_some()
    }

    /// Each class's share, as given or estimated.
    pub fn shares(&self) -> Vec<f64> {
        match self.n_classes() {
            2 => vec![self.prior(), 1.0 - self.prior()],
            _ => self.file.fit.shares.clone(),
        }
    }

    /// The names of the columns that partners were taken to share anyway.
    pub fn controls(&self) -> &[String] {
        &self.file.fit.controls
    }

    /// The names of the columns that it reads, or `None` if the training data had no names.
    pub fn columns(&self) -> Option<Vec<String>> {
        let Encoding { named, columns, .. } = &self.file.encoding;
        named.then(|| columns.iter().map(|c| c.name.clone()).collect())
    }

    /// Where the columns in use are, from 0, if the training rows were sparse and so wide that those
    /// which no row filled were set aside.
    pub fn positions(&self) -> Option<&[u32]> {
        self.file.encoding.positions()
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

    /// The verdict again, if it is below `reliable`, for whoever has only the model.
    pub(crate) fn caution(&self) -> Option<Warning> {
        let (code, meaning) = match self.verdict()? {
            Verdict::Reliable => return None,
            Verdict::NoSignal => ("no-signal", "may mean nothing"),
            _ => ("doubtful", "may not be the ones that you want"),
        };
        let message = format!(
            "this model's fit got the verdict {code}, so its classes {meaning}; the fit's report says why"
        );
        Some(Warning::new(code, message))
    }
}

/// Writes the model to an output, which has yet to be committed.
pub fn write_model(model: &Model, output: &mut Output) -> Result<()> {
    let text = model.to_json();
    check_size(text.len())?;
    output.write(text.as_bytes())
}
