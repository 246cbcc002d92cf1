//! One value for the settings of a fit. The command and Python each give it as a JSON object, whose keys are the
//! fields of [`Options`] and of [`Training`], so neither copies them, and "auto" means the same in both.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value, json};
use sulearn::{LossName, Options};

use crate::words::quoted;
use crate::{Error, OwnPairs, Result, Training};

/// The options that may be "auto", which is the same as leaving the choice open.
const CHOICES: &str = "estimator loss solver design prior n_classes";

/// All that is chosen by name. The caller adds the pairs.
#[derive(Clone, Deserialize)]
pub struct Settings {
    /// How to fit. They are not yet validated, since [`fit`](crate::fit()) refuses them with better remedies.
    #[serde(flatten)]
    pub options: Options,
    /// What the columns are for.
    #[serde(flatten)]
    pub training: Training<'static>,
}

impl Settings {
    /// Reads an object, in which null stands for the default, and a number may be given as text.
    pub fn new(object: &impl Serialize) -> Result<Self> {
        let mut fields: Map<String, Value> =
            serde_json::from_value(json!(object)).map_err(invalid)?;
        fields.retain(|_, value| !value.is_null());
        for key in CHOICES.split(' ') {
            if let Some(Value::String(text)) = fields.get(key) {
                fields.insert(key.to_owned(), choice(key, text)?);
            }
        }
        // JSON has no number that is not finite.
        if let Some(Value::Array(lambdas)) = fields.get("lambdas")
            && lambdas.contains(&Value::Null)
        {
            let message = "lambda is not finite: give a number above 0, such as 0.01";
            return Err(Error::input("invalid-lambda", message));
        }
        let mut settings: Self = serde_json::from_value(fields.into()).map_err(invalid)?;
        // A column of one of these names goes by its number.
        if let [word] = &settings.training.control[..]
            && ["auto", "none"].contains(&word.as_str())
        {
            settings.options.find_controls = word == "auto";
            settings.training.control.clear();
        }
        Ok(settings)
    }

    /// The columns that the table must have.
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        (self.training.named_columns().into_iter()).flat_map(|(_, names)| names)
    }
}

/// The part of a fit's settings that also ties rows together when they are classed.
impl<'a> From<Training<'a>> for OwnPairs<'a> {
    fn from(training: Training<'a>) -> Self {
        Self {
            id: training.id,
            similar: training.similar,
            dissimilar: training.dissimilar,
            pairs_from: training.pairs_from,
            group: training.group,
            known_column: training.known_column,
            unknown_ids: training.unknown_ids,
        }
    }
}

fn choice(key: &str, text: &str) -> Result<Value> {
    let refuse = |code, wanted: &str| {
        let message = format!("{} is not {wanted}, nor auto", quoted(text));
        Error::input(code, message)
    };
    match key {
        _ if text == "auto" => Ok(Value::Null),
        "prior" => (text
            .parse()
            .ok()
            .and_then(Number::from_f64)
            .map(Value::from))
        .ok_or_else(|| refuse("invalid-prior", "a prior such as 0.7")),
        "n_classes" => (text.parse::<usize>().map(Value::from))
            .map_err(|_| refuse("invalid-option", "a whole number of classes")),
        // The hinge has an error of its own.
        "loss" => Ok(json!(text.parse::<LossName>()?)),
        _ => Ok(text.into()),
    }
}

fn invalid(error: serde_json::Error) -> Error {
    // JSON writes a number that is not finite as null.
    let message = error.to_string().replace(
        "invalid type: null, expected f64",
        "a number is NaN or infinite; give a finite one",
    );
    Error::input("invalid-option", message)
}

/// A separator as the command line names it.
pub(crate) fn separator(text: &str) -> std::result::Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        [byte] => Ok(*byte),
        _ => Err("give one ASCII character, `tab` or `space`"),
    }
}
