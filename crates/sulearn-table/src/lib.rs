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

mod columns;
mod error;
mod evaluate;
mod fit;
mod hide;
mod labels;
mod limits;
mod model;
mod output;
mod predict;
mod read;
mod simulation;
mod summary;
mod words;

pub use columns::encoder::Remarks;
pub use error::{Error, Result, Warning};
pub use fit::ids::RowName;
pub use fit::pairs::PairSet;
pub use fit::roles::Weights;
pub use fit::{Training, fit};
pub use model::Model;
pub use read::data::{Column, Data, ReadOptions};
pub use read::number::Decimal;
pub use summary::Summary;

/// What only the command and the experiments need. It is no part of this crate's interface,
/// and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::evaluate::{Evaluation, evaluate};
    pub use crate::hide::{Simulated, simulate};
    pub use crate::labels::{Labeled, Labeling, read_labeled};
    pub use crate::model::write_model;
    pub use crate::output::Output;
    pub use crate::predict::predict;
    pub use crate::simulation::{Draw, Form, Study};
}
