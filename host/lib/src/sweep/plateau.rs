//! Ranks a row by the mean over itself and the rows one step away in any one param.

use data::{Mention, message};
use dsl::words::{amount, thousands};
use serde::{Deserialize, Serialize};

use super::axis::Axis;
use super::rank::{Rank, keep_smallest};
use super::score::{IDLE, Scorer};
use super::{Batch, Rows};
use crate::Strategy;
use crate::error::{Result, input};

/// Every cell's score is held until the end.
pub(crate) const MAX_CELLS: u64 = 20_000_000;

/// A row's own sort key and its index in the full grid, where the last param varies fastest.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Cell {
    key: f64,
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
            let why = "`plateau` ranks a row by its neighbours in the grid, so it cannot go with \
                       random or listed rows; sweep the grid";
            let [points, range] = ["points", "range"].map(Mention::named);
            return Err(message!("{why}, with ", points, " or ", range, " to size it").into());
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

    pub fn keys(&self, batch: &Batch, scorer: &Scorer) -> impl Iterator<Item = Cell> {
        (0..batch.len()).map(move |row| {
            let cell = self.axes.iter().zip(batch.params(row)).fold(0, |cell, (axis, value)| {
                cell * axis.len() + axis[1..].partition_point(|next| next <= value)
            });
            let (key, number) =
                (scorer.sort_key(batch, row), batch.first_row() as u32 + row as u32);
            let row = if scorer.admits(batch, row) { number } else { UNRANKED };
            Cell { key, cell: cell as u32, row }
        })
    }

    /// The numbers of the best rows with their neighbourhoods' sort keys, best first.
    pub fn best(&self, rows: &[Cell], count: usize) -> Vec<(u64, f64)> {
        // NaN is a combination that was not run.
        let mut keys = vec![f64::NAN; self.axes.iter().map(Vec::len).product()];
        // To its neighbours, a row that never traded is one with no score.
        rows.iter().for_each(|row| keys[row.cell as usize] = row.key.max(f64::NEG_INFINITY));
        // Were rows with no score passed over, a spike among ruins would look like a plateau.
        let finite = keys.iter().copied().filter(|key| key.is_finite());
        let floor = finite.fold(f64::INFINITY, f64::min);
        let ranked = rows.iter().filter(|row| row.row != UNRANKED);
        let mean =
            |row: &Cell| if row.key.is_nan() { IDLE } else { self.mean(&keys, row.cell, floor) };
        let means = ranked.map(|row| (row.row.into(), mean(row)));
        let mut best: Vec<_> = means.collect();
        let place = |&(row, key): &(u64, f64)| Rank::new(key, row);
        keep_smallest(&mut best, count, place);
        best.sort_unstable_by_key(place);
        best
    }

    fn mean(&self, keys: &[f64], cell: u32, floor: f64) -> f64 {
        let cell = cell as usize;
        let (mut sum, mut count, mut stride) = (keys[cell], 1.0, 1);
        for axis in self.axes.iter().rev() {
            let place = cell / stride % axis.len();
            let below = (place > 0).then(|| cell - stride);
            let above = (place + 1 < axis.len()).then(|| cell + stride);
            for key in [below, above].into_iter().flatten().map(|cell| keys[cell]) {
                if !key.is_nan() {
                    (sum, count) = (sum + key.max(floor), count + 1.0);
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
        let keys = [(0, 9.0), (1, ruin), (2, 3.0), (3, 4.0), (4, ruin), (5, -3.0), (7, 5.0)];
        let row = |(cell, key)| Cell { key, cell, row: if cell == 4 { UNRANKED } else { cell } };
        let axes = vec![vec![0.0, 1.0], vec![0.0, 1.0, 2.0, 3.0]];
        let best = Plateau { axes }.best(&keys.map(row), 9);
        let expected = [(7, 4.5), (3, 4.0), (2, 4.0 / 3.0), (0, 1.0), (5, -3.0), (1, ruin)];
        assert_eq!(best, expected);
    }
}
