//! Reading the table to learn from. One pass types its columns and keeps drafts of its rows. It is
//! repeated if it finds codes or units, and a further one encodes the rows for a stream, or from memory.

use super::Training;
use super::roles::Roles;
use super::sink::{Plan, Sink};
use super::weights::Weigher;
use crate::columns::binding::Binding;
use crate::columns::encoder::Encoder;
use crate::columns::encoding::{Encoding, Filled};
use crate::columns::expansion::Expansion;
use crate::columns::identifiers::Ids;
use crate::columns::levels::anonymise;
use crate::columns::profiler::Profiler;
use crate::columns::tally::missing_note;
use crate::columns::typing::Typist;
use crate::features::Features;
use crate::limits::{FEATURES, check};
use crate::source::{Data, Row, Scanned};
use crate::words::shown;
use crate::{Error, Remarks, Result};

/// The table, read.
pub(super) struct Table<'a> {
    pub encoding: Encoding,
    pub sink: Sink<'a>,
    pub scanned: Scanned,
    /// For each encoded column.
    pub missing: Vec<usize>,
    pub remarks: Remarks,
}

fn no_columns() -> Error {
    let message = "no column is left to learn from; columns of ids and free text, and those given \
                   another part, are not used";
    Error::input("empty-data", message)
}

impl<'a> Table<'a> {
    /// `has_other_gaps` says that a column which is no feature had a missing value.
    pub(super) fn read(
        data: &'a Data<'a>,
        roles: &Roles,
        training: &Training<'a>,
        plan: Plan<'a>,
        has_other_gaps: bool,
    ) -> Result<Self> {
        data.refuse_totals()?;
        let mut profiler = Profiler::new(data, roles.candidates(), roles.weight)?;
        let weigher = Weigher::new(training, roles.weight, &profiler);
        let empty = Features::new(roles.features.len(), data.is_sparse());
        // A matrix can serve as it is, unless it must change its columns or its storage.
        let is_alike = data.is_listed() == empty.is_sparse();
        let borrowed = (data.matrix()).filter(|rows| rows.dim() == empty.dim() && is_alike);
        let (drafts, scanned) = profile(&mut profiler, &weigher, plan, borrowed.is_none())?;
        weigher.check(scanned.rows)?;

        let mut remarks = data.remarks(&scanned);
        remarks.include("", roles.remarks.clone());
        remarks.include("", profiler.remarks(has_other_gaps));
        let mut typist = Typist::new(&profiler, training.least_count(scanned.rows));
        let (mut encoding, slots) = learn_encoding(&profiler, &mut typist, roles, scanned.rows)?;
        remarks.include("", typist.remarks());
        let candidates = || slots.iter().map(|&slot| &profiler.candidates[slot]);
        let missing: Vec<_> = candidates().map(|own| own.profile.gaps()).collect();
        (remarks.notes).extend(missing_note(&encoding.columns, missing.iter().copied()));

        let expansion = Expansion::new(&encoding, &slots, &empty);
        let is_plain = expansion.is_identity && missing.iter().all(|&count| count == 0);
        if training.sums.is_some() && !is_plain {
            let finding = "the sums took every column as it stands, but reading the rows";
            let error = Error::option(format!("{finding} {}", remarks.notes.join("; ")));
            return Err(error.remedy("prepare those columns first, or give them to {as_is}"));
        }
        let mut sink = Sink::new(plan, &expansion.empty, encoding.library_columns());
        match (drafts, borrowed) {
            (Some(drafts), _) if is_plain => sink = drafts,
            (None, Some(rows)) if is_plain => sink.borrow(rows, weigher.values()),
            (Some(mut drafts), _) if !drafts.streamed => {
                drafts.kept.thin(true);
                profiler.complete(&mut drafts.kept.features, &encoding, &slots);
                sink.take_over(drafts, &expansion)?;
            }
            (unused, _) => {
                drop(unused);
                plan.check_size(scanned.rows, &expansion.empty)?;
                let binding = Binding {
                    data: data.clone(),
                    columns: candidates().map(|own| Some(own.column)).collect(),
                    id: roles.id,
                    spellings: profiler.spellings.clone(),
                };
                let weight = |row: &Row| weigher.weight(row).map(Some);
                let keep = |(features, weights)| sink.push(features, weights);
                Encoder::bound(&encoding, binding).scan(weight, |x, w| Ok((x, w)), keep)?;
                data.require_same_rows(sink.rows, scanned.rows)?;
            }
        }
        for (column, own) in encoding.columns.iter_mut().zip(candidates()) {
            if let Some(&count) = typist.unnamed.get(&own.column) {
                anonymise(&mut column.kind, count);
            }
        }
        Ok(Self {
            encoding,
            sink,
            scanned,
            missing,
            remarks,
        })
    }

