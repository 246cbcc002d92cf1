//! Finding the title rows and the header from the first lines of a text file or a sheet.

use std::collections::HashSet;

use itertools::Itertools;

use super::{Codebook, Data, Source, header};
use crate::cell::{Cell, Spelling, is_number, loose_name};
use crate::words::counted;
use crate::{Error, ReadOptions, Result};

/// How many lines are looked at.
pub(super) const SAMPLE_ROWS: usize = 200;
/// How far down the header may be.
const TITLE_ROWS: usize = 50;
/// How far down it may be, below rows that are as full as it is.
const NOTE_ROWS: usize = 12;

/// Where the rows of data are.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Body {
    pub width: usize,
    /// The line of the header, or of the first row if there is none.
    pub top_line: usize,
    /// No line above this one is data.
    pub first_line: usize,
    /// Whether it is read as a list: from its first line, with any number of cells in each.
    pub is_list: bool,
}

/// A line that is not blank, with the text of its cells.
pub(super) struct Line {
    pub number: usize,
    pub cells: Vec<String>,
}

impl Line {
    pub(super) fn new<'a>(number: usize, cells: impl IntoIterator<Item = Cell<'a>>) -> Self {
        let text = |cell: Cell| match cell {
            Cell::Date(days, _) => days.to_string(),
            _ => cell.text().into(),
        };
        let cells = cells.into_iter().map(text).collect();
        Self { number, cells }
    }

    /// The number of cells up to the last that holds something.
    fn extent(&self) -> usize {
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        last.map_or(0, |last| last + 1)
    }

    /// The number of its cells that pass a test.
    fn count(&self, test: fn(&str) -> bool) -> usize {
        self.cells.iter().filter(|cell| test(cell)).count()
    }

    fn filled(&self) -> usize {
        self.count(|cell| !cell.is_empty())
    }

    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

impl Body {
    /// Cuts a row down to the table's width, unless that would lose a cell or leave one out.
    pub(super) fn trim(&self, cells: &mut Vec<Cell>, is_sheet: bool) -> Result<()> {
        let found = cells.len();
        if self.is_list {
            return Ok(());
        } else if found < self.width || cells[self.width..].iter().any(|cell| !cell.is_empty()) {
            let remedy = if is_sheet {
                "delete the cell that stands to the right of the table, or name its column"
            } else if found < self.width {
                "give every column a cell, even an empty one"
            } else {
                "put quotes around any cell that holds the separator, with no space before them"
            };
            let (found, top, width) = (counted(found, "cell"), self.top_line, self.width);
            let message = format!("the row has {found}, but line {top} has {width}; {remedy}");
            return Err(Error::input("ragged-row", message));
        }
        cells.truncate(self.width);
        Ok(())
    }
}

/// Whether a line is a remark, or the fence of a table copied from Markdown.
pub(super) fn is_comment(line: impl AsRef<[u8]>) -> bool {
    line.as_ref().starts_with(b"#") || line.as_ref().starts_with(b"```")
}

