//! Rows of totals or means at an edge of the table, known by their values.

use itertools::Itertools;

use super::Spellings;
use super::numbers::Numbers;
use crate::cell::{Cell, Decimal, Value, loose_level, parse};
use crate::error::{Error, Place, Result};
use crate::source::{Block, Data, Row};
use crate::words::counted;

/// How many of the last rows may be summaries, and how many rows at each end they are first compared with.
const LAST_ROWS: usize = 5;
const NEAR_ROWS: usize = 100;
/// With fewer other rows, a sum can come about by chance.
const LEAST_ROWS: usize = 5;
/// The odds against chance that a row of sums needs, and a row of means, which lies among the data.
const SUM_ODDS: f64 = 20.0;
const MEAN_ODDS: f64 = 1e5;

/// A row's numbers, with NaN for other cells.
struct Line {
    place: Place,
    numbers: Vec<f64>,
    /// Whether its first words call it a total.
    is_titled: bool,
}

impl Line {
    fn new(row: Row, number: impl Fn(usize, Cell) -> Option<f64>) -> Self {
        let first = row.cells().find(|cell| !cell.is_empty());
        let title = first.map_or(String::new(), |cell| loose_level(&cell.text()));
        let finite = |(at, cell): (usize, Cell)| number(at, cell).filter(|x| x.is_finite());
        let numbers = row.cells().enumerate().map(finite);
        Self {
            place: row.place,
            numbers: numbers.map(|x| x.unwrap_or(f64::NAN)).collect(),
            is_titled: ["total", "totals", "grand total"].contains(&title.trim_end_matches(':')),
        }
    }
}

/// The last rows of some data, read roughly.
fn last_rows(data: &Data) -> Result<Vec<Line>> {
    let marks = match data.separator() {
        Some(b';') => [Decimal::Comma, Decimal::Point],
        _ => [Decimal::Point, Decimal::Comma],
    };
    let number = |_, cell: Cell| match cell {
        Cell::Number(value) | Cell::Fraction(value) => Some(value),
        Cell::Text(text) => marks.iter().find_map(|&mark| parse(text, mark)),
        Cell::Date(..) => None,
    };
    let work = |block: &Block| {
        let is_late = |row: &Row| row.index + NEAR_ROWS >= block.end();
        let line = |row: Row| Ok(is_late(&row).then(|| Line::new(row, number)));
        block.gather(usize::MAX, line)
    };
    let mut lines = Vec::new();
    data.scan(work, |more| {
        lines.extend(more);
        lines.drain(..lines.len().saturating_sub(NEAR_ROWS));
        Ok(())
    })?;
    Ok(lines)
}

fn add(columns: &mut [Numbers], line: &Line) {
    (columns.iter_mut().zip(&line.numbers)).for_each(|(numbers, &x)| numbers.extend([x]));
}

/// Whether a row is so much greater than these `others`, or so near their mean, as to be worth a pass.
fn stands_out(line: &Line, others: &[Numbers]) -> bool {
    let (mut cells, mut great, mut central) = (0, 0, 0);
    for (&x, numbers) in line.numbers.iter().zip(others).filter(|(x, _)| !x.is_nan()) {
        let (low, high) = numbers.range().unwrap_or((x, x));
        let is_new = x.fract() != 0.0 || high - low >= 100.0;
        cells += 1;
        great += usize::from(x.abs() > 1.5 * high.max(-low));
        central += usize::from(is_new && (x - numbers.mean()).abs() <= 0.25 * numbers.spread());
    }
    cells > 0 && (3 * great >= cells || 2 * central > cells)
}

/// The odds against chance, if `value` is the sum of `count` others, and if it is their mean.
fn odds(value: f64, sum: f64, count: usize, span: f64) -> [Option<f64>; 2] {
    let decimals = value.to_string().split('.').nth(1).map_or(0, str::len);
    let unit = 10f64.powi(-(decimals as i32)).max(1e-9 * value.abs());
    // The cells shown may have been rounded after they were summed.
    let tolerance = (unit / 2.0).max(1e-4 * value.abs());
    let is_sum = value != 0.0 && (value - sum).abs() <= tolerance;
    let is_mean = (value - sum / count as f64).abs() <= 0.6 * unit;
    // The middle of a scale is a common answer.
    let is_answer = value.fract() == 0.0 && span < 100.0;
    let as_sum = is_sum.then_some(value.abs() / (2.0 * tolerance));
    let as_mean = is_mean.then_some(if is_answer { 1.0 } else { span / 4.0 / unit });
    [as_sum, as_mean].map(|odds| Some(odds?.max(1.0)))
}

