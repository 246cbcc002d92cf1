//! Finding a model's columns in another table.

use std::collections::HashMap;

use super::encoding::{Encoded, Encoding, Kind};
use crate::source::{Data, Indices};
use crate::words::{counted, listed, quoted};
use crate::{Error, Result, Warning};

/// A table, and where in it an encoding's columns are.
pub(crate) struct Binding<'a> {
    pub data: Data<'a>,
    /// For each encoded column. One that was empty in training need not be there.
    pub columns: Vec<Option<usize>>,
    pub id: Option<usize>,
    pub warnings: Vec<Warning>,
}

impl<'a> Binding<'a> {
    /// Matches by name where both sides have names, and else by position. `extra` is a column that
    /// the training table is not expected to have had, such as a label.
    pub(crate) fn new(encoding: &Encoding, data: &Data<'a>, extra: Option<usize>) -> Result<Self> {
        let mut warnings = Vec::new();
        let mut data = match data.indices() {
            Some(found) => {
                let indices =
                    libsvm_indices(encoding, found, data.rows.unwrap_or(0), &mut warnings);
                data.seen_through(
                    indices.map_err(|error| data.blame(error))?,
                    encoding.positions(),
                )
            }
            None if data.positions().is_some() => {
                let end = data.full_width();
                if end != encoding.full_width() {
                    return Err(other_width(end, encoding));
                }
                data.seen_through(Indices { first: 0, end }, encoding.positions())
            }
            None => data.clone(),
        };
        let used = encoding.columns.iter().map(|column| &column.name);
        let wanted: Vec<_> = used.chain(&encoding.id).cloned().collect();
        let mut found = data.find_all(&wanted);
        let is_absent = |(column, found): &(&Encoded, &Option<usize>)| {
            found.is_none() && column.kind != Kind::Empty
        };
        let absent = encoding.columns.iter().zip(&found).filter(is_absent);
        let absent: Vec<_> = absent.map(|(column, _)| &column.name).collect();

        if !data.has_header || !encoding.named && !absent.is_empty() {
            found = by_position(encoding, &wanted, &data, extra).map_err(|e| data.blame(e))?;
            if header_is_a_row(encoding, &found, &data) {
                data = data.with_header_as_row();
            }
        } else if !absent.is_empty() {
            data.require_distinct_names(|name, _| absent.iter().any(|wanted| *wanted == name))?;
            let message = format!(
                "the model needs {} that this table lacks: {}; it has {}",
                counted(absent.len(), "column"),
                listed(absent.iter().map(|name| quoted(name))),
                listed(data.names.iter().map(|name| quoted(name))),
            );
            return Err(data.blame(Error::input("missing-column", message)));
        }
        let id = found.split_off(encoding.columns.len()).pop().flatten();
        Ok(Self {
            data,
            columns: found,
            id,
            warnings,
        })
    }
}

fn libsvm_indices(
    encoding: &Encoding,
    found: Indices,
    rows: usize,
    warnings: &mut Vec<Warning>,
) -> Result<Indices> {
    if encoding.named {
        let message = "it is LIBSVM, but the model was fitted on named columns; give a table";
        return Err(Error::input("missing-column", message));
    }
    let first = encoding.first_index.unwrap_or(found.first);
    let end = first + encoding.full_width();
    if found.first < first {
        let message = "it uses index 0, but the model's indices count from 1; number the features \
                       as in the training file";
        return Err(Error::input("index-base", message));
    }
    let chance = |share: f64| (1.0 - share).powf(rows as f64);
    if found.first > first
        && encoding
            .zero_share
            .is_some_and(|share| chance(share) < 1e-3)
    {
        let message = "no row has index 0, which the training file often had; if this file counts \
                       from 1, its scores are wrong: number its features from 0";
        warnings.push(Warning::new("index-base", message));
    }
    if found.end > end {
        let (last, known) = (found.end - 1, end.saturating_sub(1));
        let mut message = format!(
            "indices reach {last}, but the model knows none above {known} and ignores them"
        );
        if found.first > first && found.end == end + 1 {
            message += "; this file may count from 1, whereas the training file counted from 0";
        }
        warnings.push(Warning::new("unseen-features", message));
    }
    Ok(Indices { first, end })
}

/// The table must have the training table's columns or only the used ones, but for `extra`.
fn by_position(
    encoding: &Encoding,
    wanted: &[String],
    data: &Data,
    extra: Option<usize>,
) -> Result<Vec<Option<usize>>> {
    let all: Vec<_> = (0..data.names.len()).collect();
    let others: Vec<_> = all.iter().copied().filter(|&c| Some(c) != extra).collect();
    let used = &wanted[..encoding.columns.len()];
    let filled = encoding
        .positions()
        .filter(|_| others.len() == encoding.full_width());
    let filled: Option<Vec<_>> =
        filled.map(|filled| filled.iter().map(|&at| others[at as usize]).collect());
    let layouts = [
        (&encoding.header[..], filled.as_ref().unwrap_or(&others)),
        (&encoding.header, &all),
        (used, &others),
    ];
    let Some((names, columns)) = layouts.into_iter().find(|(n, c)| n.len() == c.len()) else {
        return Err(other_width(others.len(), encoding));
    };
    let positions: HashMap<_, _> = names.iter().zip(columns.iter().copied()).collect();
    Ok((wanted.iter().map(|name| positions.get(name).copied())).collect())
}

fn other_width(width: usize, encoding: &Encoding) -> Error {
    let message = format!(
        "there are {}, but the model was fitted on {}; without names on both sides, columns are \
         matched by position, so give the same ones in the same order",
        counted(width, "column"),
        encoding.full_width()
    );
    Error::input("dimension-mismatch", message)
}

/// Whether what was guessed to be a header holds the model's levels. A few rows of words give the
/// guess little to go on.
fn header_is_a_row(encoding: &Encoding, found: &[Option<usize>], data: &Data) -> bool {
    let is_level = |(column, at): (&Encoded, &Option<usize>)| match (&column.kind, at) {
        (Kind::Category { levels, .. }, Some(at)) => {
            levels.contains(&Some(data.names[*at].clone()))
        }
        _ => false,
    };
    let guessed =
        data.has_header && data.options.header.is_none() && data.options.header_rows.is_none();
    guessed && encoding.columns.iter().zip(found).any(is_level)
}
