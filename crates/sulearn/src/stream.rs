//! One pass over data larger than memory: sums of all of it, and a bounded subsample for the choices.

use std::time::{Duration, Instant};

use super::sums::{check_streamable, fit_sums};
use crate::{Error, Fit, Options, Pairs, Points, Result, Sample, Subsample, Sums, retain};
use sulearn_core::data::Relation;
use sulearn_core::linalg::{BLOCK, Row, multiply};
use sulearn_core::monitor::Stage;

/// Rows kept of each of U, S and D.
const KEPT_ROWS: usize = 10_000;

/// Fits the squared loss to batches of rows, in memory that grows only with the rows that pairs name.
///
/// The weights come from every row. The prior, λ and the assessment come from a random subsample.
#[derive(Debug)]
pub struct Stream {
    options: Options,
    sums: Sums,
    row_pairs: [Vec<[usize; 2]>; 2],
    /// Rows whose class is known, each with its label.
    checks: Vec<(usize, usize)>,
    /// The rows that pairs or checks name, and a sample of the others.
    unlabeled: Kept,
    members: [Kept; 2],
    summing: Duration,
    stage: Stage,
}

impl Stream {
    /// Starts a fit on `dim` columns. Pairs either name unlabeled rows here, or are pushed as points.
    pub fn new(
        dim: usize,
        similar_rows: &[[usize; 2]],
        dissimilar_rows: &[[usize; 2]],
        options: &Options,
    ) -> Result<Self> {
        check_streamable(options)?;
        let named = [similar_rows, dissimilar_rows].concat().into_flattened();
        Ok(Self {
            options: options.clone(),
            sums: Sums::new(dim),
            row_pairs: [similar_rows.to_vec(), dissimilar_rows.to_vec()],
            checks: Vec::new(),
            unlabeled: Kept::new(KEPT_ROWS, named, options.seed),
            members: [1, 2]
                .map(|k| Kept::new(KEPT_ROWS / 2, Vec::new(), options.seed.wrapping_add(k))),
            summing: Duration::ZERO,
            // A narrow batch is summed at once, and reports of it would only break up those of the reading.
            stage: if dim > BLOCK {
                options.monitor.stage("summing", 1)
            } else {
                Stage::default()
            },
        })
    }

    /// Adds rows whose class is known, each with its label, as [`Sample::with_checks`] does. It must come before any row.
    pub fn with_checks(mut self, rows: &[(usize, usize)]) -> Result<Self> {
        if self.unlabeled.subsample.rows() > 0 {
            return Err(Error::option("give known rows before any row is pushed"));
        }
        self.checks.extend(rows);
        let paired = self.row_pairs.iter().flatten().flatten().copied();
        let named = paired.chain(self.checks.iter().map(|&(row, _)| row));
        self.unlabeled = Kept::new(KEPT_ROWS, named.collect(), self.options.seed);
        Ok(self)
    }

    /// Adds the next unlabeled rows, with their survey weights if they have any.
    pub fn push_unlabeled(&mut self, points: Points<'_>, weights: Option<&[f64]>) -> Result<()> {
        let started = Instant::now();
        self.sums
            .add_rows(points, weights, &self.stage)
            .map_err(|error| after(self.unlabeled.subsample.rows(), error))?;
        self.summing += started.elapsed();
        for (i, x) in points.rows().enumerate() {
            let weight = weights.map_or(1.0, |weights| weights[i]);
            self.unlabeled.offer(&[x], Some(weight));
        }
        Ok(())
    }

    /// Adds the next members of similar pairs. A pair may be split between calls.
    pub fn push_similar(&mut self, members: Points<'_>) -> Result<()> {
        self.push_members(Relation::Similar, members)
    }

    /// Adds the next members of dissimilar pairs. They must all come before any similar point.
    pub fn push_dissimilar(&mut self, members: Points<'_>) -> Result<()> {
        if !members.is_empty() && self.members[Relation::Similar as usize].members() > 0 {
            return Err(Error::option("push dissimilar points before similar ones"));
        }
        self.push_members(Relation::Dissimilar, members)
    }

    fn push_members(&mut self, relation: Relation, members: Points<'_>) -> Result<()> {
        if !members.is_empty() && !self.row_pairs[relation as usize].is_empty() {
            return Err(Error::option(format!(
                "give the {} as rows or as points, not both",
                relation.pairs()
            )));
        }
        let (started, with_scatter) = (Instant::now(), self.needs_scatter(relation));
        let kept = &mut self.members[relation as usize];
        self.sums
            .add_points(relation, members, with_scatter.then_some(&self.stage))
            .map_err(|error| after(kept.members(), error))?;
        self.summing += started.elapsed();
        for x in members.rows() {
            match kept.waiting.take() {
                Some(first) => kept.offer(&[&first, x], None),
                None => kept.waiting = Some(x.to_vec()),
            }
        }
        Ok(())
    }

