//! Fitting a model to a table and its pairs.

mod advice;
mod annotations;
mod kept;
mod known;
mod like;
mod reading;
mod roles;
mod sink;
mod training;
mod weights;

use std::time::{Duration, Instant};

use itertools::{Itertools, chain};
use sulearn::{Estimator, Fit, Options, Sample, Subsample};

use self::annotations::Annotations;
use self::known::Known;
use self::reading::Table;
use self::roles::Roles;
use self::sink::Plan;
pub use self::training::Training;
pub use self::weights::Weights;
use crate::features::Features;
use crate::links::{Given, Links};
use crate::message::as_fields;
use crate::report::{Profile, Scores, Setup, Summary};
use crate::{Data, Model, PairSet, Remarks, Result};

/// Fits a model, with every row of `data` as the unlabeled sample.
///
/// The `options`' columns and controls are replaced by those of the table and of `training`.
/// A long file is streamed if [`Options::can_stream`] holds, and no column of known classes,
/// subgroups, strata or clusters is given. For the likelihood, only a [`Subsample`] of it is kept.
pub fn fit(data: &Data, training: &Training, options: &Options) -> Result<(Model, Summary)> {
    let started = Instant::now();
    let options = &training.checked(options)?;
    let sets = [training.similar, training.dissimilar];
    let points = sets.map(|set| set.and_then(PairSet::points));
    let members = points.into_iter().flatten().collect_vec();
    let data = &data.joined(&members)?;

    // What the user says of the rows.
    let roles = Roles::new(data, training)?;
    let id = roles.with("id").next();
    let has_weights = training.weights.is_some() || roles.with("weight").next().is_some();
    let about = Annotations::read(data, training, options)?;
    let given = Given {
        id,
        pairs: sets,
        partners: &roles.with("pairs_from").collect_vec(),
        unknown_ids: training.unknown_ids,
        known: &about.known.rows,
        pair_weight: training.pair_weight.as_deref(),
        pair_weights: training.pair_weights,
    };
    let links = Links::read(data, given)?;
    let checks = about.known.checks(&links.known)?;
    let told = about.known.told.iter().positions(Option::is_some);
    let known_rows = chain(links.known.clone(), told).collect_vec();
    let named = || {
        let paired = links.pairs().into_iter().flatten().flatten();
        chain(paired.chain(&known_rows).copied(), about.groups.rows())
    };

    // The rows themselves. Members that are copies of rows count as those rows, and so under their weights.
    let may_shrink = data.file.is_some() && training.sums.is_none();
    let is_whole = training.every_row || has_weights && !members.is_empty();
    let may_draw = may_shrink && !is_whole && training.subsample.is_none();
    let to_draw = (may_draw && options.chosen_estimator() == Estimator::Likelihood).then(|| {
        let named = chain(named(), about.first_of_each_subgroup()).collect();
        Subsample::for_likelihood(data.cells_per_row(), named, options.seed)
    });
    let needs_rows = about.columns().any(|levels| !levels.of_row.is_empty());
    let plan = Plan {
        streaming: (options.can_stream() && may_shrink && !needs_rows).then_some(options),
        to_draw: to_draw.as_ref(),
        given: training.subsample,
        pairs: links.pairs(),
        checks: &checks,
    };
    let has_gaps = links.has_gaps() || about.columns().any(|levels| levels.gaps() > 0);
    let table = Table::read(data, &roles, training, plan, &options.monitor, has_gaps);
    let mut table = table.map_err(|error| data.blame(error))?;
    let rows = table.scanned.rows;
    table.remarks.include("", links.check(&table.scanned)?);
    table.remarks.include("", about.check(rows)?);
    if let Some(subsample) = training.subsample {
        training::check_subsample(subsample, rows, &named().collect_vec())?;
    }
    let mut pairs = links.pairs().map(<[_]>::len);
    for relation in [1, 0] {
        if let Some(members) = points[relation] {
            pairs[relation] = table.read_members(relation, members)?;
        }
    }
    let opening: Duration = chain([data], members).map(|data| data.opened_in).sum();
    let reading = opening + started.elapsed() - table.sink.summing;

    let options = &roles.options(data, &table.encoding, options)?;
    let [similar, dissimilar] = links.weights();
    let mut fit = table.sink.fit(|sample, kept| {
        let fit = |sample: &Sample| match training.sums {
            Some(sums) => sulearn::fit_sums(sums, Some(sample), options),
            None => training.teach.unwrap_or(&sulearn::fit)(sample, options),
        };
        let sample: Sample = sample;
        let sample = sample.with_pair_weights(&similar, &dissimilar);
        about.annotated(sample, &checks, rows, kept, fit)
    })?;
    let sampled = table.sink.sampled();
    if let (Some(found), Some(_)) = (&mut fit.report.assessment, sampled) {
        about.count_subgroups(found, training.subsample);
    }
    note_how_it_was_fitted(&mut table, training, &fit);

    let whole = training.subsample.filter(|_| id.is_none());
    let id_of = |row: usize| links.id(whole.map_or(row, |all| all.positions()[row]));
    let known = (&about.known, &known_rows[..]);
    let (mut fit, names) = name_classes(fit, data, training, options, known, id_of, &mut table)?;

    let mut model = Model::new(table.encoding, fit.classifier, &fit.report, options);
    model.file.classes = names;
    model.file.fit.known_column = match training.like.filter(|_| known_rows.is_empty()) {
        Some(earlier) => earlier.file.fit.known_column,
        None => !about.known.told.is_empty(),
    };
    fit.report.assessment.take_if(|_| !options.assess);
    if let Some(posterior) = fit.posterior.as_mut().filter(|_| sampled.is_some()) {
        posterior.probabilities = Vec::new();
        posterior.draws = Vec::new();
    }
    let streamed = table.sink.streamed;
    let (kept, weights) = table.sink.random_rows()?;
    let subgroups = about.subgroups.iter();
    let summary = Summary {
        scores: Scores::new(&model, kept, weights)?,
        profiles: Profile::all(&model, fit.report.assessment.as_ref(), data),
        posterior: fit.posterior,
        setup: Setup {
            seed: options.seed,
            is_prior_given: options.prior.is_some(),
            is_design_given: options.design.is_some(),
            are_controls_given: !options.controls.is_empty(),
            has_weights,
            has_pair_weights: similar.len() + dissimilar.len() > 0,
            has_known_column: training.known_column.is_some(),
            design: (about.design.each_ref()).map(|of| of.names.first().map(|_| of.column.clone())),
        },
        id,
        paired_rows: links.pairs().map(<[_]>::to_vec),
        model: model.clone(),
        rows: training.subsample.map_or(rows, Subsample::rows),
        sampled,
        pairs,
        groups: about.groups.count(),
        subgroups: (subgroups.map(|of| (of.column.clone(), of.names.clone()))).collect(),
        missing: table.missing,
        streamed,
        remarks: table.remarks,
        seconds: [reading, opening + started.elapsed()].map(|time| time.as_secs_f64()),
        report: fit.report,
        naming: None,
    };
    Ok((model, summary.worded(as_fields)))
}

