//! The report's figures, as the page and the saved plots both show them.

use maud::html;

use super::findings::{Coefficient, Likeness, Subgroup};
use super::plots::{Axis, Chart, INK, Line, NEUTRAL, PERCENT, PLAIN, SUSPECT, along, paint};
use super::text::SMALL_LEVELS;
use super::{Summary, fixed, joined, points, range};
use crate::output::exact;
use crate::words::{counted, percent, rounded, shown};

/// How many columns' likeness is shown.
const LIKENESSES: usize = 12;
/// How many coefficients of one class are shown.
const COEFFICIENTS: usize = 24;

type Draw = fn(&Summary) -> Option<Chart>;

/// Each figure's name, and what draws it if the fit has it, in the order of the page.
pub(super) const ALL: [(&str, Draw); 9] = [
    ("shares", shares),
    ("subgroups", subgroups),
    ("differences", differences),
    ("coefficients", coefficients),
    ("shared_columns", likenesses),
    ("class_counts", class_counts),
    ("agreement", agreement),
    ("scores", scores),
    ("share_evidence", share_evidence),
];

fn shares(summary: &Summary) -> Option<Chart> {
    let mut lines = Vec::new();
    for (class, title) in summary.class_titles().iter().enumerate() {
        let line = Line::new(title, paint(class));
        let classed = summary.scores.shares[class];
        lines.push(match summary.signal().map(|found| found.shares[class]) {
            Some(of) => (line.estimate(of.share, of.interval, percent))
                .remark(format!("({} of the rows are classed so)", percent(classed))),
            None => line.bar(classed, percent),
        });
    }
    let chart = match summary.signal() {
        Some(_) => Chart::new("The classes' shares", "Share, 95% interval")
            .say("A share of the population allows for rows that are classed wrongly, so it is the one to report."),
        None => Chart::new("Rows put in each class", "Share of the rows")
            .say("These are not shares of the population, since some rows are classed wrongly."),
    };
    chart.of_lines(lines, PERCENT)
}

fn level_name(of: &Subgroup) -> String {
    format!("{} = {}", shown(of.column), shown(of.level))
}

fn subgroups(summary: &Summary) -> Option<Chart> {
    let all = summary.subgroups();
    let titles = summary.class_titles();
    let overall = summary.shares();
    let small = all.iter().filter(|of| of.note.is_some()).count() / titles.len();
    let mut lines = Vec::new();
    for level in all.chunks(titles.len()) {
        let heading = Line::heading(&level_name(&level[0]));
        let size = counted(level[0].rows, "row");
        match level[0].note {
            Some(_) if small > SMALL_LEVELS => {}
            Some(why) => lines.push(heading.remark(format!("{size}: {why}"))),
            None => lines.push(heading.remark(size)),
        }
        for (class, of) in level.iter().enumerate() {
            if let Some((share, interval)) = of.share.zip(of.interval) {
                let line = Line::new(&titles[class], paint(class)).against(overall[class].share);
                lines.push(line.estimate(share, interval, percent));
            }
        }
    }
    if small > SMALL_LEVELS {
        lines.push(Line::heading(&counted(small, "level")).remark("no estimate"));
    }
    let columns = joined(summary.subgroups.iter().map(|(column, _)| shown(column)));
    let mut chart = Chart::new(&format!("Shares by {columns}"), "Share, 95% interval")
        .say("The shares allow for rows that are classed wrongly.")
        .say("A dashed line marks the share among everyone.");
    if small > 0 {
        chart = chart.say("A level gets no estimate if that could tell its members' classes.");
    }
    chart.of_lines(lines, PERCENT)
}

fn differences(summary: &Summary) -> Option<Chart> {
    let all = summary.subgroups();
    let titles = summary.class_titles();
    // The differences of two classes mirror each other, so only the smaller's are shown.
    let classes = match &summary.shares()[..] {
        [first, second] => vec![usize::from(second.share <= first.share)],
        shares => (0..shares.len()).collect(),
    };
    let mut lines = Vec::new();
    for class in classes {
        let mut heading = Some(Line::heading(&format!("Share of {}", titles[class])));
        for of in all.iter().skip(class).step_by(titles.len()) {
            if let Some((value, [low, high])) = of.difference.zip(of.difference_interval) {
                let line = Line::new(&level_name(of), marked(class, low > 0.0 || high < 0.0));
                lines.extend(heading.take());
                lines.push(line.estimate(value, [low, high], points).against(0.0));
            }
        }
    }
    let measure = "Difference in points, 95% interval";
    Chart::new("How the subgroups differ", measure)
        .say("Each is the share in one level, less the share in that column's other levels.")
        .say("Those in colour have an interval that leaves out 0.")
        .say("Compare subgroups by these, and not by whether their own intervals overlap.")
        .of_lines(lines, (100.0, ""))
}

