//! The operations of the latent class model (section 10).

use serde_json::{Value, json};
use sulearn::{Options, Pairing, Sample, Share};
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
    let options = options(request)?;
    let value =
        |sample: &Sample| Pairing::new(sample, &options)?.log_likelihood(&scores, eta.dim());
    Ok(json!({"value": request.with_sample(value)?.0}))
}

pub fn posterior(request: &Request) -> Result<Value> {
    let shares = request.numbers("shares")?;
    let eta = request.matrix("probabilities")?;
    let (eta, arbitrary) = (eta.points(1)?.values(), request.optional("arbitrary")?);
    let options = options(request)?;
    let found =
        |sample: &Sample| Pairing::new(sample, &options)?.posterior(eta, &shares, arbitrary);
    let found = request.with_sample(found)?;
    let rows: Vec<&[f64]> = found.probabilities.chunks(shares.len()).collect();
    Ok(json!({"probabilities": rows, "pairs": found.pairs, "arbitrary": found.arbitrary_share}))
}

pub fn estimate(request: &Request) -> Result<Value> {
    let options = options(request)?;
    let fit = request.with_sample(|sample| sulearn::fit(sample, &options))?;
    let found = (fit.report.assessment.as_ref()).expect("the likelihood always assesses its fit");
    let points = request.matrix("points")?;
    let points = points.points(fit.classifier.dim())?;

    let shares = |of: &[Share]| of.iter().map(|own| own.share).collect::<Vec<_>>();
    let intervals = |of: &[Share]| of.iter().map(|own| own.interval).collect::<Vec<_>>();
    let parts = || found.subgroups.iter().map(|level| &level.shares[..]);
    Ok(json!({
        "verdict": found.verdict,
        "shares": shares(&found.shares),
        "intervals": intervals(&found.shares),
        "warnings": super::codes(&fit),
        "classes": fit.classifier.classify(points)?,
        "subgroup_shares": parts().map(shares).collect::<Vec<_>>(),
        "subgroup_intervals": parts().map(intervals).collect::<Vec<_>>(),
    }))
}
