//! Choosing the feature map, the number of classes and the controls, by short chains and held-out people.

mod pilot;
mod starts;
mod validation;

use sulearn_core::model::{Model, Scaling};
pub(crate) use validation::Validation;

use crate::checks::{Partners, other_trait};
use crate::linalg::{Row, best};
use crate::model::{Basis, Candidates, Graph, Study, Tiles, cells};
use crate::options::MOST_CLASSES;
use crate::sampler::Settings;
use crate::statistics::{generator, spread};
use crate::tuning::{ENOUGH, MANY, PAIRS_PER_CLASS, SIGNAL};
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
    let columns = options.column_ranges(study.sample.dim())?;
    let some: Vec<Row<'_>> = spread(rows.len(), MANY).map(|i| rows[i]).collect();
    let scaling = Scaling::learn(scale, &some, None, study.sample.dim())?;
    let standard = match scale {
        Scale::None => Scaling::learn(Scale::Standard, &some, None, study.sample.dim())?,
        _ => scaling.clone(),
    };
    let (mut graph, kept) = study.graph.thinned(MANY);
    let searched: Vec<Row<'_>> = kept.iter().map(|&i| rows[i]).collect();
    let unpaired = &rows[study.graph.len()..rows.len().min(study.graph.len() + ENOUGH)];
    let with_tiles = |model: M| {
        // Columns in wild units would stall the sampler, and a linear score can be given in any units.
        let scaling = if model.is_identity() {
            &standard
        } else {
            &scaling
        };
        let rng = &mut generator(options.seed, "basis", 0);
        let basis = Basis::new(model, scaling, (&study.graph, rows), rng, &stage)?;
        let tiles = [
            basis.tiles(&searched, &stage)?,
            basis.tiles(unpaired, &stage)?,
        ];
        Ok((tiles, basis))
    };
    let mut bases = candidates(&some, &scaling)?
        .into_iter()
        .map(with_tiles)
        .collect::<Result<Vec<_>>>()?;

    // The columns that might yet be made controls.
    let mut open = options.examined_ranges(study.sample.dim(), scale)?;
    let finds_controls = options.find_controls && options.controls.is_empty();
    let mut controls = options.controls.clone();
    loop {
        controls.sort_unstable();
        controls.dedup();
        let ranges: Vec<_> = controls
            .iter()
            .map(|&column| columns[column].clone())
            .collect();
        let (cell_of, count) = cells(&study.rows[..study.graph.len()], &ranges);
        graph.set_cells((kept.iter().map(|&i| cell_of[i]).collect(), count));
        study.graph.set_cells((cell_of, count));

        let of_basis = |(at, ([tiles, unpaired], basis)): (usize, &([Tiles; 2], Basis<M>))| {
            let penalties = &basis.penalties(&options.lambdas);
            let settings = Settings {
                tiles,
                unlabeled: study.may_be_random(options).then_some(unpaired),
                k: 2,
                penalties,
                holds_regression: false,
                stage: &stage,
            };
            choose_classes(study, &graph, settings, unpaired, options).map(|found| (at, found))
        };
        let tried = bases
            .iter()
            .enumerate()
            .map(of_basis)
            .collect::<Result<Vec<_>>>()?;
        let (at, (mut validation, counts)) =
            best(tried, |(_, (validation, _))| validation.by_columns);
        let other = || other_trait(&graph, &bases[at].0[0], &validation.classes, validation.k);
        let partners = Partners::new(&graph, &validation.classes, validation.k);
        let (shared, shares_all) =
            partners.to_control(&searched, &open, validation.is_borne_out(&graph), || {
                other().is_class && !graph.is_network()
            });
        let Some(shared) = shared.filter(|_| finds_controls) else {
            // If partners share more even beyond the controls, these classes are only what was left of other traits.
            if shares_all || !controls.is_empty() {
                let other = other();
                let is_left_over = other.is_stronger && (!other.is_class || graph.is_network());
                let is_lost = if shares_all {
                    other.is_as_strong
                } else {
                    is_left_over
                };
                if is_lost {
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
    graph: &Graph,
    settings: Settings<'_>,
    unpaired: &Tiles,
    options: &Options,
) -> Result<(Validation, Vec<ClassCount>)> {
    let least = options
        .n_classes
        .unwrap_or(study.sample.about.labels().clamp(2, MOST_CLASSES));
    let (pairs, needed) = (study.graph.links.len(), least * PAIRS_PER_CLASS);
    study.check_labels(least)?;
    if least > 2 && pairs < needed {
        return Err(Error::TooManyClasses {
            classes: least,
            pairs,
            needed,
        });
    }
    let validate = |k| Validation::new(graph, Settings { k, ..settings }, unpaired, options.seed);
    let mut best = validate(least)?;
    if options.n_classes.is_some() {
        return Ok((best, Vec::new()));
    }
    let mut counts = vec![ClassCount {
        classes: least,
        gain: best.gain,
    }];
    for k in least + 1..=MOST_TRIED.min(pairs / PAIRS_PER_CLASS) {
        if k > best.k + 2 {
            break;
        }
        let next = validate(k)?;
        counts.push(ClassCount {
            classes: k,
            gain: next.gain,
        });
        // A gain's own noise is about its square root.
        if next.gain > best.gain + SIGNAL + best.gain.max(0.0).sqrt() {
            best = next;
        }
    }
    Ok((best, counts))
}
