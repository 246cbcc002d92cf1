//! Numbering the classes as an earlier model does.

use itertools::Itertools;
use sulearn::Fit;

use super::kept::Kept;
use crate::words::quoted;
use crate::{Data, Model, OwnPairs, Result, Warning};

/// The slope of a class on the earlier probability of its match is about 1 if they are the same, and 0 if unrelated.
const SAME_CLASS: f64 = 0.5;

/// Each class's probability, row after row. A model that gives none is sure of its `classes`.
fn or_sure(probabilities: Option<Vec<f64>>, classes: &[usize], k: usize) -> Vec<f64> {
    let sure = |&own: &usize| (0..k).map(move |class| f64::from(class == own));
    probabilities.unwrap_or_else(|| classes.iter().flat_map(sure).collect())
}

/// For each of the `earlier` model's classes, the class of the `fit` that is most like it; and a warning if one is not.
/// The fit `kept` some rows of the `data`.
pub(super) fn order(
    earlier: &Model,
    data: &Data,
    fit: &Fit,
    kept: &Kept,
) -> Result<(Vec<usize>, Option<Warning>)> {
    let (rows, k) = (kept.rows()?, earlier.n_classes());
    let n = rows.len();
    let then = earlier.classify(data, &OwnPairs::default());
    let then =
        then.map_err(|e| e.remedy("leave out {like}, whose model must read these rows too"))?;
    let mut then = or_sure(then.probabilities, &then.classes, k);
    if let Some(drawn) = kept.drawn() {
        let own = |&row: &usize| &then[row * k..][..k];
        then = drawn.positions().iter().flat_map(own).copied().collect();
    }
    let now = fit.posterior.as_ref().map(|own| own.probabilities.clone());
    let now = now.filter(|all| all.len() == n * k);
    let now = or_sure(now, &fit.classifier.classify(rows)?, k);

    // Covariances, since plain agreement would match every class with the largest.
    let covariance = |old: usize, others: &[f64], other: usize| {
        let own = then[old..].iter().step_by(k);
        let mean = own.clone().sum::<f64>() / n as f64;
        let products = own.zip(others[other..].iter().step_by(k));
        products.map(|(a, b)| (a - mean) * b).sum::<f64>() / n as f64
    };
    let covariances = (0..k * k).map(|at| covariance(at / k, &now, at % k));
    let order = sulearn::best_matching(k, covariances.collect_vec());
    let slope = |c: usize| covariance(c, &now, order[c]) / covariance(c, &then, c).max(1e-12);
    let warning = (0..k).find(|&class| slope(class) < SAME_CLASS).map(|class| {
        let message = format!(
            "no class is much like the earlier model's class {}, so the numbers and names may mean something else now",
            quoted(&earlier.class_names()[class])
        );
        Warning::new("unlike-model", message).remedy("compare the profiles, or give {known}")
    });
    Ok((order, warning))
}
