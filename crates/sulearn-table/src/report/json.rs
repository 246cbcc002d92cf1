//! The summary as one JSON object. Its lists are also the rows of the saved tables.

use itertools::iproduct;
use serde_json::{Value, json};

use super::Summary;
use super::findings::Coefficient;
use crate::columns::{Encoded, Kind};

fn column((Encoded { name, kind, .. }, missing): (&Encoded, &usize)) -> Value {
    let kind = match kind {
        Kind::Number { .. } => "number",
        Kind::Category { .. } => "category",
        Kind::Empty => "empty",
    };
    json!({"name": name, "type": kind, "missing": missing})
}

/// The shares that the data suggest or, where the verdict was skipped, that the fit used.
pub(super) fn shares(summary: &Summary) -> Vec<Value> {
    let mut found = summary.each(|found| &found.shares);
    let row = |(class, used): (String, f64)| match found.next() {
        Some(of) => json!({"class": class, "share": of.share, "interval": of.interval}),
        None => json!({"class": class, "share": used, "interval": null}),
    };
    let classes = summary.model.class_names().into_iter();
    classes.zip(summary.model.shares()).map(row).collect()
}

/// Level after level, a row for each class.
pub(super) fn subgroups(summary: &Summary) -> Vec<Value> {
    let (classes, mut rows) = (summary.model.class_names(), Vec::new());
    for ((column, level, of), at) in iproduct!(summary.levels(), 0..classes.len()) {
        let (share, difference) = (of.shares.get(at), of.differences.get(at));
        let row = rows.push_mut(json!({
            "column": column, "level": level, "rows": of.rows, "class": classes[at],
            "share": share.map(|of| of.share),
            "interval": share.map(|of| of.interval),
            "difference": difference.map(|of| of.estimate),
            "difference_interval": difference.map(|of| of.interval),
        }));
        if let Some(why) = summary.why_no_shares(of) {
            row["note"] = why.into();
        }
    }
    rows
}

/// Those that might tell people's classes are left out, unless the `personal` are wanted too.
pub(super) fn coefficients(summary: &Summary, personal: bool) -> Vec<Value> {
    let (classes, all) = (summary.model.class_names(), summary.coefficients());
    let shown = all.iter().filter(|of| personal || !of.is_personal);
    Vec::from_iter(shown.map(|own @ Coefficient { found, .. }| {
        json!({
            "feature": own.feature, "class": classes[found.class], "stands_out": own.stands_out,
            "estimate": found.estimate, "standard_error": found.standard_error, "interval": found.interval,
        })
    }))
}

pub(super) fn shared_columns(summary: &Summary) -> Vec<Value> {
    Vec::from_iter(summary.likenesses().map(|(column, is_control, of)| {
        json!({
            "column": column, "suspect": of.is_suspect, "control": is_control,
            "observed": of.observed, "expected": of.expected, "z": of.z,
        })
    }))
}

pub(super) fn object(summary: &Summary) -> Value {
    let (Summary { model, report, .. }, found) = (summary, summary.found());
    let known = found.and_then(|found| found.known.as_ref());
    let columns = model.file.encoding.columns.iter().zip(&summary.missing);
    let mut object = json!({
        "estimator": report.estimator,
        "lambda": report.lambda,
        "prior": report.prior,
        "scale": model.classifier().scale(),
        "controls": model.controls(),
        "design": found.map(|found| found.design),
        "methods": summary.methods().join("\n\n"),
        "seconds": {"read": summary.seconds[0], "solve": report.solve_seconds, "total": summary.seconds[1]},

        "verdict": found.map(|found| found.verdict),
        "reasons": found.map_or(&[][..], |found| &found.reasons),
        "convergence": found.and_then(|found| found.convergence),
        "estimated_accuracy": found.and_then(|found| found.accuracy),
        "accuracy_with_pairs": summary.accuracy_with_pairs(),
        "arbitrary_share": found.map(|found| found.arbitrary_share),
        "doubt": found.map(|found| found.doubt),
        "agreement": found.and_then(|found| found.agreement),
        "known": known.map(|known| json!({"rows": known.rows, "agree": known.agree, "interval": known.interval})),
        "shared_columns": shared_columns(summary),
        "notes": summary.remarks.notes,
        "warnings": summary.warnings(),

        "classes": model.class_names(),
        "class_counts": found.map_or(&[][..], |found| &found.class_counts),
        "share": found.map(|found| found.share),
        "prior_interval": found.map(|found| found.prior_interval),
        "shares": shares(summary),
        "subgroups": subgroups(summary),
        "predicted_share": summary.scores.shares[0],
        "predicted_shares": summary.scores.shares,
        "profiles": summary.profiles,
        "coefficients": coefficients(summary, true),
        "features": model.features(),
        "weights": model.classifier().coefficients(),

        "rows": summary.rows,
        "similar_pairs": summary.pairs[0],
        "dissimilar_pairs": summary.pairs[1],
        "groups": summary.groups,
        "columns": Value::from_iter(columns.map(column)),
        "streamed": summary.streamed,
        "sampled": summary.sampled,
    });
    if let Some(loss) = report.loss {
        object["loss"] = json!(loss);
        object["solver"] = json!(report.solver);
        object["objective"] = json!(report.objective);
        object["gap"] = json!(report.gap);
    }
    object
}
