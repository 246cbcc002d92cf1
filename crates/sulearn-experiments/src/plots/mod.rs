//! The figures: the losses, the effects of sample size and prior, and decision boundaries.

mod boundary;
mod synthetic;

use std::path::PathBuf;

use anyhow::{Context, Result};
use statrs::statistics::Statistics;
use sulearn::loss::{DoubleHinge, Hinge, Logistic, Loss, Squared, ZeroOne};
use sulearn::{LossName, ModelName};
use sulearn_table::internal::{
    Axis, FAINT, INK, Labeled, Mark, Output, PLAIN, Panel, Series, paint, to_svg,
};

use crate::data::{Files, Trial, paper_study};
use crate::method::{Method, accuracy};
use crate::record::{Record, values};
use crate::runner::{Runner, Settings, case};
use synthetic::Gaussians;

const UNBIASED: Method = Method::Unbiased(LossName::Squared);
const LIKELIHOOD: Method = Method::Likelihood(ModelName::Linear);
const DOTTED: Mark = Mark::Dashes("2 4");
const DASHES: Mark = Mark::Dashes("6 5");
const PRIOR: f64 = 0.7;
const GAUSSIANS: Gaussians = Gaussians {
    dim: 5,
    separation: 1.5,
};
const SIZES: [f64; 6] = [50.0, 100.0, 200.0, 400.0, 800.0, 1600.0];
/// The size of the sample that is not varied: large enough for the other's error to dominate.
const LARGE: usize = 20_000;
const PRIORS: [f64; 9] = [0.52, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9];

#[derive(clap::Args)]
pub struct Plots {
    /// The directory to write to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

impl Plots {
    /// Writes the figures, and returns their paths, one a line.
    pub fn run(&self, settings: &Settings) -> Result<String> {
        let runner = &Runner::new(settings, &Files::default())?;
        let unwritable = || format!("{} is no writable directory", self.output.display());
        std::fs::create_dir_all(&self.output).with_context(unwritable)?;
        let figures = [
            ("losses", losses()),
            ("sample-size", sample_size(runner)?),
            ("prior", prior(runner)?),
            ("boundary", boundary::panels(settings.seed)?),
        ];
        let mut written = String::new();
        for (name, panels) in figures {
            let path = self.output.join(name).with_extension("svg");
            let mut output = Output::new(&path, &[])?;
            output.write(to_svg(name, &panels, &[]).as_bytes())?;
            Output::commit([output])?;
            written += &format!("{}\n", path.display());
        }
        Ok(written)
    }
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
    let title = "Three of them have ℓ(z) − ℓ(−z) = −z";
    vec![
        panel("The losses", "ℓ(z)", 0.0, |loss, z| loss.value(z)),
        panel(title, "ℓ(z) − ℓ(−z)", -4.0, odd),
    ]
}

/// Runs `draw(x, seed)` at each x. The result gives, for the name of a figure, its mean at each x.
fn sweep<const N: usize>(
    runner: &Runner,
    context: &str,
    xs: [f64; N],
    draw: &(dyn Fn(f64, u64) -> Result<Record> + Sync),
) -> Result<impl Fn(&str) -> [(f64, f64); N] + use<N>> {
    let cases = xs.map(|x| case(x.to_string(), move |seed| draw(x, seed)));
    let records = runner.repeat(context, &cases)?;
    Ok(move |name: &str| std::array::from_fn(|at| (xs[at], values(&records[at], name).mean())))
}

/// The squared loss at one small λ, as the error bound has it.
fn unregularised(set: &Labeled, pairs: usize, unlabeled: usize, seed: u64) -> Result<Record> {
    let mut study = paper_study(seed);
    study.pairs = pairs;
    study.unlabeled = Some(unlabeled);
    study.test = 5000;
    let trial = Trial::draw(set, study)?;
    let mut options = UNBIASED.options(&trial);
    options.lambdas = vec![1e-7];
    let classifier = sulearn::fit(&trial.sample(), &options)?.classifier;
    let predicted = classifier.predict(trial.test.points())?;
    let coefficients = classifier.coefficients().expect("the model is linear");
    let mut record = Record::default();
    record.percent("Accuracy", accuracy(&predicted, &trial.test.labels));
    record.add("Excess risk", GAUSSIANS.excess_risk(PRIOR, &coefficients));
    Ok(record)
}

fn sample_size(runner: &Runner) -> Result<Vec<Panel>> {
    let set = &GAUSSIANS.population(200_000);
    let by_pairs = sweep(runner, "pairs", SIZES, &|n, seed| {
        unregularised(set, n as usize, LARGE, seed)
    })?;
    let by_points = sweep(runner, "unlabeled", SIZES, &|n, seed| {
        unregularised(set, LARGE, n as usize, seed)
    })?;
    let panel = |title, y| Panel {
        title,
        x: (Axis::logarithmic(&SIZES), "n"),
        y,
        series: vec![
            Series::new("n = n_S (pairs)", paint(0), Mark::Measured).through(by_pairs(title)),
            Series::new("n = n_U (unlabeled)", paint(1), Mark::Measured).through(by_points(title)),
        ],
    };
    let accuracy = panel("Accuracy", (Axis::new(70.0, 100.0, PLAIN), "percent"));
    let risks = Axis::logarithmic(&[5e-4, 5e-3, 0.05, 0.5, 2.0]);
    let mut excess = panel("Excess risk", (risks, "squared loss"));
    let slope = |power: f64| SIZES.map(|n| (n, (n / SIZES[0]).powf(power)));
    excess.series.extend([
        Series::new("the bound's slope, −½", INK, DASHES).through(slope(-0.5)),
        Series::new("slope −1", FAINT, DOTTED).through(slope(-1.0)),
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
            (LIKELIHOOD, "likelihood, no prior", paint(2), Mark::Measured),
            (UNBIASED, "unbiased, prior given", paint(3), Mark::Measured),
            (Method::Majority, "majority", FAINT, DOTTED),
        ] {
            let draw = |prior, seed| {
                let mut study = paper_study(seed);
                study.shares = vec![prior];
                study.nominated = nominated;
                method.run(&Trial::draw(set, study)?)
            };
            let means = sweep(runner, &format!("{title}, {label}"), PRIORS, &draw)?;
            series.push(Series::new(label, paint, mark).through(means("up to swapping")));
        }
        let percent = Axis::new(50.0, 100.0, PLAIN);
        panels.push(Panel {
            title,
            x: (Axis::new(0.5, 0.92, PLAIN), "prior"),
            y: (percent, "accuracy up to swapping, percent"),
            series,
        });
    }
    Ok(panels)
}
