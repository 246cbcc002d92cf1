//! Who ends up in pairs, and what that does to the share and the verdict.

use anyhow::Result;
use rand::RngExt;
use sulearn::Column;

use super::Condition;
use super::naming::{NAMINGS, Naming, ONE};
use super::scoring::Scored;
use super::survey::{ROWS, Survey};
use super::world::{FIRST_ANSWER, MODERATE, Person, STRONG, World, generator};
use crate::runner::case;

/// A survey that is scored on its own people, of whom those who are `asked` name partners among themselves.
fn among<'a>(
    world: &'a World,
    people: &[Person],
    asked: &[usize],
    naming: Naming,
    seed: u64,
) -> Survey<'a> {
    let mut survey = Survey::new(world, people.to_vec(), people, seed);
    let traits = asked.iter().map(|&i| (people[i].class, people[i].town));
    let (classes, towns): (Vec<_>, Vec<_>) = traits.unzip();
    let pairs = naming.draw(&classes, &towns, &mut generator(!seed));
    survey.pairs = pairs.iter().map(|pair| pair.map(|at| asked[at])).collect();
    survey
}

pub fn naming() -> Condition<'static> {
    let of = |(name, naming): (&str, Naming)| {
        case(name, move |seed| {
            let world = World::new(&[0.7, 0.3], STRONG, true);
            let people = world.people(ROWS, &mut generator(seed));
            among(&world, &people, &Vec::from_iter(0..ROWS), naming, seed).fit()
        })
    };
    Condition {
        about: "The share's interval for several ways of naming partners, on 1,000 people of whom 70% are of one class.",
        header: "width (median) | covered | accuracy | reliable | warns | seconds",
        cases: NAMINGS.map(of).into(),
    }
}

/// Only the quarter with the most extreme answers are in pairs.
fn extremes(world: &World, seed: u64) -> Result<Scored> {
    let people = world.people(ROWS, &mut generator(seed));
    let lean = |i: usize| {
        let answers = people[i].features[FIRST_ANSWER..].chunks(2);
        answers.map(|two| two[0] - two[1]).sum::<f64>().abs()
    };
    let mut order = Vec::from_iter(0..ROWS);
    order.sort_by(|&a, &b| lean(b).total_cmp(&lean(a)));
    among(world, &people, &order[..ROWS / 4], ONE, seed).fit()
}

/// 40% are asked, and a last column says who.
fn took_part(world: &World, seed: u64) -> Result<Scored> {
    let mut people = world.people(ROWS, &mut generator(seed));
    let asked = Vec::from_iter(0..ROWS * 2 / 5);
    let last = people[0].features.len();
    for (i, person) in people.iter_mut().enumerate() {
        person.features.push(f64::from(i < asked.len()));
    }
    let mut survey = among(world, &people, &asked, ONE, seed);
    let column = Column::new("asked", last..last + 1);
    survey.options.columns.push(column);
    survey.fit()
}

/// Thirty people are drawn, and each of the others is recruited by an earlier one of their class.
fn snowball(world: &World, seed: u64) -> Result<Scored> {
    let rng = &mut generator(seed);
    let mut people = world.people(30, rng);
    let mut pairs = Vec::new();
    for recruit in people.len()..ROWS {
        let recruiter = rng.random_range(0..recruit);
        people.push(world.member(people[recruiter].class, rng));
        pairs.push([recruiter, recruit]);
    }
    let mut survey = Survey::new(world, people.clone(), &people, seed);
    survey.pairs = pairs;
    survey.fit()
}

pub fn selection() -> Condition<'static> {
    let of = |name: &str, draw: fn(&World, u64) -> Result<Scored>| {
        [("strong", STRONG), ("moderate", MODERATE)].map(|(strength, signal)| {
            case(format!("{name}, {strength}"), move |seed| {
                let fit = draw(&World::new(&[0.65, 0.35], signal, false), seed)?;
                let mut record = fit.record;
                let is = |name, percent| record.get(name) == Some(percent);
                let is_wrong = is("misleads", 100.0) || is("reliable", 100.0) && is("covered", 0.0);
                record.percent("wrong", is_wrong);
                Ok(record)
            })
        })
    };
    let cases = [
        of("only extreme answers", extremes),
        of("a column tells who was asked", took_part),
        of("snowball", snowball),
    ];
    Condition {
        about: "How often `reliable` is wrong when those who are paired are not typical.\n\
                It is wrong if the fit misses the share, or is 10 points less accurate than it says.",
        header: "wrong | reliable | covered | width (median) | accuracy",
        cases: cases.into_iter().flatten().collect(),
    }
}
