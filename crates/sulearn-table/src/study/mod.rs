//! Work on labelled data: simulating a study, evaluating its model, and planning its size.

pub(crate) mod draw;
pub(crate) mod evaluate;
pub(crate) mod features;
pub(crate) mod labels;
pub(crate) mod naming;
pub(crate) mod pilot;
pub(crate) mod plan;
pub(crate) mod simulate;
mod urns;
