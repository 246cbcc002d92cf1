//! Drawing. Positions across a plot are percentages, so the same shapes stretch to fit a page or a file, and their
//! text keeps its size.

use maud::{Markup, html};

use super::curves::{Panel, to_svg};
use crate::words::printable;

const PAINTS: [&str; 10] = [
    "#1f6fb5", "#d9741a", "#2a9d78", "#b5499a", "#7a5cc7", "#a68a0d", "#3fa9d1", "#c4423b",
    "#6b8e23", "#7b5544",
];
/// The colour of text.
pub const INK: &str = "#1c2430";
/// That of lesser text and lines.
pub const FAINT: &str = "#566070";
pub(super) const NEUTRAL: &str = "#98a1af";
pub(super) const SUSPECT: &str = "#e0a526";
/// The height of a line of a saved table.
const LINE: usize = 24;

/// An axis's labels are this many times the values, and end in this.
type Unit = (f64, &'static str);
pub(crate) const PERCENT: Unit = (100.0, "%");
/// Labels that are the values themselves.
pub const PLAIN: Unit = (1.0, "");

/// The colour of a class or a curve.
pub fn paint(class: usize) -> &'static str {
    PAINTS[class % PAINTS.len()]
}

/// The least of 1, 2 and 5 times a power of ten that is no smaller than `least`.
pub(super) fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
    steps.find(|&step| step >= least).unwrap_or(10.0 * power)
}

/// A part of the way across a plot, or down it.
fn along(part: f64) -> String {
    format!("{:.2}%", 100.0 * part)
}

/// A picture to put in a page.
pub(super) fn picture(title: &str, width: usize, height: usize, shapes: Markup) -> Markup {
    html! { svg role="img" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } font-family="sans-serif" font-size="13" fill=(INK) {
        title { (title) }
        rect width="100%" height="100%" fill="#fff" {}
        (shapes)
    } }
}

/// A file of its own must name its language.
pub(super) fn as_file(picture: Markup) -> String {
    let opening = r#"<svg xmlns="http://www.w3.org/2000/svg""#;
    picture.into_string().replacen("<svg", opening, 1) + "\n"
}

/// A range of values, and those of them that get a label.
#[derive(Default, Clone)]
pub struct Axis {
    low: f64,
    high: f64,
    is_logarithmic: bool,
    pub(super) ticks: Vec<(f64, String)>,
}

impl Axis {
    /// A linear one, with labels at round values.
    pub fn new(low: f64, high: f64, (factor, ending): Unit) -> Self {
        let step = round_step((high - low) / 6.0);
        let decimals = (-((factor * step).log10() + 1e-9).floor()).max(0.0) as usize;
        let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        let values = multiples.take(10).map(|multiple| multiple as f64 * step);
        let ticks = values.map(|value| match factor * value {
            shown @ -1e6..1e6 => (value, format!("{shown:.decimals$}{ending}")),
            shown => (value, format!("{shown:.1e}{ending}")),
        });
        Self {
            low,
            high,
            is_logarithmic: false,
            ticks: ticks.collect(),
        }
    }

    /// The same, between the nearest round values that hold all these.
    pub(crate) fn holding(values: impl Iterator<Item = f64> + Clone, unit: Unit) -> Self {
        let low = values.clone().fold(f64::INFINITY, f64::min);
        let high = values.fold(low + 1e-9, f64::max);
        let step = round_step((high - low) / 5.0);
        let [first, last] = [(low / step).floor(), (high / step).ceil()];
        Self::new(first * step, last * step, unit)
    }

    /// A logarithmic one, with a little room beyond these rising values, which are its labels.
    pub fn logarithmic(values: &[f64]) -> Self {
        Self {
            low: values[0] / 1.2,
            high: values[values.len() - 1] * 1.2,
            is_logarithmic: true,
            ticks: values.iter().map(|&x| (x, x.to_string())).collect(),
        }
    }

    /// How far along it a value lies, from 0 at the low end to 1 at the high one.
    pub(super) fn part(&self, value: f64) -> f64 {
        match self.is_logarithmic {
            true => (value / self.low).log(self.high / self.low),
            false => (value - self.low) / (self.high - self.low),
        }
    }

    fn x(&self, value: f64) -> String {
        along(self.part(value).clamp(0.0, 1.0))
    }

    /// A line from the top of a plot to its bottom.
    fn rule(&self, value: f64, paint: &str, is_dashed: bool) -> Markup {
        html! { line x1=(self.x(value)) x2=(self.x(value)) y1="0" y2="100%" stroke=(paint) stroke-dasharray=[is_dashed.then_some("4 4")] {} }
    }

    /// The axis itself, with its labels below it, but for any that would crowd the one before.
    pub(super) fn draw(&self) -> Markup {
        let mut ticks = self.ticks.clone();
        ticks.dedup_by(|next, kept| self.part(next.0) - self.part(kept.0) < 0.12);
        html! {
            line x1="0" x2="100%" y1="0.5" y2="0.5" stroke=(FAINT) {}
            @for (value, label) in ticks {
                line x1=(self.x(value)) x2=(self.x(value)) y1="0" y2="4" stroke=(FAINT) {}
                text x=(self.x(value)) y="16" text-anchor="middle" font-size="12" fill=(FAINT) { (label) }
            }
        }
    }
}

