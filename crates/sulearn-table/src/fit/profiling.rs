//! The first pass over the unlabeled table, which finds what each column holds.

use super::roles::Roles;
use super::sink::Sink;
use crate::cell::spelling::Value;
use crate::columns::profile::Profile;
use crate::columns::spellings::Spellings;
use crate::columns::typing::needs_recount;
use crate::columns::walk::{BySlot, Walk, reads_zero};
use crate::error::Place;
use crate::features::Features;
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
    profiles: BySlot<Profile>,
    /// The rows' [drafts](crate::columns::draft), if they are wanted.
    drafts: Features,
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

    fn given_weight(&self, row: usize) -> Option<f64> {
        self.weights?.get(row).copied()
    }

    pub(super) fn weight(&self, row: &Row) -> Result<Option<f64>> {
        let Some(column) = self.roles.weight else {
            return Ok(self.given_weight(row.index));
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

    /// Profiles these columns. Their drafts go to the sink, which ends if it would stream any but numbers.
    pub(super) fn profile(
        &self,
        columns: &[(usize, bool)],
        sink: &mut Option<Sink>,
    ) -> Result<Findings> {
        let sources = columns.iter().map(|&(column, _)| Some(column)).collect();
        let needs_zeros =
            |slot: usize, column| columns[slot].1 || !reads_zero(self.spellings.of(column));
        let walk = Walk::new(self.data, sources, needs_zeros);
        let (keeps, plain) = (
            sink.is_some() || walk.is_sparse(),
            self.plain_columns(columns),
        );
        let (mut profiles, mut is_plain) = (vec![Profile::default(); columns.len()], true);

        let work =
            |block: &Block| {
                let empty =
                    || Part {
                        profiles: walk.by_slot(),
                        drafts: Features::new(columns.len(), walk.is_sparse())
                            .with_room(if keeps { block.len() } else { 0 }),
                        weights: Vec::new(),
                    };
                let quickly = (plain.as_ref()).and_then(|wanted| {
                    self.profile_plain_block(block, wanted, columns, keeps, empty())
                });
                quickly.map_or_else(
                    || self.profile_block(block, &walk, columns, keeps, empty()),
                    Ok,
                )
            };
        let scanned = self.data.scan(work, |mut part| {
            for (slot, more) in part.profiles.into_entries() {
                is_plain &= more.missing + more.na + more.words == 0;
                profiles[slot].merge(more);
            }
            if walk.is_sparse() {
                // A block would spend more on a profile for each of its columns than on its cells.
                part.drafts.for_each_stored(|slot, value| {
                    if !value.is_nan() {
                        profiles[slot].numbers.add(*value);
                    }
                });
            }
            sink.take_if(|sink| !is_plain && sink.would_stream(part.drafts.len()));
            (sink.as_mut()).map_or(Ok(()), |sink| {
                sink.push_unlabeled(part.drafts, part.weights)
            })
        })?;
        self.data.require_rows(&scanned)?;
        if walk.is_sparse() {
            (profiles.iter_mut()).for_each(|profile| profile.add_zeros(scanned.rows));
        }
        Ok(Findings { profiles, scanned })
    }

    /// Marks the columns that the short way must parse, if they may all be plain numbers.
    fn plain_columns(&self, columns: &[(usize, bool)]) -> Option<Vec<bool>> {
        let mut wanted = vec![false; self.data.names.len()];
        let weight = self.roles.weight.map(|column| (column, false));
        for &(column, categorical) in columns.iter().chain(&weight) {
            wanted[column] = true;
            (!categorical && self.spellings.of(column).is_plain()).then_some(())?;
        }
        self.data.separator().and(Some(wanted))
    }

    /// [`profile_block`](Self::profile_block) for a block whose features are nothing but plain numbers.
    fn profile_plain_block(
        &self,
        block: &Block,
        wanted: &[bool],
        columns: &[(usize, bool)],
        keeps: bool,
        mut part: Part,
    ) -> Option<Part> {
        block.for_each_plain_row(wanted, |index, row| {
            let values = columns.iter().map(|&(column, _)| row[column]);
            (part.profiles.all().iter_mut().zip(values.clone()))
                .for_each(|(profile, x)| profile.numbers.add(x));
            if keeps {
                part.drafts.push_dense_row(values);
            }
            part.weights.extend(match self.roles.weight {
                Some(column) => Some(Some(row[column]).filter(|&weight| weight >= 0.0)?),
                None => self.given_weight(index),
            });
            Some(())
        })?;
        Some(part)
    }

    fn profile_block(
        &self,
        block: &Block,
        walk: &Walk,
        columns: &[(usize, bool)],
        keeps: bool,
        mut part: Part,
    ) -> Result<Part> {
        block.for_each_row(|row| {
            walk.visit(&row, |slot, cell| {
                let (column, categorical) = columns[slot];
                let spelling = self.spellings.of(column);
                let draft = if categorical {
                    part.profiles.at(slot).add_level(cell, spelling)
                } else if walk.is_sparse()
                    && let Value::Number(value) = spelling.value(cell)
                {
                    value
                } else {
                    (part.profiles.at(slot)).add(
                        cell,
                        spelling,
                        &self.data.names[column],
                        row.place,
                    )
                };
                if keeps {
                    part.drafts.push(slot, draft);
                }
                Ok(())
            })?;
            if keeps {
                part.drafts.end_row();
            }
            part.weights.extend(self.weight(&row)?);
            Ok(())
        })?;
        Ok(part)
    }

    /// Profiles again, as categories, the columns that hold more words than numbers. Tells whether any did.
    pub(super) fn recount(&self, profiles: &mut [Profile]) -> Result<bool> {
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
        Ok(!columns.is_empty())
    }
}
