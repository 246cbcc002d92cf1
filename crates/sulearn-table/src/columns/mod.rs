//! From cells to features: what each column holds, its type, and its encoding.

pub(crate) mod binding;
pub(crate) mod encoder;
pub(crate) mod encoding;
mod marks;
pub(crate) mod profile;
pub(crate) mod typing;

use crate::cell::number::is_number;
use crate::cell::{Cell, loose_level};
use crate::error::Place;
use crate::source::Row;
use crate::words::quoted;
use crate::{Error, Remedy, Warning};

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

fn declare_missing(text: &str) -> Remedy {
    Remedy::new(
        "correct it, or give {} if it stands for a missing value",
        "missing",
    )
    .with(text)
}

/// The error for a cell that is infinite or NaN.
fn non_finite(column: &str, cell: Cell) -> Error {
    let (column, text) = (quoted(column), cell.text());
    let message = format!(
        "column {column} holds {}, which is not a finite number",
        quoted(&text)
    );
    Error::input("non-finite", message).remedy(declare_missing(&text))
}

/// The error for a word among numbers.
fn stray_word(column: &str, word: &str) -> Error {
    let (column, shown) = (quoted(column), quoted(word));
    let message = format!("column {column} holds numbers, but this cell is {shown}");
    if is_number(word) {
        let remedy = Remedy::new("use one mark throughout, or give {}", "decimal");
        Error::input("not-a-number", message + ", with another decimal mark").remedy(remedy)
    } else {
        Error::input("not-a-number", message).remedy(declare_missing(word))
    }
}
