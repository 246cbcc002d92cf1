//! The sampling units: who was drawn together.

use statrs::function::factorial::ln_factorial;

use super::{Kind, Link, Person, Sets, Study};
use crate::statistics::{binomial_cdf, numbered};
use crate::tuning::{FALSE_ALARMS, FEW};

/// The stratum and unit of each point of the population. A unit is a cluster of the survey's design. Without those
/// it is a group, a person, or a whole component whose members seem to have recruited each other. Also returns the
/// number of such components.
pub(crate) fn sampling_units(study: &Study<'_>) -> (Vec<[usize; 2]>, Option<usize>) {
    let (graph, about) = (&study.graph, study.sample.about);
    let (roots, sizes) = graph.components();
    let is_closed = |i: usize| sizes[i][1] + 1 == sizes[i][0] || graph.people[i].is_in_clique;
    let closed = (0..graph.len()).filter(|&i| roots[i] == i && is_closed(i));
    let closed: Vec<usize> = closed.map(|i| sizes[i][0]).collect();
    let alone = study.point_of[graph.len()..].iter();
    let alone: f64 = alone.map(|&point| study.stands_for(point)).sum();
    // People who are paired off in turn form paths of any length. Referrals branch, and sampled couples leave nobody over.
    let branches = |person: &&Person| person.degree > 2 || person.is_in_clique;
    let has_branches = graph.people.iter().filter(branches).count() * FEW > graph.len();
    let is_recruited = about.clusters.is_empty()
        && !study.has_own_members
        && 2 * closed.iter().sum::<usize>() > graph.len()
        && (has_branches || alone == 0.0 && closed.iter().all(|&size| size == closed[0]))
        && are_too_large(&closed, alone as usize);

    let trees = graph.links.iter().map(Link::people);
    let trees = trees.filter(|&[a, _]| is_recruited && is_closed(roots[a]));
    let units = Sets::roots(study.rows.len(), trees.chain(graph.pairs(Kind::Group)));
    let strata = numbered((0..study.population()).map(|point| about.strata.get(point))).0;
    let of_point = |point: usize| {
        let own = &units[study.person_of[point]];
        [strata[point], *about.clusters.get(point).unwrap_or(own)]
    };
    let of_points = (0..study.population()).map(of_point).collect();
    (of_points, is_recruited.then_some(closed.len()))
}

/// Whether trees of these `sizes`, beside so many people `alone`, are too large to have formed among people who were
/// drawn one by one. Chance nominations grow a tree as a branching process of mean at most 1, so its size is at most
/// Borel's: P(s) = e⁻ˢ·sˢ⁻¹/s!. The trees of a snowball sample, and sampled couples, are larger.
fn are_too_large(sizes: &[usize], alone: usize) -> bool {
    let (mut sorted, count) = (sizes.to_vec(), sizes.len() + alone);
    sorted.sort_unstable();
    let borel = |s: f64| (-s + (s - 1.0) * s.ln() - ln_factorial(s as u64)).exp();
    [2, sorted[sorted.len() / 2]].into_iter().any(|size| {
        let smaller = alone + sorted.partition_point(|&own| own < size);
        binomial_cdf(smaller, count, (1..size).map(|s| borel(s as f64)).sum()) < FALSE_ALARMS
    })
}

#[test]
fn referral_trees_and_couples_are_too_large_but_chance_trees_are_not() {
    assert!(are_too_large(&[33; 30], 0) && are_too_large(&[2; 100], 0));
    // Borel's frequencies of the sizes 1 to 4 are 37, 14, 7 and 5 in a hundred, and 18 trees pass 20.
    let by_chance = [(2, 14), (3, 7), (4, 5), (6, 8), (12, 11), (40, 18)];
    let by_chance = by_chance.map(|(size, trees)| vec![size; trees]).concat();
    assert!(!are_too_large(&by_chance, 37));
}
