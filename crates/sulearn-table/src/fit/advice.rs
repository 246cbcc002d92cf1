//! What the library found, in the table's terms and with the options that answer it.

use itertools::Itertools;
use sulearn::{Estimator, Fit, Options, Report, Sampled, Verdict};

use crate::columns::Encoding;
use crate::words::{counted, quoted, shown};
use crate::{Remedy, Warning};

/// A suspect is offered as a control if partners are this much as alike in it as in the first.
///
/// When the classes follow the wrong trait, the columns that bear on the right one are suspects too, and
/// controlling for those would remove it. Partners share them only through the trait, and so more loosely.
const AS_ALIKE: f64 = 0.5;

/// The library's warnings with their rows' ids, and one for the worst verdict, so that it reaches those
/// who see only warnings.
pub(super) fn warnings(
    fit: &Fit,
    encoding: &Encoding,
    options: &Options,
    id_of: impl Fn(usize) -> Option<String>,
) -> Vec<Warning> {
    let advice = match fit.report.estimator {
        Estimator::Unbiased => "fit the default estimator with {}",
        _ => "fit again with {}",
    };
    let more_classes = match options.n_classes {
        Some(_) => "auto".to_owned(),
        None => (fit.classifier.n_classes() + 1).to_string(),
    };
    let advised = |found: &sulearn::Warning| {
        let (option, value) = match &found.code[..] {
            "several-traits" => ("control", controls(fit, &found.message, encoding)),
            "too-few-classes" => ("n_classes", Some(more_classes.clone())),
            _ => ("", None),
        };
        let mut warning = Warning::new(&found.code, &found.message);
        warning.id = found.row.and_then(&id_of);
        match value {
            None => warning,
            value => warning.remedy(Remedy {
                advice,
                option,
                value,
            }),
        }
    };
    let mut warnings = fit.report.warnings.iter().map(advised).collect_vec();
    if (fit.report.assessment.as_ref()).is_some_and(|own| own.verdict == Verdict::NoSignal) {
        let message = "held-out pairs don't bear the classes out, so they may mean nothing; \
                       check the pairs, collect more, or add columns that bear on the trait";
        warnings.push(Warning::new("no-signal", message));
    }
    warnings
}

/// The controls so far and the suspects that `message` names, joined by commas, unless it names no new one.
fn controls(fit: &Fit, message: &str, encoding: &Encoding) -> Option<String> {
    let name = |column: usize| &encoding.columns[column].name;
    let assessment = fit.report.assessment.as_ref()?;
    let mut suspects: Vec<_> = (assessment.shared_columns.iter())
        .filter(|found| found.is_suspect && !assessment.controls.contains(&found.column))
        .filter(|found| message.contains(&quoted(name(found.column))))
        .collect();
    suspects.sort_by(|a, b| b.observed.total_cmp(&a.observed));
    let most = suspects.first()?.observed;
    suspects.retain(|found| found.observed >= most.min(AS_ALIKE * most));
    // A name that a list or a command line would garble goes by its column's number.
    let spelled = |name: &String| {
        let is_awkward = name.contains(',') || name.starts_with('-') || shown(name) != *name;
        let at = (encoding.header.iter()).position(|other| is_awkward && other == name);
        at.map_or(name.clone(), |at| (at + 1).to_string())
    };
    let columns = (assessment.controls.iter()).chain(suspects.iter().map(|found| &found.column));
    Some(columns.map(|&column| spelled(name(column))).join(","))
}

/// Puts the `names` of the classes where the library, which knows none, gives a share by its class's
/// number. Class k is the one that the library called `order[k]`.
pub(super) fn retitle(report: &mut Report, names: Option<&[String]>, order: &[usize]) {
    let numbered = |class: usize| format!("share of class {} ", order[class] + 1);
    let title = |class: usize| match names {
        Some(names) => quoted(&names[class]),
        None if order.len() == 2 && class == 1 => "class -1".to_owned(),
        None => format!("class {}", class + 1),
    };
    let reasons = (report.assessment.iter_mut()).flat_map(|found| &mut found.reasons);
    for text in reasons.chain(report.warnings.iter_mut().map(|found| &mut found.message)) {
        if let Some(class) = (0..order.len()).find(|&class| text.contains(&numbered(class))) {
            *text = text.replace(&numbered(class), &format!("share of {} ", title(class)));
        }
    }
}

pub(super) fn sampling_note(sampled: Sampled) -> String {
    let others = format!("a random {} of", counted(sampled.others, "row"));
    match sampled.named {
        0 => format!("sampled {others} the {}", counted(sampled.of, "row")),
        named => format!(
            "kept the {} that pairs, groups or labels name, and sampled {others} the {}",
            counted(named, "row"),
            counted(sampled.of, "other")
        ),
    }
}
