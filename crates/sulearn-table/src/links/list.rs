//! Lists of ids as they are collected: edge lists, and an ego with several alters.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;

use super::ids::Directory;
use crate::cell::loose_name;
use crate::error::Place;
use crate::source::{Block, Data, Row, numbers_its_columns};
use crate::words::{counted, is_among, quoted};
use crate::{Error, Remarks, Result};

/// Words in the name of a column of alters.
const PARTNERS: &str = "alter friend partner nomin choice peer contact";

/// Lines of ids, of any lengths, as one text. No id has a tab or a line break, so those come between them.
#[derive(Default)]
pub(super) struct Lines {
    text: String,
    places: Vec<Place>,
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
            lines.text += &more.text;
            lines.places.extend(more.places);
            Ok(())
        })?;
        Ok(lines)
    }

    pub(super) fn push(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>, place: Place) {
        for cell in cells {
            self.text.extend([cell.as_ref(), "\t"]);
        }
        self.text.pop();
        self.text.push('\n');
        self.places.push(place);
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = &str> {
        self.text.split_terminator(['\t', '\n'])
    }
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub place: Place,
    text: &'a str,
}

impl<'a> Line<'a> {
    pub(super) fn cells(self) -> impl Iterator<Item = &'a str> + Clone {
        self.text.split(['\t'])
    }

    pub(super) fn cell(self, column: usize) -> &'a str {
        self.cells().nth(column).unwrap_or("")
    }

    /// The number of cells up to the last that holds something.
    fn extent(self) -> usize {
        let text = self.text.trim_end_matches('\t');
        text.bytes().filter(|&byte| byte == b'\t').count() + usize::from(!text.is_empty())
    }
}

/// Which part of some lines holds their ids.
pub(super) struct List<'a> {
    directory: &'a Directory<'a>,
    header: Option<Line<'a>>,
    pub lines: Vec<Line<'a>>,
    /// The first is the ego's.
    pub columns: Range<usize>,
    pub weight: Option<usize>,
    pub remarks: Remarks,
}

impl<'a> List<'a> {
    /// One in which every cell holds an id.
    pub(super) fn new(lines: &'a Lines, directory: &'a Directory) -> Self {
        let lines = lines.places.iter().zip(lines.text.split(['\n']));
        Self {
            directory,
            header: None,
            lines: lines.map(|(&place, text)| Line { place, text }).collect(),
            columns: 0..usize::MAX,
            weight: None,
            remarks: Remarks::default(),
        }
    }

