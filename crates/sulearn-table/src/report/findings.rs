//! The library's findings under the table's names, as the JSON, the text and the page all give them.

use serde::Serialize;
use sulearn::{Assessment, Coefficient, Share, Verdict};

use super::{Summary, fixed};
use crate::columns::encoding::{Encoded, Kind};
use crate::words::rounded;

/// The coefficient of a level of fewer rows is mostly about those people.
const FEW_ROWS: f64 = 10.0;

#[derive(Serialize)]
pub(super) struct ClassShare {
    pub class: String,
    pub share: f64,
    pub interval: Option<[f64; 2]>,
}

/// One column of subgroups.
pub(super) struct Subgroups<'a> {
    pub column: &'a str,
    pub levels: Vec<Level<'a>>,
}

pub(super) struct Level<'a> {
    pub name: &'a str,
    pub rows: usize,
    /// One for each class, or why there are none.
    pub shares: Result<&'a [Share], &'static str>,
}

#[derive(Serialize)]
pub(super) struct NamedCoefficient {
    pub feature: String,
    pub class: String,
    pub estimate: f64,
    pub standard_error: f64,
    pub interval: [f64; 2],
    pub stands_out: bool,
    #[serde(skip)]
    pub place: usize,
    /// The feature's standard deviation.
    #[serde(skip)]
    pub spread: f64,
    /// Whether it is of a level so small that it might tell its members' classes.
    #[serde(skip)]
    pub is_personal: bool,
}

impl NamedCoefficient {
    /// A figure of this coefficient, to the second digit of its standard error.
    pub(super) fn shown(&self, value: f64) -> String {
        match 1.0 - self.standard_error.log10().floor() {
            decimals @ -6.0..=6.0 => fixed(value, decimals.max(1.0) as usize),
            _ => rounded(value),
        }
    }

    /// Its distance from 0, in standard errors.
    pub(super) fn clarity(&self) -> f64 {
        (self.estimate / self.standard_error).abs()
    }

    pub(super) fn shown_interval(&self) -> String {
        self.interval.map(|end| self.shown(end)).join(" to ")
    }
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

/// Whether it is further from 0 than chance would put any of `count` coefficients, one time in twenty.
pub(super) fn stands_out(coefficient: &Coefficient, count: usize) -> bool {
    // The interval's own reach allows for few clusters, and √(2·ln(1/p)) bounds the normal quantile.
    let error = (coefficient.interval[1] - coefficient.interval[0]) / (2.0 * 1.96);
    coefficient.estimate.abs() > error * (2.0 * (count as f64 / 0.05).ln()).sqrt()
}

impl Summary {
    pub(super) fn found(&self) -> Option<&Assessment> {
        self.report.assessment.as_ref()
    }

    /// The assessment, unless it says that the classes may mean nothing.
    pub(super) fn signal(&self) -> Option<&Assessment> {
        self.found()
            .filter(|found| found.verdict != Verdict::NoSignal)
    }

    /// How many classes' shares tell them all: of two, the first is enough.
    pub(super) fn telling_classes(&self) -> usize {
        self.model.width()
    }

    /// The shares that the data suggest or, where the verdict was skipped, that the fit used.
    pub(super) fn shares(&self) -> Vec<ClassShare> {
        let classes = self
            .model
            .class_names()
            .into_iter()
            .zip(self.model.shares());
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

    pub(super) fn subgroups(&self) -> Vec<Subgroups<'_>> {
        let lacking = match self.signal() {
            Some(found) if found.agreement.is_some() => "too few rows to estimate",
            _ => "the pairs say nothing of it",
        };
        let all = self.found().map_or(&[][..], |found| &found.subgroups);
        let mut columns = Vec::new();
        for (at, (column, names)) in self.subgroups.iter().enumerate() {
            let levels = all
                .iter()
                .filter(|found| found.column == at)
                .map(|found| Level {
                    name: &names[found.level],
                    rows: found.rows,
                    shares: Some(&found.shares[..])
                        .filter(|shares| !shares.is_empty())
                        .ok_or(lacking),
                });
            columns.push(Subgroups {
                column,
                levels: levels.collect(),
            });
        }
        columns
    }

    pub(super) fn coefficients(&self) -> Vec<NamedCoefficient> {
        let Some(all) = self
            .found()
            .map(|found| &found.coefficients)
            .filter(|all| !all.is_empty())
        else {
            return Vec::new();
        };
        let (features, classes) = (self.model.features(), self.model.class_names());
        let is_personal = self.small_levels();
        let named = |(found, &spread): (&Coefficient, &f64)| NamedCoefficient {
            feature: features[found.feature].clone(),
            class: classes[found.class].clone(),
            estimate: found.estimate,
            standard_error: found.standard_error,
            interval: found.interval,
            stands_out: stands_out(found, all.len()),
            place: found.class,
            spread,
            is_personal: is_personal[found.feature],
        };
        all.iter().zip(&self.portrait.spreads).map(named).collect()
    }

    /// For each feature, whether it sets a few rows apart from the rest.
    fn small_levels(&self) -> Vec<bool> {
        let is_small = |share: &f64| (share.min(1.0 - share) * self.rows as f64).round() < FEW_ROWS;
        let own = |column: &Encoded| match &column.kind {
            Kind::Category { shares, .. } => shares[column.kind.implied_levels()..]
                .iter()
                .map(is_small)
                .collect(),
            _ => vec![false],
        };
        self.model
            .file
            .encoding
            .columns
            .iter()
            .flat_map(own)
            .collect()
    }

    pub(super) fn likenesses(&self) -> Vec<Likeness<'_>> {
        let all = self
            .found()
            .into_iter()
            .flat_map(|found| &found.shared_columns);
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
