//! Minimises (λ/2)‖w‖² − v·w/2 + Σ cᵢ·tᵢ subject to sᵢₖ = tᵢ − αₖ·zᵢ − βₖ ≥ 0, where zᵢ = w·φᵢ.
//!
//! The multipliers yᵢₖ ≥ 0 sum to 1 in each row, and give its slope aᵢ = Σₖ yᵢₖ·αₖ. The central path has
//! sᵢₖ·yᵢₖ = μ and λw − v/2 + Σ cᵢ·aᵢ·φᵢ = 0. In a Newton step that changes each sᵢₖ·yᵢₖ by rᵢₖ, a row's
//! own unknowns can be eliminated. With Dₖ = yₖ/sₖ, and ᾱ the D-weighted mean of the αₖ:
//!
//! ```text
//! Δa = h + W·Δz      h = Σₖ (αₖ − ᾱ)·rₖ/sₖ      W = Σₖ Dₖ·(αₖ − ᾱ)²
//! (λI + Σ cᵢ·Wᵢ·φᵢ·φᵢᵀ)·Δw = −(λw − v/2 + Σ cᵢ·(aᵢ + hᵢ)·φᵢ)
//! ```
//!
//! So an iteration costs one weighted Gram matrix and one d × d factorisation, which Mehrotra's
//! predictor and corrector share. Once w is roughly known, only the rows near a kink take part: see
//! [`screen`](super::screen).

use rayon::prelude::*;

use super::screen::solve_screened;
use super::{Problem, Solution, Solver, Start, TOLERANCE};
use crate::linalg::{Ridge, Tally, axpy, squared_norm};
use crate::loss::{Piece, PiecewiseLinear};
use crate::{Error, Result};

const MAX_ITERATIONS: usize = 200;
/// Iterations allowed to a start at a small μ, which is quick only if the optimum is near.
const QUICK_ITERATIONS: usize = 50;
/// μ at a warm start, for scores of size 1.
const WARM_MU: f64 = 0.02;
/// The same, as a share of how far off the scores may be, where that is less.
const BAND_MU: f64 = 0.05;
/// With this many rows for each weight, scores are seldom much above 1, and so neither need μ be.
const TALL: usize = 200;
const TALL_MU: f64 = 0.3;
/// The relative gap at which the scores are good enough to screen rows by.
const ROUGH: f64 = 1e-2;
/// The share of the way to the boundary that a step may go.
const STEP: f64 = 0.995;
/// Iterations without a better gap, after which rounding has taken over.
const PATIENCE: usize = 10;

/// A primal-dual interior-point method that uses the problem's structure, for piecewise-linear losses.
#[derive(Debug, Clone, Copy, Default)]
pub struct InteriorPoint;

impl<L: PiecewiseLinear> Solver<L> for InteriorPoint {
    fn name(&self) -> &str {
        "interior-point"
    }

    fn solve(&self, loss: &L, problem: &Problem<'_>) -> Result<Solution> {
        // A row's pieces are held inline, so that the loops over them unroll.
        let pieces = loss.pieces();
        match pieces.len() {
            1..=3 => solve::<3>(pieces, problem),
            4..=8 => solve::<8>(pieces, problem),
            9..=64 => solve::<64>(pieces, problem),
            0 => Err(Error::Empty {
                what: "pieces in the loss",
            }),
            size => Err(Error::TooLarge {
                what: "pieces in the loss",
                size,
                limit: 64,
            }),
        }
    }
}

