//! Finding columns by their names.

use itertools::Itertools;

use super::Data;
use crate::cell::{canonical, loose_level, loose_name, unambiguous};
use crate::words::{listed, quoted, quoted_list};
use crate::{Error, Remedy, Result};

/// Ends each name that is repeated with its column's number, and returns the groups.
pub(super) fn tell_apart(names: &mut [String]) -> Vec<(String, Vec<usize>)> {
    let groups = names.iter().cloned().zip(0..).into_group_map().into_iter();
    let groups = Vec::from_iter(groups.filter(|(_, columns)| columns.len() > 1).sorted());
    for &column in groups.iter().flat_map(|(_, columns)| columns) {
        names[column] += &format!(" #{}", column + 1);
    }
    groups
}

impl Data<'_> {
    /// The name of a column, as messages show it.
    pub(crate) fn quoted(&self, column: usize) -> String {
        quoted(&self.names[column])
    }

    /// Refuses a repeated name, if `matters` says so of it and its columns.
    pub(crate) fn require_distinct(&self, matters: impl Fn(&str, &[usize]) -> bool) -> Result<()> {
        let mut repeated = self.repeated.iter();
        let Some((name, columns)) = repeated.find(|(name, columns)| matters(name, columns)) else {
            return Ok(());
        };
        let numbers = listed(columns.iter().map(|column| (column + 1).to_string()));
        let message = format!(
            "columns {numbers} are all named {}; rename them, or give them to options by those numbers",
            quoted(name)
        );
        Err(self.blame(Error::input("duplicate-column", message)))
    }

    /// The spellings of a missing value that the options give, each with its column if it is for one
    /// alone. It is if a column's name or number and `=` come before it.
    pub(crate) fn declared_missing(&self) -> impl Iterator<Item = (Option<usize>, String)> {
        self.options.missing.iter().map(|text| {
            let split = |(at, _)| Some((self.column("missing", &text[..at]).ok()?, at + 1));
            let (column, start) = text.match_indices('=').find_map(split).unzip();
            (column, text[start.unwrap_or(0)..].to_owned())
        })
    }

    /// For each column, whether it is to be used as it stands. `all` names every one.
    pub(crate) fn as_is(&self) -> Vec<bool> {
        let names = &self.options.as_is;
        let is_all = names.iter().any(|name| name == "all") && self.find("all").is_none();
        let mut marks = vec![is_all; self.names.len()];
        let columns = names.chunks(1).flat_map(|name| self.columns("as_is", name));
        columns.flatten().for_each(|column| marks[column] = true);
        marks
    }

    /// The columns that an option names. Commas join several, unless a column is called just that.
    pub(crate) fn columns(&self, option: &'static str, names: &[String]) -> Result<Vec<usize>> {
        let several = names.iter().flat_map(|name| match self.find(name) {
            Some(_) => vec![&name[..]],
            None => name.split(',').collect(),
        });
        several.map(|name| self.column(option, name)).collect()
    }

    /// The column with this name, in any case and with any marks between its words.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.find_all(&[canonical(name)])[0]
    }

    /// [`find`](Self::find) for many canonical names. No column is given out twice.
    pub(crate) fn find_all(&self, names: &[String]) -> Vec<Option<usize>> {
        let mut found = vec![None; names.len()];
        let mut taken = vec![false; self.names.len()];
        for key in [str::to_owned, loose_level, loose_name] {
            if found.iter().all(Option::is_some) {
                break;
            }
            let free = (0..taken.len()).filter(|&column| !taken[column]);
            let mut columns = unambiguous(free.map(|column| (key(&self.names[column]), column)));
            for (name, found) in names.iter().zip(&mut found).filter(|(_, f)| f.is_none()) {
                *found = columns.remove(&key(name)).flatten();
                found.iter().for_each(|&column| taken[column] = true);
            }
        }
        found
    }

    /// The column that has this number, from 1.
    fn numbered(&self, number: &str) -> Option<usize> {
        let position = number.trim().parse::<u32>().ok()?.checked_sub(1)?;
        match self.positions() {
            Some(_) if self.is_libsvm() => None,
            Some(filled) => filled.binary_search(&position).ok(),
            None => Some(position as usize).filter(|&column| column < self.names.len()),
        }
    }

    /// The only column that has this label.
    fn labelled(&self, label: &str) -> Option<usize> {
        let books = self.codebooks.iter().filter(|_| !label.is_empty());
        let books = books.filter(|(_, book)| book.label == label);
        books.exactly_one().ok().map(|(column, _)| *column)
    }

    /// The column that an option names, numbers from 1, or gives the label of.
    pub(crate) fn column(&self, option: &'static str, name: &str) -> Result<usize> {
        self.require_distinct(|repeated, _| repeated == canonical(name))?;
        let found = self.find(name).or_else(|| self.numbered(name));
        (found.or_else(|| self.labelled(&canonical(name)))).ok_or_else(|| {
            let names = quoted_list(&self.names);
            let message = format!("there is no column {}, only {names}", quoted(name));
            let remedy = Remedy::new("correct {}", option);
            self.blame(Error::input("unknown-column", message).remedy(remedy))
        })
    }
}
