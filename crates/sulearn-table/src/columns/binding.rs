//! Finding a model's columns in another table.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::{Encoded, Encoder, Encoding, Kind, Spellings};
use crate::words::{counted, quoted_list};
use crate::{Data, Error, Remarks, Result};

impl<'a> Encoder<'a> {
    /// Matches by name where both sides have names, and else by position. `extra` is a column that
    /// the training table is not expected to have had, such as a label.
    pub(crate) fn new(
        encoding: &'a Encoding,
        data: &Data<'a>,
        extra: Option<usize>,
    ) -> Result<Self> {
        let mut remarks = Remarks::default();
        let width = data.full_width();
        let mut data = match data.indices() {
            Some(found) => {
                let indices = libsvm_indices(encoding, found, data, &mut remarks);
                data.seen_through(indices.map_err(|e| data.blame(e))?, encoding.positions())
            }
            None if data.positions().is_none() => data.clone(),
            None if width != encoding.full_width() => return Err(other_width(width, encoding)),
            None => data.seen_through(0..width, encoding.positions()),
        };
        let used = encoding.columns.iter().map(|column| &column.name);
        let wanted = used.chain(&encoding.id).cloned().collect_vec();
        let mut found = data.find_all(&wanted);
        let needed = encoding.columns.iter().zip(&found);
        let absent = needed.filter(|(column, at)| at.is_none() && column.kind != Kind::Empty);
        let absent = absent.map(|(column, _)| &column.name[..]).collect_vec();
        if !data.has_header || !encoding.named && !absent.is_empty() {
            found = by_position(encoding, &wanted, &data, extra).map_err(|e| data.blame(e))?;
            if header_is_a_row(encoding, &found, &data) {
                data = data.with_header_as_row();
            }
        } else if !absent.is_empty() {
            data.require_distinct(|name, _| absent.contains(&name))?;
            let message = format!(
                "the model needs {} that this table lacks: {}; it has {}",
                counted(absent.len(), "column"),
                quoted_list(&absent),
                quoted_list(&data.names),
            );
            return Err(data.blame(Error::input("missing-column", message)));
        }
        let id = found.split_off(encoding.columns.len()).pop().flatten();
        let mut spellings = Spellings::bound(&data, encoding, &found)?;
        spellings.remarks.include("", remarks);
        Ok(Self {
            encoding,
            data,
            columns: found,
            id,
            spellings,
            repairs: true,
        })
    }
}

/// The indices of a LIBSVM file that are the encoding's columns, given those that were `found` in it.
fn libsvm_indices(
    encoding: &Encoding,
    found: Range<usize>,
    data: &Data,
    remarks: &mut Remarks,
) -> Result<Range<usize>> {
    if encoding.named {
        let message = "it is LIBSVM, but the model was fitted on named columns; give a table";
        return Err(Error::input("missing-column", message));
    }
    let (start, width) = (found.start, encoding.full_width());
    let own = encoding.first_index.unwrap_or(start);
    // The chance that no row would use index 0, if the file counted as the fit's did.
    let chance = (1.0 - encoding.zero_share.unwrap_or(0.0)).powf(data.rows.unwrap_or(0) as f64);
    let lacks_zero = start > own && chance < 1e-3;
    let is_shifted = start != own && found.len() == width;
    let first = match data.options.first_index {
        Some(given) => given,
        None if is_shifted && (lacks_zero || start == 0) => {
            let note = format!("counted its indices from {start}, and the fit's from {own}");
            remarks.guessed(note, "first_index");
            start
        }
        None if is_shifted || lacks_zero || start < own => {
            let sign = ["it uses index 0", "no row has index 0"][start];
            let message = format!(
                "{sign}, so it may count from {start}, whereas the fit's file counted from {own}"
            );
            return Err(Error::input("index-base", message).remedy("say which with {first_index}"));
        }
        None => own,
    };
    if found.end > first + width {
        let (last, known) = (found.end - 1, (first + width).saturating_sub(1));
        let finding = format!("indices reach {last}, but the model knows none above {known}");
        remarks.warn("unseen-features", finding + " and ignores them");
    }
    Ok(first..first + width)
}

/// The table must have the training table's columns or only the used ones, but for `extra`.
fn by_position(
    encoding: &Encoding,
    wanted: &[String],
    data: &Data,
    extra: Option<usize>,
) -> Result<Vec<Option<usize>>> {
    let all = Vec::from_iter(0..data.names.len());
    let others = Vec::from_iter(all.iter().copied().filter(|&column| Some(column) != extra));
    let filled = (encoding.positions()).filter(|_| others.len() == encoding.full_width());
    let filled = filled.map(|filled| filled.iter().map(|&at| others[at as usize]).collect());
    let layouts = [
        (&encoding.header[..], filled.as_ref().unwrap_or(&others)),
        (&encoding.header, &all),
        (&wanted[..encoding.columns.len()], &others),
    ];
    let layout = layouts.into_iter().find(|(n, c)| n.len() == c.len());
    let (names, columns) = layout.ok_or_else(|| other_width(others.len(), encoding))?;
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
    let is_level = |(column, at): (&Encoded, &Option<usize>)| match (&column.kind, *at) {
        (Kind::Category { levels, .. }, Some(at)) => levels.contains(&Some(data.names[at].clone())),
        _ => false,
    };
    let is_guess = data.options.header.is_none() && data.options.header_rows.is_none();
    data.has_header && is_guess && encoding.columns.iter().zip(found).any(is_level)
}
