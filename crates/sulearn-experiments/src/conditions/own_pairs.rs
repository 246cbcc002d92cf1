//! What a row's own pairs add, on real rows with simulated nominations.

use anyhow::Result;
use rand::{RngExt, seq::SliceRandom};
use sulearn::{Column, Verdict};
use sulearn_table::internal::Labeled;

use super::Condition;
use super::naming::{NAMINGS, Naming};
use super::scoring::{Scored, Table, options};
use super::survey::ROWS;
use super::world::{TOWNS, generator};
use crate::data::Directory;
use crate::record::Record;
use crate::runner::{Runner, Settings, case};

#[derive(clap::Args)]
pub struct OwnPairs {
    #[command(flatten)]
    data: Directory,
    /// Run only the ways of naming partners whose names hold this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    case: String,
}

impl OwnPairs {
    /// Each trial takes the next set, so the trials should be a multiple of the sets.
    pub fn run(&self, settings: &Settings) -> Result<String> {
        let files = self.data.files(".libsvm")?;
        let sets = &files.read()?;
        let of = |(name, naming): (&str, Naming)| {
            let set = |seed: u64| &sets[seed as usize % sets.len()].1;
            case(name, move |seed| draw(set(seed), naming, seed))
        };
        let chosen = NAMINGS.into_iter().filter(|of| of.0.contains(&self.case));
        let condition = Condition {
            about: "1,000 rows at a share of 70%, from each set in turn. All but \"signal\" are over the fits with signal. \
                    Accuracy is on those rows,\nup to swapping: by columns, by `predict` with pairs, and by the fit's posterior.",
            header: "signal | width (median) | covered | accuracy | with pairs | confidence | posterior | its confidence | \
                     reliable | warns | effective draws | seconds",
            cases: chosen.map(of).collect(),
        };
        condition.run(&Runner::new(settings, &files)?)
    }
}

/// Rows of a set, of which each is of the positive class with the chance 0.7, and has a town.
fn draw(set: &Labeled, naming: Naming, seed: u64) -> Result<Record> {
    let rng = &mut generator(seed);
    let mut urns = [true, false].map(|label| {
        let mut urn = Vec::from_iter((0..set.labels.len()).filter(|&i| set.labels[i] == label));
        urn.shuffle(rng);
        urn.into_iter().cycle()
    });
    let classes = Vec::from_iter((0..ROWS).map(|_| usize::from(rng.random_bool(0.3))));
    let mut towns = vec![0; ROWS];
    if naming.in_town > 0.0 {
        towns.fill_with(|| rng.random_range(0..TOWNS));
    }
    let mut values = Vec::new();
    for (&class, &town) in classes.iter().zip(&towns) {
        values.extend(set.points().row(urns[class].next().unwrap_or(0)));
        values.extend((0..TOWNS).map(|level| f64::from(level == town)));
    }
    let mut options = options(2, seed);
    let column = |j: usize, width: usize| Column::new(format!("x{j}"), j..j + width);
    options.columns = (0..set.dim).map(|j| column(j, 1)).collect();
    options.columns.push(column(set.dim, TOWNS));
    let pairs = naming.draw(&classes, &towns, rng);
    let fit = Scored::on_own_rows(&Table { values, classes }.truth(), &pairs, &options)?;
    let has_signal = fit.found.verdict != Verdict::NoSignal;
    let mut record = match has_signal {
        true => fit.with_shares(&[0.7, 0.3]).record,
        false => Record::default(),
    };
    record.percent("signal", has_signal);
    Ok(record)
}
