//! What is said to the user. A remedy names its option as data, and each front end spells it.

use itertools::Itertools;

use crate::words::shown;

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
    /// A clause, in which a pair of braces stands for the option with its value.
    #[serde(skip)]
    pub advice: &'static str,
    /// The option's name, with underscores.
    pub option: &'static str,
    /// What to set it to. Several columns are joined by commas, and none of them has one.
    pub value: Option<String>,
}

/// What stands before, between and after the braces of some advice.
fn parts(advice: &str) -> [&str; 3] {
    let parts = advice.split(['{', '}']).collect_tuple::<(_, _, _)>();
    parts.expect("advice has one pair of braces").into()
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
        let value = Some(shown(value));
        Self { value, ..self }
    }

    pub(crate) fn worded(&self, wording: Wording) -> Option<String> {
        let setting = wording(self.option, self.value.as_deref())?;
        let [before, _, after] = parts(self.advice);
        Some(format!("{before}{setting}{after}"))
    }
}

/// Advice that names its option and any value itself, as `give {decimal=point}` does.
impl From<&'static str> for Remedy {
    fn from(advice: &'static str) -> Self {
        let [_, setting, _] = parts(advice);
        match setting.split_once('=') {
            Some((option, value)) => Self::new(advice, option).with(value),
            None => Self::new(advice, setting),
        }
    }
}

/// The same, with a value from the user's table.
impl<T: AsRef<str>> From<(&'static str, T)> for Remedy {
    fn from((advice, value): (&'static str, T)) -> Self {
        Self::from(advice).with(value.as_ref())
    }
}

/// A finding, followed by the options that bear on it.
pub(crate) fn worded(finding: &str, remedies: &[Remedy], wording: Wording) -> String {
    let mut remedies = remedies.iter().filter_map(|remedy| remedy.worded(wording));
    match remedies.join(", or ") {
        none if none.is_empty() => finding.to_owned(),
        remedies => format!("{finding}; {remedies}"),
    }
}
