//! Writing a simulated study as the files that `fit` and `evaluate` read.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::draw::{Draw, Form, Population, Study};
use super::labels::{Labeling, Labels};
use super::shared::{Level, numbered};
use crate::cell::Cell;
use crate::cell::number::{Decimal, parse, parse_plain};
use crate::cell::spelling::Spelling;
use crate::columns::spellings::Spellings;
use crate::output::{exact, write_row};
use crate::source::{Data, Row, Scanned, unnamed};
use crate::words::quoted;
use crate::{Error, Remarks, Remedy, Result};

/// A column with more labels than this is probably the wrong one, so the user must list them.
const MOST_CLASSES: usize = 20;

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
    /// The labels, in the order of the study's shares.
    pub classes: Vec<String>,
    /// The rows that were drawn, counted among those that have one of the labels.
    pub draw: Draw,
    /// What was done as a matter of course.
    pub remarks: Remarks,
}

/// The parts that columns play in a simulation, besides the label's.
#[derive(Debug, Clone, Copy, Default)]
pub struct Parts<'a> {
    /// Pairs name rows by this column, or else by number.
    pub id: Option<&'a str>,
    /// The trait that partners share with the chance [`Study::matched`].
    pub shared: Option<&'a str>,
}

/// What else than their class decides who is paired with whom.
#[derive(Debug, Clone, clap::Args, serde::Deserialize)]
pub struct Partners {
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

impl Partners {
    /// The share of partners who share the trait.
    pub fn matched(&self) -> f64 {
        (self.matched.or(self.shared.as_ref().map(|_| 0.9))).unwrap_or(0.0)
    }
}

/// One labelled row, ready to be written.
struct Line {
    class: usize,
    id: Option<String>,
    shared: Option<Level>,
    /// Without the label or a line end.
    text: Vec<u8>,
}

/// Labelled data, read once so that many studies can be drawn from it.
pub(super) struct Pilot {
    lines: Vec<Line>,
    layout: Layout,
    levels: Vec<usize>,
    pub label: String,
    pub classes: Vec<String>,
    pub remarks: Remarks,
}

enum Layout {
    /// With its header.
    Csv(Vec<u8>),
    /// With the index after the last.
    Libsvm(usize),
}

/// Hides the labels of `data` and draws a study from it.
pub fn simulate(
    data: &Data,
    labeling: &Labeling,
    parts: Parts,
    study: &Study,
) -> Result<Simulated> {
    let pilot = Pilot::read(data, labeling, parts)?;
    pilot.draw(study, false).map_err(|error| data.blame(error))
}

impl Pilot {
    pub(super) fn read(data: &Data, labeling: &Labeling, parts: Parts) -> Result<Self> {
        let find =
            |option, name: Option<&str>| name.map(|name| data.column(option, name)).transpose();
        let (id, shared) = (find("id", parts.id)?, find("shared", parts.shared)?);
        let taken = id.iter().chain(&shared).map(|&at| data.names[at].clone());
        let labels = Labels::new(data, labeling, &Vec::from_iter(taken), MOST_CLASSES)?;
        if labels.values.len() < 2 {
            let column = quoted(&labels.name);
            let message = format!("column {column} has only one label; at least two are needed");
            return Err(data.blame(Error::input("invalid-labels", message)));
        }
        for (one, other, both) in [
            (id, labels.column, "the ids and the labels"),
            (shared, labels.column, "the shared trait and the labels"),
            (shared, id, "the shared trait and the ids"),
        ] {
            if one.is_some() && one == other {
                let message = format!("one column is named for both {both}");
                return Err(Error::input("invalid-option", message));
            }
        }
        let columns: Vec<_> = (0..data.names.len())
            .filter(|&c| Some(c) != labels.column)
            .collect();
        let features: Vec<_> = columns.iter().copied().filter(|&c| Some(c) != id).collect();
        if features.is_empty() {
            let message = "there is no column but the label";
            return Err(data.blame(Error::input("empty-data", message)));
        }
        let spellings = Spellings::found(data, &features)?;

        let lines = data.collect(|row| {
            Ok(labels.of(&row).map(|class| Line {
                class,
                id: id.map(|c| row.cells[c].typed().into_owned()),
                shared: shared.map(|c| Level::of(row.cells[c], spellings.of(c))),
                text: match data.indices() {
                    Some(_) => libsvm_text(&row, &data.names),
                    None => csv_text(columns.iter().map(|&column| match row.cells[column] {
                        cell if Some(column) == id => cell.typed(),
                        cell => feature_text(data, column, cell, spellings.of(column)),
                    })),
                },
            }))
        })?;
        let name = |&column: &usize| match &data.names[column] {
            name if data.has_header && *name == unnamed(column) && Some(column) != id => "",
            name => name,
        };
        let mut remarks = data.remarks(&Scanned::default());
        remarks.notes.extend(labels.skipped_note());
        Ok(Self {
            layout: match data.indices() {
                Some(indices) => Layout::Libsvm(indices.end),
                None => Layout::Csv(csv_text(columns.iter().map(name))),
            },
            levels: numbered(lines.iter().filter_map(|line| line.shared.as_ref())),
            lines,
            label: labels.name,
            classes: labels.values,
            remarks,
        })
    }

