//! Pairs that name rows: reading them, finding their rows, and checking them.

use std::collections::HashMap;

use itertools::Itertools;

use super::Given;
use super::ids::{Directory, UnknownIds, past_the_end};
use super::list::{Lines, List, wrong_width};
use crate::cell::{Cell, Spelling, Value, canonical, parse_any};
use crate::columns::Spellings;
use crate::error::Place;
use crate::words::{counted, quoted};
use crate::{Data, Error, Remarks, Result};

const SKIP_THEM: &str = "give {unknown_ids=skip} to pass over those pairs";
/// How many lines are looked up between two chances to cancel.
const POLLED_LINES: usize = 1 << 16;

/// Pairs, in any of the forms that they come in.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum PairSet<'a> {
    /// A table of two ids a row, or of an ego and several alters, with or without a header; see
    /// [`RowName::Id`](crate::RowName::Id).
    Listed(&'a Data<'a>),
    /// Ids; see [`RowName::Id`](crate::RowName::Id). A pair with an empty one is passed over.
    Ids(&'a [[String; 2]]),
    /// Positions of rows, from 0.
    Positions(&'a [[usize; 2]]),
    /// Points with the data's columns: the first two are a pair, then the next two, and so on.
    Points(&'a Data<'a>),
}

impl<'a> PairSet<'a> {
    pub(crate) fn points(self) -> Option<&'a Data<'a>> {
        match self {
            Self::Points(data) => Some(data),
            _ => None,
        }
    }
}

/// A pair's weight, or NaN if it is missing.
fn weight(text: &str) -> Result<f64> {
    let gap = || Spelling::default().is_missing(text).then_some(f64::NAN);
    (parse_any(text).filter(|x| x.is_finite()).or_else(gap)).ok_or_else(|| {
        let message = format!("the pair's weight is {}; give a number", quoted(text));
        Error::input("invalid-weight", message)
    })
}

/// Where the ids of pairs stand.
#[derive(Default)]
enum Origin<'a> {
    /// There are none, or the pairs are positions.
    #[default]
    Positions,
    Ids,
    List(Box<Data<'a>>),
    /// In the table itself, so that each line's ego is the row of its number.
    Columns(&'a Data<'a>),
}

/// The pairs of one source.
#[derive(Default)]
pub(super) struct Named<'a> {
    origin: Origin<'a>,
    /// What errors call a source that is no file.
    what: &'static str,
    /// Emptied by [`resolve`](Self::resolve), which fills the rest.
    pub lines: Lines,
    pub rows: Vec<[usize; 2]>,
    /// One for each of `rows`, or none.
    pub weights: Vec<f64>,
    places: Vec<Place>,
    pub remarks: Remarks,
    /// The number of partners who were nobody, and of pairs with somebody who is not in the table.
    pub gaps: usize,
    dropped: usize,
}

impl<'a> Named<'a> {
    /// `sheet` is the option that chooses the sheet of these pairs.
    pub(super) fn read(
        set: Option<PairSet<'a>>,
        what: &'static str,
        sheet: &'static str,
    ) -> Result<Self> {
        let mut named = Self {
            what,
            ..Self::default()
        };
        match set {
            Some(PairSet::Listed(table)) if table.is_libsvm() => {
                return Err(table.blame(wrong_width(table.names.len())));
            }
            Some(PairSet::Listed(table)) => {
                let list = table.as_list(sheet);
                named.lines = Lines::read(&list, |row, lines| {
                    lines.push(row.cells().map(Cell::text), row.place)
                })?;
                named.remarks = list.remarks_on_source();
                named.origin = Origin::List(Box::new(list));
            }
            Some(PairSet::Ids(pairs)) => {
                for (at, pair) in pairs.iter().enumerate() {
                    (named.lines).push(pair.iter().map(|id| canonical(id)), Place::Position(at));
                }
                named.origin = Origin::Ids;
            }
            Some(PairSet::Positions(pairs)) => {
                named.rows = pairs.to_vec();
                named.places = (0..pairs.len()).map(Place::Position).collect();
            }
            Some(PairSet::Points(_)) | None => {}
        }
        Ok(named)
    }

    /// Each row of `data` with those that it names in these columns.
    pub(super) fn from_columns(data: &'a Data<'a>, columns: &[usize]) -> Result<Self> {
        if columns.is_empty() {
            return Ok(Self::default());
        }
        // A code declared for one of these columns means nobody, even if it is also an id.
        let declared = Spellings::declared(data);
        let codes = |&at: &usize| (at, Spelling::with_missing(&declared.missing_only_in(at)));
        let columns: Vec<_> = columns.iter().map(codes).collect();
        let lines = Lines::read(data, |row, lines| {
            let id = |(at, spelling): &(usize, Spelling)| match spelling.value(row.cell(*at)) {
                Value::Missing => "".into(),
                _ => row.cell(*at).text(),
            };
            lines.push(columns.iter().map(id), row.place);
        })?;
        Ok(Self {
            origin: Origin::Columns(data),
            what: "the columns of partners",
            lines,
            ..Self::default()
        })
    }

    /// Whether its rows were given as numbers from 1 or as ids, rather than as positions.
    pub(super) fn is_written(&self) -> bool {
        !matches!(self.origin, Origin::Positions)
    }

    pub(super) fn blame(&self, error: Error) -> Error {
        match &self.origin {
            Origin::List(table) => table.blame(error),
            Origin::Columns(table) => table.blame(error),
            Origin::Positions | Origin::Ids => error,
        }
        .in_file(self.what)
    }

