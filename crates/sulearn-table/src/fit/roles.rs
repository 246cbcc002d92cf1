//! What each column is for.

use super::Training;
use crate::source::Data;
use crate::words::quoted;
use crate::{Error, Remedy, Result};

/// Survey weights.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Weights<'a> {
    /// The column that holds them.
    Column(String),
    /// One for each row.
    Values(&'a [f64]),
}

/// The columns that the options give a part to.
pub(super) struct Roles {
    pub id: Option<usize>,
    pub weight: Option<usize>,
    /// The columns that hold partners' ids.
    pub partners: Vec<usize>,
    /// The rest, in order, each with whether it was declared categorical.
    pub features: Vec<(usize, bool)>,
}

impl Roles {
    pub(super) fn new(data: &Data, training: &Training) -> Result<Self> {
        let weight = match &training.weights {
            Some(Weights::Column(name)) => std::slice::from_ref(name),
            _ => &[],
        };
        let mut roles = vec![None; data.names.len()];
        for (option, names) in [
            ("id", training.id.as_slice()),
            ("weight", weight),
            ("pairs_from", &training.pairs_from),
            ("ignore", &training.ignore),
            ("categorical", &training.categorical),
        ] {
            let columns = match option {
                "id" | "weight" => names.iter().map(|name| data.column(option, name)).collect(),
                _ => data.columns(option, names),
            };
            for column in columns? {
                let (role, name) = (&mut roles[column], &data.names[column]);
                if let Some(other) = role.replace(option).filter(|other| *other != option) {
                    let message = format!("column {} is given two parts", quoted(name));
                    let error = Error::input("invalid-option", message)
                        .remedy(Remedy::new("drop it from {}", other));
                    return Err(error.remedy(Remedy::new("from {}", option)));
                }
            }
        }
        // Columns of one name are told apart by giving all but one of them a part.
        data.require_distinct_names(|_, columns| {
            columns.iter().filter(|&&c| roles[c].is_none()).count() > 1
        })?;
        let with_role = |option| roles.iter().position(|role| *role == Some(option));
        let feature = |(column, role): (usize, &Option<&str>)| {
            let labelled = data
                .codebooks
                .get(&column)
                .is_some_and(|book| book.categorical);
            matches!(role, None | Some("categorical"))
                .then_some((column, role.is_some() || labelled))
        };
        Ok(Self {
            id: with_role("id"),
            weight: with_role("weight"),
            partners: (0..roles.len())
                .filter(|&c| roles[c] == Some("pairs_from"))
                .collect(),
            features: roles.iter().enumerate().filter_map(feature).collect(),
        })
    }
}
