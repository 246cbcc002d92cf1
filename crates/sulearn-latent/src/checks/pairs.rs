//! Checks of the rows and pairs as they were given.

use rayon::prelude::*;

use super::Finding;
use crate::model::{Kind, Sets, Study};
use crate::tuning::{FALSE_ALARMS, SMALL};

pub(super) fn check(study: &Study<'_>) -> Vec<Finding> {
    let rows = study.sample.unlabeled.len();
    let original = |point: usize| study.point_of[study.person_of[point]];
    let copies = (0..rows).filter(|&row| original(row) != row).count();
    // Members that are points of their own are told apart by their values alone. Two who name each other repeat nothing.
    let identity = |point: usize| if point < rows { point } else { original(point) };
    let pairs = (study.pairs.iter()).map(|(pair, kind)| (pair.map(identity), *kind as u8));
    let mut pairs: Vec<_> = pairs.filter(|([a, b], _)| a != b).collect();
    let of_two = pairs.len();
    pairs.par_sort_unstable();
    pairs.dedup();
    let found = [
        (of_two < study.pairs.len()).then(|| Finding::SelfPairs(study.pairs.len() - of_two)),
        (pairs.len() < of_two).then(|| Finding::RepeatedPairs(of_two - pairs.len())),
        (copies as f64 > SMALL * rows as f64).then_some(Finding::Copies { copies, rows }),
        hub(study),
        contradictory_chain(study),
    ];
    found.into_iter().flatten().collect()
}

fn row_of(study: &Study<'_>, person: usize) -> Option<usize> {
    Some(study.point_of[person]).filter(|&point| point < study.sample.unlabeled.len())
}

/// The model allows for popular people, so only one who stands far apart from the other popular ones is suspect.
fn hub(study: &Study<'_>) -> Option<Finding> {
    let degrees = study.graph.people.iter().map(|person| person.degree);
    let mut degrees: Vec<(u32, usize)> = degrees.zip(0..).filter(|own| own.0 > 0).collect();
    degrees.sort_unstable_by(|a, b| b.cmp(a));
    let &(most, person) = degrees.first()?;
    let ends = degrees.iter().map(|own| own.0 as usize).sum::<usize>();
    let (people, next) = (degrees.len() as f64, degrees[(degrees.len() - 1).min(3)].0);
    // Chernoff's bound for a Poisson degree, for all of them at once.
    let (rate, k) = (ends as f64 / people, f64::from(most));
    let is_past_chance = people.ln() + k - rate - k * (k / rate).ln() < FALSE_ALARMS.ln();
    (is_past_chance && most >= 4 * next).then(|| Finding::Hub {
        row: row_of(study, person),
        pairs: most as usize,
        of: ends / 2,
    })
}

fn contradictory_chain(study: &Study<'_>) -> Option<Finding> {
    let graph = &study.graph;
    graph.pairs(Kind::Dissimilar).next()?;
    let similar = graph.pairs(Kind::Similar).chain(graph.pairs(Kind::Group));
    let chains = Sets::roots(graph.len(), similar);
    let inside = (graph.pairs(Kind::Dissimilar)).filter(|&[a, b]| chains[a] == chains[b]);
    let rows = Vec::from_iter(inside.map(|[a, b]| row_of(study, a).min(row_of(study, b))));
    Some(Finding::ContradictoryChain {
        row: *rows.iter().min()?,
        pairs: rows.len(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Pairs, Points, Sample};

    fn found(similar: &[[usize; 2]], dissimilar: &[[usize; 2]]) -> Vec<Finding> {
        let x: Vec<f64> = (0..100).map(f64::from).collect();
        let sample = Sample::new(Points::new(&x, 1).unwrap())
            .with_similar(Pairs::Rows(similar))
            .with_dissimilar(Pairs::Rows(dissimilar));
        check(&Study::new(&sample, &crate::Options::default()).unwrap())
    }

    #[test]
    fn each_fault_of_the_pairs_is_found_and_mutual_nominations_are_none() {
        assert_eq!(found(&[[0, 1], [1, 0]], &[]), []);
        let faults = [Finding::SelfPairs(1), Finding::RepeatedPairs(1)];
        assert_eq!(found(&[[0, 1], [0, 1], [2, 2]], &[]), faults);
        let (row, pairs) = (Some(3), 1);
        let chain = Finding::ContradictoryChain { row, pairs };
        assert_eq!(found(&[[3, 4], [4, 5]], &[[5, 3]]), [chain]);
        let star: Vec<[usize; 2]> = (8..40).map(|i| [7, i]).collect();
        let (row, pairs, of) = (Some(7), 32, 32);
        assert_eq!(found(&star, &[]), [Finding::Hub { row, pairs, of }]);
    }
}
