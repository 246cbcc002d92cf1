//! Panels of curves side by side, for the report, a plan and the experiments.

use maud::{Markup, html};

use super::plots::{Axis, FAINT, as_file, picture};
use crate::words::printable;

/// The size of a panel's curves, and the width of the whole panel.
const WIDTH: usize = 310;
const HEIGHT: usize = 240;
const PANEL: usize = 400;
/// The height of a line of text.
const LINE: usize = 18;

/// How a series is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// A solid line.
    Line,
    /// A line with this pattern of dashes and gaps.
    Dashes(&'static str),
    /// A line with a dot at each point.
    Measured,
    /// Faint dots alone.
    Dots,
    /// The bars of a histogram that has so many.
    Bars(usize),
}

/// One entry of a legend, and what it stands for.
pub struct Series {
    label: String,
    paint: &'static str,
    mark: Mark,
    /// The pieces of the curve.
    pub paths: Vec<Vec<(f64, f64)>>,
    /// Vertical bars, each with its x and its two ends.
    pub(crate) bars: Vec<(f64, [f64; 2])>,
}

impl Series {
    /// A series with no points yet.
    pub fn new(label: &str, paint: &'static str, mark: Mark) -> Self {
        Self {
            label: label.to_owned(),
            paint,
            mark,
            paths: Vec::new(),
            bars: Vec::new(),
        }
    }

    /// Adds a piece of the curve.
    pub fn through(mut self, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.paths.push(points.into_iter().collect());
        self
    }

    /// The series' strokes and dots, of which the legend shows a sample.
    fn styled(&self, shapes: Markup) -> Markup {
        let dashes = match self.mark {
            Mark::Dashes(pattern) => Some(pattern),
            _ => None,
        };
        html! { g stroke=(self.paint) fill=(self.paint) stroke-dasharray=[dashes] { (shapes) } }
    }

    fn draw(&self, across: &Axis, up: &Axis) -> Markup {
        let x = |value: f64| format!("{:.1}", WIDTH as f64 * across.part(value));
        let y = |value: f64| format!("{:.1}", HEIGHT as f64 * (1.0 - up.part(value)));
        let thickness = match self.mark {
            Mark::Bars(count) => 0.88 * WIDTH as f64 / count as f64,
            _ => 1.0,
        };
        self.styled(html! {
            @for &(at, [low, high]) in &self.bars {
                line x1=(x(at)) x2=(x(at)) y1=(y(low)) y2=(y(high)) stroke-width=(thickness) opacity="0.8" {}
            }
            @for path in &self.paths {
                @if self.mark != Mark::Dots { polyline fill="none" stroke-width="2" points={ @for point in path { (x(point.0)) "," (y(point.1)) " " } } {} }
                @for point in path {
                    @if self.mark == Mark::Measured { circle cx=(x(point.0)) cy=(y(point.1)) r="3" {} }
                    @if self.mark == Mark::Dots { circle cx=(x(point.0)) cy=(y(point.1)) r="1.5" opacity="0.45" {} }
                }
            }
        })
    }
}

/// Curves on one pair of axes.
pub struct Panel {
    /// What goes above it.
    pub title: &'static str,
    /// The horizontal axis, and what it measures.
    pub x: (Axis, &'static str),
    /// The vertical one.
    pub y: (Axis, &'static str),
    /// What lies outside the axes is cut off.
    pub series: Vec<Series>,
}

impl Panel {
    fn draw(&self) -> Markup {
        let ((across, x_name), (up, y_name)) = (&self.x, &self.y);
        html! {
            text x=(WIDTH / 2) y="-16" text-anchor="middle" font-size="15" font-weight="bold" { (self.title) }
            g font-size="12" fill=(FAINT) {
                @for (value, label) in &up.ticks {
                    @let y = (HEIGHT as f64 * (1.0 - up.part(*value))).round();
                    line x1="0" x2=(WIDTH) y1=(y) y2=(y) stroke="#e3e7ed" {}
                    text x="-6" y=(y + 4.0) text-anchor="end" { (label) }
                }
                text transform={ "translate(-48 " (HEIGHT / 2) ") rotate(-90)" } text-anchor="middle" { (y_name) }
                text x=(WIDTH / 2) y=(HEIGHT + 34) text-anchor="middle" { (x_name) }
            }
            svg y=(HEIGHT) width=(WIDTH) height=(LINE) overflow="visible" { (across.draw()) }
            svg x="-4" y="-4" width=(WIDTH + 8) height=(HEIGHT + 8) {
                g transform="translate(4 4)" { @for series in &self.series { (series.draw(across, up)) } }
            }
            // Two columns of entries, below the axes so that they hide no data.
            @for (at, series) in self.series.iter().enumerate() {
                g transform={ "translate(" (185 * (at as i32 % 2) - 40) " " (HEIGHT + 54 + LINE * (at / 2)) ")" } {
                    (series.styled(html! { @if series.mark == Mark::Dots { circle cx="10" r="3" {} } @else { line x2="20" stroke-width="2" {} } }))
                    text x="26" y="4" font-size="12" { (printable(&series.label, 26)) }
                }
            }
        }
    }
}

/// The panels, with lines of `notes` below them.
pub(super) fn side_by_side(title: &str, panels: &[Panel], notes: &[String]) -> Markup {
    let entries = panels.iter().map(|panel| panel.series.len()).max();
    let below = HEIGHT + 110 + LINE * entries.unwrap_or(0).div_ceil(2);
    let shapes = html! {
        @for (at, panel) in panels.iter().enumerate() { g transform={ "translate(" (66 + PANEL * at) " 44)" } { (panel.draw()) } }
        @for (at, note) in notes.iter().enumerate() { text x="16" y=(below + LINE * at) fill=(FAINT) { (printable(note, 140)) } }
    };
    let height = below + LINE * notes.len();
    picture(title, PANEL * panels.len(), height, shapes)
}

/// The same as a file.
pub fn to_svg(title: &str, panels: &[Panel], notes: &[String]) -> String {
    as_file(side_by_side(title, panels, notes))
}
