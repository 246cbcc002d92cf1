//! Each person's class given their features and their own pairs, by belief propagation (clause 10.12).
//!
//! The posterior is ∝ Πᵢ ηᵢ(yᵢ) · Π ψ(y, y′)^ω over the links, where ψ = ρ + (1 − ρ)·c_y if the classes fit the
//! link and ρ otherwise, and c is as in the nominated design. A group is one node. The shares behind c, and ρ,
//! follow the beliefs. It is exact on a forest, and each round costs time in proportion to the links.

use std::collections::HashMap;

use super::terms::{Strangers, coefficients};
use crate::Result;
use crate::data::Relation;
use crate::graph::Graph;
use crate::linalg::Matrix;
use crate::monitor::Stage;
use crate::tuning::likelihood::propagation::{
    DAMPING, LEAST_RHO, MAX_ROUNDS, PRIOR_LINKS, PRIOR_MEMBERS, SETTLED,
};
use crate::tuning::likelihood::terms::WRONG_LABELS;

/// What is believed of the pairs before they are seen.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Expectation<'a> {
    pub shares: &'a [f64],
    pub rho: f64,
}

/// Returns each person's posterior, and ρ. A known label counts as the class of that number.
pub(crate) fn propagate(
    graph: &Graph<'_>,
    eta: &Matrix,
    expected: Expectation<'_>,
    stage: &Stage,
) -> Result<(Matrix, f64)> {
    let (k, mut first) = (eta.columns(), HashMap::new());
    let people = graph.people.iter().enumerate();
    let node: Vec<usize> = people
        .map(|(i, person)| person.group.map_or(i, |g| *first.entry(g).or_insert(i)))
        .collect();
    let links: Vec<_> = graph
        .links
        .iter()
        .filter(|link| node[link.a] != node[link.b])
        .collect();
    let mut field = Matrix::zeros(graph.len(), k);
    for (i, person) in graph.people.iter().enumerate() {
        for (class, field) in field.row_mut(node[i]).iter_mut().enumerate() {
            let told = |label| {
                if label == class {
                    1.0
                } else {
                    WRONG_LABELS / k as f64
                }
            };
            // Each η holds the prior, and a group has it once.
            let repeated = if node[i] == i {
                1.0
            } else {
                expected.shares[class]
            };
            *field +=
                (eta[(i, class)].max(1e-300) * person.known.map_or(1.0, told) / repeated).ln();
        }
    }

    let (degrees, mut rho, mut totals) = (
        graph.degrees(),
        expected.rho.clamp(LEAST_RHO, 1.0 - LEAST_RHO),
        field.clone(),
    );
    let (mut messages, mut ratios) = (vec![0.0; links.len() * 2 * k], vec![0.0; links.len()]);
    let mut beliefs = Matrix::from_fn(graph.len(), k, |i, class| eta[(i, class)]);
    let (mut cavities, mut by_atom) = (vec![0.0; 2 * k], Vec::new());
    for round in 0..MAX_ROUNDS {
        stage.poll()?;
        let members = members_by_atom(graph, &degrees, &beliefs, expected);
        by_atom = if round == 0 {
            members
        } else {
            by_atom
                .iter()
                .zip(members)
                .map(|(old, new)| (old + new) / 2.0)
                .collect()
        };
        let all_c = coefficients(graph, &Strangers::new(&graph.cells, k, &by_atom));
        let (mut next, mut moved) = (field.clone(), 0.0_f64);
        for ((link, both), ratio) in links
            .iter()
            .zip(messages.chunks_exact_mut(2 * k))
            .zip(&mut ratios)
        {
            let (ends, c) = (
                [node[link.a], node[link.b]],
                &all_c[link.kind as usize * k..][..k],
            );
            for ((cavity, message), end) in cavities
                .chunks_exact_mut(k)
                .zip(both.chunks_exact(k))
                .zip(ends)
            {
                (0..k).for_each(|class| cavity[class] = totals[(end, class)] - message[class]);
                softmax(cavity);
            }
            let (own, other) = cavities.split_at(k);
            let any: f64 = own.iter().zip(c).map(|(own, c)| own * c).sum();
            *ratio = 0.0;
            for class in 0..k {
                let fitting = match link.relation {
                    Relation::Similar => [c[class] * other[class], c[class] * own[class]],
                    Relation::Dissimilar => [
                        c[class] * (1.0 - other[class]),
                        (any - c[class] * own[class]).max(0.0),
                    ],
                };
                *ratio += own[class] * fitting[0];
                for (side, fitting) in fitting.into_iter().enumerate() {
                    let message = &mut both[side * k + class];
                    let change = link.weight * (rho + (1.0 - rho) * fitting).ln() - *message;
                    (*message, moved) =
                        (*message + (1.0 - DAMPING) * change, moved.max(change.abs()));
                    next[(ends[side], class)] += *message;
                }
            }
        }
        totals = next;
        for (i, &node) in node.iter().enumerate() {
            beliefs.row_mut(i).copy_from_slice(totals.row(node));
            softmax(beliefs.row_mut(i));
        }
        // One step of expectation-maximisation at a time would lag far behind the beliefs.
        for _ in 0..4 {
            let start = (PRIOR_LINKS * expected.rho, PRIOR_LINKS);
            let (arbitrary, total) =
                links
                    .iter()
                    .zip(&ratios)
                    .fold(start, |(arbitrary, total), (link, r)| {
                        (
                            arbitrary + link.weight * rho / (rho + (1.0 - rho) * r),
                            total + link.weight,
                        )
                    });
            rho = (arbitrary / total).clamp(LEAST_RHO, 1.0 - LEAST_RHO);
        }
        if moved < SETTLED {
            break;
        }
    }
    Ok((beliefs, rho))
}

/// Each atom's mass of each class among the ends of links, with a few more at the expected shares.
fn members_by_atom(
    graph: &Graph<'_>,
    degrees: &[f64],
    beliefs: &Matrix,
    expected: Expectation<'_>,
) -> Vec<f64> {
    let (k, atoms) = (beliefs.columns(), graph.cells.atoms);
    let prior = expected
        .shares
        .iter()
        .map(|share| share * PRIOR_MEMBERS / atoms as f64);
    let mut masses = prior.collect::<Vec<f64>>().repeat(atoms);
    for (i, person) in graph.people.iter().enumerate() {
        (masses[person.atom * k..].iter_mut().zip(beliefs.row(i)))
            .for_each(|(mass, p)| *mass += degrees[i] * p);
    }
    masses
}

fn softmax(logits: &mut [f64]) {
    let top = logits.iter().copied().fold(f64::MIN, f64::max);
    logits
        .iter_mut()
        .for_each(|logit| *logit = (*logit - top).exp());
    let total: f64 = logits.iter().sum();
    logits.iter_mut().for_each(|p| *p /= total);
}
