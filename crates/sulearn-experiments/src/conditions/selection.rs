//! Who ends up in pairs, and what that does to the share and the verdict.

use rand::RngExt;
use sulearn::{Column, Verdict};

use super::naming::{NAMINGS, Naming, ONE};
use super::record::Column::{Fine, Mean, Median};
use super::record::{Condition, Record};
use super::scoring::Scored;
use super::world::{FIRST_ANSWER, MODERATE, Person, STRONG, Table, World, generator};
use crate::Result;
use crate::runner::Task;

const ROWS: usize = 1000;

/// Scores a fit on the people's own rows. It is wrong if it misleads, or is `reliable` and misses the share.
fn scored(world: &World, people: &[Person], pairs: &[[usize; 2]], seed: u64) -> Result<Record> {
    let (table, mut options) = (Table::of(people), world.options(&[], seed));
    let known = options.columns.last().map_or(0, |last| last.features.end);
    let all = people[0].features.len();
    options
        .columns
        .extend((known..all).map(|j| Column::new("asked", j..j + 1)));
    let mut fit: Scored = table.score(&table.sample(pairs)?, &options)?;
    fit.add_overall_shares(&world.shares);
    let is = |name: &str, value: f64| fit.record.values(name).any(|own| own == value);
    let is_wrong =
        is("misleads", 100.0) || fit.found.verdict == Verdict::Reliable && is("covered", 0.0);
    fit.record.percent("wrong", is_wrong);
    Ok(fit.record)
}

/// The pairs of a `naming` among those who are `asked`.
fn among(people: &[Person], asked: &[usize], naming: Naming, seed: u64) -> Vec<[usize; 2]> {
    let (classes, towns): (Vec<_>, Vec<_>) = asked
        .iter()
        .map(|&i| (people[i].class, people[i].town))
        .unzip();
    naming
        .draw(&classes, &towns, &mut generator(!seed))
        .into_iter()
        .map(|pair| pair.map(|at| asked[at]))
        .collect()
}

pub fn naming() -> Condition<'static> {
    let case = |(name, naming): (&str, Naming)| {
        Task::new(name, "naming".into(), move |seed| {
            let world = World::new(&[0.7, 0.3], STRONG, true);
            let people = world.people(ROWS, &mut generator(seed));
            scored(
                &world,
                &people,
                &among(&people, &Vec::from_iter(0..ROWS), naming, seed),
                seed,
            )
        })
    };
    Condition {
        about: "naming: the share's interval on 1,000 people, of whom 70% are of one class.",
        columns: &[
            Median("width"),
            Mean("covered"),
            Mean("accuracy"),
            Mean("reliable"),
            Mean("warns"),
            Fine("seconds"),
        ],
        cases: NAMINGS.map(case).into(),
        is_pooled: true,
    }
}

/// Only the quarter with the most extreme answers are in pairs.
fn extremes(world: &World, seed: u64) -> Result<Record> {
    let people = world.people(ROWS, &mut generator(seed));
    let lean = |i: &usize| {
        people[*i].features[FIRST_ANSWER..]
            .chunks(2)
            .map(|two| two[0] - two[1])
            .sum::<f64>()
            .abs()
    };
    let mut order = Vec::from_iter(0..ROWS);
    order.sort_by(|a, b| lean(b).total_cmp(&lean(a)));
    scored(
        world,
        &people,
        &among(&people, &order[..ROWS / 4], ONE, seed),
        seed,
    )
}

/// 40% are asked, and a last column says who.
fn took_part(world: &World, seed: u64) -> Result<Record> {
    let mut people = world.people(ROWS, &mut generator(seed));
    let asked = Vec::from_iter(0..ROWS * 2 / 5);
    people
        .iter_mut()
        .enumerate()
        .for_each(|(i, person)| person.features.push(f64::from(i < asked.len())));
    scored(world, &people, &among(&people, &asked, ONE, seed), seed)
}

/// Thirty people are drawn, and each of the others is recruited by an earlier one of their class.
fn snowball(world: &World, seed: u64) -> Result<Record> {
    let rng = &mut generator(seed);
    let (mut people, mut pairs) = (world.people(30, rng), Vec::new());
    for recruit in people.len()..ROWS {
        let recruiter = rng.random_range(0..recruit);
        people.push(world.member(people[recruiter].class, rng));
        pairs.push([recruiter, recruit]);
    }
    scored(world, &people, &pairs, seed)
}

pub fn selection() -> Condition<'static> {
    type Draw = fn(&World, u64) -> Result<Record>;
    let draws: [(&str, Draw); 3] = [
        ("only extreme answers", extremes),
        ("a column tells who was asked", took_part),
        ("snowball", snowball),
    ];
    let cases = draws.into_iter().flat_map(|(name, draw)| {
        [("strong", STRONG), ("moderate", MODERATE)].map(|(strength, signal)| {
            Task::new(
                format!("{name}, {strength}"),
                "selection".into(),
                move |seed| draw(&World::new(&[0.65, 0.35], signal, false), seed),
            )
        })
    });
    Condition {
        about: "selection: a fit is wrong if it is `reliable` and misses the share, or is 10 points less accurate than it says.",
        columns: &[
            Mean("wrong"),
            Mean("reliable"),
            Mean("covered"),
            Median("width"),
            Mean("accuracy"),
        ],
        cases: cases.collect(),
        is_pooled: true,
    }
}
