//! Writing a simulated study as the files that `fit` and `evaluate` read.

use std::borrow::Cow;
use std::collections::HashSet;

use super::labels::{Labeling, Labels};
use crate::cell::Cell;
use crate::cell::number::{Decimal, parse, parse_plain};
use crate::internal::{Draw, Form, Study};
use crate::output::{exact, write_row};
use crate::source::{Data, Row, Scanned, unnamed};

use crate::columns::spellings::Spellings;
use crate::words::quoted;
use crate::{Error, Remarks, Remedy, Result};

/// The files of a simulated study.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Simulated {
    /// The unlabeled table, with no trace of the label.
    pub data: Vec<u8>,
    /// The similar pairs, if any: ids or points, as the study's [`Form`] says.
    pub similar: Option<Vec<u8>>,
    /// The dissimilar pairs, likewise.
    pub dissimilar: Option<Vec<u8>>,
    /// The test rows with their labels or, if the study has none, the table's own rows.
    pub test: Vec<u8>,
    /// Whether the rows are LIBSVM rather than CSV. Pairs of ids are always CSV.
    pub libsvm: bool,
    /// The name of the column of labels.
    pub label: String,
    /// The positive label, whose share the prior is, and the other.
    pub classes: [String; 2],
    /// The rows that were drawn, counted among those that have one of the two labels.
    pub draw: Draw,
    /// What was done as a matter of course.
    pub remarks: Remarks,
}

/// One labelled row, ready to be written.
struct Line {
    positive: bool,
    id: String,
    /// Without the label or a line end.
    text: Vec<u8>,
}

/// Hides the labels of `data` and draws a study from it. Pairs name rows by the column `id`, or
/// else by number.
pub fn simulate(
    data: &Data,
    labeling: &Labeling,
    id: Option<&str>,
    study: &Study,
) -> Result<Simulated> {
    let id = id.map(|name| data.column("id", name)).transpose()?;
    let taken: Vec<_> = id
        .iter()
        .map(|&column| data.names[column].clone())
        .collect();
    let labels = Labels::new(data, labeling, &taken)?;
    let Ok(classes) = <[String; 2]>::try_from(labels.values.clone()) else {
        let message = format!(
            "column {} has only one label; two are needed",
            quoted(&labels.name)
        );
        return Err(data.blame(Error::input("invalid-labels", message)));
    };
    if id.is_some() && id == labels.column {
        return Err(Error::input(
            "invalid-option",
            "one column is named for both the ids and the labels",
        ));
    }
    let columns: Vec<_> = (0..data.names.len())
        .filter(|&c| Some(c) != labels.column)
        .collect();
    if columns.len() == taken.len() {
        return Err(data.blame(Error::input(
            "empty-data",
            "there is no column but the label",
        )));
    }
    let features: Vec<_> = columns.iter().copied().filter(|&c| Some(c) != id).collect();
    let spellings = Spellings::found(data, &features)?;

    let lines = data.collect(|row| {
        Ok(labels.of(&row).map(|positive| Line {
            positive,
            id: id
                .map_or(Cow::Borrowed(""), |c| row.cells[c].typed())
                .into_owned(),
            text: match data.indices() {
                Some(_) => libsvm_text(&row, &data.names),
                None => csv_text(columns.iter().map(|&column| {
                    match row.cells[column] {
                        cell if Some(column) == id => cell.typed(),
                        cell => match data
                            .codebooks
                            .get(&column)
                            .map(|book| (book, spellings.of(column).level(cell)))
                        {
                            // The CSV file has no codebook.
                            Some((book, None)) if !book.missing.is_empty() => "".into(),
                            Some((book, Some(level))) if book.categorical => level,
                            _ => with_point(cell, spellings.of(column).decimal),
                        },
                    }
                })),
            },
        }))
    })?;
    let positives: Vec<_> = lines.iter().map(|line| line.positive).collect();
    let draw = study.draw(&positives).map_err(|error| data.blame(error))?;
    if id.is_some() && draw.unlabeled.iter().collect::<HashSet<_>>().len() < draw.unlabeled.len() {
        let message = "a class has too few rows, so ids would repeat";
        let error =
            Error::input("duplicate-id", message).remedy(Remedy::new("lower {}", "unlabeled"));
        return Err(data.blame(error.remedy(Remedy::new("leave out {}", "id"))));
    }

    let name = |&column: &usize| match &data.names[column] {
        name if data.has_header && *name == unnamed(column) && Some(column) != id => "",
        name => name,
    };
    let writer = Writer {
        lines: &lines,
        header: data
            .indices()
            .is_none()
            .then(|| csv_text(columns.iter().map(name))),
        label: &labels.name,
        classes: &classes,
    };
    let pairs = |pairs: &[[usize; 2]]| {
        let name = |position: usize| match id {
            Some(_) => lines[draw.unlabeled[position]].id.clone(),
            None => (position + 1).to_string(),
        };
        (!pairs.is_empty()).then(|| match study.form {
            Form::Points => writer.table(pairs.as_flattened(), false),
            Form::Rows => {
                let mut csv = b"first,second\n".to_vec();
                pairs
                    .iter()
                    .for_each(|pair| write_row(&mut csv, pair.map(name)));
                csv
            }
        })
    };
    let tested = if study.test > 0 {
        &draw.test
    } else {
        &draw.unlabeled
    };
    let mut remarks = data.remarks(&Scanned::default());
    remarks.notes.extend(labels.skipped_note());
    Ok(Simulated {
        data: writer.table(&draw.unlabeled, false),
        similar: pairs(&draw.similar),
        dissimilar: pairs(&draw.dissimilar),
        test: writer.table(tested, true),
        libsvm: data.indices().is_some(),
        remarks,
        label: labels.name,
        classes,
        draw,
    })
}

