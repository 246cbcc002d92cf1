//! Telling rows of words from other tables, by what they hold and not by how they are stored.
//!
//! Words are never negative, and a text uses few of them. What else must hold depends on the values:
//! each case below rules out the tables that look most like it.

use crate::linalg::Row;

/// No vocabulary is smaller, and no text uses more than this share of it.
const LEAST_WORDS: usize = 20;
const MOST_FILLED: f64 = 0.5;
/// A checklist or a battery of survey items can be as wide as the first, and never as the second.
const MANY_WORDS: usize = 100;
const VERY_MANY_WORDS: usize = 1000;
/// A column of more than ones that is filled in this share of the rows is a measurement, such as an age.
const NEARLY_ALL: f64 = 0.95;

/// What rows of words hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Words {
    /// How often each word occurs, or just whether it does.
    Counts,
    /// Weights that somebody has worked out already, such as tf-idf.
    Weighted,
}

/// What one pass finds of the cells that are not 0.
#[derive(Default)]
struct Tally {
    /// For each column, the rows that fill it, and whether any holds another value than 1.
    columns: Vec<(f64, bool)>,
    cells: f64,
    sum: f64,
    /// The sum over rows of the squared number of cells.
    squared_cells: f64,
    fractions: bool,
    /// The cells that hold 1, 2 and 3.
    small: [f64; 3],
    /// The greatest value, and the cells that hold it.
    top: (f64, f64),
    /// The cells whose left neighbour is filled too.
    neighbours: f64,
    /// Whether some row's length is neither 0 nor 1.
    other_lengths: bool,
}