fn solve<const K: usize>(pieces: &[Piece], problem: &Problem<'_>) -> Result<Solution> {
    // Repeating a piece does not change the maximum.
    let pieces: [Piece; K] = std::array::from_fn(|k| pieces[k % pieces.len()]);
    let zero = vec![0.0; problem.dim()];
    let quick_start = match &problem.start {
        Some(start) => match screened(pieces, problem, start)? {
            Some(solution) => return Ok(solution),
            None => Some((&start.weights, WARM_MU)),
        },
        None => (problem.rows() > TALL * problem.dim()).then_some((&zero, TALL_MU)),
    };
    if let Some((w, mu)) = quick_start {
        let (solution, done) =
            Path::new(pieces, problem, w, |size| mu * size).solve(QUICK_ITERATIONS)?;
        if done {
            return Ok(solution);
        }
    }
    // J can fall as far as −‖v‖²/(8λ), and μ comes down far faster than it goes up.
    let mu = (squared_norm(&problem.label_mean) / (8.0 * problem.lambda)).max(1.0);
    Ok(Path::new(pieces, problem, &zero, |_| mu)
        .solve(MAX_ITERATIONS)?
        .0)
}

/// The solution, if the rows that `start` puts near a kink are few, and enough.
fn screened<const K: usize>(
    pieces: [Piece; K],
    problem: &Problem<'_>,
    start: &Start,
) -> Result<Option<Solution>> {
    solve_screened(&pieces, problem, start, |part, w, band| {
        let mu = |size: f64| (BAND_MU * band).min(WARM_MU * size);
        let (solution, done) = Path::new(pieces, part, w, mu).follow(QUICK_ITERATIONS)?;
        Ok(done.then_some(solution))
    })
}

/// One row's unknowns, the step that is planned for them, and what their elimination needs.
#[derive(Clone, Copy)]
struct Row<const K: usize> {
    s: [f64; K],
    y: [f64; K],
    ds: [f64; K],
    dy: [f64; K],
    inverse_s: [f64; K],
    /// 1/Σₖ Dₖ.
    inverse_total: f64,
}

impl<const K: usize> Row<K> {
    /// The point of the central path where the pieces have these `values`: t solves Σₖ μ/sₖ = 1, by Newton's method.
    fn centred(values: [f64; K], mu: f64) -> Self {
        let top = values.into_iter().fold(f64::MIN, f64::max);
        let mut margin = mu;
        for _ in 0..2 {
            let inverse = values.map(|value| 1.0 / (top - value + margin));
            let total = sum::<K>(|k| inverse[k]);
            margin += (mu * total - 1.0) * total / sum::<K>(|k| inverse[k] * inverse[k]);
        }
        let s = values.map(|value| top - value + margin);
        let total = sum::<K>(|k| 1.0 / s[k]);
        let zero = [0.0; K];
        Self {
            s,
            y: s.map(|s| 1.0 / (s * total)),
            ds: zero,
            dy: zero,
            inverse_s: zero,
            inverse_total: 0.0,
        }
    }

    /// Dₖ.
    #[inline(always)]
    fn d(&self, k: usize) -> f64 {
        self.y[k] * self.inverse_s[k]
    }

    /// ᾱ − αₖ, summed so that the largest D cancels exactly.
    #[inline(always)]
    fn deviation(&self, alpha: &[f64; K], k: usize) -> f64 {
        self.inverse_total * sum::<K>(|j| self.d(j) * (alpha[j] - alpha[k]))
    }

    /// rₖ/sₖ, where rₖ takes sₖ·yₖ to `target`, less the second-order term of the planned step.
    #[inline(always)]
    fn shortfall(&self, target: f64, k: usize) -> f64 {
        (target - self.ds[k] * self.dy[k]) * self.inverse_s[k] - self.y[k]
    }
}

#[inline(always)]
fn sum<const K: usize>(term: impl Fn(usize) -> f64) -> f64 {
    (1..K).fold(term(0), |sum, k| sum + term(k))
}

/// What a planned step would do.
#[derive(Default)]
struct Outlook {
    /// The fastest relative fall of any s or y, which reaches 0 after a step of its inverse.
    fall: f64,
    /// Σ cᵢ·Σₖ Δsₖ·Δyₖ.
    second_order: f64,
}

