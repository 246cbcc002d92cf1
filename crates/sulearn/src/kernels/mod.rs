//! The hot loops. Vector instructions are chosen at run time: by pulp for ours, and by faer for its own.

mod rows;

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::solvers::{Llt, Solve};
use faer::{Accum, MatMut, MatRef, Par, Side};
use nalgebra::DMatrix;

pub(crate) use rows::{ColumnSums, GROUP, add_rows, dot_rows, prefetch};

/// Rows in one block of a Gram product: the block stays in cache, and the product runs near its peak.
pub(crate) const BLOCK: usize = 256;
/// Rows whose scores all fit in registers at once.
pub(crate) const RUN: usize = 32;

/// Compiles `work` for each instruction set, and runs the best that this processor has.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorised(
        #[inline(always)]
        || {
            // Floating-point sums may not be reordered, so the independent lanes are spelled out.
            let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
            let mut lanes = [0.0; 8];
            for (a, b) in a.iter().zip(b) {
                lanes = std::array::from_fn(|k| lanes[k] + a[k] * b[k]);
            }
            let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
            let quarter: [f64; 4] = std::array::from_fn(|k| lanes[k] + lanes[k + 4]);
            (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]) + rest
        },
    )
}

pub(crate) fn sum(a: &[f64]) -> f64 {
    const ONES: [f64; 64] = [1.0; 64];
    a.chunks(ONES.len()).map(|a| dot(a, &ONES[..a.len()])).sum()
}

/// constant + Σ wⱼ·columnⱼ, for a run of rows that is stored by columns.
pub(crate) fn combine_columns(columns: &[[f64; RUN]], w: &[f64], constant: f64) -> [f64; RUN] {
    vectorised(
        #[inline(always)]
        || {
            let mut z = [constant; RUN];
            for (column, w) in columns.iter().zip(w) {
                z.iter_mut().zip(column).for_each(|(z, x)| *z += w * x);
            }
            z
        },
    )
}

/// y += a·x.
pub(crate) fn axpy(y: &mut [f64], a: f64, x: &[f64]) {
    vectorised(
        #[inline(always)]
        || y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x),
    );
}

pub(crate) fn add(mut a: Vec<f64>, b: Vec<f64>) -> Vec<f64> {
    axpy(&mut a, 1.0, &b);
    a
}

/// a − b.
pub(crate) fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

pub(crate) fn squared_norm(a: &[f64]) -> f64 {
    dot(a, a)
}

fn view(matrix: &DMatrix<f64>) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(matrix.as_slice(), matrix.nrows(), matrix.ncols())
}

fn owned(matrix: MatRef<'_, f64>) -> DMatrix<f64> {
    DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)])
}

/// Adds Σ x·xᵀ over the rows x of `block` to the lower triangle of `gram`.
pub(crate) fn add_gram(gram: &mut DMatrix<f64>, block: &[f64]) {
    let dim = gram.nrows();
    let columns = MatRef::from_column_major_slice(block, dim, block.len() / dim);
    triangular::matmul(
        MatMut::from_column_major_slice_mut(gram.as_mut_slice(), dim, dim),
        BlockStructure::TriangularLower,
        Accum::Add,
        columns,
        BlockStructure::Rectangular,
        columns.transpose(),
        BlockStructure::Rectangular,
        1.0,
        Par::Seq,
    );
}

/// The product of each row of `a` with each row of `b`. Those of one row of `b` lie together in `out`.
pub(crate) fn products(a: &[f64], b: &[f64], dim: usize, out: &mut [f64]) {
    let (a_rows, b_rows) = (a.len() / dim, b.len() / dim);
    faer::linalg::matmul::matmul(
        MatMut::from_column_major_slice_mut(out, a_rows, b_rows),
        Accum::Replace,
        MatRef::from_row_major_slice(a, a_rows, dim),
        MatRef::from_column_major_slice(b, dim, b_rows),
        1.0,
        Par::Seq,
    );
}

/// Q with orthonormal columns and a square R, such that Q·R is the tall matrix `a`.
pub(crate) fn thin_qr(a: &DMatrix<f64>) -> (DMatrix<f64>, DMatrix<f64>) {
    let qr = view(a).qr();
    (owned(qr.compute_thin_Q().as_ref()), owned(qr.thin_R()))
}

/// The Cholesky factor of G + λI, for a positive semidefinite G.
pub(crate) struct Ridge(Llt<f64>);

impl Ridge {
    /// Where rounding makes the matrix indefinite, its diagonal grows by the least relative amount
    /// that mends it. Callers iterate on true residuals, so that costs steps but not accuracy.
    pub fn new(mut gram: DMatrix<f64>, lambda: f64) -> Option<Self> {
        let diagonal = gram.diagonal().add_scalar(lambda);
        [0.0, 1e-15, 1e-14, 1e-13, 1e-11, 1e-8]
            .into_iter()
            .find_map(|jitter| {
                gram.set_diagonal(&(&diagonal * (1.0 + jitter)));
                view(&gram).llt(Side::Lower).ok().map(Self)
            })
    }

    /// (G + λI)⁻¹·b.
    pub fn solve(&self, mut b: Vec<f64>) -> Vec<f64> {
        let dim = b.len();
        self.0
            .solve_in_place(MatMut::from_column_major_slice_mut(&mut b, dim, 1));
        b
    }
}
