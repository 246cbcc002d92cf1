//! Arrow's arrays as columns. The readers of SPSS and Parquet files both give them.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrowPrimitiveType as Primitive, PrimitiveArray, downcast_integer_array};
use arrow_schema::{DataType, TimeUnit};

use super::single;
use crate::Column;
use crate::cell::DAY_SECONDS;

/// Longer integers are kept as text, since they may be ids.
const EXACT: f64 = (1_u64 << 53) as f64;

fn numbers<T: Primitive>(array: &dyn Array, number: impl Fn(T::Native) -> f64) -> Vec<f64> {
    let values = array.as_primitive::<T>().values().iter();
    let mut all: Vec<f64> = values.copied().map(number).collect();
    for (value, is_present) in all.iter_mut().zip(array.nulls().into_iter().flatten()) {
        *value = if is_present { *value } else { f64::NAN };
    }
    all
}

fn texts(array: &dyn Array, text: impl Fn(usize) -> String) -> Column {
    let cell = |at| array.is_valid(at).then(|| text(at));
    Column::Text((0..array.len()).map(cell).collect())
}

fn integers<T: Primitive<Native: Into<i128>>>(array: &PrimitiveArray<T>) -> Column {
    let all = numbers::<T>(array, |x| x.into() as f64);
    match all.iter().any(|x| x.abs() >= EXACT) {
        true => texts(array, |at| array.value(at).into().to_string()),
        false => Column::Numbers(all),
    }
}

fn decimals<T: DecimalType>(array: &dyn Array) -> Column {
    texts(array, |at| array.as_primitive::<T>().value_as_string(at))
}

/// The seconds of an array that counts them in `unit`, in any of the types that do.
fn seconds(array: &dyn Array, unit: &TimeUnit) -> Vec<f64> {
    let per_second: i64 = match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    };
    // The whole seconds apart, so that one moment is one number in every unit.
    let seconds = |n: i64| (n / per_second) as f64 + (n % per_second) as f64 / per_second as f64;
    let data = array.to_data();
    let cell = |at: usize| match array.data_type() {
        _ if array.is_null(at) => f64::NAN,
        DataType::Time32(_) => seconds(data.buffer::<i32>(0)[at].into()),
        _ => seconds(data.buffer::<i64>(0)[at]),
    };
    (0..array.len()).map(cell).collect()
}

/// Bytes as the text that they spell, or else in hexadecimal; sixteen of them as a UUID.
fn spelled(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains(char::is_control) => text.to_owned(),
        _ => (bytes.iter().enumerate())
            .map(|(at, byte)| match (bytes.len(), at) {
                (16, 4 | 6 | 8 | 10) => format!("-{byte:02x}"),
                _ => format!("{byte:02x}"),
            })
            .collect(),
    }
}

/// `None` for a type that is no column of cells, such as a list.
pub(super) fn column(array: &dyn Array) -> Option<Column> {
    use DataType as T;
    Some(match array.data_type() {
        T::Null => Column::Numbers(vec![f64::NAN; array.len()]),
        T::Boolean => texts(array, |at| {
            ["False", "True"][usize::from(array.as_boolean().value(at))].into()
        }),
        T::Float64 => Column::Numbers(numbers::<Float64Type>(array, |x| x)),
        T::Float32 => Column::Numbers(numbers::<Float32Type>(array, single)),
        T::Float16 => Column::Numbers(numbers::<Float16Type>(array, |x| single(x.into()))),
        T::Decimal32(..) => decimals::<Decimal32Type>(array),
        T::Decimal64(..) => decimals::<Decimal64Type>(array),
        T::Decimal128(..) => decimals::<Decimal128Type>(array),
        T::Decimal256(..) => decimals::<Decimal256Type>(array),
        T::Date32 => Column::Dates(numbers::<Date32Type>(array, |n| f64::from(n) * DAY_SECONDS)),
        T::Date64 => Column::Dates(seconds(array, &TimeUnit::Millisecond)),
        T::Timestamp(unit, _) => Column::Dates(seconds(array, unit)),
        T::Duration(unit) | T::Time32(unit) | T::Time64(unit) => {
            Column::Durations(seconds(array, unit))
        }
        T::Utf8 => texts(array, |at| array.as_string::<i32>().value(at).into()),
        T::LargeUtf8 => texts(array, |at| array.as_string::<i64>().value(at).into()),
        T::Utf8View => texts(array, |at| array.as_string_view().value(at).into()),
        T::Binary => texts(array, |at| spelled(array.as_binary::<i32>().value(at))),
        T::LargeBinary => texts(array, |at| spelled(array.as_binary::<i64>().value(at))),
        T::BinaryView => texts(array, |at| spelled(array.as_binary_view().value(at))),
        T::FixedSizeBinary(_) => texts(array, |at| spelled(array.as_fixed_size_binary().value(at))),
        T::Dictionary(..) => {
            let keys = array.as_any_dictionary();
            let levels = column(keys.values())?;
            let Column::Numbers(keys) = column(keys.keys())? else {
                return None;
            };
            let level =
                |key: f64| (!key.is_nan()).then(|| levels.cell(key as usize).typed().into());
            Column::Categories(keys.into_iter().map(level).collect())
        }
        _ => downcast_integer_array!(array => integers(array), _ => return None),
    })
}
