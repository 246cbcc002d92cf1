//! Borrowed views of the data (section 1 of the specification), and their random orders and folds.

mod annotations;
mod pairs;
mod points;
mod rows;
mod sample;
pub(crate) mod shuffle;

pub use pairs::Pairs;
pub(crate) use pairs::Relation;
pub use points::{Points, SparsePoints};
pub use rows::Rows;
pub use sample::Sample;
pub(crate) use sample::{UNLABELED, check_counts, check_weights};
