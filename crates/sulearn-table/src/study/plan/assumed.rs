//! People who stand in for a pilot: normal columns, on which the best classifier has a given accuracy.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use sulearn::{Column, Options};

use super::options::{Planning, require};
use super::{People, TEST_ROWS};
use crate::features::Features;
use crate::limits::check_matrix;
use crate::study::draw::{LEAST_TO_SPLIT, all_shares};
use crate::words::percent;
use crate::{Error, Remarks, Result};

/// The number of levels of the trait that partners may share.
const LEVELS: usize = 5;
const MOST_COLUMNS: usize = 1000;
/// The people of each class on whom a separation's accuracy is measured, to about 0.15 points.
const PROBES: usize = 20_000;
/// At this separation, next to nobody is classed wrongly.
const FARTHEST: f64 = 10.0;

/// Enough of them for studies of `largest` people and their tests. Any shared trait gets its name in the `planning`.
pub(super) fn people(
    planning: &mut Planning,
    accuracy: f64,
    largest: usize,
    options: &Options,
) -> Result<People> {
    planning.require_no_columns()?;
    let Some(shares) = all_shares(&planning.share, planning.share.len().max(2))? else {
        let error = Error::option("with no pilot, the classes' shares must be assumed");
        return Err(error.remedy("give {share}"));
    };
    let (k, columns) = (shares.len(), planning.columns);
    let majority = shares.iter().copied().fold(0.0, f64::max);
    let message = format!(
        "the accuracy is {accuracy}, but it must be below 1 and above the {} that always naming the largest class gives",
        percent(majority)
    );
    require(accuracy > majority && accuracy < 1.0, "accuracy", message)?;
    let message = format!("{k} classes take {k} to {MOST_COLUMNS} columns, and not {columns}");
    require((k..=MOST_COLUMNS).contains(&columns), "columns", message)?;
    let rows = (2 * largest).max(4 * TEST_ROWS);
    check_matrix(rows, columns)?;

    let mut options = options.clone();
    options.columns = Vec::from_iter((0..columns).map(|at| Column::new("x", at..at + 1)));
    let has_trait = planning.pilot.matched() > 0.0;
    let dim = columns + if has_trait { LEVELS } else { 0 };
    if has_trait {
        planning.pilot.shared = Some("trait".to_owned());
        options.columns.push(Column::new("trait", columns..dim));
        (options.controls).extend((!planning.no_control).then_some(columns));
    }
    let rng = &mut ChaCha8Rng::seed_from_u64(options.seed);
    let separation = separation(&shares, accuracy, rng);
    let size = |class: usize| ((shares[class] * rows as f64) as usize).max(LEAST_TO_SPLIT);
    let classes = Vec::from_iter((0..k).flat_map(|class| vec![class; size(class)]));
    let mut features = Features::new(dim, false);
    let mut levels = Vec::new();
    for (row, &class) in classes.iter().enumerate() {
        options.monitor.poll("making up a table", row, rows)?;
        // Each class is high on its own columns, so that the classes' means are at right angles.
        let high = separation / ((columns - class).div_ceil(k) as f64).sqrt();
        for column in 0..columns {
            let mean = if column % k == class { high } else { 0.0 };
            features.push(column, mean + rng.sample::<f64, _>(StandardNormal));
        }
        if has_trait {
            levels.push(rng.random_range(0..LEVELS));
            features.push(columns + levels[row], 1.0);
        }
        features.end_row();
    }
    Ok(People {
        features,
        classes,
        levels,
        names: (1..=k).map(|class| format!("class {class}")).collect(),
        options,
        remarks: Remarks::default(),
    })
}

/// How far from the origin the classes' means must lie for the best classifier to have this accuracy.
fn separation(shares: &[f64], accuracy: f64, rng: &mut ChaCha8Rng) -> f64 {
    let k = shares.len();
    let noise: Vec<f64> = (0..PROBES * k)
        .map(|_| rng.sample(StandardNormal))
        .collect();
    let log_shares: Vec<f64> = shares.iter().map(|share| share.ln()).collect();
    // With the mean s·e_c, class c has the score s·x_c + ln π_c. It wins if its own shift, s², lifts
    // that above the best of the scores that the noise alone gives.
    let best_accuracy = |s: f64| {
        let mut right = 0.0;
        for z in noise.chunks_exact(k) {
            let score = |class: usize| s * z[class] + log_shares[class];
            let best = (0..k).map(score).fold(f64::NEG_INFINITY, f64::max);
            let winners = (0..k).filter(|&class| score(class) + s * s >= best);
            right += winners.map(|class| shares[class]).sum::<f64>();
        }
        right / PROBES as f64
    };
    let (mut low, mut high) = (0.0, FARTHEST);
    while high - low > 1e-3 {
        let middle = f64::midpoint(low, high);
        match best_accuracy(middle) < accuracy {
            true => low = middle,
            false => high = middle,
        }
    }
    high
}

#[test]
fn two_even_classes_are_as_far_apart_as_the_normal_quantile_says() {
    // The means are s√2 apart, so the accuracy is Φ(s/√2), and Φ(1.28155) = 0.9.
    let found = separation(&[0.5, 0.5], 0.9, &mut ChaCha8Rng::seed_from_u64(0));
    assert!((found - 1.28155 * 2f64.sqrt()).abs() < 0.04, "{found}");
}
