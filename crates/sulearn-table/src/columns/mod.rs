//! From cells to features: what each column holds, its type, and its encoding.

pub(crate) mod binding;
pub(crate) mod encoder;
pub(crate) mod encoding;
pub(crate) mod profile;
pub(crate) mod typing;

use crate::error::Place;
use crate::read::cell::{Cell, loose_level};
use crate::read::number::is_number;
use crate::read::scan::Row;
use crate::words::{quoted, shown};
use crate::{Error, Warning};

/// The place of a row that may be the last, if it begins with a word such as "Total".
pub(crate) fn total_place(row: &Row) -> Option<Place> {
    let words = ["total", "totals", "grand total", "sum", "mean"];
    let first = loose_level(&row.cells.first().filter(|_| row.ends_block)?.text());
    words
        .contains(&first.trim_end_matches(':'))
        .then_some(row.place)
}

/// The warning for such a row at the end of the table.
pub(crate) fn total_row(place: Place) -> Warning {
    let message = format!(
        "the last row ({place}) looks like a row of totals, but is used as data; remove it if it \
         is one"
    );
    Warning::new("total-row", message)
}

/// The error for a cell that is infinite or NaN.
fn non_finite(column: &str, cell: Cell) -> Error {
    let (column, text) = (quoted(column), shown(&cell.text()));
    let message = format!(
        "column {column} holds {text}, which is not a finite number; correct it, or give \
         --missing {text} if it stands for a missing value"
    );
    Error::input("non-finite", message)
}

/// The error for a word among numbers.
fn stray_word(column: &str, word: &str) -> Error {
    let (column, shown) = (quoted(column), quoted(word));
    let remedy = if is_number(word) {
        "its decimal mark is not the file's: use one mark throughout, or give --decimal".to_owned()
    } else {
        format!("correct it, or give --missing {shown} if it stands for a missing value")
    };
    let message = format!("column {column} holds numbers, but this cell is {shown}; {remedy}");
    Error::input("not-a-number", message)
}
