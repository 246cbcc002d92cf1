//! The page's tables, in which each row has its figures and its line of a plot.

use maud::{Markup, html};
use sulearn::{Estimator, Share};

use super::findings::{Likeness, NamedCoefficient, Subgroups};
use super::plots::{self, Axis, key};
use super::text::SMALL_LEVELS;
use super::{Summary, fixed, range};
use crate::words::{counted, percent, shown};

/// How many columns' likeness is shown.
const LIKENESSES: usize = 12;
/// How many coefficients of one class are shown.
const COEFFICIENTS: usize = 24;

/// A name that a narrow page can break after its marks, rather than within its words.
fn breakable(name: &str) -> Markup {
    html! { @for (at, part) in name.split_inclusive(['.', '_', '=']).enumerate() { @if at > 0 && name.len() > 20 { wbr; } (part) } }
}

/// A figure, with its interval beside it.
fn estimate(value: &str, interval: &str) -> Markup {
    html! { td.estimate { b { (value) } " " span.interval { (interval) } } }
}

fn share_cells(class: usize, of: &Share, axis: Axis, overall: Option<f64>) -> Markup {
    html! {
        (estimate(&percent(of.share), &range(of.interval)))
        td.drawn { (axis.interval(&plots::paint(class), of.share, of.interval, overall)) }
    }
}

/// The axis under the last column, which follows so many `others`.
fn footer(others: usize, ticks: Markup) -> Markup {
    html! { tfoot { tr { td colspan=(others) {} td.drawn { (ticks) } } } }
}

/// Two classes have theirs among the figures.
pub(super) fn shares(summary: &Summary) -> Option<Markup> {
    let titles = Some(summary.class_titles()).filter(|titles| titles.len() > 2)?;
    let shares = summary.signal().map(|found| &found.shares);
    let axis = Axis::of_shares(shares.into_iter().flatten().map(|of| of.interval[1]));
    Some(html! {
        table.plotted {
            thead { tr {
                td {} th.figure.aside { "Rows" }
                @if shares.is_some() { th.estimate { "Share, 95% interval" } td.drawn {} }
            } }
            tbody { @for (class, title) in titles.iter().enumerate() { tr {
                th scope="row" { (key(class, title)) }
                td.figure.aside { (percent(summary.portrait.shares[class])) }
                @if let Some(shares) = shares { (share_cells(class, &shares[class], axis, None)) }
            } } }
            @if shares.is_some() { (footer(3, axis.percents())) }
        }
        @if shares.is_some() {
            p.caption { "The rows are those put in each class. A share of the population allows for rows that are classed wrongly, so it is the one to report." }
        }
    })
}

pub(super) fn subgroups(summary: &Summary, subgroups: &Subgroups) -> Markup {
    let (titles, classes, overall) = (
        summary.class_titles(),
        summary.telling_classes(),
        summary.shares(),
    );
    let estimated = || {
        subgroups
            .levels
            .iter()
            .filter_map(|level| level.shares.ok())
    };
    let axis = Axis::of_shares(
        estimated()
            .flat_map(|shares| &shares[..classes])
            .map(|of| of.interval[1]),
    );
    let small: Vec<_> = subgroups
        .levels
        .iter()
        .filter_map(|level| level.shares.err())
        .collect();
    let (are_listed, has_any) = (small.len() <= SMALL_LEVELS, estimated().next().is_some());
    html! {
        @if has_any || are_listed { table.plotted {
            @if has_any { thead { tr {
                th.name { @if classes == 1 { (key(0, &titles[0])) } } th.estimate { "Share, 95% interval" } td.drawn {}
            } } }
            @for level in subgroups.levels.iter().filter(|level| are_listed || level.shares.is_ok()) { tbody.level {
                @let size = html! { " " span.size { "(" (counted(level.rows, "row")) ")" } };
                @match level.shares {
                    Err(why) => tr { th scope="row" { (shown(level.name)) (size) } td.faint { (why) } td.drawn {} }
                    Ok([first, _]) => tr {
                        th scope="row" { (shown(level.name)) (size) }
                        (share_cells(0, first, axis, Some(overall[0].share)))
                    }
                    Ok(shares) => {
                        tr { th scope="rowgroup" colspan="3" { b { (shown(level.name)) } (size) } }
                        @for (class, of) in shares.iter().enumerate() { tr {
                            th scope="row" { (key(class, &titles[class])) }
                            (share_cells(class, of, axis, Some(overall[class].share)))
                        } }
                    }
                }
            } }
            @if has_any { (footer(2, axis.percents())) }
        } }
        @if !are_listed { p { (counted(small.len(), "level")) ": " (small[0]) "." } }
        @if has_any { p.caption {
            "The shares allow for rows that are classed wrongly. A dashed line marks the share among everyone."
            @if !small.is_empty() { " A small level gets no estimate, which could tell its members' classes." }
        } }
    }
}

