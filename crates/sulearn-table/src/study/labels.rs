//! The labels of labelled data. They serve to simulate and to evaluate, and never reach a fit.

use std::collections::BTreeMap;

use crate::cell::{Cell, Spelling, Value, canonical};
use crate::columns::Spellings;
use crate::source::{Block, Data, Row};
use crate::words::{counted, listed, quoted};
use crate::{Error, Result};

/// How many distinct labels are counted, to show in an error.
const MOST_LABELS: usize = 100;

/// Which column holds the labels, and which of them to keep.
#[derive(Debug, Clone, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Labeling {
    /// The column of labels [default: a LIBSVM file's own; else one named label, class, target or y; else the last]
    #[arg(long = "label", value_name = "COLUMN")]
    #[serde(rename = "label")]
    pub column: Option<String>,
    /// Keep only the rows of these labels, which must be two or more
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    #[arg(allow_hyphen_values = true)]
    pub classes: Vec<String>,
}

/// The labels of one table.
pub(crate) struct Labels {
    /// `None` for a LIBSVM label, which is the last cell however many indices a row is read with.
    pub column: Option<usize>,
    pub name: String,
    /// In the order given, or else commonest first; but where they are signed, 1 is first.
    pub values: Vec<String>,
    /// Whether the labels themselves say which is positive, as 1 and −1 or 1 and 0 do.
    pub signed: bool,
    /// Rows with no label, or with one that is not kept.
    skipped: usize,
    spelling: Spelling,
}

impl Labels {
    /// `taken` are the names of columns that are not the label unless the user says so. There may be
    /// `most` labels, and more only if the user lists them.
    pub(crate) fn new(
        data: &Data,
        labeling: &Labeling,
        taken: &[String],
        most: usize,
    ) -> Result<Self> {
        let column = label_column(data, labeling, taken)?;
        let name = data.names.get(column).cloned().unwrap_or("label".into());
        let spelling = Spellings::declared(data).of(column).clone();
        let as_level = |text: &String| {
            let level = spelling.level(Cell::Text(text));
            level.map_or_else(|| canonical(text), Into::into)
        };
        let wanted = Vec::from_iter(labeling.classes.iter().map(as_level));
        let (counts, rows) = count(data, column, &spelling, &wanted)?;

        let present = counts.keys().filter(|label| wanted.contains(label)).count();
        let mut values = match wanted.len() {
            2..=MOST_LABELS if present == wanted.len() => wanted,
            0 if (1..=most).contains(&counts.len()) => {
                let mut values: Vec<_> = counts.keys().cloned().collect();
                values.sort_by_key(|value| std::cmp::Reverse(counts[value]));
                values
            }
            _ => {
                let found = listed(counts.iter().map(|(l, n)| format!("{} ({n})", quoted(l))));
                let found = if counts.is_empty() { "none" } else { &found };
                let message = format!("the labels in column {} are {found}", quoted(&name));
                let error = Error::input("invalid-labels", message)
                    .remedy("give two or more to keep to {classes}");
                return Err(data.blame(error.remedy("another column to {label}")));
            }
        };
        let signed = matches!(
            values.iter().map(String::as_str).collect::<Vec<_>>()[..],
            ["1" | "0" | "-1"] | ["1", "0" | "-1"] | ["0" | "-1", "1"]
        );
        if signed {
            values.retain(|value| value != "1");
            values.insert(0, "1".to_owned());
        }
        let kept: usize = values.iter().filter_map(|value| counts.get(value)).sum();
        let column = data.indices().is_none().then_some(column);
        Ok(Self {
            column,
            name,
            values,
            signed,
            skipped: rows - kept,
            spelling,
        })
    }

    /// The position of a row's label among the values, or `None` if it is skipped.
    pub(crate) fn of(&self, row: &Row) -> Option<usize> {
        let cell = (self.column.map(|at| row.cell(at))).or(row.listed.last().copied())?;
        let label = self.spelling.level(cell)?;
        self.values.iter().position(|value| *value == label)
    }

    pub(crate) fn skipped_note(&self) -> Option<String> {
        let rows = counted(self.skipped, "row");
        (self.skipped > 0).then(|| format!("left out {rows} with another label or none"))
    }
}

fn label_column(data: &Data, labeling: &Labeling, taken: &[String]) -> Result<usize> {
    let width = data.names.len();
    match &labeling.column {
        Some(name) if data.indices().is_some() && name != "label" => {
            let error = Error::option("it is LIBSVM, whose label comes first on each line");
            Err(data.blame(error.remedy("leave out {label}")))
        }
        _ if data.indices().is_some() => Ok(width),
        Some(name) => data.column("label", name),
        None => {
            let taken: std::collections::HashSet<_> = data.find_all(taken).into_iter().collect();
            let usual = ["label", "class", "target", "y"].map(|name| data.find(name));
            let mut columns = usual.into_iter().flatten().chain((0..width).rev());
            let error = Error::input("unknown-column", "every column is one of the model's");
            (columns.find(|&at| !taken.contains(&Some(at))))
                .ok_or_else(|| data.blame(error.remedy("name the labels with {label}")))
        }
    }
}

/// The count of each label, and of all rows. `NA` counts only if it is asked for.
fn count(
    data: &Data,
    column: usize,
    spelling: &Spelling,
    wanted: &[String],
) -> Result<(BTreeMap<String, usize>, usize)> {
    let is_wanted = |label: &str| wanted.iter().any(|other| other == label);
    let work = |block: &Block| {
        let mut counts = BTreeMap::<String, usize>::new();
        block.for_each_row(|row| {
            let cell = row.cell(column);
            let is_label = |l: &str| spelling.value(cell) != Value::Na || is_wanted(l);
            if let Some(label) = spelling.level(cell).filter(|label| is_label(label)) {
                *counts.entry(label.into_owned()).or_default() += 1;
            }
            Ok(())
        })?;
        Ok(counts)
    };
    let mut counts = BTreeMap::new();
    let scanned = data.scan(work, |more| {
        for (label, count) in more {
            if counts.len() < MOST_LABELS || counts.contains_key(&label) || is_wanted(&label) {
                *counts.entry(label).or_default() += count;
            }
        }
        Ok(())
    })?;
    data.require_rows(&scanned)?;
    Ok((counts, scanned.rows))
}
