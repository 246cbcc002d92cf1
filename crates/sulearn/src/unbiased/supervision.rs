//! Supervision as parts of a sample, each with its [`Term`] in the risk.
//!
//! For a trainable loss o(z) = −z/2, so the parts give a solver just two things:
//! row weights from `even`, and the label mean v = Σ `odd`·(mean of φ over the part).

use std::sync::Arc;

use crate::data::shuffle::FOLDS;
use crate::data::{Relation, UNLABELED};
use crate::error::{check_len, check_uneven_prior};
use crate::linalg::{Features, Matrix, Moments, Row, axpy};
use crate::model::Scaling;
use crate::monitor::Stage;
use crate::risk::Term;
use crate::solver::Problem;
use crate::solver::linear_system::Quadratic;
use crate::{Error, Pairs, Result, Rows, Sample, Scale};

#[derive(Debug, Clone)]
pub(crate) struct Part<'a> {
    pub what: &'static str,
    pub rows: Vec<Row<'a>>,
    /// Positive, where present.
    pub weights: Option<Vec<f64>>,
    /// Rows that stay together in a fold: 2 for pairs.
    pub unit: usize,
    pub term: Term,
}

impl<'a> Part<'a> {
    fn new(what: &'static str, rows: Vec<Row<'a>>, weights: Option<Vec<f64>>, unit: usize) -> Self {
        let part = Self {
            what,
            rows,
            weights,
            unit,
            term: Term {
                even: 0.0,
                odd: 0.0,
            },
        };
        if part.weights.is_some() {
            part.filter(|i| part.weight(i) > 0.0)
        } else {
            part
        }
    }

    pub fn weight(&self, i: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[i])
    }

    /// Each row's share of the part's weight.
    pub fn shares(&self) -> impl Iterator<Item = f64> {
        let total: f64 = (0..self.rows.len()).map(|i| self.weight(i)).sum();
        (0..self.rows.len()).map(move |i| self.weight(i) / total)
    }

    pub fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        let kept = || (0..self.rows.len()).filter(|&i| keep(i));
        Self {
            rows: kept().map(|i| self.rows[i]).collect(),
            weights: self
                .weights
                .as_ref()
                .map(|weights| kept().map(|i| weights[i]).collect()),
            ..*self
        }
    }

    /// The rows of each fold, given the fold of each row.
    pub fn split(&self, fold: &[u8]) -> [Self; FOLDS] {
        fn deal<T: Copy>(items: &[T], fold: &[u8]) -> [Vec<T>; FOLDS] {
            let mut hands = [(); FOLDS].map(|()| Vec::with_capacity(items.len() / FOLDS + 2));
            items
                .iter()
                .zip(fold)
                .for_each(|(&item, &k)| hands[usize::from(k)].push(item));
            hands
        }
        let mut weights = self
            .weights
            .as_ref()
            .map(|weights| deal(weights, fold).into_iter());
        deal(&self.rows, fold).map(|rows| Self {
            rows,
            weights: weights.as_mut().and_then(Iterator::next),
            ..*self
        })
    }

    /// With `for_sums`, these are all that the squared loss needs of the part.
    pub fn moments(&self, dim: usize, for_sums: bool) -> Result<Moments> {
        Moments::of(
            &self.rows,
            self.weights.as_deref(),
            dim,
            for_sums && self.term.even > 0.0,
        )
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Supervision<'a> {
    /// None is empty.
    pub parts: Vec<Part<'a>>,
    /// Scaling and kernel centres are learned on this many leading parts: U alone, if there is one.
    pub reference: usize,
    pub dim: usize,
    pub labeled: bool,
}

impl<'a> Supervision<'a> {
    /// SU, DU, SD or SDU, as the sample allows.
    pub fn from_pairs(sample: &Sample<'a>, prior: f64) -> Result<Self> {
        check_uneven_prior(prior)?;
        sample.check_shape()?;
        let weights = sample.weights.map(|weights| {
            // Rows of no weight are dropped unread, and products of weights must not overflow.
            sample.check_finite()?;
            let largest = weights.iter().copied().fold(0.0, f64::max);
            Ok(weights.iter().map(|c| c / largest).collect::<Vec<f64>>())
        });
        let weights = weights.transpose()?;
        let [similar, dissimilar] = Relation::BOTH.map(|relation| {
            let products = match (sample.pairs(relation), &weights) {
                (Pairs::Rows(pairs), Some(c)) => {
                    Some(pairs.iter().flat_map(|&[a, b]| [c[a] * c[b]; 2]).collect())
                }
                _ => None,
            };
            Part::new(relation.pairs(), sample.members(relation), products, 2)
        });
        let mut parts = [
            Part::new(UNLABELED, sample.unlabeled.rows().collect(), weights, 1),
            similar,
            dissimilar,
        ];
        let counts = parts.each_ref().map(|part| part.rows.len());
        if counts[1] + counts[2] == 0 {
            return Err(Error::Empty {
                what: "pairs whose members both have a positive weight",
            });
        }
        parts
            .iter_mut()
            .zip(Term::unbiased(prior, counts))
            .for_each(|(part, term)| part.term = term);
        Ok(Self::new(
            parts.into(),
            if counts[0] > 0 { 1 } else { 2 },
            sample.dim(),
        ))
    }

