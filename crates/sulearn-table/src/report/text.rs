//! The summary for a terminal.

use std::fmt;

use itertools::{Itertools, chain};
use sulearn::KnownRows;

use super::{Summary, points, range, whole_percent};
use crate::words::{counted, percent, printable, shown};

/// How many columns are shown as setting the classes apart. The report has more.
const PROFILES: usize = 4;
/// More levels than this that have no estimate are counted, and not listed.
pub(super) const SMALL_LEVELS: usize = 5;
const LINE_WIDTH: usize = 80;

/// Writes a paragraph that starts with `lead`, with its further lines indented as far.
fn paragraph(f: &mut fmt::Formatter<'_>, lead: &str, text: &str) -> fmt::Result {
    let mut line = lead.to_owned();
    for (at, word) in text.split(' ').enumerate() {
        if at > 0 && line.chars().count() + word.chars().count() >= LINE_WIDTH {
            writeln!(f, "{line}")?;
            line = " ".repeat(lead.len());
        } else if at > 0 {
            line.push(' ');
        }
        line += word;
    }
    writeln!(f, "{line}")
}

/// Rows in columns, of which the first `texts` are set to the left and the rest to the right.
pub fn table(texts: usize, rows: &[Vec<String>]) -> String {
    let cells = rows
        .iter()
        .flat_map(|row| row.iter().map(|cell| cell.chars().count()).enumerate());
    let widths = cells.into_grouping_map().max();
    let cell = |(column, cell): (usize, &String)| match widths[&column] {
        width if column < texts => format!("  {cell:width$}"),
        width => format!("  {cell:>width$}"),
    };
    let line = |row: &Vec<String>| String::from_iter(row.iter().enumerate().map(cell));
    String::from_iter(rows.iter().map(|row| format!("{}\n", line(row).trim_end())))
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        paragraph(f, "", &self.opening())?;
        (self.remarks.notes.iter()).try_for_each(|note| paragraph(f, "  - ", note))?;
        if let Some(found) = self.found() {
            writeln!(f, "\nVerdict: {}", found.verdict)?;
            (found.reasons.iter()).try_for_each(|reason| paragraph(f, "  - ", reason))?;
        }
        if let Some(with) = self.accuracy_with_pairs().map(whole_percent) {
            let rows = "of these rows should be classed correctly";
            writeln!(f, "  - With their own pairs, about {with} {rows}.")?;
        }
        if let Some(known @ KnownRows { agree, rows, .. }) = self.agreeing_rows() {
            let interval = format!("95% interval {}", range(known.interval));
            writeln!(f, "  - Known rows: {agree} of {rows} agree ({interval}).")?;
        }
        self.write_shares(f)?;
        self.write_subgroups(f)?;
        self.write_profiles(f)
    }
}

impl Summary {
    fn write_shares(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let titles = self.class_titles();
        let mut rows = Vec::new();
        for (class, title) in titles.iter().enumerate() {
            let classed = percent(self.scores.shares[class]);
            rows.push(match self.signal().map(|found| found.shares[class]) {
                Some(of) => vec![
                    format!("Share of {title}:"),
                    percent(of.share),
                    format!("(95% interval {})", range(of.interval)),
                ],
                None => vec![format!("Rows classed as {title}:"), classed],
            });
        }
        write!(f, "\n{}", table(1, &rows))?;
        if self.found().is_some_and(|of| !of.class_counts.is_empty()) {
            writeln!(f, "The number of classes was chosen from held-out pairs.")?;
        }
        let column = match self.model.gives_probabilities() {
            true => "`probability` is that of",
            false => "a `score` of 0 or more is",
        };
        match &titles[..] {
            [first, _] => paragraph(f, "", &format!("In predictions, {column} {first}.")),
            _ => Ok(()),
        }
    }

    fn write_subgroups(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let titles = self.class_titles();
        for (column, levels) in &self.levels().chunk_by(|level| level.0) {
            let header = ["", "", "share", "95% interval", "against the rest"];
            let (mut rows, mut small) = (vec![header.map(String::from).to_vec()], Vec::new());
            for (_, level, found) in levels {
                let mut level = format!("{} ({})", shown(level), counted(found.rows, "row"));
                small.extend(
                    self.why_no_shares(found)
                        .map(|why| format!("  {level}: {why}\n")),
                );
                for (class, (of, title)) in found.shares.iter().zip(&titles).enumerate() {
                    let row = rows.push_mut(vec![std::mem::take(&mut level), title.clone()]);
                    row.extend([percent(of.share), range(of.interval)]);
                    if let Some(by) = found.differences.get(class) {
                        let ends = by.interval.map(points).join(" to ");
                        row.push(format!("{} ({ends})", points(by.estimate)));
                    }
                }
            }
            if small.len() > SMALL_LEVELS {
                small = vec![format!(
                    "  {}: no estimate\n",
                    counted(small.len(), "level")
                )];
            }
            let table = table(2, if rows.len() > 1 { &rows } else { &[] });
            write!(
                f,
                "\nShares by {}:\n{table}{}",
                shown(column),
                small.concat()
            )?;
        }
        Ok(())
    }

    fn write_profiles(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.profiles.is_empty() {
            let none = "\nNo one column sets the classes apart by more than chance.\n";
            return f.write_str(self.signal().map_or("", |_| none));
        }
        let titles = self.class_titles();
        let are_two = titles.len() == 2;
        let width = if are_two { 24 } else { 12 };
        let mut rows = vec![vec![String::new()]];
        rows[0].extend(titles.iter().map(|title| printable(title, width)));
        for profile in self.profiles.iter().take(PROFILES.max(titles.len())) {
            let cells = profile.cells.iter().map(|[mean, interval]| match are_two {
                true => format!("{mean} ({interval})"),
                false => mean.clone(),
            });
            rows.push(chain([profile.title()], cells).collect_vec());
        }
        f.write_str("\nWhat sets the classes apart (means, and shares of categories):\n")?;
        f.write_str(&table(1, &rows))?;
        let why = (self.naming.as_deref()).and_then(|known| self.why_unnamed(known));
        why.map_or(Ok(()), |why| paragraph(f, "", &why))
    }
}
