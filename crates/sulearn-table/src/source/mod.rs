//! A table, wherever it is: in a file, in columns, or in a borrowed matrix. Each format has a
//! file here, and yields typed cells.

mod block;
mod blocks;
pub(crate) mod bytes;
mod column;
mod delimited;
mod header;
mod layout;
mod libsvm;
mod names;
mod open;
mod records;
mod scan;
mod sparse;
mod strays;
pub(crate) mod text;
mod typed;
mod workbook;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use sulearn::{Monitor, Points, Rows};

pub(crate) use self::block::{Block, Row};
pub(crate) use self::blocks::Blocks;
pub(crate) use self::column::Codebook;
pub use self::column::Column;
use self::layout::Body;
pub(crate) use self::layout::numbers_its_columns;
use self::sparse::Listing;
pub(crate) use self::strays::Scanned;
use self::text::Text;
use self::workbook::SheetRow;
use crate::cell::{Code, DateOrder, Decimal, canonical};
use crate::error::Place;
use crate::limits::{COLUMNS, FEATURES, check};
use crate::words::quoted;
use crate::{Error, Remarks, Remedy, Result};

/// How to read a table. What is left as `None` is found from the file.
// The fields' comments are also the command's help.
#[derive(Debug, Clone, Default, clap::Args, serde::Deserialize)]
#[command(next_help_heading = "Reading DATA")]
#[serde(default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Further spellings of a missing value, besides an empty cell, ?, NA and n/a. Q1=8 holds for the column Q1 alone
    #[arg(long, value_name = "[COLUMN=]TEXT[,TEXT...]")]
    #[arg(allow_hyphen_values = true)]
    pub missing: Vec<String>,
    /// The ASCII character between cells, such as `tab`, or `space` for any run of spaces (by default found from the file)
    #[arg(long, value_name = "CHAR", value_parser = crate::settings::separator)]
    pub separator: Option<u8>,
    /// The encoding of text files, such as windows-1251 (by default found from each file)
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// The decimal mark (by default found from the file)
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<Decimal>,
    /// Whether the first row names the columns (by default found from the file)
    #[arg(long, value_name = "yes|no", hide_possible_values = true)]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    pub header: Option<bool>,
    /// How many rows the header has, with any questions or units (by default found from the file)
    #[arg(long, value_name = "N", conflicts_with = "header")]
    pub header_rows: Option<usize>,
    /// Whether 03/04/2024 has the day or the month first (by default found from the file)
    #[arg(long, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,
    /// The sheet of a workbook (by default the first with a table)
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// Columns to use as they stand, or `all`: with their refusal codes, serial numbers and far values
    #[arg(long, value_name = "COLUMN[,COLUMN...]")]
    pub as_is: Vec<String>,
    /// Keep a first or last row that looks like totals or means
    #[arg(long)]
    pub keep_totals: bool,
    /// Whether a LIBSVM file counts its indices from 0 or 1 (by default found from the file)
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::from(0..=1))]
    pub first_index: Option<usize>,
    /// Names that columns are expected to have. A first row that holds one is a header.
    #[arg(skip)]
    pub names: Vec<String>,
    /// Hears of every pass over the rows, as the stage `reading`, and may cancel it.
    #[arg(skip)]
    #[serde(skip)]
    pub monitor: Monitor,
}

/// The columns of a few rows at a time.
type Batches = Box<dyn Iterator<Item = Result<Vec<Column>>> + Send>;

#[derive(Clone)]
enum Source<'a> {
    /// With its separator. A space stands for any run of spaces.
    Delimited(Text, u8),
    Libsvm(Text),
    Sheet(Arc<[SheetRow]>),
    Columns(Arc<[Column]>),
    /// Given a first row and a number of rows, it starts a pass.
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    Batches(Arc<dyn Fn(usize, usize) -> Result<Batches> + Send + Sync>),
    Matrix(Rows<'a>),
}