    /// Finds the rows. `weights` are one for each pair.
    pub(super) fn resolve(
        &mut self,
        directory: &Directory,
        given: &Given,
        weights: Option<&[f64]>,
    ) -> Result<()> {
        let lines = std::mem::take(&mut self.lines);
        let mut list = List::new(&lines, directory);
        if let Origin::List(table) = &self.origin {
            list.find_lines(table.body.map(|body| body.first_line));
            list.find_columns(given.pair_weight)?;
        }
        let count = list.lines.len() + self.rows.len();
        if let Some(all) = weights
            && (all.len() != count || all.iter().any(|weight| weight.is_infinite()))
        {
            let finding = format!("there are {} weights for {count} pairs", all.len());
            let message = finding + "; give each a finite number";
            return Err(Error::input("invalid-weight", message));
        } else if !self.is_written() {
            self.weights = weights.unwrap_or_default().to_vec();
            return Ok(());
        }
        let strangers = self.find_rows(&list, directory, weights)?;
        let ids = counted(strangers.iter().unique_by(|(id, _)| id).count(), "id");
        let pairs = counted(self.dropped, "pair");
        // A row 0 is a sign that all the others are off by one.
        let is_fatal = |id| given.unknown_ids == UnknownIds::Error || directory.is_misnumbered(id);
        if let Some(&(id, place)) = strangers.iter().find(|(id, _)| is_fatal(id)) {
            let error = directory.unknown(id).at(place);
            let lacks = format!("in all, the table lacks {ids}, in {pairs}");
            return Err(match directory.is_misnumbered(id) {
                true => error,
                false => error.adding(&lacks).remedy(SKIP_THEM),
            });
        } else if self.rows.is_empty() && count > 0 {
            let message = "no pair names two rows of the table; check the ids";
            return Err(Error::input("empty-data", message));
        }
        self.remarks.include("", list.remarks);
        if self.gaps > 0 {
            let gaps = counted(self.gaps, "blank or missing partner");
            self.remarks.note(format!("passed over {gaps}"));
        }
        if self.dropped > 0 {
            let note = format!("passed over {pairs} with {ids} that the table lacks");
            self.remarks.note(note);
        }
        Ok(())
    }

    /// Pairs each line's ego with its alters. Returns the ids that the table lacks.
    fn find_rows<'l>(
        &mut self,
        list: &List<'l>,
        directory: &Directory,
        weights: Option<&[f64]>,
    ) -> Result<Vec<(&'l str, Place)>> {
        let mut strangers = Vec::new();
        for (at, line) in list.lines.iter().enumerate() {
            if at % POLLED_LINES == POLLED_LINES - 1 {
                directory.poll(at, list.lines.len())?;
            }
            let weight = match list.weight {
                Some(column) => Some(weight(line.cell(column)).map_err(|e| e.at(line.place))?),
                None => weights.map(|weights| weights[at]),
            };
            // Nobody is `Ok(None)`, and a stranger is an error.
            let mut find = |id| match directory.get(id) {
                None if !directory.is_nobody(id) => {
                    strangers.push((id, line.place));
                    Err(())
                }
                row => Ok(row),
            };
            // In a list of two ids a line, one that ends after its ego has a blank partner.
            let least = 2 * usize::from(list.columns.len() == 2);
            let ids = line.cells().pad_using(least, |_| "");
            let mut ids = ids.take(list.columns.end).skip(list.columns.start);
            let ego = match self.origin {
                Origin::Columns(_) => Ok(Some(at)),
                _ => find(ids.next().unwrap_or("")),
            };
            for id in ids {
                match (ego, find(id)) {
                    (Ok(Some(ego)), Ok(Some(alter))) => {
                        self.rows.push([ego, alter]);
                        self.weights.extend(weight);
                        self.places.push(line.place);
                    }
                    (Ok(None), _) | (_, Ok(None)) => self.gaps += 1,
                    _ => self.dropped += 1,
                }
            }
        }
        Ok(strangers)
    }

    pub(super) fn check_range(&self, rows: usize) -> Result<()> {
        let pairs = self.rows.iter().zip(&self.places);
        let mut outside = pairs.filter(|(pair, _)| pair[0].max(pair[1]) >= rows);
        let Some((&[a, b], &place)) = outside.next() else {
            return Ok(());
        };
        let mut error = past_the_end(if a >= rows { a } else { b }, rows, self.is_written());
        if self.is_written() {
            let pairs = counted(outside.count() + 1, "pair");
            error = (error.adding(&format!("in all, this is so in {pairs}"))).remedy(SKIP_THEM);
        }
        Err(self.blame(error.at(place)))
    }

    /// Refuses one of these dissimilar pairs that is also among the similar ones.
    pub(super) fn check_against(&self, similar: &Self, directory: &Directory) -> Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let key = |&[a, b]: &[usize; 2]| [a.min(b), a.max(b)];
        let places = similar.rows.iter().map(key).zip(&similar.places);
        let places: HashMap<_, _> = places.rev().collect();
        for (pair, place) in self.rows.iter().zip(&self.places) {
            if let Some(other) = places.get(&key(pair)) {
                let id = |row| directory.id(row).filter(|_| self.is_written());
                let [a, b] = pair.map(|row| id(row).map_or(row.to_string(), |id| quoted(&id)));
                let message = format!(
                    "{a} and {b} are dissimilar here, but similar at {other} of {}; remove one",
                    similar.what
                );
                return Err(self.blame(Error::input("contradictory-pair", message).at(*place)));
            }
        }
        Ok(())
    }
}
