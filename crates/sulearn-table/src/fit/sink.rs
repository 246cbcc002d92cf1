//! Where features go as they are read: into memory, all or a subsample of them, or into a stream.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use sulearn::{
    Column, Fit, Monitor, Options, Pairs, Points, Rows, Sample, Sampled, Stream, Subsample,
};

use super::kept::Kept;
use crate::Result;
use crate::columns::Expansion;
use crate::features::Features;
use crate::limits::check_matrix;

/// A matrix of more numbers than this (32 MiB) is streamed, where the estimator allows.
const STREAM_CELLS: usize = 1 << 22;
/// With fewer rows for each feature, the sums would outweigh the matrix.
const STREAM_ROWS_PER_FEATURE: usize = 20;
/// The sums fill in the zeros, so wider sparse rows are held instead.
const STREAMED_SPARSE_FEATURES: usize = 256;
/// How many numbers of pair members are handed to the stream at a time. Rows, which cost far more to sum, go in
/// batches of [`STREAM_CELLS`].
const MEMBER_CELLS: usize = 1 << 20;
/// About how many numbers of streamed rows are kept to describe the fit, and the fewest such rows.
const PREVIEW_CELLS: usize = 1 << 19;
const PREVIEW_ROWS: usize = 200;
/// About how many features one thread expands at a time.
const EXPANDED_CELLS: usize = 1 << 17;

/// What every sink of one fit shares. The default keeps every row in memory, and knows of no pairs.
#[derive(Clone, Copy, Default)]
pub(super) struct Plan<'a> {
    /// The fit's options, if it may be streamed.
    pub streaming: Option<&'a Options>,
    /// A subsample to draw from the rows as they come.
    pub to_draw: Option<&'a Subsample>,
    /// The subsample that the rows already are.
    pub given: Option<&'a Subsample>,
    /// Similar and dissimilar pairs of rows.
    pub pairs: [&'a [[usize; 2]]; 2],
    /// The rows that only check the fit, each with its label.
    pub checks: &'a [(usize, usize)],
}

impl Plan<'_> {
    fn streams(&self, rows: usize, like: &Features) -> bool {
        self.streaming.is_some()
            && rows.saturating_mul(like.dim()) > STREAM_CELLS
            && rows >= STREAM_ROWS_PER_FEATURE * like.dim()
            && (!like.is_sparse() || like.dim() <= STREAMED_SPARSE_FEATURES)
    }

    /// Refuses in advance so many rows `like` these, if they could not be held.
    pub(super) fn check_size(&self, rows: usize, like: &Features) -> Result<()> {
        let is_held = !like.is_sparse() && self.to_draw.is_none() && !self.streams(rows, like);
        check_matrix(if is_held { rows } else { 0 }, like.dim())
    }
}

pub(super) struct Sink<'a> {
    plan: Plan<'a>,
    /// The unlabeled rows. Of those that went into a stream, it has enough to describe the fit.
    pub kept: Kept<'a>,
    /// The members of similar and dissimilar pairs that are points of their own.
    members: [Features; 2],
    /// With the rows that are still to go into it.
    stream: Option<(Stream, Kept<'a>)>,
    pub streamed: bool,
    /// For the stream's messages.
    columns: Vec<Column>,
    /// The number of unlabeled rows so far.
    pub rows: usize,
    /// The time spent in the stream's arithmetic, which is not reading.
    pub summing: Duration,
}

/// Hands any rows to a stream, which takes only dense ones.
fn densely(features: &Features, push: impl FnOnce(Points) -> sulearn::Result<()>) -> Result<()> {
    if features.is_sparse() {
        let dense = Features::of(features.rows()?, 0..features.len(), false);
        return densely(&dense, push);
    } else if features.len() > 0 {
        push(Points::new(&features.values, features.dim())?)?;
    }
    Ok(())
}

impl<'a> Sink<'a> {
    /// For rows that are stored as `empty` is.
    pub(super) fn new(plan: Plan<'a>, empty: &Features, columns: Vec<Column>) -> Self {
        Self {
            plan,
            kept: Kept::new(empty, plan.to_draw.cloned()),
            members: [empty.clone(), empty.clone()],
            stream: None,
            streamed: false,
            columns,
            rows: 0,
            summing: Duration::ZERO,
        }
    }

    pub(super) fn borrow(&mut self, rows: Rows<'a>, weights: &[f64]) {
        self.kept.borrowed = Some(rows);
        self.kept.weights = weights.to_vec();
    }

    /// Whether it streams once it has so many more rows.
    pub(super) fn would_stream(&self, more: usize) -> bool {
        self.plan.streams(self.rows + more, &self.kept.features)
    }

    /// Takes the next rows of the table, with any weights.
    pub(super) fn push(&mut self, mut features: Features, weights: Vec<Option<f64>>) -> Result<()> {
        self.rows += features.len();
        let mut weights = weights.into_iter().flatten().collect();
        match &mut self.stream {
            Some((_, batch)) => batch.push(&mut features, &mut weights)?,
            None => self.kept.push(&mut features, &mut weights)?,
        }
        if let (Some(options), false, true) =
            (self.plan.streaming, self.streamed, self.would_stream(0))
        {
            self.start_stream(options.clone())?;
        }
        match &self.stream {
            Some((_, batch)) if batch.features.len() * features.dim() >= STREAM_CELLS => {
                self.flush()
            }
            _ => Ok(()),
        }
    }

