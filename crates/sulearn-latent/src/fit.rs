//! A fit, stage by stage.

use std::time::Instant;

use sulearn_core::model::{Builtin, Linear, Model};
use sulearn_core::parallel::in_pool;

use crate::chains::run_chains;
use crate::checks::{Judged, Unlike, assess};
use crate::data::shuffle::FOLDS;
use crate::doubt::hedged;
use crate::linalg::{Matrix, dot, first_greatest};
use crate::model::{Candidates, Study, Winsorised, sampling_units};
use crate::sampler::Trace;
use crate::search::{Search, search};
use crate::statistics::{gather, mean, some_of, tilt};
use crate::summary::{self, Imputation, Sampled, Survey};
use crate::tuning::{MANY, SIGNAL};
use crate::{
    Classifier, Convergence, Error, Estimator, Fit, Options, Posterior, Report, Result, Sample,
    Scale, Share,
};

/// The posterior of the model, and all that was found on the way to it.
pub(crate) struct Inference<'a, M> {
    pub study: Study<'a>,
    pub scale: Scale,
    pub winsorised: Winsorised,
    pub search: Search<M>,
    /// Both are absent where there is no signal to sample.
    pub sampled: Option<Sampled>,
    pub convergence: Option<Convergence>,
    pub unlike: Unlike,
    pub imputation: Imputation,
    pub survey: Survey,
    pub recruited: Option<usize>,
    pub shares: Vec<Share>,
    /// The same without their intervals.
    pub prevalence: Vec<f64>,
    /// The expected accuracy of the sampled classifier on new rows.
    pub accuracy: f64,
    pub seconds: f64,
}

impl<'a, M: Model + Clone + Send> Inference<'a, M> {
    pub fn new(
        sample: &Sample<'a>,
        options: &Options,
        candidates: &Candidates<'_, M>,
    ) -> Result<Self> {
        // People and links; their columns, with outliers drawn in. Rows of unit length have none.
        let mut study = Study::new(sample, options)?;
        check_links(&study, options)?;
        let some: Vec<_> = some_of(&study.rows, MANY).copied().collect();
        let scale = options.scale.resolve(&some, sample.dim());
        let winsorised = match scale {
            Scale::TfIdf => Winsorised::default(),
            _ => Winsorised::new(&study.rows, sample.dim()),
        };
        let rows = winsorised.rows(&study.rows);

        // The feature map, the number of classes, the controls, and whether there is any signal.
        let mut search = search(&mut study, &rows, scale, options, candidates)?;
        let (k, started) = (search.validation.k, Instant::now());
        let stage = options.monitor.stage("imputing", 1);
        let is_checked = study.graph.links.len() >= FOLDS;

        // The chains, and then the people in no pair.
        let (draw, weights) = (&search.validation.folds[0], study.weights_of_unpaired());
        let unlike = Unlike::new([&search.tiles, &search.unpaired], draw, &weights);
        let (mut sampled, mut convergence) = (None, None);
        let mut imputation = if search.validation.gain >= SIGNAL || !is_checked {
            let (linked, others) = rows.split_at(study.graph.len());
            let linked = match search.kept.len() == linked.len() {
                true => search.tiles.clone(),
                false => search.basis.tiles(linked, &stage)?,
            };
            let tiles = [linked, search.basis.tiles(others, &stage)?];
            let (drawn, found) = run_chains(&study, &search, tiles, options)?;
            let (sampled, is_selected) = (sampled.insert(drawn), unlike != Unlike::default());
            convergence = Some(found);
            Imputation::new(&study, &search, sampled, is_selected, options, &stage)?
        } else {
            let given = options.prior.map(|prior| vec![prior, 1.0 - prior]);
            Imputation::flat(&study, &given.unwrap_or(vec![1.0 / k as f64; k]), options)
        };

        // The classes in order, their shares, and how well new rows will be classed.
        let (units, recruited) = sampling_units(&study);
        let survey = Survey::new(&study, &units);
        let order = by_size(&survey.mean(&imputation.probabilities), options.prior);
        imputation.renumber(&order);
        sampled.iter_mut().for_each(|own| own.renumber(&order));
        let mut shares = summary::shares(&survey, &imputation);
        if sampled.is_none() || !is_checked {
            shares.iter_mut().for_each(|own| own.interval = [0.0, 1.0]);
        }
        let prevalence: Vec<f64> = shares.iter().map(|own| own.share).collect();
        search.validation.held_out = search.validation.held_out.select(&order);
        let accuracy = held_out_accuracy(&mut search, &imputation.probabilities, &prevalence);
        drop(rows);
        Ok(Self {
            study,
            scale,
            winsorised,
            search,
            sampled,
            convergence,
            unlike,
            imputation,
            survey,
            recruited,
            shares,
            prevalence,
            accuracy,
            seconds: started.elapsed().as_secs_f64(),
        })
    }

