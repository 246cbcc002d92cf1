//! What is said of each row besides its features: its class, group, stratum, cluster or subgroup.

use indexmap::IndexSet;
use itertools::Itertools;

use crate::cell::Spelling;
use crate::columns::{OTHER, Spellings, usual_spellings};
use crate::source::Row;
use crate::words::{is_among, quoted};
use crate::{Column, Data, Error, Remedy, Result};

/// One value for each row. `"town".into()` is the column of that name.
#[derive(Debug, Clone, serde::Deserialize)]
#[serde(from = "String")]
#[non_exhaustive]
pub enum PerRow<'a> {
    /// The column that holds them.
    Column(String),
    /// The values themselves.
    Values(&'a Column),
}

impl From<String> for PerRow<'_> {
    fn from(name: String) -> Self {
        Self::Column(name)
    }
}

impl From<&str> for PerRow<'_> {
    fn from(name: &str) -> Self {
        Self::Column(name.to_owned())
    }
}

/// What a column of levels is for, which says how a cell without one is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Known,
    Group,
    Strata,
    Cluster,
    By,
}

impl Part {
    pub(crate) fn option(self) -> &'static str {
        ["known_column", "group", "strata", "cluster", "by"][self as usize]
    }

    /// How programs write "none". Taken for a level, it would put all such rows in one class.
    fn is_null(self, level: &str) -> bool {
        let nulls = match self {
            // A subgroup is read as a feature is, in which NA may be a region.
            Self::By => return false,
            // "None" and "-" can be answers.
            Self::Known => "na nan null <na> .",
            _ => "na nan null <na> . none -",
        };
        is_among(nulls, &level.to_ascii_lowercase())
    }
}

/// A column of categories, numbered from 0 in the order of their names.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Levels {
    /// What the table calls the column.
    pub column: String,
    pub names: Vec<String>,
    pub of_row: Vec<Option<usize>>,
}

impl Levels {
    /// No rows at all, if nothing is `given`.
    pub(crate) fn given(data: &Data, given: Option<&PerRow>, part: Part) -> Result<Self> {
        match given {
            None => Ok(Self::default()),
            Some(PerRow::Column(name)) => Self::read(data, data.column(part.option(), name)?, part),
            Some(PerRow::Values(values)) => {
                let alone = vec![(part.option().to_owned(), (*values).clone())];
                Self::read(&Data::from_columns(alone, &Default::default())?, 0, part)
            }
        }
    }

    pub(crate) fn read(data: &Data, column: usize, part: Part) -> Result<Self> {
        Self::spelled(data, column, Spellings::declared(data).of(column), part)
    }

    pub(crate) fn spelled(
        data: &Data,
        column: usize,
        spelling: &Spelling,
        part: Part,
    ) -> Result<Self> {
        let level = |row: Row| {
            let level = spelling.level(row.cell(column));
            match level.filter(|level| !part.is_null(level)) {
                None if matches!(part, Part::Strata | Part::Cluster) => {
                    let message =
                        format!("column {} is empty or missing here", data.quoted(column));
                    let advice = "fill it in every row, or leave out {}";
                    Err(Error::input("missing-design", message)
                        .remedy(Remedy::new(advice, part.option())))
                }
                level => Ok([level.map(String::from)]),
            }
        };
        let mut names = IndexSet::new();
        let mut levels = Self::default();
        data.for_each(column + 1, level, |level| {
            let place = level.map(|name| names.insert_full(name).0);
            levels.of_row.push(place);
            Ok(())
        })?;
        levels.column = data.names[column].clone();
        levels.names = names.iter().cloned().collect();
        let mut names = names.iter().map(String::as_str).collect_vec();
        if matches!(part, Part::Known | Part::By) && !data.as_is()[column] {
            names = usual_spellings(&names.into_iter().zip(levels.sizes()).collect_vec());
        }
        Ok(levels.renamed(|level| Some(names[level])))
    }

    /// The same rows with a new name for each level, or none. Levels that get one name become one.
    pub(super) fn renamed<'a>(&self, name: impl Fn(usize) -> Option<&'a str>) -> Self {
        let value = |name: &str| name.parse().unwrap_or(f64::INFINITY);
        let order = |a: &&str, b: &&str| value(a).total_cmp(&value(b)).then_with(|| a.cmp(b));
        let all = (0..self.names.len()).map(name).collect_vec();
        let names: IndexSet<_> = all.iter().flatten().copied().sorted_by(order).collect();
        let places = Vec::from_iter(all.iter().map(|name| names.get_index_of((*name)?)));
        Self {
            column: self.column.clone(),
            names: names.into_iter().map(String::from).collect(),
            of_row: self.of_row.iter().map(|&level| places[level?]).collect(),
        }
    }

    /// The same, with the levels of fewer than `least` rows as one, so that no report names them.
    pub(crate) fn pooled(self, least: usize) -> Self {
        let sizes = self.sizes();
        let common = |at: usize| (sizes[at] >= least).then_some(&self.names[at][..]);
        self.renamed(|at| common(at).or(Some(OTHER)))
    }

    /// Refuses values that were given apart from a table of so many `rows`, and are more or fewer.
    pub(crate) fn check_rows(&self, rows: usize) -> Result<()> {
        let (name, found) = (quoted(&self.column), self.of_row.len());
        if found == rows || self.column.is_empty() {
            return Ok(());
        }
        let message = format!("{name} has {found} values for {rows} rows; give one for each row");
        Err(Error::input("dimension-mismatch", message))
    }

    /// The rows that have a level, each with it.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (usize, usize)> {
        (self.of_row.iter().enumerate()).filter_map(|(row, &level)| Some((row, level?)))
    }

    /// The number of rows that have each level.
    pub(crate) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.names.len()];
        (self.of_row.iter().flatten()).for_each(|&level| sizes[level] += 1);
        sizes
    }

    /// The number of rows that have none.
    pub(crate) fn gaps(&self) -> usize {
        self.of_row.iter().filter(|level| level.is_none()).count()
    }
}
