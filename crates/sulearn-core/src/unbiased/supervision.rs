//! Supervision as the groups of a sample (clauses 1.2 to 1.6), each with its [`Term`] in the risk (section 3).

use std::borrow::Cow;

use crate::data::{Relation, UNLABELED, check_weights};
use crate::error::{check_any, check_len, check_uneven_prior};
use crate::linalg::{Moments, Row, Scaling};
use crate::risk::Term;
use crate::{Error, Pairs, Result, Rows, Sample, Scale};

/// One group: U, the members of S or of D, or the points of one label.
#[derive(Debug, Clone, Default)]
pub(crate) struct Part<'a> {
    pub what: &'static str,
    pub rows: Vec<Row<'a>>,
    /// Positive, where present.
    pub weights: Option<Vec<f64>>,
    /// Each row's expected label, from −1 to 1, which multiplies the odd part of its term. Without them it is 1.
    pub labels: Option<Vec<f64>>,
    /// Rows that stay together in a fold: 2 for pairs.
    pub unit: usize,
    pub term: Term,
}

impl<'a> Part<'a> {
    fn new(what: &'static str, rows: Vec<Row<'a>>, unit: usize) -> Self {
        Self {
            what,
            rows,
            unit,
            ..Self::default()
        }
    }

    /// Rows of no weight are dropped.
    fn weighted(mut self, weights: Option<Vec<f64>>) -> Self {
        self.weights = weights;
        match self.weights {
            Some(_) => (self.split(2, |i| usize::from(self.weight(i) > 0.0))).swap_remove(1),
            None => self,
        }
    }

    pub fn weight(&self, i: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[i])
    }

    pub fn label(&self, i: usize) -> f64 {
        self.labels.as_ref().map_or(1.0, |labels| labels[i])
    }

    pub fn total_weight(&self) -> f64 {
        (self.weights.as_ref()).map_or(self.rows.len() as f64, |weights| weights.iter().sum())
    }

    /// The rows of each of `count` pieces, given the piece of each row.
    pub fn split(&self, count: usize, piece: impl Fn(usize) -> usize) -> Vec<Self> {
        let empty = |_| Self {
            rows: Vec::with_capacity(self.rows.len() / count + self.unit),
            weights: self.weights.as_ref().map(|_| Vec::new()),
            labels: self.labels.as_ref().map(|_| Vec::new()),
            ..*self
        };
        let mut pieces: Vec<Self> = (0..count).map(empty).collect();
        for (i, &row) in self.rows.iter().enumerate() {
            let piece = &mut pieces[piece(i)];
            piece.rows.push(row);
            (piece.weights.iter_mut()).for_each(|weights| weights.push(self.weight(i)));
            (piece.labels.iter_mut()).for_each(|labels| labels.push(self.label(i)));
        }
        pieces
    }
}

/// What a classifier is trained on: pairs at a prior, labels, or soft labels.
#[derive(Debug, Clone)]
pub struct Supervision<'a> {
    /// None is empty.
    pub(crate) parts: Vec<Part<'a>>,
    pub(crate) dim: usize,
}

impl<'a> Supervision<'a> {
    /// SU, DU, SD or SDU, as the sample allows.
    pub fn from_pairs(sample: &Sample<'a>, prior: f64) -> Result<Self> {
        check_uneven_prior(prior)?;
        sample.check_shape_with(0)?;
        // Rows of no weight are dropped unread.
        sample.weights.map_or(Ok(()), |_| sample.check_finite())?;
        let weights = sample.weights.map(relative);
        let [similar, dissimilar] = Relation::BOTH.map(|relation| {
            let products = match (sample.pairs(relation), &weights) {
                (Pairs::Rows(pairs), Some(c)) => {
                    Some(pairs.iter().flat_map(|&[a, b]| [c[a] * c[b]; 2]).collect())
                }
                _ => None,
            };
            Part::new(relation.pairs(), sample.members(relation), 2).weighted(products)
        });
        let unlabeled = Part::new(UNLABELED, sample.unlabeled.to_vec(), 1).weighted(weights);
        let mut parts = [unlabeled, similar, dissimilar];
        let counts = parts.each_ref().map(|part| part.rows.len());
        let pairs = "pairs whose members both have a positive weight";
        check_any(pairs, counts[1] + counts[2])?;
        for (part, term) in parts.iter_mut().zip(Term::unbiased(prior, counts)) {
            part.term = term;
        }
        Ok(Self::new(parts.into(), sample.dim()))
    }

