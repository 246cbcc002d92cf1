//! Partners who repeat each other count for less.
//!
//! Let r be the correlation, between two of a person's partners, of sharing that person's class. It is 0 under the
//! model, and mostly 0.05 to 0.3 on real ties. As in Kish's (1965) design effect, d such links are worth
//! d/(1 + (d − 1)·r). Without this the links overrule the columns, and the classes drift to communities.

use crate::linalg::sum;
use crate::model::{Graph, Kind, Link, Person};
use crate::statistics::{self_normalised, threshold};
use crate::tuning::{FALSE_ALARMS, FEW, UNDERSTATED};

/// r, or 0 unless it is clearly above that.
pub(crate) fn dependence(graph: &Graph, classes: &[u8], k: usize) -> f64 {
    // For each person, then for each slot and class: the similar links, and those that hold.
    let (mut people, mut usual) = (Vec::new(), vec![[0.0; 2]; graph.cells * k]);
    for (i, person) in graph.people.iter().enumerate() {
        let mut own = [0.0; 2];
        for partner in graph.partners(i, Kind::Similar) {
            own = [
                own[0] + 1.0,
                own[1] + f64::from(classes[partner] == classes[i]),
            ];
        }
        let at = person.cell as usize * k + classes[i] as usize;
        usual[at] = [usual[at][0] + own[0], usual[at][1] + own[1]];
        people.extend((own[0] > 1.0).then_some((at, own)));
    }
    let terms = people.iter().map(|&(at, [all, same])| {
        let p = usual[at][1] / usual[at][0];
        let products = (same - all * p).powi(2) - same * (1.0 - p).powi(2) - (all - same) * p * p;
        (products / (all - 1.0), all * p * (1.0 - p))
    });
    let (covariances, variances): (Vec<f64>, Vec<f64>) = terms.unzip();
    let r = sum(&covariances) / sum(&variances);
    let is_clear = people.len() >= FEW && self_normalised(covariances) > threshold(FALSE_ALARMS, 1);
    if is_clear { r.min(1.0) } else { 0.0 }
}

pub(crate) struct Worths {
    /// Each person's 1/√(1 + (d − 1)·r), or nothing if all are 1.
    each: Vec<f32>,
    pub dependence: f64,
}

impl Worths {
    /// In a clique r is ½, so that s people are worth s − 1 links, as a chain is.
    pub fn new(graph: &Graph, dependence: f64) -> Self {
        let usual = (UNDERSTATED * dependence).min(1.0);
        let worth = |person: &Person| {
            let r = if person.is_in_clique { 0.5 } else { usual };
            let others = f64::from(person.degree.saturating_sub(1));
            (1.0 + others * r).sqrt().recip() as f32
        };
        let differ = usual > 0.0 || graph.people.iter().any(|person| person.is_in_clique);
        let people = graph.people.iter().take_while(|_| differ);
        let each = people.map(worth).collect();
        Self { each, dependence }
    }

    /// A link's weight ω: the product of its people's worths.
    #[inline(always)]
    pub fn of(&self, link: &Link) -> f64 {
        match &self.each[..] {
            [] => 1.0,
            worths => f64::from(worths[link.a as usize] * worths[link.b as usize]),
        }
    }
}

#[test]
fn partners_who_all_agree_or_all_disagree_are_fully_dependent() {
    // Stars of five, whose centres are of class 0. Their leaves are of one class, or drawn one by one.
    let leaves = (0..1000).filter(|i| i % 5 > 0);
    let stars = crate::testing::similar(1000, leaves.map(|i| [i - i % 5, i]));
    let of = |leaf: &dyn Fn(usize) -> u64| {
        let class = |i: usize| u8::from(!i.is_multiple_of(5) && leaf(i) % 2 == 1);
        dependence(&stars, &Vec::from_iter((0..1000).map(class)), 2)
    };
    assert!(of(&|i| i as u64 / 5) > 0.9);
    assert_eq!(of(&|i| crate::data::shuffle::mix(i as u64)), 0.0);
}
