//! The report's plots. Shapes are SVG that stretches to any width, and labels are HTML placed over
//! it, so that they keep their size on a phone.

use maud::{Markup, html};
use sulearn::{Agreement, Assessment};

use super::portrait::{Histogram, round_step};
use crate::words::{counted, percent};

/// A coordinate.
fn at(value: f64) -> String {
    format!("{value:.2}")
}

/// Shapes that lie in a square of side 100.
fn square(description: &str, shapes: Markup) -> Markup {
    html! { svg role="img" aria-label=(description) viewBox="0 0 100 100" preserveAspectRatio="none" { (shapes) } }
}

/// A square above an axis with ticks at those positions.
fn plot(description: &str, shapes: Markup, ticks: &[(f64, String)], axis: &str) -> Markup {
    html! { div.plot {
        (square(description, shapes))
        div.ticks { @for (x, label) in ticks { span style={ "left:" (at(*x)) "%" } { (label) } } }
        div.axis { (axis) }
    } }
}

fn rule(class: &str, x: f64) -> Markup {
    html! { line class=(class) x1=(at(x)) x2=(at(x)) y1="0" y2="100" {} }
}

/// Round values from `low` to `high`, each with its position and the decimals that it needs.
fn ticks(low: f64, high: f64, label: impl Fn(f64, usize) -> String) -> Vec<(f64, String)> {
    let step = round_step((high - low) / 7.0);
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
    let values = multiples.take(10).map(|multiple| multiple as f64 * step);
    (values.map(|value| (100.0 * (value - low) / (high - low), label(value, decimals)))).collect()
}

pub(super) fn scores(histogram: &Histogram) -> Markup {
    let (first, width, counts) = (histogram.first, histogram.width, &histogram.counts);
    let tallest = counts.iter().copied().max().unwrap_or(0).max(1) as f64;
    let span = 100.0 / counts.len() as f64;
    let shapes = html! {
        @for (bar, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            @let class = if first + bar as i64 >= 0 { "one" } else { "other" };
            @let height = (96.0 * count as f64 / tallest).max(0.8);
            rect class=(class) x=(at(span * (bar as f64 + 0.06))) y=(at(100.0 - height))
                width=(at(span * 0.88)) height=(at(height)) { title { (counted(count, "row")) } }
        }
        (rule("dashed", -first as f64 * span))
    };
    let low = first as f64 * width;
    let ticks = ticks(low, low + counts.len() as f64 * width, |value, decimals| {
        if value != 0.0 && !(1e-3..1e5).contains(&value.abs()) {
            format!("{value:.1e}")
        } else {
            format!("{value:.decimals$}")
        }
    });
    let description = "Histogram of scores by predicted class";
    plot(description, shapes, &ticks, "score")
}

pub(super) fn share(found: &Assessment) -> Markup {
    let [from, to] = found.prior_interval;
    let margin = (to - from).max(0.1);
    let (low, high) = ((from - margin).max(0.0), (to + margin).min(1.0));
    let x = |share: f64| 100.0 * (share - low) / (high - low);
    let shapes = html! {
        rect.band x=(at(x(from))) y="0" width=(at(x(to) - x(from))) height="100" {}
        polyline.curve points={
            @for [share, height] in &found.share_profile { (at(x(*share))) "," (at(100.0 - 94.0 * height)) " " }
        } {}
        @if (low..=high).contains(&0.5) { (rule("dashed", x(0.5))) }
        (rule("estimate", x(found.share)))
    };
    let ticks = ticks(100.0 * low, 100.0 * high, |value, decimals| {
        format!("{value:.decimals$}%")
    });
    let description = "Relative likelihood of each share";
    plot(description, shapes, &ticks, "share of the population")
}

pub(super) fn agreement(agreement: &Agreement) -> Markup {
    let bars = [
        ("Held-out pairs", "one", agreement.observed),
        ("Partners matched by chance", "neutral", agreement.chance),
    ];
    html! { @for (label, class, share) in bars { div.meter {
        span { (label) }
        b { (percent(share)) }
        (square(label, html! { rect class=(class) width=(at(100.0 * share)) height="100" {} }))
    } } }
}

/// A bar from the middle, towards the class in which the column is higher.
pub(super) fn effect(effect: f64, greatest: f64, titles: &[String; 2]) -> Markup {
    let length = 50.0 * effect.abs() / greatest.max(f64::MIN_POSITIVE);
    let (class, x, title) = if effect >= 0.0 {
        ("one", 50.0 - length, &titles[0])
    } else {
        ("other", 50.0, &titles[1])
    };
    let shapes = html! {
        rect class=(class) x=(at(x)) y="15" width=(at(length)) height="70" {
            title { (at(effect.abs())) " standard deviations" }
        }
        (rule("estimate", 50.0))
    };
    square(&format!("higher in {title}"), shapes)
}
