//! What one draw shows, and the tables that many draws add up to.

use serde::{Deserialize, Serialize};
use statrs::statistics::Statistics;

/// Figures by name. A name may occur several times, as with one interval for each class, or not at all.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Record(Vec<(String, f64)>);

impl Record {
    pub fn add(&mut self, name: &str, value: f64) {
        self.0.push((name.to_owned(), value));
    }

    /// Adds a share, or a yes or no, in percent.
    pub fn percent(&mut self, name: &str, share: impl Into<f64>) {
        self.add(name, 100.0 * share.into());
    }

    /// The first figure of this name.
    pub fn get(&self, name: &str) -> Option<f64> {
        Some(self.0.iter().find(|figure| figure.0 == name)?.1)
    }
}

/// Every figure of this name, in rising order.
pub fn values(records: &[Record], name: &str) -> Vec<f64> {
    let figures = records.iter().flat_map(|record| &record.0);
    let mut values = Vec::from_iter(figures.filter(|of| of.0 == name).map(|of| of.1));
    values.sort_by(f64::total_cmp);
    values
}

/// The standard error of the mean; 0 for one value.
pub fn standard_error(values: &[f64]) -> f64 {
    (values.population_variance() / (values.len().max(2) - 1) as f64).sqrt()
}

/// A table's cell. Its `heading` names a figure, whose mean it gives. After the name, "(error)" adds the standard
/// error and "(range)" the least and the greatest, and "(median)" asks for that instead.
pub fn cell(records: &[Record], heading: &str) -> String {
    let (name, summary) = heading.split_once(" (").unwrap_or((heading, ""));
    let values = &values(records, name)[..];
    let mean = values.mean();
    match (summary, values) {
        (_, []) => "-".into(),
        ("median)", _) => format!("{:.1}", values[values.len() / 2]),
        ("error)", [_, _, ..]) => format!("{mean:.1} ({:.1})", standard_error(values)),
        ("range)", [least, .., greatest]) => format!("{mean:.1} ({least:.1}–{greatest:.1})"),
        _ if mean != 0.0 && mean.abs() < 1.0 => format!("{mean:.2}"),
        _ => format!("{mean:.1}"),
    }
}

/// A Markdown table that is also aligned for a terminal. The first row is the header.
pub fn markdown(rows: &[Vec<String>]) -> String {
    let lengths = |k: usize| rows.iter().map(move |row| row[k].chars().count());
    let widths = Vec::from_iter((0..rows[0].len()).map(|k| lengths(k).fold(3, usize::max)));
    let mut rule = Vec::from_iter(widths.iter().map(|width| "-".repeat(width - 1) + ":"));
    rule[0] = "-".repeat(widths[0]);
    let mut text = String::new();
    for row in [&rows[0], &rule].into_iter().chain(&rows[1..]) {
        text += &format!("| {:1$} |", row[0], widths[0]);
        text.extend((1..row.len()).map(|k| format!(" {:>1$} |", row[k], widths[k])));
        text.push('\n');
    }
    text
}

#[test]
fn the_standard_error_uses_the_sample_variance() {
    // The sample variance of 1, 2, 3, 6 is 14/3.
    let expected = (14.0f64 / 12.0).sqrt();
    approx::assert_relative_eq!(standard_error(&[1.0, 2.0, 3.0, 6.0]), expected);
    assert_eq!(standard_error(&[5.0]), 0.0);
}

#[test]
fn a_cell_pools_every_figure_of_its_name() {
    let mut records = [Record::default(), Record::default()];
    records[0].add("x", 1.0);
    records[0].add("x", 2.0);
    records[1].add("x", 6.0);
    records[1].percent("y", true);
    let cells = ["x (range)", "x (median)", "y", "z"].map(|heading| cell(&records, heading));
    assert_eq!(cells, ["3.0 (1.0–6.0)", "2.0", "100.0", "-"]);
}
