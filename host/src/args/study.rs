//! What `sweep`, `walkforward` and `permute` share: a sweep, and what to make of it.

use std::ops::Range;
use std::path::Path;

use clap::Args;
use warpsweep::{Bars, Filter, Market, Objective, Report, Settings, Strategy, SweepOptions};

use super::{
    DataArgs, EngineArgs, RangeArgs, ReportArg, RowArgs, SettingsArgs, StrategyArg, units,
};
use crate::failure::Result;
use crate::timings::Timings;
use crate::watch;

#[derive(Args)]
pub struct StudyArgs {
    #[command(flatten)]
    strategy: StrategyArg,
    #[command(flatten)]
    params: RangeArgs,
    #[command(flatten)]
    pub rows: RowArgs,
    #[command(flatten)]
    pub data: DataArgs,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    engine: EngineArgs,
    /// What to rank by: a metric, an expression of metrics, or plateau
    #[arg(long, value_name = "SCORE", default_value = "sharpe", help_heading = "Ranking")]
    #[arg(allow_hyphen_values = true)]
    by: Objective,
    /// Rank only rows that pass a test, such as "max_drawdown < 0.3"
    #[arg(long = "where", value_name = "TEST", help_heading = "Ranking")]
    #[arg(allow_hyphen_values = true)]
    filter: Option<Filter>,
    /// Rank only rows with at least so many trades
    #[arg(long, value_name = "N", default_value = "0", help_heading = "Ranking")]
    #[arg(value_parser = units::whole::<u32>)]
    min_trades: u32,
    #[command(flatten)]
    pub report: ReportArg,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    pub json: bool,
}

/// A sweep that is ready to run.
pub struct Study {
    pub strategy: Strategy,
    pub settings: Settings,
    pub options: SweepOptions,
    /// How many rows it has.
    pub count: u64,
    pub markets: Vec<Market>,
    /// What the user calls each market.
    pub names: Vec<String>,
}

impl StudyArgs {
    /// The files that are read.
    pub fn inputs(&self) -> Vec<Option<&Path>> {
        let others = [self.strategy.path(), self.rows.path()];
        self.data.paths().map(Some).chain(others).collect()
    }

    /// Checks the flags, reads the bars and opens an engine. `sweeps` is given a market's bars and
    /// those measured, and says about how many times the rows will be run on them.
    pub fn open(
        &self,
        timings: &Timings,
        mut sweeps: impl FnMut(&Bars, Range<usize>) -> Result<f64>,
    ) -> Result<Study> {
        let overrides = self.params.overrides();
        let strategy = timings.time("compile", || self.strategy.load(overrides.clone()))?;
        let settings = self.settings.settings()?;
        self.report.check(&self.inputs())?;
        let (rows, count) = timings.time("check rows", || self.rows.load(&strategy, &overrides))?;
        let mut options = SweepOptions::default();
        (options.rows, options.by) = (rows, self.by.clone());
        (options.filter, options.min_trades) = (self.filter.clone(), self.min_trades);
        options.validate(&strategy)?;

        let markets = self.engine.markets(&self.data, timings, |bars| {
            let window = self.settings.window(bars)?;
            Ok(strategy.work(&options.rows, window.end)? * sweeps(bars, window)?)
        })?;
        options.progress = watch::interruptible();
        Ok(Study { strategy, settings, options, count, markets, names: self.data.names() })
    }
}

impl Study {
    pub fn report(&self, command: &str) -> Report<'_> {
        let first = Report::new(&self.strategy, &self.settings, &self.names[0], &self.markets[0]);
        let others = self.names.iter().zip(&self.markets).skip(1);
        others.fold(first, |report, (name, market)| report.market(name, market)).command(command)
    }
}
