//! From cells to features: what each column holds, its type, and its encoding.
//!
//! Fitting and scoring take the same three steps. A block of rows is [drafted](draft), which leaves
//! each distinct word to be interpreted once; the words are replaced by numbers; and categories are
//! [expanded](expansion) into indicators.

mod binding;
mod codes;
mod draft;
mod encoder;
mod encoding;
mod expansion;
mod identifiers;
mod levels;
mod marks;
mod numbers;
mod profile;
mod profiler;
mod spellings;
mod tally;
mod totals;
mod typing;

pub(crate) use self::codes::is_code;
pub(crate) use self::encoder::Encoder;
pub(crate) use self::encoding::{Encoded, Encoding, Kind, Unit, level_name};
pub(crate) use self::expansion::Expansion;
pub(crate) use self::identifiers::Ids;
pub(crate) use self::levels::{OTHER, usual_spellings};
pub(crate) use self::profiler::{Candidate, Profiler};
pub(crate) use self::spellings::Spellings;
pub(crate) use self::typing::Typist;
use crate::Error;
use crate::cell::{Value, date, is_number};
use crate::words::{quoted, quoted_list};

fn mixed_currencies<'a>(column: &str, names: impl IntoIterator<Item = &'a String>) -> Error {
    let names = quoted_list(names);
    let message = format!("column {} would mix the currencies {names}", quoted(column));
    let advice = "convert it to one, or give {as_is} if they are the same";
    Error::input("mixed-currencies", message).remedy((advice, column))
}

/// The error for a cell among numbers whose `text` was read as this `value`.
fn no_number(column: &str, text: &str, value: Value) -> Error {
    let (column, cell) = (quoted(column), quoted(text));
    let declare = "correct it, or give {missing} if it stands for a missing value";
    let stray = |detail: &str| {
        let message = format!("column {column} holds numbers, but this cell is {cell}{detail}");
        Error::input("not-a-number", message)
    };
    match value {
        Value::NonFinite => {
            let message = format!("column {column} holds {cell}, which is not a finite number");
            Error::input("non-finite", message).remedy((declare, text))
        }
        Value::Ambiguous => {
            let message = format!(
                "{cell} in column {column} could have the day or the month first, and the other dates don't tell"
            );
            let error = Error::input("ambiguous-date", message).remedy("give {date_order=dmy}");
            error.remedy("{date_order=mdy}")
        }
        _ if is_number(text) => stray(", with another decimal mark")
            .remedy("use one mark throughout, or give {decimal}"),
        _ if date::parse(text).is_some() => stray(", with day and month the other way round")
            .remedy("write all dates in one order, or correct {date_order}"),
        _ => stray("").remedy((declare, text)),
    }
}
