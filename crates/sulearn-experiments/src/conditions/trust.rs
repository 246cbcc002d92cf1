//! Whether `reliable` means right, and what controls and known rows do.

use anyhow::Result;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use statrs::statistics::Statistics;
use sulearn::{Pairs, Sample};

use super::Condition;
use super::scoring::Scored;
use super::survey::{ROWS, Survey, nominations, table};
use super::world::{MODERATE, Person, STRONG, World, generator, normal};
use crate::runner::case;

/// Partners who are alike in a number are in the same one of so many equal bands.
const BANDS: usize = 20;

fn world(signal: f64) -> World {
    World::new(&[0.65, 0.35], signal, true)
}

/// Each person's level of these traits together.
fn levels(people: &[Person], traits: &[&str]) -> Vec<usize> {
    let band = |person: &Person, j: usize| {
        let is_below = |other: &&Person| other.features[j] < person.features[j];
        people.iter().filter(is_below).count() * BANDS / people.len()
    };
    let level = |person: &Person, name: &str| match name {
        "sex" => person.features[0] as usize,
        "age" => band(person, 1),
        "income" => band(person, 2),
        "town" => person.town,
        _ => person.circle,
    };
    let joint = |person| (traits.iter()).fold(0, |all, name| all * BANDS + level(person, name));
    people.iter().map(joint).collect()
}

/// Partners share these traits with the first chance, and are chosen by class with the second.
#[derive(Clone, Copy)]
struct Shared(&'static [&'static str], f64, f64);

impl Shared {
    fn name(self) -> String {
        let [matched, by_class] = [self.1, self.2].map(|chance| 100.0 * chance);
        let traits = self.0.join(" and ");
        format!("{traits} {matched:.0}%, class {by_class:.0}%")
    }

    fn fit(self, controls: &[&str], seed: u64) -> Result<Scored> {
        let Self(traits, matched, by_class) = self;
        let world = world(STRONG);
        let mut survey = Survey::draw(&world, ROWS, seed);
        let columns = &survey.options.columns;
        let is_control = |&at: &usize| controls.contains(&&*columns[at].name);
        survey.options.controls = (0..columns.len()).filter(is_control).collect();
        let mut study = nominations(ROWS, 1.0 - by_class, seed);
        study.matched = matched;
        let levels = levels(&survey.people, traits);
        survey.with_study(&study, &levels)?.fit()
    }
}

type Spoil = fn(&mut [f64], &mut ChaCha8Rng);

/// What goes wrong with one person's answers.
const SPOILS: [(&str, Spoil); 4] = [
    ("typos: 0.5% of answers times 100", |answers, rng| {
        let typed = answers.iter_mut().filter(|_| rng.random_bool(0.005));
        typed.for_each(|x| *x *= 100.0);
    }),
    ("code 99 in one answer of 3%", |answers, rng| {
        if rng.random_bool(0.03) {
            answers[rng.random_range(0..answers.len())] = 99.0;
        }
    }),
    ("codes 8 and 9 in 4% of answers", |answers, rng| {
        for x in answers {
            if rng.random_bool(0.04) {
                *x = f64::from(rng.random_range(8..=9));
            }
        }
    }),
    ("heavy tails", |answers, rng| {
        // Student's t with two degrees of freedom, alike for all of a person's answers.
        let scale = (normal(rng).hypot(normal(rng)) / 2f64.sqrt()).recip();
        (answers.iter_mut()).for_each(|x| *x += 0.5 * scale * normal(rng));
    }),
];

/// New people have the same faults.
fn spoiled(spoil: Spoil, seed: u64) -> Result<Scored> {
    let world = world(STRONG);
    let rng = &mut generator(seed);
    let [people, test] = [400, ROWS].map(|count| {
        let mut people = world.people(count, rng);
        people.iter_mut().for_each(|of| spoil(of.answers(), rng));
        people
    });
    let survey = Survey::new(&world, people, &test, seed);
    survey.with_pairs(300, 0.0)?.fit()
}