    /// Encodes the `members` of pairs that are points of their own, and counts the pairs. `relation`
    /// is 0 for similar pairs and 1 for dissimilar ones, which must come first.
    pub(super) fn read_members(&mut self, relation: usize, members: &Data) -> Result<usize> {
        let mut encoder = Encoder::new(&self.encoding, members, None)?;
        // They are data to learn from, and the fit itself finds out if they are on another scale.
        encoder.repairs = false;
        let keep = |features| self.sink.push_members(relation, &features);
        let (remarks, Scanned { rows, .. }) = encoder.scan(|_| Ok(Some(())), |x, _| Ok(x), keep)?;
        if rows % 2 == 1 {
            let message = format!(
                "rows 1 and 2 are a pair, then 3 and 4, and so on, but there are {rows} rows; add or \
                 remove one"
            );
            return Err(members.blame(Error::input("dimension-mismatch", message)));
        }
        let among = format!("among the {} points, ", ["similar", "dissimilar"][relation]);
        self.remarks.include(&among, remarks);
        Ok(rows / 2)
    }
}

/// Profiles the columns until they are read rightly. If it `keeps` the drafts it returns them, unless
/// some that are no numbers would have gone into a stream.
fn profile<'a>(
    profiler: &mut Profiler,
    weigher: &Weigher,
    plan: Plan<'a>,
    keeps: bool,
) -> Result<(Option<Sink<'a>>, Scanned)> {
    let (data, all) = (profiler.data, &profiler.candidates);
    if all.is_empty() {
        return Err(no_columns());
    }
    let empty = Features::new(all.len(), data.is_sparse());
    plan.check_size(data.rows.unwrap_or(0), &empty)?;
    let column = |at: usize| sulearn::Column::new(shown(&data.names[all[at].column]), at..at + 1);
    let columns: Vec<_> = (0..all.len()).map(column).collect();
    loop {
        let mut sink = keeps.then(|| Sink::new(plan, &empty, columns.clone()));
        let weight = |row: &Row| weigher.weight(row).map(Some);
        let scanned = profiler.scan(weight, |drafts, weights, is_plain| {
            sink.take_if(|sink| !is_plain && sink.would_stream(drafts.len()));
            (sink.as_mut()).map_or(Ok(()), |sink| sink.push(drafts, weights))
        })?;
        if !profiler.amend() {
            return Ok((sink, scanned));
        }
    }
}

/// The encoding of a table of so many `rows`, and the slot of each of its columns.
fn learn_encoding(
    profiler: &Profiler,
    typist: &mut Typist,
    roles: &Roles,
    rows: usize,
) -> Result<(Encoding, Vec<usize>)> {
    let (data, candidates) = (profiler.data, &profiler.candidates);
    let ids = Ids::new(profiler, roles.id, &roles.ignored, rows)?;
    let (mut columns, mut slots) = (Vec::new(), Vec::new());
    for (slot, own) in candidates.iter().enumerate() {
        if let Some(column) = typist.encode(own, &ids)? {
            columns.push(column);
            slots.push(slot);
        }
    }
    if columns.is_empty() {
        return Err(no_columns());
    }
    let first_index = data.indices().map(|indices| indices.start);
    let zeros = candidates[0].profile.numbers.zeros() as f64;
    let uses_zero = first_index == Some(0) && candidates[0].column == 0;
    let missing = profiler.spellings.common.missing.iter();
    let encoding = Encoding {
        header: data.names.clone(),
        filled: data.positions().map(|positions| Filled {
            width: data.full_width(),
            positions: positions.to_vec(),
        }),
        named: data.has_header,
        first_index,
        zero_share: uses_zero.then(|| 1.0 - zeros / rows as f64),
        decimal: profiler.spellings.decimal,
        id: roles.id.map(|column| data.names[column].clone()),
        missing: missing.map(|(text, _)| text.clone()).collect(),
        columns,
    };
    check(encoding.dim(), FEATURES, "features")?;
    Ok((encoding, slots))
}
