//! Reading the unlabeled table. One pass types its columns and keeps a draft of its rows. A second
//! encodes them only for a stream, for a column that mixes words and numbers, or from memory.

use super::profiling::{Findings, Reader};
use super::roles::{Roles, Weights};
use super::sink::{Plan, Sink};
use super::{Training, missing};
use crate::columns::binding::Binding;
use crate::columns::draft::Completion;
use crate::columns::encoder::Encoder;
use crate::columns::encoding::{Encoded, Encoding, Filled, Kind};
use crate::columns::numbers::Numbers;
use crate::columns::profile::Profile;
use crate::columns::spellings::Spellings;
use crate::columns::tally::missing_note;
use crate::columns::totals;
use crate::columns::typing::{self, Candidate, Typist};
use crate::features::Features;
use crate::limits::check_features;
use crate::source::{Data, Scanned, unnamed};
use crate::{Error, Remarks, Result, Warning};

/// The unlabeled table, read.
pub(super) struct Unlabeled<'a> {
    pub encoding: Encoding,
    pub sink: Sink<'a>,
    pub scanned: Scanned,
    /// For each encoded column.
    pub missing: Vec<usize>,
    pub remarks: Remarks,
}

/// `partners_missing` says that some partner's id was missing.
pub(super) fn read<'a>(
    data: &'a Data<'a>,
    roles: &'a Roles,
    training: &Training<'a>,
    plan: Plan<'a>,
    partners_missing: bool,
) -> Result<Unlabeled<'a>> {
    let columns = roles.features.iter().map(|&(column, _)| column);
    let spellings = Spellings::found(data, &columns.chain(roles.weight).collect::<Vec<_>>())?;
    let is_list = |column| spellings.lists.contains(&column);
    let features: Vec<_> = (roles.features.iter())
        .map(|&(column, declared)| (column, declared || is_list(column)))
        .collect();
    let reader = Reader {
        data,
        roles,
        weights: match training.weights {
            Some(Weights::Values(weights)) => Some(weights),
            _ => None,
        },
        spellings,
    };
    let width = roles.features.len();
    reader.require_columns(width)?;
    let empty = Features::new(width, data.is_sparse());
    (plan.check_size(data.rows.unwrap_or(0), &empty)).map_err(|error| data.blame(error))?;

    // A matrix can serve as it is, unless it must change its columns or its storage.
    let borrowed = data.matrix().filter(|rows| {
        rows.dim() == width && (rows.is_empty() || rows.stored(0).0.is_some() == empty.is_sparse())
    });
    let new_sink = || Sink::new(plan, empty.clone()).with_columns(roles.plain_columns(data));
    let mut sink = borrowed.is_none().then(new_sink);
    let mut findings = reader.profile(&features, &mut sink)?;
    let rows = findings.scanned.rows;
    reader.check_weights(rows)?;
    if reader.recount(&mut findings.profiles)? {
        sink = None;
    }

    let mut remarks = reader.remarks(&findings, partners_missing);
    let typed = reader.type_columns(&features, &findings.profiles, &mut remarks.warnings)?;
    let (slots, (columns, missing)): (Vec<_>, (Vec<Encoded>, Vec<_>)) = typed.into_iter().unzip();
    let names = columns.iter().map(|column| &column.name[..]);
    remarks
        .notes
        .extend(missing_note(names.zip(missing.iter().copied())));
    let encoding = Encoding {
        header: data.names.clone(),
        filled: data.positions().map(|positions| Filled {
            width: data.full_width(),
            positions: positions.to_vec(),
        }),
        named: data.has_header,
        first_index: data.indices().map(|indices| indices.first),
        zero_share: data
            .indices()
            .filter(|indices| indices.first == 0 && features[0].0 == 0)
            .map(|_| share_not_zero(&findings.profiles[0].numbers)),
        decimal: reader.spellings.decimal,
        id: roles.id.map(|column| data.names[column].clone()),
        missing: data.declared_missing().everywhere,
        columns,
    };

    let profiles = &findings.profiles;
    let is_plain = slots.len() == width && profiles.iter().all(|p| p.numbers.count == rows);
    let spelled = (slots.iter()).map(|&slot| (slot, reader.spellings.of(features[slot].0)));
    let sink = match (sink, borrowed) {
        (Some(sink), _) if is_plain => sink,
        (None, Some(rows)) if is_plain => {
            new_sink().borrowing(rows, reader.weights.unwrap_or_default())
        }
        (Some(sink), _)
            if !sink.is_streaming()
                && let Some(completion) = Completion::new(&encoding, spelled, profiles) =>
        {
            let columns = super::roles::columns(&encoding);
            (sink.completed(&completion, &encoding, columns)).map_err(|error| data.blame(error))?
        }
        (unused, _) => {
            drop(unused);
            let sources = slots.iter().map(|&slot| Some(features[slot].0));
            reader.encode(&encoding, sources.collect(), plan, rows)?
        }
    };
    Ok(Unlabeled {
        encoding,
        sink,
        scanned: findings.scanned,
        missing,
        remarks,
    })
}

