//! Deciding from its profile what a column is, and what to warn of.

use std::collections::HashMap;

use super::codes::{likely_codes, seen};
use super::encoding::{Kind, Reading, Unit};
use super::numbers::Numbers;
use super::profile::Profile;
use crate::cell::loose_level;
use crate::cell::number::is_number;
use crate::cell::spelling::{Mark, Spelling};
use crate::limits::{LEVELS, too_large};
use crate::words::{counted, listed, quoted};
use crate::{Remedy, Result, Warning};

/// With more levels than this, a column draws a warning, and levels seen once are not kept.
const MANY_LEVELS: usize = 50;
/// Of so many levels, only those with this share count in the average, which keeps its row sparse.
const COMMON_LEVEL: f64 = 0.01;
/// A sparse column that fewer rows fill shows too little of its tail for any value to be out of range.
const FILLED_ROWS: usize = 1000;
/// With fewer rows, a column of numbers can look like ids by chance.
const ID_ROWS: usize = 20;

pub(crate) struct Candidate<'a> {
    pub name: &'a str,
    pub profile: &'a Profile,
    /// Whether the user said that it holds categories.
    pub declared: bool,
    /// Whether it is a control, whose rare levels partners share as much as its common ones.
    pub control: bool,
    /// Whether a header leaves it without a name, as R and pandas leave their row numbers.
    pub nameless: bool,
    /// Whether it is a column of sparse rows, such as a word. Nobody types ids or codes into those.
    pub sparse: bool,
}

/// Collects the warnings of all columns, so that a wide table doesn't print one for each.
#[derive(Default)]
pub(crate) struct Typist {
    constant: Vec<String>,
    /// Columns, and their values that look like codes for a missing answer.
    coded: Vec<(String, String)>,
    warnings: Vec<Warning>,
}

fn ignore(advice: &'static str) -> Remedy {
    Remedy::new(advice, "ignore")
}

/// Whether the column holds categories, some of which are numbers that were not kept as text.
pub(crate) fn needs_recount(profile: &Profile) -> bool {
    (1..=profile.words).contains(&profile.numbers.count) && !has_only_faulty_numbers(profile)
}

/// Whether its words are all `inf` or `NaN`, or mostly dates that lack an order.
fn has_only_faulty_numbers(profile: &Profile) -> bool {
    let is_float =
        |level: &String| level.parse::<f64>().is_ok() || level.eq_ignore_ascii_case("na");
    2 * profile.ambiguous > profile.words
        || profile.overflow.is_none() && profile.levels.keys().all(is_float)
}

impl Typist {
    /// The column's kind, or `None` if it is left out.
    pub(crate) fn kind(&mut self, column: &Candidate) -> Result<Option<Kind>> {
        let Candidate { name, profile, .. } = *column;
        if looks_like_labels(name, profile) {
            let finding = "looks like the labels, but is used as a feature";
            self.warn(
                "label-is-feature",
                column,
                finding,
                [ignore("if it is, give it to {}")],
            );
        }
        match &profile.stray {
            Some(error) if profile.numbers.count > 0 || has_only_faulty_numbers(profile) => {
                Err((**error).clone())
            }
            _ if profile.words > 0 => self.categories(column),
            _ if profile.numbers.count > 0 => Ok(self.numbers(column)),
            _ if column.nameless => Ok(None),
            _ => {
                self.constant.push(format!("{} (empty)", quoted(name)));
                Ok(Some(Kind::Empty))
            }
        }
    }

    fn warn<const N: usize>(
        &mut self,
        code: &str,
        column: &Candidate,
        finding: &str,
        remedies: [Remedy; N],
    ) {
        let warning = Warning::new(code, format!("column {} {finding}", quoted(column.name)));
        (self.warnings).push(remedies.into_iter().fold(warning, Warning::remedy));
    }

