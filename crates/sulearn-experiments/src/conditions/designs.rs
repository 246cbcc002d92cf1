//! The intervals that a survey publishes: subgroups, coefficients, and shares under a sampling design.

use anyhow::Result;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Gamma};
use statrs::statistics::Statistics;

use super::Condition;
use super::scoring::Scored;
use super::survey::{self, Survey, nominations};
use super::world::{
    FIRST_ANSWER, FIRST_TOWN, MODERATE, Person, STRONG, TOWNS, WAVES, World, choose, generator,
    normal,
};
use crate::runner::case;

/// About 300 in each wave.
const ROWS: usize = 900;
const ARBITRARY: f64 = 0.1;
const TWO: &[f64] = &[0.65, 0.35];
const THREE: &[f64] = &[0.45, 0.33, 0.22];

fn add_coefficients(fit: &mut Scored, world: &World, survey: &Survey) {
    // A fit sets each town against the mean over its rows.
    let of_class = |class: usize| {
        let mut all = world.coefficients(class);
        let towns = &mut all[FIRST_TOWN..][..TOWNS];
        let centre = survey.column(|person| towns[person.town]).mean();
        towns.iter_mut().for_each(|town| *town -= centre);
        all
    };
    let all: Vec<_> = (0..world.classes()).map(of_class).collect();
    let record = &mut fit.record;
    record.percent("has coefficients", !fit.found.coefficients.is_empty());
    for of in &fit.found.coefficients {
        let j = of.feature;
        let centred = all[fit.naming[of.class]][j] - all.iter().map(|own| own[j]).mean();
        // Of two classes, one is set against the other, and not against their mean.
        let truth = centred * if all.len() == 2 { 2.0 } else { 1.0 };
        let [low, high] = of.interval;
        let is_covered = (low..=high).contains(&truth);
        record.percent("coefficient covered", is_covered);
        let spread = survey.column(|of| of.features[j]).population_std_dev();
        record.add("coefficient width", (high - low) * spread);
        if j >= FIRST_ANSWER {
            record.percent("answer covered", is_covered);
        }
    }
}

fn by_subgroup(world: &World, seed: u64) -> Result<Scored> {
    let survey = Survey::draw(world, ROWS, seed).with_pairs(ROWS, ARBITRARY)?;
    let waves = survey.column(|person| Some(person.wave));
    let sexes = survey.column(|person| Some(person.features[0] as usize));
    let mut fit = survey.fit_to(&survey.sample().with_subgroups(&[&waves, &sexes]))?;
    for of in fit.found.subgroups.clone() {
        match of.column {
            0 => fit.add_shares("wave ", &of.shares, &world.shares_in_wave(of.level)),
            _ => fit.add_shares("sex ", &of.shares, &world.shares_in_sex(of.level)),
        }
    }
    if !world.is_messy {
        add_coefficients(&mut fit, world, &survey);
    }
    // The column of noise and the region's indicators come just before the answers.
    let is_noise = |feature: usize| (FIRST_TOWN + TOWNS..FIRST_ANSWER).contains(&feature);
    let is_listed = (fit.found.profiles.iter()).any(|own| own.stands_out && is_noise(own.feature));
    fit.record.percent("noise listed", is_listed);
    Ok(fit)
}

pub fn subgroups() -> Condition<'static> {
    let of = |name, shares, signal, is_messy| {
        let world = World::new(shares, signal, is_messy);
        case(name, move |seed| by_subgroup(&world, seed))
    };
    Condition {
        about: "Intervals for subgroups and coefficients, and how often a column of noise is said to stand out.\n\
                The wave is no feature and has about 300 rows a level, and sex is a feature. Only intervals under 50 points \
                wide are counted.\nOnly a tidy world has true coefficients; the answers' are the large ones. Their \
                width is in log-odds for one standard deviation.",
        header: "wave covered | wave width | wave counted | sex covered | sex width | has coefficients | \
                 coefficient covered | coefficient width | answer covered | noise listed | seconds",
        cases: vec![
            of("2 classes, strong, tidy", TWO, STRONG, false),
            of("2 classes, moderate, tidy", TWO, MODERATE, false),
            of("2 classes, strong, messy", TWO, STRONG, true),
            of("3 classes, strong, tidy", THREE, STRONG, false),
        ],
    }
}

