//! The one error type, with codes that are shared by the command, Python and the protocol.

use crate::names::{LossName, SolverName};

/// The result of any fallible call in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. Rows and columns count from 0 in fields, and from 1 in messages.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message says what its variant and fields mean.
pub enum Error {
    #[error("the prior is {prior}: give a share strictly between 0 and 1")]
    PriorOutOfRange { prior: f64 },

    #[error(
        "the unbiased risk is undefined at a prior of 0.5: \
         give another prior, or use the likelihood estimator"
    )]
    EvenPrior,

    #[error("lambda is {lambda}: give a finite number above 0, such as 0.01")]
    InvalidLambda { lambda: f64 },

    #[error("there are no {what}: give at least one")]
    Empty { what: &'static str },

    #[error("expected {expected} {what}, but found {found}")]
    DimensionMismatch {
        what: &'static str,
        expected: usize,
        found: usize,
    },

    #[error("{what} come in pairs, but there are {members}: add or remove one")]
    UnpairedMember { what: &'static str, members: usize },

    #[error(
        "row {}, column {} of the {what} is not a finite number: replace or remove it",
        row + 1, column + 1
    )]
    NonFinite {
        what: &'static str,
        row: usize,
        column: usize,
    },

    #[error(
        "row {} has the weight {weight}: weights must be finite, at least 0, and not all 0",
        row + 1
    )]
    InvalidWeight { row: usize, weight: f64 },

    #[error(
        "{found} {what} are too few for cross-validation, which needs {needed}: \
         collect more, or give a single lambda"
    )]
    TooFew {
        /// Its last word is "pairs" if they are pairs.
        what: &'static str,
        found: usize,
        needed: usize,
    },

    #[error(
        "pair {} of the {what} names position {row}, but positions run from 0 to below {rows}",
        pair + 1
    )]
    IdOutOfRange {
        what: &'static str,
        pair: usize,
        row: usize,
        rows: usize,
    },

    #[error("{reason}")]
    InvalidOption { reason: String },

    #[error(
        "the {loss} loss can be evaluated but not trained, since l(z) - l(-z) is not -z: \
         use squared, double-hinge or logistic"
    )]
    UntrainableLoss { loss: String },

    #[error(
        "the {solver} solver cannot take the {loss} loss: use {}",
        loss.solvers().iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ")
    )]
    SolverMismatch { loss: LossName, solver: SolverName },

    #[error(
        "the {solver} backend is not in this build: \
         rebuild with `--features {solver}`, or use the default solver"
    )]
    BackendNotBuilt { solver: SolverName },

    #[error(
        "the {solver} solver found no answer that could be certified at lambda = {lambda:e} ({}): \
         scale the features, raise lambda, or try another solver",
        if gap.is_finite() { format!("relative gap {gap:.1e}, above 1e-6") } else { "no finite gap".into() }
    )]
    NotCertified {
        solver: String,
        lambda: f64,
        gap: f64,
    },

    #[error(
        "the pairs are too few, or their members too unalike, to estimate the prior: \
         give the prior, or collect more pairs"
    )]
    PriorNotIdentified,

    #[error("the {what} are too large for floating-point arithmetic: rescale the data")]
    Overflow { what: &'static str },

    #[error("{size} {what} are more than the limit of {limit}: use fewer")]
    TooLarge {
        what: &'static str,
        size: usize,
        limit: usize,
    },

    #[error("the fit was cancelled")]
    Cancelled,

    #[error(
        "{classes} classes need at least {needed} pairs, but these are worth {pairs}: \
         ask for fewer classes, or collect more pairs"
    )]
    TooManyClasses {
        classes: usize,
        pairs: usize,
        needed: usize,
    },

    #[error("row {} of the sparse points {fault}", row + 1)]
    InvalidSparseRow { row: usize, fault: &'static str },
}

impl Error {
    /// A stable name for the kind of error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::PriorOutOfRange { .. } | Self::EvenPrior => "invalid-prior",
            Self::InvalidLambda { .. } => "invalid-lambda",
            Self::Empty { .. } => "empty-data",
            Self::DimensionMismatch { .. }
            | Self::UnpairedMember { .. }
            | Self::InvalidSparseRow { .. } => "dimension-mismatch",
            Self::NonFinite { .. } => "non-finite",
            Self::InvalidWeight { .. } => "invalid-weight",
            Self::TooManyClasses { .. } => "too-few-pairs",
            Self::TooFew { what, .. } if what.ends_with("pairs") => "too-few-pairs",
            Self::TooFew { .. } => "too-few-points",
            Self::IdOutOfRange { .. } => "id-out-of-range",
            Self::InvalidOption { .. } => "invalid-option",
            Self::UntrainableLoss { .. } => "untrainable-loss",
            Self::SolverMismatch { .. } => "solver-mismatch",
            Self::BackendNotBuilt { .. } => "backend-not-built",
            Self::NotCertified { .. } => "not-certified",
            Self::PriorNotIdentified => "prior-not-identified",
            Self::Overflow { .. } | Self::TooLarge { .. } => "too-large",
            Self::Cancelled => "cancelled",
        }
    }

    /// Whether the caller's data or options are at fault.
    pub fn is_input(&self) -> bool {
        !matches!(self, Self::NotCertified { .. } | Self::Cancelled)
    }

    /// An [`Error::InvalidOption`].
    pub fn option(reason: impl Into<String>) -> Self {
        Self::InvalidOption {
            reason: reason.into(),
        }
    }
}

/// The `error`, unless the condition `holds`.
fn require(holds: bool, error: Error) -> Result<()> {
    if holds { Ok(()) } else { Err(error) }
}

#[inline]
pub fn check_len(what: &'static str, expected: usize, found: usize) -> Result<()> {
    let mismatch = Error::DimensionMismatch {
        what,
        expected,
        found,
    };
    require(expected == found, mismatch)
}

/// There must be at least one of `what`.
pub fn check_any(what: &'static str, count: usize) -> Result<()> {
    require(count > 0, Error::Empty { what })
}

pub fn check_limit(what: &'static str, size: usize, limit: usize) -> Result<()> {
    require(size <= limit, Error::TooLarge { what, size, limit })
}

/// Values that are computed from finite ones are finite too, unless they have overflowed.
pub fn check_overflow(what: &'static str, values: &[f64]) -> Result<()> {
    let is_finite = values.iter().all(|x| x.is_finite());
    require(is_finite, Error::Overflow { what })
}

pub fn check_prior(prior: f64) -> Result<()> {
    require(prior > 0.0 && prior < 1.0, Error::PriorOutOfRange { prior })
}

/// The unbiased risk divides by m = 2π − 1.
pub fn check_uneven_prior(prior: f64) -> Result<()> {
    check_prior(prior).and(require(prior != 0.5, Error::EvenPrior))
}

pub fn check_lambda(lambda: f64) -> Result<()> {
    let is_valid = lambda > 0.0 && lambda.is_finite();
    require(is_valid, Error::InvalidLambda { lambda })
}
