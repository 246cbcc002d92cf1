//! What ties rows to one another or to a class, and how the rows are found. It knows nothing of
//! fitting, so that scoring can read pairs too.

mod duplicates;
mod groups;
mod ids;
mod levels;
mod list;
mod pairs;

use itertools::Itertools;

pub(crate) use self::groups::Groups;
use self::ids::{Directory, past_the_end};
pub use self::ids::{RowName, UnknownIds};
pub use self::levels::PerRow;
pub(crate) use self::levels::{Levels, Part};
use self::pairs::Named;
pub use self::pairs::PairSet;
use crate::source::Scanned;
use crate::{Data, Error, Remarks, Result};

/// What the user gave that names rows of a table.
#[derive(Clone, Copy, Default)]
pub(crate) struct Given<'a, 'c> {
    /// The column of ids. Without it, rows go by their numbers.
    pub id: Option<usize>,
    /// Similar and dissimilar. Pairs that are points of their own name no rows.
    pub pairs: [Option<PairSet<'a>>; 2],
    /// The columns in which a row names partners who share its class.
    pub partners: &'c [usize],
    pub unknown_ids: UnknownIds,
    pub known: &'a [RowName],
    /// The column of each list of pairs that says how strong a pair is, by its name or its number from 1.
    pub pair_weight: Option<&'a str>,
    /// The same as values, one for each pair that is given by ids or positions.
    pub pair_weights: [Option<&'a [f64]>; 2],
}

/// The rows that were named, from 0. They hold only once [`check`](Self::check) has passed.
pub(crate) struct Links<'a> {
    data: &'a Data<'a>,
    directory: Directory<'a>,
    /// The similar pairs, those in columns, and the dissimilar pairs.
    sources: [Named<'a>; 3],
    /// The first two together, unless there are only the first.
    similar: Option<Vec<[usize; 2]>>,
    known_names: &'a [RowName],
    pub known: Vec<usize>,
}

fn among_known(error: Error) -> Error {
    error.in_file("the known rows")
}

impl<'a> Links<'a> {
    pub(crate) fn read(data: &'a Data<'a>, given: Given<'a, '_>) -> Result<Self> {
        if !given.partners.is_empty() && given.pairs[0].and_then(PairSet::points).is_some() {
            let error = Error::option("similar pairs are either rows or points of their own");
            return Err(error.remedy("leave out {pairs_from}").remedy("{similar}"));
        }
        let [similar, dissimilar] = given.pairs;
        let mut sources = [
            Named::read(similar, "the similar pairs", "pairs_sheet")?,
            Named::from_columns(data, given.partners)?,
            Named::read(dissimilar, "the dissimilar pairs", "dissimilar_pairs_sheet")?,
        ];
        let ids = sources.iter().flat_map(|source| source.lines.ids());
        let ids = ids.chain(given.known.iter().filter_map(RowName::id));
        let directory = Directory::new(data, given.id, ids, given.unknown_ids)?;
        let weights = [given.pair_weights[0], None, given.pair_weights[1]];
        for (source, weights) in sources.iter_mut().zip(weights) {
            let resolved = source.resolve(&directory, &given, weights);
            resolved.map_err(|error| source.blame(error))?;
        }
        let [listed, in_columns, dissimilar] = &sources;
        dissimilar.check_against(listed, &directory)?;
        dissimilar.check_against(in_columns, &directory)?;
        let row = |name: &RowName| match name {
            RowName::Id(id) => {
                (directory.get(id)).ok_or_else(|| among_known(directory.unknown(id)))
            }
            RowName::Position(position) => Ok(*position),
        };
        let has_both = !in_columns.rows.is_empty();
        Ok(Self {
            data,
            known: given.known.iter().map(row).collect::<Result<_>>()?,
            known_names: given.known,
            similar: has_both.then(|| [&listed.rows[..], &in_columns.rows].concat()),
            directory,
            sources,
        })
    }

    /// Similar and dissimilar pairs of rows.
    pub(crate) fn pairs(&self) -> [&[[usize; 2]]; 2] {
        let [listed, _, dissimilar] = &self.sources;
        let similar = self.similar.as_ref().unwrap_or(&listed.rows);
        [similar, &dissimilar.rows]
    }

    /// One weight for each of [`pairs`](Self::pairs), or none at all. A pair without one gets the median.
    pub(crate) fn weights(&self) -> [Vec<f64>; 2] {
        [0, 1].map(|relation| {
            let own = &self.sources[2 * relation].weights;
            let is_given = |weight: &&f64| !weight.is_nan();
            let given = own.iter().filter(is_given);
            let given = given.sorted_unstable_by(|a, b| a.total_cmp(b));
            let median = given.as_slice().get(given.len() / 2).copied();
            let weight = |at| own.get(at).filter(is_given).or(median).copied();
            let pairs = 0..self.pairs()[relation].len();
            pairs.map_while(weight).collect()
        })
    }

    /// Whether some partner was blank, or spelled as missing.
    pub(crate) fn has_gaps(&self) -> bool {
        self.sources.iter().any(|source| source.gaps > 0)
    }

    /// Refuses row numbers that a pass over the table did not bear out, and tells how pairs were read.
    pub(crate) fn check(&self, scanned: &Scanned) -> Result<Remarks> {
        let known = self.known.iter().zip(self.known_names);
        let mut known = known.map(|(&row, name)| (row, name.id().is_some()));
        // Whoever numbered the rows below an empty one may or may not have counted it.
        if let Some((place, above)) = scanned.first_gap().filter(|_| !self.directory.has_ids()) {
            let written = self.sources.iter().filter(|source| source.is_written());
            let mut paired = written.flat_map(|source| source.rows.as_flattened());
            if paired.any(|&row| row >= above) || known.clone().any(|own| own.1 && own.0 >= above) {
                let message = "this row is empty or a total, and the numbers of the rows below may or may not count it";
                let advice =
                    "delete it, write NA in it if it is a respondent's, or name rows by {id}";
                let error = Error::input("ambiguous-row", message).remedy(advice);
                return Err(self.data.blame(error.at(place)));
            }
        }
        let mut remarks = Remarks::default();
        for source in &self.sources {
            source.check_range(scanned.rows)?;
            remarks.include("in the pairs, ", source.remarks.clone());
        }
        match known.find(|&(row, _)| row >= scanned.rows) {
            Some((row, is_number)) => Err(among_known(past_the_end(row, scanned.rows, is_number))),
            None => Ok(remarks),
        }
    }

    /// The id of a row that was named.
    pub(crate) fn id(&self, row: usize) -> Option<String> {
        self.directory.id(row)
    }
}
