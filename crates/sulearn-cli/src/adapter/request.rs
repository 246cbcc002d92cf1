//! A request's fields, as the library's types.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::str::FromStr;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sulearn::{Error, Pairs, Points, Sample, Sums};
use sulearn_table::{Column, ReadOptions};

pub type Answer = Result<Value, Refusal>;

pub struct Refusal {
    pub code: &'static str,
    pub message: String,
}

impl Refusal {
    pub fn of_request(message: String) -> Self {
        Self {
            code: "invalid-request",
            message,
        }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self {
            code: error.code(),
            message: error.to_string(),
        }
    }
}

impl From<sulearn_table::Error> for Refusal {
    fn from(error: sulearn_table::Error) -> Self {
        Self {
            code: error.code(),
            message: error.to_string(),
        }
    }
}

/// JSON cannot spell NaN or an infinity, so those come as text.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number")]
enum Number {
    Finite(f64),
    Named(Named),
}

#[derive(Deserialize)]
enum Named {
    NaN,
    Infinity,
    #[serde(rename = "-Infinity")]
    MinusInfinity,
}

impl From<Number> for f64 {
    fn from(number: Number) -> Self {
        match number {
            Number::Finite(x) => x,
            Number::Named(Named::NaN) => Self::NAN,
            Number::Named(Named::Infinity) => Self::INFINITY,
            Number::Named(Named::MinusInfinity) => Self::NEG_INFINITY,
        }
    }
}

pub struct Request(Map<String, Value>);

impl Request {
    pub fn parse(line: &[u8]) -> Result<Self, Refusal> {
        let malformed = |error| {
            Refusal::of_request(format!("a request is one JSON object on one line: {error}"))
        };
        serde_json::from_slice(line).map(Self).map_err(malformed)
    }

    pub fn optional<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Refusal> {
        let value = self.0.get(name).map(T::deserialize).transpose();
        value.map_err(|error| Refusal::of_request(format!("`{name}`: {error}")))
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T, Refusal> {
        self.optional(name)?
            .ok_or_else(|| Refusal::of_request(format!("`{name}` is missing")))
    }

    /// One of the library's names, which refuses those that it does not know.
    pub fn name<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>, Refusal> {
        let text = self.optional::<String>(name)?;
        Ok(text.map(|text| text.parse()).transpose()?)
    }

    pub fn number(&self, name: &str) -> Result<f64, Refusal> {
        self.get::<Number>(name).map(f64::from)
    }

    /// A list that is left out is empty.
    pub fn list<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>, Refusal> {
        Ok(self.optional(name)?.unwrap_or_default())
    }

    pub fn numbers(&self, name: &str) -> Result<Vec<f64>, Refusal> {
        Ok(self
            .list::<Number>(name)?
            .into_iter()
            .map(f64::from)
            .collect())
    }

    pub fn matrix(&self, name: &str) -> Result<Matrix, Refusal> {
        let rows = self.list::<Vec<Number>>(name)?;
        let dim = rows.first().map(Vec::len);
        if let Some(row) = rows.iter().find(|row| row.len() != rows[0].len()) {
            let (what, expected, found) = ("values in each point", rows[0].len(), row.len());
            return Err(Error::DimensionMismatch {
                what,
                expected,
                found,
            }
            .into());
        }
        let values = rows.into_iter().flatten().map(f64::from).collect();
        Ok(Matrix { values, dim })
    }

    pub fn table(&self) -> Result<sulearn_table::Data<'static>, Refusal> {
        // Text that spells a number is read as that number, exactly.
        let text = |cell| match cell {
            Value::Null => None,
            Value::String(text) => Some(text),
            other => Some(other.to_string()),
        };
        let column = |cells: Vec<Value>| Column::Text(cells.into_iter().map(text).collect());
        let columns = self.get::<BTreeMap<String, _>>("columns")?.into_iter();
        let columns = columns.map(|(name, cells)| (name, column(cells))).collect();
        Ok(sulearn_table::Data::from_columns(
            columns,
            &ReadOptions::default(),
        )?)
    }

