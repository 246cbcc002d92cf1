//! The reduced form of clause 5.2, on the whole sample or without one fold: the rows with their weights qᵢ, and v.
//!
//! For a trainable loss the odd part is −z/2. So a group with the [`Term`](crate::risk::Term) (even, odd) gives its
//! rows the weight `even` to share, and adds `odd`·μ to v, where μ is its mean of φ.

use std::borrow::Cow;

use rayon::prelude::*;

use super::selection::Folds;
use super::supervision::{Part, Supervision};
use crate::data::shuffle::FOLDS;
use crate::error::check_overflow;
use crate::linalg::{Features, Matrix, Moments, Row, Scaling, axpy};
use crate::monitor::Stage;
use crate::risk::Term;
use crate::solver::Problem;
use crate::{Result, Scale};

/// What one pass gathers of each group in each fold, so that the folds' problems need no further pass.
pub(super) struct Objective<'a> {
    pub data: &'a Supervision<'a>,
    pub scaling: Scaling,
    pub folds: Option<&'a Folds>,
    /// For each group, what each fold holds of it. Without folds, that is the group itself.
    pub pieces: Vec<Cow<'a, [Part<'a>]>>,
    /// The weight and μ of each piece.
    pub means: Vec<Vec<Mean>>,
    /// The moments of each piece with their scatter, where they stand in for the rows (clause 5.6).
    pub sums: Option<Vec<Vec<Moments>>>,
    /// A bound on each feature, where the pass gave one.
    reach: Option<Vec<f64>>,
}

/// A weight, and the mean of φ over it, times any soft labels.
pub(super) struct Mean {
    pub weight: f64,
    mu: Vec<f64>,
}

impl Mean {
    fn from_moments(moments: &Moments, scaling: &Scaling) -> Self {
        let mut mu = vec![1.0; scaling.dim() + 1];
        scaling.apply(Row::Dense(&moments.mean), &mut mu);
        let weight = moments.weight;
        Self { weight, mu }
    }

    fn from_rows(part: &Part<'_>, scaling: &Scaling, stage: &Stage) -> Result<Self> {
        stage.poll()?;
        let weight = part.total_weight();
        let features = Features::scaled(part.rows.clone(), scaling);
        stage.poll()?;
        let mu = features.combine(|i| part.label(i) * part.weight(i) / weight);
        stage.poll()?;
        check_overflow("values", &mu).map(|()| Self { weight, mu })
    }
}

impl<'a> Objective<'a> {
    /// For any rows, under a scaling that is known.
    pub fn from_rows(
        data: &'a Supervision<'a>,
        folds: Option<&'a Folds>,
        scaling: Scaling,
        stage: &Stage,
    ) -> Result<Self> {
        let pieces = pieces(data, folds);
        let means = each_piece(&pieces, |piece| Mean::from_rows(piece, &scaling, stage))?;
        Ok(Self {
            data,
            scaling,
            folds,
            pieces,
            means,
            sums: None,
            reach: None,
        })
    }

    /// For dense rows, whose moments give the scaling too. They give G as well, if there is a stage for `sums`.
    pub fn from_moments(
        data: &'a Supervision<'a>,
        folds: Option<&'a Folds>,
        scale: Scale,
        sums: Option<&Stage>,
    ) -> Result<Self> {
        let pieces = pieces(data, folds);
        let moments = each_piece(&pieces, |piece| {
            let scatter = sums.filter(|_| piece.term.even > 0.0);
            Moments::of_dense(&piece.rows, piece.weights.as_deref(), data.dim, scatter)
        })?;
        let reference = moments[..data.reference()].iter().flatten();
        let reference = Moments::total_by_column(data.dim, reference).finite()?;
        let scaling = Scaling::from_moments(scale, &reference);
        let unwatched = &Stage::default();
        let means = match data.parts[0].labels {
            Some(_) => each_piece(&pieces, |of| Mean::from_rows(of, &scaling, unwatched))?,
            None => each_piece(&moments, |of| Ok(Mean::from_moments(of, &scaling)))?,
        };
        let averaged = data.averaged().flat_map(|(p, _)| &moments[p]);
        let reach = Moments::total_by_column(data.dim, averaged).reach(&scaling);
        Ok(Self {
            data,
            scaling,
            folds,
            pieces,
            means,
            sums: sums.map(|_| moments),
            reach: Some(reach),
        })
    }

