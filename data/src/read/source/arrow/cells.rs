//! Arrow's values as cells.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrowPrimitiveType};
use arrow_schema::{DataType, TimeUnit};

use crate::read::cell::Cell;
use crate::time::{DAY, SECOND};

/// A column's cell in a row.
pub type Getter<'a> = Box<dyn Fn(usize) -> Cell<'a> + 'a>;

pub fn other<'a>() -> Getter<'a> {
    Box::new(|_| Cell::Text(b"a value of another type"))
}

pub fn getter<'a>(array: &'a dyn Array) -> Getter<'a> {
    fn each<'a, T: ArrowPrimitiveType>(
        array: &'a dyn Array,
        cell: impl Fn(T::Native) -> Cell<'a> + 'a,
    ) -> Getter<'a> {
        let values = array.as_primitive::<T>().values();
        Box::new(move |row| cell(values[row]))
    }
    fn whole<'a, T: ArrowPrimitiveType<Native: Into<i64>>>(array: &'a dyn Array) -> Getter<'a> {
        each::<T>(array, |value| Cell::Integer(value.into()))
    }
    fn scaled<'a, T: ArrowPrimitiveType<Native: Into<i128>>>(
        array: &'a dyn Array,
        scale: i8,
    ) -> Getter<'a> {
        let divisor = 10_f64.powi(scale.into());
        each::<T>(array, move |value| Cell::Float(value.into() as f64 / divisor))
    }
    let date = |micros| Cell::Time { micros, utc: false };
    let get: Getter<'a> = match *array.data_type() {
        DataType::Float64 => each::<Float64Type>(array, Cell::Float),
        DataType::Float32 => each::<Float32Type>(array, |value| Cell::Float(value.into())),
        DataType::Float16 => each::<Float16Type>(array, |value| Cell::Float(value.into())),
        DataType::Int64 => whole::<Int64Type>(array),
        DataType::Int32 => whole::<Int32Type>(array),
        DataType::Int16 => whole::<Int16Type>(array),
        DataType::Int8 => whole::<Int8Type>(array),
        DataType::UInt64 => each::<UInt64Type>(array, |value| {
            i64::try_from(value).map_or(Cell::Float(value as f64), Cell::Integer)
        }),
        DataType::UInt32 => whole::<UInt32Type>(array),
        DataType::UInt16 => whole::<UInt16Type>(array),
        DataType::UInt8 => whole::<UInt8Type>(array),
        DataType::Decimal128(_, scale) => scaled::<Decimal128Type>(array, scale),
        DataType::Decimal64(_, scale) => scaled::<Decimal64Type>(array, scale),
        DataType::Decimal32(_, scale) => scaled::<Decimal32Type>(array, scale),
        DataType::Timestamp(unit, ref zone) => {
            let utc = zone.is_some();
            counts(array, move |count| Cell::Time { micros: micros(count, unit), utc })
        }
        DataType::Date32 => counts(array, move |days| date(DAY.saturating_mul(days))),
        DataType::Date64 => counts(array, move |millis| date(millis.saturating_mul(1_000))),
        DataType::Time32(unit) | DataType::Time64(unit) => {
            counts(array, move |count| Cell::Clock(micros(count, unit)))
        }
        DataType::Utf8 => {
            Box::new(|row| Cell::from_text(array.as_string::<i32>().value(row).as_bytes()))
        }
        DataType::LargeUtf8 => {
            Box::new(|row| Cell::from_text(array.as_string::<i64>().value(row).as_bytes()))
        }
        DataType::Utf8View => {
            Box::new(|row| Cell::from_text(array.as_string_view().value(row).as_bytes()))
        }
        DataType::BinaryView => Box::new(|row| Cell::from_text(array.as_binary_view().value(row))),
        DataType::Binary => Box::new(|row| Cell::from_text(array.as_binary::<i32>().value(row))),
        DataType::Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let dictionary = array.as_any_dictionary();
            let (keys, values) = (dictionary.normalized_keys(), getter(dictionary.values()));
            Box::new(move |row| values(keys[row]))
        }
        DataType::Null | DataType::Dictionary(..) => Box::new(|_| Cell::Empty),
        _ => other(),
    };
    match array.nulls() {
        Some(nulls) => Box::new(move |row| if nulls.is_null(row) { Cell::Empty } else { get(row) }),
        None => get,
    }
}

/// Every type of time is stored as a count of 32 or 64 bits.
fn counts<'a>(array: &dyn Array, cell: impl Fn(i64) -> Cell<'a> + 'a) -> Getter<'a> {
    let data = array.to_data();
    match array.data_type().primitive_width() {
        Some(4) => Box::new(move |row| cell(data.buffer::<i32>(0)[row].into())),
        _ => Box::new(move |row| cell(data.buffer::<i64>(0)[row])),
    }
}

fn micros(count: i64, unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => count.saturating_mul(SECOND),
        TimeUnit::Millisecond => count.saturating_mul(1_000),
        TimeUnit::Microsecond => count,
        TimeUnit::Nanosecond => count.div_euclid(1_000),
    }
}