    pub fn data(&self) -> Result<Data, Refusal> {
        let pairs = |kind: &str| match (self.matrix(kind)?, self.optional(&format!("{kind}_rows"))?)
        {
            (points, None) => Ok(OwnedPairs::Points(points)),
            (Matrix { dim: None, .. }, Some(rows)) => Ok(OwnedPairs::Rows(rows)),
            _ => Err(Refusal::of_request(format!(
                "give `{kind}` or `{kind}_rows`, and not both"
            ))),
        };
        let weighted = self.0.contains_key("survey_weights");
        Ok(Data {
            unlabeled: self.matrix("unlabeled")?,
            weights: weighted
                .then(|| self.numbers("survey_weights"))
                .transpose()?,
            similar: pairs("similar")?,
            dissimilar: pairs("dissimilar")?,
        })
    }
}

pub struct Matrix {
    values: Vec<f64>,
    /// Unknown where there are no rows.
    dim: Option<usize>,
}

impl Matrix {
    pub fn points(&self, dim_if_empty: usize) -> Result<Points<'_>, Error> {
        Points::new(&self.values, self.dim.unwrap_or(dim_if_empty))
    }
}

enum OwnedPairs {
    Points(Matrix),
    Rows(Vec<[usize; 2]>),
}

impl OwnedPairs {
    fn view(&self, dim: usize) -> Result<Pairs<'_>, Error> {
        match self {
            Self::Points(members) => members.points(dim).map(Pairs::Points),
            Self::Rows(rows) => Ok(Pairs::Rows(rows)),
        }
    }
}

pub struct Data {
    unlabeled: Matrix,
    weights: Option<Vec<f64>>,
    similar: OwnedPairs,
    dissimilar: OwnedPairs,
}

impl Data {
    fn dim(&self) -> usize {
        match &self.similar {
            OwnedPairs::Points(members) => self.unlabeled.dim.or(members.dim),
            OwnedPairs::Rows(_) => self.unlabeled.dim,
        }
        .unwrap_or(1)
    }

    pub fn sample(&self) -> Result<Sample<'_>, Error> {
        let sample = Sample::new(self.unlabeled.points(self.dim())?)
            .with_similar(self.similar.view(self.dim())?)
            .with_dissimilar(self.dissimilar.view(self.dim())?);
        Ok(self
            .weights
            .as_ref()
            .map_or(sample, |weights| sample.with_weights(weights)))
    }

    /// Deals the rows and pairs out to `parts` sums, and merges those.
    pub fn merged_sums(&self, parts: NonZeroU8) -> Result<Sums, Refusal> {
        let (OwnedPairs::Points(similar), OwnedPairs::Points(dissimilar)) =
            (&self.similar, &self.dissimilar)
        else {
            return Err(Refusal::of_request("`parts` needs pairs as points".into()));
        };
        let (dim, parts) = (self.dim(), usize::from(parts.get()));
        let [u, s, d] = [&self.unlabeled, similar, dissimilar].map(|matrix| matrix.points(dim));
        let (u, s, d) = (u?, s?, d?);
        let mut merged = Sums::new(dim);
        for part in 0..parts {
            let deal = |values: &[f64], unit: usize| -> Vec<f64> {
                values
                    .chunks(unit)
                    .skip(part)
                    .step_by(parts)
                    .flatten()
                    .copied()
                    .collect()
            };
            let weights = self.weights.as_ref().map(|weights| deal(weights, 1));
            let mut sums = Sums::new(dim);
            sums.add_unlabeled(
                Points::new(&deal(u.values(), dim), dim)?,
                weights.as_deref(),
            )?;
            sums.add_similar(Points::new(&deal(s.values(), 2 * s.dim()), s.dim())?)?;
            sums.add_dissimilar(Points::new(&deal(d.values(), 2 * d.dim()), d.dim())?)?;
            merged.merge(&sums)?;
        }
        Ok(merged)
    }
}
