//! The report's figures, as the page and the saved plots both show them.

use itertools::Itertools;
use sulearn::SharedColumn;

use super::curves::{Mark, Panel, Series};
use super::findings::Coefficient;
use super::plots::{Axis, Chart, FAINT, INK, Line, NEUTRAL, PERCENT, PLAIN, SUSPECT, paint};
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
    match summary.signal() {
        Some(_) => Chart::new("The classes' shares")
            .say("A share of the population allows for rows that are classed wrongly, so it is the one to report.")
            .of_lines(lines, PERCENT, "Share, 95% interval"),
        None => Chart::new("Rows put in each class")
            .say("These are not shares of the population, since some rows are classed wrongly.")
            .of_lines(lines, PERCENT, "Share of the rows"),
    }
}

fn level_name(column: &str, level: &str) -> String {
    format!("{} = {}", shown(column), shown(level))
}

fn subgroups(summary: &Summary) -> Option<Chart> {
    let (titles, overall) = (summary.class_titles(), &summary.found()?.shares);
    let small = summary.levels().filter(|of| of.2.shares.is_empty()).count();
    let mut lines = Vec::new();
    for (column, level, found) in summary.levels() {
        let heading = Line::heading(&level_name(column, level));
        let size = counted(found.rows, "row");
        match summary.why_no_shares(found) {
            Some(_) if small > SMALL_LEVELS => {}
            Some(why) => lines.push(heading.remark(format!("{size}: {why}"))),
            None => lines.push(heading.remark(size)),
        }
        for (class, of) in found.shares.iter().enumerate() {
            let line = Line::new(&titles[class], paint(class)).against(overall[class].share);
            lines.push(line.estimate(of.share, of.interval, percent));
        }
    }
    if small > SMALL_LEVELS {
        lines.push(Line::heading(&counted(small, "level")).remark("no estimate"));
    }
    let columns = joined(summary.subgroups.iter().map(|(column, _)| shown(column)));
    let mut chart = Chart::new(&format!("Shares by {columns}"))
        .say("The shares allow for rows that are classed wrongly.")
        .say("A dashed line marks the share among everyone.");
    if small > 0 {
        chart = chart.say("A level gets no estimate if that could tell its members' classes.");
    }
    chart.of_lines(lines, PERCENT, "Share, 95% interval")
}

fn differences(summary: &Summary) -> Option<Chart> {
    let titles = summary.class_titles();
    // The differences of two classes mirror each other, so only the smaller's are shown.
    let classes = match &summary.found()?.shares[..] {
        [first, second] => vec![usize::from(second.share <= first.share)],
        shares => (0..shares.len()).collect(),
    };
    let mut lines = Vec::new();
    for class in classes {
        let mut heading = Some(Line::heading(&format!("Share of {}", titles[class])));
        for (column, level, found) in summary.levels() {
            if let Some(by) = found.differences.get(class) {
                let paint = marked(class, by.interval[0] > 0.0 || by.interval[1] < 0.0);
                let line = Line::new(&level_name(column, level), paint).against(0.0);
                lines.extend(heading.take());
                lines.push(line.estimate(by.estimate, by.interval, points));
            }
        }
    }
    Chart::new("How the subgroups differ")
        .say("Each is the share in one level, less the share in that column's other levels.")
        .say("Those in colour have an interval that leaves out 0.")
        .say("Compare subgroups by these, and not by whether their own intervals overlap.")
        .of_lines(lines, (100.0, ""), "Difference in points, 95% interval")
}

/// A class's colour for what stands out, and grey for the rest.
fn marked(class: usize, stands_out: bool) -> &'static str {
    if stands_out { paint(class) } else { NEUTRAL }
}

fn coefficient(of @ Coefficient { found, .. }: &Coefficient) -> Line {
    // To the second digit of the standard error.
    let show = |value: f64| match 1.0 - (of.unit * found.standard_error).log10().floor() {
        decimals @ -6.0..=6.0 => fixed(value, decimals.max(1.0) as usize),
        _ => rounded(value),
    };
    let unit = (of.unit != 1.0).then(|| format!("per {}", exact(of.unit)));
    let interval = found.interval.map(|end| of.unit * end);
    Line::new(&shown(&of.feature), marked(found.class, of.stands_out))
        .estimate(of.unit * found.estimate, interval, show)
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
        let own = all
            .iter()
            .filter(|of| of.found.class == class && !of.is_personal);
        let z = |of: &Coefficient| (of.found.estimate / of.found.standard_error).abs();
        let clearest = own
            .sorted_by(|a, b| z(b).total_cmp(&z(a)))
            .take(COEFFICIENTS);
        lines.extend(
            (clearest.len() > 0).then(|| Line::heading(&format!("{title} against {others}"))),
        );
        lines.extend(
            clearest
                .sorted_by_key(|of| of.found.feature)
                .map(coefficient),
        );
    }
    let mut chart = Chart::new("Coefficients")
        .say("Each is the change in log-odds for one unit of the column, or for as many as it says, with the others held fixed.")
        .say("A level is set against the other level or, among several, against the average row.")
        .say("Those in colour stand out from chance, given how many there are.");
    let count = lines.iter().filter_map(|line| line.value).count();
    if count < all.len() {
        let which = "the clearest, and none of a very small level";
        chart = chart.say(&format!("These are {count} of {}: {which}.", all.len()));
    }
    chart.of_lines(lines, PLAIN, "Change in log-odds, 95% interval")
}

