//! How each column of a table is read: from the options, the file itself, and any model.

use indexmap::IndexMap;
use itertools::Itertools;

use super::marks::{Marks, options};
use super::{Encoded, Encoding, Kind, Unit};
use crate::cell::{DateOrder, Decimal, Spelling};
use crate::words::quoted_list;
use crate::{Data, Remarks, Result};

#[derive(Clone, Default)]
pub(crate) struct Spellings {
    pub common: Spelling,
    /// For the columns that differ from it.
    own: Vec<Option<Box<Spelling>>>,
    /// The decimal mark, if the table showed one or was given one.
    pub decimal: Option<Decimal>,
    /// The columns that hold tick-all answers.
    pub lists: Vec<usize>,
    /// What was guessed.
    pub remarks: Remarks,
}

impl Spellings {
    /// From the options and the file's codebooks alone, for columns that hold no quantities.
    pub(crate) fn declared(data: &Data) -> Self {
        Self::default().with_declared(data, &[])
    }

    /// The same with its mark and its lists put to use, and with further `missing` values.
    fn with_declared(mut self, data: &Data, missing: &[String]) -> Self {
        self.common.decimal = self.decimal.unwrap_or_default();
        self.common.date_order = data.options.date_order;
        self.common.declare_missing(missing);
        for (column, text) in data.declared_missing().sorted_by_key(|own| own.0) {
            match column {
                None => self.common.declare_missing(&[text]),
                Some(column) => self.edit(column).declare_missing(&[text]),
            }
        }
        for (&column, codebook) in &data.codebooks {
            self.edit(column).declare_missing(&codebook.missing);
            self.edit(column).labels.extend(&codebook.values);
        }
        for column in self.lists.clone() {
            self.edit(column).decimal = Decimal::Point;
        }
        self
    }

    /// For these columns of a table to learn from. Percentages stay as its cells hold them.
    pub(crate) fn found(data: &Data, columns: &[usize]) -> Result<Self> {
        let marks = Marks::new(data, columns, &data.options.missing)?;
        let mut all = Self::default();
        all.common.fractions = Some(data.sheet.is_some());
        all.common.one_epoch = true;
        all.lists = marks.lists();
        all.decimal = marks.decimal(&all.lists, None)?;
        all = all.with_declared(data, &[]);
        all.settle_dates(data, &marks, |_| None);
        if all.decimal == Some(Decimal::Comma) && data.options.decimal.is_none() {
            (all.remarks).guessed("read commas in numbers as decimal marks", "decimal");
        }
        if !all.lists.is_empty() {
            let names = quoted_list(all.lists.iter().map(|&column| &data.names[column]));
            let how = "tick-all answers, and each combination as a category";
            all.remarks.note(format!("took {names} for {how}"));
        }
        Ok(all)
    }

    /// For a table to score, in which the encoding's columns are at `sources`.
    pub(super) fn bound(
        data: &Data,
        encoding: &Encoding,
        sources: &[Option<usize>],
    ) -> Result<Self> {
        let found = sources.iter().zip(&encoding.columns);
        let bound: IndexMap<_, _> = found.filter_map(|(at, own)| Some(((*at)?, own))).collect();
        let columns = bound.keys().copied().collect_vec();
        let missing = [&encoding.missing[..], &data.options.missing].concat();
        let marks = Marks::new(data, &columns, &missing)?;
        let mut all = Self::default();
        (all.lists).extend(columns.into_iter().filter(|at| holds_lists(bound[at])));
        all.decimal = marks.decimal(&all.lists, encoding.decimal)?;
        all = all.with_declared(data, &encoding.missing);
        all.settle_dates(data, &marks, |at| bound[&at].reading.date_order);
        for (at, column @ Encoded { reading, .. }) in bound {
            if data.may_hold_text() {
                convert_to(column, all.edit(at));
            }
            if !reading.missing.is_empty() || !reading.labels.is_empty() {
                let spelling = all.edit(at);
                let has_codebook = !spelling.labels.is_empty();
                spelling.declare_missing(&reading.missing);
                spelling.labels.extend(&reading.labels);
                if !has_codebook && spelling.labels.clash() {
                    all.settle_labels(data, at)?;
                }
            }
        }
        Ok(all)
    }

    /// Where labels are numerals, finds whether a column holds the codes or the labels.
    fn settle_labels(&mut self, data: &Data, column: usize) -> Result<()> {
        let (spelling, name) = (self.edit(column), data.quoted(column));
        let signs = data.collect(|row| {
            let (labels, text) = (&spelling.labels, row.cell(column).text());
            let text = text.strip_suffix(".0").unwrap_or(&text);
            let is_label = labels.number(text).is_some();
            Ok((is_label != labels.label(text).is_some()).then_some(is_label))
        })?;
        // A refusal's code is no label in either kind of export.
        spelling.by_label = signs.contains(&true) || signs.is_empty();
        if signs.is_empty() {
            let message = format!(
                "the numbers in column {name} could be the fit's codes or their labels, and were taken as labels"
            );
            self.remarks.warn("ambiguous-number", message);
        } else if spelling.by_label {
            (self.remarks).note(format!("took the numbers in {name} as value labels"));
        }
        Ok(())
    }

    /// Takes the order that was given, or else that the table shows, or else a column's `usual` one.
    fn settle_dates(
        &mut self,
        data: &Data,
        marks: &Marks,
        usual: impl Fn(usize) -> Option<DateOrder>,
    ) {
        for (column, shown) in marks.date_orders() {
            if let (None, Some(order)) = (data.options.date_order, shown.or_else(|| usual(column)))
            {
                self.edit(column).date_order = Some(order);
                let (name, first) = (data.quoted(column), ["day", "month"][order as usize]);
                let note = format!("read the dates in {name} with the {first} first");
                self.remarks.guessed(note, "date_order");
            }
        }
    }

    #[inline]
    pub(crate) fn of(&self, column: usize) -> &Spelling {
        (self.own.get(column).and_then(Option::as_deref)).unwrap_or(&self.common)
    }

    pub(super) fn edit(&mut self, column: usize) -> &mut Spelling {
        self.own.resize(self.own.len().max(column + 1), None);
        self.own[column].get_or_insert_with(|| Box::new(self.common.clone()))
    }

    /// The spellings of a missing value that hold for this column alone.
    pub(crate) fn missing_only_in(&self, column: usize) -> Vec<String> {
        let own = &self.of(column).missing[self.common.missing.len()..];
        own.iter().map(|(text, _)| text.clone()).collect()
    }
}

fn holds_lists(column: &Encoded) -> bool {
    let is_list = |level: &String| options(level).is_some_and(|options| options.len() == 2);
    matches!(&column.kind, Kind::Category { levels, .. } if levels.iter().flatten().any(is_list))
}

/// Has percentages and dates read on the scale that the fit had them on.
fn convert_to(column: &Encoded, spelling: &mut Spelling) {
    spelling.suffix.clone_from(&column.reading.suffix);
    spelling.reads_truth = matches!(column.kind, Kind::Number { .. });
    // A model that records no range took each cell's own number.
    if let Some(seen) = &column.reading.seen {
        let unit = column.reading.unit;
        let small = seen.range.iter().all(|edge| edge.abs() <= 1.5);
        spelling.fractions = Some(unit == Some(Unit::Fraction) || unit.is_none() && small);
        spelling.one_epoch = true;
    }
}
