//! Keeps the best rows as they finish, in memory that does not grow with the sweep.

use std::collections::BinaryHeap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::judge::Judge;
use super::{Batch, Sums};
use crate::Trials;

/// Scoring a row takes a few nanoseconds, so a smaller share is not worth waking a thread.
const ROWS_A_TASK: usize = 16_384;

/// A row's place: smaller is better. The fields are compared in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Place {
    score: u64,
    /// Ties keep row order.
    index: u64,
}

impl Place {
    #[inline]
    pub fn new(merit: f64, index: u64) -> Self {
        Self { score: vm::metric::sort_key(merit), index }
    }
}

/// A row that may be among the best, with its sums in each of its backtests.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Leader {
    place: Place,
    pub params: Vec<f32>,
    pub sums: Sums,
}

impl Leader {
    pub fn index(&self) -> u64 {
        self.place.index
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Ranking {
    size: usize,
    /// In no order, and at most twice `size` between batches.
    leaders: Vec<Leader>,
    /// Once `size` rows are known to be at least this good, no worse one matters.
    cutoff: Option<Place>,
    admitted: u64,
    /// For each market.
    trials: Vec<Trials>,
}

/// What one task makes of its rows.
struct Share {
    admitted: u64,
    trials: Vec<Trials>,
    /// The places of those that could be leaders.
    best: BinaryHeap<Place>,
}

impl Ranking {
    pub fn new(size: usize, markets: usize) -> Self {
        let trials = vec![Trials::default(); markets];
        Self { size, leaders: Vec::new(), cutoff: None, admitted: 0, trials }
    }

    /// Whether `add` would use more than the calling thread.
    pub fn is_parallel(batch: &Batch) -> bool {
        batch.len() > ROWS_A_TASK
    }

    pub fn add(&mut self, batch: &Batch, judge: &Judge) {
        let task = |task: usize| {
            self.share(batch, judge, task * ROWS_A_TASK..batch.len().min((task + 1) * ROWS_A_TASK))
        };
        let shares: Vec<_> = if Self::is_parallel(batch) {
            (0..batch.len().div_ceil(ROWS_A_TASK)).into_par_iter().map(task).collect()
        } else {
            vec![task(0)]
        };

        let mut places = Vec::new();
        for share in shares {
            self.count(share.admitted, &share.trials);
            places.extend(share.best);
        }
        keep_smallest(&mut places, self.size, |place| *place);
        self.admit(places.into_iter().map(|place| {
            let row = (place.index - batch.first_row()) as usize;
            let sums = batch.results.iter().map(|(totals, _)| &totals[row]).collect();
            Leader { place, params: batch.params(row).into(), sums }
        }));
    }

    /// Takes in the ranking of other rows. The order of merging changes no bit.
    pub fn merge(&mut self, other: Self) {
        self.count(other.admitted, &other.trials);
        self.admit(other.leaders);
    }

    fn count(&mut self, admitted: u64, trials: &[Trials]) {
        self.admitted += admitted;
        self.trials.iter_mut().zip(trials).for_each(|(all, some)| all.merge(some));
    }

    fn admit(&mut self, leaders: impl IntoIterator<Item = Leader>) {
        self.leaders.extend(leaders);
        if self.leaders.len() / 2 >= self.size {
            keep_smallest(&mut self.leaders, self.size, |leader| leader.place);
            self.cutoff = self.leaders.iter().map(|leader| leader.place).max();
        }
    }

    fn share(&self, batch: &Batch, judge: &Judge, rows: std::ops::Range<usize>) -> Share {
        let (mut admitted, mut best) = (0, BinaryHeap::new());
        let mut trials = vec![Trials::default(); self.trials.len()];
        for row in rows {
            let Some(merit) = judge.tally(batch, row, &mut trials) else { continue };
            admitted += 1;
            let place = Place::new(merit, batch.first_row() + row as u64);
            if self.cutoff.is_some_and(|cutoff| place > cutoff) {
                continue;
            }
            if best.len() < self.size {
                best.push(place);
            } else if let Some(mut worst) = best.peek_mut().filter(|worst| place < **worst) {
                *worst = place;
            }
        }
        Share { admitted, trials, best }
    }

    /// The rows that traded enough and passed the filter.
    pub fn admitted(&self) -> u64 {
        self.admitted
    }

    pub fn trials(&self, market: usize) -> Trials {
        self.trials[market]
    }

    pub fn take_top(&mut self) -> Vec<Leader> {
        self.leaders.sort_unstable_by_key(|leader| leader.place);
        self.leaders.drain(..).take(self.size).collect()
    }
}

pub(super) fn keep_smallest<T>(items: &mut Vec<T>, count: usize, key: impl Fn(&T) -> Place) {
    if items.len() > count {
        items.select_nth_unstable_by_key(count, key);
        items.truncate(count);
    }
}

#[cfg(test)]
mod tests {
    use vm::record::{Terms, Totals};

    use super::*;
    use crate::metrics::Basis;
    use crate::sweep::judge::Shape;
    use crate::{Metric, SweepOptions};

    fn rank(totals: &[Totals], batch_rows: usize, how: (Metric, usize, u32)) -> Vec<u64> {
        let (by, size, min_trades) = how;
        let terms = Terms { cash: 100.0, fee: 0.0, slippage: 0.0, from: 0, to: 10 };
        let options = SweepOptions { by: by.into(), min_trades, ..SweepOptions::default() };
        let mut ranking = Ranking::new(size, 1);
        for (number, totals) in totals.chunks(batch_rows).enumerate() {
            let batch = Batch {
                first_row: (number * batch_rows) as u64,
                width: 0,
                values: Vec::new(),
                shape: Shape::One,
                results: vec![(totals.to_vec(), Basis::new(&terms, 365.0))],
            };
            ranking.add(&batch, &Judge { options: &options });
        }
        assert_eq!(ranking.trials(0).count(), totals.len() as u64);
        ranking.take_top().iter().map(Leader::index).collect()
    }

    #[test]
    fn ruined_rows_and_those_without_the_metric_come_last_in_row_order() {
        let row = |gains, losses, flags| Totals { gains, losses, flags, ..Totals::default() };
        let ruined = Totals::RUINED;
        let rows =
            [row(1., 0., 0), row(9., 1., ruined), row(0., 1., 0), row(2., 1., 0), row(4., 2., 0)];
        assert_eq!(rank(&rows, 2, (Metric::ProfitFactor, 9, 0)), [3, 4, 2, 0, 1]);
    }

    #[test]
    fn the_smallest_drawdown_wins_among_rows_that_traded_enough() {
        let row = |max_drawdown, trades| Totals { max_drawdown, trades, ..Totals::default() };
        let rows = [row(0.3, 5), row(0.0, 4), row(0.1, 5), row(0.2, 6)];
        assert_eq!(rank(&rows, 3, (Metric::MaxDrawdown, 2, 5)), [2, 3]);
    }

    #[test]
    fn any_batching_gives_what_a_full_sort_gives() {
        let equity = |index: u64| (index * 7919 % 1009) as f64 / 5.0;
        let rows: Vec<_> =
            (0..50_000).map(|i| Totals { final_equity: equity(i), ..Totals::default() }).collect();
        let mut sorted: Vec<u64> = (0..50_000).collect();
        sorted.sort_by(|&a, &b| equity(b).total_cmp(&equity(a)));
        for (batch_rows, size) in
            [(7, 10), (1000, 1500), (50_000, 120), (20_000, 0), (999, usize::MAX)]
        {
            let top = rank(&rows, batch_rows, (Metric::TotalReturn, size, 0));
            assert_eq!(top, sorted[..size.min(50_000)], "{batch_rows} a batch, top {size}");
        }
    }
}
