//! Training a model that is linear in the columns it is given: cross-validation, and the final fit.

use rayon::prelude::*;

use super::supervision::{Part, Supervision, problem, quadratic};
use crate::data::shuffle::FOLDS;
use crate::linalg::{Features, Moments, axpy, difference, dot, sum, vectorised};
use crate::loss::{ConvexLoss, ZeroOne};
use crate::model::Scaling;
use crate::monitor::Stage;
use crate::risk::Term;
use crate::solver::linear_system::Private;
use crate::solver::{Certified, FOLD_AIM, Solver, Start, solve_path};
use crate::{Result, Scale};

/// The fold of each row of each part.
pub(super) type Folds = Vec<Vec<u8>>;

/// The held-out risk at one λ, and weights to start the final fit from.
pub(super) struct Trial {
    pub risk: f64,
    pub start: Start,
}

pub(super) struct Trainer<'a, L, S: ?Sized> {
    loss: &'a L,
    solver: &'a S,
    data: &'a Supervision<'a>,
    from_sums: bool,
    /// For each part, what each fold holds of it.
    held_out: Vec<[Part<'a>; FOLDS]>,
    /// For each fold, the moments of what it holds of each part. One pass makes them all.
    moments: Vec<Vec<Moments>>,
    pub scaling: Scaling,
}

impl<'a, L: ConvexLoss, S: Solver<L> + ?Sized> Trainer<'a, L, S> {
    pub fn new(
        loss: &'a L,
        solver: &'a S,
        data: &'a Supervision<'a>,
        scale: Scale,
        folds: Option<&Folds>,
    ) -> Result<Self> {
        // Wide data are better solved in the rows' span than through a d × d matrix.
        let scale = scale.resolve(&data.parts[0].rows, data.dim);
        let from_sums = solver.needs_only_sums(Private)
            && scale != Scale::TfIdf
            && 2 * data.dim <= 3 * data.problem_rows();
        let summarise = |part: &Part<'_>| part.moments(data.dim, from_sums);
        let folds = folds.map_or(&[][..], Vec::as_slice);
        let held_out: Vec<_> = data
            .parts
            .par_iter()
            .zip(folds)
            .map(|(part, fold)| part.split(fold))
            .collect();
        let moments: Vec<Vec<Moments>> = if held_out.is_empty() {
            vec![data.parts.iter().map(summarise).collect::<Result<_>>()?]
        } else {
            let fold = |k: usize| held_out.iter().map(|part| summarise(&part[k])).collect();
            (0..FOLDS)
                .into_par_iter()
                .map(fold)
                .collect::<Result<_>>()?
        };
        let reference = Moments::total(
            data.dim,
            moments.iter().flat_map(|fold| &fold[..data.reference]),
        )
        .finite()?;
        Ok(Self {
            loss,
            solver,
            data,
            from_sums,
            held_out,
            moments,
            scaling: match scale {
                Scale::TfIdf => data.scaling(scale)?,
                _ => Scaling::from_moments(scale, &reference),
            },
        })
    }

    /// For each λ, the risk of the pooled out-of-fold scores, or the reason why a fold has none.
    pub fn cross_validate(
        &self,
        folds: &Folds,
        lambdas: &[f64],
        stage: &Stage,
    ) -> Result<Vec<Result<Trial>>> {
        let run_fold = |k: usize| {
            let path = self.path(Some((folds, k)), lambdas, None, stage)?;
            let risks = self.held_out_risks(k, &path);
            Ok((path, risks))
        };
        // Large folds fill the cores one at a time, and only one's working memory is then held.
        let at_once = if self.from_sums || self.data.problem_rows() <= 100_000 {
            1
        } else {
            FOLDS
        };
        let runs: Vec<_> = (0..FOLDS)
            .into_par_iter()
            .with_min_len(at_once)
            .map(run_fold)
            .collect::<Result<_>>()?;
        let pool = |l: usize| {
            let (mut risk, mut weights, mut last) = (0.0, vec![0.0; self.data.dim + 1], &[][..]);
            for (path, risks) in &runs {
                last = &path[l].as_ref().map_err(Clone::clone)?.weights;
                risk += risks[l];
                axpy(&mut weights, 1.0 / FOLDS as f64, last);
            }
            let miss = difference(last, &weights);
            Ok(Trial {
                risk,
                start: Start { weights, miss },
            })
        };
        Ok((0..lambdas.len()).map(pool).collect())
    }

