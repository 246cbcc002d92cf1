//! `sulearn adapter`: the library as a port, in the protocol of `spec/protocol.md`.
//!
//! It only translates. Every check and every number is the library's own.

// Spelled out, because the fuzz targets include this file from elsewhere.
#[path = "adapter/likelihood.rs"]
mod likelihood;
#[path = "adapter/request.rs"]
mod request;

use std::io::{self, BufRead, Write};

use serde_json::{Value, json};
use sulearn::loss::{DoubleHinge, Hinge, Logistic, Loss, Squared, ZeroOne};
use sulearn::model::Linear;
use sulearn::solver::{Problem, Solution};
use sulearn::{Classifier, Fit, LossName, Options, Scale, SolverName, prior, risk};
use sulearn_table::{Error, Model, OwnPairs, Result};

use request::{Request, malformed};

const PROTOCOL: u32 = 1;
/// What the protocol calls two classes.
const SIGNS: [i8; 2] = [1, -1];
/// All but those of the losses, which depend on the solver.
const CAPABILITIES: &str = "dissimilar pair-rows survey-weights scale sums gap export prior select warnings score \
    gaussian edge-cases gap/rounding tf-idf score/version-2 score/version-3 composite posterior estimate classes groups \
    controls known clusters subgroups";

/// Answers each line of `input`, until it ends.
pub fn serve(
    solver: Option<SolverName>,
    input: impl BufRead,
    mut output: impl Write,
) -> io::Result<()> {
    for line in input.split(b'\n') {
        let reply = match Request::parse(&line?).and_then(|request| answer(&request, solver)) {
            Ok(answer) => json!({"ok": answer}),
            Err(error) => json!({"error": {"code": error.code(), "message": error.to_string()}}),
        };
        writeln!(output, "{reply}")?;
        output.flush()?;
    }
    Ok(())
}

fn answer(request: &Request, solver: Option<SolverName>) -> Result<Value> {
    match request.get::<String>("op")?.as_str() {
        "hello" => Ok(hello(solver)),
        "loss" => loss(request),
        "risk" => risk(request),
        "fit" => {
            let classifier = fit(request, solver, vec![request.number("lambda")?])?.classifier;
            // Under tf-idf there are no weights in the input's units.
            let weights = classifier.coefficients();
            Ok(json!({"weights": weights.as_deref().unwrap_or(classifier.weights())}))
        }
        "select" => {
            Ok(json!({"lambda": fit(request, solver, request.numbers("lambdas")?)?.report.lambda}))
        }
        "export" => export(request, solver),
        "predict" => predict(request),
        "gap" => gap(request),
        "prior" => {
            let [similar, unlabeled] = ["similar", "unlabeled"].map(|name| request.numbers(name));
            Ok(json!({"prior": prior::from_scores(&similar?, &unlabeled?)?}))
        }
        "warnings" => warnings(request),
        "score" => score(request),
        "composite" => likelihood::composite(request),
        "posterior" => likelihood::posterior(request),
        "estimate" => likelihood::estimate(request),
        other => Err(malformed(format!("there is no operation named {other:?}"))),
    }
}

fn hello(judged: Option<SolverName>) -> Value {
    let mut capabilities: Vec<_> = CAPABILITIES.split(' ').map(String::from).collect();
    for &loss in LossName::ALL {
        if let Some(solver) = solver_for(loss, judged) {
            capabilities.push(loss.to_string());
            // These are promised only down to λ = 1e-4.
            let is_conic = solver == SolverName::Clarabel && loss == LossName::Logistic;
            let is_rough = is_conic || solver == SolverName::Osqp;
            capabilities.extend((!is_rough).then(|| format!("{loss}/small-lambda")));
        }
    }
    let mut name = format!("sulearn {}", env!("CARGO_PKG_VERSION"));
    name.extend(judged.map(|solver| format!(" with {solver}")));
    json!({"protocol": PROTOCOL, "name": name, "capabilities": capabilities})
}

/// Every port must train the squared loss, so that alone may fall back from the `judged` solver on its default.
fn solver_for(loss: LossName, judged: Option<SolverName>) -> Option<SolverName> {
    match judged {
        Some(solver) if loss.solvers().contains(&solver) => Some(solver),
        Some(_) if loss != LossName::Squared => None,
        _ => Some(loss.solvers()[0]),
    }
}

/// Those of the paper's estimator.
fn options(request: &Request, solver: Option<SolverName>, lambdas: Vec<f64>) -> Result<Options> {
    let loss = request.get::<String>("loss")?.parse()?;
    let mut options = Options::default();
    options.loss = Some(loss);
    options.solver = solver_for(loss, solver).or(solver);
    options.prior = Some(request.number("prior")?);
    options.lambdas = lambdas;
    options.scale = request.name("scale")?.unwrap_or(Scale::None);
    options.assess = false;
    Ok(options)
}

