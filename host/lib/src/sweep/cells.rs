//! The best of a sweep's rows for each value of one or two params, found as the rows go by.

use crate::error::Result;
use crate::sweep::{Axis, places};
use crate::{Batch, Strategy, SweepOptions};

/// The cells of a map. The first param varies fastest.
#[derive(Debug)]
pub struct Cells {
    /// Where a row has each mapped param.
    pub places: Vec<usize>,
    /// The lowest value of each of a param's groups, rising.
    pub axes: Vec<Vec<f32>>,
    /// That of each cell's best row.
    pub scores: Vec<Option<f64>>,
    /// The best row of each cell, one after another.
    rows: Vec<f32>,
    width: usize,
}

impl Cells {
    /// A param with over `most` values is cut into that many groups.
    pub fn new(
        strategy: &Strategy,
        options: &SweepOptions,
        params: &[&str],
        most: usize,
    ) -> Result<Self> {
        let places = places(strategy, params)?;
        let (space, all) = (strategy.space()?, Axis::all(strategy)?);
        let groups = |&place: &usize| {
            let (axis, whole) = (&all[place], strategy.program().params()[place].whole);
            let continuous = !whole && space.ranges()[place].is_some_and(|r| r.step.is_none());
            // No random row lands on the very end of a range, so no group starts there.
            let len = (axis.len() - u64::from(continuous && !options.rows.is_grid())).max(1);
            let count = len.min(most as u64);
            let mut lowest: Vec<_> = (0..count).map(|group| axis.at(group * len / count)).collect();
            lowest.dedup();
            lowest
        };
        let axes: Vec<_> = places.iter().map(groups).collect();
        let (count, width) = (axes.iter().map(Vec::len).product(), all.len());
        Ok(Self { places, axes, scores: vec![None; count], rows: vec![0.0; count * width], width })
    }

    /// `options` are the sweep's own. Of equal rows, the first stays.
    pub fn add(&mut self, batch: &Batch, options: &SweepOptions) {
        for row in 0..batch.len() {
            let (metrics, params) = (batch.metrics(row), batch.params(row));
            let score = options.by.score(&metrics).filter(|_| options.admits(&metrics));
            let cell = self.places.iter().zip(&self.axes).rfold(0, |cell, (&place, axis)| {
                let above = axis.partition_point(|&lowest| lowest <= params[place]);
                cell * axis.len() + above.saturating_sub(1)
            });
            if options.by.sort_key(score) > options.by.sort_key(self.scores[cell]) {
                self.scores[cell] = score;
                self.rows[cell * self.width..][..self.width].copy_from_slice(params);
            }
        }
    }

    /// The params of a cell's best row, if it has one.
    pub fn row(&self, cell: usize) -> Option<&[f32]> {
        self.scores[cell].map(|_| &self.rows[cell * self.width..][..self.width])
    }
}