    fn numbers(&mut self, column: &Candidate) -> Option<Kind> {
        let numbers = &column.profile.numbers;
        let (low, high) = numbers.range();
        if column.sparse {
            // Many words are never used.
        } else if low == high {
            self.constant.push(quoted(column.name));
        } else if column.nameless
            && (numbers.whole && numbers.rising || looks_like_ids("", numbers))
        {
            let finding =
                "has no name and looks like row numbers, so it is left out; name it to use it";
            self.warn("id-like-column", column, finding, []);
            return None;
        } else if column
            .profile
            .marks
            .iter()
            .any(|mark| matches!(mark, Mark::Date | Mark::Time))
        {
            // Dates in order are no ids.
        } else if looks_like_ids(column.name, numbers) {
            let finding = "looks like ids, but is used as a number";
            let id = Remedy::new("give it to {} if pairs name rows by it", "id");
            self.warn(
                "id-like-column",
                column,
                finding,
                [id, ignore("else to {}")],
            );
        } else if let codes @ [_, ..] = &likely_codes(numbers)[..] {
            let codes: Vec<_> = codes.iter().map(f64::to_string).collect();
            self.coded.push((column.name.to_owned(), codes.join(",")));
        }
        let currency = |mark: &Mark| match mark {
            Mark::Currency(name) => Some(quoted(name)),
            _ => None,
        };
        if let names @ [_, _, ..] = &column
            .profile
            .marks
            .iter()
            .filter_map(currency)
            .collect::<Vec<_>>()[..]
        {
            let finding = format!(
                "mixes the currencies {}, and is used as it stands; convert it to one",
                listed(names.to_vec())
            );
            self.warn("mixed-currencies", column, &finding, []);
        }
        let fill = numbers.mean();
        Some(Kind::Number { fill })
    }

    fn categories(&mut self, column: &Candidate) -> Result<Option<Kind>> {
        let profile = column.profile;
        if !column.declared && profile.is_nearly_all_distinct() {
            let finding = "has different text in nearly every row, like ids or comments, so it is \
                           left out";
            let id = Remedy::new("give it to {}", "id");
            self.warn("id-like-column", column, finding, [id, ignore("to {}")]);
            return Ok(None);
        }
        if profile.overflow.is_some() {
            return Err(too_large(format!(
                "column {} has more than the limit of {LEVELS} levels",
                quoted(column.name)
            ))
            .remedy(ignore("group them, or give it to {}")));
        }

        let mut levels: Vec<_> = profile
            .levels
            .iter()
            .map(|(l, n)| (l.as_str(), *n))
            .collect();
        levels.sort_unstable_by_key(|&(level, count)| (std::cmp::Reverse(count), level));
        self.check_levels(column, &levels);
        let has_many = levels.len() > MANY_LEVELS;
        if has_many && !column.declared && !column.control {
            let all = counted(levels.len(), "level");
            levels.retain(|&(_, count)| count > 1);
            let finding = format!(
                "has {all}, of which the {} commonest are used",
                levels.len()
            );
            let keep = Remedy::new("to {} to keep them all", "categorical");
            self.warn(
                "many-levels",
                column,
                &finding,
                [ignore("group them, or give it to {}"), keep],
            );
        }

        let levels = levels.into_iter().map(|(l, n)| (Some(l.to_owned()), n));
        let missing = (profile.missing > 0).then_some((None, profile.missing));
        let mut levels: Vec<_> = levels.chain(missing).collect();
        levels.sort_unstable();
        if levels.len() == 1 {
            self.constant.push(quoted(column.name));
        }
        let total = levels.iter().map(|(_, count)| count).sum::<usize>() as f64;
        let share =
            |count: usize| Some(count as f64 / total).filter(|&s| !has_many || s >= COMMON_LEVEL);
        let shares = levels
            .into_iter()
            .map(|(l, n)| (l, share(n).unwrap_or(0.0)));
        let (levels, shares) = shares.unzip();
        Ok(Some(Kind::Category { levels, shares }))
    }

