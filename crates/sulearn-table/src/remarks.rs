//! Notes and warnings: what the user should hear, although the work was done.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::message::{Message, Remedy, Wording};
use crate::words::quoted;

/// Something that the user should know, although the work was done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// A stable name, such as `constant-column`.
    pub code: String,
    /// What was found, and what to do. It holds no id.
    pub message: String,
    /// The id of the row concerned, if there is one. Reports and models leave it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(
        rename = "remedies",
        serialize_with = "remedies",
        skip_serializing_if = "has_none"
    )]
    parts: Message,
}

fn remedies<S: Serializer>(parts: &Message, serializer: S) -> Result<S::Ok, S::Error> {
    parts.remedies.serialize(serializer)
}

fn has_none(parts: &Message) -> bool {
    parts.remedies.is_empty()
}

impl Warning {
    pub(crate) fn new(code: &str, finding: impl Into<String>) -> Self {
        let parts = Message::new(finding);
        Self {
            code: code.to_owned(),
            message: parts.to_string(),
            id: None,
            parts,
        }
    }

    pub(crate) fn remedy(mut self, remedy: Remedy) -> Self {
        self.parts.remedies.push(remedy);
        self.message = self.parts.to_string();
        self
    }

    pub(crate) fn about(self, id: Option<String>) -> Self {
        Self { id, ..self }
    }

    /// The options that may set it right.
    pub fn remedies(&self) -> &[Remedy] {
        &self.parts.remedies
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        match &self.id {
            Some(id) => write!(f, " (id {})", quoted(id)),
            None => Ok(()),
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
    /// Those of the notes that name an option.
    #[serde(skip)]
    guesses: Vec<Message>,
}

impl Remarks {
    /// Notes a guess, with the option that overrides it.
    pub(crate) fn guessed(&mut self, finding: impl Into<String>, option: &'static str) {
        let guess = Message::new(finding).remedy(Remedy::new("{} overrides that", option));
        self.notes.push(guess.to_string());
        self.guesses.push(guess);
    }

    /// Takes in other remarks, each opened by `lead`, such as "in the pairs, ".
    pub(crate) fn include(&mut self, lead: &str, other: Self) {
        let led = |mut message: Message| {
            message.finding.insert_str(0, lead);
            message
        };
        (self.notes).extend(other.notes.iter().map(|note| format!("{lead}{note}")));
        self.guesses.extend(other.guesses.into_iter().map(led));
        (self.warnings).extend(other.warnings.into_iter().map(|warning| Warning {
            message: format!("{lead}{}", warning.message),
            parts: led(warning.parts),
            ..warning
        }));
    }

    /// The same remarks, with options spelled as a front end spells them.
    pub fn worded(mut self, wording: Wording) -> Self {
        for note in &mut self.notes {
            if let Some(guess) = self.guesses.iter().find(|g| g.to_string() == *note) {
                *note = guess.worded(wording);
            }
        }
        for warning in &mut self.warnings {
            warning.message = warning.parts.worded(wording);
        }
        self
    }
}
