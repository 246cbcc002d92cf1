//! The report's plots. Shapes are SVG that stretches to any width, and labels are HTML placed over
//! it, so that they keep their size on a phone.

use maud::{Markup, html};
use sulearn::{Agreement, Assessment};

use super::portrait::{Histogram, round_step};
use crate::words::{counted, percent};

/// How many colours the style sheet has for classes.
const PAINTS: usize = 10;

/// A coordinate.
fn at(value: f64) -> String {
    format!("{value:.2}")
}

/// The style that gives a class its colour.
pub(super) fn paint(class: usize) -> String {
    format!("c{}", class % PAINTS)
}

/// A class's name, after a swatch of its colour.
pub(super) fn key(class: usize, title: &str) -> Markup {
    html! { span class={ "key " (paint(class)) } { (title) } }
}

fn labels(ticks: &[(f64, String)]) -> Markup {
    html! { div.ticks { @for (x, label) in ticks { span style={ "left:" (at(*x)) "%" } { (label) } } } }
}

/// Shapes that lie in a square of side 100.
fn square(description: &str, shapes: Markup) -> Markup {
    html! { svg role="img" aria-label=(description) viewBox="0 0 100 100" preserveAspectRatio="none" { (shapes) } }
}

/// A square above an axis with ticks at those positions.
fn plot(description: &str, shapes: Markup, ticks: &[(f64, String)], axis: &str) -> Markup {
    html! { div.plot {
        (square(description, shapes))
        (labels(ticks))
        div.axis { (axis) }
    } }
}

fn rule(class: &str, x: f64) -> Markup {
    html! { line class=(class) x1=(at(x)) x2=(at(x)) y1="0" y2="100" {} }
}

/// At most `steps` + 1 round values from `low` to `high`, each with its position and the decimals that it needs.
fn ticks(
    low: f64,
    high: f64,
    steps: f64,
    label: impl Fn(f64, usize) -> String,
) -> Vec<(f64, String)> {
    let step = round_step((high - low) / steps);
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
    let values = multiples.take(10).map(|multiple| multiple as f64 * step);
    (values.map(|value| (100.0 * (value - low) / (high - low), label(value, decimals)))).collect()
}

/// The scale that the rows of one table are drawn on.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    low: f64,
    high: f64,
}

impl Axis {
    /// From 0 to a round share that none of these passes.
    pub(super) fn of_shares(shares: impl Iterator<Item = f64>) -> Self {
        let high = (5.0 * shares.fold(0.2, f64::max)).ceil() / 5.0;
        Self { low: 0.0, high }
    }

    pub(super) fn around_zero(values: impl Iterator<Item = f64>) -> Self {
        let (low, high) = values.fold((0.0, 1e-9), |(low, high), x| (x.min(low), x.max(high)));
        let margin = (high - low) / 30.0;
        Self {
            low: low - margin,
            high: high + margin,
        }
    }

    fn x(self, value: f64) -> f64 {
        (100.0 * (value - self.low) / (self.high - self.low)).clamp(0.0, 100.0)
    }

    /// A dot on its interval, before a dashed line at `mark`.
    pub(super) fn interval(
        self,
        paint: &str,
        estimate: f64,
        interval: [f64; 2],
        mark: Option<f64>,
    ) -> Markup {
        let line = |class: &str, [from, to]: [f64; 2]| {
            html! { line class={ (class) " " (paint) } x1=(at(self.x(from))) x2=(at(self.x(to))) y1="50" y2="50" {} }
        };
        let shapes = html! {
            @if let Some(mark) = mark { (rule("dashed mark", self.x(mark))) }
            (line("reach", interval))
            (line("dot", [estimate; 2]))
        };
        square("The estimate on its 95% interval", shapes)
    }

    /// A bar from 0, with a stroke at `mark`.
    pub(super) fn bar(self, paint: &str, value: f64, mark: Option<f64>) -> Markup {
        let (from, to) = (self.x(value.min(0.0)), self.x(value.max(0.0)));
        let shapes = html! {
            rect class=(paint) x=(at(from)) y="24" width=(at(to - from)) height="52" {}
            (rule("mark", self.x(0.0)))
            @if let Some(mark) = mark { line.stroke x1=(at(self.x(mark))) x2=(at(self.x(mark))) y1="12" y2="88" {} }
        };
        square("The figure as a bar", shapes)
    }

    pub(super) fn percents(self) -> Markup {
        labels(&ticks(
            100.0 * self.low,
            100.0 * self.high,
            5.0,
            |value, decimals| format!("{value:.decimals$}%"),
        ))
    }

    pub(super) fn numbers(self) -> Markup {
        labels(&ticks(self.low, self.high, 6.0, |value, decimals| {
            format!("{value:.decimals$}")
        }))
    }
}

pub(super) fn histogram(histogram: &Histogram, axis: &str) -> Markup {
    let (first, width, counts) = (histogram.first, histogram.width, &histogram.counts);
    let tallest = counts
        .iter()
        .map(|bar| bar.iter().sum())
        .fold(1, usize::max) as f64;
    let span = 100.0 / counts.len() as f64;
    let height = |count: usize| {
        if count == 0 {
            0.0
        } else {
            (94.0 * count as f64 / tallest).max(0.8)
        }
    };
    let shapes = html! {
        @for (bar, by_class) in counts.iter().enumerate() {
            @for (class, &count) in by_class.iter().enumerate().filter(|(_, count)| **count > 0) {
                @let top: f64 = by_class[..=class].iter().copied().map(height).sum();
                rect class=(paint(class)) x=(at(span * (bar as f64 + 0.06))) y=(at(100.0 - top))
                    width=(at(span * 0.88)) height=(at(height(count))) { title { (counted(count, "row")) } }
            }
        }
        @if first < 0 { (rule("dashed", -first as f64 * span)) }
    };
    let low = first as f64 * width;
    let ticks = ticks(
        low,
        low + counts.len() as f64 * width,
        7.0,
        |value, decimals| {
            if value != 0.0 && !(1e-3..1e5).contains(&value.abs()) {
                format!("{value:.1e}")
            } else {
                format!("{value:.decimals$}")
            }
        },
    );
    plot(
        &format!("Histogram of the {axis}, by predicted class"),
        shapes,
        &ticks,
        axis,
    )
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
    let ticks = ticks(100.0 * low, 100.0 * high, 7.0, |value, decimals| {
        format!("{value:.decimals$}%")
    });
    let description = "Relative likelihood of each share";
    plot(description, shapes, &ticks, "share of the population")
}

pub(super) fn agreement(agreement: &Agreement) -> Markup {
    let bars = [
        ("Held-out pairs", "c0", agreement.observed),
        ("Partners matched by chance", "neutral", agreement.chance),
    ];
    html! { @for (label, class, share) in bars { div.meter {
        span { (label) }
        b { (percent(share)) }
        (square(label, html! { rect class=(class) width=(at(100.0 * share)) height="100" {} }))
    } } }
}

/// A bar from the middle, towards the class in which the column is higher.
pub(super) fn effect(effect: f64, greatest: f64, titles: &[String]) -> Markup {
    let length = 50.0 * effect.abs() / greatest.max(f64::MIN_POSITIVE);
    let (class, x, title) = if effect >= 0.0 {
        ("c0", 50.0 - length, &titles[0])
    } else {
        ("c1", 50.0, &titles[1])
    };
    let shapes = html! {
        rect class=(class) x=(at(x)) y="15" width=(at(length)) height="70" {
            title { (at(effect.abs())) " standard deviations" }
        }
        (rule("estimate", 50.0))
    };
    square(&format!("higher in {title}"), shapes)
}
