//! The library's results under the table's names.

use itertools::Itertools;
use serde::Serialize;
use sulearn::{Assessment, Scale, SharedColumn, Subgroup, Verdict};

use super::{Summary, fixed};
use crate::columns::{Encoded, Kind, level_name};
use crate::words::{printable, rounded, shown};
use crate::{Data, Model};

/// The coefficient of a level of fewer rows is mostly about those people.
const FEW_ROWS: f64 = 10.0;
/// How many columns are profiled.
const PROFILES: usize = 12;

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

pub(super) struct Coefficient<'a> {
    pub found: &'a sulearn::Coefficient,
    pub feature: String,
    pub stands_out: bool,
    /// A power of ten of the feature's units, within a factor of ten of its standard deviation.
    pub unit: f64,
    /// Whether it is of a level so small that it might tell its members' classes.
    pub is_personal: bool,
}

/// Each feature's column, and its place among that column's features.
fn features(model: &Model) -> Vec<(&Encoded, usize)> {
    let columns = model.file.encoding.columns.iter();
    Vec::from_iter(columns.flat_map(|own| (0..own.kind.width()).map(move |at| (own, at))))
}

impl Profile {
    /// The columns that differ most between the classes, of those that differ by more than chance.
    pub(crate) fn all(model: &Model, found: Option<&Assessment>, data: &Data) -> Vec<Self> {
        let features = features(model);
        let found = found.filter(|found| found.verdict != Verdict::NoSignal);
        let all = found.iter().flat_map(|found| &found.profiles);
        let all = (all.filter(|of| of.stands_out)).unique_by(|of| &features[of.feature].0.name);
        let all = all.map(|found| Self::new(found, features[found.feature], data));
        all.take(PROFILES).collect()
    }

    fn new(found: &sulearn::Profile, (column, at): (&Encoded, usize), data: &Data) -> Self {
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
    /// Each level of each column of subgroups, with the names of both.
    pub(super) fn levels(&self) -> impl Iterator<Item = (&str, &str, &Subgroup)> {
        self.each(|found| &found.subgroups).map(|found| {
            let (column, levels) = &self.subgroups[found.column];
            (&column[..], &levels[found.level][..], found)
        })
    }

    /// Why a level has no shares, if it has none.
    pub(super) fn why_no_shares(&self, level: &Subgroup) -> Option<&'static str> {
        level.shares.is_empty().then(|| match self.signal() {
            _ if level.is_withheld => "withheld, since nearly all are of one class",
            Some(found) if found.agreement.is_some() => "too few rows to estimate",
            _ => "the pairs say nothing of it",
        })
    }

    pub(super) fn coefficients(&self) -> Vec<Coefficient<'_>> {
        let all = self.each(|found| &found.coefficients);
        if all.len() == 0 {
            return Vec::new();
        }
        let (names, features) = (self.model.features(), features(&self.model));
        let classifier = self.model.classifier();
        // √(2·ln(1/p)) bounds the normal quantile at which chance puts one of them, one time in twenty.
        let threshold = (2.0 * (all.len() as f64 / 0.05).ln()).sqrt();
        Vec::from_iter(all.map(|found| {
            let (column, at) = features[found.feature];
            let [low, high] = found.interval;
            let spread = match classifier.scale() {
                Scale::Standard => 1.0 / classifier.scaling.factor[found.feature],
                _ => 1.0,
            };
            Coefficient {
                found,
                feature: names[found.feature].clone(),
                // The interval's own reach allows for few clusters.
                stands_out: found.estimate.abs() > threshold * (high - low) / (2.0 * 1.96),
                unit: 10f64.powi(spread.log10() as i32),
                is_personal: match &column.kind {
                    Kind::Category { shares, .. } => {
                        let share = shares[column.kind.implied_levels() + at];
                        (share.min(1.0 - share) * self.rows as f64).round() < FEW_ROWS
                    }
                    _ => false,
                },
            }
        }))
    }

    /// How alike partners are in each column, with its name and whether it is a control.
    pub(super) fn likenesses(&self) -> impl Iterator<Item = (&str, bool, &SharedColumn)> {
        self.each(|found| &found.shared_columns).map(|found| {
            let name = &self.model.file.encoding.columns[found.column].name;
            (&name[..], self.model.controls().contains(name), found)
        })
    }
}
