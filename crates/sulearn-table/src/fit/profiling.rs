//! The first pass over the unlabeled table, which finds what each column holds.

use super::roles::Roles;
use super::sink::Sink;
use crate::cell::Cell;
use crate::cell::number::Decimal;
use crate::cell::spelling::Value;
use crate::columns::profile::Profile;
use crate::columns::repeats::Repeats;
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
        let keeps = sink.is_some() || walk.is_sparse();
        let pass = Pass::new(self, columns, &walk, keeps);
        let (mut profiles, mut is_plain) = (vec![Profile::default(); columns.len()], true);

        let scanned = self.data.scan(
            |block| pass.profile(block),
            |mut part| {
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
            },
        )?;
        self.data.require_rows(&scanned)?;
        if walk.is_sparse() {
            (profiles.iter_mut()).for_each(|profile| profile.add_zeros(scanned.rows));
        }
        Ok(Findings { profiles, scanned })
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

/// What the blocks of one pass share.
struct Pass<'a> {
    reader: &'a Reader<'a>,
    /// Each slot's column, and whether that is known to hold categories.
    columns: &'a [(usize, bool)],
    walk: &'a Walk,
    keeps: bool,
    /// The columns of the table whose numbers may be parsed as they are cut.
    numeric: Vec<bool>,
    /// The slots in which every finite number is just that number.
    plain: Vec<bool>,
}

impl<'a> Pass<'a> {
    fn new(
        reader: &'a Reader<'a>,
        columns: &'a [(usize, bool)],
        walk: &'a Walk,
        keeps: bool,
    ) -> Self {
        let (mut numeric, mut plain) = (vec![false; reader.data.names.len()], Vec::new());
        for &(column, categorical) in columns {
            let spelling = reader.spellings.of(column);
            numeric[column] = !categorical && spelling.decimal == Decimal::Point;
            plain.push(!categorical && spelling.is_plain());
        }
        Self {
            reader,
            columns,
            walk,
            keeps,
            numeric,
            plain,
        }
    }

    fn profile(&self, block: &Block) -> Result<Part> {
        let (walk, room) = (self.walk, if self.keeps { block.len() } else { 1 });
        let (mut profiles, mut weights) = (walk.by_slot(), Vec::new());
        let mut drafts = Features::new(self.columns.len(), walk.is_sparse()).with_room(room);
        let (mut repeats, mut last) = (Repeats::default(), Place::Position(0));
        block.for_each_parsed_row(usize::MAX, &self.numeric, |row| {
            if walk.is_sparse() {
                walk.visit(&row, |slot, cell| {
                    let draft = self.sparse_number(slot, cell);
                    drafts.push(
                        slot,
                        draft.unwrap_or_else(|| {
                            self.add(profiles.at(slot), slot, cell, 1, row.place)
                        }),
                    );
                    Ok(())
                })?;
                drafts.end_row();
            } else {
                if !self.keeps {
                    drafts.clear();
                }
                let slots = self.columns.iter().zip(&self.plain).zip(profiles.all());
                drafts.push_dense_row(slots.enumerate().map(
                    |(slot, ((&(column, _), &is_plain), profile))| {
                        match row.cells[column] {
                            Cell::Number(value) if is_plain && value.is_finite() => {
                                profile.numbers.add(value);
                                value
                            }
                            cell @ Cell::Text(text) => repeats
                                .draft(slot, text, || self.add(profile, slot, cell, 1, row.place)),
                            cell => self.add(profile, slot, cell, 1, row.place),
                        }
                    },
                ));
            }
            weights.extend(self.reader.weight(&row)?);
            last = row.place;
            Ok(())
        })?;
        for repeat in repeats.into_counted() {
            let cell = Cell::Text(&repeat.text);
            self.add(
                profiles.at(repeat.slot),
                repeat.slot,
                cell,
                repeat.times,
                last,
            );
        }
        if !self.keeps {
            drafts.clear();
        }
        Ok(Part {
            profiles,
            drafts,
            weights,
        })
    }

    /// A number of a sparse row, which is profiled when its block is merged.
    #[inline]
    fn sparse_number(&self, slot: usize, cell: Cell) -> Option<f64> {
        let (column, categorical) = self.columns[slot];
        match self.reader.spellings.of(column).value(cell) {
            Value::Number(value) if !categorical => Some(value),
            _ => None,
        }
    }

    #[inline(never)]
    fn add(
        &self,
        profile: &mut Profile,
        slot: usize,
        cell: Cell,
        times: usize,
        place: Place,
    ) -> f64 {
        let (column, categorical) = self.columns[slot];
        let spelling = self.reader.spellings.of(column);
        match categorical {
            true => profile.add_level(cell, times, spelling),
            false => profile.add(
                cell,
                times,
                spelling,
                &self.reader.data.names[column],
                place,
            ),
        }
    }
}
