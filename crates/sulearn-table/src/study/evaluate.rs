//! Comparing a model's classes with true labels.

use std::fmt;

use serde::Serialize;

use super::labels::{Labeling, Labels};
use super::naming::Confusion;
use crate::cell::loose_level;
use crate::columns::Encoder;
use crate::source::Data;
use crate::words::{counted, percent, quoted, shown};
use crate::{Model, Remarks, Result, Warning};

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
    /// The accuracy under the best naming of the classes.
    pub accuracy_up_to_swap: f64,
    /// The mean of the labels' accuracies.
    balanced_accuracy: Option<f64>,
    /// The share of the commonest label.
    pub majority: f64,
    /// Whether swapping the classes would do better.
    pub swapped: bool,
    label: String,
    matching: Matching,
    /// In the model's order.
    classes: Vec<Class>,
    /// The notes and warnings.
    #[serde(flatten)]
    pub remarks: Remarks,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
struct Class {
    class: String,
    /// `None` if the data have fewer labels than there are classes.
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
    let labels = Labels::new(data, labeling, &taken, model.n_classes())?;
    let encoder = Encoder::new(encoding, data, labels.column)?;

    let k = model.n_classes();
    let mut confusion = Confusion::new(k.max(labels.values.len()));
    let (mut remarks, _) = encoder.scan(
        |row| Ok(labels.of(row)),
        |features, truths| Ok((model.score(&features)?, truths)),
        |(scores, truths)| {
            for (scores, truth) in scores.chunks_exact(model.width()).zip(truths) {
                confusion.add(model.class_of(scores), truth);
            }
            Ok(())
        },
    )?;
    remarks.notes.extend(labels.skipped_note());
    if labels.column.is_some() && encoder.columns.contains(&labels.column) {
        let label = quoted(&labels.name);
        let message = format!(
            "the model was fitted with the label {label} among its columns, so the accuracy means nothing"
        );
        let warning = Warning::new("label-is-feature", message);
        (remarks.warnings).push(warning.remedy(("fit again with {ignore}", &labels.name)));
    }

    let (matching, fixed) = matching(model, &labels);
    let naming = confusion.best_naming_with(&fixed);
    let class = |(class, (name, &label)): (usize, (String, &usize))| Class {
        class: name,
        label: labels.values.get(label).cloned(),
        rows: confusion.of_label(label),
        correct: confusion.count(class, label),
    };
    let names = model.class_names().into_iter();
    let classes: Vec<_> = names.zip(&naming).enumerate().map(class).collect();
    let sizes = (0..labels.values.len()).map(|label| confusion.of_label(label));
    let sizes: Vec<_> = sizes.filter(|&rows| rows > 0).collect();
    let rows = sizes.iter().sum();
    let found = classes.iter().filter(|of| of.rows > 0);
    let found: f64 = found.map(|of| of.correct as f64 / of.rows as f64).sum();
    let (accuracy, best) = (confusion.accuracy(&naming), confusion.best_accuracy());
    Ok(Evaluation {
        rows,
        accuracy,
        accuracy_up_to_swap: best,
        balanced_accuracy: (sizes.len() > 1).then(|| found / sizes.len() as f64),
        majority: sizes.iter().copied().max().unwrap_or(0) as f64 / rows as f64,
        swapped: best > accuracy,
        label: labels.name,
        matching,
        classes,
        remarks,
    })
}

/// How classes are matched to labels, and the classes and labels that belong together whatever the rows say.
fn matching(model: &Model, labels: &Labels) -> (Matching, Vec<[usize; 2]>) {
    let names = model.class_names();
    let mut fixed = Vec::<[usize; 2]>::new();
    let k = names.len();
    // Of more than two classes, one that has no name keeps its number.
    let is_named =
        |class: usize| model.is_named() && (k == 2 || names[class] != (class + 1).to_string());
    let keys: [fn(&str) -> String; 2] = [str::to_owned, loose_level];
    for key in keys {
        for (at, label) in labels.values.iter().enumerate() {
            let is_free = |class: usize| fixed.iter().all(|of| of[0] != class && of[1] != at);
            let class = (0..k).find(|&c| is_named(c) && is_free(c) && key(&names[c]) == key(label));
            fixed.extend(class.map(|class| [class, at]));
        }
    }
    let count = labels.values.len();
    if fixed.len() == count || fixed.len() + 1 >= k.max(count) {
        (Matching::Name, fixed)
    } else if labels.signed && k == 2 {
        (Matching::Sign, vec![[0, 0]])
    } else {
        (Matching::Agreement, fixed)
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, label) = (counted(self.rows, "row"), quoted(&self.label));
        let accuracy = percent(self.accuracy);
        writeln!(f, "Accuracy: {accuracy} on {rows}, against column {label}")?;
        let (commonest, otherwise) = match self.classes.len() {
            2 => ("commoner", "the other way round"),
            _ => ("commonest", "under the best naming"),
        };
        let majority = percent(self.majority);
        writeln!(f, "Always answering the {commonest} label: {majority}")?;
        let how = match self.matching {
            Matching::Name => "by their names",
            Matching::Sign => "by sign",
            Matching::Agreement => "in the way that agrees best, as nothing names them",
        };
        writeln!(f, "\nClasses were matched to labels {how}:")?;
        for of in self.classes.iter().filter(|of| of.rows > 0) {
            let label = quoted(of.label.as_deref().unwrap_or_default());
            let share = percent(of.correct as f64 / of.rows as f64);
            let right = format!("right in {share} of its {}", counted(of.rows, "row"));
            writeln!(f, "  class {} is label {label}: {right}", shown(&of.class))?;
        }
        if self.swapped {
            let best = percent(self.accuracy_up_to_swap);
            let remedy = "Pairs cannot name the classes;\nfit with known rows to name them";
            let finding = format!("The classes look swapped: {otherwise}, accuracy is {best}");
            writeln!(f, "{finding}. {remedy}.")
        } else if self.matching == Matching::Agreement {
            f.write_str("So this accuracy is up to swapping the classes. Fit with known rows to name them.\n")
        } else {
            f.write_str("The classes don't look swapped.\n")
        }
    }
}
