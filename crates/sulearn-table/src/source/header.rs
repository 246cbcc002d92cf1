//! Further rows of a header: the questions of a survey, the items of a grid, or units.

use itertools::Itertools;

use super::layout::Line;
use crate::cell::{Spelling, date, is_number, loose_name};

/// The most rows below the first that are taken for a header without being asked.
const EXTRA_ROWS: usize = 3;
/// How unlikely a row of words must be as a respondent's, where no numbers tell.
const CHANCE: f64 = 1e-3;

/// How many of the rows `below` the names belong to the header.
pub(super) fn count_extra(top: &Line, below: &[Line], missing: &[String]) -> usize {
    let near = &below[..below.len().min(EXTRA_ROWS)];
    // Qualtrics ends its header with a row of JSON.
    if let Some(at) = near.iter().position(is_import_ids) {
        return at + 1;
    }
    let spelling = Spelling::with_missing(missing);
    let heads = |&at: &usize| is_heading(&below[at], top, &below[at + 1..], &spelling);
    (0..near.len()).take_while(heads).count()
}

fn is_import_ids(line: &Line) -> bool {
    (line.cells.iter()).any(|cell| cell.starts_with('{') && cell.contains("ImportId"))
}

pub(super) fn is_quantity(text: &str) -> bool {
    is_number(text) || date::parse(text).is_some()
}

/// Whether a row is unlike those `below` it in every column that can tell.
fn is_heading(row: &Line, top: &Line, below: &[Line], spelling: &Spelling) -> bool {
    let is_present = |text: &&str| !spelling.is_missing(text);
    let has_digit = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
    let letters = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    // Its words above numbers; its other cells that are out of place; those that may be anything.
    let (mut words, mut odd, mut unsure) = (Vec::new(), 0, 0);
    let (mut chance, mut leaves_a_gap, mut fills_a_gap) = (1.0, false, false);
    for column in 0..top.cells.len() {
        let cell = row.cell(column);
        let others = below.iter().map(|line| line.cell(column));
        let others: Vec<_> = others.filter(is_present).collect();
        let first = &others[..others.len().min(20)];
        let is_numeric = 2 * first.iter().filter(|text| is_quantity(text)).count() > first.len();
        let unnamed = column > 0 && top.cell(column).is_empty();
        if cell.is_empty() && others.len() == below.len() && !below.is_empty() {
            leaves_a_gap = true;
            chance /= below.len() as f64;
        } else if !is_present(&cell) || others.is_empty() {
        } else if is_numeric && is_quantity(cell) || others.contains(&cell) && !unnamed {
            return false;
        } else if is_numeric {
            words.push(cell);
        } else if others.contains(&cell) {
            // The options of a tick-all question head columns that hold just them.
            fills_a_gap = true;
        } else if has_digit(cell) && first.iter().any(|other| letters(other) == letters(cell)) {
            return false;
        } else {
            let counts = others.iter().counts();
            // The share of answers given once is about the chance of a new one.
            let once = counts.values().filter(|&&count| count == 1).count();
            let new = (once + 1) as f64 / (others.len() + 1) as f64;
            let among_codes = !has_digit(cell) && first.iter().all(|other| has_digit(other));
            let repeats_the_name = loose_name(cell) == loose_name(top.cell(column));
            let is_odd = new < 0.2 || among_codes || repeats_the_name;
            *(if is_odd { &mut odd } else { &mut unsure }) += 1;
            chance *= new;
        }
    }
    // One word throughout, such as "refused", is a respondent's.
    let varied = odd > 0 || words.iter().any(|word| *word != words[0]);
    let bracketed = words.iter().all(|word| word.starts_with(['(', '[']));
    if words.is_empty() {
        odd > 0 && chance < CHANCE || fills_a_gap && leaves_a_gap
    } else {
        bracketed
            || leaves_a_gap && unsure == 0
            || varied && words.len() + odd > (2 * unsure).max(1)
    }
}

/// The names of the columns, and what the further rows say of each.
///
/// A name above several columns, of which the others have none, is joined with each one's own.
pub(super) fn names(top: &[String], extra: &[Line]) -> (Vec<String>, Vec<String>) {
    let second = extra.first().filter(|line| !is_import_ids(line));
    let mut group = "";
    let name = |(column, name): (usize, &String)| {
        let own = second.map_or("", |line| line.cell(column));
        if !name.is_empty() {
            group = &top[column];
        }
        let is_beside = |other: Option<&String>| other.is_some_and(|other| other == name);
        let shared = name.is_empty()
            || top.get(column + 1).is_some_and(String::is_empty)
            || is_beside(top.get(column + 1))
            || is_beside(top[..column].last());
        let (name, label) = match own {
            _ if own.is_empty() || loose_name(own) == loose_name(name) => (name.clone(), ""),
            _ if group.is_empty() => (own.to_owned(), ""),
            _ if shared => (format!("{group}: {own}"), ""),
            // SurveyMonkey's word for a question of one column.
            "Response" | "Open-Ended Response" => (name.clone(), ""),
            _ => (name.clone(), own),
        };
        (name, label.to_owned())
    };
    top.iter().enumerate().map(name).unzip()
}
