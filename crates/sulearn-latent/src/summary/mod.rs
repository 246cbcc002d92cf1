//! Every result, as a function of the posterior's draws.

mod classifier;
mod coefficients;
mod imputation;
mod profiles;
mod shares;
mod shift;
mod survey;

pub(crate) use classifier::{classifier, recalls};
pub(crate) use coefficients::coefficients;
pub(crate) use imputation::{Imputation, Sampled};
pub(crate) use profiles::profiles;
pub(crate) use shares::{share_profile, shares, subgroups};
pub(crate) use shift::population;
pub(crate) use survey::Survey;
