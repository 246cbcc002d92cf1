//! Rows of totals or means at an edge of the table, known by their values.

use super::numbers::Numbers;
use super::spellings::Spellings;
use crate::Warning;
use crate::cell::loose_level;
use crate::cell::spelling::Value;
use crate::error::Place;
use crate::source::{Data, Row, Scanned};

/// With fewer other rows, a sum can come about by chance.
const LEAST_ROWS: usize = 5;
/// The odds against chance that a row of sums needs, and a row of means, which lies among the data.
const SUM_ODDS: f64 = 20.0;
const MEAN_ODDS: f64 = 1e5;

/// One cell of an edge row, beside the other rows of its column.
struct Entry {
    value: f64,
    sum: f64,
    count: usize,
    span: f64,
}

impl Entry {
    /// One in the last decimal place.
    fn unit(&self) -> f64 {
        let text = self.value.to_string();
        let decimals = text
            .split_once('.')
            .map_or(0, |(_, decimals)| decimals.len());
        10f64.powi(-(decimals as i32)).max(1e-9 * self.value.abs())
    }

    /// The odds against its being their sum by chance, if it is.
    fn as_sum(&self) -> Option<f64> {
        // The cells shown may have been rounded after they were summed.
        let tolerance = (self.unit() / 2.0).max(1e-4 * self.value.abs());
        let is_sum = self.value != 0.0 && (self.value - self.sum).abs() <= tolerance;
        is_sum.then(|| (self.value.abs() / (2.0 * tolerance)).max(1.0))
    }

    fn as_mean(&self) -> Option<f64> {
        let is_mean = (self.value - self.sum / self.count as f64).abs() <= 0.6 * self.unit();
        // The middle of a scale is a common answer.
        let is_answer = self.value.fract() == 0.0 && self.span < 100.0;
        is_mean.then(|| {
            if is_answer {
                1.0
            } else {
                (self.span / 4.0 / self.unit()).max(1.0)
            }
        })
    }
}

fn sums_up(entries: &[Entry]) -> bool {
    let is_shown = |odds_of: fn(&Entry) -> Option<f64>, needed: f64| {
        let odds: Vec<_> = entries.iter().filter_map(odds_of).collect();
        2 * odds.len() > entries.len() && odds.iter().product::<f64>() >= needed
    };
    is_shown(Entry::as_sum, SUM_ODDS) || is_shown(Entry::as_mean, MEAN_ODDS)
}

/// Warns of the first row or one of the last, if it sums up the rest of these columns.
/// `is_used` tells the rows that went into them.
pub(crate) fn warning(
    data: &Data,
    scanned: &Scanned,
    spellings: &Spellings,
    columns: &[(usize, &Numbers)],
    is_used: impl Fn(&Row) -> bool,
) -> Option<Warning> {
    if data.is_sparse() {
        return None;
    }
    let (mut edges, mut named) = (Vec::<(Place, Vec<_>)>::new(), None);
    data.for_each_edge_row(scanned, |row| {
        let number = |&(column, _): &(usize, _)| match spellings.of(column).value(row.cells[column])
        {
            Value::Number(value) => Some(value),
            _ => None,
        };
        let title = loose_level(&row.cells.first().map_or("".into(), |cell| cell.text()));
        let titles = ["total", "totals", "grand total", "sum", "mean"];
        named =
            (is_used(&row) && titles.contains(&title.trim_end_matches(':'))).then_some(row.place);
        if is_used(&row) {
            edges.push((row.place, columns.iter().map(number).collect()));
        }
    });
    let is_summary = |&at: &usize| {
        // A total is of the rows above it, and those below it are further summaries.
        let aside = if at == 0 { &edges[..1] } else { &edges[at..] };
        let entry = |(column, (_, numbers)): (usize, &(usize, &Numbers))| {
            let values = || aside.iter().filter_map(|(_, values)| values[column]);
            let count = numbers.count.checked_sub(values().count())?;
            let (low, high) = numbers.range();
            let sum = numbers.sum() - values().sum::<f64>();
            let value = edges[at].1[column].filter(|_| count >= LEAST_ROWS)?;
            Some(Entry {
                value,
                sum,
                count,
                span: high - low,
            })
        };
        sums_up(
            &columns
                .iter()
                .enumerate()
                .filter_map(entry)
                .collect::<Vec<_>>(),
        )
    };
    let place = ((0..edges.len()).find(is_summary).map(|at| edges[at].0)).or(named)?;
    let message = format!(
        "the row at {place} looks like totals or means, but is used as data; remove it if it is"
    );
    Some(Warning::new("total-row", message))
}
