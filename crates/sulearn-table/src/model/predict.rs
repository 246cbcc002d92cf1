//! Scoring the rows of a table.

use sulearn::Points;

use crate::columns::encoder::Encoder;
use crate::internal::Output;
use crate::output::{exact, write_row};
use crate::source::Data;
use crate::words::quoted;
use crate::{Model, Remarks, Remedy, Result, Warning};

impl Model {
    pub(crate) fn score(&self, features: &[f64]) -> Result<Vec<f64>> {
        let classifier = self.classifier();
        Ok(classifier.scores(Points::new(features, classifier.dim())?)?)
    }

    /// The score of each row. A score of 0 or more is class 1.
    pub fn scores(&self, data: &Data) -> Result<(Vec<f64>, Remarks)> {
        let mut all = Vec::new();
        let (remarks, _) = Encoder::new(&self.file.encoding, data, None)?.scan(
            |_| Ok(Some(())),
            |features, _| self.score(&features),
            |scores| {
                all.extend(scores);
                Ok(())
            },
        )?;
        Ok((all, remarks))
    }
}

/// Writes CSV with `id`, `class`, `score` and, if the estimator gives one, `probability`.
///
/// Ids come from the column `id`, or else the model's column of ids, or else are row numbers.
pub fn predict(
    model: &Model,
    data: &Data,
    id: Option<&str>,
    output: &mut Output,
) -> Result<Remarks> {
    let encoding = &model.file.encoding;
    let given = id.map(|name| data.column("id", name)).transpose()?;
    let encoder = Encoder::new(encoding, data, given)?;
    let id = given.or(encoder.binding.id);
    let (classifier, classes) = (model.classifier(), model.class_names());

    let mut header = Vec::new();
    let probability = classifier.probability(0.0).map(|_| "probability");
    write_row(
        &mut header,
        ["id", "class", "score"].into_iter().chain(probability),
    );
    output.write(&header)?;
    let (mut remarks, scanned) = encoder.scan(
        |row| {
            let given = id.and_then(|column| row.cells.get(column));
            Ok(Some(given.map_or_else(
                || (row.index + 1).to_string(),
                |id| id.typed().into(),
            )))
        },
        |features, ids| {
            let mut csv = Vec::new();
            for (id, score) in ids.into_iter().zip(model.score(&features)?) {
                let class = classes[usize::from(score < 0.0)].to_owned();
                let probability = classifier.probability(score).map(exact);
                write_row(
                    &mut csv,
                    [id, class, exact(score)].into_iter().chain(probability),
                );
            }
            Ok(csv)
        },
        |csv| output.write(&csv),
    )?;
    if let (None, Some(name)) = (id, &encoding.id) {
        let message = format!(
            "there is no column {}, so ids are row numbers",
            quoted(name)
        );
        let remedy = Remedy::new("name another with {}", "id");
        remarks
            .warnings
            .push(Warning::new("no-id-column", message).remedy(remedy));
    }
    if let (None, Some((place, _))) = (id, scanned.first_gap()) {
        let message = format!(
            "the row at {place} is empty, so it is not scored and the row numbers below it don't count it"
        );
        let remedy = Remedy::new("delete it, write NA in it, or name rows by {}", "id");
        remarks
            .warnings
            .push(Warning::new("ambiguous-row", message).remedy(remedy));
    }
    Ok(remarks)
}
