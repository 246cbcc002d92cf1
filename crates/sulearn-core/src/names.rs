//! The choices that can be made by name, spelled as on the command line.

use crate::Error;

/// Defines an enum whose variants are typed, printed and saved by name.
#[doc(hidden)]
#[macro_export]
macro_rules! names {
    ($(#[$meta:meta])* $type:ident, $what:literal { $($(#[$doc:meta])* $variant:ident = $name:literal,)+ }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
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

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(text: D) -> std::result::Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(text)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(name: &str) -> $crate::Result<Self> {
                match name {
                    $($name => Ok(Self::$variant),)+
                    _ => Err($crate::names::unknown($what, name, &[$($name),+])),
                }
            }
        }
    };
}

pub fn unknown(what: &str, name: &str, choices: &[&str]) -> Error {
    if what == "loss" && matches!(name, "hinge" | "zero-one") {
        return Error::UntrainableLoss { loss: name.into() };
    }
    let choices = choices.join(", ");
    Error::option(format!("there is no {what} named {name:?}: use {choices}"))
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
    /// The solvers that have a name, whether or not this build has them.
    SolverName, "solver" {
        /// [`LinearSystem`](crate::solver::LinearSystem).
        LinearSystem = "linear-system",
        /// [`Newton`](crate::solver::Newton).
        Newton = "newton",
        /// [`InteriorPoint`](crate::solver::InteriorPoint).
        InteriorPoint = "interior-point",
        /// The plug-in `sulearn-clarabel`.
        Clarabel = "clarabel",
        /// The plug-in `sulearn-osqp`.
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
