//! Classification from similar pairs and unlabeled points, as in Bao, Niu and Sugiyama (ICML 2018).
//!
//! [`Unbiased`] minimises the paper's risk for any [`loss`], [`model`] and [`solver`], yours included, and
//! certifies the answer. The comments cite the clauses of the specification.
//!
//! ```
//! use sulearn_core::{Pairs, Points, Sample, Unbiased, loss::DoubleHinge, solver::InteriorPoint};
//!
//! let unlabeled = Points::new(&[1.0, 2.0, 1.5, -2.0], 1)?;
//! let sample = Sample::new(unlabeled).with_similar(Pairs::Rows(&[[0, 1], [1, 2]]));
//! let fit = Unbiased::new(DoubleHinge, InteriorPoint).with_lambdas(&[0.01]).fit(&sample, 0.75)?;
//! assert_eq!(fit.classifier.predict(unlabeled)?, [true, true, true, false]);
//! # Ok::<(), sulearn_core::Error>(())
//! ```

pub mod laws;
pub mod loss;
pub mod model;
pub mod prior;
pub mod risk;
pub mod solver;

mod classifier;
mod tuning;

// What is hidden from the docs is shared with the other sulearn crates, and is not stable.
#[doc(hidden)]
pub mod data;
#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod linalg;
#[doc(hidden)]
pub mod monitor;
#[doc(hidden)]
pub mod names;
#[doc(hidden)]
pub mod parallel;
#[doc(hidden)]
pub mod unbiased;

pub use classifier::Classifier;
pub use data::{Pairs, Points, Rows, Sample, SparsePoints};
pub use error::{Error, Result};
pub use monitor::Monitor;
pub use names::{LossName, ModelName, Scale, SolverName};
pub use unbiased::{Sums, Supervision, Unbiased, UnbiasedFit};