/// One line of a table that is drawn too: a dot on its interval, a bar from 0 or, with no value, a heading.
#[derive(Default)]
pub(super) struct Line {
    pub label: String,
    pub remark: String,
    pub figure: String,
    /// The interval, or whatever else goes beside the figure.
    pub detail: String,
    pub value: Option<f64>,
    interval: Option<[f64; 2]>,
    reference: Option<f64>,
    paint: &'static str,
}

impl Line {
    pub fn new(label: &str, paint: &'static str) -> Self {
        Self {
            label: label.to_owned(),
            paint,
            ..Self::default()
        }
    }

    pub fn heading(label: &str) -> Self {
        Self::new(label, INK)
    }

    pub fn bar(mut self, value: f64, show: impl Fn(f64) -> String) -> Self {
        self.value = Some(value);
        self.figure = show(value);
        self
    }

    pub fn estimate(mut self, value: f64, ends: [f64; 2], show: impl Fn(f64) -> String) -> Self {
        self.interval = Some(ends);
        self.detail = ends.map(&show).join(" to ");
        self.bar(value, show)
    }

    /// Marks a value to compare it with.
    pub fn against(mut self, reference: f64) -> Self {
        self.reference = Some(reference);
        self
    }

    pub fn remark(mut self, remark: impl Into<String>) -> Self {
        self.remark = remark.into();
        self
    }

    pub fn draw(&self, axis: &Axis) -> Markup {
        html! { @if let Some(value) = self.value {
            @if let Some([from, to]) = self.interval {
                @if let Some(reference) = self.reference { (axis.rule(reference, NEUTRAL, true)) }
                line x1=(axis.x(from)) x2=(axis.x(to)) y1="50%" y2="50%" stroke=(self.paint) stroke-width="2.5" {}
                circle cx=(axis.x(value)) cy="50%" r="4.5" fill=(self.paint) {}
            } @else {
                rect x=(axis.x(value.min(0.0))) y="24%" width=(along((axis.part(value) - axis.part(0.0)).abs())) height="52%" fill=(self.paint) {}
                (axis.rule(0.0, NEUTRAL, false))
                @if let Some(x) = self.reference { line x1=(axis.x(x)) x2=(axis.x(x)) y1="12%" y2="88%" stroke=(INK) stroke-width="2.5" {} }
            }
        } }
    }
}

/// One figure of the report: a table of lines that is drawn too, or else a panel.
#[derive(Default)]
pub(super) struct Chart {
    pub title: String,
    pub caption: String,
    pub lines: Vec<Line>,
    /// That of the lines, and what it measures.
    pub axis: (Axis, &'static str),
    pub panel: Option<Panel>,
}

impl Chart {
    pub fn new(title: &str) -> Self {
        let title = title.to_owned();
        Self {
            title,
            ..Self::default()
        }
    }

    /// Adds a sentence to the caption.
    pub fn say(mut self, sentence: &str) -> Self {
        self.caption = format!("{} {sentence}", self.caption).trim().to_owned();
        self
    }

    /// The table of these lines, if there are any, on an axis that holds them and 0.
    pub fn of_lines(self, lines: Vec<Line>, unit: Unit, measure: &'static str) -> Option<Self> {
        let ends = lines.iter().filter_map(|line| line.interval).flatten();
        let marks = lines.iter().flat_map(|line| [line.value, line.reference]);
        let values = ends.chain(marks.flatten()).chain([0.0]);
        let axis = (Axis::holding(values, unit), measure);
        (!lines.is_empty()).then_some(Self {
            lines,
            axis,
            ..self
        })
    }

    pub fn to_svg(&self) -> String {
        const TOP: usize = 44;
        if let Some(panel) = &self.panel {
            return to_svg(&self.title, std::slice::from_ref(panel), &[]);
        }
        let (lines, (axis, measure)) = (&self.lines, &self.axis);
        let bottom = TOP + LINE * lines.len();
        let strip = |y: usize, shapes: Markup| html! { svg x="500" y=(y) width="330" height=(LINE) overflow="visible" { (shapes) } };
        let shapes = html! {
            desc { (self.caption) }
            text x="16" y="26" font-size="16" font-weight="bold" { (self.title) }
            @for (line, y) in lines.iter().zip((TOP..).step_by(LINE)) {
                text x="16" y=(y + 17) font-weight=[line.value.is_none().then_some("bold")] {
                    (printable(&line.label, if line.value.is_none() { 50 } else { 32 }))
                    tspan dx="6" font-size="11" font-weight="normal" fill=(FAINT) { (line.remark) }
                }
                text x="355" y=(y + 17) text-anchor="end" font-weight="bold" { (line.figure) }
                text x="365" y=(y + 17) font-size="12" fill=(FAINT) { (line.detail) }
                (strip(y, line.draw(axis)))
            }
            (strip(bottom, axis.draw()))
            text x="665" y=(bottom + 36) text-anchor="middle" font-size="12" fill=(FAINT) { (measure) }
        };
        as_file(picture(&self.title, 860, bottom + 48, shapes))
    }
}
