//! From supervision to a certified classifier: scale the columns, map them, choose λ, and solve (clause 5.1).

use std::time::Instant;

use super::objective::Objective;
use super::selection::{Folds, Trial, choose, is_better};
use super::{Supervision, Unbiased, UnbiasedFit};
use crate::data::shuffle::FOLDS;
use crate::error::{check_lambda, check_overflow};
use crate::linalg::{Compact, Gathered, Row, Scaling};
use crate::loss::ConvexLoss;
use crate::model::{Builtin, Model, checked_dim, map_rows, middle};
use crate::monitor::Stage;
use crate::parallel::in_pool;
use crate::solver::{Solver, solve};
use crate::tuning::size::{MAX_SQUARE, WIDE};
use crate::tuning::solver::ROWS_PER_POLL;
use crate::{Classifier, Error, ModelName, Result, Scale};

impl<L: ConvexLoss, S: Solver<L>, M: Sync> Unbiased<L, S, M> {
    /// Fits `model` to any supervision.
    pub fn train<N: Model + Clone + Send>(
        &self,
        data: &Supervision<'_>,
        model: N,
    ) -> Result<UnbiasedFit<N>> {
        in_pool(|| match model.is_identity() {
            true => self.train_linear(data, model),
            false => self.train_mapped(data, |_| Ok(vec![model])),
        })
    }

    /// The same for a built-in model, whose own settings are chosen on the folds that choose λ.
    pub fn train_builtin(
        &self,
        data: &Supervision<'_>,
        name: ModelName,
    ) -> Result<UnbiasedFit<Builtin>> {
        if name == ModelName::Linear {
            return self.train(data, Builtin::Linear);
        }
        let rows = data.reference_rows();
        let candidates = |scaling: &_| Builtin::candidates(name, &rows, scaling, self.seed);
        in_pool(|| self.train_mapped(data, candidates))
    }

