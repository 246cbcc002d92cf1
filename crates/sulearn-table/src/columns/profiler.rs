//! The first pass over a table to learn from. It finds what each column holds, and keeps drafts of the
//! rows so that no second pass is needed, unless it finds codes or units.

use itertools::Itertools;

use super::codes::likely_codes;
use super::draft::{ALL_NUMBERS, Drafter, NO_NUMBERS, Slot, resolve};
use super::levels::{Found, Index};
use super::profile::{Meaning, Profile};
use super::{Encoding, Kind, Spellings};
use crate::cell::{Mark, canonical};
use crate::features::Features;
use crate::source::{Block, Data, Row, Scanned};
use crate::words::quoted_list;
use crate::{Remarks, Result, Warning};

/// So many rows are summed up a column at a time, and stay in the cache meanwhile.
const CACHED_ROWS: usize = 64;

/// A column that may give features.
#[derive(Default)]
pub(crate) struct Candidate {
    pub column: usize,
    /// Whether the user or the file said that it holds categories.
    pub declared: bool,
    /// Whether it is read as categories: it was declared so, or has both words and numbers.
    pub is_category: bool,
    /// Whether it is to be used as it stands.
    pub as_is: bool,
    /// Whether it is a control, whose rare levels partners share as much as its common ones.
    pub control: bool,
    /// The codes for a missing answer that were found in it.
    pub codes: Vec<String>,
    /// A greatest value that may be such a code too.
    pub top_code: Option<f64>,
    pub profile: Profile,
}

pub(crate) struct Profiler<'a> {
    pub data: &'a Data<'a>,
    pub spellings: Spellings,
    /// Each one's place here is its slot in a draft.
    pub candidates: Vec<Candidate>,
}

impl<'a> Profiler<'a> {
    /// `candidates` need only say what the user did. The column `weight` holds numbers too.
    pub(crate) fn new(
        data: &'a Data,
        mut candidates: Vec<Candidate>,
        weight: Option<usize>,
    ) -> Result<Self> {
        let columns = candidates.iter().map(|own| own.column).chain(weight);
        let spellings = Spellings::found(data, &columns.collect_vec())?;
        let as_is = data.as_is();
        for own in &mut candidates {
            own.declared |= spellings.lists.contains(&own.column);
            own.is_category = own.declared;
            own.as_is = as_is[own.column];
        }
        Ok(Self {
            data,
            spellings,
            candidates,
        })
    }

    /// Profiles the columns. `keep` gets each block's drafts, what `aside` took from its rows, and
    /// whether all drafts so far are numbers.
    pub(crate) fn scan<A: Send>(
        &mut self,
        aside: impl Fn(&Row) -> Result<Option<A>> + Sync,
        mut keep: impl FnMut(Features, Vec<A>, bool) -> Result<()> + Send,
    ) -> Result<Scanned> {
        let spellings = &self.spellings;
        let reading = |own: &Candidate| (spellings.of(own.column), own.is_category);
        let readings = self.candidates.iter().map(reading).collect_vec();
        let slot = |own: &Candidate| match reading(own) {
            (spelling, true) => Slot::new(Some(own.column), spelling, NO_NUMBERS),
            (spelling, false) => Slot::new(Some(own.column), spelling, ALL_NUMBERS),
        };
        let drafter = Drafter::new(self.data, self.candidates.iter().map(slot));
        let work = |block: &Block| {
            let (drafts, words, asides) = drafter.draft(block, &aside)?;
            let meanings = words.into_iter().map(|word| {
                let (spelling, is_category) = readings[word.slot];
                let meaning = Meaning::new(&word, spelling, is_category);
                (word.slot, meaning, word.count)
            });
            Ok((drafts, meanings.collect_vec(), asides))
        };
        let all = &mut self.candidates;
        let mut is_plain = true;
        (all.iter_mut()).for_each(|own| own.profile = Profile::default());
        let scanned = self.data.scan(work, |(mut drafts, meanings, asides)| {
            let add = |(slot, meaning, count): (usize, _, _)| all[slot].profile.add(meaning, count);
            let values = meanings.into_iter().map(add).collect_vec();
            is_plain &= !values.iter().any(|value| value.is_nan());
            if !values.is_empty() {
                resolve(&mut drafts, |_, word| values[word]);
            }
            add_numbers(all, &mut drafts);
            keep(drafts, asides, is_plain)
        })?;
        self.data.require_rows(&scanned)?;
        (all.iter_mut()).for_each(|own| own.profile.add_zeros(scanned.rows));
        Ok(scanned)
    }

