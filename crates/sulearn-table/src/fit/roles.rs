//! What each column is for.

use std::collections::BTreeMap;

use sulearn::Options;

use super::Training;
use crate::columns::{Candidate, Encoding};
use crate::source::Data;
use crate::words::is_among;
use crate::{Error, Remarks, Remedy, Result};

/// The columns that the options give a part to.
#[derive(Default)]
pub(super) struct Roles {
    /// For each of them, the options that name it.
    parts: BTreeMap<usize, Vec<&'static str>>,
    /// What was made of the parts that the file itself gives its columns.
    pub remarks: Remarks,
}

/// Refuses two parts that one column cannot have, of which `first` comes first in [`Training::named_columns`].
fn check_together(name: String, first: &'static str, second: &'static str) -> Result<()> {
    let others = match first {
        "id" => "cluster",
        "ignore" => "known_column group strata cluster by",
        "categorical" => "known_column group strata cluster by control",
        "group" => "strata cluster by",
        "strata" | "cluster" | "by" => "cluster by control",
        _ => "",
    };
    let message = match [first, second] {
        _ if first == second || is_among(others, second) => return Ok(()),
        ["ignore", "control"] => {
            format!("column {name} is left out, but a control must be a feature")
        }
        ["group", "control"] => {
            format!("every group shares {name}, so as a control it would leave nothing to learn")
        }
        _ => format!("column {name} is given two parts"),
    };
    let error = Error::option(message).remedy(Remedy::new("drop it from {}", first));
    Err(error.remedy(Remedy::new("from {}", second)))
}

impl Roles {
    pub(super) fn new(data: &Data, training: &Training) -> Result<Self> {
        let Self {
            mut parts,
            mut remarks,
        } = Self::default();
        for (option, names) in training.named_columns() {
            let columns = match is_among("pairs_from ignore categorical by control", option) {
                true => data.columns(option, names),
                false => names.iter().map(|name| data.column(option, name)).collect(),
            };
            for column in columns? {
                let own = parts.entry(column).or_default();
                (own.iter())
                    .try_for_each(|other| check_together(data.quoted(column), other, option))?;
                own.push(option);
            }
        }
        let mut as_is = data.options.as_is.clone();
        as_is.retain(|name| name != "all" && name != "group");
        let as_is = data.columns("as_is", &as_is)?;
        for (&column, book) in &data.codebooks {
            let name = data.quoted(column);
            if parts.contains_key(&column) || as_is.contains(&column) {
            } else if book.is_weight && training.weights.is_none() {
                let note = format!("weighted the rows by {name}, as the file says");
                remarks.guessed(note, "ignore");
                parts.insert(column, vec!["weight"]);
            } else if book.is_weight || book.is_index {
                let note = format!("left out {name}, which the file calls its index or weight");
                remarks.guessed(note, "as_is");
                parts.insert(column, vec!["ignore"]);
            }
        }
        // Columns of one name are told apart by giving all but one of them a part.
        data.require_distinct(|_, all| all.iter().filter(|c| !parts.contains_key(c)).count() > 1)?;
        Ok(Self { parts, remarks })
    }

    /// The columns that have the part of this option, in the table's order.
    pub(super) fn with(&self, option: &'static str) -> impl Iterator<Item = usize> {
        (self.parts.iter())
            .filter_map(move |(&column, own)| own.contains(&option).then_some(column))
    }

    /// The columns to learn from.
    pub(super) fn candidates(&self, data: &Data) -> Vec<Candidate> {
        let candidate = |column: usize| {
            let own = self.parts.get(&column).map_or(&[][..], Vec::as_slice);
            let has = |options: &str| own.iter().any(|part| is_among(options, part));
            let labelled = (data.codebooks.get(&column)).is_some_and(|book| book.categorical);
            // The villages that were sampled are often what partners share, and a control is a feature.
            (has("control") || own.iter().all(|part| is_among("categorical by", part))).then(|| {
                Candidate {
                    column,
                    declared: labelled || has("categorical strata cluster"),
                    control: has("control"),
                    ..Candidate::default()
                }
            })
        };
        let mut all = Vec::with_capacity(data.names.len());
        all.extend((0..data.names.len()).filter_map(candidate));
        all
    }

    /// The `options`, with the columns as they were encoded, and the controls among them.
    pub(super) fn options(
        &self,
        data: &Data,
        encoding: &Encoding,
        options: &Options,
    ) -> Result<Options> {
        let mut options = options.clone();
        options.columns = encoding.library_columns();
        options.controls.clear();
        for column in self.with("control") {
            let mut names = encoding.columns.iter().map(|own| &own.name);
            let Some(place) = names.position(|name| *name == data.names[column]) else {
                let message = format!(
                    "the control {} has another value in nearly every row, so partners cannot share it",
                    data.quoted(column)
                );
                return Err(data.blame(Error::option(message).remedy("drop it from {control}")));
            };
            options.controls.push(place);
        }
        Ok(options)
    }
}
