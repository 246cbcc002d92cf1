//! Maximises L/(pairs) − (λ/2)‖W‖² over a model's weights W, with ρ fixed.
//!
//! Only the direction of W is used: the penalty biases its scale and the offsets, which
//! [`calibration`](super::calibration) refits.

use super::objective::{Objective, Parameters, Peak, reordered};
use super::standard::Standard;
use crate::graph::Graph;
use crate::linalg::matching;
use crate::linalg::{Features, Gathered, Matrix, Row};
use crate::model::Classes;
use crate::model::{Model, Scaling, checked_dim, map_rows};
use crate::monitor::Stage;
use crate::tuning::likelihood::Stop;
use crate::tuning::likelihood::search::{AUDITION, CLIMB, KNEE, KNOWN_MARGIN, MAX_GATHERED};
use crate::{Design, Result};

/// What the search chooses.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Setting {
    pub design: Design,
    pub lambda: f64,
    /// Whether large weights pay only in proportion, which suits a few telling columns among many.
    pub sparse: bool,
    /// Whether people whom a chain of pairs joins count as partners too.
    pub chains: bool,
}

impl Setting {
    /// A plain ridge.
    pub fn new(design: Design, lambda: f64) -> Self {
        Self {
            design,
            lambda,
            sparse: false,
            chains: false,
        }
    }
}

/// People with their features, which are centred and end with the constant.
pub(crate) struct Training<'a> {
    pub graph: Graph<'a>,

    pub features: Features<'a>,
    /// The mean that was taken from each feature, and its variance.
    pub mean: &'a [f64],
    pub variances: &'a [f64],
    pub stage: Stage,
}

/// Runs `work` on the features of the graph's people.
pub(crate) fn with_training<T>(
    graph: &Graph<'_>,
    model: &dyn Model,
    scaling: &Scaling,
    stage: &Stage,
    work: impl FnOnce(&Training<'_>) -> Result<T>,
) -> Result<T> {
    let dim = checked_dim(model, scaling.dim())?;
    let (gathered, mapped, identity);
    let (rows, scaling) = if model.is_identity() {
        gathered = Gathered::of(&graph.rows, dim, MAX_GATHERED);
        (
            gathered
                .as_ref()
                .map_or_else(|| graph.rows.clone(), Gathered::rows),
            scaling,
        )
    } else {
        (mapped, identity) = (
            map_rows(model, scaling, &graph.rows)?,
            Scaling::identity(dim),
        );
        (Row::all(&mapped, dim), &identity)
    };
    let (features, mean, variances) = Features::scaled(rows, scaling).centred()?;
    work(&Training {
        graph: graph.clone(),

        features,
        mean: &mean,
        variances: &variances,
        stage: stage.clone(),
    })
}

impl Training<'_> {
    /// These people, and the links between them.
    pub fn subset(&self, people: &[usize]) -> Self {
        Self {
            graph: self.graph.subset(people, usize::MAX),

            features: self.features.select(people.iter().copied()),
            stage: self.stage.clone(),
            ..*self
        }
    }

    pub fn objective(&self, classes: Classes, setting: Setting) -> Objective<'_> {
        let precision = setting.lambda * self.graph.pairs();
        Objective {
            graph: &self.graph,
            features: &self.features,
            variances: self.variances,
            classes,
            design: setting.design,
            precision,
            knee: if setting.sparse {
                KNEE / precision.sqrt()
            } else {
                f64::INFINITY
            },
            arbitrary: None,
        }
    }

    pub fn scores(&self, classes: Classes, x: &[f64]) -> Vec<f64> {
        let width = classes.width();
        self.features
            .scores_many(&x[..self.features.dim() * width], width)
    }

    pub fn standard(&self, classes: Classes, x: &[f64]) -> Standard {
        Standard::new(classes, self.scores(classes, x))
    }

    /// Climbs a little from each of `starts`, of which there must be one, and then to the top from the best.
    pub fn fit(&self, classes: Classes, setting: Setting, starts: &[Parameters]) -> Result<Peak> {
        let chained = setting.chains.then(|| self.graph.with_chains());
        let objective = Objective {
            graph: chained.as_ref().unwrap_or(&self.graph),
            ..self.objective(classes, setting)
        };
        let climb = |start: &Parameters, steps| {
            let stop = Stop {
                tolerance: CLIMB.tolerance * self.graph.pairs(),
                steps,
            };
            objective.climb(self.named(classes, start), stop, &self.stage)
        };
        let [start] = starts else {
            let mut peaks: Vec<Peak> = starts
                .iter()
                .map(|x| climb(x, AUDITION))
                .collect::<Result<_>>()?;
            // Known rows say which of several traits is meant, however many pairs follow another.
            let known: Vec<f64> = peaks
                .iter()
                .map(|peak| objective.terms(&peak.x, None).known)
                .collect();
            let enough = known.iter().copied().fold(f64::MIN, f64::max) - KNOWN_MARGIN;
            let worth = |(peak, known): (&Peak, f64)| {
                if known >= enough {
                    peak.value
                } else {
                    f64::MIN
                }
            };
            let best = crate::linalg::first_greatest(peaks.iter().zip(known).map(worth));
            return climb(&peaks.swap_remove(best).x, CLIMB.steps);
        };
        climb(start, CLIMB.steps)
    }

    /// `x`, with its classes in the order of the known rows' labels.
    fn named(&self, classes: Classes, x: &[f64]) -> Parameters {
        if self
            .graph
            .people
            .iter()
            .all(|person| person.known.is_none())
        {
            return x.to_vec();
        }
        let (k, eta) = (classes.0, classes.probabilities(&self.scores(classes, x)));
        let mut sizes = vec![0.0; k];
        eta.iter()
            .enumerate()
            .for_each(|(at, eta)| sizes[at % k] += eta / self.graph.len() as f64);
        let mut worth = Matrix::zeros(k, k);
        for (person, eta) in self.graph.people.iter().zip(eta.chunks_exact(k)) {
            if let Some(label) = person.known {
                (0..k).for_each(|class| worth[(label, class)] += eta[class] - sizes[class]);
            }
        }
        reordered(x, classes, &matching(&worth))
    }
}
