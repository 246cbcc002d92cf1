//! The summary as one JSON object.

use serde_json::{Value, json};

use super::Summary;
use crate::columns::{Encoded, Kind};

fn column((Encoded { name, kind, .. }, missing): (&Encoded, &usize)) -> Value {
    let kind = match kind {
        Kind::Number { .. } => "number",
        Kind::Category { .. } => "category",
        Kind::Empty => "empty",
    };
    json!({"name": name, "type": kind, "missing": missing})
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
        "seconds": summary.seconds,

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

        "classes": model.class_names(),
        "class_counts": found.map_or(&[][..], |found| &found.class_counts),
        "share": found.map(|found| found.share),
        "prior_interval": found.map(|found| found.prior_interval),
        "shares": summary.shares(),
        "subgroups": summary.subgroups(),
        "predicted_share": summary.scores.shares[0],
        "predicted_shares": summary.scores.shares,
        "profiles": summary.profiles,
        "coefficients": summary.coefficients(),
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
