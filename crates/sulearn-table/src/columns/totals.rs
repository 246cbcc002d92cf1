//! Rows of totals or means at an edge of the table, known by their values.

use std::ops::Range;

use itertools::Itertools;

use super::numbers::Numbers;
use super::spellings::Spellings;
use crate::cell::number::{Decimal, parse};
use crate::cell::spelling::Value;
use crate::cell::{Cell, loose_level};
use crate::error::Place;
use crate::source::{Block, Data, Row, Scanned};
use crate::words::counted;
use crate::{Error, Result};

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
        let first = row.cells.iter().find(|cell| !cell.is_empty());
        let title = first.map_or(String::new(), |cell| loose_level(&cell.text()));
        let numbers = row
            .cells
            .iter()
            .zip(0..)
            .map(|(cell, at)| number(at, *cell));
        let or_nan = |x: Option<f64>| x.filter(|x| x.is_finite()).unwrap_or(f64::NAN);
        Self {
            place: row.place,
            numbers: numbers.map(or_nan).collect(),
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
        let is_late = |row: &Row| row.index + NEAR_ROWS >= block.first + block.len();
        block.gather(usize::MAX, |row| {
            Ok(is_late(&row).then(|| Line::new(row, number)))
        })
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
    /// The same file without its rows of totals or means.
    pub(crate) fn without_totals(self) -> Result<Self> {
        let Some((people, place, count)) = self.totals()? else {
            return Ok(self);
        };
        let (mut data, rows) = (self.within(people), counted(count, "row"));
        let note = format!("passed over {rows} of totals or means, from {place}");
        data.remarks.guessed(note, "keep_totals");
        Ok(data)
    }

    /// Rows in memory go with their weights and positions, so the caller must remove such a row.
    pub(crate) fn refuse_totals(&self) -> Result<()> {
        if self.file.is_none()
            && let Some((_, place, _)) = self.totals()?
        {
            let message = "this row holds the totals or means of the others";
            let error = Error::input("total-row", message).at(place);
            return Err(error.remedy("remove it, or give {keep_totals} if it is a person's"));
        }
        Ok(())
    }

    /// The rows that are no summaries; and the place of the first that is one, and their number. A
    /// fault in the rows is left for the pass proper to report.
    fn totals(&self) -> Result<Option<(Range<usize>, Place, usize)>> {
        if self.options.keep_totals || self.holds_only_features() {
            return Ok(None);
        }
        self.find_totals().or_else(|error| match error.code() {
            "cancelled" => Err(error),
            _ => Ok(None),
        })
    }

    /// Glances at the two ends. Tells whether a row there may be a summary, and how many of the last
    /// rows begin at one that is called a total.
    fn glance(&self) -> Result<(bool, Option<usize>)> {
        let head = last_rows(&self.within(0..NEAR_ROWS))?;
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
        let is_suspect = head.len() < NEAR_ROWS
            || titled.is_some()
            || head[..1]
                .iter()
                .chain(last)
                .any(|line| stands_out(line, &near));
        Ok((is_suspect, titled.map(|at| last.len() - at)))
    }

    fn find_totals(&self) -> Result<Option<(Range<usize>, Place, usize)>> {
        let (true, titled) = self.glance()? else {
            return Ok(None);
        };
        let spellings = Spellings::found(self, &Vec::from_iter(0..self.names.len()))?;
        let number = |column, cell: Cell| match spellings.of(column).value(cell) {
            Value::Number(value) => Some(value),
            _ => None,
        };
        // The first row, and the last ones.
        let (mut edges, mut columns) = (Vec::new(), vec![Numbers::default(); self.names.len()]);
        let line = |row: Row| Ok([Line::new(row, number)]);
        let Scanned { rows, .. } = self.for_each(usize::MAX, line, |line| {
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
            let people = if at == 0 { 1..rows } else { 0..rows - count };
            (people, edges[at].place, count)
        }))
    }
}
