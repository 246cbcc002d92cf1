//! A sample's pairs, for scores that come from anywhere: a saved classifier, or somebody else's model.

use rayon::prelude::*;
use sulearn_core::model::Classes;

use crate::data::{Relation, shuffle::FOLDS};
use crate::error::{check_len, check_prior};
use crate::linalg::Matrix;
use crate::model::{Study, cells};
use crate::sampler::Chain;
use crate::statistics::{generator, normalise};
use crate::summary::Imputation;
use crate::tuning::{CHAINS, ENOUGH, SWEEPS, WARM_UP};
use crate::{Design, Error, Options, Pairs, Points, Posterior, Result, Sample, start};

/// The pairs, groups, known rows and controls of a sample, whose pairs must name its rows.
///
/// Lists of scores and probabilities run row after row. A row has one probability for each class, and one score
/// for each too, except that two classes have a single score: the log-odds of the first.
pub struct Pairing<'a> {
    study: Study<'a>,
    options: Options,
    /// Everyone's cell of the controls. Those of the linked people come first.
    cells: (Vec<usize>, usize),
}

impl<'a> Pairing<'a> {
    /// Of the `options`, it uses the columns, controls, design, draws, seed and monitor.
    pub fn new(sample: &Sample<'a>, options: &Options) -> Result<Self> {
        if Relation::BOTH
            .map(|relation| sample.pairs(relation))
            .iter()
            .any(|pairs| !matches!(pairs, Pairs::Rows(_)) && pairs.len() > 0)
        {
            return Err(Error::option(
                "a row's own pairs must name rows, and not be points of their own",
            ));
        }
        let mut study = Study::new(sample, options)?;
        let columns = options.column_ranges(sample.dim())?;
        let controls: Vec<_> = columns
            .into_iter()
            .enumerate()
            .filter(|(at, _)| options.controls.contains(at))
            .map(|(_, own)| own)
            .collect();
        study
            .graph
            .set_cells(cells(&study.rows[..study.graph.len()], &controls));
        Ok(Self {
            cells: cells(&study.rows, &controls),
            study,
            options: options.clone(),
        })
    }

    /// Combines each row's `probabilities` from its features with its pairs, by the fit's own sampler, in time that is
    /// linear in the pairs. A row in no pair keeps its probabilities.
    ///
    /// `shares` are the classes' shares that the probabilities assume, and `arbitrary_share` is what the fit found,
    /// if that is known. Many pairs overrule both. A known label counts as the class of that number.
    pub fn posterior(
        &self,
        probabilities: &[f64],
        shares: &[f64],
        arbitrary_share: Option<f64>,
    ) -> Result<Posterior> {
        let (k, graph, options) = (shares.len(), &self.study.graph, &self.options);
        self.check_classes(k)?;
        shares.iter().copied().try_for_each(check_prior)?;
        let mut eta = self.of_people("probabilities", probabilities, k)?;
        if !probabilities
            .iter()
            .chain(&arbitrary_share)
            .all(|p| (0.0..=1.0).contains(p))
        {
            return Err(Error::option(
                "probabilities and the share of arbitrary pairs must lie from 0 to 1",
            ));
        }
        eta.chunks_mut(k).for_each(|own| _ = normalise(own));
        let (linked, others) = eta.split_at(graph.len() * k);
        let linked = Matrix::new(graph.len(), k, linked.to_vec());
        // With no regression to sample, a small graph can afford far more sweeps than a fit.
        let sweeps = (4 * SWEEPS.0 / graph.len().max(1))
            .clamp(SWEEPS.1[0] / 2, ENOUGH)
            .max(options.draws.div_ceil(CHAINS));
        let stage = options
            .monitor
            .stage("following pairs", CHAINS * (WARM_UP + sweeps));
        let run = |number: usize| {
            let mut chain = Chain::given(
                graph,
                &linked,
                shares,
                arbitrary_share,
                generator(options.seed, "chain", number),
                &stage,
            )?;
            chain.warm_up(WARM_UP.min(sweeps).max(sweeps / 4))?;
            chain.run(sweeps).map(|()| chain.trace)
        };
        let traces = (0..CHAINS)
            .into_par_iter()
            .map(run)
            .collect::<Result<Vec<_>>>()?;
        let mut imputation = Imputation::of_linked(&self.study, &traces, k, options)
            .extend(options.seed, |_| Ok(others.to_vec()))?;
        (others.chunks(k).zip(graph.len()..))
            .for_each(|(own, i)| imputation.probabilities.row_mut(i).copy_from_slice(own));
        Ok(imputation.posterior(&self.study))
    }

    /// The composite log-likelihood of `scores` for each pair, over that of unrelated pairs, and its gradient in the scores.
    ///
    /// The design is nominated unless the options say otherwise, and a tenth of the pairs may be arbitrary.
    /// Equal scores are stationary, so start from those of a fit.
    pub fn log_likelihood(&self, scores: &[f64], classes: usize) -> Result<(f64, Vec<f64>)> {
        self.check_classes(classes)?;
        let classes = Classes(classes);
        let design = self.options.design.unwrap_or(Design::Nominated);
        let width = classes.width();
        let eta = classes.probabilities(&self.of_people("scores", scores, classes.width())?);
        let mut graph = self.study.graph.clone();
        let eta = Matrix::new(self.study.rows.len(), classes.0, eta);
        graph.set_cells(self.cells.clone());
        let (value, slopes) = start::log_likelihood(&graph, &self.cells.0, &eta, design);
        let (slopes, copies) = (classes.back(eta.values(), slopes.values()), self.copies());
        let of_row = |&i: &usize| {
            (0..width)
                .map(|c| slopes[i * width + c] / copies[i])
                .collect::<Vec<_>>()
        };
        Ok((
            value,
            self.study.person_of.iter().flat_map(of_row).collect(),
        ))
    }

    /// Each row's fold, from 0 to 4. Copies, groups and small components stay in one.
    pub fn folds(&self) -> Vec<usize> {
        let graph = &self.study.graph;
        self.study
            .person_of
            .iter()
            .map(|&i| {
                if i < graph.len() {
                    graph.fold(i, FOLDS)
                } else {
                    i % FOLDS
                }
            })
            .collect()
    }

    fn check_classes(&self, k: usize) -> Result<()> {
        Options {
            n_classes: Some(k),
            draws: self.options.draws,
            ..Options::default()
        }
        .validate()?;
        self.study.check_labels(k)
    }

    fn copies(&self) -> Vec<f64> {
        let mut copies = vec![0.0; self.study.rows.len()];
        self.study.person_of.iter().for_each(|&i| copies[i] += 1.0);
        copies
    }

    /// Each person's mean of `values` over the rows that are copies of them.
    fn of_people(&self, what: &'static str, values: &[f64], width: usize) -> Result<Vec<f64>> {
        check_len(what, self.study.person_of.len() * width, values.len())?;
        Points::new(values, width)?.check_finite(what)?;
        let (copies, mut means) = (self.copies(), vec![0.0; self.study.rows.len() * width]);
        for (&i, row) in self.study.person_of.iter().zip(values.chunks_exact(width)) {
            (means[i * width..].iter_mut().zip(row)).for_each(|(mean, x)| *mean += x / copies[i]);
        }
        Ok(means)
    }
}
