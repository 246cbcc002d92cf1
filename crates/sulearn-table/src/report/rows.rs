//! What a fit infers of single rows and pairs, as CSV. Unlike the report, these files point to people.

use itertools::chain;

use super::Summary;
use crate::model::predict::id_of;
use crate::output::{Output, exact};
use crate::{Data, Result};

/// The rows' ids, or their numbers from 1.
fn ids(summary: &Summary, data: &Data) -> Result<Vec<String>> {
    data.collect(|row| Ok(Some(id_of(&row, summary.id))))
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
    output.write_row(header)?;
    let rows = posterior.probabilities.chunks(names.len());
    for (row, (id, probabilities)) in ids(summary, data)?.into_iter().zip(rows).enumerate() {
        let class = names[summary.model.class_of(probabilities)].clone();
        let probabilities = probabilities.iter().copied().map(exact);
        let drawn = draws.iter().map(|draw| names[draw[row] as usize].clone());
        output.write_row(chain!([id, class], probabilities, drawn))?;
    }
    Ok(())
}

/// Writes `a`, `b` and the `probability` that the pair holds, with its `kind` if some are dissimilar.
pub fn write_pairs(summary: &Summary, data: &Data, output: &mut Output) -> Result<()> {
    let ids = ids(summary, data)?;
    let width = if summary.pairs[1] > 0 { 4 } else { 3 };
    output.write_row(&["a", "b", "probability", "kind"][..width])?;
    let mut probabilities = summary.posterior().into_iter().flat_map(|of| &of.pairs);
    for (relation, kind) in ["similar", "dissimilar"].into_iter().enumerate() {
        for (at, &probability) in (0..summary.pairs[relation]).zip(&mut probabilities) {
            let [a, b] = match summary.paired_rows[relation].get(at) {
                Some(rows) => rows.map(|row| ids[row].clone()),
                // Points of their own go by their row numbers in their file.
                None => [1, 2].map(|member| (2 * at + member).to_string()),
            };
            output.write_row(&[&a, &b, &exact(probability), kind][..width])?;
        }
    }
    Ok(())
}
