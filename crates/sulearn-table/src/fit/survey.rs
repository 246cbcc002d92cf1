//! Reading the unlabeled table: one pass to type its columns and, unless they were all plain
//! numbers and so were kept as they came, a second to encode them.

use super::Training;
use super::roles::{Roles, Weights};
use super::sink::{Plan, Sink};
use crate::columns::binding::Binding;
use crate::columns::encoder::{Encoder, Remarks, missing_note};
use crate::columns::encoding::{Encoded, Encoding, Kind};
use crate::columns::profile::Profile;
use crate::columns::typing::{Candidate, Typist, needs_recount};
use crate::columns::{total_place, total_row};
use crate::error::Place;
use crate::limits::{COLUMNS, too_large};
use crate::read::cell::{Spelling, Value};
use crate::read::data::{Data, unnamed};
use crate::read::number::Decimal;
use crate::read::scan::{Block, Row, Scanned};
use crate::words::quoted;
use crate::{Error, Result, Warning};

/// The unlabeled table, read.
pub(super) struct Surveyed<'a> {
    pub encoding: Encoding,
    pub sink: Sink<'a>,
    pub rows: usize,
    /// For each encoded column.
    pub missing: Vec<usize>,
    pub remarks: Remarks,
}

struct Survey<'a> {
    data: &'a Data<'a>,
    roles: &'a Roles,
    weights: Option<&'a [f64]>,
    spelling: Spelling,
}

/// What the first pass finds in one block.
struct Part {
    profiles: Vec<Profile>,
    /// The features, if they are wanted and every cell was a number.
    numbers: Option<Vec<f64>>,
    weights: Vec<f64>,
    /// Where the last row is, if it begins with a word such as "Total".
    total: Option<Place>,
}

/// What it finds in the whole table.
struct Findings {
    profiles: Vec<Profile>,
    scanned: Scanned,
    total: Option<Place>,
}

pub(super) fn read<'a>(
    data: &'a Data<'a>,
    roles: &'a Roles,
    training: &Training<'a>,
    plan: Plan<'a>,
) -> Result<Surveyed<'a>> {
    let columns = roles.features.iter().map(|&(column, _)| column);
    let decimal = data.decimal(&columns.chain(roles.weight).collect::<Vec<_>>(), None)?;
    let survey = Survey {
        data,
        roles,
        weights: match training.weights {
            Some(Weights::Values(weights)) => Some(weights),
            _ => None,
        },
        spelling: Spelling::new(decimal.unwrap_or(Decimal::Point), &data.options.missing),
    };
    let width = roles.features.len();
    survey.require_columns(width)?;
    plan.check_size(data.rows.unwrap_or(0), width)
        .map_err(|error| data.blame(error))?;

    let mut sink = data.matrix().is_none().then(|| Sink::new(plan, width));
    let mut findings = survey.profile(&roles.features, &mut sink)?;
    let rows = findings.scanned.rows;
    survey.check_weights(rows)?;
    survey.recount(&mut findings.profiles)?;

    let mut remarks = survey.remarks(&findings, decimal);
    let typed = survey.type_columns(&findings.profiles, &mut remarks.warnings)?;
    let (sources, (columns, missing)): (Vec<_>, (Vec<Encoded>, Vec<_>)) = typed.into_iter().unzip();
    let names = columns.iter().map(|column| &column.name[..]);
    remarks
        .notes
        .extend(missing_note(names.zip(missing.iter().copied())));
    let encoding = Encoding {
        header: data.names.clone(),
        named: data.has_header,
        first_index: data.indices().map(|indices| indices.first),
        decimal,
        id: roles.id.map(|column| data.names[column].clone()),
        missing: data.options.missing.clone(),
        columns,
    };

    let is_plain =
        sources.len() == width && findings.profiles.iter().all(|p| p.numbers.count == rows);
    let sink = match (sink.filter(|_| is_plain), data.matrix()) {
        (Some(sink), _) => sink,
        (None, Some(points)) if is_plain && width == points.dim() => {
            Sink::borrowing(plan, points, survey.weights.unwrap_or_default())
        }
        (None, _) => survey.encode(&encoding, sources, plan, rows)?,
    };
    Ok(Surveyed {
        encoding,
        sink,
        rows,
        missing,
        remarks,
    })
}

