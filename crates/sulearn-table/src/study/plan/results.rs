//! What a plan found, as JSON and as text.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};
use sulearn::Verdict;

use super::Planning;
use super::asking::{IN_WORDS, LIST_ITEMS, TRUTH_CHANCE, by_name, widths};
use super::people::Outcome;
use crate::Remarks;
use crate::report::text::table;
use crate::words::{counted, percent, quoted, shown};

/// A size is enough if its studies are `reliable` this often.
pub(super) const ENOUGH: f64 = 0.8;

/// How studies of each size turned out. It displays as `plan` prints it.
pub struct Plan {
    /// By rising people, and then in the order of the choices of pairs.
    pub(super) sizes: Vec<Size>,
    pub(super) planning: Planning,
    pub(super) pilot_rows: Option<usize>,
    pub(super) classes: Vec<String>,
    pub(super) shares: Vec<f64>,
    /// The notes and warnings.
    pub remarks: Remarks,
}

/// How the studies of one size turned out. All but the counts run from 0 to 1, and a range is that of the middle 80%.
#[derive(Serialize)]
pub(super) struct Size {
    pub people: usize,
    pairs: usize,
    /// The mean number that are not lost to silence or to partners outside the sample.
    usable_pairs: f64,
    /// The mean accuracy on new rows, under the best naming of the classes.
    pub accuracy: f64,
    pub accuracy_range: [f64; 2],
    /// The mean width of the widest share's 95% interval.
    pub width: f64,
    pub width_range: [f64; 2],
    /// What the same people would give if asked in other ways.
    #[serde(serialize_with = "by_name")]
    pub other_widths: [f64; 3],
    /// The chances of two verdicts, and that the study is too small to fit at all.
    pub reliable: f64,
    no_signal: f64,
    refused: f64,
}

/// The mean, and the range of the middle 80%.
fn summed_up(values: impl Iterator<Item = f64>) -> (f64, [f64; 2]) {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let (count, tenth) = (values.len(), values.len() / 10);
    let mean = values.iter().sum::<f64>() / count as f64;
    (mean, [values[tenth], values[count - 1 - tenth]])
}

impl Size {
    pub(super) fn new(people: usize, pairs: usize, outcomes: &[Outcome], shares: &[f64]) -> Self {
        let (accuracy, accuracy_range) = summed_up(outcomes.iter().map(|of| of.accuracy));
        let (width, width_range) = summed_up(outcomes.iter().map(|of| of.width));
        let chance =
            |verdict| summed_up(outcomes.iter().map(|of| f64::from(of.verdict == verdict))).0;
        Self {
            people,
            pairs,
            usable_pairs: summed_up(outcomes.iter().map(|of| of.pairs as f64)).0,
            other_widths: widths(people, shares),
            accuracy,
            accuracy_range,
            width,
            width_range,
            reliable: chance(Some(Verdict::Reliable)),
            no_signal: chance(Some(Verdict::NoSignal)),
            refused: chance(None),
        }
    }
}

/// A count with its thousands marked.
fn number(count: usize) -> String {
    let text = counted(count, "");
    text.split(' ').next().unwrap_or_default().to_owned()
}

impl Plan {
    /// The object that `plan --json` prints.
    pub fn to_json(&self) -> Value {
        let planning = &self.planning;
        json!({
            "sizes": self.sizes,
            "pilot_rows": self.pilot_rows,
            "assumed_accuracy": planning.accuracy,
            "classes": self.classes,
            "shares": self.shares,
            "majority": self.majority(),
            "design": planning.design,
            "arbitrary": planning.pilot.arbitrary,
            "shared": planning.pilot.shared,
            "matched": planning.pilot.matched(),
            "controlled": planning.pilot.shared.is_some() && !planning.no_control,
            "silent": planning.silent,
            "outside": planning.outside,
            "known": planning.known,
            "other_ways": {"truth_chance": TRUTH_CHANCE, "list_items": LIST_ITEMS},
            "draws": planning.draws,
            "notes": self.remarks.notes,
            "warnings": self.remarks.warnings,
        })
    }

