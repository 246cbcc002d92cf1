//! The levels of a category: which of them a model names, and which one a cell is.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::encoding::Kind;
use super::identifiers::Ids;
use super::profiler::Candidate;
use crate::cell::spelling::{Spelling, Value};
use crate::cell::{Cell, hash, level_key, loose_level};
use crate::words::is_among;

/// The level into which rare ones are pooled.
pub(crate) const OTHER: &str = "(other)";
/// Of more levels than this, only those with 1% of the rows count in the average, which keeps its row sparse.
const MANY_LEVELS: usize = 50;

/// What the spellings of one level share. Codes such as `aB` and `x7Q` keep their case.
fn spelling_key(text: &str) -> String {
    let key = loose_level(text);
    let is_word = key.chars().count() > 2 || is_among("y n no ja si m f", &key);
    let is_code = key.contains(|c: char| c.is_ascii_digit()) && !key.contains(' ');
    if is_word && !is_code {
        key
    } else {
        text.into()
    }
}

/// For each of these distinct texts, the commonest that differs from it only in case or punctuation.
pub(crate) fn usual_spellings<'a>(counts: &[(&'a str, usize)]) -> Vec<&'a str> {
    let keyed = |&(text, count): &(&'a str, _)| (spelling_key(text), (Reverse(count), text));
    let usual = counts.iter().map(keyed).into_grouping_map().min();
    counts.iter().map(|own| usual[&keyed(own).0].1).collect()
}

pub(super) struct Chosen {
    pub kind: Kind,
    pub has_merged: bool,
    /// The number of levels that are not named. Those of a control keep an indicator each, and come last.
    pub rare: usize,
}

/// The levels of a column. One of fewer than `least` rows is not named, and nor is one of the `ids`.
pub(super) fn choose(own: &Candidate, least: usize, ids: &Ids) -> Chosen {
    let profile = &own.profile;
    let texts = profile.levels.iter().map(|(text, n)| (&text[..], *n));
    let mut counts: HashMap<_, _> = texts.clone().collect();
    if !own.as_is {
        let usual = usual_spellings(&texts.collect_vec()).into_iter();
        counts = usual
            .zip(profile.levels.values().copied())
            .into_grouping_map()
            .sum();
    }
    let has_merged = counts.len() < profile.levels.len();
    let is_rare = |text: &&str, count: &mut usize| *count < least || ids.contains(text);
    // In an order that says nothing of their names.
    let rare = counts.extract_if(is_rare);
    let rare = Vec::from_iter(rare.sorted_by_key(|&(text, _)| (hash(text), text)));
    let pooled: usize = rare.iter().map(|(_, count)| count).sum();
    if !own.control && pooled >= least {
        *counts.entry(OTHER).or_default() += pooled;
    }
    let mut levels = Vec::from_iter((profile.missing >= least).then_some((None, profile.missing)));
    let unnamed = rare.iter().copied().filter(|_| own.control);
    let texts = counts.into_iter().sorted().chain(unnamed);
    levels.extend(texts.map(|(text, count)| (Some(text.to_owned()), count)));

    let (levels, counts): (Vec<_>, Vec<_>) = levels.into_iter().unzip();
    let total = counts.iter().sum::<usize>() as f64;
    let is_counted = |share: &f64| counts.len() <= MANY_LEVELS || *share >= 0.01;
    let share = |&count: &usize| Some(count as f64 / total).filter(is_counted).unwrap_or(0.0);
    let rows = profile.missing + profile.na + profile.words;
    let kind = Kind::Category {
        levels,
        shares: counts.iter().map(share).collect(),
        pooled: (pooled > 0).then(|| pooled as f64 / rows as f64),
    };
    Chosen {
        kind,
        has_merged,
        rare: rare.len(),
    }
}

/// Renames the `count` last levels, once the rows have been encoded.
pub(crate) fn anonymise(kind: &mut Kind, count: usize) {
    if let Kind::Category { levels, .. } = kind {
        levels.truncate(levels.len() - count);
        let taken: HashSet<_> = levels.iter().cloned().collect();
        let names = (1..).map(|number| Some(format!("(rare {number})")));
        levels.extend(names.filter(|name| !taken.contains(name)).take(count));
    }
}

/// What a cell is to a category.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Found {
    Level(usize),
    Missing,
    Unlisted,
}

/// Finds the level of a cell.
#[derive(Default)]
pub(super) struct Index<'a> {
    exact: HashMap<&'a str, usize>,
    /// `None` where two levels have the same key.
    loose: HashMap<String, Option<usize>>,
    missing: Option<usize>,
    other: Option<usize>,
}

impl<'a> Index<'a> {
    /// `None` if it is no category.
    pub(super) fn new(kind: &'a Kind) -> Option<Self> {
        let Kind::Category { levels, pooled, .. } = kind else {
            return None;
        };
        let mut index = Self::default();
        for (at, level) in levels.iter().enumerate() {
            let Some(level) = level else {
                index.missing = Some(at);
                continue;
            };
            index.exact.insert(level, at);
            let entry = index.loose.entry(level_key(level));
            entry.and_modify(|one| *one = None).or_insert(Some(at));
        }
        index.other = pooled.and(index.exact.get(OTHER).copied());
        Some(index)
    }

    fn named(&self, level: &str) -> Option<usize> {
        let loosely = || *self.loose.get(&level_key(level))?;
        self.exact.get(level).copied().or_else(loosely)
    }

    /// What a text that the fit met is.
    pub(super) fn find_text(&self, text: &str, spelling: &Spelling) -> Found {
        (self.named(text)).map_or_else(|| self.find(Cell::Text(text), spelling), Found::Level)
    }

    pub(super) fn find(&self, cell: Cell, spelling: &Spelling) -> Found {
        let Some(level) = spelling.level(cell) else {
            return Found::Missing;
        };
        if let Some(level) = self.named(&level).or_else(|| self.named(&cell.text())) {
            return Found::Level(level);
        }
        match spelling.value(cell) {
            // The fit may have seen a day as its number, or one level for the codes that share a label.
            Value::Number(code) => {
                let code = code.to_string();
                let day = matches!(cell, Cell::Date(..)).then_some(&code[..]);
                let level = spelling.labels.label(&code).or(day);
                (level.and_then(|level| self.named(level))).map_or(Found::Unlisted, Found::Level)
            }
            Value::Na if self.other.is_none() => Found::Missing,
            _ => Found::Unlisted,
        }
    }

    /// The value that [expands](super::expansion) into its indicators.
    pub(super) fn value(&self, found: Found) -> f64 {
        let level = match found {
            Found::Level(level) => Some(level),
            Found::Missing => self.missing,
            Found::Unlisted => self.other,
        };
        level.map_or(f64::NAN, |level| level as f64)
    }
}