/// Rows with named columns. A file is opened and looked at, but its rows are not held.
#[derive(Clone)]
pub struct Data<'a> {
    source: Source<'a>,
    /// Where the rows are, in a source that may have titles and a header.
    pub(crate) body: Option<Body>,
    /// For a source that lists only the values that are not 0.
    listing: Option<Listing>,
    /// The rows that a pass yields, from 0. If there is a `body`, they begin with its first.
    window: Range<usize>,
    /// The place of a first row that held totals.
    dropped_first: Option<Place>,
    /// What errors call it, if it is a file.
    pub(crate) file: Option<String>,
    /// Without the label of a LIBSVM file, which follows them in each row.
    pub(crate) names: Vec<String>,
    /// Each name that several columns were given, with those columns. Theirs end in their numbers.
    repeated: Vec<(String, Vec<usize>)>,
    pub(crate) codebooks: BTreeMap<usize, Codebook>,
    /// The sheet that was read and, if it was a guess among several, the option that chooses another.
    pub(crate) sheet: Option<(String, Option<&'static str>)>,
    /// Whether the names are the user's, rather than made from the columns' numbers.
    pub(crate) has_header: bool,
    /// The number of the source's rows, unless it is a delimited file or a sheet.
    pub(crate) rows: Option<usize>,
    pub(crate) options: ReadOptions,
    /// What was guessed while opening it, for the user to check.
    pub(crate) remarks: Remarks,
    pub(crate) opened_in: Duration,
}

/// The name of a column that the header leaves without one.
pub(crate) fn unnamed(column: usize) -> String {
    format!("column{}", column + 1)
}

impl<'a> Data<'a> {
    /// Takes named columns of equal length.
    pub fn from_columns(columns: Vec<(String, Column)>, options: &ReadOptions) -> Result<Self> {
        let (names, columns): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let rows = columns.first().map_or(0, Column::len);
        if let Some(odd) = columns.iter().position(|column| column.len() != rows) {
            let (name, len) = (quoted(&names[odd]), columns[odd].len());
            let message = format!("column {name} has {len} values, but the first has {rows}");
            return Err(Error::input("dimension-mismatch", message));
        }
        let codebook = |column: &Column| Codebook {
            categorical: matches!(column, Column::Categories(_)),
            ..Codebook::default()
        };
        let codebooks: Vec<_> = columns.iter().map(codebook).collect();
        let source = Source::Columns(columns.into());
        Ok(Self::new(source, names.len(), Some(names), Some(rows), options)?.described(codebooks))
    }

    /// Borrows a matrix, in which NaN is missing. If every column is used as a number and nothing
    /// is missing, it is fitted without a copy. It is always scored without one.
    pub fn from_matrix(
        points: Points<'a>,
        names: Option<Vec<String>>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let (dim, rows) = (points.dim(), Some(points.len()));
        check(dim, COLUMNS, "columns")?;
        Self::new(Source::Matrix(points.into()), dim, names, rows, options)
    }

    fn new(
        source: Source<'a>,
        width: usize,
        header: Option<Vec<String>>,
        rows: Option<usize>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let is_matrix = matches!(source, Source::Matrix(_));
        check(width, if is_matrix { FEATURES } else { COLUMNS }, "columns")?;
        if let Some(count) = header.as_ref().map(Vec::len).filter(|&n| n != width) {
            let message = format!("there are {count} names for {width} columns");
            return Err(Error::input("dimension-mismatch", message));
        }
        let name = |column: usize| {
            let given = header.as_ref().map(|names| canonical(&names[column]));
            (given.filter(|name| !name.is_empty())).unwrap_or_else(|| unnamed(column))
        };
        let mut names: Vec<_> = (0..width).map(name).collect();
        Ok(Self {
            source,
            body: None,
            listing: None,
            window: 0..usize::MAX,
            dropped_first: None,
            file: None,
            repeated: names::tell_apart(&mut names),
            names,
            codebooks: BTreeMap::new(),
            sheet: None,
            has_header: header.is_some(),
            rows,
            options: options.clone(),
            remarks: Remarks::default(),
            opened_in: Duration::ZERO,
        })
    }

