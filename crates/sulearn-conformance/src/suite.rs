//! The embedded vectors.

use serde::Deserialize;
use serde_json::{Map, Value};

macro_rules! embed {
    ($($name:literal),*) => {
        [$(include_str!(concat!("../vectors/", $name, ".json"))),*]
    };
}

/// Simplest first, so that the first failure is the one to mend.
const FILES: &[&str] = &embed!(
    "loss",
    "risk",
    "predict",
    "fit",
    "gap",
    "export",
    "prior",
    "select",
    "sums",
    "warnings",
    "score",
    "composite",
    "posterior",
    "estimate",
    "invalid"
);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub id: String,
    pub clauses: Vec<String>,
    pub needs: Vec<String>,
    pub catches: String,
    pub request: Value,
    pub expect: Expect,
    pub tolerance: f64,
    #[serde(default)]
    pub traps: Vec<Trap>,
    /// The case as its file has it.
    #[serde(skip)]
    pub source: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    /// Fields that the answer must hold, to the tolerance. An object in place of a value states a property of it.
    Ok(Map<String, Value>),
    /// The code of a refusal.
    Error(String),
    /// The least objective. The weights that reach it serve only to explain a failure.
    Minimum { objective: f64, weights: Vec<f64> },
    /// Warning codes that must and must not be given.
    Warnings {
        present: Vec<String>,
        absent: Vec<String>,
    },
}

/// The answer that a known mistake gives.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trap {
    pub clause: String,
    pub mistake: String,
    pub answer: Map<String, Value>,
}

pub fn cases() -> Vec<Case> {
    let sources = |text| serde_json::from_str::<Vec<Value>>(text).expect("a list of cases");
    let read = |source| Case::deserialize(&source).map(|case| Case { source, ..case });
    let cases = FILES.iter().copied().flat_map(sources).map(read);
    cases.collect::<Result<_, _>>().expect("tests read each")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_vector_file_is_embedded() {
        let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/vectors");
        assert_eq!(std::fs::read_dir(directory).unwrap().count(), FILES.len());
    }
}
