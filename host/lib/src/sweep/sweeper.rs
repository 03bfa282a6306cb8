//! A sweep in three steps: rank any stretches of its rows, merge them, and finish.
//!
//! One process takes all the rows as one stretch, so a cluster runs no other code.

use std::ops::Range;
use std::time::Instant;

use dsl::space::RowSet;

use super::batch::Backtests;
use super::plateau::Plateau;
use super::rank::Ranking;
use super::score::Scorer;
use super::waiting::{Waiting, Worker};
use super::{Batch, Pipeline, Row, Shard, Sums, Sweep, SweepOptions, pick, rows};
use crate::error::{Error, Result, input};
use crate::{Engine, EngineKind, Market, Progress, Settings, Strategy};

/// A sweep that has been checked against its markets.
pub struct Sweeper<'a> {
    engine: &'a Engine,
    markets: usize,
    backtests: Backtests<'a>,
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
        options.validate(strategy)?;
        let (start, set) = (Instant::now(), options.rows.resolve(strategy)?);
        let (engine, markets) = (markets[0].engine(), markets.len());
        Ok(Self { engine, markets, backtests, strategy, options, set, start })
    }

    /// How many rows the whole sweep has.
    pub fn rows(&self) -> u64 {
        self.set.count()
    }

    /// A shard of no rows, to merge others into.
    pub fn empty(&self) -> Shard {
        Shard::new(Ranking::new(self.options.top.max(1), self.markets))
    }

    /// Backtests and ranks these rows, and hands them to `each` in order. If it is cancelled, the
    /// shard has the first of them.
    pub fn shard<E: From<Error> + Send>(
        &self,
        rows: Range<u64>,
        each: impl FnMut(&Batch) -> Result<(), E> + Send,
    ) -> Result<Shard, E> {
        let progress = &self.options.progress;
        let compute = |rows, values| self.backtests.compute(self.strategy, rows, values, progress);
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
        let recall = |rows: Range<u64>, values| {
            let part = |sums: &Sums| sums.totals()[rows.start as usize..rows.end as usize].to_vec();
            Ok(self.backtests.batch(rows.start, self.set.width(), values, sums.iter().map(part)))
        };
        self.rank(0..self.rows(), recall, |_| Ok(()))
    }

    fn rank<E: From<Error> + Send>(
        &self,
        wanted: Range<u64>,
        compute: impl Fn(Range<u64>, Vec<f32>) -> Result<Batch>,
        mut each: impl FnMut(&Batch) -> Result<(), E> + Send,
    ) -> Result<Shard, E> {
        let Self { engine, options, set, .. } = self;
        if wanted.is_empty() || wanted.end > set.count() {
            return Err(input!("expected some of {} rows, found {wanted:?}", set.count()).into());
        }
        // Even batches leave no small last one, which would share few of its series.
        let count = wanted.end - wanted.start;
        let batch_rows = count.div_ceil(count.div_ceil(self.backtests.batch_rows() as u64));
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
            finish: |batch: Batch| {
                if Ranking::is_parallel(&batch) {
                    engine.install(|| shard.ranking.add(&batch, &scorer));
                } else {
                    shard.ranking.add(&batch, &scorer);
                }
                if let Some(plateau) = &plateau {
                    shard.keys.extend(plateau.keys(&batch, &scorer));
                }
                shard.mark(batch.first_row..batch.first_row + batch.len() as u64);
                waiting.during(Worker::Caller, || each(&batch)).map_err(Stop::Caller)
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
    pub fn finish(&self, mut shard: Shard) -> Result<Sweep> {
        let Self { backtests, options, .. } = self;
        if !matches!(shard.done[..], [] | [Range { start: 0, .. }]) {
            return Err(input!("a sweep cannot end with only the rows {:?}", shard.done));
        }
        let scorer = Scorer { options };
        let mut top = match self.plateau()? {
            Some(plateau) => self.run_again(&plateau.best(&shard.keys, options.top.max(1)))?,
            None => (shard.ranking.take_top().into_iter())
                .map(|top_row| {
                    let totals = top_row.sums.totals().iter().map(|&totals| vec![totals]);
                    let (index, width) = (top_row.index(), self.set.width());
                    scorer.row(&backtests.batch(index, width, top_row.params, totals), 0)
                })
                .collect(),
        };
        let best = top.first().cloned();
        top.truncate(options.top);
        let market = best.as_ref().map_or(0, |best| best.market);
        Ok(Sweep {
            top,
            best,
            rows: shard.rows(),
            planned_rows: self.rows(),
            ranked_rows: shard.ranking.admitted(),
            bars: backtests.settings(market).window(),
            bars_per_year: backtests.settings(market).bars_per_year,
            trials: shard.ranking.trials(market),
            parts: backtests.parts(),
            elapsed: self.start.elapsed().saturating_sub(shard.waited),
        })
    }

    /// Backtests the plateau's winners again: it is ranked at the end, when no figures are held.
    fn run_again(&self, chosen: &[(u64, f64)]) -> Result<Vec<Row>> {
        let Self { backtests, strategy, options, set, .. } = self;
        let mut rows = Vec::new();
        for chosen in chosen.chunks(backtests.batch_rows()) {
            let values = pick(set, chosen.iter().map(|&(index, _)| index))?;
            let all = 0..chosen.len() as u64;
            let batch = backtests.compute(strategy, all, values, &Progress::default())?;
            rows.extend(chosen.iter().enumerate().map(|(row, &(index, key))| Row {
                row: index,
                score: options.by.score_of(key),
                ..Scorer { options }.row(&batch, row)
            }));
        }
        Ok(rows)
    }
}

enum Stop<E> {
    Library(Error),
    Caller(E),
}
