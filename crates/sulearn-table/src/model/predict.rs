//! Scoring and classing the rows of a table.

use std::borrow::Cow;

use itertools::{Itertools, chain};
use sulearn::Verdict;

use super::own_pairs::{OwnPairs, Ties};
use crate::columns::Encoder;
use crate::features::Features;
use crate::internal::Output;
use crate::limits::append;
use crate::output::{exact, write_row};
use crate::source::{Block, Data, Row, Scanned};
use crate::words::quoted;
use crate::{Model, Remarks, Result, Warning};

/// The classes of a table's rows. Lists run row after row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Classified {
    /// Each row's class, as a place in [`Model::class_names`].
    pub classes: Vec<usize>,
    /// With two classes, one score a row, which is 0 or more for the first class. With more, one for each class.
    pub scores: Vec<f64>,
    /// One for each class, if the estimator gives them.
    pub probabilities: Option<Vec<f64>>,
    /// The share of the rows' own pairs that seems formed regardless of class, if any were given.
    pub arbitrary_share: Option<f64>,
    /// What the user should hear about the table and its pairs.
    pub remarks: Remarks,
}

impl Model {
    pub(crate) fn score(&self, features: &Features) -> Result<Vec<f64>> {
        Ok(self.classifier().scores(features.rows()?)?)
    }

    /// The number of scores that a row has.
    pub(crate) fn width(&self) -> usize {
        match self.n_classes() {
            2 => 1,
            classes => classes,
        }
    }

    /// The class of a row with these scores. A tie goes to the first.
    pub(crate) fn class_of(&self, scores: &[f64]) -> usize {
        match scores {
            [score] => usize::from(*score < 0.0),
            _ => (scores.iter().position_min_by(|a, b| b.total_cmp(a))).unwrap_or(0),
        }
    }

    /// Each class's probability, if the estimator gives them. Those of two classes are not held away from
    /// 0 and 1, which would tie rows whose scores differ.
    fn probabilities(&self, scores: &[f64]) -> Option<Vec<f64>> {
        let both = |score: &f64| [*score, -score].map(|f| self.classifier().probability(f));
        let exact: Option<Vec<f64>> = scores.iter().flat_map(both).collect();
        let probabilities = exact.or_else(|| self.classifier().probabilities(scores));
        probabilities.map(|own| self.with_doubt(own))
    }

    fn with_doubt(&self, mut probabilities: Vec<f64>) -> Vec<f64> {
        let doubt = self.file.fit.doubt.unwrap_or(0.0);
        sulearn::allow_for_doubt(&mut probabilities, self.n_classes(), doubt);
        probabilities
    }

    /// The score of each row. A score of 0 or more is class 1. More than two classes have one score each.
    pub fn scores(&self, data: &Data) -> Result<(Vec<f64>, Remarks)> {
        let (scores, remarks, _) = self.scan(&Encoder::new(&self.file.encoding, data, None)?)?;
        Ok((scores, remarks))
    }

    fn scan(&self, encoder: &Encoder) -> Result<(Vec<f64>, Remarks, Scanned)> {
        let mut all = Vec::new();
        let score = |features, _| self.score(&features);
        let (mut remarks, scanned) =
            encoder.scan(|_| Ok(Some(())), score, |more| append(&mut all, &more))?;
        remarks.warnings.extend(self.caution());
        Ok((all, remarks, scanned))
    }

    /// Classes rows by their features and by their `own` pairs, in time that is linear in the pairs.
    ///
    /// The rows need not be those of the fit. With pairs, the scores are the log-odds of the posterior.
    pub fn classify(&self, data: &Data, own: &OwnPairs) -> Result<Classified> {
        Ok(self.classify_bound(&self.encoder(data, own)?, own)?.0)
    }

    /// An encoder for the table, with any column of ids that `own` names.
    fn encoder<'a>(&'a self, data: &Data<'a>, own: &OwnPairs) -> Result<Encoder<'a>> {
        let id = (own.id.as_ref().map(|name| data.column("id", name))).transpose()?;
        let mut encoder = Encoder::new(&self.file.encoding, data, id)?;
        encoder.id = id.or(encoder.id);
        Ok(encoder)
    }

    fn classify_bound(&self, encoder: &Encoder, own: &OwnPairs) -> Result<(Classified, Scanned)> {
        let ties = (own.option().map(|_| Ties::read(self, encoder, own))).transpose()?;
        let (mut scores, mut remarks, scanned) = self.scan(encoder)?;
        let (mut probabilities, mut arbitrary_share) = (self.probabilities(&scores), None);
        // Where the pairs showed no classes, they would only spread noise.
        if let Some(ties) = ties.filter(|_| self.verdict() != Some(Verdict::NoSignal)) {
            let by_features = self.classifier().probabilities(&scores).unwrap_or_default();
            let (posterior, more) = ties.posterior(&by_features, &scanned)?;
            remarks.include("", more);
            let rows = posterior.probabilities.chunks_exact(self.n_classes());
            scores = rows.flat_map(log_odds).collect();
            probabilities = Some(self.with_doubt(posterior.probabilities));
            arbitrary_share = Some(posterior.arbitrary_share);
        }
        let rows = scores.chunks_exact(self.width());
        let classified = Classified {
            classes: rows.map(|scores| self.class_of(scores)).collect(),
            scores,
            probabilities,
            arbitrary_share,
            remarks,
        };
        Ok((classified, scanned))
    }