    pub(super) fn majority(&self) -> f64 {
        self.shares.iter().copied().fold(0.0, f64::max)
    }

    /// What was assumed, as sentences.
    pub(super) fn assumptions(&self) -> Vec<String> {
        let planning @ Planning { pilot, .. } = &self.planning;
        let by_class = |shares: &[f64]| {
            let each = self.classes.iter().zip(shares);
            let each = each.map(|(class, &share)| format!("{} {}", shown(class), percent(share)));
            each.collect::<Vec<_>>().join(", ")
        };
        let rows = counted(self.pilot_rows.unwrap_or(0), "row");
        let basis = match planning.accuracy {
            Some(best) => format!("columns that allow an accuracy of {}", percent(best)),
            None => format!("a pilot of {rows}"),
        };
        let draws = counted(planning.draws, "simulation");
        let mut pairs = format!("Pairs are {}", planning.design);
        if pilot.arbitrary > 0.0 {
            let share = percent(pilot.arbitrary);
            pairs += &format!(", and {share} of them ignore the class");
        }
        let mut lines = vec![
            format!("{draws} of each size, from {basis}."),
            format!("Shares: {}.", by_class(&self.shares)),
            pairs + ".",
        ];
        if let Some(column) = &pilot.shared {
            let column = self.pilot_rows.map_or("a trait".into(), |_| quoted(column));
            let is = if planning.no_control { "is not" } else { "is" };
            let some = format!("{} of partners", percent(pilot.matched()));
            lines.push(format!("{some} also share {column}, which {is} a control."));
        }
        if planning.silent.iter().any(|&share| share > 0.0) {
            let shares = by_class(&planning.silent);
            lines.push(format!("People who name nobody: {shares}."));
        }
        for (share, of) in [
            (planning.outside, "partners are outside the sample"),
            (planning.known, "people have a known class"),
        ] {
            lines.extend((share > 0.0).then(|| format!("{} of {of}.", percent(share))));
        }
        lines
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.assumptions().join("\n"))?;
        let headers = [
            "||Accuracy|Chance of|Width|Direct|Randomised|List",
            "People|Pairs|(middle 80%)|reliable|from pairs|question|response|experiment",
        ];
        let mut rows = Vec::from(headers.map(|line| line.split('|').map(String::from).collect()));
        let points = |share: f64| format!("{:.1}", 100.0 * share);
        for size in &self.sizes {
            let range = size.accuracy_range.map(points).join(" to ");
            let mut row = vec![
                number(size.people),
                number(size.pairs),
                format!("{} ({range})", percent(size.accuracy)),
                format!("{:.0}%", 100.0 * size.reliable),
                points(size.width),
            ];
            row.extend(size.other_widths.map(points));
            rows.push(row);
        }
        f.write_str(&table(0, &rows))?;
        let share = ["share", "least certain share"][usize::from(self.classes.len() > 2)];
        writeln!(
            f,
            "\nAccuracy is on new rows; always naming the largest class gives {}. The last four columns are\n\
             the width of the {share}'s 95% interval, in points, from end to end.\n  {}",
            percent(self.majority()),
            IN_WORDS.join("\n  "),
        )?;
        if self.sizes.iter().any(|size| size.refused > 0.0) {
            f.write_str("Some studies were too small to fit. They count with that accuracy and 100 points.\n")?;
        }
        let enough = self.sizes.iter().filter(|size| size.reliable >= ENOUGH);
        let often = format!("reliable at least {:.0}% of the time", 100.0 * ENOUGH);
        let Some(size) = enough.min_by_key(|size| (size.people, size.pairs)) else {
            let remedy = "Try more people or pairs or, if the accuracy\nhas stopped rising, columns that say more about the trait";
            return writeln!(f, "None of these is {often}. {remedy}.");
        };
        let (people, pairs) = (number(size.people), counted(size.pairs, "pair"));
        let size = format!("{people} people and {pairs}");
        writeln!(f, "The smallest of these that is {often}: {size}.")
    }
}
