//! Comparing a model's classes with true labels.

use std::fmt;

use serde::Serialize;

use super::labels::{Labeling, Labels};
use crate::cell::loose_level;
use crate::columns::encoder::Encoder;
use crate::source::Data;
use crate::words::{counted, percent, quoted, shown};
use crate::{Model, Remarks, Remedy, Result, Warning};

/// How classes were matched to labels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Matching {
    /// The classes have the labels as their names.
    Name,
    /// The labels are 1 and −1, or 1 and 0.
    Sign,
    /// Nothing names the classes, so they were matched in the way that agrees best.
    Agreement,
}

/// How well a model classes labelled rows. It serialises as `evaluate --json` prints it, and
/// displays as `evaluate` does.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The number of rows scored.
    pub rows: usize,
    /// The share classed rightly, with classes and labels as they were matched.
    pub accuracy: f64,
    /// The better of that and the accuracy with the classes swapped.
    pub accuracy_up_to_swap: f64,
    /// The mean of the two labels' accuracies.
    balanced_accuracy: Option<f64>,
    /// The share of the commoner label.
    pub majority: f64,
    /// Whether swapping the classes would do better.
    pub swapped: bool,
    label: String,
    matching: Matching,
    /// Class 1, then class −1.
    classes: [Class; 2],
    /// The notes and warnings.
    #[serde(flatten)]
    pub remarks: Remarks,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
struct Class {
    class: String,
    /// `None` if the data have only the other label.
    label: Option<String>,
    /// Rows with the label, and how many of them got the class.
    rows: usize,
    correct: usize,
}

/// Scores labelled rows.
pub fn evaluate(model: &Model, data: &Data, labeling: &Labeling) -> Result<Evaluation> {
    let encoding = &model.file.encoding;
    let used = encoding.columns.iter().map(|column| &column.name);
    let taken: Vec<_> = used.chain(&encoding.id).cloned().collect();
    let labels = Labels::new(data, labeling, &taken)?;
    let encoder = Encoder::new(encoding, data, labels.column)?;

    // By label and by class, the positive one first.
    let mut counts = [[0; 2]; 2];
    let (mut remarks, _) = encoder.scan(
        |row| Ok(labels.of(row)),
        |features, truths| Ok((model.score(&features)?, truths)),
        |(scores, truths)| {
            for (score, truth) in scores.into_iter().zip(truths) {
                counts[usize::from(!truth)][usize::from(score < 0.0)] += 1;
            }
            Ok(())
        },
    )?;
    remarks.notes.extend(labels.skipped_note());
    if labels.column.is_some() && encoder.binding.columns.contains(&labels.column) {
        let message = format!(
            "the model was fitted with the label {} among its columns, so the accuracy means \
                 nothing",
            quoted(&labels.name)
        );
        let remedy = Remedy::new("fit again with {}", "ignore").with(&labels.name);
        remarks
            .warnings
            .push(Warning::new("label-is-feature", message).remedy(remedy));
    }

    let rows = counts.as_flattened().iter().sum::<usize>();
    let (matching, crossed) = matching(model, &labels).unwrap_or_else(|| {
        (
            Matching::Agreement,
            2 * (counts[0][0] + counts[1][1]) < rows,
        )
    });
    let classes = [0, 1].map(|class| {
        let label = class ^ usize::from(crossed);
        Class {
            class: model.class_names()[class].to_owned(),
            label: labels.values.get(label).cloned(),
            rows: counts[label].iter().sum(),
            correct: counts[label][class],
        }
    });
    let share = |part: usize, whole: usize| part as f64 / whole as f64;
    let [a, b] = &classes;
    let correct = a.correct + b.correct;
    Ok(Evaluation {
        rows,
        accuracy: share(correct, rows),
        accuracy_up_to_swap: share(correct.max(rows - correct), rows),
        balanced_accuracy: (a.rows > 0 && b.rows > 0)
            .then(|| (share(a.correct, a.rows) + share(b.correct, b.rows)) / 2.0),
        majority: share(a.rows.max(b.rows), rows),
        swapped: 2 * correct < rows,
        label: labels.name,
        matching,
        classes,
        remarks,
    })
}

/// What fixes the matching, if anything does, and whether it gives class 1 the second label.
fn matching(model: &Model, labels: &Labels) -> Option<(Matching, bool)> {
    let by_name = model.classes().and_then(|classes| {
        let keys: [fn(&str) -> String; 2] = [str::to_owned, loose_level];
        keys.into_iter().find_map(|key| {
            labels.values.iter().enumerate().find_map(|(at, label)| {
                Some(classes.iter().position(|name| key(name) == key(label))? != at)
            })
        })
    });
    match by_name {
        Some(crossed) => Some((Matching::Name, crossed)),
        None => labels.signed.then_some((Matching::Sign, false)),
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, column) = (counted(self.rows, "row"), quoted(&self.label));
        writeln!(
            f,
            "Accuracy: {} on {rows}, against column {column}",
            percent(self.accuracy)
        )?;
        writeln!(
            f,
            "Always answering the commoner label: {}",
            percent(self.majority)
        )?;
        let how = match self.matching {
            Matching::Name => "by their names",
            Matching::Sign => "by sign",
            Matching::Agreement => "in the way that agrees best, as nothing names them",
        };
        writeln!(f, "\nClasses were matched to labels {how}:")?;
        for Class {
            class,
            label,
            rows,
            correct,
        } in &self.classes
        {
            if let Some(label) = label.as_ref().filter(|_| *rows > 0) {
                let (share, rows) = (
                    percent(*correct as f64 / *rows as f64),
                    counted(*rows, "row"),
                );
                let (class, label) = (shown(class), quoted(label));
                writeln!(
                    f,
                    "  class {class} is label {label}: right in {share} of its {rows}"
                )?;
            }
        }
        if self.swapped {
            writeln!(
                f,
                "The classes look swapped: the other way round, accuracy is {}. Pairs cannot name \
                 the classes;\nfit with known rows to name them.",
                percent(self.accuracy_up_to_swap)
            )
        } else if self.matching == Matching::Agreement {
            writeln!(
                f,
                "So this accuracy is up to swapping the classes. Fit with known rows to name them."
            )
        } else {
            writeln!(f, "The classes don't look swapped.")
        }
    }
}
