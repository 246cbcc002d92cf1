//! The moves of the regression given the classes: W by Hamiltonian Monte Carlo (Neal, 2011), its prior, and ε.
//!
//! A feature's weights are Normal(0, 1/τ), with τ ~ Gamma(ν/2, rate ν·s/2) and s ~ Exponential(1): a Student prior
//! whose scale is learned. The constant has a fixed s of its own. Rows in no pair have no say: with one, they would let a
//! column that tells who was asked capture the fit.
//!
//! The momentum persists from sweep to sweep (Horowitz, 1991). W and the classes hold each other in place, and without
//! it they would move together only by a slow random walk.

use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Mat, Par, Side};
use itertools::izip;
use rand::RngExt;

use super::Settings;
use super::membership::Membership;
use super::softmax::{Softmax, UNMARKED};
use crate::linalg::{Matrix, best, squared_norm};
use crate::model::{Graph, LANES, Tiles};
use crate::statistics::{Rng, dirichlet, gamma, normal, remove_means};
use crate::tuning::{CONSTANT, ENOUGH, FLOOR, LEAPS, MANY, PERSISTENCE, TAILS};

pub(super) struct Regression<'a> {
    pub tiles: &'a Tiles,
    unlabeled: Option<&'a Tiles>,
    pub softmax: Softmax,
    /// τ for each feature, and s.
    precisions: Vec<f64>,
    pub scale: f64,
    /// If there are any, the prior is Normal with one of these precisions.
    allowed: Vec<f64>,
    /// L⁻¹, where L·Lᵀ is the posterior's curvature, which serves as the mass matrix.
    whitening: Matrix,
    step: f64,
    momentum: Matrix,
    membership: Option<Membership<'a>>,
    /// The classes of the people who have a say.
    marks: Vec<[u8; LANES]>,
}

impl<'a> Regression<'a> {
    /// Settles on the `classes` by Newton's method. The prior's scale is drawn under the Laplace approximation.
    pub fn new(graph: &Graph, settings: Settings<'a>, classes: &[u8], rng: &mut Rng) -> Self {
        let (tiles, links) = (settings.tiles, graph.links.len().max(1) as f64);
        let softmax = Softmax::flat(settings.k, tiles.dim);
        let mut own = Self {
            tiles,
            unlabeled: settings.unlabeled,
            step: 0.7 * (softmax.weights.values().len() as f64).powf(-0.25),
            momentum: noise(&softmax.weights, rng),
            softmax,
            precisions: [vec![1.0; tiles.dim - 1], vec![1.0 / CONSTANT]].concat(),
            scale: 1.0,
            allowed: settings.penalties.iter().map(|own| own * links).collect(),
            whitening: Matrix::default(),
            membership: None,
            marks: Vec::new(),
        };
        own.mark(graph, classes);
        let mut likelihood = own.log_likelihood();
        for round in 0..8 {
            if round < 3 || round % 2 == 1 {
                own.measure();
            }
            let (height, gradient) = own.with_prior(likelihood.clone());
            let direction =
                (gradient.product_with_transpose(&own.whitening)).product(&own.whitening);
            let start = own.softmax.weights.clone();
            for halvings in 0..6 {
                own.softmax.weights = start.clone().plus(0.5_f64.powi(halvings), &direction);
                likelihood = own.log_likelihood();
                if own.with_prior(likelihood.clone()).0 > height {
                    break;
                }
            }
            if round > 1 {
                let mode = own.softmax.weights.clone();
                own.softmax.weights = noise(&mode, rng).product(&own.whitening).plus(1.0, &mode);
                own.redraw_prior(rng);
                own.softmax.weights = mode;
            }
        }
        own
    }

    /// Brings the prior and the mass matrix in line with weights that were set from outside.
    pub fn adopt(&mut self, rng: &mut Rng) {
        (0..4).for_each(|_| self.redraw_prior(rng));
        self.measure();
    }

    fn mark(&mut self, graph: &Graph, classes: &[u8]) {
        (self.marks).resize(graph.len().min(MANY).div_ceil(LANES), [UNMARKED; LANES]);
        let people = graph.people.iter().zip(classes);
        for (mark, (person, &class)) in self.marks.as_flattened_mut().iter_mut().zip(people) {
            *mark = if person.bin > 0 { class } else { UNMARKED };
        }
    }

