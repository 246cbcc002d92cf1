//! Pairs that name rows: reading them, finding their rows, and checking them.

use std::collections::HashMap;

use super::ids::{Directory, RowName, check_range};
use crate::cell::canonical;
use crate::error::Place;
use crate::source::{Data, unnamed};
use crate::words::{counted, quoted};
use crate::{Error, Remarks, Remedy, Result};

/// Pairs, in any of the forms that they come in.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum PairSet<'a> {
    /// A table of two ids a row, with or without a header; see [`RowName::Id`].
    Listed(&'a Data<'a>),
    /// Ids; see [`RowName::Id`].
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

/// Pairs of named rows, each with its place in their source.
pub(super) struct Named {
    source: String,
    pairs: Vec<([RowName; 2], Place)>,
    /// Whether the first pair is the first line of a file, and so may be a header.
    from_table: bool,
    /// Filled by [`resolve`](Self::resolve).
    pub rows: Vec<[usize; 2]>,
    pub remarks: Remarks,
}

impl Named {
    /// `what` stands in errors for a source that is no file.
    pub(super) fn read(set: Option<PairSet>, what: &str) -> Result<Self> {
        let mut named = Self {
            source: what.to_owned(),
            pairs: Vec::new(),
            from_table: false,
            rows: Vec::new(),
            remarks: Remarks::default(),
        };
        let places = (0..).map(Place::Position);
        match set {
            Some(PairSet::Listed(table)) => named.read_table(table)?,
            Some(PairSet::Ids(pairs)) => {
                let names =
                    |pair: &[String; 2]| pair.each_ref().map(|id| RowName::Id(canonical(id)));
                named.pairs = pairs.iter().map(names).zip(places).collect();
            }
            Some(PairSet::Positions(pairs)) => {
                let names = pairs.iter().map(|pair| pair.map(RowName::Position));
                named.pairs = names.zip(places).collect();
            }
            Some(PairSet::Points(_)) | None => {}
        }
        Ok(named)
    }

    fn read_table(&mut self, table: &Data) -> Result<()> {
        if let Some(file) = &table.file {
            (self.source, self.from_table) = (file.clone(), true);
        }
        let refuse = |message: String| Error::input("invalid-pairs", message);
        let width = table.names.len();
        // R and pandas write their own row numbers first, under no name.
        let first = usize::from(width == 3 && table.has_header && table.names[0] == unnamed(0));
        let wrong_width = || {
            let width = counted(width, "column");
            let advice =
                "keep only the two columns of ids or, if its rows are points, give it to {}";
            let message = format!("a file of pairs has two ids a line, but this has {width}");
            table.blame(refuse(message).remedy(Remedy::new(advice, "similar")))
        };
        if width < 2 || table.indices().is_some() {
            return Err(wrong_width());
        }
        let rows = table.with_header_as_row().collect(|row| {
            let ids = [first, first + 1].map(|column| row.cells[column].text().into_owned());
            if ids.iter().any(String::is_empty) {
                return Err(refuse(
                    "the pair lacks an id; complete it or remove it".into(),
                ));
            }
            let rest = row.cells[first + 2..].iter().map(|c| c.text().into_owned());
            Ok(Some((
                ids.map(RowName::Id),
                row.place,
                rest.collect::<Vec<_>>(),
            )))
        })?;
        // A further column that varies might say which pairs are similar, so it cannot be ignored.
        let body = &rows[rows.len().min(1)..];
        if width > first + 2 && (body.len() < 2 || body.iter().any(|row| row.2 != body[0].2)) {
            return Err(wrong_width());
        }
        self.pairs = rows
            .into_iter()
            .map(|(ids, place, _)| (ids, place))
            .collect();
        if width > first + 2 {
            (self.remarks.notes).push("used only the first two columns".to_owned());
        }
        Ok(())
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &RowName> {
        self.pairs.iter().flat_map(|(names, _)| names)
    }

    fn blame(&self, error: Error, place: Place) -> Error {
        error.at(place).in_file(&self.source)
    }

    /// Drops a header, and finds the rows.
    pub(super) fn resolve(&mut self, directory: &Directory) -> Result<()> {
        if self.from_table {
            let names_a_row = |name| directory.could_name_a_row(name);
            if (self.pairs.first()).is_some_and(|(names, _)| !names.iter().any(names_a_row)) {
                self.pairs.remove(0);
            }
            if self.pairs.is_empty() {
                let error = Error::input("empty-data", "there are no pairs; give two ids a line");
                return Err(error.in_file(&self.source));
            }
        }
        let find = |([a, b], place): &([RowName; 2], Place)| {
            let row = |name| directory.row(name).map_err(|e| self.blame(e, *place));
            Ok([row(a)?, row(b)?])
        };
        self.rows = self.pairs.iter().map(find).collect::<Result<_>>()?;
        Ok(())
    }

    pub(super) fn check_range(&self, rows: usize) -> Result<()> {
        for ((names, place), pair) in self.pairs.iter().zip(&self.rows) {
            for (name, &row) in names.iter().zip(pair) {
                check_range(name, row, rows).map_err(|error| self.blame(error, *place))?;
            }
        }
        Ok(())
    }

    /// Refuses one of these dissimilar pairs that is also among the similar ones.
    pub(super) fn check_against(&self, similar: &Self) -> Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let key = |&[a, b]: &[usize; 2]| [a.min(b), a.max(b)];
        let places = similar.pairs.iter().map(|(_, place)| place);
        let places: HashMap<_, _> = similar.rows.iter().map(key).zip(places).rev().collect();
        for (pair, (names, place)) in self.rows.iter().zip(&self.pairs) {
            if let Some(other) = places.get(&key(pair)) {
                let [a, b] = names.each_ref().map(|name| match name {
                    RowName::Id(id) => quoted(id),
                    RowName::Position(position) => position.to_string(),
                });
                let message = format!(
                    "{a} and {b} are dissimilar here, but similar in {}, {other}; remove one",
                    similar.source
                );
                return Err(self.blame(Error::input("contradictory-pair", message), *place));
            }
        }
        Ok(())
    }
}