    /// Ordinary supervised learning: v = mean(y·φ).
    pub fn from_labels(points: Rows<'a>, labels: &[bool]) -> Result<Self> {
        check_len("labels", points.len(), labels.len())?;
        check_any("labeled points", points.len())?;
        points.check_finite("labeled points")?;
        let all = Part::new("", points.to_vec(), 1);
        let mut parts = all.split(2, |i| usize::from(!labels[i]));
        let classes = [("points of class 1", 1.0), ("points of class -1", -1.0)];
        for (part, (what, y)) in parts.iter_mut().zip(classes) {
            let even = part.rows.len() as f64 / points.len() as f64;
            let odd = y * even;
            part.what = what;
            part.term = Term { even, odd };
        }
        Ok(Self::new(parts, points.dim()))
    }

    /// Soft labels for finite rows of `dim` values: each one's probability p of class +1, with any row weights. A
    /// point's loss is p·ℓ(f) + (1 − p)·ℓ(−f) = e(f) − (2p − 1)·f/2, so v = mean((2p − 1)·φ).
    #[doc(hidden)]
    pub fn from_rows_and_probabilities(
        points: Vec<Row<'a>>,
        dim: usize,
        probabilities: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        check_len("probabilities", points.len(), probabilities.len())?;
        if let Some(row) = probabilities.iter().position(|p| !(0.0..=1.0).contains(p)) {
            let found = format!("row {} has the probability {}", row + 1, probabilities[row]);
            return Err(Error::option(found + ": give 0 to 1"));
        }
        weights.map_or(Ok(()), |weights| check_weights(weights, points.len()))?;
        let mut part = Part::new("labeled points", points, 1);
        part.labels = Some(probabilities.iter().map(|p| 2.0 * p - 1.0).collect());
        (part.term.even, part.term.odd) = (1.0, 1.0);
        let part = part.weighted(weights.map(relative));
        check_any("labeled points of positive weight", part.rows.len())?;
        Ok(Self::new(vec![part], dim))
    }

    fn new(mut parts: Vec<Part<'a>>, dim: usize) -> Self {
        parts.retain(|part| !part.rows.is_empty());
        Self { parts, dim }
    }

    /// The same supervision, with each group's rows replaced by others of `dim` columns.
    pub(crate) fn with_rows(&self, rows: impl Iterator<Item = Vec<Row<'a>>>, dim: usize) -> Self {
        let replace = |(part, rows): (&Part<'a>, _)| Part {
            rows,
            weights: part.weights.clone(),
            labels: part.labels.clone(),
            ..*part
        };
        Self::new(self.parts.iter().zip(rows).map(replace).collect(), dim)
    }

    pub(crate) fn is_labeled(&self) -> bool {
        self.parts.iter().all(|part| part.unit == 1)
    }

    /// Scaling and kernel centres are learned on this many leading parts: U alone, if there is one.
    pub(crate) fn reference(&self) -> usize {
        let has_unlabeled = self.parts[0].what == UNLABELED;
        if has_unlabeled { 1 } else { self.parts.len() }
    }

    /// The rows of every group.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'a>> {
        self.parts.iter().flat_map(|part| part.rows.iter().copied())
    }

    pub(crate) fn is_dense(&self) -> bool {
        // A group's rows are all stored alike.
        self.parts.iter().all(|part| part.rows[0].dense().is_some())
    }

    /// The rows on which scaling and kernel centres are learned.
    pub(crate) fn reference_rows(&self) -> Cow<'_, [Row<'a>]> {
        match &self.parts[..self.reference()] {
            [only] => Cow::Borrowed(&only.rows),
            parts => parts.iter().flat_map(|part| part.rows.clone()).collect(),
        }
    }

    /// The scaling of clause 4.2.
    pub(crate) fn scaling(&self, scale: Scale) -> Result<Scaling> {
        // Where it is learned on several groups, none has weights.
        let weights = self.parts[0].weights.as_deref();
        Scaling::learn(scale, &self.reference_rows(), weights, self.dim)
    }

    /// Finds values that are not finite where the scaling does not look. A kernel would map them to 0.
    pub(crate) fn check_sums(&self) -> Result<()> {
        let sums =
            |part: &Part<'_>| Moments::of(&part.rows, part.weights.as_deref(), self.dim).map(drop);
        self.parts[self.reference()..].iter().try_for_each(sums)
    }

    /// The groups in which e is averaged, each after its place.
    pub(crate) fn averaged(&self) -> impl Iterator<Item = (usize, &Part<'a>)> {
        (self.parts.iter().enumerate()).filter(|(_, part)| part.term.even > 0.0)
    }

    /// Their rows.
    pub(crate) fn problem_rows(&self) -> usize {
        self.averaged().map(|(_, part)| part.rows.len()).sum()
    }
}

/// Weights over the largest of them, so that their sums and products cannot overflow.
fn relative(weights: &[f64]) -> Vec<f64> {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    weights.iter().map(|weight| weight / largest).collect()
}

#[cfg(test)]
mod tests;