    /// The header of what [`predict`] writes.
    fn header(&self) -> Vec<u8> {
        let rest = match &self.class_names()[..] {
            [_, _] if self.gives_probabilities() => vec!["score".into(), "probability".into()],
            [_, _] => vec!["score".into()],
            names => (names.iter().map(|name| format!("probability_{name}"))).collect(),
        };
        let mut csv = Vec::new();
        write_row(&mut csv, chain(["id".into(), "class".into()], rest));
        csv
    }

    /// The lines below it, for some rows with these ids. `probabilities` may be empty.
    fn lines(&self, ids: Vec<String>, scores: &[f64], probabilities: &[f64]) -> Vec<u8> {
        let (mut csv, names) = (Vec::new(), self.class_names());
        let mut probabilities = probabilities.chunks_exact(names.len());
        for (id, scores) in ids.iter().zip(scores.chunks_exact(self.width())) {
            let numbers = match (scores, probabilities.next()) {
                ([score], Some(probabilities)) => &[*score, probabilities[0]],
                (_, probabilities) => probabilities.unwrap_or(scores),
            };
            let texts = [id, &names[self.class_of(scores)]].map(Cow::from);
            let numbers = numbers.iter().map(|&x| exact(x).into());
            write_row(&mut csv, chain(texts, numbers));
        }
        csv
    }
}

/// The scores that give one row's probabilities: of two classes the first against the second, and
/// of more, each against the mean of all.
fn log_odds(probabilities: &[f64]) -> Vec<f64> {
    let log = |p: &f64| p.max(f64::MIN_POSITIVE).ln();
    let logs = probabilities.iter().map(log).collect_vec();
    let mean = logs.iter().sum::<f64>() / logs.len() as f64;
    match logs[..] {
        [first, second] => vec![first - second],
        _ => logs.iter().map(|log| log - mean).collect(),
    }
}

/// Writes CSV with `id` and `class`. Two classes also have `score` and, if the estimator gives one,
/// `probability`; more have `probability_NAME` for each.
///
/// Ids come from the column that `own` names, or else the model's column of ids, or else are row
/// numbers. Without pairs, no rows are held in memory.
pub fn predict(model: &Model, data: &Data, own: &OwnPairs, output: &mut Output) -> Result<Remarks> {
    let encoder = model.encoder(data, own)?;
    let id = encoder.id;
    output.write(&model.header())?;
    let write = |csv: Vec<u8>| output.write(&csv);
    let (mut remarks, scanned) = if own.option().is_some() {
        let (found, scanned) = model.classify_bound(&encoder, own)?;
        let probabilities = found.probabilities.unwrap_or_default();
        let lines = |block: &Block| {
            let ids = block.gather(id.map_or(0, |id| id + 1), |row| Ok([id_of(&row, id)]))?;
            let scores = found.scores.get(block.first * model.width()..);
            let probabilities = probabilities.get(block.first * model.n_classes()..);
            Ok(model.lines(ids, scores.unwrap_or(&[]), probabilities.unwrap_or(&[])))
        };
        encoder.data.scan(lines, write)?;
        (found.remarks, scanned)
    } else {
        let lines = |features, ids| {
            let scores = model.score(&features)?;
            let probabilities = model.probabilities(&scores).unwrap_or_default();
            Ok(model.lines(ids, &scores, &probabilities))
        };
        let (mut remarks, scanned) = encoder.scan(|row| Ok(Some(id_of(row, id))), lines, write)?;
        remarks.warnings.extend(model.caution());
        (remarks, scanned)
    };
    if id.is_none() {
        remarks.warnings.extend(numbering(model, &scanned));
    }
    Ok(remarks)
}

/// A row's id in that column, or else its number from 1.
pub(crate) fn id_of(row: &Row, column: Option<usize>) -> String {
    match column {
        Some(column) => row.cell(column).typed().into_owned(),
        None => (row.index + 1).to_string(),
    }
}

/// What may be amiss when ids are row numbers.
fn numbering(model: &Model, scanned: &Scanned) -> impl Iterator<Item = Warning> {
    let lost = model.file.encoding.id.as_deref().map(quoted).map(|name| {
        let message = format!("there is no column {name}, so ids are row numbers");
        Warning::new("no-id-column", message).remedy("name another with {id}")
    });
    let gap = scanned.first_gap().map(|(place, _)| {
        let message = format!(
            "the row at {place} is empty or a total, so it is not scored and the row numbers below it don't count it"
        );
        Warning::new("ambiguous-row", message).remedy("delete it, write NA in it, or name rows by {id}")
    });
    chain(lost, gap)
}
