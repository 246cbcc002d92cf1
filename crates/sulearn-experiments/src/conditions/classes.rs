//! More than two classes, on simulated surveys.

use super::record::Column::{Fine, Mean};
use super::record::Condition;
use super::scoring::Scored;
use super::world::{MODERATE, STRONG, Table, World, generator, nominations, pairs};
use crate::Result;
use crate::runner::Task;

const WELL_SEPARATED: f64 = 5.0;

/// `k` classes, of which the largest is two and a half times the smallest.
fn world(k: usize, signal: f64, is_messy: bool) -> World {
    let size = |class: usize| 2.5 - 1.5 * class as f64 / (k - 1) as f64;
    World::new(&(0..k).map(size).collect::<Vec<_>>(), signal, is_messy)
}

/// As many pairs as rows, a tenth of them arbitrary.
fn fit(world: &World, rows: usize, classes: Option<usize>, seed: u64) -> Result<Scored> {
    let rng = &mut generator(seed);
    let people = world.people(rows, rng);
    let pairs = pairs(&nominations(rows, 0.1, seed), &people, &[])?;
    let mut options = world.options(&[], seed);
    options.n_classes = classes;
    (world.test(rng)).score(&Table::of(&people).sample(&pairs)?, &options)
}

pub fn coverage() -> Condition<'static> {
    let settings = [
        (3, "moderate", MODERATE),
        (3, "strong", STRONG),
        (4, "strong", STRONG),
        (5, "strong", STRONG),
    ];
    let case = |(k, name, signal): (usize, &str, f64)| {
        let (name, world) = (format!("{k} classes, {name}"), world(k, signal, true));
        Task::new(name, "coverage".into(), move |seed| {
            let mut fit = fit(&world, 1000, Some(k), seed)?;
            fit.add_overall_shares(&world.shares);
            Ok(fit.record)
        })
    };
    Condition {
        about: "classes: each share's interval, where it is under 50 points wide (\"counted\").",
        columns: &[
            Mean("covered"),
            Mean("width"),
            Mean("counted"),
            Mean("accuracy"),
            Mean("reliable"),
            Fine("seconds"),
        ],
        cases: settings.map(case).into(),
        is_pooled: true,
    }
}

pub fn auto() -> Condition<'static> {
    let case = |k: usize| {
        Task::new(format!("{k} classes"), "auto".into(), move |seed| {
            let rows = 200 + 100 * k;
            let mut fit = fit(&world(k, WELL_SEPARATED, true), rows, None, seed)?;
            let chosen = fit.classifier.n_classes();
            fit.record.percent("found", chosen == k);
            fit.record.add("classes chosen", chosen as f64);
            Ok(fit.record)
        })
    };
    Condition {
        about: "auto: how often held-out pairs choose the true number of well-separated classes.",
        columns: &[
            Mean("found"),
            Fine("classes chosen"),
            Mean("accuracy"),
            Fine("seconds"),
        ],
        cases: (2..=10).map(case).collect(),
        is_pooled: true,
    }
}
