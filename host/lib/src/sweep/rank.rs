//! Keeps the best rows as they finish, in memory that does not grow with the sweep.

use std::collections::BinaryHeap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::score::Scorer;
use super::{Batch, Contenders, Sums};
use crate::Trials;

/// Scoring a row takes a few nanoseconds, so a smaller share is not worth waking a thread.
const ROWS_A_TASK: usize = 16_384;

/// A row's rank: smaller is better. The fields are compared in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Rank {
    score: u64,
    /// Ties keep row order.
    index: u64,
}

impl Rank {
    /// From a sort key, which may be [`IDLE`](super::score::IDLE).
    #[inline]
    pub fn new(key: f64, index: u64) -> Self {
        Self { score: if key.is_nan() { u64::MAX } else { vm::metric::sort_key(key) }, index }
    }
}

/// A row that may be among the best, with its sums in each of its backtests.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct TopRow {
    rank: Rank,
    pub params: Vec<f32>,
    pub sums: Sums,
}

impl TopRow {
    pub fn index(&self) -> u64 {
        self.rank.index
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Ranking {
    size: usize,
    /// In no order, and at most twice `size` between batches.
    top_rows: Vec<TopRow>,
    /// Once `size` rows are known to be at least this good, no worse one matters.
    cutoff: Option<Rank>,
    admitted: u64,
    /// For each market.
    pub trials: Vec<Trials>,
    pub contenders: Contenders,
}

/// One task's part of a batch's ranking.
struct Partial {
    admitted: u64,
    trials: Vec<Trials>,
    contenders: Contenders,
    /// The ranks of those that may be among the best.
    best: BinaryHeap<Rank>,
}

impl Ranking {
    pub fn new(size: usize, markets: usize) -> Self {
        let (trials, contenders) = (vec![Trials::default(); markets], Contenders::default());
        Self { size, top_rows: Vec::new(), cutoff: None, admitted: 0, trials, contenders }
    }

    /// Whether `add` would use more than the calling thread.
    pub fn is_parallel(batch: &Batch) -> bool {
        batch.len() > ROWS_A_TASK
    }

    pub fn add(&mut self, batch: &Batch, scorer: &Scorer) {
        let task = |task: usize| {
            self.partial(
                batch,
                scorer,
                task * ROWS_A_TASK..batch.len().min((task + 1) * ROWS_A_TASK),
            )
        };
        let partials: Vec<_> = if Self::is_parallel(batch) {
            (0..batch.len().div_ceil(ROWS_A_TASK)).into_par_iter().map(task).collect()
        } else {
            vec![task(0)]
        };

        let mut ranks = Vec::new();
        for partial in partials {
            self.count(partial.admitted, &partial.trials, partial.contenders);
            ranks.extend(partial.best);
        }
        keep_smallest(&mut ranks, self.size, |rank| *rank);
        self.admit(ranks.into_iter().map(|rank| {
            let row = (rank.index - batch.first_row()) as usize;
            let sums = batch.results.iter().map(|(totals, _)| &totals[row]).collect();
            TopRow { rank, params: batch.params(row).into(), sums }
        }));
    }

    /// Takes in the ranking of other rows. The order of merging changes no bit.
    pub fn merge(&mut self, other: Self) {
        self.count(other.admitted, &other.trials, other.contenders);
        self.admit(other.top_rows);
    }

    fn count(&mut self, admitted: u64, trials: &[Trials], contenders: Contenders) {
        self.contenders.merge(contenders);
        self.admitted += admitted;
        self.trials.iter_mut().zip(trials).for_each(|(all, some)| all.merge(some));
    }

    fn admit(&mut self, top_rows: impl IntoIterator<Item = TopRow>) {
        self.top_rows.extend(top_rows);
        if self.top_rows.len() / 2 >= self.size {
            keep_smallest(&mut self.top_rows, self.size, |top_row| top_row.rank);
            self.cutoff = self.top_rows.iter().map(|top_row| top_row.rank).max();
        }
    }

    fn partial(&self, batch: &Batch, scorer: &Scorer, rows: std::ops::Range<usize>) -> Partial {
        let (mut admitted, mut best) = (0, BinaryHeap::new());
        let mut trials = vec![Trials::default(); self.trials.len()];
        let mut contenders = self.contenders.fork();
        for row in rows {
            let Some(key) = scorer.tally((batch, row), &mut trials, &mut contenders) else {
                continue;
            };
            admitted += 1;
            let rank = Rank::new(key, batch.first_row() + row as u64);
            if self.cutoff.is_some_and(|cutoff| rank > cutoff) {
                continue;
            }
            if best.len() < self.size {
                best.push(rank);
            } else if let Some(mut worst) = best.peek_mut().filter(|worst| rank < **worst) {
                *worst = rank;
            }
        }
        Partial { admitted, trials, contenders, best }
    }

    /// The rows that traded enough and passed the filter.
    pub fn admitted(&self) -> u64 {
        self.admitted
    }

    pub fn take_top(&mut self) -> Vec<TopRow> {
        self.top_rows.sort_unstable_by_key(|top_row| top_row.rank);
        self.top_rows.drain(..).take(self.size).collect()
    }
}

pub(super) fn keep_smallest<T>(items: &mut Vec<T>, count: usize, key: impl Fn(&T) -> Rank) {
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
    use crate::sweep::score::Shape;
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
                values: Default::default(),
                shape: Shape::One,
                results: vec![(totals.to_vec(), Basis::new(&terms, 365.0))],
            };
            ranking.add(&batch, &Scorer { options: &options });
        }
        assert_eq!(ranking.trials[0].count(), totals.len() as u64);
        ranking.take_top().iter().map(TopRow::index).collect()
    }

    #[test]
    fn rows_without_a_score_come_last_in_row_order_and_then_those_that_never_traded() {
        let idle = Totals::default();
        let row = |gains, losses, flags| Totals { gains, losses, flags, trades: 1, ..idle };
        let ruined = row(9., 1., Totals::RUINED);
        let rows = [idle, row(1., 0., 0), ruined, row(0., 1., 0), row(2., 1., 0), row(4., 2., 0)];
        assert_eq!(rank(&rows, 2, (Metric::ProfitFactor, 9, 0)), [4, 5, 3, 1, 2, 0]);
        for &by in Metric::ALL {
            assert_eq!(rank(&rows, 4, (by, 9, 0))[5], 0, "{by}");
        }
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
        let rows: Vec<_> = (0..50_000)
            .map(|i| Totals { final_equity: equity(i), trades: 1, ..Totals::default() })
            .collect();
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
