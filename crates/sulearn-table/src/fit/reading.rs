//! Reading the table to learn from. One pass types its columns and keeps drafts of its rows. It is
//! repeated if it finds codes or units, and a further one encodes the rows for a stream, or from memory.

use super::Training;
use super::roles::{Roles, Weights};
use super::sink::{Plan, Sink};
use crate::cell::spelling::{Spelling, Value};
use crate::columns::binding::Binding;
use crate::columns::encoder::Encoder;
use crate::columns::encoding::{Encoding, Filled};
use crate::columns::expansion::Expansion;
use crate::columns::identifiers::Ids;
use crate::columns::levels::anonymise;
use crate::columns::profiler::Profiler;
use crate::columns::tally::missing_note;
use crate::columns::typing::Typist;
use crate::error::Place;
use crate::features::Features;
use crate::limits::{FEATURES, check};
use crate::source::{Data, Row, Scanned};
use crate::words::{quoted, shown};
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

/// Where the rows' survey weights come from, if they have any.
struct Weigher<'a> {
    column: Option<(usize, String, Spelling)>,
    values: Option<&'a [f64]>,
}

impl Weigher<'_> {
    fn weight(&self, row: &Row) -> Result<Option<f64>> {
        let Some((column, name, spelling)) = &self.column else {
            return Ok(self.values.and_then(|all| all.get(row.index).copied()));
        };
        match spelling.value(row.cells[*column]) {
            Value::Number(weight) if weight >= 0.0 => Ok(Some(weight)),
            _ => {
                let text = quoted(&row.cells[*column].text());
                Err(invalid_weight(format!("in column {name} is {text}")))
            }
        }
    }

    /// Checks weights that were given as values.
    fn check(&self, rows: usize) -> Result<()> {
        let weights = self.values.unwrap_or_default();
        if self.values.is_some() && weights.len() != rows {
            let message = format!("there are {} weights for {rows} rows", weights.len());
            return Err(Error::input("dimension-mismatch", message));
        }
        match weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
            Some(at) => Err(invalid_weight(format!("is {}", weights[at])).at(Place::Position(at))),
            None => Ok(()),
        }
    }
}

fn invalid_weight(finding: String) -> Error {
    let message = format!("the weight {finding}; give a number, 0 or more");
    Error::input("invalid-weight", message)
}