pub(super) fn profiles(summary: &Summary) -> Option<Markup> {
    let (portrait, titles) = (&summary.portrait, summary.class_titles());
    let Some(greatest) = portrait.contrasts.first().map(|first| first.effect.abs()) else {
        let none = html! { p { "No one column does, by more than chance." } };
        return summary
            .signal()
            .filter(|_| portrait.is_tested)
            .map(|_| none);
    };
    let (are_two, has_known) = (
        titles.len() == 2,
        summary.found().is_some_and(|found| found.known.is_some()),
    );
    Some(html! {
        div.scrolls { table.profiles {
            thead { tr { td {} @for (class, title) in titles.iter().enumerate() {
                th.name[are_two && class == 1] { (key(class, title)) }
                @if are_two && class == 0 { td {} }
            } } }
            tbody { @for contrast in &portrait.contrasts { tr {
                th scope="row" { (breakable(&contrast.title())) }
                @for (class, mean) in contrast.shown_means().iter().enumerate() {
                    @if are_two && class == 1 {
                        td.bar { (plots::effect(contrast.effect, greatest, &titles)) }
                        td.name { (mean) }
                    } @else if !are_two && class == contrast.highest {
                        td class={ "highest " (plots::paint(class)) } { (mean) }
                    } @else {
                        td { (mean) }
                    }
                }
            } } }
        } }
        p.caption {
            "Means, and shares of categories, in each predicted class. "
            @if are_two {
                "A bar points to the class in which the column is higher; its length is the difference in standard deviations. "
            } @else {
                "The highest of each row is marked. "
            }
            (if portrait.is_tested { "Only columns that stand out from chance are listed. " } else { "They were not tested against chance. " })
            @if summary.model.is_named() {
                "The names come from the rows given as known."
            } @else if has_known {
                "The known rows agree too poorly to name the classes."
            } @else {
                "Pairs cannot name the classes: judge by these columns, or fit again with rows whose class is known."
            }
        }
    })
}

pub(super) fn likenesses(summary: &Summary) -> Option<Markup> {
    let mut columns = Some(summary.likenesses()).filter(|all| !all.is_empty())?;
    let (count, is_marked) = (columns.len(), |of: &Likeness| of.suspect || of.control);
    columns.sort_by(|a, b| {
        is_marked(b)
            .cmp(&is_marked(a))
            .then(b.observed.total_cmp(&a.observed))
    });
    columns.truncate(LIKENESSES);
    let axis = Axis::around_zero(columns.iter().flat_map(|of| [of.observed, of.expected]));
    let has_controls = !summary.model.controls().is_empty();
    Some(html! {
        table.plotted {
            thead { tr { td {} th.figure { "Observed" } th.figure { "Explained" } td.drawn {} } }
            tbody { @for of in &columns { tr {
                th scope="row" {
                    (breakable(&shown(of.column)))
                    @if of.control { " " span.tag { "control" } } @else if of.suspect { " " span.tag.unsure { "may be shared anyway" } }
                }
                td.figure { (fixed(of.observed, 2)) }
                td.figure { (fixed(of.expected, 2)) }
                td.drawn { (axis.bar(if of.suspect { "suspect" } else { "neutral" }, of.observed, Some(of.expected))) }
            } } }
            (footer(3, axis.numbers()))
        }
        p.caption {
            "A bar is the correlation between partners, and the stroke is how much of it the classes "
            (if has_controls { "and the controls " } else { "" })
            "explain. A bar that runs well past its stroke is something else that partners share, and may need to be a control."
            @if count > columns.len() { " These are " (columns.len()) " of " (counted(count, "column")) "." }
        }
    })
}