    fn rows(&self) -> impl Iterator<Item = Line<'a>> + Clone {
        self.lines.iter().copied()
    }

    /// The letters of a column's name, in lower case.
    fn stem(&self, column: usize) -> String {
        let name = self.header.map_or("", |header| header.cell(column));
        name.replace(|c: char| !c.is_alphabetic(), "")
            .to_lowercase()
    }

    /// Sets aside comments, titles and a header. Which lines those are is told by the ids; above
    /// `data_line` the table's own layout saw no data.
    pub(super) fn find_lines(&mut self, data_line: Option<usize>) {
        let is_id = |cell: &str| self.directory.could_name_a_row(cell);
        let is_comment = |line: &Line| line.text.starts_with(['#', '%']) && !is_id(line.cell(0));
        self.lines.retain(|line| !is_comment(line));
        let mut above = 0;
        while let (Some(&line), Some(data_line)) = (self.lines.get(above), data_line) {
            let is_early = matches!(line.place, Place::Line(number) if number < data_line);
            let is_words = !line.cells().any(is_id) && (is_early || self.header.is_none());
            if !is_words && (self.header.is_some() || !self.is_pandas_header(above)) {
                break;
            }
            self.header = Some(line).filter(|line| line.extent() > 1).or(self.header);
            above += 1;
        }
        self.lines.drain(..above);
    }

    /// Whether the line that has so many `above` it is the header 0, 1, … of columns without names.
    fn is_pandas_header(&mut self, above: usize) -> bool {
        let first = self.lines[above];
        if !numbers_its_columns(first.cells()) {
            return false;
        }
        let later = || self.rows().skip(above + 1).flat_map(Line::cells);
        let is_header = if first.cell(0).is_empty() {
            true
        } else if let Some(rows) = self.directory.numbered_rows() {
            // Else they may be positions from 0, which would all be off by one.
            later().all(|id| id != "0") && later().any(|id| id == rows.to_string())
        } else {
            // An edge list in order does begin so.
            let ids = |line: Line| [0, 1].map(|column| line.cell(column).parse::<u64>().ok());
            let pairs = self.rows().skip(above).map(ids);
            let in_order = pairs.is_sorted_by(|a, b| a[0] <= b[0] && a != b);
            !(in_order && self.directory.has("0") && self.directory.has("1"))
        };
        let taken = ["a pair; delete it if it is a header", "a header"][usize::from(is_header)];
        let note = format!("took {}, which holds 0 and 1, for {taken}", first.place);
        self.remarks.note(note);
        is_header
    }

    /// Sets aside a column of line numbers, the one of this name that holds the `weight`, and any
    /// further ones that say nothing.
    pub(super) fn find_columns(&mut self, weight: Option<&str>) -> Result<()> {
        let mut width = self.rows().map(Line::extent).max().unwrap_or(0);
        self.weight = weight.map(|name| self.column(name, width)).transpose()?;
        // R and pandas write their own row numbers first, under no name.
        let is_numbered = |header: Line| {
            let len = |line: Line| line.cells().count();
            let is_full = len(header) + 1 == width && self.rows().map(len).all(|len| len == width);
            header.cell(0).is_empty() || is_full && self.counts_from(1)
        };
        let is_numbered = self.header.is_some_and(is_numbered) || self.weight == Some(0);
        let first = usize::from(width > 2 && (is_numbered || self.numbers_the_pairs()?));
        width = self.weight.filter(|&at| at >= first + 2).unwrap_or(width);
        self.columns = first..width;
        // A further column that varies might say which pairs are similar, so it cannot be ignored.
        let further = |line: Line<'a>| line.cells().skip(first + 2).collect_vec();
        let is_constant = || self.lines.len() > 1 && self.rows().map(further).all_equal();
        if self.lines.is_empty() {
            let message = "there are no pairs; give two ids a line";
            return Err(Error::input("empty-data", message));
        } else if self.weight.is_some_and(|at| self.columns.contains(&at)) {
            let error = Error::input("invalid-pairs", "the pairs' weights are in a column of ids");
            return Err(error.remedy("correct {pair_weight}"));
        } else if width == first + 2 {
        } else if width > 2 && self.lists_alters() {
            (self.remarks).note("paired the first id of each line with each of the others");
        } else if width > 2 && (self.weight.is_some() || is_constant()) {
            self.remarks.note("used only the first two columns");
            self.columns.end = first + 2;
        } else {
            return Err(wrong_width(width));
        }
        Ok(())
    }

    /// The column that has this name in the header, or this number from 1.
    fn column(&self, name: &str, width: usize) -> Result<usize> {
        let mut names = self.header.into_iter().flat_map(Line::cells);
        let named = names.position(|cell| loose_name(cell) == loose_name(name));
        let number = name.parse().ok().filter(|at| (1..=width).contains(at));
        named.or(number.map(|number| number - 1)).ok_or_else(|| {
            let message = format!("there is no column {}", quoted(name));
            Error::input("unknown-column", message).remedy("correct {pair_weight}")
        })
    }

    fn counts_from(&self, start: usize) -> bool {
        (self.rows().zip(start..)).all(|(line, number)| line.cell(0).parse() == Ok(number))
    }

    /// Whether the first column numbers the pairs, though it could be taken for egos in order.
    fn numbers_the_pairs(&mut self) -> Result<bool> {
        let is_called = |column, names| is_among(names, self.stem(column).trim_end_matches("id"));
        let count = self.lines.len();
        let thirds = || self.rows().map(|line| line.cell(2));
        let counts = count > 2
            && (self.counts_from(0) || self.counts_from(1))
            && thirds().all(|id| self.directory.could_name_a_row(id));
        let is_named = is_called(1, "from source ego sender")
            && is_called(2, "to target alter receiver")
            || counts && is_called(0, "edge edgeno pair pairno tie link dyad index line");
        let is_doubtful = counts
            && !is_named
            && !is_called(0, "ego respondent person from source")
            && !PARTNERS.split(' ').any(|word| self.stem(1).contains(word))
            && self.rows().all(|line| line.extent() == 3)
            && 2 * thirds().filter(|id| self.directory.has(id)).count() > count
            && 3 * thirds().unique().count() > count;
        if is_doubtful && self.directory.count_rows()? != count {
            let message = "its first column counts the lines, and could number the pairs or name egos; delete it, \
                           or head the columns ego, alter1 and alter2";
            return Err(Error::input("invalid-pairs", message));
        } else if is_named {
            (self.remarks).note("took the first column for the pairs' own numbers");
        }
        Ok(is_named)
    }

    /// Whether the columns after the second name more partners, rather than hold weights or kinds.
    fn lists_alters(&self) -> bool {
        let Range { start, end } = self.columns;
        let are_alike = |column| self.stem(column) == self.stem(start + 1);
        let named_alike = !are_alike(start) && (start + 2..end).all(are_alike);
        let given = |from: usize, to: usize| -> HashSet<_> {
            let cells = |line: Line<'a>| line.cells().take(to).skip(from);
            let cells = self.rows().flat_map(cells);
            cells.filter(|id| !self.directory.is_nobody(id)).collect()
        };
        let (partners, further) = (given(start + 1, start + 2), given(start + 2, end));
        let known = further.iter().filter(|id| self.directory.has(id)).count();
        let greatest = |ids: &HashSet<&str>| ids.iter().flat_map(|id| id.parse()).reduce(f64::max);
        let lengths = self.rows().map(Line::extent);
        // Numbers must also be spread as ids are, with a line for each ego.
        let spread_alike = greatest(&further).is_none_or(|most| {
            let cells = lengths.clone().map(|len| len.saturating_sub(start + 2));
            given(start, start + 1).len() == self.lines.len()
                && further.len() >= 3
                && 2 * further.len() >= partners.len().min(cells.sum())
                && greatest(&partners).is_some_and(|partner| 2.0 * most >= partner)
        });
        // Weights would not make lines of many lengths.
        named_alike || 2 * known > further.len() && (spread_alike || lengths.unique().count() > 2)
    }
}

pub(super) fn wrong_width(width: usize) -> Error {
    let message = format!(
        "a file of pairs has two ids a line, or an ego and several alters, but this has {} that are not all ids",
        counted(width, "column")
    );
    Error::input("invalid-pairs", message)
        .remedy("keep only the ids or, if its rows are points, give it to {similar}")
        .remedy("name a column of strengths with {pair_weight}")
}
