//! Binary classification with no labels, from pairs known to share a class (S) and unlabeled points (U),
//! after Bao, Niu and Sugiyama (ICML 2018).
//!
//! ```
//! use sulearn::{Options, Pairs, Points, Sample};
//!
//! // One column. The first 70 rows lie near 2 and the other 30 near −2, but the fit is not told so.
//! let x: Vec<f64> = (0..100).map(|i| if i < 70 { 2.0 } else { -2.0 } + f64::from(i).sin()).collect();
//! let pairs: Vec<[usize; 2]> = (0..50).map(|k| [2 * k, 2 * k + 1]).collect();
//! let sample = Sample::new(Points::new(&x, 1)?).with_similar(Pairs::Rows(&pairs));
//!
//! let fit = sulearn::fit(&sample, &Options::default())?;
//! assert_eq!(fit.classifier.predict(Points::new(&[1.5, -1.5], 1)?)?, [true, false]);
//! assert!((fit.report.prior - 0.7).abs() < 0.05);
//! # Ok::<(), sulearn::Error>(())
//! ```
//!
//! - [`fit()`] chooses everything by name, and says whether to trust the result.
//! - [`Unbiased`] is the paper's estimator for any [`loss`], [`model`] and [`solver`], yours included.
//! - [`Likelihood`] is our extension, which uses who is paired with whom, for any model.
//! - [`Pairing`] adds a row's own pairs to its probabilities, and scores any model by the pair likelihood.
//! - [`teach`] trains any classifier from pairs, and gives a verdict on it.
//! - [`Sums`] and [`Stream`] fit the squared loss on data that are split up, or larger than memory.

mod assessment;
mod classifier;
mod columns;
#[doc(hidden)]
pub mod conformance;
mod data;
mod error;
mod findings;
mod fit;
mod graph;
pub mod laws;
mod likelihood;
mod linalg;
pub mod loss;
pub mod model;
mod monitor;
mod names;
mod options;
mod parallel;
pub mod prior;
mod report;
pub mod risk;
pub mod solver;
mod statistics;
mod tuning;
mod unbiased;

pub use classifier::Classifier;
pub use columns::Column;
pub use data::{Pairs, Points, Rows, Sample, SparsePoints};
pub use error::{Error, Result};
pub use findings::{ClassCount, Coefficient, KnownRows, Share, SharedColumn, Subgroup};
pub use fit::{Learner, Likelihood, Pairing, Posterior, Stream, fit, fit_labeled, fit_sums, teach};
#[doc(hidden)]
pub use linalg::best_matching;
pub use monitor::Monitor;
pub use names::{Design, Estimator, LossName, ModelName, Scale, SolverName, Verdict};
pub use options::Options;
pub use report::{Agreement, Assessment, Fit, Report, Warning};
pub use unbiased::{Sums, Unbiased, UnbiasedFit};
