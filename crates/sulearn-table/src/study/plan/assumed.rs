//! A labelled table that stands in for a pilot: normal columns, on which the best classifier has a
//! given accuracy.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use sulearn::Options;

use super::TEST_ROWS;
use super::options::{Planning, invalid};
use crate::limits::check_matrix;
use crate::study::draw::{LEAST_TO_SPLIT, all_shares};
use crate::study::labels::Labeling;
use crate::words::percent;
use crate::{Column, Data, Error, ReadOptions, Remedy, Result};

/// The column that partners may share, and its number of levels.
pub(super) const TRAIT: &str = "trait";
const LEVELS: u8 = 5;
const MOST_COLUMNS: usize = 1000;
/// The people of each class on whom a separation's accuracy is measured, to about 0.15 points.
const PROBES: usize = 20_000;
/// At this separation, next to nobody is classed wrongly.
const FARTHEST: f64 = 10.0;

/// Enough rows for studies of `largest` people and their tests.
pub(super) fn table(
    planning: &Planning,
    accuracy: f64,
    largest: usize,
    options: &Options,
) -> Result<(Data<'static>, Labeling)> {
    let Some(shares) = all_shares(&planning.share, planning.share.len().max(2))? else {
        let message = "with no pilot, the classes' shares must be assumed";
        return Err(Error::input("invalid-option", message).remedy(Remedy::new("give {}", "share")));
    };
    let k = shares.len();
    let columns = planning.columns;
    let majority = shares.iter().copied().fold(0.0, f64::max);
    if !(accuracy > majority && accuracy < 1.0) {
        let message = format!(
            "the accuracy is {accuracy}, but it must be below 1 and above the {} that always naming the \
             largest class gives",
            percent(majority)
        );
        return Err(invalid(message, "accuracy"));
    }
    if !(k..=MOST_COLUMNS).contains(&columns) {
        let message = format!("{k} classes take {k} to {MOST_COLUMNS} columns, and not {columns}");
        return Err(invalid(message, "columns"));
    }
    let rows = (2 * largest).max(4 * TEST_ROWS);
    check_matrix(rows, columns)?;

    let rng = &mut ChaCha8Rng::seed_from_u64(options.seed);
    let separation = separation(&shares, accuracy, rng);
    let size = |share: f64| ((share * rows as f64) as usize).max(LEAST_TO_SPLIT);
    let classes = (shares.iter().enumerate()).flat_map(|(class, &share)| vec![class; size(share)]);
    let classes: Vec<usize> = classes.collect();
    let mut table = Vec::new();
    for column in 0..columns {
        options.monitor.poll("making up a table", column, columns)?;
        // Each class is high on its own columns, so that the classes' means are at right angles.
        let own = column % k;
        let high = (columns - own).div_ceil(k) as f64;
        let value = |&class: &usize| {
            let mean = f64::from(class == own) * separation / high.sqrt();
            (1e4 * (mean + rng.sample::<f64, _>(StandardNormal))).round() / 1e4
        };
        let values = Column::Numbers(classes.iter().map(value).collect());
        table.push((format!("x{}", column + 1), values));
    }
    if planning.partners.matched() > 0.0 {
        let level = |_| Some(format!("level {}", rng.random_range(0..LEVELS)));
        let levels = classes.iter().map(level).collect();
        table.push((TRAIT.to_owned(), Column::Text(levels)));
    }
    let name = |class: usize| format!("class {}", class + 1);
    let labels = classes.iter().map(|&class| Some(name(class))).collect();
    table.push(("label".to_owned(), Column::Text(labels)));
    let labeling = Labeling {
        column: None,
        classes: Some((0..k).map(name).collect()),
    };
    let reading = ReadOptions {
        monitor: options.monitor.clone(),
        ..ReadOptions::default()
    };
    Ok((Data::from_columns(table, &reading)?, labeling))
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
