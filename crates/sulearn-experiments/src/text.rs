//! Markdown tables that are also aligned for a terminal.

/// The first row is the header. The first column is aligned left, and the others right.
pub fn table(rows: &[Vec<String>]) -> String {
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

/// A figure to so many decimals, or a dash where there was nothing to measure (NaN).
pub fn figure(value: f64, decimals: usize) -> String {
    if value.is_nan() {
        "-".into()
    } else {
        format!("{value:.decimals$}")
    }
}
