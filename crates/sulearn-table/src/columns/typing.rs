//! Deciding from its profile what each column is, and what to say of it.

use std::collections::BTreeMap;

use super::codes::extent;
use super::encoding::{Filled, Reading, Seen};
use super::identifiers::{Ids, is_serial};
use super::levels::{anonymise, category, merged_spellings};
use super::numbers::Numbers;
use super::tally::missing_note;
use super::{Candidate, Encoded, Encoding, Kind, Profiler, Unit, mixed_currencies, no_number};
use crate::cell::{Code, Mark, Value};
use crate::limits::{FEATURES, LEVELS, check, too_large};
use crate::source::unnamed;
use crate::words::{listed, quoted};
use crate::{Error, Remarks, Result, Warning};

/// A sparse column that fewer rows fill shows too little of its tail for any value to be out of range.
const FILLED_ROWS: usize = 1000;

/// Types the columns of a table.
pub(crate) struct Typist<'a> {
    profiler: &'a Profiler<'a>,
    ids: Ids,
    /// Nothing is saved that fewer rows than this have.
    least: usize,
    /// For each encoded column, its slot among the candidates and its number of missing cells.
    pub slots: Vec<usize>,
    pub missing: Vec<usize>,
    /// The encoded columns whose last levels, so many, are still to be made anonymous.
    rare: Vec<(usize, usize)>,
    /// What was done, with the option that undoes it, and to which columns. A wide table gets one note for all.
    treated: BTreeMap<(&'static str, &'static str), Vec<String>>,
    constant: Vec<String>,
    pub remarks: Remarks,
}

impl<'a> Typist<'a> {
    pub(crate) fn new(profiler: &'a Profiler<'a>, ids: Ids, least: usize) -> Self {
        Self {
            profiler,
            ids,
            least,
            slots: Vec::new(),
            missing: Vec::new(),
            rare: Vec::new(),
            treated: BTreeMap::new(),
            constant: Vec::new(),
            remarks: Remarks::default(),
        }
    }

    /// The encoding of a table of so many `rows`. It may have no columns.
    pub(crate) fn encoding(&mut self, rows: usize) -> Result<Encoding> {
        let (data, candidates) = (self.profiler.data, &self.profiler.candidates);
        let mut columns = Vec::new();
        for (slot, own) in candidates.iter().enumerate() {
            self.note_reading(own);
            if let Some(kind) = self.kind(own)? {
                self.slots.push(slot);
                self.missing.push(own.profile.gaps());
                columns.push(Encoded {
                    name: self.name(own).to_owned(),
                    reading: self.reading(own, &kind),
                    kind,
                });
            }
        }
        for ((what, option), names) in std::mem::take(&mut self.treated) {
            (self.remarks).guessed(what.replace("{}", &listed(names)), option);
        }
        (self.remarks.notes).extend(missing_note(&columns, self.missing.iter().copied()));
        if !self.constant.is_empty() {
            let names = listed(self.constant.clone());
            let message = format!("these columns never vary, so they tell nothing: {names}");
            self.remarks.warn("constant-column", message);
        }
        let first_index = data.indices().map(|indices| indices.start);
        let zeros = candidates[0].profile.numbers.zeros() as f64;
        let uses_zero = first_index == Some(0) && candidates[0].column == 0;
        let missing = self.profiler.spellings.common.missing.iter();
        let encoding = Encoding {
            header: data.names.clone(),
            filled: data.positions().map(|positions| Filled {
                width: data.full_width(),
                positions: positions.to_vec(),
            }),
            named: data.has_header,
            first_index,
            zero_share: uses_zero.then(|| 1.0 - zeros / rows as f64),
            decimal: self.profiler.spellings.decimal,
            id: self.ids.column.map(|column| data.names[column].clone()),
            missing: missing.map(|(text, _)| text.clone()).collect(),
            columns,
        };
        check(encoding.dim(), FEATURES, "features").map(|()| encoding)
    }

    /// Renames the rare levels of controls, once the rows have been encoded.
    pub(crate) fn anonymise(&self, encoding: &mut Encoding) {
        (self.rare.iter()).for_each(|&(at, rare)| anonymise(&mut encoding.columns[at].kind, rare));
    }

