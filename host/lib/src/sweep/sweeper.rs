//! A sweep in three steps: rank any stretches of its rows, merge them, and finish.
//!
//! One process takes all the rows as one stretch, so a cluster runs no other code. A walk-forward
//! sweeps all of its training windows as one.

use std::ops::Range;
use std::time::Instant;

use dsl::space::RowSet;
use rayon::prelude::*;

use super::batch::Backtests;
use super::plateau::Plateau;
use super::rank::Ranking;
use super::score::Scorer;
use super::shard::Tally;
use super::waiting::{Waiting, Worker};
use super::{Batch, Pipeline, Row, Shard, Sums, Sweep, SweepOptions, pick, rows};
use crate::error::{Error, Result, input};
use crate::{Engine, EngineKind, Market, Progress, Settings, Strategy};

/// A sweep that has been checked against its markets.
pub struct Sweeper<'a> {
    engine: &'a Engine,
    markets: usize,
    /// Each is ranked on its own.
    windows: Vec<Backtests<'a>>,
    strategy: &'a Strategy,
    options: &'a SweepOptions,
    set: RowSet<'a>,
    start: Instant,
}

impl<'a> Sweeper<'a> {
    /// It gives the errors that the sweep would, and backtests nothing.
    pub fn new(
        markets: &[&'a Market],
        strategy: &'a Strategy,
        settings: &Settings,
        options: &'a SweepOptions,
    ) -> Result<Self> {
        let backtests = Backtests::new(markets, strategy, settings, options.folds)?;
        Self::of(markets, strategy, vec![backtests], options)
    }

    /// The same rows on each of several windows of one market, in one pass over its bars.
    pub fn within(
        market: &'a Market,
        strategy: &'a Strategy,
        (settings, windows): (&Settings, &[Range<usize>]),
        options: &'a SweepOptions,
    ) -> Result<Self> {
        let backtests =
            |bars| Backtests::new(&[market], strategy, &settings.within(bars), options.folds);
        Self::of(
            &[market],
            strategy,
            windows.iter().map(backtests).collect::<Result<_>>()?,
            options,
        )
    }

    fn of(
        markets: &[&'a Market],
        strategy: &'a Strategy,
        windows: Vec<Backtests<'a>>,
        options: &'a SweepOptions,
    ) -> Result<Self> {
        options.validate(strategy)?;
        let (start, set) = (Instant::now(), options.rows.resolve(strategy)?);
        let (engine, markets) = (markets[0].engine(), markets.len());
        Ok(Self { engine, markets, windows, strategy, options, set, start })
    }

    /// How many rows the whole sweep has.
    pub fn rows(&self) -> u64 {
        self.set.count()
    }

    /// A shard of no rows, to merge others into.
    pub fn empty(&self) -> Shard {
        Shard::new(Ranking::new(self.options.top.max(1), self.markets), self.windows.len())
    }

    /// Backtests and ranks these rows, and hands them to `each` in order. If it is cancelled, the
    /// shard has the first of them.
    pub fn shard<E: From<Error> + Send>(
        &self,
        rows: Range<u64>,
        each: impl FnMut(&Batch) -> Result<(), E> + Send,
    ) -> Result<Shard, E> {
        let progress = &self.options.progress;
        let compute = |rows, values| {
            Backtests::compute(&self.windows, self.strategy, (rows, values), progress)
        };
        self.rank(rows, compute, each)
    }

    /// Every row's sums on the first market, not ranked, for [`shard_of`](Self::shard_of).
    pub fn sums(&self) -> Result<Sums> {
        let mut all = Vec::new();
        let shard = self.shard(0..self.rows(), |batch| {
            all.extend_from_slice(&batch.results[0].0);
            Ok::<_, Error>(())
        })?;
        if shard.rows() < self.rows() { Err(Error::Cancelled) } else { Ok(all.iter().collect()) }
    }

    /// Ranks all the rows, from the [`sums`](Self::sums) of a sweep of each market alone.
    pub fn shard_of(&self, sums: &[Sums]) -> Result<Shard> {
        let is_whole = |sums: &Sums| sums.totals().len() as u64 == self.rows();
        if sums.len() != self.markets || self.options.folds.is_some() || !sums.iter().all(is_whole)
        {
            return Err(input!("expected the sums of every row on each market, with no folds"));
        }
        let recall = |rows: Range<u64>, values: Vec<f32>| {
            let part = |sums: &Sums| sums.totals()[rows.start as usize..rows.end as usize].to_vec();
            let (width, totals) = (self.set.width(), sums.iter().map(part));
            Ok(vec![self.windows[0].batch(rows.start, width, values.into(), totals)])
        };
        self.rank(0..self.rows(), recall, |_| Ok(()))
    }

    fn rank<E: From<Error> + Send>(
        &self,
        wanted: Range<u64>,
        compute: impl Fn(Range<u64>, Vec<f32>) -> Result<Vec<Batch>>,
        mut each: impl FnMut(&Batch) -> Result<(), E> + Send,
    ) -> Result<Shard, E> {
        let Self { engine, options, set, .. } = self;
        if wanted.is_empty() || wanted.end > set.count() {
            return Err(input!("expected some of {} rows, found {wanted:?}", set.count()).into());
        }
        // Even batches leave no small last one, which would share few of its series.
        let count = wanted.end - wanted.start;
        let batch_rows =
            count.div_ceil(count.div_ceil(Backtests::batch_rows(&self.windows) as u64));
        let (scorer, plateau, waiting) = (Scorer { options }, self.plateau()?, Waiting::default());
        let (mut made, mut shard) = (wanted.start, self.empty());

        let result = Pipeline {
            make: || {
                let rows = made..wanted.end.min(made + batch_rows);
                made = rows.end;
                let values = rows::make(engine, set, rows.clone()).map_err(Stop::Library)?;
                Ok(((rows, values), made < wanted.end))
            },
            compute: |(rows, values)| {
                if options.progress.is_cancelled() {
                    return Err(Stop::Library(Error::Cancelled));
                }
                waiting.during(Worker::Engine, || compute(rows, values)).map_err(Stop::Library)
            },
            finish: |batches: Vec<Batch>| {
                let add = |(tally, batch): (&mut Tally, &Batch)| {
                    tally.ranking.add(batch, &scorer);
                    if let Some(plateau) = &plateau {
                        tally.keys.extend(plateau.keys(batch, &scorer));
                    }
                };
                let first = &batches[0];
                if batches.len() > 1 || Ranking::is_parallel(first) {
                    engine.install(|| shard.tallies.par_iter_mut().zip(&batches).for_each(add));
                } else {
                    add((&mut shard.tallies[0], first));
                }
                shard.mark(first.first_row..first.first_row + first.len() as u64);
                waiting.during(Worker::Caller, || each(first)).map_err(Stop::Caller)
            },
            overlap: engine.kind() == EngineKind::Gpu,
        }
        .run();
        match result {
            Ok(()) | Err(Stop::Library(Error::Cancelled)) => {
                Ok(Shard { waited: waiting.total(), ..shard })
            }
            Err(Stop::Library(error)) => Err(error.into()),
            Err(Stop::Caller(error)) => Err(error),
        }
    }

    fn plateau(&self) -> Result<Option<Plateau>> {
        self.options.by.is_plateau().then(|| Plateau::new(self.strategy)).transpose()
    }

    /// The result, from a shard of all the rows or of the first ones.
    pub fn finish(&self, shard: Shard) -> Result<Sweep> {
        Ok(self.finish_each(shard)?.remove(0))
    }

    /// The same for each window.
    pub fn finish_each(&self, mut shard: Shard) -> Result<Vec<Sweep>> {
        if !matches!(shard.done[..], [] | [Range { start: 0, .. }]) {
            return Err(input!("a sweep cannot end with only the rows {:?}", shard.done));
        }
        let tops = match self.plateau()? {
            Some(plateau) => self.plateau_tops(&plateau, &shard.tallies)?,
            None => self.windows.iter().zip(&mut shard.tallies).map(|one| self.top(one)).collect(),
        };
        let (rows, elapsed) = (shard.rows(), self.start.elapsed().saturating_sub(shard.waited));
        let sweep = |((backtests, tally), mut top): ((&Backtests, Tally), Vec<Row>)| {
            let best = top.first().filter(|best| best.score.is_some()).cloned();
            top.truncate(self.options.top);
            let (market, ranking) = (best.as_ref().map_or(0, |best| best.market), tally.ranking);
            Sweep {
                top,
                best,
                rows,
                planned_rows: self.rows(),
                ranked_rows: ranking.admitted(),
                bars: backtests.settings(market).window(),
                bars_per_year: backtests.settings(market).bars_per_year,
                trials: ranking.trials[market],
                parts: backtests.parts(),
                elapsed,
                idle_markets: (0..self.markets)
                    .filter(|&on| ranking.trials[on].traded() == 0)
                    .collect(),
                contenders: ranking.contenders,
            }
        };
        Ok(self.windows.iter().zip(shard.tallies).zip(tops).map(sweep).collect())
    }

    fn top(&self, (backtests, tally): (&Backtests, &mut Tally)) -> Vec<Row> {
        let rows = tally.ranking.take_top().into_iter().map(|top_row| {
            let totals = top_row.sums.totals().iter().map(|&totals| vec![totals]);
            let (index, width) = (top_row.index(), self.set.width());
            let batch = backtests.batch(index, width, top_row.params.into(), totals);
            Scorer { options: self.options }.row(&batch, 0)
        });
        rows.collect()
    }

    /// Backtests the plateau's winners again: it is ranked at the end, when no figures are held.
    fn plateau_tops(&self, plateau: &Plateau, tallies: &[Tally]) -> Result<Vec<Vec<Row>>> {
        let Self { windows, strategy, options, set, .. } = self;
        let best = |tally: &Tally| plateau.best(&tally.keys, options.top.max(1));
        let chosen: Vec<_> = tallies.iter().map(best).collect();
        let mut all: Vec<_> = chosen.iter().flatten().map(|&(index, _)| index).collect();
        all.sort_unstable();
        all.dedup();
        let mut tops: Vec<_> = chosen.iter().map(|rows| vec![None; rows.len()]).collect();
        for some in all.chunks(Backtests::batch_rows(windows)) {
            let rows = (0..some.len() as u64, pick(set, some.iter().copied())?);
            let batches = Backtests::compute(windows, strategy, rows, &Progress::default())?;
            for ((batch, chosen), top) in batches.iter().zip(&chosen).zip(&mut tops) {
                for (&(index, key), row) in chosen.iter().zip(top) {
                    let Ok(place) = some.binary_search(&index) else { continue };
                    let (score, own) =
                        (options.by.score_of(key), Scorer { options }.row(batch, place));
                    *row = Some(Row { row: index, score, ..own });
                }
            }
        }
        Ok(tops.into_iter().map(|top| top.into_iter().flatten().collect()).collect())
    }
}

enum Stop<E> {
    Library(Error),
    Caller(E),
}
