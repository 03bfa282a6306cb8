//! Many backtests of one strategy, streamed in batches so that memory does not grow with the rows.

mod pipeline;
mod rank;
mod rows;
mod waiting;

use std::ops::Range;
use std::time::{Duration, Instant};

use pipeline::Pipeline;
use rank::Ranking;
pub use rows::Rows;
use vm::record::Totals;
use waiting::Waiting;

use crate::metrics::Basis;
use crate::{EngineKind, Error, Market, Metric, Metrics, Progress, Result, Settings, Strategy};

/// What a sweep tries and how it ranks. Start from `default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepOptions {
    /// The grid by default.
    pub rows: Rows,
    /// The metric to rank by: the Sharpe ratio by default.
    pub by: Metric,
    /// How many of the best rows to keep: 10 by default.
    pub top: usize,
    /// Rows with fewer trades are not ranked.
    pub min_trades: u32,
    /// Keep a clone to watch the sweep, or to cancel it.
    pub progress: Progress,
}

impl Default for SweepOptions {
    fn default() -> Self {
        let (rows, progress) = Default::default();
        Self { rows, by: Metric::Sharpe, top: 10, min_trades: 0, progress }
    }
}

/// The result of [`Market::sweep`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    /// The best rows, best first.
    pub top: Vec<Row>,
    /// How many rows were finished. They are the first ones.
    pub rows: u64,
    /// How many there were to do, which is more only if the sweep was cancelled.
    pub planned_rows: u64,
    /// How many of the finished rows had enough trades to be ranked.
    pub ranked_rows: u64,
    /// The bars that were measured.
    pub bars: Range<usize>,
    /// The figure by which the metrics were annualised.
    pub bars_per_year: f64,
    /// The time to make, plan, compute and rank the rows, less any spent waiting for the caller.
    pub elapsed: Duration,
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
    pub index: u64,
    /// The params' values, in their declared order.
    pub params: Vec<f32>,
    /// Its figures.
    pub metrics: Metrics,
}

/// Consecutive finished rows, as [`Market::sweep_each`] hands them over.
#[derive(Debug)]
pub struct Batch {
    first_index: u64,
    width: usize,
    values: Vec<f32>,
    totals: Vec<Totals>,
    basis: Basis,
}

impl Batch {
    /// The place of its first row in the sweep.
    pub fn first_index(&self) -> u64 {
        self.first_index
    }

    /// The number of rows, which is at least 1.
    #[expect(clippy::len_without_is_empty, reason = "never empty")]
    pub fn len(&self) -> usize {
        self.totals.len()
    }

    /// The params of a row of the batch. Panics past the end, as a slice does.
    #[inline]
    pub fn params(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }

    /// The figures of a row of the batch. Panics past the end, as a slice does.
    #[inline]
    pub fn metrics(&self, row: usize) -> Metrics {
        Metrics::new(self.totals[row], self.basis)
    }

    fn row(&self, row: usize) -> Row {
        let (params, metrics) = (self.params(row).into(), self.metrics(row));
        Row { index: self.first_index + row as u64, params, metrics }
    }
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
        mut each: impl FnMut(&Batch) -> Result<(), E> + Send,
    ) -> Result<Sweep, E> {
        let (engine, program) = (self.engine(), strategy.program());
        self.check_columns(strategy.name(), |column| program.reads(column))?;
        let settings = settings.resolve(self.bars())?;

        let start = Instant::now();
        let set = options.rows.resolve(&strategy.space()?)?;
        // Even batches leave no small last one, which would share few of its series.
        let batches = set.count().div_ceil(self.batch_rows(&settings) as u64);
        let batch_rows = set.count().div_ceil(batches);
        let mut ranking = Ranking::new(options.by, options.top, options.min_trades);
        let (mut made, mut finished) = (0, 0);
        let waiting = Waiting::default();

        let outcome = Pipeline {
            make: || {
                let rows = made..set.count().min(made + batch_rows);
                made = rows.end;
                let values = rows::make(engine, &set, rows.clone()).map_err(Stop::Library)?;
                Ok(((rows, values), made < set.count()))
            },
            compute: |(rows, values): (Range<u64>, Vec<f32>)| {
                if options.progress.is_cancelled() {
                    return Err(Stop::Library(Error::Cancelled));
                }
                let count = (rows.end - rows.start) as usize;
                let totals = waiting
                    .engine(|| self.totals(program, &values, count, &settings, &options.progress))
                    .map_err(Stop::Library)?;
                let (width, basis) = (set.width(), settings.basis);
                Ok(Batch { first_index: rows.start, width, values, totals, basis })
            },
            finish: |batch: Batch| {
                if Ranking::is_parallel(&batch) {
                    engine.install(|| ranking.add(&batch));
                } else {
                    ranking.add(&batch);
                }
                finished += batch.len() as u64;
                waiting.caller(|| each(&batch)).map_err(Stop::Caller)
            },
            overlap: engine.kind() == EngineKind::Gpu,
        }
        .run();
        match outcome {
            Ok(()) | Err(Stop::Library(Error::Cancelled)) => {}
            Err(Stop::Library(error)) => return Err(error.into()),
            Err(Stop::Caller(error)) => return Err(error),
        }
        Ok(Sweep {
            ranked_rows: ranking.qualified(),
            top: ranking.into_top(),
            rows: finished,
            planned_rows: set.count(),
            bars: settings.window(),
            bars_per_year: settings.bars_per_year,
            elapsed: start.elapsed().saturating_sub(waiting.total()),
        })
    }
}

enum Stop<E> {
    Library(Error),
    Caller(E),
}
