//! The first pass over the unlabeled table, which finds what each column holds.

use super::roles::Roles;
use super::sink::Sink;
use crate::cell::spelling::Value;
use crate::columns::profile::Profile;
use crate::columns::spellings::Spellings;
use crate::columns::typing::needs_recount;
use crate::error::Place;
use crate::source::{Block, Data, Row, Scanned};
use crate::words::quoted;
use crate::{Error, Result};

pub(super) struct Reader<'a> {
    pub data: &'a Data<'a>,
    pub roles: &'a Roles,
    pub weights: Option<&'a [f64]>,
    pub spellings: Spellings,
}

/// What the first pass finds in one block.
struct Part {
    profiles: Vec<Profile>,
    /// The features, if they are wanted and every cell was a number.
    numbers: Option<Vec<f64>>,
    weights: Vec<f64>,
}

/// What it finds in the whole table.
pub(super) struct Findings {
    pub profiles: Vec<Profile>,
    pub scanned: Scanned,
}

impl Reader<'_> {
    /// Checks weights that were given as values.
    pub(super) fn check_weights(&self, rows: usize) -> Result<()> {
        let Some(weights) = self.weights else {
            return Ok(());
        };
        if weights.len() != rows {
            let message = format!("there are {} weights for {rows} rows", weights.len());
            return Err(Error::input("dimension-mismatch", message));
        }
        match weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
            Some(at) => {
                let message = format!("the weight is {}; give a number, 0 or more", weights[at]);
                Err(Error::input("invalid-weight", message).at(Place::Position(at)))
            }
            None => Ok(()),
        }
    }

    pub(super) fn weight(&self, row: &Row) -> Result<Option<f64>> {
        let Some(column) = self.roles.weight else {
            return Ok(self.weights.and_then(|all| all.get(row.index)).copied());
        };
        match self.spellings.of(column).value(row.cells[column]) {
            Value::Number(weight) if weight >= 0.0 => Ok(Some(weight)),
            _ => {
                let (name, text) = (&self.data.names[column], row.cells[column].text());
                let (name, text) = (quoted(name), quoted(&text));
                let message =
                    format!("the weight in column {name} is {text}; give a number, 0 or more");
                Err(Error::input("invalid-weight", message))
            }
        }
    }

    /// Profiles these columns. Their numbers go to the sink, until a cell that is none ends it.
    pub(super) fn profile(
        &self,
        columns: &[(usize, bool)],
        sink: &mut Option<Sink>,
    ) -> Result<Findings> {
        let keeps = sink.is_some();
        let mut profiles = vec![Profile::default(); columns.len()];

        let work = |block: &Block| self.profile_block(block, columns, keeps);
        let scanned = self.data.scan(work, |part| {
            (profiles.iter_mut().zip(part.profiles)).for_each(|(all, more)| all.merge(more));

            match (&mut *sink, part.numbers) {
                (Some(sink), Some(numbers)) => sink.push_unlabeled(&numbers, &part.weights)?,
                _ => *sink = None,
            }
            Ok(())
        })?;
        self.data.require_rows(&scanned)?;
        Ok(Findings { profiles, scanned })
    }

    /// [`profile_block`](Self::profile_block) for a block of nothing but plain numbers.
    fn profile_plain_block(
        &self,
        block: &Block,
        columns: &[(usize, bool)],
        keeps: bool,
    ) -> Option<Part> {
        let weighted = self.weights.is_some() || self.roles.weight.is_some();
        if weighted
            || columns
                .iter()
                .any(|&(column, categorical)| categorical || !self.spellings.of(column).is_plain())
        {
            return None;
        }
        let mut profiles = vec![Profile::default(); columns.len()];
        let mut numbers = Vec::with_capacity(if keeps {
            block.len() * columns.len()
        } else {
            0
        });
        block.for_each_plain_row(|row| {
            let values = columns.iter().map(|&(column, _)| row[column]);
            profiles
                .iter_mut()
                .zip(values.clone())
                .for_each(|(profile, x)| profile.numbers.add(x));
            if keeps {
                numbers.extend(values);
            }
        })?;
        Some(Part {
            profiles,
            numbers: Some(numbers),
            weights: Vec::new(),
        })
    }

    fn profile_block(&self, block: &Block, columns: &[(usize, bool)], keeps: bool) -> Result<Part> {
        if let Some(part) = self.profile_plain_block(block, columns, keeps) {
            return Ok(part);
        }
        let cells = if keeps {
            block.len() * columns.len()
        } else {
            0
        };
        let mut profiles = vec![Profile::default(); columns.len()];
        let (mut numbers, mut weights) = (Vec::with_capacity(cells), Vec::new());

        block.for_each_row(|row| {
            for (&(column, categorical), profile) in columns.iter().zip(&mut profiles) {
                let (cell, name) = (row.cells[column], &self.data.names[column]);
                if categorical {
                    profile.add_level(cell, self.spellings.of(column));
                } else if let Some(x) =
                    profile.add(cell, self.spellings.of(column), name, row.place)
                    && keeps
                {
                    numbers.push(x);
                }
            }
            weights.extend(self.weight(&row)?);

            Ok(())
        })?;
        let numbers = (numbers.len() == cells).then_some(numbers);
        Ok(Part {
            profiles,
            numbers,
            weights,
        })
    }

    /// Profiles again, as categories, the columns that hold more words than numbers.
    pub(super) fn recount(&self, profiles: &mut [Profile]) -> Result<()> {
        let mixed = profiles.iter_mut().zip(&self.roles.features);
        let mixed = mixed.filter(|(profile, _)| needs_recount(profile));
        let (mixed, columns): (Vec<_>, Vec<_>) = mixed.map(|(p, &(c, _))| (p, (c, true))).unzip();
        if !columns.is_empty() {
            let recounted = self.profile(&columns, &mut None)?.profiles;
            mixed
                .into_iter()
                .zip(recounted)
                .for_each(|(old, new)| *old = new);
        }
        Ok(())
    }
}
