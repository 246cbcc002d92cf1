//! argmin's L-BFGS on matrices, for the baselines that minimise a smooth function.

use std::cell::RefCell;

use argmin::core::{CostFunction, Error, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

use super::Matrix;

const MEMORY: usize = 8;

struct Problem<F> {
    f: F,
    scale: f64,
    /// The last point, value and gradient, since argmin asks for the two apart.
    last: RefCell<(Matrix, (f64, Matrix))>,
}

impl<F: Fn(&Matrix) -> (f64, Matrix)> Problem<F> {
    fn at<T>(&self, x: &[f64], pick: impl Fn(&(f64, Matrix)) -> T) -> Result<T, Error> {
        let (point, found) = &mut *self.last.borrow_mut();
        if point.as_slice() != x {
            point.copy_from_slice(x);
            *found = (self.f)(point);
        }
        Ok(pick(found))
    }
}

impl<F: Fn(&Matrix) -> (f64, Matrix)> CostFunction for Problem<F> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, x: &Vec<f64>) -> Result<f64, Error> {
        self.at(x, |(value, _)| value * self.scale)
    }
}

impl<F: Fn(&Matrix) -> (f64, Matrix)> Gradient for Problem<F> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, x: &Vec<f64>) -> Result<Vec<f64>, Error> {
        self.at(x, |(_, slopes)| {
            slopes.iter().map(|g| g * self.scale).collect()
        })
    }
}

/// Descends from `x` until `steps` are spent or a step gains under 1e-9 of the first value.
///
/// `f` returns its value and gradient. The result is the best point and its value.
pub fn minimise(
    f: impl Fn(&Matrix) -> (f64, Matrix),
    mut x: Matrix,
    steps: usize,
) -> (Matrix, f64) {
    let first = f(&x);
    // The first step is then a tenth of x, and does not leap to another basin.
    let scale = 0.1 * x.norm() / first.1.norm().max(1e-100);
    let solver = LBFGS::new(MoreThuenteLineSearch::new(), MEMORY)
        .with_tolerance_cost(1e-9 * scale * first.0.abs().max(1e-3));
    let last = RefCell::new((x.clone(), first));
    let outcome = solver.and_then(|solver| {
        Executor::new(Problem { f: &f, scale, last }, solver)
            .configure(|state| state.param(x.as_slice().to_vec()).max_iters(steps as u64))
            .run()
    });
    let state = outcome
        .expect("a failed line search only ends the descent")
        .state;
    (state.best_param.iter()).for_each(|best| x.copy_from_slice(best));
    let value = f(&x).0;
    (x, value)
}

#[test]
fn finds_the_floor_of_rosenbrocks_valley() {
    let rosenbrock = |p: &Matrix| {
        let (a, b) = (1.0 - p[0], p[1] - p[0] * p[0]);
        let gradient = vec![-2.0 * a - 400.0 * p[0] * b, 200.0 * b];
        (a * a + 100.0 * b * b, Matrix::from_vec(2, 1, gradient))
    };
    let (x, _) = minimise(rosenbrock, Matrix::from_vec(2, 1, vec![-1.2, 1.0]), 100);
    assert!(x.add_scalar(-1.0).amax() < 1e-4, "{x}");
}