/// 100 threads of 8 rows. Each has one class, and habits of its own in every answer. A row is paired with up to so
/// many `earlier` ones of its thread. With none, the threads are given as groups.
fn threads(signal: f64, earlier: usize, seed: u64) -> Result<Scored> {
    const SIZE: usize = 8;
    let world = world(signal);
    let rng = &mut generator(seed);
    let mut thread = |_| {
        let class = world.people(1, rng)[0].class;
        let habits = Vec::from_iter((0..world.answers()).map(|_| normal(rng)));
        [(); SIZE].map(|()| world.member(class, rng).with_habits(&habits))
    };
    let [people, test] = [100, 200].map(|count| Vec::from_iter((0..count).flat_map(&mut thread)));
    let rows = 0..people.len();
    let mut survey = Survey::new(&world, people, &test, seed);
    let partners = |a: usize| (a - (a % SIZE).min(earlier)..a).map(move |b| [a, b]);
    survey.pairs = rows.clone().flat_map(partners).collect();
    let groups = Vec::from_iter(rows.filter(|_| earlier == 0).map(|row| Some(row / SIZE)));
    survey.fit_to(&survey.sample().with_groups(&groups))
}

/// 150 people and their pairs, each four times over: as further rows, or as members that recur.
fn duplicates(signal: f64, arbitrary: f64, as_points: bool, seed: u64) -> Result<Scored> {
    const PEOPLE: usize = 150;
    let world = world(signal);
    let rng = &mut generator(seed);
    let [people, others, test] = [PEOPLE, 4 * PEOPLE, ROWS].map(|count| world.people(count, rng));
    let once = Survey::new(&world, people, &test, seed).with_pairs(PEOPLE, arbitrary)?;
    let mut survey = Survey::new(&world, [&once.people[..]; 4].concat(), &test, seed);
    let copy = |k: usize| (once.pairs.iter()).map(move |pair| pair.map(|i| i + k * PEOPLE));
    survey.pairs = (0..4).flat_map(copy).collect();
    if !as_points {
        return survey.fit();
    }
    let members = survey.pairs.iter().flatten();
    let members = table(&Vec::from_iter(members.map(|&i| survey.people[i].clone())));
    let pairs = Pairs::Points(members.points());
    survey.fit_to(&Sample::new(table(&others).points()).with_similar(pairs))
}

pub fn misleading() -> Condition<'static> {
    let traits = [
        Shared(&["town"], 1.0, 1.0),
        Shared(&["town"], 0.9, 0.8),
        Shared(&["town"], 0.5, 0.5),
        Shared(&["sex"], 0.9, 0.7),
        Shared(&["sex"], 0.9, 0.2),
        Shared(&["sex", "town"], 0.9, 0.8),
        Shared(&["age"], 0.9, 0.8),
        Shared(&["age"], 0.7, 0.3),
        Shared(&["income"], 0.9, 0.6),
        Shared(&["circle"], 0.9, 0.7),
    ];
    let mut cases = Vec::from(traits.map(|of| case(of.name(), move |seed| of.fit(&[], seed))));
    cases.extend(SPOILS.map(|(name, spoil)| case(name, move |seed| spoiled(spoil, seed))));
    let copies = |name, signal, arbitrary, as_points| {
        case(name, move |s| duplicates(signal, arbitrary, as_points, s))
    };
    cases.extend([
        case("threads as chains", |seed| threads(MODERATE, 1, seed)),
        case("threads as cliques", |seed| threads(MODERATE, 7, seed)),
        case("threads as groups", |seed| threads(MODERATE, 0, seed)),
        case("threads with no signal", |seed| threads(0.0, 1, seed)),
        copies("duplicate rows", MODERATE, 0.2, false),
        copies("duplicate rows, no signal", 0.0, 1.0, false),
        copies("recurring members, no signal", 0.0, 1.0, true),
    ]);
    Condition {
        about: "How often a fit is `reliable`, and over 10 points less accurate on new people than it says.\n\
                \"town 90%, class 80%\" are the chances that a partner is chosen for each. No column holds the circle.",
        header: "misleads | reliable | no-signal | warns | accuracy | overstates",
        cases,
    }
}

