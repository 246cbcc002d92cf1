//! What a fit infers of single rows and pairs, as CSV. Unlike the report, these files point to people.

use super::Summary;
use crate::internal::Output;
use crate::model::predict::id_of;
use crate::output::{exact, write_row};
use crate::{Data, Result};

/// The rows' ids, or their numbers from 1.
fn ids(summary: &Summary, data: &Data) -> Result<Vec<String>> {
    data.collect(|row| Ok(Some(id_of(&row, summary.id))))
}

fn write(
    output: &mut Output,
    header: &[impl AsRef<str>],
    rows: impl Iterator<Item = impl IntoIterator<Item = String>>,
) -> Result<()> {
    let mut csv = Vec::new();
    write_row(&mut csv, header);
    for row in rows {
        write_row(&mut csv, row);
        if csv.len() > 1 << 16 {
            output.write(&std::mem::take(&mut csv))?;
        }
    }
    output.write(&csv)
}

/// Writes `id`, `class`, `probability_NAME` for each class, and so many `draws`, for the `data` that were fitted.
pub fn write_rows(summary: &Summary, data: &Data, draws: usize, output: &mut Output) -> Result<()> {
    let (Some(posterior), names) = (summary.posterior(), summary.model.class_names()) else {
        return Ok(());
    };
    let draws = &posterior.draws[..draws.min(posterior.draws.len())];
    let mut header = vec!["id".to_owned(), "class".to_owned()];
    header.extend(names.iter().map(|name| format!("probability_{name}")));
    header.extend((1..=draws.len()).map(|draw| format!("draw_{draw}")));
    let rows = ids(summary, data)?
        .into_iter()
        .enumerate()
        .map(|(row, id)| {
            let probabilities = &posterior.probabilities[row * names.len()..][..names.len()];
            let mut cells = vec![id, names[summary.model.class_of(probabilities)].clone()];
            cells.extend(probabilities.iter().copied().map(exact));
            cells.extend(draws.iter().map(|draw| names[draw[row] as usize].clone()));
            cells
        });
    write(
        output,
        &header,
        rows.take(posterior.probabilities.len() / names.len()),
    )
}

/// Writes `a`, `b` and the `probability` that the pair holds, with its `kind` if some are dissimilar.
pub fn write_pairs(summary: &Summary, data: &Data, output: &mut Output) -> Result<()> {
    let ids = ids(summary, data)?;
    let width = if summary.pairs[1] > 0 { 4 } else { 3 };
    let pairs = [0, 1]
        .into_iter()
        .flat_map(|relation| (0..summary.pairs[relation]).map(move |at| (relation, at)));
    let cells = |((relation, at), &probability): ((usize, usize), &f64)| {
        let [a, b] = match summary.paired_rows[relation].get(at) {
            Some(rows) => rows.map(|row| ids[row].clone()),
            // Points of their own go by their row numbers in their file.
            None => [1, 2].map(|member| (2 * at + member).to_string()),
        };
        let kind = ["similar", "dissimilar"][relation].to_owned();
        [a, b, exact(probability), kind].into_iter().take(width)
    };
    let probabilities = summary.posterior().into_iter().flat_map(|of| &of.pairs);
    let header = &["a", "b", "probability", "kind"][..width];
    write(output, header, pairs.zip(probabilities).map(cells))
}
