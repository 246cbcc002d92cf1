//! Numbers that are no answers: codes for a refusal at `fit`, and values far from what the fit saw.

use super::encoding::Seen;
use super::numbers::Numbers;

/// How many cells at the two sides of a gap, times its width, show that it is no accident.
const GAP_EVIDENCE: usize = 10;

/// The values of a column that look like codes for a missing answer.
pub(super) fn likely_codes(numbers: &Numbers) -> Vec<f64> {
    let Numbers { low, high, .. } = *numbers;
    let apart = |code: &&f64| {
        let negative_among_counts = **code < 0.0 && low >= 0.0;
        let (gap, near) = ((low - **code).max(**code - high), (high - low).max(5.0));
        low <= high && (negative_among_counts || gap > near)
    };
    let mut codes: Vec<_> = numbers.codes.iter().filter(apart).copied().collect();
    if numbers.whole {
        codes.extend(above_a_scale(numbers).into_iter().map(f64::from));
        codes.extend(below_zero(numbers).into_iter().map(f64::from));
    }
    codes.sort_by(f64::total_cmp);
    codes.dedup();
    codes
}

fn held(numbers: &Numbers, values: std::ops::RangeInclusive<i32>) -> Vec<i32> {
    values
        .filter(|&value| numbers.count_of(value) > 0)
        .collect()
}

/// 7, 8 or 9, where the other answers are a scale that ends before a gap.
fn above_a_scale(numbers: &Numbers) -> Vec<i32> {
    let values = held(numbers, 0..=9);
    let Some(gap) = values.windows(2).rposition(|pair| pair[1] > pair[0] + 1) else {
        return Vec::new();
    };
    let (scale, codes) = values.split_at(gap + 1);
    let (top, width) = (scale[gap], (codes[0] - scale[gap] - 1) as usize);
    let beside = codes
        .iter()
        .chain([&top])
        .map(|&value| numbers.count_of(value));
    let is_scale = scale.len() >= 2 && top - scale[0] <= scale.len() as i32 && scale[0] <= 3;
    let telling =
        numbers.high >= 8.0 && numbers.high <= 9.0 && beside.sum::<usize>() * width >= GAP_EVIDENCE;
    if is_scale && telling && codes[0] >= 7 {
        codes.to_vec()
    } else {
        Vec::new()
    }
}

/// Small negative numbers, where the other answers are positive and no mirror of them.
fn below_zero(numbers: &Numbers) -> Vec<i32> {
    let codes = held(numbers, -9..=-1);
    let Some(&nearest) = codes.last().filter(|_| numbers.low >= -9.0) else {
        return Vec::new();
    };
    let has_zero = numbers.count_of(0) > 0;
    let cells: usize = codes.iter().map(|&code| numbers.count_of(code)).sum();
    let is_apart = match nearest {
        -1 if has_zero => codes.len() == 1 && numbers.high >= 5.0 && cells >= 3,
        -1 => numbers.high > -f64::from(codes[0]),
        -2 if has_zero => codes.len() == 1 && numbers.high >= 5.0 && cells >= 3,
        _ => numbers.high >= 1.0 && numbers.high != -f64::from(codes[0]),
    };
    let is_minority = numbers.count >= 20 && 3 * cells < numbers.count && codes.len() <= 4;
    if is_apart && is_minority {
        codes
    } else {
        Vec::new()
    }
}

/// The range of a column, and limits that further rows from its population hardly ever pass.
pub(super) fn seen(numbers: &Numbers) -> Seen {
    let ((low, high), mean) = (numbers.range(), numbers.mean());
    let (spread, count) = (numbers.spread(), numbers.count as f64);
    // The further the extreme lies from the mean, the heavier the tail, and the more room it needs.
    let margin = |distance: f64| {
        let is_scale = numbers.whole && low >= 0.0 && high <= 7.0;
        let least = if is_scale {
            spread.max(1.5)
        } else {
            high - low
        };
        (distance * (distance / spread) / 2.0).max(least) * (1.0 + 30.0 / count)
    };
    let mut limits = [low - margin(mean - low), high + margin(high - mean)];
    if numbers.whole && count >= 100.0 {
        let is_common = |value: f64| numbers.count_of(value as i32) as f64 >= count / 25.0;
        // Answers that pile up at an edge are those of a scale, which ends there.
        if (4.0..=7.0).contains(&high) && low >= 0.0 && is_common(high) {
            limits[1] = high + 1.5;
        }
        if low >= 1.0 || low == 0.0 && is_common(0.0) && high > 1.0 {
            limits[0] = limits[0].max(-0.5);
        }
    }
    // Rounding keeps the last bits of sums out of the model.
    let step = 10f64.powf((high - low).log10().floor() - 1.0);
    let round = |steps: f64| format!("{:.12e}", steps * step).parse().unwrap_or(f64::NAN);
    let limits: [f64; 2] = [
        round((limits[0] / step).floor()),
        round((limits[1] / step).ceil()),
    ];
    Seen {
        range: [low, high],
        // A constant column has no weight, so no value of it does harm.
        limits: (limits.iter().all(|x| x.is_finite()) && limits[0] < low && high < limits[1])
            .then_some(limits),
    }
}