pub fn clean() -> Condition<'static> {
    let of = |rows: usize, share: f64, design: &'static str, kind: &'static str| {
        let name = format!("{rows} rows and pairs, share {share}, {design}, {kind}");
        case(name, move |seed| {
            let world = World::new(&[share, 1.0 - share], STRONG, kind == "messy");
            let mut study = nominations(rows, 0.0, seed);
            study.nominated = design == "nominated";
            let survey = Survey::draw(&world, rows, seed);
            survey.with_study(&study, &[])?.fit()
        })
    };
    Condition {
        about: "The verdict when partners share the class and nothing else, and the signal is strong.",
        header: "reliable | warns | accuracy | overstates",
        cases: vec![
            of(400, 0.5, "nominated", "messy"),
            of(500, 0.7, "random", "messy"),
            of(1000, 0.65, "nominated", "messy"),
            of(1000, 0.8, "nominated", "tidy"),
            of(3000, 0.65, "nominated", "messy"),
        ],
    }
}

const CONTROLLED: [&[&str]; 5] = [
    &["town"],
    &["sex", "town"],
    &["age"],
    &["income"],
    &["sex", "age"],
];

pub fn control() -> Condition<'static> {
    let of = |traits| {
        let shared = Shared(traits, 0.9, 0.8);
        case(format!("control {}", shared.name()), move |seed| {
            let alone = Shared(&[], 0.0, 0.8).fit(&[], seed)?.accuracy;
            let unaided = shared.fit(&[], seed)?.accuracy;
            let mut given = shared.fit(traits, seed)?;
            given.record.percent("lost unaided", alone - unaided);
            given.record.percent("lost", alone - given.accuracy);
            Ok(given)
        })
    };
    Condition {
        about: "The points lost to a shared trait, with the controls found unaided and with them given.",
        header: "lost unaided | lost (error) | accuracy | reliable | covered",
        cases: CONTROLLED.map(of).into(),
    }
}

pub fn only_control() -> Condition<'static> {
    let of = |traits| {
        let shared = Shared(traits, 0.9, 0.0);
        let name = format!("control {}", shared.name());
        case(name, move |seed| shared.fit(traits, seed))
    };
    Condition {
        about: "The verdict when partners share nothing but the control.",
        header: "no-signal | reliable",
        cases: CONTROLLED.map(of).into(),
    }
}

/// The people of each class tell it with these chances.
fn told(signal: f64, tells: [f64; 2], seed: u64) -> Result<Scored> {
    let world = world(signal);
    let rng = &mut generator(seed);
    let people = world.people(ROWS, rng);
    let tell = |of: &Person| rng.random_bool(tells[of.class]).then_some(of.class);
    let known = Vec::from_iter(people.iter().map(tell));
    let survey = Survey::new(&world, people, &world.people(ROWS, rng), seed);
    let survey = survey.with_pairs(ROWS / 2, 0.0)?;
    let mut fit = survey.fit_to(&survey.sample().with_known(&known))?;
    // Against the sample's own share, which has the same mean and takes out much of the noise.
    let own = survey.column(|of| f64::from(of.class == fit.naming[0]));
    let sign = if fit.naming[0] == 0 { 1.0 } else { -1.0 };
    let error = sign * (fit.found.share - own.mean());
    fit.record.percent("off by", error);
    Ok(fit)
}

pub fn telling() -> Condition<'static> {
    let of = |name: &str, signal, tells: [f64; 2]| {
        let [larger, smaller] = tells.map(|chance| 100.0 * chance);
        let name = format!("{name}; {larger}% of the larger class tell, {smaller}% of the smaller");
        case(name, move |seed| told(signal, tells, seed))
    };
    Condition {
        about: "The mean error of the larger class's share, when one class tells more readily.",
        header: "off by (error) | covered | width | reliable",
        cases: vec![
            of("strong", STRONG, [0.05, 0.2]),
            of("strong", STRONG, [0.2, 0.05]),
            of("moderate", MODERATE, [0.05, 0.2]),
            of("moderate", MODERATE, [0.2, 0.05]),
        ],
    }
}
