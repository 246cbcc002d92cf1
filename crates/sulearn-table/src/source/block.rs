//! A few rows of any source, which any thread can cut into cells.

use std::ops::Range;

use super::records::Fields;
use super::{Column, Data, Source, libsvm};
use crate::cell::Cell;
use crate::error::{Place, Result};

/// One row. A sparse one gives 0 for each column that it does not list.
pub(crate) struct Row<'a> {
    /// From 0.
    pub index: usize,
    pub place: Place,
    pub listed: &'a [Cell<'a>],
    /// The column of each listed cell, rising, unless every cell is listed.
    columns: Option<&'a [u32]>,
    width: usize,
}

impl<'a> Row<'a> {
    /// A column past the last is empty.
    #[inline]
    pub(crate) fn cell(&self, column: usize) -> Cell<'a> {
        match self.columns.filter(|_| column < self.width) {
            Some(columns) => (columns.binary_search(&(column as u32)))
                .map_or(Cell::Number(0.0), |at| self.listed[at]),
            None => *self.listed.get(column).unwrap_or(&Cell::EMPTY),
        }
    }

    /// Every cell, the zeros of a sparse row included.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell<'a>> {
        (0..self.width).map(|column| self.cell(column))
    }

    /// The cells that it lists, with their columns.
    pub(crate) fn stored(&self) -> impl Iterator<Item = (usize, Cell<'a>)> {
        let column = |at: usize| self.columns.map_or(at, |columns| columns[at] as usize);
        (self.listed.iter().enumerate()).map(move |(at, &cell)| (column(at), cell))
    }
}

pub(crate) struct Block<'a> {
    pub(super) data: &'a Data<'a>,
    /// The index of its first row.
    pub first: usize,
    /// A text file's records, one after another.
    pub(super) text: Vec<u8>,
    /// The columns of its rows, if the source gives a few rows at a time.
    pub(super) batch: Vec<Column>,
    /// Each row's place, and where it lies: in the text, in the batch, or else in the source.
    pub(super) rows: Vec<(Place, Range<usize>)>,
}

impl Block<'_> {
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    /// The index of the row that follows its last.
    pub(crate) fn end(&self) -> usize {
        self.first + self.len()
    }

    /// False if no cell has a point or a comma.
    pub(crate) fn may_hold_marks(&self) -> bool {
        self.text.is_empty() || memchr::memchr2(b'.', b',', &self.text).is_some()
    }

    /// Visits each row. An error is given the row's place.
    pub(crate) fn for_each_row(&self, visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
        self.for_each_row_until(usize::MAX, visit)
    }

    /// The `items` of each row, which need no column from `end` on.
    pub(crate) fn gather<T, I: IntoIterator<Item = T>>(
        &self,
        end: usize,
        items: impl Fn(Row) -> Result<I>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.for_each_row_until(end, |row| items(row).map(|items| all.extend(items)))?;
        Ok(all)
    }

    /// Visits each row, for a visitor that needs no column from `end` on, and leaves their faults to another pass.
    fn for_each_row_until(
        &self,
        end: usize,
        mut visit: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let data = self.data;
        // A LIBSVM label follows the columns.
        let listed_width =
            (data.is_listed()).then(|| data.names.len() + usize::from(data.is_libsvm()));
        let mut fields = Fields::new(data.separator().unwrap_or(b','));
        let (mut entries, mut columns) = (Vec::new(), Vec::new());
        let mut cut_and_visit = |index: usize, place: Place, span: Range<usize>| {
            let at = span.start;
            let mut cells = match &data.source {
                _ if end == 0 => Vec::new(),
                Source::Delimited(text, _) => {
                    text.check(&self.text[span.clone()])?;
                    fields.cells(&self.text[span], end)?
                }
                Source::Libsvm(_) => {
                    let label = libsvm::parse(&self.text[span], &mut entries)?;
                    data.listed_cells(entries.iter().copied(), Some(label), &mut columns)
                }
                Source::Sheet(rows) => rows[at].cells.iter().map(|own| own.cell()).collect(),
                Source::Batches(_) => self.batch.iter().map(|column| column.cell(at)).collect(),
                Source::Columns(all) => all.iter().map(|column| column.cell(at)).collect(),
                Source::Matrix(rows) => match rows.stored(at) {
                    (Some(listed), values) => {
                        let entries = listed.iter().copied().zip(values.iter().copied());
                        data.listed_cells(entries, None, &mut columns)
                    }
                    (None, values) => values.iter().map(|&x| Cell::Number(x)).collect(),
                },
            };
            if let Some(body) = data.body.filter(|_| cells.len() != end) {
                body.trim(&mut cells, data.sheet.is_some())?;
            }
            visit(Row {
                index,
                place,
                listed: &cells,
                columns: listed_width.map(|_| &columns[..]),
                width: listed_width.unwrap_or(cells.len()),
            })
        };
        for (index, (place, span)) in (self.first..).zip(&self.rows) {
            cut_and_visit(index, *place, span.clone()).map_err(|error| error.at(*place))?;
        }
        Ok(())
    }
}
