//! The choices that can be made by name, spelled as on the command line.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Error;

macro_rules! names {
    ($(#[$meta:meta])* $type:ident, $what:literal { $($(#[$doc:meta])* $variant:ident = $name:literal,)+ }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        $(#[$meta])*
        #[non_exhaustive]
        pub enum $type {
            $($(#[$doc])* #[serde(rename = $name)] $variant,)+
        }

        impl $type {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name as it is typed and printed.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self, Error> {
                match name {
                    $($name => Ok(Self::$variant),)+
                    _ => Err(unknown($what, name, &[$($name),+])),
                }
            }
        }
    };
}

fn unknown(what: &str, name: &str, choices: &[&str]) -> Error {
    if what == "loss" && matches!(name, "hinge" | "zero-one") {
        return Error::UntrainableLoss { loss: name.into() };
    }
    Error::option(format!(
        "there is no {what} named {name:?}: use {}",
        choices.join(", ")
    ))
}

names! {
    /// What is optimised.
    Estimator, "estimator" {
        /// The pair likelihood: uses who is paired with whom, and needs no prior. Not convex.
        Likelihood = "likelihood",
        /// The paper's unbiased risk: convex, and certified.
        Unbiased = "unbiased",
    }
}

names! {
    /// The built-in losses that can be trained.
    LossName, "loss" {
        /// [`Squared`](crate::loss::Squared).
        Squared = "squared",
        /// [`DoubleHinge`](crate::loss::DoubleHinge).
        DoubleHinge = "double-hinge",
        /// [`Logistic`](crate::loss::Logistic).
        Logistic = "logistic",
    }
}

names! {
    /// The built-in solvers, whether or not this build has them.
    SolverName, "solver" {
        /// [`LinearSystem`](crate::solver::LinearSystem).
        LinearSystem = "linear-system",
        /// [`Newton`](crate::solver::Newton).
        Newton = "newton",
        /// [`InteriorPoint`](crate::solver::InteriorPoint).
        InteriorPoint = "interior-point",
        /// Clarabel, behind the default feature `clarabel`.
        Clarabel = "clarabel",
        /// OSQP, behind the feature `osqp`.
        Osqp = "osqp",
    }
}

names! {
    /// The built-in models.
    #[derive(Default)]
    ModelName, "model" {
        /// [`Linear`](crate::model::Linear).
        #[default]
        Linear = "linear",
        /// [`Gaussian`](crate::model::Gaussian), with its width chosen on held-out data.
        Gaussian = "gaussian",
    }
}

names! {
    /// How columns are scaled before the model sees them.
    #[derive(Default)]
    Scale, "scale" {
        /// Mean 0 and variance 1 on the unlabeled points; a two-valued column gets a range of 2.
        Standard = "standard",
        /// As given.
        None = "none",
        /// For word counts: each column times its inverse document frequency, then each row to length 1.
        TfIdf = "tf-idf",
        /// `TfIdf` where the rows hold word counts, and otherwise `Standard`.
        #[default]
        Auto = "auto",
    }
}

names! {
    /// How the pairs were collected.
    Design, "design" {
        /// Two points are drawn at random, and kept if their classes agree (or differ).
        Random = "random",
        /// One point is drawn at random, and names a partner of its own (or the other) class.
        Nominated = "nominated",
    }
}

names! {
    /// How far held-out pairs support a fit.
    Verdict, "verdict" {
        /// The classes are clearly there, and well told apart.
        Reliable = "reliable",
        /// There is some signal, but the fit should not be relied on.
        Doubtful = "doubtful",
        /// Partners are no more alike than chance allows.
        NoSignal = "no-signal",
    }
}

impl LossName {
    /// The solvers that can take this loss, the default first.
    pub fn solvers(self) -> &'static [SolverName] {
        use SolverName::*;
        match self {
            Self::Squared => &[LinearSystem, Newton, Clarabel, Osqp],
            Self::DoubleHinge => &[InteriorPoint, Clarabel, Osqp],
            Self::Logistic => &[Newton, Clarabel],
        }
    }
}

impl SolverName {
    /// Whether this build has the solver.
    pub fn is_built(self) -> bool {
        (self != Self::Clarabel || cfg!(feature = "clarabel"))
            && (self != Self::Osqp || cfg!(feature = "osqp"))
    }
}
