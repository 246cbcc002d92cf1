//! Naming the two classes from rows whose class is known.

use super::ids::RowName;
use crate::cell::canonical;
use crate::words::{listed, quoted};
use crate::{Error, Result, Warning};

/// The known rows, with their ids and names in canonical form.
pub(crate) struct Known {
    pub rows: Vec<RowName>,
    /// For each row, whether it has the first of `names`.
    is_first: Vec<bool>,
    names: Vec<String>,
}

impl Known {
    pub(crate) fn new(known: &[(RowName, String)]) -> Result<Self> {
        let given: Vec<_> = known.iter().map(|(_, name)| canonical(name)).collect();
        let mut names = given.clone();
        names.sort();
        names.dedup();
        if names.len() > 2 || names.iter().any(String::is_empty) {
            let names = listed(names.iter().map(|name| quoted(name)));
            let message =
                format!("the known rows have the names {names}; give one or two, none empty");
            return Err(Error::input("invalid-option", message));
        }
        let canonical_row = |(row, _): &(RowName, String)| match row {
            RowName::Id(id) => RowName::Id(canonical(id)),
            position => position.clone(),
        };
        Ok(Self {
            rows: known.iter().map(canonical_row).collect(),
            is_first: given.iter().map(|name| *name == names[0]).collect(),
            names,
        })
    }

    /// Refuses a row that is given both names.
    pub(crate) fn check_consistent(&self, rows: &[usize]) -> Result<()> {
        let mut seen = std::collections::HashMap::new();
        let mut given = rows.iter().zip(&self.is_first);
        if given.any(|(row, first)| seen.insert(row, first).is_some_and(|other| other != first)) {
            let message = "one known row is given both names; keep one";
            return Err(Error::input("invalid-option", message));
        }
        Ok(())
    }

    /// The names of class 1 and class −1 that most known rows agree with. Scores break a tie.
    pub(crate) fn classes(&self, scores: &[f64]) -> Option<[String; 2]> {
        let first = self.names.first()?.clone();
        let second = (self.names.get(1).cloned()).unwrap_or_else(|| format!("not {first}"));
        let support = |measure: fn(f64) -> f64| -> f64 {
            let signed = |(&f, &first): (&f64, &bool)| if first { measure(f) } else { -measure(f) };
            scores.iter().zip(&self.is_first).map(signed).sum()
        };
        let votes = support(|score| if score >= 0.0 { 1.0 } else { -1.0 });
        let first_is_positive = votes > 0.0 || votes == 0.0 && support(|score| score) >= 0.0;
        Some(if first_is_positive {
            [first, second]
        } else {
            [second, first]
        })
    }

    /// The known rows that the fit puts in the other class, by their place in the list.
    pub(crate) fn contradicted(
        &self,
        classes: &[String; 2],
        scores: &[f64],
    ) -> Vec<(usize, Warning)> {
        let warning = |(at, (&score, &first)): (usize, (&f64, &bool))| {
            let (given, found) = (
                &self.names[usize::from(!first)],
                &classes[usize::from(score < 0.0)],
            );
            let message = format!(
                "a row known to be {} contradicts the fit, which classes it as {}; check it, and \
                 whether the pairs agree on the trait that you mean",
                quoted(given),
                quoted(found)
            );
            (given != found).then(|| (at, Warning::new("known-contradicted", message)))
        };
        (scores.iter().zip(&self.is_first).enumerate())
            .filter_map(warning)
            .collect()
    }
}
