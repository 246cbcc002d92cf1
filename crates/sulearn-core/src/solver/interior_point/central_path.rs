//! Following the central path by Mehrotra's predictor and corrector. The symbols are those of the parent module.

use rayon::prelude::*;

use super::unknowns::{Unknowns, sum};
use crate::Result;
use crate::linalg::{Ridge, Tally, axpy, squared_norm};
use crate::loss::Piece;
use crate::solver::qp::mean_slope;
use crate::solver::{Problem, Solution, Start, TOLERANCE};
use crate::tuning::interior_point::{PATIENCE, ROUGH, STEP};

/// A quicker way from a rough start to the solution, which may give up.
type Shortcut<'a> = &'a dyn Fn(&Start) -> Result<Option<Solution>>;

/// What a planned step would do.
#[derive(Default)]
struct Outlook {
    /// The fastest relative fall of any s or y, which reaches 0 after a step of its inverse.
    fall: f64,
    /// Σ qᵢ·Σₖ Δsₖ·Δyₖ.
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

pub(super) struct CentralPath<'p, const K: usize> {
    problem: &'p Problem<'p>,
    pieces: [Piece; K],
    alpha: [f64; K],
    w: Vec<f64>,
    rows: Vec<Unknowns<K>>,
}

impl<'p, const K: usize> CentralPath<'p, K> {
    /// Starts at `w`, centred at a μ that may depend on the size of the scores.
    pub fn new(
        pieces: [Piece; K],
        problem: &'p Problem<'p>,
        w: &[f64],
        mu: impl Fn(f64) -> f64,
    ) -> Self {
        let z = problem.scores(w);
        let mu = mu(problem.sum_rows(|i| z[i].abs()).max(1.0));
        let centred = |z| Unknowns::centred(pieces.map(|piece| piece.at(z)), mu);
        Self {
            problem,
            pieces,
            alpha: pieces.map(|piece| piece.slope),
            w: w.to_vec(),
            rows: z.into_par_iter().with_min_len(4096).map(centred).collect(),
        }
    }

    /// The best iterate, and whether its gap is within the aim. Most iterations go to telling which rows lie on a
    /// kink, so `screen` is tried once, as soon as most rows plainly do not.
    pub fn follow(
        mut self,
        steps: usize,
        mut screen: Option<Shortcut>,
    ) -> Result<(Solution, bool)> {
        let problem = self.problem;
        let mut best = None::<(f64, Solution)>;
        let mut stalled = 0;
        // The last Δw, and the share of it that was taken.
        let (mut dw, mut length) = (Vec::new(), 0.0);
        for _ in 0..steps {
            problem.poll()?;
            let ([products, size], predictor) = self.advance(length);
            if let Some(screen) = screen.take_if(|_| products <= ROUGH * size && !dw.is_empty())
                && let Some(solution) = screen(&Start::new(self.w.clone(), dw))?
            {
                return Ok((solution, true));
            }
            if products <= TOLERANCE * size && screen.is_none() {
                let slopes = self.slopes();
                let gap = (products + problem.gap_of(&problem.gradient(&self.w, &slopes))) / size;
                stalled += 1;
                if best.as_ref().is_none_or(|best| gap < best.0) {
                    best = Some((gap, Solution::new(self.w.clone()).with_slopes(slopes)));
                    stalled = 0;
                }
                if gap <= problem.aim || stalled > PATIENCE {
                    break;
                }
            }

            let Some(factor) = self.factor()?.filter(|_| products.is_finite()) else {
                break;
            };
            let (_, affine) = self.plan(&factor, predictor, 0.0);
            let reach = 1.0 / affine.fall.max(1.0);
            let left = 1.0 - reach + reach * reach * affine.second_order / products;
            let target = left.clamp(0.0, 1.0).powi(3) * products / K as f64;
            let (corrected, outlook) = self.plan(&factor, self.right_side(target), target);
            (dw, length) = (corrected, (STEP / outlook.fall).min(1.0));
            axpy(&mut self.w, length, &dw);
        }
        let last = || Solution::new(self.w.clone()).with_slopes(self.slopes());
        let (gap, solution) = best.unwrap_or_else(|| (f64::INFINITY, last()));
        Ok((solution, gap <= problem.aim))
    }

    /// Takes the planned step in each row. Returns Σ q·s·y and max(1, |J|), and the predictor's right side, in which a + h = ᾱ.
    fn advance(&mut self, length: f64) -> ([f64; 2], Vec<f64>) {
        let (problem, pieces, alpha) = (self.problem, &self.pieces, &self.alpha);
        let update = |i: usize, _, row: &mut Unknowns<K>, sums: &mut [f64; 2]| {
            for k in 0..K {
                row.s[k] += length * std::mem::take(&mut row.ds[k]);
                row.y[k] += length * std::mem::take(&mut row.dy[k]);
            }
            row.inverse_s = row.s.map(|s| 1.0 / s);
            row.inverse_total = 1.0 / sum::<K>(|k| row.d(k));
            let q = problem.q[i];
            sums[0] += q * sum::<K>(|k| row.s[k] * row.y[k]);
            sums[1] += q * sum::<K>(|k| row.y[k] * pieces[k].intercept);
            q * row.inverse_total * sum::<K>(|k| row.d(k) * alpha[k])
        };
        let (sums, predictor) = problem.features.pass(None, &mut self.rows, update);
        // The dual objective, once w is stationary.
        let dual = sums[1] - problem.lambda * squared_norm(&self.w) / 2.0;
        let predictor = problem.plus_penalty_gradient(predictor, &self.w);
        ([sums[0], dual.abs().max(1.0)], predictor)
    }

    fn factor(&self) -> Result<Option<Ridge>> {
        self.problem.factorise(|i| {
            let row = &self.rows[i];
            self.problem.q[i] * sum::<K>(|k| row.d(k) * row.deviation(&self.alpha, k).powi(2))
        })
    }

    /// λw − v/2 + Σ qᵢ·(aᵢ + hᵢ)·φᵢ.
    fn right_side(&self, target: f64) -> Vec<f64> {
        let total = self.problem.features.combine(|i| {
            let (row, alpha) = (&self.rows[i], &self.alpha);
            let slope = sum::<K>(|k| {
                row.y[k] * alpha[k] - row.deviation(alpha, k) * row.shortfall(target, k)
            });
            self.problem.q[i] * slope
        });
        self.problem.plus_penalty_gradient(total, &self.w)
    }

    /// Solves for Δw, and recovers each row's Δs and Δy.
    fn plan(&mut self, factor: &Ridge, right_side: Vec<f64>, target: f64) -> (Vec<f64>, Outlook) {
        let Self { problem, alpha, .. } = self;
        let dw = factor.solve(right_side.into_iter().map(|g| -g).collect());
        let recover = |i: usize, dz: f64, row: &mut Unknowns<K>, outlook: &mut Outlook| {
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
            outlook.second_order += problem.q[i] * sum::<K>(|k| row.ds[k] * row.dy[k]);
            0.0
        };
        let (outlook, _) = problem.features.pass(Some(&dw), &mut self.rows, recover);
        (dw, outlook)
    }

    /// The aᵢ.
    fn slopes(&self) -> Vec<f64> {
        Vec::from_iter(self.rows.iter().map(|row| mean_slope(&self.pieces, &row.y)))
    }
}
