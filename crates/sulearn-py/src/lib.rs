//! `sulearn._native`: translates between Python's values and those of the library and the table
//! crate. `python/sulearn/_native.pyi` describes it from Python's side.

mod call;
mod fit;
mod inputs;
mod model;
mod objectives;
mod sums;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::fit::{can_stream, fit, is_unbiased, plan};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::objectives::{Pairing, unbiased_risk, zero_one_risk};
    #[pymodule_export]
    use crate::sums::{Subsample, merge_sums, sum_rows};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
