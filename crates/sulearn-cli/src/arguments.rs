//! Arguments that several commands share.

use std::ffi::OsStr;
use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser, StringValueParser, TypedValueParser};
use serde_json::Value;
use sulearn::Monitor;
use sulearn_table::{DateOrder, Decimal, Error, ReadOptions, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading DATA")]
pub struct Reading {
    /// Further spellings of a missing value, besides an empty cell, ?, NA and n/a; Q1=8,9 holds for the
    /// column Q1 alone
    #[arg(long, value_name = "[COLUMN=]TEXT[,TEXT...]")]
    #[arg(allow_hyphen_values = true)]
    missing: Vec<String>,

    /// The character between cells, or `tab` or `space` [default: found from the file]
    #[arg(long, value_name = "CHAR", value_parser = separator)]
    separator: Option<u8>,

    /// The encoding of text files, such as windows-1251 [default: found from each file]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// The decimal mark [default: found from the file]
    #[arg(long, value_name = "MARK")]
    #[arg(value_parser = PossibleValuesParser::new(["point", "comma"])
        .map(|mark| if mark == "comma" { Decimal::Comma } else { Decimal::Point }))]
    decimal: Option<Decimal>,

    /// Whether the first row names the columns [default: found from the file]
    #[arg(long, value_name = "ANSWER")]
    #[arg(value_parser = PossibleValuesParser::new(["yes", "no"]).map(|answer| answer == "yes"))]
    header: Option<bool>,

    /// How many rows the header has, with any questions or units [default: found from the file]
    #[arg(long, value_name = "N", conflicts_with = "header")]
    header_rows: Option<usize>,

    /// Whether 03/04/2024 has the day or the month first [default: found from the file]
    #[arg(long, value_name = "ORDER")]
    #[arg(value_parser = PossibleValuesParser::new(["dmy", "mdy"]).try_map(|name| name.parse::<DateOrder>()))]
    date_order: Option<DateOrder>,

    /// The sheet of a workbook [default: the first with a table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

    /// Columns to use as they stand, or `all`: with their refusal codes, serial numbers and far values
    #[arg(long, value_name = "COLUMN[,COLUMN...]")]
    as_is: Vec<String>,

    /// Keep a first or last row that looks like totals or means
    #[arg(long)]
    keep_totals: bool,

    /// Whether a LIBSVM file counts its indices from 0 or 1 [default: found from the file]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=1))]
    first_index: Option<u8>,
}

fn separator(text: &str) -> std::result::Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        [byte] => Ok(*byte),
        _ => Err("give one ASCII character, `tab` or `space`"),
    }
}

/// The spellings in one argument. A column that is named holds for those that follow it.
fn spellings(text: &str) -> Vec<String> {
    // A comma and a space belong to a phrase, such as "No, thanks".
    if text.contains(", ") {
        return vec![text.to_owned()];
    }
    let mut column = "";
    let spelling = |part| match str::rfind(part, '=') {
        Some(at) if part[..at].contains(char::is_alphanumeric) => {
            column = &part[..=at];
            part.to_owned()
        }
        _ => format!("{column}{part}"),
    };
    text.split(',').map(spelling).collect()
}

impl Reading {
    /// `names` are the columns that other arguments or a model expect.
    pub fn options<'a>(
        &self,
        names: impl IntoIterator<Item = &'a String>,
        monitor: &Monitor,
    ) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.missing = self
            .missing
            .iter()
            .flat_map(|text| spellings(text))
            .collect();
        options.header_rows = self.header_rows;
        options.date_order = self.date_order;
        options.separator = self.separator;
        options.encoding = self.encoding.clone();
        options.decimal = self.decimal;
        options.header = self.header;
        options.sheet = self.sheet.clone();
        options.as_is = self.as_is.clone();
        options.keep_totals = self.keep_totals;
        options.first_index = self.first_index.map(usize::from);
        options.names = names.into_iter().cloned().collect();
        options.monitor = monitor.clone();
        options
    }

    /// The arguments that say what cells mean, to pass on to another command.
    pub fn passed_on(&self) -> impl Iterator<Item = (&str, &str)> {
        let order = self.date_order.map(|order| match order {
            DateOrder::Dmy => ("date-order", "dmy"),
            _ => ("date-order", "mdy"),
        });
        let missing = self.missing.iter().map(|text| ("missing", &text[..]));
        let as_is = self.as_is.iter().map(|names| ("as-is", &names[..]));
        missing.chain(as_is).chain(order)
    }
}

/// Offers names in help and completions, but leaves it to the library to refuse others, since it
/// knows why (hinge is a loss, but cannot be trained).
#[derive(Clone)]
pub struct Names(Vec<&'static str>);

impl Names {
    pub fn of<T: Copy>(all: &[T], name: fn(T) -> &'static str) -> Self {
        Self(all.iter().copied().map(name).collect())
    }

    pub fn or_auto(mut self) -> Self {
        self.0.insert(0, "auto");
        self
    }
}

impl TypedValueParser for Names {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> std::result::Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().copied().map(PossibleValue::new)))
    }
}

/// The fields of several groups of arguments, as one object.
pub fn merged(groups: impl IntoIterator<Item = Value>) -> Value {
    let fields = |group: Value| group.as_object().cloned();
    groups.into_iter().filter_map(fields).flatten().collect()
}

/// Refuses to read standard input for two files.
pub fn require_one_stdin(inputs: &[&Path]) -> Result<()> {
    if inputs.iter().filter(|path| path.as_os_str() == "-").count() > 1 {
        let message = "only one file can come from standard input; name the others";
        return Err(Error::coded("invalid-option", message));
    }
    Ok(())
}