/// Whether the first of the rows that are set `aside` sums up the rest of these `columns`.
fn is_summary(aside: &[Line], columns: &[Numbers]) -> bool {
    let entry = |(column, numbers): (usize, &Numbers)| {
        let own = aside.iter().map(|line| line.numbers[column]);
        let own = own.filter(|x| !x.is_nan()).collect_vec();
        let count = numbers.count() - own.len();
        let sum = numbers.sum() - own.iter().sum::<f64>();
        let (value, (low, high)) = (aside[0].numbers[column], numbers.range()?);
        (!value.is_nan() && count >= LEAST_ROWS).then(|| odds(value, sum, count, high - low))
    };
    let entries = columns.iter().enumerate().filter_map(entry).collect_vec();
    let is_shown = |kind: usize, needed: f64| {
        let odds = entries.iter().filter_map(|odds| odds[kind]).collect_vec();
        2 * odds.len() > entries.len() && odds.iter().product::<f64>() >= needed
    };
    is_shown(0, SUM_ODDS) || is_shown(1, MEAN_ODDS)
}

impl Data<'_> {
    /// Rows in memory go with their weights and positions, so the caller must remove a row of totals.
    pub(crate) fn refuse_totals(&self) -> Result<()> {
        if self.file.is_none()
            && let Some((place, ..)) = self.totals()?
        {
            let message = "this row holds the totals or means of the others";
            let error = Error::input("total-row", message).at(place);
            return Err(error.remedy("remove it, or give {keep_totals} if it is a person's"));
        }
        Ok(())
    }

    /// A fault in the rows is left for the pass proper to report.
    fn totals(&self) -> Result<Option<(Place, usize, usize)>> {
        let is_searched = !self.options.keep_totals && !self.holds_only_features();
        match is_searched.then(|| self.find_totals()) {
            Some(Err(error)) if error.code() == "cancelled" => Err(error),
            found => Ok(found.and_then(Result::ok).flatten()),
        }
    }

    /// The same file without its rows of totals or means.
    pub(crate) fn without_totals(self) -> Result<Self> {
        let Some((place, above, count)) = self.totals()? else {
            return Ok(self);
        };
        let mut data = match above {
            0 => self.without_first(place),
            _ => self.beginning(above),
        };
        let rows = counted(count, "row");
        let note = format!("passed over {rows} of totals or means, from {place}");
        data.remarks.guessed(note, "keep_totals");
        Ok(data)
    }

    /// Glances at the two ends. Tells whether a row there may be a summary, and how many of the last
    /// rows begin at one that is called a total.
    fn glance(&self) -> Result<(bool, Option<usize>)> {
        let head = last_rows(&self.beginning(NEAR_ROWS))?;
        // The tail of a text may begin inside a quoted cell.
        let tail = last_rows(&self.ending(NEAR_ROWS)).or_else(|_| last_rows(self))?;
        let (before, last) = tail.split_at(tail.len().saturating_sub(LAST_ROWS));
        let mut near = vec![Numbers::default(); self.names.len()];
        (head.iter().skip(1).chain(before)).for_each(|line| add(&mut near, line));
        // Such a row ends the table, unless it is one of several subtotals.
        let mut middle = head.iter().dropping_back(LAST_ROWS).skip(1).chain(before);
        let is_only = middle.all(|line| !line.is_titled);
        let titled = last.iter().position(|line| line.is_titled && is_only);
        let titled = titled.filter(|&at| at + before.len() > 0);
        let mut edges = head.iter().take(1).chain(last);
        let is_odd = edges.any(|line| stands_out(line, &near));
        let is_suspect = head.len() < NEAR_ROWS || titled.is_some() || is_odd;
        Ok((is_suspect, titled.map(|at| last.len() - at)))
    }

    /// The place of the first summary, the number of rows above it, and the number of summaries.
    fn find_totals(&self) -> Result<Option<(Place, usize, usize)>> {
        let (true, titled) = self.glance()? else {
            return Ok(None);
        };
        let spellings = Spellings::found(self, &Vec::from_iter(0..self.names.len()))?;
        let number = |column, cell: Cell| match spellings.of(column).value(cell) {
            Value::Number(value) => Some(value),
            _ => None,
        };
        // The first row, and the last ones.
        let mut edges = Vec::new();
        let mut columns = vec![Numbers::default(); self.names.len()];
        let line = |row: Row| Ok([Line::new(row, number)]);
        let scanned = self.for_each(usize::MAX, line, |line| {
            add(&mut columns, &line);
            edges.push(line);
            edges.drain(1..edges.len().saturating_sub(LAST_ROWS).max(1));
            Ok(())
        })?;
        // A total is of the rows above it, and those below it are further summaries.
        let aside = |at: usize| if at == 0 { &edges[..1] } else { &edges[at..] };
        let summary = (0..edges.len()).find(|&at| is_summary(aside(at), &columns));
        let titled = titled.and_then(|count| edges.len().checked_sub(count));
        Ok(summary.into_iter().chain(titled).min().map(|at| {
            let count = aside(at).len();
            let above = if at == 0 { 0 } else { scanned.rows - count };
            (edges[at].place, above, count)
        }))
    }
}
