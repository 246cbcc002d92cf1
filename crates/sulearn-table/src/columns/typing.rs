//! Deciding from its profile what a column is, and what to warn of.

use std::collections::HashMap;

use super::encoding::Kind;
use super::profile::{Numbers, Profile};
use crate::cell::loose_level;
use crate::cell::number::is_number;
use crate::limits::{LEVELS, too_large};
use crate::words::{counted, listed, quoted};
use crate::{Remedy, Result, Warning};

/// With more levels than this, a column draws a warning, and levels seen once are not kept.
const MANY_LEVELS: usize = 50;
/// The most levels that become features.
const KEPT_LEVELS: usize = 200;
/// With fewer rows, a column of numbers can look like ids by chance.
const ID_ROWS: usize = 20;

pub(crate) struct Candidate<'a> {
    pub name: &'a str,
    pub profile: &'a Profile,
    /// Whether the user said that it holds categories.
    pub declared: bool,
    /// Whether a header leaves it without a name, as R and pandas leave their row numbers.
    pub nameless: bool,
}

/// Collects the warnings of all columns, so that a wide table doesn't print one for each.
#[derive(Default)]
pub(crate) struct Typist {
    constant: Vec<String>,
    coded: Vec<String>,
    warnings: Vec<Warning>,
}

fn ignore(advice: &'static str) -> Remedy {
    Remedy::new(advice, "ignore")
}

/// Whether the column holds categories, some of which are numbers that were not kept as text.
pub(crate) fn needs_recount(profile: &Profile) -> bool {
    (1..=profile.words).contains(&profile.numbers.count) && !has_only_non_finite_words(profile)
}

fn has_only_non_finite_words(profile: &Profile) -> bool {
    let is_float =
        |level: &String| level.parse::<f64>().is_ok() || level.eq_ignore_ascii_case("na");
    profile.overflow.is_none() && profile.levels.keys().all(is_float)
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
            Some(error) if profile.numbers.count > 0 || has_only_non_finite_words(profile) => {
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
        if low == high {
            self.constant.push(quoted(column.name));
        } else if column.nameless
            && (numbers.whole && numbers.rising || looks_like_ids("", numbers))
        {
            let finding =
                "has no name and looks like row numbers, so it is left out; name it to use it";
            self.warn("id-like-column", column, finding, []);
            return None;
        } else if looks_like_ids(column.name, numbers) {
            let finding = "looks like ids, but is used as a number";
            let id = Remedy::new("give it to {} if pairs name rows by it", "id");
            self.warn(
                "id-like-column",
                column,
                finding,
                [id, ignore("else to {}")],
            );
        } else if let Some(codes) = likely_codes(numbers) {
            (self.coded).push(format!("{codes} in column {}", quoted(column.name)));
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
        if levels.len() > MANY_LEVELS {
            let all = counted(levels.len(), "level");
            levels.retain(|&(_, count)| count > 1 || column.declared);
            levels.truncate(KEPT_LEVELS);
            let finding = format!(
                "has {all}, of which the {} commonest are used",
                levels.len()
            );
            self.warn(
                "many-levels",
                column,
                &finding,
                [ignore("group them, or give it to {}")],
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
        let shares = levels.into_iter().map(|(l, n)| (l, n as f64 / total));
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
        if !self.coded.is_empty() {
            let message = format!(
                "these values lie far from the rest and look like codes for a missing answer, but \
                 are used as numbers: {}",
                listed(self.coded)
            );
            let remedy = Remedy::new("if they are codes, give them to {}", "missing");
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

/// The usual codes that stand well apart from a column's other values.
fn likely_codes(numbers: &Numbers) -> Option<String> {
    let Numbers { low, high, .. } = *numbers;
    let spread = high - low;
    let apart = |code: &&f64| {
        let negative_among_counts = **code < 0.0 && low >= 0.0;
        let (gap, near) = ((low - **code).max(**code - high), spread.max(5.0));
        low <= high && (negative_among_counts || gap > near)
    };
    let mut codes: Vec<_> = numbers.codes.iter().filter(apart).collect();
    codes.sort_by(|a, b| a.total_cmp(b));
    let codes: Vec<_> = codes.iter().map(|code| code.to_string()).collect();
    (!codes.is_empty()).then(|| codes.join(" and "))
}
