//! Wide problems. The optimum is w = (v/2 − Σ qᵢ·aᵢ·φᵢ)/λ, so it lies in the span of the rows and v.
//! In an orthonormal basis Q of that span, with w = Q·u, the same problem has n + 1 weights.

use crate::Result;
use crate::linalg::{Basis, Features, Matrix};
use crate::solver::Problem;
use crate::tuning::size::{MAX_SQUARE, SMALL_TABLE, WIDE};

/// Q, with the coordinates of each row and then of v. Without them, Q is the identity.
pub(in crate::solver) struct Span(Option<(Basis, Matrix)>);

impl Span {
    /// The span, where it is small enough to repay the factorisation. That fills in the zeros of sparse rows.
    pub fn of(problem: &Problem<'_>) -> Result<Self> {
        let (size, dim) = (problem.rows() + 1, problem.dim());
        let wasteful = problem.features.is_sparse() && size.saturating_mul(dim) > SMALL_TABLE;
        if wasteful || !(2..=MAX_SQUARE).contains(&size) || dim as f64 <= WIDE * size as f64 {
            return Ok(Self(None));
        }
        let mut values = Vec::with_capacity(dim * size);
        problem.visit_rows(|_, phi| values.extend_from_slice(phi))?;
        values.extend_from_slice(&problem.v);
        let found = Basis::of(Matrix::new(size, dim, values), &problem.stage)?;
        Ok(Self(Some(found)))
    }

    /// The problem in u.
    pub fn reduce<'a>(&'a self, problem: &Problem<'a>) -> Problem<'a> {
        let Some((basis, coordinates)) = &self.0 else {
            return problem.clone();
        };
        let dim = coordinates.rows();
        let (rows, v) = coordinates.values().split_at(problem.rows() * dim);
        let mut reduced = problem.with_rows(Features::plain(rows, dim), problem.q.clone());
        reduced.v = v.to_vec();
        reduced.start = problem.start.clone();
        if let Some(start) = &mut reduced.start {
            start.weights = basis.coordinates(&start.weights);
            start.miss = basis.coordinates(&start.miss);
        }
        reduced
    }

    /// Qᵀ·w.
    pub fn coordinates(&self, w: &[f64]) -> Vec<f64> {
        (self.0.as_ref()).map_or_else(|| w.to_vec(), |(basis, _)| basis.coordinates(w))
    }

    /// Q·u.
    pub fn point(&self, u: &[f64]) -> Vec<f64> {
        (self.0.as_ref()).map_or_else(|| u.to_vec(), |(basis, _)| basis.point(u))
    }
}
