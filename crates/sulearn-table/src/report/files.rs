//! The report's tables as CSV, and its plots as SVG.

use serde_json::{Value, json};

use super::json::{coefficients, shared_columns, shares, subgroups};
use super::{Summary, charts};
use crate::output::{exact, write_row};

/// A table of these `fields` of the `rows`, unless there are none. An interval takes two columns.
fn csv(fields: &str, rows: impl IntoIterator<Item: serde::Serialize>) -> Option<String> {
    let rows = Vec::from_iter(rows.into_iter().map(|row| json!(row)));
    let mut columns = Vec::new();
    for field in fields.split(' ') {
        match field.strip_suffix("interval") {
            Some(of) => columns.extend([
                (format!("{of}low"), format!("/{field}/0")),
                (format!("{of}high"), format!("/{field}/1")),
            ]),
            None => columns.push((field.to_owned(), format!("/{field}"))),
        }
    }
    let mut text = Vec::new();
    write_row(&mut text, columns.iter().map(|(name, _)| name));
    for row in &rows {
        let cells = columns.iter().map(|(_, path)| match row.pointer(path) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.as_f64().map_or_else(|| other.to_string(), exact),
        });
        write_row(&mut text, cells);
    }
    String::from_utf8(text).ok().filter(|_| !rows.is_empty())
}

/// Each table's name and its CSV.
fn tables(summary: &Summary) -> [(&'static str, Option<String>); 8] {
    let classes = &summary.model.class_names();
    let profiles = summary.profiles.iter().flat_map(|of| {
        let each = classes.iter().zip(&of.means).zip(&of.intervals);
        each.map(|((class, mean), interval)| json!({"column": of.column, "level": of.level, "class": class, "mean": mean, "interval": interval}))
    });
    let bars = summary.scores.counts.iter().zip(summary.scores.first..);
    let bars = bars.flat_map(|(counts, bar)| {
        let interval = [bar, bar + 1].map(|edge| edge as f64 * summary.scores.width);
        let each = classes.iter().zip(counts);
        each.map(move |(class, rows)| json!({"interval": interval, "class": class, "rows": rows}))
    });
    let coefficients = coefficients(summary, false);
    let counts = summary.each(|found| &found.class_counts);
    let agreement = summary.found().and_then(|found| found.agreement);
    let of_subgroups = "column level rows class share interval difference difference_interval note";
    let of_coefficients = "feature class estimate standard_error interval stands_out";
    let of_columns = "column observed expected z suspect control";
    let of_profiles = "column level class mean interval";
    [
        ("shares", csv("class share interval", shares(summary))),
        ("subgroups", csv(of_subgroups, subgroups(summary))),
        ("profiles", csv(of_profiles, profiles)),
        ("coefficients", csv(of_coefficients, coefficients)),
        ("shared_columns", csv(of_columns, shared_columns(summary))),
        ("class_counts", csv("classes gain", counts)),
        ("agreement", csv("pairs observed chance z", agreement)),
        ("scores", csv("interval class rows", bars)),
    ]
}

pub(super) fn all(summary: &Summary) -> Vec<(String, Option<String>)> {
    let mut files = Vec::from(tables(summary).map(|(name, text)| (format!("{name}.csv"), text)));
    for (name, draw) in charts::ALL {
        let picture = draw(summary).map(|chart| chart.to_svg());
        files.push((format!("{name}.svg"), picture));
    }
    let methods = summary.methods().join("\n\n") + "\n";
    files.push(("methods.txt".to_owned(), Some(methods)));
    files
}
