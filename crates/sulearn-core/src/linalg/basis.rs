//! An orthonormal basis for the rows of a wide matrix, by Householder's QR.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as apply,
    apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as apply_transposed,
};
use faer::linalg::solvers::Qr;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Conj, MatMut, Par};

use super::matrix::for_each_strip;
use super::{BLOCK, Matrix};
use crate::Result;
use crate::monitor::Stage;

/// Rows that are factorised at once, between polls.
const PANEL: usize = BLOCK / 2;

/// Q, kept as each panel's reflections.
pub struct Basis {
    panels: Vec<Qr<f64>>,
    size: usize,
    dim: usize,
}

impl Basis {
    /// The basis, and a square matrix with each row's coordinates in it.
    pub fn of(mut rows: Matrix, stage: &Stage) -> Result<(Self, Matrix)> {
        let (size, dim, mut panels) = (rows.rows(), rows.columns(), Vec::new());
        let mut a = rows.view_mut().transpose_mut();
        while a.ncols() > 0 {
            let width = a.ncols().min(PANEL);
            let (panel, mut rest) = a.split_at_col_mut(width);
            let qr = panel.rb().qr();
            panel.subrows_mut(0, width).copy_from(qr.thin_R());
            for_each_strip(rest.rb_mut(), PANEL, stage, |_, strip| {
                reflect(&qr, true, strip)
            })?;
            panels.push(qr);
            a = rest.split_at_row_mut(width).1;
        }
        let coordinates =
            Matrix::from_fn(size, size, |i, j| if j <= i { rows[(i, j)] } else { 0.0 });
        Ok((Self { panels, size, dim }, coordinates))
    }

    /// Qᵀ·w: the coordinates of its projection.
    pub fn coordinates(&self, w: &[f64]) -> Vec<f64> {
        let mut u = w.to_vec();
        for (k, qr) in self.panels.iter().enumerate() {
            reflect(qr, true, column(&mut u[k * PANEL..]));
        }
        u.truncate(self.size);
        u
    }

    /// Q·u.
    pub fn point(&self, u: &[f64]) -> Vec<f64> {
        let mut w = u.to_vec();
        w.resize(self.dim, 0.0);
        for (k, qr) in self.panels.iter().enumerate().rev() {
            reflect(qr, false, column(&mut w[k * PANEL..]));
        }
        w
    }
}

fn column(values: &mut [f64]) -> MatMut<'_, f64> {
    let len = values.len();
    MatMut::from_column_major_slice_mut(values, len, 1)
}

/// Multiplies `x` by one panel's Q, or by its transpose.
fn reflect(qr: &Qr<f64>, transposed: bool, x: MatMut<'_, f64>) {
    let mut memory = MemBuffer::new(scratch::<f64>(x.nrows(), qr.Q_coeff().nrows(), x.ncols()));
    let (basis, factor, stack) = (qr.Q_basis(), qr.Q_coeff(), MemStack::new(&mut memory));
    if transposed {
        apply_transposed(basis, factor, Conj::No, x, Par::Seq, stack);
    } else {
        apply(basis, factor, Conj::No, x, Par::Seq, stack);
    }
}
