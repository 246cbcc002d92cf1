//! Solves (G + 2λI)·w = v for many λ at once. The Krylov space of G and v is the same for every λ, and in its
//! orthonormal basis Q the system is tridiagonal: (T + 2λI)·y = ‖v‖·e₁, with w = Q·y.

use super::dense::{add_rows, dot_rows};
use super::{Matrix, Row, axpy, squared_norm};
use crate::Result;
use crate::monitor::Stage;
use crate::tuning::solver::EXACT_AIM;

#[derive(Debug)]
pub struct Lanczos {
    norm: f64,
    /// The columns of Q.
    basis: Vec<Vec<f64>>,
    /// Each column of T: its diagonal entry α, and the entry β below that.
    columns: Vec<(f64, f64)>,
    /// The next column of Q, times the last β.
    next: Vec<f64>,
}

impl Lanczos {
    /// An empty space.
    pub fn new(v: &[f64]) -> Self {
        Self {
            norm: squared_norm(v).sqrt(),
            basis: Vec::new(),
            columns: Vec::new(),
            next: v.to_vec(),
        }
    }

    /// w. The space grows until it serves this λ, but not beyond the cost of a few factorisations.
    pub fn solve(&mut self, gram: &Matrix, lambda: f64, stage: &Stage) -> Result<Option<Vec<f64>>> {
        let dim = self.next.len();
        let rows = loop {
            if let Some(rows) = self.eliminate(lambda) {
                break rows;
            }
            let beta = self.columns.last().map_or(self.norm, |column| column.1);
            if self.basis.len() >= dim.min(128 + dim / 16) || !beta.is_normal() {
                return Ok(None);
            }
            stage.poll()?;
            self.grow(gram, beta);
        };
        let mut w = vec![0.0; dim];
        let mut y = 0.0;
        for (j, (pivot, right)) in rows.into_iter().enumerate().rev() {
            y = (right - self.columns[j].1 * y) / pivot;
            axpy(&mut w, y, &self.basis[j]);
        }
        Ok(Some(w))
    }

    fn grow(&mut self, gram: &Matrix, beta: f64) {
        let next = &mut self.next;
        let origin = vec![0.0; gram.rows()];
        let q: Vec<f64> = next.iter().map(|x| x / beta).collect();
        dot_rows(&Row::all(gram.values(), q.len()), &origin, &q, next);
        self.basis.push(q);
        let basis: Vec<_> = self.basis.iter().map(|q| Row::Dense(q)).collect();
        let mut alpha = 0.0;
        let mut overlap = vec![0.0; basis.len()];
        // In theory only the last two columns overlap. Rounding brings in the rest.
        for from in [basis.len().saturating_sub(2), 0] {
            dot_rows(&basis[from..], &origin, next, &mut overlap[from..]);
            alpha += overlap[basis.len() - 1];
            overlap.iter_mut().for_each(|x| *x = -*x);
            add_rows(&basis[from..], &origin, &overlap[from..], next);
        }
        self.columns.push((alpha, squared_norm(next).sqrt()));
    }

    /// Each row's pivot and right side after forward elimination, if what is left over, the residual, is within [`EXACT_AIM`].
    fn eliminate(&self, lambda: f64) -> Option<Vec<(f64, f64)>> {
        let mut rows = Vec::new();
        let mut right = self.norm;
        let mut carried = 0.0;
        for &(alpha, beta) in &self.columns {
            let pivot = alpha + 2.0 * lambda - carried;
            rows.push((pivot, right));
            (right, carried) = (-right * beta / pivot, beta * beta / pivot);
        }
        (right * right <= 8.0 * lambda * EXACT_AIM).then_some(rows)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use nalgebra::{DMatrix, DVector};

    use super::*;

    fn waves(rows: usize, dim: usize) -> DMatrix<f64> {
        DMatrix::from_fn(rows, dim, |i, j| ((i * i * (j + 1) + j) as f64).sin())
    }

    #[test]
    fn matches_elimination_with_pivoting_on_full_and_singular_matrices() {
        for (rows, dim) in [(5, 1), (40, 7), (3, 9), (300, 60), (50, 60)] {
            let x = waves(rows, dim);
            let (gram, v) = (
                x.tr_mul(&x) / rows as f64,
                DVector::from_fn(dim, |j, _| (j as f64).cos()),
            );
            let matrix = Matrix::from_fn(dim, dim, |i, j| gram[(i, j)]);
            let mut space = Lanczos::new(v.as_slice());
            for lambda in [10.0, 1e-2, 1e-5] {
                let expected = (&gram + DMatrix::identity(dim, dim) * 2.0 * lambda)
                    .lu()
                    .solve(&v)
                    .unwrap();
                let found = DVector::from_vec(
                    space
                        .solve(&matrix, lambda, &Stage::default())
                        .unwrap()
                        .unwrap(),
                );
                assert_relative_eq!(found, expected, epsilon = 1e-7 * expected.norm());
            }
        }
    }

    #[test]
    fn declines_a_lambda_that_its_budget_does_not_reach() {
        let gram = Matrix::from_fn(400, 400, |i, j| f64::from(i == j) * 0.95_f64.powi(j as i32));
        let mut space = Lanczos::new(&[1.0; 400]);
        let mut solve = |lambda| space.solve(&gram, lambda, &Stage::default()).unwrap();
        assert!(solve(1e-9).is_none());
        assert_relative_eq!(solve(0.5).unwrap()[0], 0.5, epsilon = 1e-8);
    }
}
