//! What `sweep`, `walkforward` and `permute` share, in the steps that a cluster can take apart.

use std::io;
use std::path::{Path, PathBuf};

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use warpsweep::shards::{Shuffles, Sweeper};
use warpsweep::support::AtomicFile;
use warpsweep::support::defaults::SHUFFLES;
use warpsweep::support::table::{Format, Writer, append_batch, sweep_columns};
use warpsweep::{Error, Report, Rows, Settings, Sweep, SweepOptions, units};

use crate::bars::Bars;
use crate::convert::{Dict, narrow, plain};
use crate::engine::Market;
use crate::failure::{Failure, Result, input, system};
use crate::page::Page;
use crate::results;
use crate::shard::{Shard, decode, encode};
use crate::strategy::Strategy;
use crate::watch::{Tick, watched};
use crate::words::Words;

#[pyclass(frozen, module = "warpsweep._native")]
pub struct Study {
    strategy: warpsweep::Strategy,
    settings: Settings,
    options: SweepOptions,
    judged: bool,
    /// How many pass `require`, and how many were asked for.
    #[pyo3(get)]
    rows: u64,
    #[pyo3(get)]
    listed_rows: u64,
    #[pyo3(get)]
    shuffles: usize,
    #[pyo3(get)]
    seed: u64,
    /// How many tasks a cluster is to get.
    #[pyo3(get)]
    shards: Option<u64>,
}

fn names(markets: &[Market]) -> Vec<String> {
    markets.iter().map(|market| market.name.clone()).collect()
}

impl Study {
    fn sweeper<'a>(&'a self, on: &'a [Market], options: &'a SweepOptions) -> Result<Sweeper<'a>> {
        let markets: Vec<_> = on.iter().map(|on| &*on.market).collect();
        Ok(Sweeper::new(&markets, &self.strategy, &self.settings, options)?)
    }

    /// Does `work` with options whose progress is watched.
    fn watched<T: Send>(
        &self,
        py: Python,
        tick: Tick,
        work: impl FnOnce(&SweepOptions) -> Result<T> + Send,
    ) -> Result<T> {
        watched(py, tick, |progress| {
            let mut options = self.options.clone();
            options.progress = progress.clone();
            work(&options)
        })
    }

    fn test<'a>(&'a self, on: &'a Market, options: &SweepOptions) -> Result<Shuffles<'a>> {
        Ok(Shuffles::new(&on.market, &self.strategy, &self.settings, options, self.shuffles)?)
    }

    fn page(
        &self,
        markets: Vec<Market>,
        draw: impl Fn(&Report, &SweepOptions) -> warpsweep::Result<String> + Send + Sync + 'static,
    ) -> Page {
        let options = self.options.clone();
        Page::new(&self.strategy, &self.settings, markets, move |report| draw(report, &options))
    }

    /// Ranks some rows, and writes them whole or not at all.
    fn write(&self, sweeper: &Sweeper, on: &[Market], rows: [u64; 2], out: &Path) -> Result<Shard> {
        let failed =
            |cause: io::Error| Failure::from(warpsweep::data::Error::io("write", out, &cause));
        let format = Format::of(out).map_err(|why| input!("out={out:?}: {why}"))?;
        let (columns, names) = (sweep_columns(&self.strategy, on.len()), names(on));
        let writer = Writer::new(AtomicFile::create(out)?, format, &columns, &["params"]);
        let (mut writer, engine) = (writer.map_err(failed)?, on[0].market.engine());
        let shard = sweeper.shard(rows[0]..rows[1], |batch| {
            engine.install(|| append_batch(&mut writer, batch, &names)).map_err(failed)
        })?;
        if shard.rows() < rows[1] - rows[0] {
            return Err(Error::Cancelled.into());
        }
        writer.finish().map_err(failed)?.commit()?;
        Ok(Shard(shard))
    }
}