    pub fn fit(&self, lambda: f64, start: Option<Start>, stage: &Stage) -> Result<Certified> {
        self.path(None, &[lambda], start, stage)?.swap_remove(0)
    }

    /// Fits at each λ, on everything but the fold that is `held_out`.
    fn path(
        &self,
        held_out: Option<(&Folds, usize)>,
        lambdas: &[f64],
        start: Option<Start>,
        stage: &Stage,
    ) -> Result<Vec<Result<Certified>>> {
        let kept = |k: &usize| held_out.is_none_or(|(_, out)| out != *k);
        let total = |p| {
            Moments::total(
                self.data.dim,
                (0..self.moments.len())
                    .filter(kept)
                    .map(|k| &self.moments[k][p]),
            )
        };
        let moments: Vec<Moments> = (0..self.data.parts.len()).map(total).collect();
        if self.from_sums {
            let system = quadratic(&self.data.terms(), &moments, &self.scaling);
            return system
                .solve_each(lambdas)
                .map(|answer| stage.advance().map(|()| answer))
                .collect();
        }
        let mut problem = match held_out {
            Some((folds, _)) => problem(
                &select(self.data, folds, |k| kept(&k)),
                &moments,
                &self.scaling,
                stage,
            ),
            None => problem(&self.data.parts, &moments, &self.scaling, stage),
        };
        problem.start = start;
        if held_out.is_some() {
            problem.aim = FOLD_AIM;
        }
        solve_path(self.loss, self.solver, &problem, lambdas)
    }

    /// One fold's share of the risk, for every λ in one pass.
    fn held_out_risks(&self, k: usize, path: &[Result<Certified>]) -> Vec<f64> {
        let failed = vec![0.0; self.data.dim + 1];
        let each: Vec<&[f64]> = path
            .iter()
            .map(|fitted| &fitted.as_ref().map_or(&failed, |fitted| &fitted.weights)[..])
            .collect();
        let mut risks = vec![0.0; path.len()];
        for (p, folds) in self.held_out.iter().enumerate() {
            let part = &folds[k];
            let features = Features::scaled(part.rows.clone(), &self.scaling);
            let sums = features.score_each(&each, |rows, scores| {
                self.replace_by_losses(part.term, scores);
                match &part.weights {
                    Some(c) => dot(&c[rows], scores),
                    None => sum(scores),
                }
            });
            let total: f64 = self.moments.iter().map(|fold| fold[p].weight).sum();
            axpy(&mut risks, 1.0 / total, &sums);
        }
        risks
    }

    /// Labels allow the training loss, which is smoother. With pairs its risk has no lower bound, so the 0-1 loss is used.
    fn replace_by_losses(&self, term: Term, scores: &mut [f64]) {
        if self.data.labeled {
            scores
                .iter_mut()
                .for_each(|f| *f = term.value(self.loss, *f));
        } else {
            // Only the sign matters, and a choice among three constants is vectorised.
            let [below, at, above] = [-1.0, 0.0, 1.0].map(|f| term.value(&ZeroOne, f));
            vectorised(
                #[inline(always)]
                || {
                    for f in scores {
                        let rest = if *f < 0.0 { below } else { at };
                        *f = if *f > 0.0 { above } else { rest };
                    }
                },
            );
        }
    }
}

fn select<'a>(
    data: &Supervision<'a>,
    folds: &Folds,
    keep: impl Fn(usize) -> bool,
) -> Vec<Part<'a>> {
    data.parts
        .iter()
        .zip(folds)
        .map(|(part, fold)| part.filter(|i| keep(fold[i].into())))
        .collect()
}
