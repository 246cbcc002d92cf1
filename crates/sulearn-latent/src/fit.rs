//! A fit, stage by stage.

use std::time::Instant;

use sulearn_core::model::{Builtin, Linear, Model, Scaling};
use sulearn_core::parallel::in_pool;

use crate::chains::run_chains;
use crate::checks::{Judged, Unlike, assess};
use crate::data::shuffle::FOLDS;
use crate::doubt::hedged;
use crate::linalg::{Matrix, Row, dot, first_greatest};
use crate::model::{Candidates, Study, Units, Winsorised};
use crate::search::{Search, search};
use crate::statistics::{mean, normalised, spread};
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
        let some: Vec<_> = spread(study.rows.len(), MANY)
            .map(|i| study.rows[i])
            .collect();
        let scale = options.scale.resolve(&some, sample.dim());
        let winsorised = if scale == Scale::TfIdf {
            Winsorised::default()
        } else {
            Winsorised::new(&study.rows, sample.dim())
        };
        let rows = winsorised.rows(&study.rows);

        // The feature map, the number of classes, the controls, and whether there is any signal.
        let mut search = search(&mut study, &rows, scale, options, candidates)?;
        let k = search.validation.k;
        let started = Instant::now();
        let stage = options.monitor.stage("imputing", 1);
        let is_sampled = search.validation.gain >= SIGNAL || study.graph.links.len() < FOLDS;

        // The chains, and then the people in no pair.
        let (linked, others) = rows.split_at(study.graph.len());
        let linked = if search.kept.len() == linked.len() {
            search.tiles.clone()
        } else {
            search.basis.tiles(linked, &stage)?
        };
        let tiles = [linked, search.basis.tiles(others, &stage)?];
        let unlike = Unlike::new(
            [&search.tiles, &tiles[1]],
            &search.validation.folds[0],
            &study.weights_of_unpaired(),
        );
        let (mut sampled, convergence) = is_sampled
            .then(|| run_chains(&study, &search, tiles, options))
            .transpose()?
            .unzip();
        let mut imputation = match &sampled {
            Some(sampled) => Imputation::new(
                &study,
                sampled,
                k,
                unlike != Unlike::default(),
                options,
                &stage,
            )?,
            None => Imputation::flat(
                &study,
                &options
                    .prior
                    .map_or(normalised(vec![1.0; k]), |prior| vec![prior, 1.0 - prior]),
                options,
            ),
        };

        // The classes in order, their shares, and how well new rows will be classed.
        let units = Units::new(&study);
        let survey = Survey::new(&study, &units);
        let order = by_size(&survey.mean(&imputation.probabilities), options.prior);
        imputation.renumber(&order);
        search.validation.renumber(&order);
        sampled
            .iter_mut()
            .for_each(|sampled| sampled.renumber(&order));
        let mut shares = summary::shares(&survey, &imputation);
        if sampled.is_none() || study.graph.links.len() < FOLDS {
            shares.iter_mut().for_each(|own| own.interval = [0.0, 1.0]);
        }
        let accuracy = held_out_accuracy(&mut search, &imputation, &shares);
        let (recruited, seconds) = (units.recruited, started.elapsed().as_secs_f64());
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
            accuracy,
            seconds,
        })
    }

    /// The classifier, with its assessment.
    pub fn conclude(&self, options: &Options) -> Result<Fit<M>> {
        let basis = &self.search.basis;
        let shares: Vec<f64> = self.shares.iter().map(|own| own.share).collect();
        let classifier = match &self.sampled {
            Some(sampled) => summary::classifier(
                (&self.study, &self.survey, &self.imputation),
                (basis, sampled),
                self.accuracy,
                options.prior,
                self.scale,
            )?,
            None => summary::flat_classifier(basis, self.search.tiles.dim, &shares, self.scale)?,
        };
        let judged = Judged {
            classes: &|people| self.classes(&classifier, people),
            held_out: Some(&self.search.validation.held_out),
        };
        let (assessment, warnings) = assess(self, &judged, options)?;
        let scale = mean(
            self.sampled
                .iter()
                .flat_map(|sampled| &sampled.traces)
                .flat_map(|trace| &trace.draws)
                .map(|draw| draw.scale),
        );
        let lambda = 1.0
            / (scale.max(1e-6) * self.study.graph.links.len() as f64 * basis.penalties(&[1.0])[0]);
        let nearest =
            |a: &f64, b: &f64| (a / lambda).ln().abs().total_cmp(&(b / lambda).ln().abs());
        let report = Report {
            estimator: Estimator::Likelihood,
            lambda: options
                .lambdas
                .iter()
                .copied()
                .min_by(nearest)
                .unwrap_or(lambda),
            prior: options.prior.unwrap_or(shares[0]),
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
        hedged(
            self.imputation.posterior(&self.study),
            self.shares.len(),
            doubt,
            options.seed,
        )
    }

    /// The class that a `classifier` gives to each of these `people`.
    pub fn classes<N: Model>(
        &self,
        classifier: &Classifier<N>,
        people: &[usize],
    ) -> Result<Vec<usize>> {
        Ok(classifier.classes.likeliest(
            &classifier.score_rows(people.iter().map(|&i| self.study.rows[i]).collect())?,
        ))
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
    let mut order: Vec<usize> = (0..shares.len()).collect();
    let sign = if prior.is_some_and(|prior| prior < 0.5) {
        -1.0
    } else {
        1.0
    };
    order.sort_by(|&a, &b| (sign * shares[b]).total_cmp(&(sign * shares[a])));
    order
}

/// Shifts the held-out probabilities from the linked people's shares to the population's, and returns their accuracy there.
fn held_out_accuracy<M>(search: &mut Search<M>, imputation: &Imputation, shares: &[Share]) -> f64 {
    let shares = shares.iter().map(|own| own.share).collect::<Vec<_>>();
    let eta = &search.validation.held_out;
    let linked: Vec<f64> = (0..shares.len())
        .map(|class| {
            mean(
                search
                    .kept
                    .iter()
                    .map(|&i| imputation.probabilities[(i, class)]),
            ) + 1e-9
        })
        .collect();
    let shifted = |i: usize| {
        normalised(
            (0..shares.len())
                .map(|class| eta[(i, class)] * shares[class] / linked[class])
                .collect(),
        )
    };
    let eta = Matrix::new(
        eta.rows(),
        eta.columns(),
        (0..eta.rows()).flat_map(shifted).collect(),
    );
    let classes: Vec<usize> = (0..eta.rows())
        .map(|i| first_greatest(eta.row(i).iter().copied()))
        .collect();
    search.validation.held_out = eta;
    dot(
        &summary::recalls(&imputation.probabilities, &search.kept, &classes),
        &shares,
    )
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
        in_pool(|| {
            Inference::new(sample, &options, &|_, _| Ok(vec![self.model.clone()]))?
                .conclude(&options)
        })
    }
}

/// `options` as this estimator takes them, checked: it has no loss and no solver.
pub(crate) fn for_likelihood(options: &Options) -> Result<Options> {
    let options = Options {
        estimator: Some(Estimator::Likelihood),
        loss: None,
        solver: None,
        ..options.clone()
    };
    options.validate()?;
    Ok(options)
}

pub(crate) fn builtin(
    options: &Options,
) -> impl Fn(&[Row<'_>], &Scaling) -> Result<Vec<Builtin>> + Sync {
    |rows, scaling| Builtin::candidates(options.model, rows, scaling, options.seed)
}

/// Fits the likelihood with the model that `options` name.
#[doc(hidden)]
pub fn fit_likelihood(sample: &Sample<'_>, options: &Options) -> Result<Fit> {
    Inference::new(sample, options, &builtin(options))?.conclude(options)
}
