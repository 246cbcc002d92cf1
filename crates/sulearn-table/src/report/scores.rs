//! How the saved classifier sorts the table's rows: the share that it puts in each class, and how sure it is.

use sulearn::Rows;

use super::plots::round_step;
use crate::{Model, Result};

/// About how many bars the histogram has.
const BARS: i64 = 30;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Scores {
    /// How many rows they are of.
    pub rows: usize,
    /// The weighted share of them in each class.
    pub shares: Vec<f64>,
    /// A histogram of the scores or, with more than two classes, of the greatest probability. Bar `i` counts each
    /// class's rows from `(first + i) * width`, so that 0 is an edge. The outer bars also count the few beyond them.
    pub counts: Vec<Vec<usize>>,
    pub first: i64,
    pub width: f64,
}

impl Scores {
    /// `weights` is empty if there are none.
    pub(crate) fn new(model: &Model, points: Rows, weights: &[f64]) -> Result<Self> {
        let k = model.n_classes();
        let mut values = model.classifier().scores(points)?;
        let rows = values.chunks_exact(model.width());
        let classes: Vec<_> = rows.map(|own| model.class_of(own)).collect();
        let (width, [first, last]) = match model.classifier().probabilities(&values) {
            Some(all) if k > 2 => {
                let rows = all.chunks_exact(k).zip(&classes);
                values = rows.map(|(own, &class)| own[class]).collect();
                (1.0 / BARS as f64, [BARS / k as i64, BARS - 1])
            }
            _ => bars_of_scores(values.clone()),
        };
        let mut counts = vec![vec![0; k]; (last - first + 1) as usize];
        let mut totals = vec![0.0; k];
        let heaviest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        for (row, (value, &class)) in values.into_iter().zip(&classes).enumerate() {
            let bar = ((value / width).floor() as i64).clamp(first, last) - first;
            counts[bar as usize][class] += 1;
            totals[class] += weights.get(row).map_or(1.0, |weight| weight / heaviest);
        }
        let total = totals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let shares = totals.iter().map(|own| own / total).collect();
        Ok(Self {
            rows: classes.len(),
            shares,
            counts,
            first,
            width,
        })
    }
}

/// The width of a bar, and the first and the last.
fn bars_of_scores(mut scores: Vec<f64>) -> (f64, [i64; 2]) {
    scores.sort_unstable_by(f64::total_cmp);
    let tail = scores.len() / 100;
    let low = scores.get(tail).map_or(0.0, |low| low.min(0.0));
    let high = scores.iter().nth_back(tail).map_or(0.0, |x| x.max(0.0));
    let width = round_step((high / BARS as f64 - low / BARS as f64).max(1e-6));
    let bar = |score: f64| (score / width).floor() as i64;
    (width, [bar(low).min(-1), bar(high)])
}