/// A cell's text, with a number respelled as programs write it.
fn with_point(cell: Cell<'_>, decimal: Decimal) -> Cow<'_, str> {
    let text = cell.typed();
    let is_plain = parse_plain(text.as_bytes(), decimal).is_some();
    let has_mark = !is_plain && text.contains(['.', ',']);
    match has_mark.then(|| parse(&text, decimal)).flatten() {
        Some(value) => exact(value).into(),
        None => text,
    }
}

fn csv_text<T: AsRef<str>>(cells: impl Iterator<Item = T>) -> Vec<u8> {
    let mut text = Vec::new();
    write_row(&mut text, cells);
    text.pop();
    // A row of nothing but separators would be passed over, and the rows below renumbered.
    if text.iter().all(|&byte| byte == b',') {
        text.push(b'?');
    }
    text
}

/// The first and last features are always written, so that every file has the same columns.
fn libsvm_text(row: &Row, indices: &[String]) -> Vec<u8> {
    let ends = [0, indices.len().saturating_sub(1)]
        .into_iter()
        .filter(|&end| end < indices.len());
    let ends = ends.filter(|&end| indices[end] == "0" || end + 1 == indices.len());
    let listed = row
        .cells
        .stored()
        .filter(|(_, cell)| matches!(cell, Cell::Number(value) if *value != 0.0));
    let columns: std::collections::BTreeSet<_> =
        listed.map(|(column, _)| column).chain(ends).collect();
    let entry = |column: usize| match row.cells[column] {
        Cell::Number(value) => Some(format!(" {}:{}", indices[column], exact(value))),
        _ => None,
    };
    columns
        .into_iter()
        .filter_map(entry)
        .collect::<String>()
        .into_bytes()
}

struct Writer<'a> {
    lines: &'a [Line],
    /// `None` for LIBSVM.
    header: Option<Vec<u8>>,
    label: &'a str,
    classes: &'a [String; 2],
}

impl Writer<'_> {
    fn table(&self, rows: &[usize], labelled: bool) -> Vec<u8> {
        let mut file = Vec::new();
        let mut write = |text: &[u8], label: &str| {
            if self.header.is_none() {
                file.extend_from_slice(if labelled { label.as_bytes() } else { b"0" });
            }
            file.extend_from_slice(text);
            if self.header.is_some() && labelled {
                file.push(b',');
                write_row(&mut file, [label]);
            } else {
                file.push(b'\n');
            }
        };
        if let Some(header) = &self.header {
            write(header, self.label);
        }
        for line in rows.iter().map(|&row| &self.lines[row]) {
            write(&line.text, &self.classes[usize::from(!line.positive)]);
        }
        file
    }
}
