//! Errors: a stable code, and a message that names the place and the remedy.

use std::{fmt, io};

use crate::message::{Remedy, Wording, as_fields, worded};

/// The result of anything that can fail in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Where a row is to be found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// A physical line of a file, from 1.
    Line(usize),
    /// A row of a file that has no lines, from 1.
    Row(usize),
    /// A position in memory, from 0.
    Position(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
            Self::Position(position) => write!(f, "position {position}"),
        }
    }
}

/// Why something could not be read, fitted or written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.worded(as_fields))]
pub struct Error {
    code: &'static str,
    input: bool,
    finding: String,
    remedies: Vec<Remedy>,
    pub(crate) file: Option<String>,
    place: Option<Place>,
}

impl Error {
    /// A fault in the user's data or options.
    pub(crate) fn input(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            code,
            input: true,
            finding: message.into(),
            remedies: Vec::new(),
            file: None,
            place: None,
        }
    }

    /// A fault in the options alone.
    pub(crate) fn option(message: impl Into<String>) -> Self {
        Self::input("invalid-option", message)
    }

    /// A failed read.
    pub(crate) fn reading(error: impl fmt::Display) -> Self {
        Self::input("unreadable-file", format!("cannot read it: {error}"))
    }

    /// A failed write, which is not the fault of the input.
    pub(crate) fn writing(error: io::Error) -> Self {
        let code = match error.kind() {
            io::ErrorKind::BrokenPipe => "closed-pipe",
            _ => "write-failed",
        };
        Self {
            input: false,
            ..Self::input(code, format!("cannot write: {error}"))
        }
    }

    /// Names the file, unless one is named already.
    pub(crate) fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// Names the row, unless one is named already.
    pub(crate) fn at(mut self, place: Place) -> Self {
        self.place.get_or_insert(place);
        self
    }

    /// Adds a further finding.
    pub(crate) fn adding(mut self, finding: &str) -> Self {
        self.finding += &format!("; {finding}");
        self
    }

    /// Adds an option that may set it right.
    pub(crate) fn remedy(mut self, remedy: impl Into<Remedy>) -> Self {
        self.remedies.push(remedy.into());
        self
    }

    /// A stable name for the kind of fault, such as `unknown-id`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// Whether the data or the options are at fault, rather than the machine or a solver.
    pub fn is_input(&self) -> bool {
        self.input
    }

    /// The options that may set it right.
    pub fn remedies(&self) -> &[Remedy] {
        &self.remedies
    }

    /// The place and the message, with options spelled as a front end spells them.
    pub fn worded(&self, wording: Wording) -> String {
        let message = worded(&self.finding, &self.remedies, wording);
        match (&self.file, self.place) {
            (Some(file), Some(place)) => format!("{file}, {place}: {message}"),
            (Some(file), None) => format!("{file}: {message}"),
            (None, Some(place)) => format!("{place}: {message}"),
            (None, None) => message,
        }
    }

    /// The physical line at fault, from 1, if the fault lies in a file.
    pub fn line(&self) -> Option<usize> {
        match self.place {
            Some(Place::Line(line)) => Some(line),
            _ => None,
        }
    }
}

impl From<sulearn::Error> for Error {
    fn from(error: sulearn::Error) -> Self {
        Self {
            input: error.is_input(),
            ..Self::input(error.code(), error.to_string())
        }
    }
}
