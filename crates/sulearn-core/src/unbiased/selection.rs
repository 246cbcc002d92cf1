//! Choosing λ by the held-out risk (clauses 8.1 to 8.3).

use rayon::prelude::*;

use super::Unbiased;
use super::objective::Objective;
use super::supervision::{Part, Supervision};
use crate::data::UNLABELED;
use crate::data::shuffle::{self, FOLDS};
use crate::linalg::{Features, axpy, difference, dot, sum, vectorised};
use crate::loss::{ConvexLoss, ZeroOne};
use crate::monitor::Stage;
use crate::risk::Term;
use crate::solver::{Solver, Start, solve_path};
use crate::tuning::selection::LARGE_FOLD;
use crate::tuning::solver::FOLD_AIM;
use crate::{Error, Result};

/// Held-out risks closer than this differ by rounding, and count as a tie (clause 8.3).
const TIE: f64 = 1e-12;

/// The fold of each row of each group.
pub(super) type Folds = Vec<Vec<u8>>;

impl Supervision<'_> {
    /// Every fold needs some of the data, and every training set some of each group.
    pub(super) fn folds(&self, seed: u64) -> Result<Folds> {
        let pairs = self.parts.iter().filter(|part| part.unit == 2);
        let most_pairs = pairs.max_by_key(|part| part.rows.len());
        for part in self.parts.iter().rev() {
            let (what, found) = (part.what, part.rows.len() / part.unit);
            let is_main = what == UNLABELED || most_pairs.is_some_and(|most| most.what == what);
            let needed = if is_main { FOLDS } else { 2 };
            if found < needed {
                return Err(Error::TooFew {
                    what,
                    found,
                    needed,
                });
            }
        }
        let deal = |part: &Part<'_>| shuffle::folds(&part.rows, part.unit, seed);
        Ok(self.parts.par_iter().map(deal).collect())
    }
}

/// The held-out risk at one λ and weights to start the final fit from, or the reason why a fold has none.
pub(super) type Trial = Result<(f64, Start)>;

/// The first trial, and so the largest λ, that has the least risk.
pub(super) fn choose(trials: &[Trial]) -> usize {
    let least = least_risk(trials);
    let is_least = |trial: &Trial| trial.as_ref().is_ok_and(|(risk, _)| *risk <= least + TIE);
    trials.iter().position(is_least).unwrap_or(0)
}

/// Whether one model's trials beat another's, by more than a tie.
pub(super) fn is_better(trials: &[Trial], other: &[Trial]) -> bool {
    least_risk(trials) < least_risk(other) - TIE
}

fn least_risk(trials: &[Trial]) -> f64 {
    (trials.iter().flatten()).fold(f64::INFINITY, |least, (risk, _)| least.min(*risk))
}

impl<L: ConvexLoss, S: Solver<L>, M: Sync> Unbiased<L, S, M> {
    /// For each λ, the risk of the pooled out-of-fold scores. There are no trials if the objective has no folds.
    pub(super) fn trials(&self, objective: &Objective, stage: &Stage) -> Result<Vec<Trial>> {
        if objective.folds.is_none() {
            return Ok(Vec::new());
        }
        let run_fold = |k: usize| {
            stage.poll()?;
            let mut problem = objective.problem(Some(k));
            problem.aim = FOLD_AIM;
            problem.stage = stage.clone();
            let path = solve_path(&self.loss, &self.solver, &problem, &self.lambdas)?;
            let failed = vec![0.0; problem.dim()];
            let found = path.iter().map(Result::as_ref);
            let each = Vec::from_iter(found.map(|of| &of.map_or(&failed, |of| &of.weights)[..]));
            let risks = self.held_out_risks(objective, k, &each);
            Ok((path, risks))
        };
        // Steps on sparse rows go one at a time, and need little memory, so their folds always run side by side.
        let data = objective.data;
        let one_by_one =
            objective.sums.is_none() && data.problem_rows() > LARGE_FOLD && data.is_dense();
        let in_turn = if one_by_one { FOLDS } else { 1 };
        let folds = (0..FOLDS).into_par_iter().with_min_len(in_turn);
        let runs: Vec<_> = folds.map(run_fold).collect::<Result<_>>()?;
        let pool = |l: usize| {
            let mut risk = 0.0;
            let mut weights = vec![0.0; data.dim + 1];
            let mut last = &[][..];
            for (path, risks) in &runs {
                last = &path[l].as_ref().map_err(Clone::clone)?.weights;
                risk += risks[l];
                axpy(&mut weights, 1.0 / FOLDS as f64, last);
            }
            let miss = difference(last, &weights);
            Ok((risk, Start::new(weights, miss)))
        };
        Ok((0..self.lambdas.len()).map(pool).collect())
    }

    /// Fold k's share of the risk at `each` of these weights, in one pass.
    fn held_out_risks(&self, objective: &Objective, k: usize, each: &[&[f64]]) -> Vec<f64> {
        let mut risks = vec![0.0; each.len()];
        for (pieces, means) in objective.pieces.iter().zip(&objective.means) {
            let part = &pieces[k];
            let features = Features::scaled(part.rows.clone(), &objective.scaling);
            let sums = features.score_each(each, |rows, scores| {
                if objective.data.is_labeled() {
                    // Labels allow the training loss, which is smoother than the 0-1 loss.
                    for (f, i) in scores.iter_mut().zip(rows.clone()) {
                        let odd = part.term.odd * part.label(i);
                        *f = Term { odd, ..part.term }.value(&self.loss, *f);
                    }
                } else {
                    replace_by_errors(part.term, scores);
                }
                match &part.weights {
                    Some(weights) => dot(&weights[rows], scores),
                    None => sum(scores),
                }
            });
            let total: f64 = means.iter().map(|mean| mean.weight).sum();
            axpy(&mut risks, 1.0 / total, &sums);
        }
        risks
    }
}

/// With pairs the training loss's risk has no lower bound, so the 0-1 loss is used.
fn replace_by_errors(term: Term, scores: &mut [f64]) {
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
