//! How good a strategy is: over its periods, over its rows, and for its size.
//!
//! Scores are Sharpe ratios in units of their standard error over the search's bars, so that one
//! penalty for size suits any bars.

use vm::record::Totals;

use crate::metrics::Basis;
use crate::settings::Resolved;
use crate::{Metrics, Trials};

/// What each value or operation costs.
const SIZE_PENALTY: f64 = 0.03;

pub(super) struct Scorer<'a> {
    pub periods: &'a [Resolved],
    pub min_trades: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Score {
    /// The median row's.
    pub median: f64,
    pub fitness: f64,
    pub best_row: usize,
}

impl Scorer<'_> {
    /// The score of a strategy with the batch's rows from `first` on, unless half of them have none.
    /// Nor has a row that is `tight`.
    pub fn strategy(
        &self,
        totals: &[Vec<Totals>],
        (first, tight): (usize, &[bool]),
        size: usize,
        trials: &mut Trials,
    ) -> Option<Score> {
        let count = tight.len();
        let scored = (0..count).filter_map(|row| {
            let parts: Vec<_> = totals.iter().map(|period| period[first + row]).collect();
            Some((self.row(&parts, trials).filter(|_| !tight[row])?, row))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (median, _) = *scored.get(count / 2)?;
        Some(Score { median, fitness: median - SIZE_PENALTY * size as f64, best_row: scored[0].1 })
    }

    /// The mean of a row's periods, less the standard error of that mean.
    fn row(&self, parts: &[Totals], trials: &mut Trials) -> Option<f64> {
        let mut all = Totals::default();
        for part in parts {
            all.returns += part.returns;
            all.squares += part.squares;
            all.trades += part.trades;
            all.flags |= part.flags;
        }
        let returns: f64 = self.periods.iter().map(|period| period.basis.bars - 1.0).sum();
        let whole = Metrics::new(all, Basis { bars: returns + 1.0, ..self.periods[0].basis });
        trials.add(&whole);
        if whole.ruined() || whole.trades() < self.min_trades.max(1) {
            return None;
        }
        let ratio = |(part, period): (&Totals, &Resolved)| {
            Metrics::new(*part, period.basis).sharpe_a_bar().unwrap_or(0.0) * returns.sqrt()
        };
        let ratios: Vec<_> = parts.iter().zip(self.periods).map(ratio).collect();
        let count = ratios.len() as f64;
        let mean = ratios.iter().sum::<f64>() / count;
        let squares: f64 = ratios.iter().map(|ratio| (ratio - mean) * (ratio - mean)).sum();
        Some(mean - (squares / (count - 1.0) / count).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::Settings;

    /// Rows of two periods of 50 returns, each with its ratios a bar and its trades a period.
    fn scorer(rows: &[([f64; 2], u32)], size: usize) -> Option<Score> {
        let bars = crate::synthetic_bars(51, 1).unwrap();
        let periods = [(); 2].map(|()| Settings::default().resolve(&bars).unwrap());
        let sums = |mean: f64, trades| {
            let (returns, squares) = (50.0 * mean, 49.0 + 50.0 * mean * mean);
            Totals { returns, squares, trades, ..Totals::default() }
        };
        let totals = [0, 1].map(|at| rows.iter().map(|row| sums(row.0[at], row.1)).collect());
        let (scorer, mut trials) =
            (Scorer { periods: &periods, min_trades: 10 }, Trials::default());
        let score = scorer.strategy(&totals, (0, &vec![false; rows.len()]), size, &mut trials);
        assert_eq!(trials.count(), rows.len() as u64);
        score
    }

    #[test]
    fn the_median_row_counts_and_a_lucky_row_or_period_does_not() {
        // In standard errors: 1 and 1, then 9 and 9, then 2 and 8, which is 5 less 3.
        let score = scorer(&[([0.1, 0.1], 5), ([0.9, 0.9], 5), ([0.2, 0.8], 5)], 10).unwrap();
        assert_relative_eq!(score.median, 2.0, max_relative = 1e-12);
        assert_relative_eq!(score.fitness, 1.7, max_relative = 1e-12);
        assert_eq!(score.best_row, 1);
    }

    #[test]
    fn rows_with_few_trades_rank_last() {
        let score = scorer(&[([0.1, 0.1], 5), ([0.9, 0.9], 4), ([0.3, 0.3], 5)], 0).unwrap();
        assert_relative_eq!(score.median, 1.0, max_relative = 1e-12);
        assert_eq!(score.best_row, 2);
        assert_eq!(scorer(&[([0.1, 0.1], 5), ([0.9, 0.9], 4)], 0), None);
    }
}
