//! Sizing a study: many simulations of each size, each fitted and evaluated as a user would.

mod asking;
mod assumed;
mod options;
mod plot;
mod results;
mod trial;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use sulearn::{Design, Monitor, Options};

pub use self::options::Planning;
pub use self::results::Plan;
use self::results::Size;
use self::trial::Trials;
use super::draw::{LEAST_TO_SPLIT, Study, all_shares, require_each};
use super::features::first_look;
use super::simulate::{Parts, Pilot};
use crate::message::as_fields;
use crate::words::counted;
use crate::{Data, Error, Remarks, Remedy, Result, Training, Warning};

/// Accuracy is measured on at most so many held-out rows.
const TEST_ROWS: usize = 2000;
/// A pilot with fewer rows than this for each weight is easier to split than its population.
const ROWS_PER_WEIGHT: usize = 10;
const STAGE: &str = "simulating studies";

/// Simulates studies of each size, from labelled rows like the study's or else from an assumed accuracy.
///
/// The fits take the `options`, but for the number of classes. Draw `i` has the seed `options.seed + i`.
pub fn plan(given: Option<&Data>, mut planning: Planning, options: &Options) -> Result<Plan> {
    let sizes = planning.sizes()?;
    let largest = sizes.last().map_or(0, |[people, _]| *people);
    let mut study = Study {
        nominated: planning.design == Design::Nominated,
        // As in a real survey, some people are in many pairs and others in few.
        free_choice: true,
        afresh: planning.design == Design::Random,
        arbitrary: planning.partners.arbitrary,
        matched: planning.partners.matched(),
        ..Study::default()
    };
    study.validate()?;
    let invented;
    let data = match (given, planning.accuracy) {
        (Some(data), None) => data,
        (None, Some(accuracy)) => {
            planning.require_no_columns()?;
            (invented, planning.labeling) = assumed::table(&planning, accuracy, largest, options)?;
            planning.partners.shared = (study.matched > 0.0).then(|| assumed::TRAIT.to_owned());
            &invented
        }
        _ => {
            let error = Error::input("invalid-option", "a plan needs one population");
            let remedy = Remedy::new("give either a labelled pilot, or shares and {}", "accuracy");
            return Err(error.remedy(remedy));
        }
    };
    let id = planning.id.as_deref();
    let shared = planning.partners.shared.as_deref();
    let pilot = Pilot::read(data, &planning.labeling, Parts { id, shared })?;
    let counts = pilot.sizes();
    let rows: usize = counts.iter().sum();
    let own = counts.iter().map(|&count| count as f64 / rows as f64);
    study.shares = all_shares(&planning.share, counts.len())?.unwrap_or_else(|| own.collect());
    study.test = (rows / 4).clamp(1, TEST_ROWS);
    planning.settle_fieldwork(counts.len())?;
    // A class that is too small to split is the pilot's fault, and not a study that failed.
    require_each(counts.iter().copied(), LEAST_TO_SPLIT, "the pilot")
        .map_err(|error| data.blame(error))?;

    let mut training = Training {
        ignore: [&planning.ignore[..], planning.id.as_slice()].concat(),
        categorical: planning.categorical.clone(),
        ..Training::default()
    };
    // The labels are categories anyway, and no study has their column.
    training.categorical.retain(|name| *name != pilot.label);
    // Without copies, so many people can be drawn from the three quarters that are not held out.
    let room = (counts.iter().zip(&study.shares)).map(|(&n, share)| (n - n / 4) as f64 / share);
    let room = Some(room.fold(f64::INFINITY, f64::min) as usize).filter(|&room| room < largest);
    let remarks = given.map(|data| examine(data, &pilot, &training, room));
    let remarks = remarks.transpose()?.unwrap_or_default();
    if !planning.no_control {
        training.control.extend(planning.partners.shared.clone());
    }
    let trials = Trials {
        data,
        pilot: &pilot,
        planning: &planning,
        training,
    };
    Ok(Plan {
        sizes: simulate(&trials, &sizes, &study, options.clone())?,
        pilot_rows: given.map(|_| rows),
        classes: pilot.classes,
        shares: study.shares,
        remarks: remarks.worded(as_fields),
        planning,
    })
}

/// Runs the draws of each size.
fn simulate(
    trials: &Trials,
    sizes: &[[usize; 2]],
    study: &Study,
    mut options: Options,
) -> Result<Vec<Size>> {
    // Progress counts rows and pairs, which the time follows.
    let total = trials.planning.draws * sizes.as_flattened().iter().sum::<usize>();
    let done = Arc::new(AtomicUsize::new(0));
    let so_far = done.clone();
    let monitor = options.monitor;
    options.monitor =
        Monitor::new(move |_, _, _| monitor.poll(STAGE, so_far.load(Relaxed), total).is_ok());
    options.n_classes = Some(study.shares.len());
    options.assess = true;
    options.find_controls = !trials.planning.no_control;
    sulearn::validate(&options)?;
    let of_size = |&[people, pairs]: &[usize; 2]| {
        let one = |draw: usize| {
            let study = Study {
                unlabeled: Some(people),
                pairs,
                seed: options.seed.wrapping_add(draw as u64),
                ..study.clone()
            };
            let outcome = trials.run(&study, &options);
            done.fetch_add(people + pairs, Relaxed);
            outcome
        };
        // Collected whole, so that the first error is the same on any threads.
        let outcomes: Vec<_> = (0..trials.planning.draws)
            .into_par_iter()
            .map(one)
            .collect();
        let outcomes = outcomes.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(Size::new(people, pairs, &outcomes, &study.shares))
    };
    sizes.iter().map(of_size).collect()
}

/// What `fit` would say of the pilot's columns, with the pilot's own lines, and what follows if some
/// studies have more people than there is `room` for.
fn examine(
    data: &Data,
    pilot: &Pilot,
    training: &Training,
    room: Option<usize>,
) -> Result<Remarks> {
    let mut training = training.clone();
    (training.ignore).extend(data.indices().is_none().then(|| pilot.label.clone()));
    let (model, summary) = first_look(data, &training)?;
    let mut remarks = pilot.remarks.clone();
    let is_new = |warning: &&Warning| {
        let mut of_the_fit = summary.report.warnings.iter();
        !pilot.remarks.warnings.contains(warning) && of_the_fit.all(|w| w.code != warning.code)
    };
    (remarks.warnings).extend(summary.warnings().iter().filter(is_new).cloned());
    let Some(room) = room else {
        return Ok(remarks);
    };
    remarks.notes.push(format!(
        "studies of more than about {room} people use the pilot's rows again as further people, so their \
         accuracy cannot pass what the pilot's own labels would give"
    ));
    let features = model.features().len();
    if room < ROWS_PER_WEIGHT * features * (pilot.classes.len() - 1) {
        let message = format!(
            "the pilot has few rows for its {}, so studies that use them again promise intervals that are \
             too narrow, and are `reliable` too often; use a larger pilot, or assume an accuracy",
            counted(features, "feature")
        );
        let remedy = Remedy::new("leave columns out with {}", "ignore");
        (remarks.warnings).push(Warning::new("small-pilot", message).remedy(remedy));
    }
    Ok(remarks)
}
