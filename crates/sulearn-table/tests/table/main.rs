//! Tests of the table crate, through its public surface.

mod columns;
mod evaluation;
mod exports;
mod files;
mod formats;
mod libsvm;
mod limits;
mod model;
mod nominations;
mod output;
mod pairs;
mod sampling;
mod simulation;
mod sparse;
mod streaming;
mod summary;
mod support;
mod types;
