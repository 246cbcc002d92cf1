//! Wide problems. The optimum is w = (v/2 − Σ cᵢ·aᵢ·φᵢ)/λ, so it lies in the span of the rows and v.
//! With [Φᵀ v] = Q·R and w = Q·u, the same problem has n + 1 weights, and R's columns for its rows.

use nalgebra::{DMatrix, DVector};

use super::{Problem, Start};
use crate::features::Features;
use crate::kernels::thin_qr;

pub(super) struct Span {
    q: DMatrix<f64>,
    r: DMatrix<f64>,
}

impl Span {
    /// The span, where it is small enough to repay the factorisation.
    pub fn of(problem: &Problem<'_>) -> Option<Self> {
        let columns = problem.rows() + 1;
        (2 * problem.dim() > 3 * columns).then(|| {
            let mut values = Vec::with_capacity(problem.dim() * columns);
            problem.for_each_row(|_, phi| values.extend_from_slice(phi));
            values.extend_from_slice(problem.label_mean());
            let (q, r) = thin_qr(&DMatrix::from_vec(problem.dim(), columns, values));
            Self { q, r }
        })
    }

    pub fn reduce<'a>(&'a self, problem: &Problem<'a>) -> Problem<'a> {
        let dim = self.r.nrows();
        let (rows, label_mean) = self.r.as_slice().split_at(problem.rows() * dim);
        let project = |w: &[f64]| self.q.tr_mul(&DVector::from_column_slice(w)).data.into();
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
        (&self.q * DVector::from_column_slice(u)).data.into()
    }
}