impl<'a> Data<'a> {
    /// A text file or a sheet, whose first lines are these `rows`.
    pub(super) fn laid_out(
        source: Source<'a>,
        rows: &[Line],
        options: &ReadOptions,
    ) -> Result<Self> {
        if rows.is_empty() {
            return Err(Error::input("empty-data", "the file is empty"));
        }
        let titles = count_titles(rows, matches!(source, Source::Delimited(_, b' ')));
        let (top, below) = (&rows[titles], &rows[titles + 1..]);
        let extra = match options.header_rows {
            None if options.header == Some(false) => 0,
            None => header::count_extra(top, below, &options.missing),
            Some(count) => {
                let extra = count.saturating_sub(1).min(below.len());
                // The count may have taken in the titles, but cannot mean a row of numbers.
                let is_data = |row: &Line| 2 * row.count(header::is_quantity) >= row.filled();
                let overshoots = below[..extra].last().is_some_and(is_data);
                extra.saturating_sub(if overshoots { titles } else { 0 })
            }
        };
        let given = (options.header_rows.map(|count| count > 0)).or(options.header);
        let has_header = given.unwrap_or_else(|| {
            extra > 0 || holds_names(top, &options.names) || is_header(top, below) != Some(false)
        });
        // A separator at the end of every line makes no column.
        let used = rows[titles..].iter().map(Line::extent).max().unwrap_or(0);
        let width = top.cells.len().min(used);
        let mut names = top.cells[..width].to_vec();
        if let Some(first) = names.first_mut() {
            // NumPy writes its header as a comment.
            *first = first.strip_prefix("# ").unwrap_or(first).to_owned();
        }
        let (names, labels) = header::names(&names, &below[..extra]);
        let are_numbers = names.iter().all(|name| is_number(name));

        let mut data = Self::new(source, width, has_header.then_some(names), None, options)?;
        data.body = Some(Body {
            width,
            top_line: top.number,
            first_line: rows[titles + extra].number + usize::from(has_header),
            is_list: false,
        });
        let remarks = &mut data.remarks;
        if titles > 0 {
            let titles = counted(titles, "row");
            remarks.note(format!("passed over {titles} above the table"));
        }
        if extra > 0 && options.header_rows.is_none() {
            let note = format!("took {} rows for the header", extra + 1);
            remarks.guessed(note, "header_rows");
        }
        if given.is_none() && !has_header {
            remarks.guessed("found no header, so the first row is data", "header");
        } else if given.is_none() && are_numbers {
            remarks.guessed("took the first row's numbers as names", "header");
        }
        Ok(data.described(labels.into_iter().map(|label| Codebook {
            label,
            ..Codebook::default()
        })))
    }
}

/// The commonest value and its count. The larger value wins a tie.
pub(super) fn mode(values: impl Iterator<Item = usize>) -> (usize, usize) {
    let counts = values.counts().into_iter();
    (counts.max_by_key(|&(value, count)| (count, value))).unwrap_or((0, 0))
}

/// How many rows stand above the header, or above the first row of a table without one.
fn count_titles(rows: &[Line], spaced: bool) -> usize {
    let (width, _) = mode(rows.iter().map(|row| row.cells.len()));
    let usual = rows.iter().filter(|row| row.cells.len() == width);
    let extent = usual.map(Line::extent).max().unwrap_or(0);
    let heads_the_rest = |at: usize| is_header(&rows[at], &rows[at + 1..]);

    let is_title = |at: &usize| {
        let (row, next) = (&rows[*at], &rows[at + 1]);
        if is_comment(row.cell(0)) {
            let remark = row.cell(0).starts_with("# ");
            return row.cells.len() != width
                || row.filled() == 1 && (extent > 1 || remark)
                || remark && (is_comment(next.cell(0)) || next.count(is_number) == 0);
        }
        let first = row.cell(0);
        let set_apart = first.contains(' ') || next.number > row.number + 1;
        let lone_words = row.filled() == 1 && !first.is_empty() && !is_number(first);
        extent > 1 && lone_words && set_apart && !spaced
    };
    let candidates = rows.len().min(TITLE_ROWS) - 1;
    // Notes may fill every column, but an empty row sets them apart from a header with rows below it.
    let follows_notes = |&at: &usize| {
        let is_data = |row: &Line| 2 * row.count(is_number) > row.filled();
        rows[at].number > rows[at - 1].number + 1
            && rows[at + 1].number == rows[at].number + 1
            && rows[at].filled() == extent
            && rows[at].count(is_number) == 0
            && !rows[..at].iter().any(is_data)
            && heads_the_rest(at) == Some(true)
    };
    let notes = ((1..candidates.min(NOTE_ROWS)).rfind(follows_notes)).unwrap_or(0);
    let plain_titles = notes + (notes..candidates).take_while(is_title).count();

    // Sparse rows, such as names of groups of columns, give way to a full header below them.
    let is_full = |row: &Line| (1..extent).all(|column| !row.cell(column).is_empty());
    let is_sparse = |at: &usize| {
        let row = &rows[*at];
        let is_data = row.cells.len() == width && is_number(row.cell(0));
        let too_long = row.cells.len() > width && rows[at + 1].number > row.number + 1;
        too_long || !is_full(row) && !is_data && row.filled() <= (extent / 2).max(2)
    };
    let full = plain_titles + (plain_titles..candidates).take_while(is_sparse).count();
    let lone = rows[plain_titles..full].iter().all(|row| row.filled() == 1);
    // Unless they name columns that it leaves without a name, and so are its first row.
    let leaves_a_gap = |above: &Line| {
        above.filled() > 1 && !above.cell(0).is_empty() && rows[full].cell(0).is_empty()
    };
    let may_head = full > plain_titles && !leaves_a_gap(&rows[full - 1]);
    match may_head && heads_the_rest(full).unwrap_or(lone) {
        true => full,
        false => plain_titles,
    }
}

