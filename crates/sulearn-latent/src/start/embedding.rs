//! One spectral embedding of the columns and the links.
//!
//! The columns are smoothed along the links, S = Σ (α·P)ᵗ·Z, as in personalised PageRank. P averages a person and their
//! partners, each weighed by 1/√(1 + d), since a hub says little of any one partner. What partners share then adds up and
//! the rest cancels, so the classes lie along the leading directions of S.

use super::Start;
use crate::Result;
use crate::linalg::{Matrix, vectorised};
use crate::model::{Graph, Tiles, likeness, orthonormal};
use crate::monitor::Stage;
use crate::statistics::{mean, remove_means};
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
        let people: Vec<usize> = (0..graph.len())
            .filter(|&i| graph.people[i].bin > 0)
            .collect();
        let cell = |at: usize| graph.people[people[at]].cell as usize;
        let (mut own, dim) = (tiles.rows(&people), tiles.dim - 1);
        remove_means(&mut own, cell, graph.cells);

        let mut z = vec![0.0; graph.len() * dim];
        for (at, &i) in people.iter().enumerate() {
            (z[i * dim..].iter_mut().zip(own.row(at))).for_each(|(z, &x)| *z = x as f32);
        }
        let alike = likeness(graph, dim, |i, out| {
            (out.iter_mut().zip(&z[i * dim..])).for_each(|(out, &x)| *out = f64::from(x));
        });
        let smooth = smoothed(graph, &z, dim, stage)?;
        let mut smooth = Matrix::from_fn(people.len(), dim, |at, j| {
            f64::from(smooth[people[at] * dim + j])
        });
        remove_means(&mut smooth, cell, graph.cells);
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
        let scales: Vec<f64> = variances
            .iter()
            .map(|own| (own.max(0.0) + ridge).powf(-start.whitening))
            .collect();
        let part = |i: usize| {
            if start.is_selective {
                (self.alike[i] - 2.0).max(1e-3)
            } else {
                1.0
            }
        };
        Matrix::from_fn(dim, dim, |i, j| part(i) * axes[(i, j)] * scales[j])
    }

    /// Each person's place along so many leading `directions`, as a `start` reads them.
    pub(super) fn points(&self, start: Start, directions: usize) -> Matrix {
        let whitening = self.whitening(start);
        let dim = whitening.rows();
        let (_, turn) = whitening
            .inner(&self.squares.product(&whitening))
            .symmetric_eigen();
        let leading = Matrix::from_fn(dim, dim.min(directions), |i, j| turn[(i, j)]);
        let points = self.smooth.product(&whitening.product(&leading));
        if start.follows_links {
            self.along_links(points)
        } else {
            points
        }
    }

    /// Two classes, of which the second is the tenth of the people who lie farthest along a `contrast` of Z.
    pub fn farthest_along(&self, contrast: &[f64]) -> Vec<u8> {
        let whitening = self.whitening(Start::USUAL[0]);
        let scores = self
            .smooth
            .times(&whitening.times(&whitening.combine(contrast)));
        let mut order: Vec<usize> = (0..scores.len()).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let mut classes = vec![0; self.graph.len()];
        order[..(SMALL * order.len() as f64) as usize]
            .iter()
            .for_each(|&at| classes[self.people[at]] = 1);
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
            for (at, &i) in self.people.iter().enumerate() {
                let sums = next.row_mut(at);
                for link in graph.links_of(i) {
                    let sign = graph.kind(&link).sign();
                    let theirs = points.row(place[link.b as usize]);
                    (sums.iter_mut().zip(theirs)).for_each(|(sum, x)| *sum += sign * x);
                }
                let scale = 1.0 / (1.0 + usual + graph.links_of(i).len() as f64);
                sums.iter_mut().for_each(|sum| *sum *= scale);
            }
            remove_means(
                &mut next,
                |at| graph.people[self.people[at]].cell as usize,
                graph.cells,
            );
            points = if step % SMOOTHING.0 == 0 {
                orthonormal(&next)
            } else {
                next
            };
        }
        points
    }
}

/// S, from the rows `z` of `dim` values each. A dissimilar partner counts with the opposite sign.
pub(super) fn smoothed(graph: &Graph, z: &[f32], dim: usize, stage: &Stage) -> Result<Vec<f32>> {
    let weights: Vec<f32> = (0..graph.len())
        .map(|i| (1.0 + graph.links_of(i).len() as f32).sqrt().recip())
        .collect();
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
                        (sums.iter_mut().zip(&smooth[b * dim..]))
                            .for_each(|(sum, x)| *sum += weight * x);
                        total += weights[b];
                    }
                    let kept = SMOOTHING.1 as f32 / total;
                    (sums.iter_mut().zip(&z[i * dim..]))
                        .for_each(|(sum, z)| *sum = z + kept * *sum);
                }
            },
        );
        std::mem::swap(&mut smooth, &mut next);
        stage.poll()?;
    }
    Ok(smooth)
}