fn likenesses(summary: &Summary) -> Option<Chart> {
    let mut all = summary.likenesses().collect_vec();
    all.sort_by(|a, b| b.2.observed.total_cmp(&a.2.observed));
    all.sort_by_key(|(_, is_control, of)| !(of.is_suspect || *is_control));
    let line = |&(column, is_control, of): &(&str, bool, &SharedColumn)| {
        let colour = if of.is_suspect { SUSPECT } else { NEUTRAL };
        let line = Line::new(&shown(column), colour).against(of.expected);
        let mut line = line.bar(of.observed, |x| fixed(x, 2));
        line.detail = format!("{} explained", fixed(of.expected, 2));
        match (is_control, of.is_suspect) {
            (true, _) => line.remark("control"),
            (_, true) => line.remark("may be shared anyway"),
            _ => line,
        }
    };
    let mut chart = Chart::new("What partners share")
        .say("The stroke is how much of the correlation the classes and any controls explain.")
        .say("A bar that runs well past its stroke is something else that partners share, and may need to be a control.");
    if all.len() > LIKENESSES {
        let columns = counted(all.len(), "column");
        chart = chart.say(&format!("These are {LIKENESSES} of {columns}."));
    }
    let lines = all.iter().take(LIKENESSES).map(line).collect();
    chart.of_lines(lines, PLAIN, "Correlation between partners")
}

fn class_counts(summary: &Summary) -> Option<Chart> {
    let lines = summary.found()?.class_counts.iter().map(|count| {
        let is_chosen = count.classes == summary.model.n_classes();
        Line::new(&format!("{} classes", count.classes), marked(0, is_chosen))
            .bar(count.gain, |gain| fixed(gain, 1))
            .remark(if is_chosen { "chosen" } else { "" })
    });
    Chart::new("Evidence on the number of classes")
        .say("The log-likelihood of held-out pairs, over that of unrelated ones.")
        .say("A further class is taken only if it gains clearly.")
        .of_lines(lines.collect(), PLAIN, "Log-likelihood ratio")
}

fn agreement(summary: &Summary) -> Option<Chart> {
    let found = summary.found()?.agreement?;
    let lines = vec![
        Line::new("Held-out pairs", paint(0)).bar(found.observed, percent),
        Line::new("Partners matched by chance", NEUTRAL).bar(found.chance, percent),
    ];
    let (pairs, z) = (counted(found.pairs, "pair"), fixed(found.z, 1));
    Chart::new("Held-out agreement against chance")
        .say(&format!(
            "How often a pair is classed as it says by a fit that never saw it, over {pairs}."
        ))
        .say(&format!(
            "Partners' scores agree by {z} standard errors more than chance."
        ))
        .of_lines(lines, PERCENT, "Classed as the pair says")
}

fn scores(summary: &Summary) -> Option<Chart> {
    let scores = &summary.scores;
    let edge = |bar: f64| (scores.first as f64 + bar) * scores.width;
    let mut tops = vec![0.0; scores.counts.len()];
    let mut series = Vec::new();
    for (class, title) in summary.class_titles().iter().enumerate() {
        let mut own = Series::new(title, paint(class), Mark::Bars(tops.len()));
        for (bar, (counts, top)) in scores.counts.iter().zip(&mut tops).enumerate() {
            let below = std::mem::replace(top, *top + counts[class] as f64);
            own.bars.push((edge(bar as f64 + 0.5), [below, *top]));
        }
        series.push(own);
    }
    let (title, measure, least_certain) = match series.len() {
        2 => ("Scores", "Score", "near 0"),
        _ => ("Certainty", "Probability of the class", "on the left"),
    };
    let mut chart = Chart::new(&format!("{title} by predicted class")).say(&format!(
        "Rows {least_certain} are the least certain, judged by their columns alone."
    ));
    if scores.rows < summary.rows {
        let rows = counted(scores.rows, "row");
        chart = chart.say(&format!("This is a random sample of {rows}."));
    }
    chart.panel = Some(Panel {
        title: "The table's rows",
        x: (
            Axis::new(edge(0.0), edge(tops.len() as f64), PLAIN),
            measure,
        ),
        y: (Axis::holding(tops.into_iter().chain([0.0]), PLAIN), "Rows"),
        series,
    });
    Some(chart)
}

fn share_evidence(summary: &Summary) -> Option<Chart> {
    let found =
        (summary.signal()).filter(|of| of.shares.len() == 2 && !of.share_profile.is_empty())?;
    let [from, to] = found.prior_interval;
    let margin = (to - from).max(0.02);
    let axis = Axis::new((from - margin).max(0.0), (to + margin).min(1.0), PERCENT);
    let class = &summary.class_titles()[0];
    let curve = found.share_profile.iter().map(|&point| point.into());
    let rule = |share: f64| [(share, 0.0), (share, 1.0)];
    let interval = Series::new("95% interval", FAINT, Mark::Dashes("4 4"));
    let series = vec![
        Series::new(class, paint(0), Mark::Line).through(curve),
        Series::new("estimate", INK, Mark::Line).through(rule(found.share)),
        interval.through(rule(from)).through(rule(to)),
    ];
    let mut chart = Chart::new(&format!("Evidence on the share of {class}"))
        .say("The curve is a smooth approximation to the posterior.")
        .say(&format!("Its 95% interval is {}.", range([from, to])));
    chart.panel = Some(Panel {
        title: "The posterior of a share",
        x: (axis, "Share of the population"),
        y: (Axis::new(0.0, 1.0, PLAIN), "Relative density"),
        series,
    });
    Some(chart)
}
