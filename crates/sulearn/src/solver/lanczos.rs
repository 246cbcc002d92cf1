//! Solves (G + 2λI)·w = v for many λ at once. The Krylov space of G and v is the same for every λ, and in its
//! orthonormal basis Q the system is tridiagonal: (T + 2λI)·y = ‖v‖·e₁, with w = Q·y.

use crate::linalg::{Matrix, Row, add_rows, axpy, dot_rows, squared_norm};

/// The gap ‖residual‖²/(8λ) at which w is as good as a factorisation's.
const AIM: f64 = 1e-16;

pub(super) struct Lanczos {
    norm: f64,
    /// The columns of Q.
    basis: Vec<Vec<f64>>,
    /// Each column of T: its diagonal entry α, and the entry β below that.
    columns: Vec<(f64, f64)>,
}

impl Lanczos {
    /// Grows the space until it serves `least_lambda`, or has cost about as much as a few factorisations.
    pub fn new(gram: &Matrix, v: &[f64], least_lambda: f64) -> Self {
        let (dim, norm) = (v.len(), squared_norm(v).sqrt());
        let (rows, origin): (Vec<_>, _) = (Row::all(gram.values(), dim), vec![0.0; dim]);
        let (mut next, mut beta) = (v.to_vec(), norm);
        let mut space = Self {
            norm,
            basis: Vec::new(),
            columns: Vec::new(),
        };
        while space.basis.len() < dim.min(128 + dim / 16)
            && beta.is_normal()
            && space.eliminate(least_lambda).is_none()
        {
            let q: Vec<f64> = next.iter().map(|x| x / beta).collect();
            dot_rows(&rows, &origin, &q, &mut next);
            space.basis.push(q);
            let basis: Vec<_> = space.basis.iter().map(|q| Row::Dense(q)).collect();
            let (mut alpha, mut overlap) = (0.0, vec![0.0; basis.len()]);
            // In theory only the last two columns overlap. Rounding brings in the rest.
            for from in [basis.len().saturating_sub(2), 0] {
                dot_rows(&basis[from..], &origin, &next, &mut overlap[from..]);
                alpha += overlap[basis.len() - 1];
                overlap.iter_mut().for_each(|x| *x = -*x);
                add_rows(&basis[from..], &origin, &overlap[from..], &mut next);
            }
            beta = squared_norm(&next).sqrt();
            space.columns.push((alpha, beta));
        }
        space
    }

    /// w, if the space is large enough for this λ.
    pub fn solve(&self, lambda: f64) -> Option<Vec<f64>> {
        let (mut w, mut y) = (vec![0.0; self.basis.first()?.len()], 0.0);
        for (j, (pivot, right)) in self.eliminate(lambda)?.into_iter().enumerate().rev() {
            y = (right - self.columns[j].1 * y) / pivot;
            axpy(&mut w, y, &self.basis[j]);
        }
        Some(w)
    }

    /// Each row's pivot and right side after forward elimination, if what is left over, the residual, is within [`AIM`].
    fn eliminate(&self, lambda: f64) -> Option<Vec<(f64, f64)>> {
        let (mut rows, mut right, mut carried) = (Vec::new(), self.norm, 0.0);
        for &(alpha, beta) in &self.columns {
            let pivot = alpha + 2.0 * lambda - carried;
            rows.push((pivot, right));
            (right, carried) = (-right * beta / pivot, beta * beta / pivot);
        }
        (right * right <= 8.0 * lambda * AIM).then_some(rows)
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
            let space = Lanczos::new(
                &Matrix::from_fn(dim, dim, |i, j| gram[(i, j)]),
                v.as_slice(),
                1e-5,
            );
            for lambda in [10.0, 1e-2, 1e-5] {
                let expected = (&gram + DMatrix::identity(dim, dim) * 2.0 * lambda)
                    .lu()
                    .solve(&v)
                    .unwrap();
                let found = DVector::from_vec(space.solve(lambda).unwrap());
                assert_relative_eq!(found, expected, epsilon = 1e-7 * expected.norm());
            }
        }
    }

    #[test]
    fn declines_a_lambda_that_its_budget_does_not_reach() {
        let gram = Matrix::from_fn(400, 400, |i, j| f64::from(i == j) * 0.95_f64.powi(j as i32));
        let space = Lanczos::new(&gram, &[1.0; 400], 1e-9);
        assert!(space.solve(1e-9).is_none());
        assert_relative_eq!(space.solve(0.5).unwrap()[0], 0.5, epsilon = 1e-8);
    }
}
