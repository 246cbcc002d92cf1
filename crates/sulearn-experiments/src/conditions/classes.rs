//! Many classes, classes that are plain to see in tables of unusual shapes, and classes that only the pairs show.

use anyhow::Result;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::Condition;
use super::naming::{Naming, THREE};
use super::scoring::{Scored, Table, options};
use super::survey::{ROWS, Survey};
use super::world::{MODERATE, STRONG, World, choose, generator, normal};
use crate::runner::case;

const WELL_SEPARATED: f64 = 5.0;

/// `k` classes, of which the largest is two and a half times the smallest. There are as many pairs as rows, a
/// tenth of them arbitrary.
fn many(k: usize, signal: f64, rows: usize, is_k_given: bool, seed: u64) -> Result<Scored> {
    let size = |class: usize| 2.5 - 1.5 * class as f64 / (k - 1) as f64;
    let world = World::new(&Vec::from_iter((0..k).map(size)), signal, true);
    let mut survey = Survey::draw(&world, rows, seed).with_pairs(rows, 0.1)?;
    survey.options.n_classes = is_k_given.then_some(k);
    let mut fit = survey.fit()?;
    let chosen = fit.classifier.n_classes();
    fit.record.percent("found", chosen == k);
    fit.record.add("classes chosen", chosen as f64);
    Ok(fit)
}

pub fn coverage() -> Condition<'static> {
    let of = |name, k, signal| case(name, move |seed| many(k, signal, ROWS, true, seed));
    Condition {
        about: "Each share's interval with three to five classes, where it is under 50 points wide (\"counted\").",
        header: "covered | width | counted | accuracy | reliable | seconds",
        cases: vec![
            of("3 classes, moderate", 3, MODERATE),
            of("3 classes, strong", 3, STRONG),
            of("4 classes, strong", 4, STRONG),
            of("5 classes, strong", 5, STRONG),
        ],
    }
}

pub fn auto() -> Condition<'static> {
    let of = |k: usize| {
        let draw = move |seed| many(k, WELL_SEPARATED, 200 + 100 * k, false, seed);
        case(format!("{k} classes"), draw)
    };
    Condition {
        about: "How often held-out pairs choose the true number of well-separated classes.",
        header: "found | classes chosen | accuracy | seconds",
        cases: (2..=10).map(of).collect(),
    }
}

/// Everyone's class and answers, and the pairs that they name. With no `naming`, each names one of their own class.
fn own_rows(
    rows: usize,
    shares: &[f64],
    naming: Option<Naming>,
    answers: impl Fn(usize, &mut ChaCha8Rng) -> Vec<f64>,
    seed: u64,
) -> Result<Scored> {
    let rng = &mut generator(seed);
    let classes = Vec::from_iter((0..rows).map(|_| choose(shares, rng)));
    let values = classes.iter().flat_map(|&of| answers(of, rng)).collect();
    let partner = |ego: usize| {
        let own = Vec::from_iter((0..rows).filter(|&i| classes[i] == classes[ego] && i != ego));
        Some([ego, *own.get(rng.random_range(0..own.len().max(1)))?])
    };
    let own = (0..rows).filter_map(partner).collect();
    let pairs = naming.map_or(own, |naming| naming.draw(&classes, &vec![0; rows], rng));
    let table = Table { values, classes };
    let fit = Scored::on_own_rows(&table.truth(), &pairs, &options(shares.len(), seed))?;
    Ok(fit.with_shares(shares))
}

/// Gaussian columns. Each class but the first lies so far out in one of its own.
fn apart(columns: usize, distance: f64) -> impl Fn(usize, &mut ChaCha8Rng) -> Vec<f64> {
    move |class, rng| {
        let answer = |j| normal(rng) + distance * f64::from(j == class);
        (1..=columns).map(answer).collect()
    }
}

pub fn plain() -> Condition<'static> {
    let items = |count: usize| {
        let answers = move |class: usize, rng: &mut ChaCha8Rng| {
            let answer = |_| f64::from(rng.random_bool([0.85, 0.15][class]));
            (0..count).map(answer).collect()
        };
        let draw = move |seed| own_rows(ROWS, &[0.65, 0.35], None, answers, seed);
        case(format!("{count} yes/no items"), draw)
    };
    let far = |name, shares: &'static [f64], columns, distance| {
        let draw = move |seed| own_rows(2000, shares, None, apart(columns, distance), seed);
        case(name, draw)
    };
    let noise = |name, arbitrary| {
        let naming = Some(Naming { arbitrary, ..THREE });
        let draw = move |seed| own_rows(ROWS, &[0.7, 0.3], naming, apart(10, 0.0), seed);
        case(name, draw)
    };
    Condition {
        about: "Plain classes in unusual tables, and classes that only the pairs show.\n\
                Accuracy is on the table's own rows.",
        header: "reliable, no warning | no-signal | accuracy | with pairs | confidence | width (median) | covered | seconds",
        cases: vec![
            items(3),
            items(4),
            items(7),
            far("a class of 2%", &[0.98, 0.02], 5, 5.0),
            far("twenty classes", &[0.05; 20], 20, 7.0),
            noise("noise, three names each", 0.0),
            noise("noise, three names each, 20% arbitrary", 0.2),
            noise("noise, all arbitrary", 1.0),
        ],
    }
}