    /// Changes how columns are read, where their profiles show units, codes for a missing answer, or
    /// categories of which some are numbers. Tells whether any changed, so that a new pass is needed.
    pub(crate) fn amend(&mut self) -> bool {
        let mut is_changed = false;
        for own in &mut self.candidates {
            let (profile, is_open) = (&own.profile, !own.is_category && !own.as_is);
            let unit = profile.common_unit().filter(|_| is_open);
            let is_mixed = (1..=profile.words).contains(&profile.numbers.count());
            let holds_moments =
                (profile.marks.iter()).any(|m| matches!(m, Mark::Date | Mark::Time));
            let may_hold_codes =
                profile.words == 0 && !holds_moments && !self.data.holds_only_features();
            if unit.is_some() && self.spellings.of(own.column).suffix.is_none() {
                self.spellings.edit(own.column).suffix = unit.map(String::from);
                is_changed = true;
            } else if is_mixed && !profile.has_only_faulty_numbers() {
                own.is_category = true;
                is_changed = true;
            } else if is_open && own.codes.is_empty() && may_hold_codes {
                (own.codes, own.top_code) = likely_codes(&profile.numbers);
                if !own.codes.is_empty() {
                    self.spellings.edit(own.column).declare_missing(&own.codes);
                    is_changed = true;
                }
            }
        }
        is_changed
    }

    /// How the columns were read, and which spellings of a missing value were declared in vain.
    /// `has_other_gaps` says that a column with another part had a missing value.
    pub(crate) fn remarks(&self, has_other_gaps: bool) -> Remarks {
        let mut remarks = self.spellings.remarks.clone();
        let mut unmet = Vec::new();
        let mut is_any_met = has_other_gaps;
        for (column, text) in self.data.declared_missing() {
            let mark = Mark::Declared(canonical(&text));
            let is_within = |own: &&Candidate| column.is_none_or(|column| own.column == column);
            let mut within = self.candidates.iter().filter(is_within).peekable();
            if within.peek().is_none() || within.any(|own| own.profile.marks.contains(&mark)) {
                is_any_met |= column.is_none();
            } else {
                let name = column.map(|at| format!("{}=", self.data.names[at]));
                unmet.push(name.unwrap_or_default() + &text);
            }
        }
        // One list of codes serves many files, so it is enough that some of it is met.
        let spare = (unmet.extract_if(.., |text| is_any_met && !text.contains('='))).collect_vec();
        if !spare.is_empty() && !has_other_gaps {
            let spare = quoted_list(spare);
            remarks.note(format!("no cell is {spare}, declared missing"));
        }
        if !unmet.is_empty() {
            let message = format!("no cell matches {}, declared missing", quoted_list(unmet));
            let advice = "check the column and the spelling in {missing}";
            (remarks.warnings).push(Warning::new("unused-missing", message).remedy(advice));
        }
        remarks
    }

    /// Gives each token in the `drafts` its value under an encoding, whose columns are at these `slots`.
    pub(crate) fn complete(&self, drafts: &mut Features, encoding: &Encoding, slots: &[usize]) {
        let mut values = vec![Vec::new(); self.candidates.len()];
        for (column, &slot) in encoding.columns.iter().zip(slots) {
            let own = &self.candidates[slot];
            let (spelling, texts) = (self.spellings.of(own.column), own.profile.levels.keys());
            if let Some(levels) = Index::new(&column.kind) {
                let found = texts.map(|text| levels.find_text(text, spelling));
                let found = [Found::Missing].into_iter().chain(found);
                values[slot] = found.map(|found| levels.value(found)).collect();
            } else if let Kind::Number { fill } = column.kind {
                values[slot] = vec![fill; 1 + texts.len()];
            }
        }
        resolve(drafts, |slot, at| *values[slot].get(at).unwrap_or(&0.0));
    }
}

/// Numbers are added in one place and in order, so that few are ever among a column's extremes.
fn add_numbers(all: &mut [Candidate], drafts: &mut Features) {
    if drafts.is_sparse() && drafts.values.len() >= drafts.dim() {
        return drafts
            .for_each_column(|slot, x| all[slot].profile.numbers.extend(x.iter().copied()));
    } else if drafts.is_sparse() {
        return drafts.for_each_stored(|slot, value| all[slot].profile.numbers.extend([*value]));
    }
    for rows in drafts.values.chunks(CACHED_ROWS * drafts.dim()) {
        for (slot, own) in all.iter_mut().enumerate() {
            (own.profile.numbers).extend(rows.chunks_exact(drafts.dim()).map(|row| row[slot]));
        }
    }
}
