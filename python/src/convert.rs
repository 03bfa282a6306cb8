//! Rust's values as plain Python ones.

use app::output::table::{Cell, Column, Kind};
use numpy::PyArray1;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;
use warpsweep::charts::short;

use crate::failure::{Result, system};

pub type Dict<'py> = Bound<'py, PyDict>;
/// Each column's name, whether it holds times, and its values.
pub type Table<'py> = Vec<(String, bool, Bound<'py, PyAny>)>;

/// A dict whose keys keep their order.
macro_rules! dict {
    ($py:expr, $($key:literal: $value:expr),* $(,)?) => {{
        let dict = pyo3::types::PyDict::new($py);
        $(dict.set_item($key, $value)?;)*
        dict
    }};
}
pub(crate) use dict;

/// What the command line's JSON of `value` reads as.
pub fn plain<'py>(py: Python<'py>, value: &impl Serialize) -> Result<Bound<'py, PyAny>> {
    let text = serde_json::to_string(value).map_err(system)?;
    Ok(py.import("json")?.call_method1("loads", (text,))?)
}

enum Values<'a> {
    Floats(Vec<f64>),
    Wholes(Vec<i64>),
    Bools(Vec<bool>),
    Texts(Vec<&'a str>),
}

/// Lines of cells as columns. An absent number is NaN.
pub fn table<'py, 'a>(
    py: Python<'py>,
    columns: Vec<Column>,
    lines: impl Iterator<Item = impl IntoIterator<Item = Cell<'a>>> + Send,
) -> Result<Table<'py>> {
    let empty = |column: &Column| match column.kind {
        Kind::F32 | Kind::F64 => Values::Floats(Vec::new()),
        Kind::Whole | Kind::Time => Values::Wholes(Vec::new()),
        Kind::Bool => Values::Bools(Vec::new()),
        Kind::Text => Values::Texts(Vec::new()),
    };
    let mut all: Vec<_> = columns.iter().map(empty).collect();
    py.detach(|| {
        for line in lines {
            all.iter_mut().zip(line).try_for_each(|(values, cell)| push(values, cell))?;
        }
        Ok::<_, crate::failure::Exception>(())
    })?;
    let named = columns.into_iter().zip(all).map(|(column, values)| {
        let values = match values {
            Values::Floats(values) => PyArray1::from_vec(py, values).into_any(),
            Values::Wholes(values) => PyArray1::from_vec(py, values).into_any(),
            Values::Bools(values) => PyArray1::from_vec(py, values).into_any(),
            Values::Texts(values) => values.into_bound_py_any(py)?,
        };
        Ok((column.name, column.kind == Kind::Time, values))
    });
    named.collect()
}

fn push<'a>(values: &mut Values<'a>, cell: Cell<'a>) -> Result<()> {
    match (values, cell) {
        (Values::Floats(values), Cell::Absent) => values.push(f64::NAN),
        (Values::Floats(values), Cell::F32(value)) => values.push(short(value)),
        (Values::Floats(values), Cell::F64(value)) => values.push(value),
        (Values::Wholes(values), Cell::Whole(value)) => values.push(value as i64),
        (Values::Wholes(values), Cell::Time(value)) => values.push(value),
        (Values::Bools(values), Cell::Bool(value)) => values.push(value),
        (Values::Texts(values), Cell::Text(value)) => values.push(value),
        (_, cell) => return Err(system(format_args!("{cell:?} is not of its column's type"))),
    }
    Ok(())
}