    pub(super) fn class_of(&self, row: usize) -> usize {
        self.lines[row].class
    }

    /// The number of rows of each class.
    pub(super) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes.len()];
        self.lines.iter().for_each(|line| sizes[line.class] += 1);
        sizes
    }

    /// A fit counts equal rows as one person. With `as_new_people`, rows that are drawn again stand
    /// for further people, and a last column of noise tells them apart.
    pub(super) fn draw(&self, study: &Study, as_new_people: bool) -> Result<Simulated> {
        let classes: Vec<_> = self.lines.iter().map(|line| line.class).collect();
        let (classes, levels) = (&classes[..], &self.levels[..]);
        let draw = study.draw_from(Population { classes, levels })?;
        let mut times = vec![0; self.lines.len()];
        draw.unlabeled.iter().for_each(|&row| times[row] += 1);
        let copies = times.into_iter().max().unwrap_or(0);
        if self.lines[0].id.is_some() && copies > 1 && !as_new_people {
            let message = "a class has too few rows, so ids would repeat";
            let error =
                Error::input("duplicate-id", message).remedy(Remedy::new("lower {}", "unlabeled"));
            return Err(error.remedy(Remedy::new("leave out {}", "id")));
        }
        let copies = Some(copies).filter(|&copies| as_new_people && copies > 1);

        let pairs = |pairs: &[[usize; 2]]| {
            let name = |position: usize| match &self.lines[draw.unlabeled[position]].id {
                Some(id) if !as_new_people => id.clone(),
                _ => (position + 1).to_string(),
            };
            (!pairs.is_empty()).then(|| match study.form {
                Form::Points => self.table(pairs.as_flattened(), false, copies),
                Form::Rows => {
                    let mut csv = b"first,second\n".to_vec();
                    (pairs.iter()).for_each(|pair| write_row(&mut csv, pair.map(name)));
                    csv
                }
            })
        };
        let tested = [&draw.unlabeled, &draw.test][usize::from(study.test > 0)];
        Ok(Simulated {
            data: self.table(&draw.unlabeled, false, copies),
            similar: pairs(&draw.similar),
            dissimilar: pairs(&draw.dissimilar),
            test: self.table(tested, true, copies),
            libsvm: matches!(self.layout, Layout::Libsvm(_)),
            remarks: self.remarks.clone(),
            label: self.label.clone(),
            classes: self.classes.clone(),
            draw,
        })
    }

    /// With `copies`, a further column counts up to that through each row's copies, from a start that
    /// has nothing to do with its class.
    fn table(&self, rows: &[usize], labelled: bool, copies: Option<usize>) -> Vec<u8> {
        let mut file = Vec::new();
        let mut write = |text: &[u8], copy: Option<String>, label: &str| {
            let (before, mark, after) = match (&self.layout, labelled) {
                (Layout::Csv(_), true) => ("", ",".into(), [b",", &csv_text([label])[..]].concat()),
                (Layout::Csv(_), false) => ("", ",".into(), Vec::new()),
                (Layout::Libsvm(end), true) => (label, format!(" {end}:"), Vec::new()),
                (Layout::Libsvm(end), false) => ("0", format!(" {end}:"), Vec::new()),
            };
            let copy = copy.map_or(String::new(), |copy| mark + &copy);
            file.extend([before.as_bytes(), text, copy.as_bytes(), &after, b"\n"].concat());
        };
        if let Layout::Csv(header) = &self.layout {
            write(header, copies.map(|_| "(copy)".to_owned()), &self.label);
        }
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let mut counts = HashMap::new();
        for &row in rows {
            let copy = copies.map(|copies| {
                let count = counts
                    .entry(row)
                    .or_insert_with(|| rng.random_range(0..copies));
                *count += 1;
                (*count % copies).to_string()
            });
            let line = &self.lines[row];
            write(&line.text, copy, &self.classes[line.class]);
        }
        file
    }
}

/// A cell as a CSV file, which has no codebook, must hold it.
fn feature_text<'a>(
    data: &Data,
    column: usize,
    cell: Cell<'a>,
    spelling: &'a Spelling,
) -> Cow<'a, str> {
    match (data.codebooks.get(&column)).map(|book| (book, spelling.level(cell))) {
        Some((book, None)) if !book.missing.is_empty() => "".into(),
        Some((book, Some(level))) if book.categorical => level,
        _ => with_point(cell, spelling.decimal),
    }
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
    let entry = |column: usize| match row.cells[column] {
        Cell::Number(value)
            if value != 0.0 || indices[column] == "0" || column + 1 == indices.len() =>
        {
            Some(format!(" {}:{}", indices[column], exact(value)))
        }
        _ => None,
    };
    let stored = row.cells.stored().map(|(column, _)| column);
    let mut columns = BTreeSet::from_iter(stored.chain([0, indices.len() - 1]));
    columns.retain(|&column| column < indices.len());
    String::from_iter(columns.into_iter().filter_map(entry)).into_bytes()
}
