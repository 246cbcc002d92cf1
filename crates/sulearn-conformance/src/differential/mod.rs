//! Compares a port with a reference on random requests, and shrinks one on which they differ (clause 13.7).

mod graphs;
mod requests;
mod settled;

use std::cell::{Cell, RefCell};

use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use serde::Deserialize;
use serde_json::Value;
use wildmatch::WildMatch;

use crate::Arguments;
use crate::judge;
use crate::objective::Objective;
use crate::port::{Port, Reply};
use crate::report::Report;
use crate::suite::{Case, Expect};
use requests::{Family, Shared};

/// A port that breaks down is started again for each try, so shrinking must end some time.
const MOST_SHRINKS: u32 = 2000;

/// An error means that the reference broke down, so that nothing can be said of the port.
pub fn compare(
    mut port: Port,
    mut reference: Port,
    settings: &Arguments,
) -> Result<Report, String> {
    let mut report = Report::default();
    let theirs = reference.hello().map_err(blame_reference)?;
    let Some(mut shared) = report.greet(&mut port) else {
        return Ok(report);
    };
    let only = WildMatch::new(settings.only.as_deref().unwrap_or("*"));
    shared.retain(|capability| theirs.capabilities.contains(capability));
    let ports = RefCell::new((port, reference));
    for family in requests::families(&Shared(shared)) {
        if only.matches(&family.id()) {
            explore(&family, &ports, settings, &mut report)?;
        }
    }
    Ok(report)
}

fn blame_reference(problem: String) -> String {
    format!("the reference failed: {problem}")
}

/// Draws requests until one differs, which is then shrunk and reported.
fn explore(
    family: &Family,
    ports: &RefCell<(Port, Port)>,
    settings: &Arguments,
    report: &mut Report,
) -> Result<(), String> {
    let mut runner = TestRunner::new(Config {
        cases: settings.cases.div_ceil(family.cost()),
        rng_seed: RngSeed::Fixed(settings.seed),
        max_shrink_iters: MOST_SHRINKS / family.cost(),
        failure_persistence: None,
        ..Config::default()
    });
    // The last failure is the smallest, and is kept since a port that crashes may not repeat it.
    let (passed, smallest, breakdown) = (Cell::new(0), RefCell::new(None), RefCell::new(None));
    let outcome = runner.run(&family.requests, |request| {
        let (port, reference) = &mut *ports.borrow_mut();
        let case = match expectation(family, request, reference) {
            Ok(Some(case)) => case,
            Ok(None) => return Ok(()),
            Err(problem) => {
                breakdown.borrow_mut().get_or_insert(problem);
                return Ok(());
            }
        };
        let failure = match (&case.expect, port.ask(&case.request)) {
            // A random request may have several faults, and then any code will do (clause 11.1).
            (Expect::Error(_), Ok(Reply::Error { .. })) => None,
            (_, exchange) => judge::judge(&case, exchange),
        };
        let Some(mut failure) = failure else {
            passed.set(passed.get() + usize::from(smallest.borrow().is_none()));
            return Ok(());
        };
        failure.request = Some(case.request);
        smallest.replace(Some(failure));
        Err(TestCaseError::fail("the answers differ"))
    });
    if let Some(problem) = breakdown.into_inner() {
        return Err(blame_reference(problem));
    }
    report.passed += passed.get();
    match (outcome, smallest.into_inner()) {
        (_, Some(failure)) => report.fail(failure),
        (Ok(()), None) => {}
        (Err(TestError::Abort(why) | TestError::Fail(why, _)), None) => return Err(why.to_string()),
    }
    Ok(())
}

/// The request as a case that expects the reference's answer, unless right answers to it may differ.
fn expectation(
    family: &Family,
    request: Value,
    reference: &mut Port,
) -> Result<Option<Case>, String> {
    if !settled::is_settled(&request, reference)? {
        return Ok(None);
    }
    let expect = match reference.ask(&request)? {
        Reply::Error { code, .. } if code == "not-certified" => return Ok(None),
        Reply::Error { code, .. } => Expect::Error(code),
        Reply::Ok(answer) if request["op"] == "fit" => {
            let (objective, weights) = minimum(&request, &answer.into())?;
            Expect::Minimum { objective, weights }
        }
        Reply::Ok(mut answer) => {
            let fields: Vec<_> = family.fields.split(' ').collect();
            answer.retain(|name, _| fields.contains(&name.as_str()));
            if answer.len() < fields.len() {
                return Err(format!("its answer lacks one of {fields:?}"));
            }
            Expect::Ok(answer)
        }
    };
    Ok(Some(Case {
        id: family.id(),
        clauses: family.clauses.iter().map(|&c| c.into()).collect(),
        needs: Vec::new(),
        catches: String::new(),
        request,
        expect,
        tolerance: family.tolerance,
        traps: Vec::new(),
        source: Value::Null,
    }))
}

/// The objective at the weights with which the reference answered a `fit`, and those weights.
fn minimum(request: &Value, answer: &Value) -> Result<(f64, Vec<f64>), String> {
    let weights = Vec::<f64>::deserialize(&answer["weights"]).ok();
    let objective = Objective::deserialize(request).map_err(|error| error.to_string())?;
    match weights.filter(|weights| weights.len() == objective.columns() + 1) {
        Some(weights) => Ok((objective.at(&weights), weights)),
        None => Err(format!("it answered {request} with {answer}")),
    }
}
