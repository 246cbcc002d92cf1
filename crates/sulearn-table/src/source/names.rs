//! Finding columns by their names.

use std::collections::HashSet;

use super::Data;
use crate::cell::{canonical, loose_level, loose_name};
use crate::words::{listed, quoted};
use crate::{Error, Remedy, Result};

impl Data<'_> {
    /// Refuses a header that uses a name twice among the columns that `matters` picks.
    pub(crate) fn require_distinct_names(&self, matters: impl Fn(usize) -> bool) -> Result<()> {
        let mut seen = HashSet::new();
        let mut names = self.names.iter().enumerate();
        match names.find(|(column, name)| !seen.insert(*name) && matters(*column)) {
            Some((_, name)) => {
                let message = format!("two columns are named {}; rename one", quoted(name));
                Err(self.blame(Error::input("duplicate-column", message)))
            }
            None => Ok(()),
        }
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
            let mut columns = std::collections::HashMap::new();
            for column in (0..taken.len()).filter(|&column| !taken[column]) {
                let entry = columns.entry(key(&self.names[column]));
                entry.and_modify(|one| *one = None).or_insert(Some(column));
            }
            for (name, found) in names.iter().zip(&mut found).filter(|(_, f)| f.is_none()) {
                *found = columns.remove(&key(name)).flatten();
                if let Some(column) = *found {
                    taken[column] = true;
                }
            }
        }
        found
    }

    /// The column that an option names, or numbers from 1.
    pub(crate) fn column(&self, option: &'static str, name: &str) -> Result<usize> {
        let numbered = || name.trim().parse::<usize>().ok()?.checked_sub(1);
        let numbered = || numbered().filter(|&column| column < self.names.len());
        self.require_distinct_names(|column| self.names[column] == canonical(name))?;
        self.find(name).or_else(numbered).ok_or_else(|| {
            let names = listed(self.names.iter().map(|name| quoted(name)));
            let name = quoted(name);
            let message = format!("there is no column {name}, only {names}");
            let remedy = Remedy::new("correct {}", option);
            self.blame(Error::input("unknown-column", message).remedy(remedy))
        })
    }
}
