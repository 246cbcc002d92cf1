//! Wide problems. The optimum is w = (v/2 − Σ cᵢ·aᵢ·φᵢ)/λ, so it lies in the span of the rows and v.
//! With [Φᵀ v] = Q·R and w = Q·u, the same problem has n + 1 weights, and R's columns for its rows.

use super::{Problem, Start};
use crate::linalg::{Features, Matrix};

pub(super) struct Span {
    q: Matrix,
    r: Matrix,
}

impl Span {
    /// The span, where it is small enough to repay the factorisation.
    pub fn of(problem: &Problem<'_>) -> Option<Self> {
        let columns = problem.rows() + 1;
        (2 * problem.dim() > 3 * columns).then(|| {
            let mut values = Vec::with_capacity(problem.dim() * columns);
            problem.for_each_row(|_, phi| values.extend_from_slice(phi));
            values.extend_from_slice(problem.label_mean());
            let (r, q) = Matrix::new(columns, problem.dim(), values).thin_lq();
            Self { q, r }
        })
    }

    pub fn reduce<'a>(&'a self, problem: &Problem<'a>) -> Problem<'a> {
        let dim = self.r.rows();
        let (rows, label_mean) = self.r.values().split_at(problem.rows() * dim);
        let project = |w: &[f64]| self.q.times(w);
        Problem {
            features: Features::plain(rows, dim),
            label_mean: label_mean.to_vec(),
            start: problem.start.as_ref().map(|start| Start {
                weights: project(&start.weights),
                miss: project(&start.miss),
            }),
            ..problem.clone()
        }
    }

    pub fn lift(&self, u: &[f64]) -> Vec<f64> {
        self.q.combine(u)
    }
}
