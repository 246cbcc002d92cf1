//! Tests of the table crate, through its public surface.

mod classes;
mod columns;
mod controls;
mod evaluation;
mod exports;
mod files;
mod formats;
mod known;
mod libsvm;
mod limits;
mod model;
mod nominations;
mod output;
mod own_pairs;
mod pairs;
mod population;
mod sampling;
mod simulation;
mod sparse;
mod streaming;
mod subgroups;
mod summary;
mod support;
mod types;