/// How the sample was drawn.
#[derive(Clone, Copy)]
struct Sampling {
    name: &'static str,
    shares: &'static [f64],
    signal: f64,
    /// Each wave's weight: its people are that much less likely to be in the sample.
    weights: [f64; WAVES],
    /// Whether the waves are strata, with a third of the rows each. The weights then follow from that.
    is_stratified: bool,
    /// The rows in a cluster.
    cluster: usize,
    /// The chance that a partner is of the same cluster.
    nearby: f64,
}

/// The correlation of class within a cluster is 1 / (1 + this).
const CLUSTER_CONCENTRATION: f64 = 6.0;
/// The spread of a cluster's own habits in each answer.
const CLUSTER_HABIT: f64 = 0.2;

impl Sampling {
    /// One cluster. Its shares are Dirichlet about the population's, so their mean is the population's.
    fn cluster(self, world: &World, rng: &mut ChaCha8Rng) -> Vec<Person> {
        let mut shares = world.shares.clone();
        let mut habits = vec![0.0; world.answers()];
        if self.cluster > 1 {
            for share in &mut shares {
                let gamma = Gamma::new(CLUSTER_CONCENTRATION * *share, 1.0);
                *share = gamma.expect("shares are positive").sample(rng);
            }
            habits.fill_with(|| CLUSTER_HABIT * normal(rng));
        }
        let person = |_| world.member(choose(&shares, rng), rng).with_habits(&habits);
        (0..self.cluster).map(person).collect()
    }

    fn draw(self, seed: u64) -> Result<Scored> {
        let world = World::new(self.shares, self.signal, true);
        let rng = &mut generator(seed);
        let (mut people, mut clusters) = (Vec::new(), Vec::new());
        let mut sizes = [0; WAVES];
        for cluster in 0.. {
            for person in self.cluster(&world, rng) {
                let has_room = !self.is_stratified || sizes[person.wave] < ROWS / WAVES;
                if has_room && rng.random_bool(self.weights[person.wave].recip()) {
                    sizes[person.wave] += 1;
                    people.push(person);
                    clusters.push(cluster);
                }
            }
            if people.len() >= ROWS {
                break;
            }
        }
        let mut study = nominations(ROWS, ARBITRARY, seed);
        study.matched = self.nearby;
        let levels = (self.nearby > 0.0).then_some(&clusters[..]);
        let survey = Survey::new(&world, people, &world.people(survey::ROWS, rng), seed);
        let survey = survey.with_study(&study, levels.unwrap_or_default())?;

        let weights = survey.column(|person| match self.is_stratified {
            true => world.share_of_wave(person.wave),
            false => self.weights[person.wave],
        });
        let waves = survey.column(|person| person.wave);
        let mut sample = survey.sample();
        if weights.iter().any(|&weight| weight != weights[0]) {
            sample = sample.with_weights(&weights);
        }
        if self.is_stratified {
            sample = sample.with_strata(&waves);
        }
        if self.cluster > 1 {
            sample = sample.with_clusters(&clusters);
        }
        survey.fit_to(&sample)
    }
}

const SIMPLE: Sampling = Sampling {
    name: "",
    shares: TWO,
    signal: STRONG,
    weights: [1.0; WAVES],
    is_stratified: false,
    cluster: 1,
    nearby: 0.0,
};

#[rustfmt::skip]
const SAMPLINGS: [Sampling; 7] = [
    Sampling { name: "weights 9, 3 and 1, moderate signal", weights: [9.0, 3.0, 1.0], signal: MODERATE, ..SIMPLE },
    Sampling { name: "weights 1, 5 and 25", weights: [1.0, 5.0, 25.0], ..SIMPLE },
    Sampling { name: "weights 4, 1 and 2, 3 classes", weights: [4.0, 1.0, 2.0], shares: THREE, ..SIMPLE },
    Sampling { name: "strata with weights", is_stratified: true, ..SIMPLE },
    Sampling { name: "45 clusters", cluster: 20, ..SIMPLE },
    Sampling { name: "20 clusters, 80% of partners within", cluster: 45, nearby: 0.8, ..SIMPLE },
    Sampling { name: "clusters with weights 4, 2 and 1, moderate signal", cluster: 30, weights: [4.0, 2.0, 1.0], signal: MODERATE, ..SIMPLE },
];

pub fn designs() -> Condition<'static> {
    let of = |sampling: Sampling| case(sampling.name, move |seed| sampling.draw(seed));
    Condition {
        about: "Each share's interval under weights, strata and clusters, where it is under 50 points wide (\"counted\").\n\
                Weights and strata follow the wave, which bears on the class beyond the features. The bias is the largest class's.",
        header: "covered | width | counted | bias (error) | reliable | seconds",
        cases: SAMPLINGS.map(of).into(),
    }
}
