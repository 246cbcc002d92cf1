//! Reading the table to learn from. One pass types its columns and keeps drafts of its rows. It is
//! repeated if it finds codes or units, and a further one encodes the rows for a stream, or from memory.

use super::Training;
use super::roles::Roles;
use super::sink::{Plan, Sink};
use super::weights::{Weights, check_values, weigher};
use crate::columns::{Encoder, Encoding, Expansion, Ids, Profiler, Typist};
use crate::features::Features;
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
        monitor: &sulearn::Monitor,
        has_other_gaps: bool,
    ) -> Result<Self> {
        data.refuse_totals()?;
        let [id, weight] = ["id", "weight"].map(|option| roles.with(option).next());
        let mut profiler = Profiler::new(data, roles.candidates(data), weight)?;
        let values = match training.weights {
            Some(Weights::Values(values)) => Some(values),
            _ => None,
        };
        let weigher = weigher(&profiler, weight, values.unwrap_or_default());
        let weight = |row: &Row| weigher(row).map(Some);
        let empty = Features::new(profiler.candidates.len(), data.is_sparse());
        // A matrix can serve as it is, unless it must change its columns or its storage.
        let is_alike = data.is_listed() == empty.is_sparse();
        let borrowed = (data.matrix()).filter(|rows| rows.dim() == empty.dim() && is_alike);
        let (drafts, scanned) = profile(&mut profiler, weight, plan, borrowed.is_none())?;
        values.map_or(Ok(()), |values| check_values(values, scanned.rows))?;

        let mut remarks = data.remarks(&scanned);
        remarks.include("", roles.remarks.clone());
        remarks.include("", profiler.remarks(has_other_gaps));
        let ignored = Vec::from_iter(roles.with("ignore"));
        let ids = Ids::new(&profiler, id, &ignored, scanned.rows)?;
        let mut typist = Typist::new(&profiler, ids, training.least_count(scanned.rows));
        let mut encoding = typist.encoding(scanned.rows)?;
        if encoding.columns.is_empty() {
            return Err(no_columns());
        }
        remarks.include("", typist.remarks.clone());

        let slots = &typist.slots;
        let expansion = Expansion::new(&encoding, slots, empty.dim(), empty.is_sparse());
        let is_plain = expansion.is_identity && typist.missing.iter().all(|&count| count == 0);
        if training.sums.is_some() && !is_plain {
            let finding = "the sums took every column as it stands, but reading the rows";
            let error = Error::option(format!("{finding} {}", remarks.notes.join("; ")));
            return Err(error.remedy("prepare those columns first, or give them to {as_is}"));
        }
        let mut sink = Sink::new(plan, &expansion.empty, encoding.library_columns());
        match (drafts, borrowed) {
            (Some(drafts), _) if is_plain => sink = drafts,
            (None, Some(rows)) if is_plain => sink.borrow(rows, values.unwrap_or_default()),
            (Some(mut drafts), _) if !drafts.streamed => {
                drafts.kept.thin(true);
                profiler.complete(&mut drafts.kept.features, &encoding, slots);
                sink.take_over(drafts, &expansion, monitor)?;
            }
            (unused, _) => {
                drop(unused);
                plan.check_size(scanned.rows, &expansion.empty)?;
                let column = |&slot: &usize| Some(profiler.candidates[slot].column);
                let encoder = Encoder {
                    encoding: &encoding,
                    data: data.clone(),
                    columns: slots.iter().map(column).collect(),
                    id,
                    spellings: profiler.spellings.clone(),
                    repairs: true,
                };
                let keep = |(features, weights)| sink.push(features, weights);
                encoder.scan(weight, |x, w| Ok((x, w)), keep)?;
                data.require_same_rows(sink.rows, scanned.rows)?;
            }
        }
        typist.anonymise(&mut encoding);
        Ok(Self {
            encoding,
            sink,
            scanned,
            missing: typist.missing,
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
    weight: impl Fn(&Row) -> Result<Option<Option<f64>>> + Sync,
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
        let scanned = profiler.scan(&weight, |drafts, weights, is_plain| {
            sink.take_if(|sink| !is_plain && sink.would_stream(drafts.len()));
            (sink.as_mut()).map_or(Ok(()), |sink| sink.push(drafts, weights))
        })?;
        if !profiler.amend() {
            return Ok((sink, scanned));
        }
    }
}
