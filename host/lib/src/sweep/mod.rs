//! Many backtests of one strategy, streamed in batches so that memory does not grow with the rows.

mod axis;
mod batch;
mod formula;
mod heat;
mod judge;
mod kept;
mod latin;
mod objective;
mod options;
mod pipeline;
mod plateau;
mod rank;
mod rows;
mod waiting;

use std::ops::Range;
use std::time::{Duration, Instant};

pub(crate) use axis::Axis;
pub use batch::Batch;
use batch::Venues;
use dsl::space::RowSet;
pub use formula::Filter;
pub use heat::HeatMap;
use judge::Judge;
pub use judge::Spread;
pub use kept::DeviceSweep;
pub use objective::Objective;
pub use options::SweepOptions;
pub(crate) use pipeline::Pipeline;
use plateau::Plateau;
use rank::Ranking;
pub use rows::Rows;
pub(crate) use rows::pick;
use waiting::Waiting;

use crate::{EngineKind, Error, Market, Metrics, Progress, Result, Settings, Strategy, Trials};

/// The result of [`Market::sweep`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    /// The best rows, best first.
    pub top: Vec<Row>,
    /// The best of all, however few were asked for, unless no row was ranked.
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
    /// What it was ranked by. Rows with none come last.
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
        mut each: impl FnMut(&Batch) -> Result<(), E> + Send,
    ) -> Result<Sweep, E> {
        let venues = Venues::new(markets, strategy, settings, options.folds)?;
        options.check(strategy)?;
        let (engine, judge, keep) = (markets[0].engine(), Judge { options }, options.top.max(1));

        let start = Instant::now();
        let set = options.rows.resolve(strategy)?;
        // Even batches leave no small last one, which would share few of its series.
        let batches = set.count().div_ceil(venues.batch_rows() as u64);
        let batch_rows = set.count().div_ceil(batches);
        let mut ranking = Ranking::new(keep, markets.len());
        let mut plateau = options.by.is_plateau().then(|| Plateau::new(strategy)).transpose()?;
        let (mut made, mut finished) = (0, 0);
        let waiting = Waiting::default();

        let outcome = Pipeline {
            make: || {
                let rows = made..set.count().min(made + batch_rows);
                made = rows.end;
                let values = rows::make(engine, &set, rows.clone()).map_err(Stop::Library)?;
                Ok(((rows, values), made < set.count()))
            },
            compute: |(rows, values)| {
                if options.progress.is_cancelled() {
                    return Err(Stop::Library(Error::Cancelled));
                }
                let compute = || venues.compute(strategy, rows, values, &options.progress);
                waiting.engine(compute).map_err(Stop::Library)
            },
            finish: |batch: Batch| {
                if Ranking::is_parallel(&batch) {
                    engine.install(|| ranking.add(&batch, &judge));
                } else {
                    ranking.add(&batch, &judge);
                }
                plateau.iter_mut().for_each(|plateau| plateau.add(&batch, &judge));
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

        let mut top = match plateau {
            Some(plateau) => run_again(&plateau.best(keep), &set, strategy, &venues, &judge)?,
            None => ranking.take_top(),
        };
        let best = top.first().cloned();
        top.truncate(options.top);
        let market = best.as_ref().map_or(0, |best| best.market);
        Ok(Sweep {
            top,
            best,
            rows: finished,
            planned_rows: set.count(),
            ranked_rows: ranking.admitted(),
            bars: venues.settings(market).window(),
            bars_per_year: venues.settings(market).bars_per_year,
            trials: ranking.trials(market),
            parts: venues.parts(),
            elapsed: start.elapsed().saturating_sub(waiting.total()),
        })
    }
}

/// The rows with these numbers and merits, which are known only once their figures are gone.
fn run_again(
    chosen: &[(u64, f64)],
    set: &RowSet,
    strategy: &Strategy,
    venues: &Venues,
    judge: &Judge,
) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for chosen in chosen.chunks(venues.batch_rows()) {
        let values = pick(set, chosen.iter().map(|&(index, _)| index))?;
        let batch =
            venues.compute(strategy, 0..chosen.len() as u64, values, &Progress::default())?;
        rows.extend(chosen.iter().enumerate().map(|(row, &(index, merit))| Row {
            index,
            score: judge.options.by.score_of(merit),
            ..judge.row(&batch, row)
        }));
    }
    Ok(rows)
}

enum Stop<E> {
    Library(Error),
    Caller(E),
}
