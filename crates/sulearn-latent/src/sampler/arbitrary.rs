//! The move of ρ, the share of arbitrary links in each layer: Metropolis steps on its logit.

use rand::RngExt;

use super::links::Links;
use crate::linalg::best;
use crate::statistics::{Rng, normal};

/// The log-density of the logit of a layer's ρ, under its Beta `prior`.
fn log_density(links: &Links<'_>, layer: usize, prior: [f64; 2], rho: f64) -> f64 {
    let mut sum = (links.size(layer) + prior[0]) * rho.ln() + prior[1] * (1.0 - rho).ln();
    for at in links.slots_of(layer) {
        let (slot, own) = (links.slots[at].at(rho), at * links.k..(at + 1) * links.k);
        let term = |at: usize| links.holding[at] * slot.coupling(links.ends[at]);
        let holding = own.filter(|&at| links.holding[at] > 0.0);
        sum += holding.map(term).sum::<f64>();
    }
    sum
}

fn moves(links: &mut Links<'_>, mut new: impl FnMut(&Links<'_>, usize) -> f64) {
    for layer in links.open_layers() {
        links.rho[layer] = new(links, layer);
    }
    links.couple();
}

/// Starts ρ at the best of a grid.
pub(super) fn settle(links: &mut Links<'_>, prior: [f64; 2]) {
    let grid = || (1..50).map(|step| f64::from(step) / 50.0).collect();
    moves(links, |links, layer| {
        best(grid(), |&rho| log_density(links, layer, prior, rho))
    });
}

pub(super) fn redraw(links: &mut Links<'_>, prior: [f64; 2], rng: &mut Rng) {
    moves(links, |links, layer| {
        // The logit is known about as well as a count of the links that fail.
        let of_slot = |at: usize| &links.holding[at * links.k..][..links.k];
        let holding = links.slots_of(layer).flat_map(of_slot);
        let failing = (links.size(layer) - holding.sum::<f64>() / 2.0).max(0.0);
        let mut rho = links.rho[layer];
        let mut height = log_density(links, layer, prior, rho);
        // ρ can be far from where the classes now put it, so the steps are long and short in turn.
        for step in [10.0, 3.0, 3.0, 3.0].map(|step| step / (1.0 + failing).sqrt()) {
            let new = 1.0 / (1.0 + (1.0 - rho) / rho * (step * normal(rng)).exp());
            let proposed = log_density(links, layer, prior, new);
            if new > 1e-12 && rng.random::<f64>().ln() < proposed - height {
                (rho, height) = (new, proposed);
            }
        }
        rho
    });
}

#[test]
fn rho_is_twice_the_share_of_links_that_cross_two_even_classes() {
    // Of 2,000 pairs, the first 300 cross the classes.
    let graph = crate::testing::couples(4000);
    let class = |i| if i < 600 { i % 2 } else { i / 2 % 2 } as u8;
    let classes = (0..4000).map(class).collect();
    let mut links = Links::new(&graph, classes, &[0.5; 2], super::Worths::new(&graph, 0.0));
    let rng = &mut crate::testing::rng();
    settle(&mut links, [1.0; 2]);
    let mut draw = |_| {
        redraw(&mut links, [1.0; 2], rng);
        links.arbitrary_share()
    };
    assert!((crate::statistics::mean((0..500).map(&mut draw)) - 0.3).abs() < 0.005);
}