    fn check_levels(&mut self, column: &Candidate, levels: &[(&str, usize)]) {
        let mut seen = HashMap::new();
        let mut texts = levels.iter().map(|(level, _)| *level);
        let alike = texts.find_map(|level| Some((seen.insert(loose_level(level), level)?, level)));
        if let Some((one, other)) = alike {
            let (one, other) = (quoted(one), quoted(other));
            let finding = format!(
                "has the levels {one} and {other}, which are kept apart; spell them alike if they \
                 mean the same"
            );
            self.warn("similar-levels", column, &finding, []);
        }

        let is_unit = |c: char| c.is_alphabetic() || " /°".contains(c);
        let is_measure = |level: &str| is_number(level.trim_end_matches(is_unit));
        let measures = levels.iter().filter(|(level, _)| is_measure(level)).count();
        let numbers = levels.iter().filter(|(level, _)| is_number(level)).count();
        if !column.declared && (measures > 10 || numbers > 1) && measures * 2 >= levels.len() {
            let finding = "mixes numbers with words or units, and is used as categories";
            let numeric = Remedy::new(
                "if it is numeric, remove the units and give the words to {}",
                "missing",
            );
            let other = Remedy::new("else give it to {}", "categorical");
            self.warn("numbers-as-text", column, finding, [numeric, other]);
        }
    }

    pub(crate) fn into_warnings(mut self) -> Vec<Warning> {
        if !self.constant.is_empty() {
            let columns = listed(self.constant);
            let message = format!("these columns never vary, so they tell nothing: {columns}");
            self.warnings.push(Warning::new("constant-column", message));
        }
        if let Some((name, codes)) = self.coded.first() {
            let message = format!(
                "these values lie apart from the rest and look like codes for a missing answer, but \
                 are used as numbers: {}",
                listed(self.coded.iter().map(|(name, codes)| format!(
                    "{} in column {}",
                    codes.replace(',', " and "),
                    quoted(name)
                )))
            );
            let remedy = Remedy::new("if they are codes, declare them, as in {}", "missing")
                .with(&format!("{name}={codes}"));
            self.warnings
                .push(Warning::new("missing-code", message).remedy(remedy));
        }
        self.warnings
    }
}

fn looks_like_labels(name: &str, profile: &Profile) -> bool {
    let (low, high) = profile.numbers.range();
    let signed = profile.numbers.whole && high == 1.0 && (low == 0.0 || low == -1.0);
    let named_so = ["label", "class", "target"]
        .iter()
        .any(|word| name.eq_ignore_ascii_case(word));
    named_so && (signed || profile.levels.len() == 2)
}

fn looks_like_ids(name: &str, numbers: &Numbers) -> bool {
    let (low, high) = numbers.range();
    let (span, count) = (high - low + 1.0, numbers.count as f64);
    let last_word = name.rsplit(['_', ' ', '-', '.']).next().unwrap_or(name);
    let named_so = last_word.eq_ignore_ascii_case("id") || name.ends_with("Id");
    // Consecutive numbers in any order have this span and this mean.
    let consecutive = span == count && numbers.mean() == (low + high) / 2.0;
    numbers.whole
        && numbers.count >= ID_ROWS
        && (numbers.rising || consecutive || named_so && span >= count)
}

/// What the model keeps of how a column was read. `missing` are the codes of this column alone.
pub(crate) fn reading(
    kind: &Kind,
    column: &Candidate,
    spelling: &Spelling,
    missing: Vec<String>,
) -> Reading {
    let profile = column.profile;
    let mut reading = Reading {
        missing,
        labels: spelling.labels.clone(),
        ..Reading::default()
    };
    if let Kind::Number { .. } = kind {
        reading.seen =
            (!column.sparse || profile.listed >= FILLED_ROWS).then(|| seen(&profile.numbers));
        if profile.marks.contains(&Mark::Date) {
            reading.unit = Some(Unit::Date);
            reading.date_order = spelling.date_order;
        } else if profile.marks.contains(&Mark::Percent) {
            reading.unit = Some(if spelling.fractions == Some(true) {
                Unit::Fraction
            } else {
                Unit::Percent
            });
        }
    }
    reading
}
