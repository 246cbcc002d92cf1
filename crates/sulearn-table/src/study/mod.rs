//! Work on labelled data: simulating a study, and evaluating its model.

pub(crate) mod draw;
pub(crate) mod evaluate;
pub(crate) mod features;
pub(crate) mod labels;
pub(crate) mod naming;
pub(crate) mod simulate;
mod urns;
