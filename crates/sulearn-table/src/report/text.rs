//! The summary for a terminal.

use std::fmt;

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

/// Writes rows in columns, of which the first `texts` are set to the left and the rest to the right.
pub(crate) fn table(f: &mut fmt::Formatter<'_>, texts: usize, rows: &[Vec<String>]) -> fmt::Result {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<_> = (0..columns).map(width).collect();
    for row in rows {
        let cell = |(column, (cell, &width)): (usize, (&String, &usize))| match column < texts {
            true => format!("  {cell:width$}"),
            false => format!("  {cell:>width$}"),
        };
        let line: String = row.iter().zip(&widths).enumerate().map(cell).collect();
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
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
        writeln!(f)?;
        table(f, 1, &rows)?;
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
        for column in self.subgroups().chunk_by(|a, b| a.column == b.column) {
            let header = ["", "", "share", "95% interval", "against the rest"];
            let mut rows = vec![header.map(String::from).to_vec()];
            let mut small = Vec::new();
            for (of, class) in column.iter().zip((0..titles.len()).cycle()) {
                let level = format!("{} ({})", shown(of.level), counted(of.rows, "row"));
                let level = (class == 0).then_some(level);
                let Some((share, interval)) = of.share.zip(of.interval) else {
                    small.extend(level.zip(of.note));
                    continue;
                };
                let mut row = vec![level.unwrap_or_default(), titles[class].clone()];
                row.extend([percent(share), range(interval)]);
                if let Some((by, ends)) = of.difference.zip(of.difference_interval) {
                    let ends = ends.map(points).join(" to ");
                    row.push(format!("{} ({ends})", points(by)));
                }
                rows.push(row);
            }
            writeln!(f, "\nShares by {}:", shown(column[0].column))?;
            if rows.len() > 1 {
                table(f, 2, &rows)?;
            }
            if small.len() > SMALL_LEVELS {
                small = vec![(counted(small.len(), "level"), "no estimate")];
            }
            (small.iter()).try_for_each(|(level, why)| writeln!(f, "  {level}: {why}"))?;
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
            rows.push([profile.title()].into_iter().chain(cells).collect());
        }
        f.write_str("\nWhat sets the classes apart (means, and shares of categories):\n")?;
        table(f, 1, &rows)?;
        let why = (self.naming.as_deref()).and_then(|known| self.why_unnamed(known));
        why.map_or(Ok(()), |why| paragraph(f, "", &why))
    }
}
