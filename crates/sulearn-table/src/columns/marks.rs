//! Finding the decimal mark of a file from its numbers.

use crate::cell::Cell;
use crate::cell::number::{Decimal, parse};
use crate::error::Place;
use crate::source::{Blocks, Data, Row};
use crate::words::quoted;
use crate::{Error, Remedy, Result};

/// How many cells with a point or a comma in them are looked at.
const ENOUGH: usize = 2000;

#[derive(Default)]
struct Clues {
    seen: usize,
    /// Cells that are numbers under one mark only.
    points: usize,
    commas: usize,
    /// The first cell such as `1,234` that the separator doesn't settle.
    doubt: Option<(Place, String)>,
}

impl Clues {
    fn add(&mut self, row: &Row, columns: &[usize], separator: u8) {
        if self.seen >= ENOUGH {
            return;
        }
        let cells = columns.iter().map(|&column| row.cells[column]);
        let texts = cells
            .filter(|cell| matches!(cell, Cell::Text(_)))
            .map(Cell::typed);
        for text in texts.filter(|text| text.contains(['.', ','])) {
            match (parse(&text, Decimal::Point), parse(&text, Decimal::Comma)) {
                (Some(_), None) => self.points += 1,
                (None, Some(_)) => self.commas += 1,
                // Files that group thousands with points are those with semicolons.
                (Some(_), Some(_))
                    if separator == b';' || separator != b',' && text.contains(',') =>
                {
                    (self.doubt).get_or_insert_with(|| (row.place, text.into_owned()));
                }
                (Some(_), Some(_)) => {}
                (None, None) => continue,
            }
            self.seen += 1;
        }
    }
}

impl Data<'_> {
    /// The decimal mark that was given, or that these columns show. `usual` settles a doubt.
    pub(crate) fn decimal(
        &self,
        columns: &[usize],
        usual: Option<Decimal>,
    ) -> Result<Option<Decimal>> {
        if !self.is_laid_out() || self.options.decimal.is_some() {
            return Ok(self.options.decimal);
        }
        let separator = self.separator().unwrap_or(b',');
        let by_commas = separator == b',';
        let mut clues = Clues::default();
        // A fault in the rows ends the search, and is left for the pass proper to report.
        for block in Blocks::new(self, self.names.len())?.map_while(Result::ok) {
            let has_marks =
                block.text.is_empty() || memchr::memchr2(b'.', b',', &block.text).is_some();
            let visit = |row: Row| {
                clues.add(&row, columns, separator);
                Ok(())
            };
            let faulty = has_marks && block.for_each_row(visit).is_err();
            if faulty || by_commas || clues.points + clues.commas > 0 || clues.seen >= ENOUGH {
                break;
            }
        }
        match clues.doubt {
            // Between commas, "1,3" is more likely a list of answers than a number.
            _ if clues.points > clues.commas || clues.points > 0 && by_commas => {
                Ok(Some(Decimal::Point))
            }
            _ if clues.commas > 0 => Ok(Some(Decimal::Comma)),
            Some((place, text)) if usual.is_none() => {
                let message = format!(
                    "{} could be a decimal or have its thousands marked, and no other cell tells",
                    quoted(&text)
                );
                let error = Error::input("ambiguous-number", message).at(place);
                let error = error.remedy(Remedy::new("give {}", "decimal").with("point"));
                Err(self.blame(error.remedy(Remedy::new("{}", "decimal").with("comma"))))
            }
            Some(_) => Ok(usual),
            None => Ok(None),
        }
    }
}
