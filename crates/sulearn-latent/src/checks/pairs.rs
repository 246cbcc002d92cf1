//! Checks of the rows and pairs as they were given.

use rayon::prelude::*;

use super::Finding;
use crate::model::{Kind, Sets, Study};
use crate::tuning::{FALSE_ALARMS, SMALL};

pub(super) fn check(study: &Study<'_>) -> Vec<Finding> {
    let rows = study.sample.unlabeled.len();
    let copies = (0..rows)
        .filter(|&row| study.point_of[study.person_of[row]] != row)
        .count();
    // Members that are points of their own are told apart by their values alone. Two who name each other repeat nothing.
    let identity = |point: usize| {
        if point < rows {
            point
        } else {
            study.point_of[study.person_of[point]]
        }
    };
    let mut pairs: Vec<_> = study
        .pairs
        .iter()
        .map(|(pair, kind)| (pair.map(identity), *kind as u8))
        .filter(|([a, b], _)| a != b)
        .collect();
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
    let mut degrees: Vec<(u32, usize)> = study
        .graph
        .people
        .iter()
        .zip(0..)
        .map(|(person, i)| (person.degree, i))
        .filter(|own| own.0 > 0)
        .collect();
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
    let of = |is_dissimilar: bool| {
        graph
            .links
            .iter()
            .filter(move |link| (graph.kind(link) == Kind::Dissimilar) == is_dissimilar)
    };
    of(true).next()?;
    let chains = Sets::roots(graph.len(), of(false).map(|link| link.people()));
    let inside = of(true)
        .map(|link| link.people())
        .filter(|[a, b]| chains[*a] == chains[*b]);
    let rows: Vec<Option<usize>> = inside
        .map(|[a, b]| row_of(study, a).min(row_of(study, b)))
        .collect();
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
        assert_eq!(
            found(&[[0, 1], [0, 1], [2, 2]], &[]),
            [Finding::SelfPairs(1), Finding::RepeatedPairs(1)]
        );
        assert_eq!(
            found(&[[3, 4], [4, 5]], &[[5, 3]]),
            [Finding::ContradictoryChain {
                row: Some(3),
                pairs: 1
            }]
        );
        let star: Vec<[usize; 2]> = (8..40).map(|i| [7, i]).collect();
        assert_eq!(
            found(&star, &[]),
            [Finding::Hub {
                row: Some(7),
                pairs: 32,
                of: 32
            }]
        );
    }
}
