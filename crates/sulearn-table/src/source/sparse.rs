//! Sources that list only the values that are not 0: LIBSVM files and sparse matrices.

use std::sync::Arc;

use sulearn::{Rows, SparsePoints};

use super::{Data, Indices, ReadOptions, Source, unnamed};
use crate::cell::Cell;
use crate::features::is_sparse;
use crate::limits::{COLUMNS, INDICES, check_features, too_large};
use crate::{Error, Result};

/// A set of indices, a bit for each.
#[derive(Debug, Clone, Default)]
pub(super) struct Filled(Vec<u64>);

impl Filled {
    #[inline]
    pub(super) fn insert(&mut self, index: u32) {
        let word = index as usize / 64;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (index % 64);
    }

    pub(super) fn rising(&self) -> Vec<u32> {
        let words = (0..).step_by(64).zip(&self.0).filter(|(_, w)| **w != 0);
        let bits = |(first, &word): (u32, &u64)| {
            (first..first + 64).filter(move |index| word >> (index % 64) & 1 == 1)
        };
        words.flat_map(bits).collect()
    }
}

/// What a sparse source lists, and which of its indices are columns of the table.
#[derive(Clone)]
pub(super) struct Listing {
    /// The number of values in all its rows.
    stored: usize,
    /// The indices that some row lists, rising.
    filled: Arc<[u32]>,
    indices: Indices,
    /// If only some of `indices` are columns, their distances from the first, rising.
    positions: Option<Arc<[u32]>>,
}

impl Listing {
    pub(super) fn new(stored: usize, filled: &Filled, indices: Indices) -> Self {
        Self {
            stored,
            filled: filled.rising().into(),
            indices,
            positions: None,
        }
    }

    /// The column of an index, if it has one.
    #[inline]
    pub(super) fn column(&self, index: u32) -> Option<u32> {
        let Indices { first, end } = self.indices;
        let position = (index.checked_sub(first as u32)).filter(|_| (index as usize) < end)?;
        match &self.positions {
            Some(positions) => positions.binary_search(&position).ok().map(|at| at as u32),
            None => Some(position),
        }
    }
}

impl<'a> Data<'a> {
    /// Borrows compressed sparse rows, in which NaN is missing. Time and memory follow the values
    /// that they list.
    ///
    /// Of more than 100,000 columns without names, only those that some row fills become features;
    /// see [`Model::positions`](crate::Model::positions).
    pub fn sparse(
        points: SparsePoints<'a>,
        names: Option<Vec<String>>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let (rows, end) = (Rows::from(points), points.dim());
        if end > INDICES {
            return Err(too_large(format!(
                "{end} columns are more than the limit of {INDICES}; number them consecutively"
            )));
        }
        check_names(&names, end)?;
        let (mut stored, mut filled) = (0, Filled::default());
        for columns in (0..rows.len()).filter_map(|row| rows.stored(row).0) {
            stored += columns.len();
            columns.iter().for_each(|&column| filled.insert(column));
        }
        let width = names.as_ref().map_or(0, Vec::len);
        check_features(width)?;
        let mut data = Self::named(
            Source::Matrix(rows),
            width,
            names,
            Some(rows.len()),
            options,
        );
        data.listing = Some(Listing::new(stored, &filled, Indices { first: 0, end }));
        data.joined(&[])
    }

    /// The same data with every column that it or one of `others` needs.
    pub(crate) fn joined(&self, others: &[&Data]) -> Result<Self> {
        let Some(own) = self.listing.as_ref().filter(|_| !self.has_header) else {
            return Ok(self.clone());
        };
        let indices = match self.indices() {
            Some(own) => {
                (others.iter().filter_map(|other| other.indices())).fold(own, Indices::union)
            }
            None => own.indices,
        };
        if indices.end - indices.first <= COLUMNS {
            return Ok(self.seen_through(indices, None));
        }
        let mut filled = Filled::default();
        let listings = others.iter().filter_map(|other| other.listing.as_ref());
        (listings.chain([own]).flat_map(|listing| &*listing.filled))
            .filter(|&&index| (indices.first..indices.end).contains(&(index as usize)))
            .for_each(|index| filled.insert(index - indices.first as u32));
        let positions = filled.rising();
        check_features(positions.len())?;
        Ok(self.seen_through(indices, Some(&positions)))
    }

    /// A sparse source without names, with these indices as its columns, or only those at `positions`.
    pub(crate) fn seen_through(&self, indices: Indices, positions: Option<&[u32]>) -> Self {
        let (mut data, is_libsvm) = (self.clone(), self.indices().is_some());
        let name = |position: usize| match is_libsvm {
            true => (indices.first + position).to_string(),
            false => unnamed(position),
        };
        if let Some(listing) = &mut data.listing {
            (listing.indices, listing.positions) = (indices, positions.map(Into::into));
            data.names = match positions {
                Some(positions) => positions.iter().map(|&at| name(at as usize)).collect(),
                None => (0..indices.end - indices.first).map(name).collect(),
            };
        }
        data
    }

    /// The indices of a LIBSVM file.
    pub(crate) fn indices(&self) -> Option<Indices> {
        let listing = self.listing.as_ref();
        (listing.filter(|_| matches!(self.source, Source::Libsvm(_))))
            .map(|listing| listing.indices)
    }

    /// The number of its columns, with those that were set aside as never filled.
    pub(crate) fn full_width(&self) -> usize {
        let span = |listing: &Listing| listing.indices.end - listing.indices.first;
        self.listing.as_ref().map_or(self.names.len(), span)
    }

    /// Where its columns are among those, if some were set aside.
    pub(crate) fn positions(&self) -> Option<&[u32]> {
        self.listing.as_ref()?.positions.as_deref()
    }

    /// The number of cells in a row, on average.
    pub(crate) fn cells_per_row(&self) -> usize {
        match (&self.listing, self.rows) {
            (Some(listing), Some(rows)) if self.is_sparse() => listing.stored.div_ceil(rows.max(1)),
            _ => self.names.len(),
        }
    }

    /// Whether its rows come without their zeros. A narrow or well-filled source is read as a table.
    pub(crate) fn is_sparse(&self) -> bool {
        self.listing.as_ref().is_some_and(|listing| {
            let (rows, width) = (self.rows.unwrap_or(0).max(1), self.names.len());
            width > COLUMNS || is_sparse(listing.stored as f64 / rows as f64, width)
        })
    }

    /// The cells of a row that lists these indices, rising. If they are sparse, `columns` gets theirs.
    pub(super) fn listed_cells<'c>(
        &self,
        entries: impl Iterator<Item = (u32, f64)>,
        columns: &mut Vec<u32>,
    ) -> Vec<Cell<'c>> {
        let column = |index| self.listing.as_ref()?.column(index);
        let mut cells = Vec::with_capacity(entries.size_hint().0 + 1);
        let entries =
            entries.filter_map(|(index, value)| Some((column(index)?, Cell::Number(value))));
        columns.clear();
        if self.is_sparse() {
            for (column, cell) in entries {
                columns.push(column);
                cells.push(cell);
            }
        } else {
            cells.resize(self.names.len(), Cell::Number(0.0));
            entries.for_each(|(column, cell)| cells[column as usize] = cell);
        }
        cells
    }
}

pub(super) fn check_names(names: &Option<Vec<String>>, dim: usize) -> Result<()> {
    match names.as_ref().map(Vec::len).filter(|&count| count != dim) {
        Some(count) => {
            let message = format!("there are {count} names for {dim} columns");
            Err(Error::input("dimension-mismatch", message))
        }
        None => Ok(()),
    }
}
