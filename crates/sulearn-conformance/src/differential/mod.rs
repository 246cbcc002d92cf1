//! Compares a port with a reference on random requests, and shrinks one on which they differ (clause 13.7).

mod graphs;
mod requests;
mod settled;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde::Deserialize;
use serde_json::Value;
use wildmatch::WildMatch;

use crate::Arguments;
use crate::judge::{self, Failure};
use crate::objective::Objective;
use crate::port::{Port, Reply};
use crate::report::Report;
use crate::suite::{Case, Expect};
use requests::{Family, Shared};

/// A port that breaks down is started again for each try, so shrinking must end some time.
const MOST_SHRINKS: u32 = 2000;

/// An error means that the reference broke down, so that nothing can be said of the port.
pub fn compare(mut ports: [Port; 2], options: &Arguments) -> Result<Report, String> {
    let mut report = Report::default();
    let [port, reference] = &mut ports;
    let theirs = reference.hello()?;
    let Some(mut shared) = report.greet(port) else {
        return Ok(report);
    };
    shared.retain(|capability| theirs.capabilities.contains(capability));
    for family in requests::families(&Shared(shared)) {
        if WildMatch::new(&options.only).matches(&family.id()) {
            let mut ask = |request| family.ask_both(request, &mut ports);
            family.explore(&mut ask, options, &mut report)?;
        }
    }
    Ok(report)
}

enum Outcome {
    /// Right answers to the request may differ.
    Unsettled,
    Same,
    Different(Failure),
}

type Ask<'a> = &'a mut dyn FnMut(Value) -> Result<Outcome, String>;

impl Family {
    /// Draws requests until one differs, which is then shrunk and reported.
    fn explore(&self, ask: Ask, options: &Arguments, report: &mut Report) -> Result<(), String> {
        let mut runner = TestRunner::new(Config {
            rng_seed: RngSeed::Fixed(options.seed),
            ..Config::default()
        });
        for _ in 0..options.cases.div_ceil(self.cost()) {
            // Each request has a generator of its own, as in proptest's own loop.
            runner = TestRunner::new_with_rng(Config::default(), runner.new_rng());
            let mut request = (self.requests.new_tree(&mut runner)).expect("none is filtered out");
            let outcome = ask(request.current())?;
            report.passed += usize::from(matches!(outcome, Outcome::Same));
            let Outcome::Different(mut smallest) = outcome else {
                continue;
            };
            let mut tries = 0..MOST_SHRINKS / self.cost();
            let mut has_moved = request.simplify();
            while has_moved && tries.next().is_some() {
                if let Outcome::Different(failure) = ask(request.current())? {
                    smallest = failure;
                    has_moved = request.simplify();
                } else {
                    has_moved = request.complicate();
                }
            }
            report.fail(smallest);
            break;
        }
        Ok(())
    }

    /// Judges the port's answer by the reference's.
    fn ask_both(&self, mut request: Value, ports: &mut [Port; 2]) -> Result<Outcome, String> {
        let [port, reference] = ports;
        request["op"] = self.op.into();
        if !settled::is_settled(&request, reference)? {
            return Ok(Outcome::Unsettled);
        }
        let expect = match reference.ask(&request)? {
            Reply::Error { code, .. } if code == "not-certified" => return Ok(Outcome::Unsettled),
            Reply::Error { code, .. } => Expect::Error(code),
            Reply::Ok(answer) if self.op == "fit" => {
                let (objective, weights) = minimum(&request, &answer.into())?;
                Expect::Minimum { objective, weights }
            }
            Reply::Ok(mut answer) => {
                let take =
                    |name| (answer.remove_entry(name)).ok_or(format!("it left out `{name}`"));
                Expect::Ok(self.fields.split(' ').map(take).collect::<Result<_, _>>()?)
            }
        };
        let case = Case {
            id: self.id(),
            clauses: self.clauses.iter().map(|&clause| clause.into()).collect(),
            needs: Vec::new(),
            catches: String::new(),
            request,
            expect,
            tolerance: self.tolerance,
            traps: Vec::new(),
            source: Value::Null,
        };
        let failure = match (&case.expect, port.ask(&case.request)) {
            // A random request may have several faults, and then any code will do (clause 11.1).
            (Expect::Error(_), Ok(Reply::Error { .. })) => None,
            (_, exchange) => judge::judge(&case, exchange),
        };
        let request = Some(case.request);
        let failure = failure.map(|failure| Failure { request, ..failure });
        Ok(failure.map_or(Outcome::Same, Outcome::Different))
    }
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
