//! The model's data: people, their links and their columns (section 10 of the specification).
//!
//! It is latent class regression joined to a degree-corrected block model (Karrer and Newman, 2011):
//!
//! ```text
//! a class    P(yᵢ = k | xᵢ) = εₖ + (1 − Σε)·softmax(W·zᵢ)ₖ
//! a link     has the factor ρ + (1 − ρ)·[it holds]/c, where c is the chance that it would hold with a stranger
//! a degree   has the factor θ(k | degree)/θ(k)
//! ```

mod basis;
mod controls;
mod graph;
mod identity;
mod sets;
mod study;
mod tiles;
mod units;
mod winsorise;

pub(crate) use basis::{Basis, Candidates, likeness, orthonormal};
pub(crate) use controls::{cells, column_values, is_flag};
pub(crate) use graph::{Graph, Kind, Link, Person};
pub(crate) use sets::Sets;
pub(crate) use study::Study;
pub(crate) use tiles::{LANES, Lanes, Tiles};
pub(crate) use units::sampling_units;
pub(crate) use winsorise::Winsorised;
