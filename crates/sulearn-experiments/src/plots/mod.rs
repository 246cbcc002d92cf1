//! The figures: the losses, the effects of sample size and prior, and decision boundaries.

mod boundary;
mod chart;
mod synthetic;

use std::path::Path;

use sulearn::loss::{DoubleHinge, Hinge, Logistic, Loss, Squared, ZeroOne};
use sulearn_table::internal::Study;

use crate::data::paper_study;
use crate::method::{Method, Outcome};
use crate::runner::{Job, Runner};
use crate::score::{mean, up_to_swap};
use crate::{Error, Result};
use chart::{Axis, BLUE, GREEN, GREY, INK, Mark, PINK, Panel, RED, Series};
use synthetic::Gaussians;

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
    let unwritable = |error| {
        Error::input(format!(
            "{}: {error}; give a writable directory",
            dir.display()
        ))
    };
    std::fs::create_dir_all(dir).map_err(unwritable)?;
    let figures = [
        ("losses", losses()),
        ("sample-size", sample_size(runner)?),
        ("prior", prior(runner)?),
        ("boundary", boundary::panels(runner.seed)?),
    ];
    let mut written = String::new();
    for (name, panels) in figures {
        let (path, svg) = (dir.join(name).with_extension("svg"), chart::svg(&panels)?);
        let partial = path.with_extension("svg.partial");
        std::fs::write(&partial, svg)
            .and_then(|()| std::fs::rename(&partial, &path))
            .map_err(unwritable)?;
        written += &format!("{}\n", path.display());
    }
    Ok(written)
}

fn losses() -> Vec<Panel> {
    let losses: [(&str, &dyn Loss, _, _); 5] = [
        ("squared", &Squared, BLUE, Mark::Line),
        ("logistic", &Logistic, GREEN, Mark::Line),
        ("double hinge", &DoubleHinge, RED, Mark::Line),
        ("hinge", &Hinge, PINK, Mark::Dashes),
        ("0-1", &ZeroOne, GREY, Mark::Dashes),
    ];
    let panel = |title: &str, y, f: &dyn Fn(&dyn Loss, f64) -> f64| {
        let margins = || (-120..=120).map(|k| f64::from(k) / 40.0);
        let curve = |(label, loss, colour, mark)| {
            Series::new(label, colour, mark, margins().map(|z| (z, f(loss, z))))
        };
        let (x, series) = (
            Axis::linear("margin z", -3.0..3.0),
            losses.map(curve).into(),
        );
        Panel {
            title: title.into(),
            x,
            y,
            series,
        }
    };
    vec![
        panel(
            "The losses",
            Axis::linear("ℓ(z)", 0.0..4.0),
            &|loss, z| loss.value(z),
        ),
        panel(
            "Three of them have ℓ(z) − ℓ(−z) = −z",
            Axis::linear("ℓ(z) − ℓ(−z)", -4.0..4.0),
            &|loss, z| loss.value(z) - loss.value(-z),
        ),
    ]
}

fn sample_size(runner: &Runner) -> Result<Vec<Panel>> {
    let set = &GAUSSIANS.population(200_000);
    let job = |pairs, unlabeled| {
        let mut study = paper_study();
        (study.pairs, study.unlabeled, study.test) = (pairs, Some(unlabeled), 5000);
        Job {
            set,
            study,
            method: Method::Unregularised,
        }
    };
    let by_pairs = runner.run(&SIZES.map(|n| job(n, LARGE)))?;
    let by_unlabeled = runner.run(&SIZES.map(|n| job(LARGE, n)))?;
    let curves = |f: &dyn Fn(&Outcome) -> Option<f64>| {
        [
            ("n = n_S (pairs)", BLUE, &by_pairs),
            ("n = n_U (unlabeled)", RED, &by_unlabeled),
        ]
        .map(|(label, colour, sizes)| {
            let means = sizes
                .iter()
                .map(|outcomes| mean(outcomes.iter().filter_map(f)));
            Series::new(
                label,
                colour,
                Mark::Measured,
                SIZES.map(|n| n as f64).into_iter().zip(means),
            )
        })
    };
    let accuracy = curves(&|outcome| Some(100.0 * outcome.accuracy));
    let excess =
        curves(&|outcome| Some(GAUSSIANS.excess_risk(PRIOR, outcome.coefficients.as_ref()?)));
    let slope = |label, colour, power: f64| {
        Series::new(
            label,
            colour,
            Mark::Dashes,
            [50.0, 1600.0].map(|n: f64| (n, (n / 50.0).powf(power))),
        )
    };
    let slopes = [
        slope("the bound's slope, −½", INK, -0.5),
        slope("slope −1", GREY, -1.0),
    ];
    let panel = |title: &str, y, series| Panel {
        title: title.into(),
        x: Axis::log("n", 40.0..2000.0),
        y,
        series,
    };
    Ok(vec![
        panel(
            "Accuracy",
            Axis::linear("percent", 70.0..100.0),
            accuracy.into(),
        ),
        panel(
            "Excess risk",
            Axis::log("squared loss", 0.0005..2.0),
            excess.into_iter().chain(slopes).collect(),
        ),
    ])
}

fn prior(runner: &Runner) -> Result<Vec<Panel>> {
    let set = &GAUSSIANS.population(20_000);
    let panel = |(title, nominated): (&str, bool)| {
        let study = |prior| -> Study {
            let mut study = paper_study();
            (study.shares, study.nominated) = (vec![prior], nominated);
            study
        };
        let curve = |(label, colour, mark, method)| {
            let priors = runner.run(&PRIORS.map(|prior| Job {
                set,
                study: study(prior),
                method,
            }))?;
            let means = priors
                .iter()
                .map(|outcomes| mean(outcomes.iter().map(|o| 100.0 * up_to_swap(o.accuracy))));
            Ok(Series::new(
                label,
                colour,
                mark,
                PRIORS.into_iter().zip(means),
            ))
        };
        let curves = [
            ("with labels", INK, Mark::Dashes, Method::Supervised),
            (
                "likelihood, no prior",
                GREEN,
                Mark::Measured,
                Method::Likelihood,
            ),
            (
                "unbiased, prior given",
                PINK,
                Mark::Measured,
                Method::Squared,
            ),
            ("majority", GREY, Mark::Dashes, Method::Majority),
        ];
        Ok(Panel {
            title: title.into(),
            x: Axis::linear("prior", 0.5..0.92),
            y: Axis::linear("accuracy up to swapping, percent", 50.0..100.0),
            series: curves.into_iter().map(curve).collect::<Result<_>>()?,
        })
    };
    [("Random design", false), ("Nominated design", true)]
        .into_iter()
        .map(panel)
        .collect()
}
