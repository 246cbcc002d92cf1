//! Where chains start, and the composite likelihood that says which start is best.

mod calibration;
mod clustering;
mod composite;
mod embedding;
mod k_means;

pub(crate) use calibration::calibrated;
pub(crate) use clustering::{Start, Vote, from_links, from_partners};
pub(crate) use composite::{Gains, Strangers, log_likelihood};
pub(crate) use embedding::Embedding;
