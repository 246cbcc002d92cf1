//! The Gibbs sampler. A [`Chain`] makes each move in turn, and each move has a file.

mod arbitrary;
mod blocks;
mod chain;
mod degrees;
mod dependence;
mod diagnostics;
#[cfg(test)]
mod enumeration;
mod links;
mod membership;
mod offsets;
mod regression;
mod softmax;
mod trace;

pub(crate) use chain::{Chain, Settings, told};
pub(crate) use degrees::Degrees;
pub(crate) use dependence::{Worths, dependence};
pub(crate) use diagnostics::convergence;
pub(crate) use membership::Membership;
pub(crate) use offsets::Offsets;
pub(crate) use softmax::{Softmax, reordered};
pub(crate) use trace::{Draw, Trace};
