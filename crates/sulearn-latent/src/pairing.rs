//! A sample's pairs, for scores that come from anywhere: a saved classifier, or somebody else's model.

use itertools::Itertools;
use rayon::prelude::*;
use sulearn_core::model::Classes;

use crate::data::{Relation, shuffle::FOLDS};
use crate::error::{check_len, check_prior};
use crate::linalg::Matrix;
use crate::model::{Study, cells};
use crate::sampler::Chain;
use crate::statistics::{gather, generator, normalise};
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
        let are_points = |pairs: Pairs<'_>| !matches!(pairs, Pairs::Rows(_)) && pairs.len() > 0;
        if (Relation::BOTH.into_iter()).any(|relation| are_points(sample.pairs(relation))) {
            return Err(Error::option(
                "a row's own pairs must name rows, and not be points of their own",
            ));
        }
        let mut study = Study::new(sample, options)?;
        let columns = options.column_ranges(sample.dim())?;
        let controls = options.controls.iter().copied().sorted().dedup();
        let controls = gather(&columns, &controls.collect_vec());
        let (cell_of, count) = cells(&study.rows[..study.graph.len()], &controls);
        study.graph.set_cells(&cell_of, count);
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
        let mut all = probabilities.iter().chain(&arbitrary_share);
        if !all.all(|p| (0.0..=1.0).contains(p)) {
            return Err(Error::option(
                "probabilities and the share of arbitrary pairs must lie from 0 to 1",
            ));
        }
        eta.chunks_mut(k).for_each(|own| _ = normalise(own));
        let (linked, others) = eta.split_at(graph.len() * k);
        let linked = Matrix::new(graph.len(), k, linked.to_vec());
        // With no regression to sample, a small graph can afford far more sweeps than a fit.
        let affordable = (4 * SWEEPS.0 / graph.len().max(1)).clamp(SWEEPS.1[0] / 2, ENOUGH);
        let sweeps = affordable.max(options.draws.div_ceil(CHAINS));
        let stage = (options.monitor).stage("following pairs", CHAINS * (WARM_UP + sweeps));
        let traces = (0..CHAINS).into_par_iter().map(|number| {
            let rng = generator(options.seed, "chain", number);
            let mut chain = Chain::given(graph, &linked, shares, arbitrary_share, rng, &stage)?;
            chain.warm_up(WARM_UP.min(sweeps).max(sweeps / 4))?;
            chain.run(sweeps).map(|()| chain.trace)
        });
        let traces = traces.collect::<Result<Vec<_>>>()?;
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
        graph.set_cells(&self.cells.0, self.cells.1);
        let (value, slopes) = start::log_likelihood(&graph, &self.cells.0, &eta, design);
        let (slopes, copies) = (classes.back(eta.values(), slopes.values()), self.copies());
        let people = &self.study.person_of;
        let of_row = |row: usize, c| slopes[people[row] * width + c] / copies[people[row]];
        let gradient = Matrix::from_fn(people.len(), width, of_row);
        Ok((value, gradient.into_values()))
    }

    /// Each row's fold, from 0 to 4. Copies, groups and small components stay in one.
    pub fn folds(&self) -> Vec<usize> {
        let graph = &self.study.graph;
        let fold = |&i: &usize| match i < graph.len() {
            true => graph.fold(i, FOLDS),
            false => i % FOLDS,
        };
        self.study.person_of.iter().map(fold).collect()
    }

    fn check_classes(&self, k: usize) -> Result<()> {
        let options = Options {
            n_classes: Some(k),
            draws: self.options.draws,
            ..Options::default()
        };
        options.validate()?;
        self.study.sample.about.check_labels(k)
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
