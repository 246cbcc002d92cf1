//! A request's fields, as the library's types.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::str::FromStr;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sulearn::{Pairs, Points, Sample, Sums};
use sulearn_table::{Column, Error, ReadOptions, Result};

pub fn malformed(message: impl Into<String>) -> Error {
    Error::coded("invalid-request", message)
}

/// JSON cannot spell NaN or an infinity, so those come as text.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Number(f64);

impl TryFrom<Value> for Number {
    type Error = &'static str;

    fn try_from(value: Value) -> std::result::Result<Self, Self::Error> {
        let number = match value.as_str() {
            Some(name @ ("NaN" | "Infinity" | "-Infinity")) => name.parse().ok(),
            _ => value.as_f64(),
        };
        number.map(Self).ok_or("expected a number")
    }
}

pub struct Request(Map<String, Value>);

impl Request {
    pub fn parse(line: &[u8]) -> Result<Self> {
        let fault = |error| malformed(format!("a request is one JSON object on one line: {error}"));
        serde_json::from_slice(line).map(Self).map_err(fault)
    }

    pub fn optional<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let value = self.0.get(name).map(T::deserialize).transpose();
        value.map_err(|error| malformed(format!("`{name}`: {error}")))
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.optional(name)?
            .ok_or_else(|| malformed(format!("`{name}` is missing")))
    }

    /// One of the library's names, which refuses those that it does not know.
    pub fn name<T: FromStr<Err = sulearn::Error>>(&self, name: &str) -> Result<Option<T>> {
        let text = self.optional::<String>(name)?;
        Ok(text.map(|text| text.parse()).transpose()?)
    }

    pub fn number(&self, name: &str) -> Result<f64> {
        Ok(self.get::<Number>(name)?.0)
    }

    /// A list that is left out is empty.
    pub fn list<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>> {
        Ok(self.optional(name)?.unwrap_or_default())
    }

    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        Ok(self.list::<Number>(name)?.iter().map(|x| x.0).collect())
    }

    pub fn matrix(&self, name: &str) -> Result<Matrix> {
        let rows = self.list::<Vec<Number>>(name)?;
        let dim = rows.first().map(Vec::len);
        if rows.iter().any(|row| Some(row.len()) != dim) {
            let message = format!("the points of `{name}` differ in length");
            return Err(Error::coded("dimension-mismatch", message));
        }
        let values = rows.iter().flatten().map(|x| x.0).collect();
        Ok(Matrix { values, dim })
    }

    pub fn table(&self) -> Result<sulearn_table::Data<'static>> {
        // Text that spells a number is read as that number, exactly.
        let text = |cell| match cell {
            Value::Null => None,
            Value::String(text) => Some(text),
            other => Some(other.to_string()),
        };
        let column = |cells: Vec<Value>| Column::Text(cells.into_iter().map(text).collect());
        let columns = self.get::<BTreeMap<String, _>>("columns")?.into_iter();
        let columns = columns.map(|(name, cells)| (name, column(cells))).collect();
        sulearn_table::Data::from_columns(columns, &ReadOptions::default())
    }

    /// Gives `work` the sample, with whatever else is said of its rows.
    pub fn with_sample<T>(&self, work: impl FnOnce(&Sample) -> sulearn::Result<T>) -> Result<T> {
        let (unlabeled, weights, dim) = self.unlabeled()?;
        let given = [self.pairs("similar")?, self.pairs("dissimilar")?];
        let [similar, dissimilar] = given.each_ref().map(|pairs| match pairs {
            (_, Some(rows)) => Ok(Pairs::Rows(rows)),
            (members, None) => members.points(dim).map(Pairs::Points),
        });
        let levels: Vec<Option<usize>> = self.list("subgroups")?;
        let sample = Sample::new(unlabeled.points(dim)?);
        let sample = (weights.as_ref()).map_or(sample, |weights| sample.with_weights(weights));
        Ok(work(
            &(sample.with_similar(similar?).with_dissimilar(dissimilar?))
                .with_groups(&self.list("groups")?)
                .with_known(&self.list("known")?)
                .with_checks(&self.list("checks")?)
                .with_strata(&self.list("strata")?)
                .with_clusters(&self.list("clusters")?)
                .with_subgroups((!levels.is_empty()).then_some(&levels[..]).as_slice()),
        )?)
    }

    /// Deals the rows and pairs out to `parts` sums, and merges those.
    pub fn merged_sums(&self, parts: NonZeroU8) -> Result<Sums> {
        let (unlabeled, weights, dim) = self.unlabeled()?;
        let [(similar, None), (dissimilar, None)] =
            [self.pairs("similar")?, self.pairs("dissimilar")?]
        else {
            return Err(malformed("`parts` needs pairs as points"));
        };
        let parts = usize::from(parts.get());
        let [u, s, d] = [&unlabeled, &similar, &dissimilar].map(|matrix| matrix.points(dim));
        let (u, s, d) = (u?, s?, d?);
        let mut merged = Sums::new(dim);
        for part in 0..parts {
            let deal = |values: &[f64], unit: usize| {
                Vec::from_iter(values.chunks(unit).skip(part).step_by(parts)).concat()
            };
            let weights = weights.as_ref().map(|weights| deal(weights, 1));
            let mut sums = Sums::new(dim);
            let unlabeled = deal(u.values(), dim);
            sums.add_unlabeled(Points::new(&unlabeled, dim)?, weights.as_deref())?;
            sums.add_similar(Points::new(&deal(s.values(), 2 * s.dim()), s.dim())?)?;
            sums.add_dissimilar(Points::new(&deal(d.values(), 2 * d.dim()), d.dim())?)?;
            merged.merge(&sums)?;
        }
        Ok(merged)
    }

    /// The unlabeled points, any weights, and the length of the sample's points.
    fn unlabeled(&self) -> Result<(Matrix, Option<Vec<f64>>, usize)> {
        let (points, weights) = (self.matrix("unlabeled")?, self.numbers("survey_weights")?);
        let dim = points.dim.or_else(|| self.matrix("similar").ok()?.dim);
        let is_weighted = self.0.contains_key("survey_weights");
        Ok((points, is_weighted.then_some(weights), dim.unwrap_or(1)))
    }

    /// The pairs of one kind, as points or else as rows.
    fn pairs(&self, kind: &str) -> Result<(Matrix, Option<Vec<[usize; 2]>>)> {
        let (points, rows) = (self.matrix(kind)?, self.optional(&format!("{kind}_rows"))?);
        if points.dim.is_some() && rows.is_some() {
            return Err(malformed(format!(
                "give `{kind}` or `{kind}_rows`, not both"
            )));
        }
        Ok((points, rows))
    }
}

pub struct Matrix {
    values: Vec<f64>,
    /// Unknown where there are no rows.
    dim: Option<usize>,
}

impl Matrix {
    pub fn points(&self, dim_if_empty: usize) -> Result<Points<'_>> {
        Ok(Points::new(&self.values, self.dim.unwrap_or(dim_if_empty))?)
    }
}
