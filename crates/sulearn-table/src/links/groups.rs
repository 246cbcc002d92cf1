//! Rows that are known to share a class, since they have one value in a column.

use super::{Levels, Part, PerRow};
use crate::columns::is_code;
use crate::words::{counted, quoted};
use crate::{Data, Error, Remarks, Result};

/// A group this many times as large as any other, among as many groups, may be no group at all.
/// For one whose value looks like a code, the second is enough.
const OUTSIZE: usize = 10;
const OUTSIZE_CODE: usize = 3;
const WORDS: &str = "no group|unknown|missing|refused|alone|n.a.|not applicable|don't know";

#[derive(Default)]
pub(crate) struct Groups {
    pub levels: Levels,
    /// What was done in reading them.
    pub remarks: Remarks,
}

impl Groups {
    pub(crate) fn read(data: &Data, given: Option<&PerRow>) -> Result<Self> {
        let mut groups = Self::default();
        let is_as_is = match given {
            None => return Ok(groups),
            Some(PerRow::Column(name)) => data.as_is()[data.column("group", name)?],
            _ => (data.options.as_is.iter()).any(|name| name == "group" || name == "all"),
        };
        groups.levels = Levels::given(data, given, Part::Group)?;
        if !is_as_is {
            groups.remove_codes();
        }
        let (name, mut sizes) = (quoted(&groups.levels.column), groups.levels.sizes());
        sizes.sort_unstable_by(|a, b| b.cmp(a));
        let error = if groups.count() == 0 {
            let message =
                format!("no two rows have the same value of {name}, so there are no groups");
            Error::input("empty-data", message).remedy("correct {group}, or leave it out")
        } else if !is_as_is && sizes.len() > OUTSIZE && sizes[0] >= OUTSIZE * sizes[1] {
            let (rows, next) = (counted(sizes[0], "row"), sizes[1]);
            let message =
                format!("one group in {name} has {rows}, and no other has more than {next}");
            Error::input("large-group", message)
                .remedy("if its value means \"no group\", declare it for this column alone with {missing}")
                .remedy(("give {as_is} if all of it shares a class", &groups.levels.column))
        } else {
            return Ok(groups);
        };
        Err(data.blame(error))
    }

    /// Takes the rows whose value stands for "no group" out of theirs.
    fn remove_codes(&mut self) {
        let (names, sizes) = (&self.levels.names, self.levels.sizes());
        let number = |at: usize| names[at].parse::<f64>().ok();
        let code = |at: usize| number(at).filter(|&x| x == 0.0 || is_code(x));
        let others = Vec::from_iter((0..names.len()).filter(|&at| code(at).is_none()));
        let largest = others.iter().map(|&at| sizes[at]).max().unwrap_or(0);
        let numbers = others.iter().filter_map(|&at| number(at));
        let (low, high) = numbers.fold((0.0, 0.0), |(low, high), x| (x.min(low), x.max(high)));
        let is_apart = |x: f64| x < 0.0 && low == 0.0 || x > 9.0 && x > 2.0 * high;
        let is_none = |at: usize| match code(at).filter(|_| others.len() >= 5) {
            Some(x) => is_apart(x) || sizes[at] >= OUTSIZE_CODE * largest,
            None => (WORDS.split('|')).any(|word| word.eq_ignore_ascii_case(&names[at])),
        };
        let kept = (self.levels).renamed(|at| (!is_none(at)).then_some(&names[at]));
        if let removed @ 1.. = kept.gaps() - self.levels.gaps() {
            let (rows, name) = (counted(removed, "row"), quoted(&kept.column));
            let note = format!("put {rows} in no group, since {name} has a code for none there");
            self.remarks.guessed(note, "as_is");
        }
        self.levels = kept;
    }

    /// The number of groups of two rows or more.
    pub(crate) fn count(&self) -> usize {
        self.levels.sizes().iter().filter(|&&size| size > 1).count()
    }

    /// The rows of those.
    pub(crate) fn rows(&self) -> impl Iterator<Item = usize> {
        let sizes = self.levels.sizes();
        (self.levels.rows()).filter_map(move |(row, group)| (sizes[group] > 1).then_some(row))
    }
}
