//! The levels of a category: which of them a model names, and which one a cell is.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::{Candidate, Kind};
use crate::cell::{Cell, Spelling, Value, hash, level_key, loose_level, unambiguous};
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
    let is_loose = is_word && !is_code;
    if is_loose { key } else { text.into() }
}

/// For each of these distinct texts, the commonest that differs from it only in case or punctuation.
pub(crate) fn usual_spellings<'a>(counts: &[(&'a str, usize)]) -> Vec<&'a str> {
    let keyed = |&(text, count): &(&'a str, _)| (spelling_key(text), (Reverse(count), text));
    let usual = counts.iter().map(keyed).into_grouping_map().min();
    counts.iter().map(|own| usual[&keyed(own).0].1).collect()
}

/// The count of each level of a column, under its usual spelling.
pub(super) fn merged_spellings(own: &Candidate) -> HashMap<&str, usize> {
    let texts = Vec::from_iter(own.profile.levels.iter().map(|(text, n)| (&text[..], *n)));
    if own.as_is {
        return texts.into_iter().collect();
    }
    let usual = usual_spellings(&texts).into_iter().zip(texts);
    (usual.map(|(text, (_, n))| (text, n)).into_grouping_map()).sum()
}

/// The category with these `counts` of levels, and with the `rare` ones pooled if they have `least` rows in all.
/// Those of a control keep an indicator each, and come last.
pub(super) fn category(
    own: &Candidate,
    mut counts: HashMap<&str, usize>,
    rare: &[(&str, usize)],
    least: usize,
) -> Kind {
    let profile = &own.profile;
    let pooled: usize = rare.iter().map(|(_, count)| count).sum();
    if !own.control && pooled >= least {
        *counts.entry(OTHER).or_default() += pooled;
    }
    let mut levels = Vec::from_iter((profile.missing >= least).then_some((None, profile.missing)));
    // In an order that says nothing of their names.
    let unnamed = rare.iter().copied().filter(|_| own.control);
    let unnamed = unnamed.sorted_by_key(|&(text, _)| (hash(text), text));
    let texts = counts.into_iter().sorted().chain(unnamed);
    levels.extend(texts.map(|(text, count)| (Some(text.to_owned()), count)));

    let (levels, counts): (Vec<_>, Vec<_>) = levels.into_iter().unzip();
    let total = counts.iter().sum::<usize>() as f64;
    let is_counted = |share: &f64| counts.len() <= MANY_LEVELS || *share >= 0.01;
    let share = |&count: &usize| Some(count as f64 / total).filter(is_counted).unwrap_or(0.0);
    let rows = profile.missing + profile.na + profile.words;
    Kind::Category {
        levels,
        shares: counts.iter().map(share).collect(),
        pooled: (pooled > 0).then(|| pooled as f64 / rows as f64),
    }
}

/// Renames the `count` last levels.
pub(super) fn anonymise(kind: &mut Kind, count: usize) {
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
pub(super) struct Index<'a> {
    exact: HashMap<Option<&'a str>, usize>,
    loose: HashMap<String, Option<usize>>,
    other: Option<usize>,
}

impl<'a> Index<'a> {
    /// `None` if it is no category.
    pub(super) fn new(kind: &'a Kind) -> Option<Box<Self>> {
        let Kind::Category { levels, pooled, .. } = kind else {
            return None;
        };
        let all = levels.iter().map(Option::as_deref).zip(0..);
        let exact: HashMap<_, _> = all.clone().collect();
        Some(Box::new(Self {
            loose: unambiguous(all.filter_map(|(level, at)| Some((level_key(level?), at)))),
            other: pooled.and(exact.get(&Some(OTHER)).copied()),
            exact,
        }))
    }

    fn named(&self, level: &str) -> Option<usize> {
        let loosely = || self.loose.get(&level_key(level))?.as_ref();
        self.exact.get(&Some(level)).or_else(loosely).copied()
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
            Found::Missing => self.exact.get(&None).copied(),
            Found::Unlisted => self.other,
        };
        level.map_or(f64::NAN, |level| level as f64)
    }
}
