//! Fitting a model to a table and its pairs.

mod members;
mod missing;
mod preview;
mod profiling;
mod roles;
mod sink;
mod unlabeled;

use std::time::{Duration, Instant};

use sulearn::{Options, Points, Report, Sums, Verdict};

use self::roles::Roles;
pub use self::roles::Weights;
use self::sink::Plan;
use self::unlabeled::Unlabeled;
use crate::links::known::Known;
use crate::links::{Given, Links};
use crate::message::as_fields;
use crate::report::portrait::Portrait;
use crate::report::{Seconds, Summary};
use crate::{Data, Model, PairSet, Result, RowName, UnknownIds, Warning};

/// The pairs, and what the columns are for. Start from the default and set what applies.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Training<'a> {
    /// Pairs known to share a class.
    pub similar: Option<PairSet<'a>>,
    /// Pairs known to differ.
    pub dissimilar: Option<PairSet<'a>>,
    /// Columns in which a row names, by their ids, partners who share its class.
    pub pairs_from: Vec<String>,
    /// What to do with partners who are not in the table.
    pub unknown_ids: UnknownIds,
    /// The column of ids.
    pub id: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns that hold categories, even if they look like numbers.
    pub categorical: Vec<String>,
    /// Survey weights.
    pub weights: Option<Weights<'a>>,
    /// Rows whose class is known, with its name. They name the classes, and don't affect the fit.
    pub known: Vec<(RowName, String)>,
    /// Sums over all the features, if the data and pairs given are only a random subsample of them.
    pub sums: Option<&'a Sums>,
}

/// Fits a model, with every row of `data` as the unlabeled sample.
///
/// A long file is streamed if [`Options::can_stream`] holds.
pub fn fit(data: &Data, training: &Training, options: &Options) -> Result<(Model, Summary)> {
    let started = Instant::now();
    options.validate()?;
    let sets = [training.similar, training.dissimilar];
    let points = sets.map(|set| set.and_then(PairSet::points));
    let data = members::widened(data, points);
    let roles = Roles::new(&data, training)?;
    let known = Known::new(&training.known)?;

    let given = Given {
        id: roles.id,
        pairs: sets,
        partners: &roles.partners,
        unknown_ids: training.unknown_ids,
        known: &known.rows,
    };
    let links = Links::read(&data, given)?;
    known.check_consistent(&links.known)?;

    let plan = Plan {
        options,
        may_stream: options.can_stream() && data.file.is_some() && training.sums.is_none(),
        pairs: links.pairs(),
        known_rows: &links.known,
    };
    let mut read = unlabeled::read(&data, &roles, training, plan, links.has_gaps())?;
    read.remarks.include("", links.check(&read.scanned)?);
    if training.sums.is_some() {
        let note = "these rows are a random subsample, which the counts, the verdict and the \
                    profiles describe; the weights come from all the data";
        read.remarks.notes.insert(0, note.to_owned());
    }
    let mut pairs = [0; 2];
    for relation in [1, 0] {
        pairs[relation] = match points[relation] {
            Some(members) => members::read(&mut read, relation, members)?,
            None => links.pairs()[relation].len(),
        };
    }

    let Unlabeled {
        encoding,
        mut sink,
        scanned,
        missing,
        mut remarks,
    } = read;
    let opening = data.opened_in
        + points
            .iter()
            .flatten()
            .map(|d| d.opened_in)
            .sum::<Duration>();
    let (streamed, reading) = (sink.is_streaming(), started.elapsed() - sink.summing);
    let fit = sink.fit(training.sums)?;

    let scores = (fit.classifier).scores(Points::new(&sink.known()?, encoding.dim())?)?;
    let classes = known.classes(&scores);
    let contradicted = classes
        .iter()
        .flat_map(|names| known.contradicted(names, &scores));
    let contradicted: Vec<_> = contradicted
        .map(|(at, w)| (w, Some(links.known[at])))
        .collect();
    // Known rows that all agree with the fit settle which class is which.
    let settled = classes.is_some() && contradicted.is_empty();
    let found = fit_warnings(&fit.report).filter(|(w, _)| !(settled && w.code == "may-be-swapped"));
    let with_id =
        |(warning, row): (Warning, Option<usize>)| warning.about(row.and_then(|row| links.id(row)));
    remarks
        .warnings
        .extend(found.chain(contradicted).map(with_id));

    let model = Model::new(encoding, classes, fit.classifier, &fit.report);
    let (kept, weights) = sink.kept()?;
    let summary = Summary {
        portrait: Portrait::new(&model, kept, weights)?.labelled(&data),
        model: model.clone(),
        rows: scanned.rows,
        pairs,
        missing,
        streamed,
        remarks,
        seconds: Seconds {
            read: (opening + reading).as_secs_f64(),
            solve: fit.report.solve_seconds,
            total: (opening + started.elapsed()).as_secs_f64(),
        },
        report: fit.report,
        naming: None,
    };
    Ok((model, summary.worded(as_fields)))
}

/// The library's warnings with their rows, and one for the worst verdict, so that it reaches those
/// who see only warnings.
fn fit_warnings(report: &Report) -> impl Iterator<Item = (Warning, Option<usize>)> {
    let verdict = report.assessment.as_ref().map(|found| found.verdict);
    let message = "partners are no more alike than chance allows, so the classes may mean nothing; \
                   check the pairs, collect more, or add columns that bear on the trait";
    let no_signal =
        (verdict == Some(Verdict::NoSignal)).then(|| (Warning::new("no-signal", message), None));
    let own = report.warnings.iter();
    own.map(|w| (Warning::new(&w.code, &w.message), w.row))
        .chain(no_signal)
}