    /// The problem on everything but the fold that is `held_out`, as sums if those stand in for the rows.
    pub fn problem(&self, held_out: Option<usize>) -> Problem<'_> {
        let Some(sums) = &self.sums else {
            return self.problem_of_rows(held_out);
        };
        let total = |p: usize| Moments::total(self.data.dim, without(&sums[p], held_out));
        let merged = self.data.averaged().map(|(p, part)| (part.term, total(p)));
        Problem::from_sums(gram(merged, &self.scaling), self.label_mean(held_out))
    }

    /// v = Σ `odd`·μ over the groups.
    fn label_mean(&self, held_out: Option<usize>) -> Vec<f64> {
        let mut v = vec![0.0; self.data.dim + 1];
        for (part, means) in self.data.parts.iter().zip(&self.means) {
            let total: f64 = without(means, held_out).map(|mean| mean.weight).sum();
            for mean in without(means, held_out) {
                axpy(&mut v, part.term.odd * (mean.weight / total), &mean.mu);
            }
        }
        v
    }

    pub fn problem_of_rows(&self, held_out: Option<usize>) -> Problem<'_> {
        let v = self.label_mean(held_out);
        let most = self.data.problem_rows();
        let (mut rows, mut q) = (Vec::with_capacity(most), Vec::with_capacity(most));
        for (p, part) in self.data.averaged() {
            let weight: f64 = without(&self.means[p], held_out).map(|of| of.weight).sum();
            let is_kept = |&i: &usize| {
                self.folds
                    .is_none_or(|all| Some(all[p][i].into()) != held_out)
            };
            for i in (0..part.rows.len()).filter(is_kept) {
                rows.push(part.rows[i]);
                q.push(part.term.even * part.weight(i) / weight);
            }
        }
        let problem = Problem::from_rows(Features::scaled(rows, &self.scaling), q, v);
        (self.reach.iter()).for_each(|reach| problem.know_reach(reach));
        problem
    }
}

/// The squared loss's problem, from nothing but each group's moments (clause 5.6).
pub(super) fn problem_from_sums(
    groups: Vec<(Term, Moments)>,
    scaling: &Scaling,
) -> Problem<'static> {
    let mut v = vec![0.0; scaling.dim() + 1];
    for (term, sums) in &groups {
        axpy(&mut v, term.odd, &Mean::from_moments(sums, scaling).mu);
    }
    let averaged = groups.into_iter().filter(|(term, _)| term.even > 0.0);
    Problem::from_sums(gram(averaged, scaling), v)
}

/// G = Σ qᵢ·φᵢ·φᵢᵀ = Σ `even`·(Cov φ + μ·μᵀ) over the groups.
fn gram(groups: impl Iterator<Item = (Term, Moments)>, scaling: &Scaling) -> Matrix {
    let dim = scaling.dim();
    let factor = &scaling.factor;
    let mut gram = Matrix::zeros(dim + 1, dim + 1);
    for (term, sums) in groups {
        let Mean { weight, mu } = Mean::from_moments(&sums, scaling);
        (0..=dim).for_each(|j| axpy(&mut gram.row_mut(j)[j..], term.even * mu[j], &mu[j..]));
        for (j, scatter) in sums.scatter.chunks_exact(dim).enumerate() {
            let upper = gram.row_mut(j)[j..].iter_mut().zip(&scatter[j..]);
            for ((entry, scatter), other) in upper.zip(&factor[j..]) {
                *entry += term.even * (scatter / weight) * other * factor[j];
            }
        }
    }
    gram.mirror();
    gram
}

fn pieces<'a>(data: &'a Supervision<'a>, folds: Option<&Folds>) -> Vec<Cow<'a, [Part<'a>]>> {
    let split = |(p, part): (usize, &'a Part<'a>)| match folds {
        Some(folds) => part.split(FOLDS, |i| folds[p][i].into()).into(),
        None => std::slice::from_ref(part).into(),
    };
    data.parts.par_iter().enumerate().map(split).collect()
}

fn each_piece<T: Sync, U: Send>(
    groups: &[impl AsRef<[T]> + Sync],
    map: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<Vec<U>>> {
    let of_group = |pieces: &[T]| pieces.par_iter().map(&map).collect();
    groups.par_iter().map(|of| of_group(of.as_ref())).collect()
}

fn without<T>(pieces: &[T], held_out: Option<usize>) -> impl Iterator<Item = &T> {
    let kept = (0..pieces.len()).filter(move |&k| Some(k) != held_out);
    kept.map(|k| &pieces[k])
}

#[cfg(test)]
mod tests;
