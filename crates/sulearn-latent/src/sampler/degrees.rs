//! The move of θ: the classes' shares among the people of each degree.
//!
//! One class may name fewer partners than another, or tell more readily. So each bin has shares θ ~ Dirichlet(α·π)
//! around everyone's π, and α is infinite with half of the prior, or else one of [`POOLING`].

use statrs::function::gamma::ln_gamma;

use crate::linalg::Matrix;
use crate::model::Graph;
use crate::statistics::{Rng, add_short, dirichlet, normalise, normalised, pick, softmax};
use crate::tuning::{FEW, POOLING};

/// The people of each bin and class. A bin of few people counts as empty.
pub(crate) struct Degrees(pub Matrix);

impl Degrees {
    pub fn count(graph: &Graph, classes: &[u8], k: usize) -> Self {
        let mut counts = Matrix::zeros(Graph::BINS, k);
        (graph.people.iter().zip(classes))
            .for_each(|(person, &class)| counts[(person.bin as usize, class as usize)] += 1.0);
        for bin in 0..Graph::BINS {
            if bin == 0 || counts.row(bin).iter().sum::<f64>() < FEW as f64 {
                counts.row_mut(bin).fill(0.0);
            }
        }
        Self(counts)
    }

    /// Each bin that has people, with their classes and their number.
    pub fn bins(&self) -> impl Iterator<Item = (usize, &[f64], f64)> + Clone {
        let bins =
            (0..Graph::BINS).map(|bin| (bin, self.0.row(bin), self.0.row(bin).iter().sum::<f64>()));
        bins.filter(|(_, _, people)| *people > 0.0)
    }

    pub fn shares(&self) -> Vec<f64> {
        normalised(self.0.column_sums().into_iter().map(|people| 0.5 + people))
    }

    /// The log-posterior of each α of [`POOLING`], and last of the infinite one, up to a constant. The
    /// likelihood is Dirichlet-multinomial, over that of drawing every class from `shares`.
    pub fn pooling(&self, shares: &[f64]) -> Vec<f64> {
        let evidence = |alpha: f64| {
            let of_class = |(n, share): (&f64, &f64)| {
                ln_gamma(alpha * share + n) - ln_gamma(alpha * share) - n * share.ln()
            };
            let of_bin = |(_, counts, people): (usize, &[f64], f64)| {
                ln_gamma(alpha) - ln_gamma(alpha + people)
                    + counts.iter().zip(shares).map(of_class).sum::<f64>()
            };
            self.bins().map(of_bin).sum::<f64>() - (POOLING.len() as f64).ln()
        };
        POOLING.into_iter().map(evidence).chain([0.0]).collect()
    }

    /// Draws θ, and returns each bin's factor θ/π. The shares π are `given`, or else the mean of θ.
    pub fn redraw(&self, given: Option<&[f64]>, rng: &mut Rng) -> Matrix {
        let k = self.0.columns();
        let shares = given.map_or_else(|| self.shares(), <[f64]>::to_vec);
        let mut chances = self.pooling(&shares);
        let mut factors = Matrix::from_fn(Graph::BINS, k, |_, _| 1.0);
        softmax(&mut chances);
        if let Some(alpha) = POOLING.get(pick(&chances, rng)) {
            let mut mean = vec![0.0; k];
            for (bin, counts, people) in self.bins() {
                let theta = dirichlet((0..k).map(|c| counts[c] + alpha * shares[c]), rng);
                add_short(&mut mean, people, &theta);
                factors.row_mut(bin).copy_from_slice(&theta);
            }
            normalise(&mut mean);
            for (bin, ..) in self.bins() {
                (0..k).for_each(|c| factors[(bin, c)] /= given.unwrap_or(&mean)[c]);
            }
        }
        factors
    }
}

#[test]
fn bins_are_pooled_unless_their_classes_differ() {
    let factors = |rows: [[f64; 2]; 2]| {
        let count = |bin: usize, k: usize| rows.get(bin).map_or(0.0, |row| row[k]);
        let (counts, rng) = (
            Matrix::from_fn(Graph::BINS, 2, count),
            &mut crate::testing::rng(),
        );
        crate::statistics::mean((0..400).map(|_| Degrees(counts.clone()).redraw(None, rng)[(1, 0)]))
    };
    assert!((factors([[700.0, 300.0], [70.0, 30.0]]) - 1.0).abs() < 0.01);
    // The class is 90% of that bin and 50% of everyone.
    assert!((factors([[100.0, 900.0], [900.0, 100.0]]) - 1.8).abs() < 0.02);
}
