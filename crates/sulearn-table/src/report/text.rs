//! The summary for a terminal.

use std::fmt;

use super::Summary;
use crate::words::percent;

/// How many columns are shown as setting the classes apart.
const CONTRASTS: usize = 6;
const LINE_WIDTH: usize = 96;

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

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [positive, negative] = self.class_titles();
        paragraph(f, "", &self.what_was_read())?;
        (self.remarks.notes.iter()).try_for_each(|note| paragraph(f, "  - ", note))?;
        paragraph(f, "", &self.method())?;

        writeln!(f)?;
        if let Some(found) = &self.report.assessment {
            writeln!(f, "Verdict: {}", found.verdict)?;
            (found.reasons.iter()).try_for_each(|reason| paragraph(f, "  - ", reason))?;
            writeln!(f)?;
        }
        if let Some((share, interval)) = self.share() {
            writeln!(
                f,
                "Share of {positive} in the population: {share} ({interval})"
            )?;
        }
        let about = if self.portrait.rows < self.rows {
            "about "
        } else {
            ""
        };
        writeln!(
            f,
            "Rows classed as {positive}: {about}{}",
            percent(self.portrait.share)
        )?;

        let contrasts = self.portrait.contrasts.iter().take(CONTRASTS);
        let rows: Vec<_> = contrasts.map(|c| (c.title(), c.shown_means())).collect();
        if rows.is_empty() {
            return Ok(());
        }
        let header = (String::new(), [positive, negative]);
        let all = || std::iter::once(&header).chain(&rows);
        let length = |text: &String| text.chars().count();
        let left = all().map(|(title, _)| length(title)).max().unwrap_or(0);
        let cell = all()
            .flat_map(|(_, means)| means)
            .map(length)
            .max()
            .unwrap_or(0);
        writeln!(
            f,
            "\nWhat sets the classes apart (means, and shares of categories):"
        )?;
        all().try_for_each(|(title, [a, b])| {
            writeln!(f, "  {title:left$}  {a:>cell$}  {b:>cell$}")
        })?;
        if let (None, Some(known)) = (self.model.classes(), &self.naming) {
            writeln!(
                f,
                "Pairs cannot name the classes: judge by these columns, or give {known}."
            )?;
        }
        Ok(())
    }
}
