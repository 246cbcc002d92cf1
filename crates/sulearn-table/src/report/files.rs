//! The report's tables as CSV, and its plots as SVG.

use serde_json::{Value, json};

use super::{Summary, charts};
use crate::output::{exact, write_row};

/// A table of these `fields` of the `rows`, unless there are none. An interval takes two columns.
fn csv(fields: &str, rows: &[Value]) -> Option<String> {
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
    for row in rows {
        let cells = columns.iter().map(|(_, path)| match row.pointer(path) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.as_f64().map_or_else(|| other.to_string(), exact),
        });
        write_row(&mut text, cells);
    }
    String::from_utf8(text).ok().filter(|_| !rows.is_empty())
}

/// Each table's name, its fields and its rows.
fn tables(summary: &Summary) -> [(&'static str, &'static str, Value); 8] {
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
    let mut coefficients = summary.coefficients();
    coefficients.retain(|of| !of.is_personal);
    let counts = summary.found().map(|found| &found.class_counts);
    let agreement = summary.found().map(|found| found.agreement.as_slice());
    [
        ("shares", "class share interval", json!(summary.shares())),
        (
            "subgroups",
            "column level rows class share interval difference difference_interval note",
            json!(summary.subgroups()),
        ),
        (
            "profiles",
            "column level class mean interval",
            profiles.collect(),
        ),
        (
            "coefficients",
            "feature class estimate standard_error interval stands_out",
            json!(coefficients),
        ),
        (
            "shared_columns",
            "column observed expected z suspect control",
            json!(summary.likenesses()),
        ),
        ("class_counts", "classes gain", json!(counts)),
        ("agreement", "pairs observed chance z", json!(agreement)),
        ("scores", "interval class rows", bars.collect()),
    ]
}

pub(super) fn all(summary: &Summary) -> Vec<(String, Option<String>)> {
    let mut files = Vec::new();
    for (name, fields, rows) in tables(summary) {
        let text = rows.as_array().and_then(|rows| csv(fields, rows));
        files.push((format!("{name}.csv"), text));
    }
    for (name, draw) in charts::ALL {
        let picture = draw(summary).map(|chart| chart.to_svg());
        files.push((format!("{name}.svg"), picture));
    }
    let methods = summary.methods().join("\n\n") + "\n";
    files.push(("methods.txt".to_owned(), Some(methods)));
    files
}
