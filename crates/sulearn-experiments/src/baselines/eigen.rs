//! The two leading eigenvectors of a large positive semidefinite operator, by faer's Lanczos method.

use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::matrix_free::{LinOp, eigen};
use faer::{ColRef, Mat, MatMut, MatRef, Par};
use nalgebra::DVector;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::Matrix;

/// faer's Krylov space has this many vectors, and must be smaller than the operator.
const KRYLOV: usize = 64;

type Apply<'a> = &'a (dyn Fn(&DVector<f64>) -> DVector<f64> + Sync);

/// Unit eigenvectors, that of the largest eigenvalue first. Needs n ≥ 2.
pub fn top_two(apply: Apply, n: usize, rng: &mut ChaCha8Rng) -> [DVector<f64>; 2] {
    let start = DVector::from_fn(n, |_, _| rng.random_range(-1.0..1.0)).normalize();
    if n > KRYLOV {
        let operator = Operator(apply, n);
        let mut vectors = Mat::zeros(n, 2);
        let params = Default::default();
        let scratch = eigen::partial_eigen_scratch(&operator, 2, Par::Seq, params);
        let found = eigen::partial_self_adjoint_eigen(
            vectors.as_mut(),
            &mut [0.0; 2],
            &operator,
            ColRef::from_slice(start.as_slice()),
            1e-10 * apply(&start).norm(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            params,
        );
        if found.n_converged_eigen == 2 {
            return [0, 1].map(|j| DVector::from_column_slice(vectors.col_as_slice(j)));
        }
    }
    let column = |j| apply(&DVector::from_fn(n, |i, _| f64::from(i == j)));
    top_eigenvectors(Matrix::from_columns(&Vec::from_iter((0..n).map(column))))
}

/// The same for a matrix that is at hand.
pub fn top_eigenvectors(matrix: Matrix) -> [DVector<f64>; 2] {
    let mut eigen = matrix.symmetric_eigen();
    [(); 2].map(|()| {
        let top = eigen.eigenvalues.imax();
        eigen.eigenvalues[top] = f64::NEG_INFINITY;
        eigen.eigenvectors.column(top).into_owned()
    })
}

struct Operator<'a>(Apply<'a>, usize);

impl std::fmt::Debug for Operator<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Operator")
    }
}

impl LinOp<f64> for Operator<'_> {
    fn apply_scratch(&self, _: usize, _: Par) -> StackReq {
        StackReq::EMPTY
    }

    fn nrows(&self) -> usize {
        self.1
    }

    fn ncols(&self) -> usize {
        self.1
    }

    fn apply(&self, out: MatMut<'_, f64>, rhs: MatRef<'_, f64>, _: Par, _: &mut MemStack) {
        for (out, x) in out.col_iter_mut().zip(rhs.col_iter()) {
            let image = self.0(&DVector::from_fn(self.1, |i, _| x[i]));
            out.iter_mut().zip(&image).for_each(|(out, y)| *out = *y);
        }
    }

    fn conj_apply(&self, out: MatMut<f64>, rhs: MatRef<f64>, par: Par, stack: &mut MemStack) {
        self.apply(out, rhs, par, stack);
    }
}
