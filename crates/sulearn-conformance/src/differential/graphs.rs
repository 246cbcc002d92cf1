//! Random requests for section 10.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::requests::Shared;

/// A small graph whose rows have given probabilities, for the operations of section 10.
fn graphs(shared: &Shared) -> impl Strategy<Value = Value> + use<> {
    const ROWS: usize = 6;
    let pairs = |most| vec([0..ROWS, 0..ROWS], 0..=most);
    let apart = pairs(if shared.has("dissimilar") { 3 } else { 0 });
    // A row's odds of each class, its town, its label, and whether it is in the group.
    let label = proptest::option::weighted(0.3, 0..2);
    let row = ([1..=6, 1..=6, 1..=6], 0..2_usize, label, any::<bool>());
    let options = ["classes", "controls", "known", "groups"].map(|name| shared.perhaps(name));
    (vec(row, 2..=ROWS), pairs(5), apart, options).prop_map(|(rows, s, d, options)| {
        let [three, controls, known, groups] = options;
        let n = rows.len();
        let named = |pairs: &[[usize; 2]]| pairs.iter().map(|pair| pair.map(|i| i % n)).collect();
        let (s, d): (Vec<_>, Vec<_>) = (named(&[&[[0, 1]], &s[..]].concat()), named(&d));
        let mut request = json!({"similar_rows": s});
        let (mut points, mut eta, mut labels, mut members) = (vec![], vec![], vec![], vec![]);
        for (i, (odds, town, label, is_member)) in rows.into_iter().enumerate() {
            // Which member a group's links meet at is open, so the group lies in one town.
            // Row 0 stays out of it, so that the first pair is always a link.
            let is_member = groups && is_member && i > 0;
            let odds = &odds[..if three { 3 } else { 2 }];
            let total = f64::from(odds.iter().sum::<i32>());
            points.push([i, if is_member { 0 } else { town }]);
            eta.push(Vec::from_iter(odds.iter().map(|&x| f64::from(x) / total)));
            labels.push(label);
            members.push(is_member.then_some(0));
        }
        (request["unlabeled"], request["probabilities"]) = (json!(points), json!(eta));
        let optional = [
            ("dissimilar_rows", !d.is_empty(), json!(d)),
            ("controls", controls, json!([1])),
            ("known", known, json!(labels)),
            ("groups", groups, json!(members)),
        ];
        for (name, _, value) in optional.into_iter().filter(|(_, is_used, _)| *is_used) {
            request[name] = value;
        }
        request
    })
}

pub fn composites(shared: &Shared) -> impl Strategy<Value = Value> + use<> {
    (graphs(shared), select(&["nominated", "random"][..])).prop_map(|(mut request, design)| {
        request["design"] = json!(design);
        // Beyond two members, the value depends on which member a group's links meet at.
        if let Some(Value::Array(groups)) = request.get_mut("groups") {
            let members = groups.iter_mut().filter(|group| !group.is_null());
            members.skip(2).for_each(|group| *group = Value::Null);
        }
        request
    })
}

pub fn posteriors(shared: &Shared) -> impl Strategy<Value = Value> + use<> {
    // Random links and labels often contradict each other. If ρ may be near 0, the posterior then has several
    // peaks, between which right samplers cross too seldom to agree. A given ρ° keeps it away from 0.
    let found = select(&[0.1, 0.5][..]);
    (graphs(shared), select(&[0.5, 0.8, 0.2][..]), found).prop_map(|(mut request, first, found)| {
        let classes = request["probabilities"][0].as_array();
        let others = classes.map_or(1, |eta| eta.len() - 1);
        let shares = [vec![first], vec![(1.0 - first) / others as f64; others]];
        request["shares"] = json!(shares.concat());
        request["arbitrary"] = json!(found);
        request
    })
}
