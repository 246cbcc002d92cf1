//! The summary as one page, with no scripts and nothing to fetch. maud escapes all text.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use sulearn::{Assessment, Verdict};

use super::curves::side_by_side;
use super::plots::{Chart, paint};
use super::{Summary, charts, range, whole_percent};
use crate::Warning;

const STYLE: &str = include_str!("report.css");

/// A sentence fragment as a sentence.
fn sentence(text: &str) -> String {
    let mut letters = text.trim_end_matches('.').chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).chain(['.']).collect()
}

fn list(items: &[String]) -> Markup {
    html! { @if !items.is_empty() { ul { @for item in items { li { (sentence(item)) } } } } }
}

fn section(class: &str, title: &str, body: Markup) -> Markup {
    html! { section class=(class) { h2 { (title) } (body) } "\n" }
}

pub(super) fn page(summary: &Summary) -> String {
    let mut sections = vec![summary.found().map(verdict), warnings(summary)];
    for (name, draw) in charts::ALL {
        sections.extend((name == "coefficients").then(|| profiles(summary)));
        sections.push(draw(summary).map(|found| chart(&found)));
        sections.extend((name == "shares").then(|| figures(summary)));
    }
    let notes = &summary.remarks.notes;
    sections.extend([
        (!notes.is_empty()).then(|| section("wide", "Notes on the data", list(notes))),
        Some(methods(summary)),
    ]);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "sulearn report" }
                style { (PreEscaped(STYLE)) }
            }
            body { main.sulearn {
                header { h1 { (summary.model.n_classes()) " classes, learned from pairs" } p { (summary.what_was_read()) } }
                @for section in sections.into_iter().flatten() { (section) }
            } }
        }
    };
    page.into_string() + "\n"
}

fn verdict(found: &Assessment) -> Markup {
    let class = match found.verdict {
        Verdict::Reliable => "wide verdict good",
        Verdict::NoSignal => "wide verdict bad",
        _ => "wide verdict unsure",
    };
    let title = format!("Verdict: {}", found.verdict);
    section(class, &title, list(&found.reasons))
}

fn warnings(summary: &Summary) -> Option<Markup> {
    let mut all: Vec<_> = summary.warnings().iter().collect();
    if all.iter().any(|warning| warning.code == "known-disagree") {
        all.retain(|warning| warning.code != "known-contradicted");
    }
    let item = |warning: &Warning| {
        // The verdict has given the count of known rows already.
        let is_counted = warning.code == "known-disagree" && summary.agreeing_rows().is_none();
        let parts = warning.message.split_once("; ").filter(|_| is_counted);
        let text = sentence(parts.map_or(&warning.message, |(_, advice)| advice));
        // An option to paste is set apart, so that neither a line break nor a full stop gets into it.
        let last = (warning.remedies().last()).filter(|last| last.value.is_some());
        let lead = last.and_then(|last| last.advice.strip_suffix(" {}"));
        match lead.and_then(|lead| Some(text.rfind(&format!("{lead} "))? + lead.len() + 1)) {
            Some(at) => html! { li { (text[..at]) code { (text[at..].trim_end_matches('.')) } } },
            None => html! { li { (text) } },
        }
    };
    let body = html! { ul { @for warning in &all { (item(warning)) } } };
    (!all.is_empty()).then(|| section("wide verdict unsure", "Warnings", body))
}

fn figures(summary: &Summary) -> Option<Markup> {
    let figure = |name: &str, value: String, detail: &str| html! { div { span { (name) } b { (value) } span { (detail) } } };
    let figures = html! {
        @if let Some(accuracy) = summary.found()?.accuracy {
            (figure("Estimated accuracy", whole_percent(accuracy), "judged from pairs, not labels"))
        }
        @if let Some(accuracy) = summary.accuracy_with_pairs() {
            (figure("With their own pairs", whole_percent(accuracy), "expected on these rows"))
        }
        @if let Some(known) = summary.agreeing_rows() {
            @let interval = format!("95% interval {}", range(known.interval));
            (figure("Known rows that agree", format!("{} of {}", known.agree, known.rows), &interval))
        }
    };
    (!figures.0.is_empty()).then(|| html! { section.wide.figures { (figures) } })
}

/// A name that a narrow page can break after its marks, rather than within its words.
fn breakable(name: &str) -> Markup {
    html! { @for (at, part) in name.split_inclusive(['.', '_', '=']).enumerate() { @if at > 0 && name.len() > 20 { wbr; } (part) } }
}

fn chart(chart: &Chart) -> Markup {
    let (axis, measure) = &chart.axis;
    let ticks = html! { svg.ticks aria-hidden="true" { (axis.draw()) } };
    let body = html! {
        @if chart.panel.is_some() { div.plot { (side_by_side(&chart.title, chart.panel.as_slice(), &[])) } } @else { table.plotted {
            thead { tr { td {} th.estimate { (measure) } td.drawn {} } }
            tbody {
                @for line in &chart.lines {
                    @let label = html! { (breakable(&line.label)) " " span.remark { (line.remark) } };
                    @if line.value.is_none() { tr.heading { th colspan="3" { (label) } } } @else { tr {
                        th scope="row" { (label) }
                        td.estimate { b { (line.figure) } " " span.interval { (line.detail) } }
                        td.drawn { svg aria-hidden="true" { (line.draw(axis)) } }
                    } }
                }
                @if chart.lines.iter().any(|line| line.value.is_some()) { tr.axis { td colspan="2" {} td.drawn { (ticks) } } }
            }
        } }
        p.caption { (chart.caption) }
    };
    let class = match chart.lines.len() {
        0 => "",
        1..=12 => "wide",
        _ => "wide long",
    };
    section(class, &chart.title, body)
}

fn profiles(summary: &Summary) -> Option<Markup> {
    let titles = summary.class_titles();
    let body = if summary.profiles.is_empty() {
        summary.signal()?;
        html! { p { "No one column does, by more than chance." } }
    } else {
        html! {
            // A few classes at a time, so that a printed page holds them all.
            @for first in (0..titles.len()).step_by(6) { div.scrolls { table.profiles {
                @let classes = first..titles.len().min(first + 6);
                thead { tr { td {} @for class in classes.clone() { th { span.key style={ "--paint:" (paint(class)) } { (titles[class]) } } } } }
                tbody { @for profile in &summary.profiles { tr {
                    th scope="row" { (breakable(&profile.title())) }
                    @for class in classes.clone() {
                        @let [mean, interval] = &profile.cells[class];
                        td { span.highest[profile.means.iter().all(|&other| other <= profile.means[class])] { (mean) } " " span.interval { (interval) } }
                    }
                } } }
            } } }
            p.caption {
                "Means, and shares of categories, in each class, with 95% intervals. They allow for rows that are classed wrongly. "
                "The highest of each row is in bold, and only columns that stand out from chance are listed. "
                (summary.why_unnamed("rows whose class is known").unwrap_or_default())
            }
        }
    };
    Some(section("wide", "What sets the classes apart", body))
}

fn methods(summary: &Summary) -> Markup {
    let has_known = summary.found().is_some_and(|found| found.known.is_some());
    let body = html! {
        @for paragraph in summary.methods() { p { (paragraph) } }
        p.caption {
            "The classes are whatever the pairs agree on, which may not be the trait of interest"
            (if has_known { ". " } else { "; only rows whose class is known can show that it is. " })
            "This page holds no ids."
        }
    };
    section("wide", "Methods", body)
}
