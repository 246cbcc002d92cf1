//! The paper's sample, with whatever else is known of its unlabeled points.

use std::ops::Deref;

use crate::data::{Relation, check_weights};
use crate::error::check_len;
use crate::{Error, Pairs, Points, Result, Rows};

/// Training data: unlabeled points, with similar pairs, dissimilar pairs or groups, and the survey's design.
///
/// It dereferences to the paper's [`sulearn_core::Sample`], so the paper's estimator takes it too.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sample<'a> {
    paper: sulearn_core::Sample<'a>,
    /// In a subsample, how many rows of the whole table each row stands for; `weights` include it.
    pub(crate) stands_for: Option<&'a [f64]>,
    pub(crate) about: Annotations<'a>,
}

impl<'a> Deref for Sample<'a> {
    type Target = sulearn_core::Sample<'a>;

    fn deref(&self) -> &Self::Target {
        &self.paper
    }
}

/// Each list is empty, or has one entry for each unlabeled point unless it says otherwise.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Annotations<'a> {
    pub groups: &'a [Option<usize>],
    pub known: &'a [Option<usize>],
    pub checks: &'a [Option<usize>],
    pub strata: &'a [usize],
    pub clusters: &'a [usize],
    pub subgroups: &'a [&'a [Option<usize>]],
    /// One entry for each similar pair, and for each dissimilar one.
    pub pair_weights: [&'a [f64]; 2],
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

    /// Fails if known rows have more labels than the `k` classes.
    pub fn check_labels(&self, k: usize) -> Result<()> {
        match self.labels() {
            labels if labels > k => Err(Error::option(format!(
                "the known rows have {labels} labels, but there are {k} classes: ask for {labels} classes, or merge labels"
            ))),
            _ => Ok(()),
        }
    }
}

impl<'a> Sample<'a> {
    /// A sample with no pairs yet.
    pub fn new(unlabeled: impl Into<Rows<'a>>) -> Self {
        Self {
            paper: sulearn_core::Sample::new(unlabeled),
            stands_for: None,
            about: Annotations::default(),
        }
    }

    /// Sets the pairs known to share a class.
    #[must_use]
    pub fn with_similar(self, pairs: Pairs<'a>) -> Self {
        self.with_pairs(Relation::Similar, pairs)
    }

    /// Sets the pairs known to differ in class.
    #[must_use]
    pub fn with_dissimilar(self, pairs: Pairs<'a>) -> Self {
        self.with_pairs(Relation::Dissimilar, pairs)
    }

    #[doc(hidden)]
    pub fn with_pairs(mut self, relation: Relation, pairs: Pairs<'a>) -> Self {
        self.paper = self.paper.with_pairs(relation, pairs);
        self
    }

    /// Sets survey weights, one for each unlabeled point. Only their ratios matter.
    #[must_use]
    pub fn with_weights(mut self, weights: &'a [f64]) -> Self {
        self.paper = self.paper.with_weights(weights);
        self
    }

    /// Says that the unlabeled points are a part of a longer table, and how many of its rows each `stands_for`:
    /// 1 if pairs, groups or labels name it, and otherwise one over its chance of being drawn.
    /// `weights` are those counts times any survey weights.
    #[must_use]
    pub fn with_expansion(mut self, stands_for: &'a [f64], weights: &'a [f64]) -> Self {
        self.stands_for = Some(stands_for);
        self.with_weights(weights)
    }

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

    /// Says how strong or sure each similar and each dissimilar pair is, on any scale. Either list may be empty.
    /// The likelihood learns from the data how the weight bears on a pair being sound.
    #[must_use]
    pub fn with_pair_weights(mut self, similar: &'a [f64], dissimilar: &'a [f64]) -> Self {
        self.about.pair_weights = [similar, dissimilar];
        self
    }

    /// Checks all but the values.
    pub(crate) fn check_shape(&self) -> Result<()> {
        self.paper.check_shape_with(self.about.groups.len())?;
        self.about.check_shape(self.unlabeled.len())?;
        for (relation, weights) in Relation::BOTH.into_iter().zip(self.about.pair_weights) {
            if !weights.is_empty() {
                check_len("pair weights", self.pairs(relation).len(), weights.len())?;
                Points::new(weights, 1)?.check_finite("pair weights")?;
            }
        }
        if let Some(counts) = self.stands_for {
            check_weights(counts, self.unlabeled.len())?;
            if let Some(row) = counts.iter().position(|&count| count == 0.0) {
                return Err(Error::InvalidWeight { row, weight: 0.0 });
            }
        }
        Ok(())
    }
}
