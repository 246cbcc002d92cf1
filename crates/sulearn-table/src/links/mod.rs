//! What ties rows to one another or to a class, and how the rows are found. It knows nothing of
//! fitting, so that scoring can read pairs too.

mod ids;
pub(crate) mod known;
mod pairs;

use std::collections::HashSet;

pub use self::ids::RowName;
use self::ids::{Directory, check_range};
use self::pairs::Named;
pub use self::pairs::PairSet;
use crate::source::Scanned;
use crate::{Data, Error, Remarks, Result};

/// What the user gave that names rows of a table.
#[derive(Clone, Copy, Default)]
pub(crate) struct Given<'a> {
    /// The column of ids. Without it, rows go by their numbers.
    pub id: Option<usize>,
    /// Similar and dissimilar. Pairs that are points of their own name no rows.
    pub pairs: [Option<PairSet<'a>>; 2],
    pub known: &'a [RowName],
}

/// The rows that were named, from 0. They hold only once [`check`](Self::check) has passed.
pub(crate) struct Links<'a> {
    directory: Directory,
    pairs: [Named; 2],
    known_names: &'a [RowName],
    pub known: Vec<usize>,
}

fn among_known(error: Error) -> Error {
    error.in_file("the known rows")
}

impl<'a> Links<'a> {
    pub(crate) fn read(data: &Data, given: Given<'a>) -> Result<Self> {
        let mut pairs = [
            Named::read(given.pairs[0], "the similar pairs")?,
            Named::read(given.pairs[1], "the dissimilar pairs")?,
        ];
        let names = pairs.iter().flat_map(Named::names).chain(given.known);
        let wanted: HashSet<_> = names.filter_map(RowName::id).collect();
        let directory = Directory::new(data, given.id, &wanted)?;
        (pairs.iter_mut()).try_for_each(|pairs| pairs.resolve(&directory))?;
        pairs[1].check_against(&pairs[0])?;
        let known = given.known.iter().map(|name| directory.row(name));
        Ok(Self {
            known: known.collect::<Result<_>>().map_err(among_known)?,
            known_names: given.known,
            directory,
            pairs,
        })
    }

    /// Similar and dissimilar pairs of rows.
    pub(crate) fn pairs(&self) -> [&[[usize; 2]]; 2] {
        self.pairs.each_ref().map(|pairs| &pairs.rows[..])
    }

    /// Refuses row numbers that a pass over the table did not bear out, and tells how pairs were read.
    pub(crate) fn check(&self, scanned: &Scanned) -> Result<Remarks> {
        let mut remarks = Remarks::default();
        for pairs in &self.pairs {
            pairs.check_range(scanned.rows)?;
            remarks.include("in the pairs, ", pairs.remarks.clone());
        }
        for (name, &row) in self.known_names.iter().zip(&self.known) {
            check_range(name, row, scanned.rows).map_err(among_known)?;
        }
        Ok(remarks)
    }

    /// The id of a row that was named.
    pub(crate) fn id(&self, row: usize) -> Option<String> {
        self.directory.id(row)
    }
}
