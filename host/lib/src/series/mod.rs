//! Rows of values by bar: on the host, owned on an engine, and borrowed there.

mod device;
mod view;

use std::ops::Range;

pub use device::DeviceSeries;
pub use view::View;
pub(crate) use view::check_bars;

use crate::{Error, Result};

/// Rows of values in the host's memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    bars: Range<usize>,
    first_valid: Vec<usize>,
    pub(crate) values: Vec<f32>,
}

impl Series {
    pub(crate) fn zeroed(bars: Range<usize>, first_valid: Vec<usize>) -> Result<Self> {
        let (rows, width) = (first_valid.len(), bars.len());
        let values = bytemuck::allocation::try_zeroed_vec(rows.saturating_mul(width));
        let values = values.map_err(|()| {
            Error::OutOfMemory(format!("{rows} series of {width} bars do not fit in memory"))
        })?;
        Ok(Self { bars, first_valid, values })
    }

    pub(crate) fn valid_from(self, first_valid: Vec<usize>) -> Self {
        Self { first_valid, ..self }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.first_valid.len()
    }

    /// The bars that each row covers.
    pub fn bars(&self) -> Range<usize> {
        self.bars.clone()
    }

    /// A row's value on each of [`bars`](Self::bars), valid or not. Panics past the last row.
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.bars.len()..][..self.bars.len()]
    }

    /// The first bar on which a row is fully formed. It may lie outside [`bars`](Self::bars).
    /// Panics past the last row.
    pub fn first_valid(&self, row: usize) -> usize {
        self.first_valid[row]
    }

    /// A row's value on a bar, if that is covered and the row is valid by then.
    #[inline]
    pub fn get(&self, row: usize, bar: usize) -> Option<f32> {
        let known = row < self.rows() && self.bars.contains(&bar) && bar >= self.first_valid(row);
        known.then(|| self.row(row)[bar - self.bars.start])
    }

    /// One row after another, with NaN before its first valid bar.
    #[doc(hidden)]
    pub fn into_values(mut self) -> Vec<f32> {
        let Range { start, end } = self.bars;
        for (row, first) in self.values.chunks_mut(end - start).zip(self.first_valid) {
            row[..first.clamp(start, end) - start].fill(f32::NAN);
        }
        self.values
    }

    /// Each row, with NaN before its first valid bar.
    pub fn to_vectors(&self) -> Vec<Vec<f32>> {
        let row = |row| self.bars().map(|bar| self.get(row, bar).unwrap_or(f32::NAN)).collect();
        (0..self.rows()).map(row).collect()
    }
}
