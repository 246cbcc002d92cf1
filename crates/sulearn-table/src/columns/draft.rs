//! Rows with one value for each column that is read, at a cost that follows the cells that they list.
//!
//! A plain number stands for itself. Any other cell is a word, and stands as a NaN whose spare bits
//! hold its place among the block's distinct words.

use indexmap::IndexMap;
use indexmap::map::raw_entry_v1::{RawEntryApiV1, RawEntryMut};
use itertools::Itertools;

use crate::cell::{Cell, Decimal, OwnedCell, Spelling};
use crate::error::{Place, Result};
use crate::features::Features;
use crate::source::{Block, Data, Row};

/// Ranges that hold every finite number, and none.
pub(super) const ALL_NUMBERS: [f64; 2] = [f64::MIN, f64::MAX];
pub(super) const NO_NUMBERS: [f64; 2] = [f64::MAX, f64::MIN];

/// The NaN that stands for a place in some list.
pub(super) fn token(place: usize) -> f64 {
    f64::from_bits(f64::NAN.to_bits() | place as u64)
}

/// Replaces each token by the `meaning` of its slot and its place.
pub(super) fn resolve(drafts: &mut Features, meaning: impl Fn(usize, usize) -> f64) {
    drafts.for_each_stored(|slot, value| {
        if value.is_nan() {
            *value = meaning(slot, value.to_bits() as u32 as usize);
        }
    });
}

/// One column that is read.
pub(super) struct Slot<'a> {
    /// It is past the last one if the table lacks it.
    column: usize,
    decimal: Decimal,
    /// The numbers that stand for themselves, unless they are among the `missing`.
    plain: [f64; 2],
    missing: &'a [(String, Option<f64>)],
}

impl<'a> Slot<'a> {
    pub(super) fn new(column: Option<usize>, spelling: &'a Spelling, plain: [f64; 2]) -> Self {
        let may_be_plain = column.is_some() && !spelling.by_label;
        Self {
            column: column.unwrap_or(usize::MAX),
            decimal: spelling.decimal,
            plain: if may_be_plain { plain } else { NO_NUMBERS },
            missing: &spelling.missing,
        }
    }

    #[inline(always)]
    fn plain_number(&self, cell: Cell) -> Option<f64> {
        let x = cell.plain_number(self.decimal)?;
        let is_code = || self.missing.iter().any(|(_, code)| *code == Some(x));
        (self.plain[0] <= x && x <= self.plain[1] && !is_code()).then_some(x)
    }
}

/// A cell that is no plain number, with how many rows of the block have it in this slot, and the first of those.
pub(super) struct Word {
    pub slot: usize,
    pub cell: OwnedCell,
    pub count: usize,
    pub place: Place,
}

/// A block's distinct words.
type Words = IndexMap<Word, (), ahash::RandomState>;

/// Counts a cell, and returns its token.
#[inline(never)]
fn add_word(words: &mut Words, slot: usize, cell: Cell, place: Place) -> f64 {
    let hash = match cell {
        Cell::Text(text) => words.hasher().hash_one((slot, text)),
        Cell::Number(x) if x.is_nan() => return add_word(words, slot, Cell::EMPTY, place),
        Cell::Number(x) | Cell::Fraction(x) | Cell::Date(x, _) => {
            words.hasher().hash_one((slot, x.to_bits()))
        }
    };
    let is_same = |word: &Word| word.slot == slot && word.cell.cell() == cell;
    let entry = words.raw_entry_mut_v1().from_hash(hash, is_same);
    let at = entry.index();
    match entry {
        RawEntryMut::Occupied(mut entry) => entry.key_mut().count += 1,
        RawEntryMut::Vacant(entry) => {
            let word = Word {
                slot,
                cell: OwnedCell::new(cell),
                count: 1,
                place,
            };
            entry.insert_hashed_nocheck(hash, word, ());
        }
    }
    token(at)
}

pub(super) struct Drafter<'a> {
    slots: Vec<Slot<'a>>,
    /// No drafts, stored as they are to be.
    empty: Features,
    /// For sparse rows: the slot of each column in which 0 is plain, and so need not be stored.
    where_listed: Vec<Option<u32>>,
    /// The other slots, which are read in every row.
    always: Vec<usize>,
    /// Whether each column is its own slot, with every number plain. Looking up one of a million slots
    /// would cost more than parsing a number.
    is_verbatim: bool,
}

impl<'a> Drafter<'a> {
    pub(super) fn new(data: &Data, slots: impl Iterator<Item = Slot<'a>>) -> Self {
        let slots = slots.collect_vec();
        let mut where_listed = vec![None; data.names.len()];
        let mut always = Vec::new();
        for (at, slot) in slots.iter().enumerate() {
            match slot.plain_number(Cell::Number(0.0)) {
                Some(_) => where_listed[slot.column] = Some(at as u32),
                None => always.push(at),
            }
        }
        let is_verbatim = |(at, slot): (usize, &Slot)| {
            slot.column == at && slot.plain == ALL_NUMBERS && slot.missing.is_empty()
        };
        Self {
            is_verbatim: slots.len() == data.names.len()
                && slots.iter().enumerate().all(is_verbatim),
            empty: Features::new(slots.len(), data.is_listed()),
            slots,
            where_listed,
            always,
        }
    }

    /// The drafts of a block's rows, their words, and what `aside` took from each. Rows for which it
    /// gives `None` are skipped.
    pub(super) fn draft<A>(
        &self,
        block: &Block,
        aside: impl Fn(&Row) -> Result<Option<A>>,
    ) -> Result<(Features, Vec<Word>, Vec<A>)> {
        let mut drafts = self.empty.emptied(block.len());
        let (mut words, mut asides) = (Words::default(), Vec::new());
        block.for_each_row(|row| {
            if let Some(taken) = aside(&row)? {
                asides.push(taken);
                match drafts.is_sparse() {
                    true => self.add_sparse(&row, &mut drafts, &mut words),
                    false => self.add_dense(&row, &mut drafts, &mut words),
                }
                drafts.end_row();
            }
            Ok(())
        })?;
        Ok((drafts, words.into_keys().collect(), asides))
    }

    fn add_dense(&self, row: &Row, drafts: &mut Features, words: &mut Words) {
        for (at, (slot, value)) in self.slots.iter().zip(drafts.dense_row()).enumerate() {
            let cell = row.listed.get(slot.column).unwrap_or(&Cell::EMPTY);
            let word = || add_word(words, at, *cell, row.place);
            *value = slot.plain_number(*cell).unwrap_or_else(word);
        }
    }

    fn add_sparse(&self, row: &Row, drafts: &mut Features, words: &mut Words) {
        let mut value = |at: usize, cell: Cell| match cell {
            Cell::Number(x) if self.is_verbatim && x.is_finite() => x,
            _ => (self.slots[at].plain_number(cell))
                .unwrap_or_else(|| add_word(words, at, cell, row.place)),
        };
        // A LIBSVM label follows the columns.
        let width = self.where_listed.len();
        let listed = row.stored().take_while(|&(at, _)| at < width);
        if self.is_verbatim {
            return listed.for_each(|(at, cell)| drafts.push(at, value(at, cell)));
        }
        let listed = listed.filter_map(|(at, cell)| Some((self.where_listed[at]? as usize, cell)));
        let others = (self.always.iter()).map(|&at| (at, row.cell(self.slots[at].column)));
        for (at, cell) in listed.chain(others).sorted_unstable_by_key(|&(at, _)| at) {
            drafts.push(at, value(at, cell));
        }
    }
}