    fn needs_scatter(&self, relation: Relation) -> bool {
        relation == Relation::Dissimilar
            || !self.row_pairs[1].is_empty()
            || self.members[1].members() > 0
    }

    /// Fits on all that was pushed.
    pub fn finish(mut self) -> Result<Fit> {
        (self.members.iter_mut().chain([&mut self.unlabeled])).for_each(|kept| kept.thin(true));
        let (dim, started) = (self.sums.dim(), Instant::now());
        let similar = self.sum_named_pairs(Relation::Similar)?;
        let pairs = [similar, self.sum_named_pairs(Relation::Dissimilar)?];
        self.summing += started.elapsed();

        let (kept, subsample) = (&self.unlabeled, &self.unlabeled.subsample);
        let (stands_for, mut weights) = (subsample.stands_for(), kept.weights.clone());
        multiply(&mut weights, &stands_for);
        let (rows, mut checks) = (subsample.rows(), Vec::new());
        for &(row, label) in &self.checks {
            if row >= rows {
                let found = format!("a known row is at position {row}, but there are {rows} rows");
                return Err(Error::option(found));
            }
            checks.resize(weights.len(), None);
            checks[subsample.place(row)] = Some(label);
        }
        let mut sample = Sample::new(Points::new(&kept.values, dim)?)
            .with_expansion(&stands_for, &weights)
            .with_checks(&checks);
        for relation in Relation::BOTH {
            let given = match &pairs[relation as usize][..] {
                [] => Pairs::Points(Points::new(&self.members[relation as usize].values, dim)?),
                rows => Pairs::Rows(rows),
            };
            sample = sample.with_pairs(relation, given);
        }

        let mut fit = fit_sums(&self.sums, Some(&sample), &self.options)?;
        fit.report.solve_seconds += self.summing.as_secs_f64();
        let position = |row: usize| subsample.positions().get(row).copied();
        for warning in &mut fit.report.warnings {
            warning.row = warning.row.and_then(position);
        }
        Ok(fit)
    }

    /// Adds the pairs that name rows to the sums, and returns them as positions among the rows kept.
    fn sum_named_pairs(&mut self, relation: Relation) -> Result<Vec<[usize; 2]>> {
        let (pairs, kept) = (&self.row_pairs[relation as usize], &self.unlabeled);
        relation.check_rows(pairs, kept.subsample.rows())?;
        let places = |pair: &[usize; 2]| pair.map(|row| kept.subsample.place(row));
        let pairs: Vec<[usize; 2]> = pairs.iter().map(places).collect();
        let named = Points::new(&kept.values, self.sums.dim())?;
        let largest = kept
            .weights
            .iter()
            .fold(f64::MIN_POSITIVE, |a, &b| a.max(b));
        let product =
            |&[a, b]: &[usize; 2]| kept.weights[a] / largest * (kept.weights[b] / largest);
        let scatter = self.needs_scatter(relation).then_some(&self.stage);
        for batch in pairs.chunks(1 << 16) {
            let members = batch.as_flattened().iter();
            let members: Vec<_> = members.map(|&i| Row::Dense(named.row(i))).collect();
            let weights: Vec<f64> = batch.iter().flat_map(|pair| [product(pair); 2]).collect();
            (self.sums).add_members(relation, &members, &weights, scatter)?;
        }
        Ok(pairs)
    }
}

/// Counts an error's row from the start of the stream, not of its batch.
fn after(earlier: usize, mut error: Error) -> Error {
    if let Error::NonFinite { row, .. } | Error::InvalidWeight { row, .. } = &mut error {
        *row += earlier;
    }
    error
}

/// The records that a subsample has kept so far, in the order that they came in.
#[derive(Debug)]
struct Kept {
    subsample: Subsample,
    values: Vec<f64>,
    /// One for each unlabeled row.
    weights: Vec<f64>,
    /// The first member of a pair whose second has not come yet.
    waiting: Option<Vec<f64>>,
}

impl Kept {
    fn new(capacity: usize, named: Vec<usize>, seed: u64) -> Self {
        Self {
            subsample: Subsample::with_capacity(capacity, named, seed),
            values: Vec::new(),
            weights: Vec::new(),
            waiting: None,
        }
    }

    /// Pair members seen so far.
    fn members(&self) -> usize {
        2 * self.subsample.rows() + usize::from(self.waiting.is_some())
    }

    fn offer(&mut self, points: &[&[f64]], weight: Option<f64>) {
        if self.subsample.offer() {
            points.iter().for_each(|x| self.values.extend_from_slice(x));
            self.weights.extend(weight);
            self.thin(false);
        }
    }

    fn thin(&mut self, at_the_end: bool) {
        if let Some(marks) = self.subsample.thin(at_the_end) {
            retain(&mut self.values, &marks);
            retain(&mut self.weights, &marks);
        }
    }
}
