//! Visiting some columns of each row, at a cost that follows the cells that the row lists.

use std::collections::BTreeMap;

use crate::Result;
use crate::cell::Cell;
use crate::cell::spelling::{Spelling, Value};
use crate::source::{Data, Row};

const NO_SLOT: u32 = u32::MAX;

/// Each slot is fed by a column of the table, or else is always empty.
pub(crate) struct Walk {
    sources: Vec<Option<usize>>,
    /// For sparse rows: the slot of each column that is visited only where it is listed.
    slots: Option<Vec<u32>>,
    /// The slots that are visited in every row.
    always: Vec<usize>,
    /// Whether a row's stored cells come in the order of their slots, and are all that is visited.
    is_in_order: bool,
}

/// Whether a 0 is just the number 0, which a sparse row need not list.
pub(crate) fn reads_zero(spelling: &Spelling) -> bool {
    spelling.value(Cell::Number(0.0)) == Value::Number(0.0)
}

impl Walk {
    /// `needs_zeros` tells the slots that must also see the zeros of sparse rows.
    pub(crate) fn new(
        data: &Data,
        sources: Vec<Option<usize>>,
        needs_zeros: impl Fn(usize, usize) -> bool,
    ) -> Self {
        let mut slots = data.is_sparse().then(|| vec![NO_SLOT; data.names.len()]);
        let mut always = Vec::new();
        for (slot, &source) in sources.iter().enumerate() {
            match (&mut slots, source) {
                (Some(slots), Some(column)) if !needs_zeros(slot, column) => {
                    slots[column] = slot as u32
                }
                _ => always.push(slot),
            }
        }
        Self {
            is_in_order: always.is_empty() && sources.is_sorted(),
            sources,
            slots,
            always,
        }
    }

    pub(crate) fn is_sparse(&self) -> bool {
        self.slots.is_some()
    }

    /// Something for each slot, which costs a block of sparse rows nothing until it is used.
    pub(crate) fn by_slot<T: Default + Clone>(&self) -> BySlot<T> {
        BySlot {
            all: vec![
                T::default();
                if self.is_sparse() {
                    0
                } else {
                    self.sources.len()
                }
            ],
            some: BTreeMap::new(),
        }
    }

    /// Visits a row's cells by rising slots.
    #[inline]
    pub(crate) fn visit<'a>(
        &self,
        row: &Row<'a>,
        mut visit: impl FnMut(usize, Cell<'a>) -> Result<()>,
    ) -> Result<()> {
        let cell = |&slot: &usize| {
            let source = self.sources[slot];
            (slot, source.map_or(Cell::EMPTY, |column| row.cells[column]))
        };
        let mut always = self.always.iter().map(cell);
        let Some(slots) = &self.slots else {
            return always.try_for_each(|(slot, cell)| visit(slot, cell));
        };
        let mut listed = row.cells.stored().filter_map(|(column, cell)| {
            let slot = *slots.get(column).filter(|&&slot| slot != NO_SLOT)?;
            Some((slot as usize, cell))
        });
        if self.is_in_order {
            return listed.try_for_each(|(slot, cell)| visit(slot, cell));
        }
        let mut all: Vec<_> = listed.chain(always).collect();
        all.sort_by_key(|&(slot, _)| slot);
        all.into_iter()
            .try_for_each(|(slot, cell)| visit(slot, cell))
    }
}

/// See [`Walk::by_slot`].
pub(crate) struct BySlot<T> {
    all: Vec<T>,
    some: BTreeMap<usize, T>,
}

impl<T: Default> BySlot<T> {
    #[inline]
    pub(crate) fn at(&mut self, slot: usize) -> &mut T {
        match self.all.get_mut(slot) {
            Some(own) => own,
            None => self.some.entry(slot).or_default(),
        }
    }

    /// Every slot's, if rows are dense.
    pub(crate) fn all(&mut self) -> &mut [T] {
        &mut self.all
    }

    pub(crate) fn into_entries(self) -> impl Iterator<Item = (usize, T)> {
        self.all.into_iter().enumerate().chain(self.some)
    }
}