    fn start_stream(&mut self, mut options: Options) -> Result<()> {
        let (plan, dim) = (self.plan, self.kept.features.dim());
        options.columns = self.columns.clone();
        options.controls.clear();
        let stream = Stream::new(dim, plan.pairs[0], plan.pairs[1], &options)?;
        let rows = (PREVIEW_CELLS / dim).max(PREVIEW_ROWS);
        let known = plan.checks.iter().map(|&(row, _)| row).collect();
        let preview = Subsample::with_capacity(rows, known, options.seed);
        let preview = Kept::new(&self.kept.features, Some(preview));
        let batch = std::mem::replace(&mut self.kept, preview);
        self.stream = Some((stream.with_checks(plan.checks)?, batch));
        self.streamed = true;
        Ok(())
    }

    /// Takes the rows of a sink of completed `drafts`, in place of any of its own.
    pub(super) fn take_over(
        &mut self,
        drafts: Self,
        expansion: &Expansion,
        monitor: &Monitor,
    ) -> Result<()> {
        if expansion.is_identity {
            *self = drafts;
            return Ok(());
        }
        let (kept, empty) = (drafts.kept, &expansion.empty);
        let rows = kept.features.len();
        // They have been drawn already.
        (self.plan.to_draw, self.kept.subsample) = (None, None);
        self.plan.check_size(rows, empty)?;
        let width = match empty.is_sparse() {
            true => kept.features.values.len() / rows,
            false => empty.dim(),
        };
        let step = EXPANDED_CELLS.div_ceil(width.max(1));
        for firsts in Vec::from_iter((0..rows).step_by(step)).chunks(8) {
            monitor.poll("reading", firsts[0], rows)?;
            let expand =
                |&first: &usize| expansion.expand(&kept.features, first..rows.min(first + step));
            for part in firsts.par_iter().map(expand).collect::<Result<Vec<_>>>()? {
                let weights =
                    (self.rows..self.rows + part.len()).map(|row| kept.weights.get(row).copied());
                self.push(part, weights.collect())?;
            }
        }
        self.kept.subsample = self.kept.subsample.take().or(kept.subsample);
        Ok(())
    }

    pub(super) fn push_members(&mut self, relation: usize, features: &Features) -> Result<()> {
        self.members[relation].append(features)?;
        match self.members[relation].len() * features.dim() {
            MEMBER_CELLS.. => self.flush(),
            _ => Ok(()),
        }
    }

    /// Hands what is held to the stream, if there is one.
    fn flush(&mut self) -> Result<()> {
        let Some((stream, batch)) = &mut self.stream else {
            return Ok(());
        };
        let started = Instant::now();
        let weights = Some(&batch.weights[..]).filter(|weights| !weights.is_empty());
        densely(&batch.features, |rows| stream.push_unlabeled(rows, weights))?;
        densely(&self.members[1], |rows| stream.push_dissimilar(rows))?;
        densely(&self.members[0], |rows| stream.push_similar(rows))?;
        self.members.iter_mut().for_each(Features::clear);
        self.summing += started.elapsed();
        self.kept.push(&mut batch.features, &mut batch.weights)
    }

    /// The subsample that the rows at hand are, if they are not the whole table.
    fn subsample(&self) -> Option<&Subsample> {
        (self.plan.given.filter(|given| given.sampled().is_some())).or(self.kept.drawn())
    }

    /// How the rows that were fitted were sampled, if they were.
    pub(super) fn sampled(&self) -> Option<Sampled> {
        self.subsample().filter(|_| !self.streamed)?.sampled()
    }

    /// Finishes the stream, or else has `fit` fit the rows. It is told their positions, if some were left out.
    pub(super) fn fit(
        &mut self,
        fit: impl FnOnce(Sample, Option<&[usize]>) -> sulearn::Result<Fit>,
    ) -> Result<Fit> {
        self.flush()?;
        self.kept.thin(true);
        if let Some((stream, _)) = self.stream.take() {
            return Ok(stream.finish()?);
        }
        let (kept, positions) = (&self.kept, self.kept.drawn().map(Subsample::positions));
        let moved = |pair: &[usize; 2]| pair.map(|row| kept.place(row));
        let paired = self.plan.pairs.map(|all| match positions {
            Some(_) => Cow::Owned(all.par_iter().map(moved).collect()),
            None => Cow::Borrowed(all),
        });
        let pairs = |relation: usize| match &self.members[relation] {
            members if members.len() > 0 => members.rows().map(Pairs::Members),
            _ => Ok(Pairs::Rows(&paired[relation])),
        };
        let sample = Sample::new(kept.rows()?).with_similar(pairs(0)?);
        let sample = sample.with_dissimilar(pairs(1)?);
        let stands_for = self.subsample().map(Subsample::stands_for);
        let mut weights = stands_for.clone().unwrap_or_default();
        // Only the weights' ratios matter, and the products must not overflow.
        let largest = (kept.weights.iter().copied()).fold(f64::MIN_POSITIVE, f64::max);
        (weights.iter_mut().zip(&kept.weights)).for_each(|(weight, own)| *weight *= own / largest);
        let sample = match &stands_for {
            Some(stands_for) => sample.with_expansion(stands_for, &weights),
            None if kept.weights.is_empty() => sample,
            None => sample.with_weights(&kept.weights),
        };
        let mut fit = fit(sample, positions)?;
        for warning in &mut fit.report.warnings {
            warning.row = (warning.row).map(|row| positions.map_or(row, |all| all[row]));
        }
        Ok(fit)
    }

    /// The unlabeled rows or a plain random sample of them, with any weights. Known rows may be lost.
    pub(super) fn random_rows(&mut self) -> Result<(Rows<'_>, &[f64])> {
        if let Some(marks) = self.subsample().map(Subsample::by_lot) {
            self.kept.retain(&marks);
        }
        Ok((self.kept.rows()?, &self.kept.weights))
    }
}
