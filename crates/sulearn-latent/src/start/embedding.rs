//! One spectral embedding of the columns and the links.
//!
//! The columns are smoothed along the links, S = Σ (α·P)ᵗ·Z, as in personalised PageRank. P averages a person and their
//! partners, each weighed by 1/√(1 + d), since a hub says little of any one partner. What partners share then adds up and
//! the rest cancels, so the classes lie along the leading directions of S.

use std::iter::zip;

use itertools::Itertools;

use super::clustering::{Reading, Start};
use crate::Result;
use crate::linalg::{Matrix, vectorised};
use crate::model::{Graph, Tiles, likeness, orthonormal};
use crate::monitor::Stage;
use crate::statistics::{add_short, mean};
use crate::tuning::{RIDGE, SMALL, SMOOTHING};

pub(crate) struct Embedding<'a> {
    pub(super) graph: &'a Graph,
    /// Those whom something links. S has a row for each.
    pub(super) people: Vec<usize>,
    smooth: Matrix,
    /// SᵀS; and the variances and principal axes of Z.
    squares: Matrix,
    principal: (Vec<f64>, Matrix),
    /// Partners' correlation in each column of Z, in standard errors.
    alike: Vec<f64>,
}

impl<'a> Embedding<'a> {
    pub fn new(graph: &'a Graph, tiles: &Tiles, stage: &Stage) -> Result<Self> {
        let people = Vec::from_iter((0..graph.len()).filter(|&i| graph.people[i].bin > 0));
        let (mut own, dim) = (tiles.rows(&people), tiles.dim - 1);
        graph.remove_cell_means(&mut own, &people);

        let mut z = vec![0.0; graph.len() * dim];
        for (&i, row) in zip(&people, own.each_row()) {
            zip(&mut z[i * dim..], row).for_each(|(z, &x)| *z = x as f32);
        }
        let alike = likeness(graph, dim, |i, out| {
            zip(out, &z[i * dim..]).for_each(|(out, &x)| *out = x.into());
        });
        let all = smoothed(graph, &z, dim, stage)?;
        let of_person = |at: usize, j| f64::from(all[people[at] * dim + j]);
        let mut smooth = Matrix::from_fn(people.len(), dim, of_person);
        graph.remove_cell_means(&mut smooth, &people);
        Ok(Self {
            graph,
            people,
            squares: smooth.inner(&smooth),
            smooth,
            principal: own.inner(&own).symmetric_eigen(),
            alike,
        })
    }

    /// The map that a `start` applies to Z.
    fn whitening(&self, start: Start) -> Matrix {
        let ((variances, axes), dim) = (&self.principal, self.squares.rows());
        let ridge = RIDGE * mean(variances.iter().copied()) + 1e-9;
        let scale = |own: &f64| (own.max(0.0) + ridge).powf(-start.whitening);
        let scales: Vec<f64> = variances.iter().map(scale).collect();
        let part = |i: usize| match start.reading {
            Reading::Selective => (self.alike[i] - 2.0).max(1e-3),
            _ => 1.0,
        };
        Matrix::from_fn(dim, dim, |i, j| part(i) * axes[(i, j)] * scales[j])
    }

    /// Each person's place along so many leading `directions`, as a `start` reads them.
    pub(super) fn points(&self, start: Start, directions: usize) -> Matrix {
        let whitening = self.whitening(start);
        let squares = whitening.inner(&self.squares.product(&whitening));
        let first = Vec::from_iter(0..directions.min(whitening.rows()));
        let leading = squares.symmetric_eigen().1.select(&first);
        let points = self.smooth.product(&whitening.product(&leading));
        match start.reading {
            Reading::Linked => self.along_links(points),
            _ => points,
        }
    }

    /// Two classes, of which the second is the tenth of the people who lie farthest along a `contrast` of Z.
    pub fn farthest_along(&self, contrast: &[f64]) -> Vec<u8> {
        let whitening = self.whitening(Start::USUAL[0]);
        let scores = (self.smooth).times(&whitening.times(&whitening.combine(contrast)));
        let order = (0..scores.len()).sorted_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let mut classes = vec![0; self.graph.len()];
        let farthest = order.take((SMALL * scores.len() as f64) as usize);
        farthest.for_each(|at| classes[self.people[at]] = 1);
        classes
    }

    /// Turns `points` toward the leading eigenvectors of the adjacency matrix, by subspace iteration. The mean degree is
    /// added to each, or small components would lead (Qin and Rohe, 2013).
    fn along_links(&self, mut points: Matrix) -> Matrix {
        let (graph, mut place) = (self.graph, vec![0; self.graph.len()]);
        (self.people.iter().enumerate()).for_each(|(at, &i)| place[i] = at);
        let usual = 2.0 * graph.links.len() as f64 / self.people.len().max(1) as f64;
        for step in 1..=4 * SMOOTHING.0 {
            let mut next = points.clone();
            for (sums, &i) in zip(next.each_row_mut(), &self.people) {
                for link in graph.links_of(i) {
                    let theirs = points.row(place[link.b as usize]);
                    add_short(sums, graph.kind(&link).sign(), theirs);
                }
                let scale = 1.0 / (1.0 + usual + graph.links_of(i).len() as f64);
                sums.iter_mut().for_each(|sum| *sum *= scale);
            }
            graph.remove_cell_means(&mut next, &self.people);
            let is_due = step % SMOOTHING.0 == 0;
            points = if is_due { orthonormal(&next) } else { next };
        }
        points
    }
}

/// S, from the rows `z` of `dim` values each. A dissimilar partner counts with the opposite sign.
pub(super) fn smoothed(graph: &Graph, z: &[f32], dim: usize, stage: &Stage) -> Result<Vec<f32>> {
    let weight = |i| (1.0 + graph.links_of(i).len() as f32).sqrt().recip();
    let weights: Vec<f32> = (0..graph.len()).map(weight).collect();
    let (mut smooth, mut next) = (z.to_vec(), z.to_vec());
    for _ in 0..SMOOTHING.0 {
        vectorised(
            #[inline(always)]
            || {
                for (i, sums) in next.chunks_exact_mut(dim.max(1)).enumerate() {
                    let mut total = weights[i];
                    (sums.iter_mut().zip(&smooth[i * dim..])).for_each(|(sum, x)| *sum = total * x);
                    for link in graph.links_of(i) {
                        let b = link.b as usize;
                        let weight = graph.kind(&link).sign() as f32 * weights[b];
                        zip(&mut *sums, &smooth[b * dim..]).for_each(|(s, x)| *s += weight * x);
                        total += weights[b];
                    }
                    let kept = SMOOTHING.1 as f32 / total;
                    zip(sums, &z[i * dim..]).for_each(|(sum, z)| *sum = z + kept * *sum);
                }
            },
        );
        std::mem::swap(&mut smooth, &mut next);
        stage.poll()?;
    }
    Ok(smooth)
}
