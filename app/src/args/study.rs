//! What `sweep`, `walkforward` and `permute` share: a sweep, and what to make of it.

use std::ops::Range;

use clap::Args;
use warpsweep::{Bars, Filter, Objective, SweepOptions};

use super::{DataArgs, EngineArgs, RangeArgs, RowArgs, SettingsArgs, StrategyArg};
use crate::output::InUse;
use crate::{Backtest, Caller, Result, Study, units};

#[derive(Args)]
pub struct StudyArgs {
    #[command(flatten)]
    strategy: StrategyArg,
    #[command(flatten)]
    params: RangeArgs,
    #[command(flatten)]
    rows: RowArgs,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    ranking: RankArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Ranking")]
pub struct RankArgs {
    /// What to rank by: a metric, an expression of metrics, or plateau
    #[arg(long, value_name = "SCORE", default_value = "sharpe", allow_hyphen_values = true)]
    by: Objective,
    /// Rank only rows that pass a test, such as "max_drawdown < 0.3"
    #[arg(long = "where", value_name = "TEST", allow_hyphen_values = true)]
    filter: Option<Filter>,
    /// Rank only rows with at least so many trades
    #[arg(long, value_name = "N", default_value = "0", value_parser = units::whole::<u32>)]
    min_trades: u32,
}

impl StudyArgs {
    /// The files that are read.
    pub fn inputs(&self) -> InUse {
        InUse::reading(self.data.paths().chain(self.strategy.path()).chain(self.rows.path()))
    }

    /// Checks all that can be checked without the bars. The study keeps no rows but the best, and
    /// has no instruments yet.
    pub fn plan(&self, caller: &dyn Caller) -> Result<Study> {
        let overrides = self.params.overrides();
        let strategy = self.strategy.load(caller, overrides.clone())?;
        let settings = self.settings.settings()?;
        let (rows, count) =
            caller.timed("check rows", || self.rows.load(caller, &strategy, &overrides))?;
        let (mut options, RankArgs { by, filter, min_trades }) =
            (SweepOptions::default(), &self.ranking);
        (options.rows, options.by, options.top) = (rows, by.clone(), 0);
        (options.filter, options.min_trades) = (filter.clone(), *min_trades);
        options.validate(&strategy)?;
        let backtest =
            Backtest { strategy, settings, instruments: Vec::new(), inputs: self.inputs() };
        Ok(Study {
            backtest,
            options,
            count,
            seed: self.rows.seed(),
            work: 0.0,
            windows: Vec::new(),
        })
    }

    /// Gives a planned study its instruments. `sweeps` is given one's bars and those measured, and
    /// says about how many times the rows will be run on them.
    pub fn open(
        &self,
        caller: &dyn Caller,
        study: &mut Study,
        mut sweeps: impl FnMut(&Bars, Range<usize>) -> Result<f64>,
    ) -> Result {
        study.backtest.instruments = caller.open(&self.data, &self.engine, |bars| {
            let window = self.settings.window(caller, bars)?;
            study.backtest.strategy.notes(bars).into_iter().for_each(|note| caller.note(note));
            let once = study.backtest.strategy.work(&study.options.rows, window.end)?;
            study.work += once;
            Ok(once * sweeps(bars, window)?)
        })?;
        study.options.progress = caller.interruptible();
        Ok(())
    }
}
