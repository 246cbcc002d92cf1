//! Classes that are plain to see in tables of unusual shapes, and classes that only the pairs show.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use sulearn::{Pairs, Points, Sample, Verdict};

use super::naming::{Naming, THREE};
use super::record::Column::{Fine, Mean, Median};
use super::record::{Condition, Record};
use super::scoring::{Scored, Truth, options};
use super::world::{choose, generator, normal};
use crate::Result;
use crate::runner::Task;

/// Everyone's class and answers, and the pairs that they name. With no `naming`, each names one of their own class.
fn draw(
    rows: usize,
    shares: &[f64],
    naming: Option<Naming>,
    answers: impl Fn(usize, &mut ChaCha8Rng) -> Vec<f64>,
    seed: u64,
) -> Result<Record> {
    let rng = &mut generator(seed);
    let classes: Vec<usize> = (0..rows).map(|_| choose(shares, rng)).collect();
    let values: Vec<f64> = classes
        .iter()
        .flat_map(|&class| answers(class, rng))
        .collect();
    let partner = |ego: usize| {
        let own: Vec<usize> = (0..rows)
            .filter(|&i| classes[i] == classes[ego] && i != ego)
            .collect();
        Some([ego, *own.get(rng.random_range(0..own.len().max(1)))?])
    };
    let own: Vec<[usize; 2]> = (0..rows).filter_map(partner).collect();
    let pairs = naming.map_or(own, |naming| naming.draw(&classes, &vec![0; rows], rng));
    let points = Points::new(&values, values.len() / rows)?;
    let options = options(shares.len(), seed);
    let truth = Truth {
        rows: points.into(),
        classes: &classes.iter().copied().map(Some).collect::<Vec<_>>(),
    };
    let sample = Sample::new(points).with_similar(Pairs::Rows(&pairs));
    let mut fit = Scored::new(&sample, &options, truth)?;
    fit.add_own_pairs(&sample, &options, truth)?;
    fit.add_overall_shares(shares);
    let is_quiet = fit.found.verdict == Verdict::Reliable
        && fit.record.values("warns").all(|warns| warns == 0.0);
    fit.record.percent("reliable, no warning", is_quiet);
    Ok(fit.record)
}

pub fn plain() -> Condition<'static> {
    let case = |name: &str, run: Box<dyn Fn(u64) -> Result<Record> + Sync>| {
        Task::new(name, "plain".into(), run)
    };
    let items = |count: usize| {
        let answers = move |class: usize, rng: &mut ChaCha8Rng| {
            (0..count)
                .map(|_| f64::from(rng.random_bool([0.85, 0.15][class])))
                .collect()
        };
        case(
            &format!("{count} yes/no items"),
            Box::new(move |seed| draw(1000, &[0.65, 0.35], None, answers, seed)),
        )
    };
    // Each class but the first lies so far out in a column of its own.
    let apart = |columns: usize, distance: f64| {
        move |class: usize, rng: &mut ChaCha8Rng| {
            (1..=columns)
                .map(|j| normal(rng) + distance * f64::from(j == class))
                .collect()
        }
    };
    let noise = |name: &str, naming: Naming| {
        case(
            name,
            Box::new(move |seed| draw(1000, &[0.7, 0.3], Some(naming), apart(10, 0.0), seed)),
        )
    };
    let mut cases: Vec<_> = [3, 4, 7].map(items).into();
    cases.extend([
        case(
            "a class of 2%",
            Box::new(move |seed| draw(2000, &[0.98, 0.02], None, apart(5, 5.0), seed)),
        ),
        case(
            "twenty classes",
            Box::new(move |seed| draw(2000, &[0.05; 20], None, apart(20, 7.0), seed)),
        ),
        noise(
            "noise, three names each",
            Naming {
                arbitrary: 0.0,
                ..THREE
            },
        ),
        noise("noise, three names each, 20% arbitrary", THREE),
        noise(
            "noise, all arbitrary",
            Naming {
                arbitrary: 1.0,
                ..THREE
            },
        ),
    ]);
    Condition {
        about: "plain: accuracy is on the table's own rows.",
        columns: &[
            Mean("reliable, no warning"),
            Mean("no-signal"),
            Mean("accuracy"),
            Mean("with pairs"),
            Mean("confidence"),
            Median("width"),
            Mean("covered"),
            Fine("seconds"),
        ],
        cases,
        is_pooled: false,
    }
}
