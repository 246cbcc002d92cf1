//! What the first rows show of how a table writes numbers and dates.

use std::collections::BTreeSet;

use super::is_code;
use crate::cell::{Cell, DateOrder, Decimal, Moment, date, parse};
use crate::error::{Error, Place, Result};
use crate::source::{Blocks, Data};
use crate::words::quoted;

/// The most options that a tick-all question is taken to have, so that 7,50 stays a price.
const OPTIONS: u8 = 30;
/// So many ascending pairs such as `1,3` are no accident of decimals.
const ENOUGH_LISTS: usize = 12;
/// The most blocks that are looked at while a decimal mark is in doubt.
const DOUBTFUL_BLOCKS: usize = 8;

/// What one column's text shows.
#[derive(Default)]
struct Clues {
    /// Cells that are numbers under one mark only.
    points: usize,
    commas: usize,
    /// The first cells such as `1.234` and `1,234`.
    doubts: [Option<(Place, String)>; 2],
    /// Whether a cell such as `950` suggests that those are thousands.
    hundreds: bool,
    lists: Lists,
    spaced: Spaced,
    /// Whether a date needs the day first, or the month; is open to both; and has points.
    day_first: bool,
    month_first: bool,
    open_date: bool,
    dotted_date: bool,
}

/// Signs that commas separate the options ticked, as in `1,10`.
#[derive(Default)]
struct Lists {
    /// Cells of two ascending options, of two others, of more than two, and with any other comma.
    pairs: usize,
    unordered: usize,
    longer: usize,
    misfits: usize,
    /// The options seen alone, and second.
    alone: BTreeSet<u8>,
    second: BTreeSet<u8>,
}

/// The options of a tick-all answer.
pub(super) fn options(text: &str) -> Option<Vec<u8>> {
    let is_option = |part: &&str| matches!(part.as_bytes(), [_] | [b'1'..=b'9', _]);
    let option = |part: &str| Some(part.trim()).filter(is_option)?.parse().ok();
    text.split(',').map(option).collect()
}

impl Lists {
    fn add(&mut self, text: &str) {
        match options(text).as_deref() {
            None => self.misfits += usize::from(text.contains(',')),
            Some(&[only]) => drop(self.alone.insert(only)),
            Some(&[a, b]) if 0 < a && a < b && b <= OPTIONS => {
                self.pairs += 1;
                self.second.insert(b);
            }
            Some([_, _]) => self.unordered += 1,
            Some(_) => self.longer += 1,
        }
    }

    /// `unlikely` says that the file is one in which decimal commas would be a surprise.
    fn are_answers(&self, unlikely: bool) -> bool {
        let known = 2 * self.second.intersection(&self.alone).count() >= self.second.len();
        // What writes 2 for 2,0 would write 1,1 for 1,10.
        let tens = self.second.iter().any(|option| option % 10 == 0);
        let halves = self.second.iter().all(|&option| option == 5);
        let telling = tens || !halves && (unlikely || self.pairs >= ENOUGH_LISTS);
        self.misfits == 0 && (self.longer > 0 || self.unordered == 0 && known && telling)
    }
}

/// Signs that spaces or semicolons separate the options ticked, as in `101 102`, rather than thousands.
#[derive(Default)]
struct Spaced {
    /// The options seen first of several, later, and alone.
    first: BTreeSet<u32>,
    later: BTreeSet<u32>,
    alone: BTreeSet<u32>,
    has_misfit: bool,
}

impl Spaced {
    fn add(&mut self, text: &str) {
        if self.has_misfit {
            return;
        }
        let is_padded = |part: &str| part.len() > 1 && part.starts_with('0');
        let option = |part: &str| part.parse().ok().filter(|_| !is_padded(part));
        let parts = text.split([' ', ';', '|']).filter(|part| !part.is_empty());
        match parts.map(option).collect::<Option<Vec<u32>>>().as_deref() {
            Some(&[only]) => drop(self.alone.insert(only)),
            Some([first, later @ ..]) if !later.contains(first) => {
                self.first.insert(*first);
                self.later.extend(later);
            }
            _ => self.has_misfit = !is_code(text.parse().unwrap_or(0.0)),
        }
        let most = self.first.len().max(self.later.len()).max(self.alone.len());
        self.has_misfit |= most > 3 * usize::from(OPTIONS);
    }

