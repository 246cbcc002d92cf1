//! Our extension of the paper: latent class regression joined to a block model, and a verdict on the fit.
//! The crate `sulearn` is its documented face. Start reading at `fit.rs`, which lists the stages in order.

mod chains;
mod checks;
mod columns;
mod convex;
mod doubt;
mod estimates;
mod fit;
mod model;
mod names;
mod options;
mod pairing;
mod renumber;
mod report;
mod sample;
mod sampler;
mod search;
mod start;
mod statistics;
mod summary;
mod teaching;
#[cfg(test)]
mod testing;
mod tuning;

use sulearn_core::{Classifier, Error, LossName, Monitor, Pairs, Points, Result, Rows, Scale};
use sulearn_core::{data, error, linalg, monitor};

pub use columns::Column;
pub use convex::{fit_to_posterior, fit_unbiased};
pub use doubt::allow_for_doubt;
pub use estimates::{
    ClassCount, Coefficient, Convergence, Estimate, KnownRows, Posterior, Profile, Share,
    SharedColumn, Subgroup,
};
pub use fit::{Likelihood, fit_likelihood};
pub use names::{Design, Estimator, Verdict};
pub use options::Options;
pub use pairing::Pairing;
pub use report::{Agreement, Assessment, Fit, Report, Warning};
pub use sample::Sample;
pub use teaching::{Learner, teach};
