//! Naming the classes from rows whose class is known.

use std::collections::HashMap;

use itertools::Itertools;
use sulearn::{Fit, Report, Rows};

use crate::cell::canonical;
use crate::links::Levels;
use crate::words::{counted, quoted, quoted_list};
use crate::{Error, Result, RowName, Warning};

/// The known rows. A label is a place among `names`.
pub(super) struct Known {
    names: Vec<String>,
    /// The rows that only name and check the classes, with their ids in canonical form.
    pub rows: Vec<RowName>,
    labels: Vec<usize>,
    /// For each row of the table, the label that enters the fit. It is empty without a column.
    pub told: Vec<Option<usize>>,
}

impl Known {
    /// `most` is the number of classes, unless that is still to be chosen.
    pub(super) fn new(
        known: &[(RowName, String)],
        column: &Levels,
        most: Option<usize>,
    ) -> Result<Self> {
        let given = known.iter().map(|(_, name)| canonical(name)).collect_vec();
        let names = Vec::from_iter(given.iter().chain(&column.names).sorted().dedup().cloned());
        if names.iter().any(String::is_empty) {
            let error = Error::option("a known row's class has an empty name");
            return Err(error.remedy("give it one in {known}"));
        } else if !column.of_row.is_empty() && column.names.is_empty() {
            let message = format!("{} gives no row's class", quoted(&column.column));
            let error = Error::input("empty-data", message);
            return Err(error.remedy("correct {known_column}, or leave it out"));
        } else if let Some(classes) = most.filter(|&most| names.len() > most) {
            let (count, all) = (counted(names.len(), "name"), quoted_list(&names));
            let message =
                format!("the known rows have {count} ({all}), but there are {classes} classes");
            let error =
                Error::option(message).remedy(("give {n_classes}", names.len().to_string()));
            return Err(match column.names[..] {
                [] => error,
                _ => error.remedy("give those that are no class to {missing}"),
            });
        }
        let label = |name: &String| names.partition_point(|other| other < name);
        let canonical_row = |(row, _): &(RowName, String)| match row {
            RowName::Id(id) => RowName::Id(canonical(id)),
            position => position.clone(),
        };
        let told = |level: &Option<usize>| level.map(|level| label(&column.names[level]));
        Ok(Self {
            rows: known.iter().map(canonical_row).collect(),
            labels: given.iter().map(label).collect(),
            told: column.of_row.iter().map(told).collect(),
            names,
        })
    }

    /// Each of `rows`, which are where [`Self::rows`] were found, with its label. None may have two.
    pub(super) fn checks(&self, rows: &[usize]) -> Result<Vec<(usize, usize)>> {
        let checks = Vec::from_iter(rows.iter().copied().zip(self.labels.clone()));
        let mut seen = HashMap::new();
        for &(row, label) in &checks {
            let other = (seen.insert(row, label)).or_else(|| *self.told.get(row)?);
            if let Some(other) = other.filter(|&other| other != label) {
                let [a, b] = [other, label].map(|label| quoted(&self.names[label]));
                let message = format!("one known row is given both {a} and {b}; keep one");
                return Err(Error::option(message));
            }
        }
        Ok(checks)
    }

    /// The label of each class of a fit, if it has one. `features` are those of [`Self::rows`], and
    /// then of the rows that told. They vote, unless the fit was checked against them.
    pub(super) fn class_labels(&self, fit: &Fit, features: Rows) -> Result<Vec<Option<usize>>> {
        if let Some(checked) = (fit.report.assessment.as_ref()).and_then(|own| own.known.as_ref()) {
            return Ok(checked.labels.clone());
        } else if fit.classifier.n_classes() > 2 {
            return Ok(vec![None; fit.classifier.n_classes()]);
        }
        let labels = self.labels.iter().chain(self.told.iter().flatten());
        let (mut votes, mut margin) = (0.0, 0.0);
        for (score, &label) in fit.classifier.scores(features)?.into_iter().zip(labels) {
            let sign = if label == 0 { 1.0 } else { -1.0 };
            votes += if score >= 0.0 { sign } else { -sign };
            margin += sign * score;
        }
        let first = usize::from((votes, margin) < (0.0, 0.0));
        let named = |label: usize| (label < self.names.len()).then_some(label);
        Ok(vec![named(first), named(1 - first)])
    }

    /// The names of the classes that have these labels, unless none has one.
    pub(super) fn classes(&self, labels: &[Option<usize>]) -> Option<Vec<String>> {
        let first = &self.names[*labels.iter().flatten().next()?];
        let name = |(class, label): (usize, &Option<usize>)| match label {
            Some(label) => self.names[*label].clone(),
            None if labels.len() == 2 => format!("not {first}"),
            None => {
                // Known rows may call their classes by numbers too.
                let mut name = (class + 1).to_string();
                while self.names.contains(&name) {
                    name.insert_str(0, "unnamed-");
                }
                name
            }
        };
        Some(labels.iter().enumerate().map(name).collect())
    }

    /// One warning for all of [`Self::rows`] that the fit puts in another class, with the id of
    /// the only one. `classes` are theirs, and `labels` are those of the classes.
    pub(super) fn contradicted(
        &self,
        classes: &[usize],
        labels: &[Option<usize>],
        report: &Report,
        id_of: impl Fn(usize) -> Option<String>,
    ) -> Option<Warning> {
        let is_wrong = |&at: &usize| labels[classes[at]] != Some(self.labels[at]);
        let wrong = (0..self.labels.len()).filter(is_wrong).collect_vec();
        let checked = (report.assessment.as_ref()).and_then(|own| own.known.as_ref());
        let (count, all) = match checked.filter(|_| labels.iter().all(Option::is_none)) {
            Some(found) => (found.rows - found.agree, found.rows),
            None => (wrong.len(), self.labels.len()),
        };
        let finding = match wrong[..] {
            [] => return None,
            [at] => format!(
                "a row known to be {} contradicts the fit, which puts it in another class; check it",
                quoted(&self.names[self.labels[at]])
            ),
            _ => format!(
                "{count} of {} contradict the fit; check them",
                counted(all, "known row")
            ),
        };
        let message = finding + ", and whether the pairs agree on the trait that you mean";
        let mut warning = Warning::new("known-contradicted", message);
        warning.id = wrong.into_iter().exactly_one().ok().and_then(id_of);
        Some(warning)
    }
}
