//! Series that an engine's memory owns, and the uploads that make them.

use std::fmt;
use std::ops::Range;

use super::View;
use super::view::check_bars;
use crate::error::{Result, input};
use crate::{Engine, Series};
use engine::Matrix;

/// Rows of values in an engine's memory, which is freed for reuse when this is dropped.
pub struct DeviceSeries {
    pub(crate) engine: Engine,
    pub(crate) matrix: Matrix,
    pub(crate) bars: Range<usize>,
    pub(crate) first_valid: Vec<usize>,
}

impl DeviceSeries {
    /// Borrows all of it.
    pub fn view(&self) -> View<'_> {
        View::new(&self.engine, self.matrix.view(), self.bars.start, &self.first_valid)
    }

    /// Borrows one row.
    pub fn row(&self, row: usize) -> Result<View<'_>> {
        self.view().row(row)
    }

    /// Copies all of it to the host.
    pub fn download(&self) -> Result<Series> {
        self.view().download()
    }
}

impl fmt::Debug for DeviceSeries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DeviceSeries").field(&self.view()).finish()
    }
}

impl Engine {
    /// Copies one series to the engine. It is valid from its first value that is not NaN, and
    /// every value from there on must be finite.
    pub fn upload_series(&self, values: &[f32]) -> Result<DeviceSeries> {
        self.upload_matrix(values, 1)
    }

    /// As [`upload_series`](Self::upload_series), for so many rows that follow one another.
    pub fn upload_matrix(&self, values: &[f32], rows: usize) -> Result<DeviceSeries> {
        if rows == 0 || !values.len().is_multiple_of(rows) {
            return Err(input!("{} values do not make {rows} rows of one length", values.len()));
        }
        let bars = values.len() / rows;
        check_bars(bars)?;
        let first_valid = values.chunks(bars).enumerate().map(|(row, values)| {
            let first = values.iter().position(|value| !value.is_nan()).unwrap_or(bars);
            match (first..bars).find(|&bar| !values[bar].is_finite()) {
                None => Ok(first),
                Some(bar) => Err(input!(
                    "row {row}, bar {bar}: expected a finite value, found {}; only the start of a \
                     series may be NaN",
                    values[bar]
                )),
            }
        });
        let first_valid = first_valid.collect::<Result<_>>()?;
        let mut matrix = self.runtime().matrix(rows, bars)?;
        matrix.write(0, 0, values)?;
        Ok(DeviceSeries { engine: self.clone(), matrix, bars: 0..bars, first_valid })
    }
}
