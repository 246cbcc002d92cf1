//! One value for the settings of a fit. The command and Python each give it as a JSON object, whose keys are the
//! fields of [`Options`] and of [`Training`], so neither copies them, and "auto" means the same in both.

use serde::Deserialize;
use serde_json::{Map, Number, Value, json};
use sulearn::{LossName, Options};

use crate::words::{is_among, quoted};
use crate::{Error, OwnPairs, Result, Training};

/// The options for which "auto" is the same as leaving them out.
const CHOICES: &str = "estimator loss solver design model prior lambdas";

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
    pub fn new(object: Value) -> Result<Self> {
        let invalid = |error: serde_json::Error| Error::option(error.to_string());
        let mut fields: Map<String, Value> = serde_json::from_value(object).map_err(invalid)?;
        fields.retain(|key, value| {
            let is_auto = *value == "auto" || *value == json!(["auto"]);
            !(value.is_null() || is_auto && is_among(CHOICES, key))
        });
        (fields.iter_mut()).try_for_each(|(key, value)| read_text(key, value))?;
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

/// Reads a number that came as text. A loss is read here too, since it has an error code of its own.
fn read_text(key: &str, value: &mut Value) -> Result<()> {
    let text = match value {
        Value::Array(all) => return all.iter_mut().try_for_each(|one| read_text(key, one)),
        Value::String(text) => text.clone(),
        _ => return Ok(()),
    };
    let wanted = |code, what| Error::input(code, format!("{} is not {what}", quoted(&text)));
    let number = |code, what| {
        let number = text.parse().ok().and_then(Number::from_f64);
        number.ok_or_else(|| wanted(code, what))
    };
    let count = |what| (text.parse::<u64>()).map_err(|_| wanted("invalid-option", what));
    *value = match key {
        "prior" => number("invalid-prior", "a prior such as 0.7, nor auto")?.into(),
        "lambdas" => number("invalid-lambda", "a lambda such as 0.01, nor auto")?.into(),
        "n_classes" if text == "auto" => Value::Null,
        "n_classes" => count("a number of classes, nor auto")?.into(),
        "min_count" => count("a least count of rows, such as 5")?.into(),
        "seed" => count("a seed, which is a whole number from 0")?.into(),
        "loss" => json!(text.parse::<LossName>()?),
        _ => return Ok(()),
    };
    Ok(())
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
