//! How columns become features. It is learned at `fit` and saved in the model.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::cell::{Code, DateOrder, Decimal, date};
use crate::limits::{FEATURES, INDICES};
use crate::words::{quoted, shown};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Encoding {
    /// Every column of the training table, used or not, for matching by position.
    pub header: Vec<String>,
    /// Set if the table was so wide that `header` has only the columns that some row filled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filled: Option<Filled>,
    /// Whether those names are the user's.
    pub named: bool,
    /// The index of the first column, 0 or 1, if the training table was LIBSVM.
    pub first_index: Option<usize>,
    /// The share of its rows that used index 0, if any did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub zero_share: Option<f64>,
    /// The decimal mark, if the training table showed one.
    pub decimal: Option<Decimal>,
    /// The name of the column of ids.
    pub id: Option<String>,
    /// Further spellings of a missing value.
    pub missing: Vec<String>,
    /// The columns that give features, in the features' order.
    pub columns: Vec<Encoded>,
}

/// Where the columns of the header are in a wider table. It needs version 2 of the model file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Filled {
    pub width: usize,
    /// From 0, rising.
    pub positions: Vec<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Encoded {
    pub name: String,
    #[serde(flatten)]
    pub kind: Kind,
    #[serde(flatten)]
    pub reading: Reading,
}

/// How one column was read, so that other tables are read alike.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Reading {
    /// Spellings of a missing value in this column alone. They need version 2 of the model file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// Codes, and the words that they stand for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<(Code, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<Unit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen: Option<Seen>,
    /// A number past these counts as missing. They need version 3.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    /// The word that follows its numbers, such as `kg`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suffix: Option<String>,
}

/// What a column's numbers count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Unit {
    /// 50% is 50.
    Percent,
    /// 50% is 0.5.
    Fraction,
    /// Days since 30 December 1899.
    Date,
}

/// The numbers that the fit saw.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Seen {
    /// It holds them all, and its ends are nobody's own.
    pub range: [f64; 2],
    /// In a model from before version 3, a number past these draws a warning and is scored as it stands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limits: Option<[f64; 2]>,
}

impl Reading {
    /// The numbers past which a value is far outside what the fit saw.
    pub(super) fn limits(&self) -> Option<[f64; 2]> {
        self.bounds.or_else(|| self.seen.as_ref()?.limits)
    }

    /// The day that a number stands for, if the column holds dates.
    pub(crate) fn shown(&self, value: f64) -> Option<String> {
        date::iso(value).filter(|_| self.unit == Some(Unit::Date))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub(crate) enum Kind {
    /// One feature. A missing cell is `fill`.
    Number { fill: f64 },
    /// An indicator for each level, but of two levels only for the second. `None` is the level of
    /// missing cells. A cell that is no level gets the levels' shares, which is to say their means.
    Category {
        levels: Vec<Option<String>>,
        shares: Vec<f64>,
        /// The share of the rows whose levels were too rare to name. If it is set, such a cell is the
        /// level `(other)`, where that is listed. It needs version 3.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pooled: Option<f64>,
    },
    /// One feature that is always 0, for a column that had no values.
    Empty,
}

impl Kind {
    /// How many of the first levels have no indicator.
    pub(crate) fn implied_levels(&self) -> usize {
        usize::from(matches!(self, Self::Category { levels, .. } if levels.len() == 2))
    }

    /// The levels that have an indicator, or `None` if the column is not categorical.
    pub(crate) fn indicated(&self) -> Option<&[Option<String>]> {
        match self {
            Self::Category { levels, .. } => Some(&levels[self.implied_levels()..]),
            Self::Number { .. } | Self::Empty => None,
        }
    }

    pub(crate) fn width(&self) -> usize {
        self.indicated().map_or(1, <[_]>::len)
    }
}

pub(crate) fn level_name(level: &Option<String>) -> &str {
    level.as_deref().unwrap_or("(missing)")
}

impl Encoding {
    pub(crate) fn dim(&self) -> usize {
        self.columns.iter().map(|column| column.kind.width()).sum()
    }

    /// Each column's features, with the column.
    pub(crate) fn spans(&self) -> impl Iterator<Item = (Range<usize>, &Encoded)> {
        self.columns.iter().scan(0, |end, column| {
            *end += column.kind.width();
            Some((*end - column.kind.width()..*end, column))
        })
    }

    /// The columns as the library takes them, for its controls and its messages.
    pub(crate) fn library_columns(&self) -> Vec<sulearn::Column> {
        let column = |(span, own): (_, &Encoded)| sulearn::Column::new(shown(&own.name), span);
        self.spans().map(column).collect()
    }

    /// The number of the training table's columns.
    pub(crate) fn full_width(&self) -> usize {
        (self.filled.as_ref()).map_or(self.header.len(), |filled| filled.width)
    }

    pub(crate) fn positions(&self) -> Option<&[u32]> {
        self.filled.as_ref().map(|filled| &filled.positions[..])
    }

    pub(crate) fn feature_names(&self) -> Vec<String> {
        let names = |Encoded { name, kind, .. }: &Encoded| match kind.indicated() {
            Some(levels) => (levels.iter().map(|l| format!("{name}={}", level_name(l)))).collect(),
            None => vec![name.clone()],
        };
        self.columns.iter().flat_map(names).collect()
    }

    /// What is wrong with an encoding that was read from a file.
    pub(crate) fn fault(&self) -> Option<String> {
        if self.header.len().max(self.dim()) > FEATURES {
            return Some(format!("it has more than {FEATURES} columns"));
        }
        let is_usable = |Filled { width, positions }: &Filled| {
            let fits = positions.last().is_none_or(|&at| (at as usize) < *width);
            let is_whole = positions.len() == self.header.len() && *width <= INDICES + 1;
            !self.named && fits && is_whole && positions.is_sorted_by(|a, b| a < b)
        };
        if !self.filled.as_ref().is_none_or(is_usable) {
            return Some("the positions of its columns are unusable".to_owned());
        }
        if self.first_index.is_some_and(|first| first > 1) {
            return Some("first_index is neither 0 nor 1".to_owned());
        }
        let mut unused: HashSet<_> = self.header.iter().collect();
        let mut names = self.columns.iter().map(|c| &c.name).chain(&self.id);
        if let Some(name) = names.find(|name| !unused.remove(name)) {
            return Some(format!("{} is repeated or not in the header", quoted(name)));
        }
        let is_sound = |column: &&Encoded| match &column.kind {
            Kind::Category {
                levels,
                shares,
                pooled,
            } => {
                let are_shares = shares.iter().chain(pooled).all(|x| (0.0..=1.0).contains(x));
                let is_one_each = levels.len() == shares.len() && levels.iter().all_unique();
                !levels.is_empty() && is_one_each && are_shares
            }
            _ => column.reading.bounds.is_none_or(|[low, high]| low <= high),
        };
        let name = quoted(&self.columns.iter().find(|column| !is_sound(column))?.name);
        Some(format!("the levels or bounds of {name} are unusable"))
    }
}
