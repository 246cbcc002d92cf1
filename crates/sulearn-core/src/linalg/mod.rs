//! Linear algebra, and the only door to nalgebra, faer and pulp. Vector instructions are chosen at run time.

mod basis;
mod compact;
mod dense;
mod elementary;
mod features;
mod gram;
mod lanczos;
mod many;
mod matching;
mod matrix;
mod moments;
mod ridge;
mod rounding;
mod row;
mod running;
mod scaling;
mod sparse;
#[cfg(test)]
mod tests;
mod vector;

pub use basis::Basis;
pub use compact::Compact;
pub use elementary::{exp_each, ln_each, softmax_each};
pub use features::{Features, Tally};
pub use gram::conjugate_gradients;
pub use lanczos::Lanczos;
pub use matching::{best, best_matching, first_greatest, inverse, matching};
pub use matrix::{BLOCK, Matrix, products};
pub use moments::Moments;
pub use ridge::Ridge;
pub use rounding::{Compensated, gamma, gamma_of_dot};
pub use row::{Gathered, Row};
pub use running::Running;
pub use scaling::Scaling;
pub use vector::{add, axpy, difference, dot, multiply, squared_norm, sum, vectorised};