    /// Options turn up in any place, whereas the thousands of an amount are never its hundreds.
    fn are_answers(&self) -> bool {
        let recur = |own: &BTreeSet<u32>, other: &BTreeSet<u32>| {
            2 * own.intersection(&(other | &self.alone)).count() >= own.len().max(1)
        };
        !self.has_misfit && recur(&self.first, &self.later) && recur(&self.later, &self.first)
    }
}

impl Clues {
    fn add(&mut self, text: &str, place: Place) {
        if !text.bytes().any(|byte| byte.is_ascii_digit()) {
            return;
        } else if text.len() <= 2 || text.contains(',') {
            self.lists.add(text);
        }
        self.spaced.add(text);
        let by_point = parse(text, Decimal::Point);
        if !text.contains(['.', ',']) && by_point.is_some() {
            self.hundreds |= by_point.is_some_and(|x| (10.0..1000.0).contains(&x.abs()));
            return;
        }
        // A point that marks thousands has three digits after it, which spares most cells a slow parse.
        let decimals = text.split_once('.').map_or("000", |(_, after)| after);
        let is_fraction = decimals.len() != 3 && decimals.bytes().all(|byte| byte.is_ascii_digit());
        let is_fraction = is_fraction && by_point.is_some();
        let by_comma = (!is_fraction).then(|| parse(text, Decimal::Comma));
        match (by_point, by_comma.flatten()) {
            (Some(_), None) => self.points += 1,
            (None, Some(_)) => self.commas += 1,
            (Some(a), Some(b)) if a == b => {}
            (Some(_), Some(_)) => {
                let doubt = &mut self.doubts[usize::from(text.contains(','))];
                doubt.get_or_insert_with(|| (place, text.to_owned()));
            }
            (None, None) => match date::parse(text) {
                Some(Moment::Date([Some(_), None])) => self.day_first = true,
                Some(Moment::Date([None, Some(_)])) => self.month_first = true,
                Some(Moment::Date([a, b])) if a != b => {
                    self.open_date = true;
                    self.dotted_date = !text.contains(['/', '-']);
                }
                _ => {}
            },
        }
    }

    fn is_date_in_doubt(&self) -> bool {
        self.open_date && !self.day_first && !self.month_first
    }

    /// A number that the separator doesn't settle. Thousands have points in files with semicolons.
    fn doubt(&self, separator: u8) -> Option<&(Place, String)> {
        let [point, comma] = self.doubts.each_ref().map(Option::as_ref);
        (point.filter(|_| separator == b';' || self.hundreds))
            .or(comma.filter(|_| separator != b','))
    }
}

fn order(day_first: bool, month_first: bool) -> Option<DateOrder> {
    (day_first != month_first).then_some([DateOrder::Mdy, DateOrder::Dmy][usize::from(day_first)])
}

/// The clues of some columns of one table.
pub(super) struct Marks<'a> {
    data: &'a Data<'a>,
    /// Empty if the table can hold no text.
    columns: Vec<(usize, Clues)>,
    separator: u8,
}

impl<'a> Marks<'a> {
    /// Reads the first block, and on while a doubt remains.
    pub(super) fn new(data: &'a Data<'a>, columns: &[usize], missing: &[String]) -> Result<Self> {
        let columns = columns.iter().filter(|_| data.may_hold_text());
        let mut marks = Self {
            data,
            columns: columns.map(|&column| (column, Clues::default())).collect(),
            separator: data.separator().unwrap_or(b','),
        };
        if !marks.columns.is_empty() {
            marks.read(missing).map_err(|error| data.blame(error))?;
        }
        Ok(marks)
    }

