//! Choosing the feature map, the number of classes and the controls, by short chains and held-out people.

mod pilot;
mod starts;
mod validation;

use starts::Trial;
use sulearn_core::model::{Model, Scaling};
pub(crate) use validation::Validation;

use crate::checks::{Partners, other_trait};
use crate::linalg::{Row, first_greatest};
use crate::model::{Basis, Candidates, Graph, Study, Tiles, cells};
use crate::options::MOST_CLASSES;
use crate::sampler::Settings;
use crate::statistics::{gather, generator, some_of};
use crate::tuning::{CLEAR_SIGNAL, ENOUGH, MANY, PAIRS_PER_CLASS, SIGNAL};
use crate::{ClassCount, Error, Options, Result, Scale};

/// The most classes that are tried where their number is left open.
const MOST_TRIED: usize = 16;

pub(crate) struct Search<M> {
    /// The linked people who were searched, which is all but for the largest samples, and who they are.
    pub graph: Graph,
    pub kept: Vec<usize>,
    pub basis: Basis<M>,
    pub tiles: Tiles,
    /// Those of some people in no pair.
    pub unpaired: Tiles,
    pub controls: Vec<usize>,
    pub validation: Validation,
    pub counts: Vec<ClassCount>,
}

/// `rows` are everyone's, with outlying values drawn in. The study's graph is left with the controls' cells.
pub(crate) fn search<M: Model>(
    study: &mut Study<'_>,
    rows: &[Row<'_>],
    scale: Scale,
    options: &Options,
    candidates: &Candidates<'_, M>,
) -> Result<Search<M>> {
    let stage = options.monitor.stage("searching", 0);
    let (dim, seed) = (study.sample.dim(), options.seed);
    let columns = options.column_ranges(dim)?;
    let some: Vec<Row<'_>> = some_of(rows, MANY).copied().collect();
    let scaling = Scaling::learn(scale, &some, None, dim)?;
    let (mut graph, kept) = study.graph.thinned(MANY);
    let searched = gather(rows, &kept);
    let unpaired = &rows[study.graph.len()..rows.len().min(study.graph.len() + ENOUGH)];
    let with_tiles = |model: M, linked: &Graph| {
        // Columns in wild units would stall the sampler, and a linear score can be given in any units.
        let scaling = match scale {
            Scale::None if model.is_identity() => {
                &Scaling::learn(Scale::Standard, &some, None, dim)?
            }
            _ => &scaling,
        };
        let rng = &mut generator(seed, "basis", 0);
        let basis = Basis::new(model, scaling, (linked, rows), rng, &stage)?;
        let [linked, others] = [&searched, unpaired].map(|rows| basis.tiles(rows, &stage));
        Ok(([linked?, others?], basis))
    };
    let (mut models, mut bases) = (candidates(&some, &scaling)?.into_iter(), Vec::new());

    // The columns that might yet be made controls.
    let mut open = options.examined_ranges(dim, scale)?;
    let finds_controls = options.find_controls && options.controls.is_empty();
    let mut controls = options.controls.clone();
    loop {
        controls.sort_unstable();
        controls.dedup();
        let controlled = gather(&columns, &controls);
        let (cell_of, cells) = cells(&study.rows[..study.graph.len()], &controlled);
        graph.set_cells(&gather(&cell_of, &kept), cells);
        study.graph.set_cells(&cell_of, cells);

        // The smoothest model comes first. Once one has clear signal, the search ends where the next adds nothing.
        let mut tried: Vec<(Validation, _)> = Vec::new();
        for at in 0.. {
            if at == bases.len() {
                let Some(model) = models.next() else { break };
                bases.push(with_tiles(model, &study.graph)?);
            }
            let ([tiles, unpaired], basis) = &bases[at];
            let (graph, penalties) = (&graph, basis.penalties(&options.lambdas));
            let mut settings = Settings::new(tiles, 2, &penalties, &stage);
            settings.unlabeled = study.may_be_random(options).then_some(unpaired);
            let trial = Trial {
                graph,
                settings,
                seed,
            };
            tried.push(choose_classes(study, trial, unpaired, options)?);
            if let [.., (last, _), (next, _)] = &tried[..]
                && last.by_columns >= CLEAR_SIGNAL
                && next.by_columns < last.by_columns + SIGNAL
            {
                break;
            }
        }
        let at = first_greatest(tried.iter().map(|(own, _)| own.by_columns));
        let (mut validation, counts) = tried.swap_remove(at);
        let other = || other_trait(&graph, &bases[at].0[0], &validation.classes, validation.k);
        let partners = Partners::new(&graph, &validation.classes, validation.k);
        let has_more_classes = || other().is_class && !graph.is_network();
        let is_borne_out = validation.is_borne_out(&graph);
        let (shared, shares_all) =
            partners.to_control(&searched, &open, is_borne_out, has_more_classes);
        let Some(shared) = shared.filter(|_| finds_controls) else {
            // If partners share more even beyond the controls, these classes are only what was left of other traits.
            if shares_all || !controls.is_empty() {
                let other = other();
                let is_left_over = other.is_stronger && (!other.is_class || graph.is_network());
                if shares_all && other.is_as_strong || !shares_all && is_left_over {
                    validation.gain = 0.0;
                }
            }
            let ([tiles, unpaired], basis) = bases.swap_remove(at);
            return Ok(Search {
                graph,
                kept,
                basis,
                tiles,
                unpaired,
                controls,
                validation,
                counts,
            });
        };
        controls.push(shared);
        open[shared] = 0..0;
    }
}

/// Tries more and more classes, until two in a row add too little. Also returns the evidence, if there was a choice.
fn choose_classes(
    study: &Study<'_>,
    mut trial: Trial<'_>,
    unpaired: &Tiles,
    options: &Options,
) -> Result<(Validation, Vec<ClassCount>)> {
    let about = study.sample.about;
    let least = (options.n_classes).unwrap_or(about.labels().clamp(2, MOST_CLASSES));
    let (pairs, needed) = (study.graph.links.len(), least * PAIRS_PER_CLASS);
    about.check_labels(least)?;
    if least > 2 && pairs < needed {
        return Err(Error::TooManyClasses {
            classes: least,
            pairs,
            needed,
        });
    }
    let mut counts = Vec::new();
    let mut validate = |classes| {
        trial.settings.k = classes;
        let found = trial.validate(unpaired);
        found.inspect(|&Validation { gain, .. }| counts.push(ClassCount { classes, gain }))
    };
    let mut best = validate(least)?;
    if options.n_classes.is_some() {
        return Ok((best, Vec::new()));
    }
    for k in least + 1..=MOST_TRIED.min(pairs / PAIRS_PER_CLASS) {
        if k > best.k + 2 {
            break;
        }
        let next = validate(k)?;
        // A gain's own noise is about its square root.
        if next.gain > best.gain + SIGNAL + best.gain.max(0.0).sqrt() {
            best = next;
        }
    }
    Ok((best, counts))
}
