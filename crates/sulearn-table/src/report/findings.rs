//! The library's results under the table's names. Each serialises as a row of the JSON, and so of the saved tables.

use serde::Serialize;
use sulearn::{Assessment, Scale, Verdict};

use super::{Summary, fixed};
use crate::columns::{Encoded, Kind, level_name};
use crate::words::{printable, rounded, shown};
use crate::{Data, Model};

/// The coefficient of a level of fewer rows is mostly about those people.
const FEW_ROWS: f64 = 10.0;
/// How many columns are profiled.
const PROFILES: usize = 12;

#[derive(Serialize)]
pub(super) struct ClassShare {
    pub class: String,
    pub share: f64,
    pub interval: Option<[f64; 2]>,
}

/// One class in one level of a column.
#[derive(Serialize)]
pub(super) struct Subgroup<'a> {
    pub column: &'a str,
    pub level: &'a str,
    pub rows: usize,
    pub class: String,
    pub share: Option<f64>,
    pub interval: Option<[f64; 2]>,
    /// The share less that in the column's other levels.
    pub difference: Option<f64>,
    pub difference_interval: Option<[f64; 2]>,
    /// Why there is no share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

/// How one column, or its most telling level, differs between the classes.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Profile {
    pub(super) column: String,
    /// What the file calls the column at length.
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    pub(super) level: Option<String>,
    /// In each class: the mean, or the level's share.
    pub(super) means: Vec<f64>,
    pub(super) intervals: Vec<[f64; 2]>,
    /// In standard deviations: the first mean less the second or, of more, the highest less the lowest.
    effect: f64,
    /// Each mean and its interval, as they are shown.
    #[serde(skip)]
    pub(super) cells: Vec<[String; 2]>,
}

#[derive(Serialize)]
pub(super) struct Coefficient {
    pub feature: String,
    pub class: String,
    pub estimate: f64,
    pub standard_error: f64,
    pub interval: [f64; 2],
    pub stands_out: bool,
    #[serde(skip)]
    pub place: usize,
    /// A power of ten of the feature's units, within a factor of ten of its standard deviation.
    #[serde(skip)]
    pub unit: f64,
    /// Whether it is of a level so small that it might tell its members' classes.
    #[serde(skip)]
    pub is_personal: bool,
}

#[derive(Serialize)]
pub(super) struct Likeness<'a> {
    pub column: &'a str,
    pub observed: f64,
    pub expected: f64,
    pub z: f64,
    pub suspect: bool,
    pub control: bool,
}

/// Each feature's column, and its place among that column's features.
fn features(model: &Model) -> Vec<(&Encoded, usize)> {
    let columns = model.file.encoding.columns.iter();
    columns
        .flat_map(|column| (0..column.kind.width()).map(move |at| (column, at)))
        .collect()
}

impl Profile {
    /// The columns that differ most between the classes, of those that differ by more than chance.
    pub(crate) fn all(model: &Model, found: Option<&Assessment>, data: &Data) -> Vec<Self> {
        let features = features(model);
        let found = found.filter(|found| found.verdict != Verdict::NoSignal);
        let mut all = Vec::<Self>::new();
        for found in found.iter().flat_map(|found| &found.profiles) {
            let (column, at) = features[found.feature];
            let is_new = all.iter().all(|other| other.column != column.name);
            if found.stands_out && is_new && all.len() < PROFILES {
                all.push(Self::new(found, column, at, data));
            }
        }
        all
    }

    fn new(found: &sulearn::Profile, column: &Encoded, at: usize, data: &Data) -> Self {
        let mut books = data.codebooks.iter();
        let book = books.find(|(at, of)| data.names[**at] == column.name && !of.label.is_empty());
        let level = (column.kind.indicated()).map(|levels| level_name(&levels[at]).to_owned());
        let within = |x: f64| level.as_ref().map_or(x, |_| x.clamp(0.0, 1.0));
        let each = found.means.iter();
        let means: Vec<_> = each.clone().map(|of| within(of.estimate)).collect();
        let intervals: Vec<_> = each.map(|of| of.interval.map(within)).collect();
        // All get the decimals of the largest, so that the row compares at a glance.
        let largest = rounded(means.iter().fold(0.0, |most, mean| mean.abs().max(most)));
        let show = |x: f64| match (column.reading.shown(x), largest.split_once('.')) {
            (Some(day), _) => day,
            _ if level.is_some() => format!("{:.0}%", 100.0 * x),
            (_, Some((_, decimals))) if !decimals.contains('e') => fixed(x, decimals.len()),
            _ => rounded(x),
        };
        let cell = |(&mean, ends): (&f64, &[f64; 2])| [show(mean), ends.map(show).join(" to ")];
        Self {
            column: column.name.clone(),
            cells: means.iter().zip(&intervals).map(cell).collect(),
            effect: match means[..] {
                [first, second] => found.effect.copysign(first - second),
                _ => found.effect,
            },
            label: book.map(|(_, book)| book.label.clone()),
            level,
            means,
            intervals,
        }
    }

