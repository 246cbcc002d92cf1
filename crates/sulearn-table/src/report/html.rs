//! The summary as one page, with no scripts and nothing to fetch. maud escapes all text.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use sulearn::{Assessment, Verdict};

use super::{Summary, plots};
use crate::words::{counted, percent};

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
    let found = summary.report.assessment.as_ref();
    let sections = [
        found.map(verdict),
        warnings(summary),
        Some(figures(summary)),
        profiles(summary),
        Some(scores(summary)),
        found.and_then(agreement),
        found.map(|found| share(summary, found)),
        Some(method(summary)),
    ];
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
                header { h1 { "Two classes, learned from pairs" } p { (summary.what_was_read()) } }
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
    // Without their ids, warnings about several rows read alike.
    let mut messages: Vec<_> = (summary.warnings().iter().map(|w| w.message.clone())).collect();
    messages.dedup();
    (!messages.is_empty()).then(|| section("wide verdict unsure", "Warnings", list(&messages)))
}

fn figures(summary: &Summary) -> Markup {
    let [positive, _] = summary.class_titles();
    let figure = |name: &str, value: &str, detail: &str| {
        html! { div { span { (name) } b { (value) } span { (detail) } } }
    };
    let found = summary.report.assessment.as_ref();
    html! { section.wide.figures {
        @if let Some((share, interval)) = summary.share() {
            (figure(&format!("Share of {positive}"), &share, &interval))
        }
        (figure(&format!("Classed as {positive}"), &percent(summary.portrait.share), "of the rows read"))
        @if let Some(accuracy) = found.and_then(|found| found.accuracy) {
            (figure("Estimated accuracy", &format!("{:.0}%", 100.0 * accuracy), "judged from pairs, not labels"))
        }
    } }
}

fn profiles(summary: &Summary) -> Option<Markup> {
    let (contrasts, titles) = (&summary.portrait.contrasts, summary.class_titles());
    let greatest = contrasts.first()?.effect.abs();
    let body = html! {
        table {
            thead { tr { td {} th { span.key.one { (titles[0]) } } td {} th { span.key.other { (titles[1]) } } } }
            tbody { @for contrast in contrasts {
                @let [one, other] = contrast.shown_means();
                tr {
                    th scope="row" { (contrast.title()) }
                    td { (one) }
                    td.bar { (plots::effect(contrast.effect, greatest, &titles)) }
                    td { (other) }
                }
            } }
        }
        p.caption {
            "Means, and shares of categories, in each predicted class. A bar points to the class in "
            "which the column is higher; its length is the difference in standard deviations. "
            @if summary.model.classes().is_some() {
                "The names come from the rows given as known."
            } @else {
                "Pairs cannot name the classes: judge by these columns, or fit again with rows whose class is known."
            }
        }
    };
    Some(section("wide", "What sets the classes apart", body))
}

fn scores(summary: &Summary) -> Markup {
    let ([positive, negative], portrait) = (summary.class_titles(), &summary.portrait);
    let body = html! {
        p.legend { span.key.other { (negative) } span.key.one { (positive) } }
        (plots::scores(&portrait.histogram))
        p.caption {
            "Rows near the dashed line are the least certain."
            @if portrait.rows < summary.rows {
                " This plot and the class profiles use a random sample of " (counted(portrait.rows, "row")) "."
            }
        }
    };
    section("", "Scores by predicted class", body)
}

fn agreement(found: &Assessment) -> Option<Markup> {
    let agreement = found.agreement.as_ref()?;
    let body = html! {
        (plots::agreement(agreement))
        p.caption {
            "How often a pair is classed as it says by a fit that never saw it, over "
            (counted(agreement.pairs, "pair")) ". Partners' scores agree by "
            (format!("{:.1}", agreement.z)) " standard errors more than chance."
        }
    };
    Some(section("", "Held-out agreement against chance", body))
}

fn share(summary: &Summary, found: &Assessment) -> Markup {
    let title = format!("Evidence on the share of {}", summary.class_titles()[0]);
    let body = html! {
        @if found.share_profile.is_empty() {
            p { "The pairs say nothing of it: any share would fit them." }
        } @else {
            (plots::share(found))
            p.caption {
                "The curve is how well each share fits the pairs. The solid line is the estimate, the "
                "band is its 95% interval, and a dashed line marks an even split."
            }
        }
    };
    section("", &title, body)
}

fn method(summary: &Summary) -> Markup {
    let body = html! {
        p { (summary.method()) }
        (list(&summary.remarks.notes))
        p.caption {
            "The classes are whatever the pairs agree on, which may not be the trait of interest. "
            "This page holds no ids. Written by sulearn " (env!("CARGO_PKG_VERSION")) "."
        }
    };
    section("", "How it was fitted", body)
}
