//! Columns that say who a row is, or name other rows. They are no features, and no model may hold them.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::Profiler;
use super::numbers::Numbers;
use super::profile::Profile;
use crate::Result;
use crate::source::Row;
use crate::words::is_among;

/// With fewer rows, a column of numbers can look like ids by chance.
const LEAST_ROWS: usize = 20;
/// With fewer, a score can run over just the ids' range by chance.
const TELLING_ROWS: usize = 200;
const ID_WORDS: &str = "id ids no nr caseid serial index rownames respondent participant";
const PARTNER_WORDS: &str = "id alter friend partner spouse nominee recruiter peer";

/// Whether the last word of a name is among these. That of `bestFriend_2` is friend.
fn ends_in(name: &str, words: &str) -> bool {
    let mut parts = name.rsplit(|c: char| !c.is_alphabetic());
    let part = parts.find(|part| !part.is_empty()).unwrap_or("");
    let neighbours = part.char_indices().tuple_windows();
    let humps = neighbours.filter(|((_, a), (_, b))| a.is_lowercase() && b.is_uppercase());
    let start = humps.last().map_or(0, |(_, (at, _))| at);
    is_among(words, &part[start..].to_lowercase())
}

/// Whether a column numbers its rows. `is_index` says that it stands where R and pandas write theirs.
pub(super) fn is_serial(name: &str, numbers: &Numbers, is_index: bool) -> bool {
    let (Some((low, high)), false) = (numbers.range(), numbers.running.has_fractions) else {
        return false;
    };
    let (span, count) = (high - low + 1.0, numbers.count() as f64);
    // Consecutive numbers in any order have this span, mean and variance.
    let is_consecutive = span == count
        && numbers.mean() == (low + high) / 2.0
        && (12.0 * numbers.spread().powi(2) / (count * count - 1.0) - 1.0).abs() < 1e-6;
    // A table may be sorted by an amount, but amounts spread further than numbers that are handed out.
    let rises = !numbers.running.falls;
    let is_counter = rises && (span <= 10.0 * count || span <= low / 2.0);
    let is_distinct = span >= count && numbers.values().iter().all(|(_, count)| *count == 1);
    let is_telling = is_consecutive || is_counter || is_distinct && ends_in(name, ID_WORDS);
    is_index && count > 1.0 && (rises || span >= LEAST_ROWS as f64)
        || numbers.count() >= LEAST_ROWS && is_telling
}

/// The table's ids, as far as other columns may hold them.
#[derive(Default)]
pub(crate) struct Ids {
    /// Their column, unless they are the rows' numbers.
    pub(super) column: Option<usize>,
    /// That and the other columns that may hold ids.
    keys: Vec<usize>,
    /// How often each of those has each text that was looked for.
    times: HashMap<(usize, String), usize>,
    /// The least and the greatest id that is a number.
    span: [f64; 2],
    rows: usize,
}

/// The values at the ends of a column of many whole numbers.
fn whole_ends(numbers: &Numbers) -> Vec<f64> {
    let ends = (!numbers.running.has_fractions).then(|| numbers.values());
    let ends = ends.filter(|ends| ends.len() >= 8).unwrap_or_default();
    ends.into_iter().map(|(value, _)| value).collect()
}

impl Ids {
    /// Looks up the candidates' levels, and the ends of their whole numbers, in the `column` of ids,
    /// in the `ignored` ones, and in those whose texts nearly all differ.
    pub(crate) fn new(
        profiler: &Profiler,
        column: Option<usize>,
        ignored: &[usize],
        rows: usize,
    ) -> Result<Self> {
        let mut ids = Self {
            column,
            keys: column.iter().chain(ignored).copied().collect(),
            span: column.map_or([1.0, rows as f64], |_| [f64::INFINITY, f64::NEG_INFINITY]),
            rows,
            ..Self::default()
        };
        let (data, mut wanted) = (profiler.data, HashSet::new());
        let searched = (profiler.candidates.iter()).filter(|_| !data.holds_only_features());
        for own in searched {
            (ids.keys).extend(own.profile.is_nearly_all_distinct().then_some(own.column));
            wanted.extend(ids.words(&own.profile).into_iter().cloned());
            let ends = column.map_or(Vec::new(), |_| whole_ends(&own.profile.numbers));
            wanted.extend(ends.iter().map(f64::to_string));
        }
        let Some(last) = ids.keys.iter().max().filter(|_| !wanted.is_empty()) else {
            return Ok(ids);
        };
        let look_up = |row: Row| {
            let find = |&key: &usize| {
                let text = row.cell(key).text();
                Some((key, wanted.get(text.strip_suffix(".0").unwrap_or(&text))?))
            };
            let number = column.and_then(|column| row.cell(column).text().parse::<f64>().ok());
            Ok([(number, ids.keys.iter().filter_map(find).collect_vec())])
        };
        data.for_each(last + 1, look_up, |(number, found)| {
            for (key, text) in found {
                *ids.times.entry((key, text.clone())).or_default() += 1;
            }
            let [low, high] = ids.span;
            ids.span = number.map_or(ids.span, |x| [x.min(low), x.max(high)]);
            Ok(())
        })?;
        Ok(ids)
    }

    /// The levels of a column that could be ids.
    fn words<'a>(&self, profile: &'a Profile) -> Vec<&'a String> {
        let matters = self.column.is_some() || profile.levels.len() >= LEAST_ROWS;
        let matters = matters && !profile.is_nearly_all_distinct();
        let is_word = |level: &&String| matters && level.len() > 1 && level.parse::<f64>().is_err();
        profile.levels.keys().filter(is_word).collect()
    }

    fn has_once(&self, key: usize, text: &str) -> bool {
        self.times.get(&(key, text.to_owned())) == Some(&1)
    }

    /// Whether a word is one row's id.
    pub(super) fn contains(&self, word: &str) -> bool {
        let is_word = word.parse::<f64>().is_err();
        (self.column).is_some_and(|column| is_word && self.has_once(column, word))
    }

    /// Whether a column holds little else, as one of partners does.
    pub(super) fn fill(&self, name: &str, profile: &Profile) -> bool {
        let words = self.words(profile);
        let count = |&key: &usize| words.iter().filter(|word| self.has_once(key, word)).count();
        let most = self.keys.iter().map(count).max().unwrap_or(0);
        most >= words.len().div_ceil(2).max(3) || self.are_numbers_of(name, &profile.numbers)
    }

    fn are_numbers_of(&self, name: &str, numbers: &Numbers) -> bool {
        let (mut ends, [first, last]) = (whole_ends(numbers), self.span);
        let (all, width) = (ends.len(), last - first);
        ends.retain(|x| match self.column {
            Some(column) => self.has_once(column, &x.to_string()),
            None => (first..=last).contains(x),
        });
        let Some(covered) = ends.last().map(|high| (high - ends[0]) / width) else {
            return false;
        };
        // Ages are all among the ids 1 to 500 too, but don't spread over them.
        let is_central = (numbers.mean() - first - width / 2.0).abs() <= 0.2 * width;
        let is_even = is_central && numbers.spread() >= 0.2 * width;
        let is_spread =
            self.rows >= TELLING_ROWS && ends.len() == all && covered >= 0.95 && is_even;
        let is_no_accident = covered >= 0.8 && ends_in(name, PARTNER_WORDS)
            || covered >= 0.5 && width > 4.0 * self.rows as f64;
        5 * ends.len() >= 4 * all && (is_spread || is_no_accident)
    }
}