    /// The rows stay where they are, unless they use few of their columns. One pass serves the folds and the final fit.
    fn train_linear<N: Model>(&self, data: &Supervision<'_>, model: N) -> Result<UnbiasedFit<N>> {
        let folds = self.folds(data, 1)?;
        let folds = folds.as_ref();
        let stage = self.monitor.stage("summing", 1);
        stage.poll()?;
        let started = Instant::now();
        let fit = |objective: Objective<'_>| {
            let summed = started.elapsed();
            let trials = self.trials(&objective, &self.cross_validation(1))?;
            let scaling = objective.scaling.clone();
            self.finish(&objective, trials, scaling, model, Instant::now() - summed)
        };
        let scale = self.scale.resolve(&data.reference_rows(), data.dim);
        if data.is_dense() && scale != Scale::TfIdf {
            return fit(self.summarise(data, folds, scale)?);
        }
        stage.poll()?;
        let scaling = data.scaling(scale)?;
        stage.poll()?;
        let Some(compact) = Compact::of(data.rows(), &scaling) else {
            return fit(Objective::from_rows(data, folds, scaling, &stage)?);
        };
        let copies = Vec::from_iter(data.parts.iter().map(|part| compact.copy(&part.rows)));
        let data = data.with_rows(copies.iter().map(Gathered::rows), compact.scaling.dim());
        let objective = Objective::from_rows(&data, folds, compact.scaling.clone(), &stage)?;
        let mut fit = fit(objective)?;
        fit.classifier.weights = compact.expand(&fit.classifier.weights);
        fit.classifier.scaling = scaling;
        Ok(fit)
    }

    fn cross_validation(&self, models: usize) -> Stage {
        let fits = FOLDS * self.lambdas.len() * models;
        self.monitor.stage("cross-validating", fits)
    }

    /// Chooses among the `candidates` for the learned scaling, by storing the features of each in turn.
    fn train_mapped<N: Model + Clone>(
        &self,
        data: &Supervision<'_>,
        candidates: impl FnOnce(&Scaling) -> Result<Vec<N>>,
    ) -> Result<UnbiasedFit<N>> {
        data.check_sums()?;
        let scaling = data.scaling(self.scale)?;
        let mut models = candidates(&scaling)?;
        let folds = match self.folds(data, models.len()) {
            Err(Error::TooFew { .. }) if self.lambdas.len() == 1 => None,
            folds => folds?,
        };
        let mut chosen = 0;
        let mut trials = Vec::new();
        if let Some(folds) = folds {
            let stage = self.cross_validation(models.len());
            let validate = |objective: &Objective<'_>| self.trials(objective, &stage);
            for (index, model) in models.iter().enumerate() {
                let tried = self.with_features(data, model, &scaling, Some(&folds), validate)?;
                if index == 0 || is_better(&tried, &trials) {
                    (chosen, trials) = (index, tried);
                }
            }
        } else {
            models = vec![middle(models)];
        }
        let model = models.swap_remove(chosen);
        let started = Instant::now();
        self.with_features(data, &model, &scaling, None, |objective| {
            self.finish(objective, trials, scaling.clone(), model.clone(), started)
        })
    }

    /// Folds, if there is anything to choose.
    fn folds(&self, data: &Supervision<'_>, models: usize) -> Result<Option<Folds>> {
        self.lambdas.iter().copied().try_for_each(check_lambda)?;
        let has_choice = models * self.lambdas.len() > 1;
        has_choice.then(|| data.folds(self.seed)).transpose()
    }

    /// The objective on dense rows. Wide ones are better solved in their span than through a d × d matrix.
    fn summarise<'a>(
        &self,
        data: &'a Supervision<'a>,
        folds: Option<&'a Folds>,
        scale: Scale,
    ) -> Result<Objective<'a>> {
        let narrow = data.dim as f64 <= WIDE * data.problem_rows() as f64 && data.dim < MAX_SQUARE;
        let stage = self.monitor.stage("summing", 1);
        let sums = (self.solver.reads().only_sums() && narrow).then_some(&stage);
        Objective::from_moments(data, folds, scale, sums)
    }

    /// Runs `work` on the objective in which each row is replaced by its features.
    fn with_features<T>(
        &self,
        data: &Supervision<'_>,
        model: &dyn Model,
        scaling: &Scaling,
        folds: Option<&Folds>,
        work: impl FnOnce(&Objective<'_>) -> Result<T>,
    ) -> Result<T> {
        let dim = checked_dim(model, data.dim)?;
        let stage = self.monitor.stage("summing", 1);
        let mut stored = Vec::new();
        for part in &data.parts {
            let mut features = Vec::with_capacity(part.rows.len() * dim);
            for rows in part.rows.chunks(ROWS_PER_POLL) {
                stage.poll()?;
                features.extend(map_rows(model, scaling, rows)?);
            }
            check_overflow("model's features", &features)?;
            stored.push(features);
        }
        let mapped = data.with_rows(stored.iter().map(|features| Row::all(features, dim)), dim);
        work(&self.summarise(&mapped, folds, Scale::None)?)
    }

    /// The final fit, at the λ that the trials choose.
    fn finish<N: Model>(
        &self,
        objective: &Objective<'_>,
        mut trials: Vec<Trial>,
        scaling: Scaling,
        model: N,
        started: Instant,
    ) -> Result<UnbiasedFit<N>> {
        let risks = trials.iter().map(|trial| Some(trial.as_ref().ok()?.0));
        let validation = self.lambdas.iter().copied().zip(risks).collect();
        let stage = self.monitor.stage("solving", 1);
        stage.poll()?;
        let best = choose(&trials);
        let lambda = self.lambdas[best];
        let mut problem = objective.problem(None).at(lambda);
        if !trials.is_empty() {
            problem.start = Some(trials.swap_remove(best)?.1);
        }
        problem.stage = stage;
        let certified = solve(&self.loss, &self.solver, &problem)?;
        let rows = (self.export).then(|| objective.problem_of_rows(None).at(lambda));
        let export = rows.map(|rows| rows.export(&certified));
        Ok(UnbiasedFit {
            classifier: Classifier::fitted(scaling, model, certified.weights),
            lambda,
            certificate: certified.certificate,
            validation,
            export,
            solve_seconds: started.elapsed().as_secs_f64(),
        })
    }
}