/// A sweep that lacks rows must never pass for a whole one.
fn finish(sweeper: &Sweeper, shard: Shard) -> warpsweep::Result<Sweep> {
    let sweep = sweeper.finish(shard.0)?;
    if sweep.is_partial() { Err(Error::Cancelled) } else { Ok(sweep) }
}

#[pymethods]
impl Study {
    #[new]
    fn new(
        strategy: Strategy,
        words: Words,
        listed: Option<(Vec<String>, PyReadonlyArray1<f64>)>,
    ) -> Result<Self> {
        let (Strategy(strategy), seed) = (strategy, words.seed()?);
        let (random, latin) = (words.get("random", units::count)?, words.flag("latin", false)?);
        let (rows, listed_rows) = match (listed, random) {
            (Some(_), Some(_)) => return Err(input!("expected rows= or random=, found both")),
            (_, None) if latin => return Err(input!("latin=True needs random=N")),
            (Some((names, values)), None) => {
                let values = narrow(values.as_slice().map_err(system)?);
                let count = values.len() / names.len().max(1);
                (Rows::given(names, values), Some(count as u64))
            }
            (None, Some(count)) if latin => (Rows::latin(count, seed), random),
            (None, Some(count)) => (Rows::random(count, seed), random),
            (None, None) => (Rows::grid(), None),
        };
        let mut options = SweepOptions::default();
        (options.rows, options.filter) = (rows, words.parsed("where")?);
        words.set(&mut options.by, "by", str::parse)?;
        words.set(&mut options.min_trades, "min_trades", units::whole)?;
        words.set(&mut options.top, "top", units::whole)?;
        options.folds = words.get("folds", units::count)?;
        options.validate(&strategy)?;
        let rows = strategy.count(&options.rows)?;
        Ok(Self {
            settings: words.settings()?,
            shuffles: words.get("shuffles", units::count)?.unwrap_or(SHUFFLES),
            shards: words.get("shards", units::count)?,
            judged: words.flag("verdict", true)?,
            listed_rows: listed_rows.unwrap_or(rows),
            rows,
            seed,
            strategy,
            options,
        })
    }

    #[getter]
    fn top(&self) -> usize {
        self.options.top
    }

    #[getter]
    fn by(&self) -> String {
        self.options.by.to_string()
    }

    /// How many backtests each row gets on one market.
    #[getter]
    fn backtests(&self) -> usize {
        self.options.folds.map_or(1, |folds| folds.saturating_add(1))
    }

    /// The core-seconds of one backtest of every row on so many bars.
    fn work(&self, py: Python, bars: usize) -> Result<f64> {
        Ok(py.detach(|| self.strategy.work(&self.options.rows, bars))?)
    }

    /// A shard of no rows. It gives the errors that the sweep would.
    fn empty(&self, py: Python, on: Vec<Market>) -> Result<Shard> {
        py.detach(|| Ok(Shard(self.sweeper(&on, &self.options)?.empty())))
    }

    fn shard(
        &self,
        py: Python,
        on: Vec<Market>,
        rows: [u64; 2],
        out: Option<PathBuf>,
        tick: Tick,
    ) -> Result<Shard> {
        self.watched(py, tick, |options| {
            let sweeper = self.sweeper(&on, options)?;
            match out {
                Some(out) => self.write(&sweeper, &on, rows, &out),
                None => sweeper.shard(rows[0]..rows[1], |_| Ok(())).map(Shard),
            }
        })
    }

    /// Every row on one instrument, encoded for [`shard_of`](Self::shard_of).
    fn sums(&self, py: Python, on: Market, tick: Tick) -> Result<Vec<u8>> {
        self.watched(py, tick, |options| encode(&self.sweeper(&[on], options)?.sums()?))
    }

    fn shard_of(&self, py: Python, on: Vec<Market>, sums: Vec<Vec<u8>>) -> Result<Shard> {
        self.watched(py, None, |options| {
            let sums = sums.iter().map(|sums| decode(sums)).collect::<Result<Vec<_>>>()?;
            Ok(Shard(self.sweeper(&on, options)?.shard_of(&sums)?))
        })
    }