    /// Fits the mass matrix to where the chain stands. It must stay fixed once draws are kept.
    pub fn measure(&mut self) {
        let dim = self.tiles.dim;
        let some = &self.marks[..self.marks.len().min((ENOUGH / 2).div_ceil(LANES))];
        let information = self.softmax.information(self.tiles, some);
        let expansion = self.marks.len() as f64 / some.len().max(1) as f64;
        // The diagonal is raised by more than single precision can have lost.
        let curvature = |i, j| {
            expansion * information[(i, j)] * if i == j { 1.0001 } else { 1.0 }
                + f64::from(i == j) * self.precisions[i]
        };
        let curvature = Mat::from_fn(dim, dim, curvature);
        let diagonal = |i, j| f64::from(i == j) / curvature[(i, i)].sqrt();
        let mut inverse = Mat::from_fn(dim, dim, diagonal);
        if let Ok(factor) = curvature.llt(Side::Lower) {
            invert_lower_triangular(inverse.as_mut(), factor.L(), Par::Seq);
        }
        self.whitening = Matrix::from_fn(dim, dim, |i, j| inverse[(i, j)]);
    }

    fn log_likelihood(&self) -> (f64, Matrix) {
        let (value, gradient) = self.softmax.log_likelihood(self.tiles, &self.marks);
        let Some(membership) = &self.membership else {
            return (value, gradient);
        };
        let (more, slopes) = membership.log_likelihood(&self.softmax, &self.marks);
        (value + more, gradient.plus(1.0, &slopes))
    }

    /// Draws the design, in which the unlabeled points may have a say.
    pub fn redraw_design(&mut self, rho: f64, rng: &mut Rng) {
        let draw = |tiles| Membership::draw(tiles, &self.softmax, &self.marks, rho, rng);
        self.membership = self.unlabeled.map(|own| [self.tiles, own]).and_then(draw);
    }

    /// Adds the prior to a log-likelihood and its gradient.
    fn with_prior(&self, (mut value, mut gradient): (f64, Matrix)) -> (f64, Matrix) {
        for (slopes, weights) in gradient.each_row_mut().zip(self.softmax.weights.each_row()) {
            for (slope, w, precision) in izip!(slopes, weights, &self.precisions) {
                value -= precision * w * w / 2.0;
                *slope -= precision * w;
            }
        }
        (value, gradient)
    }

    /// Moves W and the momentum along a trajectory, and returns the fall in their energy.
    fn leapfrog(&mut self, step: f64) -> f64 {
        let (mut height, mut gradient) = self.with_prior(self.log_likelihood());
        let before = height - squared_norm(self.momentum.values()) / 2.0;
        for leap in 0..=LEAPS {
            let kick = if leap % LEAPS == 0 { step / 2.0 } else { step };
            (self.momentum).add(kick, &gradient.product_with_transpose(&self.whitening));
            if leap < LEAPS {
                (self.softmax.weights).add(step, &self.momentum.product(&self.whitening));
                (height, gradient) = self.with_prior(self.log_likelihood());
            }
        }
        height - squared_norm(self.momentum.values()) / 2.0 - before
    }

    /// One move of W, of its prior and of ε. `eta` is brought up to date. While `adapting`, so is the step's length.
    pub fn redraw(
        &mut self,
        graph: &Graph,
        classes: &[u8],
        eta: &mut [f64],
        adapting: bool,
        rng: &mut Rng,
    ) {
        self.mark(graph, classes);
        let (old, fresh) = (&self.momentum, noise(&self.momentum, rng));
        let renewed = (1.0 - PERSISTENCE * PERSISTENCE).sqrt();
        self.momentum = old.map(|own| PERSISTENCE * own).plus(renewed, &fresh);
        let if_rejected = (self.softmax.weights.clone(), self.momentum.map(|own| -own));
        let fall = self.leapfrog(self.step * rng.random_range(0.6..1.4));
        let chance = f64::from(fall.is_finite()) * fall.min(0.0).exp();
        if rng.random::<f64>() >= chance {
            (self.softmax.weights, self.momentum) = if_rejected;
        }
        if adapting {
            // A rejection turns the momentum round, so they must be rare. Three steps of 0.7 already cross a standard normal.
            self.step = (self.step * (0.4 * (chance - 0.85)).exp()).min(0.7);
        }
        self.redraw_prior(rng);
        self.softmax.probabilities(self.tiles, eta);
        self.redraw_floor(graph, classes, eta, rng);
    }