    /// The classifier, with its assessment.
    pub fn conclude(&self, options: &Options) -> Result<Fit<M>> {
        let classifier = summary::classifier(self, options.prior)?;
        let judged = Judged {
            classes: &|people| self.classes(&classifier, people),
            held_out: Some(&self.search.validation.held_out),
        };
        let (assessment, warnings) = assess(self, &judged, options)?;
        let draws = self
            .sampled
            .iter()
            .flat_map(|own| Trace::pooled(&own.traces));
        let scale = mean(draws.map(|draw| draw.scale)).max(1e-6);
        let stretch = self.search.basis.penalties(&[1.0])[0];
        let lambda = 1.0 / (scale * self.study.graph.links.len() as f64 * stretch);
        let nearest = first_greatest(options.lambdas.iter().map(|own| -(own / lambda).ln().abs()));
        let report = Report {
            estimator: Estimator::Likelihood,
            lambda: *options.lambdas.get(nearest).unwrap_or(&lambda),
            prior: options.prior.unwrap_or(self.prevalence[0]),
            loss: None,
            solver: None,
            objective: None,
            gap: None,
            assessment: Some(assessment),
            warnings,
            solve_seconds: self.seconds,
        };
        Ok(Fit {
            classifier,
            posterior: Some(self.posterior(&report, options)),
            report,
        })
    }
}

impl<M> Inference<'_, M> {
    /// Whether there were enough links to hold some out.
    pub fn is_checked(&self) -> bool {
        self.study.graph.links.len() >= FOLDS
    }

    pub fn has_signal(&self) -> bool {
        self.is_checked() && self.sampled.is_some()
    }

    /// Each row's class, with the doubt that the `report` leaves.
    pub fn posterior(&self, report: &Report, options: &Options) -> Posterior {
        let doubt = report.assessment.as_ref().map_or(0.0, |found| found.doubt);
        let posterior = self.imputation.posterior(&self.study);
        hedged(posterior, self.shares.len(), doubt, options.seed)
    }

    /// The class that a classifier gives to each of these `people`.
    pub fn classes<N: Model>(&self, by: &Classifier<N>, people: &[usize]) -> Result<Vec<usize>> {
        let scores = by.score_rows(gather(&self.study.rows, people))?;
        Ok(by.classes.likeliest(&scores))
    }
}

fn check_links(study: &Study<'_>, options: &Options) -> Result<()> {
    match study.graph.links.len() {
        0 => Err(Error::Empty {
            what: "pairs of two different points",
        }),
        found @ ..FOLDS if options.lambdas.len() != 1 => Err(Error::TooFew {
            what: "distinct pairs",
            found,
            needed: FOLDS,
        }),
        _ => Ok(()),
    }
}

/// The largest class first, unless a prior says that class 1 is the smaller.
fn by_size(shares: &[f64], prior: Option<f64>) -> Vec<usize> {
    let sign = (prior.unwrap_or(1.0) - 0.5).signum();
    let mut order: Vec<usize> = (0..shares.len()).collect();
    order.sort_by(|&a, &b| (sign * shares[b]).total_cmp(&(sign * shares[a])));
    order
}

/// Shifts the held-out probabilities from the linked people's shares to the population's, and returns their accuracy there.
fn held_out_accuracy<M>(search: &mut Search<M>, posterior: &Matrix, shares: &[f64]) -> f64 {
    let (eta, kept) = (&mut search.validation.held_out, &search.kept);
    let linked = |class| mean(kept.iter().map(|&i| posterior[(i, class)])) + 1e-9;
    let odds = Vec::from_iter((0..shares.len()).map(|class| shares[class] / linked(class)));
    eta.each_row_mut().for_each(|eta| tilt(eta, &odds));
    dot(&summary::recalls(posterior, kept, &eta.argmax()), shares)
}

/// The latent class model, for any feature map. For the built-in ones by name, see `sulearn::fit`.
///
/// It needs no prior, works at an even split and under both designs, and gives probabilities.
#[derive(Debug, Clone)]
pub struct Likelihood<M = Linear> {
    model: M,
}

impl<M: Model + Clone + Send> Likelihood<M> {
    /// The estimator for this feature map.
    pub fn new(model: M) -> Self {
        Self { model }
    }

    /// Fits as `sulearn::fit` does, with this model in place of the one that `options` name. For a convex fit to the
    /// result, give its posterior to `Unbiased::fit_probabilities`.
    pub fn fit(&self, sample: &Sample<'_>, options: &Options) -> Result<Fit<M>> {
        let options = for_likelihood(options)?;
        let candidates: &Candidates<'_, M> = &|_, _| Ok(vec![self.model.clone()]);
        in_pool(|| Inference::new(sample, &options, candidates)?.conclude(&options))
    }
}

/// `options` as this estimator takes them, checked: it has no loss and no solver.
pub(crate) fn for_likelihood(options: &Options) -> Result<Options> {
    let mut options = options.clone();
    (options.estimator, options.loss, options.solver) = (Some(Estimator::Likelihood), None, None);
    options.validate().map(|()| options)
}

/// The inference with the model that `options` name.
pub(crate) fn builtin<'a>(
    sample: &Sample<'a>,
    options: &Options,
) -> Result<Inference<'a, Builtin>> {
    Inference::new(sample, options, &|rows, scaling| {
        Builtin::candidates(options.model, rows, scaling, options.seed)
    })
}

/// Fits the likelihood with the model that `options` name.
#[doc(hidden)]
pub fn fit_likelihood(sample: &Sample<'_>, options: &Options) -> Result<Fit> {
    builtin(sample, options)?.conclude(options)
}
