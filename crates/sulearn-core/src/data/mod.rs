//! Borrowed views of the data (section 1 of the specification), and their random orders and folds.

mod pairs;
mod points;
mod rows;
mod sample;
pub mod shuffle;

pub use pairs::{Pairs, Relation};
pub use points::{Points, SparsePoints};
pub use rows::Rows;
pub use sample::{Sample, UNLABELED, check_counts, check_weights};
