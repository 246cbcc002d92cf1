//! Where features go as they are read: into a matrix or, once that is large, into a stream.

use std::time::{Duration, Instant};

use sulearn::{Column, Fit, Options, Pairs, Points, Sample, Stream};

use super::preview::Preview;
use crate::Result;
use crate::limits::{append, check_matrix};

/// A matrix of more numbers than this (32 MiB) is streamed, where the estimator allows.
const STREAM_CELLS: usize = 1 << 22;
/// With fewer rows for each feature, the sums would outweigh the matrix.
const STREAM_ROWS_PER_FEATURE: usize = 20;
/// How many numbers of pair members are handed to the stream at a time. Rows, which cost far more to sum, go in
/// batches of [`STREAM_CELLS`].
const MEMBER_CELLS: usize = 1 << 20;

/// What every sink of one fit shares.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub options: &'a Options,
    pub may_stream: bool,
    /// Similar and dissimilar pairs of rows.
    pub pairs: [&'a [[usize; 2]]; 2],
    pub known_rows: &'a [usize],
}

impl Plan<'_> {
    fn streams(&self, rows: usize, dim: usize) -> bool {
        self.may_stream
            && rows.saturating_mul(dim) > STREAM_CELLS
            && rows >= STREAM_ROWS_PER_FEATURE * dim
    }

    /// Refuses in advance what could not be held.
    pub(super) fn check_size(&self, rows: usize, dim: usize) -> Result<()> {
        if self.streams(rows, dim) {
            Ok(())
        } else {
            check_matrix(rows, dim)
        }
    }
}

pub(super) struct Sink<'a> {
    plan: Plan<'a>,
    dim: usize,
    /// All the unlabeled rows, if the caller holds them already.
    borrowed: Option<Points<'a>>,
    /// All the unlabeled rows or, while streaming, those of the next batch.
    values: Vec<f64>,
    /// Empty if there are no weights.
    weights: Vec<f64>,
    /// The members of similar and dissimilar pairs that are points of their own.
    members: [Vec<f64>; 2],
    stream: Option<Stream>,
    /// For the stream's messages.
    columns: Vec<Column>,
    /// Of the rows that went into the stream.
    preview: Preview,
    /// The number of unlabeled rows so far.
    pub rows: usize,
    /// The time spent in the stream's arithmetic, which is not reading.
    pub summing: Duration,
}

impl<'a> Sink<'a> {
    pub(super) fn new(plan: Plan<'a>, dim: usize) -> Self {
        Self {
            plan,
            dim,
            borrowed: None,
            values: Vec::new(),
            weights: Vec::new(),
            members: Default::default(),
            stream: None,
            columns: Vec::new(),
            preview: Preview::new(dim, plan.known_rows),
            rows: 0,
            summing: Duration::ZERO,
        }
    }

    pub(super) fn borrowing(plan: Plan<'a>, points: Points<'a>, weights: &[f64]) -> Self {
        let mut sink = Self::new(plan, points.dim());

        (sink.borrowed, sink.weights) = (Some(points), weights.to_vec());
        sink
    }

    pub(super) fn with_columns(self, columns: Vec<Column>) -> Self {
        Self { columns, ..self }
    }

    pub(super) fn is_streaming(&self) -> bool {
        self.stream.is_some()
    }

    pub(super) fn push_unlabeled(&mut self, values: &[f64], weights: &[f64]) -> Result<()> {
        self.rows += values.len() / self.dim;
        append(&mut self.values, values, self.dim)?;
        self.weights.extend_from_slice(weights);
        if !self.is_streaming() && self.plan.streams(self.rows, self.dim) {
            let [similar, dissimilar] = self.plan.pairs;
            let mut options = self.plan.options.clone();
            (options.columns, options.controls) = (self.columns.clone(), Vec::new());
            self.stream = Some(Stream::new(self.dim, similar, dissimilar, &options)?);
        }
        if self.values.len() >= STREAM_CELLS {
            self.flush()
        } else {
            Ok(())
        }
    }

    /// `relation` is 0 for similar pairs and 1 for dissimilar ones, which must come first.
    pub(super) fn push_members(&mut self, relation: usize, values: &[f64]) -> Result<()> {
        append(&mut self.members[relation], values, self.dim)?;
        if self.members[relation].len() >= MEMBER_CELLS {
            self.flush()
        } else {
            Ok(())
        }
    }

    /// Hands what is held to the stream, if there is one.
    fn flush(&mut self) -> Result<()> {
        let Some(stream) = &mut self.stream else {
            return Ok(());
        };
        self.preview.push(&self.values, &self.weights);
        let (started, dim) = (Instant::now(), self.dim);
        if !self.values.is_empty() {
            let weights = (!self.weights.is_empty()).then_some(&self.weights[..]);
            stream.push_unlabeled(Points::new(&self.values, dim)?, weights)?;
            self.weights.clear();
            self.values.clear();
            self.values.shrink_to(2 * STREAM_CELLS);
        }
        for relation in [1, 0] {
            let members = &mut self.members[relation];
            let points = Points::new(members, dim)?;
            match relation {
                _ if points.is_empty() => {}
                0 => stream.push_similar(points)?,
                _ => stream.push_dissimilar(points)?,
            }
            members.clear();
        }
        self.summing += started.elapsed();
        Ok(())
    }

    fn held(&self) -> Result<Points<'_>> {
        Ok(self
            .borrowed
            .map_or_else(|| Points::new(&self.values, self.dim), Ok)?)
    }

    /// Finishes the stream or, if the rows are all held, has `fit` fit them.
    pub(super) fn fit(&mut self, fit: impl FnOnce(Sample) -> sulearn::Result<Fit>) -> Result<Fit> {
        self.flush()?;
        if let Some(stream) = self.stream.take() {
            return Ok(stream.finish()?);
        }
        let pairs = |relation: usize| match &self.members[relation][..] {
            [] => Ok(Pairs::Rows(self.plan.pairs[relation])),
            members => Points::new(members, self.dim).map(Pairs::Points),
        };
        let mut sample = Sample::new(self.held()?)
            .with_similar(pairs(0)?)
            .with_dissimilar(pairs(1)?);
        if !self.weights.is_empty() {
            sample = sample.with_weights(&self.weights);
        }
        Ok(fit(sample)?)
    }

    /// The unlabeled rows or, if they were streamed, a sample of them; with any weights.
    pub(super) fn kept(&self) -> Result<(Points<'_>, &[f64])> {
        match &self.preview.values[..] {
            [] => Ok((self.held()?, &self.weights)),
            sample => Ok((Points::new(sample, self.dim)?, &self.preview.weights)),
        }
    }

    /// The features of the known rows, one after another.
    pub(super) fn known(&self) -> Result<Vec<f64>> {
        let held = self.held()?;
        let features = |&row: &usize| self.preview.known(row).unwrap_or_else(|| held.row(row));
        Ok(self
            .plan
            .known_rows
            .iter()
            .flat_map(features)
            .copied()
            .collect())
    }
}