/// Numbers the classes like an earlier model's, names them from the `known` rows, and words the fit's warnings.
fn name_classes(
    mut fit: Fit,
    data: &Data,
    training: &Training,
    options: &Options,
    (known, rows): (&Known, &[usize]),
    id_of: impl Fn(usize) -> Option<String>,
    table: &mut Table,
) -> Result<(Fit, Option<Vec<String>>)> {
    let mut order = Vec::from_iter(0..fit.classifier.n_classes());
    let mut unlike = None;
    if let Some(earlier) = training.like {
        (order, unlike) = like::order(earlier, data, &fit, &table.sink.kept)?;
        fit = fit.renumbered(&order)?;
        (fit.report.warnings).retain(|found| found.code != "may-be-swapped" || unlike.is_some());
    }
    let features = table.sink.kept.named(rows)?;
    let labels = known.class_labels(&fit, features.rows()?)?;
    // Known rows are better evidence of names than an earlier model is.
    let names = match training.like.filter(|_| rows.is_empty()) {
        Some(earlier) => earlier.file.classes.clone(),
        None => known.classes(&labels),
    };
    advice::retitle(&mut fit.report, names.as_deref(), &order);
    let classed = fit.classifier.classify(features.rows()?)?;
    let contradicted = known.contradicted(&classed, &labels, &fit.report, |at| id_of(rows[at]));
    let advised = advice::warnings(&fit, &table.encoding, options, id_of);
    (table.remarks.warnings).extend(chain!(advised, unlike, contradicted));
    Ok((fit, names))
}

/// Every row's features as a fit would see them, the `options` with their columns and controls, and the remarks.
pub(crate) fn encode(
    data: &Data,
    training: &Training,
    options: &Options,
) -> Result<(Features, Options, Remarks)> {
    let roles = Roles::new(data, training)?;
    let (plan, monitor) = (Plan::default(), &options.monitor);
    let table = Table::read(data, &roles, training, plan, monitor, false);
    let table = table.map_err(|error| data.blame(error))?;
    let features = (table.sink.kept).named(&Vec::from_iter(0..table.scanned.rows))?;
    let options = roles.options(data, &table.encoding, options)?;
    Ok((features, options, table.remarks))
}

fn note_how_it_was_fitted(table: &mut Table, training: &Training, fit: &Fit) {
    let notes = &mut table.remarks.notes;
    if training.sums.is_some() {
        let note = "these rows are a random subsample, which the counts, the verdict and the \
                    profiles describe; the weights come from all the data";
        notes.insert(0, note.to_owned());
    }
    notes.splice(..0, table.sink.sampled().map(advice::sampling_note));
    if training.teach.is_some() {
        let note = "the verdict, the accuracy and the shares describe the classifier that was trained; \
                    the method and the rows classed describe its teacher";
        notes.push(note.to_owned());
    }
    if fit.report.estimator == Estimator::Unbiased && training.known_column.is_some() {
        let note = "the known rows name and check the classes, but the unbiased estimator does not learn from them";
        notes.push(note.to_owned());
    }
}