impl Tally {
    /// `None` as soon as a value is negative, or too many cells are filled.
    fn of(rows: &[Row<'_>], dim: usize) -> Option<Self> {
        let mut tally = Self::default();
        tally.columns.resize(dim, (0.0, false));
        for row in rows {
            let (mut cells, mut squares, mut next, mut positive) = (0.0, 0.0, usize::MAX, true);
            row.for_each(|j, x| {
                (cells, squares, positive) = (cells + 1.0, squares + x * x, positive && x > 0.0);
                tally.neighbours += f64::from(std::mem::replace(&mut next, j + 1) == j);
                tally.add(j, x);
            });
            tally.cells += cells;
            tally.squared_cells += cells * cells;
            tally.other_lengths |= cells > 0.0 && (squares - 1.0_f64).abs() > 0.02;
            if !positive || tally.cells > MOST_FILLED * rows.len() as f64 * dim as f64 {
                return None;
            }
        }
        Some(tally)
    }

    fn add(&mut self, column: usize, x: f64) {
        self.columns[column].0 += 1.0;
        self.columns[column].1 |= x != 1.0;
        self.sum += x;
        self.fractions |= x != f64::from(x as u32);
        if let Some(count) = self.small.get_mut((x as usize).wrapping_sub(1)) {
            *count += 1.0;
        }
        if x > self.top.0 {
            self.top = (x, 0.0);
        }
        self.top.1 += f64::from(x == self.top.0);
    }
}

/// The kind of words that the rows hold, if they hold words.
pub(super) fn words(rows: &[Row<'_>], dim: usize) -> Option<Words> {
    let tally = (dim >= LEAST_WORDS).then(|| Tally::of(rows, dim))??;
    let (columns, cells, top) = (&tally.columns, tally.cells, tally.top);
    let ([ones, twos, threes], n) = (tally.small, rows.len() as f64);
    let is_measurement = |&(df, varies): &(f64, bool)| varies && df >= NEARLY_ALL * n;
    if cells == 0.0 || columns.iter().any(is_measurement) {
        return None;
    }
    let filled = cells / n / dim as f64;
    // The variance of the cells in a row, over their mean: 0 for one-hot categories, a little under 1
    // for independent items, and more for texts, which differ in length.
    let dispersion = tally.squared_cells / cells - cells / n;
    let is_wide = dim >= VERY_MANY_WORDS;

    if tally.fractions {
        // One-hot rows of unit length have a single value, and most measurements no long tail.
        let is_unit = !tally.other_lengths && top.1 < cells / 2.0;
        let is_skewed = top.0 > 4.0 * tally.sum / cells;
        let is_sparse = dim >= MANY_WORDS && filled <= 0.25 && dispersion > 0.5;
        return (is_unit || is_sparse && is_skewed).then_some(Words::Weighted);
    }
    // Counts fall away and have no last value, whereas many people choose the end of a scale.
    let repeated = columns.iter().filter(|column| column.1).count();
    let is_open = ones > twos && twos > threes && top.1 < cells / 200.0;
    let are_counts = repeated >= LEAST_WORDS && (is_open || is_wide && filled <= 0.1);
    // The levels of one category exclude each other, even where a whole block of questions is skipped.
    let by_chance: f64 = columns.windows(2).map(|two| two[0].0 * two[1].0 / n).sum();
    let is_one_hot = by_chance >= 20.0 && tally.neighbours < by_chance / 2.0 && !is_wide;
    let are_present = match dim {
        VERY_MANY_WORDS.. => {
            filled <= 0.1 && dispersion > 0.5 || filled <= 0.25 && dispersion > 4.0
        }
        MANY_WORDS.. => filled <= 0.1 && dispersion > 1.5 && ones > cells / 2.0,
        _ => false,
    };
    (are_counts || are_present && !is_one_hot).then_some(Words::Counts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::shuffle::mix;

    /// The kind of 400 rows. `cell` gets a column, and a uniform number for the row and for the cell.
    fn kind(dim: usize, cell: impl Fn(usize, f64, f64) -> f64, unit: bool) -> Option<Words> {
        let uniform = |key: usize| (mix(key as u64 + 1) >> 11) as f64 / (1_u64 << 53) as f64;
        let value = |at: usize| cell(at % dim, uniform((1 << 40) | (at / dim)), uniform(at));
        let mut values: Vec<f64> = (0..400 * dim).map(value).collect();
        for row in values.chunks_mut(dim).filter(|_| unit) {
            let length = row.iter().map(|x| x * x).sum::<f64>().sqrt().max(1e-9);
            row.iter_mut().for_each(|x| *x /= length);
        }
        words(&Row::all(&values, dim), dim)
    }

    /// Geometric counts, whose means follow Zipf's law and the text's length.
    fn count(word: usize, length: f64, u: f64) -> f64 {
        let mean = (1.0 + 9.0 * length) / (word + 5) as f64;
        (u.ln() / (mean / (1.0 + mean)).ln()).floor()
    }

    #[test]
    fn words_are_known_at_any_width() {
        let weighted = |j, length, u| count(j, length, u) * ((j + 5) as f64).ln();
        for dim in [30, 300, 3000] {
            assert_eq!(kind(dim, count, false), Some(Words::Counts), "{dim}");
            assert_eq!(kind(dim, weighted, true), Some(Words::Weighted), "{dim}");
        }
        for dim in [300, 3000] {
            assert_eq!(
                kind(dim, |j, l, u| count(j, l, u).min(1.0), false),
                Some(Words::Counts)
            );
            assert_eq!(kind(dim, weighted, false), Some(Words::Weighted));
        }
    }

    #[test]
    fn other_tables_are_not_words() {
        type Cell = fn(usize, f64, f64) -> f64;
        fn one_hot(j: usize, row: f64, _: f64) -> f64 {
            f64::from(mix(row.to_bits() ^ (j / 10) as u64) % 10 == (j % 10) as u64)
        }
        let tables: [(&str, Cell); 8] = [
            ("agreement from 1 to 5", |_, _, u| (5.0 * u).ceil()),
            ("symptoms from 0 to 3", |j, l, u| {
                count(j % 9, l, u).min(3.0)
            }),
            ("rare ticks", |_, _, u| f64::from(u < 0.05)),
            ("common ticks", |_, l, u| f64::from(u < 0.6 * l)),
            ("categories", one_hot),
            ("skipped questions", |j, l, u| {
                one_hot(j, l, u) * f64::from(j < 50 || l < 0.5)
            }),
            ("measurements with gaps", |_, _, u| {
                (10.0 * u - 9.0).max(0.0)
            }),
            ("an age beside words", |j, l, u| {
                if j == 0 { 40.0 } else { count(j, l, u) }
            }),
        ];
        for (name, cell) in tables {
            for dim in [30, 300] {
                assert_eq!(kind(dim, cell, false), None, "{name}, {dim}");
            }
        }
        assert_eq!(kind(300, one_hot, true), None);
    }
}