/// A class's colour for what stands out, and grey for the rest.
fn marked(class: usize, stands_out: bool) -> &'static str {
    if stands_out { paint(class) } else { NEUTRAL }
}

fn coefficient(of: &Coefficient) -> Line {
    // To the second digit of the standard error.
    let show = |value: f64| match 1.0 - (of.unit * of.standard_error).log10().floor() {
        decimals @ -6.0..=6.0 => fixed(value, decimals.max(1.0) as usize),
        _ => rounded(value),
    };
    let unit = (of.unit != 1.0).then(|| format!("per {}", exact(of.unit)));
    let interval = of.interval.map(|end| of.unit * end);
    Line::new(&shown(&of.feature), marked(of.place, of.stands_out))
        .estimate(of.unit * of.estimate, interval, show)
        .against(0.0)
        .remark(unit.unwrap_or_default())
}

fn coefficients(summary: &Summary) -> Option<Chart> {
    let all = summary.coefficients();
    let titles = summary.class_titles();
    let others = match &titles[..] {
        [_, second] => second,
        _ => "the average class",
    };
    let mut lines = Vec::new();
    for (class, title) in titles.iter().enumerate().take(summary.model.width()) {
        let mut own: Vec<_> = (0..all.len()).collect();
        own.retain(|&at| all[at].place == class && !all[at].is_personal);
        let z = |at: usize| (all[at].estimate / all[at].standard_error).abs();
        own.sort_by(|&a, &b| z(b).total_cmp(&z(a)));
        own.truncate(COEFFICIENTS);
        own.sort_unstable();
        if !own.is_empty() {
            lines.push(Line::heading(&format!("{title} against {others}")));
        }
        lines.extend(own.into_iter().map(|at| coefficient(&all[at])));
    }
    let mut chart = Chart::new("Coefficients", "Change in log-odds, 95% interval")
        .say("Each is the change in log-odds for one unit of the column, or for as many as it says, with the others held fixed.")
        .say("A level is set against the other level or, among several, against the average row.")
        .say("Those in colour stand out from chance, given how many there are.");
    let count = lines.iter().filter_map(|line| line.value).count();
    if count < all.len() {
        let which = "the clearest, and none of a very small level";
        chart = chart.say(&format!("These are {count} of {}: {which}.", all.len()));
    }
    chart.of_lines(lines, PLAIN)
}

fn likenesses(summary: &Summary) -> Option<Chart> {
    let mut all = summary.likenesses();
    all.sort_by(|a, b| b.observed.total_cmp(&a.observed));
    all.sort_by_key(|of| !(of.suspect || of.control));
    let line = |of: &Likeness| {
        let line = Line::new(
            &shown(of.column),
            if of.suspect { SUSPECT } else { NEUTRAL },
        );
        let mut line = line.bar(of.observed, |x| fixed(x, 2)).against(of.expected);
        line.detail = format!("{} explained", fixed(of.expected, 2));
        match (of.control, of.suspect) {
            (true, _) => line.remark("control"),
            (_, true) => line.remark("may be shared anyway"),
            _ => line,
        }
    };
    let mut chart = Chart::new("What partners share", "Correlation between partners")
        .say("The stroke is how much of the correlation the classes and any controls explain.")
        .say("A bar that runs well past its stroke is something else that partners share, and may need to be a control.");
    if all.len() > LIKENESSES {
        let columns = counted(all.len(), "column");
        chart = chart.say(&format!("These are {LIKENESSES} of {columns}."));
    }
    chart.of_lines(all.iter().take(LIKENESSES).map(line).collect(), PLAIN)
}