    fn name(&self, own: &Candidate) -> &'a str {
        &self.profiler.data.names[own.column]
    }

    /// Whether a header leaves the column without a name.
    fn is_nameless(&self, own: &Candidate) -> bool {
        let name = self.name(own);
        let is_made_up = name == unnamed(own.column) || name.starts_with("Unnamed: ");
        self.profiler.data.has_header && is_made_up
    }

    fn note(&mut self, what: &'static str, option: &'static str, column: String) {
        self.treated.entry((what, option)).or_default().push(column);
    }

    /// Tells of the codes and the unit that were found in a column.
    fn note_reading(&mut self, own: &Candidate) {
        let name = self.name(own);
        if !own.codes.is_empty() {
            let codes = format!("{} in {}", own.codes.join(" and "), quoted(name));
            let what = "took these for codes of a missing answer: {}";
            self.note(what, "as_is", codes);
        }
        if let Some(unit) = &self.profiler.spellings.of(own.column).suffix {
            let unit = format!("{} in {}", quoted(name), quoted(unit));
            self.note("read these as measurements: {}", "categorical", unit);
        }
        if let Some(code) = own.top_code {
            let finding =
                "may mean that much or more, or be a code for no answer; it was kept as a number";
            let finding = format!("column {} has {code}, which {finding}", quoted(name));
            let declare = ("if it is a code, give {missing}", format!("{name}={code}"));
            let warning = Warning::new("top-code", finding).remedy(declare);
            (self.remarks.warnings).push(warning.remedy(("else give {as_is}", name)));
        }
    }

    /// `None` if the column is left out.
    fn kind(&mut self, own: &Candidate) -> Result<Option<Kind>> {
        let (name, profile) = (self.name(own), &own.profile);
        if let Some(what) = self.identifier(own) {
            self.note(what, "as_is", quoted(name));
            return Ok(None);
        }
        let has_numbers = profile.numbers.count() > 0;
        match &profile.first_word {
            Some(_) if own.is_category || !has_numbers && !profile.has_only_faulty_numbers() => {
                self.categories(own)
            }
            Some(word) => {
                let error = no_number(name, &word.text, word.value).at(word.place);
                Err(match word.value {
                    Value::Word => {
                        error.remedy(("give {categorical} if it holds categories", name))
                    }
                    _ => error,
                })
            }
            None if has_numbers => self.numbers(own),
            None if self.is_nameless(own) => Ok(None),
            None => {
                self.constant.push(format!("{} (empty)", quoted(name)));
                Ok(Some(Kind::Empty))
            }
        }
    }

    /// The note on a column that says who a row is, or what its class is.
    fn identifier(&self, own: &Candidate) -> Option<&'static str> {
        let (name, profile) = (self.name(own), &own.profile);
        let is_only = self.profiler.candidates.len() == 1;
        if own.as_is || own.control || is_only || self.profiler.data.holds_only_features() {
            return None;
        }
        let is_unmarked = (profile.marks.iter()).all(|mark| matches!(mark, Mark::Declared(_)));
        let is_index = self.is_nameless(own) && own.column == 0 || name == "Unnamed: 0";
        if profile.words == 0 && is_unmarked && is_serial(name, &profile.numbers, is_index) {
            return Some("left out {}, where the numbers only count or name the rows");
        } else if (is_unmarked || profile.words > 0) && self.ids.fill(name, profile) {
            return Some("left out {}, where the cells are the ids of other rows");
        }
        let is_binary = matches!(profile.numbers.values()[..], [(0.0 | -1.0, _), (1.0, _)]);
        let is_named = ["label", "class", "target"].contains(&&name.to_ascii_lowercase()[..]);
        let is_label = is_named && (is_binary || profile.levels.len() == 2);
        is_label.then_some("left out {}, which looks like the labels")
    }

    fn numbers(&mut self, own: &Candidate) -> Result<Option<Kind>> {
        let (name, numbers) = (self.name(own), &own.profile.numbers);
        if own.profile.currencies().count() > 1 && !own.as_is {
            return Err(mixed_currencies(name, own.profile.currencies()));
        } else if self.profiler.data.is_sparse() {
            // Many words are never used.
        } else if tells_few_values(numbers, self.least) {
            let what = "left out {}, where the mean would tell a few people's own values";
            self.note(what, "min_count", quoted(name));
            return Ok((!self.is_nameless(own)).then_some(Kind::Empty));
        } else if numbers.values().len() == 1 {
            self.constant.push(quoted(name));
        }
        let fill = numbers.mean();
        Ok(Some(Kind::Number { fill }))
    }

    fn categories(&mut self, own: &Candidate) -> Result<Option<Kind>> {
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
        let mut counts = merged_spellings(own);
        if counts.len() < profile.levels.len() {
            let what = "merged the levels of {} that differ only in case or punctuation";
            self.note(what, "as_is", name.clone());
        }
        let rare = counts.extract_if(|text, count| *count < self.least || self.ids.contains(text));
        let rare: Vec<_> = rare.collect();
        let kind = category(own, counts, &rare, self.least);
        if !rare.is_empty() {
            let what = "pooled the rare levels of {}, and named none of them";
            self.note(what, "min_count", name);
            (self.rare).extend(own.control.then_some((self.slots.len(), rare.len())));
        } else if kind.width() + kind.implied_levels() == 1 {
            self.constant.push(name);
        }
        Ok((kind.width() > 0).then_some(kind))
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
}

/// Whether fewer than `least` rows have a number at all, or one that differs from everybody else's.
/// A rare tick tells no more than the column's name does.
fn tells_few_values(numbers: &Numbers, least: usize) -> bool {
    let values = numbers.values();
    let commonest = values.iter().map(|(_, count)| *count).max().unwrap_or(0);
    let is_tick = values.iter().all(|(x, _)| [-1.0, 0.0, 1.0].contains(x));
    numbers.count() < least || (1..least).contains(&(numbers.count() - commonest)) && !is_tick
}