impl<'a> Survey<'a> {
    fn require_columns(&self, count: usize) -> Result<()> {
        if count == 0 {
            let message = "no column is left to learn from; columns of ids and free text, and those \
                           given to --id, --weight and --ignore, are not used";
            return Err(self.data.blame(Error::input("empty-data", message)));
        }
        Ok(())
    }

    /// Checks weights that were given as values.
    fn check_weights(&self, rows: usize) -> Result<()> {
        let Some(weights) = self.weights else {
            return Ok(());
        };
        if weights.len() != rows {
            let message = format!("there are {} weights for {rows} rows", weights.len());
            return Err(Error::input("dimension-mismatch", message));
        }
        match weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
            Some(at) => {
                let message = format!("the weight is {}; give a number, 0 or more", weights[at]);
                Err(Error::input("invalid-weight", message).at(Place::Position(at)))
            }
            None => Ok(()),
        }
    }

    fn weight(&self, row: &Row) -> Result<Option<f64>> {
        let Some(column) = self.roles.weight else {
            return Ok(self.weights.and_then(|all| all.get(row.index)).copied());
        };
        match self.spelling.value(row.cells[column]) {
            Value::Number(weight) if weight >= 0.0 => Ok(Some(weight)),
            _ => {
                let (name, text) = (&self.data.names[column], row.cells[column].text());
                let (name, text) = (quoted(name), quoted(&text));
                let message =
                    format!("the weight in column {name} is {text}; give a number, 0 or more");
                Err(Error::input("invalid-weight", message))
            }
        }
    }

    /// Profiles these columns. Their numbers go to the sink, until a cell that is none ends it.
    fn profile(&self, columns: &[(usize, bool)], sink: &mut Option<Sink>) -> Result<Findings> {
        let keeps = sink.is_some();
        let mut profiles = vec![Profile::default(); columns.len()];
        let mut total = None;
        let work = |block: &Block| self.profile_block(block, columns, keeps);
        let scanned = self.data.scan(work, |part| {
            (profiles.iter_mut().zip(part.profiles)).for_each(|(all, more)| all.merge(more));
            total = part.total;
            match (&mut *sink, part.numbers) {
                (Some(sink), Some(numbers)) => sink.push_unlabeled(&numbers, &part.weights)?,
                _ => *sink = None,
            }
            Ok(())
        })?;
        self.data.require_rows(scanned)?;
        Ok(Findings {
            profiles,
            scanned,
            total,
        })
    }

    /// [`profile_block`](Self::profile_block) for a block of nothing but plain numbers.
    fn profile_plain_block(
        &self,
        block: &Block,
        columns: &[(usize, bool)],
        keeps: bool,
    ) -> Option<Part> {
        let weighted = self.weights.is_some() || self.roles.weight.is_some();
        if weighted
            || !self.spelling.is_plain()
            || columns.iter().any(|&(_, categorical)| categorical)
        {
            return None;
        }
        let mut profiles = vec![Profile::default(); columns.len()];
        let mut numbers = Vec::with_capacity(if keeps {
            block.len() * columns.len()
        } else {
            0
        });
        block.for_each_plain_row(|row| {
            let values = columns.iter().map(|&(column, _)| row[column]);
            profiles
                .iter_mut()
                .zip(values.clone())
                .for_each(|(profile, x)| profile.numbers.add(x));
            if keeps {
                numbers.extend(values);
            }
        })?;
        Some(Part {
            profiles,
            numbers: Some(numbers),
            weights: Vec::new(),
            total: None,
        })
    }

    fn profile_block(&self, block: &Block, columns: &[(usize, bool)], keeps: bool) -> Result<Part> {
        if let Some(part) = self.profile_plain_block(block, columns, keeps) {
            return Ok(part);
        }
        let cells = if keeps {
            block.len() * columns.len()
        } else {
            0
        };
        let mut profiles = vec![Profile::default(); columns.len()];
        let (mut numbers, mut weights) = (Vec::with_capacity(cells), Vec::new());
        let mut total = None;
        block.for_each_row(|row| {
            for (&(column, categorical), profile) in columns.iter().zip(&mut profiles) {
                let (cell, name) = (row.cells[column], &self.data.names[column]);
                if categorical {
                    profile.add_level(cell, &self.spelling);
                } else if let Some(x) = profile.add(cell, &self.spelling, name, row.place)
                    && keeps
                {
                    numbers.push(x);
                }
            }
            weights.extend(self.weight(&row)?);
            total = total_place(&row);
            Ok(())
        })?;
        let numbers = (numbers.len() == cells).then_some(numbers);
        Ok(Part {
            profiles,
            numbers,
            weights,
            total,
        })
    }

    /// Profiles again, as categories, the columns that hold more words than numbers.
    fn recount(&self, profiles: &mut [Profile]) -> Result<()> {
        let mixed = profiles.iter_mut().zip(&self.roles.features);
        let mixed = mixed.filter(|(profile, _)| needs_recount(profile));
        let (mixed, columns): (Vec<_>, Vec<_>) = mixed.map(|(p, &(c, _))| (p, (c, true))).unzip();
        if !columns.is_empty() {
            let recounted = self.profile(&columns, &mut None)?.profiles;
            mixed
                .into_iter()
                .zip(recounted)
                .for_each(|(old, new)| *old = new);
        }
        Ok(())
    }

    fn remarks(&self, findings: &Findings, decimal: Option<Decimal>) -> Remarks {
        let mut notes = self.data.notes(findings.scanned);
        if decimal == Some(Decimal::Comma) && self.data.options.decimal.is_none() {
            notes.push("read commas in numbers as decimal marks".to_owned());
        }

        Remarks {
            notes,
            warnings: findings.total.map(total_row).into_iter().collect(),
        }
    }

    /// The columns that give features: where each is, its encoding, and its missing cells.
    fn type_columns(
        &self,
        profiles: &[Profile],
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<(usize, (Encoded, usize))>> {
        let (mut typist, mut typed, mut dim) = (Typist::default(), Vec::new(), 0);
        for (&(column, declared), profile) in self.roles.features.iter().zip(profiles) {
            let name = &self.data.names[column];
            let nameless = self.data.has_header && *name == unnamed(column);
            let candidate = Candidate {
                name,
                profile,
                declared,
                nameless,
            };
            if let Some(kind) = typist.kind(&candidate).map_err(|e| self.data.blame(e))? {
                let is_category = matches!(kind, Kind::Category { .. });
                let missing = profile.missing + if is_category { 0 } else { profile.na };
                dim += kind.width();
                typed.push((
                    column,
                    (
                        Encoded {
                            name: name.clone(),
                            kind,
                        },
                        missing,
                    ),
                ));
            }
        }
        self.require_columns(typed.len())?;
        if dim > COLUMNS {
            return Err(self.data.blame(too_large(format!(
                "the categories give {dim} features, more than the limit of {COLUMNS}; use fewer"
            ))));
        }
        warnings.extend(typist.into_warnings());
        Ok(typed)
    }

    fn encode(
        &self,
        encoding: &Encoding,
        sources: Vec<usize>,
        plan: Plan<'a>,
        rows: usize,
    ) -> Result<Sink<'a>> {
        plan.check_size(rows, encoding.dim())
            .map_err(|error| self.data.blame(error))?;
        let binding = Binding {
            data: self.data.clone(),
            columns: sources.into_iter().map(Some).collect(),
            id: self.roles.id,
            warnings: Vec::new(),
        };
        let mut sink = Sink::new(plan, encoding.dim());
        Encoder::bound(encoding, binding, self.spelling.clone()).scan(
            |row| self.weight(row).map(Some),
            |features, weights| Ok((features, weights.into_iter().flatten().collect::<Vec<_>>())),
            |(features, weights)| sink.push_unlabeled(&features, &weights),
        )?;
        if sink.rows != rows {
            let message = "it changed while it was being read; try again";
            return Err(self.data.blame(Error::input("unreadable-file", message)));
        }
        Ok(sink)
    }
}
