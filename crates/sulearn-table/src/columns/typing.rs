//! Deciding from its profile what a column is, and what to say of it.

use std::collections::BTreeMap;

use super::codes::extent;
use super::encoding::{Encoded, Kind, Reading, Seen, Unit};
use super::identifiers::{Ids, is_serial};
use super::levels::choose;
use super::numbers::Numbers;
use super::profile::Profile;
use super::profiler::{Candidate, Profiler};
use super::{mixed_currencies, no_number};
use crate::cell::labels::Code;
use crate::cell::spelling::{Mark, Value};
use crate::limits::{LEVELS, too_large};
use crate::source::unnamed;
use crate::words::{listed, quoted};
use crate::{Error, Remarks, Result, Warning};

/// A sparse column that fewer rows fill shows too little of its tail for any value to be out of range.
const FILLED_ROWS: usize = 1000;

/// What may be done to a column, and the option that undoes it.
type Treatment = (&'static str, &'static str);

const SERIAL: Treatment = (
    "left out {}, where the numbers only count or name the rows",
    "as_is",
);
const PARTNERS: Treatment = (
    "left out {}, where the cells are the ids of other rows",
    "as_is",
);
const LABELS: Treatment = ("left out {}, which looks like the labels", "as_is");
const TOO_FEW: Treatment = (
    "left out {}, where the mean would tell a few people's own values",
    "min_count",
);
const MERGED: Treatment = (
    "merged the levels of {} that differ only in case or punctuation",
    "as_is",
);
const POOLED: Treatment = (
    "pooled the rare levels of {}, and named none of them",
    "min_count",
);

/// Types columns, and gathers what is said of them, so that a wide table doesn't print a line for each.
pub(crate) struct Typist<'a> {
    profiler: &'a Profiler<'a>,
    /// Nothing is saved that fewer rows than this have.
    least: usize,
    constant: Vec<String>,
    treated: BTreeMap<Treatment, Vec<String>>,
    remarks: Remarks,
    /// The controls whose last levels, so many, are to be [anonymised](super::levels::anonymise).
    pub unnamed: BTreeMap<usize, usize>,
}

impl<'a> Typist<'a> {
    pub(crate) fn new(profiler: &'a Profiler<'a>, least: usize) -> Self {
        Self {
            profiler,
            least,
            constant: Vec::new(),
            treated: BTreeMap::new(),
            remarks: Remarks::default(),
            unnamed: BTreeMap::new(),
        }
    }

