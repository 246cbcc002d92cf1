//! The figures: the losses, the effects of sample size and prior, and decision boundaries.

mod boundary;
mod synthetic;

use std::path::Path;

use sulearn::loss::{DoubleHinge, Hinge, Logistic, Loss, Squared, ZeroOne};
use sulearn_table::internal::{
    Axis, FAINT, INK, Mark, Output, PLAIN, Panel, Series, paint, to_svg,
};

use crate::data::paper_study;
use crate::method::{Method, Outcome};
use crate::runner::{Job, Runner};
use crate::score::{mean, up_to_swap};
use crate::{Error, Result};
use synthetic::Gaussians;

const DASHES: Mark = Mark::Dashes("6 5");
const PRIOR: f64 = 0.7;
const GAUSSIANS: Gaussians = Gaussians {
    dim: 5,
    separation: 1.5,
};
const SIZES: [usize; 6] = [50, 100, 200, 400, 800, 1600];
/// The size of the sample that is not varied: large enough for the other's error to dominate.
const LARGE: usize = 20_000;
const PRIORS: [f64; 9] = [0.52, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9];

/// Writes the figures, and returns their paths, one a line.
pub fn run(runner: &Runner, dir: &Path) -> Result<String> {
    let unwritable = |error| format!("{}: {error}; give a writable directory", dir.display());
    std::fs::create_dir_all(dir).map_err(|error| Error::input(unwritable(error)))?;
    let figures = [
        ("losses", losses()),
        ("sample-size", sample_size(runner)?),
        ("prior", prior(runner)?),
        ("boundary", boundary::panels(runner.seed)?),
    ];
    let mut written = String::new();
    for (name, panels) in figures {
        let path = dir.join(name).with_extension("svg");
        let mut output = Output::new(&path, &[])?;
        output.write(to_svg(name, &panels, &[]).as_bytes())?;
        Output::commit([output])?;
        written += &format!("{}\n", path.display());
    }
    Ok(written)
}

fn losses() -> Vec<Panel> {
    let losses: [(&str, &dyn Loss, _, _); 5] = [
        ("squared", &Squared, paint(0), Mark::Line),
        ("logistic", &Logistic, paint(2), Mark::Line),
        ("double hinge", &DoubleHinge, paint(1), Mark::Line),
        ("hinge", &Hinge, paint(3), DASHES),
        ("0-1", &ZeroOne, FAINT, DASHES),
    ];
    let margins = (-120..=120).map(|k| f64::from(k) / 40.0);
    let panel = |title, name, low, f: fn(&dyn Loss, f64) -> f64| Panel {
        title,
        x: (Axis::new(-3.0, 3.0, PLAIN), "margin z"),
        y: (Axis::new(low, 4.0, PLAIN), name),
        series: Vec::from(losses.map(|(label, loss, paint, mark)| {
            Series::new(label, paint, mark).through(margins.clone().map(|z| (z, f(loss, z))))
        })),
    };
    let odd = |loss: &dyn Loss, z| loss.value(z) - loss.value(-z);
    vec![
        panel("The losses", "ℓ(z)", 0.0, |loss, z| loss.value(z)),
        panel(
            "Three of them have ℓ(z) − ℓ(−z) = −z",
            "ℓ(z) − ℓ(−z)",
            -4.0,
            odd,
        ),
    ]
}

/// At each x, the mean of a `figure` over that x's trials.
fn means(
    xs: &[f64],
    trials: &[Vec<Outcome>],
    figure: impl Fn(&Outcome) -> Option<f64>,
) -> Vec<(f64, f64)> {
    let ys = (trials.iter()).map(|outcomes| mean(outcomes.iter().filter_map(&figure)));
    xs.iter().copied().zip(ys).collect()
}

fn sample_size(runner: &Runner) -> Result<Vec<Panel>> {
    let set = &GAUSSIANS.population(200_000);
    let job = |pairs, unlabeled| {
        let mut study = paper_study();
        study.pairs = pairs;
        study.unlabeled = Some(unlabeled);
        study.test = 5000;
        Job::new(set, study, Method::Unregularised)
    };
    let by_pairs = runner.run(&SIZES.map(|n| job(n, LARGE)))?;
    let by_unlabeled = runner.run(&SIZES.map(|n| job(LARGE, n)))?;
    let sizes = SIZES.map(|n| n as f64);
    let panel = |title, y, figure: fn(&Outcome) -> Option<f64>| Panel {
        title,
        x: (Axis::logarithmic(&sizes), "n"),
        y,
        series: vec![
            Series::new("n = n_S (pairs)", paint(0), Mark::Measured)
                .through(means(&sizes, &by_pairs, figure)),
            Series::new("n = n_U (unlabeled)", paint(1), Mark::Measured).through(means(
                &sizes,
                &by_unlabeled,
                figure,
            )),
        ],
    };
    let percent = (Axis::new(70.0, 100.0, PLAIN), "percent");
    let accuracy = panel("Accuracy", percent, |of| Some(100.0 * of.accuracy));
    let risks = (
        Axis::logarithmic(&[5e-4, 5e-3, 0.05, 0.5, 2.0]),
        "squared loss",
    );
    let mut excess = panel("Excess risk", risks, |of| {
        Some(GAUSSIANS.excess_risk(PRIOR, of.coefficients.as_ref()?))
    });
    let slope = |power: f64| sizes.map(|n| (n, (n / sizes[0]).powf(power)));
    excess.series.extend([
        Series::new("the bound's slope, −½", INK, DASHES).through(slope(-0.5)),
        Series::new("slope −1", FAINT, Mark::Dashes("2 4")).through(slope(-1.0)),
    ]);
    Ok(vec![accuracy, excess])
}

fn prior(runner: &Runner) -> Result<Vec<Panel>> {
    let set = &GAUSSIANS.population(20_000);
    let mut panels = Vec::new();
    for (title, nominated) in [("Random design", false), ("Nominated design", true)] {
        let mut series = Vec::new();
        for (method, label, paint, mark) in [
            (Method::Supervised, "with labels", INK, DASHES),
            (
                Method::Likelihood,
                "likelihood, no prior",
                paint(2),
                Mark::Measured,
            ),
            (
                Method::Squared,
                "unbiased, prior given",
                paint(3),
                Mark::Measured,
            ),
            (Method::Majority, "majority", FAINT, Mark::Dashes("2 4")),
        ] {
            let trials = runner.run(&PRIORS.map(|prior| {
                let mut study = paper_study();
                study.shares = vec![prior];
                study.nominated = nominated;
                Job::new(set, study, method)
            }))?;
            let points = means(&PRIORS, &trials, |of| Some(100.0 * up_to_swap(of.accuracy)));
            series.push(Series::new(label, paint, mark).through(points));
        }
        panels.push(Panel {
            title,
            x: (Axis::new(0.5, 0.92, PLAIN), "prior"),
            y: (
                Axis::new(50.0, 100.0, PLAIN),
                "accuracy up to swapping, percent",
            ),
            series,
        });
    }
    Ok(panels)
}
