//! From people's tables to a saved model and back to predictions: everything that the `sulearn`
//! command and the Python package share.
//!
//! [`Data`] is a file, some columns or a matrix. [`fit`] types and encodes its columns, finds the
//! rows that the pairs name, and returns a [`Model`] with its [`Summary`].
//!
//! ```
//! use sulearn::{LossName, Options};
//! use sulearn_table::{Data, Model, PairSet, ReadOptions, Training};
//!
//! let table = "id;age;town\na;20,5;x\nb;22;x\nc;;x\nd;25;x\ne;61;y\nf;64;y\n";
//! let data = Data::from_bytes("people.csv", table.into(), &ReadOptions::default())?;
//! let pairs = [["a", "b"], ["c", "d"]].map(|pair| pair.map(String::from));
//!
//! let mut training = Training::default();
//! training.id = Some("id".into());
//! training.similar = Some(PairSet::Ids(&pairs));
//! let mut options = Options::default();
//! (options.loss, options.prior, options.lambdas) = (Some(LossName::Squared), Some(0.7), vec![0.1]);
//!
//! let (model, _summary) = sulearn_table::fit(&data, &training, &options)?;
//! assert_eq!(model.features(), ["age", "town=y"]);
//! let (scores, _remarks) = Model::from_json(&model.to_json())?.scores(&data)?;
//! assert!(scores[0] > 0.0 && scores[5] < 0.0);
//! # Ok::<(), sulearn_table::Error>(())
//! ```

// For the one `json!` that holds a fit's summary.
#![recursion_limit = "256"]

mod cell;
mod columns;
mod error;
mod features;
mod fit;
mod limits;
mod links;
mod message;
mod model;
mod output;
mod remarks;
mod report;
mod settings;
mod source;
mod study;
mod words;

pub use cell::{DateOrder, Decimal};
pub use error::{Error, Result};
pub use fit::{Training, Weights, fit};
pub use links::{PairSet, PerRow, RowName, UnknownIds};
pub use message::{Remedy, Wording};
pub use model::Model;
pub use model::own_pairs::OwnPairs;
pub use model::predict::Classified;
pub use remarks::{Remarks, Warning};
pub use report::Summary;
pub use source::{Column, Data, ReadOptions};
pub use sulearn::Subsample;

/// What only the command and the experiments need. It is no part of this crate's interface,
/// and is not stable.
#[doc(hidden)]
pub mod internal {
    pub use crate::model::predict::predict;
    pub use crate::model::write_model;
    pub use crate::output::Output;
    pub use crate::report::curves::{Mark, Panel, Series, to_svg};
    pub use crate::report::plots::{Axis, FAINT, INK, PLAIN, paint};
    pub use crate::report::rows::{write_pairs, write_rows};
    pub use crate::report::text::table;
    pub use crate::settings::Settings;
    pub use crate::study::draw::{Draw, Form, Study};
    pub use crate::study::evaluate::{Evaluation, evaluate};
    pub use crate::study::features::{Features, Labeled, texts};
    pub use crate::study::labels::Labeling;
    pub use crate::study::naming::Confusion;
    pub use crate::study::pilot::PilotOptions;
    pub use crate::study::plan::{Plan, Planning, plan};
    pub use crate::study::simulate::{Simulated, simulate};

    impl crate::Error {
        /// An error of a front end's own.
        #[doc(hidden)]
        pub fn coded(code: &'static str, message: impl Into<String>) -> Self {
            Self::input(code, message)
        }
    }
}