    /// Keeps those of the columns' codebooks that say anything.
    fn described(mut self, codebooks: impl IntoIterator<Item = Codebook>) -> Self {
        for (column, mut book) in codebooks.into_iter().enumerate() {
            let is_sound = |code: &Code| !matches!(code, Code::Number(value) if !value.is_finite());
            (book.values).retain(|(code, label)| is_sound(code) && !label.is_empty());
            if book != Codebook::default() {
                self.codebooks.insert(column, book);
            }
        }
        self
    }

    /// The same data with only so many of its first rows.
    pub(crate) fn beginning(&self, count: usize) -> Self {
        let mut data = self.clone();
        data.window.end = count;
        data
    }

    /// The same data without its first row, which is at this place.
    pub(crate) fn without_first(mut self, place: Place) -> Self {
        match (&mut self.body, place) {
            (Some(body), Place::Line(line)) => body.first_line = line + 1,
            _ => self.window.start = 1,
        }
        self.dropped_first = Some(place);
        self
    }

    /// Data that end as these do, in at least `count` rows if they are short, and that take little
    /// time to read.
    pub(crate) fn ending(&self, count: usize) -> Self {
        const TAIL_BYTES: u64 = 1 << 18;
        let mut data = self.clone();
        data.window.start = self.rows.map_or(0, |rows| rows.saturating_sub(count));
        if let (Source::Delimited(text, _), Some(body)) = (&mut data.source, &mut data.body)
            && text.bytes.len > 2 * TAIL_BYTES
        {
            // An even position keeps UTF-16 in step. The first line from there is only part of one.
            text.bytes.position = (text.bytes.len - TAIL_BYTES) & !1;
            body.first_line = 2;
        }
        data
    }

    /// The same data, with the header of a file as its first row.
    pub(crate) fn with_header_as_row(&self) -> Self {
        let mut data = self.clone();
        if let Some(body) = &mut data.body {
            (body.first_line, data.has_header) = (body.top_line, false);
        }
        data
    }

    /// The same file as a list of lines. `option` is the one that chooses its sheet.
    pub(crate) fn as_list(&self, option: &'static str) -> Self {
        let mut list = self.clone();
        list.window = 0..usize::MAX;
        let may_be_misread = self.options.separator.is_none() && self.names.len() == 1;
        if let (Source::Delimited(text, separator), true) = (&mut list.source, may_be_misread) {
            *separator = delimited::rare_separator(text);
        }
        list.body.iter_mut().for_each(|body| body.is_list = true);
        (list.sheet.iter_mut()).for_each(|(_, own)| *own = own.and(Some(option)));
        list
    }

    /// No line above this one is a row.
    fn first_line(&self) -> usize {
        (self.body.filter(|body| !body.is_list)).map_or(0, |body| body.first_line)
    }

    fn text(&self) -> Option<&Text> {
        match &self.source {
            Source::Delimited(text, _) | Source::Libsvm(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn separator(&self) -> Option<u8> {
        match self.source {
            Source::Delimited(_, separator) => Some(separator),
            _ => None,
        }
    }

    pub(crate) fn may_hold_text(&self) -> bool {
        !matches!(self.source, Source::Libsvm(_) | Source::Matrix(_))
    }

    pub(crate) fn matrix(&self) -> Option<Rows<'a>> {
        match self.source {
            Source::Matrix(points) => Some(points),
            _ => None,
        }
    }

    /// Names this data's file in an error.
    pub(crate) fn blame(&self, mut error: Error) -> Error {
        if error.file.is_some() {
            return error;
        }
        if let (Some(body), Some(line), "not-a-number") = (self.body, error.line(), error.code()) {
            if line == body.top_line {
                error = error.remedy("give {header=yes} if this row names the columns");
            } else if line <= body.first_line + 1 {
                error = error.remedy("count it in {header_rows} if this row belongs to the header");
            }
        }
        // Faults that lie in no one row, or in the ids, may be those of the wrong sheet.
        let doubts_the_sheet = error.line().is_none() || error.code() == "unknown-id";
        if let (Some((_, Some(option))), true) = (&self.sheet, doubts_the_sheet) {
            error = error.remedy(Remedy::new("choose another sheet with {}", option));
        }
        match &self.file {
            Some(file) => error.in_file(file),
            None => error,
        }
    }
}