    /// Ordinary supervised learning: v = mean(y·φ).
    pub fn from_labels(points: Rows<'a>, labels: &[bool]) -> Result<Self> {
        check_len("labels", points.len(), labels.len())?;
        if points.is_empty() {
            return Err(Error::Empty {
                what: "labeled points",
            });
        }
        points.check_finite("labeled points")?;
        let class = |what, label: bool, y: f64| {
            let rows: Vec<_> = points
                .rows()
                .zip(labels)
                .filter(|(_, l)| **l == label)
                .map(|(x, _)| x)
                .collect();
            let share = rows.len() as f64 / points.len() as f64;
            Part {
                term: Term {
                    even: share,
                    odd: y * share,
                },
                ..Part::new(what, rows, None, 1)
            }
        };
        let parts = vec![
            class("points of class 1", true, 1.0),
            class("points of class -1", false, -1.0),
        ];
        Ok(Self {
            labeled: true,
            ..Self::new(parts, 2, points.dim())
        })
    }

    fn new(mut parts: Vec<Part<'a>>, reference: usize, dim: usize) -> Self {
        parts.retain(|part| !part.rows.is_empty());
        Self {
            reference: reference.min(parts.len()),
            parts,
            dim,
            labeled: false,
        }
    }

    /// Every fold needs some of the data, and every training set some of each part.
    pub fn check_foldable(&self) -> Result<()> {
        let most_pairs = self
            .parts
            .iter()
            .filter(|part| part.unit == 2)
            .max_by_key(|part| part.rows.len());
        for part in self.parts.iter().rev() {
            let main =
                part.what == UNLABELED || most_pairs.is_some_and(|most| most.what == part.what);
            let (what, found, needed) = (
                part.what,
                part.rows.len() / part.unit,
                if main { FOLDS } else { 2 },
            );
            match part.unit {
                _ if found >= needed => {}
                1 => {
                    return Err(Error::TooFewPoints {
                        what,
                        found,
                        needed,
                    });
                }
                _ => {
                    return Err(Error::TooFewPairs {
                        what,
                        found,
                        needed,
                    });
                }
            }
        }
        Ok(())
    }

    /// The scaling that the reference parts give.
    pub fn scaling(&self, scale: Scale) -> Result<Scaling> {
        let parts = &self.parts[..self.reference];
        let rows: Vec<_> = parts.iter().flat_map(|part| &part.rows).copied().collect();
        let weights = parts
            .iter()
            .flat_map(|part| (0..part.rows.len()).map(|i| part.weight(i)));
        Scaling::learn(scale, &rows, Some(&weights.collect::<Vec<_>>()), self.dim)
    }

    /// The rows in which e is averaged.
    pub fn problem_rows(&self) -> usize {
        self.parts
            .iter()
            .filter(|part| part.term.even > 0.0)
            .map(|part| part.rows.len())
            .sum()
    }

    pub fn terms(&self) -> Vec<Term> {
        self.parts.iter().map(|part| part.term).collect()
    }
}

/// The problem on `parts`, whose moments are `moments`.
pub(crate) fn problem<'a>(
    parts: &[Part<'a>],
    moments: &[Moments],
    scaling: &'a Scaling,
    stage: &Stage,
) -> Problem<'a> {
    let averaged = || parts.iter().filter(|part| part.term.even > 0.0);
    let terms: Vec<Term> = parts.iter().map(|part| part.term).collect();
    let mut v = label_mean(&terms, moments, scaling);
    if scaling.unit_length {
        // The mean of φ is then not φ of the mean.
        v.fill(0.0);
        for part in parts {
            let shares: Vec<f64> = part.shares().collect();
            let mean = Features::scaled(part.rows.clone(), scaling).combine(|i| shares[i]);
            axpy(&mut v, part.term.odd, &mean);
        }
    }
    Problem {
        features: Features::scaled(
            averaged()
                .flat_map(|part| part.rows.iter().copied())
                .collect(),
            scaling,
        ),
        row_weights: Arc::new(
            averaged()
                .flat_map(|part| part.shares().map(|c| c * part.term.even))
                .collect(),
        ),
        label_mean: v,
        lambda: 1.0,
        aim: crate::solver::AIM,
        start: None,
        stage: stage.clone(),
    }
}

/// The squared-loss problem, from moments alone: G = Σ `even`·(Cov φ + μ·μᵀ).
pub(crate) fn quadratic(terms: &[Term], moments: &[Moments], scaling: &Scaling) -> Quadratic {
    let (dim, factor) = (scaling.dim(), &scaling.factor);
    let mut gram = Matrix::zeros(dim + 1, dim + 1);
    for (term, moments) in terms
        .iter()
        .zip(moments)
        .filter(|(term, _)| term.even > 0.0)
    {
        let mean = mean_features(moments, scaling);
        (0..=dim).for_each(|j| axpy(gram.row_mut(j), term.even * mean[j], &mean));
        for (j, (scatter, own)) in moments.scatter.chunks_exact(dim).zip(factor).enumerate() {
            for ((entry, scatter), other) in gram.row_mut(j).iter_mut().zip(scatter).zip(factor) {
                *entry += term.even * (scatter / moments.weight) * other * own;
            }
        }
    }
    gram.mirror();
    Quadratic {
        gram,
        label_mean: label_mean(terms, moments, scaling),
    }
}

fn label_mean(terms: &[Term], moments: &[Moments], scaling: &Scaling) -> Vec<f64> {
    let mut v = vec![0.0; scaling.dim() + 1];
    terms
        .iter()
        .zip(moments)
        .for_each(|(term, moments)| axpy(&mut v, term.odd, &mean_features(moments, scaling)));
    v
}

/// The mean of φ = (scaled x, 1).
fn mean_features(moments: &Moments, scaling: &Scaling) -> Vec<f64> {
    let mut mean = vec![1.0; scaling.dim() + 1];
    scaling.apply(Row::Dense(&moments.mean), &mut mean);
    mean
}