/// A lower bound on the share of numbers that are not 0, from their mean square.
fn share_not_zero(numbers: &Numbers) -> f64 {
    let (low, high) = numbers.range();
    let share = (numbers.spread().hypot(numbers.mean()) / high.max(-low)).powi(2);
    match numbers.count {
        count if numbers.whole => 1.0 - numbers.count_of(0) as f64 / count as f64,
        _ if share.is_finite() => (share.min(1.0) * 1e4).floor() / 1e4,
        _ => 0.0,
    }
}

impl<'a> Reader<'a> {
    fn require_columns(&self, count: usize) -> Result<()> {
        if count == 0 {
            let message = "no column is left to learn from; columns of ids and free text, and those \
                           given another part, are not used";
            return Err(self.data.blame(Error::input("empty-data", message)));
        }
        Ok(())
    }

    fn remarks(&self, findings: &Findings, partners_missing: bool) -> Remarks {
        let Findings { profiles, scanned } = findings;
        let columns: Vec<_> = (self
            .roles
            .features
            .iter()
            .map(|&(column, _)| column)
            .zip(profiles))
        .collect();
        let numbers: Vec<_> = columns
            .iter()
            .map(|&(column, profile)| (column, &profile.numbers))
            .collect();
        let mut remarks = self.data.remarks(scanned);
        remarks.include("", self.spellings.remarks.clone());
        remarks.include("", missing::unused(self.data, &columns, partners_missing));
        (remarks.warnings).extend(totals::warning(
            self.data,
            scanned,
            &self.spellings,
            &numbers,
            |_| true,
        ));
        remarks
    }

    /// The columns that give features: where each is among `features`, its encoding, and its missing cells.
    fn type_columns(
        &self,
        features: &[(usize, bool)],
        profiles: &[Profile],
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<(usize, (Encoded, usize))>> {
        let codes = self.data.declared_missing();
        let (mut typist, mut typed, mut dim) = (Typist::default(), Vec::new(), 0);
        for (slot, (&(column, declared), profile)) in features.iter().zip(profiles).enumerate() {
            let name = &self.data.names[column];
            let nameless = self.data.has_header && *name == unnamed(column);
            let candidate = Candidate {
                name,
                profile,
                declared,
                control: self.roles.controls.contains(&column),
                nameless,
                sparse: self.data.is_sparse(),
            };
            if let Some(kind) = typist.kind(&candidate).map_err(|e| self.data.blame(e))? {
                let is_category = matches!(kind, Kind::Category { .. });
                let missing = profile.missing + if is_category { 0 } else { profile.na };
                dim += kind.width();
                let (name, own) = (name.clone(), codes.only_in(column, self.data));
                let reading = typing::reading(&kind, &candidate, self.spellings.of(column), own);
                typed.push((
                    slot,
                    (
                        Encoded {
                            name,
                            kind,
                            reading,
                        },
                        missing,
                    ),
                ));
            }
        }
        self.require_columns(typed.len())?;
        check_features(dim).map_err(|error| self.data.blame(error))?;
        warnings.extend(typist.into_warnings());
        Ok(typed)
    }

    fn encode(
        &self,
        encoding: &Encoding,
        sources: Vec<Option<usize>>,
        plan: Plan<'a>,
        rows: usize,
    ) -> Result<Sink<'a>> {
        let empty = Features::new(
            encoding.dim(),
            self.data.is_sparse() || encoding.is_sparse(),
        );
        plan.check_size(rows, &empty)
            .map_err(|error| self.data.blame(error))?;
        let binding = Binding {
            data: self.data.clone(),
            columns: sources,
            id: self.roles.id,
            warnings: Vec::new(),
        };
        let mut sink = Sink::new(plan, empty).with_columns(super::roles::columns(encoding));
        Encoder::bound(encoding, binding, self.spellings.clone()).scan(
            |row| self.weight(row).map(Some),
            |features, weights| Ok((features, weights.into_iter().flatten().collect::<Vec<_>>())),
            |(features, weights)| sink.push_unlabeled(features, weights),
        )?;
        if sink.rows != rows {
            let message = "it changed while it was being read; try again";
            return Err(self.data.blame(Error::input("unreadable-file", message)));
        }
        Ok(sink)
    }
}
