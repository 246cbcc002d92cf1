//! The summary as one JSON object.

use serde_json::{Map, Value, json};

use super::Summary;
use crate::columns::encoding::{Encoded, Kind};

pub(super) fn object(summary: &Summary) -> Map<String, Value> {
    let parts = [
        settings(summary),
        certificate(summary),
        verdict(summary),
        classes(summary),
        data(summary),
    ];
    let fields = parts.into_iter().map(serde_json::from_value::<Map<_, _>>);
    fields.flatten().flatten().collect()
}

fn settings(summary: &Summary) -> Value {
    json!({
        "estimator": summary.report.estimator,
        "lambda": summary.report.lambda,
        "prior": summary.report.prior,
        "scale": summary.model.classifier().scale(),
        "controls": summary.model.controls(),
        "design": summary.found().map(|found| found.design),
        "methods": summary.methods().join("\n\n"),
        "seconds": summary.seconds,
    })
}

/// Null unless there was a convex fit.
fn certificate(Summary { report, .. }: &Summary) -> Value {
    let fields = |loss| json!({"loss": loss, "solver": report.solver, "objective": report.objective, "gap": report.gap});
    report.loss.map(fields).into()
}

fn verdict(summary: &Summary) -> Value {
    let found = summary.found();
    let known = found.and_then(|found| found.known.as_ref());
    json!({
        "verdict": found.map(|found| found.verdict),
        "reasons": found.map_or(&[][..], |found| &found.reasons),
        "convergence": found.and_then(|found| found.convergence),
        "estimated_accuracy": found.and_then(|found| found.accuracy),
        "accuracy_with_pairs": summary.accuracy_with_pairs(),
        "arbitrary_share": found.map(|found| found.arbitrary_share),
        "doubt": found.map(|found| found.doubt),
        "agreement": found.and_then(|found| found.agreement),
        "known": known.map(|known| json!({"rows": known.rows, "agree": known.agree, "interval": known.interval})),
        "shared_columns": summary.likenesses(),
        "notes": summary.remarks.notes,
        "warnings": summary.warnings(),
    })
}

fn classes(summary: &Summary) -> Value {
    let found = summary.found();
    json!({
        "classes": summary.model.class_names(),
        "class_counts": found.map_or(&[][..], |found| &found.class_counts),
        "share": found.map(|found| found.share),
        "prior_interval": found.map(|found| found.prior_interval),
        "shares": summary.shares(),
        "subgroups": summary.subgroups(),
        "predicted_share": summary.scores.shares[0],
        "predicted_shares": summary.scores.shares,
        "profiles": summary.profiles,
        "coefficients": summary.coefficients(),
        "features": summary.model.features(),
        "weights": summary.model.classifier().coefficients(),
    })
}

fn data(summary: &Summary) -> Value {
    let columns = summary.model.file.encoding.columns.iter();
    let column = |(Encoded { name, kind, .. }, missing): (&Encoded, &usize)| {
        let kind = match kind {
            Kind::Number { .. } => "number",
            Kind::Category { .. } => "category",
            Kind::Empty => "empty",
        };
        json!({"name": name, "type": kind, "missing": missing})
    };
    json!({
        "rows": summary.rows,
        "similar_pairs": summary.pairs[0],
        "dissimilar_pairs": summary.pairs[1],
        "groups": summary.groups,
        "columns": Value::from_iter(columns.zip(&summary.missing).map(column)),
        "streamed": summary.streamed,
        "sampled": summary.sampled,
    })
}