fn class_counts(summary: &Summary) -> Option<Chart> {
    let lines = summary.found()?.class_counts.iter().map(|count| {
        let is_chosen = count.classes == summary.model.n_classes();
        Line::new(&format!("{} classes", count.classes), marked(0, is_chosen))
            .bar(count.gain, |gain| fixed(gain, 1))
            .remark(if is_chosen { "chosen" } else { "" })
    });
    Chart::new("Evidence on the number of classes", "Log-likelihood ratio")
        .say("The log-likelihood of held-out pairs, over that of unrelated ones.")
        .say("A further class is taken only if it gains clearly.")
        .of_lines(lines.collect(), PLAIN)
}

fn agreement(summary: &Summary) -> Option<Chart> {
    let found = summary.found()?.agreement?;
    let lines = vec![
        Line::new("Held-out pairs", paint(0)).bar(found.observed, percent),
        Line::new("Partners matched by chance", NEUTRAL).bar(found.chance, percent),
    ];
    let pairs = counted(found.pairs, "pair");
    Chart::new(
        "Held-out agreement against chance",
        "Classed as the pair says",
    )
    .say(&format!(
        "How often a pair is classed as it says by a fit that never saw it, over {pairs}."
    ))
    .say(&format!(
        "Partners' scores agree by {:.1} standard errors more than chance.",
        found.z
    ))
    .of_lines(lines, PERCENT)
}

fn scores(summary: &Summary) -> Option<Chart> {
    let scores = &summary.scores;
    let bars = scores.counts.len() as f64;
    let low = scores.first as f64 * scores.width;
    let axis = Axis::new(low, low + bars * scores.width, PLAIN);
    let totals = scores.counts.iter().map(|bar| bar.iter().sum());
    let tallest = totals.fold(1, usize::max) as f64;
    let height = |&count: &usize| match count {
        0 => 0.0,
        _ => (0.94 * count as f64 / tallest).max(0.008),
    };
    let shapes = html! {
        @for (bar, counts) in scores.counts.iter().enumerate() {
            @for (class, count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
                rect fill=(paint(class)) x=(along((bar as f64 + 0.06) / bars)) width=(along(0.88 / bars))
                    y=(along(1.0 - counts[..=class].iter().map(height).sum::<f64>())) height=(along(height(count))) {}
            }
        }
        @if low < 0.0 { (axis.rule(0.0, INK, true)) }
    };
    let mut chart = match summary.model.n_classes() {
        2 => Chart::new("Scores by predicted class", "Score")
            .say("Rows near the dashed line are the least certain, judged by their columns alone."),
        _ => Chart::new(
            "Certainty by predicted class",
            "Probability of the predicted class",
        )
        .say("Rows on the left are the least certain, judged by their columns alone."),
    };
    if scores.rows < summary.rows {
        let rows = counted(scores.rows, "row");
        chart = chart.say(&format!("This is a random sample of {rows}."));
    }
    Some(chart.of_shapes(shapes, axis, summary.class_titles()))
}

fn share_evidence(summary: &Summary) -> Option<Chart> {
    let found = summary.signal()?;
    if found.shares.len() != 2 || found.share_profile.is_empty() {
        return None;
    }
    let [from, to] = found.prior_interval;
    let margin = (to - from).max(0.02);
    let axis = Axis::new((from - margin).max(0.0), (to + margin).min(1.0), PERCENT);
    let y = |height: f64| along(1.0 - 0.94 * height);
    let is_in = |share: f64| (axis.low..=axis.high).contains(&share);
    let shapes = html! {
        rect x=(axis.x(from)) width=(along(axis.part(to) - axis.part(from))) height="100%" fill=(paint(0)) opacity="0.14" {}
        g stroke=(paint(0)) stroke-width="2.5" stroke-linecap="round" {
            @for [a, b] in found.share_profile.array_windows().filter(|[a, b]| is_in(a[0]) && is_in(b[0])) {
                line x1=(axis.x(a[0])) y1=(y(a[1])) x2=(axis.x(b[0])) y2=(y(b[1])) {}
            }
        }
        @if is_in(0.5) { (axis.rule(0.5, INK, true)) }
        (axis.rule(found.share, INK, false))
    };
    let title = format!("Evidence on the share of {}", summary.class_titles()[0]);
    let band = format!("the band is its 95% interval, {}", range([from, to]));
    let chart = Chart::new(&title, "Share of the population")
        .say("The curve is a smooth approximation to the posterior.")
        .say(&format!("The solid line is the estimate, and {band}."));
    Some(chart.of_shapes(shapes, axis, Vec::new()))
}
