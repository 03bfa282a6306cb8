//! Ranks a row by the mean over itself and the rows one step away in any one param.

use dsl::words::{amount, thousands};
use serde::{Deserialize, Serialize};

use super::axis::Axis;
use super::judge::Judge;
use super::rank::{Place, keep_smallest};
use super::{Batch, Rows};
use crate::Strategy;
use crate::error::{Result, input};

/// Every cell's score is held until the end.
const MAX_CELLS: u64 = 20_000_000;

/// One row's own merit. Its cell counts the grid's combinations, the last param varying fastest.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Merit {
    merit: f64,
    cell: u32,
    /// Its number, or `UNRANKED`.
    row: u32,
}

/// Such a row cannot win, but counts as a neighbour.
const UNRANKED: u32 = u32::MAX;

pub(super) struct Plateau {
    axes: Vec<Vec<f32>>,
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
        Ok(Self { axes: Axis::all(strategy)?.iter().map(Axis::distinct).collect() })
    }

    pub fn merits(&self, batch: &Batch, judge: &Judge) -> impl Iterator<Item = Merit> {
        (0..batch.len()).map(move |row| {
            let cell = self.axes.iter().zip(batch.params(row)).fold(0, |cell, (axis, value)| {
                cell * axis.len() + axis[1..].partition_point(|next| next <= value)
            });
            let (merit, number) = (judge.merit(batch, row), batch.first_row() as u32 + row as u32);
            let row = if judge.admits(batch, row) { number } else { UNRANKED };
            Merit { merit, cell: cell as u32, row }
        })
    }

    /// The numbers of the best rows with their neighbourhoods' merits, best first.
    pub fn best(&self, rows: &[Merit], count: usize) -> Vec<(u64, f64)> {
        // NaN is a combination that was not run.
        let mut merits = vec![f64::NAN; self.axes.iter().map(Vec::len).product()];
        rows.iter().for_each(|row| merits[row.cell as usize] = row.merit);
        // Were rows with no score passed over, a spike among ruins would look like a plateau.
        let finite = merits.iter().copied().filter(|merit| merit.is_finite());
        let floor = finite.fold(f64::INFINITY, f64::min);
        let ranked = rows.iter().filter(|row| row.row != UNRANKED);
        let means = ranked.map(|row| (row.row.into(), self.mean(&merits, row.cell, floor)));
        let mut best: Vec<_> = means.collect();
        let place = |&(row, merit): &(u64, f64)| Place::new(merit, row);
        keep_smallest(&mut best, count, place);
        best.sort_unstable_by_key(place);
        best
    }

    fn mean(&self, merits: &[f64], cell: u32, floor: f64) -> f64 {
        let cell = cell as usize;
        let (mut sum, mut count, mut stride) = (merits[cell], 1.0, 1);
        for axis in self.axes.iter().rev() {
            let place = cell / stride % axis.len();
            let below = (place > 0).then(|| cell - stride);
            let above = (place + 1 < axis.len()).then(|| cell + stride);
            for merit in [below, above].into_iter().flatten().map(|cell| merits[cell]) {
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
        let ruin = f64::NEG_INFINITY;
        let merits = [(0, 9.0), (1, ruin), (2, 3.0), (3, 4.0), (4, ruin), (5, -3.0), (7, 5.0)];
        let row =
            |(cell, merit)| Merit { merit, cell, row: if cell == 4 { UNRANKED } else { cell } };
        let axes = vec![vec![0.0, 1.0], vec![0.0, 1.0, 2.0, 3.0]];
        let best = Plateau { axes }.best(&merits.map(row), 9);
        let expected = [(7, 4.5), (3, 4.0), (2, 4.0 / 3.0), (0, 1.0), (5, -3.0), (1, ruin)];
        assert_eq!(best, expected);
    }
}
