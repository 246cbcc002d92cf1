//! What is said to the user. A remedy names its option as data, and each front end spells it.

use std::fmt;

/// How a front end spells an option, such as `header_rows`, and the value to give it, if any.
/// `None` says that it has no such option, and drops the remedy.
pub type Wording = fn(option: &str, value: Option<&str>) -> Option<String>;

/// The wording for callers of this crate, whose options are fields.
pub(crate) fn as_fields(option: &str, value: Option<&str>) -> Option<String> {
    let value = value.map_or(String::new(), |value| format!(" = {value:?}"));
    Some(format!("`{option}`{value}"))
}

/// An option that may set something right.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Remedy {
    /// A clause, in which `{}` stands for the option with its value.
    #[serde(skip)]
    pub advice: &'static str,
    /// The option's name, with underscores.
    pub option: &'static str,
    /// What to set it to. Several columns are joined by commas, and none of them has one.
    pub value: Option<String>,
}

impl Remedy {
    pub(crate) fn new(advice: &'static str, option: &'static str) -> Self {
        Self {
            advice,
            option,
            value: None,
        }
    }

    pub(crate) fn with(self, value: &str) -> Self {
        let value = Some(crate::words::shown(value));
        Self { value, ..self }
    }

    /// For an option that takes several columns. They are joined by commas, and never cut short.
    pub(crate) fn with_list(self, columns: Vec<String>) -> Self {
        let value = Some(columns.join(","));
        Self { value, ..self }
    }

    pub(crate) fn worded(&self, wording: Wording) -> Option<String> {
        let setting = wording(self.option, self.value.as_deref())?;
        Some(self.advice.replace("{}", &setting))
    }
}

/// A finding, and the options that bear on it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Message {
    pub finding: String,
    pub remedies: Vec<Remedy>,
}

impl Message {
    pub(crate) fn new(finding: impl Into<String>) -> Self {
        Self {
            finding: finding.into(),
            remedies: Vec::new(),
        }
    }

    pub(crate) fn remedy(mut self, remedy: Remedy) -> Self {
        self.remedies.push(remedy);
        self
    }

    pub(crate) fn worded(&self, wording: Wording) -> String {
        let remedies = self.remedies.iter().filter_map(|r| r.worded(wording));
        match remedies.collect::<Vec<_>>().join(", or ") {
            none if none.is_empty() => self.finding.clone(),
            remedies => format!("{}; {remedies}", self.finding),
        }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(as_fields))
    }
}