    fn sweep<'py>(&self, py: Python<'py>, on: Vec<Market>, shard: Shard) -> Result<Dict<'py>> {
        let Self { strategy, settings, seed, .. } = self;
        let (sweep, verdict, holding) = self.watched(py, None, |options| {
            let sweep = finish(&self.sweeper(&on, options)?, shard)?;
            let market = &on[sweep.best.as_ref().map_or(0, |best| best.market)].market;
            let verdict = (self.judged && sweep.best.is_some())
                .then(|| market.verdict(strategy, settings, options, &sweep, *seed));
            Ok((sweep, verdict.transpose()?, market.buy_and_hold(settings)?))
        })?;
        let found = results::sweep(py, strategy, &self.options, &sweep, &names(&on))?;
        found.set_item("buy_and_hold", plain(py, &holding)?)?;
        found.set_item("verdict", plain(py, &verdict)?)?;
        let page =
            self.page(on, move |page, options| page.sweep(options, &sweep, verdict.as_ref()));
        found.set_item("page", page)?;
        Ok(found)
    }

    /// Each fold's training bars.
    fn training(&self, bars: &Bars, walk: Words) -> Result<Vec<(usize, usize)>> {
        let window = bars.bars.window(self.settings.from, self.settings.to)?;
        let folds = walk.walk()?.windows(&bars.bars, window)?;
        Ok(folds.into_iter().map(|[train, _]| (train.start, train.end)).collect())
    }

    /// With `trained`, which has a shard of all the rows for each fold, nothing is swept here.
    fn walk<'py>(
        &self,
        py: Python<'py>,
        on: Market,
        walk: Words,
        trained: Option<Vec<Shard>>,
        tick: Tick,
    ) -> Result<Dict<'py>> {
        let (Self { strategy, settings, .. }, market, walk) = (self, &*on.market, walk.walk()?);
        let result = self.watched(py, tick, |options| {
            let Some(mut trained) = trained.map(Vec::into_iter) else {
                return Ok(market.walkforward(strategy, settings, options, &walk)?);
            };
            Ok(market.walkforward_by(strategy, settings, options, &walk, |train, options| {
                let sweeper = Sweeper::new(&[market], strategy, train, options)?;
                finish(&sweeper, trained.next().ok_or(Error::Cancelled)?)
            })?)
        })?;
        let found = results::walk(py, strategy, market.bars(), &result)?;
        let page = self.page(vec![on], move |page, options| page.walkforward(options, &result));
        found.set_item("page", page)?;
        Ok(found)
    }

    /// Refuses a permutation test that cannot be made, or whose `real` sweep has no winner.
    fn check_test(&self, py: Python, on: Market, real: Option<Shard>) -> Result<()> {
        self.watched(py, None, |options| {
            self.test(&on, options)?;
            if let Some(real) = real {
                finish(&self.sweeper(&[on], options)?, real)?.winner(options)?;
            }
            Ok(())
        })
    }

    fn scores(
        &self,
        py: Python,
        on: Market,
        numbers: [usize; 2],
        tick: Tick,
    ) -> Result<Vec<Option<f64>>> {
        self.watched(py, tick, |options| {
            Ok(self.test(&on, options)?.scores(numbers[0]..numbers[1], self.seed)?)
        })
    }

    fn permutation<'py>(
        &self,
        py: Python<'py>,
        on: Market,
        real: Shard,
        scores: Vec<Option<f64>>,
    ) -> Result<Dict<'py>> {
        let on = vec![on];
        let test = self.watched(py, None, |options| {
            let real = finish(&self.sweeper(&on, options)?, real)?;
            Ok(self.test(&on[0], options)?.finish(&real, scores)?)
        })?;
        let found = results::permutation(py, &self.strategy, &test)?;
        found.set_item(
            "page",
            self.page(on, move |page, options| page.permutation(options, &test)),
        )?;
        Ok(found)
    }
}
