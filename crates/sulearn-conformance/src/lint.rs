//! Tests of the suite itself, so that no port can declare a capability and escape its cases.

use std::collections::BTreeSet;

use crate::suite::{self, Case, Expect};

/// The capabilities that only extend another, with the one that each extends.
const EXTENDS: &[(&str, &str)] = &[
    ("logistic/small-lambda", "logistic"),
    ("double-hinge/small-lambda", "double-hinge"),
    ("tf-idf", "scale"),
    ("gap/rounding", "gap"),
    ("gaussian", "score"),
    ("score/version-2", "score"),
    ("score/version-3", "score"),
    ("classes", "estimate"),
    ("groups", "estimate"),
    ("controls", "estimate"),
    ("known", "estimate"),
    ("clusters", "estimate"),
    ("subgroups", "estimate"),
];
/// The one capability that is mostly refusals.
const REFUSES: &str = "edge-cases";
const VERDICTS: [&str; 3] = ["reliable", "doubtful", "no-signal"];

/// The cases that need this capability, and no other but the one that it extends.
fn own<'a>(cases: &'a [Case], capability: &'a str) -> impl Iterator<Item = &'a Case> {
    let implied = move |need: &String| need == capability || EXTENDS.contains(&(capability, need));
    cases.iter().filter(move |case| {
        case.needs.iter().any(|need| need == capability) && case.needs.iter().all(implied)
    })
}

/// What is wrong with the suite.
fn faults(cases: &[Case]) -> Vec<String> {
    let mut faults = Vec::new();
    let capabilities: BTreeSet<&String> = cases.iter().flat_map(|case| &case.needs).collect();
    for capability in capabilities {
        let tests = |case: &Case| capability == REFUSES || !matches!(case.expect, Expect::Error(_));
        if !own(cases, capability).any(tests) {
            faults.push(format!("no case tests `{capability}` by itself"));
        }
    }
    for verdict in VERDICTS {
        let expects = |case: &Case| match &case.expect {
            Expect::Ok(fields) => fields
                .get("verdict")
                .is_some_and(|wanted| wanted == verdict),
            _ => false,
        };
        if !own(cases, "estimate").any(expects) {
            faults.push(format!("no case of `estimate` alone expects `{verdict}`"));
        }
    }
    faults
}

#[test]
fn the_suite_has_no_fault() {
    assert_eq!(faults(&suite::cases()), [""; 0]);
}

#[test]
fn a_capability_that_hides_behind_another_is_a_fault() {
    let mut cases = suite::cases();
    for case in &mut cases {
        if case.needs == ["prior"] && !matches!(case.expect, Expect::Error(_)) {
            case.needs.push("gap".into());
        }
    }
    assert_eq!(faults(&cases), ["no case tests `prior` by itself"]);
}

#[test]
fn a_verdict_that_hides_behind_a_capability_is_a_fault() {
    let mut cases = suite::cases();
    for case in &mut cases {
        if case.source["expect"]["ok"]["verdict"] == "doubtful" {
            case.needs.push("clusters".into());
        }
    }
    let fault = "no case of `estimate` alone expects `doubtful`";
    assert_eq!(faults(&cases), [fault]);
}
