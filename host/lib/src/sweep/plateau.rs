//! Ranks a row by the mean over itself and the rows one step away in any one param.

use dsl::words::{amount, thousands};

use super::axis::Axis;
use super::judge::Judge;
use super::rank::{Place, keep_smallest};
use super::{Batch, Rows};
use crate::Strategy;
use crate::error::{Result, input};

/// Every cell's score is held until the end.
const MAX_CELLS: u64 = 20_000_000;

pub(super) struct Plateau {
    axes: Vec<Vec<f32>>,
    /// For each combination, the last param varying fastest. NaN is one that was not run.
    merits: Vec<f64>,
    /// The rows that may be ranked, and their cells.
    candidates: Vec<(u32, u32)>,
}

impl Plateau {
    pub fn check(strategy: &Strategy, rows: &Rows) -> Result<()> {
        if !rows.is_grid() {
            return Err(input!(
                "`plateau` ranks a row by its neighbours in the grid, so it cannot go with random \
                 or listed rows; sweep the grid, with --points or --range to size it"
            ));
        }
        let cells = strategy.space()?.grid_size();
        if cells > MAX_CELLS as f64 {
            let (cells, limit) = (amount(cells), thousands(MAX_CELLS));
            return Err(input!(
                "the grid has {cells} rows, and the limit for `plateau` is {limit}; use larger steps"
            ));
        }
        Ok(())
    }

    pub fn new(strategy: &Strategy) -> Result<Self> {
        let axes: Vec<_> = Axis::all(strategy)?.iter().map(Axis::distinct).collect();
        let merits = vec![f64::NAN; axes.iter().map(Vec::len).product()];
        Ok(Self { axes, merits, candidates: Vec::new() })
    }

    pub fn add(&mut self, batch: &Batch, judge: &Judge) {
        for row in 0..batch.len() {
            let cell = self.axes.iter().zip(batch.params(row)).fold(0, |cell, (axis, value)| {
                cell * axis.len() + axis[1..].partition_point(|next| next <= value)
            });
            self.merits[cell] = judge.merit(batch, row);
            if judge.admits(batch, row) {
                self.candidates.push((batch.first_index() as u32 + row as u32, cell as u32));
            }
        }
    }

    /// The numbers of the best rows with their neighbourhoods' merits, best first.
    pub fn best(&self, count: usize) -> Vec<(u64, f64)> {
        // Were rows with no score passed over, a spike among ruins would look like a plateau.
        let finite = self.merits.iter().copied().filter(|merit| merit.is_finite());
        let floor = finite.fold(f64::INFINITY, f64::min);
        let means = self.candidates.iter().map(|&(row, cell)| (row.into(), self.mean(cell, floor)));
        let mut best: Vec<_> = means.collect();
        let place = |&(row, merit): &(u64, f64)| Place::new(merit, row);
        keep_smallest(&mut best, count, place);
        best.sort_unstable_by_key(place);
        best
    }

    fn mean(&self, cell: u32, floor: f64) -> f64 {
        let cell = cell as usize;
        let (mut sum, mut count, mut stride) = (self.merits[cell], 1.0, 1);
        for axis in self.axes.iter().rev() {
            let place = cell / stride % axis.len();
            let below = (place > 0).then(|| cell - stride);
            let above = (place + 1 < axis.len()).then(|| cell + stride);
            for merit in [below, above].into_iter().flatten().map(|cell| self.merits[cell]) {
                if !merit.is_nan() {
                    (sum, count) = (sum + merit.max(floor), count + 1.0);
                }
            }
            stride *= axis.len();
        }
        if sum.is_finite() { sum / count } else { f64::NEG_INFINITY }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broad_hill_beats_a_spike_among_ruins() {
        let (ruin, unrun) = (f64::NEG_INFINITY, f64::NAN);
        let merits = vec![9.0, ruin, 3.0, 4.0, ruin, -3.0, unrun, 5.0];
        let candidates = [0, 1, 2, 3, 5, 7].map(|cell| (cell, cell)).into();
        let axes = vec![vec![0.0, 1.0], vec![0.0, 1.0, 2.0, 3.0]];
        let best = Plateau { axes, merits, candidates }.best(9);
        let expected = [(7, 4.5), (3, 4.0), (2, 4.0 / 3.0), (0, 1.0), (5, -3.0), (1, ruin)];
        assert_eq!(best, expected);
    }
}