fn export(request: &Request, solver: Option<SolverName>) -> Result<Value> {
    let options = options(request, solver, vec![request.number("lambda")?])?;
    let prior = request.number("prior")?;
    let mut answer = json!(request.with_sample(|sample| sulearn::export(sample, prior, &options))?);
    answer["loss"] = json!(options.loss);
    Ok(answer)
}

fn fit(request: &Request, solver: Option<SolverName>, lambdas: Vec<f64>) -> Result<Fit> {
    let mut options = options(request, solver, lambdas)?;
    let Some(parts) = request.optional("parts")? else {
        return request.with_sample(|sample| sulearn::fit(sample, &options));
    };
    options.solver = None;
    let sums = request.merged_sums(parts)?;
    Ok(sulearn::fit_sums(&sums, None, &options)?)
}

fn any_loss(request: &Request) -> Result<&'static dyn Loss> {
    Ok(match request.get::<String>("loss")?.as_str() {
        "squared" => &Squared,
        "logistic" => &Logistic,
        "double-hinge" => &DoubleHinge,
        "hinge" => &Hinge,
        "zero-one" => &ZeroOne,
        other => {
            let message = format!("there is no loss named {other:?}");
            return Err(Error::coded("invalid-option", message));
        }
    })
}

fn loss(request: &Request) -> Result<Value> {
    let loss = any_loss(request)?;
    // The risk of one positive point is its loss, checked to be finite.
    let margins = request.numbers("margins")?;
    let values = margins.iter().map(|&z| risk::pn(loss, &[z], &[true]));
    Ok(json!({"values": values.collect::<sulearn::Result<Vec<_>>>()?}))
}

fn risk(request: &Request) -> Result<Value> {
    let loss = any_loss(request)?;
    let risk = if let Some(labels) = request.optional::<Vec<i8>>("labels")? {
        if labels.iter().any(|label| label.unsigned_abs() != 1) {
            return Err(malformed("each label must be 1 or -1"));
        }
        let labels: Vec<bool> = labels.iter().map(|&label| label == 1).collect();
        risk::pn(loss, &request.numbers("scores")?, &labels)
    } else {
        let [s, d, u] = ["similar", "dissimilar", "unlabeled"].map(|name| request.numbers(name));
        risk::sdu(loss, request.number("prior")?, &s?, &d?, &u?)
    };
    Ok(json!({"risk": risk?}))
}

fn predict(request: &Request) -> Result<Value> {
    let weights = request.numbers("weights")?;
    let classifier = Classifier::new(Linear, weights.len().saturating_sub(1), weights)?;
    let matrix = request.matrix("points")?;
    let points = matrix.points(classifier.dim())?;
    let signs = (classifier.classify(points)?.into_iter()).map(|class| SIGNS[class]);
    Ok(json!({"scores": classifier.scores(points)?, "classes": Value::from_iter(signs)}))
}

fn gap(request: &Request) -> Result<Value> {
    let features = request.matrix("features")?;
    let problem = Problem::new(
        features.points(1)?,
        &request.numbers("label_mean")?,
        request.number("lambda")?,
    )?;
    let solution =
        Solution::new(request.numbers("weights")?).with_slopes(request.numbers("slopes")?);
    let certificate = match request.get::<String>("loss")?.parse()? {
        LossName::Squared => problem.certify(&Squared, &solution),
        LossName::Logistic => problem.certify(&Logistic, &solution),
        LossName::DoubleHinge => problem.certify(&DoubleHinge, &solution),
        other => return Err(malformed(format!("the protocol has no {other} loss"))),
    }?;
    if !certificate.relative_gap().is_finite() {
        let message = "the gap at these weights is not finite";
        return Err(Error::coded("non-finite", message));
    }
    Ok(json!({"objective": certificate.objective, "gap": certificate.gap}))
}

fn warnings(request: &Request) -> Result<Value> {
    let mut options = Options::default();
    options.estimator = request.optional("estimator")?;
    options.prior = request.optional("prior")?;
    let fit = request.with_sample(|sample| sulearn::fit(sample, &options))?;
    Ok(json!({"warnings": codes(&fit)}))
}

fn codes(fit: &Fit) -> Value {
    Value::from_iter(fit.report.warnings.iter().map(|warning| &warning.code[..]))
}

fn score(request: &Request) -> Result<Value> {
    let model = Model::from_json(&request.get::<Value>("model")?.to_string())?;
    let all = model.classify(&request.table()?, &OwnPairs::default())?;
    if model.n_classes() > 2 {
        return Ok(
            json!({"scores": all.scores, "classes": all.classes, "probabilities": all.probabilities}),
        );
    }
    // Of two classes, the protocol has signs, and the first one's probability.
    let signs = Value::from_iter(all.classes.iter().map(|&class| SIGNS[class]));
    let first = (all.probabilities).map(|both| Value::from_iter(both.into_iter().step_by(2)));
    Ok(json!({"scores": all.scores, "classes": signs, "probabilities": first}))
}
