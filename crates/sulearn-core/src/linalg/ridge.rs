//! Solving (G + λI)·x = b for a positive semidefinite G, by Cholesky's factorisation.

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, Par, Side};

use super::matrix::for_each_strip;
use super::{BLOCK, Matrix};
use crate::Result;
use crate::monitor::Stage;

/// The upper triangular R with Rᵀ·R = G + λI.
pub struct Ridge(Matrix);

impl Ridge {
    /// Where rounding makes the matrix indefinite, its diagonal grows by the least relative amount
    /// that mends it. Callers iterate on true residuals, so that costs steps but not accuracy.
    pub fn factorise(gram: &Matrix, lambda: f64, stage: &Stage) -> Result<Option<Self>> {
        for jitter in [0.0, 1e-15, 1e-14, 1e-13, 1e-11, 1e-8] {
            stage.poll()?;
            let mut factor = gram.clone();
            (0..gram.rows())
                .for_each(|j| factor[(j, j)] = (gram[(j, j)] + lambda) * (1.0 + jitter));
            if cholesky(factor.view_mut().transpose_mut(), stage)? {
                return Ok(Some(Self(factor)));
            }
        }
        Ok(None)
    }

    /// (G + λI)⁻¹·b.
    pub fn solve(&self, mut b: Vec<f64>) -> Vec<f64> {
        let mut x = MatMut::from_column_major_slice_mut(&mut b, self.0.rows(), 1);
        solve_lower_triangular_in_place(self.0.view().transpose(), x.rb_mut(), Par::Seq);
        solve_upper_triangular_in_place(self.0.view(), x, Par::Seq);
        b
    }
}

/// Overwrites the lower triangle with its factor, if it has one. It works in blocks, to poll between them.
fn cholesky(mut a: MatMut<'_, f64>, stage: &Stage) -> Result<bool> {
    while a.nrows() > 0 {
        let width = a.nrows().min(BLOCK);
        let (mut corner, _, mut below, mut rest) = a.split_at_mut(width, width);
        let Ok(factor) = corner.rb().llt(Side::Lower) else {
            return Ok(false);
        };
        corner.copy_from(factor.L());
        solve_lower_triangular_in_place(factor.L(), below.rb_mut().transpose_mut(), Par::Seq);
        let below = below.rb();
        for_each_strip(rest.rb_mut(), BLOCK / 2, stage, |first, strip| {
            let (height, width) = (strip.nrows() - first, strip.ncols());
            let (left, right) = (below.subrows(first, height), below.subrows(first, width));
            let out = strip.subrows_mut(first, height);
            matmul(out, Accum::Add, left, right.transpose(), -1.0, Par::Seq);
        })?;
        a = rest;
    }
    Ok(true)
}
