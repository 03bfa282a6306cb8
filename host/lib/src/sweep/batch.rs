//! Rows with their totals, and the backtests that each row of a sweep gets.

use std::ops::Range;
use std::sync::Arc;

use data::{Mention, message};
use dsl::words::thousands;
use vm::record::Totals;

use super::score::Shape;
use crate::error::{Result, input};
use crate::metrics::Basis;
use crate::settings::Resolved;
use crate::{Market, Metrics, Progress, Settings, Strategy};

const MAX_FOLDS: usize = 100;
/// The most totals in a batch, over all the windows of one market.
const MAX_TOTALS: usize = 1 << 21;
/// A Sharpe ratio needs two returns.
const MIN_FOLD_BARS: usize = 3;

/// Consecutive finished rows, as [`Market::sweep_each`] hands them over.
#[derive(Debug)]
pub struct Batch {
    pub(super) first_row: u64,
    pub(super) width: usize,
    pub(super) values: Arc<Vec<f32>>,
    pub(super) shape: Shape,
    /// Every row's totals, for each of the backtests that `shape` names.
    pub(super) results: Vec<(Vec<Totals>, Basis)>,
}

impl Batch {
    /// The place of its first row in the sweep.
    pub fn first_row(&self) -> u64 {
        self.first_row
    }

    /// The number of rows, which is at least 1.
    #[expect(clippy::len_without_is_empty, reason = "never empty")]
    pub fn len(&self) -> usize {
        self.results[0].0.len()
    }

    /// The params of a row of the batch. Panics past the end, as a slice does.
    #[inline]
    pub fn params(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }

    /// The figures of a row of the batch, on the first market. Panics past the end.
    #[inline]
    pub fn metrics(&self, row: usize) -> Metrics {
        self.metrics_on(0, row)
    }

    /// The same on any of the markets of [`Market::sweep_across`].
    #[inline]
    pub fn metrics_on(&self, market: usize, row: usize) -> Metrics {
        let (totals, basis) = &self.results[..self.markets()][market];
        Metrics::new(totals[row], *basis)
    }

    #[inline]
    pub(super) fn markets(&self) -> usize {
        if self.shape == Shape::Markets { self.results.len() } else { 1 }
    }

    /// A row's figures on each period or market, where there are several.
    pub(super) fn parts(&self, row: usize) -> impl Iterator<Item = Metrics> {
        let parts = &self.results[usize::from(self.shape != Shape::Markets)..];
        parts.iter().map(move |(totals, basis)| Metrics::new(totals[row], *basis))
    }
}

/// The markets and periods on which each row is backtested.
pub(super) struct Backtests<'a> {
    shape: Shape,
    all: Vec<(&'a Market, Resolved)>,
}

impl<'a> Backtests<'a> {
    pub fn new(
        markets: &[&'a Market],
        strategy: &Strategy,
        settings: &Settings,
        folds: Option<usize>,
    ) -> Result<Self> {
        let backtest = |market: &'a Market| -> Result<_> {
            market.check_columns(strategy.name(), |column| strategy.program().reads(column))?;
            market.check_outside(strategy.program())?;
            Ok((market, settings.resolve(market.bars())?))
        };
        let numbered = |(&market, number): (&&'a Market, u32)| match backtest(market) {
            Err(fault) if markets.len() > 1 => Err(input!("instrument {number}: {fault}")),
            result => result,
        };
        let mut all = markets.iter().zip(1..).map(numbered).collect::<Result<Vec<_>>>()?;
        let option = Mention::named("folds");
        let shape = match (all.len(), folds) {
            (0, _) => return Err(input!("expected one or more markets to sweep, found none")),
            (1, None) => Shape::One,
            (_, None) => Shape::Markets,
            (1, Some(folds)) => {
                let periods = periods(&all[0].1, folds)?;
                all.extend(periods.into_iter().map(|period| (markets[0], period)));
                Shape::Folds
            }
            _ => Err(message!(option, " cannot go with several instruments; choose one"))?,
        };
        Ok(Self { shape, all })
    }

    pub fn settings(&self, market: usize) -> &Resolved {
        &self.all[market].1
    }

    /// The bars of each period or market, where there are several.
    pub fn parts(&self) -> Vec<Range<usize>> {
        let parts = &self.all[usize::from(self.shape != Shape::Markets)..];
        parts.iter().map(|(_, settings)| settings.window()).collect()
    }

    /// How many rows to [`compute`](Self::compute) at once.
    pub fn batch_rows(windows: &[Self]) -> usize {
        let all = || windows.iter().flat_map(|window| &window.all);
        let most = if windows[0].shape == Shape::Markets {
            usize::MAX
        } else {
            MAX_TOTALS / all().count()
        };
        all().map(|(market, settings)| market.batch_rows(settings)).fold(most, usize::min)
    }

    /// The same rows' batch for each of `windows`. Several windows are all of one market.
    pub fn compute(
        windows: &[Self],
        strategy: &Strategy,
        (rows, values): (Range<u64>, Vec<f32>),
        progress: &Progress,
    ) -> Result<Vec<Batch>> {
        let (program, count) = (strategy.program(), (rows.end - rows.start) as usize);
        let (first, values) = (&windows[0], Arc::new(values));
        let totals = if first.shape == Shape::Markets {
            (first.all.iter())
                .map(|(market, one)| market.totals(program, &values, count, one, progress))
                .collect::<Result<_>>()?
        } else {
            let all: Vec<_> = windows.iter().flat_map(|one| &one.all).map(|one| &one.1).collect();
            first.all[0].0.totals_within(program, (&values, count), &all, progress)?
        };
        let (mut totals, width) = (totals.into_iter(), program.params().len());
        let batch = |window: &Self| {
            window.batch(rows.start, width, values.clone(), totals.by_ref().take(window.all.len()))
        };
        Ok(windows.iter().map(batch).collect())
    }

    /// Rows whose `totals` in each of the backtests are known.
    pub fn batch(
        &self,
        first_row: u64,
        width: usize,
        values: Arc<Vec<f32>>,
        totals: impl IntoIterator<Item = Vec<Totals>>,
    ) -> Batch {
        let bases = self.all.iter().map(|(_, settings)| settings.basis);
        let results = totals.into_iter().zip(bases).collect();
        Batch { first_row, width, values, shape: self.shape, results }
    }
}

fn periods(whole: &Resolved, folds: usize) -> Result<Vec<Resolved>> {
    let bars = whole.window();
    if !(2..=MAX_FOLDS).contains(&folds) {
        return Err(input!("expected 2 to {MAX_FOLDS} folds, found {folds}"));
    }
    if bars.len() < folds * MIN_FOLD_BARS {
        let (needed, found) = (folds * MIN_FOLD_BARS, thousands(bars.len() as u64));
        return Err(input!(
            "too few bars: {folds} folds need {needed} or more, and there are {found}; use fewer \
             folds or more bars"
        ));
    }
    Ok(whole.periods(folds))
}
