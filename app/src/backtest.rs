//! A request that has been checked: what is traded, on which bars, and on what terms.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use warpsweep::shards::{Shard, Sweeper};
use warpsweep::{Batch, Error, Market, Report, Settings, Strategy, Sweep, SweepOptions};

use crate::output::table::{append_batch, sweep_columns};
use crate::output::{Destination, InUse, TableFile};
use crate::{Caller, Cluster, Result};

#[derive(Clone)]
pub struct Instrument {
    /// What the user calls the bars.
    pub name: String,
    pub market: Arc<Market>,
}

#[derive(Clone)]
pub struct Backtest {
    pub strategy: Strategy,
    pub settings: Settings,
    pub instruments: Vec<Instrument>,
    /// The files that it was read from.
    pub inputs: InUse,
}

impl Backtest {
    /// The first instrument's. Only a sweep has more.
    pub fn market(&self) -> &Market {
        &self.instruments[0].market
    }

    pub fn markets(&self) -> Vec<&Market> {
        self.instruments.iter().map(|instrument| &*instrument.market).collect()
    }

    pub fn names(&self) -> Vec<&str> {
        self.instruments.iter().map(|instrument| &*instrument.name).collect()
    }

    pub fn report(&self, command: &str) -> Report<'_> {
        let name = &self.instruments[0].name;
        let first = Report::new(&self.strategy, &self.settings, name, self.market());
        let others = self.instruments[1..].iter();
        others
            .fold(first, |report, other| report.market(&other.name, &other.market))
            .command(command)
    }
}

/// A sweep that is ready to run.
#[derive(Clone)]
pub struct Study {
    pub backtest: Backtest,
    pub options: SweepOptions,
    /// How many rows it has.
    pub count: u64,
    pub seed: u64,
    /// The seconds of one core for every row on every instrument, once.
    pub work: f64,
    /// A walk-forward's training windows, each of which is ranked on its own. Else none.
    pub windows: Vec<Range<usize>>,
}

impl Study {
    /// How many backtests a row gets in one sweep of one instrument.
    pub fn backtests(&self) -> usize {
        self.options.folds.map_or(1, |folds| folds.saturating_add(1)) * self.windows.len().max(1)
    }

    pub fn sweeper(&self) -> Result<Sweeper<'_>> {
        let Backtest { strategy, settings, .. } = &self.backtest;
        Ok(match &self.windows[..] {
            [] => Sweeper::new(&self.backtest.markets(), strategy, settings, &self.options)?,
            all => {
                Sweeper::within(self.backtest.market(), strategy, (settings, all), &self.options)?
            }
        })
    }

    /// Sweeps in this process, and hands the rows to `each` as they finish.
    pub fn sweep_each(&self, each: impl FnMut(&Batch) -> Result + Send) -> Result<Sweep> {
        let Backtest { strategy, settings, .. } = &self.backtest;
        Market::sweep_across(&self.backtest.markets(), strategy, settings, &self.options, each)
    }

    pub fn sweep_on(&self, cluster: &dyn Cluster, out: Option<&Path>) -> Result<Sweep> {
        let (sweeper, start) = (self.sweeper()?, Instant::now());
        let mut sweep = Self::whole(&sweeper, cluster.sweep(self, out)?)?;
        sweep.elapsed = start.elapsed();
        Ok(sweep)
    }

    /// Every row, here or on the caller's cluster.
    pub fn sweep(&self, caller: &dyn Caller) -> Result<Sweep> {
        if let Some(cluster) = caller.cluster() {
            return self.sweep_on(cluster, None);
        }
        let sweeper = self.sweeper()?;
        Ok(Self::whole(&sweeper, sweeper.shard(0..self.count, |_| Ok::<_, Error>(()))?)?)
    }

    /// A sweep that lacks rows must never pass for a whole one.
    pub fn whole(sweeper: &Sweeper, shard: Shard) -> warpsweep::Result<Sweep> {
        let sweep = sweeper.finish(shard)?;
        if sweep.is_partial() { Err(Error::Cancelled) } else { Ok(sweep) }
    }

    /// Starts a file of its rows.
    pub fn create(&self, out: &Destination) -> Result<TableFile> {
        let Backtest { strategy, instruments, .. } = &self.backtest;
        out.create(&sweep_columns(strategy, instruments.len()), &["params"])
    }

    pub fn append(&self, file: &mut TableFile, batch: &Batch) -> Result {
        let (engine, names) = (self.backtest.market().engine(), self.backtest.names());
        engine.install(|| file.write(|writer| append_batch(writer, batch, &names)))
    }
}
