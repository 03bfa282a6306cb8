//! Many backtests of one strategy, streamed in batches so that memory does not grow with the rows.

mod axis;
mod batch;
mod cells;
mod contenders;
mod formula;
mod heat;
mod kept;
mod latin;
mod objective;
mod options;
mod pipeline;
mod plateau;
mod rank;
mod rows;
mod score;
mod shard;
mod sweeper;
mod waiting;

use std::ops::Range;
use std::time::Duration;

pub(crate) use axis::Axis;
pub use batch::Batch;
pub use cells::Cells;
pub(crate) use contenders::{Contenders, MAX_CONTENDERS};
pub use formula::Filter;
pub use heat::HeatMap;
pub(crate) use heat::places;
pub use kept::DeviceSweep;
pub use objective::Objective;
pub use options::SweepOptions;
pub(crate) use pipeline::Pipeline;
pub(crate) use plateau::MAX_CELLS;
pub use rows::Rows;
pub(crate) use rows::pick;
pub use score::Spread;
pub use shard::{Shard, Sums};
pub use sweeper::Sweeper;

use crate::{Error, Market, Metrics, Result, Settings, Strategy, Trials};

/// The result of [`Market::sweep`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    /// The best rows, best first.
    pub top: Vec<Row>,
    /// The best of all, however few were asked for, unless no ranked row has a score.
    pub best: Option<Row>,
    /// How many rows were finished. They are the first ones.
    pub rows: u64,
    /// How many there were to do, which is more only if the sweep was cancelled.
    pub planned_rows: u64,
    /// How many of the finished rows had enough trades and passed the filter.
    pub ranked_rows: u64,
    /// The bars that were measured. This and the next two are of the best row's [`Row::market`].
    pub bars: Range<usize>,
    /// The figure by which the metrics were annualised.
    pub bars_per_year: f64,
    /// The tally of every finished row, ranked or not.
    pub trials: Trials,
    /// The bars of each fold or each market, where there are several.
    pub parts: Vec<Range<usize>>,
    /// The time to make, plan, compute and rank the rows, less any spent waiting for the caller.
    pub elapsed: Duration,
    /// The markets on which no row made a trade, counted from 0.
    pub idle_markets: Vec<usize>,
    pub(crate) contenders: Contenders,
}

impl Sweep {
    /// Whether it was cancelled before its last row.
    pub fn is_partial(&self) -> bool {
        self.rows < self.planned_rows
    }
}

/// One row's result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// Its place in the sweep, from 0.
    pub row: u64,
    /// The params' values, in their declared order.
    pub params: Vec<f32>,
    /// What it was ranked by. Rows with none come last, and last of all those that never traded.
    pub score: Option<f64>,
    /// Its figures on all the bars of `market`.
    pub metrics: Metrics,
    /// Of several markets, the one with its median score, or the worse of the middle two. Else 0.
    pub market: usize,
    /// Its figures on each of [`Sweep::parts`].
    pub parts: Vec<Metrics>,
    /// How its scores on those vary, if it has one on each.
    pub spread: Option<Spread>,
}

impl Market {
    /// Backtests many rows, and keeps the best. Cancelling is no error: see [`Sweep::is_partial`].
    pub fn sweep(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        options: &SweepOptions,
    ) -> Result<Sweep> {
        self.sweep_each(strategy, settings, options, |_| Ok(()))
    }

    /// Sweeps, and hands every finished row to `each`, in order. An error from it ends the sweep.
    ///
    /// It may be called on another thread, while a GPU works on the next batch.
    pub fn sweep_each<E: From<Error> + Send>(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        options: &SweepOptions,
        each: impl FnMut(&Batch) -> Result<(), E> + Send,
    ) -> Result<Sweep, E> {
        Self::sweep_across(&[self], strategy, settings, options, each)
    }

    /// As [`sweep_each`](Self::sweep_each), with every row run on each of several markets. A row's
    /// score is then midway between its median and its worst, and it must pass the filter on all.
    pub fn sweep_across<E: From<Error> + Send>(
        markets: &[&Self],
        strategy: &Strategy,
        settings: &Settings,
        options: &SweepOptions,
        each: impl FnMut(&Batch) -> Result<(), E> + Send,
    ) -> Result<Sweep, E> {
        let sweeper = Sweeper::new(markets, strategy, settings, options)?;
        Ok(sweeper.finish(sweeper.shard(0..sweeper.rows(), each)?)?)
    }
}
