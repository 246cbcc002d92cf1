//! What each column is for.

use itertools::Itertools;
use sulearn::Options;

use super::Training;
use crate::columns::{Candidate, Encoding};
use crate::source::Data;
use crate::words::is_among;
use crate::{Error, Remarks, Remedy, Result};

/// The columns that the options give a part to.
pub(super) struct Roles {
    pub id: Option<usize>,
    pub weight: Option<usize>,
    /// The columns that hold partners' ids.
    pub partners: Vec<usize>,
    /// The columns of subgroups, in the order given.
    pub by: Vec<usize>,
    pub ignored: Vec<usize>,
    controls: Vec<usize>,
    /// The columns to learn from, in order, each with whether it was declared categorical.
    pub features: Vec<(usize, bool)>,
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

/// For each column, the options that name it.
fn given_parts(data: &Data, training: &Training) -> Result<Vec<Vec<&'static str>>> {
    let mut parts = vec![Vec::new(); data.names.len()];
    for (option, names) in training.named_columns() {
        let columns = match is_among("pairs_from ignore categorical by control", option) {
            true => data.columns(option, names),
            false => names.iter().map(|name| data.column(option, name)).collect(),
        };
        for column in columns? {
            for &other in &parts[column] {
                check_together(data.quoted(column), other, option)?;
            }
            parts[column].push(option);
        }
    }
    Ok(parts)
}

impl Roles {
    pub(super) fn new(data: &Data, training: &Training) -> Result<Self> {
        let (mut parts, mut remarks) = (given_parts(data, training)?, Remarks::default());
        let mut as_is = data.options.as_is.clone();
        as_is.retain(|name| name != "all" && name != "group");
        let as_is = data.columns("as_is", &as_is)?;
        for (&column, book) in &data.codebooks {
            let name = data.quoted(column);
            if !parts[column].is_empty() || as_is.contains(&column) {
            } else if book.is_weight && training.weights.is_none() {
                let note = format!("weighted the rows by {name}, as the file says");
                remarks.guessed(note, "ignore");
                parts[column].push("weight");
            } else if book.is_weight || book.is_index {
                let note = format!("left out {name}, which the file calls its index or weight");
                remarks.guessed(note, "as_is");
                parts[column].push("ignore");
            }
        }
        // Columns of one name are told apart by giving all but one of them a part.
        data.require_distinct(|_, all| all.iter().filter(|&&c| parts[c].is_empty()).count() > 1)?;
        let with_part = |option| parts.iter().positions(move |own| own.contains(&option));
        let feature = |(column, own): (usize, &Vec<&str>)| {
            let has = |options: &str| own.iter().any(|part| is_among(options, part));
            let labelled = (data.codebooks.get(&column)).is_some_and(|book| book.categorical);
            // The villages that were sampled are often what partners share, and a control is a feature.
            let is_feature =
                has("control") || own.iter().all(|part| is_among("categorical by", part));
            is_feature.then_some((column, labelled || has("categorical strata cluster")))
        };
        let by = data.columns("by", &training.by)?;
        Ok(Self {
            id: with_part("id").next(),
            weight: with_part("weight").next(),
            partners: with_part("pairs_from").collect(),
            by: by.into_iter().unique().collect(),
            controls: with_part("control").collect(),
            ignored: with_part("ignore").collect(),
            features: parts.iter().enumerate().filter_map(feature).collect(),
            remarks,
        })
    }

    pub(super) fn candidates(&self) -> Vec<Candidate> {
        let candidate = |&(column, declared): &(usize, bool)| Candidate {
            column,
            declared,
            control: self.controls.contains(&column),
            ..Candidate::default()
        };
        self.features.iter().map(candidate).collect()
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
        for &column in &self.controls {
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
