//! The summary as one page, with no scripts and nothing to fetch. maud escapes all text.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use sulearn::{Assessment, Verdict};

use super::plots::{self, key};
use super::{Summary, range, tables, whole_percent};
use crate::Warning;
use crate::words::{counted, percent, shown};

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
    let (found, classes) = (summary.found(), summary.model.n_classes());
    let wide = |title: &str, body: Option<Markup>| body.map(|body| section("wide", title, body));
    let mut sections = vec![
        found.map(verdict),
        warnings(summary),
        figures(summary),
        wide("The classes' shares", tables::shares(summary)),
    ];
    sections.extend(summary.subgroups().iter().map(|subgroups| {
        let title = format!("Shares by {}", shown(subgroups.column));
        wide(&title, Some(tables::subgroups(summary, subgroups)))
    }));
    sections.extend([
        wide("What sets the classes apart", tables::profiles(summary)),
        wide("What partners share", tables::likenesses(summary)),
        wide("Coefficients", tables::coefficients(summary)),
        Some(scores(summary)),
        found.and_then(agreement),
        found
            .filter(|_| classes == 2)
            .map(|found| share(summary, found)),
        tables::class_counts(summary)
            .map(|body| section("", "Evidence on the number of classes", body)),
        Some(method(summary)),
    ]);
    let words = [
        "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine",
    ];
    let classes = (words.get(classes - 2)).map_or(classes.to_string(), |word| (*word).to_owned());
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
                header { h1 { (classes) " classes, learned from pairs" } p { (summary.what_was_read()) } }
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
    let has = |code: &str| {
        summary
            .warnings()
            .iter()
            .any(|warning| warning.code == code)
    };
    let is_news =
        |warning: &&Warning| !(warning.code == "known-contradicted" && has("known-disagree"));
    let item = |warning: &Warning| {
        let text = sentence(match warning.message.split_once("; ") {
            // The verdict has given the count already.
            Some((_, advice))
                if warning.code == "known-disagree" && summary.agreeing_rows().is_none() =>
            {
                advice
            }
            _ => &warning.message,
        });
        // An option to paste is set apart, so that neither a line break nor a full stop gets into it.
        let last = (warning.remedies().last()).filter(|last| last.value.is_some());
        let lead = last.and_then(|last| last.advice.strip_suffix(" {}"));
        match lead.and_then(|lead| Some(text.rfind(&format!("{lead} "))? + lead.len() + 1)) {
            Some(at) => html! { li { (text[..at]) code { (text[at..].trim_end_matches('.')) } } },
            None => html! { li { (text) } },
        }
    };
    let items: Vec<_> = summary
        .warnings()
        .iter()
        .filter(is_news)
        .map(item)
        .collect();
    let body = html! { ul { @for item in &items { (item) } } };
    (!items.is_empty()).then(|| section("wide verdict unsure", "Warnings", body))
}

fn figures(summary: &Summary) -> Option<Markup> {
    let mut figures = Vec::new();
    let mut figure = |name: &str, value: String, detail: &str| {
        figures.push(html! { div { span { (name) } b { (value) } span { (detail) } } });
    };
    if let [first, _] = &summary.class_titles()[..] {
        if let Some(found) = summary.signal() {
            let interval = format!("95% interval {}", range(found.prior_interval));
            figure(
                &format!("Share of {first}"),
                percent(found.share),
                &interval,
            );
        }
        figure(
            &format!("Classed as {first}"),
            percent(summary.portrait.shares[0]),
            "of the rows read",
        );
    }
    if let Some(accuracy) = summary.found().and_then(|found| found.accuracy) {
        figure(
            "Estimated accuracy",
            whole_percent(accuracy),
            "judged from pairs, not labels",
        );
    }
    if let Some([_, with]) = summary.accuracy_with_pairs() {
        figure(
            "With their own pairs",
            whole_percent(with),
            "on these rows, if predict gets the pairs too",
        );
    }
    if let Some(known) = summary.agreeing_rows() {
        let interval = format!("95% interval {}", range(known.interval));
        figure(
            "Known rows that agree",
            format!("{} of {}", known.agree, known.rows),
            &interval,
        );
    }
    (!figures.is_empty())
        .then(|| html! { section.wide.figures { @for figure in figures { (figure) } } })
}

fn scores(summary: &Summary) -> Markup {
    let (titles, portrait) = (summary.class_titles(), &summary.portrait);
    let are_two = titles.len() == 2;
    let body = html! {
        @if are_two {
            p.legend.ends { (key(1, &titles[1])) (key(0, &titles[0])) }
            (plots::histogram(&portrait.histogram, "score"))
        } @else {
            p.legend { @for (class, title) in titles.iter().enumerate() { (key(class, title)) } }
            (plots::histogram(&portrait.histogram, "probability of the predicted class"))
        }
        p.caption {
            "Rows " (if are_two { "near the dashed line" } else { "on the left" }) " are the least certain."
            @if portrait.rows < summary.rows {
                " This plot and the class profiles use a random sample of " (counted(portrait.rows, "row")) "."
            }
        }
    };
    section(
        "",
        if are_two {
            "Scores by predicted class"
        } else {
            "Certainty by predicted class"
        },
        body,
    )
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
    let has_known = summary.found().is_some_and(|found| found.known.is_some());
    let body = html! {
        p { (summary.method()) }
        (list(&summary.remarks.notes))
        p.caption {
            "The classes are whatever the pairs agree on, which may not be the trait of interest"
            (if has_known { ". " } else { "; only rows whose class is known can show that it is. " })
            "This page holds no ids. Written by sulearn " (env!("CARGO_PKG_VERSION")) "."
        }
    };
    section("", "How it was fitted", body)
}
