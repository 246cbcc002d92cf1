//! Lines of ids, of any lengths. Millions of them take little more room than their text.

use crate::Result;
use crate::error::Place;
use crate::source::{Block, Data, Row};

pub(super) struct Lines {
    text: String,
    /// Where each cell starts in the text, and where the last ends.
    bounds: Vec<usize>,
    /// Each line's place, and its end among the cells.
    lines: Vec<(Place, usize)>,
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub place: Place,
    text: &'a str,
    bounds: &'a [usize],
}

impl Default for Lines {
    fn default() -> Self {
        Self {
            text: String::new(),
            bounds: vec![0],
            lines: Vec::new(),
        }
    }
}

impl Lines {
    /// The lines that `push` makes of the rows of a table.
    pub(super) fn read(table: &Data, push: impl Fn(&Row, &mut Self) + Sync) -> Result<Self> {
        let mut lines = Self::default();
        let work = |block: &Block| {
            let mut more = Self::default();
            block.for_each_row(|row| {
                push(&row, &mut more);
                Ok(())
            })?;
            Ok(more)
        };
        table.scan(work, |more| {
            let (text, cells) = (lines.text.len(), lines.bounds.len() - 1);
            lines.text += &more.text;
            (lines.bounds).extend(more.bounds[1..].iter().map(|end| text + end));
            (lines.lines).extend(more.lines.iter().map(|&(place, end)| (place, cells + end)));
            Ok(())
        })?;
        Ok(lines)
    }

    pub(super) fn push(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>, place: Place) {
        for cell in cells {
            self.text += cell.as_ref();
            self.bounds.push(self.text.len());
        }
        self.lines.push((place, self.bounds.len() - 1));
    }

    pub(super) fn len(&self) -> usize {
        self.lines.len()
    }

    #[inline]
    pub(super) fn get(&self, line: usize) -> Line<'_> {
        let first = line.checked_sub(1).map_or(0, |above| self.lines[above].1);
        Line {
            place: self.lines[line].0,
            text: &self.text,
            bounds: &self.bounds[first..=self.lines[line].1],
        }
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = &str> {
        self.bounds.windows(2).map(|two| &self.text[two[0]..two[1]])
    }
}

impl<'a> Line<'a> {
    pub(super) fn len(self) -> usize {
        self.bounds.len() - 1
    }

    pub(super) fn cells(self) -> impl DoubleEndedIterator<Item = &'a str> + Clone {
        (self.bounds.windows(2)).map(move |two| &self.text[two[0]..two[1]])
    }

    pub(super) fn cell(self, column: usize) -> &'a str {
        (self.bounds.get(column..column + 2)).map_or("", |two| &self.text[two[0]..two[1]])
    }

    /// The number of cells up to the last that holds something.
    pub(super) fn extent(self) -> usize {
        let last = self.bounds.windows(2).rposition(|two| two[0] < two[1]);
        last.map_or(0, |last| last + 1)
    }
}