/// As many of each class's as are shown, in the order that they came in.
fn clearest(all: Vec<NamedCoefficient>) -> Vec<NamedCoefficient> {
    let is_shown = |of: &NamedCoefficient| {
        let clearer = all
            .iter()
            .filter(|other| other.place == of.place && other.clarity() > of.clarity());
        clearer.count() < COEFFICIENTS
    };
    let shown: Vec<_> = all.iter().map(is_shown).collect();
    all.into_iter()
        .zip(shown)
        .filter_map(|(of, shown)| shown.then_some(of))
        .collect()
}

pub(super) fn coefficients(summary: &Summary) -> Option<Markup> {
    let (mut all, titles) = (summary.coefficients(), summary.class_titles());
    if all.is_empty() {
        let could_have = summary.report.estimator == Estimator::Likelihood
            && summary.model.classifier().coefficients().is_some();
        let none = html! { p { "There are none: they need a clear signal, not too many features, and about ten pairs for each." } };
        return summary.signal().filter(|_| could_have).map(|_| none);
    }
    let count = all.len();
    all.retain(|of| !of.is_personal);
    let all = clearest(all);
    let scaled = |of: &NamedCoefficient| of.interval.map(|end| end * of.spread);
    // One wild interval would squeeze the rest, so the axis ends soon after the estimates do.
    let reach = 2.0
        * all
            .iter()
            .map(|of| (of.estimate * of.spread).abs())
            .fold(0.0, f64::max);
    let axis = Axis::around_zero(
        all.iter()
            .flat_map(scaled)
            .map(|end| end.max(-reach).min(reach)),
    );
    Some(html! {
        @for (class, title) in titles.iter().enumerate().take(summary.telling_classes()) { table.plotted.long {
            thead { tr { th.name { (key(class, title)) } th.estimate { "Estimate, 95% interval" } td.drawn {} } }
            tbody { @for of in all.iter().filter(|of| of.place == class) { tr.plain[!of.stands_out] {
                th scope="row" { (breakable(&shown(&of.feature))) }
                (estimate(&of.shown(of.estimate), &of.shown_interval()))
                @let paint = if of.stands_out { plots::paint(class) } else { "neutral".to_owned() };
                td.drawn { (axis.interval(&paint, of.estimate * of.spread, scaled(of), Some(0.0))) }
            } } }
            (footer(2, axis.numbers()))
        } }
        p.caption {
            (summary.coefficients_are())
            " A level of a category is set against the other level or, among several, against the average row. "
            "The plot is for one standard deviation of each, so that they compare. Those in colour stand out from chance, "
            "given how many there are."
            @if all.len() < count { " These are " (all.len()) " of " (count) ": the clearest, and none of a very small level. The JSON has them all." }
        }
    })
}

pub(super) fn class_counts(summary: &Summary) -> Option<Markup> {
    let counts = Some(&summary.found()?.class_counts).filter(|all| !all.is_empty())?;
    let axis = Axis::around_zero(counts.iter().map(|count| count.gain));
    Some(html! {
        table.counts { tbody { @for count in counts { tr {
            @let is_chosen = count.classes == summary.model.n_classes();
            th scope="row" { (count.classes) " classes" @if is_chosen { " " span.tag { "chosen" } } }
            td { (format!("{:.1}", count.gain)) }
            td.drawn { (axis.bar(if is_chosen { "c0" } else { "neutral" }, count.gain, None)) }
        } } } }
        p.caption {
            "The log-likelihood of held-out pairs, over that of unrelated ones. A further class is taken only if it gains clearly."
        }
    })
}
