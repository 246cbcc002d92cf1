//! The operations of the latent class model (section 10).

use serde_json::{Value, json};
use sulearn::{Options, Pairing, Share};
use sulearn_table::{Error, Result};

use super::request::Request;

fn options(request: &Request) -> Result<Options> {
    let mut options = Options::default();
    options.n_classes = Some(request.optional("n_classes")?.unwrap_or(2));
    options.design = request.name("design")?;
    options.prior = request.optional("prior")?;
    options.controls = request.list("controls")?;
    // The protocol's controls are those that a request names.
    options.find_controls = false;
    Ok(options)
}

pub fn composite(request: &Request) -> Result<Value> {
    let data = request.data()?;
    let eta = request.matrix("probabilities")?;
    let eta = eta.points(2)?;
    if !eta.values().iter().all(|p| (0.0..=1.0).contains(p)) {
        let message = "`probabilities` must lie from 0 to 1";
        return Err(Error::coded("invalid-option", message));
    }
    // The library takes scores, of which two classes have one.
    let logs = eta.values().iter().map(|p| p.max(f64::MIN_POSITIVE).ln());
    let mut scores: Vec<f64> = logs.collect();
    if eta.dim() == 2 {
        scores = scores.chunks(2).map(|own| own[0] - own[1]).collect();
    }
    let pairing = Pairing::new(&data.sample()?, &options(request)?)?;
    Ok(json!({"value": pairing.log_likelihood(&scores, eta.dim())?.0}))
}

pub fn posterior(request: &Request) -> Result<Value> {
    let data = request.data()?;
    let shares = request.numbers("shares")?;
    let eta = request.matrix("probabilities")?;
    let found = Pairing::new(&data.sample()?, &options(request)?)?.posterior(
        eta.points(1)?.values(),
        &shares,
        request.optional("arbitrary")?,
    )?;
    let rows: Vec<&[f64]> = found.probabilities.chunks(shares.len()).collect();
    Ok(json!({"probabilities": rows, "pairs": found.pairs, "arbitrary": found.arbitrary_share}))
}

pub fn estimate(request: &Request) -> Result<Value> {
    let data = request.data()?;
    let levels: Vec<Option<usize>> = request.list("subgroups")?;
    let subgroups = Vec::from_iter((!levels.is_empty()).then_some(&levels[..]));
    let fit = sulearn::fit(
        &data.sample()?.with_subgroups(&subgroups),
        &options(request)?,
    )?;
    let found = (fit.report.assessment).expect("the likelihood always assesses its fit");
    let points = request.matrix("points")?;
    let points = points.points(fit.classifier.dim())?;

    let shares = |of: &[Share]| of.iter().map(|own| own.share).collect::<Vec<_>>();
    let intervals = |of: &[Share]| of.iter().map(|own| own.interval).collect::<Vec<_>>();
    let parts = || found.subgroups.iter().map(|level| &level.shares[..]);
    Ok(json!({
        "verdict": found.verdict,
        "shares": shares(&found.shares),
        "intervals": intervals(&found.shares),
        "warnings": fit.report.warnings.iter().map(|warning| &warning.code).collect::<Vec<_>>(),
        "classes": fit.classifier.classify(points)?,
        "subgroup_shares": parts().map(shares).collect::<Vec<_>>(),
        "subgroup_intervals": parts().map(intervals).collect::<Vec<_>>(),
    }))
}