impl Tally for Outlook {
    fn merge(self, other: Self) -> Self {
        Self {
            fall: self.fall.max(other.fall),
            second_order: self.second_order + other.second_order,
        }
    }
}

struct Path<'p, const K: usize> {
    problem: &'p Problem<'p>,
    pieces: [Piece; K],
    alpha: [f64; K],
    w: Vec<f64>,
    rows: Vec<Row<K>>,
}

impl<'p, const K: usize> Path<'p, K> {
    /// Starts at `w`, centred at a μ that may depend on the size of the scores.
    fn new(
        pieces: [Piece; K],
        problem: &'p Problem<'p>,
        w: &[f64],
        mu: impl Fn(f64) -> f64,
    ) -> Self {
        let z = problem.scores(w);
        let mu = mu(problem.sum_rows(|i| z[i].abs()).max(1.0));
        let rows = z
            .into_par_iter()
            .with_min_len(4096)
            .map(|z| Row::centred(pieces.map(|piece| piece.at(z)), mu))
            .collect();
        Self {
            problem,
            pieces,
            alpha: pieces.map(|piece| piece.slope),
            w: w.to_vec(),
            rows,
        }
    }

    /// Most iterations go to telling which rows lie on a kink. So this follows the path only until most rows plainly
    /// do not, and then screens them out if it can.
    fn solve(mut self, iterations: usize) -> Result<(Solution, bool)> {
        let (mut length, mut last_step) = (0.0, None);
        for done in 0..iterations {
            self.problem.poll()?;
            let ([products, size], predictor) = self.advance(length);
            if products <= ROUGH * size
                && let Some(miss) = last_step
            {
                let start = Start {
                    weights: self.w.clone(),
                    miss,
                };
                return match screened(self.pieces, self.problem, &start)? {
                    Some(solution) => Ok((solution, true)),
                    None => self.follow(iterations - done),
                };
            }
            let Some((dw, taken)) = self.step(products, predictor) else {
                break;
            };
            (last_step, length) = (Some(dw), taken);
        }
        Ok((self.solution(), false))
    }

    /// The best iterate, and whether its gap is within the aim.
    fn follow(mut self, iterations: usize) -> Result<(Solution, bool)> {
        let problem = self.problem;
        let (mut best, mut length, mut stalled) = (None::<(f64, Solution)>, 0.0, 0);

        for _ in 0..iterations {
            problem.poll()?;
            let ([products, size], predictor) = self.advance(length);

            if products <= TOLERANCE * size {
                let solution = self.solution();
                let residual =
                    problem.gradient(&self.w, solution.slopes.as_deref().unwrap_or_default());
                let gap = (products + squared_norm(&residual) / (2.0 * problem.lambda)) / size;
                stalled += 1;
                if best.as_ref().is_none_or(|best| gap < best.0) {
                    (best, stalled) = (Some((gap, solution)), 0);
                }
                if gap <= problem.aim || stalled > PATIENCE {
                    break;
                }
            }

            let Some((_, taken)) = self.step(products, predictor) else {
                break;
            };
            length = taken;
        }

        Ok(best.map_or_else(
            || (self.solution(), false),
            |(gap, solution)| (solution, gap <= problem.aim),
        ))
    }

    /// Plans Mehrotra's step, and takes it in w. Returns Δw and the share of it that was taken.
    fn step(&mut self, products: f64, predictor: Vec<f64>) -> Option<(Vec<f64>, f64)> {
        let factor = self.factor().filter(|_| products.is_finite())?;
        let (_, affine) = self.plan(&factor, predictor, 0.0);
        let reach = 1.0 / affine.fall.max(1.0);
        let left = 1.0 - reach + reach * reach * affine.second_order / products;
        let target = left.clamp(0.0, 1.0).powi(3) * products / K as f64;

        let (dw, outlook) = self.plan(&factor, self.right_side(target), target);
        let length = (STEP / outlook.fall).min(1.0);
        axpy(&mut self.w, length, &dw);
        Some((dw, length))
    }

