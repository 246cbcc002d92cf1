//! Notes and warnings: what the user should hear, although the work was done.

use std::fmt;

use serde::Serialize;

use crate::message::{Remedy, Wording, as_fields, worded};
use crate::words::quoted;

/// Something that the user should know, although the work was done.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// A stable name, such as `constant-column`.
    pub code: String,
    /// What was found, and what to do. It holds no id.
    pub message: String,
    /// The id of the row concerned, if there is one. Reports and models leave it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remedies: Vec<Remedy>,
    /// The message without its remedies.
    #[serde(skip)]
    finding: String,
}

impl Warning {
    pub(crate) fn new(code: &str, finding: impl Into<String>) -> Self {
        let finding = finding.into();
        Self {
            code: code.to_owned(),
            message: finding.clone(),
            finding,
            ..Self::default()
        }
    }

    pub(crate) fn remedy(mut self, remedy: impl Into<Remedy>) -> Self {
        self.remedies.push(remedy.into());
        self.message = worded(&self.finding, &self.remedies, as_fields);
        self
    }

    /// The options that may set it right.
    pub fn remedies(&self) -> &[Remedy] {
        &self.remedies
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.id {
            Some(id) => write!(f, "{} (id {})", self.message, quoted(id)),
            None => f.write_str(&self.message),
        }
    }
}

/// What the user should hear about a table that was read.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Remarks {
    /// What was done as a matter of course, such as filling missing cells.
    pub notes: Vec<String>,
    /// What may spoil the result.
    pub warnings: Vec<Warning>,
    /// The options that notes name.
    #[serde(skip)]
    overrides: Vec<&'static str>,
}

fn overridable(finding: &str, option: &'static str, wording: Wording) -> String {
    let remedy = Remedy::new("{} overrides that", option);
    worded(finding, &[remedy], wording)
}

impl Remarks {
    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Notes a guess, with the option that overrides it.
    pub(crate) fn guessed(&mut self, finding: impl AsRef<str>, option: &'static str) {
        self.note(overridable(finding.as_ref(), option, as_fields));
        self.overrides.push(option);
    }

    pub(crate) fn warn(&mut self, code: &str, finding: String) {
        self.warnings.push(Warning::new(code, finding));
    }

    /// Takes in other remarks, each opened by `lead`, such as "in the pairs, ".
    pub(crate) fn include(&mut self, lead: &str, other: Self) {
        (self.notes).extend(other.notes.iter().map(|note| format!("{lead}{note}")));
        self.overrides.extend(other.overrides);
        for mut warning in other.warnings {
            warning.message.insert_str(0, lead);
            warning.finding.insert_str(0, lead);
            self.warnings.push(warning);
        }
    }

    /// The same remarks, with options spelled as a front end spells them.
    pub fn worded(mut self, wording: Wording) -> Self {
        for &option in &self.overrides {
            for note in &mut self.notes {
                if let Some(finding) = note.strip_suffix(&overridable("", option, as_fields)) {
                    *note = overridable(finding, option, wording);
                }
            }
        }
        for warning in &mut self.warnings {
            warning.message = worded(&warning.finding, &warning.remedies, wording);
        }
        self
    }
}
