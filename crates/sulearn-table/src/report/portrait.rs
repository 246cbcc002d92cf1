//! What the predicted classes look like: their sizes, their scores, and what sets them apart.

use serde::Serialize;
use sulearn::Points;

use crate::columns::encoding::{Encoded, level_name};
use crate::words::{printable, rounded, shown};
use crate::{Data, Model, Result};

/// About how many bars the histogram has.
const BARS: f64 = 30.0;
/// How many columns are described.
const CONTRASTS: usize = 12;
/// How many rows are scored at a time.
const SCORED_ROWS: usize = 1 << 14;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Portrait {
    /// How many rows it is drawn from.
    pub rows: usize,
    /// The weighted share of them in class 1.
    pub share: f64,
    pub histogram: Histogram,
    /// The strongest first.
    pub contrasts: Vec<Contrast>,
}

/// Bar `i` counts scores from `(first + i) * width`, so that 0 is an edge. The outer bars also
/// count the few scores beyond them.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Histogram {
    pub first: i64,
    pub width: f64,
    pub counts: Vec<usize>,
}

/// How one column, or its most telling level, differs between the classes.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Contrast {
    column: String,
    /// What the file calls the column at length.
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    /// The means as days, if the column holds dates.
    #[serde(skip)]
    days: Option<[String; 2]>,
    level: Option<String>,
    /// In class 1 and class −1: the mean, or the level's share.
    pub means: [f64; 2],
    /// The first less the second, in standard deviations of all rows.
    pub effect: f64,
}

impl Contrast {
    pub(super) fn title(&self) -> String {
        let label = (self.label.as_ref()).map_or(String::new(), |label| {
            format!(" ({})", printable(label, 40))
        });
        let level =
            (self.level.as_ref()).map_or(String::new(), |level| format!(" = {}", shown(level)));
        shown(&self.column) + &label + &level
    }

    pub(super) fn shown_means(&self) -> [String; 2] {
        self.days
            .clone()
            .unwrap_or(self.means.map(|mean| match self.level {
                Some(_) => format!("{:.0}%", 100.0 * mean),
                None => rounded(mean),
            }))
    }
}

impl Portrait {
    /// Adds the labels that the table has for its columns.
    pub(crate) fn labelled(mut self, data: &Data) -> Self {
        for (&column, codebook) in data
            .codebooks
            .iter()
            .filter(|(_, book)| !book.label.is_empty())
        {
            let own = self
                .contrasts
                .iter_mut()
                .filter(|c| c.column == data.names[column]);
            own.for_each(|contrast| contrast.label = Some(codebook.label.clone()));
        }
        self
    }

    /// `weights` is empty if there are none.
    pub(crate) fn new(model: &Model, points: Points, weights: &[f64]) -> Result<Self> {
        let blocks = points.values().chunks(SCORED_ROWS * points.dim());
        let scores = blocks
            .map(|block| model.score(block))
            .collect::<Result<Vec<_>>>()?
            .concat();
        let moments = Moments::new(points, weights, &scores);
        let mut features = (0..points.dim()).map(|feature| moments.compare(feature));
        let strongest = |Encoded {
                             name,
                             kind,
                             reading,
                         }: &Encoded| {
            let compared = features.by_ref().take(kind.width()).enumerate();
            // Levels of a two-way split tie but for rounding, so the first is preferred.
            let (at, (means, effect)) =
                compared
                    .filter(|(_, (_, e))| e.is_finite())
                    .reduce(|a, b| {
                        if b.1.1.abs() > a.1.1.abs() + 1e-9 {
                            b
                        } else {
                            a
                        }
                    })?;
            let level = kind
                .indicated()
                .map(|levels| level_name(&levels[at]).to_owned());
            Some(Contrast {
                column: name.clone(),
                label: None,
                days: reading
                    .shown(means[0])
                    .zip(reading.shown(means[1]))
                    .map(Into::into),
                level,
                means,
                effect,
            })
        };
        let mut contrasts: Vec<_> = model
            .file
            .encoding
            .columns
            .iter()
            .filter_map(strongest)
            .collect();
        contrasts.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
        contrasts.truncate(CONTRASTS);

        Ok(Self {
            rows: scores.len(),
            share: moments.totals[0]
                / (moments.totals[0] + moments.totals[1]).max(f64::MIN_POSITIVE),
            histogram: Histogram::new(scores),
            contrasts,
        })
    }
}

/// Weighted sums by class. They are measured from the first row, so that a constant feature has
/// exactly no spread.
struct Moments<'a> {
    origin: &'a [f64],
    totals: [f64; 2],
    sums: [Vec<f64>; 2],
    squares: Vec<f64>,
}

impl<'a> Moments<'a> {
    fn new(points: Points<'a>, weights: &[f64], scores: &[f64]) -> Self {
        let (origin, zeros) = (points.row(0), vec![0.0; points.dim()]);
        let (mut totals, mut sums, mut squares) = ([0.0; 2], [zeros.clone(), zeros.clone()], zeros);
        let heaviest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        for (at, (row, &score)) in points.rows().zip(scores).enumerate() {
            let class = usize::from(score < 0.0);
            let weight = weights.get(at).map_or(1.0, |weight| weight / heaviest);
            totals[class] += weight;
            let offsets = row.iter().zip(origin).map(|(value, origin)| value - origin);
            for ((sum, square), offset) in sums[class].iter_mut().zip(&mut squares).zip(offsets) {
                *sum += weight * offset;
                *square += weight * offset * offset;
            }
        }
        Self {
            origin,
            totals,
            sums,
            squares,
        }
    }

    /// A feature's means in the two classes, and their standardised difference, which is not
    /// finite if the feature is constant or a class is empty.
    fn compare(&self, feature: usize) -> ([f64; 2], f64) {
        let sums = self.sums.each_ref().map(|sums| sums[feature]);
        let total = self.totals[0] + self.totals[1];
        let variance = self.squares[feature] / total - ((sums[0] + sums[1]) / total).powi(2);
        let means = [sums[0] / self.totals[0], sums[1] / self.totals[1]];
        (
            means.map(|mean| self.origin[feature] + mean),
            (means[0] - means[1]) / variance.sqrt(),
        )
    }
}

/// The least of 1, 2 and 5 times a power of ten that is no smaller than `least`.
pub(super) fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
    steps.find(|&step| step >= least).unwrap_or(10.0 * power)
}

impl Histogram {
    fn new(mut scores: Vec<f64>) -> Self {
        scores.sort_unstable_by(f64::total_cmp);
        let tail = scores.len() / 100;
        let low = scores.get(tail).map_or(0.0, |low| low.min(0.0));
        let high = scores
            .iter()
            .rev()
            .nth(tail)
            .map_or(0.0, |high| high.max(0.0));
        let width = round_step((high / BARS - low / BARS).max(1e-12));
        let bar = |score: f64| (score / width).floor() as i64;
        let (first, last) = (bar(low).min(-1), bar(high));
        let mut counts = vec![0; (last - first + 1) as usize];
        for score in scores {
            counts[(bar(score).clamp(first, last) - first) as usize] += 1;
        }
        Self {
            first,
            width,
            counts,
        }
    }
}