fn require_columns(count: usize) -> Result<()> {
    let message = "no column is left to learn from; columns of ids and free text, and those given \
                   another part, are not used";
    (count > 0)
        .then_some(())
        .ok_or_else(|| Error::input("empty-data", message))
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
        let blame = |error| data.blame(error);
        data.refuse_totals()?;
        let mut profiler = Profiler::new(data, roles.features.clone(), roles.weight)?;
        let weigher = Weigher {
            column: (roles.weight)
                .map(|at| (at, data.quoted(at), profiler.spellings.of(at).clone())),
            values: match training.weights {
                Some(Weights::Values(values)) => Some(values),
                _ => None,
            },
        };
        let weight = |row: &Row| weigher.weight(row).map(Some);
        let empty = Features::new(roles.features.len(), data.is_sparse());
        require_columns(empty.dim()).map_err(blame)?;
        (plan.check_size(data.rows.unwrap_or(0), &empty)).map_err(blame)?;

        // A matrix can serve as it is, unless it must change its columns or its storage.
        let borrowed = data.matrix().filter(|rows| {
            rows.dim() == empty.dim()
                && !rows.is_empty()
                && rows.stored(0).0.is_some() == empty.is_sparse()
        });
        let names = roles
            .features
            .iter()
            .map(|own| shown(&data.names[own.column]));
        let columns = names
            .zip(0..)
            .map(|(name, at)| sulearn::Column::new(name, at..at + 1));
        let (drafts, scanned) = loop {
            let new = || Sink::new(plan, &empty, columns.clone().collect());
            let mut sink = borrowed.is_none().then(new);
            let scanned = profiler.scan(weight, |drafts, weights, is_plain| {
                // A stream takes only numbers.
                sink.take_if(|sink| !is_plain && sink.would_stream(drafts.len()));
                (sink.as_mut()).map_or(Ok(()), |sink| sink.push(drafts, weights))
            })?;
            if !profiler.amend() {
                break (sink, scanned);
            }
        };
        let rows = scanned.rows;
        weigher.check(rows)?;

        let mut remarks = data.remarks(&scanned);
        remarks.include("", roles.remarks.clone());
        remarks.include("", profiler.remarks(has_other_gaps));
        let mut typist = Typist::new(&profiler, training.least_count(rows));
        let (mut encoding, slots) =
            learn_encoding(&profiler, &mut typist, roles, rows).map_err(blame)?;
        remarks.include("", typist.remarks());
        let candidates = || slots.iter().map(|&slot| &profiler.candidates[slot]);
        // Among categories, NA is a level.
        let missing = candidates().map(|own| match own.profile.words {
            0 => own.profile.missing + own.profile.na,
            _ => own.profile.missing,
        });
        let missing: Vec<_> = missing.collect();
        (remarks.notes).extend(missing_note(&encoding.columns, missing.iter().copied()));

        let expansion = Expansion::new(&encoding, &slots, &empty);
        let is_plain = expansion.is_identity && missing.iter().all(|&count| count == 0);
        if training.sums.is_some() && !is_plain {
            let notes = remarks.notes.join("; ");
            let message =
                format!("the sums took every column as it stands, but reading the rows {notes}");
            let advice = "prepare those columns first, or give them to {as_is}";
            return Err(Error::option(message).remedy(advice));
        }
        let mut sink = Sink::new(plan, &expansion.empty, encoding.library_columns());
        match (drafts, borrowed) {
            (Some(drafts), _) if is_plain => sink = drafts,
            (None, Some(rows)) if is_plain => sink.borrow(rows, weigher.values.unwrap_or_default()),
            (Some(mut drafts), _) if !drafts.streamed => {
                drafts.kept.thin(true);
                profiler.complete(&mut drafts.kept.features, &encoding, &slots);
                sink.take_over(drafts, &expansion).map_err(blame)?;
            }
            (unused, _) => {
                drop(unused);
                plan.check_size(rows, &expansion.empty).map_err(blame)?;
                let binding = Binding {
                    data: data.clone(),
                    columns: candidates().map(|own| Some(own.column)).collect(),
                    id: roles.id,
                    spellings: profiler.spellings.clone(),
                };
                let keep = |(features, weights)| sink.push(features, weights);
                Encoder::bound(&encoding, binding).scan(weight, |x, w| Ok((x, w)), keep)?;
                data.require_same_rows(sink.rows, rows)?;
            }
        }
        for (column, own) in encoding.columns.iter_mut().zip(candidates()) {
            let unnamed = typist.unnamed.get(&own.column);
            unnamed
                .iter()
                .for_each(|&&count| anonymise(&mut column.kind, count));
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

/// The encoding of a table of so many `rows`, and the slot of each of its columns.
fn learn_encoding(
    profiler: &Profiler,
    typist: &mut Typist,
    roles: &Roles,
    rows: usize,
) -> Result<(Encoding, Vec<usize>)> {
    let (data, candidates) = (profiler.data, &profiler.candidates);
    let ids =
        (!data.holds_only_features()).then(|| Ids::new(profiler, roles.id, &roles.ignored, rows));
    let ids = ids.transpose()?;
    let (mut columns, mut slots) = (Vec::new(), Vec::new());
    for (slot, own) in candidates.iter().enumerate() {
        let mentions =
            (ids.as_ref()).map(|ids| ids.mentions(&data.names[own.column], &own.profile));
        if let Some(column) = typist.encode(own, &mentions.unwrap_or_default())? {
            columns.push(column);
            slots.push(slot);
        }
    }
    require_columns(columns.len())?;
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
