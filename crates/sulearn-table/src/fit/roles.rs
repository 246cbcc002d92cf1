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
            ("ignore", &training.ignore),
            ("categorical", &training.categorical),
        ] {
            // Several names may be joined by commas, unless a column is called just that.
            let names = names.iter().flat_map(|name| match option {
                "id" | "weight" => vec![&name[..]],
                _ if data.find(name).is_some() => vec![&name[..]],
                _ => name.split(',').collect(),
            });
            for name in names {
                let role = &mut roles[data.column(option, name)?];
                if let Some(other) = role.replace(option).filter(|other| *other != option) {
                    let message = format!("column {} is given two parts", quoted(name));
                    let error = Error::input("invalid-option", message)
                        .remedy(Remedy::new("drop it from {}", other));
                    return Err(error.remedy(Remedy::new("from {}", option)));
                }
            }
        }
        data.require_distinct_names(|_| true)?;
        let with_role = |option| roles.iter().position(|role| *role == Some(option));
        let feature = |(column, role): (usize, &Option<&str>)| {
            matches!(role, None | Some("categorical")).then_some((column, role.is_some()))
        };
        Ok(Self {
            id: with_role("id"),
            weight: with_role("weight"),
            features: roles.iter().enumerate().filter_map(feature).collect(),
        })
    }
}