    fn redraw_prior(&mut self, rng: &mut Rng) {
        let (weights, features) = (&self.softmax.weights, self.tiles.dim - 1);
        let free = (weights.rows().max(2) - 1) as f64;
        let squares = |j: usize| weights.each_row().map(|own| own[j].powi(2)).sum::<f64>();
        if self.allowed.is_empty() {
            for (j, precision) in self.precisions.iter_mut().enumerate() {
                let scale = if j < features { self.scale } else { CONSTANT };
                *precision = 2.0 * gamma((TAILS + free) / 2.0, rng) / (TAILS * scale + squares(j));
            }
            let rate = 1.0 + TAILS / 2.0 * self.precisions[..features].iter().sum::<f64>();
            self.scale = gamma(1.0 + TAILS / 2.0 * features as f64, rng) / rate;
        } else {
            let total: f64 = (0..features).map(squares).sum();
            let height =
                |&precision: &f64| free * features as f64 * precision.ln() - precision * total;
            let precision = best(self.allowed.clone(), height);
            self.precisions[..features].fill(precision);
            self.scale = 1.0 / precision;
        }
    }

    /// Each person's class came from the floor or from the softmax. Given which, ε is Dirichlet.
    fn redraw_floor(&mut self, graph: &Graph, classes: &[u8], eta: &mut [f64], rng: &mut Rng) {
        let (old, k) = (&self.softmax.floor, self.softmax.floor.len());
        let mut sources = [vec![FLOOR[0]; k], vec![FLOOR[1]]].concat();
        for (person, &class, eta) in izip!(&graph.people, classes, eta.chunks_exact(k)).take(MANY) {
            if person.bin > 0 {
                let is_of_floor = rng.random::<f64>() * eta[class as usize] < old[class as usize];
                sources[if is_of_floor { class as usize } else { k }] += 1.0;
            }
        }
        let mut new = dirichlet(sources.into_iter(), rng);
        let ratio = new.pop().unwrap_or(1.0) / self.softmax.logistic_part();
        for eta in eta.chunks_exact_mut(k) {
            for (eta, old, new) in izip!(eta, old, &new) {
                *eta = new + ratio * (*eta - old).max(0.0);
            }
        }
        self.softmax.floor = new;
    }
}

/// Standard normal, on the weights that are shaped `like` these and sum to 0 over the classes.
fn noise(like: &Matrix, rng: &mut Rng) -> Matrix {
    let mut noise = like.map(|_| normal(rng));
    if like.rows() > 1 {
        remove_means(&mut noise, |_| 0, 1);
    }
    noise
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::{mean, variance};

    #[test]
    fn the_draws_of_a_weight_match_its_posterior_by_quadrature() {
        // Sixty people at z = ±1, of whom 24 of 30 and 9 of 30 are of the first class. τ is 1, and ε is held.
        let z: Vec<f64> = (0..60).map(|i| if i < 30 { 1.0 } else { -1.0 }).collect();
        let class = |i| u8::from(!(i < 24 || (30..39).contains(&i)));
        let classes: Vec<u8> = (0..60).map(class).collect();
        let steps = (-150..150).map(|step| f64::from(step) / 50.0);
        let [mut mass, mut first, mut second] = [0.0; 3];
        for (w, b) in itertools::iproduct!(steps.clone(), steps) {
            let eta = |score: f64| 0.005 + 0.99 / (1.0 + (-score).exp());
            let mut height = (-w * w / 2.0 - b * b / 8.0).exp();
            for (score, people) in [(b + w, 24), (-b - w, 6), (b - w, 9), (w - b, 21)] {
                height *= eta(score).powi(people);
            }
            [mass, first, second] = [mass + height, first + w * height, second + w * w * height];
        }

        let graph = Graph::new(&[Some(0); 60], Vec::new(), Vec::new());
        let (tiles, stage) = (Tiles::new(&z, 60), crate::Monitor::default().stage("", 0));
        let (settings, rng) = (
            Settings::new(&tiles, 2, &[1.0], &stage),
            &mut crate::testing::rng(),
        );
        let mut regression = Regression::new(&graph, settings, &classes, rng);
        let mut draw = |sweep: usize| {
            regression.softmax.floor = vec![0.005; 2];
            regression.redraw(&graph, &classes, &mut [0.0; 120], sweep < 50, rng);
            regression.softmax.weights[(0, 0)]
        };
        let draws: Vec<f64> = (0..5000).map(&mut draw).skip(50).collect();
        // The posterior's standard deviation is 0.3, so these are five standard errors or more.
        assert!((mean(draws.iter().copied()) - first / mass).abs() < 0.03);
        let exact = second / mass - (first / mass).powi(2);
        assert!((variance(draws) / exact - 1.0).abs() < 0.15);
    }
}
