//! What else may be known of the unlabeled points. The paper's estimator reads none of it.

use super::Sample;
use crate::error::check_len;
use crate::{Error, Result};

/// Each list is empty, or has one entry for each unlabeled point.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Annotations<'a> {
    pub groups: &'a [Option<usize>],
    pub known: &'a [Option<usize>],
    pub checks: &'a [Option<usize>],
    pub strata: &'a [usize],
    pub clusters: &'a [usize],
    pub subgroups: &'a [&'a [Option<usize>]],
}

impl Annotations<'_> {
    pub fn check_shape(&self, rows: usize) -> Result<()> {
        let lengths = [
            ("groups", self.groups.len()),
            ("known classes", self.known.len()),
            ("classes to check", self.checks.len()),
            ("strata", self.strata.len()),
            ("clusters", self.clusters.len()),
        ];
        (lengths.into_iter().filter(|(_, found)| *found > 0))
            .try_for_each(|(what, found)| check_len(what, rows, found))?;
        (self.subgroups.iter()).try_for_each(|levels| check_len("levels", rows, levels.len()))?;
        let numbered = self.subgroups.iter().copied().flatten().flatten();
        match numbered.max() {
            Some(&level) if level >= rows => Err(Error::option(format!(
                "there is a level {level} among {rows} rows: number the levels from 0"
            ))),
            _ => Ok(()),
        }
    }

    /// The number of labels that known rows use.
    pub fn labels(&self) -> usize {
        let labels = self.known.iter().chain(self.checks).flatten();
        labels.max().map_or(0, |last| last.saturating_add(1))
    }
}

impl<'a> Sample<'a> {
    /// Sets each point's group, if it has one. Points of one group, such as a household, share a class.
    /// Groups can stand in place of pairs, and each is one draw from the population.
    #[must_use]
    pub fn with_groups(mut self, groups: &'a [Option<usize>]) -> Self {
        self.about.groups = groups;
        self
    }

    /// Sets each point's label, from 0, where it is known. Labels enter the likelihood and check the fit.
    /// Who has one may depend on the class. [`KnownRows`](crate::KnownRows) says which class has which.
    #[must_use]
    pub fn with_known(mut self, labels: &'a [Option<usize>]) -> Self {
        self.about.known = labels;
        self
    }

    /// Like [`Self::with_known`], but these labels only check the fit and name its classes.
    #[must_use]
    pub fn with_checks(mut self, labels: &'a [Option<usize>]) -> Self {
        self.about.checks = labels;
        self
    }

    /// Sets each point's stratum in the survey's design, for the intervals.
    #[must_use]
    pub fn with_strata(mut self, strata: &'a [usize]) -> Self {
        self.about.strata = strata;
        self
    }

    /// Sets each point's cluster (its primary sampling unit) within its stratum, for the intervals.
    #[must_use]
    pub fn with_clusters(mut self, clusters: &'a [usize]) -> Self {
        self.about.clusters = clusters;
        self
    }

    /// Asks for shares within subgroups. Each list gives every point's level, from 0, if it has one.
    #[must_use]
    pub fn with_subgroups(mut self, levels: &'a [&'a [Option<usize>]]) -> Self {
        self.about.subgroups = levels;
        self
    }
}
