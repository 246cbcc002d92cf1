//! Sources that list only the values that are not 0: LIBSVM files and sparse matrices.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use sulearn::{Rows, SparsePoints};

use super::{Data, ReadOptions, Source, unnamed};
use crate::Result;
use crate::cell::Cell;
use crate::features::is_sparse;
use crate::limits::{COLUMNS, FEATURES, INDICES, check};

/// What a sparse source lists, and which of its indices are columns of the table.
#[derive(Clone)]
pub(super) struct Listing {
    /// The number of values in a row, on average.
    per_row: f64,
    /// The indices that some row lists.
    filled: Arc<FixedBitSet>,
    indices: Range<usize>,
    /// If only some of `indices` are columns, their distances from the first, rising.
    positions: Option<Arc<[u32]>>,
}

impl Listing {
    /// The column of an index, if it has one.
    #[inline]
    fn column(&self, index: u32) -> Option<u32> {
        let is_inside = self.indices.contains(&(index as usize));
        let position = is_inside.then(|| index - self.indices.start as u32)?;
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
        let (rows, dim) = (Rows::from(points), points.dim());
        check(dim, INDICES, "columns")?;
        let (mut stored, mut filled) = (0, FixedBitSet::with_capacity(dim));
        for columns in (0..rows.len()).filter_map(|row| rows.stored(row).0) {
            stored += columns.len();
            filled.extend(columns.iter().map(|&column| column as usize));
        }
        let width = names.as_ref().map_or(0, |_| dim);
        let data = Self::new(
            Source::Matrix(rows),
            width,
            names,
            Some(rows.len()),
            options,
        )?;
        data.with_listing(stored, 0..dim, filled)
    }

    /// The same data, whose rows list so many values in all.
    pub(super) fn with_listing(
        mut self,
        stored: usize,
        indices: Range<usize>,
        filled: FixedBitSet,
    ) -> Result<Self> {
        self.listing = Some(Listing {
            per_row: stored as f64 / self.rows.unwrap_or(0).max(1) as f64,
            filled: filled.into(),
            indices,
            positions: None,
        });
        self.joined(&[])
    }

    /// The same data with every column that it or one of `others` needs.
    pub(crate) fn joined(&self, others: &[&Data]) -> Result<Self> {
        let Some(own) = self.listing.as_ref().filter(|_| !self.has_header) else {
            return Ok(self.clone());
        };
        let (mut indices, mut filled) = (own.indices.clone(), (*own.filled).clone());
        for other in others {
            if let Some(more) = other.indices().filter(|_| self.is_libsvm()) {
                indices = indices.start.min(more.start)..indices.end.max(more.end);
            }
            (other.listing.iter()).for_each(|listing| filled.union_with(&listing.filled));
        }
        if indices.len() <= COLUMNS {
            return Ok(self.seen_through(indices, None));
        }
        let used = filled.ones().filter(|index| indices.contains(index));
        let positions: Vec<_> = used.map(|index| (index - indices.start) as u32).collect();
        check(positions.len(), FEATURES, "features")?;
        Ok(self.seen_through(indices, Some(&positions)))
    }

    /// A sparse source without names, with these indices as its columns, or only those at `positions`.
    pub(crate) fn seen_through(&self, indices: Range<usize>, positions: Option<&[u32]>) -> Self {
        let mut data = self.clone();
        let name = |position: usize| match self.is_libsvm() {
            true => (indices.start + position).to_string(),
            false => unnamed(position),
        };
        data.names = match positions {
            Some(positions) => positions.iter().map(|&at| name(at as usize)).collect(),
            None => (0..indices.len()).map(name).collect(),
        };
        if let Some(listing) = &mut data.listing {
            listing.indices = indices;
            listing.positions = positions.map(Into::into);
        }
        data
    }

    pub(crate) fn is_libsvm(&self) -> bool {
        matches!(self.source, Source::Libsvm(_))
    }

    /// The indices of a LIBSVM file.
    pub(crate) fn indices(&self) -> Option<Range<usize>> {
        let listing = self.listing.as_ref().filter(|_| self.is_libsvm());
        listing.map(|listing| listing.indices.clone())
    }

    /// The number of its columns, with those that were set aside as never filled.
    pub(crate) fn full_width(&self) -> usize {
        (self.listing.as_ref()).map_or(self.names.len(), |listing| listing.indices.len())
    }

    /// Where its columns are among those, if some were set aside.
    pub(crate) fn positions(&self) -> Option<&[u32]> {
        self.listing.as_ref()?.positions.as_deref()
    }

    /// The number of cells in a row, on average.
    pub(crate) fn cells_per_row(&self) -> usize {
        let listing = self.listing.as_ref().filter(|_| self.is_sparse());
        listing.map_or(self.names.len(), |own| own.per_row.ceil() as usize)
    }

    /// Whether its rows come without their zeros.
    pub(crate) fn is_listed(&self) -> bool {
        self.listing.is_some()
    }

    /// Whether they are best stored so too. A narrow or well-filled source is stored as a table is.
    pub(crate) fn is_sparse(&self) -> bool {
        let width = self.names.len();
        (self.listing.as_ref()).is_some_and(|own| width > COLUMNS || is_sparse(own.per_row, width))
    }

    /// Whether its columns are features by definition, with no codes, ids or totals among them.
    pub(crate) fn holds_only_features(&self) -> bool {
        self.is_sparse() || self.is_libsvm()
    }

    /// The cells of a row that lists these indices, rising, and then any label. `columns` gets theirs.
    pub(super) fn listed_cells<'c>(
        &self,
        entries: impl ExactSizeIterator<Item = (u32, f64)>,
        label: Option<Cell<'c>>,
        columns: &mut Vec<u32>,
    ) -> Vec<Cell<'c>> {
        let listing = self.listing.as_ref().expect("the source is sparse");
        let mut cells = Vec::with_capacity(entries.len() + 1);
        columns.clear();
        for (index, value) in entries {
            if let Some(column) = listing.column(index) {
                columns.push(column);
                cells.push(Cell::Number(value));
            }
        }
        columns.extend(label.map(|_| self.names.len() as u32));
        cells.extend(label);
        cells
    }
}
