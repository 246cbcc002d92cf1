//! Columns whose types are declared: those of a frame, and of an SPSS, Stata or Parquet file.

use crate::cell::{Cell, Code, DAY_SECONDS, UNIX_EPOCH};

/// One column in memory. It is typed as a file's column is: text that spells numbers is numeric.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Column {
    /// NaN is missing.
    Numbers(Vec<f64>),
    /// `None` is missing.
    Text(Vec<Option<String>>),
    /// Levels of a category, even if they spell numbers. `None` is missing.
    Categories(Vec<Option<String>>),
    /// Moments, in seconds since 1970 began in UTC. NaN is missing.
    Dates(Vec<f64>),
    /// Durations or times of day, in seconds. NaN is missing.
    Durations(Vec<f64>),
}

impl Column {
    #[inline]
    pub(super) fn cell(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Numbers(values) => Cell::Number(values[row]),
            Self::Text(texts) | Self::Categories(texts) => {
                Cell::Text(texts[row].as_deref().unwrap_or(""))
            }
            Self::Dates(seconds) if seconds[row].is_nan() => Cell::EMPTY,
            Self::Dates(seconds) => Cell::Date(UNIX_EPOCH + seconds[row] / DAY_SECONDS, false),
            Self::Durations(seconds) => Cell::Number(seconds[row] / DAY_SECONDS),
        }
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Numbers(values) | Self::Dates(values) | Self::Durations(values) => values.len(),
            Self::Text(texts) | Self::Categories(texts) => texts.len(),
        }
    }
}

/// What a file says of one column, besides its name.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Codebook {
    /// The question, or the unit.
    pub label: String,
    /// Codes, and the words that they stand for.
    pub values: Vec<(Code, String)>,
    pub missing: Vec<String>,
    pub categorical: bool,
    /// Whether it is a frame's index, which names rows and is no feature.
    pub is_index: bool,
    /// Whether the file is weighted by it.
    pub is_weight: bool,
}
