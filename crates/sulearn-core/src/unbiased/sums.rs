//! The squared loss from sums, which can be gathered in parts and merged (clause 5.6).

use std::time::Instant;

use serde::{Deserialize, Deserializer, Serialize};

use super::objective::problem_from_sums;
use crate::data::{Relation, UNLABELED, check_counts, check_weights};
use crate::error::check_len;
use crate::linalg::{Moments, Row};
use crate::loss::Squared;
use crate::model::{Builtin, Scaling};
use crate::monitor::Stage;
use crate::parallel::in_pool;
use crate::risk::Term;
use crate::solver::{LinearSystem, solve};
use crate::{Classifier, Monitor, Points, Result, Scale, UnbiasedFit};

/// All that the squared loss needs of a sample, in O(d²) memory.
///
/// Sums are kept about the mean, so large offsets cost no accuracy, and merged parts equal the
/// whole to rounding. A call that fails leaves them as they were.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Sums {
    unlabeled: Moments,
    similar: Moments,
    dissimilar: Moments,
}

impl Sums {
    /// Empty sums for points of `dim` columns.
    pub fn new(dim: usize) -> Self {
        let empty = Moments::empty(dim);
        Self {
            unlabeled: empty.clone(),
            similar: empty.clone(),
            dissimilar: empty,
        }
    }

    /// The number of columns.
    pub fn dim(&self) -> usize {
        self.unlabeled.mean.len()
    }

    /// Adds unlabeled points, with their survey weights if they have any.
    pub fn add_unlabeled(&mut self, points: Points<'_>, weights: Option<&[f64]>) -> Result<()> {
        self.add_rows(points, weights, &Stage::default())
    }

    /// The same, with a stage to poll.
    #[doc(hidden)]
    pub fn add_rows(
        &mut self,
        points: Points<'_>,
        weights: Option<&[f64]>,
        stage: &Stage,
    ) -> Result<()> {
        if let Some(weights) = weights {
            check_weights(weights, points.len())?;
            points.check_finite(UNLABELED)?;
        }
        add(&mut self.unlabeled, UNLABELED, points, weights, Some(stage))
    }

    /// Adds members of similar pairs. A pair may be split between calls.
    pub fn add_similar(&mut self, members: Points<'_>) -> Result<()> {
        self.add_points(Relation::Similar, members, Some(&Stage::default()))
    }

    /// Adds members of dissimilar pairs. A pair may be split between calls.
    pub fn add_dissimilar(&mut self, members: Points<'_>) -> Result<()> {
        self.add_points(Relation::Dissimilar, members, Some(&Stage::default()))
    }

    /// Adds everything in `other`.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        check_len("columns", self.dim(), other.dim())?;
        let merged = |mine: &Moments, theirs| mine.clone().merged(theirs).finite();
        *self = Self {
            unlabeled: merged(&self.unlabeled, &other.unlabeled)?,
            similar: merged(&self.similar, &other.similar)?,
            dissimilar: merged(&self.dissimilar, &other.dissimilar)?,
        };
        Ok(())
    }

    /// The members' scatter is summed if there is a stage for it. It is needed only with pairs of both kinds.
    #[doc(hidden)]
    pub fn add_points(
        &mut self,
        relation: Relation,
        members: Points<'_>,
        scatter: Option<&Stage>,
    ) -> Result<()> {
        let what = relation.members();
        add(self.members(relation), what, members, None, scatter)
    }

    /// The same for weighted members that were added as unlabeled points, and so are known to be sound.
    #[doc(hidden)]
    pub fn add_members(
        &mut self,
        relation: Relation,
        members: &[Row<'_>],
        weights: &[f64],
        scatter: Option<&Stage>,
    ) -> Result<()> {
        let more = in_pool(|| Moments::of_dense(members, Some(weights), self.dim(), scatter))?;
        let total = self.members(relation);
        *total = more.merged(total).finite()?;
        Ok(())
    }

    fn members(&mut self, relation: Relation) -> &mut Moments {
        match relation {
            Relation::Similar => &mut self.similar,
            Relation::Dissimilar => &mut self.dissimilar,
        }
    }

    #[doc(hidden)]
    pub fn check_counts(&self) -> Result<()> {
        Relation::Similar.check_even(self.similar.count)?;
        Relation::Dissimilar.check_even(self.dissimilar.count)?;
        let pairs = [self.similar.count, self.dissimilar.count];
        check_counts(self.unlabeled.count, pairs)
    }

    #[doc(hidden)]
    pub fn solve(
        &self,
        prior: f64,
        lambda: f64,
        scale: Scale,
        monitor: &Monitor,
    ) -> Result<UnbiasedFit<Builtin>> {
        let started = Instant::now();
        let parts = [&self.unlabeled, &self.similar, &self.dissimilar];
        let terms = Term::unbiased(prior, parts.map(|part| part.count));
        let mut groups = Vec::from_iter(terms.into_iter().zip(parts.map(Moments::clone)));
        groups.retain(|(_, part)| part.count > 0);
        let reference = &parts[..if self.unlabeled.count > 0 { 1 } else { 3 }];
        let reference = Moments::total_by_column(self.dim(), reference.iter().copied()).finite()?;
        let scaling = Scaling::from_moments(scale, &reference);
        let mut problem = problem_from_sums(groups, &scaling).at(lambda);
        problem.stage = monitor.stage("solving", 1);
        let certified = solve(&Squared, &LinearSystem, &problem)?;
        Ok(UnbiasedFit {
            classifier: Classifier::fitted(scaling, Builtin::Linear, certified.weights),
            lambda,
            certificate: certified.certificate,
            validation: Vec::new(),
            export: None,
            solve_seconds: started.elapsed().as_secs_f64(),
        })
    }
}

fn add(
    total: &mut Moments,
    what: &'static str,
    points: Points<'_>,
    weights: Option<&[f64]>,
    scatter: Option<&Stage>,
) -> Result<()> {
    check_len("columns", total.mean.len(), points.dim())?;
    let rows = Row::all(points.values(), points.dim());
    let moments = in_pool(|| Moments::of_dense(&rows, weights, points.dim(), scatter));
    let more = moments.or_else(|error| points.check_finite(what).and(Err(error)))?;
    *total = total.clone().merged(&more).finite()?;
    Ok(())
}

impl<'de> Deserialize<'de> for Sums {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(remote = "Sums")]
        struct Unchecked {
            unlabeled: Moments,
            similar: Moments,
            dissimilar: Moments,
        }
        let sums = Unchecked::deserialize(deserializer)?;
        let dim = sums.dim();
        let is_sound = |part: &Moments| {
            let columns = [&part.mean, &part.min, &part.max, &part.squares];
            let mut values = columns.into_iter().flatten().chain(&part.scatter);
            let is_filled = dim > 0 && part.weight > 0.0 && part.scatter.len() == dim * dim;
            columns.iter().all(|column| column.len() == dim)
                && values.all(|x| x.is_finite())
                && (part.count == 0 || is_filled)
        };
        let parts = [&sums.unlabeled, &sums.similar, &sums.dissimilar];
        let damaged = "the sums are damaged: their sizes or values do not agree";
        if !parts.into_iter().all(is_sound) {
            return Err(serde::de::Error::custom(damaged));
        }
        Ok(sums)
    }
}
