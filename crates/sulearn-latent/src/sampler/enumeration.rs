//! The sampler's marginals against the model's own, summed over every assignment of classes on small graphs.

use itertools::Itertools;
use proptest::prelude::*;

use crate::{Options, Pairing, Pairs, Points, Sample};

const PEOPLE: usize = 6;

#[derive(Debug, Clone)]
struct Case {
    k: usize,
    eta: Vec<f64>,
    /// For each pair of people: 0 if similar, 1 if dissimilar, and otherwise none.
    relations: Vec<usize>,
    towns: Vec<usize>,
    known: Option<usize>,
    /// Whether the last two people are a group.
    has_group: bool,
    rho: f64,
}

impl Case {
    /// The similar pairs, the dissimilar ones and the group's. The first three people are a loop with a tail, and so no clique.
    fn layers(&self) -> [Vec<[usize; 2]>; 3] {
        let mut layers: [Vec<_>; 3] = Default::default();
        for ((a, b), &drawn) in (0..PEOPLE).tuple_combinations().zip(&self.relations) {
            match [a, b] {
                [4, 5] if self.has_group => layers[2].push([a, b]),
                [0, 1 | 2] | [1, 2] | [2, 3] | [3, 4] | [4, 5] => layers[drawn.min(1)].push([a, b]),
                [0, 3] => {}
                _ => layers[drawn.min(1)].extend((drawn < 2).then_some([a, b])),
            }
        }
        layers
    }

    /// The posterior's height at these classes, with each ρ integrated out by the midpoint rule in ρ^a.
    fn height(&self, y: &[usize]) -> f64 {
        let cells = self.towns.iter().unique().count() as f64;
        let (a, b) = (0.3 + 30.0 * self.rho, 2.0 + 30.0 * (1.0 - self.rho));
        let label = |label| 0.98 * f64::from(y[0] == label) + 0.02 / self.k as f64;
        let mut height = self.known.map_or(1.0, label);
        (0..PEOPLE).for_each(|i| height *= self.eta[i * self.k + y[i]]);
        for (layer, links) in self.layers().iter().enumerate() {
            let chance = |i: usize| {
                let mut ends = links.concat();
                ends.retain(|&end| self.towns[end] == self.towns[i]);
                let own = ends.iter().filter(|&&end| y[end] == y[i]).count() as f64;
                let share =
                    (own + 20.0 / cells / self.k as f64) / (ends.len() as f64 + 20.0 / cells);
                if layer == 1 { 1.0 - share } else { share }
            };
            let holds = |[a, b]: [usize; 2]| f64::from((y[a] == y[b]) != (layer == 1));
            let ratios = |&pair: &[usize; 2]| pair.map(|i| holds(pair) / chance(i));
            let ratios = links.iter().flat_map(ratios).collect_vec();
            let at = |rho: f64| {
                let factors = ratios.iter().map(|ratio| rho + (1.0 - rho) * ratio);
                factors.product::<f64>().sqrt()
            };
            let grid = (0..60).map(|step| (f64::from(step) + 0.5) / 60.0);
            let terms = grid.map(|rho| rho.powf(a - 1.0) * (1.0 - rho).powf(b - 1.0) * at(rho));
            height *= if layer == 2 { at(0.0) } else { terms.sum() };
        }
        height
    }

    fn exact(&self) -> Vec<f64> {
        let mut sums = vec![0.0; PEOPLE * self.k];
        for y in (0..PEOPLE).map(|_| 0..self.k).multi_cartesian_product() {
            let height = self.height(&y);
            (0..PEOPLE).for_each(|i| sums[i * self.k + y[i]] += height);
        }
        let total: f64 = sums[..self.k].iter().sum();
        sums.iter().map(|sum| sum / total).collect()
    }

    fn sampled(&self) -> Vec<f64> {
        let x = Vec::from_iter((0..PEOPLE).flat_map(|i| [i as f64, self.towns[i] as f64]));
        let (layers, mut known, mut groups) = (self.layers(), [None; PEOPLE], [None; PEOPLE]);
        known[0] = self.known;
        groups[4..].fill(self.has_group.then_some(0));
        let sample = Sample::new(Points::new(&x, 2).unwrap())
            .with_similar(Pairs::Rows(&layers[0]))
            .with_dissimilar(Pairs::Rows(&layers[1]));
        let options = Options {
            controls: vec![1],
            ..Options::default()
        };
        let pairing = Pairing::new(&sample.with_known(&known).with_groups(&groups), &options);
        let (pairing, shares) = (pairing.unwrap(), vec![1.0 / self.k as f64; self.k]);
        let found = pairing.posterior(&self.eta, &shares, Some(self.rho));
        found.unwrap().probabilities
    }
}

fn cases() -> impl Strategy<Value = Case> {
    use proptest::{collection::vec, option};
    let relations = vec(prop_oneof![2 => Just(0), 1 => Just(1), 4 => Just(2)], 15);
    let (raw, towns) = (vec(0.05..1.0, 4 * PEOPLE), vec(0..2_usize, PEOPLE));
    let parts = (2..5_usize, raw, relations, towns);
    let all = (parts, option::of(0..2_usize), any::<bool>(), 0.1..0.4);
    all.prop_map(|((k, raw, relations, towns), known, has_group, rho)| {
        let eta = |own: &[f64]| crate::statistics::normalised(own[..k].to_vec());
        Case {
            k,
            eta: raw.chunks(4).flat_map(eta).collect(),
            relations,
            towns,
            known,
            has_group,
            rho,
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: proptest::test_runner::RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    /// 12,000 sweeps leave a standard error of about 0.005.
    #[test]
    fn the_marginals_are_those_of_the_model(case in cases()) {
        for (sampled, exact) in case.sampled().into_iter().zip(case.exact()) {
            prop_assert!((sampled - exact).abs() < 0.025, "{sampled} against {exact}");
        }
    }
}
