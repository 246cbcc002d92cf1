//! Labelled rows to draw studies from: each one's class, and who is alike in a trait that partners share.

use std::collections::HashMap;

use itertools::{Itertools, chain};

use super::draw::Study;
use super::labels::{Labeling, Labels};
use crate::cell::Value;
use crate::columns::Spellings;
use crate::source::{Data, Row, Scanned};
use crate::words::quoted;
use crate::{Error, Remarks, Result};

/// A column with more labels than this is probably the wrong one, so the user must list them.
const MOST_CLASSES: usize = 20;
/// More distinct numbers than this are cut into so many bands of equal size.
const BANDS: usize = 20;

/// What `simulate` and `plan` are told of labelled rows, and of how they choose partners.
#[derive(Debug, Clone, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct PilotOptions {
    /// Which labels to hide.
    #[command(flatten)]
    #[serde(flatten)]
    pub labeling: Labeling,
    /// The column of ids, which is no feature
    #[arg(long, value_name = "COLUMN")]
    pub id: Option<String>,
    /// The share of pairs that are drawn regardless of class
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    #[arg(allow_hyphen_values = true)]
    pub arbitrary: f64,
    /// A column that partners share too, such as a town or an age
    #[arg(long, value_name = "COLUMN")]
    pub shared: Option<String>,
    /// The share of partners who are chosen to share that trait [default: 0.9 with --shared]
    #[arg(long, value_name = "SHARE", allow_hyphen_values = true)]
    matched: Option<f64>,
}

impl PilotOptions {
    /// The share of partners who share the trait.
    pub fn matched(&self) -> f64 {
        (self.matched.or(self.shared.as_ref().map(|_| 0.9))).unwrap_or(0.0)
    }

    /// The columns that the rows must have.
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        chain!(&self.labeling.column, &self.id, &self.shared)
    }

    /// The `study`, with partners chosen as these options say.
    pub(super) fn pairing(&self, mut study: Study) -> Result<Study> {
        study.arbitrary = self.arbitrary;
        study.matched = self.matched();
        study.validate().map(|()| study)
    }
}

/// The parts that the columns of labelled data play.
pub(super) struct Pilot<'a> {
    data: &'a Data<'a>,
    pub labels: Labels,
    pub id: Option<usize>,
    shared: Option<usize>,
    pub spellings: Spellings,
    pub remarks: Remarks,
}

impl<'a> Pilot<'a> {
    pub(super) fn new(data: &'a Data<'a>, options: &PilotOptions) -> Result<Self> {
        let find = |option, name: &Option<String>| {
            (name.as_ref().map(|name| data.column(option, name))).transpose()
        };
        let (id, shared) = (find("id", &options.id)?, find("shared", &options.shared)?);
        let taken = chain(id, shared).map(|at| data.names[at].clone());
        let labels = Labels::new(data, &options.labeling, &taken.collect_vec(), MOST_CLASSES)?;
        let mut features = Vec::from_iter(0..data.names.len());
        features.retain(|&column| ![id, labels.column].contains(&Some(column)));
        if labels.values.len() < 2 {
            let column = quoted(&labels.name);
            let message = format!("column {column} has only one label; at least two are needed");
            return Err(data.blame(Error::input("invalid-labels", message)));
        } else if !chain!(id, shared, labels.column).all_unique() {
            let message = "the ids, the labels and the shared trait need a column each";
            return Err(Error::option(message));
        } else if features.is_empty() {
            let message = "there is no column but the label";
            return Err(data.blame(Error::input("empty-data", message)));
        }
        let mut remarks = data.remarks(&Scanned::default());
        remarks.notes.extend(labels.skipped_note());
        Ok(Self {
            spellings: Spellings::found(data, &features)?,
            data,
            labels,
            id,
            shared,
            remarks,
        })
    }

    /// For the rows that have one of the labels: what `keep` makes of each, its class, and its level
    /// of any shared trait.
    pub(super) fn read<T: Send>(
        &self,
        keep: impl Fn(&Row) -> T + Sync,
    ) -> Result<(Vec<T>, Vec<usize>, Vec<usize>)> {
        let rows = self.data.collect(|row| {
            let value = self.shared.map(|column| {
                let (cell, spelling) = (row.cell(column), self.spellings.of(column));
                match spelling.value(cell) {
                    Value::Number(number) => (Some(number + 0.0), None),
                    _ => (None, spelling.level(cell).map(String::from)),
                }
            });
            Ok(self.labels.of(&row).map(|class| (keep(&row), class, value)))
        })?;
        let (kept, classes, values): (_, _, Vec<_>) = rows.into_iter().multiunzip();
        let levels = levels(values.into_iter().flatten().collect());
        Ok((kept, classes, levels))
    }
}

/// A level from 0 for each value, which is a number, a word or neither. Values that are alike get the same.
fn levels(values: Vec<(Option<f64>, Option<String>)>) -> Vec<usize> {
    let numbers = values.iter().filter_map(|(number, _)| *number);
    let numbers = numbers.sorted_by(f64::total_cmp).collect_vec();
    let is_banded = numbers.iter().dedup().count() > BANDS;
    let band = |number: f64| match numbers.partition_point(|&other| other < number) {
        rank if is_banded => rank * BANDS / numbers.len(),
        rank => rank,
    };
    let mut seen = HashMap::new();
    let numbered = values.into_iter().map(|(number, word)| {
        let next = seen.len();
        *seen.entry((number.map(band), word)).or_insert(next)
    });
    numbered.collect()
}