    pub(super) fn title(&self) -> String {
        let mut title = shown(&self.column);
        title.extend((self.label.iter()).map(|label| format!(" ({})", printable(label, 40))));
        title.extend((self.level.iter()).map(|level| format!(" = {}", shown(level))));
        title
    }
}

impl Summary {
    /// The shares that the data suggest or, where the verdict was skipped, that the fit used.
    pub(super) fn shares(&self) -> Vec<ClassShare> {
        let classes = (self.model.class_names().into_iter()).zip(self.model.shares());
        let share = |(at, (class, used)): (usize, (String, f64))| {
            let found = self.found().and_then(|found| found.shares.get(at));
            ClassShare {
                class,
                share: found.map_or(used, |found| found.share),
                interval: found.map(|found| found.interval),
            }
        };
        classes.enumerate().map(share).collect()
    }

    /// Column after column, and level after level, one for each class.
    pub(super) fn subgroups(&self) -> Vec<Subgroup<'_>> {
        let classes = self.model.class_names();
        let mut all = Vec::new();
        for found in self.found().into_iter().flat_map(|found| &found.subgroups) {
            let (column, levels) = &self.subgroups[found.column];
            let note = match self.signal() {
                _ if found.is_withheld => "withheld, since nearly all are of one class",
                Some(found) if found.agreement.is_some() => "too few rows to estimate",
                _ => "the pairs say nothing of it",
            };
            all.extend(classes.iter().enumerate().map(|(at, class)| {
                let (share, difference) = (found.shares.get(at), found.differences.get(at));
                Subgroup {
                    column,
                    level: &levels[found.level],
                    rows: found.rows,
                    class: class.clone(),
                    share: share.map(|of| of.share),
                    interval: share.map(|of| of.interval),
                    difference: difference.map(|of| of.estimate),
                    difference_interval: difference.map(|of| of.interval),
                    note: share.is_none().then_some(note),
                }
            }));
        }
        all
    }

    pub(super) fn coefficients(&self) -> Vec<Coefficient> {
        let all = match self.found() {
            Some(found) if !found.coefficients.is_empty() => &found.coefficients,
            _ => return Vec::new(),
        };
        let names = self.model.features();
        let features = features(&self.model);
        let classes = self.model.class_names();
        let classifier = self.model.classifier();
        // √(2·ln(1/p)) bounds the normal quantile at which chance puts one of them, one time in twenty.
        let threshold = (2.0 * (all.len() as f64 / 0.05).ln()).sqrt();
        let named = |found: &sulearn::Coefficient| {
            let (column, at) = features[found.feature];
            let [low, high] = found.interval;
            let spread = match classifier.scale() {
                Scale::Standard => 1.0 / classifier.scaling.factor[found.feature],
                _ => 1.0,
            };
            Coefficient {
                feature: names[found.feature].clone(),
                class: classes[found.class].clone(),
                estimate: found.estimate,
                standard_error: found.standard_error,
                interval: found.interval,
                // The interval's own reach allows for few clusters.
                stands_out: found.estimate.abs() > threshold * (high - low) / (2.0 * 1.96),
                place: found.class,
                unit: 10f64.powi(spread.log10() as i32),
                is_personal: match &column.kind {
                    Kind::Category { shares, .. } => {
                        let share = shares[column.kind.implied_levels() + at];
                        (share.min(1.0 - share) * self.rows as f64).round() < FEW_ROWS
                    }
                    _ => false,
                },
            }
        };
        all.iter().map(named).collect()
    }

    pub(super) fn likenesses(&self) -> Vec<Likeness<'_>> {
        let all = self.found().into_iter().flat_map(|of| &of.shared_columns);
        let named = |found: &sulearn::SharedColumn| {
            let column = &self.model.file.encoding.columns[found.column].name;
            Likeness {
                column,
                observed: found.observed,
                expected: found.expected,
                z: found.z,
                suspect: found.is_suspect,
                control: self.model.controls().contains(column),
            }
        };
        all.map(named).collect()
    }
}
