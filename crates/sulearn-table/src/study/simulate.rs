//! Writing a simulated study as the files that `fit` and `evaluate` read.

use std::borrow::Cow;
use std::collections::BTreeSet;

use itertools::Itertools;

use super::draw::{Form, Study};
use super::pilot::{Pilot, PilotOptions};
use crate::cell::{Cell, Spelling, parse, parse_plain};
use crate::output::{exact, write_row};
use crate::source::{Data, Row, unnamed};
use crate::{Error, Remarks, Result};

/// The files of a simulated study.
#[derive(Debug)]
pub struct Simulated {
    /// Each with its name: the unlabeled table, any similar and any dissimilar pairs, and the labelled rows to test on.
    pub files: [Option<(String, Vec<u8>)>; 4],
    /// Whether the rows are LIBSVM rather than CSV. Pairs of ids are always CSV.
    pub libsvm: bool,
    /// The name of the column of labels.
    pub label: String,
    /// The labels, in the order of the study's shares.
    pub classes: Vec<String>,
    /// The number of unlabeled rows.
    pub rows: usize,
    /// What was done as a matter of course.
    pub remarks: Remarks,
}

/// Hides the labels of `data` and draws a study from it.
pub fn simulate(data: &Data, options: &PilotOptions, study: &Study) -> Result<Simulated> {
    let study = options.pairing(study.clone())?;
    let pilot = Pilot::new(data, options)?;
    let libsvm = data.indices().is_some();
    let columns = Vec::from_iter((0..data.names.len()).filter(|&c| Some(c) != pilot.labels.column));
    // Each row's id, and its text without the label or a line end.
    let (lines, classes, levels) = pilot.read(|row| {
        let cell = |&column: &usize| match row.cell(column) {
            cell if Some(column) == pilot.id => cell.typed(),
            cell => feature_text(data, column, cell, pilot.spellings.of(column)),
        };
        let id = pilot.id.map(|id| cell(&id).into_owned());
        match libsvm {
            true => (id, libsvm_text(row, &data.names)),
            false => (id, csv_text(columns.iter().map(cell))),
        }
    })?;
    let draw = (study.draw_from(&classes, &levels)).map_err(|error| data.blame(error))?;
    if pilot.id.is_some() && !draw.unlabeled.iter().all_unique() {
        let message = "a class has too few rows, so ids would repeat";
        let error = Error::input("duplicate-id", message).remedy("lower {unlabeled}");
        return Err(data.blame(error.remedy("leave out {id}")));
    }

    let header = csv_text(columns.iter().map(|&column| match &data.names[column] {
        name if data.has_header && *name == unnamed(column) && Some(column) != pilot.id => "",
        name => name,
    }));
    let table = |name: &str, rows: &[usize], is_labelled: bool| {
        let header = (!libsvm).then_some((&header, &pilot.labels.name));
        let rows = (rows.iter()).map(|&row| (&lines[row].1, &pilot.labels.values[classes[row]]));
        let mut file = Vec::new();
        for (text, label) in header.into_iter().chain(rows) {
            file.extend(match (libsvm, is_labelled) {
                (true, true) => [label.as_bytes(), text, b"\n"].concat(),
                (true, false) => [b"0", &text[..], b"\n"].concat(),
                (false, true) => [&text[..], b",", &csv_text([label]), b"\n"].concat(),
                (false, false) => [&text[..], b"\n"].concat(),
            });
        }
        let format = if libsvm { "libsvm" } else { "csv" };
        Some((format!("{name}.{format}"), file))
    };
    let id = |at: usize| (lines[draw.unlabeled[at]].0.clone()).unwrap_or((at + 1).to_string());
    let paired = |name: &str, pairs: &[[usize; 2]]| match study.form {
        _ if pairs.is_empty() => None,
        Form::Points => table(name, pairs.as_flattened(), false),
        Form::Rows => {
            let mut csv = b"first,second\n".to_vec();
            (pairs.iter()).for_each(|pair| write_row(&mut csv, pair.map(id)));
            Some((format!("{name}.csv"), csv))
        }
    };
    let tested = [&draw.unlabeled, &draw.test][usize::from(study.test > 0)];
    Ok(Simulated {
        files: [
            table("data", &draw.unlabeled, false),
            paired(study.form.options()[0], &draw.similar),
            paired(study.form.options()[1], &draw.dissimilar),
            table("test", tested, true),
        ],
        libsvm,
        rows: draw.unlabeled.len(),
        label: pilot.labels.name,
        classes: pilot.labels.values,
        remarks: pilot.remarks,
    })
}

/// A cell as a CSV file, which has no codebook, must hold it.
fn feature_text<'a>(
    data: &Data,
    column: usize,
    cell: Cell<'a>,
    spelling: &'a Spelling,
) -> Cow<'a, str> {
    match (data.codebooks.get(&column)).map(|book| (book, spelling.level(cell))) {
        Some((book, None)) if !book.missing.is_empty() => return "".into(),
        Some((book, Some(level))) if book.categorical => return level,
        _ => {}
    }
    // A number is respelled as programs write it.
    let (text, decimal) = (cell.typed(), spelling.decimal);
    let has_mark = parse_plain(text.as_bytes(), decimal).is_none() && text.contains(['.', ',']);
    let number = has_mark.then(|| parse(&text, decimal)).flatten();
    number.map_or(text, |value| exact(value).into())
}

fn csv_text<T: AsRef<str>>(cells: impl IntoIterator<Item = T>) -> Vec<u8> {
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
    let entry = |column: usize| match row.cell(column) {
        Cell::Number(value)
            if value != 0.0 || indices[column] == "0" || column + 1 == indices.len() =>
        {
            Some(format!(" {}:{}", indices[column], exact(value)))
        }
        _ => None,
    };
    let stored = row.stored().map(|(column, _)| column);
    let mut columns = BTreeSet::from_iter(stored.chain([0, indices.len() - 1]));
    columns.retain(|&column| column < indices.len());
    String::from_iter(columns.into_iter().filter_map(entry)).into_bytes()
}
