//! One draw from a [`World`]: the people who were asked, their pairs, and others to score a fit on.

use anyhow::Result;
use sulearn::{Options, Sample};
use sulearn_table::internal::Study;

use super::scoring::{Scored, Table};
use super::world::{Person, World, generator};

pub const ROWS: usize = 1000;

pub struct Survey<'a> {
    world: &'a World,
    pub people: Vec<Person>,
    table: Table,
    pub pairs: Vec<[usize; 2]>,
    test: Table,
    pub options: Options,
}

impl<'a> Survey<'a> {
    /// A survey with no pairs yet.
    pub fn new(world: &'a World, people: Vec<Person>, test: &[Person], seed: u64) -> Self {
        Self {
            world,
            table: table(&people),
            people,
            pairs: Vec::new(),
            test: table(test),
            options: world.options(seed),
        }
    }

    /// The same for a simple random sample, which is scored on new people.
    pub fn draw(world: &'a World, rows: usize, seed: u64) -> Self {
        let rng = &mut generator(seed);
        let people = world.people(rows, rng);
        Self::new(world, people, &world.people(ROWS, rng), seed)
    }

    /// Draws the pairs of a study. The people have these `levels` of a shared trait, if any.
    pub fn with_study(mut self, study: &Study, levels: &[usize]) -> Result<Self> {
        let classes = &self.table.classes;
        self.pairs = study.draw_from(classes, levels)?.similar;
        Ok(self)
    }

    /// Draws [`nominations`].
    pub fn with_pairs(self, pairs: usize, arbitrary: f64) -> Result<Self> {
        let study = nominations(pairs, arbitrary, self.options.seed);
        self.with_study(&study, &[])
    }

    /// One value for each person.
    pub fn column<T>(&self, value: impl FnMut(&Person) -> T) -> Vec<T> {
        self.people.iter().map(value).collect()
    }

    pub fn sample(&self) -> Sample<'_> {
        self.table.truth().sample(&self.pairs)
    }

    /// Fits a `sample` that holds more than [`Self::sample`] does.
    pub fn fit_to(&self, sample: &Sample) -> Result<Scored> {
        let fit = Scored::new(sample, &self.options, &self.test.truth())?;
        Ok(fit.with_shares(&self.world.shares))
    }

    pub fn fit(&self) -> Result<Scored> {
        self.fit_to(&self.sample())
    }
}

pub fn table(people: &[Person]) -> Table {
    Table {
        values: people.iter().flat_map(|of| &of.features).copied().collect(),
        classes: people.iter().map(|person| person.class).collect(),
    }
}

/// So many nominations, each by a random row of a random partner, so that some rows are in none.
pub fn nominations(pairs: usize, arbitrary: f64, seed: u64) -> Study {
    let mut study = Study::default();
    study.nominated = true;
    study.afresh = true;
    study.pairs = pairs;
    study.arbitrary = arbitrary;
    study.seed = seed;
    study
}
