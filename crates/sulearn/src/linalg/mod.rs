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
mod rounded;
mod rounding;
mod row;
mod running;
mod scaling;
mod sparse;
#[cfg(test)]
mod tests;
mod vector;

pub(crate) use basis::Basis;
pub(crate) use compact::Compact;
pub(crate) use elementary::{exp_each, ln_each, softmax_each};
pub(crate) use features::{Features, Tally};
pub(crate) use gram::conjugate_gradients;
pub(crate) use lanczos::Lanczos;
pub use matching::best_matching;
pub(crate) use matching::{best, first_greatest, inverse, matching};
pub(crate) use matrix::{BLOCK, Matrix, products};
pub(crate) use moments::Moments;
pub(crate) use ridge::Ridge;
pub(crate) use rounding::{Compensated, gamma, gamma_of_dot};
pub(crate) use row::{Gathered, Row};
pub(crate) use running::Running;
pub(crate) use scaling::Scaling;
pub(crate) use vector::{add, axpy, difference, dot, squared_norm, sum, vectorised};
