//! Sizing a study: many simulations of each size, each fitted and tested on held-out rows.

mod asking;
mod assumed;
mod options;
mod people;
mod plot;
mod results;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use sulearn::{Design, Monitor, Options};

pub use self::options::Planning;
use self::people::People;
pub use self::results::Plan;
use self::results::Size;
use super::draw::{LEAST_TO_SPLIT, Study, all_shares, by_class};
use crate::words::counted;
use crate::{Data, Error, Result, Warning};

/// Accuracy is measured on at most so many held-out rows.
const TEST_ROWS: usize = 2000;
/// A pilot with fewer rows than this for each weight is easier to split than its population.
const ROWS_PER_WEIGHT: usize = 10;

/// Simulates studies of each size, from labelled rows like the study's or else from an assumed accuracy.
///
/// The fits take the `options`, but for the number of classes. Draw `i` has the seed `options.seed + i`.
pub fn plan(pilot: Option<&Data>, mut planning: Planning, options: &Options) -> Result<Plan> {
    let sizes = planning.sizes()?;
    let largest = sizes.last().map_or(0, |[people, _]| *people);
    let mut study = planning.pilot.pairing(Study {
        nominated: planning.design == Design::Nominated,
        // As in a real survey, some people are in many pairs and others in few.
        free_choice: true,
        afresh: planning.design == Design::Random,
        ..Study::default()
    })?;
    let mut people = match (pilot, planning.accuracy) {
        (Some(data), None) => People::of_pilot(data, &planning, options)?,
        (None, Some(accuracy)) => assumed::people(&mut planning, accuracy, largest, options)?,
        _ => {
            let error = Error::option("a plan needs one population");
            return Err(error.remedy("give either a labelled pilot, or shares and {accuracy}"));
        }
    };
    let (rows, k) = (people.classes.len(), people.names.len());
    // A class that is too small to split is the pilot's fault, and not a study that failed.
    let members = by_class(k, people.classes.clone(), LEAST_TO_SPLIT, "the pilot");
    let members =
        members.map_err(|error| pilot.iter().fold(error, |error, data| data.blame(error)))?;
    let counts = Vec::from_iter(members.iter().map(Vec::len));
    let own = counts.iter().map(|&count| count as f64 / rows as f64);
    study.shares = all_shares(&planning.share, k)?.unwrap_or_else(|| own.collect());
    study.test = (rows / 4).clamp(1, TEST_ROWS);
    planning.settle_fieldwork(k)?;
    // Without copies, so many people can be drawn from the three quarters that are not held out.
    let room = (counts.iter().zip(&study.shares)).map(|(&n, share)| (n - n / 4) as f64 / share);
    let room = room.fold(f64::INFINITY, f64::min) as usize;
    if pilot.is_some() && room < largest {
        tell_of_copies(&mut people, room);
    }
    Ok(Plan {
        sizes: simulate(&people, &planning, &sizes, &study)?,
        pilot_rows: pilot.map(|_| rows),
        classes: people.names,
        shares: study.shares,
        remarks: people.remarks,
        planning,
    })
}

/// Runs the draws of each size.
fn simulate(
    people: &People,
    planning: &Planning,
    sizes: &[[usize; 2]],
    study: &Study,
) -> Result<Vec<Size>> {
    // Progress counts rows and pairs, which the time follows.
    let total = planning.draws * sizes.as_flattened().iter().sum::<usize>();
    let done = Arc::new(AtomicUsize::new(0));
    let so_far = done.clone();
    let mut options = people.options.clone();
    let monitor = options.monitor;
    let poll = move || monitor.poll("simulating studies", so_far.load(Relaxed), total);
    options.monitor = Monitor::new(move |_, _, _| poll().is_ok());
    options.n_classes = Some(people.names.len());
    options.assess = true;
    options.find_controls = !planning.no_control;
    sulearn::validate(&options)?;
    let of_size = |&[size, pairs]: &[usize; 2]| {
        let one = |draw: usize| {
            let study = Study {
                unlabeled: Some(size),
                pairs,
                seed: options.seed.wrapping_add(draw as u64),
                ..study.clone()
            };
            let outcome = people.try_out(&study, planning, options.clone());
            done.fetch_add(size + pairs, Relaxed);
            outcome
        };
        // Collected whole, so that the first error is the same on any threads.
        let outcomes: Vec<_> = (0..planning.draws).into_par_iter().map(one).collect();
        let outcomes = outcomes.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(Size::new(size, pairs, &outcomes, &study.shares))
    };
    sizes.iter().map(of_size).collect()
}

/// Says what follows when some studies have more people than the pilot has `room` for.
fn tell_of_copies(people: &mut People, room: usize) {
    people.remarks.note(format!(
        "studies of more than about {room} people use the pilot's rows again as further people, so their \
         accuracy cannot pass what the pilot's own labels would give"
    ));
    let features = people.features.dim();
    if room < ROWS_PER_WEIGHT * features * (people.names.len() - 1) {
        let message = format!(
            "the pilot has few rows for its {}, so studies that use them again promise intervals that are \
             too narrow, and are `reliable` too often; use a larger pilot, or assume an accuracy",
            counted(features, "feature")
        );
        let warning = Warning::new("small-pilot", message);
        (people.remarks.warnings).push(warning.remedy("leave columns out with {ignore}"));
    }
}
