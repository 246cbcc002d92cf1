//! Linear algebra, and the only door to nalgebra, faer and pulp. Vector instructions are chosen at run time.

mod dense;
mod features;
mod gram;
mod many;
mod matrix;
mod moments;
mod ridge;
mod row;
mod scaling;
mod sparse;
#[cfg(test)]
mod tests;
mod vector;

pub(crate) use dense::{add_rows, dot_rows};
pub(crate) use features::{Features, Tally};
pub(crate) use gram::check_square;
pub(crate) use matrix::{BLOCK, Matrix, products};
pub(crate) use moments::Moments;
pub(crate) use ridge::Ridge;
pub(crate) use row::{Gathered, Row};
pub(crate) use scaling::Scaling;
pub(crate) use vector::{add, axpy, difference, dot, squared_norm, sum, vectorised};
