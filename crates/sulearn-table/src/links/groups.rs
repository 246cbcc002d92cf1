//! Rows that are known to share a class, since they have one value in a column.

use super::levels::{Levels, Part, PerRow};
use crate::words::{counted, quoted};
use crate::{Data, Error, Remedy, Result, Warning};

/// A group this many times as large as any other, among as many groups, may be a code for "none".
const OUTSIZE: usize = 10;

pub(crate) struct Groups(pub Levels);

impl Groups {
    pub(crate) fn read(data: &Data, given: Option<&PerRow>) -> Result<Self> {
        let groups = Self(Levels::given(data, given, Part::Group)?);
        if given.is_some() && groups.count() == 0 {
            let column = quoted(&groups.0.column);
            let message =
                format!("no two rows have the same value of {column}, so there are no groups");
            let remedy = Remedy::new("correct {}, or leave it out", "group");
            return Err(data.blame(Error::input("empty-data", message).remedy(remedy)));
        }
        Ok(groups)
    }

    /// The number of groups of two rows or more.
    pub(crate) fn count(&self) -> usize {
        self.0.sizes().into_iter().filter(|&size| size > 1).count()
    }

    pub(crate) fn warning(&self) -> Option<Warning> {
        let mut sizes = self.0.sizes();
        sizes.sort_unstable_by(|a, b| b.cmp(a));
        (sizes.len() > OUTSIZE && sizes[0] >= OUTSIZE * sizes[1]).then(|| {
            let message = format!(
                "one group in {} has {}, and no other has more than {}, yet all of it is put in one class",
                quoted(&self.0.column),
                counted(sizes[0], "row"),
                sizes[1]
            );
            let remedy = Remedy::new("if its value means \"no group\", declare it for this column alone with {}", "missing");
            Warning::new("large-group", message).remedy(remedy)
        })
    }
}
