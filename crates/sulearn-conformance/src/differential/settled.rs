//! Whether the specification leaves only one right answer to a random request.

use serde::Deserialize;
use serde_json::{Value, json};

use super::minimum;
use super::requests::{FIT, FOLDS};
use crate::port::{Port, Reply};

pub fn is_settled(request: &Value, reference: &mut Port) -> Result<bool, String> {
    match request["op"].as_str() {
        Some("prior") => Ok(covariance_is_clear(&numbers(&request["similar"]))),
        Some("select") => classes_are_clear(request, reference),
        _ => Ok(true),
    }
}

fn numbers(list: &Value) -> Vec<f64> {
    Vec::deserialize(list).unwrap_or_default()
}

/// Rounding decides whether a covariance of 0 is refused (clause 7.2).
fn covariance_is_clear(members: &[f64]) -> bool {
    let centre = members.iter().sum::<f64>() / members.len() as f64;
    let products = (members.chunks(2)).map(|pair| (pair[0] - centre) * (pair[1] - centre));
    products.sum::<f64>().abs() > 1e-3
}

/// Whether every fit that meets clause 6.2 gives each held-out point the same class.
/// J is λ-strongly convex, so such weights lie within √(2·excess/λ) of the minimiser.
fn classes_are_clear(request: &Value, reference: &mut Port) -> Result<bool, String> {
    // Where columns are scaled, U is one point over and over, and so it is the centre.
    let centre = (request.get("scale")).map_or(0.0, |_| length(&numbers(&request["unlabeled"][0])));
    for lambda in numbers(&request["lambdas"]) {
        for fold in 0..FOLDS {
            let (mut fit, held_out) = without_fold(request, fold);
            (fit["op"], fit["lambda"]) = (json!("fit"), json!(lambda));
            let Reply::Ok(answer) = reference.ask(&fit)? else {
                return Ok(false);
            };
            let (objective, w) = minimum(&fit, &answer.into())?;
            let radius = 2.0 * (FIT * objective.abs().max(1.0) / lambda).sqrt();
            let is_clear = |x: &Vec<f64>| {
                let score: f64 = x.iter().chain([&1.0]).zip(&w).map(|(x, w)| x * w).sum();
                score.abs() > radius * (length(x) + centre).hypot(1.0)
            };
            if !held_out.iter().all(is_clear) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn length(x: &[f64]) -> f64 {
    x.iter().fold(0.0, |sum, x| x.hypot(sum))
}

/// The request with a fifth of each group taken out, and the points of those fifths.
fn without_fold(request: &Value, fold: usize) -> (Value, Vec<Vec<f64>>) {
    let mut rest = request.clone();
    let mut held_out = Vec::new();
    for name in ["unlabeled", "similar", "dissimilar", "survey_weights"] {
        if let Some(Value::Array(items)) = rest.get_mut(name) {
            let size = items.len() / FOLDS;
            let taken = items.drain(fold * size..(fold + 1) * size);
            held_out.extend(taken.filter(Value::is_array).map(|x| numbers(&x)));
        }
    }
    (rest, held_out)
}
