//! Decision boundaries in the plane.

use anyhow::Result;
use sulearn::{ModelName, Points};
use sulearn_table::internal::{Axis, FAINT, INK, Mark, PLAIN, Panel, Series, paint};

use super::synthetic::{Gaussians, moons};
use super::{DASHES, GAUSSIANS, LIKELIHOOD, PRIOR, UNBIASED};
use crate::data::{Trial, paper_study};
use crate::method::Method;

/// The plots span ±EXTENT in both directions, with a grid of CELLS cells a side.
const EXTENT: f64 = 4.0;
const CELLS: usize = 50;

type Path = Vec<(f64, f64)>;

pub fn panels(seed: u64) -> Result<Vec<Panel>> {
    let grid: Vec<f64> = (0..=CELLS)
        .flat_map(|i| (0..=CELLS).flat_map(move |j| [tick(i), tick(j)]))
        .collect();
    let curve = |label, paint, mark, scores: &[f64]| {
        (contour(scores).into_iter()).fold(Series::new(label, paint, mark), Series::through)
    };
    let boundary = |label, paint, method: Method, trial: &Trial| -> Result<Series> {
        let fit = sulearn::fit(&trial.sample(), &method.options(trial))?;
        let scores = fit.classifier.scores(Points::new(&grid, 2)?)?;
        Ok(curve(label, paint, Mark::Line, &scores))
    };

    let gaussians = Gaussians {
        dim: 2,
        ..GAUSSIANS
    };
    let round = Trial::draw(&gaussians.population(10_000), paper_study(seed))?;
    let best = Vec::from_iter(grid.chunks(2).map(|x| gaussians.log_odds(PRIOR, x)));
    let linear = [
        boundary("unbiased, squared", paint(3), UNBIASED, &round)?,
        boundary("likelihood", paint(2), LIKELIHOOD, &round)?,
        curve("best possible", INK, DASHES, &best),
    ];
    let curved = Trial::draw(&moons(10_000), paper_study(seed))?;
    let gaussian = Method::Likelihood(ModelName::Gaussian);
    let kernel = [
        boundary("likelihood, linear", FAINT, LIKELIHOOD, &curved)?,
        boundary("likelihood, Gaussian", paint(2), gaussian, &curved)?,
    ];
    Ok(vec![
        panel("Two Gaussians", &round, linear),
        panel("Two moons", &curved, kernel),
    ])
}

fn panel(title: &'static str, trial: &Trial, curves: impl IntoIterator<Item = Series>) -> Panel {
    let rows = (trial.unlabeled.values.chunks(2)).zip(&trial.unlabeled.labels);
    let class = |label, paint, class: bool| {
        let own = rows.clone().filter(|row| *row.1 == class);
        Series::new(label, paint, Mark::Dots).through(own.map(|(x, _)| (x[0], x[1])))
    };
    let dots = [
        class("class 1 (hidden)", paint(0), true),
        class("class −1 (hidden)", paint(1), false),
    ];
    Panel {
        title,
        x: (Axis::new(-EXTENT, EXTENT, PLAIN), "x₁"),
        y: (Axis::new(-EXTENT, EXTENT, PLAIN), "x₂"),
        series: dots.into_iter().chain(curves).collect(),
    }
}

fn tick(i: usize) -> f64 {
    EXTENT * (2.0 * i as f64 / CELLS as f64 - 1.0)
}

/// The curves along which the scores on the grid change sign, by marching squares.
fn contour(scores: &[f64]) -> Vec<Path> {
    let crossing = |ends: [(usize, usize); 2]| {
        // Both cells at an edge must compute the very same point, for their segments to join.
        let (a, b) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let [f, g] = [a, b].map(|(i, j)| scores[i * (CELLS + 1) + j]);
        let between = |a, b| tick(a) + f / (f - g) * (tick(b) - tick(a));
        ((f >= 0.0) != (g >= 0.0)).then(|| (between(a.0, b.0), between(a.1, b.1)))
    };
    let mut segments: Vec<Path> = Vec::new();
    for (i, j) in (0..CELLS).flat_map(|i| (0..CELLS).map(move |j| (i, j))) {
        let corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)];
        let points: Path = (0..4)
            .filter_map(|k| crossing([corners[k], corners[(k + 1) % 4]]))
            .collect();
        segments.extend(points.chunks(2).map(<[_]>::to_vec));
    }
    let mut curves = Vec::new();
    while let Some(mut curve) = segments.pop() {
        // Grow it at one end, and then at the other.
        for _ in 0..2 {
            while let Some(&end) = curve.last()
                && let Some(k) = segments.iter().position(|other| other.contains(&end))
            {
                let segment = segments.swap_remove(k);
                curve.push(segment[usize::from(segment[0] == end)]);
            }
            curve.reverse();
        }
        curves.push(curve);
    }
    curves
}

#[test]
fn the_contour_of_a_cone_is_one_closed_circle() {
    let cone = (0..=CELLS).flat_map(|i| (0..=CELLS).map(move |j| tick(i).hypot(tick(j)) - 2.1));
    let curves = contour(&cone.collect::<Vec<_>>());
    assert_eq!(curves.len(), 1);
    assert_eq!(curves[0].first(), curves[0].last());
    let radii = curves[0].iter().map(|&(x, y)| x.hypot(y));
    radii.for_each(|radius| approx::assert_abs_diff_eq!(radius, 2.1, epsilon = 0.01));
}
