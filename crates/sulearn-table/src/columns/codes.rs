//! Numbers that are no answers: codes for a refusal at `fit`, and values far from what the fit saw.

use itertools::{Itertools, chain};

use super::numbers::Numbers;

/// Distinct values with their counts, rising.
type Values<'a> = &'a [(f64, usize)];

/// A survey has no more codes at one end than this, and fewer answers than this show none.
const MOST_CODES: usize = 6;
const LEAST_ANSWERS: usize = 10;

/// Whether surveys write this number for "refused" and the like: −1 to −9, 7 to 9, 77, 998, −99.9 and so on.
pub(crate) fn is_code(value: f64) -> bool {
    let digits = value.abs().to_string().replace('.', "");
    match digits.as_bytes() {
        _ if value.abs() < 10.0 => value.fract() == 0.0 && !(0.0..7.0).contains(&value),
        [nines @ .., b'6'..=b'9'] if nines.iter().all(|digit| *digit == b'9') => true,
        [first @ b'6'..=b'8', rest @ ..] => rest.iter().all(|digit| digit == first),
        _ => false,
    }
}

/// The values at the two ends of a column that look like codes, and lie apart from the answers; and
/// any that is rather a [top code](is_top_code).
pub(super) fn likely_codes(numbers: &Numbers) -> (Vec<String>, Option<f64>) {
    let all = numbers.values();
    let mirrored = |values: Values| values.iter().rev().map(|&(x, n)| (-x, n)).collect_vec();
    let lows = all.iter().take_while(|(x, _)| *x < 0.0 && is_code(*x));
    let highs = all.iter().rev();
    let highs = highs.take_while(|(x, _)| *x > 0.0 && is_code(*x));
    // The high codes come off first, since the answers' true top says whether −1 is one of them.
    let [highs, lows] = [highs.count(), lows.count()].map(|n| (0..=n.min(MOST_CODES)).rev());
    let splits = highs.cartesian_product(lows);
    for (high, low) in splits.filter(|(high, low)| low + high + 2 <= all.len()) {
        let (below, rest) = all.split_at(low);
        let (answers, above) = rest.split_at(rest.len() - high);
        let is_above =
            high == 0 || is_far_above(above, answers) || is_above_a_scale(above, answers);
        let is_below = low == 0
            || is_far_above(&mirrored(below), &mirrored(answers))
            || is_below_zero(below, answers, numbers.count());
        if is_above && is_below && numbers.count() >= LEAST_ANSWERS {
            let top = is_top_code(above, answers, numbers).then(|| above[0].0);
            let codes = below.iter().chain(above.iter().filter(|_| top.is_none()));
            return (codes.map(|(code, _)| code.to_string()).collect(), top);
        }
    }
    (Vec::new(), None)
}

/// Whether a code may stand for "this much or more", as 99999 does among capital gains: it is all nines,
/// has no sibling such as 99998, holds few rows, and lies where a long tail of answers is heading.
fn is_top_code(codes: Values, answers: Values, numbers: &Numbers) -> bool {
    let (&[(code, count)], &[(low, _), .., (top, _)]) = (codes, answers) else {
        return false;
    };
    let mean = (numbers.sum() - code * count as f64) / (numbers.count() - count) as f64;
    // Amounts that fill as many digits as the code could reach it; counts must come nearer to 99.
    let reach = if code < 999.0 { 3.0 } else { 10.0 };
    let is_near = answers.len() >= 8 && reach * top > code && top - mean >= 3.0 * (mean - low);
    is_near && 20 * count <= numbers.count() && code.to_string().bytes().all(|digit| digit == b'9')
}

fn cells(values: Values) -> usize {
    values.iter().map(|(_, count)| count).sum()
}

/// Further off than the answers spread, or a pile well beyond where they thin out, as 99 is among ages.
fn is_far_above(codes: Values, answers: Values) -> bool {
    let (top, count) = (answers[answers.len() - 1].0, answers.len());
    let gap = codes[0].0 - top;
    // One 66 or 77 may be a true extreme.
    let is_plain = cells(codes) > 1 || codes[0].0.to_string().starts_with(['8', '9']);
    is_plain && codes[0].0 >= 8.0 && gap > (top - answers[0].0).max(5.0)
        || count >= 12 && cells(codes) >= 3 && gap > 3.0 * (top - answers[count - 6].0).max(1.0)
}