    fn read(&mut self, missing: &[String]) -> Result<()> {
        let mut doubtful = 0;
        for (at, block) in Blocks::new(self.data, 0)?.enumerate() {
            let block = block?;
            if at > 0 && !self.any(Clues::is_date_in_doubt) && !block.may_hold_marks() {
                continue;
            }
            block.for_each_row(|row| {
                for (column, clues) in &mut self.columns {
                    if let cell @ Cell::Text(_) = row.cell(*column)
                        && !missing.iter().any(|code| *code == cell.typed())
                    {
                        clues.add(&cell.typed(), row.place);
                    }
                }
                Ok(())
            })?;
            let in_doubt = self.doubt().is_some();
            doubtful += usize::from(in_doubt);
            let enough = self.any(|clues| clues.points + clues.commas > 0)
                || self.separator == b',' && !in_doubt
                || self.data.options.decimal.is_some()
                || doubtful >= DOUBTFUL_BLOCKS
                || at >= DOUBTFUL_BLOCKS && block.may_hold_marks();
            if enough && !self.any(Clues::is_date_in_doubt) {
                break;
            }
        }
        Ok(())
    }

    fn any(&self, shows: fn(&Clues) -> bool) -> bool {
        self.columns.iter().any(|(_, clues)| shows(clues))
    }

    fn doubt(&self) -> Option<&(Place, String)> {
        (self.columns.iter()).find_map(|(_, clues)| clues.doubt(self.separator))
    }

    /// The columns that hold tick-all answers.
    pub(super) fn lists(&self) -> Vec<usize> {
        let commas = self.data.options.decimal == Some(Decimal::Comma)
            || self.any(|clues| clues.commas > 0 && !clues.lists.are_answers(true));
        let unlikely = !commas && (self.any(|clues| clues.points > 0) || self.separator == b',');
        let are_answers = |own: &Clues| own.lists.are_answers(unlikely) || own.spaced.are_answers();
        let lists = self.columns.iter().filter(|(_, clues)| are_answers(clues));
        lists.map(|(column, _)| *column).collect()
    }

    /// The mark that was given, or that all but the `lists` show. `usual` settles a doubt.
    pub(super) fn decimal(
        &self,
        lists: &[usize],
        usual: Option<Decimal>,
    ) -> Result<Option<Decimal>> {
        if self.data.body.is_none() || self.data.options.decimal.is_some() {
            return Ok(self.data.options.decimal);
        }
        let numeric = self.columns.iter().filter(|(at, _)| !lists.contains(at));
        let points: usize = numeric.clone().map(|(_, clues)| clues.points).sum();
        let commas: usize = numeric.map(|(_, clues)| clues.commas).sum();
        Ok(match self.doubt() {
            _ if points > commas || points > 0 && self.separator == b',' => Some(Decimal::Point),
            _ if commas > 0 => Some(Decimal::Comma),
            Some((place, text)) if usual.is_none() => {
                let message = format!(
                    "{} could be a decimal or have its thousands marked, and no other cell tells",
                    quoted(text)
                );
                let error = Error::input("ambiguous-number", message).at(*place);
                let error = error.remedy("give {decimal=point}");
                return Err(self.data.blame(error.remedy("{decimal=comma}")));
            }
            Some(_) => usual,
            // Nothing here is in doubt, but a later table is written as this one is.
            None => (self.any(|own| own.doubts[0].is_some())).then(|| usual.unwrap_or_default()),
        })
    }

    /// Each column in which the order of day and month matters, with the order that it shows, or else
    /// that the other columns show. Dates with points put the day first everywhere.
    pub(super) fn date_orders(&self) -> Vec<(usize, Option<DateOrder>)> {
        let common = order(self.any(|c| c.day_first), self.any(|c| c.month_first));
        let own = |(column, clues): &(usize, Clues)| match clues.is_date_in_doubt() {
            true => Some((*column, common.or(order(clues.dotted_date, false)))),
            false => Some((*column, Some(order(clues.day_first, clues.month_first)?))),
        };
        self.columns.iter().filter_map(own).collect()
    }
}