    fn name(&self, own: &Candidate) -> &'a str {
        &self.profiler.data.names[own.column]
    }

    /// Whether a header leaves the column without a name.
    fn is_nameless(&self, own: &Candidate) -> bool {
        let (name, has_header) = (self.name(own), self.profiler.data.has_header);
        has_header && (name == unnamed(own.column) || name.starts_with("Unnamed: "))
    }

    fn note(&mut self, treatment: Treatment, own: &Candidate) {
        let name = quoted(self.name(own));
        self.treated.entry(treatment).or_default().push(name);
    }

    /// The column's encoding, or `None` if it is left out.
    pub(crate) fn encode(&mut self, own: &Candidate, ids: &Ids) -> Result<Option<Encoded>> {
        let (name, profile) = (self.name(own), &own.profile);
        if let Some(treatment) = self.identifier(own, ids) {
            self.note(treatment, own);
            return Ok(None);
        }
        let has_numbers = profile.numbers.count() > 0;
        let kind = match &profile.first_word {
            Some(word)
                if !own.is_category && (has_numbers || profile.has_only_faulty_numbers()) =>
            {
                let error = no_number(name, &word.text, word.value).at(word.place);
                return Err(match word.value {
                    Value::Word => {
                        error.remedy(("give {categorical} if it holds categories", name))
                    }
                    _ => error,
                });
            }
            Some(_) => self.categories(own, ids)?,
            None if has_numbers => self.numbers(own)?,
            None if self.is_nameless(own) => None,
            None => {
                self.constant.push(format!("{} (empty)", quoted(name)));
                Some(Kind::Empty)
            }
        };
        Ok(kind.map(|kind| Encoded {
            name: name.to_owned(),
            reading: self.reading(own, &kind),
            kind,
        }))
    }

    /// Why a column says who a row is, or what its class is, if it does.
    fn identifier(&self, own: &Candidate, ids: &Ids) -> Option<Treatment> {
        let (name, profile, data) = (self.name(own), &own.profile, self.profiler.data);
        let is_only = self.profiler.candidates.len() == 1;
        if own.as_is || own.control || is_only || data.holds_only_features() {
            return None;
        }
        let is_unmarked = (profile.marks.iter()).all(|mark| matches!(mark, Mark::Declared(_)));
        let is_index = self.is_nameless(own) && own.column == 0 || name == "Unnamed: 0";
        if profile.words == 0 && is_unmarked && is_serial(name, &profile.numbers, is_index) {
            Some(SERIAL)
        } else if (is_unmarked || profile.words > 0) && ids.fill(name, profile) {
            Some(PARTNERS)
        } else {
            looks_like_labels(name, profile).then_some(LABELS)
        }
    }

    fn numbers(&mut self, own: &Candidate) -> Result<Option<Kind>> {
        let numbers = &own.profile.numbers;
        if own.profile.currencies().count() > 1 && !own.as_is {
            return Err(mixed_currencies(self.name(own), own.profile.currencies()));
        } else if self.profiler.data.is_sparse() {
            // Many words are never used.
        } else if tells_few_values(numbers, self.least) {
            self.note(TOO_FEW, own);
            return Ok((!self.is_nameless(own)).then_some(Kind::Empty));
        } else if numbers.values().len() == 1 {
            self.constant.push(quoted(self.name(own)));
        }
        let fill = numbers.mean();
        Ok(Some(Kind::Number { fill }))
    }

    fn categories(&mut self, own: &Candidate, ids: &Ids) -> Result<Option<Kind>> {
        let (profile, name) = (&own.profile, quoted(self.name(own)));
        if !own.declared && !own.as_is && profile.is_mostly_measures() {
            let message =
                format!("column {name} mixes many numbers with words or with several units");
            return Err(Error::input("not-a-number", message)
                .remedy("if it is numeric, use one unit and give the words to {missing}")
                .remedy(("else give {categorical}", self.name(own))));
        } else if !own.declared && profile.is_nearly_all_distinct() {
            let finding = format!(
                "column {name} has different text in nearly every row, like ids or comments, so it is left out"
            );
            let warning = Warning::new("id-like-column", finding).remedy("give it to {id}");
            self.remarks.warnings.push(warning.remedy("to {ignore}"));
            return Ok(None);
        } else if profile.overflow.is_some() {
            let message = format!("column {name} has more than the limit of {LEVELS} levels");
            return Err(too_large(message).remedy("group them, or give it to {ignore}"));
        }
        let chosen = choose(own, self.least, ids);
        if chosen.has_merged {
            self.note(MERGED, own);
        }
        if chosen.rare > 0 {
            self.note(POOLED, own);
            (self.unnamed).extend(own.control.then_some((own.column, chosen.rare)));
        } else if chosen.kind.width() + chosen.kind.implied_levels() == 1 {
            self.constant.push(name);
        }
        Ok((chosen.kind.width() > 0).then_some(chosen.kind))
    }

    /// What the model keeps of how a column was read.
    fn reading(&self, own: &Candidate, kind: &Kind) -> Reading {
        let (profile, spellings) = (&own.profile, &self.profiler.spellings);
        let spelling = spellings.of(own.column);
        let mut reading = Reading {
            missing: spellings.missing_only_in(own.column),
            ..Reading::default()
        };
        if let Kind::Category { levels, .. } = kind {
            // The label of a rare level would name it.
            let is_common = |level: &String| profile.levels.get(level) >= Some(&self.least);
            let is_kept = |(code, _): &&(Code, String)| {
                let level = spelling.labels.level(&code.text()).filter(is_common);
                reading.missing.contains(&code.text()) || level.is_some() && levels.contains(&level)
            };
            reading.labels = (spelling.labels.entries.iter().filter(is_kept).cloned()).collect();
        } else if let Kind::Number { .. } = kind {
            let is_filled = !self.profiler.data.is_sparse() || profile.listed >= FILLED_ROWS;
            if is_filled && let Some((range, bounds)) = extent(&profile.numbers, self.least) {
                let limits = None;
                reading.seen = Some(Seen { range, limits });
                reading.bounds = bounds.filter(|_| !own.as_is);
            }
            reading.labels = spelling.labels.entries.clone();
            reading.currency = profile.currencies().next().filter(|_| !own.as_is).cloned();
            reading.suffix = spelling.suffix.clone();
            let has = |mark| profile.marks.contains(&mark);
            reading.date_order = spelling.date_order.filter(|_| has(Mark::Date));
            reading.unit = match spelling.fractions {
                _ if has(Mark::Date) => Some(Unit::Date),
                Some(true) => has(Mark::Percent).then_some(Unit::Fraction),
                _ => has(Mark::Percent).then_some(Unit::Percent),
            };
        }
        reading
    }

    pub(crate) fn remarks(&self) -> Remarks {
        let mut remarks = self.remarks.clone();
        for ((what, option), columns) in &self.treated {
            remarks.guessed(what.replace("{}", &listed(columns.clone())), option);
        }
        if !self.constant.is_empty() {
            let names = listed(self.constant.clone());
            let message = format!("these columns never vary, so they tell nothing: {names}");
            remarks.warn("constant-column", message);
        }
        remarks
    }
}

/// Whether fewer than `least` rows have a number at all, or one that differs from everybody else's.
/// A rare tick tells no more than the column's name does.
fn tells_few_values(numbers: &Numbers, least: usize) -> bool {
    let values = numbers.values();
    let commonest = values.iter().map(|(_, count)| *count).max().unwrap_or(0);
    let is_tick = values.iter().all(|(x, _)| [-1.0, 0.0, 1.0].contains(x));
    numbers.count() < least || (1..least).contains(&(numbers.count() - commonest)) && !is_tick
}

fn looks_like_labels(name: &str, profile: &Profile) -> bool {
    let is_binary = matches!(profile.numbers.values()[..], [(0.0 | -1.0, _), (1.0, _)]);
    let is_named = ["label", "class", "target"].contains(&&name.to_ascii_lowercase()[..]);
    is_named && (is_binary || profile.levels.len() == 2)
}