    /// Takes the planned step in each row. Returns Σ c·s·y and max(1, |J|), and the predictor's right side, in which a + h = ᾱ.
    fn advance(&mut self, length: f64) -> ([f64; 2], Vec<f64>) {
        let Self {
            problem,
            pieces,
            alpha,
            ..
        } = self;
        let (sums, predictor) =
            problem
                .features
                .pass(None, &mut self.rows, |i, _, row, sums: &mut [f64; 2]| {
                    for k in 0..K {
                        row.s[k] += length * std::mem::take(&mut row.ds[k]);
                        row.y[k] += length * std::mem::take(&mut row.dy[k]);
                    }

                    row.inverse_s = row.s.map(|s| 1.0 / s);
                    row.inverse_total = 1.0 / sum::<K>(|k| row.d(k));
                    let c = problem.row_weights[i];
                    sums[0] += c * sum::<K>(|k| row.s[k] * row.y[k]);
                    sums[1] += c * sum::<K>(|k| row.y[k] * pieces[k].intercept);
                    c * row.inverse_total * sum::<K>(|k| row.d(k) * alpha[k])
                });
        // The dual objective, once w is stationary.
        let dual = sums[1] - problem.lambda * squared_norm(&self.w) / 2.0;
        (
            [sums[0], dual.abs().max(1.0)],
            problem.plus_penalty_gradient(predictor, &self.w),
        )
    }

    fn factor(&self) -> Option<Ridge> {
        let gram = self.problem.features.gram(|i| {
            let row = &self.rows[i];
            self.problem.row_weights[i]
                * sum::<K>(|k| row.d(k) * row.deviation(&self.alpha, k).powi(2))
        });
        Ridge::new(gram, self.problem.lambda)
    }

    /// λw − v/2 + Σ cᵢ·(aᵢ + hᵢ)·φᵢ.
    fn right_side(&self, target: f64) -> Vec<f64> {
        let total = self.problem.features.combine(|i| {
            let (row, alpha) = (&self.rows[i], &self.alpha);
            let slope = sum::<K>(|k| {
                row.y[k] * alpha[k] - row.deviation(alpha, k) * row.shortfall(target, k)
            });
            self.problem.row_weights[i] * slope
        });
        self.problem.plus_penalty_gradient(total, &self.w)
    }

    /// Solves for Δw, and recovers each row's Δs and Δy.
    fn plan(&mut self, factor: &Ridge, right_side: Vec<f64>, target: f64) -> (Vec<f64>, Outlook) {
        let Self { problem, alpha, .. } = self;
        let dw = factor.solve(right_side.into_iter().map(|g| -g).collect());
        let (outlook, _) = problem.features.pass(
            Some(&dw),
            &mut self.rows,
            |i, dz, row, outlook: &mut Outlook| {
                let shortfall: [f64; K] = std::array::from_fn(|k| row.shortfall(target, k));
                let common = row.inverse_total * sum::<K>(|k| shortfall[k]);
                for (k, shortfall) in shortfall.into_iter().enumerate() {
                    row.ds[k] = common + dz * row.deviation(alpha, k);
                    row.dy[k] = shortfall - row.d(k) * row.ds[k];
                    for (value, change) in [(row.s[k], row.ds[k]), (row.y[k], row.dy[k])] {
                        if outlook.fall * value < -change {
                            outlook.fall = -change / value;
                        }
                    }
                }
                outlook.second_order +=
                    problem.row_weights[i] * sum::<K>(|k| row.ds[k] * row.dy[k]);
                0.0
            },
        );
        (dw, outlook)
    }

    fn solution(&self) -> Solution {
        let slopes = self
            .rows
            .iter()
            .map(|row| super::qp::mean_slope(&self.pieces, &row.y))
            .collect();
        Solution::new(self.w.clone()).with_slopes(slopes)
    }
}
