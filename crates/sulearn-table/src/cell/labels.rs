//! Value labels: the words that a column's codes stand for.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Code {
    Number(f64),
    Text(String),
}

impl Code {
    pub(crate) fn text(&self) -> String {
        match self {
            Self::Number(value) => (value + 0.0).to_string(),
            Self::Text(text) => text.clone(),
        }
    }
}

/// Where two entries have one code, the first holds.
#[derive(Debug, Clone, Default)]
pub(crate) struct Labels {
    pub entries: Vec<(Code, String)>,
    /// The entry of each code, by its text.
    of_code: HashMap<String, usize>,
    /// The entries of each label, in lower case.
    of_label: HashMap<String, Vec<usize>>,
}

impl Labels {
    pub(crate) fn extend(&mut self, entries: &[(Code, String)]) {
        for entry @ (code, label) in entries {
            let at = self.entries.len();
            if *self.of_code.entry(code.text()).or_insert(at) == at {
                let namesakes = self.of_label.entry(label.to_lowercase());
                namesakes.or_default().push(at);
                self.entries.push(entry.clone());
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    fn with_label(&self, label: &str) -> &[usize] {
        let found = (!self.is_empty()).then(|| self.of_label.get(&label.to_lowercase()));
        found.flatten().map_or(&[], Vec::as_slice)
    }

    /// The first number that has this label.
    pub(crate) fn number(&self, label: &str) -> Option<f64> {
        match self.entries[*self.with_label(label).first()?].0 {
            Code::Number(value) => Some(value),
            Code::Text(_) => None,
        }
    }

    /// Whether several codes have this label.
    pub(crate) fn is_shared(&self, label: &str) -> bool {
        self.with_label(label).len() > 1
    }

    pub(crate) fn label(&self, code: &str) -> Option<&str> {
        Some(&self.entries[*self.of_code.get(code)?].1)
    }

    /// What a code is called as a level. Codes that share a label stay apart, as in `Newtown (12)`.
    pub(crate) fn level(&self, code: &str) -> Option<String> {
        self.label(code).map(|label| match self.is_shared(label) {
            true => format!("{label} ({code})"),
            false => label.to_owned(),
        })
    }

    /// Whether some label is a number that is also another code, as where 0 to 3 stand for 1 to 4.
    pub(crate) fn clash(&self) -> bool {
        let clashes = |(code, label): &(Code, String)| {
            matches!(code, Code::Number(_)) && code.text() != *label && self.label(label).is_some()
        };
        self.entries.iter().any(clashes)
    }
}
