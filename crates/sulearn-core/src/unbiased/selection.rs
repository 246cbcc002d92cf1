//! Choosing λ by the held-out risk (clauses 8.2 and 8.3).

use rayon::prelude::*;

use super::objective::Objective;
use crate::Result;
use crate::data::shuffle::FOLDS;
use crate::linalg::{Features, axpy, difference, dot, sum, vectorised};
use crate::loss::{ConvexLoss, ZeroOne};
use crate::monitor::Stage;
use crate::risk::Term;
use crate::solver::{Certified, Solver, Start, solve_path};
use crate::tuning::selection::LARGE_FOLD;
use crate::tuning::solver::FOLD_AIM;

/// Held-out risks closer than this differ by rounding, and count as a tie (clause 8.3).
const TIE: f64 = 1e-12;

/// The held-out risk at one λ, and weights to start the final fit from.
pub(super) struct Trial {
    pub risk: f64,
    pub start: Start,
}

/// The first trial, and so the largest λ, that has the least risk.
pub(super) fn choose(trials: &[Result<Trial>]) -> usize {
    let least = least_risk(trials);
    let is_least =
        |trial: &Result<Trial>| trial.as_ref().is_ok_and(|trial| trial.risk <= least + TIE);
    trials.iter().position(is_least).unwrap_or(0)
}

/// Whether one model's trials beat another's, by more than a tie.
pub(super) fn is_better(trials: &[Result<Trial>], other: &[Result<Trial>]) -> bool {
    least_risk(trials) < least_risk(other) - TIE
}

fn least_risk(trials: &[Result<Trial>]) -> f64 {
    let risks = trials.iter().flatten().map(|trial| trial.risk);
    risks.fold(f64::INFINITY, f64::min)
}

/// For each λ, the risk of the pooled out-of-fold scores, or the reason why a fold has none.
/// There are no trials if the objective has no folds.
pub(super) fn cross_validate<L: ConvexLoss>(
    loss: &L,
    solver: &impl Solver<L>,
    objective: &Objective<'_>,
    lambdas: &[f64],
    stage: &Stage,
) -> Result<Vec<Result<Trial>>> {
    if objective.folds.is_none() {
        return Ok(Vec::new());
    }
    let run_fold = |k: usize| {
        stage.poll()?;
        let mut problem = objective.problem(Some(k));
        problem.aim = FOLD_AIM;
        problem.stage = stage.clone();
        let path = solve_path(loss, solver, &problem, lambdas)?;
        let risks = held_out_risks(loss, objective, k, &path);
        Ok((path, risks))
    };
    // Steps on sparse rows go one at a time, and need little memory, so their folds always run side by side.
    let data = objective.data;
    let one_by_one = !objective.has_sums() && data.problem_rows() > LARGE_FOLD && data.is_dense();
    let folds = (0..FOLDS)
        .into_par_iter()
        .with_min_len(if one_by_one { FOLDS } else { 1 });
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
        let start = Start::new(weights, miss);
        Ok(Trial { risk, start })
    };
    Ok((0..lambdas.len()).map(pool).collect())
}

/// Fold k's share of the risk, for every λ in one pass.
fn held_out_risks(
    loss: &impl ConvexLoss,
    objective: &Objective<'_>,
    k: usize,
    path: &[Result<Certified>],
) -> Vec<f64> {
    let failed = vec![0.0; objective.data.dim + 1];
    let each: Vec<&[f64]> = path
        .iter()
        .map(|fitted| &fitted.as_ref().map_or(&failed, |fitted| &fitted.weights)[..])
        .collect();
    let mut risks = vec![0.0; path.len()];
    for (pieces, means) in objective.pieces.iter().zip(&objective.means) {
        let part = &pieces[k];
        let features = Features::scaled(part.rows.clone(), &objective.scaling);
        let sums = features.score_each(&each, |rows, scores| {
            if objective.data.labeled {
                // Labels allow the training loss, which is smoother than the 0-1 loss.
                for (f, i) in scores.iter_mut().zip(rows.clone()) {
                    let odd = part.term.odd * part.label(i);
                    *f = Term { odd, ..part.term }.value(loss, *f);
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