/// Whether a row holds one of these names that is a word, or all of several that are numbers.
fn holds_names(row: &Line, names: &[String]) -> bool {
    let cells: HashSet<_> = row.cells.iter().map(|cell| loose_name(cell)).collect();
    let is_held = |name: &String| cells.contains(&loose_name(name));
    names.iter().any(|name| !is_number(name) && is_held(name))
        || names.len() > 2 && names.iter().all(is_held)
}

/// Whether `top` names the columns of the rows `below`, or `None` if nothing tells.
fn is_header(top: &Line, below: &[Line]) -> Option<bool> {
    let spelling = Spelling::default();
    let is_present = |cell: &&str| !spelling.is_missing(cell);
    let year = |text: &str| (text.parse()).is_ok_and(|y: f64| (1800.0..2200.0).contains(&y));
    // Numeric columns headed by a word or a number; repetitive ones by a new word or a level.
    let (mut words, mut numbers, mut novel, mut recurring) = (0, 0, 0, 0);
    let mut fractions = false;
    let names = top.cells.iter().map(String::as_str).enumerate();
    for (column, name) in names.filter(|(_, name)| is_present(name)) {
        let cells = below.iter().map(|row| row.cell(column)).filter(is_present);
        let texts: Vec<_> = cells.collect();
        let numeric = texts.iter().take(20).filter(|text| is_number(text)).count();
        if is_number(name) {
            let whole = name.bytes().all(|byte| byte.is_ascii_digit());
            let far_from_years = |text: &str| text.len() < 3 || text.contains(['.', ',']);
            let names_a_year = whole
                && year(name)
                && below.len() >= 5
                && texts.iter().all(|text| far_from_years(text) && !year(text));
            words += usize::from(names_a_year);
            numbers += usize::from(!names_a_year);
            fractions |= texts.iter().any(|text| text.contains('.'));
        } else if numeric * 2 > texts.len().min(20) {
            words += 1;
        } else if texts.contains(&name) {
            recurring += 1;
        } else {
            novel += usize::from((1..=texts.len() / 2).contains(&texts.iter().unique().count()));
        }
    }
    if numbers_its_columns(top.cells.iter().map(|cell| &cell[..])) && (fractions || numbers >= 8) {
        Some(true)
    } else if words + numbers > 0 {
        Some(words >= numbers && words > 0)
    } else {
        (novel + recurring > 0).then_some(novel > recurring)
    }
}

/// Whether a row is 0, 1, 2 and so on, as pandas heads columns that have no names.
pub(crate) fn numbers_its_columns<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let mut names = cells.skip_while(|cell| cell.is_empty()).enumerate();
    names.clone().count() >= 2 && names.all(|(at, name)| name == at.to_string())
}