/// 8 or 9, and perhaps 7, beyond a scale that ends before a gap.
fn is_above_a_scale(codes: Values, scale: Values) -> bool {
    let ((top, at_top), low) = (scale[scale.len() - 1], scale[0].0);
    let unused = top - low + 1.0 - scale.len() as f64;
    let is_scale = scale.iter().all(|(x, _)| x.fract() == 0.0)
        && low <= 1.0
        && unused <= f64::from(scale.len() >= 5);
    // The tail of a count has gaps by accident, but few cells beside them.
    let is_telling = match codes[0].0 - top - 1.0 {
        gap @ 2.0.. => (at_top + cells(codes)) as f64 * gap >= 10.0,
        gap => gap == 1.0 && at_top >= 5 && (cells(codes) >= 3 || 25 * at_top >= cells(scale)),
    };
    is_scale
        && is_telling
        && cells(codes) < cells(scale)
        && codes.iter().any(|(x, _)| [8.0, 9.0].contains(x))
}

/// Negative codes among answers that are never negative, and are no mirror of them.
fn is_below_zero(codes: Values, answers: Values, total: usize) -> bool {
    let (low, high) = (answers[0].0, answers[answers.len() - 1].0);
    let is_minority = total >= 20 && 2 * cells(codes) < total;
    let (nearest, at_nearest) = codes[codes.len() - 1];
    low >= 0.0
        && match codes.iter().find(|(code, _)| *code > -7.0) {
            None => answers.len() > 2 * codes.len() + 1 || high != -codes[0].0,
            Some((least, _)) if low > 0.0 || nearest < -2.0 => {
                is_minority && (high > -least || nearest < -1.0 && high != -least)
            }
            Some((least, _)) => {
                // A bell-shaped column falls away smoothly through 0.
                let counts = answers.iter().take(3).map(|(_, count)| *count);
                let is_tail = chain([at_nearest], counts).is_sorted_by(|a, b| a < b);
                is_minority && cells(codes) >= 3 && high >= 2.0 - 3.0 * least && !is_tail
            }
        }
}

/// A range that holds all of a column's values, and bounds that further rows from its population hardly
/// ever pass. An end that fewer than `least` rows share is moved out to a round number.
pub(super) fn extent(numbers: &Numbers, least: usize) -> Option<([f64; 2], Option<[f64; 2]>)> {
    let values = numbers.values();
    let (&(low, at_low), &(high, at_high)) = (values.first()?, values.last()?);
    let power = 10f64.powf(((high - low) / 5.0).log10().floor());
    let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power);
    let step = steps.into_iter().find(|step| 5.0 * step >= high - low)?;
    // Rounding keeps the last bits of products out of the model.
    let times = |n: f64, step: f64| format!("{:.14e}", n * step).parse().unwrap_or(f64::NAN);
    let beyond = |x: f64, count: usize| match count >= least || x == 0.0 {
        true => x,
        false => f64::max(times((x / step + 1e-9).floor() + 1.0, step), x),
    };
    let (low, high) = (0.0 - beyond(-low, at_low), beyond(high, at_high));

    let (mean, spread, count) = (numbers.mean(), numbers.spread(), numbers.count() as f64);
    let is_count = !numbers.running.has_fractions && low >= 0.0;
    let least_margin = match is_count && high <= 7.0 {
        true => spread.max(1.5),
        false => high - low,
    };
    // The further the extreme lies from the mean, the heavier the tail, and the more room it needs.
    let margin = |distance: f64| {
        (distance * (distance / spread) / 2.0).max(least_margin) * (1.0 + 30.0 / count)
    };
    let mut bounds = [low - margin(mean - low), high + margin(high - mean)];
    // Answers that pile up at an edge are those of a scale, which ends there.
    let is_pile = |cells: usize| is_count && count >= 100.0 && cells as f64 >= count / 25.0;
    if (4.0..=7.0).contains(&high) && is_pile(at_high) {
        let ends_surely = high == 7.0 && at_high >= 20;
        bounds[1] = high + if ends_surely { 0.5 } else { 1.5 };
    }
    if is_count && count >= 100.0 && low >= 1.0 || is_pile(at_low) && high > 1.0 {
        bounds[0] = bounds[0].max(-0.5);
    }
    if low >= 0.0 && count >= 30.0 {
        // Where no answer is negative, −9 and −99 are codes, however widely the answers spread.
        bounds[0] = bounds[0].max(-6.5);
    }
    let fine = power / 10.0;
    let bounds: [f64; 2] = [
        times((bounds[0] / fine).ceil(), fine).min(low - fine.min(0.5)),
        times((bounds[1] / fine).ceil(), fine),
    ];
    // A constant column has no weight, so no value of it does harm.
    let is_sound = bounds.iter().all(|x| x.is_finite()) && bounds[0] < low && high < bounds[1];
    (low.is_finite() && high.is_finite()).then_some(([low, high], is_sound.then_some(bounds)))
}
